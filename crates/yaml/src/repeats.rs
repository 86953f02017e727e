//! The lines, lists and maps that a reader has met before. A cluster's objects repeat most of their text, and comparing it is
//! far cheaper than reading it again.

use podfate_data::{Text, Value};

const SLOTS: usize = 1024;

/// What earlier documents of one text have held. Those that repeat a list or map share its memory.
pub struct Repeats<'a> {
    pub(crate) blocks: Vec<Option<Block<'a>>>,
    pub(crate) lines: Vec<Option<Line<'a>>>,
}

/// A line that starts with a key.
pub(crate) struct Line<'a> {
    pub(crate) text: &'a str,
    pub(crate) key: Text,
    /// `None` if it is on the lines below.
    pub(crate) value: Option<Value>,
}

/// A list or map in block style.
pub(crate) struct Block<'a> {
    /// From its first key or dash to the end of its last line.
    pub(crate) text: &'a str,
    pub(crate) indent: usize,
    pub(crate) place: Place,
    pub(crate) value: Value,
}

/// Where a block is in its document. Only one in the same place is shared, since findings are traced to the parts of an
/// object by their addresses in memory.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Place {
    pub(crate) depth: usize,
    /// A hash of the keys and positions on the way.
    way: u64,
}

impl Place {
    #[inline]
    pub(crate) fn below(self, step: &[u8]) -> Place {
        let (words, rest) = step.as_chunks();
        let last = rest.iter().fold(1, |word, byte| word << 8 | u64::from(*byte));
        let way = words.iter().map(|word| u64::from_le_bytes(*word)).chain([last]).fold(self.way, mix);
        Place { depth: self.depth + 1, way }
    }
}

fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Default for Repeats<'_> {
    fn default() -> Self {
        Repeats { blocks: (0..SLOTS).map(|_| None).collect(), lines: (0..SLOTS).map(|_| None).collect() }
    }
}

impl Repeats<'_> {
    /// The slot for `line`, or for the blocks that start with it at `place`. It holds the latest, or one of another sort.
    #[inline]
    pub(crate) fn slot(place: Place, line: &str) -> usize {
        let word = |bytes: Option<&[u8; 8]>| bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes));
        let line = line.as_bytes();
        let ends = [line.first(), line.last()].map(|byte| byte.copied().unwrap_or(0));
        let small = ends.into_iter().fold(line.len() as u64, |word, byte| word << 8 | u64::from(byte));
        let mixed = [small, word(line.first_chunk()), word(line.last_chunk())].into_iter().fold(place.way, mix);
        (mixed >> (u64::BITS - SLOTS.ilog2())) as usize
    }
}
