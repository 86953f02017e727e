//! Finds whether a pod spec uses any of many fields, in one walk along the routes that they share.

use podfate_data::{Value, pod};

/// The routes of up to 64 features, as a tree. A set of features has a bit for each, by its position.
#[derive(Default)]
pub struct Usage {
    /// The features with a route that ends here.
    ending: u64,
    /// Those with a route that ends here or below.
    passing: u64,
    steps: Vec<(&'static str, Usage)>,
}

impl Usage {
    /// A route that starts with `@` is relative to each container.
    pub fn new(features: impl Iterator<Item = &'static [&'static str]>) -> Usage {
        let mut root = Usage::default();
        for (position, routes) in features.enumerate() {
            for route in routes {
                match route.strip_prefix('@') {
                    Some(inside) => root.add(["@"].into_iter().chain(inside.split('.')), 1 << position),
                    None => root.add(route.split('.'), 1 << position),
                }
            }
        }
        root
    }

    fn add(&mut self, mut route: impl Iterator<Item = &'static str>, feature: u64) {
        self.passing |= feature;
        let Some(step) = route.next() else { return self.ending |= feature };
        let position = self.steps.iter().position(|(known, _)| *known == step).unwrap_or_else(|| {
            self.steps.push((step, Usage::default()));
            self.steps.len() - 1
        });
        self.steps[position].1.add(route, feature);
    }

    /// Whether a field of one of `features` is present in `value`.
    pub fn has_any(&self, value: &Value, features: u64) -> bool {
        let mut found = self.ending & features != 0;
        for (step, below) in self.steps.iter().filter(|(_, below)| below.passing & features != 0) {
            let holds = |inner: &Value| !inner.is_null() && below.has_any(inner, features);
            found |= match *step {
                "*" => value.items().iter().any(holds),
                "@" => pod::containers(value).any(|container| holds(container.fields)),
                "projected" if pod::is_token_source(&value["projected"]) => false,
                key => value.get(key).is_some_and(holds),
            };
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_present_field_of_a_wanted_feature_counts() {
        let features: [&[&str]; 3] = [&["volumes.*.a.b"], &["os", "volumes.*.a.c"], &["@env.*.d"]];
        let usage = Usage::new(features.into_iter());
        let used = |spec: &str| [1, 2, 4].map(|feature| usage.has_any(&Value::from_json(spec).unwrap(), feature));
        assert_eq!(used(r#"{"volumes":[{},{"a":{"c":0,"b":null}}]}"#), [false, true, false]);
        assert_eq!(used(r#"{"volumes":[{"a":{"b":1}}],"initContainers":[{"env":[{"d":1}]}]}"#), [true, false, true]);
        assert_eq!(used(r#"{"env":[{"d":1}],"volumes":[{"a":{}}]}"#), [false; 3]);
    }
}
