//! `podfate explain`, run as users run it.

use indoc::indoc;
use podfate_data::Value;

use crate::support::Desk;

const REFUSAL: &str = "Error creating: pods \"agent-x7\" is forbidden: violates PodSecurity \"baseline:latest\": \
                       host namespaces (hostPID=true)\r\n";

const MANIFESTS: &str = indoc! {"
    apiVersion: v1
    kind: Namespace
    metadata: {name: default, labels: {pod-security.kubernetes.io/enforce: baseline}}
    ---
    apiVersion: batch/v1
    kind: Job
    metadata: {name: agent}
    spec:
      template:
        spec:
          hostPID: true
          restartPolicy: Never
          containers: [{name: main, image: agent}]
"};

/// The exit code, and both outputs together.
fn explain(files: &[(&str, &[u8])], arguments: &[&str]) -> (i32, String) {
    let desk = Desk::with(&[]);
    files.iter().for_each(|(name, bytes)| desk.write(name, bytes));
    desk.run(&format!("explain {}", arguments.join(" "))).whole()
}

fn only_finding(files: &[(&str, &[u8])], arguments: &[&str]) -> Value {
    let (code, printed) = explain(files, &[arguments, &["-o", "json"]].concat());
    let findings = Value::from_json(&printed).unwrap()["findings"].clone();
    assert_eq!((code, findings.items().len()), (1, 1), "{printed}");
    findings[0].clone()
}

#[test]
fn a_log_saved_by_powershell_is_read_and_counted() {
    let text = format!("\u{feff}starting\r\n{}", REFUSAL.repeat(3));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let finding = only_finding(&[("log", &bytes)], &["log"]);
    assert_eq!((finding["id"].str(), finding["count"].int(), finding["seenAt"]["line"].int()), ("pod-security", 3, 2));
}

#[test]
fn the_manifest_confirms_a_cause_at_its_line_or_does_not() {
    let with = |manifests: &str| {
        only_finding(&[("log", REFUSAL.as_bytes()), ("job.yaml", manifests.as_bytes())], &["log", "-f", "job.yaml"])
    };
    let confirmed = with(MANIFESTS);
    assert_eq!((confirmed["confirmed"].as_bool(), confirmed["location"]["line"].int()), (Some(true), 11));
    assert!(with(&MANIFESTS.replace("hostPID: true", "hostPID: false"))["confirmed"].is_false());
}

#[test]
fn an_id_gives_its_page_and_a_slip_is_corrected() {
    let (code, page) = explain(&[], &["webhook-timeout"]);
    assert!(code == 0 && page.starts_with("## webhook-timeout\n") && page.contains("1. A firewall"), "{page}");
    let (code, error) = explain(&[], &["webhook-timout"]);
    assert!(code == 2 && error.contains("did you mean the finding webhook-timeout?"), "{error}");
}

#[test]
fn input_that_shows_nothing_says_why() {
    for (bytes, code, words) in [(&b""[..], 0, "2>&1"), (b"all is well", 0, "no failure"), (b"\x1f\x8b\x08", 2, "zcat")]
    {
        let (exit, printed) = explain(&[("log", bytes)], &["log"]);
        assert!(exit == code && printed.contains(words), "{printed}");
    }
}

#[test]
fn a_credential_in_a_webhooks_reason_is_not_repeated() {
    let reason = r#"DB_PASSWORD=hunter2 and "token": "hunter2 b" are inline; no secret: use one"#;
    let desk = Desk::with(&[("log", &format!("Error: admission webhook \"a\" denied the request: {reason}"))]);
    for format in ["text", "json"] {
        let ran = desk.run(&format!("explain log -o {format}")).exits(1).never_says("hunter2");
        ran.says("DB_PASSWORD=(redacted) and").says("are inline; no secret: use one");
    }
}
