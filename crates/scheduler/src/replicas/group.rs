//! Pods that the filters cannot tell apart, and the room that each node has for them.

use podfate_cluster::PodSet;
use podfate_data::{Pointer, Text};
use podfate_finding::Id;

use super::devices::{self, DeviceLimits};
use super::{Limit, Packing};
use crate::attempt::Attempt;
use crate::capacity::{Need, Rule, Shape, total};
use crate::demand::{self, PODS};
use crate::devices::backing;
use crate::filter;
use crate::obstacle::Cause;
use crate::set::NodeSet;
use crate::snapshot::Snapshot;
use crate::storage::{Tie, shared_disk};
use crate::term::Term;

/// One pod set, or several that are alike.
pub(super) struct Group<'a> {
    /// The position of the first set.
    pub(super) position: usize,
    pub(super) set: &'a PodSet,
    pub(super) count: i64,
    pub(super) attempt: Attempt<'a>,
    /// The nodes that fit now, or may once other pods of the workload have landed.
    pub(super) usable: NodeSet,
    pub(super) needs: Vec<Need>,
    /// How many of `needs`, from the first, are resources or devices.
    pub(super) resources: usize,
    /// The rules that `needs` cannot express.
    pub(super) rules: Vec<Rule>,
    /// How many of the pods each node holds, by `needs` alone.
    pub(super) room: Vec<i64>,
    pub(super) devices: DeviceLimits,
    terms: Terms,
}

/// The terms by which a pod selects others.
#[derive(PartialEq)]
struct Terms {
    affinity: Vec<Term>,
    anti_affinity: Vec<Term>,
    spread: Vec<Term>,
}

/// How the pods of one group keep those of another off nodes, besides by taking room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    None,
    /// Each blocks only its own node.
    Node,
    /// They allow or block other nodes too.
    Domain,
}

impl Terms {
    fn of(attempt: &Attempt) -> Terms {
        let (pod, release) = (attempt.pod, attempt.release());
        Terms {
            affinity: Term::required(pod, "podAffinity", release),
            anti_affinity: Term::required(pod, "podAntiAffinity", release),
            spread: Term::spreads(pod, release).into_iter().map(|(.., term)| term).collect(),
        }
    }

    fn all(&self) -> impl Iterator<Item = &Term> {
        self.affinity.iter().chain(&self.anti_affinity).chain(&self.spread)
    }
}

impl<'a> Group<'a> {
    pub(super) fn all(snapshot: &'a Snapshot<'a>, sets: &'a [PodSet]) -> Vec<Group<'a>> {
        let wanted = sets.iter().enumerate().filter(|(_, set)| set.count > 0);
        let single: Vec<_> =
            wanted.map(|(position, set)| Group::new(filter::run(snapshot, set), position, set)).collect();
        let mut terms: Vec<Term> = single.iter().flat_map(|group| group.terms.all()).cloned().collect();
        terms.dedup();
        let mut groups: Vec<Group> = Vec::new();
        for group in single {
            match groups.iter_mut().find(|other| other.is_like(&group, &terms)) {
                Some(other) => other.count = other.count.saturating_add(group.count),
                None => groups.push(group),
            }
        }
        devices::constrain(&mut groups);
        for index in 0..groups.len() {
            let others = || groups.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, other)| other);
            let is_open = others().any(|other| groups[index].heeds(other) == Reach::Domain);
            groups[index].measure(is_open);
        }
        groups
    }

    fn new(attempt: Attempt<'a>, position: usize, set: &'a PodSet) -> Group<'a> {
        let (needs, rules, room, devices) = Default::default();
        let (terms, usable) = (Terms::of(&attempt), usable(&attempt, false));
        Group { position, set, count: set.count, attempt, usable, needs, resources: 0, rules, room, devices, terms }
    }

    fn is_like(&self, other: &Group, terms: &[Term]) -> bool {
        let (own, theirs) = (&self.attempt, &other.attempt);
        let ports = |it: &Attempt| {
            Vec::from_iter(demand::host_ports(it.spec(), it.release()).into_iter().map(|(port, _)| port))
        };
        let has_disk = |it: &Attempt| it.spec()["volumes"].items().iter().any(|volume| shared_disk(volume).is_some());
        let fields =
            ["affinity", "nodeSelector", "priority", "resourceClaims", "tolerations", "topologySpreadConstraints"];
        self.usable == other.usable
            && self.terms == other.terms
            && fields.iter().all(|field| own.spec()[*field] == theirs.spec()[*field])
            && terms.iter().all(|term| own.is_picked_by(term) == theirs.is_picked_by(term))
            && demand::counts(own.pod, own.release()) == demand::counts(theirs.pod, own.release())
            && (ports(own), own.shared_claims(), &own.takes) == (ports(theirs), theirs.shared_claims(), &theirs.takes)
            && [own, theirs].iter().all(|it| it.volumes.is_empty() && !it.is_irregular && !has_disk(it))
    }

    /// How the pods of `other` affect where this group's can land.
    pub(super) fn heeds(&self, other: &Group) -> Reach {
        let picks = |term: &&Term| other.attempt.is_picked_by(term);
        let repelling = other.terms.anti_affinity.iter().filter(|term| self.attempt.is_picked_by(term));
        let apart = self.terms.anti_affinity.iter().filter(picks).chain(repelling).map(|term| {
            if self.attempt.nodes.domains(&term.topology_key).are_single_nodes() { Reach::Node } else { Reach::Domain }
        });
        // The rules that come from volumes count a group's own pods only.
        let has_volume_rule = |it: &Group| {
            let mut rules = it.attempt.rules.iter().chain(&it.rules);
            !it.attempt.volumes.is_empty() || rules.any(|rule| rule.path.is_within(&"/spec/volumes".into()))
        };
        let is_wide = self.terms.affinity.iter().chain(&self.terms.spread).any(|term| picks(&term))
            || has_volume_rule(self) && has_volume_rule(other);
        if is_wide { Reach::Domain } else { apart.max().unwrap_or(Reach::None) }
    }

    /// Computes `room`. If `is_open`, other groups' pods affect its affinity and spread, which then give no bound.
    fn measure(&mut self, is_open: bool) {
        let attempt = &mut self.attempt;
        let (nodes, spec) = (attempt.nodes, attempt.spec());
        self.usable = usable(attempt, is_open);
        let resources = demand::counts(attempt.pod, attempt.release()).into_iter();
        self.needs = resources.map(|(resource, each)| resource_need(attempt, resource, each)).collect();
        self.needs.append(&mut self.devices.needs);
        self.resources = self.needs.len();
        for (port, path) in demand::host_ports(spec, attempt.release()) {
            let why = format!("only one on a node can have host port {port}");
            self.needs.push(Need::one_a_node(format!("port {}", port.number), nodes, why, path));
        }
        self.needs.append(&mut attempt.needs);
        let local = attempt.ties.iter().filter(|(tie, _, _, is_private)| *tie == Tie::LocalVolume && !is_private);
        let local = local.map(|(_, claim, path, _)| {
            let why = format!("the ReadWriteOnce claim {claim} keeps them on the node of the first");
            let domain_of = (0..nodes.len()).map(Some).collect();
            Rule { domain_of, domains: nodes.len(), shape: Shape::Together, why, path: path.clone() }
        });
        for rule in attempt.rules.iter().cloned().chain(local) {
            match &rule.shape {
                Shape::Caps(caps) if rule.is_per_node() => {
                    let free =
                        rule.domain_of.iter().map(|domain| domain.map_or(i64::MAX, |domain| caps[domain])).collect();
                    let name = format!("rule {} of {}", rule.path, self.position).into();
                    self.needs.push(Need { name, free, each: 1, why: rule.why, path: rule.path });
                }
                Shape::Spread { .. } | Shape::Together if is_open => {}
                _ => self.rules.push(rule),
            }
        }
        self.room = self.room_after(|_, _| 0);
    }

    /// How many of the pods each node holds, once others have `taken` some of each need there.
    pub(super) fn room_after(&self, taken: impl Fn(&Need, usize) -> i64) -> Vec<i64> {
        let mut room = vec![0; self.attempt.nodes.len()];
        for node in self.usable.iter() {
            let rooms = self.needs.iter().map(|need| need.room(node, taken(need, node)));
            room[node] = rooms.fold(self.count, i64::min);
        }
        room
    }

    /// Whether arithmetic is exact for the group alone, which takes at most one rule.
    pub(super) fn is_simple(&self) -> bool {
        self.rules.len() <= 1 && !self.attempt.is_irregular
    }

    pub(super) fn limit(&self, why: &str, path: &Pointer) -> Limit {
        Limit { id: Id::ReplicasDoNotFit, set: self.position, why: why.into(), path: path.clone() }
    }

    /// The need of which the usable nodes have least.
    pub(super) fn scarcest(&self) -> Option<Limit> {
        // With no usable node, report what keeps the pod off the nodes that would fit without other pods.
        let nearly = self.attempt.within_reach();
        if let Some(obstacle) = self.attempt.against(&nearly).next().filter(|_| self.usable.is_empty()) {
            let why = format!("no node fits the next pod ({})", obstacle.reason(&self.attempt, &nearly));
            return Some(self.limit(&why, &obstacle.path));
        }
        let supply = |need: &&Need| total(self.usable.iter().map(|node| need.room(node, 0)));
        self.needs.iter().min_by_key(supply).map(|need| self.limit(&need.why, &need.path))
    }

    /// Fills the nodes in their order, as far as the first rule allows.
    pub(super) fn pack<'s>(&self, snapshot: &Snapshot<'s>, is_lucky: bool) -> Packing<'s> {
        let rule = self.rules.first();
        let mut shares = rule.map_or(vec![i64::MAX], |rule| rule.shares(rule.by_domain(&self.room), is_lucky));
        let (mut snapshot, incoming, mut left) = (snapshot.fork(), self.attempt.incoming(), self.count);
        for node in self.usable.iter() {
            let share = &mut shares[rule.map_or(0, |rule| rule.domain_of[node].unwrap_or(rule.domains))];
            let here = self.room[node].min(*share).min(left);
            (0..here.min(MOST_ON_A_NODE)).for_each(|_| snapshot.assume(&incoming, node));
            (*share, left) = (*share - here, left - here);
        }
        Packing { snapshot, left: Vec::from_iter(self.rest(left)) }
    }

    /// `count` of the pods, if that is any.
    pub(super) fn rest(&self, count: i64) -> Option<(usize, PodSet)> {
        (count > 0).then(|| (self.position, PodSet { count, ..self.set.clone() }))
    }
}

/// Bounds the memory of a packing, where a node claims room for billions. Kubelets run 110 pods by default.
const MOST_ON_A_NODE: i64 = 1000;

/// The nodes that fit now or may later: replicas even out a spread that counts them, and if `is_open`, other pods may
/// satisfy any spread or affinity.
pub(super) fn usable(attempt: &Attempt, is_open: bool) -> NodeSet {
    let obstacles = attempt.obstacles.iter().filter(|obstacle| match obstacle.cause {
        Cause::Skew(_) => !is_open && attempt.rules.iter().all(|rule| rule.path != obstacle.path),
        // An error of the allocator on a node that opens up stops all later pods, so such a node cannot be ignored.
        Cause::Affinity(_) | Cause::Unallocatable(_) => !is_open,
        _ => true,
    });
    let all = if attempt.halts.is_empty() { attempt.considered() } else { attempt.nodes.none() };
    obstacles.fold(all, |nodes, obstacle| nodes.without(&obstacle.nodes))
}

fn resource_need(attempt: &Attempt, resource: Text, each: i64) -> Need {
    let mut free = attempt.snapshot.free(&resource);
    attempt.nodes.all.without(&attempt.nodes.sized).iter().for_each(|node| free[node] = i64::MAX);
    let backed = backing(attempt.cluster, attempt.nodes, &resource).map(|it| it.nodes).unwrap_or_default();
    backed.iter().for_each(|node| free[node] = i64::MAX);
    let path = if resource == PODS { "/spec".into() } else { demand::largest_request(attempt.spec(), &resource) };
    Need { why: format!("the nodes run out of {resource}"), name: resource, free, each, path }
}
