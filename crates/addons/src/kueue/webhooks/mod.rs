//! Kueue's webhooks: one that defaults and one that validates, for each kind that it manages and for its own kinds.

mod defaults;
mod topology;
mod update;
mod validation;

use std::sync::Arc;

use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Change, Endpoint, Failure, MUTATING, Provider, Reply, Webhook};
use podfate_cluster::Cluster;
use podfate_data::{Status, Value, go, map};
use podfate_finding::{Finding, Id};

use super::config::Config;
use super::integration::{self, Integration};
use super::names::{GROUP, KUEUE, MANAGED, SUSPENDING_PARENT};
use super::queues;
use crate::installation::{endpoint_for_all, shows_installation};

/// Kueue's own kinds whose webhooks are modelled.
const OWN_KINDS: [&str; 3] = ["ClusterQueue", "Cohort", "ResourceFlavor"];

/// Whether Kueue serves `endpoint`. JobSet and LeaderWorkerSet have webhooks with the same names.
pub(super) fn is_kueues(endpoint: &Endpoint) -> bool {
    let server = endpoint.client()["service"]["name"].as_str().unwrap_or(endpoint.configuration.name());
    server.contains("kueue") && endpoint.name().ends_with(".kb.io")
}

pub(super) struct Webhooks {
    config: Arc<Config>,
    /// Whether the cluster has queues, but does not show Kueue's installation.
    are_implied: bool,
}

impl Webhooks {
    pub(super) fn new(cluster: &Cluster, config: Arc<Config>, are_configured: bool) -> Webhooks {
        let is_shown = shows_installation(cluster, "localqueues.kueue.x-k8s.io", &MUTATING)
            || cluster.settings().observed && cluster.knows_all(&MUTATING);
        Webhooks { config, are_implied: !are_configured && !is_shown }
    }

    fn model(&self, mutates: bool) -> Box<dyn Webhook> {
        Box::new(Model { config: self.config.clone(), mutates })
    }
}

impl Provider for Webhooks {
    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        let kind =
            endpoint.name().strip_suffix(".kb.io")?.strip_prefix(if endpoint.is_mutating() { 'm' } else { 'v' })?;
        let mut kinds = integration::ALL.iter().map(|integration| integration.kind).chain(OWN_KINDS);
        (is_kueues(endpoint) && kinds.any(|known| known.eq_ignore_ascii_case(kind)))
            .then(|| self.model(endpoint.is_mutating()))
    }

    fn unconfigured(&self) -> Vec<(Endpoint, Box<dyn Webhook>)> {
        let stock = |mutates: bool| {
            let exempt = Value::from_iter(["kube-system", "kueue-system"]);
            let selector = map! { "key" => "kubernetes.io/metadata.name", "operator" => "NotIn", "values" => exempt };
            let mut endpoint = endpoint_for_all(KUEUE, mutates, map! { "matchExpressions" => vec![selector] });
            for rule in
                endpoint.configuration.items_of_mut("webhooks").iter_mut().flat_map(|it| it.items_of_mut("rules"))
            {
                let operations: &[&str] = if mutates { &["CREATE"] } else { &["CREATE", "UPDATE"] };
                rule.set("operations", Value::from_iter(operations.iter().copied()));
            }
            (endpoint, self.model(mutates))
        };
        if self.are_implied { vec![stock(true), stock(false)] } else { Vec::new() }
    }
}

struct Model {
    config: Arc<Config>,
    mutates: bool,
}

impl Webhook for Model {
    fn review(&self, request: &Request, object: &Value, _: &mut Notes) -> Result<Reply, Failure> {
        let (config, release) = (&*self.config, request.cluster.release());
        let (is_own, integration) = (request.resource.gvk.group == GROUP, Integration::enabled(config, object));
        if self.mutates {
            let mut changed = object.clone();
            match integration {
                Some(integration) => defaults::apply(config, request, integration, &mut changed),
                None if is_own && matches!(object["kind"].str(), "ClusterQueue" | "ResourceFlavor") => {
                    defaults::add_finalizer(&mut changed, "kueue.x-k8s.io/resource-in-use");
                }
                None => {}
            }
            let change = if changed == *object { Change::None } else { Change::Object(changed) };
            return Ok(Reply { change, ..Reply::default() });
        }
        let faults = match (integration, object["kind"].str()) {
            (Some(integration), _) => validation::faults(config, request, integration, object),
            (None, "ClusterQueue" | "Cohort") if is_own => queues::faults(object, release),
            (None, "ResourceFlavor") if is_own => queues::flavor_faults(object, release),
            (None, _) => Vec::new(),
        };
        let id = if is_own { Id::QueueBroken } else { Id::WebhookDenied };
        let message = || go::aggregate(faults.iter().map(ToString::to_string));
        let findings = faults
            .iter()
            .map(|it| Finding::error(id, format!("Kueue refuses it: {}", it.plain())).at(it.path.clone(), ""));
        let is_doubly_managed = request.is("", "Pod")
            && object.labels()[MANAGED] == "true"
            && integration::has_integrated_owner(config, object)
            && (request.old.is_none() || !object.annotations().has(SUSPENDING_PARENT));
        let warning =
            || format!("pod owner is managed by kueue, label '{MANAGED}=true' might lead to unexpected behaviour");
        Ok(Reply {
            denial: (!faults.is_empty()).then(|| Status::new(403, "Forbidden", message())),
            warnings: Vec::from_iter(is_doubly_managed.then(warning)),
            findings: findings.collect(),
            ..Reply::default()
        })
    }

    fn reads_every_version(&self) -> bool {
        true
    }
}
