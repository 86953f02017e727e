//! What is known of the nodes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{LazyLock, OnceLock};

use podfate_cluster::{Cluster, NODE};
use podfate_data::{GroupKind, Text, Value};
use podfate_node::{Facts, RuntimeName};

use crate::apparmor::Delivered;

pub(super) const CSI_NODE: GroupKind = GroupKind::new("storage.k8s.io", "CSINode");
/// Set by NVIDIA's gpu-feature-discovery to `none`, `mps` or `time-slicing`.
pub(super) const NVIDIA_SHARING: &str = "nvidia.com/gpu.sharing-strategy";
pub(super) const GKE_SHARING: &str = "cloud.google.com/gke-gpu-sharing-strategy";

/// The cluster in which pods start.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) facts: &'a BTreeMap<Text, Facts>,
    pub(crate) survey: &'a Survey,
    /// What the pod's operator creates for it, which the cluster does not hold yet.
    pub(crate) shared: &'a [Value],
}

/// What holds of the whole cluster. Each part is worked out once, and spares most pods a look at every node.
#[derive(Default)]
pub(crate) struct Survey {
    profiles: OnceLock<Delivered>,
    shares_gpus: OnceLock<bool>,
    has_broken_default: OnceLock<bool>,
    drivers_everywhere: OnceLock<BTreeSet<Text>>,
}

impl<'a> Site<'a> {
    pub(super) fn delivered(self) -> &'a Delivered {
        self.survey.profiles.get_or_init(|| Delivered::of(self.cluster))
    }

    pub(super) fn shares_gpus(self) -> bool {
        let shares = |node: &Value| {
            [NVIDIA_SHARING, GKE_SHARING].iter().any(|label| !matches!(node.labels()[*label].str(), "" | "none"))
        };
        *self.survey.shares_gpus.get_or_init(|| self.cluster.all(&NODE).iter().any(shares))
    }

    /// Whether the default handler of some node lacks its program.
    pub(super) fn has_broken_default(self) -> bool {
        *self.survey.has_broken_default.get_or_init(|| self.facts.values().any(|it| it.missing_program("").is_some()))
    }

    pub(super) fn has_driver_everywhere(self, driver: &str) -> bool {
        let everywhere = self.survey.drivers_everywhere.get_or_init(|| {
            let (nodes, mut counts) = (self.cluster.all(&NODE), HashMap::new());
            for listing in nodes.iter().filter_map(|node| self.cluster.get(&CSI_NODE, "", node.name()).present()) {
                for driver in listing["spec"]["drivers"].items() {
                    *counts.entry(driver["name"].text()).or_insert(0) += 1;
                }
            }
            counts.into_iter().filter(|(_, count)| *count == nodes.len()).map(|(name, _)| name).collect()
        });
        everywhere.contains(driver)
    }

    /// The empty name gives a node of which nothing is known.
    pub(super) fn node(self, name: &'a str) -> Node<'a> {
        static NO_FACTS: LazyLock<Facts> = LazyLock::new(Facts::default);
        let object = self.cluster.get(&NODE, "", name).present().unwrap_or_default();
        Node { name, object, facts: self.facts.get(name).unwrap_or(&NO_FACTS), cluster: self.cluster }
    }
}

/// A node that the pod can land on.
pub(super) struct Node<'a> {
    pub(super) name: &'a str,
    /// Null if it was not given.
    pub(super) object: Value,
    pub(super) facts: &'a Facts,
    pub(super) cluster: &'a Cluster,
}

impl Node<'_> {
    pub(super) fn info(&self, field: &str) -> &str {
        self.object["status"]["nodeInfo"][field].str()
    }

    pub(super) fn runs_crio(&self) -> bool {
        self.facts.runtime.as_ref().is_some_and(|runtime| runtime.name == RuntimeName::CriO)
            || self.info("containerRuntimeVersion").starts_with("cri-o")
    }

    /// Whether its runtime is older than this containerd or CRI-O 1.x; `None` if the Node does not tell.
    pub(super) fn runtime_is_before(&self, containerd: [u32; 2], crio_minor: u32) -> Option<bool> {
        let (name, version) = self.info("containerRuntimeVersion").split_once("://")?;
        let mut numbers = numbers(version);
        let version = [numbers.next()?, numbers.next()?];
        match name {
            "containerd" => Some(version < containerd),
            "cri-o" => Some(version < [1, crio_minor]),
            _ => None,
        }
    }

    /// The kubelet's minor version, or else the cluster's.
    pub(super) fn minor(&self) -> u32 {
        numbers(self.info("kubeletVersion")).nth(1).unwrap_or(self.cluster.release().version.0.into())
    }

    pub(super) fn patch(&self) -> Option<u32> {
        numbers(self.info("kubeletVersion")).nth(2)
    }
}

fn numbers(version: &str) -> impl Iterator<Item = u32> {
    version.trim_start_matches('v').split(['.', '-', '+', '~']).map_while(|part| part.parse().ok())
}
