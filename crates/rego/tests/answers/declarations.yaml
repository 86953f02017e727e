a variable of every is unused:
  rego: |
    import future.keywords
    r { every k, c in input.containers { c.name } }
  error: Invalid
one part of a document reads another:
  rego: |
    q.a := 1
    q.b := q.a
    r := q.b
  value: 1
a declared variable is unused:
  rego: |
    r { some i; input.name }
  error: Invalid
a declared variable is used only in a comprehension:
  rego: |
    r := n { some i; input.containers[i].on == false; n := [i | true] }
  value: [0]
a variable is declared twice:
  rego: |
    r { some i; some i; input.containers[i] }
  error: Invalid
a variable is assigned after its declaration:
  rego: |
    r { some i; i := 1 }
  error: Invalid
a variable is assigned after its use:
  rego: |
    r { input.containers[i]; i := 1 }
  error: Invalid
a rule is hidden after its use:
  rego: |
    q := 1
    r { q == 1; q := 2 }
  error: Invalid
a parameter is assigned:
  rego: |
    f(x) { x := 1 }
    r { f(1) }
  error: Invalid
a loop variable is assigned twice:
  rego: |
    import future.keywords
    r { some c in input.containers; some c in input.containers }
  error: Invalid
an assignment under not:
  rego: |
    r { not x := 1 }
  error: Invalid
an assignment to a field:
  rego: |
    r { x := {}; x.a := 1 }
  error: Invalid
an assignment to a constant:
  rego: |
    r { 1 := 1 }
  error: Invalid
a rule is both complete and a set:
  rego: |
    q := 1
    q[x] { x := 1 }
    r := 1
  error: Invalid
a rule is both a set and an object:
  rego: |
    q[x] { x := 1 }
    q[x] = 1 { x := 1 }
    r := 1
  error: Invalid
a rule is both complete and an object:
  rego: |
    q := {}
    q[x] = 1 { x := 1 }
    r := 1
  error: Invalid
a rule is both a function and a value:
  rego: |
    q := 1
    q(x) := x
    r := 1
  error: Invalid
a function has two arities:
  rego: |
    f(x) := 1
    f(x, y) := 2
    r := 1
  error: Invalid
a rule has two defaults:
  rego: |
    default r := 1
    default r := 2
  error: Invalid
a set has a default:
  rego: |
    default q := []
    q[x] { x := 1 }
    r := 1
  error: Invalid
a default is computed:
  rego: |
    default r := input.name
  error: Invalid
recursion through a full name:
  rego: |
    r { data.p.q }
    q { data.p.r }
  error: Invalid
recursion of a function through a full name:
  rego: |
    f(x) { data.p.f(x) }
    r := 1
  error: Invalid
with replaces a variable:
  rego: |
    r { x := 1; input.name with x as 2 }
  error: Invalid
an import is repeated in v0:
  rego: |
    import input.name
    import input.name
    r := name
  value: "web-1"
an import is repeated in v1:
  rego: |
    import rego.v1
    import input.name
    import input.name
    r := name
  error: Invalid
input is hidden in v0:
  rego: |
    r := y { input := 1; y := input }
  value: 1
input is hidden in v1:
  rego: |
    import rego.v1
    r if { input := 1; input == 1 }
  error: Invalid
a rule is named data in v1:
  rego: |
    import rego.v1
    data := 1
    r := 1
  error: Invalid
an import from elsewhere:
  rego: |
    import lib.helpers
    r := 1
  error: Invalid
a variable is bound only under not:
  rego: |
    r { not input.name = x; x }
  error: Invalid
a variable is bound only in a comprehension:
  rego: |
    r { count([x | x := 1]) > 0; x > 0 }
  error: Invalid
an assignment to a pattern with a constant:
  rego: |
    r { [x, 1] := [1, 1] }
  error: Invalid
an assignment to an object with a constant:
  rego: |
    r { {"a": x, "b": 1} := {"a": 1, "b": 1} }
  error: Invalid
a default is a comprehension:
  rego: |
    default r := [c.name | c := input.containers[_]]
  value: ["a", "b", "c"]
a default is the empty set:
  rego: |
    default r := set()
  value: []
a default is negative:
  rego: |
    default r := -1
  value: -1
a default function has a parameter:
  rego: |
    default f(x) := 1
    r := f(2)
  value: 1
a variable of the head is bound only in another body:
  rego: |
    r := x { x := 1 } else := x { true }
  error: Invalid
a declared variable is never bound:
  rego: |
    r { some x; x > 1 }
  error: Invalid
a wildcard is compared:
  rego: |
    r { input.name == _ }
  error: Invalid
a variable is named as a builtin and never bound:
  rego: |
    r { count > 1 }
  error: Invalid
a variable is named as a builtin:
  rego: |
    r := count { count = 1 }
  error: Invalid
