//! The text report: quiet for what passes; for the rest, the timeline and then each cause at its source line.

mod alike;
mod block;
mod excerpt;
mod noted;
mod timeline;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, Write};

use podfate_data::{ObjectKey, Version};
use podfate_finding::{Id, Severity, Verdict, counted};

use super::Judged;
use crate::output::printable;
pub use alike::each_cause_once;
pub use excerpt::{exit_for_usage, print_error};
pub(super) use excerpt::{remarks, shown_line};
pub(super) use noted::Noted;
pub use timeline::Mark;
pub(super) use timeline::outcome;

/// Without `-v`, the closing notes stop after so many lines, and each line after so many items.
const NOTES_SHOWN: usize = 12;

/// Without `-v`, a note that is the same for so many webhooks moves into the summary line.
const MANY: usize = 5;

/// How text is rendered.
#[derive(Clone, Copy)]
pub struct Style {
    /// Whether it has colour.
    pub colour: bool,
    /// Whether it leaves nothing out.
    pub verbose: bool,
}

/// The kinds of closing notes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Assumed,
    Note,
}

/// One subject's text.
#[derive(Default)]
pub(super) struct Entry {
    timeline: String,
    /// Each with whether it is about the cluster alone, and so needs saying only once.
    findings: Vec<(String, bool)>,
    /// Each with its actor.
    notes: Vec<(Topic, String, String)>,
    warnings: usize,
    assumptions: Vec<ObjectKey>,
    /// The cause and the subject, where the only cause is one that all its neighbours share.
    shared_cause: Option<(String, String)>,
}

impl Style {
    /// `text` in `style`, if there is colour.
    pub fn paint(self, style: anstyle::Style, text: &str) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    pub(super) fn entry(self, judged: &Judged) -> Entry {
        let (notes, findings): (Vec<_>, Vec<_>) =
            judged.diagnostics.iter().partition(|found| found.severity == Severity::Note);
        let findings: Vec<_> = if self.verbose || findings.len() < 2 {
            findings.into_iter().map(Cow::Borrowed).collect()
        } else {
            each_cause_once(findings)
        };
        let shown = self.verbose || !findings.is_empty() || judged.fate.verdict() != Verdict::Passes;
        let mut entry =
            Entry { timeline: if shown { self.timeline(judged) } else { String::new() }, ..Entry::default() };
        for note in notes {
            match note.id {
                Id::Assumed => entry.notes.push((Topic::Assumed, note.message.clone(), note.actor.clone())),
                id if shown && id != Id::NotChecked => {
                    // Notes at different fields may read the same.
                    let line = self.line(1, Mark::Remark, &note.message);
                    if !entry.timeline.ends_with(&line) {
                        entry.timeline.push_str(&line);
                    }
                }
                _ => entry.notes.push((Topic::Note, note.message.clone(), note.actor.clone())),
            }
        }
        entry.assumptions = judged.fate.assumptions().into_iter().cloned().collect();
        entry.warnings = findings.iter().filter(|finding| finding.severity == Severity::Warning).count();
        entry.shared_cause = match findings.as_slice() {
            [only] if only.id == Id::NamespaceMissing && !self.verbose => {
                Some((only.message.clone(), judged.fate.subject.to_string()))
            }
            _ => None,
        };
        let is_general = |id: Id| id.is_not_evaluated() || matches!(id, Id::KindHidden | Id::DryRunUnanswered);
        entry.findings = findings.iter().map(|finding| (self.diagnostic(finding), is_general(finding.id))).collect();
        entry.findings.sort_by_key(|(_, is_general)| *is_general);
        entry
    }
}

fn write_line(out: &mut impl Write, text: &str) -> io::Result<()> {
    out.write_all(text.as_bytes())?;
    out.write_all(b"\n")
}

/// Writes entries, and keeps what is said at the end.
pub(super) struct Writer {
    style: Style,
    said: HashSet<String>,
    /// Notes of the form `statement: item` are folded by their statement.
    notes: BTreeMap<(Topic, String), BTreeSet<String>>,
    /// The notes that name their actor, by what they say of it.
    of_actors: BTreeMap<(Topic, String), BTreeSet<String>>,
    verdicts: BTreeMap<Verdict, usize>,
    warnings: usize,
    assumptions: HashSet<ObjectKey>,
}

impl Writer {
    pub(super) fn new(style: Style) -> Writer {
        let (said, notes, of_actors, verdicts, assumptions) = Default::default();
        Writer { style, said, notes, of_actors, verdicts, warnings: 0, assumptions }
    }

    pub(super) fn note(&mut self, topic: Topic, note: String) {
        match note.split_once(": ") {
            Some((statement, item)) => _ = self.notes.entry((topic, statement.into())).or_default().insert(item.into()),
            None => _ = self.notes.entry((topic, note)).or_default(),
        }
    }

    pub(super) fn add(&mut self, out: &mut impl Write, verdict: Verdict, entry: Entry) -> io::Result<()> {
        *self.verdicts.entry(verdict).or_default() += 1;
        self.warnings += entry.warnings;
        self.assumptions.extend(entry.assumptions);
        for (topic, note, actor) in entry.notes {
            let is_plain = !self.style.verbose && !note.contains(": ");
            match is_plain.then(|| alike::without_name(&note, &actor)).flatten() {
                Some(statement) => _ = self.of_actors.entry((topic, statement)).or_default().insert(actor),
                None => self.note(topic, note),
            }
        }
        if let Some((cause, subject)) = entry.shared_cause
            && !self.said.insert(cause.clone())
        {
            self.note(Topic::Note, format!("also refused, since {cause}: {subject}"));
            return Ok(());
        }
        if !entry.timeline.is_empty() {
            write_line(out, &entry.timeline)?;
        }
        for (finding, is_general) in entry.findings {
            if !is_general || self.said.insert(finding.clone()) {
                write_line(out, &finding)?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, out: &mut impl Write, version: Version) -> io::Result<()> {
        let mut summary = self.summary(version);
        for ((topic, statement), actors) in std::mem::take(&mut self.of_actors) {
            if actors.len() < MANY {
                actors.iter().for_each(|actor| self.note(topic, alike::with_name(&statement, actor)));
            } else {
                let lead = if topic == Topic::Assumed { "; assumed: " } else { "; " };
                summary.extend([lead, &alike::with_name(&statement, &alike::each_of(&Vec::from_iter(actors)))]);
            }
        }
        let most = if self.style.verbose { usize::MAX } else { NOTES_SHOWN };
        let dim = |text: &str| self.style.paint(anstyle::Style::new().dimmed(), &printable(text));
        let rest = |count: usize| (count > most).then(|| format!("{} more, which -v shows", count - most));
        for (topic, word) in [(Topic::Assumed, "assumed"), (Topic::Note, "note")] {
            let notes = self.notes.iter().filter(|((own, _), _)| *own == topic);
            let lines = notes.clone().take(most).map(|((_, statement), items)| {
                let listed: Vec<_> = items.iter().take(most).cloned().chain(rest(items.len())).collect();
                if listed.is_empty() { statement.clone() } else { format!("{statement}: {}", listed.join(", ")) }
            });
            lines
                .chain(rest(notes.count()))
                .try_for_each(|line| writeln!(out, "{}", dim(&format!("{word}: {line}"))))?;
        }
        writeln!(out, "{}", self.style.paint(anstyle::Style::new().bold(), &printable(&summary)))
    }

    fn summary(&self, version: Version) -> String {
        let verdicts = self.verdicts.iter().map(|(verdict, count)| match (verdict, count) {
            (Verdict::Passes, 2..) => format!("{count} pass"),
            _ => format!("{count} {}", verdict.name()),
        });
        let others = [(self.warnings, "warning"), (self.assumptions.len(), "assumption")].into_iter();
        let parts: Vec<_> =
            verdicts.chain(others.filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun))).collect();
        let objects = counted(self.verdicts.values().sum::<usize>(), "object");
        format!("{objects} on Kubernetes {version}{}{}", if parts.is_empty() { "" } else { ": " }, parts.join(", "))
    }
}
