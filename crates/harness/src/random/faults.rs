//! Random mistakes in an object. They follow the schema table, so every field can get one.

use fastrand::Rng;
use podfate_data::{Pointer, Value, map};
use podfate_schema::{Shape, Type};

/// These fields are never changed: they choose the request's URL, or make the API server generate a name.
const SPARED: &[&str] = &["/apiVersion", "/kind", "/metadata/namespace", "/metadata/generateName"];

/// Strings at the edge of some rule: of names, paths, addresses, selectors or enumerations.
#[rustfmt::skip]
const STRINGS: &[&str] = &[
    "", "", " ", "a", "A", "0", "-1", "007", "web ", "Not_Valid", "-a", "a-", "a--b", "a.b", "a.b.", "a=b", "a:b", "a b",
    "é", "a\"b", "a\nb", "a/b", "a/b/c", "/", "/abs", ".", "..", "../up", "a/../b", "..data", "*", "default",
    "kubernetes.io/a", "Example.org/a", "10.0.0.1", "010.0.0.1", "10.0.0.256", "::ffff:10.0.0.1", "metadata.name",
    "metadata.labels['a b']", "status.phase", "limits.gpu", "v2", "Always", "Never", "None", "Exists", "In", "Gt",
    "Localhost", "NoExecute", "Bidirectional", "Unmasked", "windows", "tcp",
];
const LENGTHS: &[usize] = &[15, 16, 63, 64, 65, 253, 254];
const INTEGERS: &[i64] = &[-1, -1, 0, 0, 1, 2, 101, 256, 512, 599, 65535, 65536, 2147483647, 2147483648, 4294967297];
const QUANTITIES: &[&str] =
    &["0", "-1", "-1Mi", "1m", "0.5", "1.5", "3", "1e3", "1Ki", "100Gi", "1n", "0.0001", "9Ei", "1GB", "one", ""];
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "cpu", "memory", "storage", "pods", "gpu", "nvidia.com/gpu", "hugepages-1Gi", "hugepages-x", "requests.cpu",
    "kubernetes.io/a", "requests.example.org/a", "app", "", "a b", "a/b/c", "Example.org/a",
];

/// A value in an object.
struct Place {
    at: Pointer,
    value: Value,
    kind: Type,
}

/// Drops the fields that the type does not have in its version.
pub fn prune(value: &mut Value, kind: Type) {
    match (kind.shape(), kind.item()) {
        (Shape::List, Some(item)) => value.items_mut().iter_mut().for_each(|each| prune(each, item)),
        (Shape::Struct, _) => value
            .make_map()
            .retain(|name, inner| kind.field(name).map(|field| prune(inner, field.value_type())).is_some()),
        _ => {}
    }
}

/// Changes one value of `object`. The result is often invalid, and sometimes only unusual.
pub fn slip(object: &mut Value, kind: Type, rng: &mut Rng) {
    let mut places = Vec::new();
    collect(Place { at: Pointer::default(), value: object.clone(), kind }, &mut places);
    let Some(place) = rng.choice(places.get(1..).unwrap_or_default()) else { return };
    let original = object.clone();
    if let Some(value) = place.at.find_mut(object) {
        *value = changed(place, &places, rng);
    }
    if SPARED.iter().map(|&at| Pointer::new(at)).any(|at| at.find(object) != at.find(&original)) {
        *object = original;
    }
}

fn collect(place: Place, places: &mut Vec<Place>) {
    let item = place.kind.item();
    let items = place.value.items().iter().enumerate().map(|(index, value)| (index.to_string(), value, item));
    let fields = place.value.entries().iter().map(|(key, value)| {
        (key.to_string(), value, item.or_else(|| place.kind.field(key).map(|field| field.value_type())))
    });
    let children: Vec<Place> = items
        .chain(fields)
        .filter_map(|(token, value, kind)| {
            Some(Place { at: place.at.clone().key(&token), value: value.clone(), kind: kind? })
        })
        .collect();
    places.push(place);
    children.into_iter().for_each(|child| collect(child, places));
}

fn changed(place: &Place, places: &[Place], rng: &mut Rng) -> Value {
    let mut value = place.value.clone();
    match (place.kind.shape(), rng.u8(..100)) {
        (_, 0..2) => return pick(rng, &[Value::from("text"), 1.into(), 1.5.into(), true.into(), map! {}]),
        (_, 2..6) => return Value::Null,
        (Shape::Struct, 6..8) => value.set("surplus", 1),
        (Shape::Struct | Shape::Map, 8..35) => {
            let key = rng.choice(value.entries()).map(|(key, _)| key.clone());
            value.remove(&key.unwrap_or_default());
        }
        (Shape::Struct | Shape::Map, _) => grow(&mut value, place.kind, 0, rng),
        (Shape::List, 6..65) => value.push(rng.choice(place.value.items()).cloned().unwrap_or_default()),
        (Shape::List, 65..85) => grow(&mut value, place.kind, 0, rng),
        (Shape::List, _) => return Vec::new().into(),
        (_, 6..25) => {
            // Copying the value of another field with the same name provokes duplicates and mismatches.
            let is_namesake = |other: &&Place| {
                other.at.tokens().next_back() == place.at.tokens().next_back() && other.value != place.value
            };
            let namesake = rng.choice(places.iter().filter(is_namesake).collect::<Vec<_>>());
            return namesake.map_or_else(|| arbitrary(place.kind, 0, rng), |other| other.value.clone());
        }
        _ => return arbitrary(place.kind, 0, rng),
    }
    value
}

/// Adds an item to a list, or sets a field of a map or struct.
fn grow(value: &mut Value, kind: Type, depth: usize, rng: &mut Rng) {
    match (kind.shape(), kind.item()) {
        (Shape::List, Some(item)) => value.push(arbitrary(item, depth + 1, rng)),
        (_, Some(item)) => value.set(pick(rng, KEYS), arbitrary(item, depth + 1, rng)),
        (_, None) => {
            if let Some(field) = rng.choice(kind.fields().collect::<Vec<_>>()) {
                value.set(field.name(), arbitrary(field.value_type(), depth + 1, rng));
            }
        }
    }
}

fn arbitrary(kind: Type, depth: usize, rng: &mut Rng) -> Value {
    match kind.shape() {
        Shape::Bool => rng.bool().into(),
        Shape::Int32 | Shape::Int64 | Shape::Float => pick(rng, INTEGERS).into(),
        Shape::IntOrString if rng.bool() => pick(rng, INTEGERS).into(),
        Shape::String | Shape::IntOrString if rng.u8(..8) == 0 => "n".repeat(pick(rng, LENGTHS)).into(),
        Shape::String | Shape::IntOrString | Shape::Bytes => pick(rng, STRINGS).into(),
        Shape::Quantity => pick(rng, QUANTITIES).into(),
        Shape::Time | Shape::MicroTime => "2024-05-01T12:00:00Z".into(),
        Shape::Any => map! {},
        shape @ (Shape::List | Shape::Map | Shape::Struct) => {
            let mut value = if shape == Shape::List {
                Vec::new().into()
            } else {
                map! {}
            };
            for _ in 0..rng.usize(..=3usize.saturating_sub(depth / 2)) {
                grow(&mut value, kind, depth, rng);
            }
            value
        }
    }
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}
