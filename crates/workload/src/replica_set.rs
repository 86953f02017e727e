//! Deployments, ReplicaSets and ReplicationControllers (k8s.io/kubernetes/pkg/controller/deployment and replicaset).

use podfate_data::{Value, map};

use crate::child::{Child, Idle, owned, pod_of, revision, set_annotation, set_label};

const HASH_LABEL: &str = "pod-template-hash";
/// The Deployment controller cuts the name to this, so that the ReplicaSet's `NAME-HASH` fits 253 characters.
const LONGEST_STEM: usize = 242;

pub(crate) fn of_deployment(deployment: &Value) -> Child {
    let (spec, hash, name) = (&deployment["spec"], revision(deployment), deployment.name());
    let (mut template, mut selector) = (spec["template"].clone(), spec["selector"].clone());
    set_label(&mut template, HASH_LABEL, &hash);
    selector.entry("matchLabels").set(HASH_LABEL, &hash);

    let mut annotations = deployment.annotations().clone();
    annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
    let mut content = map! { "replicas" => &spec["replicas"], "selector" => selector, "template" => &template };
    if spec.has("minReadySeconds") {
        content.set("minReadySeconds", &spec["minReadySeconds"]);
    }
    let metadata = map! { "labels" => template.labels(), "annotations" => annotations };
    let mut set = owned("apps/v1", "ReplicaSet", deployment, &map! { "metadata" => metadata, "spec" => content });
    set.entry("metadata").set("name", format!("{}-{hash}", &name[..name.floor_char_boundary(LONGEST_STEM)]));
    set_annotation(&mut set, "deployment.kubernetes.io/revision", "1");
    set_annotation(&mut set, "deployment.kubernetes.io/desired-replicas", spec["replicas"].to_string());

    let idle = Idle::when(spec["paused"].is_true(), "it is paused", "/spec/paused");
    Child { idle, ..Child::new(set, "deployment-controller", "") }
}

pub(crate) fn pod(set: &Value, controller: &str) -> Child {
    let count = set["spec"]["replicas"].int();
    let idle = Idle::when(count <= 0, "it has no replicas", "/spec/replicas");
    Child { count, idle, ..Child::new(pod_of(set, &set["spec"]["template"]), controller, "/spec/template") }
}
