//! The facts, as `podfate node -o json` prints them and `--node-facts` reads them. Null means that nobody knows.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// All that is known of one node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Facts {
    /// The container runtime that the kubelet uses.
    pub runtime: Option<Runtime>,
    /// AppArmor's state.
    pub apparmor: AppArmor,
    /// What the kubelet allows.
    pub kubelet: Kubelet,
    /// What is at some paths that pods may mount.
    pub host_paths: BTreeMap<String, PathType>,
    /// What is broken, could not be read, or had to be assumed.
    pub problems: Vec<Problem>,
}

/// What is at a path, in the words of a hostPath's `type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum PathType {
    Absent,
    Directory,
    File,
    Socket,
    CharDevice,
    BlockDevice,
    /// No hostPath type matches one.
    Pipe,
}

/// A container runtime and its handlers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Runtime {
    /// Which program it is.
    pub name: RuntimeName,
    /// Its version, if the node's files tell.
    pub version: Option<String>,
    /// Whose layout the files follow.
    pub distribution: Distribution,
    /// The config that it reads.
    pub config: String,
    /// What says so.
    pub found_by: FoundBy,
    /// The further files that it reads, in order.
    pub imports: Vec<String>,
    /// The handlers that a RuntimeClass may name, in order.
    pub handlers: Option<Vec<String>>,
    /// The handler of pods that name no RuntimeClass.
    pub default: Option<String>,
    /// The program that a handler runs and the node lacks, by the handler's name.
    pub missing_programs: BTreeMap<String, String>,
    /// containerd's `disable_apparmor`.
    pub disable_apparmor: bool,
    /// Handlers that a file declares in vain.
    pub unused: Vec<Unused>,
    /// The `toolkit.env` of gpu-operator's Helm chart that points at this runtime.
    pub toolkit_env: Vec<Variable>,
}

/// A container runtime.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum RuntimeName {
    #[default]
    #[serde(rename = "containerd")]
    Containerd,
    #[serde(rename = "cri-o")]
    CriO,
}

/// A way to lay out a runtime's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Distribution {
    #[default]
    Stock,
    Kops,
    K3s,
    Rke2,
    Microk8s,
    K0s,
}

/// The evidence for a config's path, strongest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FoundBy {
    /// The running process's arguments.
    Process,
    /// Its systemd unit.
    Unit,
    /// Where the distribution keeps it.
    #[default]
    Layout,
}

/// Handlers that one file declares and the runtime lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unused {
    /// The file.
    pub file: String,
    /// The line of the first of them.
    pub line: usize,
    /// Their names.
    pub handlers: Vec<String>,
    /// Why they have no effect.
    pub because: UnusedBecause,
}

/// Why a declared handler has no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnusedBecause {
    /// The runtime does not read the file.
    NotRead,
    /// The file is read only when the distribution next starts.
    NotRendered,
    /// The plugin key belongs to another config version, or an import replaces the section.
    Ignored,
}

/// An environment variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Variable {
    pub name: String,
    pub value: String,
}

/// AppArmor's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AppArmor {
    /// Whether the kernel enforces it.
    pub enabled: Option<bool>,
    /// The mode of each loaded profile, by name.
    pub profiles: Option<BTreeMap<String, String>>,
    /// Whether `/sbin/apparmor_parser` is there, without which containerd applies no profile.
    pub parser: Option<bool>,
}

/// What the kubelet allows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Kubelet {
    /// The folder that `localhostProfile` is relative to.
    pub seccomp_root: Option<String>,
    /// The files in it.
    pub seccomp_profiles: Option<Vec<String>>,
    /// Those of them that no runtime can load.
    pub invalid_seccomp_profiles: Vec<String>,
    /// Sysctls, or prefixes ending in `*`, that pods may set besides the safe ones.
    pub allowed_unsafe_sysctls: Option<Vec<String>>,
    /// The end of a pod's FQDN.
    pub cluster_domain: Option<String>,
    /// How many IDs a pod's user namespace maps, if that is set.
    pub ids_per_pod: Option<i64>,
    /// The topology manager's policy.
    pub topology_manager_policy: Option<String>,
    /// How many NUMA nodes the machine has.
    pub numa_nodes: Option<usize>,
    /// The feature gates that are set.
    pub feature_gates: BTreeMap<String, bool>,
}

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The node cannot run pods like this.
    Error,
    /// Something could not be read, so a fact is missing.
    Unknown,
    /// Something is not as its author meant.
    Warning,
    /// What the facts rest on.
    Note,
}

/// Something wrong with a node's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// How much it matters.
    pub severity: Severity,
    /// What it is.
    pub message: String,
    /// The file, as the node names it.
    pub file: Option<String>,
    /// The line in that file, from 1.
    pub line: Option<usize>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Facts {
    /// The program that a handler runs and the node lacks. The empty name is the default handler.
    pub fn missing_program(&self, handler: &str) -> Option<&String> {
        let runtime = self.runtime.as_ref()?;
        runtime.missing_programs.get(if handler.is_empty() { runtime.default.as_deref()? } else { handler })
    }

    /// Why containerd applies no AppArmor profile though the kernel could, as a clause.
    pub fn apparmor_obstacle(&self) -> Option<&'static str> {
        let runtime = self.runtime.as_ref().filter(|runtime| runtime.name == RuntimeName::Containerd)?;
        match self.apparmor.enabled {
            Some(false) => None,
            _ if runtime.disable_apparmor => Some("containerd's config sets disable_apparmor"),
            Some(true) if self.apparmor.parser == Some(false) => Some("the node has no /sbin/apparmor_parser"),
            _ => None,
        }
    }
}

impl Problem {
    pub(crate) fn new(severity: Severity, message: impl Into<String>) -> Problem {
        Problem { severity, message: message.into(), file: None, line: None, help: None }
    }

    pub(crate) fn at(self, file: &str, line: Option<usize>) -> Problem {
        Problem { file: Some(file.into()), line, ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for RuntimeName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            RuntimeName::Containerd => "containerd",
            RuntimeName::CriO => "CRI-O",
        })
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Runtime {
    /// Why the handlers of `unused` have no effect, as a clause.
    pub fn explain(&self, unused: &Unused) -> String {
        let (names, file) = (unused.handlers.join(", "), &unused.file);
        let why = match unused.because {
            UnusedBecause::NotRead => format!("but {} reads {}", self.name, self.config),
            UnusedBecause::NotRendered => format!("which {} reads only when it next starts", self.distribution),
            UnusedBecause::Ignored => {
                "but under another config version's plugin key, or before an import that replaces the section".into()
            }
        };
        format!("{file} configures {names}, {why}")
    }

    /// How to make the handlers of `unused` work, in sentences.
    pub fn remedy(&self, unused: &Unused) -> String {
        match unused.because {
            UnusedBecause::NotRendered => format!("Restart {}.", self.distribution),
            UnusedBecause::Ignored => "Declare every runtime in one file, under the plugin key of its version.".into(),
            UnusedBecause::NotRead => match self.toolkit_advice() {
                Some(advice) if unused.handlers.iter().any(|name| name.starts_with("nvidia")) => advice,
                _ => format!("Move the runtime to {}, or import the file there.", self.config),
            },
        }
    }

    /// Why the runtime lacks a handler and what to do, in sentences. NVIDIA's has advice even before its toolkit has
    /// written anything.
    pub fn advice(&self, handler: &str) -> Option<String> {
        match self.unused.iter().rfind(|unused| unused.handlers.iter().any(|name| name == handler)) {
            Some(unused) => Some(format!("{}. {}", self.explain(unused), self.remedy(unused))),
            None if handler == "nvidia" => {
                Some(format!("{} reads {}. {}", self.name, self.config, self.toolkit_advice()?))
            }
            None => None,
        }
    }

    /// The Helm values that make gpu-operator write to this runtime's config, in a sentence.
    pub fn toolkit_advice(&self) -> Option<String> {
        let settings: Vec<_> = self.toolkit_env.iter().map(|set| format!("{}={}", set.name, set.value)).collect();
        (!settings.is_empty()).then(|| format!("In gpu-operator's toolkit.env, set {}.", settings.join(" and ")))
    }
}
