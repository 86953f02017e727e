//! Volcano's PodGroups: the one that a workload's pods belong to, and what the cluster's hold (pkg/controllers/podgroup).

use std::collections::HashMap;

use podfate_admission::webhook::MUTATING;
use podfate_cluster::{Cluster, Lookup, NAMESPACE, POD, PodSet};
use podfate_data::resources::{self, ResourceList};
use podfate_data::{Gvk, Pointer, Text, Value};
use podfate_finding::{Finding, Place};
use podfate_scheduler::owners;
use podfate_workload::Candidate;

use super::limits::{self, Asked, Holder, amount};
use super::volcano::{GROUP_NAME, POD_GROUP, QUEUE_NAME, SCHEDULER};

const MIN_MEMBER: &str = "scheduling.volcano.sh/group-min-member";
/// Where the operators that create their own PodGroup take its queue from.
const QUEUE_FIELDS: [&str; 3] = [
    "/spec/runPolicy/schedulingPolicy/queue",
    "/spec/batchSchedulerOptions/queue",
    "/metadata/labels/volcano.sh~1queue-name",
];

/// The PodGroup that a workload's pods belong to.
pub(super) struct Group {
    pub(super) asked: Asked,
    /// The group, if the pods name one that exists.
    pub(super) named: Option<Value>,
    pub(super) min_member: i64,
}

impl Group {
    pub(super) fn of(Candidate { cluster, object, .. }: &Candidate, pod: &Value, is_job: bool) -> Group {
        let named = group_of(cluster, pod).present().filter(|_| !is_job);
        let annotation = |key: &str| {
            let template = podfate_data::pod::template_path(&Gvk::of(object)).unwrap_or("/spec/template");
            Pointer::new(template).key("metadata").key("annotations").key(key)
        };
        let field = QUEUE_FIELDS.iter().find_map(|path| Some((Pointer::new(*path).find(object)?.as_str()?, *path)));
        let (queue, path) = match (&named, field) {
            _ if is_job => (object["spec"]["queue"].str(), "/spec/queue".into()),
            (Some(named), _) => (named["spec"]["queue"].str(), annotation(GROUP_NAME)),
            (None, Some((queue, path))) => (queue, path.into()),
            (None, None) => (queue_of(pod, None), annotation(QUEUE_NAME)),
        };
        let queue = match queue {
            "" | "default" => namespace_queue(cluster, object.namespace()).unwrap_or("default".into()),
            queue => queue.into(),
        };
        let by_owner = || object.annotations()[MIN_MEMBER].str().parse().ok().filter(|_| object["kind"] != "Pod");
        let min_member = named.as_ref().map_or_else(by_owner, |named| named["spec"]["minMember"].as_int());
        let asked = Asked { scheduler: "Volcano", queue, path, waits_for_queue: is_job };
        Group { asked, named, min_member: min_member.unwrap_or(1) }
    }

    /// What keeps the group from forming, whatever its queue.
    pub(super) fn obstacles(
        &self,
        Candidate { cluster, object, .. }: &Candidate,
        pods: &[PodSet],
        gang: i64,
    ) -> Vec<Finding> {
        let (asked, mut findings) = (&self.asked, Vec::new());
        let is_built_in = podfate_schema::built_in(&Gvk::of(object).group_kind()).is_some();
        // An operator creates the group that its pods name.
        for pod in pods.iter().map(|set| &set.pod).filter(|pod| is_built_in && pod.annotations().has(GROUP_NAME)) {
            let name = pod.annotations()[GROUP_NAME].str();
            findings.extend(match group_of(cluster, pod) {
                Lookup::Present(_) => None,
                Lookup::Absent => Some(asked.never(&format!("its PodGroup {name} does not exist"), "Create it.")),
                Lookup::Unknown => Some(asked.gap(&format!("its PodGroup {name} was not given"))),
            });
        }
        let count = limits::count(pods);
        if let Some(named) = self.named.as_ref().filter(|_| gang > count) {
            let is_member = |pod: &&Value| pod.annotations()[GROUP_NAME] == named.name() && !limits::has_ended(pod);
            let members = cluster.list(&POD, named.namespace()).iter().filter(is_member);
            let others = members.filter(|pod| !Holder::of_pod(pod, None, "").is_of(object, pods));
            if others.filter(|pod| !pod["spec"]["nodeName"].is_empty()).count() as i64 + count < gang {
                let what = format!("its PodGroup {} starts with {gang} pods, and this brings {count}", named.name());
                findings.push(asked.gap(&what).related(Place::of(named, "/spec/minMember", "")));
            }
        } else if gang > count {
            let finding =
                asked.never(&format!("its group needs {gang} pods, and it has {count}"), "Lower the minimum.");
            findings.push(finding.at(Pointer::new("/metadata/annotations").key(MIN_MEMBER), ""));
        }
        let spec = &self.named.as_ref().unwrap_or(object)["spec"];
        let is_hard = |holder: &Value| holder.has("networkTopology") && holder["networkTopology"]["mode"] != "soft";
        if is_hard(spec)
            || spec.has("subGroupPolicy")
            || spec["tasks"].items().iter().any(|task| is_hard(&task["partitionPolicy"]))
            || pods.iter().any(|set| set.pod.annotations()["volcano.sh/network-topology-mode"] == "hard")
        {
            findings.push(asked.gap("its pods must lie in one part of the network, which podfate does not follow"));
        }
        if self.named.is_some() && !spec["minTaskMember"].is_empty() && gang < count {
            findings.push(asked.gap("its PodGroup has a minimum for each task, which podfate does not follow"));
        }
        findings
    }
}

/// The queue that the webhook `mutatepodgroup.volcano.sh`, which is off by default, takes from a namespace.
pub(crate) fn namespace_queue(cluster: &Cluster, namespace: &str) -> Option<Text> {
    let queue = cluster.get(&NAMESPACE, "", namespace).present()?.annotations().get(QUEUE_NAME)?.text();
    let mut webhooks = cluster.all(&MUTATING).iter().flat_map(|configuration| configuration["webhooks"].items());
    webhooks.any(|webhook| webhook["name"] == "mutatepodgroup.volcano.sh").then_some(queue)
}

pub(super) fn group_of(cluster: &Cluster, pod: &Value) -> Lookup {
    let name = pod.annotations()[GROUP_NAME].as_str();
    name.map_or(Lookup::Absent, |name| cluster.get(&POD_GROUP, pod.namespace(), name))
}

pub(super) fn queue_of<'a>(pod: &'a Value, group: Option<&'a Value>) -> &'a str {
    let named = [QUEUE_NAME, "volcano.sh/queue-name"].into_iter().flat_map(|key| pod.annotations().get(key));
    let named = named.chain(pod.labels().get("volcano.sh/queue-name"));
    let mut names = group.map(|group| &group["spec"]["queue"]).into_iter().chain(named).map(Value::str);
    names.find(|name| !name.is_empty()).unwrap_or("default")
}

pub(super) fn key(group: &Value) -> (Text, Text) {
    ("PodGroup".into(), group.name().into())
}

/// Volcano's pods, and what each group that has been let in has yet to take of its `minResources`.
pub(super) fn holders(cluster: &Cluster) -> Vec<Holder> {
    let (mut holders, mut taken) = (Vec::new(), HashMap::<_, ResourceList>::new());
    let is_held = |pod: &&Value| pod["spec"]["schedulerName"] == SCHEDULER && !limits::has_ended(pod);
    for pod in cluster.all(&POD).iter().filter(is_held) {
        let group = group_of(cluster, pod).present();
        let holder = Holder::of_pod(pod, group.as_ref(), queue_of(pod, group.as_ref()));
        if !holder.is_waiting {
            let slot = (pod.namespace(), pod.annotations()[GROUP_NAME].str());
            resources::add(taken.entry(slot).or_default(), &holder.amounts);
        }
        holders.push(holder);
    }
    for group in cluster.all(&POD_GROUP) {
        let taken = taken.remove(&(group.namespace(), group.name())).unwrap_or_default();
        let mut amounts = resources::list(&group["spec"]["minResources"]);
        amounts.retain(|resource, least| *least > amount(&taken, resource));
        amounts.iter_mut().for_each(|(resource, least)| *least = *least - amount(&taken, resource));
        let owners = owners(group);
        holders.extend(matches!(group["status"]["phase"].str(), "Inqueue" | "Running").then(|| Holder {
            queue: queue_of(Value::null(), Some(group)).into(),
            namespace: group.namespace().into(),
            name: owners.last().map_or(group.name().into(), |(_, name)| name.clone()),
            lineage: owners.iter().cloned().chain([key(group)]).collect(),
            amounts,
            priority: i64::MAX,
            is_waiting: false,
        }));
    }
    holders
}
