//! A question to RBAC, and whether a role's rules answer it with yes.

use std::fmt;

use podfate_data::Value;

/// Something that a user wants to do. Fields that do not apply stay empty.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Access<'a> {
    /// Such as `create` or `use`; for a path, the HTTP method in lower case.
    pub verb: &'a str,
    /// The API group.
    pub group: &'a str,
    /// The resource's plural name.
    pub resource: &'a str,
    /// Such as `status`.
    pub subresource: &'a str,
    /// Empty at the cluster scope.
    pub namespace: &'a str,
    /// The object's name.
    pub name: &'a str,
    /// A URL path that is no resource, such as `/healthz`. With it, only the verb counts.
    pub path: Option<&'a str>,
}

impl Access<'_> {
    pub(crate) fn is_allowed_by(&self, rules: &Value) -> bool {
        rules.items().iter().any(|rule| {
            lists(&rule["verbs"], self.verb)
                && match self.path {
                    Some(path) => rule["nonResourceURLs"].strs().any(|pattern| covers_path(pattern, path)),
                    None => self.is_resource_of(rule),
                }
        })
    }

    fn is_resource_of(&self, rule: &Value) -> bool {
        let names = &rule["resourceNames"];
        let covers = |pattern: &str| match pattern.split_once('/') {
            None => pattern == "*" || pattern == self.resource && self.subresource.is_empty(),
            Some((resource, subresource)) => {
                !subresource.is_empty() && subresource == self.subresource && [self.resource, "*"].contains(&resource)
            }
        };
        lists(&rule["apiGroups"], self.group)
            && rule["resources"].strs().any(covers)
            && (names.is_empty() || names.strs().any(|name| name == self.name))
    }
}

fn lists(patterns: &Value, word: &str) -> bool {
    patterns.strs().any(|pattern| pattern == "*" || pattern == word)
}

fn covers_path(pattern: &str, path: &str) -> bool {
    pattern == path || pattern.ends_with('*') && path.starts_with(pattern.trim_end_matches('*'))
}

/// `update deployments.apps/scale web in namespace shop`.
impl fmt::Display for Access<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.verb, self.path.unwrap_or(self.resource))?;
        let parts = [(".", self.group), ("/", self.subresource), (" ", self.name), (" in namespace ", self.namespace)];
        let mut given = parts.into_iter().filter(|(_, part)| !part.is_empty());
        given.try_for_each(|(lead, part)| write!(formatter, "{lead}{part}"))
    }
}
