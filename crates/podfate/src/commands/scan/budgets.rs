//! Whether PodDisruptionBudgets let a drain evict a pod (k8s.io/kubernetes, pkg/registry/core/pod/storage/eviction.go and
//! pkg/controller/disruption). A budget that lets pods go in turns holds nothing up for good.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use podfate_cluster::{CRD, POD};
use podfate_data::pod::{controller_of, is_finished};
use podfate_data::{GroupKind, ObjectKey, Selector, Text, Value};
use podfate_engine::Engine;
use podfate_finding::{Finding, Id, Place, counted, some_of};
use podfate_workload::share;

use super::owners::{DEPLOYMENT, controller};

pub(super) const BUDGET: GroupKind = GroupKind::new("policy", "PodDisruptionBudget");

/// A cluster's budgets, while some nodes are drained.
pub(super) struct Budgets<'a> {
    engine: &'a Engine,
    removed: &'a BTreeSet<Text>,
    by_namespace: HashMap<&'a str, Vec<Budget<'a>>>,
}

struct Budget<'a> {
    object: &'a Value,
    selector: Selector,
    count: OnceCell<Result<Count, Uncounted>>,
}

/// The pods of one budget.
struct Count {
    /// How many must stay ready.
    desired: i64,
    healthy: i64,
    /// How many are ready once all that are wanted are.
    most: i64,
    /// Those on the removed nodes that are ready, and that nothing makes again.
    lost: i64,
    /// Whether its controller expects any. If not, it allows no disruption.
    expects_any: bool,
}

/// Why a budget has no count. Each names a controller of its pods.
#[derive(Clone)]
enum Uncounted {
    /// That has no scale, so the budget's controller fails and allows nothing.
    NoScale(ObjectKey),
    Unknown(ObjectKey),
}

/// A snapshot keeps the condition only where it does not hold.
fn is_ready(pod: &Value) -> bool {
    let conditions = pod["status"]["conditions"].items();
    is_guarded(pod) && !conditions.iter().any(|it| it["type"] == "Ready" && it["status"] != "True")
}

/// Any other pod is evicted whatever the budgets say.
fn is_guarded(pod: &Value) -> bool {
    !is_finished(pod) && pod["status"]["phase"] != "Pending" && !pod["metadata"].has("deletionTimestamp")
}

impl<'a> Budgets<'a> {
    pub(super) fn of(engine: &'a Engine, removed: &'a BTreeSet<Text>) -> Budgets<'a> {
        let mut by_namespace = HashMap::<_, Vec<_>>::new();
        for object in engine.all(&BUDGET) {
            let selector = object["spec"].get("selector").filter(|it| !it.is_null()).map(Selector::from_value);
            // An empty selector takes every pod, but none in `v1beta1`.
            if let Some(Ok(selector)) = selector
                && (!selector.0.is_empty() || object["apiVersion"] != "policy/v1beta1")
            {
                let budget = Budget { object, selector, count: OnceCell::new() };
                by_namespace.entry(object.namespace()).or_default().push(budget);
            }
        }
        Budgets { engine, removed, by_namespace }
    }

    /// What keeps `pod` on its node.
    pub(super) fn hold(&self, pod: &Value) -> Option<Finding> {
        let budgets = self.by_namespace.get(pod.namespace()).filter(|_| is_guarded(pod))?;
        let own: Vec<_> = budgets.iter().filter(|budget| budget.selector.matches(pod.labels())).collect();
        let budget = *own.first()?;
        let (name, spec) = (budget.object.name(), &budget.object["spec"]);
        let blocked = |why: String, help: &str| {
            let message = format!("the drain of {} cannot evict {}: {why}", pod["spec"]["nodeName"].str(), pod.name());
            let place = Place::of(budget.object, "/spec", "");
            Finding::error(Id::EvictionBlocked, message).by(name).placed(place).help(help)
        };
        let doubted = |why: String, help: &str| {
            let mut finding = blocked(why, &format!("{help} To go on, pass --assume-pass {name}."));
            finding.message = finding.message.replacen("cannot evict", "may wait for", 1);
            finding.doubt();
            let statement = format!("PodDisruptionBudget {name} lets its pods go");
            self.engine.options().flags.assume_pass.apply(finding.waived_by(name, statement))
        };
        if own.len() > 1 {
            let names: Vec<_> = own.iter().map(|budget| budget.object.name()).collect();
            let why = format!("it has more than one PodDisruptionBudget: {}", some_of(&names));
            return Some(blocked(why, "Narrow their selectors, so that each pod has one."));
        }
        if !is_ready(pod) && spec["unhealthyPodEvictionPolicy"] == "AlwaysAllow" {
            return None;
        }
        let allows_none = spec["minAvailable"] == "100%"
            || spec.has("maxUnavailable") && share(&spec["maxUnavailable"], 100, true) == 0;
        let loosen = "Add a replica, or loosen the budget.";
        let count = match budget.count.get_or_init(|| self.count(budget)) {
            Ok(count) => count,
            Err(Uncounted::NoScale(owner)) => {
                let why = format!("PodDisruptionBudget {name} allows no disruption, since {owner} has no scale");
                return Some(blocked(why, "For such pods, give it a minAvailable that is a number."));
            }
            Err(Uncounted::Unknown(_)) if allows_none => {
                return Some(blocked(format!("PodDisruptionBudget {name} allows no disruption"), loosen));
            }
            Err(Uncounted::Unknown(owner)) => {
                let why = format!("PodDisruptionBudget {name} goes by the scale of {owner}, which is not known");
                return Some(doubted(why, "Give the budget with its status."));
            }
        };
        let Count { desired, healthy, most, lost, expects_any } = *count;
        let needs = format!("PodDisruptionBudget {name} needs {}", counted(desired, "ready pod"));
        let gone = if controller_of(pod).is_none() { lost.max(1) } else { 1 };
        if !is_ready(pod) {
            let may_go = desired > 0 && healthy >= desired || expects_any && healthy > desired;
            let help = "Mend its pods, or set unhealthyPodEvictionPolicy: AlwaysAllow.";
            (!may_go).then(|| blocked(format!("it is not ready, and {needs} and has {healthy}"), help))
        } else if !expects_any {
            let why = format!("PodDisruptionBudget {name} expects no pod, and so allows no disruption");
            Some(blocked(why, "For pods with no controller, give it a minAvailable that is a number."))
        } else if most.max(healthy) - gone < desired {
            Some(blocked(format!("{needs}, and the drain would leave {}", most.max(healthy) - gone), loosen))
        } else if most.min(healthy) - gone < desired {
            Some(doubted(format!("{needs}, and has {healthy} of {most} now"), "Scan again once its pods are ready."))
        } else {
            None
        }
    }

    fn count(&self, budget: &Budget) -> Result<Count, Uncounted> {
        let (object, spec) = (budget.object, &budget.object["spec"]);
        let pods =
            self.engine.list(&POD, object.namespace()).iter().filter(|pod| budget.selector.matches(pod.labels()));
        let pods: Vec<_> = pods.collect();
        let count = |test: &dyn Fn(&Value) -> bool| pods.iter().filter(|pod| test(pod)).count() as i64;
        let is_live = |pod: &Value| !is_finished(pod) && !pod["metadata"].has("deletionTimestamp");
        let is_bare = |pod: &Value| controller_of(pod).is_none();
        let scale = self.scale(&pods);
        let most = scale
            .as_ref()
            .map_or(count(&is_live), |scale| scale.saturating_add(count(&|pod| is_bare(pod) && is_live(pod))));
        let (least, unavailable) = (&spec["minAvailable"], &spec["maxUnavailable"]);
        let (expected, desired) = match least.as_int() {
            Some(desired) => (pods.len() as i64, desired),
            None if least.is_null() && unavailable.is_null() => (0, 0),
            None => {
                let expected = scale.or_else(|why| self.stored_scale(object, why))?;
                let desired = match unavailable.is_null() {
                    true => share(least, expected, true),
                    false => expected.saturating_sub(share(unavailable, expected, true)),
                };
                (expected, desired)
            }
        };
        let lost = count(&|pod| is_bare(pod) && is_ready(pod) && self.removed.contains(pod["spec"]["nodeName"].str()));
        Ok(Count { desired: desired.max(0), healthy: count(&is_ready), most, lost, expects_any: expected > 0 })
    }

    /// The replicas that the controllers of `pods` want. A ReplicaSet's are those of its Deployment.
    fn scale(&self, pods: &[&Value]) -> Result<i64, Uncounted> {
        let get = |key: &ObjectKey| self.engine.get(&key.kind, &key.namespace, &key.name).present();
        let mut scales = BTreeMap::new();
        for (gvk, key) in pods.iter().filter_map(|pod| controller(pod)) {
            let above = get(&key).and_then(|owner| controller(&owner)).map(|(_, key)| key);
            let key = above.filter(|above| above.kind == DEPLOYMENT && get(above).is_some()).unwrap_or(key);
            let is_built_in = podfate_schema::built_in(&key.kind).is_some();
            if is_built_in && matches!(key.kind.kind.as_str(), "DaemonSet" | "Job" | "Node") {
                return Err(Uncounted::NoScale(key));
            } else if !is_built_in {
                let is_its = |it: &&Value| {
                    it["spec"]["group"] == gvk.group.as_str() && it["spec"]["names"]["kind"] == gvk.kind.as_str()
                };
                let scales =
                    |it: &Value| it["spec"]["versions"].items().iter().any(|it| it["subresources"].has("scale"));
                let lacks_scale = self.engine.all(&CRD).iter().find(is_its).is_some_and(|it| !scales(it));
                return Err(if lacks_scale { Uncounted::NoScale(key) } else { Uncounted::Unknown(key) });
            }
            // A controller that was not given is taken to have the pods that it wants.
            let wanted = get(&key).map(|owner| owner["spec"]["replicas"].as_int().unwrap_or(1));
            let scale = scales.entry(key).or_insert(0);
            *scale = wanted.unwrap_or(*scale + 1);
        }
        Ok(scales.into_values().fold(0, i64::saturating_add))
    }

    /// The scale that the budget's own controller has found, unless the change brings the budget.
    fn stored_scale(&self, budget: &Value, why: Uncounted) -> Result<i64, Uncounted> {
        let stored = budget["status"]["expectedPods"].as_int().filter(|pods| *pods > 0);
        let is_usable = matches!(why, Uncounted::Unknown(_)) && self.engine.has_already(&ObjectKey::of(budget));
        stored.filter(|_| is_usable).ok_or(why)
    }
}
