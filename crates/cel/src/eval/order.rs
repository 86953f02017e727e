//! A server walks a map in no fixed order, and so a list that `map` or `filter` makes of one has none. A test that made
//! such a list is evaluated again with other orders, and is unknown if that changes its result.

use super::calls::MOST_WORK;
use super::{POLICY_BUDGET, Run};
use crate::error::{Fail, Outcome};
use crate::{Error, Program, Val};

const TOO_MANY: &str = "its result may depend on the order of a map's keys, which are too many to try";

/// The order of the lists that a run makes of maps.
#[derive(Clone, Copy, Default)]
pub(super) struct Order {
    /// The first goes by key. Two start with each item, forwards and backwards: every order of three items.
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

    pub(super) fn is_retry(self) -> bool {
        self.turn > 0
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
        self.retry(program, |other| decision(other).is_some_and(|other| other != first))?;
        outcome
    }

    /// Evaluates `program`, which this run has just done, in the other orders. It is unknown if one fails, or gives a
    /// value for which `is_alike` does not hold.
    pub fn check_other_orders(&self, program: &Program, is_alike: impl Fn(&Val) -> bool) -> Result<(), Error> {
        if !self.order.may_matter() {
            return Ok(());
        }
        let differs = |other: &Outcome| match other {
            Ok(value) => !is_alike(value),
            Err(failure) => !failure.is_unknown(),
        };
        self.retry(program, differs).map_err(Error::from)
    }

    fn retry(&self, program: &Program, differs: impl Fn(&Outcome) -> bool) -> Outcome<()> {
        let mut again = Run { authorizer: self.authorizer, redaction: self.redaction, ..self.env.run(self.inputs) };
        again.host = self.host;
        for turn in 1..2 * self.order.longest {
            if again.spent.cost > POLICY_BUDGET {
                return Err(Fail::unknown(TOO_MANY));
            }
            again.order.turn = turn;
            again.variables.clear();
            let other = again.program(program);
            if again.work > MOST_WORK {
                return Err(Fail::unknown(TOO_MANY));
            } else if differs(&other) {
                return Err(Fail::unknown("its result depends on the order of a map's keys, which a server picks"));
            }
            // The longest list may be an earlier expression's.
            if turn + 1 >= 2 * again.order.longest {
                break;
            }
        }
        Ok(())
    }
}
