//! ImageValidatingPolicies are not evaluated. One that may match leaves the verdict open, and is named.

use podfate_admission::matching::{Match, Rules};
use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Endpoint, Failure, Provider, Reply, Webhook};
use podfate_cluster::Cluster;
use podfate_data::{ObjectKey, Value, pod};
use podfate_finding::{Finding, Id, Place};

use super::KINDS;
use crate::installation::endpoint_for_all;

/// How the names of their webhooks start.
const WEBHOOKS: [&str; 2] = ["ivpol", "nivpol"];

pub(super) struct Installation {
    /// The policies, and whether each is among the inputs.
    policies: Vec<(Value, bool)>,
    knows_policies: bool,
    /// For each configured webhook, whether it mutates.
    configured: Vec<bool>,
}

struct Hook {
    mutating: bool,
    policies: Vec<Value>,
}

impl Installation {
    pub(super) fn new(cluster: &Cluster, knows_policies: bool) -> Installation {
        let objects = KINDS
            .iter()
            .filter(|info| info.kind.kind.ends_with("ImageValidatingPolicy"))
            .flat_map(|info| cluster.all(&info.kind));
        let policies: Vec<_> =
            objects.map(|policy| (policy.clone(), cluster.is_input(&ObjectKey::of(policy)))).collect();
        Installation { policies, knows_policies, configured: Vec::new() }
    }

    fn hook(&self, mutating: bool, only_inputs: bool) -> Hook {
        let policies = self.policies.iter().filter(|(_, is_input)| *is_input || !only_inputs);
        Hook { mutating, policies: policies.map(|(policy, _)| policy.clone()).collect() }
    }
}

impl Provider for Installation {
    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        let (first, _) = endpoint.name().split_once('.')?;
        if !WEBHOOKS.contains(&first) || !endpoint.name().contains(".kyverno.svc") {
            return None;
        }
        self.configured.push(endpoint.is_mutating());
        self.knows_policies.then(|| Box::new(self.hook(endpoint.is_mutating(), false)) as _)
    }

    /// Kyverno writes its configurations from its policies, so they do not cover a policy among the inputs yet.
    fn unconfigured(&self) -> Vec<(Endpoint, Box<dyn Webhook>)> {
        let hooks = [(true, "ivpol.mutate.kyverno.svc-fail")].into_iter();
        hooks
            .map(|(mutating, name)| (name, self.hook(mutating, self.configured.contains(&mutating))))
            .filter(|(_, hook)| !hook.policies.is_empty())
            .map(|(name, hook)| (endpoint_for_all(name, hook.mutating, Value::Null), Box::new(hook) as _))
            .collect()
    }
}

impl Webhook for Hook {
    fn review(&self, request: &Request, _: &Value, notes: &mut Notes) -> Result<Reply, Failure> {
        let gap = |policy: &Value| {
            let (name, power) = (policy.name(), if self.mutating { "change" } else { "refuse" });
            let path = self.matching_part(policy, request)?;
            let message =
                format!("the Kyverno policy {name} may {power} the request, and podfate does not evaluate it");
            let help =
                format!("Test it with `kyverno apply`. If it lets this through unchanged, pass --assume-pass {name}.");
            Some(
                Finding::gap(Id::PolicyNotEvaluated, message)
                    .by(name)
                    .placed(Place::of(policy, &*path, "may match"))
                    .help(help),
            )
        };
        self.policies.iter().filter_map(gap).for_each(|gap| notes.add(gap));
        Ok(Reply::default())
    }
}

impl Hook {
    /// The place of the first part of `policy` that may match.
    fn matching_part(&self, policy: &Value, request: &Request) -> Option<String> {
        let spec = &policy["spec"];
        let is_elsewhere = !policy.namespace().is_empty() && policy.namespace() != request.namespace;
        if is_elsewhere || spec["admission"].is_false() || spec["evaluation"]["admission"]["enabled"].is_false() {
            return None;
        }
        let rules = &spec["matchConstraints"]["resourceRules"];
        let names_pods = |rule: &Value| rule["resources"].strs().any(|resource| resource == "pods");
        let matches = Rules::new(rules, true).matches(request) != Match::No
            || makes_pods(request) && rules.items().iter().any(names_pods);
        // It may add digests to images whatever its `validationActions` are.
        (matches && self.mutating).then(|| "/spec/matchConstraints".into())
    }
}

/// Kyverno's autogen extends a rule for pods to their controllers.
fn makes_pods(request: &Request) -> bool {
    pod::template_path(&request.resource.gvk).is_some_and(|path| !path.is_empty())
}
