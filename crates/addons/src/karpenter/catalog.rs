//! The instance types that a NodePool allows by their family, category, generation or GPU.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::requirements::{ARCH, INSTANCE_TYPE, Requirements};

/// The devices of the table, each with its name there.
const DEVICES: [(&str, &str); 6] = [
    ("amd.com/gpu", "amd"),
    ("aws.amazon.com/neuron", "neuron"),
    ("aws.amazon.com/neuroncore", "neuroncore"),
    ("habana.ai/gaudi", "gaudi"),
    ("nvidia.com/gpu", "nvidia"),
    ("vpc.amazonaws.com/efa", "efa"),
];
/// Each cloud of the table, with how its labels start.
pub(super) const CLOUDS: [(&str, &str); 4] = [
    ("ec2", "karpenter.k8s.aws/instance-"),
    ("ec2", "eks.amazonaws.com/instance-"),
    ("gcp", "karpenter.k8s.gcp/instance-"),
    ("azure", "karpenter.azure.com/sku-"),
];

/// A size of one of EC2's families, and its pods.
type Size = (&'static str, i64);

/// Those of each family, smallest first.
pub(super) static SIZES: LazyLock<BTreeMap<&str, Vec<Size>>> = LazyLock::new(|| {
    let lines = include_str!("sizes.txt").lines().filter(|line| !line.starts_with('#'));
    let mut all = BTreeMap::new();
    for (families, sizes) in lines.filter_map(|line| line.split_once(' ')) {
        let sizes = sizes.split(' ').filter_map(|word| word.split_once('='));
        let sizes: Vec<_> = sizes.map(|(size, pods)| (size, pods.parse().unwrap_or(0))).collect();
        all.extend(families.split(',').map(|family| (family, sizes.clone())));
    }
    all
});

static INSTANCES: LazyLock<Vec<Instance>> = LazyLock::new(|| {
    let (mut all, mut cloud) = (Vec::new(), "");
    for line in include_str!("catalog.txt").lines().filter(|line| !line.starts_with('#')) {
        let words: Vec<_> = line.split(' ').collect();
        let &[families, size, cpus, gib, ref more @ ..] = &words[..] else {
            cloud = line.trim_matches(['[', ']']);
            continue;
        };
        let [cpus, gib] = [cpus, gib].map(|number| number.parse().unwrap_or(0));
        all.extend(families.split(',').map(|family| {
            let name = (size != "*").then(|| if cloud == "ec2" { format!("{family}.{size}") } else { size.into() });
            let more = more.iter().filter_map(|word| word.split_once('=')).collect();
            Instance { cloud, family, size, name, cpus, gib, more }
        }));
    }
    all
});

/// An instance type, or the largest of a family.
pub(super) struct Instance {
    pub(super) cloud: &'static str,
    pub(super) family: &'static str,
    size: &'static str,
    /// `None` for one that stands for its family.
    pub(super) name: Option<String>,
    pub(super) cpus: i64,
    pub(super) gib: i64,
    more: Vec<(&'static str, &'static str)>,
}

/// The instance type of this name, if it has an accelerator.
pub(super) fn named(name: &str) -> Option<&'static Instance> {
    INSTANCES.iter().find(|instance| instance.name.as_deref() == Some(name))
}

/// The largest size of one of EC2's families without accelerators.
pub(super) fn largest(family: &str) -> Option<&'static Instance> {
    INSTANCES.iter().find(|it| it.cloud == "ec2" && it.family == family && it.name.is_none())
}

/// A `g` after the generation stands for Graviton, as in `m7gd`.
pub(super) fn is_arm(family: &str) -> bool {
    family == "a1" || family.trim_start_matches(char::is_alphabetic).get(1..2) == Some("g")
}

impl Instance {
    pub(super) fn word(&self, key: &str) -> Option<&'static str> {
        self.more.iter().find(|(own, _)| *own == key).map(|(_, value)| *value)
    }

    /// How much it has, in CPUs, bytes or devices. `None` for a resource that the table does not list.
    pub(super) fn amount(&self, resource: &str) -> Option<i64> {
        match resource {
            "cpu" => Some(self.cpus),
            "memory" => Some(self.gib << 30),
            _ => {
                let (_, key) = DEVICES.iter().find(|(name, _)| *name == resource)?;
                Some(self.word(key).and_then(|count| count.parse().ok()).unwrap_or(0))
            }
        }
    }

    /// `prefix` is how its cloud's labels start.
    fn is_allowed(&self, requirements: &Requirements, prefix: &str) -> bool {
        let allows = |label: &str, value| requirements.accepts(&format!("{prefix}{label}"), value);
        let allows_number = |label: &str, number: i64| {
            requirements.accepts(&format!("{prefix}{label}"), (number > 0).then(|| number.to_string()).as_deref())
        };
        if self.cloud != "ec2" {
            // A label that the row does not give may rule it out.
            let is_met = |label| match label {
                "family" => allows(label, Some(self.family)),
                "cpu" => self.name.is_none() || allows_number(label, self.cpus),
                "memory" => self.name.is_none() || allows_number(label, self.gib << 10),
                _ if label.starts_with("gpu-") && self.word("nvidia").is_none() => allows(label, self.word(label)),
                _ => self.word(label).is_some_and(|value| allows(label, Some(value))),
            };
            let mut labels = requirements.keys().filter_map(|key| key.strip_prefix(prefix));
            return requirements.accepts(ARCH, Some("amd64")) && labels.all(is_met);
        }
        // `m7gd` is of the category `m` and the generation 7.
        let (category, rest) = self.family.split_at(self.family.find(|it: char| !it.is_alphabetic()).unwrap_or(0));
        let generation = if rest.starts_with('-') { "1" } else { rest.get(..1).unwrap_or_default() };
        let maker = ["nvidia", "amd"].into_iter().find(|maker| self.word(maker).is_some());
        let gpus = maker.and_then(|maker| self.word(maker));
        let is_sized = || {
            allows("size", Some(self.size))
                && allows_number("cpu", self.cpus)
                && allows_number("memory", self.gib << 10)
        };
        allows("family", Some(self.family))
            && allows("category", Some(category))
            && allows("generation", Some(generation))
            && requirements.accepts(ARCH, Some(if is_arm(self.family) { "arm64" } else { "amd64" }))
            && ["gpu-name", "gpu-memory"].into_iter().all(|label| allows(label, self.word(label)))
            && allows("gpu-manufacturer", maker)
            && allows("gpu-count", gpus)
            && (self.name.is_none() || is_sized())
    }
}

/// What a pool may choose from.
pub(super) struct Catalog {
    pub(super) instances: Vec<&'static Instance>,
    /// Whether it can have no others, since it lists its families and the table has them all.
    pub(super) is_whole: bool,
    /// How its cloud's labels start.
    pub(super) prefix: &'static str,
}

impl Catalog {
    /// `None` if the requirements name the instance types themselves, or say nothing that the table could answer.
    pub(super) fn of(requirements: &Requirements) -> Option<Catalog> {
        if requirements.listed(INSTANCE_TYPE).is_some() {
            return None;
        }
        let families = |prefix: &str| requirements.listed(&format!("{prefix}family"));
        let (cloud, prefix) = CLOUDS.into_iter().find(|(cloud, prefix)| {
            families(prefix).is_some() || *cloud == "ec2" && requirements.keys().any(|key| key.starts_with(prefix))
        })?;
        let all = || INSTANCES.iter().filter(move |instance| instance.cloud == cloud);
        let are_known = |families: Vec<&str>| families.iter().all(|family| all().any(|it| it.family == *family));
        Some(Catalog {
            instances: all().filter(|instance| instance.is_allowed(requirements, prefix)).collect(),
            is_whole: cloud == "ec2" && families(prefix).is_some_and(are_known),
            prefix,
        })
    }

    /// The most of `resource` that any of them has.
    pub(super) fn most(&self, resource: &str) -> i64 {
        self.instances.iter().filter_map(|instance| instance.amount(resource)).max().unwrap_or(0)
    }
}
