//! What the name of an instance type says about its size, by the naming schemes of EC2, Compute Engine and Azure.

use super::catalog;
use super::requirements::INSTANCE_TYPE;

const NVIDIA: &str = "nvidia.com/gpu";
/// The families whose small sizes have fewer MiB for each CPU than their largest.
const LEAN: [(&str, i64); 3] = [("c5n", 2688), ("m1", 1740), ("r3", 7680)];

/// The CPUs of an instance type, or of one of EC2's sizes.
pub(super) fn cpus(name: &str) -> Option<i64> {
    let listed = catalog::named(name).map(|instance| instance.cpus);
    listed.or_else(|| ec2_cpus(name)).or_else(|| Some(compute_engine(name)?.2)).or_else(|| Some(azure(name)?.1))
}

/// An `xlarge` has four CPUs, and `8xlarge` eight times as many, but for a few old families and those for HPC.
pub(super) fn ec2_cpus(name: &str) -> Option<i64> {
    let odd = ["c1.", "c4.8x", "d2.8x", "hpc", "m1.", "m2.", "t1.", "t2.nano", "t2.micro", "t2.small"];
    if odd.iter().any(|start| name.starts_with(start)) {
        return None;
    }
    match name.rsplit('.').next()? {
        "medium" if name.contains('.') && !name.starts_with('t') => Some(1),
        "nano" | "micro" | "small" | "medium" | "large" => Some(2),
        "xlarge" => Some(4),
        size => {
            let times = size.strip_suffix("xlarge").or_else(|| size.strip_prefix("metal-")?.strip_suffix("xl"))?;
            Some(i64::from(times.parse::<u16>().ok()?) * 4)
        }
    }
}

/// The series, class and CPUs of `n2-standard-8`.
fn compute_engine(name: &str) -> Option<(&str, &str, i64)> {
    let mut parts = name.split('-');
    Some((parts.next()?, parts.next()?, parts.next()?.parse::<u16>().ok()?.into()))
}

/// The family and CPUs of `Standard_D8s_v5`. Before version 3 the number need not be the CPUs, nor is it in `E8-4s`.
fn azure(name: &str) -> Option<(&str, i64)> {
    let (size, version) = name.strip_prefix("Standard_")?.rsplit_once("_v")?;
    let (family, rest) = size.split_at(size.find(|it: char| it.is_ascii_digit())?);
    let cpus = rest.split(|it: char| !it.is_ascii_digit()).next()?.parse::<u16>().ok()?;
    (!size.contains('-') && (version.parse::<u8>().ok()? >= 3 || family == "F")).then_some((family, cpus.into()))
}

/// The GiB of memory, in the families that have a fixed amount for each CPU.
pub(super) fn memory(name: &str) -> Option<i64> {
    if let Some(instance) = catalog::named(name) {
        return Some(instance.gib);
    }
    let each = match (name.split_once('.').map(|(family, _)| family), compute_engine(name)) {
        (Some("c5n"), _) => return None,
        (Some(family), _) => match family.as_bytes() {
            [b'c', b'5'..=b'8', ..] => 2,
            [b'm', b'5'..=b'8', ..] => 4,
            [b'r', b'5'..=b'8', ..] => 8,
            _ => return None,
        },
        (_, Some(("e2" | "n2" | "n2d" | "n4" | "c2" | "c3" | "g2", "standard", _))) => 4,
        (_, Some(("n2", "highmem", 128))) => return Some(864),
        (_, Some(("e2" | "n2" | "n2d" | "n4" | "c3", "highmem", _))) => 8,
        _ => return None,
    };
    Some(cpus(name)? * each)
}

/// The CPUs and the MiB of memory that an instance type is sure to have, where its name does not give them exactly.
pub(super) fn at_least(name: &str) -> (i64, i64) {
    if name == "t1.micro" {
        return (1, 627);
    }
    let cpus = cpus(name).unwrap_or(1);
    if let Some((largest, size)) =
        name.split_once('.').and_then(|(family, size)| Some((catalog::largest(family)?, size)))
    {
        let cpus = if size == "metal" { largest.cpus } else { cpus };
        // The smallest burstable sizes have equal CPUs, and double only their memory.
        let small = ["nano", "micro", "small", "medium"].iter().position(|it| *it == size && name.starts_with('t'));
        let each = LEAN.iter().find(|(family, _)| *family == largest.family).map(|(_, mib)| *mib);
        let each = each.unwrap_or((largest.gib << 10) / largest.cpus.max(1));
        return (cpus, small.map_or(each * cpus, |step| 512 << step));
    }
    if let Some(gpus) = gpus_in_name(name) {
        return (12 * gpus.min(8), (85 << 10) * gpus);
    }
    let each = match (azure(name), compute_engine(name)) {
        (Some((family, _)), _) if family.starts_with(['E', 'L']) || family == "ND" => {
            (if cpus > 96 { 6 } else { 7 }) << 10
        }
        (Some(("D", _)), _) if !name.contains('l') => 4 << 10,
        (Some(("D" | "F" | "NC" | "NV", _)), _) => 2 << 10,
        (_, Some((_, "highmem", _))) => 6 << 10,
        (_, Some((_, "standard", _))) => 3 << 10,
        _ => 900,
    };
    (cpus, each * cpus)
}

/// The GPUs of `a2-highgpu-4g`. karpenter-provider-gcp counts on only one of them.
fn gpus_in_name(name: &str) -> Option<i64> {
    name.strip_suffix('g')?.split_once("gpu-")?.1.parse::<u8>().ok().map(i64::from)
}

/// The devices of an instance type in the catalog.
pub(super) fn devices(name: &str, resource: &str) -> Option<i64> {
    catalog::named(name)?.amount(resource)
}

/// Whether an instance type is of a family whose every size has a GPU of this kind.
pub(super) fn has_gpu(name: &str, resource: &str) -> bool {
    // Azure names the GPU where it is AMD's, but for version 4 of the family NV.
    let is_amd = ["MI300", "V620", "V710"].iter().any(|model| name.contains(model))
        || name.starts_with("Standard_NV") && name.ends_with("_v4");
    let is_of_family = ["Standard_NC", "Standard_ND", "Standard_NV", "g2-"].iter().any(|it| name.starts_with(it));
    (is_of_family || gpus_in_name(name).is_some()) && is_amd != (resource == NVIDIA)
}

/// Whether the name of an instance type, family or category rules GPUs out. EC2's have them in the families that start
/// with `g` or `p`, and Azure's in those that start with `N`.
pub(super) fn has_no_gpu(key: &str, name: &str) -> bool {
    if key.starts_with("karpenter.azure.com/") || name.starts_with("Standard_") {
        return !name.trim_start_matches("Standard_").starts_with('N');
    }
    let is_of_ec2 =
        if key == INSTANCE_TYPE { ec2_cpus(name).is_some() } else { !key.starts_with("karpenter.k8s.gcp/") };
    is_of_ec2 && !name.starts_with(['g', 'p'])
}
