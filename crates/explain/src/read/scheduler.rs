//! Pods that no node takes: the scheduler, gang schedulers and autoscalers.

use podfate_finding::Id;

use super::message::tidy;
use super::{Message, Reader, fallback, reader};
use crate::pattern::Pattern;
use crate::reading::{Milestone, Reading};

static AFTERTHOUGHT: Pattern = Pattern::new(r"\.?,? (preemption\b|no new claims to deallocate)|; waiting");
static NEXT_REASON: Pattern = Pattern::new(r", (\d+ )");
static OVERHEAD: Pattern = Pattern::new(r"daemonset overhead=\{[^}]*\}, ");
static DEVICE: Pattern = Pattern::new(r"[Ii]nsufficient (?P<resource>[\w.-]+/[\w.-]*\w)");
static EVENT_COLUMNS: Pattern = Pattern::new(r"^(\S+ (\(x\d+ over \S+\) )?\S*scheduler|pod/\S+) ");

/// By rank. Taints and selectors come last, since they mostly rule out nodes that the pod was never meant for.
const CAUSES: &[(&str, &str)] = &[
    ("volume node affinity", "Its volume lies in a zone that has no fitting node. Add a node there."),
    ("unbound", "A volume claim is not bound. Check its StorageClass and provisioner."),
    ("persistentvolumeclaim \"", "A volume claim that it names does not exist. Create it."),
    ("nodeinfo", "The pod or its local volume is tied to a node that is gone. Delete it, or bring the node back."),
    ("gang", "The whole group does not fit at once, or a stale PodGroup holds its queue. Free room, or delete that."),
    ("scheduling gates", "A queue or another controller has not released the pod. Ask that controller why."),
    ("max node group size", "The node pool is at its largest. Raise its maximum."),
    ("limits", "The node pool is at its limits. Raise them."),
    ("apacity", "The cloud has no such machine in that zone now. Allow other zones or types."),
    ("quota", "A quota of the cloud account or of the queue is used up. Raise it."),
    ("known values", "No node pool offers a label that the pod selects. Add it to a pool's requirements."),
    ("Insufficient cpu", "No node has that much room left. Request less, or add nodes."),
    ("Insufficient memory", "No node has that much room left. Request less, or add nodes."),
    ("Too many pods", "The nodes hold as many pods as they may. Add nodes."),
    ("free ports", "Another pod holds its host port on every fitting node."),
    ("affinity/selector", "No free node has the labels that it selects. Compare them with the nodes' labels."),
    ("taint", "The nodes that it is meant for have a taint that it does not tolerate. Add the toleration."),
];

pub const READERS: &[Reader] = &[
    reader(
        &["nodes are available", "nodes are unavailable", "trigger scale-up", "failed to fit in any node"],
        concat!(
            r"(\d+/\d+ nodes are (un)?|all nodes are un)available",
            r"|No nodes are available that match all of the( following)? predicates",
            r"|pod didn't trigger scale-up( \([^)]*\))?|failed to fit in any node",
        ),
        |message| {
            let is_afterthought = message.lead().trim_end().ends_with("preemption:");
            Vec::from_iter((!is_afterthought).then(|| unschedulable(&message.rest())))
        },
    ),
    reader(
        &[
            "no nodes available to",
            "gang unschedulable",
            "incompatible with nodepool",
            "incompatible with provisioner",
            "scale up in zones",
            "InsufficientInstanceCapacity",
            "non-empty scheduling gates",
            "enough sibling pods",
            "gets rejected",
            "nodeinfo not found",
        ],
        concat!(
            r"no nodes available to schedule pods|nodeinfo not found for node name",
            r"|(\d+/\d+ )?tasks in gang unschedulable|incompatible with (nodepool|provisioner)",
            r"|Node scale up in zones [^:]* failed|InsufficientInstanceCapacity",
            r"|Scheduling is blocked due to non-empty scheduling gates",
            r"|cannot find enough sibling pods|PodGroup \S+ gets rejected",
        ),
        whole,
    ),
    fallback(
        &[
            "no instance type",
            "incompatible requirements",
            "insufficient capacity",
            "exceed limits for",
            "has unbound",
            "pod group is not ready",
            "resource quota insufficient",
            "not schedule pod",
            "Failed to schedule pod",
        ],
        concat!(
            r"no instance type (satisfied|has|met|which)|incompatible requirements, |insufficient capacity, ",
            r"|all available instance types exceed limits|pod has unbound (immediate )?PersistentVolumeClaims",
            r"|pod group is not ready|queue resource quota insufficient|(?i:could not|failed to) schedule pod, ",
        ),
        whole,
    ),
    fallback(&["filter plugin"], r#"running "\w+" filter plugin: "#, whole),
    fallback(&["FailedScheduling"], r"Warning\]? FailedScheduling\b", |message| {
        let reason = EVENT_COLUMNS.replace(&message.rest(), "");
        Vec::from_iter((!reason.contains("deleting pod")).then(|| unschedulable(&reason)))
    }),
];

fn whole(message: &Message) -> Vec<Reading> {
    vec![unschedulable(&OVERHEAD.replace(&message.sentence(), ""))]
}

fn unschedulable(reasons: &str) -> Reading {
    let reasons = AFTERTHOUGHT.before(reasons);
    let mut reading = Reading::new(Id::Unschedulable, "scheduler", "no node takes the pod").until(Milestone::Scheduled);
    for reason in NEXT_REASON.replace(reasons, "\n$1").lines().map(tidy) {
        reading = reading.varying(reason.trim_start_matches(|c: char| c.is_ascii_digit()), &reason);
    }
    if let Some(device) = DEVICE.first(reasons) {
        reading = reading.likely(format!(
            "No node has a free {}. If none advertises it, its device plugin is not running, or runs without the \
             vendor's container runtime.",
            device.get("resource")
        ));
    }
    reading.likely_by(reasons, CAUSES)
}
