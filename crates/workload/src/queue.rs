//! The trait that queues implement: they hold a workload back until there is quota for it.

use std::collections::BTreeMap;

use podfate_cluster::{Cluster, PodSet, User};
use podfate_data::{Pointer, Quantity, Text, Value};
use podfate_finding::Finding;

use crate::child::Child;

/// Something that holds workloads back until there is quota for them. Each method is asked about the stored objects
/// from the manifest down to its pods, and not about those below one that it has answered for.
pub trait Queue: Send + Sync {
    /// Decides before the object's controller acts, as Kueue does for a suspended job or a gated pod.
    fn resume(&self, _candidate: &Candidate) -> Option<Decision> {
        None
    }

    /// Decides once the pods are known, as a scheduler's queue does. `pods` are those at or below the object, as the
    /// API server stores them, with their counts for one copy of the object. There is at least one set.
    fn admit(&self, _candidate: &Candidate, _pods: &[PodSet]) -> Option<Decision> {
        None
    }

    /// Whether it is also the pod's scheduler. It then places by kube-scheduler's filters, or `admit` leaves a gap.
    fn schedules(&self, _pod: &Value) -> bool {
        false
    }

    /// Whether, as the pod's scheduler, it may evict others to make room, by rules that podfate does not follow.
    fn may_evict_for(&self, _cluster: &Cluster, _pod: &Value) -> bool {
        false
    }

    /// The bounds of all its queues, with today's usage.
    fn quotas(&self, _cluster: &Cluster) -> Vec<Quota> {
        Vec::new()
    }
}

/// One queue's bound on one resource.
#[derive(Clone, Debug, Default)]
pub struct Quota {
    /// Whose queue it is, as in [`Admission::by`].
    pub by: Text,
    /// The queue.
    pub queue: Text,
    /// The flavor; empty for a queue without flavors.
    pub flavor: Text,
    /// The resource.
    pub resource: Text,
    /// The bound.
    pub total: Quantity,
    /// What its workloads hold, which borrowing may take beyond the bound.
    pub used: Quantity,
    /// What it can give now, by borrowing too.
    pub free: Quantity,
}

/// A stored workload or pod that a queue may manage.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// The cluster.
    pub cluster: &'a Cluster,
    /// The object, as the API server stores it.
    pub object: &'a Value,
    /// The objects above it, from its owner up to the manifest's.
    pub owners: &'a [Value],
    /// The manifest's stored object, if the manifest is an update.
    pub old: Option<&'a Value>,
    /// How many such objects the controllers create.
    pub copies: i64,
    /// The fewest copies with which the workload makes progress, unless it needs all.
    pub min_available: Option<i64>,
    /// What the queues have decided on the workload's other objects.
    pub earlier: &'a [Decision],
    /// What the queues have given to the inputs before it, summed for each queue.
    pub taken: &'a [Admission],
    /// The stored workloads that the release deletes, whose quota is then free.
    pub ended: &'a [Value],
    /// The nodes that a pod spec's selector, affinity and tolerations allow, full or not.
    pub suitable_nodes: &'a dyn Fn(&Value) -> Vec<Text>,
    /// What the controller of an object would create.
    pub children: &'a dyn Fn(&Value) -> Vec<Child>,
    /// Whether a quota, a policy or a webhook other than the named ones could act on the queue's [`Writes`]. If not,
    /// the queue may leave them out.
    pub is_watched: &'a dyn Fn(&[Text]) -> bool,
}

/// A queue's answer about one object.
#[derive(Default)]
pub struct Decision {
    /// What the result shows; `None` if the queue was not evaluated.
    pub admission: Option<Admission>,
    /// What becomes of the pods.
    pub effect: Effect,
    /// An error makes the verdict `queued`. Their paths refer to the candidate's object.
    pub findings: Vec<Finding>,
    /// The fewest pods that a gang scheduler starts, though their controller would make do with fewer.
    pub min_available: Option<i64>,
    /// What the queue sends to the API server to release the object.
    pub writes: Option<Writes>,
}

/// A queue's own requests, which admission can refuse. It also updates each pod whose scheduling gate it lifts.
#[derive(Clone)]
pub struct Writes {
    /// The queue's name in reports.
    pub by: Text,
    /// Who sends them.
    pub user: User,
    /// The queue's own webhooks, which let them through.
    pub webhooks: Vec<Text>,
    /// The field that hands the candidate to the queue.
    pub path: Pointer,
    /// The object that it creates first, such as Kueue's Workload.
    pub created: Option<Value>,
    /// How many more of those the namespace then holds.
    pub added: i64,
    /// The candidate as it is stored before the update that resumes it, if there is such an update.
    pub suspended: Option<Value>,
}

/// What a queue's answer does to the pods at or below its object.
#[derive(Default)]
pub enum Effect {
    /// They go on as they are.
    #[default]
    None,
    /// They go on, changed by the queue.
    Released {
        /// The object that its controller acts on from now on, such as a Job that is no longer suspended.
        resumed: Option<Value>,
        /// The change of each stored pod, such as lifting a scheduling gate.
        pods: Box<dyn Fn(&mut Value)>,
    },
    /// Those that their controller creates are never scheduled.
    Pending,
    /// Their controller does not create them.
    NotCreated,
}

/// What pods take of the lowest domains of topologies: by flavor, by the domain's position, and by resource in the
/// queue's own units.
pub type Domains = BTreeMap<Text, BTreeMap<usize, BTreeMap<Text, i128>>>;

/// What a queue gives a workload: the result's `queue`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Admission {
    /// Who decides, such as `Kueue`.
    pub by: Text,
    /// The queue whose quota counts; empty if there is none.
    pub cluster_queue: Text,
    /// Whether the workload may start now.
    pub admitted: bool,
    /// How many pods have quota.
    pub count: Option<i64>,
    /// The flavor of each resource, by pod set.
    pub flavors: BTreeMap<Text, BTreeMap<Text, Text>>,
    /// The quota that it takes, by flavor and resource. A queue without flavors leaves the flavor empty.
    pub usage: BTreeMap<(Text, Text), Quantity>,
    /// What is free of that quota before and after it is admitted, where the queue's model tells.
    pub free: BTreeMap<(Text, Text), [Quantity; 2]>,
    /// Where it puts the pods, if it chooses their domains.
    pub domains: Domains,
    /// If they must share a domain: how many places for them others must take until none has room.
    pub margin: Option<i64>,
    /// Whether that quota is of a sort that the queue may take back.
    pub is_preemptible: bool,
    /// The workloads that the queue evicts for it, as `namespace/name`.
    pub preempts: Vec<String>,
    /// Why it waits, in the queue's own words.
    pub message: Option<String>,
}
