//! SecurityContextDeny: a pod may not set its user, groups or SELinux options (`Validate`,
//! plugin/pkg/admission/securitycontext/scdeny/admission.go).

use podfate_data::pod::containers;
use podfate_data::{Pointer, Value};

use super::plugin::{Plugin, forbid_first, objection, pods};
use crate::stage::{Notes, Outcome, Request};

pub(super) const PLUGIN: Plugin = Plugin::off("SecurityContextDeny").through(29).validating(pods, check);

/// Each field, with the server's name for it.
const OF_POD: [(&str, &str); 4] = [
    ("supplementalGroups", "pod.Spec.SecurityContext.SupplementalGroups"),
    ("seLinuxOptions", "pod.Spec.SecurityContext.SELinuxOptions"),
    ("runAsUser", "pod.Spec.SecurityContext.RunAsUser"),
    ("fsGroup", "pod.Spec.SecurityContext.FSGroup"),
];
const OF_CONTAINER: [(&str, &str); 2] =
    [("seLinuxOptions", "SecurityContext.SELinuxOptions"), ("runAsUser", "SecurityContext.RunAsUser")];

fn check(request: &Request, pod: &Value, _: &mut Notes) -> Outcome {
    let of_pod = OF_POD.map(|field| (Pointer::new("/spec"), field));
    let of_containers =
        containers(&pod["spec"]).flat_map(|container| OF_CONTAINER.map(|field| (container.pointer(), field)));
    let faults = of_pod.into_iter().chain(of_containers).filter_map(|(holder, (field, server_name))| {
        let path = holder.key("securityContext").key(field);
        path.find(pod)?;
        let finding = objection(format!("this cluster lets no pod set {field}")).at(path, "").help("Remove the field.");
        Some((format!("{server_name} is forbidden"), finding))
    });
    forbid_first(request, pod, faults)
}
