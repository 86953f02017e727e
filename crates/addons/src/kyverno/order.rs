//! The order of mutating policies. Kyverno takes them from a map, so it differs from request to request (`policyMap.get`,
//! pkg/policycache/store.go; `Fetch`, pkg/cel/policies/mpol/engine/reconciler.go).

use std::collections::BTreeSet;

use podfate_admission::ORDER;
use podfate_admission::stage::{Notes, Request};
use podfate_data::Value;
use podfate_finding::{Finding, Id, some_of};

/// Every order of so many policies is tried.
const MOST_RIVALS: usize = 4;
/// Their orders, in two rounds.
pub const MOST_ORDERS: usize = 48;

/// `policies` in the order that the cluster's overlay asks for. `apply` gives what one makes of an object, unless it fails.
/// A note with the waiver [`ORDER`] asks to have the manifest judged in the next order too.
pub(super) fn arranged<'p, P>(
    policies: &'p [P],
    (request, object): (&Request, &Value),
    name: impl Fn(&P) -> &str,
    apply: impl Fn(&P, &Value) -> Option<Value>,
    notes: &mut Notes,
) -> Vec<&'p P> {
    let mut all = Vec::from_iter(policies);
    // A real server's request is answered in one order.
    let is_foreseen = policies.len() > 1 && request.review.is_none();
    // An update of a pod may not even move an item.
    let is_fixed = request.old.is_some() && request.is("", "Pod");
    let is_alike =
        |a: Option<Value>, b: Option<Value>| a == b || !is_fixed && a.map(in_any_order) == b.map(in_any_order);
    let rivals = if is_foreseen { rivals(policies, object, apply, is_alike) } else { Vec::new() };
    if rivals.is_empty() {
        return all;
    }
    let names = some_of(&Vec::from_iter(rivals.iter().map(|at| name(&policies[*at]).to_owned())));
    let message = format!("Kyverno runs {names} in no fixed order, and what they write depends on it");
    let waived = |finding: Finding| finding.waived_by(ORDER, "Kyverno runs its policies in the order of their names");
    if rivals.len() > MOST_RIVALS {
        let help = format!("Make them rules of one policy. To go by their names, pass --assume-pass {ORDER}.");
        notes.add(waived(Finding::gap(Id::PolicyNotEvaluated, message).help(help)));
        return all;
    }
    let (mut number, mut left) = (request.cluster.overlay().policy_order, rivals.clone());
    let orders: usize = (1..=rivals.len()).product();
    if number < 2 * orders {
        notes.add(waived(Finding::note(Id::NotChecked, message)));
    }
    // In a second round, the update meets another order than the creation.
    number += if is_fixed { number / orders } else { 0 };
    for at in rivals {
        let count = left.len();
        all[at] = &policies[left.remove(number % count)];
        number /= count;
    }
    all
}

/// The positions of the policies whose order changes the result.
fn rivals<P>(
    policies: &[P],
    object: &Value,
    apply: impl Fn(&P, &Value) -> Option<Value>,
    is_alike: impl Fn(Option<Value>, Option<Value>) -> bool,
) -> Vec<usize> {
    let alone = Vec::from_iter(policies.iter().map(|policy| apply(policy, object)));
    let is_idle = |at: usize| alone[at].as_ref() == Some(object);
    let in_turn = |first: usize, second: usize| match is_idle(first) {
        true => alone[second].clone(),
        false => apply(&policies[second], alone[first].as_ref()?),
    };
    let (active, mut found) = (Vec::from_iter((0..policies.len()).filter(|at| !is_idle(*at))), BTreeSet::new());
    for &one in &active {
        for other in (0..policies.len()).filter(|other| *other > one || is_idle(*other)) {
            if !is_alike(in_turn(one, other), in_turn(other, one)) {
                found.extend([one, other]);
            }
        }
    }
    // One may act only on what several others leave.
    if active.len() > 1 || !found.is_empty() {
        let (others, idle): (Vec<_>, Vec<_>) = (0..policies.len()).partition(|at| !is_idle(*at) || found.contains(at));
        let twice = others.iter().chain(&others).filter(|_| !idle.is_empty());
        let last = twice.fold(object.clone(), |current, at| apply(&policies[*at], &current).unwrap_or(current));
        for at in idle.into_iter().filter(|at| !is_alike(apply(&policies[*at], &last), Some(last.clone()))) {
            found.extend(others.iter().copied().chain([at]));
        }
    }
    found.into_iter().collect()
}

/// `value` with its lists of objects sorted, since every merge moves the item that it names.
fn in_any_order(mut value: Value) -> Value {
    if value.as_map().is_some() {
        value.make_map().iter_mut().for_each(|(_, inner)| *inner = in_any_order(std::mem::take(inner)));
    } else if value[0].as_map().is_some() {
        value.items_mut().iter_mut().for_each(|item| *item = in_any_order(std::mem::take(item)));
        value.items_mut().sort_by_cached_key(Value::to_string);
    }
    value
}
