//! The pod sets of each kind's Workload (`PodSets`, pkg/controller/jobs).

use podfate_data::{Pointer, Quantity, Text, Value, map};

use super::integration::{Integration, Shape};
use super::names::MIN_PARALLELISM;

/// Pods from one template, which get the same flavors.
#[derive(Clone)]
pub(super) struct PodSet {
    pub(super) name: Text,
    /// The template as Kueue counts it.
    pub(super) template: Value,
    /// The template's path in the object.
    pub(super) path: Pointer,
    pub(super) count: i64,
    /// The fewest pods with which it may be admitted, if that is fewer than all.
    pub(super) min_count: Option<i64>,
}

impl PodSet {
    pub(super) fn new(name: &str, object: &Value, path: &str, count: i64) -> PodSet {
        let path = Pointer::new(path);
        let template = path.find(object).cloned().unwrap_or_default();
        PodSet { name: name.to_lowercase().into(), template, path, count: count.max(0), min_count: None }
    }

    pub(super) fn spec(&self) -> &Value {
        &self.template["spec"]
    }

    /// The path in the object of a field of the template.
    pub(super) fn path_of(&self, field: &str) -> Pointer {
        self.path.clone().join(&field.into())
    }

    pub(super) fn annotation_path(&self, key: &str) -> Pointer {
        self.path_of("/metadata/annotations").key(key)
    }
}

/// The pod sets that `object` itself shows. A TrainJob's are those of its JobSet.
pub(super) fn of(integration: &Integration, object: &Value) -> Vec<PodSet> {
    let spec = &object["spec"];
    match integration.shape {
        Shape::Job => {
            let min_count = object.annotations()[MIN_PARALLELISM].str().parse().ok();
            vec![PodSet { min_count, ..PodSet::new("main", object, "/spec/template", pods_of_job(spec)) }]
        }
        Shape::JobSet => of_job_set(object),
        Shape::Replicas(field, types) => {
            let given = types.iter().filter(|name| !spec[field][**name].is_null());
            let set = |name: &&str| {
                PodSet::new(
                    name,
                    object,
                    &format!("/spec/{field}/{name}/template"),
                    or_one(&spec[field][*name]["replicas"]),
                )
            };
            given.map(set).collect()
        }
        Shape::Ray(path) => of_ray(object, path),
        Shape::Pod => vec![PodSet::new("main", object, "", 1)],
        Shape::Deployment => vec![PodSet::new("main", object, "/spec/template", 1)],
        Shape::StatefulSet => vec![PodSet::new("main", object, "/spec/template", or_one(&spec["replicas"]))],
        Shape::LeaderWorkerSet => {
            let (group, workers) = (&spec["leaderWorkerTemplate"], "/spec/leaderWorkerTemplate/workerTemplate");
            let size = or_one(&group["size"]);
            if group["leaderTemplate"].is_null() {
                return vec![PodSet::new("main", object, workers, size)];
            }
            let leader = PodSet::new("leader", object, "/spec/leaderWorkerTemplate/leaderTemplate", 1);
            vec![leader, PodSet::new("worker", object, workers, size.saturating_sub(1))]
        }
        Shape::TrainJob | Shape::Opaque => Vec::new(),
    }
}

pub(super) fn or_one(count: &Value) -> i64 {
    count.as_int().unwrap_or(1)
}

fn pods_of_job(spec: &Value) -> i64 {
    or_one(&spec["parallelism"]).min(spec["completions"].as_int().unwrap_or(i64::MAX))
}

pub(super) fn of_job_set(job_set: &Value) -> Vec<PodSet> {
    let set = |(index, job): (usize, &Value)| {
        let count = or_one(&job["replicas"]).saturating_mul(pods_of_job(&job["template"]["spec"]));
        PodSet::new(job["name"].str(), job_set, &format!("/spec/replicatedJobs/{index}/template/spec/template"), count)
    };
    job_set["spec"]["replicatedJobs"].items().iter().enumerate().map(set).collect()
}

/// The head is counted with the containers that KubeRay adds to it (`BuildPodSets`, pkg/controller/jobs/raycluster).
fn of_ray(object: &Value, path: &str) -> Vec<PodSet> {
    let Some(cluster) = Pointer::new(path).find(object).filter(|cluster| !cluster.is_null()) else { return Vec::new() };
    let mut head = PodSet::new("head", object, &format!("{path}/headGroupSpec/template"), 1);
    let image = head.spec()["containers"][0]["image"].clone();
    let containers = head.template.entry("spec").entry("containers");
    let cleans_redis = cluster.has("gcsFaultToleranceOptions")
        || object.annotations()["ray.io/ft-enabled"].str().eq_ignore_ascii_case("true");
    if let Some(ray) = containers.items_mut().first_mut().filter(|_| cleans_redis) {
        let requests = ray.entry("resources").entry("requests");
        for (resource, least) in amounts("200m", "256Mi").entries() {
            if Quantity::of(&requests[resource.as_str()]) < Quantity::of(least) {
                requests.set(resource, least);
            }
        }
    }
    if cluster["enableInTreeAutoscaling"].is_true() {
        let default = map! { "limits" => amounts("500m", "512Mi"), "requests" => amounts("500m", "512Mi") };
        let resources = cluster["autoscalerOptions"].get("resources").cloned().unwrap_or(default);
        containers.push(map! { "name" => "autoscaler", "resources" => resources });
    }
    let resources = map! { "limits" => amounts("1", "1Gi"), "requests" => amounts("500m", "200Mi") };
    let submitter = map! { "image" => image, "name" => "ray-job-submitter", "resources" => resources };
    let mode = (object["kind"] == "RayJob").then(|| object["spec"]["submissionMode"].as_str().unwrap_or("K8sJobMode"));
    if mode == Some("SidecarMode") {
        containers.push(&submitter);
    }
    let workers = cluster["workerGroupSpecs"].items().iter().enumerate().map(|(index, group)| {
        let count = or_one(&group["replicas"]).saturating_mul(group["numOfHosts"].int().max(1));
        PodSet::new(group["groupName"].str(), object, &format!("{path}/workerGroupSpecs/{index}/template"), count)
    });
    let submitter = (mode == Some("K8sJobMode")).then(|| {
        let mut set = PodSet::new("submitter", object, "/spec/submitterPodTemplate", 1);
        if set.template.is_null() {
            set.template = map! { "spec" => map! { "containers" => vec![submitter], "restartPolicy" => "Never" } };
        }
        set
    });
    std::iter::once(head).chain(workers).chain(submitter).collect()
}

fn amounts(cpu: &str, memory: &str) -> Value {
    map! { "cpu" => cpu, "memory" => memory }
}
