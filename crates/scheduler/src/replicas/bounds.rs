//! Arithmetic bounds on how many pods land. For one group under at most one rule, they are exact.

use std::collections::BTreeMap;

use super::crowding::Crowding;
use super::group::{Group, Reach};
use super::spread::{Nested, Spread};
use super::{Fit, Limit, least};
use crate::capacity::{Need, Rule, total};
use crate::set::NodeSet;

pub(super) fn of<'a>(groups: &[Group]) -> Fit<'a> {
    let (lower, upper) = (least::of(groups), Vec::from_iter(groups.iter().map(at_most)));
    let least = total(lower.iter().copied());
    let mut most = total(groups.iter().zip(&upper).map(|(group, (most, _))| group.count.min(*most)));
    let short = groups.iter().zip(lower).zip(upper).filter(|((group, least), _)| *least < group.count);
    let first = short.min_by_key(|((group, _), (most, _))| *most >= group.count);
    let mut limit = first.and_then(|((group, _), (most, limit))| match limit {
        None if most >= group.count => at_worst(group, groups),
        limit => limit.or_else(|| group.scarcest()),
    });
    if let Some((together, shared)) = at_most_together(groups).filter(|(together, _)| *together < most) {
        (most, limit) = (together, Some(shared));
    }
    Fit { least: least.min(most), most, limit, packing: None }
}

/// Each rule alone is an upper bound, and so is each pair of nested ones. With it comes the rule that binds, if any does.
fn at_most(group: &Group) -> (i64, Option<Limit>) {
    let under = |rule: &Rule, is_lucky| total(rule.shares(rule.by_domain(&group.room), is_lucky));
    let room = total(group.room.iter().copied());
    let most = group.rules.iter().map(|rule| under(rule, true)).fold(room, i64::min);
    let spreads = if group.is_open || group.rules.len() < 2 { Vec::new() } else { Spread::all(&group.attempt) };
    let pairs = spreads.iter().flat_map(|inner| group.rules.iter().map(move |outer| (outer, inner)));
    let nested = pairs.filter(|(outer, inner)| outer.path != inner.rule.path).filter_map(|(outer, inner)| {
        Some((Nested::of(outer, inner, &group.room)?.at_most(most.min(group.count))?, outer, inner.rule))
    });
    if let Some((most, outer, inner)) = nested.min_by_key(|(most, ..)| *most) {
        return (most, Some(either(group, &[outer, inner])));
    }
    let is_lucky = most < group.count;
    let tightest = group.rules.iter().min_by_key(|rule| under(rule, is_lucky));
    let binding = tightest.filter(|rule| under(rule, is_lucky) < room.min(group.count));
    (most, binding.map(|rule| group.limit(&rule.why, &rule.path)))
}

/// What may stop a group for which the nodes have room.
fn at_worst(group: &Group, groups: &[Group]) -> Option<Limit> {
    let room = Crowding::of(&[group], groups, &group.usable, &[]);
    if let Some(need) = room.scarcest().filter(|_| room.in_all() < group.count) {
        return Some(group.limit(&need.why, &need.path));
    }
    let rules: Vec<_> = group.rules.iter().chain(&group.open_rules).collect();
    let heeds_others = groups.iter().any(|other| other.position != group.position && group.heeds(other) != Reach::None);
    if !rules.is_empty() {
        Some(either(group, &rules))
    } else if heeds_others {
        Some(group.limit("the pods keep each other off the nodes", &"/spec".into()))
    } else if group.attempt.is_irregular && group.attempt.devices.is_some() {
        Some(group.limit("the nodes run out of devices for the pods' claims", &"/spec/resourceClaims".into()))
    } else {
        group.scarcest()
    }
}

/// Rules that stop a pod between them: each node breaks one or another.
fn either(group: &Group, rules: &[&Rule]) -> Limit {
    let why = Vec::from_iter(rules.iter().map(|rule| rule.why.as_str())).join(", or ");
    group.limit(&why, &rules.first().map(|rule| rule.path.clone()).unwrap_or_default())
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
