//! The rules and selectors of webhooks and policies (`Matches` and `MatchNamespaceSelector`,
//! apiserver/admission/plugin/webhook/predicates).

use podfate_cluster::{Lookup, NAMESPACE};
use podfate_data::{Pointer, Selector, SelectorError, Text, Value, map};

use crate::stage::{Notes, Operation, Request};

const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Whether a list of rules matches a request.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Match {
    /// No rule matches.
    No,
    /// A rule matches the request's own version.
    Exact,
    /// A rule matches this other version of the resource, to which kube-apiserver converts the object.
    Converted(Text),
}

/// A webhook's or a policy's `rules`.
pub struct Rules {
    rules: Vec<Rule>,
    is_equivalent: bool,
}

/// The fields of one rule, looked up once.
struct Rule {
    operations: Value,
    groups: Value,
    versions: Value,
    resources: Value,
    names: Value,
    scope: Text,
}

impl Rules {
    /// `is_equivalent` is `matchPolicy: Equivalent`.
    pub fn new(rules: &Value, is_equivalent: bool) -> Rules {
        let read = |rule: &Value| Rule {
            operations: rule["operations"].clone(),
            groups: rule["apiGroups"].clone(),
            versions: rule["apiVersions"].clone(),
            resources: rule["resources"].clone(),
            names: rule["resourceNames"].clone(),
            scope: rule["scope"].text(),
        };
        Rules { rules: rules.items().iter().map(read).collect(), is_equivalent }
    }

    /// Whether there is no rule.
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Whether some rule names the operation.
    pub(crate) fn are_for(&self, operation: Operation) -> bool {
        self.rules.iter().any(|rule| lists(&rule.operations, operation.name()))
    }

    /// Whether none of them needs the object converted.
    pub(crate) fn all_take_version_of(&self, request: &Request) -> bool {
        self.rules.iter().all(|rule| lists(&rule.versions, request.route().1))
    }

    /// How they match `request`.
    pub fn matches(&self, request: &Request) -> Match {
        let mut converted = None;
        for rule in self.rules.iter().filter(|rule| rule.is_for_some_version(request)) {
            if lists(&rule.versions, request.route().1) {
                return Match::Exact;
            }
            if self.is_equivalent && converted.is_none() {
                let mut served = request.cluster.served_versions(&request.resource.gvk.group_kind()).into_iter();
                converted = served.find(|version| lists(&rule.versions, version));
            }
        }
        converted.map_or(Match::No, Match::Converted)
    }
}

impl Rule {
    fn is_for_some_version(&self, request: &Request) -> bool {
        let resource = request.resource;
        let is_resource = |pattern: &str| {
            let rest = pattern.strip_prefix('*').or_else(|| pattern.strip_prefix(resource.plural.as_str()));
            let subresource = rest.and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') });
            subresource.is_some_and(|subresource| subresource == "*" || subresource == request.subresource())
        };
        lists(&self.groups, request.route().0)
            && lists(&self.operations, request.operation_name())
            && self.resources.strs().any(is_resource)
            && self.scope != if resource.namespaced { "Cluster" } else { "Namespaced" }
            && (self.names.is_empty() || self.names.strs().any(|name| name == request.name))
    }
}

/// Whether a list of names has `wanted` or `*`.
#[inline]
pub fn lists(patterns: &Value, wanted: &str) -> bool {
    patterns.items().iter().any(|pattern| pattern.str() == wanted || *pattern == "*")
}

/// A `namespaceSelector` and an `objectSelector`.
#[derive(Clone, Debug, Default)]
pub struct Selectors {
    namespace: Selector,
    object: Selector,
}

impl Selectors {
    /// The selectors in `holder`; or the place in it of one that is not valid.
    pub fn new(holder: &Value) -> Result<Selectors, (Pointer, SelectorError)> {
        let read = |field| Selector::from_value(&holder[field]).map_err(|error| (Pointer::default().key(field), error));
        Ok(Selectors { namespace: read("namespaceSelector")?, object: read("objectSelector")? })
    }

    /// Whether both select the request. The object selector may select the old object instead.
    pub fn select(&self, request: &Request, object: &Value, notes: &mut Notes) -> bool {
        let selected =
            |object: &Value| self.object.0.is_empty() || !object.is_null() && self.object.matches(object.labels());
        (selected(object) || request.old.is_some_and(selected)) && self.select_namespace(request, object, notes)
    }

    fn select_namespace(&self, request: &Request, object: &Value, notes: &mut Notes) -> bool {
        if self.namespace.0.is_empty() {
            return true;
        }
        if request.is("", "Namespace") {
            let object = request.old.filter(|_| object.is_null()).unwrap_or(object);
            return self.namespace.matches(object.labels());
        }
        if self.namespace.0.iter().all(|requirement| requirement.key == NAME_LABEL) {
            let name = Some(request.namespace.as_str());
            return request.namespace.is_empty()
                || self.namespace.0.iter().all(|requirement| requirement.accepts(name));
        }
        request.namespace.is_empty() || self.namespace.matches(namespace_of(request, notes).labels())
    }
}

/// The request's Namespace, or null for a cluster-scoped object. One that was not given is assumed to have no labels.
pub fn namespace_of(request: &Request, notes: &mut Notes) -> Value {
    let name = &request.namespace;
    if name.is_empty() {
        return Value::Null;
    }
    match request.cluster.get(&NAMESPACE, "", name) {
        Lookup::Present(namespace) => return namespace,
        Lookup::Unknown => {
            notes.assume(podfate_cluster::key(&NAMESPACE, "", name), format!("Namespace {name} exists, with no labels"))
        }
        Lookup::Absent => {}
    }
    let metadata = map! { "name" => name, "labels" => map! { NAME_LABEL => name } };
    map! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => metadata }
}
