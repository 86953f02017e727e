//! podfate's side of a comparison: `check`, in process, with its cluster built once.

use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use podfate::check::Checker;
use podfate::cli::Exit;
use podfate::input::{Source, manifests_in};
use podfate::scene::{self, Scene};
use podfate_data::{Gvk, Value, Version, pod};
use podfate_engine::User;
use podfate_engine::cluster::Builder;
use podfate_engine::fate::Question;

use crate::suite::Case;

#[derive(Parser)]
struct CommandLine {
    #[command(flatten)]
    flags: scene::Flags,
}

/// Judges cases by a cluster that holds exactly the objects given.
pub struct Judge<'a> {
    scene: &'a Scene,
    checker: Checker<'a>,
}

impl<'a> Judge<'a> {
    /// Loads a cluster from a YAML stream, as `check` does with these further flags.
    pub fn scene(cluster: &str, version: Version, flags: &[String]) -> Result<Scene> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("cluster.yaml");
        fs::write(&file, cluster)?;
        let fixed = ["check", "--no-config", "--complete"].into_iter().chain(flags.iter().map(String::as_str));
        let flags = CommandLine::try_parse_from(fixed)?.flags;
        Scene::load(scene::Flags { cluster: vec![file], kube_version: Some(version), ..flags })
    }

    /// Prepares the scene's cluster.
    pub fn new(scene: &'a Scene) -> Result<Judge<'a>> {
        Ok(Judge { scene, checker: Checker::new(scene, &[], &[])? })
    }

    /// The result and the exit code for a case. `real` is a control plane's answer, which holds an update's objects.
    pub fn check(&self, case: &Case, real: &Value) -> Result<(Value, u8)> {
        let sent = real.get("new").unwrap_or(&case.object);
        let inputs = manifests_in(&Arc::new(Source::new("case.json", sent.to_string())))?;
        let manifest = inputs.first().context("the case holds no object")?;
        // `check` adds any input but a workload to the cluster, so such a case needs its own copy of the cluster.
        let is_workload = pod::template_path(&Gvk::of(sent)).is_some();
        let joined = if is_workload { None } else { Some(Checker::new(self.scene, &inputs, &[])?) };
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
        let mut reader = Builder::new(self.scene.settings.clone(), podfate_engine::kinds());
        self.scene.objects.manifests.iter().for_each(|manifest| reader.define(&manifest.object));
        reader.stored_form(old.clone()).map_err(|defect| anyhow!("cannot read the old object: {}", defect.message))
    }
}
