about: Pods whose fate rests on the limits, settings and files of a node.
mode: node
versions: ["1.34"]
stacks: [new]
