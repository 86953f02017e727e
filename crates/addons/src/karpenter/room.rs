//! Whether a row of the catalog has room for a pod.

use podfate_data::resources::ResourceList;
use podfate_data::{Quantity, QuantityFormat};

use super::catalog::{Instance, SIZES};
use super::class::Class;
use super::names;
use super::requirements::Requirements;
use super::reserve::Reserve;

/// Whether it would if nothing were reserved. A family's sizes of at most `most_cpus` have memory in proportion.
pub(super) fn is_possible(instance: &Instance, needed: &ResourceList, most_cpus: Option<i64>) -> bool {
    let cpus = most_cpus.filter(|_| instance.name.is_none()).map_or(instance.cpus, |most| most.clamp(0, instance.cpus));
    needed.iter().all(|(resource, amount)| match resource.as_str() {
        "cpu" => amount.nanos() < i128::from(cpus) * 1_000_000_000,
        "memory" => amount.units() < (instance.gib << 30) / instance.cpus.max(1) * cpus,
        name => instance.amount(name).is_none_or(|has| amount.units() <= has),
    })
}

/// Whether a size that the requirements allow leaves the CPU and memory. `prefix` is how its cloud's labels start.
pub(super) fn is_sure(
    instance: &Instance,
    needed: &ResourceList,
    requirements: &Requirements,
    prefix: &str,
    class: Class,
) -> bool {
    let allows = |label: &str, value: &str| requirements.accepts(&format!("{prefix}{label}"), Some(value));
    let holds = |reserve: Reserve, (cpus, mib): (i64, i64)| {
        let leaves = |resource: &str, size: i64| {
            let left = || reserve.left(resource, Quantity::whole(size, QuantityFormat::Decimal));
            needed.get(resource).is_none_or(|amount| *amount <= left())
        };
        leaves("cpu", cpus)
            && leaves("memory", mib << 20)
            && allows("cpu", &cpus.to_string())
            && allows("memory", &mib.to_string())
    };
    let whole = (instance.cpus, instance.gib << 10);
    if let Some(name) = &instance.name {
        return holds(Reserve::of_type(name, class), whole);
    }
    if let Some(listed) = instance.word("cpus") {
        let mut counts = listed.split(',').filter_map(|cpus| cpus.parse::<i64>().ok());
        return counts
            .any(|cpus| holds(Reserve::of_cloud(instance.cloud, class), (cpus, whole.1 * cpus / whole.0.max(1))));
    }
    let sizes = SIZES.get(instance.family).into_iter().flat_map(|sizes| sizes.iter().rev().enumerate());
    sizes.filter(|(_, (size, _))| allows("size", size)).any(|(rank, (size, _))| {
        let name = format!("{}.{size}", instance.family);
        holds(Reserve::of_type(&name, class), if rank == 0 { whole } else { names::at_least(&name) })
    })
}
