//! What the name of an instance type says about its size, by the naming schemes of EC2, Compute Engine and Azure.

use super::requirements::INSTANCE_TYPE;

/// The CPUs of an instance type, or of one of EC2's sizes.
pub(super) fn cpus(name: &str) -> Option<i64> {
    ec2_cpus(name).or_else(|| Some(compute_engine(name)?.2)).or_else(|| Some(azure(name)?.1))
}

/// An `xlarge` has four CPUs, and `8xlarge` eight times as many, but for a few old families and those for HPC.
fn ec2_cpus(name: &str) -> Option<i64> {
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
    let each = match (name.split_once('.').map(|(family, _)| family), compute_engine(name)) {
        (Some("p4d" | "p4de"), _) => 12,
        (Some("p5" | "p5e" | "p5en"), _) if name.ends_with(".48xlarge") => return Some(2048),
        (Some("g4dn" | "g5" | "g6"), _) => 4,
        (Some("g6e"), _) => 8,
        (Some("c5n"), _) => return None,
        (Some(family), _) => match family.as_bytes() {
            [b'c', b'5'..=b'8', ..] => 2,
            [b'm', b'5'..=b'8', ..] => 4,
            [b'r', b'5'..=b'8', ..] => 8,
            _ => return None,
        },
        (_, Some(("e2" | "n2" | "n2d" | "n4" | "c2" | "c3" | "g2", "standard", _))) => 4,
        (_, Some(("e2" | "n2" | "n2d" | "n4" | "c3", "highmem", _))) => 8,
        _ => return None,
    };
    Some(cpus(name)? * each)
}

/// NVIDIA's GPUs in the common instance types that have them.
pub(super) fn gpus(name: &str) -> Option<i64> {
    if let Some((_, count)) = name.strip_suffix('g').and_then(|name| name.split_once("gpu-")) {
        return count.parse::<u8>().ok().map(i64::from);
    }
    match name.split_once('.')? {
        ("g4dn", "metal") | ("g5" | "g6" | "g6e" | "p5" | "p5e" | "p5en", "48xlarge") => Some(8),
        ("p3", "16xlarge") | ("p3dn" | "p4d" | "p4de", "24xlarge") => Some(8),
        ("g4dn" | "g5" | "g6" | "g6e", "12xlarge" | "24xlarge") | ("p3", "8xlarge") => Some(4),
        ("g4dn" | "g5" | "g6" | "g6e", _) | ("p3", "2xlarge") | ("p5", "4xlarge") => Some(1),
        _ => None,
    }
}

/// The most of `resource` that any size of an EC2 family has, in CPUs, MiB or GPUs (karpenter-provider-aws, "Instance
/// Types").
pub(super) fn most_in_family(family: &str, resource: &str) -> Option<i64> {
    let [cpus, gib, gpus] = match family {
        "t2" | "t3" | "t3a" | "t4g" => [8, 32, 0],
        "g4ad" => [64, 256, 4],
        "g4dn" => [96, 384, 8],
        "g5" | "g6" | "g7" => [192, 768, 8],
        "g5g" => [64, 128, 2],
        "g6e" => [192, 1536, 8],
        "gr6" => [32, 256, 1],
        "p3" => [64, 488, 8],
        "p3dn" => [96, 768, 8],
        "p4d" | "p4de" => [96, 1152, 8],
        "g7e" | "p5" | "p5e" | "p5en" | "p6-b200" => [192, 2048, 8],
        "p6-b300" => [192, 4096, 8],
        _ => return None,
    };
    Some(match resource {
        "cpu" => cpus,
        "memory" => gib << 10,
        _ => gpus,
    })
}

/// Whether an instance type is of a family whose every size has a GPU.
pub(super) fn has_gpu(name: &str) -> bool {
    name.starts_with("Standard_N")
        || name.starts_with("g2-")
        || ec2_cpus(name).is_some() && name.starts_with(['g', 'p'])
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
