//! Routes through an object: keys joined by dots, with `*` for every item of a list, as in `volumes.*.secret`.

use podfate_data::{Pointer, Value};

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

fn first_step(route: &str) -> (&str, &str) {
    match route.bytes().position(|byte| byte == b'.') {
        Some(dot) => (&route[..dot], &route[dot + 1..]),
        None => (route, ""),
    }
}

/// The value at a route without `*`, or null.
pub fn get<'a>(mut value: &'a Value, mut route: &str) -> &'a Value {
    while !route.is_empty() && !value.is_null() {
        let (key, rest) = first_step(route);
        (value, route) = (&value[key], rest);
    }
    value
}

/// Whether `test` holds for any value that is present at the route.
pub fn any(value: &Value, route: &str, test: &impl Fn(&Value) -> bool) -> bool {
    match first_step(route) {
        _ if value.is_null() => false,
        ("", _) => test(value),
        ("*", rest) => value.items().iter().any(|item| any(item, rest, test)),
        (key, rest) => any(&value[key], rest, test),
    }
}

/// The places of the values that are present at the route. Here `*` is every entry of a map too.
pub fn places(value: &Value, route: &str) -> Vec<Pointer> {
    let below = |step: &dyn Fn(Pointer) -> Pointer, inner: &Value, rest: &str| -> Vec<Pointer> {
        places(inner, rest).iter().map(|place| step(Pointer::default()).join(place)).collect()
    };
    match first_step(route) {
        _ if value.is_null() => Vec::new(),
        ("", _) => vec![Pointer::default()],
        ("*", rest) => {
            let items = value.items().iter().enumerate().flat_map(|(at, item)| below(&|it| it.index(at), item, rest));
            let entries = value.entries().iter().flat_map(|(key, inner)| below(&|it| it.key(key), inner, rest));
            items.chain(entries).collect()
        }
        (key, rest) => below(&|it| it.key(key), &value[key], rest),
    }
}

/// Whether anything is present at the route.
pub fn exists(value: &Value, route: &str) -> bool {
    any(value, route, &|_| true)
}

/// Calls `change` on every value that is present at the route. Storage that does not lead to one stays shared.
pub fn change(value: &mut Value, route: &str, change: &mut impl FnMut(&mut Value)) {
    if !exists(value, route) {
        return;
    }
    match first_step(route) {
        ("", _) => change(value),
        ("*", rest) => value.items_mut().iter_mut().for_each(|item| self::change(item, rest, change)),
        (key, rest) => value.get_mut(key).into_iter().for_each(|child| self::change(child, rest, change)),
    }
}

/// Removes every field at the route.
pub fn remove(value: &mut Value, route: &str) {
    if exists(value, route) {
        let (parent, key) = route.rsplit_once('.').unwrap_or(("", route));
        change(value, parent, &mut |holder| drop(holder.remove(key)));
    }
}

/// Makes a field equal to `source`, where null means absent.
pub fn assign(holder: &mut Value, key: &str, source: &Value) {
    if source.is_null() {
        holder.remove(key);
    } else if holder[key] != *source {
        holder.set(key, source);
    }
}

/// Removes a list or map that has nothing left in it, as an API server omits it.
pub fn prune(holder: &mut Value, key: &str) {
    if holder[key].is_empty() {
        holder.remove(key);
    }
}

/// Makes `holder[parent][key]` what it is in `source`. A parent that is left empty goes, unless `source` has one.
pub fn assign_below(holder: &mut Value, source: &Value, parent: &str, key: &str) {
    holder.entry(parent).make_map();
    assign(holder.entry(parent), key, &source[parent][key]);
    if !source.has(parent) {
        prune(holder, parent);
    }
}
