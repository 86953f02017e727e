//! Whether an operator's update gets through, where new pods must run beside old ones.

use podfate_admission::plugins::quota::{Budget, charges};
use podfate_admission::request::as_created;
use podfate_cluster::PodSet;
use podfate_data::{Value, resources};
use podfate_finding::{Finding, Id, Phase};
use podfate_scheduler::{PodId, Relief, Snapshot, fit, pack};
use podfate_workload::{Child, Surge};

use super::replicas::ORDER;
use super::requests::Requests;
use super::room::{self, Prospect};
use crate::engine::Engine;
use crate::fate::Fate;

const STOPS: &str = "since its strategy keeps all old pods until new ones run";

/// `own` are the subject's bound pods, and `sets` the new ones. `relief` gains the room that the surge needs.
pub(super) fn follow(
    requests: &Requests,
    snapshot: Option<&Snapshot>,
    own: &[PodId],
    (sets, relief): (&[PodSet], &mut Relief),
    fate: &mut Fate,
) {
    let (engine, new) = (requests.engine, &requests.own().trace.object);
    let children = || requests.levels.iter().filter_map(|level| level.owner.as_ref()).filter(|(owner, _)| *owner == 0);
    let templates = || children().map(|(_, child)| child).filter(|child| child.is_of_operator);
    let is_changed = || match requests.question.old {
        Some(old) => templates().any(|child| child.source.find(old) != child.source.find(new)),
        None => snapshot.is_some_and(|snapshot| !own.is_empty() && !sets.iter().all(|set| runs(snapshot, own, set))),
    };
    if engine.settings().recreates
        || templates().next().is_none()
        || requests.pods().any(|(_, level)| level.trace.uncertain)
        || fate.placement.as_ref().is_some_and(|placement| !placement.is_certain)
        || fate.findings.iter().any(Finding::is_blocker)
        || !is_changed()
    {
        return;
    }
    let Some(surge) = engine.reconcile(new, requests.question.old).surge else { return };
    let old = requests.question.old.map(|old| pod_sets(engine, &engine.reconcile(old, None).children));
    if own.is_empty() && old.as_ref().is_none_or(Vec::is_empty) {
        return;
    }
    let on_nodes = || {
        let (mut snapshot, mut own) = (snapshot?.fork(), own.to_vec());
        // The cluster's files need not hold the pods of a workload that is known to run.
        if own.is_empty() && !engine.settings().observed {
            snapshot = old.iter().flatten().fold(snapshot, |snapshot, set| pack(&snapshot, set));
            own = snapshot.assumed_pods().collect();
        }
        Some((Phase::Scheduler, beside_old_pods(engine, (&snapshot, &own), &surge, sets, relief)?))
    };
    if let Some((phase, finding)) = under_quota(engine, &surge).map(|it| (Phase::PodRequests, it)).or_else(on_nodes) {
        let finding = finding.by(requests.subject.kind.kind.clone()).at(surge.path, "").help(surge.help);
        requests.report_all(fate, phase, requests.own(), [finding]);
    }
}

/// Whether one of the `own` pods has the images and requests of `set`. It may have more containers, from a webhook.
fn runs(snapshot: &Snapshot, own: &[PodId], set: &PodSet) -> bool {
    let images = |pod: &Value| Vec::from_iter(pod["spec"]["containers"].items().iter().map(|it| it["image"].text()));
    let has_images = |pod: &Value| images(&set.pod).iter().all(|image| images(pod).contains(image));
    own.iter().any(|id| snapshot.has_demand_of(*id, &set.pod) && has_images(&snapshot.pod(*id).pod))
}

/// The pods that `children` are, or lead to.
fn pod_sets(engine: &Engine, children: &[Child]) -> Vec<PodSet> {
    let of_child = |child: &Child| {
        let object = as_created(engine, &child.object, &child.user);
        let sets = match object["kind"] == "Pod" {
            true => vec![PodSet::of(object, 1)],
            false => pod_sets(engine, &engine.reconcile(&object, None).children),
        };
        Vec::from_iter(sets.into_iter().map(|set| PodSet { count: set.count.saturating_mul(child.count), ..set }))
    };
    children
        .iter()
        .filter(|child| child.idle.is_none() && child.count > 0 && !child.is_leaf)
        .flat_map(of_child)
        .collect()
}

/// Whether old pods can give way to new ones step by step, given that the new ones fit once all old ones are gone. A
/// smaller old pod takes no more than one new pod's place, and a larger one leaves room for a new pod that may go where
/// it was. Pods are paired by their first container's name.
fn gives_way(old: &[&Value], new: &[PodSet]) -> bool {
    let covers = |large: &Value, small: &Value| {
        let [large, small] = [large, small].map(|pod| resources::of_pod(&pod["spec"], "requests"));
        small.iter().all(|(name, amount)| amount.is_zero() || large.get(name).is_some_and(|own| own >= amount))
    };
    let name = |pod: &Value| pod["spec"]["containers"][0]["name"].text();
    let rules =
        |pod: &Value| [&pod["spec"]["nodeSelector"], &pod["spec"]["affinity"]["nodeAffinity"]].map(Value::clone);
    let grows = |old: &&Value| new.iter().any(|set| name(&set.pod) == name(old) && covers(&set.pod, old));
    let shrinks = |set: &PodSet| {
        old.iter().any(|old| name(old) == name(&set.pod) && covers(old, &set.pod) && rules(old) == rules(&set.pod))
    };
    old.iter().all(grows) || new.iter().all(shrinks)
}

fn under_quota(engine: &Engine, surge: &Surge) -> Option<Finding> {
    let mut budget = Budget::default();
    let (_, refusal) = pod_sets(engine, &surge.needed)
        .iter()
        .find_map(|set| budget.take(&charges(engine, engine.state(), &set.pod, set.count, None), "new pods"))?;
    let finding = Finding::error(Id::RolloutStuck, format!("the rollout stops, {STOPS}, and {}", refusal.message));
    Some(Finding { related: refusal.related, ..finding })
}

fn beside_old_pods(
    engine: &Engine,
    (today, own): (&Snapshot, &[PodId]),
    surge: &Surge,
    all: &[PodSet],
    relief: &mut Relief,
) -> Option<Finding> {
    let (needed, created) = (pod_sets(engine, &surge.needed), pod_sets(engine, &surge.created));
    let may_stop = |why: &str| {
        let since = if needed.is_empty() { "since it replaces only some pods at a time" } else { STOPS };
        Finding::gap(Id::RolloutStuck, format!("the rollout may stop, {since}, and {why}"))
            .waived_by(ORDER, "the pods land in an order in which the rollout ends")
    };
    let prospect =
        if created.is_empty() { Prospect::Placed } else { find_room(engine, today, (&created, all), relief) };
    if prospect.is_placed() {
        // Each old pod that ends makes room for a new one of its size.
        let is_alike = |set: &PodSet| own.iter().any(|id| today.has_demand_of(*id, &set.pod));
        let old = Vec::from_iter(own.iter().map(|id| &today.pod(*id).pod));
        let ends = all.iter().all(is_alike)
            || needed.is_empty() && gives_way(&old, all)
            || find_room(engine, today, (all, all), &mut relief.clone()).is_placed();
        return (!ends).then(|| may_stop("the new pods differ in size, and do not all fit beside the old"));
    }
    let at_best = fit(&relief.applied_to(today), &needed, true);
    let why = at_best.limit.map_or_else(|| "the new pods may keep each other off the nodes".into(), |limit| limit.why);
    let may_get_room = || find_room(engine, today, (&needed, all), &mut relief.clone()).is_placed();
    Some(match at_best.most < total(&needed) && prospect != Prospect::Unknown && !may_get_room() {
        true => Finding::error(Id::RolloutStuck, format!("the rollout stops, {STOPS}, and {why}")),
        false => may_stop(&why),
    })
}

/// Whether `sets` are sure to land. If that takes preemption or new nodes, `relief` gains them, under the position of
/// the like set among `all`.
fn find_room(engine: &Engine, today: &Snapshot, (sets, all): (&[PodSet], &[PodSet]), relief: &mut Relief) -> Prospect {
    let mut snapshot = relief.applied_to(today);
    if fit(&snapshot, sets, true).least >= total(sets) {
        return Prospect::Placed;
    }
    if !sets.iter().any(|set| Relief::is_possible(today, &engine.autoscalers, set)) {
        return Prospect::Pending;
    }
    let position =
        |set: &PodSet| all.iter().position(|it| it.pod["spec"]["containers"] == set.pod["spec"]["containers"]);
    let left = sets.iter().map(|set| (position(set).unwrap_or(0), set.clone())).collect();
    let (mut more, size) = (relief.clone(), |relief: &Relief| relief.victims.len() + relief.new_nodes.len());
    match room::make(engine, &mut more, &mut snapshot, left).prospect {
        // One order that works proves nothing.
        Prospect::Placed if size(&more) == size(relief) => Prospect::Pending,
        prospect => {
            if prospect.is_placed() {
                *relief = more;
            }
            prospect
        }
    }
}

fn total(sets: &[PodSet]) -> i64 {
    sets.iter().map(|set| set.count).fold(0, i64::saturating_add)
}
