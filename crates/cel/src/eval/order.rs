//! A server walks a map in no fixed order, and so a list that `map` or `filter` makes of one has none. A test that made
//! such a list is evaluated again with other orders, and is unknown if that changes its result.

use super::{EXPRESSION_LIMIT, Run};
use crate::error::{Fail, Outcome};
use crate::{Program, Val};

/// Two turns start with each item: one goes forwards, and one backwards. That is every order of three items.
const MOST_TURNS: usize = 64;

/// The order of the lists that a run makes of maps.
#[derive(Clone, Copy, Default)]
pub(super) struct Order {
    /// The first goes by key.
    turn: usize,
    /// The length of the longest so far, which a memoised variable may still hold.
    longest: usize,
}

impl Order {
    pub(super) fn arrange<T>(&mut self, items: &mut [T]) {
        self.longest = self.longest.max(items.len());
        let start = self.turn / 2 % items.len().max(1);
        items.rotate_left(start);
        if self.turn % 2 == 1 {
            items.reverse();
        }
    }

    pub(super) fn may_matter(self) -> bool {
        self.longest > 1
    }
}

/// What a test comes to. Errors count as one result, whatever their words.
fn decision(outcome: &Outcome) -> Option<Result<bool, ()>> {
    match outcome {
        Ok(Val::Bool(flag)) => Some(Ok(*flag)),
        Err(failure) if !failure.is_unknown() => Some(Err(())),
        _ => None,
    }
}

impl Run<'_> {
    /// `outcome`, unless another order gives `program` another.
    #[cold]
    pub(super) fn in_any_order(&self, program: &Program, outcome: Outcome) -> Outcome {
        let Some(first) = decision(&outcome) else { return outcome };
        // It has no host, whose functions may have effects.
        let mut again = Run { authorizer: self.authorizer, redaction: self.redaction, ..self.env.run(self.inputs) };
        for turn in 1..MOST_TURNS.min(2 * self.order.longest) {
            if again.spent.cost > EXPRESSION_LIMIT {
                break;
            }
            again.order.turn = turn;
            again.variables.clear();
            if decision(&again.program(program)).is_some_and(|other| other != first) {
                return Err(Fail::unknown("its result depends on the order of a map's keys, which a server picks"));
            }
        }
        outcome
    }
}
