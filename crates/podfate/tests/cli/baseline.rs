//! What decides the exit code: baselines, waivers and `--fail-on`; and the fingerprints and Markdown that CI shows.

use crate::support::{Desk, Ran, configuration, enforcing, pod};

const CHECK: &str = "check app --cluster c.yaml";
const KNOWN: &str = "check app --cluster c.yaml --baseline app/known.json";

/// A pod with a privileged container of each name.
fn privileged(name: &str, containers: &[&str]) -> String {
    let each = |name: &&str| format!("  - name: {name}\n    image: i\n    securityContext: {{privileged: true}}\n");
    let containers: String = containers.iter().map(each).collect();
    format!("---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\nspec:\n  containers:\n{containers}")
}

fn desk(manifests: &str) -> Desk {
    Desk::with(&[("c.yaml", &enforcing("baseline")), ("app/a.yaml", manifests)])
}

fn adopted(manifests: &str) -> Desk {
    let desk = desk(manifests);
    desk.run(&format!("{KNOWN} --update-baseline")).exits(0);
    desk
}

#[test]
fn old_findings_go_green_in_one_command_and_the_next_is_red() {
    let old: String = (1..200).map(|index| privileged(&format!("p{index}"), &["a"])).collect();
    let desk = desk(&(privileged("p0", &["a"]) + &old));
    desk.run(CHECK).exits(1);
    desk.run(KNOWN).exits(2).says("add --update-baseline");
    desk.run(&format!("{KNOWN} --update-baseline")).exits(0).says("now holds 200 findings: 200 added, 0 dropped");
    desk.run(KNOWN).exits(0).says("200 denied").says("0 new findings, and 200 in").never_says("error[");

    // The new container comes first, so that the old one changes its index.
    desk.write("app/a.yaml", old.clone() + &privileged("p0", &["b", "a"]));
    let ran = desk.run(KNOWN).exits(1).says("1 new finding, and 200 in").says("container b ");
    assert_eq!(ran.out.matches("error[").count(), 1);
    desk.write("app/a.yaml", old.clone() + &privileged("p0", &["b"]));
    desk.run(KNOWN).exits(1).says("1 gone");
    desk.write("app/a.yaml", old);
    desk.run(KNOWN).exits(0);
    desk.run(&format!("{KNOWN} --update-baseline")).exits(0).says("199 findings: 0 added, 1 dropped");
}

#[test]
fn another_fault_at_the_same_field_is_new() {
    let adding =
        |capability: &str| pod("a", "", &format!("securityContext: {{capabilities: {{add: [{capability}]}}}},"));
    let desk = adopted(&adding("NET_ADMIN"));
    for capabilities in ["SYS_ADMIN", "NET_ADMIN, SYS_ADMIN"] {
        desk.write("app/a.yaml", adding(capabilities));
        desk.run(KNOWN).exits(1).says("SYS_ADMIN");
    }
}

#[test]
fn a_finding_may_move_to_another_file_and_a_copy_is_new() {
    let desk = adopted(&privileged("p", &["a"]));
    desk.write("app/0.yaml", privileged("p", &["a"]));
    desk.run(KNOWN).exits(1).says("0.yaml:").never_says("a.yaml:");
    std::fs::remove_file(desk.path().join("app/a.yaml")).unwrap();
    desk.run(KNOWN).exits(0);
}

#[test]
fn an_old_gap_is_green_and_a_new_one_is_unknown() {
    let desk = Desk::with(&[("c.yaml", &configuration("Validating", "")), ("app/a.yaml", &pod("a", "", ""))]);
    desk.run(CHECK).exits(3);
    desk.run(&format!("{KNOWN} --update-baseline")).exits(0);
    desk.run(&format!("{KNOWN} --fail-on warning")).exits(0);
    desk.write("app/b.yaml", pod("b", "", ""));
    desk.run(KNOWN).exits(3);
}

#[test]
fn each_format_keeps_the_verdict_and_says_what_is_excused() {
    let desk = adopted(&privileged("p", &["a"]));
    let run = |format: &str| desk.run(&format!("{KNOWN} -o {format}")).exits(0);
    let result = run("json").result();
    let error = result["findings"].items().iter().find(|finding| finding["severity"] == "error").unwrap();
    assert!(result["verdict"] == "denied" && error["excuse"]["kind"] == "baseline", "{result}");
    run("text -v").says("(in the baseline)");
    run("junit").says(r#"failures="0""#).says(r#"<skipped message="denied"/>"#);
    run("sarif").says(r#""suppressions":[{"justification":"in the baseline","kind":"external"}]"#);
    run("markdown").says("nothing fails").never_says("####");
    assert_eq!(run("github").out, "");
}

#[test]
fn only_a_baseline_is_read_as_one_or_overwritten() {
    let desk = adopted(&privileged("p", &["a"]));
    desk.run(&format!("{CHECK} --update-baseline")).exits(2).says("--baseline");
    desk.run(&format!("{CHECK} --baseline c.yaml --update-baseline")).exits(2).says("c.yaml:1: this is no baseline");
    assert_eq!(desk.read("c.yaml"), enforcing("baseline"));
    let whole = desk.read("app/known.json");
    desk.write("merged.json", whole.replacen('\n', "\n<<<<<<< ours\n", 1));
    desk.run(&format!("{CHECK} --baseline merged.json")).exits(2).says("merged.json:2:");
    desk.run(&format!("{CHECK} --baseline merged.json --update-baseline")).exits(0);
    assert_eq!(desk.read("merged.json"), whole);
    let mut random = fastrand::Rng::with_seed(19);
    for _ in 0..8 {
        desk.write("cut.json", &whole[..random.usize(..whole.len() - 2)]);
        desk.run(&format!("{CHECK} --baseline cut.json")).exits(2).says("cut.json:");
    }
}

#[test]
fn warnings_fail_only_if_asked() {
    let desk = desk(&pod("a", "", "name: first,"));
    desk.run(CHECK).exits(0).says("warning[duplicate-key]");
    desk.run(&format!("{CHECK} --fail-on warning -o junit")).exits(1).says(r#"failures="1""#);
    desk.write("podfate.toml", "[[ignore]]\nid = 'duplicate-key'\nreason = 'known'\n");
    desk.run(&format!("{CHECK} --fail-on warning")).exits(0);
}

#[test]
fn a_waived_error_shows_its_reason_in_every_format() {
    let desk = desk(&privileged("agent", &["a"]));
    let waiver = "[[ignore]]\nid = 'pod-security'\nname = 'agent'\nreason = 'exempt by user'\n";
    desk.write("podfate.toml", waiver);
    for format in ["text", "json", "yaml", "markdown", "sarif", "junit", "github"] {
        let ran = desk.run(&format!("{CHECK} -o {format}")).exits(0).never_says("matches no");
        assert!(ran.out.contains("exempt by user"), "{format}: {}", ran.out);
    }
    desk.write("podfate.toml", format!("{waiver}severity = 'warning'"));
    desk.run(CHECK).exits(1).says("matches no");
    desk.write("podfate.toml", waiver);
    desk.write("app/b.yaml", privileged("other", &["a"]));
    desk.run(CHECK).exits(1);
    desk.write("hook.yaml", configuration("Validating", ""));
    desk.run("check app/a.yaml --cluster c.yaml --cluster hook.yaml").exits(3);
}

#[test]
fn fingerprints_differ_by_finding_and_stay_when_lines_move() {
    let fingerprints = |manifests: String| {
        let log = desk(&manifests).run(&format!("{CHECK} -o sarif")).exits(1).json();
        let results = log["runs"][0]["results"].items().iter();
        results.map(|result| result["partialFingerprints"]["primaryLocationLineHash"].text()).collect::<Vec<_>>()
    };
    let before = fingerprints(privileged("p", &["a", "b"]));
    let after = fingerprints(privileged("q", &["a"]) + "# a comment\n" + &privileged("p", &["b", "a"]));
    assert!(before[0] != before[1] && !before.contains(&after[0]));
    assert_eq!([&before[0], &before[1]], [&after[2], &after[1]]);
}

/// What is left of a page without its code spans, by CommonMark's rule for them.
fn outside_code(ran: &Ran) -> String {
    let mut outside = String::new();
    for line in ran.out.lines() {
        let mut fence = 0;
        for run in line.as_bytes().chunk_by(|a, b| (*a == b'`') == (*b == b'`')) {
            match (run[0], fence) {
                (b'`', 0) => fence = run.len(),
                (b'`', _) if run.len() == fence => fence = 0,
                (_, 0) => outside += std::str::from_utf8(run).unwrap(),
                _ => {}
            }
        }
        assert_eq!(fence, 0, "{line}");
    }
    outside
}

#[test]
fn markdown_keeps_a_users_text_as_text_and_fits_a_comment() {
    let text = format!(r#""x`` @team\n\n# [a](b) <img src=c> ` {} @team""#, "`".repeat(90));
    let odd = pod(&text, "hostPID: true,", &format!("{text}: 1,"));
    let desk = desk(&odd);
    desk.write("dump.yaml", format!("{}---\n{odd}", enforcing("baseline")));
    for command in [CHECK, "scan --cluster dump.yaml"] {
        let ran = desk.run(&format!("{command} -o markdown")).exits(1).says("@team");
        assert!(!outside_code(&ran).contains(['@', '<', '[']), "{}", ran.out);
    }
    let many: String = (0..400).map(|index| privileged(&format!("p{index}"), &["a"])).collect();
    desk.write("app/a.yaml", pod("warned", "", "name: first,") + &many);
    let ran = desk.run(&format!("{CHECK} -o markdown")).exits(1).says("denied: 400").says("There is no room for");
    assert!((50_000..=60_000).contains(&ran.out.len()));
    assert_eq!(ran.out.lines().find(|line| line.starts_with("####")), Some("#### `Pod default/p0`: denied"));
    ran.says("at `app/a.yaml:10`");
}

#[test]
fn a_scans_baseline_outlasts_a_rollout() {
    let set = |name: &str, spec: &str| {
        format!(
            "---\n{{apiVersion: apps/v1, kind: ReplicaSet, metadata: {{name: {name}, ownerReferences: [{{apiVersion: apps/v1, \
             kind: Deployment, name: web, uid: u, controller: true}}]}}, spec: {{selector: {{matchLabels: {{a: b}}}}, \
             template: {{metadata: {{labels: {{a: b}}}}, spec: {{{spec} containers: [{{name: a, image: i}}]}}}}}}}}\n"
        )
    };
    let desk = Desk::with(&[]);
    let scan = |sets: &[String], flags: &str| {
        desk.write("c.yaml", enforcing("baseline") + &sets.concat());
        desk.run(&format!("scan --cluster c.yaml --baseline known.json {flags}"))
    };
    scan(&[set("web-1", "hostPID: true,")], "--update-baseline").exits(0).says("now holds 1 finding");
    scan(&[set("web-1", "hostPID: true,"), set("web-2", "hostPID: true,")], "").exits(0).never_says("error[");
    scan(&[set("web-3", "hostPID: true, hostIPC: true,")], "").exits(1).says("hostIPC").never_says("hostPID");
}
