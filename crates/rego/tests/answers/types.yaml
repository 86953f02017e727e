a number for a string:
  rego: |
    r { startswith(1, "a") }
  error: Invalid
a wrong argument in a rule that is not reached:
  rego: |
    r := 1
    q { false; lower(true) }
  error: Invalid
a wrong argument under not:
  rego: |
    r { not contains(["a"], "a") }
  error: Invalid
a wrong argument through variables:
  rego: |
    r { n := count(input.containers); m := n; endswith(m, "a") }
  error: Invalid
a wrong argument through a rule:
  rego: |
    limit := 3
    r { startswith(input.name, limit) }
  error: Invalid
a wrong argument in a comprehension:
  rego: |
    r := [x | x := upper(count(input.labels))]
  error: Invalid
a wrong argument in a head:
  rego: |
    r := lower(1)
  error: Invalid
a wrong argument in an else:
  rego: |
    r := 1 { input.off } else := 2 { lower(1) }
  error: Invalid
a wrong argument inside every:
  rego: |
    import future.keywords
    r { every c in [1] { not lower(c) } }
  value: true
a wrong key of an outer variable inside every:
  rego: |
    import future.keywords
    r { x := {"a": 1}; every c in [1] { x.b == c } }
  error: Invalid
a wrong key of a rule inside every:
  rego: |
    import future.keywords
    q := {"a": 1}
    r { every c in [1] { q.b == c } }
  error: Invalid
a loop over a number inside every:
  rego: |
    import future.keywords
    r { x := 1; every c in [1] { some y in x; y == c } }
  error: Invalid
a wrong key of what every makes itself:
  rego: |
    import future.keywords
    r { every c in [1] { x := {"a": 1}; not x.b; not {"a": c}.b } }
  value: true
a computed key of the wrong type inside every:
  rego: |
    import future.keywords
    r { x := {"a": 1}; every c in [1] { not x[count([c])] } }
  value: true
a wrong argument in a comprehension inside every:
  rego: |
    import future.keywords
    r { every c in [1] { [c | y := "a"; abs(y)] } }
  error: Invalid
a wrong argument in print:
  rego: |
    r { print(lower(1)) }
  error: Invalid
a wrong argument in with:
  rego: |
    r { input.name with input.name as lower(1) }
  error: Invalid
a variable in a literal argument of any type loses its own:
  rego: |
    r { n := 1; count([n]); not lower(n) }
  value: true
sprintf without an array:
  rego: |
    r := sprintf("%v", "a")
  error: Invalid
a wrong member of a literal:
  rego: |
    r := concat(",", ["a", 1])
  error: Invalid
a wrong member of a literal set:
  rego: |
    r := concat(",", {"a", 1})
  error: Invalid
a wrong member of a comprehension:
  rego: |
    r := concat(",", [count(c) | c := input.containers[_]])
  error: Invalid
a wrong variable in a literal that may be an array or a set:
  rego: |
    r { n := 1; concat(",", [n]) }
  error: Invalid
adding strings:
  rego: |
    r := "a" + input.name
  error: Invalid
the union of arrays:
  rego: |
    r := [1] | [2]
  error: Invalid
the difference of arrays:
  rego: |
    r := [1] - [2]
  error: Invalid
counting a number:
  rego: |
    r := count(3)
  error: Invalid
a number equals a string:
  rego: |
    r { count(input.containers) == "3" }
  error: Invalid
a number does not equal a string:
  rego: |
    r { count(input.containers) != "3" }
  value: true
a comparison as a value:
  rego: |
    r := 1 == "1"
  value: false
a set equals an array:
  rego: |
    r { {x | x := input.containers[_]} == [] }
  error: Invalid
a set equals an empty object:
  rego: |
    r { {x | x := input.containers[_]} == {} }
  error: Invalid
a pattern of another length:
  rego: |
    r { [a, b] := [1, 2, 3] }
  error: Invalid
a wrong output:
  rego: |
    r { count("a", "1") }
  error: Invalid
a field of a string:
  rego: |
    r { s := lower(input.name); s.length }
  error: Invalid
a field that a literal lacks:
  rego: |
    o := {"a": 1}
    r { o.b }
  error: Invalid
an index past a literal:
  rego: |
    r { a := [1, 2]; a[2] }
  error: Invalid
a string as the index of an array:
  rego: |
    r { parts := split(input.name, "-"); parts["web"] }
  error: Invalid
an array used as a set:
  rego: |
    r { allowed := ["a", "b"]; allowed[lower(input.name)] }
  error: Invalid
an array indexed by the input:
  rego: |
    r { allowed := ["a", "b"]; allowed[input.name] }
a wrong member of a set rule:
  rego: |
    s[n] { n := count(input.containers) }
    r { s["a"] }
  error: Invalid
a field of a set rule's member:
  rego: |
    s[{"msg": "m"}] { true }
    r { s[_].message }
  error: Invalid
iterating over a string:
  rego: |
    import future.keywords
    r { some c in "abc" }
  error: Invalid
an index used as a string:
  rego: |
    r { parts := split(input.name, "-"); parts[i]; lower(i) }
  error: Invalid
a parameter has the type of its first use:
  rego: |
    f(x) { startswith(x, "a") }
    r { f(1) }
  error: Invalid
a parameter is used as two types:
  rego: |
    f(x) { x == 1; lower(x) }
    r := 1
  error: Invalid
a parameter whose type is tested first:
  rego: |
    f(x) { is_string(x); startswith(x, "a") }
    r { not f(1) }
  value: true
a parameter has the types of all definitions:
  rego: |
    f(x) := x + 1
    f(x) := lower(x)
    r := [f(1), f("A")]
  value: [2, "a"]
a constant parameter:
  rego: |
    f("a") := 1
    r := f(1)
  error: Invalid
the result of a function:
  rego: |
    f(x) := count(x)
    r := lower(f(input.name))
  error: Invalid
a rule has the types of all definitions:
  rego: |
    default q := 1
    q := "A" { input.name }
    r := lower(q)
  value: "a"
a variable that a later statement binds:
  rego: |
    r { startswith(x, "w"); x = input.name; not x == 1 }
  value: true
the input has any type:
  rego: |
    r { not startswith(input.number, "a") }
  value: true
a function that is not called:
  rego: |
    f(x) := x
    r := f
  error: Invalid
a function as the value of with:
  rego: |
    f(x) := 1
    r := n { n := count([]) with count as f }
  value: 1
a variable hides a rule:
  rego: |
    q := 1
    r := y { q := "A"; y := lower(q) }
  value: "a"
a parameter hides a rule:
  rego: |
    q := 1
    f(q) := lower(q)
    r := f("A")
  value: "a"
a comprehension hides a variable:
  rego: |
    r := y { x := 1; y := [lower(x) | x := "A"] }
  value: ["a"]
a rule by its full name:
  rego: |
    q := 1
    r := lower(data.p.q)
  error: Invalid
a part of a rule by import:
  rego: |
    import data.p.q.a
    q := {"a": {"b": "B"}}
    r := lower(a.b)
  value: "b"
the paths of walk:
  rego: |
    r { walk(input, [path, _]); lower(path) }
  error: Invalid
print as a value:
  rego: |
    r := print(1)
  error: Invalid
the negative of a variable:
  rego: |
    r := y { x := 1; y := -x }
  value: -1
