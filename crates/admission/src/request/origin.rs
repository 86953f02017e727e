//! Who set a field.

use podfate_cluster::follow_back;
use podfate_data::{Pointer, Text, Value};

use super::trace::{Author, Step};

/// The policy or webhook that last set the field at `path`, or added the list item that it lies in.
pub fn introduced_by(path: &Pointer, steps: &[Step]) -> Option<Text> {
    let first = steps.iter().position(|step| step.author == Author::Extension)?;
    let mut path = path.clone();
    for step in steps[first..].iter().rev() {
        let earlier = follow_back(&path, &step.after, &step.before);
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
    use podfate_cluster::trace_back;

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
