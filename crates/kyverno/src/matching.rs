//! `match` and `exclude` (`MatchesResourceDescription`, pkg/engine/utils/match.go).

use podfate_data::{Gvk, Requirement, Text, Value};
use podfate_jmespath::wildcard_matches;

use crate::halt::{Evaluated, Halt};
use crate::request::{Request, Requester};

/// An entry of `kinds`, such as `apps/v1/Deployment/scale`. Each part may have wildcards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KindSelector {
    /// The API group.
    pub group: Text,
    /// The API version.
    pub version: Text,
    /// The kind.
    pub kind: Text,
    /// The subresource; empty for the resource itself.
    pub subresource: Text,
}

impl KindSelector {
    /// Splits `written` (`ParseKindSelector`, pkg/utils/kube/kind.go). One that is malformed selects nothing.
    pub fn new(written: &str) -> KindSelector {
        let is_version = |part: &str| {
            let digits = |text: &str| text.len() == 1 && text.starts_with(|c: char| c.is_ascii_digit());
            let Some(rest) = part.strip_prefix('v') else { return part == "*" };
            rest.split_once("alpha").or(rest.split_once("beta")).map_or(digits(rest), |(a, b)| digits(a) && digits(b))
        };
        let (start, last) = written.rsplit_once('/').map_or((None, written), |(start, last)| (Some(start), last));
        let parts: Vec<_> = start.into_iter().flat_map(|start| start.split('/')).chain(last.split('.')).collect();
        let [group, version, kind, subresource] = match parts[..] {
            [kind] => ["*", "*", kind, ""],
            ["*", subresource] if !subresource.contains(char::is_uppercase) => ["*", "*", "*", subresource],
            [version, kind] if is_version(version) => ["*", version, kind, ""],
            [kind, subresource] => ["*", "*", kind, subresource],
            [version, kind, subresource] if is_version(version) => ["*", version, kind, subresource],
            [group, version, kind] => [group, version, kind, ""],
            [group, version, kind, subresource] => [group, version, kind, subresource],
            _ => [""; 4],
        }
        .map(Text::from);
        KindSelector { group, version, kind, subresource }
    }

    /// Whether it selects `subresource` of `gvk`.
    pub fn selects(&self, gvk: &Gvk, subresource: &str) -> bool {
        self.selects_kind(gvk) && wildcard_matches(&self.subresource, subresource)
    }

    fn selects_kind(&self, gvk: &Gvk) -> bool {
        let fits = |pattern: &Text, part: &Text| pattern == "*" || pattern == part || wildcard_matches(pattern, part);
        fits(&self.kind, &gvk.kind) && fits(&self.version, &gvk.version) && fits(&self.group, &gvk.group)
    }
}

/// The requests that a rule is for.
pub(crate) struct Scope {
    /// The namespace of a Policy; empty for a ClusterPolicy.
    namespace: Text,
    matched: Filters,
    excluded: Filters,
}

impl Scope {
    pub fn new(policy: &Value, rule: &Value) -> Scope {
        let namespace = match policy.namespace() {
            _ if policy["kind"] != "Policy" => "",
            "" => "default",
            own => own,
        };
        Scope {
            namespace: namespace.into(),
            matched: Filters::new(&rule["match"], Purpose::Match),
            excluded: Filters::new(&rule["exclude"], Purpose::Exclude),
        }
    }

    pub fn kinds(&self) -> impl Iterator<Item = &KindSelector> {
        self.matched.each.iter().flat_map(|filter| &filter.kinds)
    }

    pub fn selects(&self, request: &Request) -> Evaluated<bool> {
        Ok((self.namespace.is_empty() || self.namespace == request.subject().namespace())
            && self.matched.select(request)?
            && !self.excluded.select(request)?)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Match,
    Exclude,
    Exception,
}

/// A `match` or an `exclude`. An empty one selects nothing.
pub(crate) struct Filters {
    each: Vec<Filter>,
    needs_all: bool,
}

struct Filter {
    kinds: Vec<KindSelector>,
    /// The fields of `resources` other than `kinds`, where they are set.
    tests: Vec<(Text, Value)>,
    /// Those of `subjects`, `roles` and `clusterRoles` that are set.
    users: Vec<(Text, Value)>,
    purpose: Purpose,
}

impl Filters {
    pub fn of_exception(written: &Value) -> Filters {
        Filters::new(written, Purpose::Exception)
    }

    fn new(written: &Value, purpose: Purpose) -> Filters {
        let (filters, needs_all) = match (written["any"].items(), written["all"].items()) {
            ([], []) if purpose != Purpose::Exception => (std::slice::from_ref(written), false),
            ([], all) => (all, !all.is_empty()),
            (any, _) => (any, false),
        };
        Filters { each: filters.iter().map(|filter| Filter::new(filter, purpose)).collect(), needs_all }
    }

    pub fn select(&self, request: &Request) -> Evaluated<bool> {
        let mut result = Ok(self.needs_all);
        for filter in &self.each {
            match filter.selects(request) {
                Ok(selects) if selects != self.needs_all => return Ok(selects),
                Ok(_) => {}
                unknown => result = unknown,
            }
        }
        result
    }
}

impl Filter {
    fn new(written: &Value, purpose: Purpose) -> Filter {
        let set = |holder: &Value, names: &[&str]| {
            let is_set = |value: &Value| !value.is_empty() || value.as_map().is_some();
            holder.entries().iter().filter(|(name, value)| names.contains(&&**name) && is_set(value)).cloned().collect()
        };
        let tests = ["annotations", "name", "names", "namespaces", "namespaceSelector", "operations", "selector"];
        Filter {
            kinds: written["resources"]["kinds"].strs().map(KindSelector::new).collect(),
            tests: set(&written["resources"], &tests),
            users: set(written, &["subjects", "roles", "clusterRoles"]),
            purpose,
        }
    }

    fn selects(&self, request: &Request) -> Evaluated<bool> {
        // A test that names no user cannot fail a `match` on its account.
        let users = if request.requester.is_none() && self.purpose == Purpose::Match { &[] } else { &self.users[..] };
        // A rule for pods sees their ephemeral containers too.
        let is_debugging = request.subresource == "ephemeralcontainers" && request.gvk.is("", "Pod");
        let is_kind = |kind: &KindSelector| {
            kind.selects(&request.gvk, &request.subresource) || is_debugging && kind.selects_kind(&request.gvk)
        };
        let is_empty = self.kinds.is_empty() && self.tests.is_empty() && users.is_empty();
        if is_empty
            || !self.kinds.is_empty() && !self.kinds.iter().any(is_kind)
            || !self.tests.iter().all(|(field, wanted)| self.passes(field, wanted, request))
        {
            return Ok(false);
        }
        let Some(requester) = &request.requester else { return Ok(users.is_empty()) };
        let failed = || users.iter().filter(|(field, wanted)| !is_among(requester, field, wanted));
        // An exclusion or exception that is not shown to hold does not. A match that may hold leaves the result open.
        let is_open = requester.may_have_more && self.purpose == Purpose::Match;
        match failed().next() {
            Some(_) if is_open && failed().all(|(field, _)| field != "subjects") => {
                Err(Halt::Unknown("it matches by role, and the cluster's bindings were not given".into()))
            }
            failure => Ok(failure.is_none()),
        }
    }

    fn passes(&self, field: &str, wanted: &Value, request: &Request) -> bool {
        let object = request.subject();
        let is_namespace = || object["kind"] == "Namespace";
        let name = || if object.name().is_empty() { object["metadata"]["generateName"].str() } else { object.name() };
        match field {
            "operations" => self.purpose == Purpose::Exception || wanted.strs().any(|own| own == request.operation),
            "name" => wildcard_matches(wanted.str(), name()),
            "names" => any_fits(wanted, name()),
            "namespaces" => any_fits(wanted, if is_namespace() { object.name() } else { object.namespace() }),
            "annotations" => has_all(wanted, object.annotations()),
            "selector" => selects_labels(wanted, object.labels()),
            _ if is_namespace() => self.purpose == Purpose::Exception,
            _ => selects_labels(wanted, request.surroundings.namespace().labels()),
        }
    }
}

pub(crate) fn any_fits(patterns: &Value, text: &str) -> bool {
    patterns.strs().any(|pattern| wildcard_matches(pattern, text))
}

/// Keys and values may have wildcards.
fn has_all(wanted: &Value, tags: &Value) -> bool {
    wanted.entries().iter().all(|(key, value)| {
        let value = if value.as_str().is_some() { value.text() } else { value.to_string().into() };
        tags.entries().iter().any(|(name, own)| wildcard_matches(key, name) && wildcard_matches(&value, own.str()))
    })
}

/// A label selector, with wildcards in `matchLabels`.
pub(crate) fn selects_labels(selector: &Value, labels: &Value) -> bool {
    let holds = |expression| Requirement::from_expression(expression).is_ok_and(|own| own.matches(labels));
    has_all(&selector["matchLabels"], labels) && selector["matchExpressions"].items().iter().all(holds)
}

fn is_among(requester: &Requester, field: &str, wanted: &Value) -> bool {
    let has_one = |roles: &[Text]| wanted.strs().any(|role| roles.iter().any(|own| own == role));
    let user = requester.user["username"].str();
    let is_subject = |subject: &Value| {
        let name = subject["name"].str();
        match subject["kind"].str() {
            "User" => wildcard_matches(name, user),
            "Group" => requester.user["groups"].strs().any(|group| wildcard_matches(name, group)),
            "ServiceAccount" => {
                wildcard_matches(&format!("system:serviceaccount:{}:{name}", subject["namespace"].str()), user)
            }
            _ => false,
        }
    };
    match field {
        "roles" => has_one(&requester.roles),
        "clusterRoles" => has_one(&requester.cluster_roles),
        _ => wanted.items().iter().any(is_subject),
    }
}
