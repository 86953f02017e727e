//! What several requests take of a quota together. A dry run, and so a fate, sees each of them alone.

use std::collections::{HashMap, HashSet};

use podfate_data::{ObjectKey, Quantity, Text, Value};

use super::usage::Meter;
use super::{PLUGIN, RESOURCE_QUOTA, ledgers};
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
    place: Place,
}

/// What `copies` of an admitted, new `object` take of the quotas that count it.
pub fn charges(cluster: &Cluster, object: &Value, copies: i64) -> Vec<Charge> {
    if cluster.list(&RESOURCE_QUOTA, object.namespace()).is_empty() || !cluster.plugins().has(PLUGIN.name) {
        return Vec::new();
    }
    let resource = cluster.resource_of(object);
    let meter = Meter::new(&resource, cluster.release());
    if !meter.charges(object, None) {
        return Vec::new();
    }
    let (ledgers, usage) = (ledgers(cluster, &meter, object), meter.usage(object));
    let limits = ledgers.iter().flat_map(|ledger| ledger.hard.keys().map(move |resource| (ledger, resource)));
    let charges = limits.filter_map(|(ledger, resource)| {
        let each = *usage.get(resource).filter(|each| !each.is_zero())?;
        let (quota, free, place) = (ObjectKey::of(ledger.quota), ledger.free(resource), ledger.place(resource));
        Some(Charge { quota, resource: resource.clone(), each, copies, free, place })
    });
    charges.collect()
}

/// A warning when a quota has room for the first replica and not for the last.
pub fn shortfall(charges: &[Charge]) -> Option<Finding> {
    let fit = |charge: &Charge| charge.free.nanos().checked_div(charge.each.nanos()).unwrap_or(i128::MAX);
    let short = charges.iter().filter(|charge| charge.copies > 1 && fit(charge) < charge.copies.into());
    let charge @ Charge { quota, resource, each, copies, free, place } = short.min_by_key(|charge| fit(charge))?;
    let message = format!(
        "ResourceQuota {} has room for {} of {copies} more pods: each takes {each} of {resource}, and {free} is free",
        quota.name,
        fit(charge)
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
        for Charge { quota, resource, each, copies, free, place } in &fate.charges {
            let total = self.taken.entry((quota.clone(), resource.clone())).or_default();
            let had_room = *total <= *free;
            *total = each.times(*copies) + *total;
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
