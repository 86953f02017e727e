//! Builds a folder with kustomize, from a copy that refers to nothing remote.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::ensure;
use podfate_data::Value;

use super::chart::{Chart, is_chart};
use super::complaint;
use super::files::{self, real, shown, tidy};
use super::helm::{self, RemoteChart};
use super::render::{Rendered, Renderer};
use super::source_ignore::SourceIgnore;
use super::tools::{Scratch, Tool};
use super::tree::{Tree, file_in};
use super::variables::Variables;
use crate::input::trace::{Kustomized, Layer, Maker, Trace};
use crate::input::{Source, manifests_in, yaml_documents};

const ORIGIN: &str = "config.kubernetes.io/origin";

/// A folder, and all that decides what it builds.
#[derive(Clone, Debug, Default)]
pub(super) struct Job {
    pub folder: PathBuf,
    /// Fields that Flux or Argo CD adds to its kustomization.
    pub additions: Value,
    /// Where those are written.
    pub owner: Option<Layer>,
    /// The folder within which any file may be read; without one, a kustomization reads only those below itself.
    pub repository: Option<PathBuf>,
    /// What Flux fills in afterwards.
    pub variables: Option<Variables>,
    /// What Flux leaves out beforehand.
    pub ignore: Option<Arc<SourceIgnore>>,
}

impl Renderer<'_> {
    pub fn kustomize(&self, job: &Job, into: &mut Rendered) -> anyhow::Result<()> {
        let subject = shown(&job.folder).display().to_string();
        into.used.extend(file_in(&job.folder));
        let mut tree =
            Tree::read(&job.folder, &job.additions, job.owner.as_ref(), &self.files.under(job.ignore.as_ref()))?;
        into.used.extend(tree.used());
        let known = into.gaps.len();
        into.gaps.append(&mut tree.gaps);
        if tree.is_blocked {
            return Ok(());
        }
        let scratch = Scratch::new()?;
        let keeps_origins = self.copy(job, &mut tree, &scratch, into)?;
        let mut arguments: Vec<OsString> = vec![scratch.copy_of(&job.folder).into()];
        arguments.extend(job.repository.iter().map(|_| "--load-restrictor=LoadRestrictionsNone".into()));
        let text = match scratch.run(Tool::Kustomize, &arguments, &subject) {
            Ok(text) => text,
            // A patch fails if its object is among what was left out.
            Err(_) if into.gaps.len() > known => {
                into.gaps[known].message += &format!(", and without it nothing of {subject} can be built");
                return Ok(());
            }
            Err(error) => return Err(complaint::of_kustomize(&error, &tree)),
        };
        let mut manifests = manifests_in(&Arc::new(Source::new(format!("<kustomize build {subject}>"), text)))?;
        if let Some(variables) = &job.variables {
            variables.fill_in(&mut manifests, into)?;
        }
        let tree = Arc::new(tree);
        for mut manifest in manifests {
            let origin = podfate_yaml::read(manifest.object.annotations()[ORIGIN].str()).unwrap_or_default();
            let origin = origin.first().map_or(Value::null(), |document| &document.value);
            let file = tidy(&job.folder.join(origin.get("path").unwrap_or(&origin["configuredIn"]).str()));
            if !keeps_origins {
                take_annotation(&mut manifest.object, ORIGIN);
            }
            let maker = Maker::Kustomize(Kustomized { tree: Arc::clone(&tree), file });
            manifest.origin.trace = Some(Arc::new(Trace { object: manifest.object.clone(), maker }));
            into.manifests.push(manifest);
        }
        Ok(())
    }

    /// Writes what kustomize is to read. Returns whether the folder itself asks for origin annotations.
    fn copy(&self, job: &Job, tree: &mut Tree, scratch: &Scratch, into: &mut Rendered) -> anyhow::Result<bool> {
        for path in &tree.named {
            tree.files.require(path)?;
            // kustomize would see this of the originals, but a copy is no link.
            let holder = tree.nodes.keys().filter_map(|file| file.parent()).find(|folder| path.starts_with(folder));
            let fence = job.repository.as_deref().or(holder);
            let is_inside = fence.is_none_or(|fence| real(path).starts_with(fence));
            ensure!(is_inside, "{} leads out of {}", shown(path).display(), shown(fence.unwrap_or(path)).display());
            match self.files.replacement(path) {
                Some(text) => files::write(&scratch.copy_of(path), text)?,
                None => files::write(&scratch.copy_of(path), std::fs::read(path)?)?,
            }
        }
        let mut keeps_origins = false;
        for (file, node) in &tree.nodes {
            let (folder, mut content) = (file.parent().unwrap_or(file), node.content.clone());
            if folder == job.folder {
                keeps_origins = content["buildMetadata"].strs().any(|option| option == "originAnnotations");
                if !keeps_origins {
                    content.entry("buildMetadata").push("originAnnotations");
                }
            }
            files::write(&scratch.copy_of(file), podfate_yaml::write(&content))?;
            for (entry, path) in &node.charts {
                let kustomization = node.layer.as_ref().map_or(Value::null(), |layer| &layer.value);
                let layers = self.inflate(entry, kustomization, folder, into)?;
                let objects: Vec<_> = layers.iter().map(|layer| layer.value.clone()).collect();
                files::write(&scratch.copy_of(path), yaml_documents(&objects))?;
                tree.objects.insert(path.clone(), OnceLock::from(layers));
            }
        }
        Ok(keeps_origins)
    }

    /// The objects of an item of `helmCharts` (`HelmChart`, kustomize's api/types/helmchartargs.go).
    fn inflate(
        &self,
        entry: &Layer,
        kustomization: &Value,
        folder: &Path,
        into: &mut Rendered,
    ) -> anyhow::Result<Vec<Layer>> {
        let own = &entry.value;
        let (name, version, repository) = (own["name"].str(), own["version"].str(), own["repo"].str());
        let home = folder.join(kustomization["helmGlobals"]["chartHome"].as_str().unwrap_or("charts"));
        let is_versioned = !version.is_empty() && !repository.is_empty();
        let local = if is_versioned { home.join(format!("{name}-{version}")) } else { home }.join(name);
        let files: Vec<_> = own["valuesFile"].as_str().into_iter().chain(own["additionalValuesFiles"].strs()).collect();
        into.used.extend(files.iter().map(|file| real(&folder.join(file))));
        let chart = match files.iter().find(|file| file.contains("://")) {
            Some(url) => Err(super::render::Gap::remote_values(url)),
            None if is_chart(&local) || repository.is_empty() => Ok(real(&local)),
            None => self.pulled(&RemoteChart { repository, name, version }),
        };
        let chart = match chart {
            Ok(chart) => chart,
            Err(gap) => {
                into.gaps.push(gap.about(name, entry));
                return Ok(Vec::new());
            }
        };
        let mut values = Vec::new();
        for file in &files {
            values.push(self.files.layers(&folder.join(file))?);
        }
        let (inline, first) = (vec![entry.part("/valuesInline")], usize::from(own.has("valuesFile")));
        match own["valuesMerge"].str() {
            _ if !own.has("valuesInline") => {}
            // The values file wins, and by default that is the chart's own.
            "merge" if first == 0 => _ = values.splice(..0, [inline, Chart::read(&chart, &self.files)?.values]),
            "merge" => values.insert(0, inline),
            "replace" => _ = values.splice(..first, [inline]),
            _ => values.insert(first, inline),
        }
        let namespace = [&own["namespace"], &kustomization["namespace"]].into_iter().find_map(Value::as_str);
        let job = helm::Job {
            chart,
            name: own["releaseName"].as_str().unwrap_or("release-name").into(),
            namespace: namespace.unwrap_or(&self.target.namespace).into(),
            values: values.concat(),
            kube_version: own["kubeVersion"].str().into(),
            api_versions: own["apiVersions"].strs().map(str::to_owned).collect(),
            skips_crds: !own["includeCRDs"].is_true(),
            skips_hooks: own["skipHooks"].is_true(),
            ..helm::Job::default()
        };
        let mut rendered = Rendered::default();
        let result = self.helm(&job, &mut rendered);
        into.used.append(&mut rendered.used);
        into.gaps.append(&mut rendered.gaps);
        result.map(|()| rendered.manifests.iter().map(Layer::of).collect())
    }
}

/// Takes an annotation out of `object`, and the map with it if that was all.
pub(super) fn take_annotation(object: &mut Value, key: &str) -> Option<Value> {
    let metadata = object.get_mut("metadata")?;
    let taken = metadata.get_mut("annotations")?.remove(key);
    if metadata["annotations"].is_empty() {
        metadata.remove("annotations");
    }
    taken
}
