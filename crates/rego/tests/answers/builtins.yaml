sprintf reports missing and extra operands:
  rego: |
    r := [sprintf("%v %v", ["a"]), sprintf("%v", ["a", 1]), sprintf("%d", ["a"]), sprintf("100%", [])]
  value: ["a %!v(MISSING)", "a%!(EXTRA int=1)", "%!d(string=a)", "100%!(NOVERB)"]
sprintf pads and rounds:
  rego: |
    r := sprintf("%5.2f|%-4s|%03d|%x|%q|%t|%e", [3.14159, "a", 7, 255, "q", true, 1234.5])
  value: " 3.14|a   |007|ff|\"q\"|%!t(string=true)|1.234500e+03"
sprintf writes composites as Rego does:
  rego: |
    r := sprintf("%v %v %v %v %s", [set(), {"b", "a"}, {"k": [1, null]}, 0.5, ["x"]])
  value: "set() {\"a\", \"b\"} {\"k\": [1, null]} 0.5 [\"x\"]"
sprintf takes positions:
  rego: |
    r := sprintf("%[2]v %[1]v", ["a", "b"])
  value: "b a"
regular expressions are Go's:
  rego: |
    r := [regex.match(`^\w$`, "é"), regex.match(`^\Qa.b\E$`, "a.b"), re_match(`^a{,2}$`, "a{,2}"), regex.is_valid("(")]
  value: [false, true, true, false]
an invalid regular expression is undefined:
  rego: |
    r := regex.match(concat("", ["(", input.name]), "a")
regular expressions split, replace and find:
  rego: |
    r := [regex.split(",", "a,b,"), regex.replace("ab", "(a)", "$1$1"), regex.find_n("[0-9]", "1a2b3", 2)]
  value: [["a", "b", ""], "aab", ["1", "2"]]
globs respect delimiters:
  rego: |
    r := [glob.match("*.io/*", ["/"], "a.io/b"), glob.match("*.io", [], "a.b.io"), glob.match("{a,b}**", null, "b.c/d")]
  value: [true, false, true]
the builtins of early Rego exist:
  rego: |
    r := [any([false, true]), all([]), set_diff({1, 2}, {1}), cast_array({1})]
  value: [true, true, [2], [1]]
digests and encodings:
  rego: |
    r := [crypto.sha256("a"), base64.decode("YQ=="), base64.is_valid(input.number), json.marshal({"a": "<"})]
  value: ["ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb", "a", false, "{\"a\":\"\\u003c\"}"]
text is parsed as JSON and YAML:
  rego: |
    r := [json.unmarshal(`{"a": 1}`), yaml.unmarshal("a: yes"), json.is_valid("{")]
  value: [{"a": 1}, {"a": true}, false]
address ranges:
  rego: |
    r := [net.cidr_contains("10.0.0.0/8", "10.1.2.3"), net.cidr_intersects("10.0.0.0/8", "11.0.0.0/8")]
  value: [true, false]
numbers are read as Go reads them:
  rego: |
    r := [to_number("007") + 0, to_number("1.5"), [x | x := to_number(input.name)], numbers.range(3, 1)]
  value: [7, 1.5, [], [3, 2, 1]]
versions may start with v:
  rego: |
    r := [semver.compare("v1.2.3", "1.10.0"), semver.is_valid("v1.2.3"), semver.is_valid(input.number)]
  value: [-1, true, false]
an empty needle has no index:
  rego: |
    r := [[x | x := indexof("a", "")], indexof("éa", "a")]
  value: [[], 1]
only collections have subsets:
  rego: |
    r := [[x | x := object.subset(input.name, input.name)], object.subset(input, {"labels": {}})]
  value: [[], true]
a substring needs whole numbers:
  rego: |
    r := [[x | x := substring("abc", 0.5, 1)], substring("abc", 1, -1)]
  value: [[], "bc"]
replacements are made in one pass:
  rego: |
    r := strings.replace_n({"a": "b", "b": "c"}, "ab")
  value: "bc"
a string is as long as its code points:
  rego: |
    r := [count("é😀"), substring("é😀a", 1, 1)]
  value: [2, "😀"]
an empty pattern is replaced everywhere:
  rego: |
    r := [replace("ab", "", "é"), replace("", "", "-"), replace("é😀", "", "")]
  value: ["éaébé", "-", "é😀"]
case is mapped one code point at a time:
  rego: |
    r := [lower("İΣΑΣ"), upper("aßᾀᾳé")]
  value: ["iσασ", "AßᾈᾼÉ"]
objects compare as less than sets:
  rego: |
    less(a, b) { a < b }
    not_less(a, b) { not a < b }
    f(a, b) := [a < b, a <= b, [a] > [b], a >= b, lt(a, b), less(a, b), not_less(b, a)]
    r := f(input.labels, {1})
  value: [true, true, false, false, true, true, true]
objects are sorted before sets:
  rego: |
    both := {{1}, {"a": 1}}
    r := [both, sort(both), cast_array(both), min(both), max(both), sprintf("%v", [both]), json.marshal(both)]
  value: [[{"a": 1}, [1]], [{"a": 1}, [1]], [{"a": 1}, [1]], {"a": 1}, [1], '{{"a": 1}, {1}}', '[{"a":1},[1]]']
the least of a set is null only if that is all:
  rego: |
    r := [min({null, 2, 1}), min({null}), min([1, null]), [x | x := min([])], [x | x := max(set())]]
  value: [1, null, null, [], []]
a float is no index in a path:
  rego: |
    r := [object.get({"a": [5, 6]}, ["a", k], "d") | k := [1, 1.0, 1.5, 0.5 + 0.5, 2.0 / 2, to_number("1.0"), "1"][_]]
  value: [6, d, d, 6, 6, d, d]
a float is a key in a path:
  rego: |
    r := [object.get({"a": {1: 7}}, ["a", 1.0], "d"), object.get({1: 7}, 1.0, "d"), object.get({"a": 1}, [], "d")]
  value: [7, 7, {a: 1}]
