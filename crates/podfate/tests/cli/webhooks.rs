//! Calling, recording and probing webhooks. How servers treat their replies is in the `webhooks` suite.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use podfate_data::{Value, map};

use crate::mock::webhook;
use crate::support::{Desk, configuration, enforcing, findings, objects, pod, repository, run_in};

fn patch(operations: &str) -> Value {
    objects(&format!("{{allowed: true, patch: {operations}}}")).remove(0)
}

#[test]
fn what_a_webhook_injects_is_blamed_on_it() {
    let url = webhook(|_| {
        patch(
            "[{op: add, path: /spec/containers/0, value: {name: proxy, image: i, securityContext: {privileged: true}}}]",
        )
    });
    let desk = Desk::with(&[("c/ns.yaml", &enforcing("baseline")), ("c/hook.yaml", &configuration("Mutating", ""))]);
    let check = |format: &str| {
        desk.pipe(pod("a", "", ""), &format!("check --cluster c --webhook-url hook.example={url} -o {format}")).exits(1)
    };
    check("text").says("+ hook.example added container proxy").says("hook.example put this there");
    let changes = check("json").result()["requests"][0]["changes"].clone();
    assert!(
        changes
            .items()
            .iter()
            .any(|change| change["actor"] == "hook.example" && change["path"] == "/spec/containers/0")
    );
}

#[test]
fn a_webhook_is_called_only_when_asked_as_a_dry_run_and_never_with_side_effects() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let url = webhook(
        move |request| map! { "allowed" => counter.fetch_add(1, Ordering::SeqCst) < 99 && request["dryRun"].is_true() },
    );
    let config = configuration("Validating", "");
    let desk = Desk::with(&[
        ("hook.yaml", &config),
        ("effects.yaml", &config.replace("None", "Some")),
        ("pod.yaml", &pod("a", "", "")),
    ]);
    desk.run("check pod.yaml --cluster hook.yaml").exits(3);
    desk.write("new.yaml", config.replace("hook.example", "hook.example.com"));
    desk.run("check pod.yaml new.yaml --call-webhooks").exits(3).says("--webhook-url hook.example.com=URL");
    desk.run(&format!("check pod.yaml --cluster effects.yaml --webhook-url hook.example={url}"))
        .exits(3)
        .says("side effects");
    desk.run(&format!("check pod.yaml --cluster hook.yaml --webhook-url typo.example={url}"))
        .exits(2)
        .says("hook.example");
    assert_eq!(calls.load(Ordering::SeqCst), 0);
    desk.run(&format!("check pod.yaml new.yaml --webhook-url hook.example.com={url}")).exits(0);
}

#[test]
fn a_recording_answers_the_recorded_requests_and_no_other() {
    let url = webhook(|request| {
        let quoted = format!("no {}", request["object"]["data"]);
        map! { "allowed" => request["name"] == "good", "status" => map! { "message" => quoted } }
    });
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: hunter2222}}";
    let input = format!("{}---\n{}---\n{secret}", pod("good", "", ""), pod("bad", "", ""));
    let desk = Desk::with(&[("hook.yaml", &configuration("Validating", "")), ("in.yaml", &input)]);
    let called = desk
        .run(&format!("check in.yaml --cluster hook.yaml -o json --record r.json --webhook-url hook.example={url}"))
        .exits(1);
    assert_eq!(
        desk.run("check in.yaml --cluster hook.yaml -o json --replay r.json").out,
        called.never_says("aHVudGVy").out
    );
    assert!(!desk.read("r.json").contains("aHVudGVy"));
    desk.pipe(pod("good", "hostPID: true,", ""), "check --cluster hook.yaml --replay r.json")
        .exits(3)
        .says("has no reply");
    desk.write("r.json", desk.read("r.json").replace("\"formatVersion\": 2", "\"formatVersion\": 3"));
    desk.run("check in.yaml --cluster hook.yaml --replay r.json").exits(2).says("format versions 1 and 2, not 3");
}

#[test]
fn a_changed_secret_has_no_recorded_reply() {
    let url = webhook(|request| map! { "allowed" => request["object"]["data"]["a"] == "Z29vZA==" });
    let secret = |value| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: a}}, stringData: {{a: {value}}}}}");
    let desk = Desk::with(&[("hook.yaml", &configuration("Validating", ""))]);
    let record = |file: &str| {
        desk.pipe(
            secret("good"),
            &format!("check --cluster hook.yaml --webhook-url hook.example={url} --record {file}"),
        )
        .exits(0);
        objects(&desk.read(file))[0]["replies"][0]["digests"][0].str().to_owned()
    };
    let digest = record("r.json");
    assert!(digest.starts_with("pbkdf2:") && record("r.json") == digest && record("other.json") != digest);
    desk.pipe(secret("good"), "check --cluster hook.yaml --replay r.json").exits(0);
    desk.pipe(secret("evil"), "check --cluster hook.yaml --replay r.json").exits(3).says("has no reply");
}

#[test]
fn a_pod_that_gets_a_new_token_with_each_update_is_frozen_in_a_replay_too() {
    let url = webhook(|request| {
        let token = format!("{{name: TOKEN, value: for-{}}}", request["operation"].str());
        patch(&format!("[{{op: add, path: /spec/containers/0/env, value: [{token}]}}]"))
    });
    let desk = Desk::with(&[("hook.yaml", &configuration("Mutating", "")), ("pod.yaml", &pod("a", "", ""))]);
    for how in [&format!("--webhook-url hook.example={url} --record r.json"), "--replay r.json"] {
        let ran = desk.run(&format!("check pod.yaml --cluster hook.yaml -o json {how}")).never_says("for-CREATE");
        assert_eq!(ran.result()["verdict"], "frozen");
    }
}

/// The first release wrote the snapshot and the recording, and gave these verdicts.
#[test]
fn a_snapshot_and_a_recording_of_format_1_give_their_old_answers() {
    let arguments = "check manifests.yaml --cluster snapshot.yaml --replay replies.json -o json";
    let report = run_in(&repository().join("tests/format-1"), arguments, b"").exits(1).says("record it again").json();
    let told = |result: &Value| {
        format!("{} {} {}", result["subject"]["name"].str(), result["verdict"].str(), findings(result).join(", "))
    };
    assert_eq!(
        report["results"].items().iter().map(told).collect::<Vec<_>>(),
        [
            "injected passes ",
            "refused denied error webhook-denied hook.example",
            "failed denied error webhook-bad-reply hook.example",
            "privileged denied error pod-security PodSecurity",
            "large unschedulable error unschedulable default-scheduler",
            "login passes ",
        ]
    );
    assert_eq!(report["results"][0]["requests"][0]["object"]["spec"]["containers"][0]["env"][1]["value"], "INFO");
}

#[test]
fn a_skipped_webhook_is_the_likely_cause_of_a_later_refusal() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let desk = Desk::with(&[
        ("c/ns.yaml", &enforcing("baseline")),
        ("c/hook.yaml", &configuration("Mutating", "failurePolicy: Ignore")),
    ]);
    let ran = desk.pipe(
        pod("a", "hostPID: true,", ""),
        &format!("check --cluster c --webhook-url hook.example=https://{closed}"),
    );
    ran.exits(1)
        .says("warning[webhook-failed-open]")
        .says("hid the failure")
        .says("The likely cause is that hook.example failed and was skipped: it refuses the connection");
}

#[test]
fn a_webhook_that_patches_every_update_freezes_the_pod() {
    let url = webhook(|_| patch("[{op: add, path: /spec/volumes/-, value: {name: extra, emptyDir: {}}}]"));
    let probed = Desk::with(&[]).run(&format!("probe --url {url} --rate 1000 -o json")).exits(1).json();
    assert!(findings(&probed).iter().any(|finding| finding.starts_with("error webhook-not-idempotent")), "{probed}");

    let url = webhook(|request| {
        patch(&format!("[{{op: add, path: /spec/subdomain, value: {}}}]", request["operation"].str().to_lowercase()))
    });
    let desk = Desk::with(&[("hook.yaml", &configuration("Mutating", ""))]);
    let result = desk
        .pipe(pod("a", "", ""), &format!("check --cluster hook.yaml --webhook-url hook.example={url} -o json"))
        .exits(1)
        .result();
    assert_eq!(
        (result["verdict"].str(), findings(&result)),
        ("frozen", vec!["error pod-update-forbidden hook.example".to_owned()])
    );
}

#[test]
fn probe_finds_nothing_in_a_sound_webhook_and_keeps_to_its_rate() {
    let times = Arc::new(std::sync::Mutex::new(Vec::new()));
    let seen = Arc::clone(&times);
    let url = webhook(move |_| {
        seen.lock().unwrap().push(std::time::Instant::now());
        map! { "allowed" => true }
    });
    let start = std::time::Instant::now();
    assert_eq!(
        findings(&Desk::with(&[]).run(&format!("probe --url {url} --rate 50 -o json")).exits(0).json()),
        [""; 0]
    );
    let times = times.lock().unwrap();
    assert!(
        times.len() >= 18 && times.last().unwrap().duration_since(start).as_millis() >= 20 * (times.len() as u128 - 1)
    );
}
