//! What a request consumes of a device's capacity (`CapacityRequestPolicy`, k8s.io/api/resource/v1/types.go).

use podfate_data::{Quantity, Value};

pub(super) fn nanos(amount: &Value) -> Option<i128> {
    Quantity::of(amount).map(Quantity::nanos)
}

/// What `requests` take of each entry of `capacity`, unless the device could not serve them even if it were unused.
pub(super) fn consumption(requests: &Value, capacity: &Value) -> Option<Vec<i128>> {
    if !requests.entries().iter().all(|(name, _)| capacity.has(name)) {
        return None;
    }
    let consumed = capacity.entries().iter().map(|(name, entry)| {
        let (whole, policy) = (nanos(&entry["value"])?, &entry["requestPolicy"]);
        let amount = match nanos(&requests[name.as_str()]) {
            Some(wanted) => rounded(wanted, policy)?,
            None => nanos(&policy["default"]).unwrap_or(whole),
        };
        (amount <= whole).then_some(amount)
    });
    consumed.collect()
}

/// The least amount that the policy allows and that covers `wanted`.
fn rounded(wanted: i128, policy: &Value) -> Option<i128> {
    if !policy["validValues"].is_empty() {
        return policy["validValues"].items().iter().filter_map(nanos).filter(|valid| *valid >= wanted).min();
    }
    let range = &policy["validRange"];
    let Some(least) = nanos(&range["min"]) else { return Some(wanted) };
    let step = nanos(&range["step"]).filter(|step| *step > 0).unwrap_or(1);
    let steps = wanted.saturating_sub(least).max(0).checked_add(step - 1)? / step;
    let amount = least.checked_add(steps.checked_mul(step)?)?;
    nanos(&range["max"]).is_none_or(|most| amount <= most).then_some(amount)
}
