//! Every format holds the same findings, and users' text stays text in it.

use podfate_data::Value;

use crate::mock::{desk_for, read_among, serve};
use crate::support::{Desk, configuration, enforcing, objects, pod, repository};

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

fn first_uri(ran: &crate::support::Ran) -> String {
    let place = ran.json()["runs"][0]["results"][0]["locations"][0]["physicalLocation"].clone();
    assert!(place["region"]["startLine"].int() > 0, "{place}");
    place["artifactLocation"]["uri"].str().into()
}

#[test]
fn a_scans_results_have_a_place_with_a_file_or_without() {
    let running = pod("a, namespace: default", "hostPID: true,", "");
    let desk = Desk::with(&[("c.yaml", &format!("{}---\n{running}", enforcing("baseline")))]);
    let scan = format!("scan --cluster {} -o sarif", desk.path().canonicalize().unwrap().join("c.yaml").display());
    assert_eq!(first_uri(&desk.run(&scan).exits(1)), "c.yaml");
    let stored = objects(&desk.read("c.yaml"));
    let live = desk_for(&serve(move |path, _| read_among(&stored, path)));
    live.write("ns.yaml", enforcing("restricted"));
    let results = live.run("scan --with ns.yaml -o sarif").exits(1);
    assert_eq!(first_uri(&results), "cluster/default/Pod/a");
}

#[test]
fn piped_helm_output_points_at_the_template_in_the_repository() {
    let desk = Desk::with(&[
        ("deploy/helm/Chart.yaml", "name: shop"),
        ("deploy/helm/templates/pod.yaml", ""),
        ("libraries/cache/Chart.yaml", "name: cache"),
        ("libraries/cache/templates/pod.yaml", ""),
    ]);
    for (source, file) in [
        ("shop", "deploy/helm/templates/pod.yaml"),
        ("shop/charts/cache", "libraries/cache/templates/pod.yaml"),
        ("shop/charts/packed", "deploy/helm/Chart.yaml"),
        ("elsewhere", "elsewhere/templates/pod.yaml"),
    ] {
        let rendered = format!("---\n# Source: {source}/templates/pod.yaml\n{}", pod("a", "", "imagee: i,"));
        assert_eq!(first_uri(&desk.pipe(&rendered, "check -o sarif")), file);
        desk.pipe(&rendered, "check -o github").says(&format!("::error file={file},"));
    }
}

#[test]
fn no_text_of_a_users_becomes_a_workflow_command() {
    let text = r#""x\n::warning::a ##[warning]b""#;
    let node = "{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: 9}}}\n";
    let manifests = [
        pod("a", &format!("schedulerName: {text},"), ""),
        pod("b", &format!("schedulingGates: [{{name: {text}}}], nodeSelector: {{a: {text}}},"), ""),
        pod("c", &format!("{text}: 1,"), ""),
        "{apiVersion: a.example/v1, kind: '::warning::a', metadata: {name: a, b: c}, spec: {template: {spec: {containers: []}}}}\n".into(),
    ];
    let desk = Desk::with(&[
        ("in.yaml", &manifests.join("---\n")),
        ("node.yaml", node),
        ("c.yaml", &format!("{node}---\n{}", manifests[0])),
        ("hook.yaml", &configuration("Validating", "").replace("hook.example", text)),
        ("bad.yaml", &format!("{{apiVersion: {text}, kind: {text}, items: 1")),
    ]);
    let reports = ["text", "text -v", "json", "yaml", "markdown", "sarif", "junit", "html"].map(|format| {
        [format!("check in.yaml --cluster node.yaml -o {format}"), format!("scan --cluster c.yaml -o {format}")]
    });
    let others = [
        "fix in.yaml --cluster node.yaml",
        "doctor --cluster hook.yaml",
        "probe a --cluster hook.yaml",
        "check bad.yaml",
    ];
    desk.expect(r#"podfate check -o "$(printf 'x\n::warning::a')""#, 2, r"'x\n::warning::a'");
    for arguments in reports.iter().flatten().map(String::as_str).chain(others) {
        let (_, said) = desk.run(arguments).whole();
        let is_data = said.starts_with('{') || said.starts_with("apiVersion");
        let acts = |line: &&str| line.trim_start().starts_with("::") || !is_data && line.contains("##[");
        assert!(said.contains("warning::a") && !said.lines().any(|line| acts(&line)), "{arguments}:\n{said}");
    }
}

#[test]
fn a_suggested_flag_can_be_pasted_into_a_shell() {
    let desk = Desk::with(&[
        ("node.yaml", "{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: 9}}}"),
        ("pod.yaml", &pod("a", r#"schedulerName: "it's $(mine); too","#, "")),
    ]);
    let said = desk.run("check pod.yaml --cluster node.yaml").exits(3).out;
    let flag = said.split_once("Pass ").unwrap().1.split_once(" to go by").unwrap().0;
    desk.expect(&format!("podfate check pod.yaml --cluster node.yaml {flag}"), 0, "1 passes");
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
    desk.expect(&format!("FAIL_ON=warning {}", step("fine.yaml --cluster hook.yaml", true)), 1, "::warning ");
    desk.run("check bad.yaml --baseline known.json --update-baseline").exits(0);
    desk.expect(&format!("BASELINE=known.json {}", step("bad.yaml", false)), 0, "0 new findings");
}
