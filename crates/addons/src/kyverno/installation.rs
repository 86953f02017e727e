//! Which webhook runs which ClusterPolicy or Policy (pkg/controllers/webhook).

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use podfate_admission::webhook::{Endpoint, Provider, Webhook};
use podfate_cluster::{Cluster, Defect};
use podfate_data::{ObjectKey, Value};
use podfate_kyverno::{Exception, Policy, RuleKind};

use super::config::Config;
use super::reads::names_roles;
use super::review::Hook;
use super::{CLUSTER_POLICY, EXCEPTION, POLICY};
use crate::installation::endpoint_for_all;

/// The policies that take part in admission, cluster-wide ones first, and the exceptions to them.
pub(super) struct Compiled {
    policies: Vec<Arc<Policy>>,
    exceptions: Arc<[Exception]>,
    excepts_by_role: bool,
    defects: Vec<Defect>,
}

impl Compiled {
    pub(super) fn new(cluster: &Cluster) -> Compiled {
        let mut defects = Vec::new();
        let policies = cluster.all(&CLUSTER_POLICY).iter().chain(cluster.all(&POLICY)).map(Policy::compile);
        let policies = policies.filter_map(|policy| policy.map_err(|defect| defects.push(defect)).ok());
        let policies = policies.filter(|policy| !policy.object()["spec"]["admission"].is_false());
        let policies = policies.map(Arc::new).collect();
        let config = (!cluster.all(&EXCEPTION).is_empty()).then(|| Config::new(cluster));
        let is_read = |object: &&Value| config.iter().all(|config| config.takes_exceptions_from(object.namespace()));
        let exceptions = cluster.all(&EXCEPTION).iter().filter(is_read).map(Exception::compile);
        let exceptions =
            exceptions.filter_map(|exception| exception.map_err(|defect| defects.push(defect)).ok()).collect();
        Compiled { policies, exceptions, excepts_by_role: cluster.all(&EXCEPTION).iter().any(names_roles), defects }
    }
}

pub(super) struct Installation {
    compiled: Arc<Compiled>,
    config: Arc<Config>,
    /// Whether anything shows which policies the cluster has.
    knows_policies: bool,
    /// The names of the webhooks, with each policy that they run and whether it is among the inputs.
    wanted: BTreeMap<String, Vec<(Arc<Policy>, bool)>>,
    configured: BTreeSet<String>,
    /// What holds the selectors that Kyverno gives all its webhooks.
    selectors: Value,
}

impl Installation {
    pub(super) fn new(cluster: &Cluster, compiled: Arc<Compiled>, knows_policies: bool) -> Installation {
        let config = if compiled.policies.is_empty() { Config::default() } else { Config::new(cluster) };
        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        for policy in &compiled.policies {
            let is_input = cluster.is_input(&ObjectKey::of(policy.object()));
            for name in webhooks_of(policy, &config) {
                wanted.entry(name).or_default().push((policy.clone(), is_input));
            }
        }
        let (selectors, configured) = (config.selectors(), BTreeSet::new());
        Installation { compiled, config: config.into(), knows_policies, wanted, configured, selectors }
    }

    fn hook(&self, name: &str, keeps: impl Fn(bool) -> bool) -> Hook {
        let policies = self.wanted.get(name).into_iter().flatten().filter(|(_, is_input)| keeps(*is_input));
        let policies: Vec<_> = policies.map(|(policy, _)| policy.clone()).collect();
        Hook {
            is_mutating: name.starts_with("mutate."),
            ignores_errors: name.contains(".svc-ignore"),
            reads_roles: policies.iter().any(|policy| names_roles(policy.object()))
                || self.config.excludes_by_role()
                || self.compiled.excepts_by_role,
            policies,
            exceptions: self.compiled.exceptions.clone(),
            config: self.config.clone(),
        }
    }
}

/// A policy with match conditions has webhooks of its own.
fn webhooks_of(policy: &Policy, config: &Config) -> BTreeSet<String> {
    let object = policy.object();
    let failure = if policy.ignores_errors() || config.ignores_all_errors() { "ignore" } else { "fail" };
    let own = match (object["spec"]["webhookConfiguration"]["matchConditions"].is_empty(), object.namespace()) {
        (true, _) => String::new(),
        (false, "") => format!("-finegrained-{}", object.name()),
        (false, namespace) => format!("-finegrained-{namespace}-{}", object.name()),
    };
    let phases = policy.rules().filter_map(|(_, kind)| match kind {
        RuleKind::Mutate | RuleKind::VerifyImages => Some("mutate"),
        RuleKind::Validate => Some("validate"),
        RuleKind::Background => None,
    });
    phases.map(|phase| format!("{phase}.kyverno.svc-{failure}{own}")).collect()
}

impl Provider for Installation {
    fn defects(&self) -> &[Defect] {
        &self.compiled.defects
    }

    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        let name = endpoint.name();
        if !["mutate.kyverno.svc", "validate.kyverno.svc"].iter().any(|start| name.starts_with(start)) {
            return None;
        }
        self.configured.insert(name.into());
        self.selectors = endpoint.fields().clone();
        self.knows_policies.then(|| Box::new(self.hook(name, |is_input| !is_input)) as _)
    }

    /// Kyverno writes its configurations from its policies, so they do not cover a policy among the inputs yet.
    fn unconfigured(&self) -> Vec<(Endpoint, Box<dyn Webhook>)> {
        let hooks = self
            .wanted
            .keys()
            .map(|name| (name, self.hook(name, |is_input| is_input || !self.configured.contains(name))));
        let with_endpoint = |(name, hook): (&String, Hook)| {
            let mut endpoint = endpoint_for_all(name, hook.is_mutating, self.selectors["namespaceSelector"].clone());
            for webhook in endpoint.configuration.items_of_mut("webhooks") {
                webhook.set("objectSelector", &self.selectors["objectSelector"]);
                webhook.set("reinvocationPolicy", "IfNeeded");
            }
            (endpoint, Box::new(hook) as _)
        };
        hooks.filter(|(_, hook)| !hook.policies.is_empty()).map(with_endpoint).collect()
    }
}
