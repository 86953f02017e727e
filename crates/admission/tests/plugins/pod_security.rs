use podfate_admission::plugins::pod_security::{Level, Offence, Standard, violations};
use podfate_data::Pointer;
use podfate_finding::Remedy;

use super::*;

const WORST: &str = "hostNetwork: true, hostPID: true, volumes: [{name: a, hostPath: {path: /}}, {name: b, nfs: {}}],
    securityContext: {runAsUser: 0, sysctls: [{name: a}, {name: b}], appArmorProfile: {type: Unconfined}},
    initContainers: [{name: silent}],
    containers: [{name: app, ports: [{hostPort: 1}], lifecycle: {preStop: {httpGet: {host: a}}}, securityContext: {
        privileged: true, procMount: Unmasked, runAsNonRoot: false, capabilities: {add: [BPF, KILL], drop: [CHOWN]},
        seccompProfile: {type: Unconfined}, seLinuxOptions: {user: u, type: t}, windowsOptions: {hostProcess: true}}}]";

fn failed(level: Level, pinned: Option<u32>, server: u8, pod: &Value) -> Vec<&'static str> {
    let found = violations(Standard { level, pinned }, pod, &ServerVersion::stock(Version(server)));
    found.iter().map(|violation| violation.check).collect()
}

fn apply(offence: &Offence, pod: &mut Value) {
    let tokens: Vec<_> = offence.path.tokens().collect();
    let (last, way) = tokens.split_last().unwrap();
    let parent = way.iter().fold(pod, |value, token| match token.parse::<usize>() {
        Ok(index) => &mut value.items_mut()[index],
        Err(_) => value.entry(token),
    });
    match (&offence.remedy, last.parse()) {
        (Remedy::Remove, Ok(index)) => drop(parent.make_list().remove(index)),
        (Remedy::Remove, Err(_)) => drop(parent.remove(last).unwrap()),
        (Remedy::Set(value), _) => parent.set(last, value),
        (Remedy::Append(item), _) => parent.entry(last).push(item),
        (other, _) => panic!("Pod Security has no remedy {other:?}"),
    }
}

#[test]
fn one_round_of_remedies_passes_every_standard() {
    let release = ServerVersion::stock(Version::NEWEST);
    for (level, minor) in
        [Level::Baseline, Level::Restricted].into_iter().flat_map(|level| (0..=37).map(move |minor| (level, minor)))
    {
        let (standard, mut pod) = (Standard { level, pinned: Some(minor) }, pod(WORST));
        pod.entry("metadata").entry("annotations").set("seccomp.security.alpha.kubernetes.io/pod", "unconfined");
        let found = violations(standard, &pod, &release);
        assert!(found.len() >= 11, "{standard}");
        // Backwards, so that removing an item moves none that is still to be removed.
        found.iter().flat_map(|violation| &violation.offences).rev().for_each(|offence| apply(offence, &mut pod));
        assert_eq!(violations(standard, &pod, &release), [], "{standard}");
    }
}

#[test]
fn an_offence_names_its_field_and_container() {
    let standard = Standard { level: Level::Baseline, pinned: None };
    let found = violations(standard, &pod(WORST), &ServerVersion::stock(Version::DEFAULT));
    let offence = &found.iter().find(|violation| violation.check == "capabilities_baseline").unwrap().offences[0];
    assert_eq!(offence.path, Pointer::new("/spec/containers/0/securityContext/capabilities/add/0"));
    assert_eq!(
        (offence.container.as_deref(), offence.fact.as_str()),
        (Some("app"), "container app adds the capability BPF")
    );
}

#[test]
fn user_namespaces_relax_the_rules_from_1_35() {
    let pod = pod("hostUsers: false, containers: [{name: app, securityContext: {runAsUser: 0, procMount: Unmasked,
        allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}]");
    assert_eq!(failed(Level::Restricted, Some(34), 35, &pod), ["procMount", "runAsNonRoot", "runAsUser"]);
    assert_eq!(failed(Level::Restricted, None, 35, &pod), ["procMount_restricted"]);
    assert!(failed(Level::Baseline, None, 35, &pod).is_empty());
}

#[test]
fn a_server_knows_no_rules_newer_than_itself() {
    let pod = pod("securityContext: {sysctls: [{name: net.ipv4.tcp_notsent_lowat}]}");
    assert_eq!(failed(Level::Baseline, Some(37), 36, &pod), ["sysctls"]);
    assert!(failed(Level::Baseline, Some(37), 37, &pod).is_empty());
}
