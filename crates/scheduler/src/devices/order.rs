//! Before 1.36 the scheduler tries a node's pools, and each pool's slices, in an order that differs from one pod to the
//! next (`GatherPools`, k8s.io/dynamic-resource-allocation/structured). This finds what that order can decide.

use std::collections::HashSet;

use super::allocator::{Allocator, Budget, Stop};
use super::claim::Claim;
use super::inventory::Inventory;
use super::plan::{Domain, Mark, Part};
use super::usage::Usage;

/// The orders of more slices than this are too many to try.
const MOST_SLICES: usize = 4;
/// Bounds the states that the pods of one domain may leave its devices in.
const MOST_STATES: usize = 256;

impl Part {
    /// The slices of a domain whose order is left to chance, and among which some request chooses.
    pub(crate) fn shuffled(&self, inventory: &Inventory, domain: &Domain) -> Vec<usize> {
        let (devices, mut all) = (self.devices(domain), Vec::new());
        let slice = |device: &usize| inventory.devices[*device].slice;
        if devices.first().and_then(slice) == devices.last().and_then(slice) {
            return all;
        }
        let choices = self.asks.iter().flat_map(|ask| ask.choices().iter().zip(&ask.marks));
        for (_, marks) in choices.filter(|(choice, _)| choice.count.is_some()) {
            let mut own: Vec<_> = devices.iter().filter(|it| marks[**it] >= Mark::Suits).filter_map(slice).collect();
            own.dedup();
            if own.len() > 1 {
                all.append(&mut own);
            }
        }
        all.sort_unstable();
        all.dedup();
        all
    }
}

fn permutations(slices: &[usize]) -> Vec<Vec<usize>> {
    slices.iter().fold(vec![Vec::new()], |orders, slice| {
        let with = |order: &Vec<usize>, at: usize| [&order[..at], &[*slice], &order[at..]].concat();
        orders.iter().flat_map(|order| (0..=order.len()).map(move |at| with(order, at))).collect()
    })
}

impl Allocator<'_> {
    fn undecided(&self, why: &str) -> Stop {
        let why = format!("{why}, and before 1.36 the scheduler tries a node's ResourceSlices in any order");
        Stop::Undecided { claim: self.part.asks.first().map_or(0, |ask| ask.claim), why }
    }

    /// Whether one pod gets its devices. The search backtracks, so the order decides only whether it meets an error first.
    pub(super) fn serves(&self, domain: &Domain, usage: &Usage, budget: &mut Budget) -> Result<bool, Stop> {
        let mut attempt = |order: &[usize]| -> Result<bool, Stop> {
            Ok(Allocator { order, ..*self }.allocate(domain, usage, |_| true, budget)?.is_some())
        };
        let (result, mut slices) = (attempt(&[]), self.part.shuffled(self.inventory, domain));
        if slices.is_empty() || matches!(result, Ok(false) | Err(Stop::Undecided { .. })) {
            return result;
        }
        let stops =
            |device: &&usize| self.part.asks.iter().flat_map(|it| &it.marks).any(|it| it[**device] == Mark::Stops);
        let devices = self.part.devices(domain);
        let faulty: Vec<_> = devices.iter().filter(stops).filter_map(|it| self.inventory.devices[*it].slice).collect();
        // The other extreme has the faulty slices first if the pod got past them, and else last.
        slices.sort_by_key(|slice| faulty.contains(slice) != result.is_ok());
        match faulty.is_empty() || attempt(&slices).is_ok() == result.is_ok() {
            true => result,
            false => Err(self.undecided("the allocation stops at some of the devices")),
        }
    }

    /// The fewest and the most pods in a row that get devices, over every order of `slices` for each pod. `i64::MAX`
    /// stands for `enough`.
    pub(super) fn repeats_by_chance(
        &self,
        (domain, slices): (&Domain, &[usize]),
        usage: &Usage,
        enough: i64,
        budget: &mut Budget,
    ) -> Result<(i64, i64), Stop> {
        let too_many = || self.undecided("the pods can get their devices in too many ways");
        if slices.len() > MOST_SLICES && enough > 1 {
            return Err(too_many());
        }
        let orders = if enough > 1 { permutations(slices) } else { vec![Vec::new()] };
        let (mut states, mut fewest) = (vec![usage.clone()], i64::MAX);
        for served in 0..enough {
            let (mut next, mut seen) = (Vec::new(), HashSet::new());
            for (state, order) in states.iter().flat_map(|state| orders.iter().map(move |order| (state, order))) {
                let is_wanted = |claim: &Claim| served == 0 || claim.shared.is_none();
                let allocator = Allocator { order, ..*self };
                let Some(picks) = allocator.allocate(domain, state, is_wanted, budget)? else {
                    fewest = fewest.min(served);
                    continue;
                };
                let holds = || picks.iter().filter(|pick| !pick.choice.is_admin).map(|pick| &pick.hold);
                if holds().next().is_none() {
                    return Ok((fewest, i64::MAX));
                }
                let fingerprint = holds().fold(state.fingerprint, |sum, hold| sum.wrapping_add(hold.fingerprint()));
                if seen.insert(fingerprint) {
                    let mut state = state.clone();
                    holds().for_each(|hold| state.hold(self.inventory, hold));
                    state.fingerprint = fingerprint;
                    next.push(state);
                }
            }
            match next.len() {
                0 => return Ok((fewest, served)),
                1..=MOST_STATES => states = next,
                _ => return Err(too_many()),
            }
        }
        Ok((fewest, i64::MAX))
    }
}
