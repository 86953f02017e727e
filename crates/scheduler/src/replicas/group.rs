//! Pods that the filters cannot tell apart, and the room that each node has for them.

use podfate_cluster::PodSet;
use podfate_data::{Pointer, Text};
use podfate_finding::Id;

use super::Limit;
use super::devices::{self, DeviceLimits};
use super::spread::Spread;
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
pub(crate) struct Group<'a> {
    /// The position of the first set.
    pub(super) position: usize,
    pub(crate) set: &'a PodSet,
    pub(crate) count: i64,
    pub(crate) attempt: Attempt<'a>,
    /// The nodes that fit now, or may once other pods of the workload have landed.
    pub(crate) usable: NodeSet,
    /// Those of them that need no pod of another group.
    pub(super) usable_alone: NodeSet,
    /// Whether other groups' pods allow or block whole domains for it.
    pub(crate) is_open: bool,
    pub(crate) needs: Vec<Need>,
    /// How many of `needs`, from the first, are resources or devices.
    pub(super) resources: usize,
    /// How many of `needs`, from the first, are those or host ports.
    pub(crate) with_ports: usize,
    /// The rules that `needs` cannot express.
    pub(crate) rules: Vec<Rule>,
    /// If it is open, its spreads and its affinity, which are then no upper bounds and not among `rules`.
    pub(super) open_rules: Vec<Rule>,
    /// How many of the pods each node holds, by `needs` alone.
    pub(super) room: Vec<i64>,
    /// No node gets more of the pods, by `needs` and its spreads.
    pub(super) most_on: Vec<i64>,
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
    pub(crate) fn all(snapshot: &'a Snapshot<'a>, sets: &'a [PodSet]) -> Vec<Group<'a>> {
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
        for index in 0..groups.len() {
            groups[index].most_on = groups[index].room_within_spreads(&groups);
        }
        groups
    }

    fn new(attempt: Attempt<'a>, position: usize, set: &'a PodSet) -> Group<'a> {
        let (needs, rules, open_rules, room, most_on, devices) = Default::default();
        let (terms, usable) = (Terms::of(&attempt), usable(&attempt, false));
        Group {
            position,
            set,
            count: set.count,
            attempt,
            usable_alone: usable.clone(),
            usable,
            is_open: false,
            needs,
            resources: 0,
            with_ports: 0,
            rules,
            open_rules,
            room,
            most_on,
            devices,
            terms,
        }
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
        if self.counts(other) { Reach::Domain } else { self.is_repelled_by(other) }
    }

    /// Whether its affinity or a spread counts the pods of `other`.
    pub(super) fn counts(&self, other: &Group) -> bool {
        self.terms.affinity.iter().chain(&self.terms.spread).any(|term| other.attempt.is_picked_by(term))
    }

    /// How the pods of `other` keep this group's off, by anti-affinity or by their volumes.
    pub(super) fn is_repelled_by(&self, other: &Group) -> Reach {
        let picks = |term: &&Term| other.attempt.is_picked_by(term);
        let repelling = other.terms.anti_affinity.iter().filter(|term| self.attempt.is_picked_by(term));
        let apart = self.terms.anti_affinity.iter().filter(picks).chain(repelling).map(|term| {
            if self.attempt.nodes.domains(&term.topology_key).are_single_nodes() { Reach::Node } else { Reach::Domain }
        });
        // The rules that come from volumes count a group's own pods only.
        let has_volume_rule = |it: &Group| {
            let mut rules = it.attempt.rules.iter().chain(&it.rules).chain(&it.open_rules);
            !it.attempt.volumes.is_empty() || rules.any(|rule| rule.path.is_within(&"/spec/volumes".into()))
        };
        let is_wide = has_volume_rule(self) && has_volume_rule(other);
        if is_wide { Reach::Domain } else { apart.max().unwrap_or(Reach::None) }
    }

    /// Whether the two have the same spreads and affinity, which count the same pods on the same nodes.
    pub(super) fn has_terms_of(&self, other: &Group) -> bool {
        let (own, theirs, Terms { affinity, spread, .. }) = (&self.attempt, &other.attempt, &self.terms);
        let fields = ["nodeName", "nodeSelector", "tolerations", "topologySpreadConstraints"];
        (affinity, spread) == (&other.terms.affinity, &other.terms.spread)
            && affinity.iter().chain(spread).all(|term| own.is_picked_by(term) == theirs.is_picked_by(term))
            && fields.iter().all(|field| own.spec()[*field] == theirs.spec()[*field])
            && own.spec()["affinity"]["nodeAffinity"] == theirs.spec()["affinity"]["nodeAffinity"]
    }

    /// Whether two groups with the same terms can be counted as one, of pods as large as the larger.
    pub(super) fn pools_with(&self, other: &Group) -> bool {
        self.usable_alone == other.usable_alone
            && self.counts(other)
            && [self, other].iter().all(|it| it.has_only_terms())
    }

    /// For an open group: whether its rules are its affinity and its spreads, all of which count its own pods.
    pub(super) fn has_only_terms(&self) -> bool {
        let spreads = self.open_rules.iter().filter(|rule| matches!(rule.shape, Shape::Spread { .. })).count();
        self.rules.is_empty()
            && spreads == self.terms.spread.len()
            && self.open_rules.len() == spreads + usize::from(self.goes_first())
    }

    /// Whether its affinity matches itself and no pod yet, so that its first pod may land anywhere.
    pub(super) fn goes_first(&self) -> bool {
        self.attempt.rules.iter().any(|rule| rule.path == Term::path("podAffinity"))
    }

    pub(super) fn affinity(&self) -> &[Term] {
        &self.terms.affinity
    }

    pub(super) fn is_among(&self, groups: &[&Group]) -> bool {
        groups.iter().any(|group| group.position == self.position)
    }

    /// What one of its pods takes of another group's `need`.
    pub(super) fn takes_of(&self, need: &Need) -> i64 {
        let spoils = self.devices.spoils.iter().map(|(name, each)| (name, *each));
        let takes = self.needs.iter().map(|it| (&it.name, it.each)).chain(spoils);
        total(takes.filter(|(name, _)| **name == need.name).map(|(_, each)| each))
    }

    /// Computes `room`. If `is_open`, other groups' pods affect its affinity and spread, which then give no bound.
    fn measure(&mut self, is_open: bool) {
        let attempt = &mut self.attempt;
        let (nodes, spec) = (attempt.nodes, attempt.spec());
        (self.usable, self.is_open) = (usable(attempt, is_open), is_open);
        let resources = demand::counts(attempt.pod, attempt.release()).into_iter();
        self.needs = resources.map(|(resource, each)| resource_need(attempt, resource, each)).collect();
        self.needs.append(&mut self.devices.needs);
        self.resources = self.needs.len();
        for (port, path) in demand::host_ports(spec, attempt.release()) {
            let why = format!("only one on a node can have host port {port}");
            self.needs.push(Need::one_a_node(format!("port {port}"), nodes, why, path));
        }
        self.with_ports = self.needs.len();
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
                Shape::Spread { .. } | Shape::Together if is_open => self.open_rules.push(rule),
                _ => self.rules.push(rule),
            }
        }
        self.room = vec![0; nodes.len()];
        for node in self.usable.iter() {
            self.room[node] = self.needs.iter().map(|need| need.room(node, 0)).fold(self.count, i64::min);
        }
    }

    fn room_within_spreads(&self, groups: &[Group]) -> Vec<i64> {
        let mut room = self.room.clone();
        for spread in Spread::all(&self.attempt) {
            let level = spread.highest_minimum(groups);
            for (room, domain) in room.iter_mut().zip(&spread.rule.domain_of) {
                *room = domain.map_or(0, |domain| spread.allowance(domain, level)).min(*room);
            }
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
        if self.usable.is_empty() {
            return Some(self.last_obstacle());
        }
        let supply = |need: &&Need| total(self.usable.iter().map(|node| need.room(node, 0)));
        self.needs.iter().min_by_key(supply).map(|need| self.limit(&need.why, &need.path))
    }

    /// What keeps the pod off the nodes that would fit without other pods, or else off those that pass most filters.
    fn last_obstacle(&self) -> Limit {
        let (attempt, mut nodes) = (&self.attempt, self.attempt.within_reach());
        let nearest = attempt.obstacles.iter().find(|obstacle| obstacle.nodes.intersects(&nodes));
        let obstacle = nearest.or_else(|| {
            nodes = attempt.considered();
            attempt.obstacles.iter().find(|obstacle| {
                let rest = nodes.without(&obstacle.nodes);
                let is_last = rest.is_empty();
                if !is_last {
                    nodes = rest;
                }
                is_last
            })
        });
        match obstacle.filter(|_| !nodes.is_empty()) {
            Some(it) => self.limit(&format!("no node fits the next pod ({})", it.reason(attempt, &nodes)), &it.path),
            None => self.limit("no node fits the next pod", &"/spec".into()),
        }
    }

    /// `count` of the pods, if that is any.
    pub(super) fn rest(&self, count: i64) -> Option<(usize, PodSet)> {
        (count > 0).then(|| (self.position, PodSet { count, ..self.set.clone() }))
    }
}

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
