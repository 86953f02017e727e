an undefined argument fails a negated builtin:
  rego: |
    r { not startswith(input.missing, "a") }
a defined argument is negated as usual:
  rego: |
    r { not startswith(input.name, "x") }
  value: true
an undefined argument fails a negated function:
  rego: |
    f(x) { x == 1 }
    r { not f(input.missing) }
an undefined nested call fails a negated comparison:
  rego: |
    r { not count(input.missing) > 0 }
an undefined side satisfies a negated equality:
  rego: |
    r { not input.missing == 1 }
  value: true
an undefined side fails a negated inequality:
  rego: |
    r { not input.missing != 1 }
an undefined call fails a negated equality:
  rego: |
    r { not lower(input.missing) == "a" }
a negated unification binds nothing:
  rego: |
    r { not input.name = "x" }
  value: true
a negated reference is true when it is undefined:
  rego: |
    r { not input.missing.deeper }
  value: true
an undefined key fails a negated reference:
  rego: |
    r { not input.labels[input.missing] }
an undefined rule fails a negated call:
  rego: |
    u { false }
    r { not is_string(u) }
an undefined item of an argument fails a negated call:
  rego: |
    f(x) { false }
    r { not f([input.missing]) }
an undefined operand fails a negated membership:
  rego: |
    import future.keywords
    r { not input.missing in ["a"] }
an undefined collection fails a negated membership:
  rego: |
    import future.keywords
    r { not "a" in input.missing }
negation inside a comprehension is repaired too:
  rego: |
    r := [c.name | c := input.containers[_]; not startswith(c.image, "a")]
  value: ["c"]
negation inside every is repaired too:
  rego: |
    import future.keywords
    r { every c in input.containers { not startswith(c.image, "z") } }
negation in a body without braces is repaired too:
  rego: |
    import future.keywords
    r if not startswith(input.missing, "a")
a modifier holds for the arguments of a negated call:
  rego: |
    r { not startswith(input.other, "a") with input as {"other": "b"} }
  value: true
a wildcard in a negated argument iterates outside the negation:
  rego: |
    r { not startswith(input.containers[_].name, "a") }
  error: Invalid
a wildcard in a negated equality:
  rego: |
    r { not input.containers[_].name == "a" }
  error: Invalid
a bound key in a negated argument:
  rego: |
    r[i] { input.containers[i]; not endswith(input.containers[i].image, "x") }
  value: [0, 2]
a false function satisfies negation:
  rego: |
    f(x) = false
    r { not f(1) }
  value: true
a failed builtin satisfies negation:
  rego: |
    r { not startswith(input.number, "a") }
  value: true
a negated call may come before what binds its argument:
  rego: |
    r[x] { not startswith(x.name, "a"); x = input.containers[_] }
  value: [{"image": "c:1", "name": "c"}, {"name": "b"}]
a negation in an else branch:
  rego: |
    r = 1 { input.missing } else = 2 { not contains(input.missing, "a") } else = 3
  value: 3
a negated comprehension count:
  rego: |
    r { not count([1 | input.missing]) > 0 }
  value: true
