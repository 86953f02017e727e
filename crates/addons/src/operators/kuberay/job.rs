//! What a RayJob has: its RayCluster, and what submits the job to that (rayjob_controller.go, and common/job.go).

use podfate_cluster::key;
use podfate_data::{GroupKind, Gvk, Pointer, Value, map};
use podfate_finding::Finding;
use podfate_workload::child::set_label;
use podfate_workload::{Child, Reconciled};

use super::cluster::head_service;
use super::{
    CLUSTER, CREATOR, ORIGIN_KIND, ORIGIN_NAME, cluster_of, new_name, owner_rules, pod, ray_container, running,
};
use crate::operators::{Review, children, stand_ins};

const RAY_CLUSTER: GroupKind = GroupKind::new("ray.io", "RayCluster");

pub(super) fn reconcile(review: &mut Review, job: &Value) -> Reconciled {
    owner_rules::job(review, job);
    let (spec, mode) = (&job["spec"], job["spec"]["submissionMode"].as_str().unwrap_or("K8sJobMode"));
    let (mut reconciled, mut cluster_spec) = (Reconciled::default(), spec["rayClusterSpec"].clone());
    if let Some(name) = spec["clusterSelector"][CLUSTER].as_str() {
        match review.cluster.get(&RAY_CLUSTER, job.namespace(), name).present() {
            Some(cluster) => cluster_spec = cluster["spec"].clone(),
            None => {
                let statement = format!("RayCluster {}/{name} exists", job.namespace());
                review.add(Finding::assumption(key(&RAY_CLUSTER, job.namespace(), name), statement));
            }
        }
    } else if spec.has("rayClusterSpec") {
        let (name, pod_labels) = running(review.cluster, job);
        let name = name.unwrap_or_else(|| new_name(job));
        let mut cluster = cluster_of(job, "rayClusterSpec", &name);
        if mode == "SidecarMode" {
            let head = cluster.object.entry("spec").entry("headGroupSpec").entry("template").entry("spec");
            let mut container = submitter(&cluster_spec);
            stand_ins::variables(&mut container);
            head.entry("containers").push(container);
            head.set("restartPolicy", "Never");
        }
        let (own, path) = (format!("{}-head-svc", job.name()), "/spec/rayClusterSpec/headGroupSpec");
        let service = head_service(review, job, (&own, &name), &cluster_spec, path).filter(|_| review.old.is_none());
        reconciled = Reconciled { pod_labels, ..Vec::from_iter([cluster].into_iter().chain(service)).into() };
    }
    if mode == "K8sJobMode" {
        let usual =
            || map! { "spec" => map! { "containers" => vec![submitter(&cluster_spec)], "restartPolicy" => "Never" } };
        let mut made = children::job(job.name(), job, spec.get("submitterPodTemplate").cloned().unwrap_or_else(usual));
        let containers = made.entry("spec").entry("template").entry("spec").items_of_mut("containers");
        if let Some(first) = containers.first_mut() {
            stand_ins::values(first, "PYTHONUNBUFFERED RAY_DASHBOARD_ADDRESS RAY_JOB_SUBMISSION_ID");
            if first["command"].is_empty() {
                stand_ins::words(first, &["args", "command"]);
            }
        }
        made.entry("spec").set("backoffLimit", spec["submitterConfig"]["backoffLimit"].as_int().unwrap_or(2));
        set_label(&mut made, "app.kubernetes.io/created-by", "kuberay-operator");
        set_label(&mut made, ORIGIN_KIND, "RayJob");
        set_label(&mut made, ORIGIN_NAME, job.name());
        let source = "/spec/submitterPodTemplate";
        reconciled.children.push(Child::of_operator(made, CREATOR, source).taking("/spec/template", source));
    }
    reconciled
}

/// The place and content of the pod template that the operator supplies for `workload`, if `path` lies in it. An edit
/// there must start from it, since a template in the manifest replaces it whole.
pub fn implied_template(workload: &Value, path: &Pointer) -> Option<(Pointer, Value)> {
    let (place, spec) = (Pointer::new("/spec/submitterPodTemplate"), &workload["spec"]);
    if !path.is_within(&place) || !Gvk::of(workload).is("ray.io", "RayJob") || spec.has("submitterPodTemplate") {
        return None;
    }
    let mut container = submitter(spec.get("rayClusterSpec")?);
    // The operator gives its command to a submitter that has none.
    ["command", "args"].iter().for_each(|field| _ = container.remove(field));
    Some((place, map! { "spec" => map! { "containers" => vec![container], "restartPolicy" => "Never" } }))
}

/// `GetDefaultSubmitterContainer`. It has the head's image, and no security context.
fn submitter(cluster_spec: &Value) -> Value {
    let mut container = pod::script("ray-job-submitter", "ray job submit");
    container
        .set("image", ray_container(&cluster_spec["headGroupSpec"])["image"].as_str().unwrap_or("rayproject/ray:2"));
    container.set("resources", children::resources(("500m", "200Mi"), ("1", "1Gi")));
    container
}
