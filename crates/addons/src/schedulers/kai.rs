//! The KAI Scheduler (github.com/NVIDIA/KAI-Scheduler v0.13: pkg/podgrouper, pkg/admission, and the capacity policy of
//! pkg/scheduler/plugins/proportion).

use std::sync::OnceLock;

use podfate_cluster::{Cluster, KindInfo, Lookup, POD, PodSet, Role};
use podfate_data::{GroupKind, Gvk, Pointer, Quantity, QuantityFormat, Text, Value, pod};
use podfate_finding::{Finding, Place};
use podfate_workload::{Candidate, Decision, Queue, Quota};

use super::limits::{self, Asked, Demand, Holder, Limit};
use crate::addon::{Addon, Extensions};
use crate::config_maps::Followed;

const SCHEDULER: &str = "kai-scheduler";
const QUEUE: GroupKind = GroupKind::new("scheduling.run.ai", "Queue");
const POD_GROUP: GroupKind = GroupKind::new("scheduling.run.ai", "PodGroup");
const PRIORITY_CLASS: GroupKind = GroupKind::new("scheduling.k8s.io", "PriorityClass");
const QUEUE_LABEL: &str = "kai.scheduler/queue";
const PREEMPTIBILITY: &str = "kai.scheduler/preemptibility";
const GPU: &str = "nvidia.com/gpu";
/// From this priority on a workload is never evicted, and so must stay within its queue's quota.
const NOT_PREEMPTIBLE: i64 = 100;
/// The classes that KAI installs.
const CLASSES: [(&str, i64); 4] = [("train", 50), ("build-preemptible", 75), ("build", 100), ("inference", 125)];
/// Each resource's field in a queue, and the billionths in that field's unit: millicores, megabytes and GPUs.
const RESOURCES: [(&str, &str, f64); 3] = [("cpu", "cpu", 1e6), ("memory", "memory", 1e15), (GPU, "gpu", 1e9)];
/// The labels and annotations by which KAI chooses nodes in ways of its own.
const OWN_PLACEMENT: [&str; 5] = [
    "gpu-fraction",
    "gpu-memory",
    "kai.scheduler/node-pool",
    "kai.scheduler/segment-topology-required-placement",
    "kai.scheduler/topology-required-placement",
];

static KINDS: [KindInfo; 2] = [
    KindInfo::cluster("scheduling.run.ai", "Queue", Role::Setting, &[])
        .with_status(&["allocated", "allocatedNonPreemptible"]),
    KindInfo::namespaced("scheduling.run.ai", "PodGroup", Role::Capacity, &[]),
];

#[derive(Default)]
pub(crate) struct Kai {
    /// Each with whether it may be evicted.
    holders: OnceLock<Vec<(Holder, bool)>>,
}

impl Addon for Kai {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        if limits::is_installed(cluster, &QUEUE, "queues.scheduling.run.ai") {
            into.queues.push(Box::new(Kai::default()));
        }
    }
}

impl Queue for Kai {
    fn admit(&self, candidate: &Candidate, pods: &[PodSet]) -> Option<Decision> {
        let pods = Vec::from_iter(pods.iter().filter(|set| self.schedules(&set.pod)).cloned());
        let (cluster, object, pod) = (candidate.cluster, candidate.object, &pods.first()?.pod);
        let group = group_of(cluster, pod);
        let template = pod::template_path(&Gvk::of(object)).filter(|_| !object.labels().has(QUEUE_LABEL));
        let path = Pointer::new(template.unwrap_or_default()).key("metadata").key("labels").key(QUEUE_LABEL);
        let queue = group.as_ref().map_or_else(|| queue_of(object, pod), |group| group["spec"]["queue"].text());
        let asked = Asked { scheduler: "KAI", queue, path, waits_for_queue: false };
        let gang = group.as_ref().map_or(1, |group| group["spec"]["minMember"].int());
        let demand = Demand::of(candidate, &pods, gang);

        let mut findings = Vec::new();
        let has = |key: &&str| {
            let mut holders = pods.iter().map(|set| &set.pod).chain([object]);
            holders.any(|holder| holder.labels().has(key) || holder.annotations().has(key))
        };
        let is_sliced = |name: &&Text| name.starts_with("nvidia.com/mig-") || name.as_str() == "amd.com/gpu";
        let has_claims = pods.iter().any(|set| !set.pod["spec"]["resourceClaims"].is_empty());
        let own_way = OWN_PLACEMENT.into_iter().find(has).or(demand.all.keys().find(is_sliced).map(Text::as_str));
        if let Some(what) = own_way.or(has_claims.then_some("resourceClaims")) {
            findings.push(asked.gap(&format!("KAI decides by {what}, which podfate does not follow")));
        }
        if gang > demand.pods {
            findings.push(asked.gap(&format!("its PodGroup starts with {gang} pods, and this brings {}", demand.pods)));
        }
        let (priority, is_preemptible) = standing(cluster, object, pod, group.as_ref());
        let is_victim = |(holder, is_preemptible): &(Holder, bool)| {
            *is_preemptible
                && !holder.is_of(object, &pods)
                && (holder.queue != asked.queue || holder.priority < priority)
        };
        match self.limits(candidate, &pods, &asked, is_preemptible) {
            Ok((quotas, limits, counted)) => {
                // Nothing that counts against a quota can be evicted.
                let by_quota = asked.check(&demand, &quotas, false);
                let by_limit = asked.check(&demand, &limits, counted.into_iter().any(is_victim));
                let stops = |findings: &[Finding]| findings.iter().any(Finding::is_blocker);
                findings.extend(if stops(&by_quota) || by_limit.is_empty() { by_quota } else { by_limit });
            }
            Err(finding) => findings.push(*finding),
        }
        let mut decision = Decision { min_available: Some(gang), ..asked.decision(Some(&demand), findings) };
        decision.admission.iter_mut().for_each(|admission| admission.is_preemptible = is_preemptible);
        Some(decision)
    }

    fn schedules(&self, pod: &Value) -> bool {
        pod["spec"]["schedulerName"] == SCHEDULER && pod["spec"]["nodeName"].is_empty()
    }

    /// KAI reclaims from other queues, preempts in the pod's own, and moves pods to gather room.
    fn may_evict_for(&self, cluster: &Cluster, pod: &Value) -> bool {
        self.schedules(pod) && self.holders(cluster).iter().any(|(_, is_preemptible)| *is_preemptible)
    }

    /// A queue's limit or, where it has none, the quota that it is sure of.
    fn quotas(&self, cluster: &Cluster) -> Vec<Quota> {
        let of_queue = |queue: &Value| {
            let bound = |(resource, field, unit): (&str, &str, f64)| {
                let given = ["limit", "quota"].map(|bound| number(&queue["spec"]["resources"][field][bound]));
                let nanos = given.into_iter().flatten().find(|given| *given >= 0.0)? * unit;
                Some((Text::from(resource), Quantity::from_nanos(nanos.round() as i128, QuantityFormat::Decimal)))
            };
            let below = limits::subtree(cluster.all(&QUEUE), queue, "parentQueue");
            let holders = self.holders(cluster).iter().map(|(holder, _)| holder);
            let held = Vec::from_iter(holders.filter(|holder| below.contains(holder.queue.as_str())));
            limits::quotas("KAI", queue, RESOURCES.into_iter().filter_map(bound).collect(), &held)
        };
        cluster.all(&QUEUE).iter().flat_map(of_queue).collect()
    }
}

/// The quotas and the limits of a queue and its ancestors, and the pods that count against a limit.
type Bounds<'a> = (Vec<Limit>, Vec<Limit>, Vec<&'a (Holder, bool)>);

impl Kai {
    fn holders(&self, cluster: &Cluster) -> &[(Holder, bool)] {
        let is_held = |pod: &&Value| {
            pod["spec"]["schedulerName"] == SCHEDULER && !pod["spec"]["nodeName"].is_empty() && !limits::has_ended(pod)
        };
        let holder = |pod: &Value| {
            let group = group_of(cluster, pod);
            let queue = group.as_ref().map_or_else(|| queue_of(pod, pod), |group| group["spec"]["queue"].text());
            let mut holder = Holder::of_pod(pod, group.as_ref(), &queue);
            holder.amounts.extend(Quantity::of(&pod.annotations()["gpu-fraction"]).map(|part| (GPU.into(), part)));
            let (priority, is_preemptible) = standing(cluster, pod, pod, group.as_ref());
            (Holder { priority, ..holder }, is_preemptible)
        };
        self.holders.get_or_init(|| cluster.all(&POD).iter().filter(is_held).map(holder).collect())
    }

    fn limits(
        &self,
        candidate: &Candidate,
        pods: &[PodSet],
        asked: &Asked,
        is_preemptible: bool,
    ) -> Followed<Bounds<'_>> {
        let (cluster, name) = (candidate.cluster, &asked.queue);
        let (queues, advice) = (cluster.all(&QUEUE), format!("Name a leaf queue with the label {QUEUE_LABEL}."));
        let queue = match cluster.get(&QUEUE, "", name) {
            Lookup::Present(queue) => queue,
            Lookup::Absent => return Err(asked.never(&format!("the queue {name} does not exist"), &advice).into()),
            Lookup::Unknown => return Err(asked.gap(&format!("KAI's queue {name} was not given")).into()),
        };
        let line = limits::ancestry(queues, &queue, "parentQueue").map_err(|broken| {
            let why = format!("the parent of the queue {} is missing, or lies below it", broken.name());
            asked.never(&why, "Mend parentQueue.").placed(Place::of(broken, "/spec/parentQueue", ""))
        })?;
        if limits::subtree(queues, &queue, "parentQueue").len() > 1 {
            return Err(asked.never(&format!("the queue {name} has child queues"), &advice).into());
        }
        let (mut quotas, mut limits, mut counted) = Bounds::default();
        for queue in line {
            let below = limits::subtree(queues, queue, "parentQueue");
            let all = Vec::from_iter(self.holders(cluster).iter().filter(|(it, _)| below.contains(it.queue.as_str())));
            let stays = |holder: &Holder| !holder.is_of(candidate.object, pods) && !holder.ends_with_release(candidate);
            let held = Vec::from_iter(all.iter().copied().filter(|(holder, _)| stays(holder)));
            let bounds = [("limit", "allocated"), ("quota", "allocatedNonPreemptible")];
            for (bound, status) in bounds.into_iter().take(if is_preemptible { 1 } else { 2 }) {
                for (resource, field, unit) in RESOURCES {
                    let path = Pointer::new("/spec/resources").key(field).key(bound);
                    let Some(given) = number(path.find(queue).unwrap_or(Value::null())) else {
                        return Err(limits::malformed(asked, queue, path).into());
                    };
                    if given < 0.0 {
                        continue;
                    }
                    let most = Quantity::from_nanos((given * unit).round() as i128, QuantityFormat::Decimal);
                    let whom = if bound == "quota" { ", which binds what cannot be preempted," } else { "" };
                    let what = format!("the {bound} of the queue {}{whom}", queue.name());
                    let holders = held.iter().filter(|(_, is_preemptible)| bound == "limit" || !is_preemptible);
                    let mut limit = Limit::new(what, (&resource.into(), most), holders.map(|(holder, _)| holder));
                    // A cluster's files may hold the queue without its pods.
                    if all.is_empty() && candidate.old.is_none() {
                        limit.used = Quantity::of(&queue["status"][status][resource]).unwrap_or_default();
                    }
                    let taken = asked.taken_in(candidate, &below).into_iter();
                    limit = limit.after(taken.filter(|it| bound == "limit" || !it.is_preemptible));
                    limit.place = Some(Place::of(queue, path, if given == 0.0 { "-1 is unlimited" } else { "" }));
                    if bound == "limit" {
                        counted.clone_from(&held);
                        limits.push(limit);
                    } else {
                        quotas.push(limit);
                    }
                }
            }
        }
        Ok((quotas, limits, counted))
    }
}

/// A queue's bound. One that is left out is zero.
fn number(bound: &Value) -> Option<f64> {
    match bound {
        Value::Null => Some(0.0),
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        _ => None,
    }
}

fn group_of(cluster: &Cluster, pod: &Value) -> Option<Value> {
    cluster.get(&POD_GROUP, pod.namespace(), pod.annotations()["pod-group-name"].as_str()?).present()
}

fn label<'a>(owner: &'a Value, pod: &'a Value, key: &str) -> Option<&'a str> {
    owner.labels()[key].as_str().or(pod.labels()[key].as_str())
}

fn queue_of(owner: &Value, pod: &Value) -> Text {
    label(owner, pod, QUEUE_LABEL).or(label(owner, pod, "project")).unwrap_or("default-queue").into()
}

/// The priority of the pod's group, and whether it may be evicted (`CalcPodGroupPriorityClass`).
fn standing(cluster: &Cluster, owner: &Value, pod: &Value, group: Option<&Value>) -> (i64, bool) {
    let spec = group.map_or(Value::null(), |group| &group["spec"]);
    let serves = pod.labels().has("pod-template-hash") || pod.labels().has("serving.knative.dev/revision");
    let usual = if serves {
        "inference"
    } else if owner["kind"] == "Notebook" {
        "build"
    } else {
        "train"
    };
    let value = |name: &str| match cluster.get(&PRIORITY_CLASS, "", name) {
        Lookup::Present(class) => Some(class["value"].int()),
        Lookup::Absent if cluster.settings().observed => None,
        _ => CLASSES.iter().find(|(known, _)| *known == name).map(|(_, value)| *value),
    };
    let names = [
        spec["priorityClassName"].as_str(),
        label(owner, pod, "priorityClassName"),
        pod["spec"]["priorityClassName"].as_str(),
        Some(usual),
    ];
    let priority = names.into_iter().flatten().find_map(value).unwrap_or(CLASSES[0].1);
    let is_preemptible = match spec["preemptibility"].as_str().or(label(owner, pod, PREEMPTIBILITY)) {
        Some("preemptible") => true,
        Some("non-preemptible") => false,
        _ => priority < NOT_PREEMPTIBLE,
    };
    (priority, is_preemptible)
}
