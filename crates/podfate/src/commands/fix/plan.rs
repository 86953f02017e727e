//! Fixes a whole stream, whose new objects change the cluster that the rest is judged by.

use std::collections::HashSet;
use std::sync::Arc;

use podfate_data::{ObjectKey, Value};
use podfate_engine::fate::Fate;
use podfate_engine::fix::{self, Options, grant, is_through};
use rayon::prelude::*;

use crate::checker::{Applying, Checker, Run};
use crate::cluster_source::ClusterSource;
use crate::input::{Manifest, Source, is_encrypted, manifests_in};
use crate::sensitive::{REDACTED, redacted};

/// Enough for a Namespace, then a ServiceAccount in it, and then the workload itself.
const ROUNDS: usize = 4;

/// What becomes of one input.
pub(super) struct Item {
    pub(super) original: Manifest,
    pub(super) object: Value,
    pub(super) changes: Vec<String>,
    pub(super) learned: Vec<String>,
    /// Whether something stopped it as it was written.
    pub(super) was_failing: bool,
    /// Whether it needs limits that only its author can choose.
    pub(super) needs_limits: bool,
    /// The new objects that it asked for.
    needs: Vec<Value>,
    /// Its fate after every allowed change, if it still fails.
    pub(super) stuck: Option<Fate>,
    /// Why the change that gets it through cannot be made in its files.
    pub(super) unwritable: Option<&'static str>,
}

/// The inputs, and what is to be done to them.
pub(super) struct Plan<'a> {
    source: &'a ClusterSource,
    old: &'a [Manifest],
    pub(super) items: Vec<Item>,
    pub(super) grant: grant::Grant,
}

impl<'a> Plan<'a> {
    pub(super) fn new(source: &'a ClusterSource, inputs: &[Manifest], old: &'a [Manifest]) -> Plan<'a> {
        let item = |manifest: &Manifest| Item {
            original: manifest.clone(),
            object: manifest.object.clone(),
            changes: Vec::new(),
            learned: Vec::new(),
            was_failing: false,
            needs_limits: false,
            needs: Vec::new(),
            stuck: None,
            unwritable: None,
        };
        Plan { source, old, items: inputs.iter().map(item).collect(), grant: grant::Grant::default() }
    }

    /// The new objects, in the order in which they can be applied.
    pub(super) fn additions(&self) -> Vec<Value> {
        let mut seen = HashSet::new();
        let needs = self.items.iter().flat_map(|item| &item.needs).filter(|object| seen.insert(ObjectKey::of(object)));
        let mut additions: Vec<Value> = needs.cloned().collect();
        additions.sort_by_key(|object| object["kind"] != "Namespace");
        additions.extend(self.grant.objects.iter().cloned());
        additions
    }

    /// The whole corrected stream, which starts with the `added` objects.
    fn stream(&self, added: &[Value]) -> anyhow::Result<Vec<Manifest>> {
        let text: String = added.iter().map(|object| format!("---\n{}", podfate_yaml::write(object))).collect();
        let mut stream = manifests_in(&Arc::new(Source::new("<new objects>", text)))?;
        let kept = self.items.iter().filter(|item| !item.gives_way_to(added));
        stream.extend(kept.map(|item| Manifest { object: item.object.clone(), ..item.original.clone() }));
        Ok(stream)
    }

    /// Judges the corrected stream as `check` does. Returns the fates of the new objects, and those of the items.
    pub(super) fn apply(&self, how: Applying) -> anyhow::Result<(Run<'a>, Vec<Fate>, Vec<Fate>)> {
        let added = self.additions();
        let mut run = Run::new(self.source, self.stream(&added)?, self.old, how)?;
        let mut fates = run.fates()?.into_iter();
        let of_added = fates.by_ref().take(added.len()).collect();
        let of_item = |item: &Item| {
            let in_order = if item.gives_way_to(&added) { None } else { fates.next() };
            in_order.unwrap_or_else(|| run.checker().fate(&item.object))
        };
        let of_items = self.items.iter().map(of_item).collect();
        Ok((run, of_added, of_items))
    }

    fn checker(&self) -> anyhow::Result<Checker<'a>> {
        Checker::new(self.source, &self.stream(&self.additions())?, self.old)
    }

    /// Does `step` to each item, and again to each that asked for new objects, once the cluster has them.
    fn repeat(&mut self, step: impl Fn(&mut Item, &Checker) + Sync) -> anyhow::Result<()> {
        let mut waiting = vec![true; self.items.len()];
        for _ in 0..ROUNDS {
            let checker = self.checker()?;
            self.items.par_iter_mut().zip(&mut waiting).filter(|(_, waits)| **waits).for_each(|(item, waits)| {
                let known = item.needs.len();
                step(item, &checker);
                *waits = item.needs.len() > known;
            });
            if !waiting.contains(&true) {
                break;
            }
        }
        Ok(())
    }

    /// Changes the manifests, and adds the Namespaces and ServiceAccounts that they lack.
    pub(super) fn fix(&mut self, options: Options) -> anyhow::Result<()> {
        self.repeat(|item, checker| item.fix(checker, options))?;
        // A change that does not even get its workload admitted is no fix.
        let is_refused = |fate: &Fate| fate.requests.iter().any(|trace| trace.refusal.is_some());
        self.items.iter_mut().filter(|item| item.stuck.as_ref().is_some_and(is_refused)).for_each(Item::revert);
        Ok(())
    }

    /// Changes the cluster, and leaves the workloads alone. Unless it `edits_inputs`, the grant is all in new objects.
    pub(super) fn grant(&mut self, edits_inputs: bool) -> anyhow::Result<()> {
        self.repeat(|item, checker| {
            item.fix(checker, Options { allow_unsafe: false, budget: 0 });
            (item.object, item.changes) = (item.original.object.clone(), Vec::new());
        })?;
        let checker = self.checker()?;
        let fates: Vec<_> = self.items.iter().map(|item| checker.fate(&item.object)).collect();
        let mut wanted: Vec<_> = fates.iter().map(|fate| !is_through(fate)).collect();
        // Nothing is granted to a workload that would still be stopped; the second pass leaves those out.
        for _ in 0..2 {
            self.items.iter_mut().for_each(|item| item.object = item.original.object.clone());
            let refused: Vec<_> =
                fates.iter().zip(&wanted).filter(|(_, wanted)| **wanted).map(|(fate, _)| fate).collect();
            let withheld = std::mem::take(&mut self.grant.withheld);
            self.grant = grant::for_refused(checker.cluster(), &refused);
            self.grant.withheld.extend(withheld);
            if edits_inputs {
                self.relabel_inputs();
            }
            let granted = self.checker()?;
            for (item, wanted) in self.items.iter_mut().zip(&mut wanted).filter(|(_, wanted)| **wanted) {
                item.stuck = Some(granted.fate(&item.object)).filter(|fate| !is_through(fate));
                *wanted = item.stuck.is_none();
            }
        }
        self.items.iter_mut().filter(|item| item.stuck.is_some()).for_each(Item::revert);
        self.leave_out_secret_annotations();
        Ok(())
    }

    /// A grant's Namespace repeats the cluster's annotations. One that may be secret must not reach a file, and one
    /// that a snapshot redacted must not overwrite the real value.
    fn leave_out_secret_annotations(&mut self) {
        for namespace in self.grant.objects.iter_mut().filter(|object| object["kind"] == "Namespace") {
            let shown = redacted(namespace);
            for (key, _) in shown.annotations().entries().iter().filter(|(_, text)| text.str().contains(REDACTED)) {
                namespace.entry("metadata").entry("annotations").remove(key);
                self.grant.withheld.push(format!(
                    "the annotation {key} of Namespace {} is left out, since it may be secret; if you set it with kubectl apply, add it again",
                    shown.name()
                ));
            }
        }
    }

    /// A namespace that is among the inputs gets its new label there.
    fn relabel_inputs(&mut self) {
        const LABEL: &str = "pod-security.kubernetes.io/enforce";
        let items = &mut self.items;
        self.grant.objects.retain(|object| {
            let is_it = |item: &&mut Item| {
                object["kind"] == "Namespace" && ObjectKey::of(&item.object) == ObjectKey::of(object)
            };
            let Some(item) = items.iter_mut().find(is_it) else { return true };
            item.object.entry("metadata").entry("labels").set(LABEL, &object.labels()[LABEL]);
            item.changes = vec![format!("set the label {LABEL} to {}", object.labels()[LABEL])];
            false
        });
    }
}

impl Item {
    /// A grant's Namespace takes the place of an input's.
    fn gives_way_to(&self, added: &[Value]) -> bool {
        let is_it = |new: &Value| new["kind"] == "Namespace" && new.name() == self.object.name();
        self.object["kind"] == "Namespace" && added.iter().any(is_it)
    }

    fn fix(&mut self, checker: &Checker, options: Options) {
        let fixed = checker.with_question(&self.object, |question| {
            let fate = podfate_engine::judge(checker.cluster(), question);
            self.stuck = Some(fate).filter(|fate| !is_through(fate));
            let fate = self.stuck.as_ref().filter(|_| !is_encrypted(question.object))?;
            Some((question.object.clone(), fix::fix(checker.cluster(), question, fate, options)))
        });
        self.was_failing |= self.stuck.is_some();
        let Some((judged, fixed)) = fixed else { return };
        // Against a live cluster, what is judged is the manifest laid over the stored object.
        self.object =
            if judged == self.object { fixed.object } else { with_changes(&self.object, &judged, &fixed.object) };
        self.changes.extend(fixed.changes);
        (self.learned, self.needs_limits) = (fixed.learned, fixed.needs_limits);
        self.needs.extend(fixed.additions);
        self.stuck = Some(fixed.fate).filter(|fate| !is_through(fate));
    }

    /// Takes its changes back, and lists them for a person to make.
    pub(super) fn withhold(&mut self, why: &'static str) {
        self.learned.extend(self.changes.drain(..).map(|change| format!("withheld: {change}")));
        self.unwritable = Some(why);
        self.revert();
    }

    fn revert(&mut self) {
        self.object = self.original.object.clone();
        self.needs.clear();
    }
}

/// `written`, with whatever differs between `before` and `after`.
fn with_changes(written: &Value, before: &Value, after: &Value) -> Value {
    // Items go by name, so that the stored object's defaults and injected values stay out of the manifest.
    if let (Some(own), Some(items)) = (written.as_list(), after.as_list()) {
        let find = |list: &[Value], item: &Value| {
            let is_it = |other: &&Value| if item.has("name") { other["name"] == item["name"] } else { *other == item };
            list.iter().find(|other| *other == item).or_else(|| list.iter().find(is_it)).cloned()
        };
        let changed = items.iter().filter_map(|item| match (find(own, item), find(before.items(), item)) {
            (Some(own), Some(earlier)) => Some(with_changes(&own, &earlier, item)),
            (None, Some(earlier)) if earlier == *item && item.has("name") => None,
            _ => Some(item.clone()),
        });
        return changed.collect();
    }
    if before.as_map().is_none() || after.as_map().is_none() {
        return after.clone();
    }
    let mut result = written.clone();
    result.make_map().retain(|key, _| after.has(key) || !before.has(key));
    for (key, new) in after.entries().iter().filter(|(key, new)| before[key.as_str()] != *new) {
        result.set(key, with_changes(&written[key.as_str()], &before[key.as_str()], new));
    }
    result
}
