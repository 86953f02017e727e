//! The rules of built-in kinds that depend on how the cluster is set up, and so are not the registry's.

use podfate_cluster::NAMESPACE;
use podfate_data::{Cause, Pointer, Value};
use podfate_finding::{Finding, Id, Place};

use crate::stage::{Notes, Request};

/// The default of `--service-node-port-range`.
const NODE_PORTS: std::ops::RangeInclusive<i64> = 30000..=32767;

/// No API shows a cluster's range of node ports or its address families, and a dry run does not heed the former.
pub(super) fn remark_on_service(request: &Request, service: &Value, notes: &mut Notes) {
    let (spec, old) = (&service["spec"], &request.old.unwrap_or(Value::null())["spec"]);
    if !request.is("", "Service") || spec["type"] == "ExternalName" {
        return;
    }
    let ports = spec["ports"].items().iter().enumerate();
    let listed =
        ports.map(|(index, port)| (Pointer::new("/spec/ports").index(index).key("nodePort"), &port["nodePort"]));
    for (path, port) in listed.chain([("/spec/healthCheckNodePort".into(), &spec["healthCheckNodePort"])]) {
        let is_held =
            old["healthCheckNodePort"] == *port || old["ports"].items().iter().any(|own| own["nodePort"] == *port);
        if port.as_int().is_some_and(|number| !NODE_PORTS.contains(&number)) && !is_held {
            let message = format!("node port {port} is refused unless the cluster has another range than 30000-32767");
            let help = "Choose a port in the range, or leave it out. A dry run does not show this refusal.";
            notes.add(Finding::warning(Id::InvalidObject, message).at(path, "").help(help));
        }
    }
    let needs_ipv6 = spec["ipFamilyPolicy"] == "RequireDualStack" || spec["ipFamilies"].strs().any(|one| one == "IPv6");
    if needs_ipv6 && old.is_null() && (spec["clusterIP"] != "None" || spec.has("selector")) {
        let message = "the Service is refused unless the cluster has a range of IPv6 addresses for Services";
        notes.add(Finding::note(Id::NotChecked, message).at("/spec", ""));
    }
}

/// Only a labelled namespace may ask for admin access to devices (`AuthorizedForAdmin`,
/// pkg/registry/resource/utils.go).
pub(super) fn admin_access(request: &Request, object: &Value, notes: &mut Notes) -> Option<(Cause, Finding)> {
    let release = request.cluster.release();
    if request.resource.gvk.group != "resource.k8s.io" || request.old.is_some() || release.before(33) {
        return None;
    }
    let is_template = request.resource.gvk.kind == "ResourceClaimTemplate";
    let requests = Pointer::new(if is_template { "/spec/spec/devices/requests" } else { "/spec/devices/requests" });
    let asks = |one: &Value| one["adminAccess"].is_true() || one["exactly"]["adminAccess"].is_true();
    let index = requests.find(object)?.items().iter().position(asks)?;
    let label = if release.since(34) { "resource.kubernetes.io/admin-access" } else { "resource.k8s.io/admin-access" };
    let (path, rule) = (requests.index(index), format!("admin access to devices requires the `{label}: true` label"));
    let Some(namespace) = request.cluster.get(&NAMESPACE, "", &request.namespace).present() else {
        let gap = Finding::gap(Id::NotChecked, format!("{rule} on a namespace that was not given"));
        notes.add(gap.at(path, "").help("Put the Namespace in --cluster, or use --live."));
        return None;
    };
    (namespace.labels()[label] != "true").then(|| {
        let (field, message) = (
            format!("spec.devices.requests[{index}].adminAccess"),
            format!("Forbidden: {rule} on the containing namespace"),
        );
        let finding = Finding::error(Id::InvalidObject, format!("{rule} on its namespace")).at(path, "");
        let finding = finding.related(Place::of(&namespace, "/metadata/labels", "lacks it"));
        (Cause { reason: "FieldValueForbidden".into(), message, field }, finding)
    })
}
