//! Groups running pods by the controller that would recreate them.

use std::collections::BTreeMap;

use podfate_cluster::{Cluster, POD};
use podfate_data::pod::{each_container_mut, template_path};
use podfate_data::{Gvk, ObjectKey, Text, Value};

/// Pods from one template.
pub(super) struct Running<'a> {
    /// The top-level owner: a Deployment rather than its ReplicaSet.
    pub(super) owner: (Gvk, ObjectKey),
    /// Their controller as it is stored, or else one of them as it would be sent again.
    pub(super) maker: Value,
    pub(super) pods: Vec<&'a Value>,
}

fn controller(object: &Value) -> Option<(Gvk, ObjectKey)> {
    let reference = podfate_data::pod::controller_of(object)?;
    let gvk = Gvk::of(reference);
    let key =
        ObjectKey { kind: gvk.group_kind(), namespace: object.namespace().into(), name: reference["name"].text() };
    Some((gvk, key))
}

/// The pods in `namespaces`, or in all if that is empty. Static pods are left out, since they bypass admission.
pub(super) fn running<'a>(cluster: &'a Cluster, namespaces: &[Text]) -> Vec<Running<'a>> {
    let counts = |pod: &&Value| {
        (namespaces.is_empty() || namespaces.iter().any(|name| name == pod.namespace()))
            && !podfate_data::pod::is_finished(pod)
            && !pod.annotations().has("kubernetes.io/config.mirror")
    };
    let mut groups = BTreeMap::<_, (Gvk, Vec<&Value>)>::new();
    for pod in cluster.all(&POD).iter().filter(counts) {
        let (gvk, key) = controller(pod).unwrap_or_else(|| (Gvk::of(pod), ObjectKey::of(pod)));
        // An operator may make several sorts of pod for one resource.
        let sort = if template_path(&gvk).is_some() { String::new() } else { shape(pod) };
        groups.entry((key.namespace.clone(), key, sort)).or_insert_with(|| (gvk, Vec::new())).1.push(pod);
    }
    let group = |((_, key, _), (gvk, pods)): ((Text, ObjectKey, String), (Gvk, Vec<&'a Value>))| {
        let is_workload = template_path(&gvk).is_some() && key.kind != POD;
        let stored = cluster.get(&key.kind, &key.namespace, &key.name).present().filter(|_| is_workload);
        let owner = stored.as_ref().and_then(controller).unwrap_or((gvk, key));
        Some(Running { owner, maker: stored.or_else(|| pods.first().map(|pod| sent_again(pod)))?, pods })
    };
    groups.into_iter().filter_map(group).collect()
}

fn shape(pod: &Value) -> String {
    let containers = pod["spec"]["containers"].items().iter();
    containers
        .map(|container| format!("{}{}{}", container["name"], container["image"], container["resources"]))
        .collect()
}

/// `pod` without what the cluster has added to it.
fn sent_again(pod: &Value) -> Value {
    let mut pod = pod.clone();
    pod.remove("status");
    let spec = pod.entry("spec");
    for field in ["nodeName", "priority", "preemptionPolicy", "overhead", "ephemeralContainers"] {
        spec.remove(field);
    }
    let drop_token = |holder: &mut Value, list: &str| {
        if let Some(items) = holder.get_mut(list) {
            items.make_list().retain(|item| !item["name"].str().starts_with("kube-api-access-"));
        }
    };
    drop_token(spec, "volumes");
    each_container_mut(spec, |container| drop_token(container, "volumeMounts"));
    pod
}
