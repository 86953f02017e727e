a pattern in a set rule needs all keys:
  rego: |
    s[{"msg": "a", "extra": 1}]
    s[{"msg": "b"}]
    r[m] { s[{"msg": m}] }
  value: ["b"]
a bound object is looked up in a set:
  rego: |
    s := {x | x := [input.labels, {"a": 1}, {"a": 1, "b": 2}][_]}
    r := [[1 | s[{"a": 1}]], [1 | s[{"b": 2}]], [1 | not s[{"b": 2}]]]
  value: [[1], [], [1]]
an assigned pattern needs all keys:
  rego: |
    r[a] { {"name": a} := input.containers[_] }
  value: ["b"]
a pattern on the right needs all keys:
  rego: |
    r[a] { c := input.containers[_]; c = {"name": a} }
  value: ["b"]
a nested pattern needs all keys:
  rego: |
    r[a] { c := input.containers[_]; x := [{"in": c}]; [{"in": {"name": a}}] = x }
  value: ["b"]
a pattern after some needs all keys:
  rego: |
    import future.keywords
    r[a] { some {"name": a} in input.containers }
  value: ["b"]
a parameter needs all keys:
  rego: |
    f({"name": a}) = a
    r[x] { x := f(input.containers[_]) }
  value: ["b"]
a pattern as the result of a call needs all keys:
  rego: |
    id(x) = x
    r[a] { id(input.containers[_], {"name": a}) }
  value: ["b"]
an object may be unified with a new variable:
  rego: |
    r := x { x = {"name": input.name} }
  value: {"name": "web-1"}
two patterns may bind each other:
  rego: |
    r := [a, b] { {"a": a, "b": 2} = {"a": 1, "b": b} }
  value: [1, 2]
a call may check its last argument:
  rego: |
    r := [[1 | count(input.containers, 3)], [1 | count(input.containers, 2)], [1 | not count(input.containers, 2)]]
  value: [[1], [], [1]]
a wildcard in a nested call may be negated:
  rego: |
    r { not startswith(lower(input.containers[_].name), "a") }
  value: true
