//! Bounds for workloads made of gangs: pods whose affinity keeps each gang in one topology domain, and whose
//! anti-affinity may keep other gangs out of it, as under JobSet's and LeaderWorkerSet's `exclusive-topology`.

use super::Fit;
use super::crowding::Crowding;
use super::group::Group;
use crate::capacity::{Rule, Shape, total};
use crate::storage::Tie;
use crate::term::Term;

/// A group in a gang.
struct Member<'g, 'a> {
    group: &'g Group<'a>,
    /// Its one affinity, which it shares with its gang.
    affinity: Term,
    anti_affinity: Vec<Term>,
    /// Its room in each domain, with no other pod of the workload there.
    room: Vec<i64>,
}

/// Narrows `fit`, if every group is in a gang and all go by one topology key.
pub(super) fn narrow(groups: &[Group], fit: &mut Fit) {
    let Some(members) = groups.iter().map(Member::of).collect::<Option<Vec<_>>>() else { return };
    let [first, _, ..] = &members[..] else { return };
    let is_regular = |one: &Member| {
        one.affinity.topology_key == first.affinity.topology_key
            && members.iter().all(|other| other.is_picked_by(&one.affinity) == (one.affinity == other.affinity))
    };
    if !members.iter().all(is_regular) {
        return;
    }
    let mut gangs: Vec<Vec<&Member>> = Vec::new();
    for member in &members {
        match gangs.iter_mut().find(|gang| gang[0].affinity == member.affinity) {
            Some(gang) => gang.push(member),
            None => gangs.push(vec![member]),
        }
    }
    // How many pods of each gang each domain holds at best.
    let in_domain = |gang: &[&Member], domain: usize| total(gang.iter().map(|it| it.room[domain].min(it.group.count)));
    let domains = 0..first.room.len();
    let holds: Vec<Vec<i64>> =
        gangs.iter().map(|gang| domains.clone().map(|it| in_domain(gang, it)).collect()).collect();

    let mut most = total(holds.iter().map(|holds| holds.iter().copied().max().unwrap_or(0)));
    let mut why = "pods that must share one";
    if members.iter().all(|one| members.iter().all(|other| one.affinity == other.affinity || one.excludes(other))) {
        let mut best: Vec<_> = domains.map(|domain| holds.iter().map(|it| it[domain]).max().unwrap_or(0)).collect();
        best.sort_unstable_by(|a, b| b.cmp(a));
        (most, why) = (most.min(total(best.into_iter().take(gangs.len()))), "groups that each need their own");
    }
    if most < fit.most {
        let why = format!("there is too little room for {why} {}", first.affinity.topology_key);
        (fit.most, fit.least) = (most, fit.least.min(most));
        fit.limit = Some(first.group.limit(&why, &"/spec/affinity".into()));
    }

    // A gang is sure to land if it fits wherever its first pod can, and the others cannot close all those domains.
    let is_sure = |(gang, open): (&Vec<&Member>, &Vec<i64>)| {
        let closes = |(other, theirs): &(&Vec<&Member>, &Vec<i64>)| {
            other.iter().any(|other| gang.iter().any(|own| own.excludes(other) && own.affinity != other.affinity))
                && open.iter().zip(*theirs).any(|(own, theirs)| *own > 0 && *theirs > 0)
        };
        open.iter().filter(|holds| **holds > 0).count() > gangs.iter().zip(&holds).filter(closes).count()
            && gang.iter().all(|member| member.surely_fits(&members, open))
    };
    if gangs.iter().zip(&holds).all(is_sure) {
        fit.least = fit.most;
    }
}

impl<'g, 'a> Member<'g, 'a> {
    fn of(group: &'g Group<'a>) -> Option<Member<'g, 'a>> {
        let (attempt, release) = (&group.attempt, group.attempt.release());
        let [affinity] = <[Term; 1]>::try_from(Term::required(attempt.pod, "podAffinity", release)).ok()?;
        let has_begun = attempt.snapshot.hosts(std::slice::from_ref(&affinity), false).next().is_some();
        let is_tied = attempt.ties.iter().any(|(tie, .., is_private)| *tie == Tie::LocalVolume && !is_private);
        if has_begun || is_tied || attempt.is_irregular || !Term::spreads(attempt.pod, release).is_empty() {
            return None;
        }
        let anti_affinity = Term::required(attempt.pod, "podAntiAffinity", release);
        let mut member = Member { group, affinity, anti_affinity, room: Vec::new() };
        member.room = member.by_domain(&group.room);
        Some(member)
    }

    /// The sum of `room` over the nodes of each domain that fit now.
    fn by_domain(&self, room: &[i64]) -> Vec<i64> {
        let domains = self.group.attempt.nodes.domains(&self.affinity.topology_key);
        let mut within = vec![0_i64; domains.len()];
        for (node, domain) in self.group.attempt.fitting().iter().filter_map(|node| Some((node, domains.of(node)?))) {
            within[domain] = within[domain].saturating_add(room[node]);
        }
        within
    }

    fn is_picked_by(&self, term: &Term) -> bool {
        self.group.attempt.is_picked_by(term)
    }

    /// The terms of either that keep the two apart.
    fn between<'s>(&'s self, other: &'s Member) -> impl Iterator<Item = &'s Term> {
        let own: Vec<_> = self.anti_affinity.iter().filter(|term| other.is_picked_by(term)).collect();
        let theirs: Vec<_> = other.anti_affinity.iter().filter(|term| self.is_picked_by(term)).collect();
        own.into_iter().chain(theirs)
    }

    /// Whether the two never share a domain.
    fn excludes(&self, other: &Member) -> bool {
        self.between(other).any(|term| term.topology_key == self.affinity.topology_key)
    }

    /// Whether all its pods fit in each domain that is `open` to its gang, whatever the other `members` take there.
    fn surely_fits(&self, members: &[Member], open: &[i64]) -> bool {
        let (group, mut rivals) = (self.group, Vec::new());
        // `room` counts the rules that hold on each node alone.
        let is_counted = |rule: &Rule| match rule.shape {
            Shape::Together => rule.path.is_within(&"/spec/affinity".into()),
            Shape::Caps(_) => rule.is_per_node() && !rule.path.is_within(&"/spec/volumes".into()),
            Shape::Spread { .. } => false,
        };
        if !group.attempt.volumes.is_empty() || !group.rules.iter().chain(&group.attempt.rules).all(is_counted) {
            return false;
        }
        let stays_in_domain = |term: &Term| {
            term.topology_key == self.affinity.topology_key
                || group.attempt.nodes.domains(&term.topology_key).are_single_nodes()
        };
        for other in members.iter().filter(|other| other.group.position != group.position) {
            if self.between(other).next().is_none() {
                rivals.push(other.group);
            } else if self.affinity == other.affinity
                || !self.excludes(other)
                || !self.between(other).all(stays_in_domain)
            {
                return false;
            }
        }
        let (fitting, domains) = (group.attempt.fitting(), group.attempt.nodes.domains(&self.affinity.topology_key));
        let mut nodes = vec![Vec::new(); domains.len()];
        fitting
            .iter()
            .filter_map(|node| Some((node, domains.of(node)?)))
            .for_each(|(node, domain)| nodes[domain].push(node));
        let crowding = Crowding::of(&[group], rivals, &fitting, &[]);
        let sure = nodes.iter().zip(&self.room).map(|(nodes, room)| crowding.within(nodes).min(*room));
        sure.zip(open).all(|(sure, open)| *open == 0 || sure >= group.count)
    }
}
