//! Policies whose answers were recorded from OPA 1.17, one file of `answers/` a topic.
//!
//! Each case is the rule `r` of a v0 module, evaluated on [`INPUT`]. It has a `value`, an `error`, or neither when it
//! is undefined. `OPA=path/to/opa cargo test -p podfate-rego -- --ignored` asks OPA again.

#![cfg(test)]

use std::process::Command;

use podfate_data::{Value, map};
use podfate_rego::{Policy, Version};

const INPUT: &str = r#"{
    "name": "web-1", "number": 3, "off": false, "nothing": null, "labels": {"app": "web"},
    "containers": [{"name": "a", "image": "a:1", "on": false}, {"name": "b"}, {"name": "c", "image": "c:1"}]
}"#;

const TOPICS: [&str; 10] = [
    include_str!("answers/builtins.yaml"),
    include_str!("answers/declarations.yaml"),
    include_str!("answers/evaluation.yaml"),
    include_str!("answers/faults.yaml"),
    include_str!("answers/heads.yaml"),
    include_str!("answers/loops.yaml"),
    include_str!("answers/negation.yaml"),
    include_str!("answers/patterns.yaml"),
    include_str!("answers/syntax.yaml"),
    include_str!("answers/types.yaml"),
];

fn assert_recorded_answers(answer: impl Fn(&str) -> Value) {
    let topics = TOPICS.map(|topic| podfate_yaml::read(topic).unwrap().remove(0).value);
    assert!(topics.iter().all(|cases| !cases.entries().is_empty()));
    let wrong = topics.iter().flat_map(Value::entries).filter_map(|(name, case)| {
        let mut recorded = case.clone();
        let found = answer(&format!("package p\n{}", recorded.remove("rego").unwrap().str()));
        (found != recorded).then(|| format!("{name}: {found}, not {recorded}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn podfate_gives_the_recorded_answers() {
    let input = Value::from_json(INPUT).unwrap();
    let evaluate = |policy: Policy| {
        let answer = policy.evaluate(&input);
        policy.uncompiled().inspect(|interpreted| assert_eq!(interpreted.evaluate(&input), answer));
        answer
    };
    assert_recorded_answers(|module| match Policy::compile(&[module], Version::V0, "r").and_then(evaluate) {
        Ok(Some(value)) => map! { "value" => value },
        Ok(None) => map! {},
        Err(error) => map! { "error" => format!("{:?}", error.kind) },
    });
}

#[test]
#[ignore = "needs OPA"]
fn opa_gives_the_recorded_answers() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("input.json"), INPUT).unwrap();
    assert_recorded_answers(|module| {
        std::fs::write(folder.path().join("p.rego"), module).unwrap();
        let mut opa = Command::new(std::env::var("OPA").unwrap_or("opa".into()));
        opa.args(["eval", "--v0-compatible", "-d", "p.rego", "-i", "input.json", "data.p.r"]).current_dir(&folder);
        let output = Value::from_json(opa.output().unwrap().stdout).unwrap();
        match (output["errors"][0]["code"].str(), output["result"][0]["expressions"][0].get("value")) {
            ("", Some(value)) => map! { "value" => value },
            ("", None) => map! {},
            ("eval_conflict_error", _) => map! { "error" => "Conflict" },
            _ => map! { "error" => "Invalid" },
        }
    });
}
