//! Pods that no node takes: the scheduler, gang schedulers, Fargate and autoscalers.

use podfate_finding::Id;

use super::form::{Causes, first_fit, gist};
use super::message::tidy;
use super::{Message, Reader, fallback, reader, shortage};
use crate::pattern::Pattern;
use crate::reading::{Milestone, Reading};

static AFTERTHOUGHT: Pattern =
    Pattern::new(r"\.?,? (preemption\b|no new claims to deallocate|still not schedulable)|; (waiting|predicateName)");
static NEXT_REASON: Pattern = Pattern::new(r", (\d+ )");
/// Karpenter lists the DaemonSets' requests and every requirement, whose words would pass for reasons.
static LISTS: Pattern = Pattern::new(concat!(
    r"daemonset overhead=\{[^}]*\}, ",
    r"|(,| and) requirements[=\s]([\w./-]+ (In \[[^\]]*\]|NotIn \[[^\]]*\]|Exists( [<>]=?\d+)*|DoesNotExist)(, )?)+",
));

/// What to look at next, by the likeliest reason.
const NEXT: Causes = &[
    ("fargate", "aws eks list-fargate-profiles --cluster-name CLUSTER"),
    ("resourceclaim|device class|all claims", "kubectl get deviceclasses,resourceslices,resourceclaims -A"),
    ("nodepool|nodeclaim|instance type", "kubectl get nodepools,nodeclaims"),
    ("queue |gang|pod group|podgroup", "kubectl describe podgroups -n NAMESPACE"),
    ("volume", "kubectl describe pvc -n NAMESPACE"),
];

pub const SCHEDULER: &str = "scheduler";
const AUTOSCALER: &str = "cluster-autoscaler";
const KARPENTER: &str = "Karpenter";

pub const READERS: &[Reader] = &[
    reader(
        &["nodes are available", "nodes are unavailable", "failed to fit in any node"],
        concat!(
            r"(\d+/\d+ nodes are (un)?|all nodes are un)available",
            r"|No nodes are available that match all of the( following)? predicates|failed to fit in any node",
        ),
        |message| {
            let is_afterthought = message.lead().trim_end().ends_with("preemption:");
            Vec::from_iter((!is_afterthought).then(|| unschedulable(SCHEDULER, &message.rest())))
        },
    ),
    reader(&["trigger scale-up"], r"[Pp]od didn't trigger scale-up( \([^)]*\))?", |message| {
        vec![unschedulable(AUTOSCALER, &message.rest())]
    }),
    reader(
        &["on template-node-for", "predicate checking error"],
        r"on template-node-for-\S+ reason:|be scheduled on \S+ predicate checking error:",
        |message| vec![unschedulable(AUTOSCALER, &message.rest())],
    ),
    reader(
        &["scale up in zones", "Failed adding ", "Scale-up failed for group", "scale.up.error"],
        r"Node scale up in zones [^:]* failed|Failed adding \d+ nodes to group|Scale-up failed for group|scale\.up\.error\.",
        |message| vec![unschedulable(AUTOSCALER, &message.sentence())],
    ),
    reader(
        &["incompatible with nodepool", "incompatible with provisioner"],
        "incompatible with (nodepool|provisioner)",
        karpenter,
    ),
    reader(
        &[
            "no nodes available to",
            "gang unschedulable",
            "non-empty scheduling gates",
            "enough sibling pods",
            "gets rejected",
            "nodeinfo not found",
            "not supported on Fargate",
            "Misconfigured Fargate",
            "provisioning timed out",
        ],
        concat!(
            r"no nodes available to schedule pods|nodeinfo not found for node name",
            r"|(\d+/\d+ )?tasks in gang unschedulable|Scheduling is blocked due to non-empty scheduling gates",
            r"|cannot find enough sibling pods|PodGroup \S+ gets rejected",
            "|Pod not supported on Fargate|Misconfigured Fargate Profile|Pod provisioning timed out",
        ),
        whole,
    ),
    fallback(
        &[
            "no instance type",
            "incompatible requirements",
            "insufficient capacity",
            "InsufficientInstanceCapacity",
            "UnfulfillableCapacity",
            "VcpuLimitExceeded",
            "MaxSpotInstanceCountExceeded",
            "exceed limits for",
            "filtered out all",
            "nodepools found",
            "did not tolerate",
            "not schedule pod",
            "Failed to schedule pod",
        ],
        concat!(
            r"((?i:could not|failed to) schedule pod, )?(no instance type (satisfied|has|had|met|which)|incompatible requirements, ",
            r"|all available instance types exceed limits|(?i:nodepool) requirements filtered out all|no (dynamic )?nodepools found|did not tolerate (taint|\S+:No))",
            r"|(insufficient capacity, [^\n]*?)?(InsufficientInstanceCapacity|UnfulfillableCapacity|VcpuLimitExceeded",
            r"|MaxSpotInstanceCountExceeded)|insufficient capacity, |(?i:could not|failed to) schedule pod, ",
        ),
        karpenter,
    ),
    fallback(
        &[
            "has unbound",
            "pod group is not ready",
            "resource quota insufficient",
            "cluster is overused",
            "enough valid tasks",
            "cannot allocate all claims",
            "no available node, ",
            "nodes CardInsufficient",
            "nodes CardTypeMismatch",
            "nodes NodeInsufficientDevice",
            "has been locked within",
        ],
        concat!(
            r"pod has unbound (immediate )?PersistentVolumeClaims|pod group is not ready|(queue )?resource quota insufficient",
            r"|resource in cluster is overused|Not enough valid tasks for gang|cannot allocate all claims",
            r"|no available node, (\d+ nodes|all node)|\d+ nodes (Card|NodeInsufficient)\w+|node \S+ has been locked within",
        ),
        whole,
    ),
    fallback(
        &["filter plugin", "PreBind plugin", "Reserve plugin"],
        r#"running ("\w+" filter plugin|\w+ plugin "\w+"): "#,
        whole,
    ),
    fallback(&["Error selecting node"], r#"Error selecting node for pod"? err="?"#, |message| {
        let error = message.ahead(message.hit.span().end, 400).lines().next().unwrap_or_default();
        vec![unschedulable(SCHEDULER, error.split("\" pod=").next().unwrap_or_default())]
    }),
    // Not a failure, but what the pod waits for.
    reader(
        &["Pod should schedule on", "pod triggered scale-up"],
        "Pod should schedule on:?|[Pp]od triggered scale-up",
        |message| {
            let actor = if message.hit.whole().contains("scale-up") { AUTOSCALER } else { KARPENTER };
            vec![unschedulable(actor, &message.sentence()).warning()]
        },
    ),
];

fn whole(message: &Message) -> Vec<Reading> {
    vec![unschedulable(SCHEDULER, &message.sentence())]
}

fn karpenter(message: &Message) -> Vec<Reading> {
    vec![unschedulable(KARPENTER, &LISTS.replace(&message.sentence(), ""))]
}

pub fn unschedulable(actor: &str, reasons: &str) -> Reading {
    let reasons: Vec<_> = NEXT_REASON.replace(AFTERTHOUGHT.before(reasons), "\n$1").lines().map(tidy).collect();
    let without_figures = |reason: &str| reason.replace(|c: char| c.is_ascii_digit(), "");
    let mut reading = Reading::new(Id::Unschedulable, actor, "no node takes the pod").until(Milestone::Scheduled);
    for reason in &reasons {
        reading = reading.varying(reason.trim_start_matches(|c: char| c.is_ascii_digit()), gist(reason));
    }
    let causes = shortage::causes(&reasons, actor != SCHEDULER);
    reading.next = causes.first().and_then(|first| first_fit(NEXT, first.reason)).map(|(_, command)| command.into());
    let reading = match causes.first() {
        Some(first) => reading.sorted(&first.cause).sorted(&without_figures(first.reason)).per_pod(first.rank()),
        None => reading.per_pod(usize::MAX),
    };
    causes.into_iter().fold(reading, |reading, ranked| reading.likely(ranked.cause))
}
