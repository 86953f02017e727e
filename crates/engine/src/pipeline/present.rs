//! The pods that a workload has already, and how an update replaces them.

use podfate_admission::plugins::quota;
use podfate_admission::request::as_created;
use podfate_cluster::{POD, PodSet, redaction};
use podfate_data::pod::is_finished;
use podfate_data::{Gvk, Map, Value};
use podfate_scheduler::owners;
use podfate_workload::{Rollout, current_pods, kept_pods};

use super::requests::Requests;
use crate::engine::Engine;

/// What the subject has running before the manifest is applied.
#[derive(Default)]
pub(super) struct Present {
    /// Its existing pods, if a quota or a rollout needs them.
    pub(super) running: Option<PodSet>,
    /// The strategy, if the update is known to bring a new template.
    pub(super) rollout: Option<Rollout>,
    /// Whether the template is new depends on a value that a snapshot left out.
    pub(super) may_be_unchanged: bool,
    /// The old pods that the controller deletes before it creates the first new one.
    pub(super) ended_first: Vec<PodSet>,
}

impl Present {
    pub(super) fn of(requests: &Requests) -> Present {
        let (engine, key, new) = (requests.engine, &requests.subject, &requests.own().trace.object);
        let has_quota = || quota::are_in(engine, &key.namespace);
        if engine.settings().recreates || key.kind == POD {
            return Present::default();
        }
        if !new["spec"].has("template") {
            let ended_first = if has_quota() { listed_pods(engine, new) } else { Vec::new() };
            return Present { ended_first, ..Present::default() };
        }
        let old = requests.question.old;
        let stored = old.cloned().or_else(|| engine.get(&key.kind, &key.namespace, &key.name).present());
        let (template, former) = (&new["spec"]["template"], stored.as_ref().map(|stored| &stored["spec"]["template"]));
        let is_changed =
            former.is_some_and(|former| if old.is_some() { former != template } else { changes(template, former) });
        if !is_changed && !has_quota() {
            return Present::default();
        }
        let may_be_unchanged = engine.settings().is_snapshot
            && former.is_some_and(|former| is_changed && !changes(template, &redaction::filled(former, template)));
        let bound = || {
            let snapshot = engine.snapshot()?;
            let pods = snapshot.pods_of(key);
            Some(PodSet::of(snapshot.pod(*pods.first()?).pod.clone(), pods.len() as i64))
        };
        let Some(mut running) =
            stored.and_then(|stored| pods_of(engine, &stored)).or_else(bound).filter(|set| set.count > 0)
        else {
            let is_custom = podfate_schema::built_in(&key.kind).is_none();
            let ended_first = if is_custom && has_quota() { listed_pods(engine, new) } else { Vec::new() };
            return Present { ended_first, ..Present::default() };
        };
        if is_changed {
            running.pod = of_another_revision(&running.pod);
        }
        let kept = kept_pods(engine, new).len() as i64;
        let wanted = new["spec"]["replicas"].as_int().unwrap_or(running.count) - kept;
        running.count = (running.count - kept).max(0);
        let rollout = Rollout::of(new, wanted).filter(|_| is_changed);
        let ended = match rollout {
            Some(rollout) => running.count - rollout.old_pods_left(running.count, 0),
            // With no rollout, the simulated pod stands for an existing one, which must not count twice.
            None => (running.count - wanted + 1).clamp(0, running.count),
        };
        let ended_first = Vec::from_iter((ended > 0).then(|| PodSet { count: ended, ..running.clone() }));
        Present { running: Some(running), rollout, may_be_unchanged, ended_first }
    }

    /// The pods that are gone once the new ones all run.
    pub(super) fn replaced(&self) -> impl Iterator<Item = &PodSet> + Clone {
        self.running.as_ref().map_or(&self.ended_first[..], std::slice::from_ref).iter()
    }
}

/// What the quotas get back when the pods of a stored workload end.
pub(crate) fn freed_by(engine: &Engine, stored: &Value) -> Vec<quota::Charge> {
    if !quota::are_in(engine, stored.namespace()) {
        return Vec::new();
    }
    let sets = match Gvk::of(stored).is("", "Pod") {
        true => vec![PodSet::of(stored.clone(), 1)],
        false => pods_of(engine, stored).map_or_else(|| listed_pods(engine, stored), |set| vec![set]),
    };
    let of_set = |set: &PodSet| {
        let of_claims = super::claim_quota::charges(engine, &set.pod, 0, [set]);
        quota::charges(engine, engine.state(), &set.pod, 0, [set]).into_iter().chain(of_claims)
    };
    sets.iter().flat_map(of_set).collect()
}

/// Whether applying `template` changes the `stored` one. Labels and annotations that others added stay, such as that of
/// `kubectl rollout restart`.
fn changes(template: &Value, stored: &Value) -> bool {
    let is_kept = |own: &Value, stored: &Value| own.entries().iter().all(|(key, value)| stored.get(key) == Some(value));
    template["spec"] != stored["spec"]
        || !is_kept(template.labels(), stored.labels())
        || !is_kept(template.annotations(), stored.annotations())
}

/// `pod` with another revision hash. Simulated pods of all templates share one, and `matchLabelKeys` may select by it.
fn of_another_revision(pod: &Value) -> Value {
    fn marked(value: &Value, hash: &Value) -> Value {
        match value {
            _ if value == hash => format!("{}0", hash.str()).into(),
            Value::List(items) => items.iter().map(|item| marked(item, hash)).collect(),
            Value::Map(_) => {
                Map::from_iter(value.entries().iter().map(|(key, inner)| (key.clone(), marked(inner, hash)))).into()
            }
            _ => value.clone(),
        }
    }
    let hash = ["pod-template-hash", "controller-revision-hash"].into_iter().find_map(|key| pod.labels().get(key));
    hash.map_or_else(|| pod.clone(), |hash| marked(pod, hash))
}

/// The cluster's pods that belong to a CronJob, or to a custom resource with several templates.
fn listed_pods(engine: &Engine, owner: &Value) -> Vec<PodSet> {
    let labels = engine.reconcile(owner, None).pod_labels;
    let is_own = |pod: &&Value| {
        !is_finished(pod)
            && (labels.as_ref().is_some_and(|labels| labels.matches(pod.labels()))
                || owners(pod).iter().any(|(kind, name)| owner["kind"] == kind.as_str() && name == owner.name()))
    };
    engine.list(&POD, owner.namespace()).iter().filter(is_own).map(|pod| PodSet::of(pod.clone(), 1)).collect()
}

/// The pods of a stored workload, counted by its status or else by its spec.
fn pods_of(engine: &Engine, stored: &Value) -> Option<PodSet> {
    let mut owner = stored.clone();
    for _ in ["Deployment", "ReplicaSet"] {
        let child = engine.reconcile(&owner, None).children.pop()?;
        owner = as_created(engine, &child.object, &child.user);
        if Gvk::of(&owner).is("", "Pod") {
            let asked = if child.idle.is_some() { 0 } else { child.count + kept_pods(engine, stored).len() as i64 };
            return Some(PodSet::of(
                owner,
                engine.with_context(|context| current_pods(context, stored)).unwrap_or(asked),
            ));
        }
    }
    None
}
