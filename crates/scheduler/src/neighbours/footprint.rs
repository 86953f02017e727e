//! What a workload asks of the nodes, in a form that outlasts the filters' run.

use std::sync::Arc;

use podfate_cluster::PodSet;
use podfate_data::Text;

use crate::capacity::{Need, Rule};
use crate::pods::PodId;
use crate::replicas::group::Group;
use crate::set::NodeSet;
use crate::snapshot::{Incoming, Snapshot};
use crate::term::Term;

/// A workload's pods, and the room that the cluster has for them alone. Footprints can be taken in parallel.
pub struct Footprint {
    pub(super) shapes: Vec<PodShape>,
    /// The bound pods that they replace.
    pub(super) own: Vec<PodId>,
    /// Whether no more of any resource is asked for than those hold.
    is_shrinking: bool,
    /// Whether a queue has chosen its pods' domains, and so counts them there.
    pub has_domains: bool,
}

/// Pods that the filters cannot tell apart.
pub(super) struct PodShape {
    pub(super) set: PodSet,
    /// How many of them must run at once.
    pub(super) needed: i64,
    /// Where they can land. Each of these nodes gets one, if `is_daemon`.
    pub(super) nodes: NodeSet,
    /// Where they could land if other pods left.
    pub(super) reach: NodeSet,
    pub(super) is_daemon: bool,
    /// Whether a volume limits where they can run.
    pub(super) has_volume_rule: bool,
    pub(super) needs: Vec<Need>,
    /// How many of `needs`, from the first, mean the same to other workloads.
    shared: usize,
    pub(super) rules: Vec<Rule>,
    /// Whether `needs` and `rules` say all that the filters do.
    pub(super) is_regular: bool,
    /// Whether the nodes may hold more of them than `needs` say.
    pub(super) may_be_lucky: bool,
    pub(super) affinity: Vec<Term>,
    pub(super) spreads: Vec<Term>,
    pub(super) incoming: Arc<Incoming>,
}

impl Footprint {
    /// That of `sets`, which replace the `own` pods. `min_available` is as many as the workload needs, unless it needs all.
    /// There is none for an update that leaves the nodes as full as they are.
    pub fn of(snapshot: &Snapshot, sets: &[PodSet], own: &[PodId], min_available: Option<i64>) -> Option<Footprint> {
        let mut vacated = snapshot.fork();
        vacated.forget(own.iter().copied());
        // A DaemonSet's pods differ only in their node affinity.
        let untied = |set: &PodSet| {
            let mut set = set.clone();
            if !set.nodes.is_empty() {
                set.pod.entry("spec").entry("affinity").remove("nodeAffinity");
            }
            set
        };
        let sets: Vec<_> = sets.iter().map(untied).collect();
        let shape = |group| PodShape::of(group, min_available);
        let shapes: Vec<_> = Group::all(&vacated, &sets).into_iter().map(shape).collect();
        let held = |name: &Text| own.iter().map(|id| i128::from(snapshot.pod(*id).request(name))).sum::<i128>();
        let asked = |name: &Text| {
            let takes = shapes.iter().flat_map(|shape| shape.incoming.takes.iter().map(|it| (it, shape.set.count)));
            let amounts = takes.filter(|((other, _), _)| other == name);
            amounts.map(|((_, each), count)| i128::from(*each) * i128::from(count)).fold(0, i128::saturating_add)
        };
        let names = || shapes.iter().flat_map(|shape| shape.incoming.takes.iter()).map(|(name, _)| name);
        let may_stay = |id: &PodId| shapes.iter().any(|shape| shape.nodes.contains(snapshot.pod(*id).node));
        let is_shrinking = !own.is_empty() && own.iter().all(may_stay) && names().all(|name| asked(name) <= held(name));
        let is_unchanged = is_shrinking && names().all(|name| asked(name) == held(name));
        (!is_unchanged && !shapes.is_empty()).then(|| Footprint {
            shapes,
            own: own.to_vec(),
            is_shrinking,
            has_domains: false,
        })
    }

    /// Whether the workload asks for no more than its present pods hold.
    pub fn is_shrinking(&self) -> bool {
        self.is_shrinking
    }
}

impl PodShape {
    fn of(group: Group, min_available: Option<i64>) -> PodShape {
        let (attempt, is_daemon) = (&group.attempt, !group.set.nodes.is_empty());
        let nodes = match attempt.fitting() {
            fitting if is_daemon => fitting.and(&attempt.nodes.named(group.set.nodes.iter().map(Text::as_str))),
            // It lands only once others have left, or have come.
            _ if group.usable.is_empty() => attempt.within_reach(),
            fitting if group.count == 1 && !fitting.is_empty() => fitting,
            _ => group.usable.clone(),
        };
        let (pod, release, volumes) = (attempt.pod, attempt.release(), "/spec/volumes".into());
        let paths = group.rules.iter().map(|rule| &rule.path).chain(group.needs.iter().map(|need| &need.path));
        let has_volume_rule = !attempt.ties.is_empty() || paths.into_iter().any(|path| path.is_within(&volumes));
        let may_be_lucky = group.may_be_lucky();
        let (mut needs, with_ports) = (group.needs, group.with_ports);
        let is_counted = |need: &Need| attempt.takes.iter().any(|(name, _)| *name == need.name);
        let (slots, private): (Vec<_>, Vec<_>) = needs.split_off(with_ports).into_iter().partition(is_counted);
        needs.extend(slots);
        let shared = needs.len();
        needs.extend(private);
        PodShape {
            set: PodSet { count: group.count, ..group.set.clone() },
            needed: min_available.map_or(group.count, |least| least.clamp(1, group.count)),
            nodes,
            is_daemon,
            reach: attempt.within_reach(),
            has_volume_rule,
            may_be_lucky,
            shared,
            is_regular: !attempt.is_irregular && !group.is_open,
            affinity: Term::required(pod, "podAffinity", release),
            spreads: Term::spreads(pod, release).into_iter().map(|(.., term)| term).collect(),
            incoming: attempt.incoming(),
            needs,
            rules: group.rules,
        }
    }

    pub(super) fn shared_needs(&self) -> &[Need] {
        self.needs.get(..self.shared).unwrap_or_default()
    }

    /// The pods that must run at once.
    pub(super) fn needed(&self) -> PodSet {
        PodSet { count: self.needed, ..self.set.clone() }
    }
}
