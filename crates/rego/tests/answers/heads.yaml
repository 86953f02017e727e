an else without a value is true:
  rego: |
    f(x) = "a" { x == 1 } else { x == 2 }
    r := [f(1), f(2)]
  value: ["a", true]
an undefined head keeps the members before and after it:
  rego: |
    r[{"msg": c.image}] { c := input.containers[_] }
  value: [{"msg": "a:1"}, {"msg": "c:1"}]
an undefined head keeps the members before it:
  rego: |
    r[c.on] { c := input.containers[_] }
  value: [false]
an undefined key keeps the other keys:
  rego: |
    r[c.image] = c.name { c := input.containers[_] }
  value: {"a:1": "a", "c:1": "c"}
an undefined value keeps the value of another solution:
  rego: |
    r = c.on { c := input.containers[_] }
  value: false
a head may iterate over what is undefined:
  rego: |
    r[input.missing[_]]
  value: []
the term of a comprehension may iterate over what is undefined:
  rego: |
    r := [c.ports[_] | c := input.containers[_]]
  value: []
an undefined key is left out of a comprehension:
  rego: |
    r := {c.image: c.name | c := input.containers[_]}
  value: {"a:1": "a", "c:1": "c"}
a head may start and end with a string:
  rego: |
    r := "a" == "b"
  value: false
a head may be in parentheses:
  rego: |
    f(x) = (x + 1)
    g(x) = (x) * (x + 1)
    h(x) = ("a")
    r[(f(1))] { true }
    r[(g(2) + 1) * 2] { h(1) == "a" }
  value: [2, 14]
a bare else may compute its value:
  rego: |
    import rego.v1
    f(x) := x.missing if x.name else := upper(x.name)
    r := f(input)
  value: "WEB-1"
a v1 head may be computed without a body:
  rego: |
    import rego.v1
    r contains upper(input.name)
    r contains concat("", [c.name, "!"]) if some c in input.containers
  value: ["WEB-1", "a!", "b!", "c!"]
a head may have a computed dotted key:
  rego: |
    import rego.v1
    o[c.name].image := c.image if some c in input.containers
    r := o
  value: {"a": {"image": "a:1"}, "c": {"image": "c:1"}}
a head may read a rule that is undefined:
  rego: |
    u { false }
    r[u] { true }
    r[1] { true }
  value: [1]
a head may negate inside a comprehension:
  rego: |
    r := {"bad": [c.name | c := input.containers[_]; not startswith(c.image, "a")]} { true }
  value: {"bad": ["c"]}
