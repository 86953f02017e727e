//! What is known of claims before allocation: the devices that match each request, the groups of requests that are
//! independent ([`Part`]), and the nodes that are equivalent for each group ([`Domain`]).

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use podfate_data::ServerVersion;
use podfate_data::pod::tolerates;

use super::capacity::consumption;
use super::claim::{Choice, Claim, Constraint, MOST_DEVICES, Request, Spec};
use super::extended::without_plugin;
use super::inventory::{Device, DeviceId, Flaw, Inventory};
use super::selector::Answer;
use super::topology::Topology;
use super::usage::Usage;
use crate::nodes::{NodeId, Nodes};
use crate::set::NodeSet;

/// How a device suits a request, whether or not it is in use.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Mark {
    OtherClass,
    /// The request's selector at this position rules it out.
    Deselected(u8),
    TooSmall,
    /// Its pool is incomplete or invalid, and the allocator passes over it.
    InFlawedPool,
    Tainted,
    Suits,
    /// The allocator returns an error on reaching it, or podfate cannot tell what it does.
    Stops,
}

pub(crate) struct Plan {
    pub(crate) parts: Vec<Part>,
}

/// One request of a claim.
pub(crate) struct Ask {
    /// The claim's position among those that the plan is for.
    pub(crate) claim: usize,
    pub(super) spec: Arc<Spec>,
    position: usize,
    /// For each of its choices and each device.
    pub(super) marks: Vec<Vec<Mark>>,
    /// The nodes on which the request applies: for an extended resource, those without a device plugin for it.
    made_on: NodeSet,
    /// Those of them that reach no device of its classes.
    pub(crate) bare: NodeSet,
}

/// Requests that share devices, counters or constraints. Other parts are allocated without regard to it.
pub(crate) struct Part {
    pub(crate) asks: Vec<Ask>,
    pub(crate) domains: Vec<Domain>,
    pub(crate) domain_of: Vec<usize>,
    /// The devices that matter to it at each site.
    at_site: HashMap<usize, Vec<DeviceId>>,
    /// Whether it may use each device, and after those each counter.
    footprint: Vec<bool>,
    /// Whether no two domains share a device or a counter.
    pub(crate) is_regular: bool,
    /// Whether its devices are interchangeable, and it takes a fixed number of whole ones.
    pub(crate) is_countable: bool,
    /// Whether some of its devices tie a claim to the one node for which it was allocated, though others reach them.
    pub(crate) binds_to_node: bool,
    /// Equal for countable parts with the same devices, and for others with the same requests.
    pub(crate) fingerprint: u64,
}

/// Nodes on which a part makes the same requests of the same devices.
pub(crate) struct Domain {
    pub(crate) nodes: Vec<NodeId>,
    sites: Vec<usize>,
    /// Positions in [`Part::asks`].
    pub(super) asks: Vec<usize>,
    /// A pool that is incomplete or invalid, if that matters.
    pub(super) flawed: Option<usize>,
}

impl Plan {
    pub(super) fn new(
        inventory: &Inventory,
        topology: &Topology,
        nodes: &Nodes,
        release: &ServerVersion,
        claims: &[Claim],
    ) -> Plan {
        let mut asks = Vec::new();
        for (claim, Claim { spec, .. }) in claims.iter().enumerate() {
            let made_on = spec.resource.as_ref().map_or(nodes.all.clone(), |resource| without_plugin(nodes, resource));
            for (position, request) in spec.requests.iter().enumerate() {
                let marks: Vec<_> = request.choices.iter().map(|choice| marks(inventory, release, choice)).collect();
                let mut has_class = vec![false; inventory.sites.len()];
                for (device, mark) in marks.iter().flat_map(|marks| inventory.devices.iter().zip(marks)) {
                    has_class[device.site] |= *mark != Mark::OtherClass;
                }
                let bare = made_on.filter(|node| !topology.sites_of[node].iter().any(|site| has_class[*site]));
                asks.push(Ask { claim, spec: spec.clone(), position, marks, made_on: made_on.clone(), bare });
            }
        }
        let mut parts: Vec<(usize, Vec<Ask>)> = Vec::new();
        for (label, ask) in independent(inventory, &asks).into_iter().zip(asks) {
            match parts.iter_mut().find(|(known, _)| *known == label) {
                Some((_, asks)) => asks.push(ask),
                None => parts.push((label, vec![ask])),
            }
        }
        Plan { parts: parts.into_iter().map(|(_, asks)| Part::new(inventory, topology, asks)).collect() }
    }
}

fn marks(inventory: &Inventory, release: &ServerVersion, choice: &Choice) -> Vec<Mark> {
    let sources = choice.class_selectors.iter().chain(&choice.selectors);
    let answers: Vec<_> = sources.map(|source| inventory.selectors.answers(source).ok()).collect();
    let mark = |device: &Device| {
        let flaw = &inventory.pools[device.pool].flaw;
        // From 1.35 the allocator passes over flawed pools. Before, it used incomplete ones and gave up at invalid ones.
        let is_skipped = flaw.is_some() && release.since(35);
        if matches!(flaw, Some(Flaw::Invalid(_))) && !is_skipped {
            return Mark::Stops;
        }
        for (position, answers) in answers.iter().enumerate() {
            match answers.as_ref().map(|answers| &answers[device.model]) {
                Some(Answer::Yes) => {}
                Some(Answer::No) => {
                    let own = position.checked_sub(choice.class_selectors.len());
                    return own.map_or(Mark::OtherClass, |own| Mark::Deselected(own.try_into().unwrap_or(u8::MAX)));
                }
                _ if is_skipped => return Mark::InFlawedPool,
                _ => return Mark::Stops,
            }
        }
        let is_tolerated = |taint| choice.tolerations.items().iter().any(|toleration| tolerates(toleration, taint));
        let heeds_capacity = device.is_shareable || !choice.capacity.is_empty();
        match device {
            _ if is_skipped => Mark::InFlawedPool,
            _ if heeds_capacity && consumption(&choice.capacity, &device.fields["capacity"]).is_none() => {
                Mark::TooSmall
            }
            Device { taints, .. } if !taints.iter().all(is_tolerated) => Mark::Tainted,
            Device { unmodelled: Some(_), .. } => Mark::Stops,
            _ => Mark::Suits,
        }
    };
    inventory.devices.iter().map(mark).collect()
}

/// A label for each request, equal for requests that affect each other.
fn independent(inventory: &Inventory, asks: &[Ask]) -> Vec<usize> {
    let mut labels: Vec<usize> = (0..asks.len()).collect();
    // Whether the allocator gets as far as an error depends on all the requests before.
    let has_flaw = inventory.pools.iter().any(|pool| pool.flaw.is_some());
    if asks.iter().any(|ask| has_flaw && ask.wants_all() || ask.marks.iter().flatten().any(|it| *it == Mark::Stops)) {
        return vec![0; asks.len()];
    }
    let mut join = |one: usize, other: usize| {
        let (kept, dropped) = (labels[one], labels[other]);
        if kept != dropped {
            labels.iter_mut().filter(|label| **label == dropped).for_each(|label| *label = kept);
        }
    };
    let mut first_user = vec![None; inventory.devices.len() + inventory.counters.len()];
    for (position, ask) in asks.iter().enumerate() {
        ask.footprint(inventory).for_each(|item| join(*first_user[item].get_or_insert(position), position));
        let may_overflow = ask.spec.requests.iter().map(Request::most).sum::<usize>() > MOST_DEVICES;
        for (earlier, other) in asks[..position].iter().enumerate().filter(|(_, other)| other.claim == ask.claim) {
            let covers_both = |constraint: &Constraint| {
                [ask, other].iter().all(|it| it.choices().iter().any(|choice| constraint.covers(it.request(), choice)))
            };
            if may_overflow || ask.spec.constraints.iter().any(covers_both) {
                join(earlier, position);
            }
        }
    }
    labels
}

impl Ask {
    pub(super) fn request(&self) -> &Request {
        &self.spec.requests[self.position]
    }

    pub(super) fn choices(&self) -> &[Choice] {
        &self.request().choices
    }

    /// The names of its classes.
    pub(crate) fn classes(&self) -> String {
        let mut names: Vec<_> = self.choices().iter().map(|choice| choice.class.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names.join(" or ")
    }

    fn wants_all(&self) -> bool {
        self.choices().iter().any(|choice| choice.count.is_none())
    }

    /// Whether `device` can affect the request. A tainted one does only with `allocationMode: All`.
    fn heeds(&self, device: DeviceId) -> bool {
        let least = |choice: &Choice| if choice.count.is_none() { Mark::Tainted } else { Mark::Suits };
        self.choices().iter().zip(&self.marks).any(|(choice, marks)| marks[device] >= least(choice))
    }

    /// Its entries of [`Part::footprint`].
    fn footprint<'s>(&'s self, inventory: &'s Inventory) -> impl Iterator<Item = usize> {
        let total = inventory.devices.len();
        (0..total).filter(|device| self.heeds(*device)).flat_map(move |device| {
            inventory.devices[device].counters.iter().map(move |(counter, _)| total + counter).chain([device])
        })
    }
}

impl Part {
    fn new(inventory: &Inventory, topology: &Topology, asks: Vec<Ask>) -> Part {
        let mut footprint = vec![false; inventory.devices.len() + inventory.counters.len()];
        asks.iter().flat_map(|ask| ask.footprint(inventory)).for_each(|item| footprint[item] = true);
        let devices = || inventory.devices.iter().enumerate().filter(|(id, _)| footprint[*id]);
        let mut at_site: HashMap<usize, Vec<DeviceId>> = HashMap::new();
        devices().for_each(|(id, device)| at_site.entry(device.site).or_default().push(id));
        let (domains, domain_of) = divide(inventory, topology, &asks, &at_site);

        let mut owners = HashMap::new();
        let mut is_sole_owner = |item: usize, domain: usize| *owners.entry(item).or_insert(domain) == domain;
        let is_regular = at_site.iter().all(|(site, devices)| {
            let nodes = &topology.nodes_of[*site];
            let mut counters = devices.iter().flat_map(|device| &inventory.devices[*device].counters);
            nodes.first().map(|first| domain_of[*first]).is_none_or(|domain| {
                nodes.iter().all(|node| domain_of[*node] == domain)
                    && counters.all(|(counter, _)| is_sole_owner(*counter, domain))
            })
        });
        let is_plain = |ask: &Ask| {
            let [choice] = ask.choices() else { return false };
            choice.count.is_some()
                && !choice.is_admin
                && !ask.spec.constraints.iter().any(|constraint| constraint.covers(ask.request(), choice))
                && devices().all(|(id, _)| ask.marks[0][id] == Mark::Suits)
        };
        let is_countable = !at_site.is_empty()
            && asks.iter().all(|ask| is_plain(ask) && ask.made_on == asks[0].made_on)
            && devices().all(|(_, it)| it.is_plain());
        let binds_to_node =
            devices().any(|(_, it)| it.fields["bindsToNode"].is_true() && topology.nodes_of[it.site].len() > 1);
        let mut hasher = DefaultHasher::new();
        footprint.hash(&mut hasher);
        for ask in asks.iter().take(if is_countable { 1 } else { usize::MAX }) {
            ask.spec.resource.hash(&mut hasher);
            (!is_countable).then(|| (ask.claim, ask.position, format!("{:?}", ask.spec))).hash(&mut hasher);
        }
        let fingerprint = hasher.finish();
        Part { asks, domains, domain_of, at_site, footprint, is_regular, is_countable, binds_to_node, fingerprint }
    }

    /// The devices that matter in a domain, in order.
    pub(super) fn devices(&self, domain: &Domain) -> Cow<'_, [DeviceId]> {
        let at = |site| self.at_site.get(site).map_or(&[][..], Vec::as_slice);
        if let [site] = &domain.sites[..] {
            return at(site).into();
        }
        let mut devices: Vec<_> = domain.sites.iter().flat_map(at).copied().collect();
        devices.sort();
        devices.into()
    }

    /// How many of its devices are not exclusively allocated, in each domain.
    pub(crate) fn free(&self, usage: &Usage) -> Vec<i64> {
        let count = |devices: &[DeviceId]| devices.iter().filter(|device| !usage.taken[**device]).count() as i64;
        let free: HashMap<_, _> = self.at_site.iter().map(|(site, devices)| (site, count(devices))).collect();
        self.domains.iter().map(|domain| domain.sites.iter().filter_map(|site| free.get(site)).sum()).collect()
    }

    /// Whether the two could compete for a device or a counter.
    pub(crate) fn overlaps(&self, other: &Part) -> bool {
        self.footprint.iter().zip(&other.footprint).any(|(own, theirs)| *own && *theirs)
    }

    /// Whether a pod takes devices from its own node alone.
    pub(crate) fn is_local(&self) -> bool {
        self.is_regular && self.domains.iter().all(|domain| domain.nodes.len() == 1 || !domain.has_devices())
    }

    /// Whether the allocator could stop at a device that one of `nodes` reaches.
    pub(crate) fn may_stop_on(&self, nodes: &NodeSet) -> bool {
        let stops =
            |device: &DeviceId| self.asks.iter().flat_map(|ask| &ask.marks).any(|it| it[*device] == Mark::Stops);
        let reached = self.domains.iter().filter(|domain| domain.nodes.iter().any(|node| nodes.contains(*node)));
        let mut sites: Vec<_> = reached.flat_map(|domain| &domain.sites).collect();
        sites.sort_unstable();
        sites.dedup();
        sites.into_iter().filter_map(|site| self.at_site.get(site)).flatten().any(stops)
    }

    /// The most devices that one pod takes.
    pub(crate) fn most(&self) -> i64 {
        self.asks.iter().map(|ask| ask.request().most() as i64).sum()
    }
}

impl Device {
    fn is_plain(&self) -> bool {
        !self.is_shareable && self.counters.is_empty()
    }
}

impl Domain {
    /// Whether its nodes make requests, and have devices for them.
    pub(crate) fn has_devices(&self) -> bool {
        !self.sites.is_empty()
    }

    /// Whether a device plugin serves its nodes instead.
    pub(crate) fn is_exempt(&self) -> bool {
        self.asks.is_empty()
    }
}

/// The domains, and that of each node.
fn divide(
    inventory: &Inventory,
    topology: &Topology,
    asks: &[Ask],
    at_site: &HashMap<usize, Vec<DeviceId>>,
) -> (Vec<Domain>, Vec<usize>) {
    let heeds_flaws = asks.iter().any(Ask::wants_all);
    let pools = inventory.pools.iter().enumerate().rev().filter(|(_, pool)| heeds_flaws && pool.flaw.is_some());
    let flawed_at: HashMap<_, _> = pools.flat_map(|(id, pool)| pool.sites.iter().map(move |site| (site, id))).collect();
    let (mut domains, mut known) = (Vec::new(), HashMap::new());
    let domain = |(node, sites): (NodeId, &Vec<usize>)| {
        let made: Vec<_> = (0..asks.len()).filter(|ask| asks[*ask].made_on.contains(node)).collect();
        let flawed = sites.iter().filter_map(|site| flawed_at.get(site)).min().copied();
        let sites: Vec<_> =
            sites.iter().copied().filter(|site| !made.is_empty() && at_site.contains_key(site)).collect();
        let position = *known.entry((sites, made, flawed)).or_insert_with_key(|(sites, made, _)| {
            domains.push(Domain { nodes: Vec::new(), sites: sites.clone(), asks: made.clone(), flawed });
            domains.len() - 1
        });
        domains[position].nodes.push(node);
        position
    };
    let domain_of = topology.sites_of.iter().enumerate().map(domain).collect();
    (domains, domain_of)
}
