//! Where a field came from.

use podfate_data::{Pointer, Text, Value};

use super::trace::{Author, Step};

/// The place in `earlier` of the field at `path` in `later`.
///
/// Injection shifts indices, so list items go by name. An item that `earlier` lacks maps to its list.
pub(crate) fn trace_back(path: &Pointer, later: &Value, earlier: &Value) -> Pointer {
    follow(path, later, earlier).unwrap_or_else(|list| list)
}

fn follow(path: &Pointer, mut later: &Value, mut earlier: &Value) -> Result<Pointer, Pointer> {
    let mut result = Pointer::default();
    for token in path.tokens() {
        let item = token.parse::<usize>().ok().and_then(|index| Some((index, later.as_list()?.get(index)?)));
        if let Some((index, item)) = item {
            let Some(former) = position(item, index, earlier.items()) else { return Err(result) };
            (result, later, earlier) = (result.index(former), item, &earlier[former]);
        } else {
            (result, later, earlier) = (result.key(&token), &later[&*token], &earlier[&*token]);
        }
    }
    Ok(result)
}

fn position(item: &Value, index: usize, earlier: &[Value]) -> Option<usize> {
    let named = !item["name"].is_empty();
    let same = |former: &Value| if named { former["name"] == item["name"] } else { former == item };
    let in_place = earlier.get(index);
    let moved = || earlier.iter().position(same);
    in_place.filter(|former| same(former)).map(|_| index).or_else(moved).or(in_place.filter(|_| !named).map(|_| index))
}

/// The policy or webhook that last set the field at `path`, or added the list item that it lies in.
pub(crate) fn introduced_by(path: &Pointer, steps: &[Step]) -> Option<Text> {
    let first = steps.iter().position(|step| step.author == Author::Extension)?;
    let mut path = path.clone();
    for step in steps[first..].iter().rev() {
        let earlier = follow(&path, &step.after, &step.before);
        let touched =
            earlier.as_ref().map_or(true, |earlier| match (earlier.find(&step.before), path.find(&step.after)) {
                // A change somewhere inside a map or list does not make the whole of it the actor's.
                (Some(Value::Map(_) | Value::List(_)), Some(_)) => false,
                (before, after) => before != after,
            });
        if touched && step.author == Author::Extension {
            return Some(step.actor.clone());
        }
        path = earlier.ok()?;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::object;

    #[test]
    fn paths_follow_names_past_an_injected_container() {
        let before = object("containers: [{name: app, image: a}]");
        let after = object("containers: [{name: proxy}, {name: app, image: b}]");
        let back = |path: &str| trace_back(&path.into(), &after, &before).to_string();
        assert_eq!(back("/containers/1/securityContext/runAsUser"), "/containers/0/securityContext/runAsUser");
        assert_eq!(back("/containers/0/resources"), "/containers");

        let steps =
            [Step { actor: "mesh".into(), author: Author::Extension, before: before.clone(), after: after.clone() }];
        let blamed = |path: &str| introduced_by(&path.into(), &steps).is_some();
        assert!(blamed("/containers/0/resources") && blamed("/containers/1/image"));
        assert!(!blamed("/containers/1/resources") && !blamed("/containers/1") && !blamed(""));
    }
}
