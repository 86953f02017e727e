about: Pods that start on a real node, and the commonest ways in which one does not.
mode: node
versions: ["1.34"]
