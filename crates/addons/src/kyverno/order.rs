//! The order of mutating policies. Kyverno takes them from a map, so it differs from request to request (`policyMap.get`,
//! pkg/policycache/store.go; `Fetch`, pkg/cel/policies/mpol/engine/reconciler.go).

use podfate_admission::ORDER;
use podfate_admission::order::{MOST_RIVALS, permuted, rivals};
use podfate_admission::stage::{Notes, Request};
use podfate_data::{Value, with_sorted_lists};
use podfate_finding::{Finding, Id, some_of};

/// The orders of [`MOST_RIVALS`] policies, in two rounds.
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
    let all = Vec::from_iter(policies);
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
    let mut number = request.cluster.overlay().policy_order;
    let orders: usize = (1..=rivals.len()).product();
    if number < 2 * orders {
        notes.add(waived(Finding::note(Id::NotChecked, message)));
    }
    // In a second round, the update meets another order than the creation.
    number += if is_fixed { number / orders } else { 0 };
    permuted(policies, &rivals, number)
}

/// `value` with its lists of objects sorted, since every merge moves the item that it names.
fn in_any_order(value: Value) -> Value {
    with_sorted_lists(value, |item| item.as_map().is_some())
}
