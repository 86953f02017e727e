//! Kueue (sigs.k8s.io/kueue). Its queues are not evaluated: a workload that names one is unknown.

use podfate_admission::webhook::MUTATING;
use podfate_cluster::{Cluster, KindInfo, Role};
use podfate_data::{GroupKind, Pointer};
use podfate_finding::{Finding, Id};
use podfate_workload::{Candidate, Decision, Queue};

use crate::addon::{Addon, Extensions};

const LOCAL_QUEUE: GroupKind = GroupKind::new("kueue.x-k8s.io", "LocalQueue");
const QUEUE_LABEL: &str = "kueue.x-k8s.io/queue-name";

static KINDS: [KindInfo; 1] = [KindInfo::namespaced("kueue.x-k8s.io", "LocalQueue", Role::Setting, &[])];

pub(crate) struct Kueue;

impl Addon for Kueue {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        let has_webhooks = cluster.all(&MUTATING).iter().any(|configuration| configuration.name().contains("kueue"));
        if has_webhooks || !cluster.knows_all(&LOCAL_QUEUE) || !cluster.all(&LOCAL_QUEUE).is_empty() {
            into.queues.push(Box::new(Kueue));
        }
    }
}

impl Queue for Kueue {
    fn resume(&self, candidate: &Candidate) -> Option<Decision> {
        let gap = |name: &str| {
            Finding::gap(
                Id::QueueNotEvaluated,
                format!("Kueue's queue {name} decides when this runs, and podfate does not evaluate it"),
            )
            .by("Kueue")
            .at(Pointer::new("/metadata/labels").key(QUEUE_LABEL), "")
            .help("If you know that the queue admits it, pass --assume-pass Kueue.")
            .waived_by("Kueue", format!("the queue {name} admits its workloads"))
        };
        let name =
            candidate.object.labels()[QUEUE_LABEL].as_str().filter(|_| !candidate.cluster.settings().recreates)?;
        Some(Decision { findings: vec![gap(name)], ..Decision::default() })
    }
}
