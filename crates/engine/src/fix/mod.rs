//! The smallest change that gets a workload through. Every proposed change is checked by judging the result.

mod api_version;
mod draft;
mod experiment;
pub mod grant;
mod node;
mod placement;
mod queue;
mod remedies;
mod resources;

use podfate_data::Value;
use podfate_data::pod::containers;
use podfate_finding::{Finding, Verdict};

use crate::engine::Engine;
use crate::fate::{Fate, Question};
use crate::pipeline::judge;
use draft::Draft;
use resources::Sizing;

/// One repair can uncover the need for another, this many times.
const ROUNDS: usize = 8;

/// What may be done.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether changes are allowed that could stop or starve a container.
    pub allow_unsafe: bool,
    /// How many dry runs one workload's experiments may make.
    pub budget: usize,
}

/// The result of fixing a workload.
pub struct Fixed {
    /// The manifest with the changes.
    pub object: Value,
    /// What was changed and why, a sentence each.
    pub changes: Vec<String>,
    /// What experiments showed of a refusal, and what the changes may break.
    pub learned: Vec<String>,
    /// Objects that the cluster needs first. The fate is without them.
    pub additions: Vec<Value>,
    /// Whether it is left as written because it needs limits that only its author can choose. `learned` names them.
    pub needs_limits: bool,
    /// The fate of `object`.
    pub fate: Fate,
}

/// Whether nothing is known to stop it.
pub fn is_through(fate: &Fate) -> bool {
    !fate.findings.iter().any(Finding::is_blocker) && fate.verdict() >= Verdict::Unknown
}

/// Fixes the workload as far as `options` allow. `fate` is the one that it has as written.
pub fn fix(cluster: &Engine, question: Question, fate: &Fate, options: Options) -> Fixed {
    let mut search = Search { cluster, question, options, learned: Vec::new() };
    let needs_limits = |draft: &Draft| !options.allow_unsafe && !draft.sizing.chosen_limits.is_empty();
    let (mut draft, mut result) = search.run(fate, 0);
    // Guessed amounts can overrun a quota or a LimitRange, so try smaller presets. The smallest needs `--unsafe`.
    for resource_preset in 1..resources::PRESETS - usize::from(!options.allow_unsafe) {
        if !draft.sizing.has_guessed || is_through(&result) || !draft.additions.is_empty() || needs_limits(&draft) {
            break;
        }
        (draft, result) = search.run(fate, resource_preset);
    }
    let (mut learned, needs_limits) = (search.learned, needs_limits(&draft));
    if needs_limits {
        learned.append(&mut draft.sizing.chosen_limits);
        (draft, result) = (Draft { additions: draft.additions, ..Draft::new(question.object.clone()) }, fate.clone());
    }
    learned.extend(cautions(question.object, &draft));
    learned.dedup();
    let Draft { object, changes, additions, .. } = draft;
    Fixed { object, changes, learned, additions, needs_limits, fate: result }
}

/// Why a workload that is admitted with the changes may still not work.
fn cautions(written: &Value, draft: &Draft) -> impl Iterator<Item = String> {
    let (before, after) = (Draft::new(written.clone()), draft);
    let anywhere =
        |draft: &Draft, test: &dyn Fn(&Value) -> bool| draft.specs().iter().any(|spec| test(draft.get(spec)));
    let rests_on_image = |spec: &Value| {
        containers(spec).any(|container| {
            let setting =
                |field| [container.fields, spec].into_iter().find_map(|holder| holder["securityContext"].get(field));
            setting("runAsNonRoot").is_some_and(Value::is_true) && setting("runAsUser").is_none()
        })
    };
    let reaches_node = |spec: &Value| {
        ["hostIPC", "hostNetwork", "hostPID"].iter().any(|field| spec[*field].is_true())
            || spec["volumes"].items().iter().any(|volume| volume.has("hostPath"))
            || containers(spec).any(|container| container.fields["securityContext"]["privileged"].is_true())
    };
    let cautions = [
        (
            anywhere(after, &rests_on_image) && !anywhere(&before, &rests_on_image),
            "it starts only if its image has a numeric user other than 0; otherwise set runAsUser too",
        ),
        (
            anywhere(&before, &reaches_node) && !anywhere(after, &reaches_node),
            "it no longer reaches the node; if it is an agent that needs to, use --grant instead",
        ),
    ];
    cautions.into_iter().filter(|(holds, _)| *holds).map(|(_, caution)| caution.to_owned())
}

struct Search<'a> {
    cluster: &'a Engine,
    question: Question<'a>,
    options: Options,
    learned: Vec<String>,
}

impl Search<'_> {
    fn judge(&self, draft: &Draft) -> Fate {
        judge(self.cluster, Question { object: &draft.object, ..self.question })
    }

    /// As [`Search::judge`], while the budget lasts.
    fn try_out(&mut self, draft: &Draft) -> Option<Fate> {
        self.options.budget = self.options.budget.checked_sub(1)?;
        Some(self.judge(draft))
    }

    fn run(&mut self, fate: &Fate, resource_preset: usize) -> (Draft, Fate) {
        let (mut draft, mut fate) = (Draft::new(self.question.object.clone()), fate.clone());
        draft.sizing = Sizing::new(resource_preset, &fate);
        for _ in 0..ROUNDS {
            if is_through(&fate) {
                break;
            }
            let before = draft.clone();
            remedies::apply(self.cluster, &mut draft, &fate, self.options.allow_unsafe);
            if !draft.additions.is_empty() {
                // No edit can be checked until the cluster has these new objects.
                return (Draft { additions: draft.additions, ..before }, fate);
            }
            if draft.object != before.object {
                fate = self.judge(&draft);
            } else if let Some(found) = self.experiment(&draft, &fate).or_else(|| self.place(&draft, &fate)) {
                (draft, fate) = found;
            } else {
                break;
            }
        }
        draft.note_derived_limits(&fate);
        (draft, fate)
    }
}
