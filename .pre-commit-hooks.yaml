- id: podfate
  name: podfate check
  description: Says what the cluster will do with the manifests in the folders given as args.
  entry: packaging/hook check
  args: [.]
  language: script
  pass_filenames: false
  files: (\.ya?ml|\.json|podfate\.toml)$
