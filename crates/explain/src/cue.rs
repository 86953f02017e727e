//! Searches a raw log for cues: the fixed phrases that select a reader. A line break may split a cue.
//!
//! The search omits a cue's first bytes, so a break among them does not matter. A later break is found by a line that
//! ends in a prefix of the cue.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Anchored, Input, StartKind};
use memchr::{memchr2_iter, memmem};

use crate::read;
use crate::strip::{Break, Line};

/// The bytes of a cue that the search leaves out.
const HEAD: usize = 3;
/// How much of a line shows how it starts or ends.
const EDGE: usize = 96;

struct Searchers {
    rests: AhoCorasick,
    /// Every prefix of a cue that is longer than `HEAD`, reversed.
    starts: AhoCorasick,
}

static SEARCHERS: LazyLock<Option<Searchers>> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA));
    let rests = builder.build(read::cues().map(|cue| cue.get(HEAD..).unwrap_or(cue).trim_start())).ok()?;
    let starts = read::cues().flat_map(|cue| (HEAD + 1..cue.len()).filter_map(|end| Some(cue.get(..end)?.trim_end())));
    let starts = starts.filter(|start| start.len() > HEAD).map(|start| start.bytes().rev().collect::<Vec<_>>());
    builder.kind(Some(AhoCorasickKind::ContiguousNFA)).start_kind(StartKind::Anchored);
    Some(Searchers { rests, starts: builder.build(starts).ok()? })
});

/// A forward-only search for the offsets at which a cue may be.
#[derive(Default)]
pub struct Cues {
    /// The offset of the next unbroken cue, or of the end. It is cached so that no byte is searched twice.
    whole: Option<usize>,
}

impl Cues {
    /// The first such offset from `from` on.
    pub fn next(&mut self, raw: &[u8], from: usize) -> Option<usize> {
        let searchers = SEARCHERS.as_ref()?;
        let search = || searchers.rests.find(&raw[from..]).map_or(raw.len(), |found| from + found.start());
        let whole = *self.whole.insert(self.whole.filter(|whole| *whole >= from).unwrap_or_else(search));
        // Inside a quoted string a line break is `\n`.
        let breaks = memchr2_iter(b'\n', b'\\', &raw[from..whole]).map(|at| from + at);
        let mut breaks = breaks.filter(|at| raw[*at] == b'\n' || raw.get(at + 1) == Some(&b'n'));
        let parted = breaks.find(|at| {
            searchers.ends_in_a_start(&raw[from.max(at.saturating_sub(EDGE))..*at]) && goes_on(&raw[at + 1..])
        });
        parted.map(|at| at - 1).or((whole < raw.len()).then_some(whole))
    }
}

impl Searchers {
    fn ends_in_a_start(&self, end: &[u8]) -> bool {
        let is_dressed =
            end.contains(&0x1b) || end.last().is_some_and(u8::is_ascii_digit) && memmem::find(end, b".py:").is_some();
        let undressed = is_dressed.then(|| Line::read(&String::from_utf8_lossy(end)).text);
        let end = undressed.as_ref().map_or(end, String::as_bytes);
        let is_margin = |byte: &&u8| byte.is_ascii_whitespace() || !byte.is_ascii() || matches!(byte, b'|' | b'\\');
        let mut backwards = [0; EDGE];
        backwards.iter_mut().zip(end.iter().rev().skip_while(is_margin)).for_each(|(slot, byte)| *slot = *byte);
        self.starts.is_match(Input::new(&backwards).anchored(Anchored::Yes))
    }
}

/// Whether the line at the start of `rest` may continue the one before it.
fn goes_on(rest: &[u8]) -> bool {
    let line = rest[..rest.len().min(EDGE)].split(|byte| *byte == b'\n').next().unwrap_or_default();
    Line::read(&String::from_utf8_lossy(line)).opens != Break::Record
}
