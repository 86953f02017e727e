//! A node of no particular instance type, within the bounds that a pool's requirements set.

use std::iter::successors;

use podfate_data::resources::ResourceList;
use podfate_data::{Map, Quantity, Text};
use podfate_scheduler::NodeTemplate;

use super::catalog::Catalog;
use super::instance::{
    CPU, DEVICES, GPU, GPUS, Lack, MEMORY, Measure, PODS_ON_A_NODE, Pick, Sizes, capacity, only_leaves, whole,
};
use super::names::{self, has_no_gpu};
use super::requirements::{INSTANCE_TYPE, describes_instance};
use super::reserve::Reserve;

/// What is allocatable, and the capacity if that is known.
type Amounts = (Quantity, Option<Quantity>);

/// What pods get of EC2's default disk of 20 GiB.
const USUAL_STORAGE: i64 = 17 << 30;

impl Sizes<'_> {
    /// `variants` in a size that suits many such pods, and then in the smallest, which the limits may still allow.
    pub(super) fn all_made_to_fit(&self, variants: &[NodeTemplate]) -> Result<Vec<NodeTemplate>, Lack> {
        let mut templates = Vec::new();
        for variant in variants {
            let (thrifty, smallest) =
                (self.made_to_fit(variant, Pick::Thrifty)?, self.made_to_fit(variant, Pick::Smallest)?);
            templates.extend((thrifty.node != smallest.node).then_some(thrifty));
            templates.push(smallest);
        }
        Ok(templates)
    }

    /// A node with room for the pod and the DaemonSets, unless the requirements rule that out.
    pub(super) fn made_to_fit(&self, variant: &NodeTemplate, pick: Pick) -> Result<NodeTemplate, Lack> {
        let (requests, overhead) = (self.pending.requests(), self.pending.overhead(variant));
        let (mut allocatable, mut capacity) = (ResourceList::new(), ResourceList::new());
        let unfollowed = |field| Lack::Possible(format!("no node shows what its node class's {field} leaves"));
        let mut doubt = self.class.unfollowed().map(unfollowed);
        // An instance with several GPUs has the CPUs and memory for the pods that share them.
        let sharing = GPUS.iter().filter_map(|(name, _)| {
            let (resource, each) = requests.get_key_value(*name)?;
            self.size(&GPU, resource, *each, Pick::Smallest).ok()?.0.units().checked_div(each.units())
        });
        let sharing = sharing.min().unwrap_or(1);
        let cpu_of = |list: &ResourceList| list.get("cpu").copied().unwrap_or(Quantity::ZERO);
        let cpu = cpu_of(&requests) + cpu_of(&overhead);
        let cpus = || self.size(&CPU, &"cpu".into(), cpu, pick).map_or(1, |(left, all)| all.unwrap_or(left).units());
        for (resource, each) in requests {
            let beside = overhead.get(&resource).copied().unwrap_or(Quantity::ZERO);
            let measured = |measure: &Measure| {
                let for_all = self.size(measure, &resource, each.times(sharing) + beside, pick);
                for_all.or_else(|_| self.size(measure, &resource, each + beside, pick))
            };
            let size = match resource.as_str() {
                "cpu" => measured(&CPU),
                "memory" => measured(&MEMORY),
                "pods" => Ok((whole(self.class.pods(PODS_ON_A_NODE, cpus)), None)),
                "ephemeral-storage" => self.storage(each, beside).map(|left| (left, None)),
                name if DEVICES.contains(&name) => Ok((each + beside, None)),
                name => match GPUS.iter().find(|(gpu, _)| *gpu == name) {
                    Some((_, maker)) => self.gpus(maker, &resource, each + beside),
                    None if self.has_node_with(name) => {
                        Err(Lack::Possible(format!("only a NodeOverlay can tell it that its nodes have {name}")))
                    }
                    None => Err(Lack::Sure(format!("it knows no instance type that has {name}"))),
                },
            };
            match size {
                Ok((left, stated)) => {
                    capacity.extend(stated.map(|size| (resource.clone(), size)));
                    allocatable.insert(resource, left);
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

    /// What pods get of the disk. Without the node class, only the pool's nodes show a large one.
    fn storage(&self, each: Quantity, beside: Quantity) -> Result<Quantity, Lack> {
        let needed = each + beside;
        if let Some(left) = self.class.storage() {
            let why = || format!("its node class leaves {left} ephemeral-storage, and the pod needs {needed}");
            return if needed <= left { Ok(left) } else { Err(Lack::Sure(why())) };
        }
        let seen = self.own.iter().filter_map(|node| Quantity::of(&node["status"]["allocatable"]["ephemeral-storage"]));
        match needed <= seen.max().unwrap_or(whole(if self.class.sets_disk() { 0 } else { USUAL_STORAGE })) {
            true => Ok(each.times(PODS_ON_A_NODE) + beside),
            false => Err(Lack::Possible(format!("no node shows that its disks leave {needed} ephemeral-storage"))),
        }
    }

    /// What pods get of a resource on a node that has `needed` for them, and its size if the requirements state that.
    fn size(&self, measure: &Measure, resource: &Text, needed: Quantity, pick: Pick) -> Result<Amounts, Lack> {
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
        let reserve = Reserve::of(self.requirements, self.class);
        let left = |units: i64| reserve.left(resource, of(units));
        let listed = key.and_then(|key| self.requirements.listed(key));
        let sizes = self.key_ending(&["/instance-size"]).filter(|_| resource == "cpu");
        let named = sizes.and_then(|key| self.requirements.listed(key)).into_iter().flatten().filter_map(names::cpus);
        // Sizes tend to double from a lower bound on. A limit is charged at least that bound.
        let is_charged = limit.is_some() && measure.usual > 0 && self.requirements.listed(INSTANCE_TYPE).is_none();
        let doubles = (pick == Pick::Thrifty || is_charged)
            && listed.is_none()
            && least.is_some_and(|least| left(least) >= needed);
        let doubled = successors(least, |units| units.checked_mul(2).filter(|it| doubles && (1..=large).contains(it)));
        let listed = listed.into_iter().flatten().filter_map(|units| units.parse().ok());
        let mut stated: Vec<i64> = listed.chain(named).chain(doubled).collect();
        stated.retain(|units| left(*units) >= needed && most.is_none_or(|most| *units <= most));
        stated.sort_unstable();
        let is_filled = |units: &&i64| {
            let room = left(**units).nanos();
            room - room.checked_rem(needed.nanos()).unwrap_or(0) >= of(**units).nanos() / 3 * 2
        };
        if let Some(&units) = stated.iter().filter(|_| pick == Pick::Thrifty).find(is_filled).or(stated.first()) {
            return Ok((left(units), Some(of(units))));
        }
        let usual = of(large.min(measure.usual));
        match most.map(left) {
            None if needed > of(large) => {
                Err(Lack::Possible(format!("few instance types, if any, have {needed} {resource}")))
            }
            // The catalog, or the name of a type, tells more exactly.
            Some(left) if left < needed && known.is_none() && self.requirements.listed(INSTANCE_TYPE).is_none() => {
                Err(Lack::Possible(only_leaves("its largest instance leaves", resource, left, needed)))
            }
            left => Ok((needed.max(left.map_or(usual, |left| left.min(usual))), None)),
        }
    }

    fn gpus(&self, maker: &str, resource: &Text, needed: Quantity) -> Result<Amounts, Lack> {
        let requirements = self.requirements;
        let makers = self.key_ending(&["-gpu-manufacturer"]);
        let models = self.key_ending(&["-gpu-name"]);
        let families = [INSTANCE_TYPE].into_iter().chain(self.key_ending(&["/instance-family"]));
        let families = families.chain(self.key_ending(&["/instance-category", "/sku-family"]));
        let lists: Vec<_> = families.filter_map(|key| Some((key, requirements.listed(key)?))).collect();
        if makers.is_some_and(|key| !requirements.accepts(key, Some(maker)))
            || models.is_some_and(|key| requirements.range(key) == (None, Some(0)))
            || lists.iter().any(|(key, list)| list.iter().all(|name| has_no_gpu(key, name)))
        {
            return Err(Lack::Sure(format!("its requirements allow no instance type that has {resource}")));
        }
        let size = self.size(&GPU, resource, needed, Pick::Smallest)?;
        let taints = self.pool["spec"]["template"]["spec"]["taints"].items();
        let is_meant_for_them = !lists.is_empty()
            || requirements.keys().chain(taints.iter().map(|taint| taint["key"].str())).any(|key| key.contains("gpu"))
            || self.pool["spec"]["limits"].has(resource);
        match is_meant_for_them || self.own.is_empty() || self.has_node_with(resource) {
            true => Ok(size),
            false => {
                Err(Lack::Possible(format!("none of its nodes has {resource}, and its image may lack the driver")))
            }
        }
    }

    fn has_node_with(&self, resource: &str) -> bool {
        self.own.iter().any(|node| Quantity::of(&capacity(node)[resource]) > Some(Quantity::ZERO))
    }

    pub(super) fn key_ending(&self, ends: &[&str]) -> Option<&str> {
        self.requirements.keys().find(|key| describes_instance(key) && ends.iter().any(|end| key.ends_with(end)))
    }

    /// The most CPUs that the listed instance types or sizes have, if their names tell.
    pub(super) fn most_cpus(&self) -> Option<i64> {
        let keys = [INSTANCE_TYPE].into_iter().chain(self.key_ending(&["/instance-size"]));
        let most = |key| {
            let counts = self.requirements.listed(key)?.into_iter().map(names::cpus);
            counts.collect::<Option<Vec<_>>>()?.into_iter().max()
        };
        keys.filter_map(most).min()
    }
}
