//! Kyverno's policies are not evaluated. One that may match leaves the verdict open, and is named.

use podfate_admission::matching::{Match, match_rules};
use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Endpoint, Failure, Provider, Reply, Webhook};
use podfate_cluster::{Cluster, KindInfo, Role};
use podfate_data::{GroupKind, Gvk, ObjectKey, Selector, Value, pod};
use podfate_finding::{Finding, Id, Phase, Place};

use crate::addon::{Addon, Extensions};
use crate::installation::endpoint_for_all;

const CLUSTER_POLICY: GroupKind = GroupKind::new("kyverno.io", "ClusterPolicy");
/// How the names of the webhooks for ordinary resources start.
const WEBHOOKS: [&str; 8] = ["mutate", "validate", "mpol", "vpol", "ivpol", "nmpol", "nvpol", "nivpol"];

const POLICIES: &str = "policies.kyverno.io";
const ANY: &[Phase] = KindInfo::REQUESTS;

static KINDS: [KindInfo; 8] = [
    KindInfo::cluster("kyverno.io", "ClusterPolicy", Role::Policy, ANY),
    KindInfo::namespaced("kyverno.io", "Policy", Role::Policy, ANY),
    KindInfo::cluster(POLICIES, "ImageValidatingPolicy", Role::Policy, ANY),
    KindInfo::cluster(POLICIES, "MutatingPolicy", Role::Policy, ANY),
    KindInfo::cluster(POLICIES, "ValidatingPolicy", Role::Policy, ANY),
    KindInfo::namespaced(POLICIES, "NamespacedImageValidatingPolicy", Role::Policy, ANY),
    KindInfo::namespaced(POLICIES, "NamespacedMutatingPolicy", Role::Policy, ANY),
    KindInfo::namespaced(POLICIES, "NamespacedValidatingPolicy", Role::Policy, ANY),
];

pub(crate) struct Kyverno;

impl Addon for Kyverno {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        into.webhooks.push(Box::new(Installation::new(cluster)));
    }
}

struct Installation {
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
    fn new(cluster: &Cluster) -> Installation {
        let objects = KINDS.iter().flat_map(|info| cluster.all(&info.kind));
        let policies: Vec<_> =
            objects.map(|policy| (policy.clone(), cluster.is_input(&ObjectKey::of(policy)))).collect();
        let knows_policies = cluster.knows_all(&CLUSTER_POLICY) || policies.iter().any(|(_, is_input)| !is_input);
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
        let hooks = [(true, "mutate.kyverno.svc-fail"), (false, "validate.kyverno.svc-fail")].into_iter();
        hooks
            .map(|(mutating, name)| (name, self.hook(mutating, self.configured.contains(&mutating))))
            .filter(|(_, hook)| !hook.policies.is_empty())
            .map(|(name, hook)| (endpoint_for_all(name, hook.mutating, Value::Null), Box::new(hook) as _))
            .collect()
    }
}

impl Webhook for Hook {
    fn review(&self, request: &Request, object: &Value, notes: &mut Notes) -> Result<Reply, Failure> {
        let gap = |policy: &Value| {
            let (name, power) = (policy.name(), if self.mutating { "change" } else { "refuse" });
            let path = self.matching_part(policy, request, object)?;
            let message =
                format!("the Kyverno policy {name} may {power} the request, and podfate does not evaluate it");
            let help =
                format!("Test it with `kyverno apply`. If it lets this through unchanged, pass --assume-pass {name}.");
            Some(Finding::gap(Id::Kyverno, message).by(name).placed(Place::of(policy, &*path, "may match")).help(help))
        };
        self.policies.iter().filter_map(gap).for_each(|gap| notes.add(gap));
        Ok(Reply::default())
    }
}

impl Hook {
    /// The place of the first part of `policy` that may match.
    fn matching_part(&self, policy: &Value, request: &Request, object: &Value) -> Option<String> {
        let spec = &policy["spec"];
        let is_elsewhere = !policy.namespace().is_empty() && policy.namespace() != request.namespace;
        if is_elsewhere || spec["admission"].is_false() || spec["evaluation"]["admission"]["enabled"].is_false() {
            return None;
        }
        if Gvk::of(policy).group == "kyverno.io" {
            let runs_here = |rule: &Value| (rule.has("mutate") || rule.has("verifyImages")) == self.mutating;
            let matches =
                |rule: &Value| runs_here(rule) && !only_audits(spec, rule) && may_match(rule, request, object);
            return spec["rules"].items().iter().position(matches).map(|index| format!("/spec/rules/{index}/match"));
        }
        let rules = &spec["matchConstraints"]["resourceRules"];
        let names_pods = |rule: &Value| rule["resources"].strs().any(|resource| resource == "pods");
        let matches = match_rules(rules, request, true) != Match::No
            || makes_pods(request) && rules.items().iter().any(names_pods);
        let mutates = !matches!(policy["kind"].str(), "ValidatingPolicy" | "NamespacedValidatingPolicy");
        let actions = &spec["validationActions"];
        let may_decide = mutates || actions.is_empty() || actions.strs().any(|action| action == "Deny");
        (matches && may_decide && mutates == self.mutating).then(|| "/spec/matchConstraints".into())
    }
}

/// Whether `rule` validates, and its failure action is Audit, the default, in every namespace. A rule's own action and
/// overrides come before the policy's (kyverno.io/docs, "Validate Rules: Failure Action").
fn only_audits(spec: &Value, rule: &Value) -> bool {
    let validate = &rule["validate"];
    let action = validate["failureAction"].as_str().or(spec["validationFailureAction"].as_str());
    let overrides = [&validate["failureActionOverrides"], &spec["validationFailureActionOverrides"]];
    let overrides = overrides.into_iter().flat_map(Value::items).map(|entry| entry["action"].str());
    rule.has("validate") && overrides.chain(action).all(|action| action.eq_ignore_ascii_case("Audit"))
}

/// Kyverno's autogen extends a rule for pods to their controllers.
fn makes_pods(request: &Request) -> bool {
    pod::template_path(&request.resource.gvk).is_some_and(|path| !path.is_empty())
}

fn may_match(rule: &Value, request: &Request, object: &Value) -> bool {
    let holds = |block: &Value, in_doubt: bool| {
        let fits = |filter: &Value| Filter { request, object, in_doubt }.fits(filter);
        match (block["any"].items(), block["all"].items()) {
            ([], []) => fits(block),
            ([], all) => all.iter().all(fits),
            (any, _) => any.iter().any(fits),
        }
    };
    holds(&rule["match"], true) && !holds(&rule["exclude"], false)
}

/// Tests one entry of `match` or `exclude`.
struct Filter<'a> {
    request: &'a Request<'a>,
    object: &'a Value,
    /// The result of a test that podfate cannot evaluate.
    in_doubt: bool,
}

impl Filter<'_> {
    fn fits(&self, filter: &Value) -> bool {
        let mut tests = filter["resources"].entries().iter().filter(|(_, wanted)| !wanted.is_empty()).peekable();
        let names_users = filter.entries().iter().any(|(field, wanted)| field != "resources" && !wanted.is_empty());
        (self.in_doubt || !names_users && tests.peek().is_some())
            && tests.all(|(field, wanted)| self.test(field, wanted))
    }

    fn test(&self, field: &str, wanted: &Value) -> bool {
        let request = self.request;
        match field {
            "kinds" => wanted.strs().any(|kind| self.is_kind(kind)),
            "namespaces" => wanted.strs().any(|pattern| self.is_named(pattern, request.admission_namespace())),
            "names" if !request.name.is_empty() => wanted.strs().any(|pattern| self.is_named(pattern, &request.name)),
            "operations" => wanted.strs().any(|operation| operation == request.operation().name()),
            "selector" if request.old.is_none() && !wanted.to_string().contains(['*', '?']) => {
                Selector::from_value(wanted).map_or(self.in_doubt, |selector| selector.matches(self.object.labels()))
            }
            _ => self.in_doubt,
        }
    }

    /// `written` is `[group/][version/]Kind[/subresource]`.
    fn is_kind(&self, written: &str) -> bool {
        let kind = &self.request.resource.gvk.kind;
        if !self.in_doubt {
            return written == kind || written == "*";
        }
        let last = written.rsplit('/').next().unwrap_or_default();
        self.is_named(last, kind) || last == "Pod" && makes_pods(self.request)
    }

    fn is_named(&self, pattern: &str, name: &str) -> bool {
        match pattern.find(['*', '?', '{']).map(|at| pattern.split_at(at)) {
            None => pattern == name,
            Some((start, rest)) => name.starts_with(start) && (rest == "*" || self.in_doubt),
        }
    }
}
