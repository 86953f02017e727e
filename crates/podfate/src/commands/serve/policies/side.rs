//! The policies of one mode. Those that only warn are compiled apart, so that nothing that they do can refuse a request.

use std::collections::BTreeSet;

use podfate_cluster::{Builder, NAMESPACE, Settings};
use podfate_data::{Gvk, Resource, Value, map};
use podfate_engine::Engine;

use super::lookups::{Watched, replicated_kinds};
use super::policy::{Policy, Role};
use crate::commands::serve::Mode;

const IGNORE_LABEL: &str = "admission.gatekeeper.sh/ignore";

pub(crate) struct Side {
    pub(crate) mode: Mode,
    settings: Settings,
    /// In their stored form.
    objects: Vec<Value>,
    watched: Watched,
    /// Whether the cluster's PodDefaults are among its policies.
    has_watched_policies: bool,
    compiled: Option<Engine>,
}

impl Side {
    /// `objects` without `others`, the policies of the other mode. The server's own mode is `usual`.
    pub(super) fn new(
        (mode, usual): (Mode, Mode),
        settings: &Settings,
        objects: &[Value],
        others: &[&Policy],
        watched: &Watched,
    ) -> anyhow::Result<Side> {
        let kept = |object: &Value| match others.iter().find(|other| other.object == *object) {
            None => Some(object.clone()),
            Some(other) => (other.role == Role::Constraint).then(|| without_actions(object)),
        };
        let mut objects: Vec<_> = objects.iter().filter_map(kept).collect();
        // Gatekeeper reads the Config of its own namespace, and here it has none.
        let configs = objects.iter_mut().filter(|object| Role::of(object) == Role::Replication);
        configs.for_each(|config| _ = config.entry("metadata").remove("namespace"));
        objects.extend(gatekeeper_installation(&objects, watched));
        let (settings, watched) = (settings.clone(), watched.clone());
        let side = Side { mode, settings, objects, watched, has_watched_policies: mode == usual, compiled: None };
        Ok(Side { compiled: Some(side.engine([])?), ..side })
    }

    /// An engine with these policies and the watched objects `found`.
    pub(crate) fn engine<'a>(&self, found: impl IntoIterator<Item = &'a Value>) -> anyhow::Result<Engine> {
        let mut builder = Builder::new(self.settings.clone(), podfate_engine::kinds());
        self.watched.values().filter_map(definition).for_each(|definition| builder.define(&definition));
        // `Case::add_gaps` refuses a review in an unknown namespace, so the engine need not assume one.
        self.watched.keys().cloned().chain([NAMESPACE]).for_each(|kind| builder.listed_whole(kind));
        self.objects.iter().for_each(|object| builder.define(object));
        let found = found.into_iter().filter(|object| self.has_watched_policies || Role::of(object) == Role::Data);
        // The files come last, so that nobody who can write to the cluster overrides them.
        found.for_each(|object| builder.add(object.clone()));
        self.objects.iter().for_each(|object| builder.add(object.clone()));
        let cluster = builder.build();
        Ok(match &self.compiled {
            Some(compiled) => compiled.with_objects(cluster)?,
            None => Engine::new(cluster, Default::default())?,
        })
    }
}

/// A constraint that never applies, and still serves other policies as their parameters.
fn without_actions(constraint: &Value) -> Value {
    let mut constraint = constraint.clone();
    constraint.entry("spec").set("enforcementAction", "scoped");
    constraint.entry("spec").set("scopedEnforcementActions", Vec::<Value>::new());
    constraint
}

/// Tells the engine the scope of a custom kind, which it would have to guess.
fn definition(resource: &Resource) -> Option<Value> {
    let Gvk { group, version, kind } = &resource.gvk;
    let spec = map! {
        "group" => group,
        "names" => map! { "kind" => kind, "plural" => &resource.plural },
        "scope" => if resource.namespaced { "Namespaced" } else { "Cluster" },
        "versions" => vec![map! { "name" => version, "served" => true }],
    };
    let definition =
        map! { "apiVersion" => "apiextensions.k8s.io/v1", "kind" => "CustomResourceDefinition", "spec" => spec };
    podfate_schema::built_in(&resource.gvk.group_kind()).is_none().then_some(definition)
}

/// A synthetic SyncSet and webhook configurations, which replace the engine's default Gatekeeper installation.
fn gatekeeper_installation(objects: &[Value], watched: &Watched) -> Vec<Value> {
    // With no SyncSet at all, a template that reads a kind that nobody supplies would see none and say nothing.
    let mut kinds = BTreeSet::from([Gvk::new("v1", "Namespace")]);
    if watched.is_empty() && replicated_kinds(objects).is_empty() {
        kinds.extend(objects.iter().filter(|object| Role::of(object) == Role::Data).map(Gvk::of));
    }
    let entry = |Gvk { group, version, kind }| map! { "group" => group, "version" => version, "kind" => kind };
    let mut installation = vec![map! {
        "apiVersion" => "syncset.gatekeeper.sh/v1alpha1",
        "kind" => "SyncSet",
        "metadata" => map! { "name" => "podfate:files" },
        "spec" => map! { "gvks" => kinds.into_iter().map(entry).collect::<Value>() },
    }];
    let webhooks = [
        (Role::Constraint, "ValidatingWebhookConfiguration", "validation.gatekeeper.sh"),
        (Role::Mutator, "MutatingWebhookConfiguration", "mutation.gatekeeper.sh"),
    ];
    let wanted = webhooks.into_iter().filter(|(role, ..)| objects.iter().any(|object| Role::of(object) == *role));
    installation.extend(wanted.map(|(_, kind, name)| configuration(kind, name, objects)));
    installation
}

/// Gatekeeper skips its own namespace and those with `IGNORE_LABEL`, and guards that label with a webhook. Here nothing
/// guards it, so only a Namespace in the policy files can be exempt.
fn configuration(kind: &str, name: &str, objects: &[Value]) -> Value {
    let is_exempt = |object: &&Value| object["kind"] == "Namespace" && object.labels().has(IGNORE_LABEL);
    let exempt: Value = objects.iter().filter(is_exempt).map(Value::name).collect();
    let others = map! { "key" => "kubernetes.io/metadata.name", "operator" => "NotIn", "values" => &exempt };
    let (all, resources) = (Value::from_iter(["*"]), Value::from_iter(["*/*"]));
    let rule = map! { "apiGroups" => &all, "apiVersions" => &all, "operations" => &all, "resources" => resources };
    let webhook = map! {
        "name" => name,
        "clientConfig" => map! { "service" => map! { "namespace" => "" } },
        "namespaceSelector" => if exempt.is_empty() { map! {} } else { map! { "matchExpressions" => vec![others] } },
        "rules" => vec![rule],
        "sideEffects" => "None",
    };
    map! {
        "apiVersion" => "admissionregistration.k8s.io/v1",
        "kind" => kind,
        "metadata" => map! { "name" => name },
        "webhooks" => vec![webhook],
    }
}
