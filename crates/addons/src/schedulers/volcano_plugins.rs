//! The actions and plugins of Volcano's scheduler (volcano.sh/volcano v1.15: pkg/scheduler/conf and plugins).

use podfate_cluster::{Cluster, PodSet};
use podfate_data::{Text, Value, map, resources};
use podfate_finding::{Finding, Id, Place};

use crate::config_maps::{self, Followed};

const KEY: &str = "volcano-scheduler.conf";
const RELEASED_ACTIONS: &str = "enqueue, allocate, backfill";
const RELEASED_PLUGINS: [&str; 9] =
    ["priority", "gang", "conformance", "overcommit", "drf", "predicates", "proportion", "nodeorder", "binpack"];
/// These rule out no node: they order jobs, score nodes, choose victims, or bound a queue.
const NO_FILTER: [&str; 15] = [
    "binpack",
    "capacity",
    "cdp",
    "conformance",
    "drf",
    "gang",
    "nodeorder",
    "overcommit",
    "pdb",
    "priority",
    "proportion",
    "rescheduling",
    "resourcequota",
    "sla",
    "task-topology",
];

pub(super) struct Plugins {
    actions: Vec<String>,
    plugins: Vec<Value>,
    place: Place,
    pub(super) assumption: Option<Finding>,
}

impl Plugins {
    pub(super) fn of(cluster: &Cluster) -> Followed<Plugins> {
        let configuration = config_maps::VOLCANO.read(cluster)?;
        let given = configuration.document(KEY)?;
        let (actions, plugins) = match given.is_null() {
            true => (RELEASED_ACTIONS, RELEASED_PLUGINS.iter().map(|name| map! { "name" => *name }).collect()),
            false => {
                let plugins = given["tiers"].items().iter().flat_map(|tier| tier["plugins"].items());
                (given["actions"].str(), plugins.cloned().collect())
            }
        };
        let actions = actions.split(',').map(|action| action.trim().to_owned()).collect();
        Ok(Plugins { actions, plugins, place: configuration.place(KEY), assumption: configuration.assumption() })
    }

    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        self.plugins.iter().find(|plugin| plugin["name"] == name)
    }

    pub(super) fn does(&self, action: &str) -> bool {
        self.actions.iter().any(|given| given == action)
    }

    /// The gap if the scheduler does not place `pods` by kube-scheduler's filters.
    pub(super) fn difference(&self, pods: &[PodSet]) -> Option<Finding> {
        let requests = |set: &PodSet| resources::of_pod(&set.pod["spec"], "requests");
        let is_off = |(key, value): &(Text, Value)| value.is_false() && key != "predicate.CacheEnable";
        let filters = |plugin: &&Value| match plugin["name"].str() {
            "predicates" => {
                let arguments = plugin["arguments"].entries();
                let is_extra = |key: &str| key.contains("GPU") || key.contains("Proportional");
                plugin["enablePredicate"].is_false()
                    || arguments.iter().any(|it| if is_extra(&it.0) { it.1.is_true() } else { is_off(it) })
            }
            "deviceshare" => pods.iter().flat_map(requests).any(|(name, _)| name.starts_with("volcano.sh/")),
            "numa-aware" => pods.iter().any(|set| set.pod.annotations().has("volcano.sh/numa-topology-policy")),
            // It binds only groups that ask for a topology, and those are unknown in any case.
            "network-topology-aware" => false,
            "resource-strategy-fit" => plugin["arguments"].has("proportional"),
            name => !NO_FILTER.contains(&name) && !plugin["enablePredicate"].is_false(),
        };
        let why = if !self.does("allocate") {
            "lacks the action allocate".to_owned()
        } else if !self.does("backfill") && pods.iter().any(|set| requests(set).is_empty()) {
            "lacks the action backfill, which places pods without requests".to_owned()
        } else if self.get("predicates").is_none() {
            "lacks the plugin predicates".to_owned()
        } else {
            format!("has the plugin {} choose nodes in its own way", self.plugins.iter().find(filters)?["name"].str())
        };
        Some(Finding::gap(Id::QueueNotEvaluated, format!("Volcano's configuration {why}")).placed(self.place.clone()))
    }
}
