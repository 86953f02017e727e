//! What Kueue's validating webhooks refuse in a job or pod (`ValidateCreate`, pkg/controller/jobs and jobframework).

use podfate_admission::stage::Request;
use podfate_data::go::Quoted;
use podfate_data::{Gvk, Pointer, ServerVersion, Value};
use podfate_registry::names::Syntax;

use super::defaults::is_elastic;
use super::{topology, update};
use crate::kueue::config::Config;
use crate::kueue::field::{Fault, integer};
use crate::kueue::integration::{Integration, Shape};
use crate::kueue::names::*;
use crate::kueue::pod_sets::{self, PodSet, or_one};

/// `MaxPodSets`, pkg/controller/jobframework.
const MOST_POD_SETS: usize = 18;

pub(super) fn faults(config: &Config, request: &Request, integration: &Integration, job: &Value) -> Vec<Fault> {
    if integration.shape == Shape::Pod && !addresses_kueue(job) && !request.old.is_some_and(addresses_kueue) {
        return Vec::new();
    }
    let (release, sets, shape) = (request.cluster.release(), pod_sets::of(integration, job), integration.shape);
    let is_managed = config.manages_unlabelled() || !job.labels()[QUEUE_NAME].is_empty();
    let parent = job["spec"]["template"].annotations()[SUSPENDING_PARENT].as_str();
    if shape == Shape::StatefulSet && parent.is_some_and(|parent| parent != integration.framework) {
        return Vec::new();
    }
    let mut faults = Vec::new();
    match shape {
        Shape::Ray(path) if is_managed => ray(config, job, (path, &sets), &mut faults),
        Shape::Opaque if is_managed && integration.kind == "SparkApplication" => spark(job, &mut faults),
        _ => {}
    }
    faults.extend(Fault::syntax(label_path(QUEUE_NAME), &job.labels()[QUEUE_NAME], Syntax::DnsSubdomain, release));
    if !integration.gates_pods() || shape == Shape::Pod {
        let (prebuilt, path) = identifier(job, PREBUILT);
        faults.extend(Fault::syntax(path, prebuilt, Syntax::DnsSubdomain, release));
        faults.extend(time_limit(job));
    }
    if is_elastic(config, job) && !matches!(shape, Shape::Job | Shape::Ray(_)) {
        let gvk = Gvk::of(job);
        let name = format!("{}/{}, Kind={}", gvk.group, gvk.version, gvk.kind);
        faults.push(Fault::forbidden(
            annotation_path(ELASTIC),
            format!("elastic job is not supported for {}", Quoted(&name)),
        ));
    }
    gates(job, &mut faults);
    match (shape, sets.first()) {
        (Shape::Job, Some(set)) => batch_job(config, job, request.old, set, &mut faults),
        (Shape::Pod, _) => pod(job, release, &mut faults),
        _ => {}
    }
    if shape == Shape::Pod || config.is_topology_aware() && !matches!(shape, Shape::Deployment | Shape::StatefulSet) {
        faults.extend(topology::faults(shape, &sets, release));
    }
    if let Some(old) = request.old {
        update::faults(config, request, integration, (job, old), &mut faults);
    }
    faults
}

/// Every rule for a pod is about one of Kueue's labels or annotations, and none about those that admission adds.
fn addresses_kueue(pod: &Value) -> bool {
    let mut keys = pod.labels().entries().iter().chain(pod.annotations().entries()).map(|(key, _)| key.as_str());
    keys.any(|key| key.starts_with(GROUP) && !matches!(key, POD_SET | LOCAL_QUEUE_NAME | CLUSTER_QUEUE_NAME))
}

fn time_limit(job: &Value) -> Option<Fault> {
    let (text, path) = (job.labels()[MAX_EXEC_TIME].as_str()?, label_path(MAX_EXEC_TIME));
    match integer(text) {
        Ok(seconds) => (seconds <= 0).then(|| Fault::invalid(path, seconds, "should be greater than 0")),
        Err(why) => Some(Fault::invalid(path, text, why)),
    }
}

fn gates(job: &Value, faults: &mut Vec<Fault>) {
    let Some(list) = job.annotations()[GATED_BY].as_str().filter(|list| !list.is_empty()) else { return };
    let (path, mut seen) = (annotation_path(GATED_BY), std::collections::HashSet::new());
    for gate in list.split(',').map(str::trim) {
        let has_domain =
            gate.split_once('/').is_some_and(|(domain, rest)| Syntax::DnsSubdomain.accepts(domain) && !rest.is_empty());
        faults.extend(match gate {
            "" => Some(Fault::invalid(path, list, "cannot contain empty gate names")),
            _ if !seen.insert(gate) => Some(Fault::invalid(path, list, format!("duplicate gate name: {gate}"))),
            _ if !has_domain => {
                Some(Fault::invalid(path, gate, "must be a domain-prefixed path (such as \"acme.io/foo\")"))
            }
            _ => None,
        });
    }
}

fn batch_job(config: &Config, job: &Value, old: Option<&Value>, set: &PodSet, faults: &mut Vec<Fault>) {
    let (spec, least) = (&job["spec"], &job.annotations()[MIN_PARALLELISM]);
    if let Some(text) = least.as_str().filter(|_| old.is_none_or(|old| old.annotations()[MIN_PARALLELISM] != *least)) {
        let path = || annotation_path(MIN_PARALLELISM);
        faults.extend(match integer(text) {
            Ok(least) if (1..set.count).contains(&least) => None,
            Ok(least) => Some(Fault::invalid(path(), least, format!("should be between 0 and {}", set.count - 1))),
            Err(why) => Some(Fault::invalid(path(), text, why)),
        });
        if is_elastic(config, job) {
            faults.push(Fault::invalid(path(), text, "partial admission and elastic job cannot be used together"));
        }
    }
    if let Some(text) = job.annotations()[COMPLETIONS_EQUAL_PARALLELISM].as_str() {
        let path = annotation_path(COMPLETIONS_EQUAL_PARALLELISM);
        match boolean(text) {
            None => faults.push(Fault::invalid(
                path,
                text,
                format!("strconv.ParseBool: parsing {}: invalid syntax", Quoted(text)),
            )),
            Some(true) => {
                if spec["completionMode"] != "Indexed" {
                    faults.push(Fault::invalid(path, text, "should not be enabled for NonIndexed jobs"));
                }
                if or_one(&spec["parallelism"]) != or_one(&spec["completions"]) {
                    let why = format!(
                        "should be equal to parallelism when {COMPLETIONS_EQUAL_PARALLELISM} annotation is true"
                    );
                    faults.push(Fault::invalid("/spec/completions", &spec["completions"], why));
                }
            }
            Some(false) => {}
        }
    }
    let mut levels = [(REQUIRED_TOPOLOGY, "required"), (PREFERRED_TOPOLOGY, "preferred")].into_iter();
    if let Some((key, how)) = levels.find(|(key, _)| set.template.annotations().has(key) && is_elastic(config, job)) {
        faults.push(Fault::forbidden(
            set.annotation_path(key),
            format!("{how} topology is not supported with elastic jobs"),
        ));
    }
}

fn pod(pod: &Value, release: &ServerVersion, faults: &mut Vec<Fault>) {
    if pod.labels().get(MANAGED).is_some_and(|value| *value != "true") {
        faults.push(Fault::forbidden(label_path(MANAGED), "managed label value can only be 'true'"));
    }
    let ((group, group_at), size_at) = (identifier(pod, POD_GROUP), annotation_path(POD_GROUP_SIZE));
    let holder = if pod.annotations()[POD_GROUP].is_empty() { "label" } else { "annotation" };
    let both = || format!("both the '{POD_GROUP_SIZE}' annotation and the '{POD_GROUP}' {holder} should be set");
    if !group.is_empty() {
        faults.extend(Fault::syntax(group_at, group, Syntax::DnsSubdomain, release));
    }
    faults.extend(match (group.is_empty(), pod.annotations()[POD_GROUP_SIZE].as_str()) {
        (true, None) => None,
        (true, Some(_)) => Some(Fault::required(group_at, both())),
        (false, None) => Some(Fault::required(size_at, both())),
        (false, Some(size)) => {
            let too_small = || format!("incorrect annotation value '{POD_GROUP_SIZE}={size}': group total count should be greater than zero");
            integer(size).map_or_else(Some, |size| (size < 1).then(too_small)).map(|why| Fault::invalid(size_at, size, why))
        }
    });
    let (prebuilt, prebuilt_at) = identifier(pod, PREBUILT);
    if !group.is_empty() && !prebuilt.is_empty() && prebuilt != group {
        faults.push(Fault::invalid(prebuilt_at, prebuilt, "prebuilt workload and pod group should be equal"));
    }
}

fn ray(config: &Config, job: &Value, (path, sets): (&str, &[PodSet]), faults: &mut Vec<Fault>) {
    let (spec, path) = (&job["spec"], Pointer::new(path));
    let cluster = path.find(job).unwrap_or(Value::null());
    if job["kind"] == "RayJob" {
        match (spec["clusterSelector"].is_empty(), cluster.is_null()) {
            (false, true) => return,
            (false, false) => {
                let why = "a kueue managed job should not use an existing cluster";
                return faults.push(Fault::invalid("/spec/clusterSelector", &spec["clusterSelector"], why));
            }
            (true, true) => {
                let why = "rayClusterSpec is required for Kueue-managed jobs that don't use clusterSelector";
                return faults.push(Fault::required(path, why));
            }
            (true, false) if spec["shutdownAfterJobFinishes"].is_true() => {}
            (true, false) => {
                let why = "a kueue managed job should delete the cluster after finishing";
                faults.push(Fault::invalid("/spec/shutdownAfterJobFinishes", false, why));
            }
        }
    }
    if cluster["enableInTreeAutoscaling"].is_true() && !is_elastic(config, job) {
        let why = match job["kind"].str() {
            "RayCluster" => format!(
                "a kueue-managed RayCluster can use autoscaling only as an elastic job: enable the \
                 ElasticJobsViaWorkloadSlices feature gate and set the \"{ELASTIC}\": \"true\" annotation"
            ),
            _ => "a kueue managed job should only use autoscaling when workload slicing is enabled".to_owned(),
        };
        faults.push(Fault::invalid(path.clone().key("enableInTreeAutoscaling"), true, why));
    }
    let (groups, count) = (path.key("workerGroupSpecs"), sets.iter().filter(|set| set.name != "submitter").count());
    if count > MOST_POD_SETS {
        faults.push(Fault::new(groups.clone(), format!("Too many: {count}: must have at most {MOST_POD_SETS} items")));
    }
    for (index, _) in cluster["workerGroupSpecs"].items().iter().enumerate().filter(|(_, it)| it["groupName"] == "head")
    {
        faults.push(Fault::forbidden(
            groups.clone().index(index).key("groupName"),
            "\"head\" is reserved for the head group",
        ));
    }
}

fn spark(job: &Value, faults: &mut Vec<Fault>) {
    if job["spec"]["mode"] != "cluster" {
        faults.push(Fault::invalid(
            "/spec/mode",
            job["spec"]["mode"].str(),
            "only Cluster mode is supported for a kueue managed job",
        ));
    }
}
