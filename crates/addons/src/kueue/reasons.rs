//! Why a Workload gets no flavors: in Kueue's words, and as findings.

use std::collections::{BTreeMap, BTreeSet};

use podfate_data::go::Quoted;
use podfate_data::{Pointer, Text, Value, map, pod};
use podfate_finding::{Finding, Id, Place, Remedy, counted, some_of};

use super::assignment::{Assigner, Assignment, Reason};
use super::demand::quantity;
use super::ledger::Ledger;
use super::names::{KUEUE, QUEUE_NAME, label_path};
use super::pod_sets::PodSet;
use super::tree::{Node, Slot, Tree};

/// The message of the Workload's condition `QuotaReserved`.
pub(super) fn message(assigner: &Assigner, tree: &Tree, assignment: &Assignment) -> String {
    let mut by_set = BTreeMap::<usize, BTreeSet<String>>::new();
    assignment.reasons.iter().for_each(|(set, reason)| _ = by_set.entry(*set).or_default().insert(words(tree, reason)));
    let sentence = |(set, reasons): (usize, BTreeSet<String>)| {
        format!(
            "couldn't assign flavors to pod set {}: {}",
            assigner.asks[set].set.name,
            Vec::from_iter(reasons).join(", ")
        )
    };
    Vec::from_iter(by_set.into_iter().map(sentence)).join("; ")
}

fn words(tree: &Tree, reason: &Reason) -> String {
    match reason {
        Reason::Uncovered(resource) => format!("resource {resource} unavailable in ClusterQueue"),
        Reason::Taint(offer, taint) => {
            let [key, value, effect] = ["key", "value", "effect"].map(|field| taint[field].str());
            format!("untolerated taint {{{key} {value} {effect} <nil>}} in flavor {}", offer.name)
        }
        Reason::Affinity(offer) => format!("flavor {} doesn't match node affinity", offer.name),
        Reason::NoTopology(offer) => format!("Flavor {} does not support TopologyAwareScheduling", Quoted(&offer.name)),
        Reason::OnlyTopology(offer) => format!("Flavor {} supports only TopologyAwareScheduling", Quoted(&offer.name)),
        Reason::NoLevel(offer, _) => format!("Flavor {} does not contain the requested level", Quoted(&offer.name)),
        Reason::OverCapacity { slot, earlier, own, capacity } => {
            let (flavor, resource) = &tree.slots[*slot];
            let [earlier, own, capacity] = [earlier, own, capacity].map(|amount| quantity(resource, *amount));
            format!(
                "insufficient quota for {resource} in flavor {flavor}, previously considered podsets requests \
                 ({earlier}) + current podset request ({own}) > maximum capacity ({capacity})"
            )
        }
        Reason::InUse { slot, needed, available } => {
            let (flavor, resource) = &tree.slots[*slot];
            let more = quantity(resource, needed - available);
            format!("insufficient unused quota for {resource} in flavor {flavor}, {more} more needed")
        }
        Reason::NoRoom { topology, room: 0, count } => {
            format!("topology {} doesn't allow to fit any of {count} pod(s)", Quoted(topology))
        }
        Reason::NoRoom { topology, room, count } => {
            format!("topology {} allows to fit only {room} out of {count} pod(s)", Quoted(topology))
        }
        Reason::TopologyFlavors(0) => "no TAS flavor assigned".to_owned(),
        Reason::TopologyFlavors(_) => "more than one TAS flavor assigned".to_owned(),
    }
}

/// One reason as a clause of a finding, with the field of the pod set that it is about.
fn clause(tree: &Tree, set: &PodSet, reason: &Reason) -> (String, Pointer) {
    let annotations = || set.path_of("/metadata/annotations");
    match reason {
        Reason::Uncovered(resource) => (format!("{resource} is not covered"), request_path(set, resource)),
        Reason::Taint(offer, taint) => {
            let taint = format!("{}:{}", podfate_scheduler::pair(taint), taint["effect"].str());
            (format!("flavor {} has the untolerated taint {taint}", offer.name), set.path_of("/spec/tolerations"))
        }
        Reason::Affinity(offer) => {
            let field = if set.spec().has("nodeSelector") { "/spec/nodeSelector" } else { "/spec/affinity" };
            (format!("flavor {} has other node labels than it selects", offer.name), set.path_of(field))
        }
        Reason::NoTopology(offer) => (format!("flavor {} has no topology", offer.name), annotations()),
        Reason::OnlyTopology(offer) => {
            (format!("flavor {} takes only pods that ask for a topology", offer.name), annotations())
        }
        Reason::NoLevel(offer, level) => {
            (format!("the topology of flavor {} has no level {level}", offer.name), annotations())
        }
        Reason::OverCapacity { slot, earlier, own, capacity } => {
            let (flavor, resource) = &tree.slots[*slot];
            let [needed, most] = [earlier + own, *capacity].map(|amount| quantity(resource, amount));
            (
                format!("it needs {needed} of {resource}, and flavor {flavor} can give at most {most}"),
                request_path(set, resource),
            )
        }
        Reason::InUse { slot, needed, available } => {
            let (flavor, resource) = &tree.slots[*slot];
            let [needed, free] = [needed, available].map(|amount| quantity(resource, *amount));
            (
                format!("it needs {needed} of {resource}, and flavor {flavor} has {free} free"),
                request_path(set, resource),
            )
        }
        Reason::NoRoom { topology, room, count } => (
            format!("the nodes of topology {topology} have room for {room} of {} together", counted(count, "pod")),
            annotations(),
        ),
        Reason::TopologyFlavors(0) => (
            "it requests nothing from a flavor with a topology".to_owned(),
            set.path_of("/spec/containers/0/resources"),
        ),
        Reason::TopologyFlavors(count) => {
            (format!("it gets {count} flavors with a topology, and may have one"), annotations())
        }
    }
}

/// The first request of `resource`, or the first container's resources if it comes from a default or from overhead.
fn request_path(set: &PodSet, resource: &str) -> Pointer {
    let stated = pod::containers(set.spec()).find_map(|container| {
        let side =
            ["requests", "limits"].into_iter().find(|side| container.fields["resources"][*side].has(resource))?;
        Some(container.pointer().key("resources").key(side).key(resource))
    });
    set.path.clone().join(&stated.unwrap_or_else(|| "/spec/containers/0/resources".into()))
}

/// The field that holds the ClusterQueue's own quota in a slot.
fn quota_place(node: &Node, slot: Slot) -> Option<Place> {
    node.groups.iter().enumerate().find_map(|(index, group)| {
        let mut offers = group.flavors.iter().enumerate();
        let (flavor, resource) =
            offers.find_map(|(at, offer)| Some((at, offer.slots.iter().position(|it| *it == slot)?)))?;
        let path = format!("/spec/resourceGroups/{index}/flavors/{flavor}/resources/{resource}/nominalQuota");
        Some(Place::of(&node.object, path.as_str(), ""))
    })
}

/// The finding with `id` for the reasons of one pod set. `written` is that set as its author wrote it.
fn finding(
    id: Id,
    opening: String,
    (assigner, tree): (&Assigner, &Tree),
    written: &PodSet,
    reasons: &[&Reason],
) -> Finding {
    let (clauses, paths): (Vec<_>, Vec<_>) = reasons.iter().map(|reason| clause(tree, written, reason)).unzip();
    let slot = |reason: &&Reason| match reason {
        Reason::OverCapacity { slot, .. } | Reason::InUse { slot, .. } => Some(*slot),
        _ => None,
    };
    let shown = reasons.iter().position(|reason| slot(reason).is_some()).unwrap_or(0);
    let mut finding = Finding::error(id, format!("{opening}: {}", clauses.join("; "))).by(KUEUE);
    finding.related.extend(reasons.iter().find_map(slot).and_then(|slot| quota_place(assigner.node, slot)));
    finding.at(paths.into_iter().nth(shown).unwrap_or_else(|| label_path(QUEUE_NAME).into()), "")
}

fn subject(sets: &[PodSet], set: usize) -> String {
    if sets.len() == 1 { "it".to_owned() } else { format!("its pod set {}", sets[set].name) }
}

/// The findings for a Workload that fails as `assignment` does even with all quota free.
pub(super) fn never(assigner: &Assigner, tree: &Tree, sets: &[PodSet], assignment: &Assignment) -> Vec<Finding> {
    let (node, mut findings) = (assigner.node, Vec::new());
    let (mut uncovered, mut by_set) = (BTreeMap::<&Text, usize>::new(), BTreeMap::<usize, Vec<&Reason>>::new());
    for (set, reason) in &assignment.reasons {
        match reason {
            Reason::Uncovered(resource) => _ = uncovered.entry(resource).or_insert(*set),
            _ => by_set.entry(*set).or_default().push(reason),
        }
    }
    if let Some((first, set)) = uncovered.first_key_value() {
        let all = Vec::from_iter(uncovered.keys().map(|resource| resource.as_str())).join(", ");
        let message = format!("ClusterQueue {} never admits it, since it does not cover {all}", node.name);
        let help = "Have each added to the ClusterQueue's coveredResources, with a quota in each flavor, or name another \
                    queue. Limits, a LimitRange's defaults and a RuntimeClass's overhead count as requests.";
        let finding = Finding::error(Id::QueueNeverAdmits, message).by(KUEUE).at(request_path(&sets[*set], first), "");
        findings.push(finding.help(help).related(Place::of(
            &node.object,
            "/spec/resourceGroups/0/coveredResources",
            "",
        )));
    }
    for (set, reasons) in by_set {
        let opening = format!("ClusterQueue {} never admits {}", node.name, subject(sets, set));
        let mut finding = finding(Id::QueueNeverAdmits, opening, (assigner, tree), &sets[set], &reasons);
        let taint = reasons
            .iter()
            .find_map(|reason| if let Reason::Taint(offer, taint) = reason { Some((offer, taint)) } else { None });
        if let Some((offer, taint)) = taint {
            finding =
                finding.at(sets[set].path_of("/spec/tolerations"), "").cured_by(Remedy::Append(toleration(taint)));
            finding =
                finding.help(format!("If it may run on the nodes of flavor {}, tolerate that taint.", offer.name));
        } else if reasons.iter().any(|reason| matches!(reason, Reason::OverCapacity { .. })) {
            finding =
                finding.help("All pods of a pod set take one flavor together. Ask for less, or have the quota raised.");
        }
        findings.push(finding);
    }
    findings
}

fn toleration(taint: &Value) -> Value {
    let mut toleration = map! { "effect" => &taint["effect"], "key" => &taint["key"] };
    match taint["value"].is_empty() {
        true => toleration.set("operator", "Exists"),
        false => toleration.set("value", &taint["value"]),
    }
    toleration
}

/// The finding for a Workload that would fit if others ended. It names them.
pub(super) fn not_now(
    assigner: &Assigner,
    ledger: &Ledger,
    sets: &[PodSet],
    assignment: &Assignment,
    opening: String,
) -> Finding {
    let (tree, queue) = (ledger.tree, assigner.queue);
    let is_passing = |(_, reason): &&(usize, Reason)| matches!(reason, Reason::InUse { .. } | Reason::NoRoom { .. });
    let passing = Vec::from_iter(assignment.reasons.iter().filter(is_passing));
    let set = passing.first().map_or(0, |(set, _)| *set);
    let reasons = Vec::from_iter(passing.iter().filter(|(own, _)| *own == set).map(|(_, reason)| reason));
    let slots = Vec::from_iter(reasons.iter().flat_map(|reason| match reason {
        Reason::InUse { slot, .. } => vec![*slot],
        _ => assignment.usage.keys().copied().collect(),
    }));
    // Those who borrow are the likelier cause, so they are named before the rest of the cohort.
    let root = tree.path(queue).last().unwrap_or(queue);
    let borrowers = tree.queues_below(root, |node| slots.iter().any(|slot| ledger.borrows(node, *slot, 0)));
    let holders_in =
        |queues: Vec<usize>| Vec::from_iter(queues.into_iter().flat_map(|queue| ledger.holders(queue, &slots)));
    let mut holders =
        holders_in([queue].into_iter().chain(borrowers.into_iter().filter(|other| *other != queue)).collect());
    if holders.is_empty() {
        holders = holders_in(tree.queues_below(root, |_| true));
    }
    let names = Vec::from_iter(holders.into_iter().map(|holder| tree.holders[holder].name()));
    let mut finding = finding(Id::QueueFull, opening, (assigner, tree), &sets[set], &reasons);
    if !names.is_empty() {
        finding.message += &format!("; the quota is held by {}", some_of(&names));
    }
    finding.help("It starts once enough is free. To start sooner, ask for less or have the quota raised.")
}
