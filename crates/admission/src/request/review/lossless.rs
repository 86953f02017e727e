//! Mutators see only the fields that podfate knows. This copies their changes to the object as it was sent.

use podfate_data::Value;

/// `whole` with what turned `before`, its decoded form, into `after`.
pub(super) fn carried(whole: &Value, before: &Value, after: &Value) -> Value {
    match (whole, before, after) {
        _ if before == after => whole.clone(),
        (Value::Map(_) | Value::Null, Value::Map(_) | Value::Null, Value::Map(_)) => fields(whole, before, after),
        (Value::List(whole), Value::List(before), Value::List(after)) => items(whole, before, after),
        _ => after.clone(),
    }
}

fn fields(whole: &Value, before: &Value, after: &Value) -> Value {
    let mut result = whole.clone();
    result.make_map().retain(|key, _| before.get(key).is_none() || after.get(key).is_some());
    for (key, value) in after.entries().iter().filter(|(key, value)| before.get(key) != Some(value)) {
        result.set(key, carried(&whole[key.as_str()], &before[key.as_str()], value));
    }
    result
}

fn items(whole: &[Value], before: &[Value], after: &[Value]) -> Value {
    let origin = |index: usize, item: &Value| {
        let in_place = before.get(index);
        let is_namesake = |former: &Value| item.has("name") && former["name"] == item["name"];
        (in_place == Some(item))
            .then_some(index)
            .or_else(|| before.iter().position(|former| former == item))
            .or_else(|| in_place.filter(|former| is_namesake(former)).map(|_| index))
            .or_else(|| before.iter().position(is_namesake))
            .or_else(|| in_place.filter(|former| !after.contains(former) && !former.has("name")).map(|_| index))
    };
    let carry = |(index, item): (usize, &Value)| {
        let pair = origin(index, item).and_then(|origin| whole.get(origin).zip(before.get(origin)));
        pair.map_or_else(|| item.clone(), |(whole, former)| carried(whole, former, item))
    };
    after.iter().enumerate().map(carry).collect()
}
