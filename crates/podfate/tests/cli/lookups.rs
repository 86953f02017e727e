//! A chart's `lookup`, answered from the run's cluster.
#![cfg(unix)]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use indoc::indoc;
use podfate_harness::install;

use crate::mock;
use crate::repositories::{WEB, application, desk, run};
use crate::support::{enforcing, objects, shell_in};

const SECRET: &str =
    "{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: default}, data: {password: c3dvcmRmaXNoLTk=}}";

#[test]
#[ignore = "needs helm and kustomize"]
fn a_lookup_that_decides_is_answered_or_unknown() {
    let asking =
        r#"      hostPID: {{ eq 3 (dig "spec" "replicas" 0 (lookup "apps/v1" "Deployment" "default" "agent")) }}"#;
    let agent = WEB.replace("web", "agent").replacen("spec:\n", "spec:\n  replicas: 3\n", 1);
    let desk = desk(&[
        ("repo/app/templates/web.yaml", &format!("{WEB}{asking}")),
        ("repo/a.yaml", &application("path: app")),
        ("agent.yaml", &agent),
    ]);
    run(&desk, "check repo/app --cluster agent.yaml").exits(1).says("hostPID");
    run(&desk, "check repo/app").exits(3).says("looks up Deployment default/agent, which is not known");
    run(&desk, "check repo/app --complete").exits(0);
    run(&desk, "check repo/app agent.yaml --complete").exits(3).says("another input may bring");
    // Argo CD only renders.
    run(&desk, "check repo/a.yaml --cluster agent.yaml").exits(0);

    desk.write(
        "repo/app/templates/web.yaml",
        r#"{{ $_ := required "no nodes" (lookup "v1" "Node" "" "").items }}{{ tpl .Values.more . }}"#,
    );
    desk.write(
        "repo/app/values.yaml",
        r#"more: '{{ $_ := required "no map" (lookup "v1" "ConfigMap" "a" "b").data }}'"#,
    );
    run(&desk, "check repo/app").exits(3).says("does not render without it");
    run(&desk, "check repo/app --complete").exits(2).says("no map");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_lookup_that_keeps_a_password_changes_no_verdict() {
    let keeping = indoc! {r#"
        {{- $old := (lookup "v1" "Secret" .Release.Namespace .Values.from).data }}
        {{- if and .Release.IsUpgrade (not $old) }}{{ fail "give the password" }}{{ end }}
        apiVersion: v1
        kind: Secret
        metadata: {name: db}
        data:
          password: {{ if $old }}{{ required "no such key" $old.password }}{{ else }}{{ randAlphaNum 9 | b64enc }}{{ end }}
    "#};
    let desk = desk(&[("repo/app/templates/db.yaml", keeping), ("old.yaml", SECRET)]);
    desk.write("repo/app/values.yaml", "{from: db, ipc: false}");
    run(&desk, "check repo/app").exits(0);
    run(&desk, "check repo/app --set from=other").exits(0);
    run(&desk, "check repo/app --old old.yaml").exits(0);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_live_cluster_answers_over_one_connection_and_its_secret_is_not_shown() {
    let stored = objects(&format!("{}---\n{SECRET}", enforcing("baseline")));
    let greetings = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&greetings);
    let url = mock::serve(move |path, body| {
        counted.fetch_add(usize::from(path == "/version"), Ordering::SeqCst);
        match path {
            "/api/v1/namespaces/default/secrets/db" => ("200 OK".into(), stored[1].to_string()),
            _ if !body.is_null() => ("201 Created".into(), body.to_string()),
            _ => mock::read_among(&stored, path),
        }
    });
    let copying = r#"{apiVersion: v1, kind: ConfigMap, metadata: {name: 'of-{{ len (lookup "v1" "Secret" "default" "db").data }}'},
        data: {a: '{{ (lookup "v1" "Secret" "default" "db").data.password | b64dec | upper }}'}}"#;
    let desk = mock::desk_for(&url);
    desk.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}");
    desk.write("app/templates/a.yaml", copying);
    let path = install::helm().unwrap().with_file_name("");
    let run = |arguments: &str| shell_in(desk.path(), &format!("PATH='{}'; podfate {arguments}", path.display()));
    run("check app --live -o json").says("of-1").never_says("SWORDFISH");
    assert_eq!(greetings.load(Ordering::SeqCst), 1);
    run("fix app --live -o yaml").exits(2).says("Secret default/db").never_says("SWORDFISH");
}

#[test]
#[ignore = "needs helm and kustomize"]
fn a_lookup_that_only_the_notes_make_changes_no_verdict() {
    let helper = r#"{{ define "front" }}{{ (lookup "v1" "Service" "default" "front").kind }}{{ end }}"#;
    let desk = desk(&[("repo/app/templates/web.yaml", WEB), ("repo/app/templates/_front.tpl", helper)]);
    desk.write("repo/app/templates/NOTES.txt", r#"{{ include "front" . }} {{ lookup "v1" "Node" "" "" }}"#);
    run(&desk, "check repo/app").exits(0);
    desk.write("repo/app/templates/web.yaml", format!(r#"{WEB}# {{{{ include "front" . }}}}"#));
    run(&desk, "check repo/app").exits(3).says("looks up Service default/front").never_says("looks up Node");
    desk.write("repo/app/templates/web.yaml", WEB);
    desk.write(
        "repo/app/templates/NOTES.txt",
        r#"{{ if include "front" . | eq "Service" }}{{ fail "taken" }}{{ end }}"#,
    );
    run(&desk, "check repo/app").exits(3);
}
