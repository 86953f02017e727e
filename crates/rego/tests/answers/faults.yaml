two values of a complete rule conflict:
  rego: |
    r = x { x := input.containers[_].name }
  error: Conflict
two definitions of a complete rule conflict:
  rego: |
    r = 1
    r = 2
  error: Conflict
two results of a function conflict:
  rego: |
    f(x) = 1 { x }
    f(x) = 2 { x }
    r := f(true)
  error: Conflict
two results of one body of a function conflict:
  rego: |
    f(xs) = x { x := xs[_] }
    r := f([1, 2])
  error: Conflict
true and false from a function conflict:
  rego: |
    f(x) = false { x }
    f(x) = true { x }
    r := f(true)
  error: Conflict
two values for a key of a comprehension conflict:
  rego: |
    r := {"k": c.name | c := input.containers[_]}
  error: Conflict
two values for a key of a rule conflict:
  rego: |
    o[k] = c.name { c := input.containers[_]; k := "k" }
    r := o
  error: Conflict
an unknown function is refused though it is not reached:
  rego: |
    r { false
      nosuch(1) }
  error: Invalid
a wrong number of arguments is refused:
  rego: |
    r { startswith("a") }
  error: Invalid
an unbound variable is refused:
  rego: |
    r[x] { true
      y > 1; x := 1 }
  error: Invalid
an unbound variable in a head is refused:
  rego: |
    r[{"msg": msg}] { input.missing }
  error: Invalid
an unbound variable under not is refused:
  rego: |
    r { not input.labels[k] }
  error: Invalid
a variable may not be assigned twice:
  rego: |
    r { x := 1
      x := 2 }
  error: Invalid
recursion is refused:
  rego: |
    r { q }
    q { r }
  error: Invalid
recursion of a function is refused though it is not reached:
  rego: |
    f(x) { x > 0; f(x - 1) }
    r { f(0) }
  error: Invalid
a syntax error is refused:
  rego: |
    r { true
      x := := 1 }
  error: Invalid
v0 has no if without an import:
  rego: |
    r contains 1 if { true }
  error: Invalid
v1 has no deprecated builtins:
  rego: |
    import rego.v1
    r if re_match("a", "a")
  error: Invalid
v0 has no in without an import:
  rego: |
    r { 1 in [1] }
  error: Invalid
one keyword may be imported without the others:
  rego: |
    import future.keywords.in
    r if { 1 in [1] }
  error: Invalid
