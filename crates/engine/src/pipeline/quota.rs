//! How many copies of each object the ResourceQuotas admit. A request, like a dry run, shows only the first.

use podfate_admission::plugins::quota::{Budget, charges};
use podfate_finding::{Finding, Phase};

use super::present::Present;
use super::requests::{Level, Requests};
use super::{claim_quota, install};
use crate::fate::{Fate, Replicas};

/// The copies that are admitted, by the position of their request.
pub(super) fn admit(requests: &Requests, present: &Present, fate: &mut Fate) -> Vec<i64> {
    let engine = requests.engine;
    let (mut wanted, mut admitted) = (Vec::<i64>::new(), Vec::<i64>::new());
    let (mut budget, mut without_claims) = (Budget::default(), 0);
    for level in &requests.levels {
        let copies =
            |of: &[i64]| level.owner.as_ref().map_or(1, |(owner, child)| of[*owner].saturating_mul(child.count.max(0)));
        wanted.push(copies(&wanted));
        let mut count = if level.is_admitted() { copies(&admitted) } else { 0 };
        if level.is_pod() {
            count = (count - std::mem::take(&mut without_claims)).max(0);
        }
        // Admission has charged an update's difference already, and of its children only pods and claims add usage.
        let is_paid =
            requests.question.old.is_some() && !level.is_pod() && level.trace.gvk.kind != "PersistentVolumeClaim";
        if count > 0 && !is_paid && (level.owner.is_some() || requests.question.old.is_none()) {
            let replaced = present.replaced().filter(|_| level.is_pod());
            let charges = charges(engine, engine.state(), &level.trace.object, count, replaced);
            let noun = if level.is_pod() { "pods" } else { "like it" };
            // The request itself has shown that there is room for one.
            if let Some((fitting, finding)) =
                budget.take(&charges, noun).filter(|_| count > 1 || level.is_pod() && has_sibling(requests))
            {
                report(requests, level, fitting, finding, fate);
                if level.trace.gvk.is("", "PersistentVolumeClaim") {
                    without_claims = without_claims.max(count - fitting);
                }
                count = fitting;
            }
            fate.charges.extend(charges);
        }
        let is_stored =
            || level.owner.is_none() && (requests.question.old.is_some() || engine.has_already(&requests.subject));
        if count > 0 && level.is_pod() && !is_stored() {
            let charges = claim_quota::charges(engine, &level.trace.object, count, present.replaced());
            if let Some((fitting, finding)) = budget.take(&charges, "pods' resource claims") {
                report(requests, level, fitting, finding, fate);
                count = fitting;
            }
            fate.charges.extend(charges);
        }
        admitted.push(count);
    }
    let sum = |counts: &[i64]| requests.pods().map(|(position, _)| counts[position]).fold(0, i64::saturating_add);
    if requests.pods().any(|(_, level)| level.phase() == Phase::PodRequests) {
        fate.replicas = Some(Replicas { wanted: sum(&wanted), admitted: sum(&admitted), placed: None });
    }
    // An existing workload is in the quota's status already, and a Helm hook ends before the next one starts.
    let exists = || {
        requests
            .question
            .old
            .map_or_else(|| engine.has_already(&requests.subject), |_| present.replaced().next().is_none())
    };
    if !fate.charges.is_empty() && (exists() || requests.question.object.annotations().has(install::HOOK)) {
        fate.charges.clear();
    }
    admitted
}

/// Reports that only `fitting` copies of the object at `level` are admitted.
fn report(requests: &Requests, level: &Level, fitting: i64, mut finding: Finding, fate: &mut Fate) {
    if level.child().is_some_and(|child| child.takes_turns) && fitting > 0 {
        finding.soften();
    } else if level.trace.uncertain {
        finding.doubt();
    }
    requests.report_all(fate, level.phase(), level, [finding]);
}

fn has_sibling(requests: &Requests) -> bool {
    requests.pods().nth(1).is_some()
}
