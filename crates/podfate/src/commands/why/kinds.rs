//! The kinds that `why` walks through, and the names that users give them.

use std::sync::LazyLock;

use podfate_cluster::POD;
use podfate_data::{GroupKind, Gvk, Text, Value};

pub(super) const EVENT: GroupKind = GroupKind::new("", "Event");
pub(super) const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");
pub(super) const REPLICA_SET: GroupKind = GroupKind::new("apps", "ReplicaSet");
pub(super) const KUEUE_WORKLOAD: GroupKind = GroupKind::new("kueue.x-k8s.io", "Workload");
pub(super) const POD_GROUP: GroupKind = GroupKind::new("scheduling.volcano.sh", "PodGroup");
/// What a queue keeps for a workload.
pub(super) const QUEUED: [GroupKind; 2] = [KUEUE_WORKLOAD, POD_GROUP];

/// The built-in workloads, with kubectl's short names.
const BUILT_IN: [(GroupKind, &str); 8] = [
    (POD, "po"),
    (GroupKind::new("", "ReplicationController"), "rc"),
    (GroupKind::new("apps", "DaemonSet"), "ds"),
    (GroupKind::new("apps", "Deployment"), "deploy"),
    (REPLICA_SET, "rs"),
    (GroupKind::new("apps", "StatefulSet"), "sts"),
    (GroupKind::new("batch", "CronJob"), "cj"),
    (GroupKind::new("batch", "Job"), "job"),
];
/// These stand between a Knative Service and its Deployment.
const LINKS: [GroupKind; 2] =
    [GroupKind::new("serving.knative.dev", "Configuration"), GroupKind::new("serving.knative.dev", "Revision")];
/// These install manifests, and own no pods.
const INSTALLERS: [&str; 6] = ["Application", "ApplicationSet", "GitRepo", "HelmChart", "HelmRelease", "Kustomization"];

/// The kinds of workloads, the built-in ones first.
pub(super) fn workloads() -> &'static [GroupKind] {
    static KINDS: LazyLock<Vec<GroupKind>> = LazyLock::new(|| {
        let operated = podfate_engine::observed::operated_kinds().into_iter();
        let operated = operated.filter(|kind| !INSTALLERS.contains(&kind.kind.as_str()));
        BUILT_IN.into_iter().map(|(kind, _)| kind).chain(operated).chain(LINKS).collect()
    });
    &KINDS
}

pub(super) fn kind_of(object: &Value) -> GroupKind {
    Gvk::of(object).group_kind()
}

pub(super) fn is_built_in(kind: &GroupKind) -> bool {
    BUILT_IN.iter().any(|(own, _)| own == kind)
}

/// Whether it makes a job now and then, and has no pods in between.
pub(super) fn is_schedule(object: &Value) -> bool {
    matches!(object["kind"].str(), "CronJob" | "CronWorkflow" | "ScheduledSparkApplication")
}

/// A kind as kubectl takes it: `deployment`, `jobset.jobset.x-k8s.io`.
pub(super) fn type_name(kind: &GroupKind) -> String {
    if is_built_in(kind) { kind.kind.to_lowercase() } else { kind.to_string().to_lowercase() }
}

/// A kind with its other names: the plural, and the short ones.
pub(super) struct Names {
    pub(super) kind: GroupKind,
    pub(super) others: Vec<Text>,
}

impl Names {
    /// The names that need no cluster.
    pub(super) fn of(kind: &GroupKind) -> Names {
        let short = BUILT_IN.into_iter().filter(|(own, _)| own == kind).map(|(_, short)| Text::from(short));
        Names { kind: kind.clone(), others: short.chain([format!("{}s", kind.kind.to_lowercase()).into()]).collect() }
    }

    /// The names that a CustomResourceDefinition gives.
    pub(super) fn defined_by(definition: &Value) -> Names {
        let (spec, names) = (&definition["spec"], &definition["spec"]["names"]);
        let others = names["shortNames"].strs().map(Text::from).chain([names["plural"].text()]).collect();
        Names { kind: GroupKind { group: spec["group"].text(), kind: names["kind"].text() }, others }
    }

    /// Whether `word` names it, as `NAME`, `NAME.GROUP` or `NAME.VERSION.GROUP`.
    pub(super) fn include(&self, word: &str) -> bool {
        let (name, group) = word.split_once('.').unwrap_or((word, ""));
        let is_version = |text: &str| text.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
        let group = group.split_once('.').filter(|(version, _)| is_version(version)).map_or(group, |(_, rest)| rest);
        self.kind.group.starts_with(group)
            && self.others.iter().chain([&self.kind.kind]).any(|own| own.eq_ignore_ascii_case(name))
    }
}

/// The error for a word that names no kind.
pub(super) fn no_such_type(word: &str) -> anyhow::Error {
    let names: Vec<_> = workloads().iter().map(|kind| kind.kind.to_lowercase()).collect();
    match podfate_schema::nearest(word, names.iter().map(String::as_str)) {
        Some(name) => anyhow::anyhow!("the cluster has no type {word}; did you mean {name}?"),
        None => anyhow::anyhow!("the cluster has no type {word}; name a workload as TYPE/NAME, such as job/train"),
    }
}
