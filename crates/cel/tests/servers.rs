//! Every expression in `answers.txt` gets the answer that real API servers gave.

use podfate_cel::{Env, Error, Type, Usage, Val};
use podfate_data::{Value, Version};

const POD: &str = r#"{"kind": "Pod", "metadata": {"namespace": "default", "labels": {"app": "web", "tier": "front"}},
    "spec": {"priority": 0, "containers": [
        {"name": "main", "args": ["a", "b"], "resources": {"limits": {"cpu": "500m"}}}, {"name": "side"}]}}"#;

fn answer(expression: &str, minor: u8, inputs: &[Val]) -> String {
    let env = Env::new(Version(minor), Usage::New).input("object", Type::Dyn).input("oldObject", Type::Dyn);
    let compiled = [expression.to_owned(), format!("'%s'.format([dyn([{expression}\n])])")];
    let stored = Env::new(Version(minor), Usage::Stored).input("object", Type::Dyn).input("oldObject", Type::Dyn);
    let program = match env.compile(&compiled[0], &[]) {
        Ok(program) => program,
        Err(error) => return format!("refused: {}", error.summary()),
    };
    let shown = match env.run(inputs).eval(&program) {
        Err(Error::Unknown(why)) => return format!("unknown: {why}"),
        Err(error) => return format!("error: {error}"),
        Ok(_) => stored.compile(&compiled[1], &[]).ok().and_then(|shown| stored.run(inputs).eval(&shown).ok()),
    };
    let shown = shown.as_ref().and_then(Val::as_str).map_or("unprintable", |list| &list[1..list.len() - 1]);
    format!("{shown} as {}", program.result_type())
}

#[test]
fn expressions_get_the_servers_answers() {
    let inputs = [Val::from(&Value::from_json(POD).unwrap()), Val::Null];
    let (mut expression, mut compared, mut differences) = ("", 0, Vec::new());
    for line in include_str!("answers.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let Some((versions, real)) = line.strip_prefix("  ").and_then(|line| line.split_once(' ')) else {
            expression = line;
            continue;
        };
        let (first, last) = versions.split_once('-').unwrap();
        let mut answers =
            (first.parse().unwrap()..=last.parse().unwrap()).map(|minor| (minor, answer(expression, minor, &inputs)));
        if let Some((minor, ours)) = answers.find(|(_, ours)| !agrees(real, ours)) {
            differences.push(format!("{expression}\n  {versions} {real}\n  ours {minor} {ours}"));
        }
        compared += 1;
    }
    assert!(compared > 400 && differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

#[test]
fn a_servers_count_of_the_cost_is_within_the_slack() {
    let inputs = [Val::from(&Value::from_json(POD).unwrap())];
    let env = Env::new(Version(34), Usage::New).input("object", Type::Dyn);
    let differs = |line: &&str| {
        let (real, expression) = line.split_once(' ').unwrap();
        let mut run = env.run(&inputs);
        assert_eq!(run.eval(&env.compile(expression, &[]).unwrap()), Ok(Val::Bool(true)), "{expression}");
        let ours = run.spent().least()..=run.spent().most();
        !ours.contains(&real.trim_start_matches('~').parse().unwrap())
            || !real.starts_with('~') && ours.start() != ours.end()
    };
    let lines = include_str!("costs.txt").lines().filter(|line| !line.starts_with('#'));
    assert_eq!(lines.filter(differs).collect::<Vec<_>>(), [""; 0]);
}

/// Values, types and run-time errors must be the same. A refusal may be worded otherwise.
fn agrees(real: &str, ours: &str) -> bool {
    ours == real
        || [real, ours].iter().all(|answer| answer.starts_with("refused: "))
        || ours.strip_prefix(real).is_some_and(|rest| rest.starts_with(" as "))
}
