//! `--node-facts NODE=FILE`.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, ensure};
use podfate_data::Text;
use podfate_engine::kubelet::NodeFacts;
use podfate_node::{Facts, PathType, Runtime, RuntimeName};

use crate::input::Source;

/// A node's name, and the file that `podfate node` wrote there.
#[derive(Clone, Debug)]
pub struct FactsFile {
    /// The node.
    pub node: Text,
    /// The file.
    pub path: PathBuf,
}

impl FromStr for FactsFile {
    type Err = String;

    fn from_str(text: &str) -> Result<FactsFile, String> {
        let parts = text.split_once('=').filter(|(node, path)| !node.is_empty() && !path.is_empty());
        let (node, path) = parts.ok_or_else(|| format!("{text:?} is not NODE=FILE"))?;
        Ok(FactsFile { node: node.into(), path: path.into() })
    }
}

impl FactsFile {
    /// The file's facts, as the engine takes them.
    pub fn read(&self) -> anyhow::Result<NodeFacts> {
        let documents = std::sync::Arc::new(Source::read(&self.path)?).documents()?;
        let written = documents.into_iter().next().map(|document| document.value).unwrap_or_default();
        let complaint = || format!("{} is not the output of podfate node -o json", self.path.display());
        ensure!(["runtime", "apparmor", "kubelet"].iter().any(|part| written.get(part).is_some()), complaint());
        let facts: Facts = serde_json::to_value(written).and_then(serde_json::from_value).with_context(complaint)?;
        let word = |found: PathType| (found != PathType::Absent).then(|| format!("{found:?}"));
        Ok(NodeFacts {
            apparmor_obstacle: facts.apparmor_obstacle().map(String::from),
            host_paths: facts.host_paths.into_iter().map(|(path, found)| (path, word(found))).collect(),
            default_handler: facts.runtime.as_ref().and_then(|runtime| runtime.default.clone()),
            missing_programs: facts.runtime.iter().flat_map(|runtime| runtime.missing_programs.clone()).collect(),
            runtime: facts.runtime.as_ref().filter(|runtime| runtime.name == RuntimeName::CriO).map(|_| "cri-o".into()),
            handler_advice: facts.runtime.iter().flat_map(advice).collect(),
            handlers: facts.runtime.and_then(|runtime| runtime.handlers),
            apparmor_enabled: facts.apparmor.enabled,
            apparmor_profiles: facts.apparmor.profiles.map(|profiles| profiles.into_keys().collect()),
            seccomp_profiles: facts.kubelet.seccomp_profiles,
            allowed_unsafe_sysctls: facts.kubelet.allowed_unsafe_sysctls,
            invalid_seccomp_profiles: facts.kubelet.invalid_seccomp_profiles,
            cluster_domain: facts.kubelet.cluster_domain,
            ids_per_pod: facts.kubelet.ids_per_pod,
            topology_manager_policy: facts.kubelet.topology_manager_policy,
            numa_nodes: facts.kubelet.numa_nodes,
            feature_gates: facts.kubelet.feature_gates,
        })
    }
}

/// By handler. NVIDIA's has advice even before its toolkit has written anything; a later entry replaces an earlier.
fn advice(runtime: &Runtime) -> Vec<(String, String)> {
    let toolkit = runtime.toolkit_advice().map(|advice| format!("{} reads {}. {advice}", runtime.name, runtime.config));
    let mut all = Vec::from_iter(toolkit.map(|advice| ("nvidia".to_owned(), advice)));
    for unused in &runtime.unused {
        let advice = format!("{}. {}", runtime.explain(unused), runtime.remedy(unused));
        all.extend(unused.handlers.iter().map(|handler| (handler.clone(), advice.clone())));
    }
    all
}
