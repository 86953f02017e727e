//! What a scan has not seen, and so cannot vouch for.

use std::collections::{BTreeSet, HashSet};

use podfate_cluster::{CRD, KindInfo, POD, UnreadKind};
use podfate_data::pod::template_path;
use podfate_data::{GroupKind, Gvk, ObjectKey, Text, Value};
use podfate_engine::Engine;
use podfate_finding::some_of;

use super::budgets::BUDGET;
use super::change::Change;
use super::owners::{DEPLOYMENT, MAKERS, Workload, controller, is_in, predates, top_kinds};
use crate::cluster_source::Waivers;
use crate::exit::Exit;
use crate::input::Manifest;
use crate::live::kinds_looked_up;
use crate::sensitive::each_string;

/// A sentence, and the exit that it calls for.
pub(super) type BlindSpot = (String, Exit);

/// The kinds of pods and workloads that could not be listed in `namespaces`.
pub(super) fn unread(engine: &Engine, namespaces: &[Text], waivers: &Waivers) -> Vec<BlindSpot> {
    let spot = |kind: &GroupKind| {
        let spares_all = |unread: &&UnreadKind| !namespaces.is_empty() && namespaces.iter().all(|it| unread.spares(it));
        let why = &engine.unread(kind).filter(|unread| !spares_all(unread))?.why;
        let name = &kind.kind;
        match *kind == POD {
            true => Some((format!("the pods of some namespaces were not scanned. {why}"), Exit::Unknown)),
            false if waivers.assumes(name) => None,
            false => {
                let help = format!("To go on without them, pass --assume-pass {name}.");
                Some((format!("the {name}s of some namespaces were not scanned. {why} {help}"), Exit::Unknown))
            }
        }
    };
    [POD].iter().chain(&MAKERS).chain(&top_kinds()).filter_map(spot).collect()
}

/// The budgets that a drain may meet, if they are not known.
pub(super) fn of_drain(engine: &Engine, change: &Change, waivers: &Waivers) -> Option<BlindSpot> {
    if change.removed.is_empty() || engine.knows_all(&BUDGET) || waivers.assumes(&BUDGET.kind) {
        return None;
    }
    let help = "To go on without them, pass --assume-pass PodDisruptionBudget.";
    Some(match engine.unread(&BUDGET) {
        Some(unread) => (format!("PodDisruptionBudgets may block the drain. {} {help}", unread.why), Exit::Unknown),
        None => ("the cluster was given with no PodDisruptionBudget, so none blocks the drain".into(), Exit::Fine),
    })
}

/// The kinds that a snapshot lacks: operators' objects, and in an older one Deployments and CronJobs. They leave a change
/// in doubt only where the snapshot names an object of theirs that has no pods, or one that the change may be about.
pub(super) fn of_snapshot(
    engine: &Engine,
    (namespaces, workloads): (&[Text], &[Workload]),
    change: Option<&Change>,
    waivers: &Waivers,
) -> Option<BlindSpot> {
    let is_served =
        |kind: &GroupKind| podfate_schema::built_in(kind).is_some() || !engine.served_versions(kind).is_empty();
    let mut lacking = top_kinds();
    lacking.retain(|kind| predates(engine, kind) && is_served(kind) && !waivers.assumes(&kind.kind));
    if lacking.is_empty() {
        return None;
    }
    let judged: HashSet<&ObjectKey> = workloads.iter().map(|workload| &workload.owner.1).collect();
    let makers = MAKERS.iter().flat_map(|kind| engine.all(kind)).filter(|maker| is_in(namespaces, maker));
    let owners = makers.filter_map(controller).map(|(_, key)| key).chain(judged.iter().copied().cloned());
    let mut named = owners.filter(|key| lacking.contains(&key.kind));
    let is_in_doubt = change.is_some_and(|change| {
        named.any(|key| !judged.contains(&key) || change.objects.iter().any(|rule| may_be_about(rule, &key.kind)))
    });
    let names: Vec<_> = lacking.iter().map(|kind| kind.kind.as_str()).collect();
    let message = format!(
        "this snapshot holds no {}s, so they were scanned only by the pods that they have. {} To go on without them, pass \
         --assume-pass {}.",
        names.join("s or "),
        if lacking.contains(&DEPLOYMENT) { "Take a new one." } else { "A live scan reads them." },
        names.join(",")
    );
    Some((message, if is_in_doubt { Exit::Unknown } else { Exit::Fine }))
}

/// Every policy language selects a kind by its name, its plural or `*`; a Gatekeeper constraint also by naming none.
fn may_be_about(rule: &Value, kind: &GroupKind) -> bool {
    let plural = format!("{}s", kind.kind.to_lowercase());
    let mut is_named = Gvk::of(rule).group == "constraints.gatekeeper.sh" && rule["spec"]["match"]["kinds"].is_empty();
    each_string(rule, &mut |text| {
        is_named |=
            matches!(text, "*" | "*/*") || text == plural || text.rsplit('/').next() == Some(kind.kind.as_str());
    });
    is_named
}

/// The parts of `--with` whose effect is not followed.
pub(super) fn of_change(engine: &Engine, with: &[Manifest], change: &Change, waivers: &Waivers) -> Vec<BlindSpot> {
    let objects = with.iter().map(|manifest| &manifest.object);
    let workloads = objects.filter(|object| template_path(&Gvk::of(object)).is_some());
    let workloads: Vec<_> = workloads.map(|it| format!("{} {}", it["kind"].str(), it.name())).collect();
    let left_out = (!workloads.is_empty()).then(|| {
        let exit = if workloads.len() == with.len() { Exit::Unknown } else { Exit::Fine };
        (format!("the workloads in --with are left out; `podfate check` judges them: {}", some_of(&workloads)), exit)
    });

    let is_foreign = |kind: &GroupKind| {
        *kind != CRD
            && podfate_schema::built_in(kind).is_none()
            && KindInfo::find(podfate_engine::kinds(), kind).is_none()
    };
    let mut foreign: BTreeSet<_> =
        change.objects.iter().map(|it| Gvk::of(it).group_kind()).filter(is_foreign).collect();
    if !foreign.is_empty() {
        let rules = engine.kinds().into_iter().filter(|kind| **kind != POD).flat_map(|kind| engine.all(kind));
        kinds_looked_up(rules).iter().for_each(|read| _ = foreign.remove(&read.group_kind()));
    }
    let unknown = foreign.into_iter().filter(|kind| !waivers.assumes(&kind.kind)).map(|kind| {
        let help = format!("If it stops no workload, pass --assume-pass {}.", kind.kind);
        (format!("podfate does not know what a {kind} does, and --with has one. {help}"), Exit::Unknown)
    });
    let unbound = change.objects.iter().filter(|object| is_unbound(engine, object)).map(|policy| {
        (format!("{} does nothing, since no binding names it; add one to --with", ObjectKey::of(policy)), Exit::Fine)
    });
    left_out.into_iter().chain(unknown).chain(unbound).collect()
}

/// Whether `object` is an admission policy that no binding puts into effect.
fn is_unbound(engine: &Engine, object: &Value) -> bool {
    let GroupKind { group, kind } = Gvk::of(object).group_kind();
    let is_policy = group == "admissionregistration.k8s.io" && kind.ends_with("AdmissionPolicy");
    let bindings = GroupKind { group, kind: format!("{kind}Binding").into() };
    is_policy && engine.all(&bindings).iter().all(|binding| binding["spec"]["policyName"] != object.name())
}

/// For a planned Kyverno policy that changes workloads, or writes what podfate cannot work out.
pub(super) fn of_writing(policy: &str, waivers: &Waivers) -> Option<BlindSpot> {
    let help = format!("To go on without it, pass --assume-pass {policy}.");
    let sentence = format!("not all that the Kyverno policy {policy} writes for existing objects is judged. {help}");
    (!waivers.assumes(policy)).then_some((sentence, Exit::Unknown))
}
