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
    pub(crate) depth: usize,
    pub(crate) value: Value,
}

impl Default for Repeats<'_> {
    fn default() -> Self {
        Repeats { blocks: (0..SLOTS).map(|_| None).collect(), lines: (0..SLOTS).map(|_| None).collect() }
    }
}

impl Repeats<'_> {
    /// The slot for `line`, or for the blocks that start with it under `key`. It holds the latest, or one of another sort.
    #[inline]
    pub(crate) fn slot(key: &str, line: &str, indent: usize) -> usize {
        let word = |bytes: Option<&[u8; 8]>| bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes));
        let (key, line) = (key.as_bytes(), line.as_bytes());
        let outline = [key.len(), line.len(), indent].map(|count| count as u8);
        let ends = [key.first(), key.last(), line.first(), line.last()].map(|byte| byte.copied().unwrap_or(0));
        let small = outline.into_iter().chain(ends).fold(0, |word, byte| word << 8 | u64::from(byte));
        let mixed = [small, word(line.first_chunk()), word(line.last_chunk())]
            .into_iter()
            .fold(0_u64, |hash, word| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        (mixed >> (u64::BITS - SLOTS.ilog2())) as usize
    }
}
