//! No container sets a `hostPort` (`CheckHostPorts`, check_hostPorts.go).

use super::{Check, Failure, failure};
use crate::plugins::pod_security::subject::{Subject, container_names, culprits, plural, uses, values};

pub(super) const CHECK: Check = Check::baseline(
    "hostPorts",
    inspect,
    "Remove hostPort, and reach the pod through a Service. With hostNetwork, every port is a host port.",
);

fn inspect(subject: &Subject) -> Option<Failure> {
    let offences = subject.containers().flat_map(|container| {
        let ports = container.fields["ports"].items().iter().map(|port| port["hostPort"].int()).enumerate();
        ports.filter(|(_, port)| *port != 0).map(move |(index, port)| {
            container
                .offence(&format!("/ports/{index}/hostPort"), format_args!("takes the node's port {port}"))
                .of(port)
        })
    });
    failure("hostPort", offences, |offences| {
        let (verb, ports) = (uses(container_names(offences).len()), values(offences));
        format!("{} {verb} hostPort{} {}", culprits(offences), plural(ports.len()), ports.join(", "))
    })
}
