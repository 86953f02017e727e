//! The order in which each installer sends its objects, and what it waits for.

use podfate_cluster::{CRD, NAMESPACE};
use podfate_data::{Gvk, Value};

use super::install::{ARGO_HOOK, ARGO_WAVE, HELM_HOOK, Install, Member};
use crate::input::{Installer, Manifest};

/// Helm sends these kinds first, and then all others by name (`InstallOrder`, pkg/release/v1/util/kind_sorter.go).
const HELM_KINDS: &str = "PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy \
    PodDisruptionBudget ServiceAccount Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim \
    CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController \
    ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService \
    MutatingWebhookConfiguration ValidatingWebhookConfiguration";

/// The parts of an install, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Definitions,
    Before,
    Main,
    After,
    /// A hook of another event, such as a test. It is judged as if it ran last.
    Apart,
}

/// When one input is sent.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) input: usize,
    pub(super) stage: Stage,
    /// Those with the same number are sent together.
    pub(super) number: usize,
    pub(super) is_hook: bool,
    /// Whether the installer goes on only once its pods run.
    pub(super) is_awaited: bool,
    /// Whether it is of no use to the objects that are no hooks.
    pub(super) is_only_for_hooks: bool,
}

fn lists(object: &Value, annotation: &str, word: &str) -> bool {
    object.annotations()[annotation].str().split(',').any(|item| item.trim().eq_ignore_ascii_case(word))
}

fn number(object: &Value, annotation: &str) -> Option<i64> {
    object.annotations()[annotation].str().parse().ok()
}

fn weight(object: &Value) -> i64 {
    number(object, "helm.sh/hook-weight").unwrap_or(0)
}

/// Whether the pods of `object` end by themselves.
pub(super) fn is_task(object: &Value) -> bool {
    matches!(object["kind"].str(), "Job" | "Pod")
}

impl Turn {
    fn main(input: usize, number: usize) -> Turn {
        Turn { input, stage: Stage::Main, number, is_hook: false, is_awaited: false, is_only_for_hooks: false }
    }
}

/// The turn of each member.
pub(super) fn of(install: &Install, inputs: &[Manifest], is_upgrade: bool) -> Vec<Turn> {
    let members = install.members.iter();
    match install.installer {
        Installer::Kubectl => members.enumerate().map(|(number, member)| Turn::main(member.input, number)).collect(),
        // kustomize-controller sends definitions and namespaces first, and tries the rest again until it is through.
        Installer::Flux => members.map(|member| Turn::main(member.input, 0)).collect(),
        Installer::Helm => {
            numbered(members.map(|it| of_helm(install, *it, &inputs[it.input].object, is_upgrade)).collect())
        }
        Installer::ArgoCd => numbered(members.map(|it| of_argo_cd(it.input, &inputs[it.input].object)).collect()),
    }
}

/// Sorts by stage and key. Turns with equal keys get one number.
fn numbered<K: Ord>(mut keyed: Vec<(K, Turn)>) -> Vec<Turn> {
    keyed.sort_by(|(a, first), (b, second)| (first.stage, a).cmp(&(second.stage, b)));
    let together = keyed.chunk_by(|(a, first), (b, second)| (first.stage, a) == (second.stage, b));
    together.enumerate().flat_map(|(number, run)| run.iter().map(move |(_, turn)| Turn { number, ..*turn })).collect()
}

/// Hooks run one by one, by weight, name and kind, and Helm waits for a Job or Pod to end (pkg/action/hooks.go).
fn of_helm<'v>(
    install: &Install,
    member: Member,
    object: &'v Value,
    is_upgrade: bool,
) -> ((i64, &'v str, usize, &'v str), Turn) {
    let [before, after] = if is_upgrade { ["pre-upgrade", "post-upgrade"] } else { ["pre-install", "post-install"] };
    let is_hook = object.annotations().has(HELM_HOOK) && !member.is_from_crds_folder;
    let stage = match is_hook {
        false if member.is_from_crds_folder => Stage::Definitions,
        false => Stage::Main,
        true if lists(object, HELM_HOOK, before) => Stage::Before,
        true if lists(object, HELM_HOOK, after) => Stage::After,
        true => Stage::Apart,
    };
    let kind = object["kind"].str();
    // Helm looks up the kinds of the whole release before it runs a hook or sends any of it (pkg/action/install.go).
    let is_late_definition = install.is_helms() && stage != Stage::Definitions && Gvk::of(object).group_kind() == CRD;
    let is_deleted = is_hook && lists(object, "helm.sh/hook-delete-policy", "hook-succeeded");
    let turn = Turn {
        stage,
        is_hook,
        is_awaited: is_hook && is_task(object) && stage != Stage::Apart,
        is_only_for_hooks: is_late_definition || is_deleted || stage == Stage::Apart,
        ..Turn::main(member.input, 0)
    };
    let rank = HELM_KINDS.split_whitespace().position(|known| known == kind).unwrap_or(usize::MAX);
    // The hooks of other events are no one run, and each may need another's objects.
    let key = match stage {
        Stage::Before | Stage::After => (weight(object), object.name(), rank, kind),
        Stage::Apart => (0, "", 0, ""),
        _ => (0, "", rank, kind),
    };
    (key, turn)
}

/// A wave starts once the one before it is healthy. Namespaces and definitions move ahead of what needs them, and
/// Helm's hooks and weights stand in for Argo CD's own (gitops-engine, pkg/sync/sync_tasks.go).
fn of_argo_cd(input: usize, object: &Value) -> (i64, Turn) {
    let has_own = object.annotations().has(ARGO_HOOK);
    let is_hook = has_own || object.annotations().has(HELM_HOOK);
    let runs = |phase, events: &[&str]| match has_own {
        true => lists(object, ARGO_HOOK, phase),
        false => events.iter().any(|event| lists(object, HELM_HOOK, event)),
    };
    let kind = Gvk::of(object).group_kind();
    let stage = match is_hook {
        _ if kind == CRD || kind == NAMESPACE => Stage::Definitions,
        true if runs("PreSync", &["pre-install", "pre-upgrade"]) => Stage::Before,
        true if runs("Sync", &[]) => Stage::Main,
        true if runs("PostSync", &["post-install", "post-upgrade"]) => Stage::After,
        true => Stage::Apart,
        false => Stage::Main,
    };
    let has_health = matches!(kind.kind.as_str(), "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet");
    let is_awaited = stage != Stage::Apart && (has_health || is_task(object));
    let wave = number(object, ARGO_WAVE).unwrap_or_else(|| weight(object));
    let wave = if matches!(stage, Stage::Definitions | Stage::Apart) { 0 } else { wave };
    (wave, Turn { stage, is_hook, is_awaited, ..Turn::main(input, 0) })
}
