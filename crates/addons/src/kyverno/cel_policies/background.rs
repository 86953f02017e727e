//! GeneratingPolicies, and the MutatingPolicies that change stored objects (pkg/background/{gpol,mpol}).

use podfate_admission::policy::MatchResources;
use podfate_admission::stage::{Notes, Request};
use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Resource, Value, map};
use podfate_finding::Place;
use podfate_kyverno::{Deed, Effect};

use super::{CelPolicy, Context, EXCEPTION, GROUP, Verdict, program};
use crate::kyverno::config::Config;
use crate::kyverno::lookups::Lookups;

pub(super) const GENERATING: [&str; 2] = ["GeneratingPolicy", "NamespacedGeneratingPolicy"];
/// The kinds that bear on workloads, for which the text of a policy that cannot be evaluated is searched.
const TELLING: [&str; 7] =
    ["ConfigMap", "LimitRange", "PersistentVolumeClaim", "ResourceQuota", "RoleBinding", "Secret", "ServiceAccount"];

pub(in crate::kyverno) struct Follower {
    pub object: Value,
    triggers: MatchResources,
    /// That of a MutatingPolicy matches its targets. `Err` says why it cannot be run.
    compiled: Result<CelPolicy, String>,
}

/// Whether a MutatingPolicy leaves the request's own object alone.
pub(super) fn has_targets(policy: &Value) -> bool {
    ["resourceRules", "expression"].iter().any(|field| !policy["spec"]["targetMatchConstraints"][*field].is_empty())
}

fn is_on(policy: &Value, switch: &str) -> bool {
    policy["spec"]["evaluation"][switch]["enabled"].is_true()
}

/// `policy` as it is run on each target.
fn for_targets(policy: &Value) -> Value {
    let mut own = policy.clone();
    if has_targets(policy) {
        let mut targets = policy["spec"]["targetMatchConstraints"].clone();
        targets
            .items_of_mut("resourceRules")
            .iter_mut()
            .for_each(|rule| rule.set("operations", Value::from_iter(["*"])));
        own.entry("spec").set("matchConstraints", targets);
        own.entry("spec").remove("matchConditions");
    }
    own
}

fn names(constraints: &Value, resource: &Resource) -> bool {
    let mut plurals = constraints["resourceRules"].items().iter().flat_map(|rule| rule["resources"].strs());
    plurals.any(|plural| plural.starts_with('*') || plural == resource.plural)
}

impl Follower {
    pub fn all(cluster: &Cluster) -> Vec<Follower> {
        let of_kind = |kind: &'static str| cluster.all(&GroupKind::new(GROUP, kind));
        let mutating = ["MutatingPolicy", "NamespacedMutatingPolicy"].into_iter().flat_map(of_kind);
        let all = GENERATING.into_iter().flat_map(of_kind).chain(mutating.filter(|it| is_on(it, "mutateExisting")));
        let follower = |object: &Value| {
            let config = Config::new(cluster);
            let exceptions = cluster.all(&EXCEPTION).iter().filter(|it| config.takes_exceptions_from(it.namespace()));
            let compiled = match object["spec"]["targetMatchConstraints"]["expression"].is_empty() {
                true => CelPolicy::compile(&for_targets(object), exceptions).map_err(|defect| defect.message),
                false => Err("it computes its targets".into()),
            };
            Some(Follower {
                triggers: MatchResources::new(object, "matchConstraints").ok()?,
                compiled,
                object: object.clone(),
            })
        };
        all.filter_map(follower).collect()
    }

    pub fn concerns(&self, resource: &Resource) -> bool {
        names(&self.object["spec"]["matchConstraints"], resource)
    }

    pub fn acts_on_stored(&self) -> bool {
        is_on(&self.object, "generateExisting") || is_on(&self.object, "mutateExisting")
    }

    pub fn effects(&self, request: &Request, workloads: &[Value], is_stored: bool) -> Vec<Effect> {
        let (home, is_mutating) = (self.object.namespace(), program::is_mutating(&self.object));
        let runs = match is_stored {
            true => self.acts_on_stored(),
            false => !self.object["spec"]["evaluation"]["admission"]["enabled"].is_false(),
        };
        let is_near = home.is_empty() || home == request.namespace;
        if !runs || !is_near || !self.triggers.select(request, request.sent, &mut Notes::default()) {
            return Vec::new();
        }
        let done = match &self.compiled {
            Err(why) => self.guessed(why),
            Ok(policy) if !is_mutating => self.generated(policy, request),
            Ok(policy) if has_targets(&self.object) => {
                let cluster = request.cluster;
                let is_named =
                    |object: &&Value| names(&policy.object["spec"]["matchConstraints"], &cluster.resource_of(object));
                let lists = cluster.kinds().into_iter().map(|kind| cluster.all(kind));
                let stored = lists.filter(|list| list.first().filter(is_named).is_some()).flatten();
                stored.chain(workloads.iter().filter(is_named)).filter_map(|it| changed(policy, request, it)).collect()
            }
            // An input has been changed on its way in.
            Ok(policy) => Vec::from_iter(is_stored.then(|| changed(policy, request, request.sent)).flatten()),
        };
        let is_sure = !has_targets(&self.object) || self.object["spec"]["matchConditions"].is_empty();
        let rule = Place::of(&self.object, "/metadata/name", "the policy");
        done.into_iter().map(|(object, deed)| Effect { rule: rule.clone(), object, deed, is_sure }).collect()
    }

    fn generated(&self, policy: &CelPolicy, request: &Request) -> Vec<(Value, Deed)> {
        let deed = if is_on(&self.object, "synchronize") { Deed::Synchronize } else { Deed::Create };
        match verdict(policy, request) {
            Verdict::Passed(made) => made.items().iter().map(|object| (object.clone(), deed.clone())).collect(),
            Verdict::Unknown(why, _) => self.guessed(&why),
            _ => Vec::new(),
        }
    }

    /// Any object of the kinds that its text names.
    fn guessed(&self, why: &str) -> Vec<(Value, Deed)> {
        let text = self.object["spec"].to_string();
        let is_named = |kind: &&str| text.contains(*kind) || text.contains(&format!("{}s", kind.to_lowercase()));
        let home = Some(self.object.namespace()).filter(|home| !home.is_empty()).unwrap_or("*");
        let any = |kind: &str| {
            let version = if kind == "RoleBinding" { "rbac.authorization.k8s.io/v1" } else { "v1" };
            let metadata = map! { "name" => "*", "namespace" => home };
            (map! { "apiVersion" => version, "kind" => kind, "metadata" => metadata }, Deed::Unknown(why.into()))
        };
        TELLING.into_iter().filter(is_named).map(any).collect()
    }
}

fn verdict(policy: &CelPolicy, request: &Request) -> Verdict {
    let (lookups, notes) = (Lookups::new(request), &mut Notes::default());
    // Autogen is for requests alone.
    if !policy.constraints.select(request, request.sent, notes) {
        return Verdict::NotMatched;
    }
    policy.evaluate(request, request.sent, &Context { surroundings: &lookups, images: &[] }, notes)
}

fn changed(policy: &CelPolicy, trigger: &Request, target: &Value) -> Option<(Value, Deed)> {
    let (namespace, name, resource) =
        (target.namespace().into(), target.name().into(), &trigger.cluster.resource_of(target));
    match verdict(policy, &Request { resource, namespace, name, old: None, sent: target, ..trigger.clone() }) {
        Verdict::Passed(changed) if changed != *target => Some((changed, Deed::Change)),
        Verdict::Unknown(why, _) => Some((target.clone(), Deed::Unknown(why))),
        _ => None,
    }
}
