//! A policy for pods, extended to their controllers (pkg/cel/autogen). Kyverno rewrites its expressions as text.

use podfate_admission::matching::lists;
use podfate_admission::stage::Request;
use podfate_data::Value;

use super::program::is_mutating;

/// Where a controller keeps its pods' template.
#[derive(Clone, Copy)]
pub(super) enum Template {
    InSpec,
    InJobTemplate,
}

/// A group, a resource, and where its template is.
type Controller = (&'static str, &'static str, Template);

const CONTROLLERS: [Controller; 6] = [
    ("apps", "daemonsets", Template::InSpec),
    ("apps", "deployments", Template::InSpec),
    ("apps", "replicasets", Template::InSpec),
    ("apps", "statefulsets", Template::InSpec),
    ("batch", "jobs", Template::InSpec),
    ("batch", "cronjobs", Template::InJobTemplate),
];

fn extended(spec: &Value) -> impl Iterator<Item = &'static Controller> {
    let listed = &spec["autogen"]["podControllers"]["controllers"];
    CONTROLLERS.iter().filter(|(_, plural, _)| listed.is_null() || listed.strs().any(|name| name == *plural))
}

/// The resource rules that autogen adds to the policy with this `spec`.
pub(super) fn rules(spec: &Value) -> Vec<Value> {
    let Some(for_pods) = only_rule_for_pods(&spec["matchConstraints"]) else { return Vec::new() };
    let rule = |(group, plural, _): &Controller| {
        let mut rule = for_pods.clone();
        rule.set("apiGroups", Value::from_iter([*group]));
        rule.set("resources", Value::from_iter([*plural]));
        rule
    };
    extended(spec).map(rule).collect()
}

impl Template {
    pub(super) const ALL: [Template; 2] = [Template::InSpec, Template::InJobTemplate];

    /// The template of the request's object, if autogen extends the policy with this `spec` to it.
    pub(super) fn of(spec: &Value, request: &Request) -> Option<Template> {
        let is_it =
            |(group, plural, _): &&Controller| request.route() == (group, "v1") && request.resource.plural == *plural;
        let (.., template) = extended(spec).find(is_it)?;
        let rule = only_rule_for_pods(&spec["matchConstraints"])?;
        (request.subresource().is_empty() && lists(&rule["operations"], request.operation_name())).then_some(*template)
    }

    fn path(self) -> &'static str {
        match self {
            Template::InSpec => "spec.template",
            Template::InJobTemplate => "spec.jobTemplate.spec.template",
        }
    }

    /// The policy for controllers. Every field keeps its place.
    pub(super) fn rewrite(self, policy: &Value) -> Value {
        let mut policy = policy.clone();
        let is_mutating = is_mutating(&policy);
        let spec = policy.entry("spec");
        if !is_mutating {
            rewrite_strings(spec, &|text| self.moved(text, ["object", "oldObject"], &["spec", "metadata"]));
            return policy;
        }
        // A MutatingPolicy's variables and JSON patches stay as they are.
        let moved =
            |text: &str| self.moved(text, ["object", "Object"], &["spec", "metadata.labels", "metadata.annotations"]);
        spec.items_of_mut("matchConditions").iter_mut().for_each(|condition| rewrite_strings(condition, &moved));
        let patches = spec.items_of_mut("mutations").iter_mut().filter_map(|one| one.get_mut("applyConfiguration"));
        patches.for_each(|patch| rewrite_strings(patch, &|text| self.wrapped(moved(text))));
        policy
    }

    fn moved(self, text: &str, roots: [&str; 2], fields: &[&str]) -> String {
        let names = fields.iter().flat_map(|field| roots.map(|root| (root, field)));
        names.fold(text.to_owned(), |text, (root, field)| {
            text.replace(&format!("{root}.{field}"), &format!("{root}.{}.{field}", self.path()))
        })
    }

    /// An apply configuration that starts with `Object{`, with the fields of that moved into the template.
    fn wrapped(self, expression: String) -> String {
        let Some(fields) = expression.trim().strip_prefix("Object{") else { return expression };
        let mut depth = 1_usize;
        let end = fields.find(|c| {
            depth = depth + usize::from(c == '{') - usize::from(c == '}');
            depth == 0
        });
        let Some((inner, rest)) = end.filter(|end| *end > 0).map(|end| fields.split_at(end)) else { return expression };
        let (mut name, mut opening, mut closing) = ("Object".to_owned(), "Object{".to_owned(), String::new());
        for step in self.path().split('.') {
            name = format!("{name}.{step}");
            opening = format!("{opening}{step}: {name}{{");
            closing.push('}');
        }
        [&opening, inner, &closing, rest].concat()
    }
}

fn rewrite_strings(value: &mut Value, rewrite: &dyn Fn(&str) -> String) {
    match value {
        Value::Str(text) => *value = rewrite(text).into(),
        Value::List(_) => value.items_mut().iter_mut().for_each(|item| rewrite_strings(item, rewrite)),
        Value::Map(_) => value.make_map().iter_mut().for_each(|(_, field)| rewrite_strings(field, rewrite)),
        _ => {}
    }
}

/// A selector, an exclusion, a name or another resource turns autogen off.
fn only_rule_for_pods(constraints: &Value) -> Option<&Value> {
    let [rule] = constraints["resourceRules"].items() else { return None };
    let selects = |field: &str| constraints[field].entries().iter().any(|(_, terms)| !terms.is_empty());
    let is_plain = [("apiGroups", ""), ("apiVersions", "v1"), ("resources", "pods")]
        .into_iter()
        .all(|(field, only)| rule[field].strs().eq([only]));
    let is_narrowed = selects("namespaceSelector")
        || selects("objectSelector")
        || !constraints["excludeResourceRules"].is_empty()
        || !rule["resourceNames"].is_empty();
    (is_plain && !is_narrowed).then_some(rule)
}
