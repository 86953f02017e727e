//! What the author of an unknown field probably meant.

use podfate_data::Version;

use super::place::Place;
use crate::types::Struct;
use crate::{Shape, Type, spelling};

/// How many levels up and down a field may be from where it was written.
const FARTHEST_MOVE: usize = 4;

/// A suggestion for the unknown field `key` of the struct `owner` at `parent`, and the right spelling if that is
/// certain.
pub(super) fn for_field(
    key: &str,
    owner: &Struct,
    parent: &Place,
    root: Option<Type>,
    version: Version,
) -> Option<(String, Option<&'static str>)> {
    if let Some(since) = added_in(key, owner, version) {
        return Some((format!("Kubernetes {since} adds this field; {version} does not have it"), None));
    }
    if let Some(last) = releases(key, owner).max() {
        return Some((format!("Kubernetes {last} was the last version with this field"), None));
    }
    let misspelt = spelling::nearest(key, owner.members_in(version).map(|member| member.name));
    match (misspelt, root.and_then(|root| right_place(key, parent, root))) {
        (Some(name), Some(place)) => Some((format!("did you mean `{name}`? `{key}` belongs under {place}"), None)),
        (Some(name), None) => Some((format!("did you mean `{name}`?"), Some(name))),
        (None, place) => place.map(|place| (format!("`{key}` belongs under {place}"), None)),
    }
}

/// The first version after `version` in which `owner` has the field `key`.
pub(super) fn added_in(key: &str, owner: &Struct, version: Version) -> Option<Version> {
    releases(key, owner).filter(|release| *release > version).min()
}

fn releases(key: &str, owner: &Struct) -> impl Iterator<Item = Version> {
    owner.members.iter().filter(move |member| member.name == key).flat_map(|member| member.versions.iter())
}

/// The nearest struct that has a field `key`, as a path.
fn right_place(key: &str, parent: &Place, root: Type) -> Option<String> {
    let mut ancestors = vec![(String::new(), root)];
    for member in parent.members() {
        let (path, owner) = ancestors.last()?;
        ancestors.push(descend(path, member.name, owner.field(member.name)?.value_type()));
    }
    let written_under = parent.members().last().map(|member| member.name);
    let mut frontier: Vec<(String, Type)> = Vec::new();
    for _ in 0..=FARTHEST_MOVE {
        let inner = frontier.iter().flat_map(|(path, owner)| {
            let fields = owner.fields().filter(|field| field.name() != "status");
            fields.map(move |field| descend(path, field.name(), field.value_type()))
        });
        let inner = inner.filter(|(_, inner)| inner.shape() == Shape::Struct);
        frontier = ancestors.pop().into_iter().chain(inner).collect();
        let holders = frontier.iter().filter(|(_, owner)| owner.field(key).is_some()).map(|(path, _)| path);
        // Prefer a parent of the same name, such as the container's `securityContext` for a field written in the pod's.
        if let Some(path) = holders.min_by_key(|path| !written_under.is_some_and(|name| path.ends_with(name))) {
            return Some(if path.is_empty() { "the top level".into() } else { format!("`{path}`") });
        }
    }
    None
}

fn descend(path: &str, name: &str, value_type: Type) -> (String, Type) {
    let dot = if path.is_empty() { "" } else { "." };
    match value_type.item() {
        Some(item) => (format!("{path}{dot}{name}[]"), item),
        None => (format!("{path}{dot}{name}"), value_type),
    }
}
