//! StatefulSets.

use std::ops::Range;

use podfate_data::{GroupKind, Text, Value, map};

use super::{Child, Idle, pod_of, revision, set_label};
use crate::Cluster;

const CONTROLLER: &str = "statefulset-controller";
const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");

/// The claims that do not exist yet, of the first pod or the first that an update from `old` adds, and then a pod.
pub(super) fn claims_and_pod(cluster: &Cluster, set: &Value, old: Option<&Value>) -> Vec<Child> {
    let spec = &set["spec"];
    let added = old.and_then(|old| first_added(set, old));
    // A new template reaches the present pods too, which their volumes may hold in place.
    let only_grows = old.is_some_and(|old| old["spec"]["template"] == spec["template"]);
    let ordinal = added.filter(|_| only_grows).unwrap_or(ordinals(set).start);
    let name = pod_name(set, ordinal);
    let mut pod = pod_of(set, &spec["template"]);
    pod.entry("metadata").set("name", &name);
    set_label(&mut pod, "controller-revision-hash", format!("{}-{}", set.name(), revision(set)));
    set_label(&mut pod, "statefulset.kubernetes.io/pod-name", &name);
    if cluster.release().since(28) {
        set_label(&mut pod, "apps.kubernetes.io/pod-index", ordinal.to_string());
    }
    pod.entry("spec").set("hostname", &name);
    pod.entry("spec").set("subdomain", &spec["serviceName"]);

    let templates = spec["volumeClaimTemplates"].items();
    let claims: Vec<_> = templates.iter().map(|template| claim(set, template, &name)).collect();
    let claimed = templates.iter().zip(&claims).map(|(template, claim)| {
        map! { "name" => template.name(), "persistentVolumeClaim" => map! { "claimName" => claim.name() } }
    });
    let own = spec["template"]["spec"]["volumes"].items().iter();
    let own = own.filter(|volume| templates.iter().all(|template| volume["name"] != template.name()));
    pod.entry("spec").set("volumes", claimed.chain(own.cloned()).collect::<Value>());

    let count = spec["replicas"].int();
    let idle = Idle::when(count <= 0, "it has no replicas", "/spec/replicas");
    let child = |object, source: &str| Child { count, idle: idle.clone(), ..Child::new(object, CONTROLLER, source) };
    let is_missing = |claim: &Value| cluster.get(&CLAIM, set.namespace(), claim.name()).present().is_none();
    let claims = templates.iter().zip(claims).enumerate().filter_map(|(index, (template, own))| {
        let further = added.map(|ordinal| claim(set, template, &pod_name(set, ordinal)));
        let missing = [own].into_iter().chain(further).find(is_missing)?;
        Some(child(missing, &format!("/spec/volumeClaimTemplates/{index}")))
    });
    claims.chain([child(pod, "/spec/template")]).collect()
}

/// The lowest ordinal that `set` has and `old` has not.
pub(super) fn first_added(set: &Value, old: &Value) -> Option<i64> {
    let (wanted, present) = (ordinals(set), ordinals(old));
    [wanted.start, present.end].into_iter().find(|ordinal| wanted.contains(ordinal) && !present.contains(ordinal))
}

fn ordinals(set: &Value) -> Range<i64> {
    let start = set["spec"]["ordinals"]["start"].int();
    start..start.saturating_add(set["spec"]["replicas"].int())
}

fn pod_name(set: &Value, ordinal: i64) -> Text {
    format!("{}-{ordinal}", set.name()).into()
}

fn claim(set: &Value, template: &Value, pod: &str) -> Value {
    let mut claim = map! {
        "apiVersion" => "v1",
        "kind" => "PersistentVolumeClaim",
        "metadata" => &template["metadata"],
        "spec" => &template["spec"],
    };
    claim.entry("metadata").set("name", format!("{}-{pod}", template.name()));
    claim.entry("metadata").set("namespace", set.namespace());
    for (key, value) in set["spec"]["selector"]["matchLabels"].entries() {
        set_label(&mut claim, key, value);
    }
    claim
}
