//! One thing that a status or an event shows.

use podfate_finding::{Finding, Id, Phase, Severity};

use super::objects::Event;

/// In bytes. A controller may quote a whole object.
const LONGEST_QUOTE: usize = 400;

#[derive(Clone)]
pub(super) struct Sign {
    pub(super) phase: Phase,
    /// An error where the cause shows, and a gap where only the standstill does.
    pub(super) finding: Finding,
    pub(super) since: Option<i64>,
    /// The pods that show it.
    pub(super) pods: Vec<String>,
    /// The actor's own words, where it made a decision that podfate can make again.
    pub(super) decision: Option<String>,
}

/// `text` on one line, and not too long.
pub(super) fn quoted(text: &str) -> String {
    let mut line = Vec::from_iter(text.split_whitespace()).join(" ");
    if line.len() > LONGEST_QUOTE {
        // Half of a secret would not be recognised, so the cut is made between words.
        let end = line[..line.floor_char_boundary(LONGEST_QUOTE)].rfind(' ').unwrap_or(0);
        line.replace_range(end.., " …");
    }
    line
}

/// An error with the likeliest cause and the next command of its page.
pub(super) fn with_page(finding: Finding) -> Finding {
    let page = podfate_explain::pages::page(finding.id);
    let causes = page.causes.iter().take(1).map(|cause| format!("Likely: {cause}"));
    let lines: Vec<_> = causes.chain(page.next.map(|command| format!("Next: {command}"))).collect();
    Finding { help: finding.help.clone().or_else(|| (!lines.is_empty()).then(|| lines.join("\n"))), ..finding }
}

/// The error that `explain` reads in a message, if it knows it.
pub(super) fn explained(reason: &str, message: &str) -> Option<Finding> {
    let explanations = podfate_explain::explain(&format!("Warning {reason} {message}")).explanations;
    let mut finding = explanations.into_iter().map(|it| it.finding).find(|it| it.severity == Severity::Error)?;
    // `why` has done what the other commands would, and its report is to fit one screen.
    let is_kept = |line: &&str| !line.starts_with("Next: podfate") && !line.starts_with("Less likely");
    let help = finding.help.take().map(|help| Vec::from_iter(help.lines().filter(is_kept)).join("\n"));
    Some(Finding { help: help.filter(|help| !help.is_empty()), place: Default::default(), ..finding })
}

impl Sign {
    pub(super) fn new(phase: Phase, finding: Finding, since: Option<i64>) -> Sign {
        Sign { phase, finding, since, pods: Vec::new(), decision: None }
    }

    /// A standstill for which the cluster gives no cause.
    pub(super) fn unexplained(phase: Phase, actor: &str, message: String, since: Option<i64>) -> Sign {
        Sign::new(phase, Finding::gap(Id::Stalled, message).by(actor), since)
    }

    /// What `actor` reports, as `explain` reads it, or else in its own words under `id`.
    pub(super) fn reported(phase: Phase, id: Id, actor: &str, (reason, message): (&str, &str)) -> Sign {
        let as_said = || {
            let words =
                [reason, &quoted(message)].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(": ");
            Finding::error(id, format!("{actor} reports {words}"))
        };
        let mut finding = explained(reason, message).unwrap_or_else(as_said);
        if finding.actor.is_empty() {
            finding.actor = actor.into();
        }
        Sign::new(phase, finding, None)
    }

    pub(super) fn of_event(phase: Phase, id: Id, actor: &str, event: &Event) -> Sign {
        let actor = if event.actor.is_empty() { actor } else { &event.actor };
        Sign::reported(phase, id, actor, (&event.reason, &event.message)).since(event.first)
    }

    pub(super) fn since(self, since: Option<i64>) -> Sign {
        Sign { since: since.or(self.since), ..self }
    }

    pub(super) fn deciding(self, words: &str) -> Sign {
        // The end of the scheduler's line only adds that preemption does not help.
        let words = [" no new claims to deallocate", " preemption: "]
            .iter()
            .fold(words, |words, end| words.split(end).next().unwrap_or_default());
        Sign { decision: Some(quoted(words.trim_start_matches("(combined from similar events): "))), ..self }
    }

    pub(super) fn is_error(&self) -> bool {
        self.finding.severity == Severity::Error
    }

    /// Whether it keeps the workload from counting as healthy.
    pub(super) fn is_trouble(&self) -> bool {
        self.is_error() || self.finding.is_gap
    }
}

/// Folds the signs that differ only in their pod.
pub(super) fn folded(signs: Vec<Sign>) -> Vec<Sign> {
    let (mut kept, mut positions) = (Vec::<Sign>::new(), std::collections::HashMap::new());
    for sign in signs {
        // Restarts, names and addresses differ from one replica to the next. An exit code is shorter than those.
        let words = sign.finding.message.split(", after ").next().unwrap_or_default().split(' ');
        let common: String = words.filter(|word| word.len() <= 3 || !word.contains(char::is_numeric)).collect();
        let key = (sign.finding.id, sign.finding.severity, common);
        let position = *positions.entry(key).or_insert(kept.len());
        match kept.get_mut(position) {
            Some(known) => {
                known.since = known.since.into_iter().chain(sign.since).min();
                let new = sign.pods.into_iter().filter(|pod| known.pods.last() != Some(pod));
                known.pods.extend(Vec::from_iter(new));
            }
            None => kept.push(sign),
        }
    }
    kept.sort_by_key(|sign| (sign.finding.severity, sign.phase));
    kept
}
