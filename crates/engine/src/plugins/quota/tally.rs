//! What several requests take of a quota together. A dry run, and so a fate, sees each of them alone.

use std::collections::{HashMap, HashSet};

use podfate_data::{ObjectKey, Quantity, Text, Value};

use super::usage::Meter;
use super::{PLUGIN, are_in, ledgers};
use crate::controller::Pods;
use crate::fate::Fate;
use crate::{Cluster, Finding, Id, Place};

/// What each of several new objects takes of one limit in a quota.
#[derive(Clone, Debug)]
pub struct Charge {
    quota: ObjectKey,
    resource: Text,
    each: Quantity,
    copies: i64,
    /// What the quota has left before any input is applied.
    free: Quantity,
    /// What the pods that they replace give back.
    returned: Quantity,
    place: Place,
}

/// What `copies` of an admitted, new `object` take of the quotas that count it, once the `replaced` pods have ended.
pub fn charges(cluster: &Cluster, object: &Value, copies: i64, replaced: Option<&Pods>) -> Vec<Charge> {
    if !are_in(cluster, object.namespace()) || !cluster.plugins().has(PLUGIN.name) {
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
        replaced.into_iter().for_each(|pods| ledger.release_pods(&meter, pods));
        charges.extend(before.into_iter().map(|(resource, each, free, place)| {
            let (quota, returned) = (ObjectKey::of(ledger.quota), ledger.free(resource) - free);
            Charge { quota, resource: resource.clone(), each, copies, free, returned, place }
        }));
    }
    charges
}

/// A warning when a quota has room for the first replica and not for the last.
pub fn shortfall(charges: &[Charge]) -> Option<Finding> {
    let room = |charge: &Charge| charge.free + charge.returned;
    let fit = |charge: &Charge| room(charge).nanos().checked_div(charge.each.nanos()).unwrap_or(i128::MAX);
    let short = charges.iter().filter(|charge| charge.copies > 1 && fit(charge) < charge.copies.into());
    let charge @ Charge { quota, resource, each, copies, returned, place, .. } =
        short.min_by_key(|charge| fit(charge))?;
    let (more, when) = if returned.is_zero() { ("more ", "") } else { ("", " without the present ones") };
    let message = format!(
        "ResourceQuota {} has room for {} of {copies} {more}pods: each takes {each} of {resource}, and {} is free{when}",
        quota.name,
        fit(charge),
        room(charge)
    );
    let finding = Finding::warning(Id::QuotaExceeded, message).by(PLUGIN.name).placed(place.clone());
    Some(finding.help("The other pods are refused. Ask for fewer or smaller ones, or have the quota raised."))
}

/// The running sum of the inputs' charges.
#[derive(Default)]
pub struct Tally {
    taken: HashMap<(ObjectKey, Text), Quantity>,
    counted: HashSet<ObjectKey>,
}

impl Tally {
    /// Counts the next input, and warns there if a quota runs out. An object that is given twice counts once.
    pub fn add(&mut self, fate: &mut Fate) {
        if !self.counted.insert(fate.subject.clone()) {
            return;
        }
        for Charge { quota, resource, each, copies, free, returned, place } in &fate.charges {
            let total = self.taken.entry((quota.clone(), resource.clone())).or_default();
            let had_room = *total <= *free;
            *total = each.times(*copies) + *total - *returned;
            if had_room && *total > *free && fate.findings.iter().all(|finding| finding.id != Id::QuotaExceeded) {
                let message = format!(
                    "the inputs up to this one need {total} of {resource} together, but ResourceQuota {} has {free} left",
                    quota.name
                );
                let finding = Finding::warning(Id::QuotaExceeded, message).by(PLUGIN.name).placed(place.clone());
                fate.findings
                    .push(finding.help("Whatever comes last is refused. Ask for less, or have the quota raised."));
            }
        }
    }
}
