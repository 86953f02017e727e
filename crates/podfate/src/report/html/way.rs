//! A workload's way from the API server to a node, as a row of stations with the stop marked.

use std::collections::BTreeSet;

use podfate_admission::stage::Operation;
use podfate_data::pod::template_path;
use podfate_engine::fate::{Fate, Replicas};
use podfate_finding::{Evidence, Id, Phase, Severity, Verdict, counted, some_of};

use super::markup::text;
use crate::report::Judged;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Passed,
    Assumed,
    Unknown,
    Stop(Id),
    /// It would stop here too, once the first stop is out of the way.
    NextStop(Id),
    Unreached,
}

pub(super) fn diagram(judged: &Judged) -> String {
    let (fate, mut stations, mut is_stopped) = (&judged.fate, String::new(), false);
    for phase in Phase::ALL {
        let state = state(fate, phase, is_stopped);
        // A misplaced pod runs.
        is_stopped |= matches!(state, State::Stop(_)) && fate.verdict() != Verdict::Misplaced;
        if !is_on_the_way(fate, phase) && fate.evidence(phase).all(|piece| *piece == Evidence::Proved) {
            continue;
        }
        let (class, word) = match state {
            State::Passed => ("passed", "passed"),
            State::Assumed => ("assumed", "assumed"),
            State::Unknown => ("unknown", "cannot tell"),
            State::Stop(_) => ("stop", "stops here"),
            State::NextStop(_) => ("next", "stops here next"),
            State::Unreached => ("unreached", "not reached"),
        };
        let lines = match state {
            State::Stop(id) | State::NextStop(id) => [stopper(judged, id), progress(fate, phase)],
            State::Passed | State::Assumed => [passage(fate, phase), None],
            State::Unknown | State::Unreached => [None, None],
        };
        let lines: String = lines.into_iter().flatten().map(|line| format!("<span>{}</span>", text(line))).collect();
        stations += &format!(r#"<li class="{class}"><b>{}</b><em>{word}</em>{lines}</li>"#, name(phase));
    }
    format!(r#"<ol class="way" aria-label="Its way">{stations}</ol>"#)
}

fn state(fate: &Fate, phase: Phase, is_stopped: bool) -> State {
    let pieces = || fate.evidence(phase);
    match pieces().find_map(|piece| if let Evidence::Failed(id) = piece { Some(*id) } else { None }) {
        Some(id) if is_stopped => State::NextStop(id),
        Some(id) => State::Stop(id),
        None if is_stopped => State::Unreached,
        None if pieces().any(|it| *it == Evidence::Unknown) || pieces().all(|it| *it != Evidence::Proved) => {
            State::Unknown
        }
        None if pieces().any(|piece| matches!(piece, Evidence::Assumed(_))) => State::Assumed,
        None => State::Passed,
    }
}

/// Whether the phase has anything to do with the subject.
fn is_on_the_way(fate: &Fate, phase: Phase) -> bool {
    let is_pod = fate.gvk.is("", "Pod");
    // What is seen to run has no wish.
    let has_pods = !fate.wish.is_empty() || fate.requests.is_empty() || template_path(&fate.gvk).is_some();
    match phase {
        Phase::Request => true,
        Phase::Controller => !is_pod && (has_pods || fate.requests.len() > 1),
        Phase::Queue => fate.queue.is_some(),
        Phase::PodRequests => has_pods && !is_pod,
        Phase::Scheduler | Phase::Node => has_pods,
        Phase::Update => false,
    }
}

fn name(phase: Phase) -> &'static str {
    match phase {
        Phase::Request => "API server",
        Phase::Controller => "Controller",
        Phase::Queue => "Queue",
        Phase::PodRequests => "Pod admission",
        Phase::Scheduler => "Scheduler",
        Phase::Node => "Node",
        Phase::Update => "Later update",
    }
}

fn stopper(judged: &Judged, id: Id) -> Option<String> {
    let error = judged.diagnostics.iter().find(|found| found.id == id && found.severity == Severity::Error)?;
    (!error.actor.is_empty()).then(|| error.actor.clone())
}

/// How far the workload gets in the phase that stops it.
fn progress(fate: &Fate, phase: Phase) -> Option<String> {
    let of = |some: i64, wanted: i64, what: &str| {
        (some < wanted).then(|| format!("{some} of {} {what}", counted(wanted, "pod")))
    };
    match (phase, fate.replicas) {
        (Phase::Queue, _) => {
            let queue = Some(&fate.queue.as_ref()?.cluster_queue).filter(|name| !name.is_empty())?;
            Some(format!("in {queue}"))
        }
        (Phase::PodRequests, Some(Replicas { wanted, admitted, .. })) => of(admitted, wanted, "admitted"),
        (Phase::Scheduler, Some(Replicas { wanted, placed, .. })) => of(placed?, wanted, "placed"),
        _ => None,
    }
}

/// What happens in a phase that lets the workload through.
fn passage(fate: &Fate, phase: Phase) -> Option<String> {
    match phase {
        Phase::Request => Some(format!("stores the {}", fate.gvk.kind)),
        Phase::Controller => {
            let made = fate.requests.iter().skip(1).filter(|trace| trace.operation == Operation::Create);
            let askers = BTreeSet::from_iter(made.filter_map(|trace| trace.user.rsplit(':').next()));
            (!askers.is_empty()).then(|| some_of(&Vec::from_iter(askers)))
        }
        Phase::Queue => {
            let queue = fate.queue.as_ref()?;
            let flavors = Vec::from_iter(BTreeSet::from_iter(queue.flavors.values().flat_map(|set| set.values())));
            let on = if flavors.is_empty() { String::new() } else { format!(" on {}", some_of(&flavors)) };
            Some(format!("{}{on}", if queue.cluster_queue.is_empty() { &queue.by } else { &queue.cluster_queue }))
        }
        Phase::PodRequests => Some(format!("admits {}", counted(fate.replicas?.admitted, "pod"))),
        Phase::Scheduler => {
            let placement = fate.placement.as_ref()?;
            let added = placement.new_nodes.iter().map(|(_, count)| *count).fold(0, i64::saturating_add);
            Some(match placement.victims.len() {
                0 if added == 0 => format!("fits {}", counted(placement.nodes.len(), "node")),
                0 => format!("gets {}", counted(added, "new node")),
                victims => format!("preempts {}", counted(victims, "pod")),
            })
        }
        Phase::Node | Phase::Update => None,
    }
}
