//! Diffs, folding, harmless text and limits.

#![allow(clippy::unwrap_used)]

use podfate_explain::{Explainer, explain};
use podfate_finding::{Id, Severity};

fn said(paste: &str) -> Vec<(Id, Severity, String)> {
    explain(paste)
        .explanations
        .into_iter()
        .map(|one| (one.finding.id, one.finding.severity, one.finding.message))
        .collect()
}

#[test]
fn a_go_literal_is_read_down_to_its_fields() {
    let found = explain(include_str!("diffs/literal.txt")).explanations;
    let changes = "changes spec.containers[2].env[0].value of \"TOKEN\"; \
                   adds spec.containers[2].env[1] (\"REGION\"); \
                   changes spec.containers[2].resources.limits.cpu from \"1\" to \"2\"; \
                   changes spec.dnsPolicy from \"ClusterFirst\" to \"Default\" (Pod web-0)";
    assert!(found.len() == 1 && found[0].finding.message.ends_with(changes), "{found:?}");
    assert_eq!(found[0].finding.place.path.as_str(), "/spec/containers/2/env/0/value");
}

#[test]
fn the_schema_completes_the_paths_of_a_unified_diff() {
    let found = said(include_str!("diffs/unified.txt"));
    assert_eq!([found[0].0, found[1].0], [Id::FieldDropped, Id::PodUpdateForbidden]);
    let changes = "removes a container's securityContext.appArmorProfile (type); \
                   changes spec.securityContext.fsGroup from 1000 to 2000";
    assert!(found[1].2.contains(changes), "{found:?}");
}

#[test]
fn a_field_is_lost_when_only_late_fields_go_with_its_parent() {
    let ids = |inner: &str| {
        let diff = format!("- \tSecurityContext: &core.SecurityContext{{{inner}}},\n+ \tSecurityContext: nil,");
        said(&format!("pod updates may not change fields other than\n{diff}"))
            .into_iter()
            .map(|said| said.0)
            .collect::<Vec<_>>()
    };
    let profile = "AppArmorProfile: &core.AppArmorProfile{Type: \"Unconfined\"}";
    assert_eq!(ids(profile), [Id::FieldDropped, Id::PodUpdateForbidden]);
    assert_eq!(ids(&format!("Privileged: &true, {profile}")), [Id::PodUpdateForbidden]);
}

#[test]
fn old_servers_print_the_incoming_spec_first() {
    let opening = "pod updates may not change fields other than `spec.activeDeadlineSeconds` or `spec.tolerations`";
    for diff in [
        "\n  core.PodSpec{\n- \tEnableServiceLinks: nil,\n+ \tEnableServiceLinks: &true,\n  }",
        "\n{\"Priority\":0,\"EnableServiceLinks\":\n\nA: null}\n\nB: true}",
    ] {
        let found = said(&format!("{opening}{diff}"));
        assert!(found[0].0 == Id::FieldDropped && found[1].2.contains("enableServiceLinks"), "{found:?}");
    }
}

#[test]
fn a_diff_survives_having_its_lines_joined() {
    let joined = include_str!("diffs/literal.txt").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(said(&joined)[0].2.contains("spec.dnsPolicy from \"ClusterFirst\" to \"Default\""), "{:?}", said(&joined));
}

#[test]
fn repeats_are_counted_wherever_the_input_is_cut() {
    let lines = (0..6000).map(|n| match n % 3 {
        0 => format!(
            "E0102 03:04:05.6 1 a.go:1] pods \"web-{n}\" is forbidden: no PriorityClass with name gold was found\n"
        ),
        _ => format!("I0102 03:04:05.6 1 a.go:1] {}\n", "routine ".repeat(n % 40)),
    });
    let log: String = lines.collect();
    for size in [4093, log.len()] {
        let mut explainer = Explainer::default();
        log.as_bytes().chunks(size).for_each(|piece| explainer.feed(piece));
        let found = explainer.finish().explanations;
        assert_eq!((found.len(), found[0].count, found[0].line), (1, 2000, 1));
    }
}

#[test]
fn only_warnings_are_left_out() {
    let warning = |n| format!("Warning: Validation failed for ValidatingAdmissionPolicy 'p{n}' with binding 'b': no\n");
    let error = |n| format!("Error: admission webhook \"w{n}\" denied the request: no\n");
    let explained = explain(&(0..250).map(warning).chain((0..250).map(error)).collect::<String>());
    let errors = explained.explanations.iter().filter(|one| one.finding.severity == Severity::Error);
    assert_eq!((errors.count(), explained.explanations.len(), explained.left_out), (250, 450, 50));
    assert_eq!(explained.too_many_errors_at, None);
    let most = podfate_explain::MOST_ERRORS;
    assert_eq!(explain(&(0..most + 2).map(error).collect::<String>()).too_many_errors_at, Some(most + 1));
}

#[test]
fn details_that_have_no_room_are_pointed_at() {
    let log: String =
        ('a'..='z').map(|c| format!("Error: admission webhook \"w\" denied the request: no {c}\n")).collect();
    assert!(explain(&log).explanations[0].finding.help.as_ref().unwrap().contains("from line 25 on"));
}

#[test]
fn only_the_same_pods_progress_ends_its_trouble() {
    let failed = "2m  Warning  FailedScheduling  pod/a  0/3 nodes are available: 3 Insufficient cpu.\n";
    let assigned =
        |pod| format!("{failed}1m  Normal  Scheduled  pod/{pod}  Successfully assigned shop/{pod} to node-1");
    assert_eq!([said(&assigned("a"))[0].1, said(&assigned("b"))[0].1], [Severity::Note, Severity::Error]);
}

#[test]
fn a_bare_status_gives_way_to_its_cause() {
    let table = "web-0   0/1   CreateContainerConfigError   0   9s\n";
    assert_eq!(said(table)[0].0, Id::ConfigMissing);
    let found = said(&format!("{table}Error: container has runAsNonRoot and image will run as root"));
    assert_eq!((found.len(), found[0].0), (1, Id::RunAsNonRoot));
}

#[test]
fn harmless_text_gives_no_error() {
    for paste in [
        "",
        "Warning: unknown field \"spec.replica\"\ndeployment.apps/web configured",
        "Warning: Validation failed for ValidatingAdmissionPolicy 'owners' with binding 'all': no owner",
        "json: cannot unmarshal string into Go struct field Config.port of type int",
        "level=info msg=\"AppArmor is disabled by the system or at CRI-O build-time\"",
        "level=info msg=\"failed to load profile /home/app/.profile\" seccomp=on",
        "http: TLS handshake error from 192.0.2.1:40112: EOF",
        "Post \"https://chat.example.org/webhook?timeout=5s\": context deadline exceeded",
        "ERROR: permission denied: User \"app\" cannot connect to database",
        "Error: the token \"abc\" is invalid: it has expired",
        "{\"err\":\"secrets \\\"certs\\\" not found\",\"level\":\"info\",\"msg\":\"creating one\"}",
        "Error from server (NotFound): namespaces \"shop\" not found\nnamespace/shop created",
        "TypeError: field is immutable",
        "\"OOMKilled\": false,",
        "  Warning  Unhealthy  9s (x2 over 14s)  kubelet  Readiness probe failed: HTTP probe failed with statuscode: 503",
        "web-0  1/1  Running  0  9m\n  Warning  Unhealthy  9m  kubelet  Liveness probe failed: statuscode: 503",
        "  Normal  WaitForFirstConsumer  9s  controller  waiting for first consumer to be created before binding",
        "audit: apparmor=\"STATUS\" operation=\"profile_load\" name=\"web\"",
    ] {
        assert!(said(paste).iter().all(|(_, severity, _)| *severity != Severity::Error), "{paste}: {:?}", said(paste));
    }
}

#[test]
fn no_secret_is_repeated() {
    for paste in [
        "Secret \"db\" is invalid: data[password]: Invalid value: \"hunter2\": too short",
        "cannot be handled as a Secret: illegal base64 data at input byte 7, error found in #10 byte of ...|hunter2|...",
        "failed calling webhook \"w\": Post \"https://app:hunter2@hooks.example.org/?key=hunter2\": EOF",
        r#"OCI runtime create failed: environment variable value can't contain null(\x00): "A=hunter2": unknown"#,
        r#"failed to create shim task: "CreateContainerRequest is blocked by policy: {"Env": ["A=hunter2"]}""#,
        r#"Liveness probe failed: command "redis-cli -a hunter2 ping" timed out"#,
        &include_str!("diffs/literal.txt").replace("new-token", "hunter2"),
    ] {
        let found = explain(paste).explanations;
        assert!(!found.is_empty() && !format!("{found:?}").contains("hunter2"), "{found:?}");
    }
}

#[test]
fn only_a_pod_that_reaches_into_the_node_is_sent_to_a_privileged_namespace() {
    let refusal = |check: &str| {
        format!("Error creating: pods \"a\" is forbidden: violates PodSecurity \"restricted:latest\": {check}\n")
    };
    let seccomp = refusal(
        r#"seccompProfile (pod must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")"#,
    );
    let found = podfate_explain::explain(&(seccomp + &refusal("host namespaces (hostPID=true)"))).explanations;
    let advises_privilege = found.iter().map(|one| one.finding.help.as_ref().unwrap().contains("enforce=privileged"));
    assert_eq!(advises_privilege.collect::<Vec<_>>(), [false, true]);
}

fn helps(paste: &str) -> Vec<String> {
    explain(paste).explanations.into_iter().map(|one| one.finding.help.unwrap()).collect()
}

#[test]
fn each_pods_cause_is_a_finding_and_replicas_share_one() {
    let event =
        |pod: &str, why: &str| format!("2m  Warning  FailedScheduling  pod/{pod}  0/3 nodes are available: {why}.\n");
    let events = [
        event("web-1", "3 Insufficient cpu"),
        event("web-2", "2 Insufficient cpu"),
        event("db-0", "3 node(s) had volume node affinity conflict"),
        event("train-0", "3 Insufficient memory"),
        "1m  Normal  NotTriggerScaleUp  pod/train-0  pod didn't trigger scale-up: 1 max node group size reached\n"
            .into(),
    ];
    let subjects = said(&events.concat()).into_iter().map(|said| said.2.rsplit_once(" (").unwrap().1.to_owned());
    assert_eq!(subjects.collect::<Vec<_>>(), ["pod web-1, pod web-2)", "pod db-0)", "pod train-0)"]);
    assert!(helps(&events.concat())[2].starts_with("Likely: The node pool or the cluster is at its largest"));

    let table =
        |why: &str| format!("Events:\n  Warning  FailedScheduling  2m  scheduler  0/3 nodes are available: {why}.\n");
    assert_eq!(said(&(table("3 Insufficient cpu") + &table("3 Too many pods"))).len(), 2);
}

#[test]
fn the_device_plugin_is_blamed_only_where_nothing_else_explains_it() {
    let gpus = "0/4 nodes are available: 2 Insufficient nvidia.com/gpu";
    for (paste, is_blamed) in [
        (gpus.into(), true),
        (format!("{gpus}, 1 node(s) had untolerated taint {{node-role.kubernetes.io/control-plane: }}"), true),
        (format!("{gpus}, 2 node(s) had untolerated taint {{nvidia.com/gpu: present}}"), false),
        (format!("{gpus}, 2 cannot allocate all claims"), false),
        ("pod didn't trigger scale-up: 2 Insufficient nvidia.com/gpu".into(), false),
        ("queue resource quota insufficient: insufficient nvidia.com/gpu".into(), false),
        ("Pod not supported on Fargate: fields not supported: HostNetwork".to_owned(), false),
    ] {
        assert_eq!(helps(&paste)[0].contains("device plugin"), is_blamed, "{paste}: {:?}", helps(&paste));
    }
}

#[test]
fn a_symptom_gives_way_only_to_its_own_workloads_cause() {
    let table = "web-7c9f5d8b6-w4k2x  0/1  ImagePullBackOff  0  9m\nweb-7c9f5d8b6-j9x5q  0/1  ErrImagePull  0  9m\n";
    let event = "2m  Warning  Failed  pod/web-7c9f5d8b6-w4k2x  Failed to pull image \"web:2\": not found\n";
    assert_eq!(said(&format!("{table}{event}")).len(), 1);
    let found = said(&format!("{table}db-0  0/1  ImagePullBackOff  0  9m\n{event}"));
    assert!(found.len() == 2 && found[0].2.ends_with("(pod db-0)"), "{found:?}");
}

#[test]
fn a_crash_loop_is_read_down_to_how_the_container_ended() {
    let described = |reason: &str, code: u8| {
        format!(
            "Name:  web-0\nNamespace:  shop\nPriority:  0\nContainers:\n  app:\n    Container ID:  c\n    State:  Waiting\n      \
             Reason:  CrashLoopBackOff\n    Last State:  Terminated\n      Reason:  {reason}\n      Exit Code:  {code}\n    \
             Restart Count:  7\n    Limits:\n      cpu:  1\n      memory:  512Mi\nEvents:\n  \
             Warning  BackOff  9s  kubelet  Back-off restarting failed container\n"
        )
    };
    let [(id, _, message)] = &said(&described("OOMKilled", 137))[..] else { panic!("one finding") };
    assert!(
        *id == Id::OomKilled && message.ends_with("container app, whose memory limit is 512Mi (pod web-0)"),
        "{message}"
    );
    let [(id, _, message)] = &said(&described("Error", 127))[..] else { panic!("one finding") };
    assert!(*id == Id::CrashLoop && message.starts_with("container app ends with code 127"), "{message}");
}

#[test]
fn a_pods_status_tells_how_the_container_ended() {
    let status = "lastState:\n  terminated:\n    containerID: containerd://5f2c\n    exitCode: 132\nstate:\n  waiting:\n    \
                  message: back-off 5m0s restarting failed container=app pod=web-0_shop(5f2c)\n    reason: CrashLoopBackOff\n";
    let [(_, _, message)] = &said(status)[..] else { panic!("{:?}", said(status)) };
    assert!(message.starts_with("container app ends with code 132") && message.ends_with("(pod web-0)"), "{message}");
}

#[test]
fn a_pull_is_over_only_when_that_image_arrives() {
    let failed = "Warning  Failed  2m  kubelet  Failed to pull image \"web:2\": i/o timeout\n";
    let after =
        |image: &str| said(&format!("{failed}Normal  Pulled  1m  kubelet  Successfully pulled image \"{image}\""));
    assert_eq!([after("web:2")[0].1, after("proxy:1")[0].1], [Severity::Note, Severity::Error]);
}

#[test]
fn a_meshs_init_container_is_cured_by_its_cni_plugin() {
    let refusal = r#"violates PodSecurity "baseline:latest": non-default capabilities (container "istio-init" must not include "NET_ADMIN")"#;
    let help = &helps(refusal)[0];
    assert!(help.contains("CNI plugin") && !help.contains("enforce=privileged"), "{help}");
    assert!(helps(&format!("{refusal}, host namespaces (hostPID=true)"))[0].contains("enforce=privileged"));
}
