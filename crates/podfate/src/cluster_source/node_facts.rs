//! `--node-facts NODE=FILE`.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, ensure};
use podfate_data::Text;
use podfate_node::Facts;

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
    /// The file's facts.
    pub fn read(&self) -> anyhow::Result<Facts> {
        let documents = std::sync::Arc::new(Source::read(&self.path)?).documents()?;
        let written = documents.into_iter().next().map(|document| document.value).unwrap_or_default();
        let complaint = || format!("{} is not the output of podfate node -o json", self.path.display());
        ensure!(["runtime", "apparmor", "kubelet"].iter().any(|part| written.get(part).is_some()), complaint());
        serde_json::to_value(written).and_then(serde_json::from_value).with_context(complaint)
    }
}
