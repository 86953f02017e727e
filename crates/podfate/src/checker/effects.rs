//! The objects that Kyverno generates or changes because of the inputs.

use std::collections::{BTreeSet, HashSet};

use podfate_addons::kyverno::background::{Background, Deed, Effect, Trigger};
use podfate_admission::Submission;
use podfate_admission::request::{Author, submit};
use podfate_cluster::{Lookup, NAMESPACE, POD, User, applied, redaction};
use podfate_data::{EditOp, ObjectKey, Text, Value, diff, map};
use podfate_engine::Engine;
use rayon::prelude::*;

use super::plan::Step;
use super::run::Run;
use crate::cluster_source::{ClusterSource, joins};
use crate::input::Manifest;

/// An effect, with the input that sets it off.
pub(super) struct Cause {
    pub(super) effect: Effect,
    pub(super) key: ObjectKey,
    pub(super) trigger: Option<Step>,
}

/// Of several that make one object, the first counts.
pub(super) fn of_run(run: &Run) -> Vec<Cause> {
    let engine = run.cluster();
    let Some(background) = Background::of(engine) else { return Vec::new() };
    let unjoined = run.inputs.iter().filter(|input| !joins(&input.object));
    let workloads = Vec::from_iter(unjoined.map(|input| engine.placed(input.object.clone())));
    let concerns = |object: &Value| background.concerns(&engine.resource_of(object));
    let children = [("v1", "Pod"), ("v1", "PersistentVolumeClaim"), ("batch/v1", "Job"), ("apps/v1", "ReplicaSet")];
    let concerns_children =
        children.into_iter().any(|(version, kind)| concerns(&map! { "apiVersion" => version, "kind" => kind }));
    let of_step = |step: &Step| {
        let manifest = &run.inputs[step.input];
        let earlier = run.checker.earlier(&run.checker.key_of(&manifest.object));
        if earlier.as_ref().is_some_and(|earlier| is_restated(engine, earlier, &manifest.object)) {
            return Vec::new();
        }
        let (fate, mut effects) = (run.fate(engine, step, manifest), Vec::new());
        for (position, trace) in fate.requests.iter().enumerate().take_while(|(_, trace)| !trace.surely_refused()) {
            let controller = User::new(&trace.user, &[] as &[&str]);
            let (old, user) = match position {
                0 => (earlier.as_ref(), run.checker.sender_of(&manifest.object)),
                _ => (None, &controller),
            };
            effects.extend(background.effects(
                engine,
                &Trigger { object: &trace.object, old, user: Some(user) },
                &workloads,
            ));
        }
        Vec::from_iter(effects.into_iter().map(|effect| (effect, Some(*step))))
    };
    let steps = run.plan.steps.par_iter().filter(|step| concerns_children || concerns(&run.inputs[step.input].object));
    let of_inputs: Vec<_> = steps.flat_map_iter(of_step).collect();
    let namespaces =
        || run.inputs.iter().map(|input| run.checker.key_of(&input.object).namespace.to_string()).collect();
    let of_stored = of_stored(engine, &background, namespaces, &workloads).into_iter().map(|effect| (effect, None));
    let mut seen = HashSet::new();
    let causes = of_stored.chain(of_inputs).filter_map(|(effect, trigger)| {
        let effect = settled(engine, effect)?;
        Some(Cause { key: ObjectKey::of(&effect.object), effect, trigger })
    });
    causes.filter(|it| matches!(it.effect.deed, Deed::Unknown(_)) || seen.insert(it.key.clone())).collect()
}

/// Adds to a planned change what its policies write for the cluster's objects. Returns the policies for which that is
/// not all that they do.
pub fn add_effects(source: &ClusterSource, planned: &mut Vec<Manifest>) -> anyhow::Result<BTreeSet<Text>> {
    let mut open = BTreeSet::new();
    if !planned.iter().any(|manifest| manifest.object["apiVersion"].str().contains("kyverno.io/")) {
        return Ok(open);
    }
    let (engine, mut seen) = (source.cluster(planned)?.0, HashSet::new());
    let namespaces = || engine.all(&POD).iter().map(|pod| pod.namespace().to_owned()).collect();
    let effects = Background::of(&engine).map(|background| of_stored(&engine, &background, namespaces, &[]));
    for effect in effects.into_iter().flatten().filter_map(|effect| settled(&engine, effect)) {
        let name = effect.rule.object.map(|policy| policy.name).unwrap_or_default();
        let Some(policy) = planned.iter().find(|manifest| manifest.object.name() == name).cloned() else { continue };
        if matches!(effect.deed, Deed::Unknown(_)) || !joins(&effect.object) {
            open.insert(name);
        } else if seen.insert(ObjectKey::of(&effect.object)) {
            planned.push(Manifest { object: effect.object, ..policy });
        }
    }
    Ok(open)
}

/// Installers send nothing for an object that stays as it is.
fn is_restated(engine: &Engine, earlier: &Value, object: &Value) -> bool {
    let key = ObjectKey::of(earlier);
    let joined = engine.get(&key.kind, &key.namespace, &key.name).present().filter(|_| joins(object));
    applied(earlier, joined.as_ref().unwrap_or(object)) == *earlier
}

/// What the policies among the inputs do for the cluster's objects, and for those `namespaces` that are taken to exist.
fn of_stored(
    engine: &Engine,
    background: &Background,
    namespaces: impl Fn() -> BTreeSet<String>,
    workloads: &[Value],
) -> Vec<Effect> {
    if !background.acts_on_stored(engine) {
        return Vec::new();
    }
    let is_listed = |name: &str| engine.all(&NAMESPACE).iter().any(|it| it.name() == name);
    let unlisted = namespaces().into_iter().filter(|name| !name.is_empty() && !is_listed(name));
    let unlisted = unlisted.filter(|name| engine.get(&NAMESPACE, "", name) != Lookup::Absent).map(|name| {
        let metadata = map! { "labels" => map! { "kubernetes.io/metadata.name" => name.as_str() }, "name" => name };
        map! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => metadata }
    });
    let lists = engine.kinds().into_iter().map(|kind| engine.all(kind));
    let lists = lists.filter(|list| list.first().is_some_and(|first| background.concerns(&engine.resource_of(first))));
    let effects =
        |object: Value| background.effects(engine, &Trigger { object: &object, old: None, user: None }, workloads);
    lists.flatten().cloned().chain(unlisted).flat_map(effects).collect()
}

/// `None` if it leaves the cluster as it is.
fn settled(engine: &Engine, mut effect: Effect) -> Option<Effect> {
    effect.object = engine.placed(effect.object);
    let key = ObjectKey::of(&effect.object);
    let there = engine.get(&key.kind, &key.namespace, &key.name).present();
    let is_hidden = engine.settings().redacted && !matches!(key.kind.kind.as_str(), "ConfigMap" | "Secret");
    let removes = |there: &Value| diff(there, &effect.object).iter().any(|edit| edit.op == EditOp::Remove);
    match (&effect.deed, there) {
        (Deed::Unknown(_), _) => {}
        (Deed::Create, Some(_)) => return None,
        (Deed::Synchronize, Some(there)) if applied(&there, &effect.object) == there => return None,
        (Deed::Change, Some(there)) if joins(&there) && !engine.is_input(&key) && removes(&there) => {
            effect.deed = Deed::Unknown("it removes a field".into());
        }
        (Deed::Change, _) => effect.is_sure &= joins(&effect.object) && !engine.is_input(&key),
        _ if is_hidden && redaction::holds(&effect.object) => effect.deed = Deed::Unknown(redaction::WHY.into()),
        (_, Some(_)) => {}
        (_, None) => {
            let user = User::service_account("kyverno", "kyverno-background-controller");
            let creation =
                Submission { authorize: false, is_rehearsal: true, ..Submission::create(&effect.object, &user) };
            let trace = submit(engine, creation);
            if trace.surely_refused() {
                return None;
            }
            let patched = trace.steps.into_iter().rfind(|step| step.author == Author::Extension);
            effect.object = patched.map_or(effect.object, |step| step.after);
        }
    }
    Some(effect)
}
