a line that starts with a parenthesis is no call:
  rego: |
    r { x := input.number
      (x + 1) > 2 }
  value: true
a line that starts with a bracket is no index:
  rego: |
    r := b { x := input.name
      [_, b] := split(x, "-") }
  value: "1"
a set rule may have chained bodies:
  rego: |
    r[x] { x := 1 } { x := 2 }
    { x := 3 }
  value: [1, 2, 3]
a function may have chained bodies:
  rego: |
    f(x) = y { x == 1; y := "one" } { x == 2; y := "two" }
    r := [f(1), f(2)]
  value: ["one", "two"]
a chained head may hold an object:
  rego: |
    r[{"msg": m}] { m := "a" } { m := "b" }
  value: [{"msg": "a"}, {"msg": "b"}]
a complete rule may have chained bodies:
  rego: |
    r { false } { true }
  value: true
a keyword may be a field:
  rego: |
    r := [x | x := {"package": 1, "default": 2, "in": 3}; x.package == 1; x.default == 2; x.in == 3]
  value: [{"default": 2, "in": 3, "package": 1}]
a call may take its result as a last argument:
  rego: |
    r := n { count(input.containers, n) }
  value: 3
a function may take its result as a last argument:
  rego: |
    f(x) = y { y := x + 1 }
    r := n { f(1, n) }
  value: 2
print does not fail on what is undefined:
  rego: |
    r { print(input.missing) }
  value: true
trace is true:
  rego: |
    r := trace("note")
  value: true
rego.v1 may be imported into v0:
  rego: |
    import rego.v1
    r contains c.name if { some c in input.containers }
  value: ["a", "b", "c"]
a raw string may span lines within a repaired statement:
  rego: |
    r := x { x := count(`a
    b`) + 1 }
  value: 4
a comment may stand inside a repaired statement:
  rego: |
    r := x { x := 1 + # one
      2 }
  value: 3
an operator may end a line:
  rego: |
    r := x { x := {1} |
      {2} }
  value: [1, 2]
parentheses group arithmetic:
  rego: |
    r := [(1 + 2) * 3, 1 + 2 * 3, 10 - 2 - 3, -1 * 2]
  value: [9, 7, 5, -2]
a union may be the term of a comprehension:
  rego: |
    r := [({1} | {x}) | x := input.number]
  value: [[1, 3]]
a rule may have a dotted name:
  rego: |
    a.b.c := 1
    r := a
  value: {"b": {"c": 1}}
a default function answers when no other does:
  rego: |
    default f(_) := 0
    f(x) := 1 { x == 1 }
    r := [f(1), f(2)]
  value: [1, 0]
contains is a keyword and a builtin:
  rego: |
    import future.keywords
    r contains 1 if contains(input.name, "web")
  value: [1]
