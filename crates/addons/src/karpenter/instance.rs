//! The sizes of a NodePool's nodes. They come from the instance types that the cluster runs, from the bounds that
//! requirements set, and from what is known of the clouds' types.

use std::cmp::Reverse;

use podfate_cluster::NODE;
use podfate_data::{Quantity, QuantityFormat, Value, resources};
use podfate_scheduler::{NodeTemplate, Pending};

use super::catalog::Catalog;
use super::class::Class;
use super::requirements::{INSTANCE_TYPE, Requirements, describes_instance};
use super::reserve::Reserve;
use super::{names, room};

pub(super) const GPUS: [(&str, &str); 2] = [("nvidia.com/gpu", "nvidia"), ("amd.com/gpu", "amd")];
/// The other extended resources that instance types declare (`computeCapacity`, karpenter-provider-aws).
pub(super) const DEVICES: [&str; 6] = [
    "aws.amazon.com/neuron",
    "aws.amazon.com/neuroncore",
    "habana.ai/gaudi",
    "vpc.amazonaws.com/PrivateIPv4Address",
    "vpc.amazonaws.com/efa",
    "vpc.amazonaws.com/pod-eni",
];
const MIB: i64 = 1 << 20;
/// Only the instance types for in-memory databases have more.
const MOST_GIB_PER_CPU: i64 = 32;
/// The kubelet's default.
pub(super) const PODS_ON_A_NODE: i64 = 110;

/// A resource that labels of instance types measure.
pub(super) struct Measure {
    /// How the keys of those labels end, in the clouds that have them.
    pub(super) labels: [&'static str; 2],
    /// Their unit.
    pub(super) unit: i64,
    /// What a new node is taken to have if its pods can use it, and nothing says more.
    pub(super) usual: i64,
    /// Clouds have little beyond this, so nothing larger is taken for granted.
    pub(super) large: i64,
}

pub(super) const CPU: Measure = Measure { labels: ["/instance-cpu", "/sku-cpu"], unit: 1, usual: 32, large: 192 };
pub(super) const MEMORY: Measure =
    Measure { labels: ["/instance-memory", "/sku-memory"], unit: MIB, usual: 128 << 10, large: 2 << 20 };
pub(super) const GPU: Measure =
    Measure { labels: ["/instance-gpu-count", "/sku-gpu-count"], unit: 1, usual: 0, large: 8 };

/// Why a pool has no node for a pod.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lack {
    Sure(String),
    /// Only the cloud can tell.
    Possible(String),
}

/// Which of the sizes that requirements state a node gets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pick {
    /// The smallest that such pods fill well, as for many replicas.
    Thrifty,
    Smallest,
}

/// One pool, for one term of a pod's node affinity.
pub(super) struct Sizes<'a> {
    pub(super) pending: &'a Pending<'a>,
    pub(super) pool: &'a Value,
    pub(super) class: Class<'a>,
    pub(super) requirements: &'a Requirements,
    /// The pool's nodes.
    pub(super) own: &'a [&'a Value],
}

/// A node that was written by hand may state only what is allocatable.
pub(super) fn capacity(node: &Value) -> &Value {
    node["status"].get("capacity").unwrap_or(&node["status"]["allocatable"])
}

pub(super) fn whole(amount: i64) -> Quantity {
    Quantity::whole(amount, QuantityFormat::Decimal)
}

/// Why a pod that fits an instance's capacity may still get none.
pub(super) fn only_leaves(who_leaves: &str, resource: &str, left: Quantity, needed: Quantity) -> String {
    format!("{who_leaves} {left} {resource} by Karpenter's estimate, and the pod needs {needed}")
}

impl Sizes<'_> {
    /// `variants` in each size that the cluster shows, largest first, and then in one that the cloud is taken to have.
    pub(super) fn templates(&self, variants: &[NodeTemplate]) -> Result<Vec<NodeTemplate>, Lack> {
        let (models, are_all) = self.models();
        let copy = |model: &Value, variant: &NodeTemplate| {
            let mut node = variant.node.clone();
            node.set("status", &model["status"]);
            node.entry("status").set("capacity", capacity(model));
            for (key, value) in model.labels().entries().iter().filter(|(key, _)| describes_instance(key)) {
                node.entry("metadata").entry("labels").set(key, value);
            }
            let is_own = self.own.iter().any(|own| own.name() == model.name());
            NodeTemplate { node, like: is_own.then(|| model.name().into()) }
        };
        let mut templates: Vec<_> = models.iter().flat_map(|model| variants.iter().map(|it| copy(model, it))).collect();
        if are_all {
            return Ok(templates);
        }
        let requests = self.pending.requests();
        let holds_pod = |template: &NodeTemplate| {
            let (mut needed, has) = (self.pending.overhead(template), &template.node["status"]["allocatable"]);
            resources::add(&mut needed, &requests);
            needed.iter().all(|(resource, amount)| Quantity::of(&has[resource.as_str()]) >= Some(*amount))
        };
        match self.unseen(variants, &models) {
            Ok(more) => templates.extend(more),
            Err(_) if templates.iter().any(holds_pod) => {}
            Err(lack) => return Err(lack),
        }
        Ok(templates)
    }

    /// Why the pool's limits may allow more nodes than its templates do: a named type is charged the most it may have,
    /// and holds the least.
    pub(super) fn doubt(&self) -> Option<String> {
        let limits = &self.pool["spec"]["limits"];
        let requests = self.pending.requests();
        self.unseen_names(&self.models().0)?.into_iter().find_map(|name| {
            let gpus = GPUS
                .iter()
                .filter(|(gpu, _)| requests.contains_key(*gpu))
                .map(|(gpu, _)| (*gpu, names::devices(name, gpu)));
            let mut sizes = [("cpu", names::cpus(name)), ("memory", names::memory(name))].into_iter().chain(gpus);
            let counts = |resource: &str| limits.has(resource) || !limits.is_empty() && requests.contains_key(resource);
            let (resource, _) = sizes.find(|(resource, size)| size.is_none() && counts(resource))?;
            Some(match limits.has(resource) {
                true => format!("no node shows how much of its limit of {resource} a {name} takes"),
                false => format!("no node shows how much {resource} a {name} has"),
            })
        })
    }

    /// The instance types that the requirements name, if they name any, and of which there is no node.
    fn unseen_names(&self, models: &[&Value]) -> Option<Vec<&str>> {
        let mut listed = self.requirements.listed(INSTANCE_TYPE)?;
        listed.retain(|name| models.iter().all(|node| node.labels()[INSTANCE_TYPE] != *name));
        Some(listed).filter(|listed| !listed.is_empty())
    }

    /// `variants` in the sizes that the cluster does not show. Named types that spend the fewest CPUs on a pod are first.
    fn unseen(&self, variants: &[NodeTemplate], models: &[&Value]) -> Result<Vec<NodeTemplate>, Lack> {
        let listed = match self.unseen_names(models) {
            Some(listed) => listed,
            None => {
                let fitted = self.all_made_to_fit(variants);
                if matches!(fitted, Err(Lack::Sure(_))) {
                    return fitted;
                }
                let Some(mut listed) = self.in_catalog(variants)? else { return fitted };
                listed.retain(|name| models.iter().all(|node| node.labels()[INSTANCE_TYPE] != *name));
                listed
            }
        };
        let (mut templates, mut lack) = (Vec::new(), None);
        for name in listed {
            let sizes = Sizes { requirements: &self.requirements.narrowed(name), ..*self };
            match variants.iter().map(|variant| sizes.named(variant, name)).collect::<Result<Vec<_>, _>>() {
                Ok(more) => templates.extend(more),
                Err(why) => lack = lack.max(Some(why)),
            }
        }
        let requests = self.pending.requests();
        templates.sort_by_cached_key(|template| {
            let nanos =
                |list: &str, name: &str| Quantity::of(&template.node["status"][list][name]).map_or(0, |it| it.nanos());
            let holds = requests.iter().filter_map(|(name, each)| nanos("allocatable", name).checked_div(each.nanos()));
            nanos("capacity", "cpu") / holds.min().unwrap_or(1).max(1)
        });
        lack.filter(|_| templates.is_empty()).map_or(Ok(templates), Err)
    }

    /// The catalog's instance types that hold the pod. `None` if it does not apply, or knows only their family.
    fn in_catalog(&self, variants: &[NodeTemplate]) -> Result<Option<Vec<&'static str>>, Lack> {
        let Some((mut catalog, variant)) = Catalog::of(self.requirements).zip(variants.first()) else {
            return Ok(None);
        };
        let mut needed = self.pending.overhead(variant);
        resources::add(&mut needed, &self.pending.requests());
        let stated = self.key_ending(&CPU.labels).and_then(|key| self.requirements.range(key).1);
        let most_cpus = stated.into_iter().chain(self.most_cpus()).min();
        catalog.instances.retain(|instance| room::is_possible(instance, &needed, most_cpus));
        let is_close = !catalog.instances.is_empty();
        catalog
            .instances
            .retain(|instance| room::is_sure(instance, &needed, self.requirements, catalog.prefix, self.class));
        if !catalog.instances.is_empty() {
            return Ok(catalog.instances.into_iter().map(|instance| instance.name.as_deref()).collect());
        }
        let sizes = needed.iter().filter(|(resource, _)| *resource != "pods");
        let sizes = Vec::from_iter(sizes.map(|(resource, amount)| format!("{amount} {resource}"))).join(" and ");
        let room = if sizes.is_empty() { "room for the pod".into() } else { format!("room for {sizes}") };
        Err(match catalog.is_whole {
            _ if is_close => Lack::Possible(format!("no node shows that any of its instance types leaves {room}")),
            true => Lack::Sure(format!("none of its instance types has {room}")),
            false => Lack::Possible(format!("podfate knows no instance type that it allows with {room}")),
        })
    }

    /// A node of the type `name`. Karpenter charges its whole capacity to the pool's limits (`subtractMax`,
    /// scheduling/scheduler.go).
    fn named(&self, variant: &NodeTemplate, name: &str) -> Result<NodeTemplate, Lack> {
        let mut template = self.made_to_fit(variant, Pick::Smallest)?;
        Requirements::label(template.node.entry("metadata").entry("labels"), INSTANCE_TYPE, name);
        let (requests, mut needed) = (self.pending.requests(), self.pending.overhead(variant));
        resources::add(&mut needed, &requests);
        let (status, limits) = (template.node.entry("status"), &self.pool["spec"]["limits"]);
        let gib = |amount: i64| Quantity::whole(amount << 30, QuantityFormat::Binary);
        let most_cpus = names::cpus(name).unwrap_or(CPU.large);
        let (cpus, mib) = names::at_least(name);
        let reserve = Reserve::of_type(name, self.class);
        let sure_of = |resource: &str| match resource {
            "cpu" => reserve.left(resource, whole(cpus)),
            "memory" => reserve.left(resource, whole(mib * MIB)),
            gpu => whole(names::has_gpu(name, gpu).into()),
        };
        // Each with its size, and the most that it may be.
        let sizes = [
            ("cpu", names::cpus(name).map(whole), whole(most_cpus)),
            ("memory", names::memory(name).map(gib), gib(most_cpus * MOST_GIB_PER_CPU)),
        ];
        let gpus = GPUS.iter().filter(|(gpu, _)| requests.contains_key(*gpu));
        let gpus = gpus.map(|(gpu, _)| (*gpu, names::devices(name, gpu).map(whole), whole(GPU.large)));
        let pods = reserve.pods().map(|pods| whole(self.class.pods(pods.min(PODS_ON_A_NODE), || most_cpus)));
        let pods = pods.map(|pods| ("pods", Some(pods), pods));
        for (resource, size, most) in sizes.into_iter().chain(gpus).chain(pods) {
            let needed = needed.get(resource).copied().unwrap_or(Quantity::ZERO);
            match size.map(|size| (size, reserve.left(resource, size))) {
                Some((size, left)) if needed <= left => {
                    status.entry("allocatable").set(resource, left);
                    status.entry("capacity").set(resource, size);
                }
                Some((size, left)) if left < size => {
                    return Err(match needed < size {
                        true => Lack::Possible(only_leaves(&format!("a {name} leaves"), resource, left, needed)),
                        false => Lack::Sure(format!("a {name} has {size} {resource}, and the pod needs {needed}")),
                    });
                }
                None if status["capacity"].has(resource) => {}
                None if needed <= sure_of(resource) => {
                    status.entry("allocatable").set(resource, sure_of(resource));
                    if limits.has(resource) {
                        status.entry("capacity").set(resource, most.max(needed));
                    }
                }
                _ => return Err(Lack::Possible(format!("no node shows that a {name} has {needed} {resource}"))),
            }
        }
        // Every instance type has addresses and network interfaces for pods.
        let is_device = |it: &str| DEVICES.contains(&it) && !it.ends_with("Address") && !it.ends_with("pod-eni");
        let has = |device: &str, each: &Quantity| names::devices(name, device).is_some_and(|has| has >= each.units());
        match requests.iter().find(|(resource, each)| is_device(resource) && !has(resource, each)) {
            Some((device, each)) => Err(Lack::Possible(format!("no node shows that a {name} has {each} {device}"))),
            None => Ok(template),
        }
    }

    /// A node of each instance type that the requirements allow, and whether they allow no other type.
    fn models(&self) -> (Vec<&Value>, bool) {
        let listed = self.requirements.listed(INSTANCE_TYPE);
        let kind = |node: &Value| node.labels()[INSTANCE_TYPE].text();
        let is_allowed = |node: &&Value| {
            let mut keys = self.requirements.keys().filter(|key| describes_instance(key));
            !node["status"]["allocatable"].is_empty()
                && keys.all(|key| self.requirements.accepts(key, node.labels()[key].as_str()))
        };
        let needs_disk = listed.is_some() && self.pending.requests().contains_key("ephemeral-storage");
        let is_alike = |node: &&Value| listed.is_some() && self.class.is_shown_by(node, needs_disk);
        let others = self.pending.cluster.all(&NODE).iter().filter(is_alike);
        let mut models: Vec<&Value> = self.own.iter().copied().chain(others).filter(is_allowed).collect();
        // A node whose device plugin has not started shows too little of its type.
        models.sort_by_cached_key(|node| (kind(node), Reverse(capacity(node).entries().len())));
        models.dedup_by_key(|node| kind(node));
        models.sort_by_cached_key(|node| Reverse(Quantity::of(&capacity(node)["cpu"])));
        let is_seen = |name: &&str| models.iter().any(|node| kind(node) == *name);
        let are_all = listed.is_some_and(|listed| !listed.is_empty() && listed.iter().all(is_seen));
        (models, are_all)
    }
}
