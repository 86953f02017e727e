//! Arithmetic bounds on how many pods land. For one group under at most one rule, they are exact.

use std::collections::BTreeMap;

use super::group::{Group, Reach};
use super::{Fit, Limit};
use crate::capacity::{Need, Rule, Shape, total};
use crate::set::NodeSet;

pub(super) fn of<'a>(groups: &[Group]) -> Fit<'a> {
    let (mut least, mut most, mut limits) = (0_i64, 0_i64, Vec::new());
    for group in groups {
        let others: Vec<_> = groups.iter().filter(|other| other.position != group.position).collect();
        let (lower, (upper, limit)) = (at_least(group, &others).min(group.count), at_most(group));
        (least, most) = (least.saturating_add(lower), most.saturating_add(upper.min(group.count)));
        limits.extend(limit.filter(|_| lower < group.count).map(|limit| (upper >= group.count, limit)));
    }
    let mut limit = limits.into_iter().min_by_key(|(may_fit, _)| *may_fit).map(|(_, limit)| limit);
    if let Some((together, shared)) = at_most_together(groups).filter(|(together, _)| *together < most) {
        (most, limit) = (together, Some(shared));
    }
    Fit { least: least.min(most), most, limit, packing: None }
}

/// Each rule alone is an upper bound.
fn at_most(group: &Group) -> (i64, Option<Limit>) {
    let under = |rule: &Rule, is_lucky| total(rule.shares(rule.by_domain(&group.room), is_lucky));
    let room = total(group.room.iter().copied());
    let most = group.rules.iter().map(|rule| under(rule, true)).fold(room, i64::min);
    let is_lucky = most < group.count;
    let tightest = group.rules.iter().min_by_key(|rule| under(rule, is_lucky));
    match tightest.filter(|rule| under(rule, is_lucky) < room) {
        Some(rule) => (most, Some(group.limit(&rule.why, &rule.path))),
        None => (most, group.scarcest()),
    }
}

/// The groups cannot take more of a resource than their nodes have in total. Serving small pods first maximises the
/// count.
fn at_most_together(groups: &[Group]) -> Option<(i64, Limit)> {
    let mut takers: BTreeMap<&str, Vec<(&Group, &Need)>> = BTreeMap::new();
    for group in groups.iter().filter(|_| groups.len() > 1) {
        // Only resources and devices are sure to be the same thing to every group.
        let resources = group.needs.iter().take(group.resources);
        resources.for_each(|need| takers.entry(&need.name).or_default().push((group, need)));
    }
    let wanted = total(groups.iter().map(|group| group.count));
    let bounds = takers.into_values().filter_map(|mut takers| {
        takers.sort_by_key(|(_, need)| need.each);
        let (largest, need) = *takers.last()?;
        let nodes = takers.iter().fold(NodeSet::default(), |nodes, (group, _)| nodes.or(&group.usable));
        let mut free = Some(total(nodes.iter().map(|node| need.free[node].max(0)))).filter(|free| *free < i64::MAX)?;
        let mut lacking = 0_i64;
        for (group, need) in takers {
            let served = group.count.min(free / need.each.max(1));
            (free, lacking) = (free - served * need.each, lacking.saturating_add(group.count - served));
        }
        Some((wanted - lacking, largest.limit(&need.why, &need.path)))
    });
    bounds.min_by_key(|(most, _)| *most)
}

/// How many land in the worst case, over all placements of the group's own pods and those of the `others`.
fn at_least(group: &Group, others: &[&Group]) -> i64 {
    if group.attempt.is_irregular || others.iter().any(|other| group.heeds(other) == Reach::Domain) {
        return 0;
    }
    let rivals: Vec<_> = others.iter().copied().filter(|other| other.usable.intersects(&group.usable)).collect();
    let (mut room, (mut crowded, lost)) = (group.room.clone(), crowding(group, &rivals));
    // Under a spread by hostname, each node surely takes what keeps it within `maxSkew` of today's minimum.
    let is_minor = |rule: &&Rule| matches!(rule.shape, Shape::Spread { .. }) && rule.is_per_node();
    let main = group.rules.iter().position(|rule| !is_minor(&rule)).unwrap_or(0);
    for (_, rule) in group.rules.iter().enumerate().filter(|(index, _)| *index != main) {
        let (Shape::Spread { counts, max_skew, lacks_domains }, true) = (&rule.shape, rule.is_per_node()) else {
            return 0;
        };
        let emptiest = counts.iter().flatten().min().filter(|_| !lacks_domains).copied().unwrap_or(0);
        for (node, domain) in rule.domain_of.iter().enumerate() {
            let sure = (emptiest + max_skew - domain.and_then(|domain| counts[domain]).unwrap_or(0)).max(0);
            (room[node], crowded[node]) = (room[node].min(sure), crowded[node].min(sure));
        }
    }
    let left = |room: i64, crowded: i64| room.saturating_sub(lost).max(crowded);
    let Some(rule) = group.rules.get(main) else { return left(total(room), total(crowded)) };
    let within = rule.by_domain(&room).into_iter().zip(rule.by_domain(&crowded));
    let within: Vec<_> = within.map(|(room, crowded)| left(room, crowded)).collect();
    // The first pod may land in a domain that is not sure to have room, and strand the others there.
    let may_strand = |(sure, at_best): (&i64, i64)| *sure == 0 && at_best > 0;
    if matches!(rule.shape, Shape::Together) && within.iter().zip(rule.by_domain(&group.room)).any(may_strand) {
        return 0;
    }
    total(rule.shares(within, false))
}

/// The group's room on each node if every rival pod that could land there did; and the most slots that rivals can take.
pub(super) fn crowding(group: &Group, rivals: &[&Group]) -> (Vec<i64>, i64) {
    if rivals.is_empty() {
        return (group.room.clone(), 0);
    }
    let each = |rival: &Group, need: &Need| {
        let spoils = rival.devices.spoils.iter().map(|(name, each)| (name, *each));
        let takes = rival.needs.iter().map(|it| (&it.name, it.each)).chain(spoils);
        total(takes.filter(|(name, _)| **name == need.name).map(|(_, each)| each))
    };
    let mut taken: BTreeMap<&str, Vec<i64>> = BTreeMap::new();
    let (mut closed, mut by_size) = (NodeSet::default(), 0_i64);
    for rival in rivals {
        let mut displaced = 0;
        for need in &group.needs {
            let (each, column) =
                (each(rival, need), taken.entry(&need.name).or_insert_with(|| vec![0; group.room.len()]));
            displaced = displaced.max(each.saturating_add(need.each - 1) / need.each.max(1));
            for node in rival.usable.iter().filter(|_| each > 0) {
                column[node] = column[node].saturating_add(each.saturating_mul(rival.room[node]));
            }
        }
        if group.heeds(rival) == Reach::Node {
            (closed, displaced) = (closed.or(&rival.usable), i64::MAX);
        }
        by_size = by_size.saturating_add(displaced.saturating_mul(rival.count));
    }
    let mut crowded = group.room_after(|need, node| taken.get(need.name.as_str()).map_or(0, |column| column[node]));
    closed.iter().for_each(|node| crowded[node] = 0);
    // Each rival pod reduces the room on one node only.
    let mut harm: Vec<_> = group.room.iter().zip(&crowded).map(|(room, crowded)| room - crowded).collect();
    harm.sort_unstable_by(|a, b| b.cmp(a));
    let pods = usize::try_from(total(rivals.iter().map(|rival| rival.count))).unwrap_or(usize::MAX);
    (crowded, by_size.min(total(harm.into_iter().take(pods))))
}
