//! Reads the messages in stripped text. Each file knows those of one part of the cluster, and none knows a wrapper.

mod access;
mod api;
mod confinement;
mod diff;
mod fields;
mod message;
mod node;
mod plugins;
mod policies;
mod queues;
mod scheduler;
mod updates;
mod validation;
mod webhooks;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::pattern::{Pattern, flat};
use crate::reading::{Milestone, Reading, Sign};
use crate::strip::Stripped;
use message::Message;

/// The cue of everything that is looked up by name.
const NOT_FOUND: &str = "\" not found";

/// The actor of what the API server itself refuses.
const SERVER: &str = "kube-apiserver";

#[derive(Clone, Copy)]
enum Action {
    Read(fn(&Message) -> Vec<Reading>),
    /// Reads a generic message only if no more specific reader matched inside it.
    Fallback(fn(&Message) -> Vec<Reading>),
    Progress(Milestone),
}

/// Recognises one form of message.
struct Reader {
    /// Fixed phrases, of which every match contains one. They are searched for in raw logs, so after their first
    /// character they must hold nothing that gets escaped.
    cues: &'static [&'static str],
    pattern: &'static str,
    action: Action,
}

const fn reader(cues: &'static [&'static str], pattern: &'static str, read: fn(&Message) -> Vec<Reading>) -> Reader {
    Reader { cues, pattern, action: Action::Read(read) }
}

const fn fallback(cues: &'static [&'static str], pattern: &'static str, read: fn(&Message) -> Vec<Reading>) -> Reader {
    Reader { cues, pattern, action: Action::Fallback(read) }
}

const PROGRESS: &[Reader] = &[
    Reader { cues: &["Created pod:"], pattern: "Created pod:", action: Action::Progress(Milestone::Created) },
    Reader {
        cues: &["Successfully assigned"],
        pattern: r"Successfully assigned ([\w-]+/)?{pod}",
        action: Action::Progress(Milestone::Scheduled),
    },
    Reader {
        cues: &["Started container", "Container started"],
        pattern: "Started container|Container started",
        action: Action::Progress(Milestone::Started),
    },
];

const FAMILIES: [&[Reader]; 12] = [
    access::READERS,
    api::READERS,
    validation::READERS,
    updates::READERS,
    plugins::READERS,
    policies::READERS,
    webhooks::READERS,
    queues::READERS,
    scheduler::READERS,
    node::READERS,
    confinement::READERS,
    PROGRESS,
];

struct Catalog {
    readers: Vec<(&'static Reader, Pattern)>,
    cues: Option<AhoCorasick>,
    /// The reader of each cue.
    owners: Vec<usize>,
}

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let readers: Vec<_> = FAMILIES.into_iter().flatten().map(|reader| (reader, Pattern::new(reader.pattern))).collect();
    let cues =
        readers.iter().enumerate().flat_map(|(owner, (reader, _))| reader.cues.iter().map(move |cue| (owner, *cue)));
    let (owners, cues): (Vec<usize>, Vec<&str>) = cues.unzip();
    let cues = AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(cues).ok();
    Catalog { readers, cues, owners }
});

/// The phrases of which every message holds one.
pub fn cues() -> impl Iterator<Item = &'static str> {
    FAMILIES.into_iter().flatten().flat_map(|reader| reader.cues).copied()
}

/// What the text shows, each sign with its place, in the order of the text.
pub fn signs(stripped: &Stripped) -> Vec<(usize, Sign)> {
    let mut signs = Vec::new();
    let mut claimed = BTreeSet::new();
    let (fallbacks, others): (Vec<_>, Vec<_>) =
        cued(&stripped.text).partition(|(reader, _)| matches!(reader.action, Action::Fallback(_)));
    for (reader, pattern) in others.into_iter().chain(fallbacks) {
        for (hit, rest) in pattern.sections(&stripped.text) {
            let Range { start, end } = hit.span();
            let message = Message { stripped, limit: end + rest.len(), hit };
            let readings = match reader.action {
                Action::Progress(milestone) => {
                    signs.push((start, Sign::Progress(milestone, message.pod())));
                    continue;
                }
                Action::Fallback(_) if claimed.range(message.reach()).next().is_some() => continue,
                Action::Read(read) | Action::Fallback(read) => read(&message),
            };
            for reading in readings {
                claimed.extend([start, end.saturating_sub(1)]);
                signs.push((start, Sign::Trouble(Box::new(Reading { subject: message.subject(), ..reading }))));
            }
        }
    }
    signs.sort_by_key(|(start, _)| *start);
    signs
}

/// The readers with a cue in the text.
fn cued(text: &str) -> impl Iterator<Item = &'static (&'static Reader, Pattern)> + use<> {
    let text = flat(text);
    let found = CATALOG.cues.iter().flat_map(|cues| cues.find_overlapping_iter(&text));
    let owners: BTreeSet<usize> =
        found.filter_map(|cue| CATALOG.owners.get(cue.pattern().as_usize()).copied()).collect();
    owners.into_iter().filter_map(|owner| CATALOG.readers.get(owner))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_no_cue_gets_escaped() {
        assert!(CATALOG.cues.is_some());
        for (reader, pattern) in &CATALOG.readers {
            assert!(pattern.regex().is_some(), "{}", reader.pattern);
            assert!(
                reader.cues.iter().all(|cue| !cue.trim_start_matches('"').contains(['"', '\'', '<', '>', '&', '\\'])),
                "{}",
                reader.pattern
            );
        }
    }
}
