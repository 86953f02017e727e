//! Finds the passages worth reading in input of any size, in bounded memory.
//!
//! A paste is read whole. A longer input is a log, and for speed only the records with
//! one of the readers' cues in them are stripped.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};

use crate::cue::Cues;
use crate::fold::{Explained, Folder};
use crate::read;
use crate::strip::{Break, LONGEST_MESSAGE, Line, strip};

/// Input up to this size is a paste.
const LONGEST_PASTE: usize = 256 * 1024;
/// How much before a cue may belong to its message.
const LONGEST_LEAD: usize = 4 * 1024;
/// How many unindented lines may continue a message, when nothing shows that they start a new record.
const MOST_LOOSE_LINES: usize = 8;
/// Narrow lines go on for at least so many bytes after a cue.
const SHORTEST_TRAIL: usize = 768;

/// Explains input that arrives in pieces of any size.
#[derive(Default)]
pub struct Explainer {
    pending: Vec<u8>,
    /// How many lines came before `pending`.
    lines: usize,
    is_log: bool,
    folder: Folder,
}

impl Explainer {
    /// Takes the next bytes. They need not be valid UTF-8.
    pub fn feed(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(LONGEST_PASTE) {
            self.pending.extend_from_slice(piece);
            if self.pending.len() > LONGEST_PASTE {
                self.is_log = true;
                self.scan(self.pending.len() - LONGEST_MESSAGE);
            }
        }
    }

    /// What the whole input shows.
    pub fn finish(mut self) -> Explained {
        if self.is_log {
            self.scan(self.pending.len());
        } else {
            self.read(0..self.pending.len());
        }
        self.folder.finish()
    }

    /// Reads the passages whose cues start before `horizon`, and forgets what no later one can need.
    fn scan(&mut self, horizon: usize) {
        let (mut done, mut cues) = (0, Cues::default());
        while let Some(cue) = cues.next(&self.pending, done).filter(|cue| *cue < horizon) {
            let passage = passage(&self.pending, done, cue);
            self.skip(done..passage.start);
            done = passage.end;
            self.read(passage);
        }
        let forgotten = done.max(horizon.saturating_sub(LONGEST_LEAD));
        self.skip(done..forgotten);
        self.pending.drain(..forgotten);
    }

    fn read(&mut self, passage: Range<usize>) {
        let candidates = strip(&String::from_utf8_lossy(&self.pending[passage.clone()]));
        let candidates = candidates.iter().map(|stripped| (stripped, read::signs(stripped)));
        let best =
            candidates.rev().max_by_key(|(_, signs)| signs.iter().filter(|(_, sign)| sign.is_specific()).count());
        if let Some((stripped, signs)) = best {
            for (offset, sign) in signs {
                self.folder.add(sign, self.lines + stripped.line_at(offset) + 1);
            }
        }
        self.skip(passage);
    }

    fn skip(&mut self, bytes: Range<usize>) {
        self.lines += memchr_iter(b'\n', &self.pending[bytes]).count();
    }
}

/// The lines around a cue that may belong to its record. They start no earlier than `done`, and end after the cue.
fn passage(bytes: &[u8], done: usize, cue: usize) -> Range<usize> {
    let (earliest, latest) = (done.max(cue.saturating_sub(LONGEST_LEAD)), bytes.len().min(cue + LONGEST_MESSAGE));
    let start_of =
        |place: usize| memrchr(b'\n', &bytes[earliest..place]).map_or(earliest, |found| earliest + found + 1);
    let end_of = |place: usize| memchr(b'\n', &bytes[place..latest]).map_or(latest, |found| place + found + 1);
    let line_at = |start: usize| Line::read(&String::from_utf8_lossy(&bytes[start..end_of(start).min(start + 200)]));

    let mut start = start_of(cue);
    for _ in 0..MOST_LOOSE_LINES {
        if start == earliest || line_at(start).opens > Break::Wrap {
            break;
        }
        start = start_of(start - 1);
    }
    let (mut end, mut loose) = (end_of(cue), 0);
    while end < latest {
        let line = line_at(end);
        loose += usize::from(line.text.starts_with(|c: char| !c.is_whitespace() && !"+-@".contains(c)));
        if line.opens == Break::Record || loose > MOST_LOOSE_LINES && end - cue > SHORTEST_TRAIL {
            break;
        }
        end = end_of(end);
    }
    start..end
}
