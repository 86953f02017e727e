//! What compiled policies answer.

use podfate_data::Value;
use podfate_rego::{Policy, Version};

use crate::writer::{Grammar, Writer};
use crate::{opa, refused_by_opa};

const INPUT: &str = r#"{
    "any": [0, 2, -3, 0.5, "a", "ab/é", "12", false, null, [], ["a", "b"], [1, {"a": 2}], {}, {"a": "b", "b": [1]}],
    "texts": ["", "a", "A/b/", "é😀a"], "numbers": [1, 3, 9223372036854775807],
    "pods": [{"a": "x", "on": false}, {"a": "y"}, {"b": {"a": 1}}], "labels": {"a": "ab", "b": "a"}, "off": false
}"#;

const GRAMMAR: Grammar = Grammar {
    terms: r#"[$, $]; [$]; {$, $}; {"a": $}; {"a": $, "b": $}; [y | y := $]; {z | z := $}; {k: 1 | input.labels[k] == $};
        ($ + $); ($ - $); ($ * 2); ($ == $); ($ != $); ($ < $); ($ >= $); ($ in $); ({$, 1} - {$}); ({$} | {$, "a"});
        ({$, "a"} & {$, "a"}); count($); object.get($, $, $); object.get(input, ["labels", $], $); f($); f($); f($);
        q[$]; input.labels[$]; input.any[$]; {y | some y in $}"#,
    leaves: r#"1; "a"; true; input.off; input.missing; input.any[_]; input.any[_]; input.any[_]; input.texts[_];
        input.numbers[_]; input.pods[_]; input.pods[_].a; input.pods; input.labels; input.texts; q; q[_]; q.a"#,
    statements: r#"? := $; ? := $; ? := $; ? = $; $ = ?; [?, _] := $; {"a": ?} = $; some ? in $; some ?, _ in $;
        $ == $; $ != $; $; not $; not $ == $; not $ != $; not $ in $; not startswith($, "a"); not f($); f($); f($, ?);
        input.pods[?]; not ? == $ THEN input.any[_] = ?; [$, ?] != $ THEN ? = $;
        count({y | y := ?[_]}) > 0 THEN ? = $;
        input.labels[?] = $; q[{"a": ?}]; every e in $ { e != $ }"#,
};

const RULES: &str = r#"q := $; q[$]; q[{"a": w}] { w := $ }; q[w] = 1 { w := input.texts[_] }; q := {w | w := $};
    default q := {"a": 1}
    q := input.labels { $ }; q := [1] { $ == 1 } else := input.pods"#;

/// Every builtin that has a shortcut, on arguments of every type.
const CALLS: &str = r#"all($); any($); array.concat($, $); concat($, $); contains($, $); count($); endswith($, $);
    is_array($); is_boolean($); is_null($); is_number($); is_object($); is_set($); is_string($); lower($);
    object.get($, $, 7); object.keys($); re_match($, $); regex.match("^a", $); replace($, "a", $); split($, $);
    replace($, $, "-"); replace($, $, ""); replace("ab/a", $, $);
    sprintf("%v, %s and %d.", [$, $, 4]); sprintf("%v%%", [$]); startswith($, $); strings.any_prefix_match($, $);
    strings.any_suffix_match($, $); substring($, $, -1); substring($, 1, $); to_number($); trim($, $);
    trim_prefix($, $); trim_suffix($, $); $ + $; $ - $; $ * $; $ in $; (0, $ in $); ("a", $ in $)"#;

/// Without wildcards under `not`, for which OPA would refuse most modules.
fn body(writer: &mut Writer, parameters: &[&str]) -> String {
    let safe = |part: &str| if part.starts_with("not ") { part.replace("[_]", "[1]") } else { part.into() };
    writer.body(parameters).split("; ").map(safe).collect::<Vec<_>>().join("; ")
}

fn module(seed: u64) -> String {
    let mut writer = Writer::new(seed, GRAMMAR);
    let rule = writer.one_of(RULES);
    let (first, result) = (body(&mut writer, &["a"]), writer.term(1));
    let second = body(&mut writer, &["a"]);
    let function = match seed % 3 {
        0 => format!("f(a) {{ {first} }}\nf(a) {{ {second} }}"),
        1 => format!("f(a) := {result} {{ {first} }} else := a {{ {second} }}"),
        _ => format!("f(a) := [{result} | {first}]"),
    };
    writer.in_entry = true;
    let entries = (0..3).map(|number| {
        let body = body(&mut writer, &[]);
        format!("r[[{number}, [{}]]] {{ {body} }}\n", writer.variables.join(", "))
    });
    format!("{rule}\n{function}\n{}", entries.collect::<String>())
}

fn calling(call: &str) -> String {
    let call = call.replacen('$', "a", 1).replacen('$', "b", 1);
    let values = r#"values := array.concat(array.concat(input.any, input.texts), [1, {"a", "b"}, [true], ["b", "a"]])"#;
    format!("{values}\nr[[i, j, x]] {{ a := values[i]; b := values[j]; x := {call} }}")
}

/// Each module that is compiled and has a value, after its package, and before its policy and that value.
fn compiled(count: u64) -> Vec<(String, String, Policy, Value)> {
    let input = Value::from_json(INPUT).unwrap();
    let rules = CALLS.split(';').map(str::trim).map(calling).chain((0..count).map(module));
    let answered = rules.enumerate().filter_map(|(number, rules)| {
        let module = format!("package p{number}\nimport future.keywords\n{rules}");
        let policy = Policy::compile(&[&module], Version::V0, "r").ok()?;
        let value = policy.uncompiled().and(policy.evaluate(&input).ok()?)?;
        Some((format!("p{number}"), module, policy, value))
    });
    let answered: Vec<_> = answered.collect();
    let telling = answered.iter().filter(|(.., value)| !value.is_empty()).count();
    assert!(telling as u64 > count / 10, "too few have an answer to show much: {telling}");
    answered
}

#[test]
fn the_interpreter_gives_the_same_answers() {
    let input = Value::from_json(INPUT).unwrap();
    let differences = compiled(600).into_iter().filter_map(|(_, module, policy, value)| {
        // It has gaps, and its order of evaluation may meet a conflict that OPA's does not. OPA judges those.
        let interpreted = policy.uncompiled()?.evaluate(&input).ok()?;
        (interpreted.as_ref() != Some(&value)).then(|| format!("{module}\n{value}\n{interpreted:?}"))
    });
    let differences: Vec<String> = differences.collect();
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

#[test]
#[ignore = "needs OPA"]
fn opa_gives_the_same_answers() {
    let (folder, modules) = (tempfile::tempdir().unwrap(), compiled(5000));
    for (name, module, ..) in &modules {
        std::fs::write(folder.path().join(format!("{name}.rego")), module).unwrap();
    }
    let refused = refused_by_opa(folder.path());
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, INPUT).unwrap();
    let asked = modules.iter().filter(|(name, ..)| !refused.contains_key(&format!("{name}.rego")));
    let fields: Vec<String> = asked.clone().map(|(name, ..)| format!("{name:?}: data.{name}.r")).collect();
    std::fs::write(folder.path().join("all.rego"), format!("package all\nr := {{{}}}", fields.join(",\n"))).unwrap();
    let mut eval = opa(folder.path());
    eval.args(["eval", "--v0-compatible", "-d", ".", "data.all.r", "-i"]).arg(input.path());
    let output = Value::from_json(eval.output().unwrap().stdout).unwrap();
    assert!(!output.has("errors"), "{output}");
    let theirs = &output["result"][0]["expressions"][0]["value"];
    let differences = asked.filter(|(name, .., value)| theirs[name.as_str()] != *value);
    let differences: Vec<String> =
        differences.map(|(name, module, _, value)| format!("{module}\n{value}\n{}", theirs[name.as_str()])).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}
