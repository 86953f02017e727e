//! What is left out of a cluster's objects: bulk that no verdict reads, and the values of Secrets and ConfigMaps.

use podfate_addons::{AUTOSCALER_STATUS, CONFIG_MAPS};
use podfate_cluster::{KindInfo, VALUES_LEFT_OUT};
use podfate_data::{Gvk, Map, Selector, Value};
use podfate_engine::kubelet::left_out_value;

use crate::sensitive::{self, Values, is_copy};

/// `object` without bulk, and without its values if it is a Secret.
pub fn trimmed(mut object: Value) -> Value {
    let metadata = object.entry("metadata");
    for field in ["managedFields", "selfLink"] {
        metadata.remove(field);
    }
    if let Some(annotations) = metadata.get_mut("annotations") {
        annotations.make_map().retain(|key, _| !is_copy(key));
    }
    let gvk = Gvk::of(&object);
    // Besides bulk, a policy's status quotes the objects that violate it.
    match KindInfo::find(podfate_engine::kinds(), &gvk.group_kind()).map(|info| info.status_read) {
        None | Some(["*"]) => {}
        Some([]) => _ = object.remove("status"),
        Some(fields) => object.get_mut("status").into_iter().for_each(|status| *status = only(status, fields)),
    }
    match (gvk.group.as_str(), gvk.kind.as_str()) {
        ("", "Secret") => {
            // Some controllers copy the token into an annotation.
            let (values, mut annotations) = (Values::of_secret(&object), object.annotations().clone());
            if !annotations.is_null() {
                values.scrub_all(&mut annotations);
                let annotations = sensitive::Field::Annotations.rewritten(&annotations, |found| Some(found.stand_in()));
                object.entry("metadata").set("annotations", annotations);
            }
            without_data(&mut object);
        }
        ("", "Pod") => object.get_mut("status").into_iter().for_each(trim_pod_status),
        // A node's start-up script often holds credentials.
        ("karpenter.k8s.aws", "EC2NodeClass") => _ = object.entry("spec").remove("userData"),
        ("karpenter.k8s.gcp", "GCENodeClass") => _ = object.entry("spec").remove("metadata"),
        ("eks.amazonaws.com", "NodeClass") => _ = object.entry("spec").remove("advancedNetworking"),
        ("image.openshift.io", "ImageStream") => object.entry("spec").make_map().retain(|key, _| key == "lookupPolicy"),
        ("apiextensions.k8s.io", _) => without_descriptions(object.entry("spec")),
        _ => {}
    }
    object
}

/// A ConfigMap keeps its values only if a policy may read it, if it configures Kyverno, or if it is an autoscaler's report.
/// Kueue's and Istio's keep the settings that are read.
pub fn drop_unread_data(objects: &mut [Value]) {
    let of_kind = |kind: &'static str| objects.iter().filter(move |object| object["kind"] == kind);
    let takes_config_maps = |policy: &&Value| policy["spec"]["paramKind"]["kind"] == "ConfigMap";
    let mut references = Vec::new();
    for (policy_kind, binding_kind) in [
        ("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"),
        ("MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"),
    ] {
        let policies: Vec<_> = of_kind(policy_kind).filter(takes_config_maps).map(Value::name).collect();
        let bindings = of_kind(binding_kind).filter(|binding| policies.contains(&binding["spec"]["policyName"].str()));
        references.extend(
            bindings.map(|binding| binding["spec"]["paramRef"].clone()).filter(|reference| !reference.is_null()),
        );
    }
    let selects = |reference: &Value, map: &Value| {
        let by_labels =
            || Selector::from_value(&reference["selector"]).is_ok_and(|selector| selector.matches(map.labels()));
        (reference["namespace"].is_empty() || reference["namespace"] == map.namespace())
            && if reference["name"].is_empty() { by_labels() } else { reference["name"] == map.name() }
    };
    let is_read_by_kyverno = podfate_addons::kyverno::reads::config_maps(objects);
    for map in objects.iter_mut().filter(|object| object["kind"] == "ConfigMap" && !is_read_by_kyverno(object)) {
        let is_read_whole =
            map.name() == AUTOSCALER_STATUS || references.iter().any(|reference| selects(reference, map));
        if !is_read_whole && !podfate_addons::trim_kueue_config(map) {
            let essentials = podfate_addons::istio::essentials(map);
            without_unread_data(map);
            essentials.into_iter().for_each(|(key, settings)| map.entry("data").set(key, settings.to_string()));
        }
    }
}

/// Empties the values of a ConfigMap, but for those that configure a product which podfate models.
fn without_unread_data(map: &mut Value) {
    let Some(known) = CONFIG_MAPS.iter().find(|known| known.is(map)) else { return without_data(map) };
    map.remove("binaryData");
    let values = map.get_mut("data").into_iter().flat_map(|data| data.make_map().iter_mut());
    values.filter(|(key, _)| !known.reads(key)).for_each(|(_, value)| *value = podfate_cluster::REDACTED.into());
}

/// Empties the values of a ConfigMap or Secret. Its keys stay, since pods name them.
fn without_data(object: &mut Value) {
    let is_secret = object["kind"] == "Secret";
    for field in ["data", "binaryData", "stringData"] {
        let kept = |value: &Value| if field == "data" { left_out_value(is_secret, value.str()) } else { "" };
        if let Some(data) = object.get_mut(field) {
            data.make_map().iter_mut().for_each(|(_, value)| *value = kept(value).into());
            object.entry("metadata").entry("annotations").set(VALUES_LEFT_OUT, "true");
        }
    }
}

/// While a pod is resized, the scheduler counts what its status says that it holds (`PodRequests`,
/// k8s.io/component-helpers/resource/helpers.go). A disruption budget counts the pods that are not ready.
fn trim_pod_status(status: &mut Value) {
    let is_read =
        |it: &Value| it["type"].str().starts_with("PodResize") || it["type"] == "Ready" && it["status"] != "True";
    status.make_map().retain(|field, value| match field.as_str() {
        "containerStatuses" | "initContainerStatuses" => {
            let holds = |container: &&Value| !container["resources"].is_empty() || container.has("allocatedResources");
            let held = value.items().iter().filter(holds);
            *value = held.map(|container| only(container, &["name", "resources", "allocatedResources"])).collect();
            !value.is_empty()
        }
        "conditions" => {
            let conditions = value.items().iter().filter(|condition| is_read(condition));
            *value = conditions.map(|condition| only(condition, &["type", "status", "reason"])).collect();
            !value.is_empty()
        }
        _ => true,
    });
}

fn only(value: &Value, fields: &[&str]) -> Value {
    value.entries().iter().filter(|(key, _)| fields.contains(&key.as_str())).cloned().collect::<Map>().into()
}

fn without_descriptions(schema: &mut Value) {
    if schema.as_map().is_some() {
        // A property that is named `description` holds a map.
        schema.make_map().retain(|key, value| key != "description" || value.as_str().is_none());
        let inner = schema.make_map().iter_mut().filter(|(key, _)| !matches!(key.as_str(), "default" | "enum"));
        inner.for_each(|(_, value)| without_descriptions(value));
    }
    schema.items_mut().iter_mut().for_each(without_descriptions);
}
