//! StatefulSets.

use podfate_data::{GroupKind, Text, Value, map};

use super::{Child, Idle, pod_of, revision, set_label};
use crate::Cluster;

const CONTROLLER: &str = "statefulset-controller";
const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");

/// The claims of the first pod that do not exist yet, and then that pod.
pub(super) fn claims_and_pod(cluster: &Cluster, set: &Value) -> Vec<Child> {
    let spec = &set["spec"];
    let ordinal = spec["ordinals"]["start"].int();
    let name = Text::from(format!("{}-{ordinal}", set.name()));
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
    let missing = claims.into_iter().enumerate();
    let missing = missing.filter(|(_, claim)| cluster.get(&CLAIM, set.namespace(), claim.name()).present().is_none());
    let claims = missing.map(|(index, claim)| child(claim, &format!("/spec/volumeClaimTemplates/{index}")));
    claims.chain([child(pod, "/spec/template")]).collect()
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
