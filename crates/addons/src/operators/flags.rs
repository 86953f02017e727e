//! The flags of an operator, where the cluster shows its Deployment.

use podfate_cluster::{Cluster, redaction};
use podfate_data::{GroupKind, Value};
use podfate_finding::{Finding, Id, Place};

const DEPLOYMENT: GroupKind = GroupKind::new("apps", "Deployment");
const CONTAINERS: &str = "/spec/template/spec/containers";

/// The flags by which one operator departs from its model.
pub(super) struct Flags {
    /// The end of its Deployment's name.
    pub(super) operator: &'static str,
    /// Whether an object is this operator's.
    pub(super) takes: fn(&Value) -> bool,
    /// The flag that lists the only namespaces that it watches.
    pub(super) namespaces: &'static str,
    /// Those that change its pods when they are set.
    pub(super) unfollowed: &'static [&'static str],
    /// The feature gates and variables that do.
    pub(super) switches: &'static [Switch],
}

/// A feature gate or variable, the value that the model goes by, and the objects to which it matters.
pub(super) type Switch = (&'static str, &'static str, fn(&Value) -> bool);

/// Whether `deployment` gives the feature gate or variable `name` another value than `stock`, or one that is not shown.
fn departs(deployment: &Value, name: &str, stock: &str) -> bool {
    let differs = |given: &str| !given.is_empty() && !given.trim().eq_ignore_ascii_case(stock);
    let mut gates =
        value(deployment, "feature-gates").unwrap_or_default().split(',').filter_map(|it| it.split_once('='));
    let containers = deployment["spec"]["template"]["spec"]["containers"].items();
    let mut variables = containers.iter().flat_map(|it| it["env"].items()).filter(|it| it["name"] == name);
    gates.any(|(gate, given)| gate.trim() == name && differs(given))
        || variables.any(|it| it.has("valueFrom") || differs(it["value"].str()))
}

/// The Deployments whose names end in `operator`. A chart may put its release's name before that.
pub(super) fn deployments<'a>(cluster: &'a Cluster, operator: &'a str) -> impl Iterator<Item = &'a Value> {
    cluster.all(&DEPLOYMENT).iter().filter(move |deployment| deployment.name().ends_with(operator))
}

/// What `deployment` gives the flag `name`; `true` for one that stands alone. `None` too for a value that is hidden or
/// comes from a variable.
pub(super) fn value<'a>(deployment: &'a Value, name: &str) -> Option<&'a str> {
    let containers = deployment["spec"]["template"]["spec"]["containers"].items().iter();
    let words = Vec::from_iter(containers.flat_map(|it| it["command"].strs().chain(it["args"].strs())));
    let given = words.iter().enumerate().rev().find_map(|(index, &word)| {
        match word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)? {
            "" => Some(words.get(index + 1).copied().filter(|next| !next.starts_with('-')).unwrap_or("true")),
            rest => rest.strip_prefix('='),
        }
    });
    given.map(|text| text.trim_matches('"')).filter(|it| !it.contains("$(") && !redaction::is_marker(&Value::from(*it)))
}

impl Flags {
    /// The gap if no installation watches the namespace of `object`, or one that does has a flag that is not followed.
    pub(super) fn gap(&self, cluster: &Cluster, object: &Value) -> Option<Finding> {
        let all = || deployments(cluster, self.operator);
        let first = all().next().filter(|_| (self.takes)(object))?;
        let watches = |deployment: &&Value| match value(deployment, self.namespaces) {
            // Argo's `--namespaced` means its own, unless another flag names one.
            _ if value(deployment, "namespaced") == Some("true") => {
                value(deployment, self.namespaces).unwrap_or(deployment.namespace()) == object.namespace()
            }
            _ if self.namespaces == "managed-namespace" || value(deployment, "namespace-selector").is_some() => true,
            None | Some("") => true,
            Some(names) => names.split(',').any(|name| name == object.namespace()),
        };
        let (deployment, why) = match all().find(watches) {
            None => (first, format!("does not watch the namespace {}", object.namespace())),
            Some(deployment) => {
                let is_set = |flag: &&&str| value(deployment, flag).is_some_and(|it| !matches!(it, "" | "false"));
                let flag = self.unfollowed.iter().find(is_set).map(|flag| format!("--{flag}"));
                let switch = self.switches.iter().find(|it| (it.2)(object) && departs(deployment, it.0, it.1));
                let setting = flag.or_else(|| switch.map(|it| format!("a changed {}", it.0)))?;
                (deployment, format!("runs with {setting}, which podfate does not follow"))
            }
        };
        let (kind, name) = (object["kind"].str(), deployment.name());
        let gap = Finding::gap(Id::PodTemplateUnknown, format!("its operator {name} {why}"))
            .related(Place::of(deployment, CONTAINERS, ""))
            .help(format!("If you know that its pods run, pass --assume-pass {name}."));
        Some(gap.waived_by(name, format!("{name} treats a {kind} as it does with its stock flags")))
    }
}
