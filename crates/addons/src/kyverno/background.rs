//! What Kyverno's background controller does to other objects once an object is admitted, or a policy is applied.

use podfate_admission::ApiServer;
use podfate_admission::stage::Request;
use podfate_cluster::{Cluster, User};
use podfate_data::{ObjectKey, Resource, Value};
pub use podfate_kyverno::{Deed, Effect};
use podfate_kyverno::{Exception, Policy, RuleKind};

use super::cel_policies::background::Follower;
use super::config::Config;
use super::lookups::{Lookups, requester};
use super::reads::names_roles;
use super::{CLUSTER_POLICY, EXCEPTION, POLICY};

/// The policies that generate or change other objects.
pub struct Background {
    policies: Vec<Policy>,
    in_cel: Vec<Follower>,
    exceptions: Vec<Exception>,
    config: Config,
}

/// An object that may set a rule off.
pub struct Trigger<'a> {
    /// The object as it is stored.
    pub object: &'a Value,
    /// The one that it updates.
    pub old: Option<&'a Value>,
    /// Who sends it. Nobody does if it is there already, and only a policy that is applied acts on it.
    pub user: Option<&'a User>,
}

/// Whether the inputs bring the policy, or change it.
fn is_new(cluster: &Cluster, policy: &Value) -> bool {
    !cluster.has_already(&ObjectKey::of(policy))
}

impl Background {
    /// `None` if the cluster has no such policy.
    pub fn of(cluster: &Cluster) -> Option<Background> {
        let acts_later = |rule: &Value| rule.has("generate") || rule["mutate"].has("targets");
        let all = cluster.all(&CLUSTER_POLICY).iter().chain(cluster.all(&POLICY));
        let all = all.filter(|policy| policy["spec"]["rules"].items().iter().any(acts_later));
        let (policies, in_cel) =
            (Vec::from_iter(all.filter_map(|it| Policy::compile(it).ok())), Follower::all(cluster));
        if policies.is_empty() && in_cel.is_empty() {
            return None;
        }
        let config = Config::new(cluster);
        let exceptions = cluster.all(&EXCEPTION).iter().filter(|it| config.takes_exceptions_from(it.namespace()));
        let exceptions = exceptions.filter_map(|exception| Exception::compile(exception).ok()).collect();
        Some(Background { policies, in_cel, exceptions, config })
    }

    /// Whether an object of `resource` may be a trigger.
    pub fn concerns(&self, resource: &Resource) -> bool {
        let mut kinds = self.policies.iter().flat_map(Policy::kinds);
        kinds.any(|(kind, sort, _)| sort == RuleKind::Background && kind.selects(&resource.gvk, ""))
            || self.in_cel.iter().any(|policy| policy.concerns(resource))
    }

    /// Whether a policy among the inputs acts on the objects that are there already.
    pub fn acts_on_stored(&self, cluster: &Cluster) -> bool {
        self.policies.iter().any(|policy| policy.acts_on_stored() && is_new(cluster, policy.object()))
            || self.in_cel.iter().any(|policy| policy.acts_on_stored() && is_new(cluster, &policy.object))
    }

    /// What follows from `trigger`, for the cluster's objects and for `workloads`.
    pub fn effects(&self, server: &ApiServer, trigger: &Trigger, workloads: &[Value]) -> Vec<Effect> {
        let (object, is_stored, admin) = (trigger.object, trigger.user.is_none(), User::admin());
        let request = Request {
            cluster: server,
            server: server.state(),
            resource: &server.resource_of(object),
            namespace: object.namespace().into(),
            name: object.name().into(),
            user: trigger.user.unwrap_or(&admin),
            old: trigger.old,
            sent: object,
            after: &[],
            owners: &[],
            shared: &[],
            review: None,
        };
        let reads_roles = self.config.excludes_by_role() || self.policies.iter().any(|it| names_roles(it.object()));
        let requester = requester(&request, reads_roles);
        if !is_stored && (self.config.filters_out(&request) || self.config.excludes(&requester)) {
            return Vec::new();
        }
        let (lookups, registry) = (Lookups::new(&request), self.config.default_registry());
        let seen = podfate_kyverno::Request::of_admission(&request, object, requester, registry, &lookups);
        let mut all = Vec::new();
        // A new policy may not be in force yet when its trigger is sent.
        let mut add = |policy: &Value, effects: &dyn Fn() -> Vec<Effect>| {
            let is_sure = is_stored == is_new(server, policy);
            if is_sure || !is_stored {
                all.extend(effects().into_iter().map(|it| Effect { is_sure: is_sure && it.is_sure, ..it }));
            }
        };
        for policy in self.policies.iter().filter(|it| is_stored || !it.object()["spec"]["admission"].is_false()) {
            add(policy.object(), &|| policy.effects(&seen, &self.exceptions, workloads, is_stored));
        }
        for policy in &self.in_cel {
            add(&policy.object, &|| policy.effects(&request, workloads, is_stored));
        }
        all
    }
}
