//! Sets of bytes.

/// The bytes that one step of a pattern takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ByteSet([u64; 4]);

impl ByteSet {
    /// What `**` takes.
    pub const PATH: ByteSet = ByteSet([!1, !0, !0, !0]);
    /// What `*` and `?` take.
    pub const NAME: ByteSet = ByteSet([!(1 | 1 << b'/'), !0, !0, !0]);

    pub fn of(bytes: impl IntoIterator<Item = u8>) -> ByteSet {
        let mut set = ByteSet::default();
        bytes.into_iter().for_each(|byte| set.0[usize::from(byte / 64)] |= 1 << (byte % 64));
        set
    }

    pub fn has(self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] & 1 << (byte % 64) != 0
    }

    pub fn and(self, other: ByteSet) -> ByteSet {
        ByteSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub fn or(self, other: ByteSet) -> ByteSet {
        self.inverse().and(other.inverse()).inverse()
    }

    pub fn inverse(self) -> ByteSet {
        ByteSet(self.0.map(|word| !word))
    }

    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(move |byte| self.has(*byte))
    }

    /// A member, and one that reads well in an example if there is any.
    pub fn example(self) -> Option<u8> {
        let (word, bits) = (0..4u8).zip(self.0).find(|(_, bits)| *bits != 0)?;
        if self.len() == 1 {
            return Some(word * 64 + bits.trailing_zeros() as u8);
        }
        (b'x'..=b'z').chain(b'a'..=b'w').chain(b'0'..=u8::MAX).chain((0..b'0').rev()).find(|byte| self.has(*byte))
    }

    /// This set in parts, each of which lies wholly inside or outside each of `others`.
    pub fn split_by(self, others: impl IntoIterator<Item = ByteSet>) -> Vec<ByteSet> {
        let mut parts = vec![self];
        for other in others {
            let halves = parts.iter().flat_map(|part| [part.and(other), part.and(other.inverse())]);
            parts = halves.filter(|half| half.len() > 0).collect();
        }
        parts
    }
}
