about: Pods whose command, working folder, environment, hooks, user or limits decide whether their program runs. The host's network makes them quicker to record.
mode: node
versions: ["1.34"]
stacks: [new]
