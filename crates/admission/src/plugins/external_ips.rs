//! DenyServiceExternalIPs: no new `externalIPs` (`Validate`,
//! plugin/pkg/admission/network/denyserviceexternalips/admission.go).

use podfate_data::{Pointer, Value};

use super::plugin::{Plugin, forbid_first, objection};
use crate::stage::{Notes, Outcome, Request};

pub(super) const PLUGIN: Plugin =
    Plugin::off("DenyServiceExternalIPs").validating(|request| request.is("", "Service"), check);

fn check(request: &Request, service: &Value, _: &mut Notes) -> Outcome {
    let kept = request.old.map(|old| old["spec"]["externalIPs"].items()).unwrap_or_default();
    let added =
        service["spec"]["externalIPs"].items().iter().enumerate().filter(|(_, address)| !kept.contains(address));
    let faults = added.map(|(index, address)| {
        let finding = objection(format!("this cluster gives no Service a new external IP, such as {}", address.str()))
            .at(Pointer::new("/spec/externalIPs").index(index), "")
            .help("Remove it, and expose the Service through a load balancer, an Ingress or a node port.");
        ("Use of external IPs is denied by admission control".into(), finding)
    });
    forbid_first(request, service, faults)
}
