//! What has been spent, against the limits (`PerCallLimit` and `RuntimeCELCostBudget`,
//! k8s.io/apiserver/pkg/apis/cel/config.go). A step that a server may price otherwise adds to a slack, and a result is
//! unknown where a limit lies within that.

use super::Run;
use crate::Error;
use crate::error::Outcome;

/// What one expression may cost.
pub const EXPRESSION_LIMIT: u64 = 1_000_000;
/// What the expressions of one policy binding, or the rules of one custom resource, may cost together.
pub const POLICY_BUDGET: u64 = 10_000_000;
/// What the match conditions of one policy binding or webhook may cost together.
pub const CONDITIONS_BUDGET: u64 = 2_500_000;

/// An expression goes on past its limit until it is surely over it, or has cost this.
const MOST_COST: u64 = 4 * EXPRESSION_LIMIT;

/// A cost as podfate counts it, and how far a server's count may be from that.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub(super) cost: u64,
    pub(super) slack: u64,
}

impl Spent {
    /// The least that a server may count.
    pub fn least(self) -> u64 {
        self.cost.saturating_sub(self.slack)
    }

    /// The most that a server may count.
    pub fn most(self) -> u64 {
        self.cost.saturating_add(self.slack)
    }

    pub(super) fn and(self, more: Spent) -> Spent {
        Spent { cost: self.cost.saturating_add(more.cost), slack: self.slack.saturating_add(more.slack) }
    }

    pub(super) fn check(self, limit: u64, excess: Error) -> Result<(), Error> {
        match (self.least() > limit, self.most() > limit) {
            (true, _) => Err(excess),
            (_, true) => Err(Error::Unknown(format!("a server may count its cost as over the limit of {limit}"))),
            _ => Ok(()),
        }
    }
}

impl<'a> Run<'a> {
    /// Sets what all evaluations may cost together.
    #[must_use]
    pub fn with_budget(self, budget: u64) -> Run<'a> {
        Run { budget, ..self }
    }

    /// Sets what earlier runs have taken from the budget.
    #[must_use]
    pub fn after(self, spent: Spent) -> Run<'a> {
        Run { spent, ..self }
    }

    /// What has been taken from the budget.
    pub fn spent(&self) -> Spent {
        self.spent
    }

    /// What is left of the budget.
    pub fn remaining(&self) -> u64 {
        self.budget.saturating_sub(self.spent.cost)
    }

    /// Whether a server may have run out of the budget.
    pub fn may_be_spent(&self) -> bool {
        self.spent.most() > self.budget
    }

    /// Adds to the cost. Once over the limit it stays over, so discarding this error cannot hide it.
    #[inline]
    pub(super) fn charge(&mut self, cost: u64) -> Outcome<()> {
        self.own.cost = self.own.cost.saturating_add(cost);
        if self.own.cost > EXPRESSION_LIMIT { self.past_limit() } else { Ok(()) }
    }

    #[cold]
    fn past_limit(&self) -> Outcome<()> {
        if self.own.least() > EXPRESSION_LIMIT || self.own.cost > MOST_COST { self.check_limit() } else { Ok(()) }
    }

    pub(super) fn check_limit(&self) -> Outcome<()> {
        Ok(self.own.check(EXPRESSION_LIMIT, Error::CostLimit)?)
    }

    /// Records that a server may count this much more or less.
    #[inline]
    pub(super) fn doubt(&mut self, slack: u64) {
        if slack > 0 && self.own.least() <= EXPRESSION_LIMIT {
            self.own.slack = self.own.slack.saturating_add(slack);
        }
    }
}
