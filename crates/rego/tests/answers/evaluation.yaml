an undefined assignment fails the body:
  rego: |
    r[1] { x := input.missing }
  value: []
a false assignment does not:
  rego: |
    r[x] { x := false }
  value: [false]
a false member of a set rule is kept:
  rego: |
    r[x] { x := [false, null][_] }
  value: [null, false]
unification of false holds:
  rego: |
    r { input.off = false }
  value: true
a false reference fails the body:
  rego: |
    r { input.containers[_].on }
an undefined head is left out:
  rego: |
    r[{"msg": input.missing}] { true }
  value: []
an undefined item makes its array undefined:
  rego: |
    r := [1, input.missing]
a set rule with no member is empty:
  rego: |
    r[x] { x := input.missing[_] }
  value: []
iterating over a scalar yields nothing:
  rego: |
    r[x] { x := input.name[_] }
  value: []
some over a scalar yields nothing:
  rego: |
    import future.keywords
    r[x] { some x in input.name }
  value: []
some over null yields nothing:
  rego: |
    import future.keywords
    r[x] { some x in input.nothing }
  value: []
every over what is undefined fails:
  rego: |
    import future.keywords
    r { every x in input.missing { x } }
every over a scalar fails:
  rego: |
    import future.keywords
    r { every x in input.name { x } }
every over nothing holds:
  rego: |
    import future.keywords
    r { every x in [] { x } }
  value: true
membership in a scalar is false:
  rego: |
    import future.keywords
    r := "a" in input.name
  value: false
membership with a key:
  rego: |
    import future.keywords
    r { "app", "web" in input.labels }
  value: true
arithmetic on a string is undefined:
  rego: |
    r[x] { x := input.name + 1 }
  value: []
division by zero is undefined:
  rego: |
    r[x] { x := input.number / 0 }
  value: []
a set operator on an array is undefined:
  rego: |
    r[x] { x := input.containers - {1} }
  value: []
values of different types are ordered:
  rego: |
    r := [input.name > 1, input.nothing < false, input.number < "a", input.labels > input.containers]
  value: [true, true, true, true]
an integer equals its float:
  rego: |
    r := [1 == 1.0, count({1, 1.0})]
  value: [true, 1]
indexing a set gives the member:
  rego: |
    r := {"a", "b"}["a"]
  value: "a"
indexing an array with a string is undefined:
  rego: |
    r := input.containers["0"]
a negative index is undefined:
  rego: |
    r := input.containers[-1]
a pattern may look into a set rule:
  rego: |
    s[{"name": c.name, "on": true}] { c := input.containers[_] }
    r[n] { s[{"name": n, "on": true}] }
  value: ["a", "b", "c"]
a pattern in a set rule may hold a bound variable:
  rego: |
    s[{"msg": m, "field": f}] { f := ["a", "b"][_]; m := upper(f) }
    r[m] { f := "b"; s[{"msg": m, "field": f}] }
  value: ["B"]
a parameter may be a constant or a pattern:
  rego: |
    f("a", [x, _]) = x
    f("b", {"k": x}) = x
    r := [f("a", [1, 2]), f("b", {"k": 3})]
  value: [1, 3]
a repeated parameter must be equal:
  rego: |
    same(x, x)
    r := [[1 | same(1, 1)], [1 | same(1, 2)]]
  value: [[1], []]
a pattern of another length does not match:
  rego: |
    r[a] { [a, _] := split(input.name, "x") }
  value: []
an object pattern with fewer keys does not match:
  rego: |
    r[a] { {"name": a} = input.containers[_] }
  value: ["b"]
statements are ordered by what they bind:
  rego: |
    r := x { x = y + 1; y = input.number }
  value: 4
a shared index joins two references:
  rego: |
    r[[a, b]] { a := input.containers[i].name; b := input.containers[i].image }
  value: [["a", "a:1"], ["c", "c:1"]]
wildcards are independent:
  rego: |
    r[[a, b]] { a := input.containers[_].name; b := input.containers[_].name }
  value: [["a", "a"], ["a", "b"], ["a", "c"], ["b", "a"], ["b", "b"], ["b", "c"], ["c", "a"], ["c", "b"], ["c", "c"]]
a wildcard in a head iterates:
  rego: |
    r[input.containers[_].name]
  value: ["a", "b", "c"]
a wildcard in an argument iterates:
  rego: |
    r[x] { x := upper(input.containers[_].name) }
  value: ["A", "B", "C"]
a local may shadow a rule:
  rego: |
    name := "rule"
    r := name { name := "local" }
  value: "local"
a parameter may shadow a rule:
  rego: |
    name { false }
    f(name) { not startswith(name, "x") }
    r := f("a")
  value: true
a local may be named like a builtin:
  rego: |
    r := count { count := 1 + 1 }
  value: 2
a comprehension sees later bindings:
  rego: |
    r := xs { xs = [c.name | c := input.containers[_]; c.name == n]; n = "a" }
  value: ["a"]
walk visits every node:
  rego: |
    r[p] { walk(input.labels, [p, _]) }
  value: [[], ["app"]]
walk matches a value:
  rego: |
    r[p] { walk(input, [p, "web"]) }
  value: [["labels", "app"]]
an object rule is read by key:
  rego: |
    o[c.name] = c.image { c := input.containers[_] }
    r := o
  value: {"a": "a:1", "c": "c:1"}
a default holds when no body does:
  rego: |
    default r = "none"
    r = "some" { input.missing }
  value: "none"
else follows a failed body:
  rego: |
    f(x) = "big" { x > 5 } else = "small"
    r := [f(1), f(9)]
  value: ["small", "big"]
else follows an undefined value:
  rego: |
    f(x) = x.missing { true } else = "other"
    r := f({})
  value: "other"
an undefined argument skips else:
  rego: |
    f(x) = 1 { x } else = 2
    r := f(input.missing)
an unused undefined argument still fails the call:
  rego: |
    f(_) = 1
    r := f(input.missing)
with replaces a part of the input:
  rego: |
    name := input.name
    r := [a, b] { a := name with input.name as "other"; b := name }
  value: ["other", "web-1"]
equal results of a function do not conflict:
  rego: |
    f(x) = 1 { x > 0 }
    f(x) = 1 { x > 1 }
    r := f(2)
  value: 1
a function that is true many times does not conflict:
  rego: |
    f(xs) { xs[_] > 0 }
    r := f([1, 2])
  value: true
a function may be both false and undefined:
  rego: |
    f(x) = false { x == 1 }
    f(x) = true { x == 2 }
    r := [f(1), f(2)]
  value: [false, true]
a comparison may be a value:
  rego: |
    r := {"big": input.number > 1, "none": count(input.containers) == 0}
  value: {"big": true, "none": false}
a comparison with what is undefined is no value:
  rego: |
    r := x { x := input.missing == 1 }
objects are iterated in key order:
  rego: |
    r := [k | {"b": 1, "a": 2, "c": 3}[k]]
  value: ["a", "b", "c"]
sets are iterated in order:
  rego: |
    r := [k | {"b", "a", 2, 1, null}[k]]
  value: [null, 1, 2, "a", "b"]
large quantities keep their precision:
  rego: |
    r := sprintf("%v", [8 * 1152921504606846976000])
  value: "9223372036854775808000"
a reference may be negated arithmetically:
  rego: |
    r := [-input.number, - 1.5]
  value: [-3, -1.5]
