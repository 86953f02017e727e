//! Searches every order of placement with the filters themselves. Equivalent nodes count as one choice.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::group::Group;
use super::{Fit, Packing};
use crate::capacity::{Shape, total};
use crate::filter;
use crate::nodes::NodeId;
use crate::snapshot::Snapshot;
use crate::term::Term;

/// The work that searches may still do, counted in nodes and pods examined. It lasts for a few tenths of a second.
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Budget {
        Budget(20_000_000)
    }
}

/// What one run of the filters costs before it looks at any node, in the same unit.
const FIXED_COST: usize = 400;

/// A cluster with some of the pods on it.
struct State<'a> {
    snapshot: Snapshot<'a>,
    /// By group.
    left: Vec<i64>,
    /// How many pods of each group are at each [`Symmetry::place`].
    loads: BTreeMap<usize, Vec<i64>>,
    /// Equal for states that differ only by swapping equivalent nodes.
    key: u64,
}

/// Which nodes are alike.
struct Symmetry {
    class_of: Vec<usize>,
    /// Whether only the number of pods in a class matters, and not how they lie on its nodes.
    pools: bool,
}

/// Narrows the bounds of `fit` to what really happens, if the budget allows, and gives it a packing.
pub(super) fn refine<'a>(snapshot: &Snapshot<'a>, groups: &[Group], fit: &mut Fit<'a>, budget: &mut Budget) {
    if groups.iter().any(|group| group.devices.is_by_chance) {
        return;
    }
    let allowed = budget.0;
    let symmetry = Symmetry::of(groups);
    let incoming: Vec<_> = groups.iter().map(|group| group.attempt.incoming()).collect();
    let wanted = total(groups.iter().map(|group| group.count));
    let left = groups.iter().map(|group| group.count).collect();
    let mut next = Some(State { snapshot: snapshot.fork(), left, loads: BTreeMap::new(), key: 0 });
    let (mut steps, mut seen, mut work) = (Vec::new(), HashSet::new(), 0);
    let (mut worst, mut best): (Option<Rc<State>>, Option<Rc<State>>) = (None, None);
    let placed = |state: &Rc<State>| wanted - total(state.left.iter().copied());
    let is_ordered = groups.iter().any(|group| group.devices.is_ordered);
    let mut visited = HashSet::new();
    while let Some(state) = next.take().map(Rc::new) {
        // The same pods on the same nodes may hold other devices, which shows only once they are placed.
        let is_new = !is_ordered || visited.insert((state.key, state.snapshot.devices().usage.fingerprint));
        let mut is_final = is_new;
        work += if is_new { 0 } else { FIXED_COST + 20 * state.snapshot.assumed_pods().len() };
        for (index, group) in groups.iter().enumerate().filter(|(index, _)| is_new && state.left[*index] > 0) {
            work += FIXED_COST + 2 * symmetry.class_of.len() + 20 * state.snapshot.assumed_pods().len();
            let mut tried = HashSet::new();
            let attempt = filter::run(&state.snapshot, group.set);
            match &attempt.devices {
                Some(devices) if devices.is_undecided => {
                    budget.0 = allowed.saturating_sub(work);
                    return;
                }
                Some(devices) => work += FIXED_COST + devices.work,
                None => {}
            }
            for node in attempt.fitting().iter() {
                is_final = false;
                if tried.insert((symmetry.class_of[node], state.loads.get(&symmetry.place(node)))) {
                    let (load, key) = symmetry.with_one_more(&state, index, node);
                    work += 20;
                    steps.extend((is_ordered || seen.insert(key)).then(|| (state.clone(), index, node, load, key)));
                }
            }
        }
        if is_final {
            worst = worst.into_iter().chain([state.clone()]).min_by_key(placed);
            best = best.into_iter().chain([state]).max_by_key(placed);
        }
        let is_settled =
            worst.as_ref().is_some_and(|it| placed(it) < wanted) && best.as_ref().map(placed) == Some(wanted);
        next = steps.pop_if(|_| !is_settled && work < allowed).map(|(parent, index, node, load, key)| {
            let mut state =
                State { snapshot: parent.snapshot.fork(), left: parent.left.clone(), loads: parent.loads.clone(), key };
            state.snapshot.assume(&incoming[index], node);
            state.left[index] -= 1;
            state.loads.insert(symmetry.place(node), load);
            state
        });
    }
    budget.0 = allowed.saturating_sub(work);
    let (Some(worst), Some(best)) = (worst, best) else { return };
    if steps.is_empty() {
        (fit.least, fit.most) = (placed(&worst), placed(&best));
    }
    let shown = if fit.most < wanted { best } else { worst };
    let left: Vec<_> = groups.iter().zip(&shown.left).filter_map(|(group, left)| group.rest(*left)).collect();
    fit.packing = (!left.is_empty()).then(|| Packing { snapshot: shown.snapshot.fork(), left });
}

impl Symmetry {
    fn of(groups: &[Group]) -> Symmetry {
        let Some(nodes) = groups.first().map(|group| group.attempt.nodes) else {
            return Symmetry { class_of: Vec::new(), pools: false };
        };
        if groups.iter().any(|group| group.attempt.is_irregular || group.devices.is_ordered) {
            return Symmetry { class_of: (0..nodes.len()).collect(), pools: false };
        }
        let pools = matches!(groups, [only] if only.rules.iter().all(|rule| !rule.is_per_node()));
        let mut traits = vec![Vec::new(); nodes.len()];
        let mut add = |of_node: &dyn Fn(NodeId) -> i64| {
            traits.iter_mut().zip(0..).for_each(|(own, node)| own.push(of_node(node)))
        };
        for group in groups {
            let attempt = &group.attempt;
            add(&|node| group.usable.contains(node).into());
            for obstacle in &attempt.obstacles {
                add(&|node| (group.usable.contains(node) && obstacle.nodes.contains(node)).into());
            }
            for rule in attempt.rules.iter().chain(&group.rules) {
                let is_per_node = rule.is_per_node();
                add(&|node| match (rule.domain_of[node], &rule.shape) {
                    (None, _) => -1,
                    (Some(domain), _) if !is_per_node => domain as i64,
                    (Some(domain), Shape::Spread { counts, .. }) => counts[domain].unwrap_or(-2),
                    (Some(domain), Shape::Caps(caps)) => caps[domain],
                    (Some(_), Shape::Together) => 0,
                });
            }
            if groups.len() == 1 {
                let ceiling = ceiling(group);
                add(&|node| if pools { 0 } else { group.room[node].min(ceiling) });
                continue;
            }
            // The terms that pick only other groups' pods have no rule, so nothing else records their domains and pods.
            let spreads = Term::spreads(attempt.pod, attempt.release()).into_iter().map(|(.., term)| term);
            let affinities =
                ["podAffinity", "podAntiAffinity"].map(|kind| Term::required(attempt.pod, kind, attempt.release()));
            for term in affinities.into_iter().flatten().chain(spreads) {
                let (domains, mut hosted) = (nodes.domains(&term.topology_key), vec![0; nodes.len()]);
                if domains.are_single_nodes() {
                    attempt.snapshot.hosts(std::slice::from_ref(&term), false).for_each(|node| hosted[node] += 1);
                    add(&|node| domains.of(node).map_or(-1, |_| hosted[node]));
                } else {
                    add(&|node| domains.of(node).map_or(-1, |domain| domain as i64));
                }
            }
            for need in &group.needs {
                let takers = groups.iter().flat_map(|other| other.needs.iter().map(|it| (it, other.count)));
                let demand = total(
                    takers.filter(|(it, _)| it.name == need.name).map(|(it, count)| it.each.saturating_mul(count)),
                );
                add(&|node| if group.usable.contains(node) { need.free[node].min(demand) } else { 0 });
            }
        }
        let mut classes = HashMap::new();
        let class = |own| {
            let next = classes.len();
            *classes.entry(own).or_insert(next)
        };
        Symmetry { class_of: traits.into_iter().map(class).collect(), pools }
    }

    /// Where a pod on `node` is counted.
    fn place(&self, node: NodeId) -> usize {
        if self.pools { self.class_of[node] } else { node }
    }

    /// The load of the node's place with one more pod of `group`, and the key of that state.
    fn with_one_more(&self, state: &State, group: usize, node: NodeId) -> (Vec<i64>, u64) {
        let hash = |load: &Vec<i64>| {
            let mut hasher = DefaultHasher::new();
            (self.class_of[node], load).hash(&mut hasher);
            hasher.finish()
        };
        let before = state.loads.get(&self.place(node));
        let mut load = before.cloned().unwrap_or_else(|| vec![0; state.left.len()]);
        load[group] += 1;
        let key = state.key.wrapping_sub(before.map_or(0, hash)).wrapping_add(hash(&load));
        (load, key)
    }
}

/// No node gets more than this under a spread over single nodes, so room beyond it makes no difference.
fn ceiling(group: &Group) -> i64 {
    let ceilings = group.rules.iter().filter(|rule| rule.is_per_node()).filter_map(|rule| {
        let Shape::Spread { counts, max_skew, .. } = &rule.shape else { return None };
        let pods = total(counts.iter().flatten().copied()).saturating_add(group.count);
        Some(pods.checked_div(counts.iter().flatten().count() as i64)?.saturating_add(*max_skew))
    });
    ceilings.min().unwrap_or(i64::MAX)
}
