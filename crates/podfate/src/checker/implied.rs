//! The objects that come with the inputs though no manifest shows them, and that ResourceQuotas count.

use std::collections::HashMap;

use podfate_admission::plugins::quota::{Budget, Charge, charges};
use podfate_cluster::{Cluster, NAMESPACE, PodSet, key};
use podfate_data::{GroupKind, ObjectKey, Text, Value, map};
use podfate_engine::Engine;
use podfate_finding::{Finding, Id};

use super::install::{Install, name_of};
use super::{Checker, helm};
use crate::input::Manifest;

const RESOURCE_QUOTA: GroupKind = GroupKind::new("", "ResourceQuota");

/// Those objects.
#[derive(Default)]
pub(super) struct Implied(Vec<Value>);

fn object(kind: &str, namespace: &str, name: &str) -> Value {
    map! { "apiVersion" => "v1", "kind" => kind, "metadata" => map! { "name" => name, "namespace" => namespace } }
}

fn charges_on(cluster: &Cluster, engine: &Engine, object: &Value) -> Vec<Charge> {
    charges(cluster, engine.state(), object, 1, None::<&PodSet>)
}

impl Implied {
    /// Also returns what there is to say of Helm's Secrets, each with the input that shows it.
    pub(super) fn new(
        checker: &Checker,
        installs: &[Install],
        inputs: &[Manifest],
    ) -> (Implied, Vec<(usize, Finding)>) {
        let (engine, mut implied, mut findings) = (&checker.engine, Implied::default(), Vec::new());
        let quotas = engine.all(&RESOURCE_QUOTA);
        if quotas.is_empty() {
            return (implied, findings);
        }
        for together in quotas.chunk_by(|a, b| a.namespace() == b.namespace()) {
            if together.iter().all(|quota| !quota["status"].has("used")) {
                implied.add_stock(engine, together[0].namespace());
            }
        }
        let helms: Vec<&Install> = installs.iter().filter(|install| install.is_helms()).collect();
        // Helm stores a release before it sends the chart's own quotas (`Install.RunWithContext`, pkg/action/install.go).
        let mut earlier: HashMap<ObjectKey, Option<Value>> = HashMap::new();
        for member in helms.iter().flat_map(|install| install.members.iter()) {
            let own = &inputs[member.input].object;
            if own["kind"] == "ResourceQuota" {
                let quota = checker.key_of(own);
                earlier.insert(quota.clone(), checker.earlier(&quota));
            }
        }
        let (before, mut budget) = (engine.reverted(&earlier), Budget::default());
        let mut at_most = new_secrets(checker, inputs);
        let namespaces = Vec::from_iter(helms.iter().map(|install| storage_namespace(checker, install, inputs)));
        namespaces.iter().for_each(|namespace| *at_most.entry(namespace.as_str().into()).or_default() += 1);
        for (install, namespace) in helms.into_iter().zip(namespaces) {
            let Some(first) = install.members.first() else { continue };
            let (secret, actor) = (object("Secret", &namespace, "sh.helm.release"), name_of(install.installer));
            // With a full history, Helm deletes the oldest first (`Storage.Create`, pkg/storage/storage.go). So an upgrade's
            // Secret refuses no input, and leaves a doubt unless all that may be added has room.
            let is_upgrade = helm::is_upgrade(checker, install, inputs);
            let with_the_rest = || {
                let count = at_most.get(namespace.as_str()).filter(|count| is_upgrade && **count > 1)?;
                Budget::default().take(&charges(engine, engine.state(), &secret, *count, None::<&PodSet>), "Secrets")
            };
            if let Some((_, short)) =
                budget.take(&charges_on(&before, engine, &secret), "Secrets").or_else(with_the_rest)
            {
                let message =
                    format!("Helm stores each revision in a Secret, and a quota of {namespace} has room for no more");
                let help = "Have the quota raised, delete a Secret, or keep fewer revisions with --history-max.";
                let mut finding = Finding::error(Id::HelmFails, message).by(actor).related(short.place).help(help);
                if is_upgrade {
                    finding.doubt();
                }
                findings.push((first.input, finding));
            } else if let Some(charge) = charges_on(engine, engine, &secret).first() {
                let message = format!("Helm adds a Secret for the release, which takes 1 of {}", charge.limit().0);
                findings.push((first.input, Finding::note(Id::Assumed, message).by(actor)));
            }
            implied.0.extend((!is_upgrade).then_some(secret));
        }
        (implied, findings)
    }

    /// What kube-controller-manager puts into a new namespace (pkg/controller/serviceaccount, and
    /// pkg/controller/certificates/rootcacertpublisher).
    fn add_stock(&mut self, engine: &Engine, namespace: &str) {
        if engine.before_inputs(&key(&NAMESPACE, "", namespace)).is_some() {
            return;
        }
        let authority = engine.release().since(20).then_some(("ConfigMap", "kube-root-ca.crt"));
        for (kind, name) in [("ServiceAccount", "default")].into_iter().chain(authority) {
            if engine.list(&GroupKind::new("", kind), namespace).iter().all(|given| given.name() != name) {
                self.0.push(object(kind, namespace, name));
            }
        }
    }

    /// Adds them to the use of the quotas.
    pub(super) fn book(&self, engine: &mut Engine) {
        for object in &self.0 {
            let view: &Engine = engine;
            for charge in charges_on(view, view, object) {
                charge.book(engine.overlay_mut());
            }
        }
    }
}

/// How many Secrets the inputs add to each namespace.
fn new_secrets(checker: &Checker, inputs: &[Manifest]) -> HashMap<Text, i64> {
    let mut counts = HashMap::new();
    let keys =
        inputs.iter().filter(|input| input.object["kind"] == "Secret").map(|input| checker.key_of(&input.object));
    keys.filter(|key| checker.earlier(key).is_none()).for_each(|key| *counts.entry(key.namespace).or_default() += 1);
    counts
}

/// Where Helm keeps the release. Unless `--namespace` tells, piped output shows that only by where its objects go.
fn storage_namespace(checker: &Checker, install: &Install, inputs: &[Manifest]) -> String {
    let default: &str = &checker.engine.settings().namespace;
    if let Some(release) = &install.release {
        let named = [release.storage_namespace.as_str(), release.namespace.as_str()];
        return named.into_iter().find(|name| !name.is_empty()).unwrap_or(default).to_owned();
    }
    let keys = install.members.iter().map(|member| checker.key_of(&inputs[member.input].object));
    let used: Vec<String> = keys.map(|key| key.namespace.to_string()).filter(|name| !name.is_empty()).collect();
    let is_elsewhere = default == "default" && used.iter().all(|name| name.as_str() != default);
    used.into_iter().next().filter(|_| is_elsewhere).unwrap_or_else(|| default.to_owned())
}
