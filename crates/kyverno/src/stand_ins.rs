//! What a test gives in the place of a cluster (`makePolicyContext`, cmd/cli/kubectl-kyverno/processor).

use podfate_data::{GroupKind, Gvk, Resource, Text, Value, map};

use crate::halt::Budget;
use crate::request::{Request, Requester, Surroundings};

/// The values for one rule of one policy.
#[derive(Clone, Debug, Default)]
pub struct RuleValues {
    /// The policy's name.
    pub policy: Text,
    /// The rule's name. Its autogen rules get the values too.
    pub rule: Text,
    /// A map from a variable's dotted name to its value.
    pub values: Value,
    /// A map from a variable's dotted name to a list. As in Kyverno's CLI, every element gets the first value.
    pub foreach_values: Value,
}

/// The surroundings of one resource in a test. The default is a creation by nobody, with no values.
///
/// A context entry that reads the cluster, a registry or a URL is left to the values, unless `objects` answer it.
#[derive(Clone, Debug, Default)]
pub struct StandIns {
    /// A map from a variable's dotted name to its value: the global values with the resource's own laid over them.
    /// `request.operation` chooses the operation, and `request.object.*` and `request.oldObject.*` change the objects.
    pub values: Value,
    /// The values for single rules.
    pub rules: Vec<RuleValues>,
    /// The stored object of an update; the resource itself if this is null.
    pub old: Value,
    /// Who sends the request. Without anybody, `match` ignores subjects and roles.
    pub requester: Option<Requester>,
    /// The resource's Namespace, of which the labels matter most; may be null.
    pub namespace: Value,
    /// The kind and the subresource that rules match, if the resource is a subresource's, such as a Scale.
    pub subresource: Option<(Gvk, Text)>,
    /// The cluster's objects, for the parameters of CEL rules and for context entries.
    pub objects: Vec<Value>,
}

impl StandIns {
    /// The request about `resource`, which is judged as written, with no defaults.
    pub fn request(&self, resource: &Value) -> Request<'_> {
        let operation = self.values["request.operation"].as_str().filter(|name| matches!(*name, "UPDATE" | "DELETE"));
        let operation = operation.unwrap_or("CREATE");
        let mut request = map! { "namespace" => resource.namespace(), "operation" => operation };
        if operation != "DELETE" {
            request.set("object", resource);
        }
        if operation != "CREATE" {
            request.set("oldObject", if self.old.is_null() { resource } else { &self.old });
        }
        let mut variables = map! { "request" => request };
        if let Some(requester) = &self.requester {
            requester.add_to(&mut variables);
        }
        self.values.entries().iter().for_each(|(name, value)| add(&mut variables, name, value));
        let object = |field: &str, is_absent: bool| {
            if is_absent { Value::Null } else { variables["request"][field].clone() }
        };
        let (gvk, subresource) = self.subresource.clone().unwrap_or_else(|| (Gvk::of(resource), Text::default()));
        Request {
            object: object("object", operation == "DELETE"),
            old: object("oldObject", operation == "CREATE"),
            entering: resource.clone(),
            operation: operation.into(),
            gvk,
            subresource,
            requester: self.requester.clone(),
            variables,
            default_registry: "docker.io".into(),
            surroundings: self,
            budget: Budget::default(),
        }
    }
}

impl Surroundings for StandIns {
    fn namespace(&self) -> Value {
        self.namespace.clone()
    }

    fn objects(&self, kind: &GroupKind, namespace: &str, name: &str) -> Result<Vec<Value>, String> {
        let is_wanted = |object: &&Value| {
            Gvk::of(object).group_kind() == *kind
                && (namespace.is_empty() || ["", namespace].contains(&object.namespace()))
                && ["", object.name()].contains(&name)
        };
        Ok(self.objects.iter().filter(is_wanted).cloned().collect())
    }

    fn resource(&self, group: &str, plural: &str) -> Option<Resource> {
        let stock = podfate_cluster::Builder::new(Default::default(), &[]).build();
        let mut given = self.objects.iter().map(|object| stock.resource_of(object));
        given.find(|resource| resource.gvk.group == group && resource.plural == plural)
    }

    fn add_rule_values(&self, policy: &str, rule: &str, variables: &mut Value) {
        let names = ["", "autogen-", "autogen-cronjob-"].map(|prefix| rule.strip_prefix(prefix));
        if let Some(own) = self.rules.iter().find(|own| own.policy == policy && names.contains(&Some(&own.rule))) {
            own.values.entries().iter().for_each(|(name, value)| add(variables, name, value));
            own.foreach_values.entries().iter().for_each(|(name, values)| add(variables, name, &values[0]));
        }
    }
}

/// Sets a variable such as `request.object.metadata.labels."a.io/b"`. A map is merged into the one that is there.
fn add(variables: &mut Value, dotted: &str, value: &Value) {
    let mut is_quoted = false;
    let steps = dotted.split(|c| {
        is_quoted ^= c == '"';
        c == '.' && !is_quoted
    });
    let steps = steps.take(podfate_yaml::MAX_DEPTH);
    merge(steps.fold(variables, |holder, step| holder.entry(step.trim_matches('"'))), value);
}

fn merge(place: &mut Value, value: &Value) {
    match (&place, value) {
        (Value::Map(_), Value::Map(_)) => {
            value.entries().iter().for_each(|(key, inner)| merge(place.entry(key), inner))
        }
        _ => *place = value.clone(),
    }
}
