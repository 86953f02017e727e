//! Turns the devices that a group claims into needs and rules, where arithmetic can count them. Where it cannot, the
//! group is irregular, and the search places its pods one by one.

use std::collections::HashMap;

use podfate_data::Text;

use super::Fit;
use super::group::{Group, usable};
use crate::attempt::{Attempt, DeviceClaims};
use crate::capacity::{Need, Rule, Shape, total};
use crate::demand::PODS;
use crate::devices::{Claim, Domain, MOST_CONSUMERS, Part};
use crate::set::NodeSet;

/// What its devices mean for the count of one group.
#[derive(Default)]
pub(super) struct DeviceLimits {
    /// Those with one name count the same thing for every group.
    pub(super) needs: Vec<Need>,
    /// The most that one of its pods consumes of other groups' device needs, which have other names.
    pub(super) spoils: Vec<(Text, i64)>,
    /// Whether the devices that pods get depend on the order in which they come.
    pub(super) is_ordered: bool,
    /// How many more pods than `needs` and `rules` allow may get devices, in a lucky order of the slices.
    luck: i64,
    /// Whether that order may decide the count, so that a search in one order proves nothing.
    pub(super) is_by_chance: bool,
    rules: Vec<Rule>,
    is_irregular: bool,
    /// Upper bounds for an irregular group.
    loose_needs: Vec<Need>,
}

/// One part of a group's plan.
struct Use<'g> {
    group: usize,
    count: i64,
    attempt: &'g Attempt<'g>,
    devices: &'g DeviceClaims,
    part: &'g Part,
    /// Equal for uses that take the same things.
    name: Text,
    /// The nodes on which its pods may land at some time.
    nodes: NodeSet,
}

/// Sets [`Group::devices`], and adds to each group's attempt.
pub(super) fn constrain(groups: &mut [Group]) {
    if groups.iter().all(|group| group.attempt.devices.is_none()) {
        return;
    }
    let mut limits: Vec<_> = groups.iter().map(|_| DeviceLimits::default()).collect();
    let uses: Vec<_> = groups.iter().enumerate().flat_map(|(index, group)| Use::all(index, group)).collect();
    let wanted = total(groups.iter().map(|group| group.count));
    let mut tied: Vec<Vec<&Use>> = groups.iter().map(|_| Vec::new()).collect();
    for own in &uses {
        let rivals: Vec<_> = uses.iter().filter(|other| own.competes_with(other)).collect();
        if own.devices.is_undecided || own.part.may_stop_on(&own.nodes) {
            limits[own.group].is_irregular = true;
        } else if own.part.is_countable && own.shared_claims().next().is_none() {
            own.count_devices(&rivals, &mut limits);
        } else if !own.is_shared_everywhere(&rivals) {
            own.count_pods(&rivals, wanted, &mut limits[own.group]);
            tied[own.group].extend(own.shared_claims().next().filter(|_| own.part.domains.len() > 1).map(|_| own));
        }
        let limits = &mut limits[own.group];
        let has_unlike_rival = rivals.iter().any(|rival| rival.name != own.name);
        limits.is_by_chance |= limits.luck > 0 || (limits.is_irregular || has_unlike_rival) && own.is_shuffled();
    }
    for (index, own) in limits.iter_mut().enumerate() {
        own.rules.extend(together(&tied[index]).filter(|_| !own.is_irregular));
        reserve(groups, index, own);
    }
    for (group, mut limits) in groups.iter_mut().zip(limits) {
        group.attempt.is_irregular |= limits.is_irregular;
        group.attempt.rules.append(&mut limits.rules);
        group.attempt.needs.append(&mut limits.loose_needs);
        limits.is_ordered |= limits.is_irregular;
        group.devices = limits;
    }
}

/// Raises the most of `fit` by the pods that a lucky order of the slices lets in.
pub(super) fn allow_for_luck(groups: &[Group], fit: &mut Fit) {
    let (luck, wanted) = (total(groups.iter().map(|it| it.devices.luck)), total(groups.iter().map(|it| it.count)));
    if luck > 0 {
        // Under a spread, one more pod on a node may let several onto others.
        let is_linear = groups.iter().all(|group| group.rules.is_empty() && !group.is_open);
        fit.most = if is_linear { fit.most.saturating_add(luck).min(wanted) } else { wanted };
    }
}

impl Group<'_> {
    /// Whether more of its pods may land than its needs allow.
    pub(crate) fn may_be_lucky(&self) -> bool {
        self.devices.luck > 0
    }
}

/// How many pods are sure to get their devices, given one node that fits for each.
pub(super) fn surely_served(attempt: &Attempt, fitting: &NodeSet) -> i64 {
    let Some(devices) = &attempt.devices else { return i64::MAX };
    let is_apart = devices.pending.iter().all(|claim| claim.shared.is_none())
        && devices.plan.parts.iter().all(|part| part.is_local() && !part.may_stop_on(fitting));
    let places = devices.all.iter().filter_map(|claim| places_left(attempt, claim));
    places.fold(if is_apart { i64::MAX } else { 1 }, i64::min)
}

/// How many more pods a shared claim's `reservedFor` holds.
fn places_left(attempt: &Attempt, claim: &Claim) -> Option<i64> {
    let consumers = attempt.snapshot.devices().allocation_of(claim).map_or(0, |(_, consumers)| consumers);
    claim.shared.as_ref().map(|_| MOST_CONSUMERS - consumers)
}

fn reserve(groups: &[Group], index: usize, limits: &mut DeviceLimits) {
    let attempt = &groups[index].attempt;
    for claim in attempt.devices.iter().flat_map(|devices| devices.all.iter()) {
        let Some(places) = places_left(attempt, claim) else { continue };
        let shares = |group: &&Group| {
            group.attempt.devices.iter().flat_map(|devices| devices.all.iter()).any(|it| it.shared == claim.shared)
        };
        if total(groups.iter().filter(shares).map(|group| group.count)) > places {
            let why = format!("{} can have at most {MOST_CONSUMERS} consumers", claim.title());
            let all = [(attempt.nodes.all.clone(), places)];
            limits.rules.push(Rule::caps(attempt.nodes.len(), all, why, claim.path.clone()));
            limits.is_irregular |= groups.iter().filter(shares).count() > 1;
        }
    }
}

/// The first pod allocates the shared claims, and the others must reach the same devices.
fn together(uses: &[&Use]) -> Option<Rule> {
    let first = uses.first()?;
    let (claim, mut known) = (first.shared_claims().next()?, HashMap::new());
    let domain = |node: usize| {
        let domains: Vec<usize> = uses.iter().map(|it| it.part.domain_of[node]).collect();
        let next = known.len();
        let has_devices = uses.iter().zip(&domains).all(|(it, domain)| it.part.domains[*domain].has_devices());
        has_devices.then(|| *known.entry(domains).or_insert(next))
    };
    let domain_of = (0..first.attempt.nodes.len()).map(domain).collect();
    let why = format!("{} is shared, and keeps them with the devices that the first one gets", claim.title());
    Some(Rule { domain_of, domains: known.len(), shape: Shape::Together, why, path: claim.path.clone() })
}

impl<'g> Use<'g> {
    fn all(index: usize, group: &'g Group) -> impl Iterator<Item = Use<'g>> {
        let (attempt, count) = (&group.attempt, group.count);
        attempt.devices.iter().flat_map(move |devices| {
            devices.plan.parts.iter().map(move |part| {
                let shared: Vec<_> =
                    part.asks.iter().filter_map(|it| devices.pending[it.claim].shared.as_ref()).collect();
                let name = format!("devices {:x} {shared:?}", part.fingerprint).into();
                Use { group: index, count, attempt, devices, part, name, nodes: usable(attempt, true) }
            })
        })
    }

    fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.part.asks.iter().map(|ask| &self.devices.pending[ask.claim])
    }

    fn shared_claims(&self) -> impl Iterator<Item = &Claim> {
        self.claims().filter(|claim| claim.shared.is_some())
    }

    /// Whether the order of the slices has a say in which devices its pods get.
    fn is_shuffled(&self) -> bool {
        let inventory = self.attempt.snapshot.devices().inventory;
        let mut domains = self.part.domains.iter().filter(|it| it.nodes.iter().any(|node| self.nodes.contains(*node)));
        domains.any(|domain| !self.part.shuffled(inventory, domain).is_empty())
    }

    fn competes_with(&self, other: &Use) -> bool {
        let are_apart = || self.part.is_local() && other.part.is_local() && !self.nodes.intersects(&other.nodes);
        self.group != other.group && self.part.overlaps(other.part) && !are_apart()
    }

    /// Whether it is allocated once, with the same devices, and serves every node.
    fn is_shared_everywhere(&self, rivals: &[&Use]) -> bool {
        self.claims().all(|claim| claim.shared.is_some())
            && self.part.domains.len() == 1
            && !self.part.binds_to_node
            && rivals.iter().all(|rival| rival.name == self.name)
    }

    /// For a countable part.
    fn count_devices(&self, rivals: &[&Use], limits: &mut [DeviceLimits]) {
        let (part, each) = (self.part, self.part.most());
        let free = part.free(self.attempt.snapshot.devices().usage);
        let all = total(rivals.iter().copied().chain([self]).map(|it| it.part.most().saturating_mul(it.count)));
        let is_ample = |(domain, free): (&Domain, &i64)| {
            *free >= all || domain.is_exempt() || !domain.nodes.iter().any(|node| self.nodes.contains(*node))
        };
        if part.is_local() {
            limits[self.group].needs.push(self.need(&free, each));
            for rival in rivals.iter().filter(|rival| rival.name != self.name) {
                let theirs = &mut limits[rival.group];
                theirs.spoils.push((self.name.clone(), rival.part.most()));
                theirs.is_ordered = true;
            }
        } else if !part.domains.iter().zip(&free).all(is_ample) {
            let limits = &mut limits[self.group];
            if part.is_regular {
                limits.rules.push(self.rule(free.iter().map(|free| free / each.max(1))));
            } else {
                limits.loose_needs.push(self.need(&free, each));
            }
            limits.is_irregular |= !part.is_regular || !rivals.is_empty();
        }
    }

    /// For any other part: allocates for one pod after another in each domain.
    fn count_pods(&self, rivals: &[&Use], wanted: i64, limits: &mut DeviceLimits) {
        let (part, nodes, is_shared) = (self.part, self.attempt.nodes, self.shared_claims().next().is_some());
        let is_twin = |rival: &&Use| rival.name == self.name && part.is_local() && !is_shared;
        if !part.is_regular || is_shared && part.binds_to_node || !rivals.iter().all(is_twin) {
            limits.is_irregular = true;
            return;
        }
        let places = nodes.allocatable(PODS);
        let most_on = |node: &usize| if nodes.sized.contains(*node) { places[*node].max(1) } else { wanted };
        let enough = |domain: &Domain| total(domain.nodes.iter().map(most_on)).min(wanted);
        let Ok(counts) = self.attempt.snapshot.devices().repeats(&self.devices.pending, part, enough) else {
            limits.is_irregular = true;
            return;
        };
        let usable =
            part.domains.iter().zip(&counts).filter(|(it, _)| it.nodes.iter().any(|it| self.nodes.contains(*it)));
        limits.luck = limits.luck.saturating_add(total(usable.map(|(_, (fewest, most))| most - fewest)));
        let pods = Vec::from_iter(counts.into_iter().map(|(fewest, _)| fewest));
        if part.is_local() {
            let mut need = self.need(&pods, 1);
            if limits.luck > 0 {
                need.why += ", in some orders in which a scheduler before 1.36 tries their ResourceSlices";
            }
            limits.needs.push(need);
        } else {
            let binds = |(domain, pods): (&Domain, &i64)| domain.has_devices() && *pods < wanted;
            limits.rules.extend(part.domains.iter().zip(&pods).any(binds).then(|| self.rule(pods.iter().copied())));
        }
    }

    /// From what each domain has.
    fn need(&self, free: &[i64], each: i64) -> Need {
        let of_domain = |domain: &usize| if self.part.domains[*domain].is_exempt() { i64::MAX } else { free[*domain] };
        let (free, claim) = (self.part.domain_of.iter().map(of_domain).collect(), self.claims().next());
        let why = format!("the nodes run out of devices for {}", claim.map(Claim::title).unwrap_or_default());
        Need { name: self.name.clone(), free, each, why, path: claim.map(|it| it.path.clone()).unwrap_or_default() }
    }

    /// From how many pods each domain holds.
    fn rule(&self, pods: impl Iterator<Item = i64>) -> Rule {
        let (total, claim) = (self.attempt.nodes.len(), self.claims().next());
        let domains = self.part.domains.iter().zip(pods).filter(|(domain, _)| domain.has_devices());
        let caps = domains.map(|(domain, pods)| (NodeSet::of(total, domain.nodes.iter().copied()), pods));
        let why =
            format!("the devices that the nodes share run out for {}", claim.map(Claim::title).unwrap_or_default());
        Rule::caps(total, caps, why, claim.map(|it| it.path.clone()).unwrap_or_default())
    }
}
