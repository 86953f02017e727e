//! Finds devices for the requests of one [`Part`] on one node. Like kube-scheduler's allocator it takes the first that
//! match, and backtracks when a later request finds none.

use podfate_data::ServerVersion;

use super::capacity::{consumption, nanos};
use super::claim::{Choice, Claim, MOST_DEVICES};
use super::inventory::{DeviceId, Flaw, Inventory};
use super::plan::{Ask, Domain, Mark, Part};
use super::selector::{Answer, quoted};
use super::usage::{Hold, Usage};

/// How many devices are tried for one node, and for all nodes together.
const STEPS_A_NODE: usize = 200_000;
const STEPS_A_POD: usize = 10_000_000;
/// Bounds the depth of the search.
const MOST_PICKS: usize = 256;

/// The steps that have been taken for one pod.
#[derive(Default)]
pub(crate) struct Budget {
    pub(crate) spent: usize,
}

/// Why there is no answer.
pub(crate) enum Stop {
    /// The scheduler gives up on the pod, whatever other nodes have.
    Error {
        /// The claim's position.
        claim: usize,
        /// kube-scheduler's message.
        words: String,
        /// The cause, for podfate's finding.
        why: String,
    },
    /// podfate cannot tell.
    Undecided { claim: usize, why: String },
}

/// A device that a request has got.
pub(super) struct Pick<'p> {
    pub(super) ask: &'p Ask,
    pub(super) choice: &'p Choice,
    pub(super) hold: Hold,
}

pub(super) struct Allocator<'p> {
    pub(super) inventory: &'p Inventory,
    pub(super) release: &'p ServerVersion,
    /// Those that the plan is for.
    pub(super) claims: &'p [Claim],
    pub(super) part: &'p Part,
    /// The slices that are tried first, in this order.
    pub(super) order: &'p [usize],
}

struct Search<'p, 's> {
    allocator: &'s Allocator<'p>,
    usage: &'s Usage,
    asks: &'s [&'p Ask],
    /// For each request and each of its choices, the devices that are worth a try.
    candidates: &'s [Vec<Vec<DeviceId>>],
    /// Whether a branch with too few devices may be pruned. It may not if the allocator would hit an error in it.
    may_prune: bool,
    picks: Vec<Pick<'p>>,
    steps_left: usize,
}

impl<'p> Allocator<'p> {
    /// The devices for the requests that are `wanted`, if there are such.
    pub(super) fn allocate(
        &self,
        domain: &Domain,
        usage: &Usage,
        wanted: impl Fn(&Claim) -> bool,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Pick<'p>>>, Stop> {
        let asks = domain.asks.iter().map(|position| &self.part.asks[*position]);
        let asks: Vec<_> = asks.filter(|ask| wanted(&self.claims[ask.claim])).collect();
        let Some(first) = asks.first() else { return Ok(Some(Vec::new())) };
        if budget.spent >= STEPS_A_POD {
            return Err(exhausted(first, STEPS_A_POD, "in all"));
        }
        let mut devices = self.part.devices(domain);
        if !self.order.is_empty() {
            let rank =
                |device: &DeviceId| self.order.iter().position(|it| Some(*it) == self.inventory.devices[*device].slice);
            devices.to_mut().sort_by_key(|device| rank(device).unwrap_or(usize::MAX));
        }
        let mut candidates = Vec::with_capacity(asks.len());
        for ask in &asks {
            budget.spent += devices.len() * ask.marks.len();
            let of_choice = |position| self.candidates(ask, position, domain, &devices, usage);
            candidates.push((0..ask.marks.len()).map(of_choice).collect::<Result<Vec<_>, _>>()?);
        }
        self.check_size(&asks, &candidates)?;
        let is_safe = |(ask, lists): (&&Ask, &Vec<Vec<DeviceId>>)| {
            let is_safe = |(choice, (marks, list)): (&Choice, (&Vec<Mark>, &Vec<DeviceId>))| {
                let may_clash = choice.count.is_none() && !ask.spec.constraints.is_empty();
                !may_clash && list.iter().all(|it| marks[*it] != Mark::Stops && !self.may_repeat(*it))
            };
            ask.choices().iter().zip(ask.marks.iter().zip(lists)).all(is_safe)
        };
        let may_prune = asks.iter().zip(&candidates).all(is_safe);
        let (asks, candidates, picks) = (&asks[..], &candidates[..], Vec::new());
        let mut search =
            Search { allocator: self, usage, asks, candidates, may_prune, picks, steps_left: STEPS_A_NODE };
        let found = if may_prune && search.is_hopeless() { Ok(false) } else { search.serve(0) };
        budget.spent += STEPS_A_NODE - search.steps_left;
        Ok(found?.then_some(search.picks))
    }

    /// Before 1.36 one request can get several shares of one device.
    fn may_repeat(&self, device: DeviceId) -> bool {
        self.inventory.devices[device].is_shareable && self.release.before(36)
    }

    /// The devices that are free for a choice; with `allocationMode: All`, those that it must get.
    fn candidates(
        &self,
        ask: &Ask,
        position: usize,
        domain: &Domain,
        devices: &[DeviceId],
        usage: &Usage,
    ) -> Result<Vec<DeviceId>, Stop> {
        let (choice, marks, devices) = (&ask.choices()[position], &ask.marks[position], devices.iter().copied());
        if choice.count.is_some() {
            let is_invalid = |device: DeviceId| {
                matches!(self.inventory.pools[self.inventory.devices[device].pool].flaw, Some(Flaw::Invalid(_)))
            };
            let is_tried = |device: &DeviceId| choice.is_admin || !usage.taken[*device] || is_invalid(*device);
            return Ok(devices.filter(|device| marks[*device] >= Mark::Suits).filter(is_tried).collect());
        }
        if let Some(pool) = domain.flawed.map(|pool| &self.inventory.pools[pool]) {
            let state = if matches!(pool.flaw, Some(Flaw::Incomplete)) { "being updated" } else { "invalid" };
            let why =
                format!("asks for all devices, but resource pool {}/{} is currently {state}", pool.driver, pool.name);
            return Err(self.refusal(ask, choice, &why));
        }
        match devices.clone().find(|device| marks[*device] == Mark::Stops) {
            Some(device) => Err(self.stop_at(ask, choice, device)),
            None => Ok(devices.filter(|device| marks[*device] >= Mark::Tainted).collect()),
        }
    }

    fn check_size(&self, asks: &[&Ask], candidates: &[Vec<Vec<DeviceId>>]) -> Result<(), Stop> {
        let (mut claim, mut total) = (0, 0_usize);
        for (position, (ask, lists)) in asks.iter().zip(candidates).enumerate() {
            total = if ask.claim == claim { total } else { 0 }.saturating_add(fewest(ask, lists));
            claim = ask.claim;
            if total > MOST_DEVICES && asks.get(position + 1).is_none_or(|next| next.claim != claim) {
                let why = format!("number of requested devices {total} exceeds the claim limit of {MOST_DEVICES}");
                let words = format!("claim {}: {why}", self.claims[claim].object);
                let why = format!("it asks for {total} devices, and a claim holds at most {MOST_DEVICES}");
                return Err(Stop::Error { claim, words, why });
            }
        }
        Ok(())
    }

    fn refusal(&self, ask: &Ask, choice: &Choice, why: &str) -> Stop {
        let name = choice.name.rsplit('/').next().unwrap_or_default();
        let words = format!("claim {}, request {name}: {why}", self.claims[ask.claim].object);
        Stop::Error { claim: ask.claim, words, why: format!("its request {} {why}", choice.name) }
    }

    /// Why a device has [`Mark::Stops`].
    fn stop_at(&self, ask: &Ask, choice: &Choice, id: DeviceId) -> Stop {
        let (claim, name, device) = (ask.claim, self.inventory.name_of(id), &self.inventory.devices[id]);
        let pool = &self.inventory.pools[device.pool];
        if let Some(Flaw::Invalid(reason)) = &pool.flaw {
            let why = format!("pool {} is invalid: {reason}", pool.name);
            return Stop::Error { claim, words: why.clone(), why };
        }
        let owners = [
            (format!("class {}", choice.class), &choice.class_selectors),
            (format!("claim {}", self.claims[claim].object), &choice.selectors),
        ];
        for (owner, (position, source)) in
            owners.iter().flat_map(|(owner, all)| all.iter().enumerate().map(move |it| (owner, it)))
        {
            let (answers, selector) = (self.inventory.selectors.answers(source), quoted(source));
            match answers.map(|answers| answers[device.model].clone()) {
                Ok(Answer::Yes | Answer::No) => {}
                Ok(Answer::Fails(error)) => {
                    let place = if self.release.since(37) { format!(" on device {name}") } else { String::new() };
                    let words = format!("{owner}: selector #{position}{place}: CEL runtime error: {error}");
                    return Stop::Error {
                        claim,
                        words,
                        why: format!("the selector {selector} fails on {name}: {error}"),
                    };
                }
                Ok(Answer::Unknown(why)) => {
                    return Stop::Undecided { claim, why: format!("{selector} cannot be evaluated on {name}: {why}") };
                }
                Err(error) => return Stop::Undecided { claim, why: format!("{selector}: {}", error.summary()) },
            }
        }
        let why = format!("{name} has {}, which podfate does not model", device.unmodelled.unwrap_or_default());
        Stop::Undecided { claim, why }
    }
}

/// The fewest devices that would serve a request.
fn fewest(ask: &Ask, lists: &[Vec<DeviceId>]) -> usize {
    ask.choices().iter().zip(lists).map(|(choice, list)| choice.count.unwrap_or(list.len())).min().unwrap_or(0)
}

fn exhausted(ask: &Ask, limit: usize, scope: &str) -> Stop {
    Stop::Undecided {
        claim: ask.claim,
        why: format!("the search for devices ended at its limit of {limit} steps {scope}"),
    }
}

impl<'p> Search<'p, '_> {
    /// Whether one request alone, or all together, want more devices than there are.
    fn is_hopeless(&self) -> bool {
        let asks = || self.asks.iter().zip(self.candidates);
        let lacks = |(choice, list): (&Choice, &Vec<DeviceId>)| choice.count.is_some_and(|count| count > list.len());
        if asks().any(|(ask, lists)| ask.choices().iter().zip(lists).all(lacks)) {
            return true;
        }
        if self.asks.len() < 2 || self.asks.iter().flat_map(|ask| ask.choices()).any(|choice| choice.is_admin) {
            return false;
        }
        let mut all: Vec<_> = self.candidates.iter().flatten().flatten().collect();
        all.sort();
        all.dedup();
        all.len() < asks().map(|(ask, lists)| fewest(ask, lists)).sum()
            && all.iter().all(|device| !self.allocator.inventory.devices[**device].is_shareable)
    }

    /// Serves the requests from `position` on.
    fn serve(&mut self, position: usize) -> Result<bool, Stop> {
        let (Some(ask), Some(lists)) = (self.asks.get(position).copied(), self.candidates.get(position)) else {
            return Ok(true);
        };
        let room = MOST_DEVICES - self.picks.iter().filter(|pick| pick.ask.claim == ask.claim).count();
        for (index, (choice, list)) in ask.choices().iter().zip(lists).enumerate() {
            let count = choice.count.unwrap_or(list.len());
            // From 1.33, `allocationMode: All` needs at least one device.
            let is_possible = count <= room && (count > 0 || self.allocator.release.before(33));
            if is_possible && self.pick(position, index, list, count)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Picks `count` of the devices in `rest` for a choice, and then serves the later requests.
    fn pick(&mut self, position: usize, index: usize, rest: &[DeviceId], count: usize) -> Result<bool, Stop> {
        if count == 0 {
            return self.serve(position + 1);
        }
        let ask = self.asks[position];
        let choice = &ask.choices()[index];
        let tries =
            if self.may_prune || choice.count.is_none() { (rest.len() + 1).saturating_sub(count) } else { rest.len() };
        for (offset, device) in rest.iter().copied().enumerate().take(tries) {
            self.steps_left =
                self.steps_left.checked_sub(1).ok_or_else(|| exhausted(ask, STEPS_A_NODE, "on one node"))?;
            if self.picks.len() == MOST_PICKS {
                let why = format!("podfate follows at most {MOST_PICKS} devices for one pod");
                return Err(Stop::Undecided { claim: ask.claim, why });
            }
            let Some(hold) = self.try_device(ask, index, device)? else { continue };
            self.picks.push(Pick { ask, choice, hold });
            let next = offset + usize::from(choice.count.is_none() || !self.allocator.may_repeat(device));
            if self.pick(position, index, &rest[next..], count - 1)? {
                return Ok(true);
            }
            self.picks.pop();
        }
        Ok(false)
    }

    /// The hold that a choice gets on a device, if it can have it beside the picks so far.
    fn try_device(&self, ask: &Ask, index: usize, id: DeviceId) -> Result<Option<Hold>, Stop> {
        let (choice, device) = (&ask.choices()[index], &self.allocator.inventory.devices[id]);
        // Admin access may use devices that other claims hold, but each only once per claim.
        let blocks = |pick: &Pick| {
            pick.hold.device == id && pick.hold.share.is_none() && (!choice.is_admin || pick.ask.claim == ask.claim)
        };
        match ask.marks[index][id] {
            _ if self.picks.iter().any(blocks) => return Ok(None),
            Mark::Stops => return Err(self.allocator.stop_at(ask, choice, id)),
            Mark::Suits if (choice.is_admin || !self.usage.taken[id]) && self.has_counters(id) => {}
            _ => return Ok(None),
        }
        let share = device.is_shareable.then(|| consumption(&choice.capacity, &device.fields["capacity"])).flatten();
        if share.as_ref().is_some_and(|share| !self.has_capacity(id, share)) {
            return Ok(None);
        }
        match self.meets_constraints(ask, choice, id) {
            true => Ok(Some(Hold { device: id, share })),
            false if choice.count.is_some() => Ok(None),
            false => {
                let name = self.allocator.inventory.name_of(id);
                let why = format!("cannot add device {name} because a claim constraint would not be satisfied");
                Err(self.allocator.refusal(ask, choice, &why))
            }
        }
    }

    /// A shared device consumes its counters once.
    fn has_counters(&self, id: DeviceId) -> bool {
        let devices = &self.allocator.inventory.devices;
        if devices[id].counters.is_empty() || self.usage.shares.contains_key(&id) {
            return true;
        }
        let picked = self.picks.iter().map(|pick| pick.hold.device);
        let mut new: Vec<_> = picked.filter(|device| !self.usage.shares.contains_key(device)).chain([id]).collect();
        new.sort_unstable();
        new.dedup();
        devices[id].counters.iter().all(|(counter, _)| {
            let amounts = new.iter().flat_map(|device| &devices[*device].counters).filter(|(it, _)| it == counter);
            amounts.fold(0_i128, |sum, (_, amount)| sum.saturating_add(*amount)) <= self.usage.counters[*counter]
        })
    }

    fn has_capacity(&self, id: DeviceId, share: &[i128]) -> bool {
        let capacity = self.allocator.inventory.devices[id].fields["capacity"].entries();
        capacity.iter().zip(share).enumerate().all(|(position, ((_, entry), wanted))| {
            let picked = self.picks.iter().filter(|it| it.hold.device == id).filter_map(|it| it.hold.share.as_ref());
            let others = picked.chain(self.usage.shares.get(&id)).filter_map(|share| share.get(position));
            Some(others.fold(*wanted, |sum, amount| sum.saturating_add(*amount))) <= nanos(&entry["value"])
        })
    }

    fn meets_constraints(&self, ask: &Ask, choice: &Choice, id: DeviceId) -> bool {
        let inventory = self.allocator.inventory;
        ask.spec.constraints.iter().filter(|it| it.covers(ask.request(), choice)).all(|constraint| {
            let Some(own) = inventory.attribute(id, &constraint.attribute) else { return false };
            let bound =
                |pick: &&Pick| pick.ask.claim == ask.claim && constraint.covers(pick.ask.request(), pick.choice);
            let mut others =
                self.picks.iter().filter(bound).map(|it| inventory.attribute(it.hold.device, &constraint.attribute));
            others.all(|other| (other == Some(own)) != constraint.is_distinct)
        })
    }
}
