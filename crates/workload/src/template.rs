//! The pods of a custom resource's templates.

use podfate_data::{GroupKind, Pointer, Value};
use podfate_finding::{Finding, Id};

use crate::child::{Child, Idle, pod_of};
use crate::controller::{Context, Controller, Reconciled};

/// Where a kind keeps its pod templates, as the user says in `podfate.toml`.
#[derive(Clone, Debug)]
pub struct TemplateRule {
    /// The kind.
    pub kind: GroupKind,
    /// JSON pointers to the templates, in which `*` stands for every key or item.
    pub paths: Vec<String>,
    /// The user that creates the pods.
    pub creator: String,
}

impl Controller for TemplateRule {
    fn reconcile(&self, _: &Context, workload: &Value, _: Option<&Value>) -> Reconciled {
        let count = |holder: &Value| holder["replicas"].as_int().or(holder["parallelism"].as_int()).unwrap_or(1);
        let children = self.paths.iter().flat_map(|path| pods(workload, path, &self.creator, count));
        // The rule does not say that the pods need each other, so a shortfall is only a warning.
        let children = Vec::from_iter(children.map(|child| Child { min_available: Some(1), ..child }));
        let note = |_| {
            let kind = &self.kind.kind;
            let message = format!("the pod is approximate: it is the {kind}'s template, to which its operator adds");
            Finding::note(Id::PodApproximate, message)
        };
        Reconciled { findings: Vec::from_iter(children.first().map(note)), ..children.into() }
    }
}

/// The pods of each template that `pattern` matches, created by the user `creator`. `count` reads their number from the
/// template's parent.
pub fn pods(workload: &Value, pattern: &str, creator: &str, count: impl Fn(&Value) -> i64) -> Vec<Child> {
    let child = |(source, holder, template): (Pointer, &Value, &Value)| {
        let mut pod = pod_of(workload, template);
        // Operators name a pod after its role, which also tells a resource's pods apart in a report.
        let is_role = |role: &&str| source.as_str().to_lowercase().rsplit('/').take(3).any(|key| key.starts_with(role));
        if let Some(role) = ["head", "worker", "master", "launcher", "leader"].into_iter().rfind(is_role) {
            pod.entry("metadata").set("generateName", format!("{}-{role}-", workload.name()));
        }
        let count = count(holder);
        let idle =
            suspension(workload).or_else(|| Idle::when(count <= 0, "this group has no replicas", source.as_str()));
        Child { count, idle, ..Child::of_operator(pod, creator, source.as_str()) }
    };
    expand(&Pointer::new(pattern), workload).into_iter().map(child).collect()
}

/// Whether a custom resource is suspended, by the fields that batch operators use for that.
pub fn suspension(workload: &Value) -> Option<Idle> {
    let is_set = |path: &&str| Pointer::new(*path).find(workload).is_some_and(Value::is_true);
    Idle::when(true, "it is suspended", ["/spec/suspend", "/spec/runPolicy/suspend"].into_iter().find(is_set)?)
}

/// Each match of `pattern`, as its path, its parent and its value.
fn expand<'a>(pattern: &Pointer, workload: &'a Value) -> Vec<(Pointer, &'a Value, &'a Value)> {
    let mut found = vec![(Pointer::default(), workload, workload)];
    for token in pattern.tokens() {
        let wanted = |key: &str| token == "*" || token == key;
        let step = |(path, _, value): &(Pointer, &'a Value, &'a Value)| {
            let items = value.items().iter().enumerate().map(|(index, item)| (index.to_string(), item));
            let fields = value.entries().iter().map(|(key, field)| (key.to_string(), field));
            let next = items.chain(fields).filter(|(key, inner)| wanted(key) && !inner.is_null());
            next.map(|(key, inner)| (path.clone().key(&key), *value, inner)).collect::<Vec<_>>()
        };
        found = found.iter().flat_map(step).collect();
    }
    found
}
