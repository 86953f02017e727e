//! What is known of the nodes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{LazyLock, OnceLock};

use podfate_cluster::{Cluster, NODE};
use podfate_data::{GroupKind, Text, Value};

use crate::apparmor::Delivered;

pub(super) const CSI_NODE: GroupKind = GroupKind::new("storage.k8s.io", "CSINode");
/// Set by NVIDIA's gpu-feature-discovery to `none`, `mps` or `time-slicing`.
pub(super) const NVIDIA_SHARING: &str = "nvidia.com/gpu.sharing-strategy";
pub(super) const GKE_SHARING: &str = "cloud.google.com/gke-gpu-sharing-strategy";

/// The cluster in which pods start.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) facts: &'a BTreeMap<Text, NodeFacts>,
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
        static NO_FACTS: LazyLock<NodeFacts> = LazyLock::new(NodeFacts::default);
        let object = self.cluster.get(&NODE, "", name).present().unwrap_or_default();
        Node { name, object, facts: self.facts.get(name).unwrap_or(&NO_FACTS), cluster: self.cluster }
    }
}

/// What the API does not tell of a node. `None` means that nobody knows.
#[derive(Clone, Debug, Default)]
pub struct NodeFacts {
    /// The runtime's name, as in `containerRuntimeVersion`: `containerd` or `cri-o`.
    pub runtime: Option<Text>,
    /// The runtime's handlers.
    pub handlers: Option<Vec<String>>,
    /// The handler of pods that name no RuntimeClass.
    pub default_handler: Option<String>,
    /// The program that a handler runs and the node lacks, by the handler's name.
    pub missing_programs: BTreeMap<String, String>,
    /// Why a handler is missing and what to do, in sentences, by the handler's name.
    pub handler_advice: BTreeMap<String, String>,
    /// Whether the kernel enforces AppArmor.
    pub apparmor_enabled: Option<bool>,
    /// Why the runtime applies no AppArmor profile, as a clause.
    pub apparmor_obstacle: Option<String>,
    /// The names of the loaded AppArmor profiles.
    pub apparmor_profiles: Option<Vec<String>>,
    /// The files in the kubelet's seccomp folder.
    pub seccomp_profiles: Option<Vec<String>>,
    /// Those of them that hold no JSON object.
    pub invalid_seccomp_profiles: Vec<String>,
    /// The kubelet's `allowedUnsafeSysctls`.
    pub allowed_unsafe_sysctls: Option<Vec<String>>,
    /// The kubelet's `clusterDomain`.
    pub cluster_domain: Option<String>,
    /// The kubelet's `userNamespaces.idsPerPod`.
    pub ids_per_pod: Option<i64>,
    /// The kubelet's `topologyManagerPolicy`.
    pub topology_manager_policy: Option<String>,
    /// How many NUMA nodes the machine has.
    pub numa_nodes: Option<usize>,
    /// The kubelet's `featureGates`.
    pub feature_gates: BTreeMap<String, bool>,
    /// What is at some paths, as a hostPath's `type`; `None` if nothing is there.
    pub host_paths: BTreeMap<String, Option<String>>,
}

impl NodeFacts {
    /// The empty name is the default handler.
    pub(super) fn missing_program(&self, handler: &str) -> Option<&String> {
        self.missing_programs.get(if handler.is_empty() { self.default_handler.as_deref()? } else { handler })
    }
}

/// A node that the pod can land on.
pub(super) struct Node<'a> {
    pub(super) name: &'a str,
    /// Null if it was not given.
    pub(super) object: Value,
    pub(super) facts: &'a NodeFacts,
    pub(super) cluster: &'a Cluster,
}

impl Node<'_> {
    pub(super) fn info(&self, field: &str) -> &str {
        self.object["status"]["nodeInfo"][field].str()
    }

    pub(super) fn runs_crio(&self) -> bool {
        self.facts.runtime.as_deref().unwrap_or(self.info("containerRuntimeVersion")).starts_with("cri-o")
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
