//! Pods that were made to stop (kubelet/eviction, and the DisruptionTarget condition), and those that may not be.

use podfate_finding::Id;

use super::form::{Form, Quote};
use super::node::KUBELET;
use super::{Reader, known};

const BY_THE_NODE: Form = Form::new(Id::Evicted, KUBELET, "the pod was evicted").quoting(Quote::Match).causes(&[
    (
        "emptydir",
        "The pod wrote more into that emptyDir than its sizeLimit. Raise the limit, or use a volume claim.",
    ),
    (
        "exceeds the total limit|exceeded its local",
        "Its logs, writable layers and emptyDirs outgrew its ephemeral-storage limit. Raise it, or write to a volume claim.",
    ),
    (
        "ephemeral-storage|nodefs|imagefs|inodes",
        "The node's disk filled up, and pods that use more than they request go first. Request ephemeral-storage, put \
         large downloads on a volume, or use larger disks.",
    ),
    ("memory", "The node ran short of memory, and pods that use more than they request go first. Raise its request."),
    ("pids", "The node ran short of process ids. Find the pod that leaks them, and set podPidsLimit."),
    ("shut", "The node was shut down, as a spot machine is when the cloud takes it back. Its controller makes a new pod."),
]);

pub const READERS: &[Reader] = &[
    known(
        &["was low on resource"],
        concat!(
            r"The node was low on resource: \[?[\w-]+\]?(\. Threshold quantity: \w+, available: \w+)?",
            r"(\. Container \S+ was using \w+, (which exceeds its request of|request is) \w+(, has larger consumption of [\w-]+)?)*",
        ),
        BY_THE_NODE,
    ),
    known(
        &["Usage of EmptyDir", "local storage usage exceeds", "exceeded its local ephemeral", "imminent node shutdown", "node is shutting down"],
        concat!(
            r"Usage of EmptyDir volume \S+ exceeds the limit {size}",
            r"|ephemeral local storage usage exceeds the total limit of containers \w+",
            r"|Container \S+ exceeded its local ephemeral storage limit {limit}",
            "|terminated in response to imminent node shutdown|rejected as the node is shutting down",
        ),
        BY_THE_NODE,
    ),
    known(
        &["Preempted by ", "preempting to accommodate", "Preempted in order to"],
        concat!(
            r"Preempted by (a pod|pod \S+|\S+/\S+) on node [\w.-]*\w|preempting to accommodate a higher priority pod",
            "|Preempted in order to admit critical pod",
        ),
        Form::new(Id::Evicted, "scheduler", "the pod was preempted").quoting(Quote::Match).causes(&[(
            "",
            "A pod of higher priority needed its room. Give it a higher priorityClassName, or add nodes.",
        )]),
    ),
    known(
        &["Marking for deletion Pod", "due to NoExecute taint", "node no longer exists"],
        r"Marking for deletion Pod \S+|deleting due to NoExecute taint|PodGC: node no longer exists",
        Form::new(Id::Evicted, "kube-controller-manager", "the pod is removed from its node").quoting(Quote::Match).causes(&[(
            "",
            "Its node is gone, has stopped answering, or got a NoExecute taint that the pod does not tolerate. Check the node.",
        )]),
    ),
    known(
        &["Evicted pod: ", "for node scale down", "Eviction API: evicting", "Pod is evicted, because"],
        concat!(
            r"Evicted pod: (Underutilized|Drifted|Empty|Expired|Forceful Termination)|deleting pod for node scale down",
            r"|Eviction API: evicting|Pod is evicted, because of \w+",
        ),
        Form::new(Id::Evicted, "", "the pod was evicted").quoting(Quote::Match).causes(&[
            (
                "evicted pod:",
                "Karpenter replaces or removes its node. For a pod that must finish, set the annotation \
                 karpenter.sh/do-not-disrupt: \"true\".",
            ),
            (
                "scale down",
                "cluster-autoscaler removes its node. For a pod that must finish, set the annotation \
                 cluster-autoscaler.kubernetes.io/safe-to-evict: \"false\".",
            ),
            ("because of", "Volcano gave its room to another job or queue. Raise its priority, or its queue's share."),
            ("", "Somebody drains its node. A PodDisruptionBudget limits how many pods go at once."),
        ]),
    ),
    known(
        &["s disruption budget", "more than one PodDisruptionBudget", "prevents pod evictions"],
        concat!(
            "Cannot evict pod as it would violate the pod's disruption budget|has more than one PodDisruptionBudget",
            r#"|(?i:pdb) (\S+ )?prevents pod evictions"#,
        ),
        Form::new(Id::EvictionBlocked, "kube-apiserver", "a pod may not be evicted")
            .quoting(Quote::Match)
            .causes(&[("more than one", "Two budgets select the pod, which the Eviction API refuses. Narrow their selectors.")]),
    ),
];
