//! Sets of nodes, a bit a node.

/// Some of an index's nodes, by position.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct NodeSet(Vec<u64>);

const WORD: usize = u64::BITS as usize;

impl NodeSet {
    /// None of `total` nodes.
    pub(super) fn none(total: usize) -> NodeSet {
        NodeSet(vec![0; total.div_ceil(WORD)])
    }

    /// The `members` of `total` nodes.
    pub(super) fn of(total: usize, members: impl IntoIterator<Item = usize>) -> NodeSet {
        let mut set = NodeSet::none(total);
        members.into_iter().for_each(|node| set.insert(node));
        set
    }

    pub(super) fn insert(&mut self, node: usize) {
        if let Some(word) = self.0.get_mut(node / WORD) {
            *word |= 1 << (node % WORD);
        }
    }

    pub(super) fn contains(&self, node: usize) -> bool {
        self.0.get(node / WORD).is_some_and(|word| word >> (node % WORD) & 1 == 1)
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().all(|word| *word == 0)
    }

    /// The members, in order.
    pub(super) fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().enumerate().flat_map(|(position, word)| {
            let rests = std::iter::successors(Some(*word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|rest| *rest != 0).map(move |rest| position * WORD + rest.trailing_zeros() as usize)
        })
    }

    pub(super) fn intersects(&self, other: &NodeSet) -> bool {
        self.0.iter().zip(&other.0).any(|(own, theirs)| own & theirs != 0)
    }

    pub(super) fn and(&self, other: &NodeSet) -> NodeSet {
        self.combine(other, |own, theirs| own & theirs)
    }

    pub(super) fn or(&self, other: &NodeSet) -> NodeSet {
        self.combine(other, |own, theirs| own | theirs)
    }

    pub(super) fn without(&self, other: &NodeSet) -> NodeSet {
        self.combine(other, |own, theirs| own & !theirs)
    }

    /// The members for which `keep` holds.
    pub(super) fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> NodeSet {
        NodeSet::of(self.0.len() * WORD, self.iter().filter(|node| keep(*node)))
    }

    /// The nodes whose figure, by position, is less than `least`.
    pub(super) fn below(figures: &[i64], least: i64) -> NodeSet {
        let word =
            |figures: &[i64]| figures.iter().rev().fold(0, |word, figure| word << 1 | u64::from(*figure < least));
        NodeSet(figures.chunks(WORD).map(word).collect())
    }

    fn combine(&self, other: &NodeSet, operation: impl Fn(u64, u64) -> u64) -> NodeSet {
        NodeSet(self.0.iter().zip(&other.0).map(|(own, theirs)| operation(*own, *theirs)).collect())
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
}
