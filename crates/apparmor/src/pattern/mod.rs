//! AppArmor's globs, as automata that are run in all their states at once, so that nothing backtracks.

mod bytes;
mod compare;
mod syntax;

pub(crate) use bytes::ByteSet;
pub(crate) use syntax::{SyntaxError, escape};

/// A compiled glob over bytes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pattern {
    /// The bytes with which every match starts.
    prefix: Vec<u8>,
    /// The whole pattern, prefix included. The state past the last step accepts.
    steps: Vec<Step>,
    sets: Vec<ByteSet>,
    /// Each `[^…]`, as the state that takes it.
    negated: Vec<usize>,
    /// Whether a class holds `*` or `?`, which `apparmor_parser` garbles.
    pub has_garbled_class: bool,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Byte(u8),
    /// One byte of a set.
    One(u32),
    /// Any number of bytes of a set.
    Many(u32),
    /// Goes on both here and at the next alternative.
    Fork(u32),
    Jump(u32),
}

/// One step of a pattern that has no alternation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Piece {
    One(ByteSet),
    Many(ByteSet),
}

impl Pattern {
    /// Whether it has no wildcard and no class; alternations do not count.
    pub fn is_exact(&self) -> bool {
        self.sets.is_empty()
    }

    /// Whether some path, that is, something that starts with a slash, may match.
    pub fn can_be_absolute(&self) -> bool {
        self.prefix.starts_with(b"/") || !self.advance(&self.closure(vec![0]), b'/').is_empty()
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Roughly the steps that [`Pattern::matches`] takes.
    pub fn cost_of_matching(&self, path: &[u8]) -> usize {
        1 + path.strip_prefix(self.prefix.as_slice()).map_or(0, |rest| rest.len().saturating_mul(1 + self.len() / 64))
    }

    pub fn matches(&self, path: &[u8]) -> bool {
        let Some(rest) = path.strip_prefix(self.prefix.as_slice()) else { return false };
        let mut states = self.closure(vec![self.prefix.len()]);
        for byte in rest {
            if states.is_empty() {
                break;
            }
            states = self.advance(&states, *byte);
        }
        self.accepts(&states)
    }

    /// The bytes that its `[^…]` leaves out, and the pattern that takes those instead, if it has just one such class.
    pub fn with_class_inverted(&self) -> Option<(ByteSet, Pattern)> {
        let &[state] = self.negated.as_slice() else { return None };
        let Step::One(set) = *self.steps.get(state)? else { return None };
        let mut inverted = self.clone();
        let left_out = inverted.sets.get_mut(set as usize)?;
        *left_out = left_out.inverse();
        Some((*left_out, inverted))
    }

    /// A path that matches, by the first of each alternation and with one byte for each star.
    pub fn example(&self) -> Vec<u8> {
        let (mut path, mut state) = (Vec::new(), 0);
        while let Some(step) = self.steps.get(state) {
            path.extend(self.takes(state).and_then(|(set, _)| set.example()));
            state = if let Step::Jump(to) = step { *to as usize } else { state + 1 };
        }
        path
    }

    /// The patterns that its alternations stand for, unless there are more than `limit`.
    pub fn alternatives(&self, limit: usize) -> Option<Vec<Vec<Piece>>> {
        let (mut done, mut pending) = (Vec::new(), vec![(0, Vec::new())]);
        while let Some((mut state, mut pieces)) = pending.pop() {
            while let Some(step) = self.steps.get(state) {
                match (*step, self.takes(state)) {
                    (Step::Fork(_), _) if done.len() + pending.len() >= limit => return None,
                    (Step::Fork(to), _) => pending.push((to as usize, pieces.clone())),
                    (Step::Many(_), Some((set, _))) => pieces.push(Piece::Many(set)),
                    (_, taken) => pieces.extend(taken.map(|(set, _)| Piece::One(set))),
                }
                state = if let Step::Jump(to) = step { *to as usize } else { state + 1 };
            }
            done.push(pieces);
        }
        Some(done)
    }

    /// The pattern that is `pieces` in turn.
    pub fn from_pieces(pieces: &[Piece]) -> Pattern {
        let mut pattern = Pattern::default();
        pieces.iter().for_each(|piece| pattern.push(*piece));
        pattern
    }

    fn push(&mut self, piece: Piece) {
        let index = self.sets.len() as u32;
        let (step, set) = match piece {
            Piece::One(set) => (Step::One(index), set),
            Piece::Many(set) => (Step::Many(index), set),
        };
        self.steps.push(step);
        self.sets.push(set);
    }

    /// The bytes that `state` takes, and the state that follows.
    fn takes(&self, state: usize) -> Option<(ByteSet, usize)> {
        match *self.steps.get(state)? {
            Step::Byte(byte) => Some((ByteSet::of([byte]), state + 1)),
            Step::One(set) => Some((*self.sets.get(set as usize)?, state + 1)),
            Step::Many(set) => Some((*self.sets.get(set as usize)?, state)),
            Step::Fork(_) | Step::Jump(_) => None,
        }
    }

    /// The states that follow `state` without a byte. All lie ahead of it.
    fn skips(&self, state: usize) -> impl Iterator<Item = usize> {
        let (first, second) = match self.steps.get(state) {
            Some(Step::Many(_)) => (Some(state + 1), None),
            Some(Step::Fork(to)) => (Some(state + 1), Some(*to as usize)),
            Some(Step::Jump(to)) => (Some(*to as usize), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// `states` and all that they skip to, in order.
    fn closure(&self, mut states: Vec<usize>) -> Vec<usize> {
        let mut seen = vec![0u64; self.steps.len() / 64 + 1];
        let mut is_new = |state: &usize| {
            let (word, bit) = (&mut seen[state / 64], 1 << (state % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        states.retain(&mut is_new);
        let mut next = 0;
        while let Some(&state) = states.get(next) {
            states.extend(self.skips(state).filter(&mut is_new));
            next += 1;
        }
        states.sort_unstable();
        states
    }

    fn advance(&self, states: &[usize], byte: u8) -> Vec<usize> {
        let moves = states.iter().filter_map(|state| self.takes(*state));
        self.closure(moves.filter(|(set, _)| set.has(byte)).map(|(_, next)| next).collect())
    }

    fn accepts(&self, states: &[usize]) -> bool {
        states.last() == Some(&self.steps.len())
    }
}
