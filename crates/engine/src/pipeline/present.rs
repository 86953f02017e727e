//! The pods that a workload has already, and how an update replaces them.

use podfate_admission::plugins::quota;
use podfate_admission::request::as_created;
use podfate_cluster::PodSet;
use podfate_data::{Gvk, Value};
use podfate_workload::{Rollout, current_pods};

use super::requests::Requests;
use crate::engine::Engine;

/// What the subject has running before the manifest is applied.
#[derive(Default)]
pub(super) struct Present {
    /// Its existing pods, if a quota or a rollout needs them.
    pub(super) running: Option<PodSet>,
    /// The strategy, if the update is known to bring a new template.
    pub(super) rollout: Option<Rollout>,
    /// The old pods that the controller deletes before it creates the first new one.
    pub(super) ended_first: Option<PodSet>,
}

impl Present {
    pub(super) fn of(requests: &Requests) -> Present {
        let (engine, key, new) = (requests.engine, &requests.subject, &requests.own().trace.object);
        let old = requests.question.old;
        let is_changed = old.is_some_and(|old| old["spec"]["template"] != new["spec"]["template"]);
        if engine.settings().recreates
            || !new["spec"].has("template")
            || !is_changed && !quota::are_in(engine, &key.namespace)
        {
            return Present::default();
        }
        let stored = old.cloned().or_else(|| engine.get(&key.kind, &key.namespace, &key.name).present());
        let bound = || {
            let snapshot = engine.snapshot()?;
            let pods = snapshot.pods_of(key);
            Some(PodSet::of(snapshot.pod(*pods.first()?).pod.clone(), pods.len() as i64))
        };
        let Some(running) =
            stored.and_then(|stored| pods_of(engine, &stored)).or_else(bound).filter(|set| set.count > 0)
        else {
            return Present::default();
        };
        let wanted = new["spec"]["replicas"].as_int().unwrap_or(running.count);
        let rollout = Rollout::of(new, wanted).filter(|_| is_changed);
        let ended = match rollout {
            Some(rollout) => running.count - rollout.old_pods_left(running.count, 0),
            // With no rollout, the simulated pod stands for an existing one, which must not count twice.
            None => (running.count - wanted + 1).clamp(0, running.count),
        };
        let ended_first = (ended > 0).then(|| PodSet { count: ended, ..running.clone() });
        Present { running: Some(running), rollout, ended_first }
    }
}

/// The pods of a stored workload, counted by its status or else by its spec.
fn pods_of(engine: &Engine, stored: &Value) -> Option<PodSet> {
    let mut owner = stored.clone();
    for _ in ["Deployment", "ReplicaSet"] {
        let child = engine.reconcile(&owner, None).children.pop()?;
        owner = as_created(engine, &child.object, &child.user);
        if Gvk::of(&owner).is("", "Pod") {
            let asked = if child.idle.is_some() { 0 } else { child.count };
            return Some(PodSet::of(
                owner,
                engine.with_context(|context| current_pods(context, stored)).unwrap_or(asked),
            ));
        }
    }
    None
}
