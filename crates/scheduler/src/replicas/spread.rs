//! The topology spread constraints that count a group's own pods, and how far two of them together let it get.

use podfate_data::Pointer;

use super::group::Group;
use crate::attempt::Attempt;
use crate::capacity::{Need, Rule, Shape, total};
use crate::term::Term;

/// How many values of the global minimum are tried. The bounds hold wherever that ends.
const MOST_LEVELS: usize = 1000;

pub(super) struct Spread<'r> {
    pub(super) rule: &'r Rule,
    pub(super) term: Term,
    /// The pods in each domain; `None` for one that does not take part.
    pub(super) counts: &'r [Option<i64>],
    pub(super) max_skew: i64,
    pub(super) lacks_domains: bool,
}

impl<'r> Spread<'r> {
    pub(super) fn all(attempt: &'r Attempt) -> Vec<Spread<'r>> {
        let spreads = Term::spreads(attempt.pod, attempt.release()).into_iter().filter_map(|(index, _, term)| {
            let path = Pointer::new("/spec/topologySpreadConstraints").index(index);
            let rule = attempt.rules.iter().find(|rule| rule.path.is_within(&path))?;
            let Shape::Spread { counts, max_skew, lacks_domains } = &rule.shape else { return None };
            Some(Spread { rule, term, counts, max_skew: *max_skew, lacks_domains: *lacks_domains })
        });
        spreads.collect()
    }

    /// The global minimum before any pod lands. It never falls.
    fn minimum(&self) -> i64 {
        self.counts.iter().flatten().min().filter(|_| !self.lacks_domains).copied().unwrap_or(0)
    }

    /// The highest that the global minimum gets while a pod of `groups` that it counts has yet to land.
    pub(super) fn highest_minimum(&self, groups: &[Group]) -> i64 {
        let coming = groups.iter().filter(|group| group.attempt.is_picked_by(&self.term)).map(|group| group.count);
        let pods = total(self.counts.iter().flatten().copied().chain(coming)) - 1;
        pods.checked_div(self.counts.iter().flatten().count() as i64).filter(|_| !self.lacks_domains).unwrap_or(0)
    }

    /// How many more pods `domain` may take while the global minimum is `level`.
    pub(super) fn allowance(&self, domain: usize, level: i64) -> i64 {
        (level.saturating_add(self.max_skew) - self.counts[domain].unwrap_or(0)).max(0)
    }

    /// For a spread over single nodes: what each may take even if the global minimum stays where it is.
    pub(super) fn as_need(&self) -> Need {
        let (Rule { domain_of, why, path, .. }, level) = (self.rule, self.minimum());
        let free = domain_of.iter().map(|domain| domain.map_or(0, |domain| self.allowance(domain, level))).collect();
        Need { name: format!("spread {path}").into(), free, each: 1, why: why.clone(), path: path.clone() }
    }
}

/// A spread whose domains each lie within one domain of another rule, as hosts do in zones.
///
/// Once no further pod fits, the inner spread's global minimum decides what each of its domains may hold, and the outer
/// rule then decides the total. So the bounds follow from the lowest and the highest level at which that minimum can end.
pub(super) struct Nested<'r> {
    outer: &'r Rule,
    inner: &'r Spread<'r>,
    /// For each inner domain, its entry of the outer [`Rule::by_domain`].
    parent: Vec<usize>,
    /// The most that each inner domain holds.
    most: Vec<i64>,
}

impl<'r> Nested<'r> {
    /// `most_on` is the most that each node holds.
    pub(super) fn of(outer: &'r Rule, inner: &'r Spread<'r>, most_on: &[i64]) -> Option<Nested<'r>> {
        let mut parent = vec![None; inner.rule.domains];
        for node in (0..most_on.len()).filter(|node| most_on[*node] > 0) {
            let above = outer.domain_of[node].unwrap_or(outer.domains);
            if *parent[inner.rule.domain_of[node]?].get_or_insert(above) != above {
                return None;
            }
        }
        let parent = parent.into_iter().map(|above| above.unwrap_or(outer.domains)).collect();
        let nested = Nested { outer, inner, parent, most: inner.rule.by_domain(most_on) };
        (!matches!(outer.shape, Shape::Together)).then_some(nested)
    }

    /// So many of `count` pods land in every order, given the room that is `sure` in each inner domain.
    pub(super) fn at_least(&self, sure: &[i64], count: i64) -> i64 {
        let mut placed = 0;
        for level in (self.inner.minimum()..).take(MOST_LEVELS) {
            let (shares, most) = (self.outer.shares(self.held(sure, level), false), self.held(&self.most, level));
            // A domain stays at the minimum only if the others beside it can hold their outer domain's share.
            let may_stay = |(domain, pods): (usize, i64)| {
                let (above, own) = (self.parent[domain], self.most[domain].min(self.inner.allowance(domain, level)));
                pods <= level && shares[above] <= (most[above] - own).saturating_add(level - pods)
            };
            placed = total(shares.iter().copied());
            if placed >= count || self.inner.lacks_domains || self.domains().any(may_stay) {
                break;
            }
        }
        placed
    }

    /// No order lands more, if that is fewer than `count`.
    pub(super) fn at_most(&self, count: i64) -> Option<i64> {
        for level in (self.inner.minimum()..).take(MOST_LEVELS) {
            let mut spare = self.outer.shares(self.held(&self.most, level), true);
            let placed = Some(total(spare.iter().copied())).filter(|placed| *placed < count)?;
            // The minimum rises only once every domain has passed it.
            self.domains().for_each(|(domain, pods)| spare[self.parent[domain]] -= (level + 1 - pods).max(0));
            if self.inner.lacks_domains || spare.iter().any(|spare| *spare < 0) {
                return Some(placed);
            }
        }
        None
    }

    /// The inner domains that take part, with their pods.
    fn domains(&self) -> impl Iterator<Item = (usize, i64)> {
        self.inner.counts.iter().enumerate().filter_map(|(domain, pods)| Some((domain, (*pods)?)))
    }

    /// What each outer domain holds at `level`, from the `room` in each inner one.
    fn held(&self, room: &[i64], level: i64) -> Vec<i64> {
        let mut held = vec![0_i64; self.outer.domains + 1];
        for (domain, above) in self.parent.iter().enumerate() {
            held[*above] = held[*above].saturating_add(room[domain].min(self.inner.allowance(domain, level)));
        }
        held
    }
}
