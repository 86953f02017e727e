//! The smallest change that gets a stuck workload's pods bound. Each is proved by judging the result.

mod commands;
pub(super) mod rollout;
mod steps;

use podfate_cluster::{Builder, CRD, Settings};
use podfate_data::pod::controller_of;
use podfate_data::{Pointer, Value};
use podfate_engine::fate::{Fate, Question};
use podfate_engine::fix::is_through;
use podfate_engine::{Engine, judge};
use podfate_finding::{Id, Verdict};

use super::objects::Objects;
use super::story::Story;
use crate::cluster_source::ClusterSource;

/// A cure has at most so many steps.
const MOST_STEPS: usize = 4;
/// How many drafts one search may judge.
const BUDGET: usize = 16;

/// Where workloads are judged and cures tried.
#[derive(Clone, Copy)]
pub(super) struct Clinic<'a> {
    pub(super) source: &'a ClusterSource,
    pub(super) engine: &'a Engine,
    /// Whether a cure is shown that could stop or starve a container.
    pub(super) allow_unsafe: bool,
    /// Whether to look for one at all.
    pub(super) seeks_cure: bool,
    /// kubectl with the flags that choose the cluster.
    pub(super) kubectl: &'a str,
}

/// A change to one of the cluster's other objects.
#[derive(Clone)]
struct Change {
    /// The object, as it would be applied.
    manifest: Value,
    /// kubectl's arguments.
    arguments: String,
}

/// A cure in the making.
#[derive(Clone, Default)]
struct Draft {
    object: Value,
    changes: Vec<Change>,
    /// What it does, a clause each.
    words: Vec<String>,
    is_unsafe: bool,
}

/// `workload` with the `switch` off by which it is suspended.
pub(super) fn resumed(workload: &Value, switch: Option<&str>) -> Value {
    let mut resumed = workload.clone();
    if let Some(field) = switch.and_then(|switch| Pointer::new(switch).find_mut(&mut resumed)) {
        *field = false.into();
    }
    resumed
}

impl Clinic<'_> {
    fn question<'q>(&'q self, object: &'q Value) -> Question<'q> {
        Question { object, old: None, user: &self.source.user }
    }

    /// What becomes of the pods of a stored workload, if they are all made again.
    pub(super) fn judge(&self, engine: &Engine, workload: &Value) -> Fate {
        judge(engine, self.question(workload))
    }

    /// The engine with `changes` made. Unless it `recreates`, a workload keeps its pods, and is updated.
    fn engine_with(&self, changes: &[Change], recreates: bool) -> Option<Engine> {
        let (engine, kinds) = (self.engine, podfate_engine::kinds());
        let mut builder = Builder::new(Settings { recreates, ..engine.settings().clone() }, kinds);
        engine.all(&CRD).iter().for_each(|definition| builder.define(definition));
        kinds
            .iter()
            .filter(|info| engine.knows_all(&info.kind))
            .for_each(|info| builder.listed_whole(info.kind.clone()));
        engine.kinds().into_iter().flat_map(|kind| engine.all(kind)).for_each(|object| builder.add(object.clone()));
        for Change { manifest, .. } in changes {
            let stored = builder.stored_form(manifest.clone()).ok()?;
            // An input cannot take a field away, as uncordoning does.
            if stored["kind"] == "Node" { builder.add(stored) } else { builder.join(stored) }
        }
        engine.with_objects(builder.build()).ok()
    }
}

struct Search<'a> {
    clinic: Clinic<'a>,
    allow_unsafe: bool,
    /// Whether the workload itself may change. Its owner would undo that.
    may_edit: bool,
    /// The walk from the stored workload to its pods.
    story: &'a Story<'a>,
    budget: usize,
}

fn blockers(fate: &Fate) -> Vec<(Id, &str)> {
    fate.findings.iter().filter(|it| it.is_blocker()).map(|it| (it.id, it.message.as_str())).collect()
}

impl Search<'_> {
    /// Tries each step that the blockers suggest, and goes on from one that lifts a blocker.
    fn run(&mut self, engine: &Engine, draft: &Draft, fate: &Fate, depth: usize) -> Option<(Draft, Verdict)> {
        if is_through(fate) {
            let (cure, is_sure) = rollout::completed(self, draft)?;
            return Some((cure, if is_sure { fate.verdict() } else { Verdict::Unknown }));
        }
        for next in steps::after(self, engine, draft, fate).into_iter().filter(|_| depth < MOST_STEPS) {
            if next.is_unsafe && !self.allow_unsafe || next.object != draft.object && !self.may_edit {
                continue;
            }
            self.budget = self.budget.checked_sub(1)?;
            let changed = if next.changes.len() > draft.changes.len() {
                Some(self.clinic.engine_with(&next.changes, true)?)
            } else {
                None
            };
            let engine = changed.as_ref().unwrap_or(engine);
            let result = self.clinic.judge(engine, &next.object);
            let left = blockers(&result);
            if blockers(fate).iter().any(|blocker| !left.contains(blocker))
                && let Some(cure) = self.run(engine, &next, &result, depth + 1)
            {
                return Some(cure);
            }
        }
        None
    }
}

/// The cure as lines of help. `start` is the story's top workload with the changes that its status calls for, and
/// `fate` is the prediction for it.
pub(super) fn find(clinic: Clinic, objects: &Objects, story: &Story, start: Value, fate: &Fate) -> Option<String> {
    let stored = objects.top(story.subject);
    if !clinic.seeks_cure || story.may_have_ended {
        return None;
    }
    let whole = Story::of(objects, stored);
    let mut draft = Draft { object: start, ..Draft::default() };
    if story.switch.is_some() {
        draft.words.push("resume it".into());
    } else if draft.object != *stored {
        draft.words.push(rollout::OLD_PODS_FIRST.into());
    }
    let may_edit = controller_of(stored).is_none();
    let search = |allow_unsafe| {
        Search { clinic, allow_unsafe, may_edit, story: &whole, budget: BUDGET }.run(clinic.engine, &draft, fate, 0)
    };
    let (cure, verdict) = search(false).or_else(|| search(true)).filter(|(cure, _)| !cure.words.is_empty())?;
    let plan = commands::plan(clinic, &whole, &cure);
    let words = cure.words.join("; ");
    if let Some(actor) = plan.refusal {
        return Some(format!("A change that would cure it, and that {actor} refuses: {words}."));
    }
    if (cure.is_unsafe || plan.is_unsafe) && !clinic.allow_unsafe {
        return Some(format!("A cure that could stop or starve a container, which --unsafe spells out: {words}."));
    }
    let checked = if verdict == Verdict::Passes { "checked again" } else { "checked as far as podfate can tell" };
    let lines = plan.commands.iter().map(|command| format!("  {command}")).chain(plan.remark.map(str::to_owned));
    Some(Vec::from_iter([format!("The cure, {checked}: {words}.")].into_iter().chain(lines)).join("\n"))
}
