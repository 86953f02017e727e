//! What several requests take of a quota together. A dry run sees each of them alone.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_cluster::{Cluster, Overlay, PodSet};
use podfate_data::{ObjectKey, Quantity, Text, Value};
use podfate_finding::{Finding, Id, Place};

use super::usage::Meter;
use super::{PLUGIN, are_in, ledgers};
use crate::stage::ServerState;

/// What each of several new objects takes of one limit in a quota.
#[derive(Clone, Debug)]
pub struct Charge {
    quota: ObjectKey,
    resource: Text,
    each: Quantity,
    copies: i64,
    /// What the quota has left before the manifest is applied.
    free: Quantity,
    hard: Quantity,
    /// What the pods that they replace give back.
    returned: Quantity,
    place: Place,
    /// The sentence that names who holds it, if the copies do not all fit.
    holders: String,
}

/// What `copies` of an admitted, new `object` take of the quotas that count it, once the `replaced` pods have ended.
pub fn charges<'a>(
    cluster: &Cluster,
    server: &ServerState,
    object: &Value,
    copies: i64,
    replaced: impl IntoIterator<Item = &'a PodSet> + Clone,
) -> Vec<Charge> {
    if !are_in(cluster, object.namespace()) || !server.plugins.contains(&PLUGIN.name) {
        return Vec::new();
    }
    let resource = cluster.resource_of(object);
    let meter = Meter::new(&resource, cluster.release());
    let usage = if meter.charges(object, None) { meter.usage(object) } else { Default::default() };
    let mut charges = Vec::new();
    for mut ledger in ledgers(cluster, &meter, object) {
        let counted = usage.iter().filter(|(resource, each)| ledger.hard.contains_key(*resource) && !each.is_zero());
        let before: Vec<_> =
            counted.map(|(resource, each)| (resource, *each, ledger.free(resource), ledger.place(resource))).collect();
        replaced.clone().into_iter().for_each(|pods| ledger.release_pods(&meter, pods));
        charges.extend(before.into_iter().map(|(resource, each, free, place)| {
            let (quota, returned) = (ObjectKey::of(ledger.quota), ledger.free(resource) - free);
            let hard = ledger.hard.get(resource).copied().unwrap_or_default();
            let is_short = each.times(copies) > free + returned;
            let holders = if is_short { ledger.holders(cluster, &meter, resource, object) } else { String::new() };
            Charge { quota, resource: resource.clone(), each, copies, free, hard, returned, place, holders }
        }));
    }
    charges
}

impl Charge {
    /// One charge for each limit, of the `parts` that every pod brings. Those of the `replaced` pods are given back.
    pub fn summed(parts: Vec<Charge>, replaced: &[Charge]) -> Vec<Charge> {
        let mut sums = Vec::<Charge>::new();
        for part in parts {
            match sums.iter_mut().find(|sum| sum.has_limit_of(&part)) {
                Some(sum) => sum.each += part.each,
                None => sums.push(part),
            }
        }
        for sum in &mut sums {
            let old = replaced.iter().filter(|old| old.has_limit_of(sum));
            let held = old.fold(Quantity::default(), |held, old| held + old.each.times(old.copies));
            sum.returned = held.min(sum.hard - sum.free);
        }
        sums
    }

    /// The charge for at most `copies`.
    #[must_use]
    pub fn limited(self, copies: i64) -> Charge {
        Charge { copies: self.copies.min(copies), ..self }
    }

    /// Whether it takes no more than it gives back.
    pub fn is_shrinking(&self) -> bool {
        self.each.times(self.copies) <= self.returned
    }

    /// Adds it to the quota's use.
    pub fn book(&self, overlay: &mut Overlay) {
        let used = Arc::make_mut(&mut overlay.quota_use).entry(self.quota.clone()).or_default();
        *used.entry(self.resource.clone()).or_default() += self.each.times(self.copies) - self.returned;
    }

    /// Whether `charges`, which were worked out under the overlay `then`, are untouched by what has been booked until
    /// `now`. Nothing counts as given back, since a rollout may need old and new pods at once.
    pub fn all_fit<'c>(charges: impl IntoIterator<Item = &'c Charge>, then: &Overlay, now: &Overlay) -> bool {
        let mut own = HashMap::<_, Quantity>::new();
        charges.into_iter().all(|Charge { quota, resource, each, copies, free, .. }| {
            let [then, now] = [then, now].map(|overlay| {
                overlay.quota_use.get(quota).and_then(|used| used.get(resource)).copied().unwrap_or_default()
            });
            let own = own.entry((quota, resource)).or_default();
            *own += each.times(*copies);
            now <= then || now - then + *own <= *free
        })
    }

    fn has_limit_of(&self, other: &Charge) -> bool {
        self.quota == other.quota && self.resource == other.resource
    }

    /// How many copies fit once `ended` of the `replaced` pods have ended.
    pub fn room(&self, ended: i64, replaced: i64) -> i64 {
        let returned = self.returned.nanos().checked_div(replaced.into()).unwrap_or(0).saturating_mul(ended.into());
        self.copies_in(self.free.nanos().saturating_add(returned))
    }

    fn copies_in(&self, nanos: i128) -> i64 {
        nanos.max(0).checked_div(self.each.nanos()).and_then(|copies| copies.try_into().ok()).unwrap_or(i64::MAX)
    }

    /// The limit in words, with its place: `requests.cpu in ResourceQuota team`.
    pub fn limit(&self) -> (String, &Place) {
        (format!("{} in ResourceQuota {}", self.resource, self.quota.name), &self.place)
    }
}

/// What the objects of one workload have taken of quotas so far.
#[derive(Default)]
pub struct Budget(HashMap<(ObjectKey, Text), Quantity>);

impl Budget {
    /// Whether an earlier object has taken of a limit that `charges` need too.
    pub fn shares_with(&self, charges: &[Charge]) -> bool {
        charges.iter().any(|charge| self.0.contains_key(&(charge.quota.clone(), charge.resource.clone())))
    }

    /// Takes as many copies of one object as fit. If those are not all, returns their number and the error.
    pub fn take(&mut self, charges: &[Charge], noun: &str) -> Option<(i64, Finding)> {
        let limit = |charge: &Charge| (charge.quota.clone(), charge.resource.clone());
        let left =
            |charge: &Charge| charge.free + charge.returned - self.0.get(&limit(charge)).copied().unwrap_or_default();
        let rooms = charges.iter().map(|charge| (charge.copies_in(left(charge).nanos()), left(charge), charge));
        let (fitting, left, tightest) = rooms.min_by_key(|(fitting, ..)| *fitting)?;
        let Charge { quota, resource, each, copies, returned, place, holders, .. } = tightest;
        for charge in charges {
            let taken = self.0.entry(limit(charge)).or_default();
            *taken += charge.each.times(fitting.min(*copies));
        }
        if fitting >= *copies {
            return None;
        }
        let (more, when) = if returned.is_zero() { ("more ", "") } else { ("", " without the present ones") };
        let message = format!(
            "ResourceQuota {} has room for {fitting} of {copies} {more}{noun}: each takes {each} of {resource}, and {left} is free{when}",
            quota.name,
        );
        let lacking = each.times(*copies) - left;
        let help = format!(
            "The others are refused. Ask for fewer or smaller ones, or have {resource} raised by {lacking}.{holders}"
        );
        Some((fitting, Finding::error(Id::QuotaExceeded, message).by(PLUGIN.name).placed(place.clone()).help(help)))
    }
}
