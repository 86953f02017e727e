//! The sizes of a NodePool's nodes. They come from the instance types that the cluster runs, from the bounds that
//! requirements set, and from what is known of the clouds' types.

use std::cmp::Reverse;

use podfate_cluster::NODE;
use podfate_data::resources::{self, ResourceList};
use podfate_data::{Map, Quantity, QuantityFormat, Text, Value};
use podfate_scheduler::{NodeTemplate, Pending};

use super::catalog::{Catalog, USABLE_MEMORY};
use super::names::{self, has_no_gpu};
use super::requirements::{INSTANCE_TYPE, Requirements, describes_instance};

const GPUS: [(&str, &str); 2] = [("nvidia.com/gpu", "nvidia"), ("amd.com/gpu", "amd")];
/// The other extended resources that instance types declare (`computeCapacity`, karpenter-provider-aws).
const DEVICES: [&str; 6] = [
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
const PODS_ON_A_NODE: i64 = 110;

/// A resource that labels of instance types measure.
struct Measure {
    /// How the keys of those labels end, in the clouds that have them.
    labels: [&'static str; 2],
    /// Their unit.
    unit: i64,
    /// What a new node is taken to have if its pods can use it, and nothing says more.
    usual: i64,
    /// Clouds have little beyond this, so nothing larger is taken for granted.
    large: i64,
}

const CPU: Measure = Measure { labels: ["/instance-cpu", "/sku-cpu"], unit: 1, usual: 32, large: 192 };
const MEMORY: Measure =
    Measure { labels: ["/instance-memory", "/sku-memory"], unit: MIB, usual: 128 << 10, large: 2 << 20 };
const GPU: Measure = Measure { labels: ["/instance-gpu-count", "/sku-gpu-count"], unit: 1, usual: 0, large: 8 };

/// Why a pool has no node for a pod.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lack {
    Sure(String),
    /// Only the cloud can tell.
    Possible(String),
}

/// One pool, for one term of a pod's node affinity.
pub(super) struct Sizes<'a> {
    pub(super) pending: &'a Pending<'a>,
    pub(super) pool: &'a Value,
    pub(super) requirements: &'a Requirements,
    /// The pool's nodes.
    pub(super) own: &'a [&'a Value],
}

/// A node that was written by hand may state only what is allocatable.
pub(super) fn capacity(node: &Value) -> &Value {
    node["status"].get("capacity").unwrap_or(&node["status"]["allocatable"])
}

fn whole(amount: i64) -> Quantity {
    Quantity::whole(amount, QuantityFormat::Decimal)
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

    /// Why the pool's limits may allow more nodes than its templates do: a named type is charged the most it may have.
    pub(super) fn doubt(&self) -> Option<String> {
        let limits = &self.pool["spec"]["limits"];
        let requests = self.pending.requests();
        self.unseen_names(&self.models().0)?.into_iter().find_map(|name| {
            let gpus = GPUS
                .iter()
                .filter(|(gpu, _)| requests.contains_key(*gpu))
                .map(|(gpu, _)| (*gpu, names::devices(name, gpu)));
            let mut sizes = [("cpu", names::cpus(name)), ("memory", names::memory(name))].into_iter().chain(gpus);
            let (resource, _) = sizes.find(|(resource, size)| size.is_none() && limits.has(resource))?;
            Some(format!("no node shows how much of its limit of {resource} a {name} takes"))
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
                let fitted = variants.iter().map(|variant| self.made_to_fit(variant)).collect();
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
        catalog.instances.retain(|instance| instance.holds(&needed, most_cpus));
        if !catalog.instances.is_empty() {
            return Ok(catalog.instances.into_iter().map(|instance| instance.name.as_deref()).collect());
        }
        let sizes = needed.iter().filter(|(resource, _)| *resource != "pods");
        let sizes = Vec::from_iter(sizes.map(|(resource, amount)| format!("{amount} {resource}"))).join(" and ");
        let room = if sizes.is_empty() { "room for the pod".into() } else { format!("room for {sizes}") };
        Err(match catalog.is_whole {
            true => Lack::Sure(format!("none of its instance types has {room}")),
            false => Lack::Possible(format!("podfate knows no instance type that it allows with {room}")),
        })
    }

    /// A node of the type `name`. Karpenter charges its whole capacity to the pool's limits (`subtractMax`,
    /// scheduling/scheduler.go).
    fn named(&self, variant: &NodeTemplate, name: &str) -> Result<NodeTemplate, Lack> {
        let mut template = self.made_to_fit(variant)?;
        Requirements::label(template.node.entry("metadata").entry("labels"), INSTANCE_TYPE, name);
        let (requests, mut needed) = (self.pending.requests(), self.pending.overhead(variant));
        resources::add(&mut needed, &requests);
        let (status, limits) = (template.node.entry("status"), &self.pool["spec"]["limits"]);
        let gib = |amount: i64| Quantity::whole(amount << 30, QuantityFormat::Binary);
        let most_cpus = names::cpus(name).unwrap_or(CPU.large);
        let (cpus, mib) = names::at_least(name);
        let sure_of = |resource: &str| match resource {
            "cpu" => Quantity::from_nanos(whole(cpus).nanos() / 100 * 99, QuantityFormat::Decimal),
            "memory" => whole(mib * MIB / 1000 * USABLE_MEMORY),
            gpu => whole(names::has_gpu(name, gpu).into()),
        };
        // Each with its size, the most that it may be, and the thousandths of it that are left for pods.
        let sizes = [
            ("cpu", names::cpus(name).map(whole), whole(most_cpus), 990),
            ("memory", names::memory(name).map(gib), gib(most_cpus * MOST_GIB_PER_CPU), i128::from(USABLE_MEMORY)),
        ];
        let gpus = GPUS.iter().filter(|(gpu, _)| requests.contains_key(*gpu));
        let gpus = gpus.map(|(gpu, _)| (*gpu, names::devices(name, gpu).map(whole), whole(GPU.large), 1000));
        for (resource, size, most, share) in sizes.into_iter().chain(gpus) {
            let (needed, is_gpu) = (needed.get(resource).copied().unwrap_or(Quantity::ZERO), share == 1000);
            match size {
                Some(size) if size > needed || is_gpu && size == needed => {
                    let left = Quantity::from_nanos(size.nanos() / 1000 * share, size.format());
                    if resource == "memory" && left < needed {
                        return Err(Lack::Possible(format!(
                            "no node shows that a {name} leaves {needed} memory for pods"
                        )));
                    }
                    status.entry("allocatable").set(resource, left.max(needed));
                    status.entry("capacity").set(resource, size);
                }
                Some(size) if !is_gpu => {
                    return Err(Lack::Sure(format!("a {name} has {size} {resource}, and the pod needs {needed}")));
                }
                None if status["capacity"].has(resource) => {}
                None if needed <= sure_of(resource) => {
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
        let others = self.pending.cluster.all(&NODE).iter().filter(|_| listed.is_some());
        let mut models: Vec<&Value> = self.own.iter().copied().chain(others).filter(is_allowed).collect();
        // A node whose device plugin has not started shows too little of its type.
        models.sort_by_cached_key(|node| (kind(node), Reverse(capacity(node).entries().len())));
        models.dedup_by_key(|node| kind(node));
        models.sort_by_cached_key(|node| Reverse(Quantity::of(&capacity(node)["cpu"])));
        let is_seen = |name: &&str| models.iter().any(|node| kind(node) == *name);
        let are_all = listed.is_some_and(|listed| !listed.is_empty() && listed.iter().all(is_seen));
        (models, are_all)
    }

    /// A node with room for the pod and the DaemonSets, unless the requirements rule that out.
    fn made_to_fit(&self, variant: &NodeTemplate) -> Result<NodeTemplate, Lack> {
        let (requests, overhead) = (self.pending.requests(), self.pending.overhead(variant));
        let (mut allocatable, mut capacity) = (ResourceList::new(), ResourceList::new());
        let mut doubt = None;
        // An instance with several GPUs has the CPUs and memory for the pods that share them.
        let sharing = GPUS.iter().filter_map(|(name, _)| {
            let (resource, each) = requests.get_key_value(*name)?;
            self.size(&GPU, resource, *each).ok()?.0.units().checked_div(each.units())
        });
        let sharing = sharing.min().unwrap_or(1);
        for (resource, each) in requests {
            let beside = overhead.get(&resource).copied().unwrap_or(Quantity::ZERO);
            let plenty = each.times(PODS_ON_A_NODE) + beside;
            let measured = |measure: &Measure| {
                let for_all = self.size(measure, &resource, each.times(sharing) + beside);
                for_all.or_else(|_| self.size(measure, &resource, each + beside))
            };
            let size = match resource.as_str() {
                "cpu" => measured(&CPU),
                "memory" => measured(&MEMORY),
                "pods" => Ok((whole(PODS_ON_A_NODE), false)),
                "ephemeral-storage" => Ok((plenty, false)),
                name if DEVICES.contains(&name) => Ok((each + beside, false)),
                name => match GPUS.iter().find(|(gpu, _)| *gpu == name) {
                    Some((_, maker)) => self.gpus(maker, &resource, each + beside),
                    None if self.has_node_with(name) => {
                        Err(Lack::Possible(format!("only a NodeOverlay can tell it that its nodes have {name}")))
                    }
                    None => Err(Lack::Sure(format!("it knows no instance type that has {name}"))),
                },
            };
            match size {
                Ok((size, is_stated)) => {
                    capacity.extend(is_stated.then(|| (resource.clone(), size)));
                    allocatable.insert(resource, size);
                }
                Err(Lack::Sure(why)) => return Err(Lack::Sure(why)),
                Err(lack) => doubt = Some(lack),
            }
        }
        let mut template = variant.clone();
        let status = template.node.entry("status");
        status.set("allocatable", allocatable.into_iter().collect::<Map>());
        status.set("capacity", capacity.into_iter().collect::<Map>());
        doubt.map_or(Ok(template), Err)
    }

    /// The smallest size that has `needed` of a resource, and whether the requirements state that size.
    fn size(&self, measure: &Measure, resource: &Text, needed: Quantity) -> Result<(Quantity, bool), Lack> {
        let of = |units: i64| whole(measure.unit).times(units);
        let key = self.key_ending(&measure.labels);
        let (least, most) = key.map_or((None, None), |key| self.requirements.range(key));
        let catalog = Catalog::of(self.requirements);
        let known = catalog.as_ref().map(|catalog| catalog.most(resource) / measure.unit);
        let is_whole = catalog.is_some_and(|catalog| catalog.is_whole);
        let bounds = [most, self.most_cpus().filter(|_| resource == "cpu"), known.filter(|_| is_whole)];
        let large = known.unwrap_or(measure.large);
        let most = bounds.into_iter().flatten().min();
        // The kubelet and the system keep some of an instance's CPU and memory.
        let suffices = |size: Quantity| size > needed || size == needed && measure.usual == 0;
        if let Some(most) = most.filter(|most| !suffices(of(*most))) {
            let most = Quantity::from_nanos(of(most).nanos(), needed.format());
            return Err(Lack::Sure(format!(
                "its instances have at most {most} {resource}, and the pod needs {needed}"
            )));
        }
        let limit = Quantity::of(&self.pool["spec"]["limits"][resource.as_str()]);
        if let Some(limit) = limit.filter(|limit| *limit < needed) {
            return Err(Lack::Sure(format!("its limit is {limit} {resource}, and the pod needs {needed}")));
        }
        let listed = key.and_then(|key| self.requirements.listed(key)).into_iter().flatten();
        let sizes = self.key_ending(&["/instance-size"]).filter(|_| resource == "cpu");
        let named = sizes.and_then(|key| self.requirements.listed(key)).into_iter().flatten().filter_map(names::cpus);
        let stated = listed
            .filter_map(|units| units.parse().ok())
            .chain(named)
            .chain(least)
            .map(of)
            .filter(|size| suffices(*size))
            .min();
        match stated {
            Some(size) => Ok((size, true)),
            None if most.is_none() && needed > of(large) => {
                Err(Lack::Possible(format!("few instance types, if any, have {needed} {resource}")))
            }
            None => Ok((needed.max(of(most.unwrap_or(i64::MAX).min(large).min(measure.usual))), false)),
        }
    }

    fn gpus(&self, maker: &str, resource: &Text, needed: Quantity) -> Result<(Quantity, bool), Lack> {
        let requirements = self.requirements;
        let makers = self.key_ending(&["-gpu-manufacturer"]);
        let models = self.key_ending(&["-gpu-name"]);
        let families = [INSTANCE_TYPE].into_iter().chain(self.key_ending(&["/instance-family", "/sku-name"]));
        let families = families.chain(self.key_ending(&["/instance-category", "/sku-family"]));
        let lists: Vec<_> = families.filter_map(|key| Some((key, requirements.listed(key)?))).collect();
        if makers.is_some_and(|key| !requirements.accepts(key, Some(maker)))
            || models.is_some_and(|key| requirements.range(key) == (None, Some(0)))
            || lists.iter().any(|(key, list)| list.iter().all(|name| has_no_gpu(key, name)))
        {
            return Err(Lack::Sure(format!("its requirements allow no instance type that has {resource}")));
        }
        let size = self.size(&GPU, resource, needed)?;
        let taints = self.pool["spec"]["template"]["spec"]["taints"].items();
        let is_meant_for_them = !lists.is_empty()
            || requirements.keys().chain(taints.iter().map(|taint| taint["key"].str())).any(|key| key.contains("gpu"))
            || self.pool["spec"]["limits"].has(resource);
        match is_meant_for_them || self.own.is_empty() || self.has_node_with(resource) {
            true => Ok(size),
            false => Err(Lack::Possible(format!("none of its nodes has {resource}, and its node class is not known"))),
        }
    }

    fn has_node_with(&self, resource: &str) -> bool {
        self.own.iter().any(|node| Quantity::of(&capacity(node)[resource]) > Some(Quantity::ZERO))
    }

    fn key_ending(&self, ends: &[&str]) -> Option<&str> {
        self.requirements.keys().find(|key| describes_instance(key) && ends.iter().any(|end| key.ends_with(end)))
    }

    /// The most CPUs that the listed instance types or sizes have, if their names tell.
    fn most_cpus(&self) -> Option<i64> {
        let keys = [INSTANCE_TYPE].into_iter().chain(self.key_ending(&["/instance-size"]));
        let most = |key| {
            let counts = self.requirements.listed(key)?.into_iter().map(names::cpus);
            counts.collect::<Option<Vec<_>>>()?.into_iter().max()
        };
        keys.filter_map(most).min()
    }
}
