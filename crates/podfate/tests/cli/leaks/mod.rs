//! Markers are planted wherever a secret may be, and every command runs in every format.
//!
//! Each marker has the word `planted`. Those that start with `own` are in the user's workload, and may come back with
//! it. Those that start with `secret` are in the user's Secret, and come back only with the whole file.

mod policies;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use indoc::{formatdoc, indoc};
use podfate_data::{Value, map};
use podfate_harness::served::{Site, review};

use crate::mock::{desk_for, read_among, serve, webhook};
use crate::support::{Desk, Ran, configuration, enforcing, objects, pod};

const REPORTS: [&str; 9] = ["text", "text -v", "json", "yaml", "markdown", "sarif", "junit", "github", "html"];
const PLAIN: [&str; 3] = ["text", "json", "yaml"];

/// A pod in block style that `fix` can correct, with markers that start with `whose`.
fn planted_pod(name: &str, whose: &str) -> String {
    formatdoc! {r#"
        apiVersion: v1
        kind: Pod
        metadata:
          name: {name}
          namespace: default
          annotations:
            example.com/note: {whose}-planted-note
            ad.example.com/checks: '{{"password": "{whose}-planted-check"}}'
            example.com/source: https://me:{whose}-planted-url@git.example/?t={whose}-planted-query
        spec:
          containers:
          - name: app
            image: app
            env:
            - name: SETTING
              value: {whose}-planted-variable
            imagePullPolicy: always
            args: [--login, {whose}-planted-argument]
            command: [sh, -c, echo {whose}-planted-command]
            readinessProbe:
              httpGet: {{port: 80, httpHeaders: [{{name: X-Login, value: {whose}-planted-header}}]}}
    "#}
}

const SECRET: &str = indoc! {"
    apiVersion: v1
    kind: Secret
    metadata: {name: login, annotations: {kubectl.kubernetes.io/last-applied-configuration: secret-planted-copy}}
    stringData: {a: secret-planted-value}
"};

/// Refuses what is labelled `quoted`, and quotes it.
const QUOTING: &str = indoc! {"
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: quoting}
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [pods]}]}
      validations:
      - expression: \"!object.metadata.name.startsWith('quoted')\"
        messageExpression: >-
          'not ' + (oldObject == null ? [object] : [object, oldObject]).map(pod,
          pod.spec.containers.map(c, c.env.map(e, e.value).join(' ') + ' ' + c.args.join(' ')).join(' ')).join(' ')
    ---
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: quoting}
    spec: {policyName: quoting, validationActions: [Deny]}
"};

fn manifests() -> String {
    let sound = |name| planted_pod(name, "own").replace("always", "Always");
    let flow = pod("flow", "hostPID: true,", "env: [{name: A, value: own-planted-flow}],");
    [planted_pod("misspelt", "own"), sound("sound"), sound("quoted"), flow, SECRET.into()].join("---\n")
}

fn cluster() -> String {
    let running = |name| planted_pod(name, "cluster").replace("always", "Always") + "  nodeName: n1\n";
    let others = indoc! {"
        {apiVersion: v1, kind: Node, metadata: {name: n1, annotations: {a.example/join: cluster-planted-node}},
          status: {allocatable: {cpu: 9, pods: 99}}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: default}, data: {a: cluster-planted-map}}
        ---
        {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: a.example/b,
          parameters: {login: cluster-planted-parameter}}
        ---
        {apiVersion: kubeflow.org/v1alpha1, kind: PodDefault, metadata: {name: a, namespace: default},
          spec: {selector: {}, env: [{name: B, value: cluster-planted-default}]}}
    "};
    let secret = SECRET.replace("secret-", "cluster-").replace("login,", "stored, namespace: default,");
    [enforcing("baseline"), running("running"), running("quoted-running"), secret, others.into(), QUOTING.into()]
        .join("---\n")
}

/// Injects a container, rewrites the first one with the values that it has, and quotes both. It refuses Secrets.
fn injector() -> String {
    webhook(|request| {
        let (object, containers) = (&request["object"], &request["object"]["spec"]["containers"]);
        if object["kind"] == "Secret" {
            return map! { "allowed" => false, "status" => map! { "message" => format!("not {}", object["data"]) } };
        }
        let mut patch = objects(
            "[{op: add, path: /spec/containers/-, value: {name: agent, image: agent, args: [hook-planted-argument],
                env: [{name: LICENSE, value: hook-planted-variable}, {name: LEVEL, value: debug}]}},
              {op: add, path: /metadata/annotations, value: {agent.example/id: hook-planted-note}}]",
        )
        .remove(0);
        patch.push(map! { "op" => "replace", "path" => "/spec/containers/0", "value" => &containers[0] });
        let warning = format!("added hook-planted-variable to {}", containers[0]["env"]);
        match containers.items().len() {
            1 => map! { "allowed" => true, "patch" => patch, "warnings" => vec![warning.into()] },
            _ => map! { "allowed" => true },
        }
    })
}

/// Fails if `text` has a marker, plain or in base64, but for those that start with one of `allowed`.
#[track_caller]
fn assert_clean(what: &str, text: &str, allowed: &[&str]) {
    let rest = allowed.iter().fold(text.to_owned(), |rest, whose| rest.replace(&format!("{whose}-planted"), ""));
    let words = rest.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/' | '='));
    let decoded: Vec<_> = words.filter_map(|word| BASE64_STANDARD.decode(word).ok()).flatten().collect();
    let leak = rest.lines().find(|line| line.contains("planted"));
    assert!(leak.is_none(), "{what} leaks in:\n{}", leak.unwrap_or_default());
    assert!(!String::from_utf8_lossy(&decoded).contains("planted"), "{what} leaks in base64:\n{text}");
}

/// Runs `arguments`, which must exit with `code` and say something.
#[track_caller]
fn run_clean(desk: &Desk, arguments: &str, code: i32, allowed: &[&str]) -> Ran {
    let ran = desk.run(arguments).exits(code);
    assert!(ran.out.len() + ran.err.len() > 0, "{arguments} is silent");
    assert_clean(arguments, &ran.out, allowed);
    assert_clean(arguments, &ran.err, &[]);
    ran
}

/// JSON and YAML give the user's objects back.
fn given_back(format: &str) -> &'static [&'static str] {
    if matches!(format, "json" | "yaml") { &["own"] } else { &[] }
}

fn desk() -> Desk {
    let hooks =
        [configuration("Mutating", ""), configuration("Validating", "").replace("hook.example", "next.example")];
    Desk::with(&[("in.yaml", &manifests()), ("c.yaml", &cluster()), ("hooks.yaml", &hooks.join("---\n"))])
}

fn calling() -> String {
    let next = webhook(|_| map! { "allowed" => true });
    format!("--cluster hooks.yaml --webhook-url hook.example={} --webhook-url next.example={next}", injector())
}

#[test]
fn check_shows_only_the_manifests_own_values_and_only_with_its_objects() {
    let (desk, calling) = (desk(), calling());
    desk.write("old.yaml", planted_pod("quoted", "stored").replace("always", "Always"));
    desk.write("update.yaml", planted_pod("quoted", "own").replace("always", "Always").replace("ge: app", "ge: b"));
    for format in REPORTS {
        let ran =
            run_clean(&desk, &format!("check in.yaml --cluster c.yaml {calling} -o {format}"), 1, given_back(format));
        assert!(ran.out.contains("not (redacted)"), "{}", ran.out);
        let update = format!("check update.yaml --old old.yaml --cluster c.yaml -o {format}");
        run_clean(&desk, &update, 1, given_back(format));
    }
    let results = desk.run(&format!("check in.yaml --cluster c.yaml {calling} -o json")).json()["results"].clone();
    let containers = &results[1]["requests"][0]["object"]["spec"]["containers"];
    let values =
        |index: usize| containers[index]["env"].items().iter().map(|set| set["value"].str()).collect::<Vec<_>>();
    assert_eq!((values(0)[0], &values(1)[..2]), ("own-planted-variable", &["(redacted)", "debug"][..]));
}

#[test]
fn scan_and_snapshot_show_nothing_of_the_clusters() {
    let stored = objects(&cluster());
    let (desk, live) = (desk(), desk_for(&serve(move |path, _| read_among(&stored, path))));
    for format in REPORTS {
        run_clean(&desk, &format!("scan --cluster c.yaml -o {format}"), 1, &[]).says("not (redacted)");
        let (_, said) = live.run(&format!("scan --kube-version 1.33 -o {format}")).whole();
        assert_clean("a live scan", &said, &[]);
    }
    run_clean(&desk, "snapshot --cluster c.yaml", 0, &[]).says("name: SETTING");
    run_clean(&live, "snapshot", 0, &[]).says("name: SETTING");
}

#[test]
fn why_shows_nothing_of_the_clusters() {
    let stuck = |name: &str, node: &str, status: &str| {
        let pod = planted_pod(name, "cluster").replace("always", "Always");
        format!("{pod}  nodeName: '{node}'\nstatus: {status}\n")
    };
    let unready = "phase: Running, conditions: [{type: Ready, status: 'False'}], containerStatuses";
    let statuses = [
        "{waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, message: log-planted-tail}}",
        "{waiting: {reason: RunContainerError, message: 'no --login cluster-planted-argument'}}",
        "{waiting: {reason: RunContainerError, message: 'invalid environment variable \"A=secret-planted-runc\"'}}",
        "{running: {}}",
    ];
    let mut all = vec![cluster(), stuck("quoted-pending", "", "{phase: Pending}")];
    all.extend(statuses.iter().enumerate().map(|(index, state)| {
        stuck(&format!("stuck-{index}"), "n1", &format!("{{{unready}: [{{name: app, state: {state}}}]}}"))
    }));
    all.push(
        "{apiVersion: v1, kind: Event, metadata: {name: a, namespace: default}, involvedObject: {kind: Pod, name: stuck-3},
          type: Warning, reason: Unhealthy, message: \"Readiness probe failed: 401 for cluster-planted-header\\nbody-planted\"}\n"
            .into(),
    );
    let (desk, stored) = (Desk::with(&[("c.yaml", &all.join("---\n"))]), objects(&all.join("---\n")));
    let live = desk_for(&serve(move |path, _| read_among(&stored, path)));
    for format in REPORTS {
        run_clean(&desk, &format!("why --unsafe --cluster c.yaml -o {format}"), 1, &[]).says("401 for (redacted)");
        run_clean(&live, &format!("why --unsafe --kube-version 1.33 -o {format}"), 1, &[]).says("exits with 1");
    }
}

#[test]
fn fix_and_attach_give_a_secret_back_only_with_the_whole_file() {
    let (desk, calling) = (desk(), calling());
    desk.write("in.yaml", manifests().replace("imagePullPolicy: always", "imagepullpolicy: Always"));
    for (format, allowed) in [("text", &[][..]), ("json", &[]), ("yaml", &["own", "secret"])] {
        let fix = format!("fix in.yaml --cluster c.yaml {calling} -o {format}");
        run_clean(&desk, &fix, 1, allowed).says("imagePullPolicy");
    }
    run_clean(&desk, "apparmor attach in.yaml --name a", 0, &["own", "secret"]);
}

#[test]
fn a_recording_holds_no_marker_and_replays_the_same_report() {
    let desk = desk();
    let called = desk.run(&format!("check in.yaml --cluster c.yaml {} --record r.json -o json", calling())).exits(1);
    assert_clean("the recording", &desk.read("r.json"), &[]);
    let replayed = desk.run("check in.yaml --cluster c.yaml --cluster hooks.yaml --replay r.json -o json").exits(1);
    let told = |ran: &Ran| {
        let told = |result: &Value| (result["verdict"].clone(), result["requests"][0]["object"].clone());
        ran.json()["results"].items().iter().map(told).collect::<Vec<_>>()
    };
    assert_eq!(told(&replayed), told(&called));
    assert_eq!(told(&replayed)[1].0, "passes");
}

#[test]
fn credentials_in_a_url_are_never_repeated() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let url = format!("https://me:url-planted@{closed}/?t=query-planted");
    let desk = desk_for(&url);
    let hook =
        configuration("Validating", "").replace("service: {namespace: hooks, name: hook}", &format!("url: '{url}'"));
    desk.write("hook.yaml", hook);
    desk.write("pod.yaml", pod("a", "", ""));
    for format in PLAIN {
        run_clean(&desk, &format!("probe --url {url} --rate 1000 -o {format}"), 1, &[]).says(&closed.to_string());
        run_clean(&desk, &format!("probe hook.example --cluster hook.yaml --rate 1000 -o {format}"), 1, &[]);
        run_clean(&desk, &format!("doctor --cluster hook.yaml -o {format}"), 1, &[]);
    }
    for format in REPORTS {
        run_clean(
            &desk,
            &format!("check pod.yaml --cluster hook.yaml --call-webhooks --record r.json -o {format}"),
            1,
            &[],
        );
        assert_clean("the recording", &desk.read("r.json"), &[]);
    }
    run_clean(&desk, "snapshot --cluster hook.yaml", 0, &[]).says(&closed.to_string());
    for bad in
        [url.replace("https", "ftp"), url.replace("https://", ""), url.replace("https://me:", "ftp://me:u/r#l^-")]
    {
        run_clean(&desk, &format!("probe --url {bad}"), 2, &[]);
        run_clean(&desk, &format!("check pod.yaml --webhook-url hook.example={bad}"), 2, &[]);
    }
    for command in ["snapshot", "scan", "doctor", "probe a", "check pod.yaml --live", "fix pod.yaml --live"] {
        run_clean(&desk, command, 2, &[]).says(&closed.to_string());
    }
}

#[test]
fn a_kubeconfig_that_does_not_work_is_not_quoted() {
    let url = serve(|_, _| ("401 Unauthorized".into(), "{}".into()));
    let desk = desk_for(&url);
    let sound = desk.read("kubeconfig");
    for user in [
        "token: token-planted",
        "token: [token-planted]",
        "token: \"token-planted\\nx\"",
        "token: 'token-planted",
        "username: me, password: password-planted",
        "client-key-data: key-planted, client-certificate-data: certificate-planted",
        "exec: token-planted",
        "exec: {apiVersion: client.authentication.k8s.io/v1, command: 'false', args: [argument-planted], \
          env: [{name: A, value: variable-planted}], interactiveMode: Never}",
        "exec: {apiVersion: client.authentication.k8s.io/v1, command: echo, args: [output-planted], interactiveMode: Never}",
    ] {
        desk.write("kubeconfig", sound.replace("token: hunter2", user));
        run_clean(&desk, "snapshot", 2, &[]);
    }
}

#[test]
fn a_file_that_does_not_parse_is_not_quoted() {
    let pod = planted_pod("a", "own");
    let broken = [
        pod.replace("value: own-planted-variable", "value: own-planted: variable"),
        pod.replace("value: own-planted-variable", "value: *own-planted"),
        pod.replace("value: own-planted-variable", "value: !!int own-planted"),
        pod.replace("own-planted-argument]", "own-planted-argument}"),
        SECRET.replace("{a: secret-planted-value}", "\n  a: secret-planted: value"),
        "apiVersion: v1\nkind: Config\nusers:\n- user:\n    token: token-planted: a\n".into(),
    ];
    for text in broken {
        let desk = Desk::with(&[("in.yaml", &text)]);
        for command in ["check", "fix", "scan --cluster", "snapshot --cluster", "doctor --cluster", "test"] {
            run_clean(&desk, &format!("{command} in.yaml"), 2, &[]).says("in.yaml:");
        }
    }
}

#[test]
fn node_quotes_no_file() {
    let auth =
        "version = 2\n[plugins.'io.containerd.grpc.v1.cri'.registry.configs.a.auth]\npassword = 'node-planted'\n";
    let configs: [(&[u8], _); 4] =
        [(b"", 0), (b"# caf\xe9\n", 3), (b"token = node-planted\n", 1), (b"password = 1\n", 1)];
    for (end, code) in configs {
        let desk = Desk::with(&[("root/proc/1/cmdline", "kubelet\0--token=node-planted\0")]);
        desk.write("root/etc/containerd/config.toml", [auth.as_bytes(), end].concat());
        for format in PLAIN {
            run_clean(&desk, &format!("node --root root -o {format}"), code, &[]).says("config.toml");
        }
    }
}

#[test]
fn explain_and_test_repeat_no_value() {
    let desk = desk();
    let failure = "Error from server (InternalError): Internal error occurred: failed calling webhook \"hook.example\": \
                   Post \"https://me:url-planted@hook.example/?t=query-planted\": context deadline exceeded\n\
                   Error from server: admission webhook \"a.example\" denied the request: own-planted-note, token=hook-planted\n";
    desk.write("failure.txt", failure);
    for format in PLAIN {
        run_clean(&desk, &format!("explain failure.txt -f in.yaml --cluster c.yaml -o {format}"), 1, &[]);
    }
    let template = "{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {name: all}, spec: {
        crd: {spec: {names: {kind: All}}}, targets: [{target: admission.k8s.gatekeeper.sh,
        rego: \"package all\\nviolation[{\\\"msg\\\": input.review.object.stringData.a}] { true }\"}]}}";
    let suite = "{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite, tests: [{name: a, template: template.yaml,
        constraint: constraint.yaml, cases: [{name: a, object: secret.yaml, assertions: [{violations: no}]}]}]}";
    let constraint = "{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: All, metadata: {name: a}}";
    let desk = Desk::with(&[
        ("template.yaml", template),
        ("suite.yaml", suite),
        ("constraint.yaml", constraint),
        ("secret.yaml", SECRET),
    ]);
    run_clean(&desk, "test suite.yaml", 1, &[]).says("(redacted)");
}

#[test]
fn serve_logs_no_value_that_a_policy_quotes() -> anyhow::Result<()> {
    let site = Site::new()?;
    site.write("policies/quoting.yaml", QUOTING)?;
    let mut server = site.start(site.serve(Path::new(env!("CARGO_BIN_EXE_podfate"))).arg("--policies=policies"))?;
    let asked = review(&objects(&planted_pod("quoted", "cluster"))[0], None);
    let answer = site.caller(None)?.ask("/validate", &asked.to_string())?;
    assert!(answer["response"]["allowed"].is_false());
    server.terminate()?;
    server.ended()?;
    assert!(server.log()?.contains("quoting"));
    assert_clean("the log", &server.log()?, &[]);
    Ok(())
}
