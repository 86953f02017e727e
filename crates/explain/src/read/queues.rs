//! Workloads that Kueue holds or evicts (its pkg/scheduler and pkg/controller/core).

use podfate_finding::Id;

use super::form::{Causes, Form, Quote, first_fit};
use super::{Message, Reader, known, reader};
use crate::reading::{Milestone, Reading};

const KUEUE: &str = "Kueue";

/// Why a workload waits for others.
const FOR_NOW: Causes = &[
    ("pending the preemption", "Kueue is evicting other workloads for it. It starts when their pods are gone."),
    ("unused quota|remaining quota", "Other workloads hold the quota. It starts when they end."),
    ("to fit", "The nodes of no domain in the flavor's topology have room for all its pods."),
    (
        "podsready condition",
        "With waitForPodsReady and blockAdmission, an admitted workload whose pods are not ready holds up all others.",
    ),
    ("no longer fits|overlapping", "Another workload took the quota first. Kueue tries again."),
];

/// Why it is never admitted, by rank.
const FOR_GOOD: Causes = &[
    (
        "unavailable in clusterqueue",
        "The ClusterQueue does not cover that resource. Add it to coveredResources, or drop the request.",
    ),
    (
        "maximum capacity|insufficient quota|borrowing limit",
        "All its pods together need more than the queue can ever get. Ask for less, or raise the quota.",
    ),
    ("untolerated taint", "It does not tolerate the flavor's nodeTaints. Add the toleration."),
    ("node affinity", "It selects other labels than the flavors' nodeLabels."),
    ("topologyawarescheduling", "Its topology annotation and the flavor's topologyName must go together."),
    (
        "topology level|topology domains",
        "The Topology lacks that level, or no ready node has its labels and the flavor's.",
    ),
    (
        "missing resourceflavor|flavornotfound|not found",
        "The queue names a flavor or queue that does not exist. Create it.",
    ),
    ("admissioncheck", "The ClusterQueue names an AdmissionCheck that is missing, or whose controller does not run."),
    ("no topology", "The flavor's topologyName names no Topology. Create it."),
    (
        "doesn't exist|or missing",
        "The label kueue.x-k8s.io/queue-name, or the LocalQueue, names a queue that does not exist.",
    ),
    ("stopped", "The queue has a stopPolicy. Set it to None."),
    ("is inactive", "The queue is stopped, or refers to a flavor or an admission check that is missing."),
    (
        "clusterqueue selector",
        "The ClusterQueue's namespaceSelector leaves the namespace out. An absent one selects none.",
    ),
    ("limitrange", "Its pods break a LimitRange of the namespace, which Kueue checks first. Change their requests."),
    ("resource validation|resources validation", "A container requests more than its limit. Correct it."),
    (
        "dra ",
        "Kueue is not set up for this device claim. Use a ResourceClaimTemplate, and map its class in deviceClassMappings.",
    ),
];

pub const READERS: &[Reader] = &[
    reader(
        &[
            "assign flavors to pod set",
            "LocalQueue ",
            "ClusterQueue ",
            "t admit new workloads",
            "t submit new workloads",
            "in the PodsReady condition",
            "be in PodsReady condition",
            "no longer fits after",
"fit in the remaining quota",
            "satisfy LimitRange constraints",
            "resources validation failed",
            "Workload uses DRA",
            "DRA resource claims not",
        ],
        concat!(
            r"couldn't assign flavors to pod set",
            r"|(Local|Cluster)Queue [a-z0-9.-]+ (doesn't exist|is inactive|is stopped|is terminating or missing|not found)",
            r"|[Ww]orkload namespace doesn't match ClusterQueue selector|Can't (admit|submit) new workloads",
            r"|waiting for all admitted workloads to be in (the )?PodsReady condition|Workload (no longer fits after|didn't fit in)",
            r"|didn't satisfy LimitRange constraints|resources validation failed|Workload uses DRA |DRA resource claims not",
        ),
        held,
    ),
    known(
        &["Preempted to accommodate a workload", "the PodsReady timeout", "maximum execution time", "re-queuing retries", "replacement for unhealthy node", "Queue is stopped"],
        concat!(
            r"Preempted to accommodate a workload|Exceeded the PodsReady timeout|The (Cluster|Local)Queue is stopped",
            r"|exceeding the maximum (execution time|number of re-queuing retries)|The maximum execution time \(\w+\) exceeded",
            "|evicted as there was no replacement for unhealthy node",
        ),
        Form::new(Id::Evicted, KUEUE, "the workload was evicted from its queue").causes(&[
            ("reclamation|fair sharing", "It ran on borrowed quota, which its owner took back. It waits in its queue again."),
            ("preempted", "A workload of higher priority took its quota. It waits in its queue again."),
            (
                "podsready",
                "Its pods were not all ready within waitForPodsReady.timeout. See why they waited: quota that is free does \
                 not prove that nodes are.",
            ),
            ("re-queuing", "It was evicted too often, and is deactivated. Mend what keeps its pods, and set spec.active to true."),
            ("execution time", "It ran for longer than its label kueue.x-k8s.io/max-exec-time-seconds allows."),
            ("stopped", "The queue's stopPolicy is HoldAndDrain. Set it to None."),
            ("unhealthy", "One of its nodes failed, and its topology has no spare one. It waits in its queue again."),
        ]).next("kubectl describe workload -n NAMESPACE"),
    ),
    known(
        &["Deactivated due to AdmissionCheck", "Admission check(s)", "Error creating ProvisioningRequest", "Retrying after failure", "has failed admission checks"],
        concat!(
            r"Deactivated due to AdmissionCheck|Admission check\(s\): |Error creating ProvisioningRequest",
            r"|Retrying after failure: |The workload has failed admission checks",
        ),
        Form::new(Id::QueueNeverAdmits, KUEUE, "an admission check of the workload's queue fails")
            .causes(&[("", "The check's controller, such as the autoscaler or MultiKueue, refuses. The Workload's admissionChecks have its reason.")])
            .until(Milestone::Admitted),
    ),
    known(
        &["fewer runnable pods than"],
        r"\S+ group has fewer runnable pods than expected",
        Form::new(Id::QueueNeverAdmits, KUEUE, "a pod group is not whole").quoting(Quote::Match).until(Milestone::Admitted).causes(&[(
            "",
            "Kueue waits for as many pods as kueue.x-k8s.io/pod-group-total-count says. Create the rest, or correct it.",
        )]),
    ),
];

fn held(message: &Message) -> Vec<Reading> {
    let reasons = message.sentence();
    let for_now = first_fit(FOR_NOW, &reasons);
    let reading = match for_now {
        Some((_, cause)) => Reading::new(Id::QueueFull, KUEUE, "the workload waits in its queue").caused_by(cause),
        None => Reading::new(Id::QueueNeverAdmits, KUEUE, "the workload's queue does not admit it"),
    };
    // Each flavor has a reason of its own.
    let mut causes: Vec<_> = reasons.split(", ").filter_map(|reason| first_fit(FOR_GOOD, reason)).collect();
    causes.sort_unstable();
    let reading = match (for_now, causes.first()) {
        (None, Some((_, first))) => reading.sorted(first),
        _ => reading,
    };
    let reading = causes.into_iter().fold(reading, |reading, (_, cause)| reading.likely(cause));
    vec![reading.varying(reasons.replace(|c: char| c.is_ascii_digit(), ""), &reasons).until(Milestone::Admitted)]
}
