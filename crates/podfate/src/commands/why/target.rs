//! Which workloads the command line names.

use std::collections::BTreeSet;

use anyhow::{anyhow, bail};
use podfate_cluster::{CRD, NAMESPACE, POD};
use podfate_data::{GroupKind, ObjectKey, Text, Value};
use similar::TextDiff;

use super::kinds::{self, Names, QUEUED, kind_of, type_name, workloads};
use super::objects::{Objects, owner_key};

const MOST_SUGGESTED: usize = 3;
/// The least share of letters that a suggested name has in common with the one that was typed.
const LEAST_LIKENESS: f32 = 0.6;

/// A type and a name as typed; either may be empty.
pub(super) fn parse(words: &[String]) -> anyhow::Result<(&str, &str)> {
    let (kind, name) = match words {
        [] => return Ok(("", "")),
        [word] if word == "all" => return Ok(("", "")),
        [word] if !word.contains('/') && !word.is_empty() => return Ok((word, "")),
        [word] => word.split_once('/').unwrap_or_default(),
        [kind, name] => (kind.as_str(), name.as_str()),
        _ => ("", ""),
    };
    if kind.is_empty() || name.is_empty() || kind.contains('/') || name.contains('/') {
        bail!("name one workload, as TYPE/NAME or TYPE NAME");
    }
    Ok((kind, name))
}

/// What is asked about. Whatever is empty stands for all.
pub(super) struct Target {
    pub(super) kind: Option<GroupKind>,
    pub(super) namespace: Text,
    pub(super) name: Text,
}

/// The kind that `word` names among the objects of files.
pub(super) fn kind_among(objects: &Objects, word: &str) -> anyhow::Result<GroupKind> {
    let defined = objects.iter().filter(|(key, _)| key.kind == CRD).map(|(_, it)| Names::defined_by(it));
    let given: BTreeSet<_> = objects.iter().map(|(key, _)| &key.kind).collect();
    let built_in = workloads().iter().filter(|kind| kinds::is_built_in(kind));
    let mut all = built_in.chain(given).chain(workloads()).map(Names::of).chain(defined);
    all.find(|names| names.include(word)).map(|names| names.kind).ok_or_else(|| kinds::no_such_type(word))
}

impl Target {
    /// The key of the one object that it names, if it does.
    pub(super) fn key(&self) -> Option<ObjectKey> {
        let kind = self.kind.clone().filter(|_| !self.name.is_empty())?;
        Some(ObjectKey { kind, namespace: self.namespace.clone(), name: self.name.clone() })
    }

    fn is_in_scope(&self, key: &ObjectKey) -> bool {
        self.namespace.is_empty() || key.namespace == self.namespace
    }

    /// The objects of its kind and name.
    pub(super) fn named<'a>(&self, objects: &'a Objects) -> Vec<&'a Value> {
        let is_named = |key: &ObjectKey| {
            self.is_in_scope(key)
                && self.kind.as_ref() == Some(&key.kind)
                && (self.name.is_empty() || key.name == self.name)
        };
        objects.iter().filter(|(key, _)| is_named(key)).map(|(_, object)| object).collect()
    }

    /// The workloads to report on. A queue's object stands for its owner, and any other for the workloads that it owns.
    pub(super) fn subjects<'a>(&self, objects: &'a Objects) -> Vec<&'a Value> {
        let is_workload = |object: &&Value| workloads().contains(&kind_of(object));
        let mut subjects: Vec<&Value> = match &self.kind {
            None => {
                let all = objects.iter().filter(|(key, _)| self.is_in_scope(key)).map(|(_, object)| object);
                all.filter(is_workload).filter(|object| objects.controller(object).is_none()).collect()
            }
            Some(kind) if workloads().contains(kind) => self.named(objects),
            Some(kind) if QUEUED.contains(kind) => {
                let owners = self.named(objects).into_iter().flat_map(|queued| {
                    let references = queued["metadata"]["ownerReferences"].items().iter();
                    references.filter_map(move |reference| objects.get(&owner_key(queued, reference)))
                });
                owners.collect()
            }
            Some(_) => {
                self.named(objects).into_iter().flat_map(|it| objects.children(it)).filter(is_workload).collect()
            }
        };
        // A dump may have a Deployment's ReplicaSets and lack the Deployment.
        let is_absent =
            |key: &ObjectKey| self.named(objects).is_empty() && objects.hidden.iter().all(|it| it.kind != key.kind);
        if let Some(key) = self.key().filter(is_absent) {
            subjects.extend(objects.owned_by(&key).filter(is_workload));
        }
        subjects.sort_by_cached_key(|object| (Text::from(object.namespace()), ObjectKey::of(object)));
        subjects.dedup_by_key(|object| ObjectKey::of(object));
        subjects
    }

    /// Whether neither its namespace is among `objects`, nor anything in that.
    pub(super) fn is_outside(&self, objects: &Objects) -> bool {
        let is_its = |key: &ObjectKey| self.is_in_scope(key) || key.kind == NAMESPACE && key.name == self.namespace;
        !self.namespace.is_empty() && !objects.iter().any(|(key, _)| is_its(key))
    }

    /// The error for a name that leads to no workload, with the nearest that do.
    pub(super) fn not_found(&self, key: &ObjectKey, objects: &Objects) -> anyhow::Error {
        let wanted = format!("{}/{}", type_name(&key.kind), key.name);
        if !self.named(objects).is_empty() {
            return anyhow!("{wanted} is no workload, and owns none");
        }
        let is_candidate = |(other, object): &(&ObjectKey, &Value)| {
            let is_top = objects.controller(object).is_none() && other.kind != POD;
            workloads().contains(&other.kind) && (is_top || other.kind == key.kind)
        };
        let likeness = |other: &ObjectKey| match other.name.starts_with(key.name.as_str()) {
            true if other.name != key.name => 0.9,
            _ => TextDiff::from_chars(key.name.as_str(), other.name.as_str()).ratio(),
        };
        let mut near: Vec<_> = objects.iter().filter(is_candidate).map(|(other, _)| (likeness(other), other)).collect();
        near.retain(|(likeness, _)| *likeness >= LEAST_LIKENESS);
        near.sort_by(|(a, one), (b, other)| b.total_cmp(a).then(self.is_in_scope(other).cmp(&self.is_in_scope(one))));
        let spelled = |(_, other): &(f32, &ObjectKey)| {
            let flag =
                if other.namespace == self.namespace { String::new() } else { format!(" -n {}", other.namespace) };
            format!("{}/{}{flag}", type_name(&other.kind), other.name)
        };
        let near: Vec<_> = near.iter().take(MOST_SUGGESTED).map(spelled).collect();
        let place = if self.namespace.is_empty() {
            "any namespace".into()
        } else {
            format!("the namespace {}", self.namespace)
        };
        match near.is_empty() {
            true => anyhow!("there is no {wanted} in {place}"),
            false => anyhow!("there is no {wanted} in {place}; the nearest: {}", near.join(", ")),
        }
    }
}
