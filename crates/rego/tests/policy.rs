//! Modules, data, places of errors, and what is not evaluated.
#![cfg(test)]

use std::time::Duration;

use podfate_data::{Value, map};
use podfate_rego::{Document, Error, ErrorKind, Policy, Version};

fn compile(rules: &str) -> Result<Policy, Error> {
    Policy::compile(&[&format!("package p\n{rules}")], Version::V0, "r")
}

fn evaluate(rules: &str) -> Result<Option<Value>, Error> {
    compile(rules)?.with_time_limit(Duration::from_secs(60)).evaluate(&map! { "on" => true })
}

#[test]
fn what_cannot_be_evaluated_is_never_undefined() {
    let cases = [
        (r#"r { not http.send({"url": "https://example.org"}) }"#, "http.send needs the network"),
        (r#"f(x) { external_data(x) } r { not f({}) }"#, "external_data needs the network"),
        ("r := [1 | time.now_ns() > 0]", "time.now_ns needs the time"),
        (r#"r { graphql.is_valid("a", "b") }"#, "graphql.is_valid is not evaluated"),
        ("r { count(numbers.range(1, 30000000)) < 0 }", "too large"),
        (r#"r := sprintf("%*d", [1, 2])"#, "format is not evaluated"),
        (r#"r { not replace("é", "", "-") }"#, "invalid UTF-8"),
        (r#"r := $"{input.on}""#, "template strings"),
    ];
    for (rules, why) in cases {
        let error = evaluate(rules).unwrap_err();
        assert_eq!((error.kind, error.line), (ErrorKind::Unsupported, 2), "{rules}");
        assert!(error.message.contains(why), "{rules}: {error}");
    }
}

#[test]
fn the_interpreter_makes_no_array_in_another_order_than_opa() {
    let loops = ["x := q[_]", "some x in q", "some x, _ in q", "{m: 1 | q[m]}[x]", "[q][_][x]", "walk([q], [_, x])"];
    for body in loops {
        let interpreted = |members: &str, brackets: [char; 2]| {
            let [open, close] = brackets;
            let rules = format!("import future.keywords\nq := {{{members}}}\nr := {open}x | {body}{close}");
            let policy = compile(&rules).unwrap();
            policy.uncompiled().unwrap_or(policy).evaluate(&map! {}).map(|value| value.unwrap().is_empty())
        };
        let mixed = r#"{"a": 1}, {1}"#;
        assert!(interpreted(mixed, ['[', ']']).unwrap_err().message.contains("both sets and objects"), "{body}");
        assert_eq!(interpreted(mixed, ['{', '}']), Ok(false), "{body}");
        assert_eq!(interpreted(r#"{"a": 1}, {"a": 2}, [1], 1"#, ['[', ']']), Ok(false), "{body}");
    }
}

#[test]
fn a_float_is_no_index() {
    let keys = r#"import future.keywords
        keys := [1, 1.0, to_number("1.0"), 0.5 + 0.5, 2.0 / 2, 1.5]"#;
    for test in ["x[k]", "k, 6 in x"] {
        let found = evaluate(&format!("{keys}\nr := [i | x := [5, 6]; k := keys[i]; {test}]"));
        assert_eq!(found, Ok(Some(Value::from_iter([0_i64, 3, 4]))), "{test}");
    }
}

#[test]
fn a_whole_result_is_an_index_where_it_is_one_in_opa() {
    let integers = r#"abs(-1.0); units.parse("1.0"); units.parse("0.001k"); units.parse_bytes("1.0"); round(1.0);
        ceil(1.0); floor(1.5); sum([0.5, 0.5]); product([0.5, 2]); max([1.0, 1]); min([1.0, 1]); 2 / 2"#;
    let floats = r#"units.parse("1000m"); to_number(1.0); max([1, 1.0]); min([1, 1.0])"#;
    for (keys, is_index) in [(integers, true), (floats, false)] {
        for key in keys.split(';').map(str::trim) {
            for test in ["x[k]", "k, 6 in x", r#"object.get({"a": x}, ["a", k], false)"#] {
                let found = evaluate(&format!("import future.keywords\nr {{ x := [5, 6]; k := {key}; {test} }}"));
                assert_eq!(found, Ok(is_index.then(|| true.into())), "{key}: {test}");
            }
        }
    }
}

#[test]
fn the_interpreter_takes_no_float_for_an_index() {
    for test in ["input.x[k]", "not input.x[k]", "input.x[[k][0]]", "input.x[max([k])]"] {
        let interpreted = |key: &str| {
            let policy = compile(&format!("r {{ k := {key}; {test} }}")).unwrap();
            policy.uncompiled().unwrap_or(policy).evaluate(&map! { "x" => Value::from_iter([5_i64, 6]) })
        };
        assert!(interpreted("1.0").unwrap_err().message.contains("used as a key"), "{test}");
        assert_eq!(interpreted("1").unwrap().is_none(), test.starts_with("not"), "{test}");
    }
}

#[test]
fn a_gap_that_is_not_reached_does_not_matter() {
    assert_eq!(evaluate("default r = 1\nr = 2 { not input.on; http.send({}) }"), Ok(Some(1.into())));
}

#[test]
fn a_long_evaluation_is_given_up() {
    let policy = compile("f(n) { n[_] + n[_] + n[_] < 0 }\nr { not f(numbers.range(1, 2000)) }").unwrap();
    for policy in [policy.uncompiled().unwrap(), policy] {
        let error = policy.with_time_limit(Duration::from_millis(5)).evaluate(&map! {}).unwrap_err();
        assert_eq!((error.kind, error.message.as_str()), (ErrorKind::Unsupported, "the evaluation takes too long"));
    }
}

#[test]
fn shared_parts_and_long_chains_of_calls_are_bounded() {
    let chain = |link: &str| -> String {
        let links = (1..300).map(|n| format!("f{n}(x) := {}\n", link.replace('f', &format!("f{}", n - 1))));
        format!("f0(x) := [x, x]\n{}", links.collect::<String>())
    };
    for rules in [chain("f(x)") + "r := f299(1)", chain("f(f(x))") + "r := f5(input)"] {
        assert_eq!(evaluate(&rules).unwrap_err().kind, ErrorKind::Unsupported);
    }
}

#[test]
fn what_is_outside_the_subset_is_interpreted_if_it_is_reached() {
    let outside = [
        "q { input.a with input.a as true }",
        "q { walk(input, [_, true]) }",
        "q { y := x + 1; x = 1 }",
        "q { [a, 2] = [1, b] }",
        "q { count([1 | input[k]]) == 1; input[k] }",
        "q.a := 1",
    ];
    for rules in outside {
        let [reached, unreached] = ["r { q }", "r { input.on }"].map(|entry| format!("{rules}\n{entry}"));
        assert!(compile(&reached).unwrap().uncompiled().is_none(), "{rules}");
        assert!(compile(&unreached).unwrap().uncompiled().is_some(), "{rules}");
        assert_eq!(evaluate(&reached), Ok(Some(true.into())), "{rules}");
    }
}

#[test]
fn growth_and_depth_are_bounded() {
    let doubling: String = (1..40).map(|n| format!("x{n} := concat(\"\", [x{0}, x{0}])\n", n - 1)).collect();
    let nested = format!("r := {}1{}", "[".repeat(5000), "]".repeat(5000));
    let chained = format!("r := 1{}", " + 1".repeat(5000));
    for rules in [format!("r {{ x0 := \"ab\"\n{doubling} }}"), nested, chained] {
        assert_eq!(evaluate(&rules).unwrap_err().kind, ErrorKind::Unsupported);
    }
}

#[test]
fn errors_keep_their_module_and_line_through_repairs() {
    let library = "package lib.a\nf(x) {\n  not startswith(\n    x.name,\n    \"a\")\n} {\n  http.send(x)\n}";
    let policy = Policy::compile(&["package p\nimport data.lib.a\nr { a.f({}) }", library], Version::V0, "r").unwrap();
    let error = policy.evaluate(&map! {}).unwrap_err();
    assert_eq!((error.module, error.line), (1, 7));
    let error = compile("r {\n  x := 1\n  x > limt\n}").err().unwrap();
    assert_eq!((error.kind, error.line, error.message.as_str()), (ErrorKind::Invalid, 4, "var limt is unsafe"));
}

#[test]
fn v1_needs_no_import_and_refuses_v0() {
    let compile = |rules: &str| Policy::compile(&[&format!("package p\n{rules}")], Version::V1, "r");
    let policy = compile("r contains x if some x in input").unwrap();
    assert_eq!(policy.evaluate(&map! { "a" => 1 }), Ok(Some(Value::from_iter([1]))));
    assert_eq!(compile("r[x] { x := 1 }").err().unwrap().kind, ErrorKind::Invalid);
}

#[test]
fn data_is_read_and_its_reads_are_listed() {
    let policy = compile("import data.shelf\nr := shelf[input.row].top").unwrap();
    assert_eq!(policy.data_reads()[0].path, [Some("shelf".into()), None, Some("top".into())]);
    let input = map! { "row" => "a" };
    let data = Document::from(map! { "shelf" => map! { "a" => map! { "top" => 7 } } });
    for policy in [policy.with_data(&data), policy.uncompiled().unwrap().with_data(&data)] {
        assert_eq!(policy.evaluate(&input), Ok(Some(7.into())));
    }
    assert_eq!(policy.evaluate(&input), Ok(None));
}

#[test]
fn only_what_is_read_tells_inputs_apart() {
    let input = |a: i64, b: i64| map! { "pod" => map! { "a" => map! { "x" => a }, "b" => b } };
    let tells_apart = |rules: &str| {
        let policy = compile(rules).unwrap();
        [input(2, 1), input(1, 2)].map(|other| !policy.input_reads().confuses(&input(1, 1), &other))
    };
    for rules in [
        "r := input.pod.a[_]",
        "pod := input.pod\nr := pod.a.x",
        "import input.pod.a as z\nr := z",
        "r := input[_].a",
        "r { p := input.pod; a := p.a; a.x > 0 }",
        "import future.keywords\nr { some p in input; not p.a.x }",
    ] {
        assert_eq!(tells_apart(rules), [true, false], "{rules}");
    }
    let reading_all = [
        "r := input.pod",
        "r := p { p := input.pod }",
        "r { p := input.pod; q := p; count([x | x := q[_]; x != 0]) > 0 }",
        "r { p := input.pod; f(p) }\nf(p) { p.a }",
        "r { input.pod[k]; input.pod.a.x }",
        "pod := input.pod\nr := count(pod)",
        "pod := input.pod\nr := data.p.pod.b",
        "pod := input.pod\npod := input.other\nr := pod.a",
        "q := input.a\nr { q with input as input.pod }",
    ];
    for rules in reading_all {
        assert_eq!(tells_apart(rules), [true, true], "{rules}");
    }
}

#[test]
fn crlf_and_long_lines_are_read() {
    let long = "a".repeat(5000);
    let rules = format!("r := n {{\r\n  s := \"{long}\" # long\r\n  (1 + 1) > 1\r\n  n := count(s)\r\n}}\r\n");
    assert_eq!(evaluate(&rules), Ok(Some(5000.into())));
}

#[test]
fn damaged_source_never_panics() {
    let source = "r[{\"m\": m}] { c := input.c[_]; not f(c.e, `é`) ; m := sprintf(\"%v\", [1 + 2]) } { m := \"\" }\n\
                  f({\"a\": x}, y) = z { z := {k | x[k]} - y } else = 1";
    let pieces: Vec<char> = source.chars().collect();
    let mut random = fastrand::Rng::with_seed(3);
    let mut refused = 0;
    for _ in 0..1000 {
        let mut damaged = pieces.clone();
        for _ in 0..random.usize(1..4) {
            damaged[random.usize(..pieces.len())] = pieces[random.usize(..pieces.len())];
        }
        refused += usize::from(evaluate(&String::from_iter(damaged)).is_err());
    }
    assert!((500..1000).contains(&refused), "{refused}");
}

#[test]
fn what_builtins_make_is_bounded_in_all() {
    let megabyte = format!("s := concat(\"\", [x | numbers.range(1, 1000)[_]; x := \"{}\"])", "a".repeat(1000));
    let copies = |count| {
        evaluate(&format!("{megabyte}\nr := count([x | numbers.range(1, {count})[_]; x := concat(s, [\"\", \"\"])])"))
    };
    assert_eq!(copies(200), Ok(Some(200.into())));
    let error = copies(300).unwrap_err();
    assert_eq!(error.message, "a value grows too large");
}
