about: Pods that the API server accepts and a node may refuse, for reasons that the manifest decides.
mode: node
versions: ["1.34"]
stacks: [new]
