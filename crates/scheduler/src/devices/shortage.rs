//! Says why a node has no devices for a claim, and what the cluster has.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use podfate_data::Value;
use podfate_finding::{counted, some_of};

use super::claim::{Choice, Claim};
use super::inventory::DeviceId;
use super::plan::{Ask, Mark, Plan};
use super::selector::quoted;
use super::view::View;
use crate::nodes::NodeId;
use crate::set::NodeSet;

/// At most this many of a pool's nodes are compared, and the nearest to fitting is reported.
const MOST_COMPARED: usize = 50;

/// A part of a plan that finds no devices.
pub(crate) struct Shortage {
    pub(crate) pending: Arc<[Claim]>,
    pub(crate) plan: Arc<Plan>,
    pub(crate) part: usize,
}

/// A node's devices of one choice's class: how many are free, in use, or ruled out and why.
struct Tally<'a> {
    ask: &'a Ask,
    choice: &'a Choice,
    marks: &'a [Mark],
    ruled_out: BTreeMap<Mark, Vec<DeviceId>>,
    in_use: usize,
    free: usize,
}

impl Shortage {
    pub(crate) fn reason(&self, view: &View, nodes: &NodeSet) -> String {
        let (tallies, is_short) = self.blamed(view, nodes);
        let Some(first) = tallies.first() else { return "no devices".into() };
        let each: Vec<_> = tallies.iter().map(|tally| tally.reason(view)).collect();
        let claim = self.pending[first.ask.claim].title();
        match is_short {
            true => format!("{claim} wants {}", each.join(", or else ")),
            false => format!("{claim} wants {}, but {}", each.join(", and "), self.conflict(view, &tallies)),
        }
    }

    /// The end of the sentence "It would fit".
    pub(crate) fn remedy(&self, view: &View, nodes: &NodeSet) -> String {
        let (tallies, is_short) = self.blamed(view, nodes);
        match tallies.first() {
            Some(tally) if is_short => tally.remedy(view),
            _ if tallies.iter().any(|it| !it.ask.spec.constraints.is_empty()) => {
                "with fewer devices, or without the claim's constraints".into()
            }
            _ => "with fewer devices, or once more are free".into(),
        }
    }

    /// The choices of the first request that cannot be served even alone, and true; or else one choice of each request.
    fn blamed(&self, view: &View, nodes: &NodeSet) -> (Vec<Tally<'_>>, bool) {
        let on_node = |node: NodeId| -> Vec<Vec<Tally>> {
            let part = &self.plan.parts[self.part];
            let asks = part.domains[part.domain_of[node]].asks.iter().map(|ask| &part.asks[*ask]);
            asks.map(|ask| (0..ask.marks.len()).map(|choice| Tally::new(view, ask, choice, node)).collect()).collect()
        };
        let all = nodes.iter().take(MOST_COMPARED).map(on_node);
        let merit = |asks: &Vec<Vec<Tally>>| {
            asks.iter().flatten().fold((0, 0), |(free, in_use), tally| (free + tally.free, in_use + tally.in_use))
        };
        let mut asks = all.min_by_key(|asks| std::cmp::Reverse(merit(asks))).unwrap_or_default();
        match asks.iter().position(|choices| choices.iter().all(Tally::is_short)) {
            Some(short) => (asks.swap_remove(short), true),
            None => {
                (asks.into_iter().filter_map(|choices| choices.into_iter().find(|it| !it.is_short())).collect(), false)
            }
        }
    }

    fn conflict(&self, view: &View, tallies: &[Tally]) -> String {
        if let Some(constraint) = tallies.iter().flat_map(|tally| &tally.ask.spec.constraints).next() {
            let verb = if constraint.is_distinct { "differ in" } else { "have the same" };
            return format!("too few free devices {verb} {}", constraint.attribute);
        }
        let marks = tallies.iter().flat_map(|tally| view.inventory.devices.iter().zip(tally.marks));
        let mut suitable = marks.filter(|(_, mark)| **mark == Mark::Suits).map(|(device, _)| device);
        match suitable.find(|device| device.is_shareable || !device.counters.is_empty()) {
            Some(device) if device.is_shareable => "too little of their capacity is left".into(),
            Some(_) => "too little is left of the counters that they share".into(),
            None => "there are too few for all the requests together".into(),
        }
    }
}

impl Claim {
    /// What a finding calls it.
    pub(crate) fn title(&self) -> String {
        format!("the {} {}", if self.spec.resource.is_some() { "resource" } else { "resource claim" }, self.name)
    }
}

impl<'a> Tally<'a> {
    fn new(view: &View, ask: &'a Ask, position: usize, node: NodeId) -> Tally<'a> {
        let (choice, marks) = (&ask.choices()[position], &ask.marks[position][..]);
        let mut tally = Tally { ask, choice, marks, ruled_out: BTreeMap::new(), in_use: 0, free: 0 };
        let sites = &view.topology.sites_of[node];
        for id in sites.iter().flat_map(|site| &view.topology.devices_of[*site]).copied() {
            match marks[id] {
                Mark::OtherClass => {}
                Mark::Suits | Mark::Stops if view.usage.taken[id] && !choice.is_admin => tally.in_use += 1,
                Mark::Suits | Mark::Stops => tally.free += 1,
                mark => tally.ruled_out.entry(mark).or_default().push(id),
            }
        }
        tally
    }

    fn is_short(&self) -> bool {
        match self.choice.count {
            Some(count) => self.free < count,
            None => self.free == 0 || self.in_use > 0 || self.ruled_out.contains_key(&Mark::Tainted),
        }
    }

    fn selector(&self, position: u8) -> &str {
        self.choice.selectors.get(usize::from(position)).map_or("", |source| source)
    }

    fn reason(&self, view: &View) -> String {
        let wanted = self.choice.count.map_or("all matching devices".into(), |count| counted(count, "device"));
        let mut facts = Vec::new();
        for (mark, devices) in &self.ruled_out {
            let count = devices.len();
            facts.push(match mark {
                Mark::Deselected(position) => {
                    let source = self.selector(*position);
                    let values = values_read(view, source, devices.iter().copied());
                    let values = if values.is_empty() { values } else { format!(" with {values}") };
                    format!("{} rules out {count}{values}", quoted(source))
                }
                Mark::TooSmall => format!("{count} without the capacity asked for"),
                Mark::Tainted => format!("{count} with the taint {}", some_of(&self.taints(view, devices))),
                _ => format!("{count} in a pool that is incomplete or invalid"),
            });
        }
        facts.extend((self.in_use > 0).then(|| format!("{} in use", self.in_use)));
        facts.push(if self.free == 0 { "none free".into() } else { format!("{} free", self.free) });
        format!("{wanted} of the class {} ({})", self.choice.class, facts.join(", "))
    }

    fn taints(&self, view: &View, devices: &[DeviceId]) -> Vec<String> {
        let taints = devices.iter().flat_map(|device| &view.inventory.devices[*device].taints);
        Vec::from_iter(taints.map(|taint| taint["key"].str().to_owned()).collect::<BTreeSet<_>>())
    }

    fn remedy(&self, view: &View) -> String {
        let wanted = self.choice.count.unwrap_or(1);
        let helps = |(_, devices): &(&Mark, &Vec<DeviceId>)| self.free + devices.len() >= wanted;
        match self.ruled_out.iter().rfind(helps).or(self.ruled_out.iter().next_back().filter(|_| self.free == 0)) {
            _ if self.in_use > 0 && self.free + self.in_use >= wanted => "once its devices are free".into(),
            Some((Mark::Deselected(position), _)) => {
                let in_class = (0..self.marks.len()).filter(|device| self.marks[*device] != Mark::OtherClass);
                match values_read(view, self.selector(*position), in_class) {
                    values if values.is_empty() => "with a selector that its devices meet".into(),
                    values => format!("with a selector that its devices meet (in the cluster, the class has {values})"),
                }
            }
            Some((Mark::TooSmall, _)) => "with a request for less capacity".into(),
            Some((Mark::Tainted, devices)) => {
                format!("if the request tolerated the taint {}", some_of(&self.taints(view, devices)))
            }
            Some(_) => "once the driver has published the whole pool".into(),
            None if self.free > 0 => format!("with a request for at most {}", counted(self.free, "device")),
            None => format!("once it has {} free", counted(wanted, "device")),
        }
    }
}

/// The values that `devices` have for the attributes and capacities whose names a selector holds.
fn values_read(view: &View, source: &str, devices: impl Iterator<Item = DeviceId>) -> String {
    let words: BTreeSet<_> = source.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let mut found: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for fields in devices.map(|device| &view.inventory.devices[device].fields) {
        for (name, typed) in fields["attributes"].entries().iter().chain(fields["capacity"].entries()) {
            let Some(name) = name.rsplit('/').next().filter(|name| words.contains(name)) else { continue };
            let value = typed.get("value").or(typed.entries().first().map(|(_, value)| value));
            let text = value.map(|value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            found.entry(name).or_default().extend(text);
        }
    }
    let each = found.into_iter().map(|(name, values)| format!("{name} {}", some_of(&Vec::from_iter(values))));
    each.collect::<Vec<_>>().join(" and ")
}
