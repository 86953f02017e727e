//! Every format holds the same findings, and users' text stays text in it.

use podfate_data::Value;

use crate::support::{Desk, configuration, objects, pod, repository};

fn hostile() -> String {
    format!("---\n# Source: chart/templates/pod.yaml\n{}", pod(r#""a\e[2J<b>&\n::stop-commands::x""#, "", ""))
}

#[test]
fn yaml_says_what_json_says() {
    let (desk, input) = (Desk::with(&[]), format!("{}---\n{}", pod("a", "", ""), hostile()));
    assert_eq!(objects(&desk.pipe(&input, "check -o yaml").out), [desk.pipe(&input, "check -o json").exits(1).json()]);
}

#[test]
fn a_name_cannot_act_on_a_terminal_or_a_ci_system() {
    let desk = Desk::with(&[("in.yaml", &hostile())]);
    desk.run("check in.yaml -v").exits(1).never_says("\x1b").says("rendered from chart/templates/pod.yaml");
    desk.run("check in.yaml -o junit")
        .exits(1)
        .never_says("\x1b")
        .never_says("<b>")
        .says(r#"tests="1" failures="1" errors="0""#);
    let commands = desk.run("check in.yaml -o github").exits(1).out;
    assert!(
        !commands.is_empty() && commands.lines().all(|line| line.starts_with("::error file=in.yaml,line=3,")),
        "{commands}"
    );
}

#[test]
fn sarif_has_a_rule_and_a_place_for_each_result() {
    let desk = Desk::with(&[("my pods/in.yaml", &format!("{}{}", pod("fine", "", ""), hostile()))]);
    let run = desk.run("check . -o sarif").exits(1).json()["runs"][0].clone();
    let result = &run["results"][0];
    assert!(run["tool"]["driver"]["rules"].items().iter().any(|rule| rule["id"] == result["ruleId"]));
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!((place["artifactLocation"]["uri"].str(), place["region"]["startLine"].int()), ("my%20pods/in.yaml", 4));
    assert_eq!(
        desk.pipe(pod("fine", "", ""), "check -o sarif").exits(0).json()["runs"][0]["results"],
        Value::from(Vec::new())
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_keeps_the_exit_code() {
    use std::process::{Command, Stdio};
    let desk = Desk::with(&[("in.yaml", &hostile())]);
    let run = |out: Stdio| {
        Command::new(env!("CARGO_BIN_EXE_podfate"))
            .current_dir(desk.path())
            .args(["check", "in.yaml"])
            .stdout(out)
            .output()
            .unwrap()
    };
    let full = run(std::fs::File::create("/dev/full").unwrap().into());
    assert_eq!(full.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&full.stderr).contains("cannot write the output"));
    let closed = run(std::io::pipe().unwrap().1.into());
    assert_eq!((closed.status.code(), closed.stderr.len()), (Some(1), 0));
}

#[cfg(unix)]
#[test]
fn the_actions_last_step_annotates_and_passes_unknown_only_if_allowed() {
    let action = objects(&std::fs::read_to_string(repository().join("action.yml")).unwrap()).remove(0);
    let script = action["runs"]["steps"].items().last().unwrap()["run"].str();
    let desk = Desk::with(&[
        ("step.sh", script),
        ("bad.yaml", &pod("a", "", "imagee: i,")),
        ("fine.yaml", &pod("a", "", "")),
        ("hook.yaml", &configuration("Validating", "")),
    ]);
    desk.expect(r#"mkdir -p podfate/bin && ln -s "$PODFATE" podfate/bin/podfate"#, 0, "");
    let step = |words: &str, allowed| {
        format!("RUNNER_TEMP=. WORDS='{words}' ALLOW_UNKNOWN={allowed} bash -eo pipefail step.sh")
    };
    desk.expect(&step("fine.yaml\nbad.yaml ", true), 1, "::error file=bad.yaml,line=1,");
    desk.expect(&step("fine.yaml --cluster hook.yaml", false), 3, "::warning ");
    desk.expect(&step("fine.yaml --cluster hook.yaml", true), 0, "::warning ");
}
