//! Sets of nodes, as bit sets.

/// Some of a snapshot's nodes. A set that was made before nodes were added holds none of those.
#[derive(Clone, Debug, Default, Eq)]
pub struct NodeSet(Vec<u64>);

const WORD: usize = u64::BITS as usize;

impl NodeSet {
    /// None of `total` nodes.
    pub(crate) fn none(total: usize) -> NodeSet {
        NodeSet(vec![0; total.div_ceil(WORD)])
    }

    /// The `members` of `total` nodes.
    pub(crate) fn of(total: usize, members: impl IntoIterator<Item = usize>) -> NodeSet {
        let mut set = NodeSet::none(total);
        members.into_iter().for_each(|node| set.insert(node));
        set
    }

    pub(crate) fn insert(&mut self, node: usize) {
        self.0.resize(self.0.len().max(node / WORD + 1), 0);
        self.0[node / WORD] |= 1 << (node % WORD);
    }

    /// Whether `node` is a member.
    pub fn contains(&self, node: usize) -> bool {
        self.0.get(node / WORD).is_some_and(|word| word >> (node % WORD) & 1 == 1)
    }

    /// How many members it has.
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|word| *word == 0)
    }

    /// The members, in order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().enumerate().flat_map(|(position, word)| {
            let rests = std::iter::successors(Some(*word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|rest| *rest != 0).map(move |rest| position * WORD + rest.trailing_zeros() as usize)
        })
    }

    /// Whether the two share a member.
    pub fn intersects(&self, other: &NodeSet) -> bool {
        self.0.iter().zip(&other.0).any(|(own, theirs)| own & theirs != 0)
    }

    /// The members of both.
    pub fn and(&self, other: &NodeSet) -> NodeSet {
        self.combine(other, |own, theirs| own & theirs)
    }

    /// The members of either.
    pub fn or(&self, other: &NodeSet) -> NodeSet {
        self.combine(other, |own, theirs| own | theirs)
    }

    /// The members that `other` lacks.
    pub fn without(&self, other: &NodeSet) -> NodeSet {
        self.combine(other, |own, theirs| own & !theirs)
    }

    /// The members for which `keep` holds.
    pub(crate) fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> NodeSet {
        NodeSet::of(self.0.len() * WORD, self.iter().filter(|node| keep(*node)))
    }

    /// The nodes whose figure, by position, is less than `least`.
    pub(crate) fn below(figures: &[i64], least: i64) -> NodeSet {
        let word =
            |figures: &[i64]| figures.iter().rev().fold(0, |word, figure| word << 1 | u64::from(*figure < least));
        NodeSet(figures.chunks(WORD).map(word).collect())
    }

    /// Its bits, as a key among sets of the same snapshot.
    pub(crate) fn words(&self) -> &[u64] {
        &self.0
    }

    fn combine(&self, other: &NodeSet, operation: impl Fn(u64, u64) -> u64) -> NodeSet {
        let word = |set: &NodeSet, position| set.0.get(position).copied().unwrap_or(0);
        let positions = 0..self.0.len().max(other.0.len());
        NodeSet(positions.map(|position| operation(word(self, position), word(other, position))).collect())
    }
}

impl PartialEq for NodeSet {
    fn eq(&self, other: &NodeSet) -> bool {
        let shared = self.0.len().min(other.0.len());
        self.0[..shared] == other.0[..shared]
            && self.0[shared..].iter().chain(&other.0[shared..]).all(|word| *word == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_survive_the_borders_of_words() {
        let (some, odd) = (NodeSet::of(130, [0, 63, 64, 129]), NodeSet::of(130, (1..130).step_by(2)));
        assert_eq!(Vec::from_iter(some.and(&odd).iter()), [63, 129]);
        assert_eq!(some.without(&odd), some.filter(|node| node % 2 == 0));
        assert_eq!(NodeSet::below(&Vec::from_iter((0..130).map(|node| 1 - node % 2)), 1), odd);
        assert_eq!(some.or(&odd).len(), 67);
    }

    #[test]
    fn sets_of_unequal_length_lose_no_member() {
        let (short, long) = (NodeSet::of(3, [1]), NodeSet::of(200, [1, 199]));
        assert_eq!((short.or(&long), long.without(&short)), (long.clone(), NodeSet::of(0, [199])));
        assert_eq!(long.and(&short), short);
    }
}
