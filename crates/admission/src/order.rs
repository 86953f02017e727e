//! A server takes LimitRanges, mutating policies and their parameters as its caches list them, which is in no fixed
//! order (`GetLimitRanges`, plugin/pkg/admission/limitranger/admission.go; `calculatePolicyData`,
//! apiserver/admission/plugin/policy/generic/policy_source.go).

use std::collections::BTreeSet;

use podfate_data::{Value, with_sorted_lists};
use podfate_finding::{Finding, Id};

/// The name for `--assume-pass`.
pub const ORDER: &str = "admission-order";
/// Every order of so many policies is tried.
pub const MOST_RIVALS: usize = 4;

/// The gap for an object that depends on that order. `cure` is a sentence.
pub(crate) fn gap(fact: &str, cure: &str) -> Finding {
    Finding::gap(Id::NotChecked, format!("{fact}, and the server takes them in no fixed order"))
        .help(format!("{cure} To go by their names, pass --assume-pass {ORDER}."))
        .waived_by(ORDER, "the server takes LimitRanges and mutating policies in the order of their names")
}

pub(crate) fn is_gap(finding: &Finding) -> bool {
    finding.is_gap && finding.waiver.as_ref().is_some_and(|waiver| waiver.name == ORDER)
}

/// `object` with every list sorted. Patches that each add an item to a list do not conflict.
pub(crate) fn sorted(object: Value) -> Value {
    with_sorted_lists(object, |_| true)
}

/// `policies`, with those at the positions `rivals` in their order of this `number`. The first is the given one.
pub fn permuted<'p, P>(policies: &'p [P], rivals: &[usize], mut number: usize) -> Vec<&'p P> {
    let (mut all, mut left) = (Vec::from_iter(policies), rivals.to_vec());
    for &at in rivals {
        let count = left.len();
        all[at] = &policies[left.remove(number % count)];
        number /= count;
    }
    all
}

/// The positions of the policies whose order changes the result. `apply` gives what one makes of an object, unless
/// it fails.
pub fn rivals<P>(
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
