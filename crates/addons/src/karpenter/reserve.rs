//! What Karpenter takes off an instance's CPU and memory for the hypervisor, the kubelet and the eviction threshold
//! (pkg/providers/instancetype of each cloud's provider).

use podfate_data::{Quantity, QuantityFormat};

use super::catalog::{self, CLOUDS, SIZES};
use super::class::Class;
use super::names;
use super::requirements::{INSTANCE_TYPE, Requirements};

/// Where each step starts, and the ten-thousandths that are reserved from there on.
type Steps = [(i128, i128)];

/// In nanos.
const MILLICORE: i128 = 1_000_000;
const MIB: i128 = 1_000_000_000 << 20;

/// In millicores.
const CPU: &Steps = &[(0, 600), (1000, 100), (2000, 50), (4000, 25)];
const AZURE_CPU: &Steps = &[(0, 600), (1000, 400), (2000, 200), (4000, 100)];
/// In MiB, on Azure and Compute Engine.
const MEMORY: &Steps = &[(0, 2500), (4 << 10, 2000), (8 << 10, 1000), (16 << 10, 600), (128 << 10, 200)];
/// No recent type of EC2 with several CPUs has less for each, but the burstable ones.
const LEAST_MIB_PER_CPU: i128 = 1800;

/// Whose rules hold.
#[derive(Clone, Copy)]
pub(super) enum Reserve<'a> {
    /// `pods` is `None` if the type is not known.
    Ec2 {
        pods: Option<i64>,
        is_arm: bool,
        class: Class<'a>,
    },
    Gcp,
    Azure,
}

fn stepped(amount: i128, steps: &Steps) -> i128 {
    let add = |(rest, sum): (i128, i128), &(start, share): &(i128, i128)| {
        (rest.min(start), sum + (rest - start).max(0) * share)
    };
    steps.iter().rev().fold((amount, 0), add).1 / 10_000
}

/// The most pods of any type of EC2 that may have so much memory.
fn most_pods(mib: i128) -> i64 {
    let may_have = |cpus: i64| i128::from(cpus) <= (mib / LEAST_MIB_PER_CPU).max(2);
    let sizes = SIZES.values().flatten().filter(|(size, _)| names::ec2_cpus(size).is_some_and(may_have));
    sizes.map(|(_, pods)| *pods).max().unwrap_or(0)
}

impl<'a> Reserve<'a> {
    /// For a cloud of the catalog.
    pub(super) fn of_cloud(cloud: &str, class: Class<'a>) -> Reserve<'a> {
        match cloud {
            "ec2" => Reserve::Ec2 { pods: None, is_arm: true, class },
            "azure" => Reserve::Azure,
            _ => Reserve::Gcp,
        }
    }

    pub(super) fn of_type(name: &str, class: Class<'a>) -> Reserve<'a> {
        let Some((family, size)) = name.split_once('.') else {
            return if name.starts_with("Standard_") { Reserve::Azure } else { Reserve::Gcp };
        };
        let listed = SIZES.get(family).into_iter().flatten().find(|(own, _)| *own == size);
        Reserve::Ec2 { pods: listed.map(|(_, pods)| *pods), is_arm: catalog::is_arm(family), class }
    }

    /// For the type that the requirements name, or else the cloud whose labels or node class the pool uses.
    pub(super) fn of(requirements: &Requirements, class: Class<'a>) -> Reserve<'a> {
        if let Some(&[name, ..]) = requirements.listed(INSTANCE_TYPE).as_deref() {
            return Reserve::of_type(name, class);
        }
        let used = CLOUDS.iter().find(|(_, prefix)| requirements.keys().any(|key| key.starts_with(prefix)));
        Reserve::of_cloud(used.map_or(if class.is_of_ec2() { "ec2" } else { "" }, |(cloud, _)| *cloud), class)
    }

    /// The pods that the type has addresses for, where that bounds them.
    pub(super) fn pods(self) -> Option<i64> {
        if let Reserve::Ec2 { pods, .. } = self { pods } else { None }
    }

    /// What is left for pods on an instance that has `size` of `resource`.
    pub(super) fn left(self, resource: &str, size: Quantity) -> Quantity {
        let (unit, format) = match resource {
            "cpu" => (MILLICORE, QuantityFormat::Decimal),
            "memory" => (MIB, QuantityFormat::Binary),
            _ => return size,
        };
        let amount = size.nanos() / unit;
        let left = if resource == "cpu" { amount - self.millicores(amount) } else { self.usable_mib(amount) };
        Quantity::from_nanos(left.max(0) * unit, format)
    }

    fn millicores(self, all: i128) -> i128 {
        match self {
            Reserve::Ec2 { class, .. } => class.reserved("cpu", stepped(all, CPU), MILLICORE),
            // kube-proxy is a static pod there.
            Reserve::Gcp => stepped(all, CPU) + 100,
            Reserve::Azure => stepped(all, AZURE_CPU),
        }
    }

    /// What `vmMemoryOverheadPercent` leaves, less what is reserved and `evictionHard`.
    fn usable_mib(self, all: i128) -> i128 {
        match self {
            Reserve::Ec2 { pods, is_arm, class } => {
                let pods = i128::from(class.pods_reserved_for().or(pods).unwrap_or_else(|| most_pods(all)));
                let capacity = (all - if is_arm { 64 } else { 0 }) * 925 / 1000;
                let free = class.threshold("memory.available", capacity, MIB).unwrap_or(100);
                capacity - class.reserved("memory", 255 + 11 * pods, MIB) - free
            }
            Reserve::Gcp => all * 930 / 1000 - stepped(all, MEMORY).max(255) - 100,
            Reserve::Azure => all * 925 / 1000 - stepped(all, MEMORY) - 750,
        }
    }
}
