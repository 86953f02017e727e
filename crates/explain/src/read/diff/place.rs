//! Where in a pod's spec a diff's line is. `*` is an item whose position the diff does not tell.

use podfate_data::{Gvk, Pointer, Release, Version};
use podfate_schema::{Shape, Type};

use super::DEEPEST;

fn below(start: &str, tokens: &[String]) -> Pointer {
    tokens.iter().fold(Pointer::new(start), |pointer, token| pointer.key(token))
}

/// A way that starts at the spec, in words and as far as it is exact.
pub fn whole(tokens: &[String]) -> (String, Pointer) {
    let known = tokens.split(|token| token == "*").next().unwrap_or_default();
    (below("/spec", tokens).to_field_path(), below("/spec", known))
}

/// A unified diff shows only the last steps of a way. The schema tells which `hidden` steps can lead to them.
pub fn completed(shown: &[String], hidden: usize) -> (String, Pointer) {
    let pod = Type::of(&Gvk::new("v1", "Pod"), &Release::stock(Version::NEWEST));
    let mut ways: Vec<_> =
        pod.and_then(|pod| pod.field("spec")).map(|spec| (Vec::new(), spec.value_type())).into_iter().collect();
    for _ in 0..hidden.min(DEEPEST) {
        let steps = |(way, holder): &(Vec<String>, Type)| {
            let fields = holder.fields().map(|field| (field.name(), field.value_type()));
            let inner = fields.chain(holder.item().map(|item| ("*", item)));
            inner.map(|(name, inner)| ([&way[..], &[name.into()]].concat(), inner)).collect::<Vec<_>>()
        };
        ways = ways.iter().flat_map(steps).collect();
    }
    let step = |holder: Type, token: &String| match holder.shape() {
        Shape::Struct => holder.field(token).map(|field| field.value_type()),
        Shape::List if token != "*" => None,
        _ => holder.item(),
    };
    ways.retain(|(_, holder)| shown.iter().try_fold(*holder, step).is_some());
    // A map takes any key, so it counts only if no struct has the field.
    if ways.iter().any(|(_, holder)| holder.shape() != Shape::Map) {
        ways.retain(|(_, holder)| holder.shape() != Shape::Map);
    }
    let ways: Vec<Vec<String>> = ways.into_iter().map(|(way, _)| [&way[..], shown].concat()).collect();
    let in_container =
        |way: &[String]| way.first().filter(|list| list.ends_with("ontainers")).and(way.get(2..)).map(<[_]>::to_vec);
    let words = |tokens: &[String]| below("", tokens).to_field_path();
    match (&ways[..], ways.first().and_then(|way| in_container(way))) {
        ([only], _) => whole(only),
        (_, Some(inner)) if !inner.is_empty() && ways.iter().all(|way| in_container(way).as_ref() == Some(&inner)) => {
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
