//! A new node of no known size is charged only its pods' requests, and a real one has more. That matters near a limit.

use std::collections::BTreeMap;

use podfate_cluster::PoolUse;
use podfate_data::{Quantity, QuantityFormat};
use podfate_finding::{Finding, Id};

use super::{NewNode, Relief};

/// The proportions of the clouds' usual instance types.
const BYTES_PER_CPU: i64 = 4 << 30;
const CPUS_PER_GPU: i64 = 12;
const GPUS: [&str; 2] = ["nvidia.com/gpu", "amd.com/gpu"];

/// The least power of two that is no less than `count`.
fn rounded(count: i64) -> i64 {
    1_i64 << (2 * count.clamp(1, 1 << 20) - 1).ilog2()
}

impl NewNode {
    fn is_sized(&self, resource: &str) -> bool {
        self.template["status"]["capacity"].has(resource)
    }

    /// How much of `resource` an instance that holds its pods may have.
    fn may_have(&self, resource: &str) -> Quantity {
        let charged = |name: &str| self.charge.get(name).copied().unwrap_or(Quantity::ZERO);
        let gpus = GPUS.into_iter().map(|gpu| charged(gpu).units()).max().unwrap_or(0);
        // The kubelet and the system keep some of the CPU and up to a fifth of the memory.
        let for_cpu = charged("cpu").millis().saturating_add(100) / 1000 + 1;
        let for_memory = charged("memory").units() / (BYTES_PER_CPU / 5 * 4) + 1;
        let cpus = match self.is_sized("cpu") {
            true => charged("cpu").units(),
            false => rounded(for_cpu.max(for_memory).max(gpus.saturating_mul(CPUS_PER_GPU)).max(2)),
        };
        let units = match resource {
            _ if self.is_sized(resource) => 0,
            "cpu" => cpus,
            "memory" => cpus.max(rounded(for_memory)).saturating_mul(BYTES_PER_CPU),
            _ if GPUS.contains(&resource) && !charged(resource).is_zero() => rounded(charged(resource).units()),
            _ => 0,
        };
        Quantity::whole(units, QuantityFormat::Decimal).max(charged(resource))
    }
}

impl Relief {
    /// A gap for each limit that the new nodes may exceed, once they are real instances. `earlier` is what other
    /// workloads' new nodes were charged, whose CPU and memory may be twice that.
    pub fn near_limits(&self, earlier: &PoolUse) -> Vec<Finding> {
        let mut margins = BTreeMap::new();
        for node in &self.new_nodes {
            for (resource, headroom) in &node.headroom {
                let before = || {
                    let spent = earlier.get(&(node.autoscaler, node.pool.clone())).and_then(|list| list.get(resource));
                    spent.filter(|_| matches!(resource.as_str(), "cpu" | "memory")).map_or(0, |it| it.nanos())
                };
                let key = (node.autoscaler, &node.pool, resource);
                let (left, is_open) = margins.entry(key).or_insert_with(|| (headroom.nanos() - before(), false));
                let size = node.may_have(resource.as_str());
                *left -= size.nanos();
                *is_open |= size > node.charge.get(resource).copied().unwrap_or(Quantity::ZERO);
            }
        }
        let tight = margins.into_iter().filter(|(_, (left, is_open))| *is_open && *left < 0);
        Vec::from_iter(tight.map(|((name, pool, resource), _)| {
            let message =
                format!("the instances that {name} picks for the pool {pool} may exceed its limit of {resource}");
            Finding::gap(Id::PlacementUnknown, message)
                .by(name)
                .help(format!("Raise the limit, name the pool's instance types, or pass --assume-pass {name}."))
                .waived_by(name, format!("{name} adds nodes that fit"))
        }))
    }
}
