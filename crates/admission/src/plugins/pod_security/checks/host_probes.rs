//! Probes and lifecycle hooks set no `host` (`CheckHostProbesAndHostLifecycle`, check_hostProbesAndhostLifecycle.go).

use super::{Check, Failure, failure};
use crate::plugins::pod_security::subject::{Subject, container_names, counted, uses, values};

pub(super) const CHECK: Check =
    Check::baseline("hostProbesAndHostLifecycle", inspect, "Remove host: the pod's own address is the default.")
        .since(34);

const HANDLERS: [&[&str]; 5] = [
    &["livenessProbe"],
    &["readinessProbe"],
    &["startupProbe"],
    &["lifecycle", "postStart"],
    &["lifecycle", "preStop"],
];

fn inspect(subject: &Subject) -> Option<Failure> {
    let offences = subject.containers().flat_map(|container| {
        let given = HANDLERS.into_iter().filter(move |handler| container.fields.has(handler[0]));
        let actions = given.flat_map(|handler| [(handler, "httpGet"), (handler, "tcpSocket")]);
        actions.filter_map(move |(handler, action)| {
            let fields = handler.iter().fold(container.fields, |fields, key| &fields[*key]);
            let host = fields[action]["host"].as_str().filter(|host| !host.is_empty())?;
            let path = format!("/{}/{action}/host", handler.join("/"));
            Some(container.offence(&path, format_args!("has the kubelet call the host {host}")).of(host))
        })
    });
    failure("probe or lifecycle host", offences, |offences| {
        let mut names = container_names(offences);
        names.sort_unstable();
        let hosts = counted("probe or lifecycle host", &values(offences));
        format!("{} {} {hosts}", counted("container", &names), uses(names.len()))
    })
}
