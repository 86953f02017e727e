//! Merges repeated messages into findings with a count, in bounded memory.

mod relate;

use std::collections::{BTreeSet, HashMap};

use podfate_finding::{Finding, Id, Severity};

use crate::pages;
use crate::reading::{Distance, Milestone, Reading, Sign};

/// Distinct errors. Input with more is past the limit, which [`Explained::too_many_errors_at`] tells.
pub const MOST_ERRORS: usize = 20_000;
/// Distinct warnings and notes. They do not count against `MOST_ERRORS`.
const MOST_WARNINGS: usize = 200;
const MOST_DETAILS: usize = 24;
const MOST_SUBJECTS: usize = 3;
/// So many subjects are kept, to tell which findings are about the same pods.
const MOST_TRACKED: usize = 32;
const MOST_CAUSES: usize = 3;
const MOST_WAITING: usize = 1000;
/// In bytes. Details that do not fit in the message go into the help.
const LONGEST_MESSAGE: usize = 480;
const LONGEST_DETAIL: usize = 800;
const LONGEST_NAME: usize = 253;
/// If a failure names no pod, a progress event resolves it only within this many lines.
const SAME_TABLE: usize = 12;

/// What an input shows.
#[derive(Clone, Debug, Default)]
pub struct Explained {
    /// Errors first, and otherwise in the order of the input.
    pub explanations: Vec<Explanation>,
    /// How many warnings came after the limit of distinct ones was reached, and fit none of them.
    pub left_out: usize,
    /// The line of the first error for which there was no room.
    pub too_many_errors_at: Option<usize>,
}

/// One cause.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// Its help holds the details that the message has no room for, the likely causes and the next command.
    pub finding: Finding,
    /// How many lines of the input show it.
    pub count: usize,
    /// The first of them, from 1.
    pub line: usize,
}

struct Folded {
    reading: Reading,
    subjects: Vec<String>,
    count: usize,
    first_line: usize,
    last_line: usize,
    /// The pods for which no later event shows that the failure ended.
    waiting: BTreeSet<String>,
    /// The first line with a detail for which there was no room.
    more_details_at: Option<usize>,
    /// The message of a symptom that it accounts for.
    symptom: Option<String>,
}

#[derive(Default)]
pub struct Folder {
    folded: Vec<Folded>,
    positions: HashMap<(Id, Severity, Distance, String, String, String), usize>,
    /// The indices of the failures that a later event may resolve, by that event and what it has to name.
    passing: HashMap<(Milestone, String), BTreeSet<usize>>,
    warnings: usize,
    left_out: usize,
    too_many_errors_at: Option<usize>,
}

impl Folder {
    pub fn add(&mut self, sign: Sign, line: usize) {
        match sign {
            Sign::Trouble(reading) => self.trouble(*reading, line),
            Sign::Progress(milestone, pod) => self.progress(milestone, &pod, line),
        }
    }

    fn trouble(&mut self, mut reading: Reading, line: usize) {
        reading.actor = clipped(&reading.actor, LONGEST_NAME);
        reading.headline = clipped(&reading.headline, LONGEST_MESSAGE / 2);
        // One workload's symptom may have a cause in the input, and another's none.
        let workload = relate::workload(&reading.subject).filter(|_| reading.distance != Distance::Cause);
        let key = (
            reading.id,
            reading.severity,
            reading.distance,
            reading.actor.clone(),
            clipped(&[workload.unwrap_or_default(), &reading.sort].concat(), LONGEST_DETAIL),
            reading.headline.clone(),
        );
        let position = self.positions.get(&key).copied().unwrap_or(self.folded.len());
        if position == self.folded.len() {
            match reading.severity {
                Severity::Error if position - self.warnings == MOST_ERRORS => {
                    self.too_many_errors_at.get_or_insert(line);
                    return;
                }
                Severity::Error => {}
                _ if self.warnings == MOST_WARNINGS => {
                    self.left_out += 1;
                    return;
                }
                _ => self.warnings += 1,
            }
            self.positions.insert(key, position);
            self.folded.push(Folded::new(&reading, line));
        }
        if let Some(awaited) = self.folded.get_mut(position).and_then(|folded| folded.absorb(reading, line)) {
            self.passing.entry(awaited).or_default().insert(position);
        }
    }

    fn progress(&mut self, milestone: Milestone, pod: &str, line: usize) {
        // A pod that is scheduled has left its queue.
        let implied = (milestone == Milestone::Scheduled).then_some(Milestone::Admitted);
        for (milestone, name) in implied.into_iter().chain([milestone]).flat_map(|it| [(it, pod), (it, "")]) {
            for position in self.passing.remove(&(milestone, name.into())).unwrap_or_default() {
                let Some(folded) = self.folded.get_mut(position) else { continue };
                let is_its = if name.is_empty() {
                    line <= folded.last_line + SAME_TABLE
                } else {
                    folded.waiting.len() < MOST_WAITING
                };
                if is_its {
                    folded.waiting.remove(name);
                }
            }
        }
    }

    pub fn finish(mut self) -> Explained {
        self.folded = relate::one_for_each_cause(self.folded);
        self.folded.sort_by_key(Folded::severity);
        let explanations = self.folded.iter().map(Folded::explanation).collect();
        Explained { explanations, left_out: self.left_out, too_many_errors_at: self.too_many_errors_at }
    }
}

impl Folded {
    fn new(first: &Reading, line: usize) -> Folded {
        let reading = Reading { details: Vec::new(), likely: Vec::new(), ..first.clone() };
        Folded {
            reading,
            subjects: Vec::new(),
            count: 0,
            first_line: line,
            last_line: 0,
            waiting: BTreeSet::new(),
            more_details_at: None,
            symptom: None,
        }
    }

    /// Returns the event that would resolve `reading`, with the name that it has to give.
    fn absorb(&mut self, reading: Reading, line: usize) -> Option<(Milestone, String)> {
        self.count += usize::from(std::mem::replace(&mut self.last_line, line) != line);
        self.reading.until = self.reading.until.filter(|_| reading.until.is_some());
        self.add_details(reading.details, line);
        reading.likely.into_iter().for_each(|cause| remember(&mut self.reading.likely, cause, MOST_CAUSES));
        let subject = clipped(&reading.subject, LONGEST_NAME);
        let pod = subject.strip_prefix("pod ").filter(|_| self.reading.until != Some(Milestone::Created));
        let name = clipped(reading.awaited.as_deref().or(pod).unwrap_or_default(), LONGEST_DETAIL);
        remember(&mut self.subjects, subject, MOST_TRACKED);
        let until = self.reading.until.filter(|_| self.waiting.len() < MOST_WAITING)?;
        self.waiting.insert(name.clone());
        Some((until, name))
    }

    fn add_details(&mut self, new: Vec<(String, String)>, line: usize) {
        let details = &mut self.reading.details;
        for (key, text) in new {
            let key = clipped(&key, LONGEST_DETAIL);
            if details.iter().any(|(known, _)| *known == key) {
                continue;
            }
            if details.len() < MOST_DETAILS {
                details.push((key, clipped(&text, LONGEST_DETAIL)));
            } else {
                self.more_details_at.get_or_insert(line);
            }
        }
    }

    fn is_over(&self) -> bool {
        self.reading.until.is_some() && self.waiting.is_empty()
    }

    fn severity(&self) -> Severity {
        if self.is_over() { Severity::Note } else { self.reading.severity }
    }

    fn explanation(&self) -> Explanation {
        let reading = &self.reading;
        let (message, overflow) = self.message();
        let mut help: Vec<String> = overflow.into_iter().map(|rest| format!("More: {rest}")).collect();
        help.extend(self.more_details_at.map(|line| format!("The input has further details, from line {line} on.")));
        help.extend(self.symptom.iter().map(|symptom| format!("As a result, {symptom}.")));
        if self.is_over() {
            help.push("This passed: the pod got further later in the input.".into());
        } else {
            let page = pages::page(reading.id);
            let specific = reading.likely.iter().map(String::as_str);
            let causes = specific.chain(page.causes.iter().map(String::as_str).filter(|_| reading.likely.is_empty()));
            let labels = ["Likely", "Less likely", "Less likely"];
            help.extend(labels.into_iter().zip(causes).map(|(label, cause)| format!("{label}: {cause}")));
            help.extend(reading.next.as_deref().or(page.next).map(|command| format!("Next: {command}")));
        }
        let finding =
            Finding::new(self.severity(), reading.id, message).by(&reading.actor).at(reading.path.clone(), "");
        let help = Some(help.join("\n")).filter(|help| !help.is_empty());
        Explanation { finding: Finding { help, ..finding }, count: self.count, line: self.first_line }
    }

    /// The message, and the details that it has no room for.
    fn message(&self) -> (String, Option<String>) {
        let named = self.subjects.iter().take(MOST_SUBJECTS).map(String::as_str);
        let named: Vec<_> = named.chain((self.subjects.len() > MOST_SUBJECTS).then_some("others")).collect();
        let about = if named.is_empty() { String::new() } else { format!(" ({})", clipped(&named.join(", "), 140)) };
        let mut message = self.reading.headline.clone();
        let room = LONGEST_MESSAGE - about.len();
        let mut details = self.reading.details.iter().map(|(_, text)| text.as_str()).peekable();
        let mut separator = ": ";
        while let Some(detail) = details.next_if(|detail| message.len() + 2 + detail.len() <= room) {
            message.extend([std::mem::replace(&mut separator, "; "), detail]);
        }
        if let Some(first) = details.peek().filter(|_| separator == ": ") {
            message = clipped(&format!("{message}: {first}"), room);
        }
        (message + &about, details.peek().is_some().then(|| details.collect::<Vec<_>>().join("; ")))
    }
}

fn remember(known: &mut Vec<String>, new: String, most: usize) {
    if known.len() < most && !new.is_empty() && !known.contains(&new) {
        known.push(new);
    }
}

fn clipped(text: &str, most: usize) -> String {
    if text.len() <= most {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(most - '…'.len_utf8())])
    }
}
