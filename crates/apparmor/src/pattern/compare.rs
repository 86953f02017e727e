//! How the paths of one pattern relate to those of others.

use std::collections::{HashSet, VecDeque};

use super::{ByteSet, Pattern};
use crate::limits::{Budget, Exhausted};

impl Pattern {
    /// Whether the fixed beginnings of the two leave room for a path that both match.
    pub fn may_overlap(&self, other: &Pattern) -> bool {
        self.prefix.starts_with(&other.prefix) || other.prefix.starts_with(&self.prefix)
    }

    /// A path that both patterns match.
    pub fn overlap(&self, other: &Pattern, budget: &mut Budget) -> Result<Option<Vec<u8>>, Exhausted> {
        budget.spend(1)?;
        if !self.may_overlap(other) {
            return Ok(None);
        }
        // Each pair of states keeps the pair that it was reached from, and the byte on the way.
        let mut reached = vec![((0, 0), 0, None)];
        let (mut seen, mut next) = (HashSet::from([(0, 0)]), 0);
        while let Some(&((here, there), ..)) = reached.get(next) {
            budget.spend(2)?;
            if (here, there) == (self.len(), other.len()) {
                let way = std::iter::successors(Some(next), |at| (*at > 0).then(|| reached[*at].1));
                let mut path: Vec<u8> = way.filter_map(|at| reached[at].2).collect();
                path.reverse();
                return Ok(Some(path));
            }
            let together = self.takes(here).zip(other.takes(there));
            let moves = (self.skips(here).map(|state| ((state, there), None)))
                .chain(other.skips(there).map(|state| ((here, state), None)))
                .chain(together.and_then(|((a, here), (b, there))| Some(((here, there), Some(a.and(b).example()?)))));
            reached.extend(moves.filter(|(pair, _)| seen.insert(*pair)).map(|(pair, byte)| (pair, next, byte)));
            next += 1;
        }
        Ok(None)
    }

    /// Whether every path that matches this pattern matches one of `others`.
    pub fn is_covered_by(&self, others: &[&Pattern], budget: &mut Budget) -> Result<bool, Exhausted> {
        let patterns: Vec<&Pattern> = [self].into_iter().chain(others.iter().copied()).collect();
        let start: Vec<Vec<usize>> = patterns.iter().map(|pattern| pattern.closure(vec![0])).collect();
        let (mut seen, mut pending) = (HashSet::from([start.clone()]), VecDeque::from([start]));
        let base_cost: usize = patterns.iter().map(|pattern| 2 + pattern.len() / 512).sum();
        while let Some(states) = pending.pop_front() {
            let each = || patterns.iter().zip(&states);
            let mut accepting = each().map(|(pattern, states)| pattern.accepts(states));
            if accepting.next() == Some(true) && !accepting.any(|accepts| accepts) {
                return Ok(false);
            }
            let mut sets: Vec<ByteSet> = each()
                .flat_map(|(pattern, states)| states.iter().filter_map(|state| Some(pattern.takes(*state)?.0)))
                .collect();
            let cost = base_cost + states.iter().map(Vec::len).sum::<usize>();
            sets.sort_unstable();
            sets.dedup();
            for byte in ByteSet::PATH.split_by(sets).into_iter().filter_map(ByteSet::example) {
                budget.spend(cost)?;
                let following: Vec<_> = each().map(|(pattern, states)| pattern.advance(states, byte)).collect();
                if following.first().is_some_and(|own| !own.is_empty()) && seen.insert(following.clone()) {
                    pending.push_back(following);
                }
            }
        }
        Ok(true)
    }
}
