a loop over a list reads what its body reads:
  rego: |
    import future.keywords
    r := [c.image | some c in input.containers]
  value: ["a:1", "c:1"]
a loop over an object gives its values:
  rego: |
    import future.keywords
    r := [v | some v in input.labels]
  value: ["web"]
a loop over a set gives its members:
  rego: |
    import future.keywords
    s := {3, 1}
    r := [v | some v in s]
  value: [1, 3]
a loop over a scalar gives nothing:
  rego: |
    import future.keywords
    r := [[v | some v in input.name], [v | some v in input.number], [v | some v in input.nothing], [v | some v in input.missing]]
  value: [[], [], [], []]
a loop meets a member that is false:
  rego: |
    import future.keywords
    l := [false, null]
    r := [1 | some v in l]
  value: [1, 1]
a loop that reads nothing still counts:
  rego: |
    import future.keywords
    r := count([1 | some c in input.containers])
  value: 3
a loop variable may hide a rule:
  rego: |
    import future.keywords
    c := 7
    r := [c.name | some c in input.containers]
  value: ["a", "b", "c"]
a loop variable is used twice:
  rego: |
    import future.keywords
    r := [[c.name | some c in input.containers], [c | some c in input.labels]]
  value: [["a", "b", "c"], ["web"]]
a loop within a loop:
  rego: |
    import future.keywords
    r := [v | some c in input.containers; some v in c]
  value: ["a:1", "a", false, "b", "c:1", "c"]
a loop over an argument:
  rego: |
    import future.keywords
    f(l) := [c.name | some c in l]
    r := f(input.containers)
  value: ["a", "b", "c"]
a loop with other input:
  rego: |
    import future.keywords
    r[c.name] { some c in input.containers with input as {"containers": [{"name": "z"}]} }
  value: ["z"]
a loop over a wildcard:
  rego: |
    import future.keywords
    r := [v | some v in input.containers[_]]
  value: ["a:1", "a", false, "b", "c:1", "c"]
a variable of a variable is read through:
  rego: |
    r := n { l := input.containers; c := l[1]; n := c.name }
  value: "b"
members that differ only in what is not named stay apart:
  rego: |
    s[c] { c := input.containers[_] }
    r := count(s)
  value: 3
a computed key is tested:
  rego: |
    r[k] { k := ["name", "off", "labels", "containers", "missing"][_]; input[k] }
  value: ["containers", "labels", "name"]
a computed key is negated:
  rego: |
    r[k] { k := ["name", "off", "labels", "missing"][_]; not input[k] }
  value: ["missing", "off"]
a named field is read beside every field:
  rego: |
    r := [input.labels.app, [k | input[k].app]]
  value: ["web", ["labels"]]
a list has no string keys:
  rego: |
    r := [x | x := input.containers.name]
  value: []
an index is found:
  rego: |
    r[i] { input.containers[i].image }
  value: [0, 2]
