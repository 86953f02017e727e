//! How many copies of each object the ResourceQuotas admit. A request, like a dry run, shows only the first.

use podfate_admission::plugins::quota::{Budget, charges};
use podfate_finding::{Finding, Phase};

use super::claim_quota;
use super::present::Present;
use super::requests::{Level, Requests};
use crate::engine::Engine;
use crate::fate::{Fate, Replicas};

/// The copies that are admitted, by the position of their request.
pub(super) fn admit(requests: &Requests, present: &Present, fate: &mut Fate) -> Vec<i64> {
    let engine = requests.engine;
    let (mut wanted, mut admitted) = (Vec::<i64>::new(), Vec::<i64>::new());
    let (mut budget, mut without_claims) = (Budget::default(), 0);
    let mut shortfalls = Vec::new();
    let exists = || requests.question.old.is_some() || engine.before_inputs(&requests.subject).is_some();
    for level in &requests.levels {
        let copies =
            |of: &[i64]| level.owner.as_ref().map_or(1, |(owner, child)| of[*owner].saturating_mul(child.count.max(0)));
        wanted.push(copies(&wanted));
        // A Job outlasts its stage, and its pods do not.
        let is_absent = level.is_pod() && !requests.is_in_stage(level);
        let mut count = if level.is_admitted() && !is_absent { copies(&admitted) } else { 0 };
        if level.is_pod() {
            count = (count - std::mem::take(&mut without_claims)).max(0);
        }
        // Admission has charged an update's difference already, and of its children only pods and claims add usage.
        let is_paid =
            requests.question.old.is_some() && !level.is_pod() && level.trace.gvk.kind != "PersistentVolumeClaim";
        if count > 0 && !is_paid && (level.owner.is_some() || requests.question.old.is_none()) {
            let charges_on = |engine: &Engine| {
                let replaced = present.replaced().filter(|_| level.is_pod());
                charges(engine, engine.state(), &level.trace.object, count, replaced)
            };
            // A quota that comes later counts what it could not stop.
            let later = engine.later.as_deref().map(|(later, _)| charges_on(later));
            let charges = charges_on(engine);
            let noun = if level.is_pod() { "pods" } else { "like it" };
            let is_repeated = level.is_pod() || level.child().is_some_and(|child| child.is_of_operator);
            // The request itself has shown that there is room for one.
            let is_claim = level.trace.gvk.is("", "PersistentVolumeClaim");
            let is_one_of_many =
                count > 1 || is_repeated && has_sibling(requests) || is_claim && budget.shares_with(&charges);
            if let Some((fitting, finding)) = budget.take(&charges, noun).filter(|_| is_one_of_many) {
                shortfalls.push((level, fitting, finding));
                if is_claim {
                    without_claims = without_claims.max(count - fitting);
                }
                count = fitting;
            }
            let charges = later.unwrap_or(charges);
            // A quota's status counts what exists already, and only the present pods are known well enough to net off.
            let is_counted = !charges.is_empty()
                && exists()
                && match level.is_pod() {
                    true => present.replaced().next().is_none(),
                    false => !is_claim || level.owner.is_none(),
                };
            let into = if level.owner.is_none() && !level.is_pod() {
                &mut fate.taken.own_charges
            } else {
                &mut fate.taken.charges
            };
            into.extend(charges.into_iter().filter(|_| !is_counted).map(|charge| charge.limited(count)));
        }
        let is_stored =
            || level.owner.is_none() && (requests.question.old.is_some() || engine.has_already(&requests.subject));
        if count > 0 && level.is_pod() && !is_stored() {
            let charges = claim_quota::charges(engine, &level.trace.object, count, present.replaced());
            if let Some((fitting, finding)) = budget.take(&charges, "pods' resource claims") {
                shortfalls.push((level, fitting, finding));
                count = fitting;
            }
            let is_counted = !charges.is_empty() && exists() && present.replaced().next().is_none();
            fate.taken.charges.extend(charges.into_iter().filter(|_| !is_counted).map(|charge| charge.limited(count)));
        }
        admitted.push(count);
    }
    let sum = |counts: &[i64]| requests.pods().map(|(position, _)| counts[position]).fold(0, i64::saturating_add);
    for (level, fitting, finding) in shortfalls {
        report(requests, level, if fitting > 0 { sum(&admitted) } else { 0 }, finding, fate);
    }
    if requests.pods().any(|(_, level)| level.phase() == Phase::PodRequests) {
        fate.replicas = Some(Replicas { wanted: sum(&wanted), admitted: sum(&admitted), placed: None });
    }
    admitted
}

/// Reports that not all copies of the object at `level` are admitted, which leaves the workload with so many `pods`.
fn report(requests: &Requests, level: &Level, pods: i64, mut finding: Finding, fate: &mut Fate) {
    if level.child().and_then(|child| child.min_available).is_some_and(|least| pods >= least) {
        finding.soften();
    } else if level.trace.uncertain {
        finding.doubt();
    }
    requests.report_all(fate, level.phase(), level, [finding]);
}

fn has_sibling(requests: &Requests) -> bool {
    requests.pods().nth(1).is_some()
}
