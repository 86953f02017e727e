//! A subject's timeline, a line for each request and for what was done to it.

use std::collections::BTreeSet;
use std::fmt::Write;

use anstyle::AnsiColor;
use podfate_admission::request::{Author, Step, Trace};
use podfate_admission::stage::Operation;
use podfate_data::{Edit, EditOp, Value};
use podfate_engine::fate::{Admission, Placement, Replicas};
use podfate_finding::{Id, Severity, Verdict, some_of};

use super::{Style, alike};
use crate::output::printable;
use crate::report::{Diagnostic, Judged};
use crate::sensitive;

/// Without `-v`, an actor's changes beyond these are only counted.
const CHANGES_SHOWN: usize = 4;
/// Without `-v`, once a request has this many lines of changes, only the actors that a finding blames get more.
const LINES_OF_CHANGES: usize = 6;
const LONGEST_VALUE: usize = 80;

/// What a line of the timeline starts with.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Mark {
    Passed,
    Stopped,
    Unknown,
    Skipped,
    Added,
    Removed,
    Changed,
    Remark,
}

impl Style {
    /// One line of a timeline, with its end. `depth` is 1 for a request, and 3 for what happens in it.
    pub fn line(self, depth: usize, mark: Mark, text: &str) -> String {
        let (sign, colour) = match mark {
            Mark::Passed => ("✓", AnsiColor::Green),
            Mark::Stopped => ("✗", AnsiColor::Red),
            Mark::Unknown => ("?", AnsiColor::Yellow),
            Mark::Skipped => ("!", AnsiColor::Yellow),
            Mark::Added => ("+", AnsiColor::Cyan),
            Mark::Removed => ("-", AnsiColor::Cyan),
            Mark::Changed => ("~", AnsiColor::Cyan),
            Mark::Remark => ("·", AnsiColor::BrightBlack),
        };
        let sign = if self.colour { &self.paint(colour.on_default(), sign) } else { sign };
        [&"  ".repeat(depth), sign, " ", &printable(&sensitive::text(text)), "\n"].concat()
    }

    /// The subject with its verdict, and then its timeline.
    pub(in crate::report) fn timeline(self, judged: &Judged) -> String {
        let fate = &judged.fate;
        let heading = format!("{}: {}", fate.subject, outcome(judged));
        let mut timeline = self.paint(anstyle::Style::new().bold(), &printable(&heading)) + "\n";
        for (index, trace) in fate.requests.iter().enumerate() {
            // An object between the workload and its pod is worth a line only if something happens to it.
            let eventful = trace.refusal.is_some()
                || trace.has_gap
                || trace.steps.iter().any(|step| step.author == Author::Extension);
            if index == 0 || trace.gvk.kind == "Pod" || eventful || self.verbose {
                self.request(&mut timeline, trace, index == 0, judged);
            }
        }
        timeline.extend(fate.queue.as_ref().map(|admission| self.queue(admission, fate.verdict())));
        timeline.extend(fate.placement.as_ref().map(|placement| self.placement(placement)));
        timeline.extend(fate.replicas.and_then(|replicas| self.replicas(replicas)));
        timeline
    }

    fn queue(self, admission: &Admission, verdict: Verdict) -> String {
        let Admission { by, cluster_queue, admitted, flavors, preempts, .. } = admission;
        let (mark, outcome) = match (admitted, verdict) {
            (true, _) => (Mark::Passed, "admitted"),
            (false, Verdict::Queued | Verdict::Denied) => (Mark::Stopped, "held"),
            (false, _) => (Mark::Unknown, "not yet admitted"),
        };
        let mut text = format!("{outcome} by {by}");
        if !cluster_queue.is_empty() {
            _ = write!(text, " in the queue {cluster_queue}");
        }
        let flavors = Vec::from_iter(BTreeSet::from_iter(flavors.values().flat_map(|set| set.values())));
        if !flavors.is_empty() {
            _ = write!(text, ", on {}", some_of(&flavors));
        }
        let victims = (!preempts.is_empty()).then(|| self.line(3, mark, &format!("preempts {}", some_of(preempts))));
        self.line(1, mark, &text) + &victims.unwrap_or_default()
    }

    /// Says how many pods get through, where some do and others do not.
    fn replicas(self, Replicas { wanted, admitted, placed }: Replicas) -> Option<String> {
        let is_partial = |count: &i64| (1..wanted).contains(count);
        let (count, what) = match placed.filter(|placed| *placed < admitted) {
            Some(placed) => (placed, "placed"),
            None => (admitted, "admitted"),
        };
        is_partial(&count).then(|| self.line(1, Mark::Stopped, &format!("{count} of {wanted} pods {what}")))
    }

    fn placement(self, placement: &Placement) -> String {
        let fits = if placement.nodes.is_empty() { "no node".into() } else { some_of(&placement.nodes) };
        let expected: String = placement.expected.iter().map(|selector| format!("; expected {selector}")).collect();
        let mark = match (placement.is_certain, !placement.is_found() || !expected.is_empty()) {
            (false, _) => Mark::Unknown,
            (true, true) => Mark::Stopped,
            (true, false) => Mark::Passed,
        };
        let today = placement.message.clone().unwrap_or_else(|| format!("fits {fits}{expected}"));
        let victims = (!placement.victims.is_empty()).then(|| format!("preempts {}", some_of(&placement.victims)));
        let pools = placement
            .new_nodes
            .iter()
            .map(|(pool, count)| format!("gets {} in the pool {pool}", podfate_finding::counted(count, "new node")));
        let later = victims.into_iter().chain(pools).map(|step| self.line(3, mark, &step));
        std::iter::once(self.line(1, mark, &today)).chain(later).collect()
    }

    fn request(self, timeline: &mut String, trace: &Trace, is_own: bool, judged: &Judged) {
        let secrets = judged.secrets();
        let scrubbed = |mut text: String| {
            secrets.scrub(&mut text);
            text
        };
        let mark = match (trace.surely_refused(), trace.has_gap || trace.refusal.is_some()) {
            (true, _) => Mark::Stopped,
            (false, true) => Mark::Unknown,
            (false, false) => Mark::Passed,
        };
        timeline.push_str(&self.line(1, mark, &sentence(trace, is_own)));
        self.passed_over(timeline, trace, Mark::Skipped, "failed and was skipped", |id| id == Id::WebhookFailedOpen);
        self.passed_over(timeline, trace, Mark::Unknown, "was not evaluated", Id::is_not_evaluated);
        let (mut room, mut unshown) = (if self.verbose { usize::MAX } else { LINES_OF_CHANGES }, BTreeSet::new());
        for step in trace.steps.iter().filter(|step| self.verbose || is_notable(step)) {
            let is_blamed = |finding: &Diagnostic| finding.introduced_by.as_deref() == Some(step.actor.as_str());
            if room == 0 && !judged.diagnostics.iter().any(is_blamed) {
                unshown.insert(step.actor.as_str());
                continue;
            }
            let mut edits = step.edits();
            // Scrub before shortening, since a truncated secret would not be recognised.
            edits.iter_mut().flat_map(|edit| [&mut edit.old, &mut edit.new]).for_each(|value| secrets.scrub_all(value));
            let shown = if self.verbose { edits.len() } else { CHANGES_SHOWN };
            let actor = if self.verbose { step.actor.to_string() } else { alike::blamed(&step.actor) };
            edits.iter().take(shown).for_each(|edit| timeline.push_str(&self.change(&actor, edit)));
            if edits.len() > shown {
                let rest = format!("{actor} made {} more changes, which -v shows", edits.len() - shown);
                timeline.push_str(&self.line(3, Mark::Changed, &rest));
            }
            room = room.saturating_sub(edits.len().min(shown + 1));
        }
        if !unshown.is_empty() {
            let names: Vec<_> = unshown.into_iter().map(alike::blamed).collect();
            let rest = format!("{} made more changes, which -v shows", some_of(&names));
            timeline.push_str(&self.line(3, Mark::Changed, &rest));
        }
        if let Some(status) = trace.refusal.as_ref().filter(|_| self.verbose) {
            timeline.push_str(&self.line(3, Mark::Remark, &scrubbed(format!("the server says: {}", status.message))));
        }
    }

    /// Names the webhooks and policies that had no say in a request.
    fn passed_over(self, timeline: &mut String, trace: &Trace, mark: Mark, what: &str, is_meant: fn(Id) -> bool) {
        let findings = trace.findings.iter().filter(|it| it.severity == Severity::Warning && is_meant(it.id));
        let mut seen = BTreeSet::new();
        let actors: Vec<_> = findings.map(|it| it.actor.as_str()).filter(|actor| seen.insert(*actor)).collect();
        if self.verbose || actors.len() < alike::SEVERAL {
            timeline.extend(actors.iter().map(|actor| self.line(3, mark, &format!("{actor} {what}"))));
        } else {
            timeline.push_str(&self.line(3, mark, &format!("{} {what}", alike::each_of(&actors))));
        }
    }

    fn change(self, actor: &str, edit: &Edit) -> String {
        let field = edit.path.to_field_path();
        let value = |value: &Value| if self.verbose { value.to_string() } else { brief(value) };
        let (mark, text) = match edit.op {
            EditOp::Add => (
                Mark::Added,
                added(edit)
                    .filter(|_| !self.verbose)
                    .map_or_else(|| format!("set {field} to {}", value(&edit.new)), |what| format!("added {what}")),
            ),
            EditOp::Remove => (Mark::Removed, format!("removed {field}")),
            EditOp::Replace => {
                (Mark::Changed, format!("changed {field} from {} to {}", value(&edit.old), value(&edit.new)))
            }
        };
        self.line(3, mark, &format!("{actor} {text}"))
    }
}

pub(in crate::report) fn outcome(Judged { fate, diagnostics, .. }: &Judged) -> &'static str {
    let is_stuck = diagnostics.iter().any(|finding| finding.id == Id::RolloutStuck);
    let is_for_now = diagnostics.iter().all(|it| it.severity != Severity::Error || it.id == Id::QueueFull);
    match fate.verdict() {
        Verdict::Denied | Verdict::Unschedulable if is_stuck => "is stored, but its rollout never ends",
        Verdict::Denied if fate.replicas.is_some_and(|pods| pods.admitted > 0) => "is stored, but gets too few pods",
        Verdict::Unschedulable if fate.replicas.is_some_and(|pods| pods.placed > Some(0)) => "fits only in part",
        Verdict::Denied
            if fate.requests.len() > 1 && fate.requests.first().is_some_and(|own| own.refusal.is_none()) =>
        {
            "is stored, but gets no pod"
        }
        Verdict::Denied => "is refused",
        Verdict::Queued if is_for_now => "waits in its queue",
        Verdict::Queued => "is stored, but its queue never admits it",
        Verdict::Unschedulable => "fits no node",
        Verdict::Misplaced => "runs on the wrong nodes",
        Verdict::FailsOnNode => on_node(diagnostics),
        Verdict::Frozen => "runs, but its pod can never be updated",
        Verdict::Unknown => "podfate cannot tell",
        Verdict::Passes => "passes",
    }
}

/// A stored workload may have started, and then the gravest of what became of it heads its report.
fn on_node(diagnostics: &[Diagnostic]) -> &'static str {
    let errors = || diagnostics.iter().filter(|it| it.severity == Severity::Error);
    if errors().any(|it| it.path.as_str() == "/metadata/deletionTimestamp") {
        return "waits for a deletion that does not end";
    }
    let outcomes = [
        (Id::JobFailed, "has failed"),
        (Id::OomKilled, "runs out of memory"),
        (Id::CrashLoop, "starts, but keeps ending"),
        (Id::ProbeFails, "starts, but fails its probes"),
        (Id::Evicted, "was evicted"),
        (Id::NodeNotReady, "is on a node that is not ready"),
    ];
    let known = outcomes.into_iter().find(|(id, _)| errors().any(|it| it.id == *id));
    known.map_or("does not start on the node", |(_, words)| words)
}

fn sentence(trace: &Trace, is_own: bool) -> String {
    let name =
        [trace.object.name(), trace.object["metadata"]["generateName"].str()].into_iter().find(|name| !name.is_empty());
    let asker = trace.user.rsplit(':').next().unwrap_or_default();
    let mut text = match (is_own, trace.operation) {
        (true, _) => trace.gvk.kind.to_string(),
        (false, Operation::Update) if trace.gvk.is("", "Pod") => "a later update of the pod".to_owned(),
        (false, _) => format!("{} {}", trace.gvk.kind, name.unwrap_or_default()),
    };
    let from = if is_own || trace.operation == Operation::Update { String::new() } else { format!(" from {asker}") };
    let likely = if trace.surely_refused() { "" } else { " likely" };
    _ = match (&trace.refusal, trace.operation) {
        (Some(status), _) => write!(text, "{from}{likely} refused by {} ({})", trace.refused_by, status.code),
        (None, _) if trace.has_gap => write!(text, "{from} admitted, as far as podfate can tell"),
        (None, Operation::Update) => write!(text, " updated"),
        (None, Operation::Create) if is_own => write!(text, " created"),
        (None, Operation::Create) => write!(text, " created by {asker}"),
    };
    text
}

/// Hides defaulting and the admission plugins that change every pod.
fn is_notable(step: &Step) -> bool {
    let routine = ["ServiceAccount", "Priority", "DefaultTolerationSeconds", "StorageObjectInUseProtection"];
    step.author != Author::Server && !routine.contains(&step.actor.as_str())
}

/// An addition as people name it: `toleration gpu=true`, `label team=ml`, `container proxy`.
fn added(edit: &Edit) -> Option<String> {
    let tokens: Vec<_> = edit.path.tokens().collect();
    let pair =
        |key: &str, value: &Value| if value.is_empty() { key.to_owned() } else { format!("{key}={}", value.str()) };
    let noun = |list: &str| match list {
        "labels" => Some("label"),
        "annotations" => Some("annotation"),
        "nodeSelector" => Some("node selector"),
        "tolerations" => Some("toleration"),
        "containers" => Some("container"),
        "initContainers" => Some("init container"),
        "volumes" => Some("volume"),
        "volumeMounts" => Some("mount"),
        "env" => Some("variable"),
        _ => None,
    };
    let item = |key: &str, value: &Value| match value {
        Value::Map(_) if value.has("name") => value["name"].str().to_owned(),
        Value::Map(_) => pair(value["key"].as_str().unwrap_or("of every taint"), &value["value"]),
        _ => pair(key, value),
    };
    let (last, before) = tokens.split_last()?;
    if let Some(noun) = before.last().and_then(|list| noun(list)) {
        return Some(shortened(format!("{noun} {}", item(last, &edit.new))));
    }
    let listed = edit.new.items().iter().map(|value| item("", value));
    let items: Vec<_> = listed.chain(edit.new.entries().iter().map(|(key, value)| item(key, value))).collect();
    Some(shortened(format!("{} {}", noun(last)?, items.join(", "))))
}

fn brief(value: &Value) -> String {
    shortened(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

fn shortened(mut text: String) -> String {
    if text.len() > LONGEST_VALUE {
        text.truncate(text.floor_char_boundary(LONGEST_VALUE));
        text.push('…');
    }
    text
}
