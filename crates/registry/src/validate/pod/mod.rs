//! Pods and pod templates (`ValidatePodCreate`, `ValidatePodSpec` and `ValidatePodTemplateSpec`,
//! pkg/apis/core/validation/validation.go).

pub mod affinity;
mod annotations;
mod container;
mod env;
mod mounts;
mod network;
mod os;
mod probe;
mod profiles;
pub mod resources;
pub mod scheduling;
mod security;
mod update;

use podfate_data::Value;

pub use self::container::PULL_POLICIES;
pub use self::env::{field_reference, resource_reference};
pub use self::security::user_id;
pub use self::update::forbidden_pod_changes;
use super::{metadata, volume};
use crate::field::Field;
use crate::gates;
use crate::names::Syntax;

pub fn pod(pod: &Field, old: Option<&Value>) {
    let (pod_spec, notes) = (pod.at("spec"), pod.down("metadata.annotations"));
    annotations::annotations(&notes, &pod_spec);
    spec(&pod_spec, Some(pod.value));
    tokens_have_an_account(&pod_spec);
    for list in ["containers", "initContainers"] {
        pod_spec.for_each(list, container::trimmed_image);
    }
    if old.is_some() {
        return;
    }
    pod_spec.at("ephemeralContainers").unwanted("cannot be set on create");
    if pod_spec.has("schedulingGates") {
        pod_spec.at("nodeName").unwanted("cannot be set until all schedulingGates have been cleared");
    }
    profiles::agree_with_annotations(&pod_spec, &notes);
}

pub fn pod_update(pod: &Field, old: &Value) {
    annotations::update(&pod.down("metadata.annotations"), old.annotations());
    update::update(pod, old);
}

pub fn template(template: &Field) {
    template_metadata(template);
    let template_spec = template.at("spec");
    spec(&template_spec, None);
    profiles::agree_with_annotations(&template_spec, template.annotations());
    template_spec.at("ephemeralContainers").unwanted("ephemeral containers not allowed in pod template");
}

pub fn template_metadata(template: &Field) {
    let fields = template.at("metadata").unshown();
    metadata::labels(&fields.at("labels"));
    metadata::annotations(&fields.at("annotations"));
    annotations::annotations(&fields.at("annotations"), &template["spec"]);
}

/// `pod` is the Pod that holds the spec, or `None` for a template.
fn spec(spec: &Field, pod: Option<&Value>) {
    let volumes = volume::volumes(&spec.at("volumes"), pod.map_or("", Value::name));
    let claims = spec.at("resourceClaims");
    if pod.is_some_and(|pod| pod.annotations().has(annotations::MIRROR)) && spec.since(34) {
        claims.shown_alone("[]").unwanted("static pods do not support resource claims");
    } else {
        resources::pod_claims(&claims);
    }
    container::containers(spec, &volumes);
    if spec.enabled(gates::POD_LEVEL_RESOURCES) {
        resources::pod_level(spec);
    }
    network::host_network_ports(spec, pod.is_some());
    spec.at("restartPolicy").needs_one_of(&["Always", "OnFailure", "Never"]);
    spec.at("dnsPolicy").needs_one_of(&["ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"]);
    metadata::labels(&spec.at("nodeSelector"));
    security::pod(spec);
    spec.with("affinity", affinity::affinity);
    network::dns(spec);
    for gate in spec.at("readinessGates").each() {
        gate.at("conditionType").is(Syntax::QualifiedName);
    }
    scheduling::gates(&spec.at("schedulingGates"));
    scheduling::spread(&spec.at("topologySpreadConstraints"));
    os::host_process(spec);
    security::user_namespace(spec);
    network::hostname_override(spec);
    spec.at("serviceAccountName").may_be(Syntax::DnsSubdomain);
    spec.at("nodeName").may_be(Syntax::DnsSubdomain);
    spec.at("activeDeadlineSeconds").within(1..=i32::MAX.into());
    spec.at("hostname").may_be(Syntax::DnsLabel);
    spec.at("subdomain").may_be(Syntax::DnsLabel);
    spec.for_each("tolerations", scheduling::toleration);
    spec.for_each("hostAliases", network::host_alias);
    spec.at("priorityClassName").may_be(Syntax::DnsSubdomain);
    spec.at("runtimeClassName").may_be(Syntax::DnsSubdomain);
    spec.with("preemptionPolicy", |policy| policy.needs_one_of(&["PreemptLowerPriority", "Never"]));
    spec.with("overhead", resources::overhead);
    os::os(spec);
    scheduling::group(spec);
    env::file_volumes(spec);
}

fn tokens_have_an_account(spec: &Field) {
    if spec.has("serviceAccountName") {
        return;
    }
    spec.for_each("volumes", |volume| {
        volume.at("projected").for_each("sources", |source| {
            source.at("serviceAccountToken").unwanted("must not be specified when serviceAccountName is not set");
        });
    });
}
