//! The path in a pod's spec of a diff's line. `*` is a list item whose index the diff does not show.

use podfate_data::{Gvk, Pointer, ServerVersion, Version};
use podfate_schema::{Shape, Type};

use super::DEEPEST;

fn below(start: &str, tokens: &[String]) -> Pointer {
    tokens.iter().fold(Pointer::new(start), |pointer, token| pointer.key(token))
}

/// A path from the spec, as text and as a pointer up to its first `*`.
pub fn whole(tokens: &[String]) -> (String, Pointer) {
    let known = tokens.split(|token| token == "*").next().unwrap_or_default();
    (below("/spec", tokens).to_field_path(), below("/spec", known))
}

/// A unified diff shows only the end of a path. The Pod schema tells which `omitted` steps can come before it.
pub fn completed(shown: &[String], omitted: usize) -> (String, Pointer) {
    let pod = Type::of(&Gvk::new("v1", "Pod"), &ServerVersion::stock(Version::NEWEST));
    let mut paths: Vec<_> =
        pod.and_then(|pod| pod.field("spec")).map(|spec| (Vec::new(), spec.value_type())).into_iter().collect();
    for _ in 0..omitted.min(DEEPEST) {
        let steps = |(path, holder): &(Vec<String>, Type)| {
            let fields = holder.fields().map(|field| (field.name(), field.value_type()));
            let inner = fields.chain(holder.item().map(|item| ("*", item)));
            inner.map(|(name, inner)| ([&path[..], &[name.into()]].concat(), inner)).collect::<Vec<_>>()
        };
        paths = paths.iter().flat_map(steps).collect();
    }
    let step = |holder: Type, token: &String| match holder.shape() {
        Shape::Struct => holder.field(token).map(|field| field.value_type()),
        Shape::List if token != "*" => None,
        _ => holder.item(),
    };
    paths.retain(|(_, holder)| shown.iter().try_fold(*holder, step).is_some());
    // A map takes any key, so it counts only if no struct has the field.
    if paths.iter().any(|(_, holder)| holder.shape() != Shape::Map) {
        paths.retain(|(_, holder)| holder.shape() != Shape::Map);
    }
    let paths: Vec<Vec<String>> = paths.into_iter().map(|(path, _)| [&path[..], shown].concat()).collect();
    let in_container =
        |path: &[String]| path.first().filter(|list| list.ends_with("ontainers")).and(path.get(2..)).map(<[_]>::to_vec);
    let words = |tokens: &[String]| below("", tokens).to_field_path();
    match (&paths[..], paths.first().and_then(|path| in_container(path))) {
        ([only], _) => whole(only),
        (_, Some(inner))
            if !inner.is_empty() && paths.iter().all(|path| in_container(path).as_ref() == Some(&inner)) =>
        {
            (format!("a container's {}", words(&inner)), Pointer::default())
        }
        _ if shown == ["*"] => ("an item of a list".into(), Pointer::default()),
        _ => (words(shown), Pointer::default()),
    }
}

/// `dnsPolicy` for `DNSPolicy`. The key of a map stays as it is.
pub fn json_name(go: &str) -> String {
    let capitals = go.bytes().take_while(u8::is_ascii_uppercase).count();
    let (head, tail) = go.split_at(if capitals > 1 && capitals < go.len() { capitals - 1 } else { capitals });
    head.to_lowercase() + tail
}
