//! Which webhook runs which policy (`buildWebhookRules`, pkg/controllers/webhook/validating.go).

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use podfate_admission::webhook::{Endpoint, Provider, Webhook};
use podfate_cluster::{Cluster, Defect};
use podfate_data::{GroupKind, ObjectKey, Text, Value};

use super::background::{GENERATING, has_targets};
use super::review::Hook;
use super::{CelPolicy, EXCEPTION, GROUP};
use crate::installation::endpoint_for_all;
use crate::kyverno::config::Config;

/// Each kind, with the first step of its webhooks' paths and of their names.
const FAMILIES: [(&str, &str, &str); 4] = [
    ("MutatingPolicy", "mpol", "mpol"),
    ("NamespacedMutatingPolicy", "nmpol", "mpol"),
    ("ValidatingPolicy", "vpol", "vpol"),
    ("NamespacedValidatingPolicy", "nvpol", "nvpol"),
];

/// The policies that take part in admission, cluster-wide ones first.
pub(in crate::kyverno) struct Compiled {
    policies: Vec<Member>,
    /// The names of all policies of these kinds.
    names: HashSet<Text>,
    defects: Vec<Defect>,
}

struct Member {
    policy: Arc<CelPolicy>,
    /// The first step of its webhook's path.
    route: &'static str,
    /// Its webhook's name.
    webhook: String,
}

impl Compiled {
    pub(in crate::kyverno) fn new(cluster: &Cluster) -> Compiled {
        let (mut compiled, mut config) =
            (Compiled { policies: Vec::new(), names: HashSet::new(), defects: Vec::new() }, None);
        for (kind, route, prefix) in FAMILIES {
            for object in cluster.all(&GroupKind::new(GROUP, kind)) {
                let config: &Config = config.get_or_insert_with(|| Config::new(cluster));
                let exceptions =
                    cluster.all(&EXCEPTION).iter().filter(|one| config.takes_exceptions_from(one.namespace()));
                compiled.names.insert(object.name().into());
                match CelPolicy::compile(object, exceptions) {
                    Err(defect) => compiled.defects.push(defect),
                    Ok(_) if !runs_in_webhook(object, cluster) => {}
                    Ok(policy) => {
                        let webhook = webhook_of(object, prefix, config);
                        compiled.policies.push(Member { policy: policy.into(), route, webhook });
                    }
                }
            }
        }
        let generating = GENERATING.into_iter().flat_map(|kind| cluster.all(&GroupKind::new(GROUP, kind)));
        compiled.names.extend(generating.map(|object| object.name().into()));
        compiled
    }
}

/// Kyverno leaves a policy to the API server once it has generated an admission policy from it.
fn runs_in_webhook(policy: &Value, cluster: &Cluster) -> bool {
    let is_generated = |(kind, prefix): (&'static str, &str)| {
        let kind = GroupKind::new("admissionregistration.k8s.io", kind);
        cluster.get(&kind, "", &format!("{prefix}-{}", policy.name())).present().is_some()
    };
    let generated = [("ValidatingAdmissionPolicy", "vpol"), ("MutatingAdmissionPolicy", "mpol")];
    let is_handed_over = policy["status"]["generated"].is_true()
        && !cluster.is_input(&ObjectKey::of(policy))
        && generated.into_iter().any(is_generated);
    !is_handed_over && !has_targets(policy) && !policy["spec"]["evaluation"]["admission"]["enabled"].is_false()
}

fn webhook_of(policy: &Value, prefix: &str, config: &Config) -> String {
    let spec = &policy["spec"];
    let failure = if spec["failurePolicy"] == "Ignore" || config.ignores_all_errors() { "ignore" } else { "fail" };
    let has_its_own = !spec["matchConditions"].is_empty()
        || spec["matchConstraints"]["matchPolicy"] == "Exact"
        || spec["webhookConfiguration"].has("timeoutSeconds");
    let own = if has_its_own { format!("-finegrained-{}", policy.name()) } else { String::new() };
    format!("{prefix}.validate.kyverno.svc-{failure}{own}")
}

pub(in crate::kyverno) struct Installation {
    compiled: Arc<Compiled>,
    config: Arc<Config>,
    /// Whether anything shows which policies the cluster has.
    knows_policies: bool,
    /// For each policy, whether it is among the inputs, and whether a configured webhook runs it.
    is_input: Vec<bool>,
    is_served: Vec<bool>,
}

impl Installation {
    pub(in crate::kyverno) fn new(cluster: &Cluster, compiled: Arc<Compiled>, knows_policies: bool) -> Installation {
        let config = if compiled.policies.is_empty() { Config::default() } else { Config::new(cluster) };
        let is_input = compiled.policies.iter().map(|member| cluster.is_input(&ObjectKey::of(member.policy.object())));
        let (is_input, is_served) = (is_input.collect(), vec![false; compiled.policies.len()]);
        Installation { compiled, config: config.into(), knows_policies, is_input, is_served }
    }
}

impl Provider for Installation {
    fn defects(&self) -> &[Defect] {
        &self.compiled.defects
    }

    /// A webhook's path names its policies: `/vpol/FIRST/SECOND`.
    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        let (prefix, _) = endpoint.name().split_once(".validate.kyverno.svc")?;
        let mut steps = endpoint.client()["service"]["path"].str().split('/').skip(1);
        let (route, names) =
            (steps.next().unwrap_or(prefix), steps.filter(|step| !step.is_empty()).collect::<Vec<_>>());
        // The webhook of GeneratingPolicies lets every request through.
        let is_generating = matches!(route, "gpol" | "ngpol") && !names.is_empty();
        let is_modelled = is_generating || self.knows_policies && FAMILIES.iter().any(|(_, known, _)| *known == route);
        if !is_modelled || !names.iter().all(|name| self.compiled.names.contains(*name)) {
            return None;
        }
        let mut policies = Vec::new();
        for ((member, is_input), is_served) in
            self.compiled.policies.iter().zip(&self.is_input).zip(&mut self.is_served)
        {
            let is_named =
                names.contains(&member.policy.object().name()) || names.is_empty() && member.webhook == endpoint.name();
            if is_named && member.route == route && !is_input {
                *is_served = true;
                policies.push(member.policy.clone());
            }
        }
        Some(Box::new(Hook { policies, config: self.config.clone() }))
    }

    /// Kyverno writes its configurations from its policies, so they do not cover a policy among the inputs yet.
    fn unconfigured(&self) -> Vec<(Endpoint, Box<dyn Webhook>)> {
        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        for (member, _) in self.compiled.policies.iter().zip(&self.is_served).filter(|(_, is_served)| !**is_served) {
            wanted.entry((member.route, &member.webhook)).or_default().push(member.policy.clone());
        }
        let selectors = self.config.selectors();
        let hooks = wanted.into_iter().map(|((route, name), policies)| {
            let mut endpoint = endpoint_for_all(name, route.ends_with("mpol"), selectors["namespaceSelector"].clone());
            for webhook in endpoint.configuration.items_of_mut("webhooks") {
                webhook.set("objectSelector", &selectors["objectSelector"]);
            }
            (endpoint, Box::new(Hook { policies, config: self.config.clone() }) as _)
        });
        hooks.collect()
    }
}
