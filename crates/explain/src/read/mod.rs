//! Reads the messages in stripped text. Each file knows those of one part of the cluster, and none knows a wrapper.

mod access;
mod advice;
mod api;
mod confinement;
mod containers;
mod context;
mod devices;
mod diff;
mod events;
mod evictions;
mod fields;
mod form;
mod helm;
mod images;
mod kata;
mod managed;
mod message;
mod network;
mod node;
mod plugins;
mod policies;
mod queues;
mod runtime;
mod scheduler;
mod shortage;
mod updates;
mod validation;
mod volumes;
mod webhooks;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::pattern::{Pattern, flat};
use crate::reading::{Distance, Milestone, Reading, Sign};
use crate::strip::Stripped;
use context::Context;
use form::Form;
use message::Message;

/// The cue of everything that is looked up by name.
const NOT_FOUND: &str = "\" not found";

/// The actor of what the API server itself refuses.
const SERVER: &str = "kube-apiserver";

#[derive(Clone, Copy)]
enum Action {
    Read(fn(&Message) -> Vec<Reading>),
    Fill(Form),
    Progress(Milestone),
}

/// Recognises one form of message.
struct Reader {
    /// Fixed phrases, of which every match contains one. They are searched for in raw logs, so after their first
    /// character they must hold nothing that gets escaped.
    cues: &'static [&'static str],
    pattern: &'static str,
    action: Action,
    /// Whether the message is generic, and is read only if no reader before it matched inside it or around it. The
    /// specific readers run first, and then these in their order.
    is_fallback: bool,
}

const fn reader(cues: &'static [&'static str], pattern: &'static str, read: fn(&Message) -> Vec<Reading>) -> Reader {
    Reader { cues, pattern, action: Action::Read(read), is_fallback: false }
}

const fn fallback(cues: &'static [&'static str], pattern: &'static str, read: fn(&Message) -> Vec<Reading>) -> Reader {
    Reader { cues, pattern, action: Action::Read(read), is_fallback: true }
}

const fn known(cues: &'static [&'static str], pattern: &'static str, form: Form) -> Reader {
    Reader { cues, pattern, action: Action::Fill(form), is_fallback: false }
}

const fn generic(cues: &'static [&'static str], pattern: &'static str, form: Form) -> Reader {
    Reader { cues, pattern, action: Action::Fill(form), is_fallback: true }
}

const fn progress(cues: &'static [&'static str], pattern: &'static str, milestone: Milestone) -> Reader {
    Reader { cues, pattern, action: Action::Progress(milestone), is_fallback: false }
}

const PROGRESS: &[Reader] = &[
    progress(&["Created pod:"], "Created pod:", Milestone::Created),
    progress(&["Admitted by ClusterQueue"], "Admitted by ClusterQueue", Milestone::Admitted),
    progress(&["Successfully provisioned"], "Successfully provisioned volume", Milestone::Provisioned),
    progress(&["Successfully assigned"], r"Successfully assigned ([\w-]+/)?{pod}", Milestone::Scheduled),
    progress(&["Successfully pulled"], "Successfully pulled image {key}", Milestone::Pulled),
    progress(&["Started container", "Container started"], "Started container|Container started", Milestone::Started),
];

const FAMILIES: [&[Reader]; 23] = [
    access::READERS,
    api::READERS,
    validation::READERS,
    updates::READERS,
    plugins::READERS,
    policies::READERS,
    webhooks::READERS,
    managed::READERS,
    queues::READERS,
    scheduler::READERS,
    node::READERS,
    confinement::READERS,
    devices::READERS,
    images::READERS,
    network::READERS,
    containers::READERS,
    volumes::READERS,
    kata::READERS,
    runtime::READERS,
    evictions::READERS,
    events::READERS,
    helm::READERS,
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
    // A DFA of this many cues takes longer to build than a paste takes to read.
    let cues =
        AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::ContiguousNFA)).build(cues).ok();
    Catalog { readers, cues, owners }
});

/// The phrases of which every message holds one.
pub fn cues() -> impl Iterator<Item = &'static str> {
    FAMILIES.into_iter().flatten().flat_map(|reader| reader.cues).copied()
}

/// What the text shows, each sign with its place, in the order of the text.
pub fn signs(stripped: &Stripped) -> Vec<(usize, Sign)> {
    let mut signs = Vec::new();
    let (context, mut claimed) = (Context::new(&stripped.text), Claimed::default());
    let (fallbacks, others): (Vec<_>, Vec<_>) = cued(&stripped.text).partition(|(reader, _)| reader.is_fallback);
    for (reader, pattern) in others.into_iter().chain(fallbacks) {
        for (hit, rest) in pattern.sections(&stripped.text) {
            let Range { start, end } = hit.span();
            let message = Message { context: &context, stripped, limit: end + rest.len(), hit };
            let readings = match reader.action {
                Action::Progress(milestone) => {
                    signs.push((start, Sign::Progress(milestone, message.or("key", &message.pod()).into())));
                    continue;
                }
                _ if reader.is_fallback && claimed.touches(&message) => continue,
                Action::Read(read) => read(&message),
                Action::Fill(form) => {
                    claimed.quoted.extend(form.quoted(&message).map(|quoted| (quoted.start, quoted.end)));
                    vec![form.read(&message)]
                }
            };
            for reading in readings {
                if reader.is_fallback || reading.distance == Distance::Cause {
                    claimed.matches.extend([start, end.saturating_sub(1)]);
                }
                let table = reading.rank.map_or(0, |_| context.table(start));
                let reading = Reading { subject: message.subject(), table, ..advice::added(reading) };
                signs.push((start, Sign::Trouble(Box::new(reading))));
            }
        }
    }
    signs.sort_by_key(|(start, _)| *start);
    signs
}

/// What has been read of a text.
#[derive(Default)]
struct Claimed {
    /// The first and last byte of each match.
    matches: BTreeSet<usize>,
    /// The end of each stretch that a finding quotes, by its start.
    quoted: BTreeMap<usize, usize>,
}

impl Claimed {
    fn touches(&self, message: &Message) -> bool {
        let start = message.hit.span().start;
        self.quoted.range(..=start).next_back().is_some_and(|(_, end)| start < *end)
            || self.matches.range(message.reach()).next().is_some()
    }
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
