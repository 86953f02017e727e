//! What Kueue does to an admitted job: it adds its flavors' node labels and tolerations, and lets it run
//! (`RunWithPodSetsInfo`, pkg/controller/jobs).

use podfate_data::{Pointer, Text, Value, map};
use podfate_workload::Effect;

use super::integration::{Integration, Shape};
use super::names::{
    ADMISSION_GATE, CLUSTER_QUEUE_NAME, COMPLETIONS_EQUAL_PARALLELISM, ELASTIC, LOCAL_QUEUE_NAME, POD_SET,
    TOPOLOGY_GATE, boolean,
};
use super::pod_sets::PodSet;

/// What one pod set is given.
pub(super) struct Grant {
    name: Text,
    path: Pointer,
    /// The template, for a job that lacks the one that Kueue counts.
    template: Value,
    /// The number of pods, if Kueue may lower it.
    count: Option<i64>,
    labels: Value,
    node_labels: Value,
    tolerations: Vec<Value>,
}

impl Grant {
    /// `queues` are the LocalQueue and the ClusterQueue.
    pub(super) fn new<'a>(
        set: &PodSet,
        count: i64,
        queues: [&str; 2],
        flavors: impl Iterator<Item = &'a Value>,
    ) -> Grant {
        let mut labels = map! { POD_SET => &set.name, LOCAL_QUEUE_NAME => queues[0] };
        if podfate_registry::names::Syntax::DnsLabel.accepts(queues[1]) {
            labels.set(CLUSTER_QUEUE_NAME, queues[1]);
        }
        let (mut node_labels, mut tolerations) = (Value::Null, Vec::new());
        for flavor in flavors {
            flavor["spec"]["nodeLabels"].entries().iter().for_each(|(key, value)| node_labels.set(key, value));
            tolerations.extend_from_slice(flavor["spec"]["tolerations"].items());
        }
        let PodSet { name, path, template, min_count, .. } = set.clone();
        Grant { name, path, template, count: min_count.map(|_| count), labels, node_labels, tolerations }
    }

    /// Makes it a grant for the nodes of `other` too. Returns whether they are the same nodes.
    fn widen(&mut self, other: &Grant) -> bool {
        let is_same = self.node_labels == other.node_labels;
        if !is_same {
            self.node_labels.make_map().retain(|key, value| other.node_labels[key.as_str()] == *value);
        }
        let more = Vec::from_iter(other.tolerations.iter().filter(|it| !self.tolerations.contains(it)).cloned());
        self.tolerations.extend(more);
        is_same
    }

    fn apply(&self, template: &mut Value) {
        self.labels
            .entries()
            .iter()
            .for_each(|(key, value)| template.entry("metadata").entry("labels").set(key, value));
        let spec = template.entry("spec");
        self.node_labels.entries().iter().for_each(|(key, value)| spec.entry("nodeSelector").set(key, value));
        for toleration in &self.tolerations {
            if !spec["tolerations"].items().contains(toleration) {
                spec.entry("tolerations").push(toleration);
            }
        }
    }
}

/// The effect of admitting `job`. Without grants it only runs.
pub(super) fn effect(integration: &Integration, job: &Value, grants: Vec<Grant>) -> Effect {
    let (shape, mut resumed) = (integration.shape, job.clone());
    integration.policy_mut(&mut resumed).into_iter().for_each(|policy| policy.set("suspend", false));
    // A TrainJob's templates are its runtime's, which Kueue patches.
    let (in_job, in_pods) = match integration.gates_pods() || shape == Shape::TrainJob {
        true => (Vec::new(), grants),
        false => (grants, Vec::new()),
    };
    for grant in in_job {
        if grant.path.as_str() == "/spec/submitterPodTemplate" && resumed["spec"]["submitterPodTemplate"].is_null() {
            resumed.entry("spec").set("submitterPodTemplate", &grant.template);
        }
        grant.path.find_mut(&mut resumed).into_iter().for_each(|template| grant.apply(template));
        if let Some(count) = grant.count {
            resumed.entry("spec").set("parallelism", count);
            if boolean(job.annotations()[COMPLETIONS_EQUAL_PARALLELISM].str()) == Some(true) {
                resumed.entry("spec").set("completions", count);
            }
        }
    }
    let pods = move |pod: &mut Value| {
        let is_leader = pod.labels()["leaderworkerset.sigs.k8s.io/worker-index"] == "0";
        let own = in_pods.iter().find(|grant| match shape {
            Shape::TrainJob => pod.labels()["jobset.sigs.k8s.io/replicatedjob-name"] == grant.name.as_str(),
            Shape::LeaderWorkerSet => grant.name == "main" || (grant.name == "leader") == is_leader,
            _ => true,
        });
        own.into_iter().for_each(|grant| grant.apply(pod));
        lift_gates(pod);
    };
    Effect::Released { resumed: (!integration.gates_pods()).then_some(resumed), pods: Box::new(pods) }
}

fn lift_gates(pod: &mut Value) {
    let spec = pod.entry("spec");
    let Some(gates) = spec.get_mut("schedulingGates") else { return };
    gates.make_list().retain(|gate| ![ADMISSION_GATE, TOPOLOGY_GATE, ELASTIC].contains(&gate["name"].str()));
    if gates.is_empty() {
        spec.remove("schedulingGates");
    }
}

/// [`Grant::widen`] for each of a Workload's pod sets.
pub(super) fn widen(grants: &mut [Grant], others: &[Grant]) -> bool {
    grants.iter_mut().zip(others).map(|(grant, other)| grant.widen(other)).filter(|is_same| !is_same).count() == 0
}
