//! podfate's side of a comparison: `check`, in process, with its cluster built once.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use podfate::checker::Checker;
use podfate::cluster_source::{self, ClusterSource};
use podfate::exit::Exit;
use podfate::input::{Source, manifests_in};
use podfate_cluster::{Builder, User};
use podfate_data::{Gvk, Value, Version, pod};
use podfate_engine::fate::Question;

use crate::suite::Case;

#[derive(Parser)]
struct CommandLine {
    #[command(flatten)]
    flags: cluster_source::Flags,
}

/// Judges cases by a cluster that holds exactly the objects given.
pub struct Judge<'a> {
    source: &'a ClusterSource,
    checker: Checker<'a>,
}

impl<'a> Judge<'a> {
    /// Loads a cluster from a YAML stream, as `check` does with these further flags.
    pub fn source(cluster: &str, version: Version, flags: &[String]) -> Result<ClusterSource> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("cluster.yaml");
        fs::write(&file, cluster)?;
        Judge::source_of(file, version, flags)
    }

    /// The same, from a file.
    pub fn source_of(file: PathBuf, version: Version, flags: &[String]) -> Result<ClusterSource> {
        let fixed = ["check", "--no-config", "--complete"].into_iter().chain(flags.iter().map(String::as_str));
        let flags = CommandLine::try_parse_from(fixed)?.flags;
        ClusterSource::load(cluster_source::Flags { cluster: vec![file], kube_version: Some(version), ..flags })
    }

    /// Prepares the cluster's source's cluster.
    pub fn new(source: &'a ClusterSource) -> Result<Judge<'a>> {
        Ok(Judge { source, checker: Checker::new(source, &[], &[])? })
    }

    /// The result and the exit code for a case. `real` is a control plane's answer, which holds an update's objects.
    pub fn check(&self, case: &Case, real: &Value) -> Result<(Value, u8)> {
        let sent = real.get("new").unwrap_or(&case.object);
        let inputs = manifests_in(&Arc::new(Source::new("case.json", sent.to_string())))?;
        let manifest = inputs.first().context("the case holds no object")?;
        // `check` adds any input but a workload to the cluster, so such a case needs its own copy of the cluster.
        let is_workload = pod::template_path(&Gvk::of(sent)).is_some();
        let joined = if is_workload { None } else { Some(Checker::new(self.source, &inputs, &[])?) };
        let checker = joined.as_ref().unwrap_or(&self.checker);

        let old = real.get("old").map(|old| self.stored_form(old)).transpose()?;
        let user = case.identity.user.as_ref().map_or_else(User::admin, |name| User::new(name, &case.identity.groups));
        let fate = podfate_engine::judge(
            checker.cluster(),
            Question { object: &manifest.object, old: old.as_ref(), user: &user },
        );
        let exit_code = Exit::from(fate.verdict()).code();
        // A report redacts what may be secret, but all of a stored object is compared.
        let objects: Vec<Value> = fate.requests.iter().map(|trace| trace.object.clone()).collect();
        let mut result = checker.locate(manifest, fate).to_value();
        for (request, object) in result.items_of_mut("requests").iter_mut().zip(objects) {
            if let Some(redacted) = request.get_mut("object") {
                *redacted = object;
            }
        }
        Ok((result, exit_code))
    }

    fn stored_form(&self, old: &Value) -> Result<Value> {
        let mut reader = Builder::new(self.source.settings.clone(), podfate_engine::kinds());
        self.source.objects.manifests.iter().for_each(|manifest| reader.define(&manifest.object));
        reader.stored_form(old.clone()).map_err(|defect| anyhow!("cannot read the old object: {}", defect.message))
    }
}
