about: Pods whose volumes and mount points decide whether they start. The host's network makes them quicker to record.
mode: node
versions: ["1.34"]
stacks: [new]
