//! How many pods land in every order. Each bound supposes that a pod is left over, and counts what must have landed
//! for no node to fit it.

use std::collections::{BTreeSet, HashMap};

use super::crowding::Crowding;
use super::group::{Group, Reach};
use super::spread::{Nested, Spread};
use crate::capacity::{Rule, Shape, total};
use crate::obstacle::Cause;

/// For each of `groups`.
pub(super) fn of(groups: &[Group]) -> Vec<i64> {
    let mut least = vec![0; groups.len()];
    let is_countable = |index: &usize| {
        let group = &groups[*index];
        let mut others = groups.iter().filter(|other| other.position != group.position);
        !group.attempt.is_irregular && others.all(|other| group.is_repelled_by(other) != Reach::Domain)
    };
    let countable: Vec<_> = (0..groups.len()).filter(is_countable).collect();
    for kin in classes(&countable, |a, b| groups[a].has_terms_of(&groups[b])) {
        let are_one = |a: usize, b: usize| groups[a].pools_with(&groups[b]);
        for pool in classes(&kin, are_one) {
            let members: Vec<_> = pool.iter().map(|index| &groups[*index]).collect();
            let (count, placed) = (total(members.iter().map(|it| it.count)), undisturbed(&members, groups));
            for index in pool.iter().filter(|_| placed >= count || pool.len() == 1) {
                least[*index] = placed.min(groups[*index].count);
            }
        }
        if kin.iter().any(|index| least[*index] < groups[*index].count && groups[*index].is_open) {
            let plain: Vec<_> = kin.into_iter().filter(|index| groups[*index].has_only_terms()).collect();
            sharing_a_spread(&plain, groups).into_iter().for_each(|index| least[index] = groups[index].count);
        }
    }
    // One group may follow another that follows a third.
    let mut waiting: Vec<_> =
        countable.into_iter().filter(|index| groups[*index].is_open && groups[*index].has_only_terms()).collect();
    loop {
        let before = waiting.len();
        waiting.retain(|&index| {
            let group = &groups[index];
            if least[index] < group.count {
                least[index] = least[index].max(disturbed(group, groups, &least).unwrap_or(0).min(group.count));
            }
            least[index] == 0
        });
        if waiting.len() == before {
            return least;
        }
    }
}

fn classes(items: &[usize], are_alike: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut classes: Vec<Vec<usize>> = Vec::new();
    for &item in items {
        match classes.iter_mut().find(|class| are_alike(class[0], item)) {
            Some(class) => class.push(item),
            None => classes.push(vec![item]),
        }
    }
    classes
}

/// For `members` that obey the same rules on the same nodes, which count no other group's pods.
fn undisturbed(members: &[&Group], groups: &[Group]) -> i64 {
    let Some(first) = members.first() else { return 0 };
    if groups.iter().any(|other| !other.is_among(members) && first.counts(other)) {
        return 0;
    }
    let (nodes, spreads) = (&first.usable_alone, Spread::all(&first.attempt));
    let count = total(members.iter().map(|member| member.count));
    let mut most_on = vec![0; first.room.len()];
    nodes.iter().for_each(|node| most_on[node] = total(members.iter().map(|member| member.most_on[node])));
    let spread_of = |rule: &Rule| spreads.iter().find(|spread| spread.rule.path == rule.path);
    let per_node = |rule: &&Rule| spread_of(rule).filter(|_| rule.is_per_node());
    let mut rules: Vec<_> = first.rules.iter().chain(&first.open_rules).collect();
    rules.sort_by_key(|rule| (per_node(rule).is_some(), rule.domains));
    // The widest rules are followed to their end. The others must be spreads over single nodes, which count as needs.
    let following = |widest: usize| {
        let (wide, rest) = rules.split_at_checked(widest)?;
        let room = Crowding::of(members, groups, nodes, &rest.iter().map(per_node).collect::<Option<Vec<_>>>()?);
        match wide {
            [] => Some(room.in_all()),
            [rule] => {
                let sure = room.by_domain(rule);
                // The first pod may land in a domain that is not sure to have room, and strand the others there.
                let may_strand = matches!(rule.shape, Shape::Together)
                    && sure.iter().zip(rule.by_domain(&most_on)).any(|(sure, most)| *sure == 0 && most > 0);
                (!may_strand).then(|| total(rule.shares(sure, false)))
            }
            [outer, inner, ..] => {
                Some(Nested::of(outer, spread_of(inner)?, &most_on)?.at_least(&room.by_domain(inner), count))
            }
        }
    };
    (0..=2).fold(0_i64, |best, widest| if best < count { best.max(following(widest).unwrap_or(0)) } else { best })
}

/// For a group whose affinity, or whose spreads over single nodes, count the pods of others.
fn disturbed(group: &Group, groups: &[Group], least: &[i64]) -> Option<i64> {
    let (attempt, terms, spreads) = (&group.attempt, group.affinity(), Spread::all(&group.attempt));
    let spreads: Vec<_> = spreads.iter().map(|it| it.rule.is_per_node().then_some(it)).collect::<Option<_>>()?;
    let goes_first = group.goes_first();
    // Further pods only add to the nodes that an affinity allows.
    if !goes_first && (terms.is_empty() || !group.usable_alone.is_empty()) {
        return Some(Crowding::of(&[group], groups, &group.usable_alone, &spreads).in_all());
    }
    let is_leader = |other: &Group| terms.iter().all(|term| other.attempt.is_picked_by(term));
    let is_led = |(other, least): (&Group, &i64)| *least > 0 && other.position != group.position && is_leader(other);
    if !goes_first && !groups.iter().zip(least).any(is_led)
        || attempt.obstacles.iter().any(|obstacle| matches!(obstacle.cause, Cause::Unallocatable(_)))
    {
        return None;
    }
    let divisions: Vec<_> = terms.iter().map(|term| attempt.nodes.domains(&term.topology_key)).collect();
    let domain = |node| divisions.iter().map(|domains| domains.of(node)).collect::<Option<Vec<_>>>();
    let mut reached: BTreeSet<Option<Vec<usize>>> = BTreeSet::new();
    for leader in groups.iter().filter(|other| is_leader(other)) {
        // With the same affinity, a leader too lands only on nodes that have its topology keys.
        let needs_keys = leader.affinity() == terms && leader.attempt.spec()["nodeName"].is_empty();
        reached.extend(leader.usable.iter().map(domain).filter(|domain| domain.is_some() || !needs_keys));
    }
    let mut members: HashMap<_, Vec<_>> = HashMap::new();
    group.usable.iter().filter_map(|node| Some((domain(node)?, node))).for_each(|(domain, node)| {
        members.entry(domain).or_default().push(node);
    });
    let room = Crowding::of(&[group], groups, &group.usable, &spreads);
    reached.into_iter().map(|domain| domain.and_then(|it| members.get(&it)).map_or(0, |nodes| room.within(nodes))).min()
}

/// Those of `kin`, groups with the same terms, that land in full although their widest spread counts others' pods.
///
/// A spread never keeps a pod out of its emptiest domain. So a pod is left over only if it has no room there, and the
/// groups that do have room there have landed in full without raising the minimum.
fn sharing_a_spread(kin: &[usize], groups: &[Group]) -> Vec<usize> {
    let Some(first) = kin.first().map(|index| &groups[*index]) else { return Vec::new() };
    let spreads = Spread::all(&first.attempt);
    let mut spreads: Vec<_> = spreads.iter().collect();
    spreads.sort_by_key(|spread| (spread.rule.is_per_node(), spread.rule.domains));
    let has_domains = |spread: &Spread| !spread.lacks_domains && spread.counts.iter().any(Option::is_some);
    let Some((spread, rest)) = spreads.split_first() else { return Vec::new() };
    if !has_domains(spread) || first.goes_first() || rest.iter().any(|it| !it.rule.is_per_node()) {
        return Vec::new();
    }
    let domains: Vec<_> = spread.counts.iter().zip(0..).filter_map(|(pods, domain)| Some((domain, (*pods)?))).collect();
    let reach = |group: &Group| BTreeSet::from_iter(group.usable.iter().filter_map(|it| spread.rule.domain_of[it]));
    let reaches: Vec<_> = groups.iter().map(reach).collect();
    let counted: Vec<_> = (0..groups.len()).filter(|it| groups[*it].attempt.is_picked_by(&spread.term)).collect();
    let highest = spread.highest_minimum(groups);
    let sure_room = |index: &usize| {
        let group = &groups[*index];
        let sure = Crowding::of(&[group], groups, &group.usable_alone, rest).by_domain(spread.rule);
        Vec::from_iter(sure.into_iter().map(|sure| if sure >= group.count { i64::MAX } else { sure }))
    };
    let sure: Vec<_> = kin.iter().map(sure_room).collect();
    // For each domain: the groups that it serves while it is the emptiest.
    let served = |&(domain, pods): &(usize, i64)| {
        Vec::from_iter(kin.iter().zip(&sure).filter(|(_, sure)| sure[domain] > (highest - pods).max(0)).map(|it| *it.0))
    };
    let served: Vec<_> = domains.iter().map(served).collect();
    // The lowest minimum at which they can all have landed. The emptiest domain is `maxSkew` short of its allowance.
    let mut lowest: HashMap<&[usize], i64> = HashMap::new();
    for done in &served {
        lowest.entry(done).or_insert_with(|| {
            let open: BTreeSet<usize> = done.iter().flat_map(|index| &reaches[*index]).copied().collect();
            let pods = total(done.iter().map(|index| groups[*index].count));
            let held = |level| total(open.iter().map(|domain| spread.allowance(*domain, level))) - spread.max_skew;
            first_level(highest, |level| done.is_empty() || held(level) >= pods)
        });
    }
    let floors: Vec<_> = domains.iter().zip(&served).map(|((_, pods), done)| lowest[&done[..]].max(*pods)).collect();
    let lands = |(index, sure): &(&usize, &Vec<i64>)| {
        let elsewhere = floors.iter().zip(&served).filter(|(_, done)| done.binary_search(index).is_err());
        let Some(level) = elsewhere.map(|(floor, _)| *floor).min().filter(|level| *level <= highest) else {
            return true;
        };
        // At that minimum or above, it takes so many pods to close the group's own domains.
        let own = &reaches[**index];
        let closing = total(own.iter().map(|domain| sure[*domain].min(spread.allowance(*domain, level))));
        let coming = counted.iter().filter(|other| !reaches[**other].is_disjoint(own));
        !own.is_empty() && closing >= total(coming.map(|other| groups[*other].count))
    };
    kin.iter().zip(&sure).filter(lands).map(|(index, _)| *index).collect()
}

/// The first level up to `highest` from which on `holds` does, or else the one after.
fn first_level(highest: i64, holds: impl Fn(i64) -> bool) -> i64 {
    let (mut low, mut high) = (0, highest.saturating_add(1));
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) = if holds(middle) { (low, middle) } else { (middle + 1, high) };
    }
    low
}
