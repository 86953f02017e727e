about: Pods whose claims and storage drivers decide whether they start.
mode: node
versions: ["1.34"]
stacks: [new]
