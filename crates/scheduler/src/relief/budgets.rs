//! PodDisruptionBudgets as preemption reads them (`filterPodsWithPDBViolation`,
//! k8s.io/kubernetes/pkg/scheduler/framework/plugins/defaultpreemption). They sway its choice, and forbid nothing.

use std::collections::HashMap;

use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Selector, Text, Value};

const BUDGET: GroupKind = GroupKind::new("policy", "PodDisruptionBudget");

struct Budget {
    object: Value,
    selector: Selector,
    allowed: i64,
}

/// A cluster's budgets, by namespace.
pub(super) struct Budgets(HashMap<Text, Vec<Budget>>);

impl Budget {
    /// The API server has already counted the pods in `disruptedPods`.
    fn counts(&self, pod: &Value) -> bool {
        !pod.labels().is_empty()
            && self.selector.matches(pod.labels())
            && !self.object["status"]["disruptedPods"].has(pod.name())
    }
}

impl Budgets {
    pub(super) fn of(cluster: &Cluster) -> Budgets {
        let mut budgets = HashMap::<Text, Vec<Budget>>::new();
        for object in cluster.all(&BUDGET) {
            // To the scheduler, unlike the eviction API, an empty selector matches no pod.
            if let Some(selector) = Selector::from_value(&object["spec"]["selector"]).ok().filter(|it| !it.0.is_empty())
            {
                let allowed = object["status"]["disruptionsAllowed"].int();
                let budget = Budget { object: object.clone(), selector, allowed };
                budgets.entry(object.namespace().into()).or_default().push(budget);
            }
        }
        Budgets(budgets)
    }

    /// For each of `pods`, the budget that evicting it violates once those before it are evicted.
    pub(super) fn violated_by<'a>(&self, pods: impl Iterator<Item = &'a Value>) -> Vec<Option<Text>> {
        let mut gone = HashMap::new();
        let violated = |pod: &'a Value| {
            let mut violated = None;
            let budgets = self.0.get(pod.namespace()).into_iter().flatten().enumerate();
            for (index, budget) in budgets.filter(|(_, budget)| budget.counts(pod)) {
                let gone = gone.entry((pod.namespace(), index)).or_insert(0);
                *gone += 1;
                if *gone > budget.allowed {
                    violated = Some(budget.object.name().into());
                }
            }
            violated
        };
        pods.map(violated).collect()
    }

    /// Counts an eviction, as the disruption controller does once the pod is deleted.
    pub(super) fn charge(&mut self, pod: &Value) {
        for budget in self.0.get_mut(pod.namespace()).into_iter().flatten().filter(|budget| budget.counts(pod)) {
            budget.allowed = budget.allowed.saturating_sub(1);
        }
    }
}
