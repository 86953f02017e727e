//! Flux's Kustomization and HelmRelease (docs/spec of fluxcd's kustomize-controller and helm-controller).

use std::path::{Path, PathBuf};
use std::sync::Arc;

use podfate_cluster::User;
use podfate_data::{Value, map};

use super::checkout::Top;
use super::files::tidy;
use super::helm::{self, RemoteChart};
use super::known::data_of;
use super::kustomize;
use super::owner::{Planner, Stop};
use super::render::{Gap, Install, Part};
use super::source_ignore::SourceIgnore;
use super::values::{assigned, typed};
use super::variables::Variables;
use crate::input::Installer;
use crate::input::trace::Layer;

/// The name that `flux bootstrap` and the Flux Operator give the source of the repository that they are set up from.
const BOOTSTRAP: &str = "flux-system";

impl Planner<'_> {
    pub(super) fn kustomization(&mut self, owner: &Layer) -> Result<(), Stop> {
        let (layer, spec) = (owner.part("/spec"), &owner.value["spec"]);
        let cluster = self.aim_at(kube_config(spec));
        let (top, path, ignore) = self.source(&spec["sourceRef"], self.namespace, spec["path"].str())?;
        let Some(folder) = self.existing(&top, &path, &layer.part("/path"))? else { return Ok(()) };
        let is_there = |path: &&Value| !spec["ignoreMissingComponents"].is_true() || folder.join(path.str()).exists();
        let additions = map! {
            "namespace" => &spec["targetNamespace"],
            "namePrefix" => &spec["namePrefix"],
            "nameSuffix" => &spec["nameSuffix"],
            "patches" => &spec["patches"],
            "images" => &spec["images"],
            "components" => spec["components"].items().iter().filter(is_there).collect::<Value>(),
        };
        let variables = self.variables(&spec["postBuild"]);
        let (repository, ignore) = (Some(top.folder), Some(ignore));
        let job = kustomize::Job { folder, additions, owner: Some(layer), repository, variables, ignore };
        let parts = vec![Part::Overlay(Box::new(job))];
        let install = Install::new(Installer::Flux, owner.value.name(), spec["targetNamespace"].str(), parts);
        self.install(spec, cluster, install);
        Ok(())
    }

    fn install(&mut self, spec: &Value, cluster: String, mut install: Install) {
        let account = spec["serviceAccountName"].as_str().filter(|name| !name.is_empty());
        install.release.account = account.map(|name| User::service_account(self.namespace, name));
        self.plan.installs.push(Install { common_metadata: spec["commonMetadata"].clone(), cluster, ..install });
    }

    /// The object that `reference`, made in `namespace`, names.
    fn referred(&mut self, reference: &Value, namespace: &str) -> Option<Layer> {
        let namespace = reference["namespace"].as_str().unwrap_or(namespace);
        self.find(reference["kind"].str(), namespace, reference["name"].str())
    }

    /// The repository that `reference` names, where `path` of its artifact lies there, and what that leaves out.
    fn source(
        &mut self,
        reference: &Value,
        namespace: &str,
        path: &str,
    ) -> Result<(Top, String, Arc<SourceIgnore>), Stop> {
        let (kind, name) = (reference["kind"].str(), reference["name"].str());
        let (title, lacked) = (format!("{kind} {name}"), self.plan.lacks_object);
        let source = self.referred(reference, namespace).map(|source| source.value).unwrap_or_default();
        if source["kind"] == "ArtifactGenerator" {
            let gap =
                || Gap::new(format!("podfate cannot tell what {title} holds"), "Check the folders that it copies");
            let (reference, top) = copied_from(&source["spec"], name).ok_or_else(gap)?;
            let namespace = Some(source.namespace()).filter(|own| !own.is_empty()).unwrap_or(namespace);
            return self.source(reference, namespace, &top.join(path.trim_start_matches('/')).to_string_lossy());
        }
        self.plan.lacks_object &= lacked || name != BOOTSTRAP;
        let spec = &source["spec"];
        if spec.has("include") {
            Err(Gap::new(format!("{title} includes other repositories"), "Put them in place, and check the folder"))?;
        }
        let top = self.top(&title, spec["url"].str(), path, name == BOOTSTRAP)?;
        let pin =
            ["commit", "name", "semver", "tag", "branch"].into_iter().find_map(|field| spec["ref"][field].as_str());
        if let Some(pin) = pin.filter(|pin| !matches!(pin.trim_start_matches("refs/heads/"), "main" | "master")) {
            self.note(format!("the revision {pin} of {title} is as the files are now"));
        }
        let ignore = SourceIgnore::new(&top.folder, spec["ignore"].str());
        Ok((top, path.into(), ignore))
    }

    /// None if Flux fills nothing in. Later sources win, and `substitute` over them all.
    fn variables(&mut self, post_build: &Value) -> Option<Variables> {
        let mut variables = Variables { are_optional: true, ..Variables::default() };
        for reference in post_build["substituteFrom"].items() {
            let (kind, name) = (reference["kind"].str(), reference["name"].str());
            match self.find(kind, self.namespace, name) {
                Some(holder) => {
                    variables.values.extend(data_of(&holder).into_iter().map(|(key, _, text)| (key.into(), text)));
                }
                None => {
                    variables.unread.push(format!("{kind} {name}"));
                    variables.are_optional &= reference["optional"].is_true();
                }
            }
        }
        let inline = post_build["substitute"].entries().iter();
        variables.values.extend(inline.map(|(name, value)| (name.to_string(), value.as_str().map(str::to_owned))));
        for (name, value) in &self.renderer.flags.substitute {
            if !variables.unread.is_empty() || variables.values.contains_key(name) {
                variables.values.entry(name.clone()).or_default().get_or_insert_with(|| {
                    self.plan.substituted.push(name.clone());
                    value.clone()
                });
            }
        }
        variables.values.values_mut().flatten().for_each(|value| value.retain(|c| c != '\n'));
        Some(variables).filter(|own| !own.values.is_empty() || !own.unread.is_empty())
    }

    pub(super) fn helm_release(&mut self, owner: &Layer) -> Result<(), Stop> {
        let (layer, spec) = (owner.part("/spec"), &owner.value["spec"]);
        let cluster = self.aim_at(kube_config(spec));
        let Some(source) = self.chart_of(&layer)? else { return Ok(()) };
        let target = spec["targetNamespace"].as_str().filter(|name| !name.is_empty());
        let (own, namespace) = (owner.value.name(), target.unwrap_or(self.namespace));
        let default_name = || shortened(target.map_or_else(|| own.into(), |target| format!("{target}-{own}")));
        let name = spec["releaseName"].as_str().map_or_else(default_name, str::to_owned);
        // A value with a `targetPath` wins over the inline values, and those over the other references.
        let (whole, targeted): (Vec<_>, Vec<_>) =
            spec["valuesFrom"].items().iter().partition(|own| own["targetPath"].is_empty());
        let mut values = Vec::new();
        whole.into_iter().try_for_each(|reference| self.values_from(reference, &mut values))?;
        values.push(layer.part("/values"));
        targeted.into_iter().try_for_each(|reference| self.values_from(reference, &mut values))?;
        let install = &spec["install"];
        let job = helm::Job {
            name: name.clone(),
            namespace: namespace.into(),
            role: helm::Role::InstallsForFlux,
            values,
            post_renderers: layer.items("/postRenderers").iter().map(|own| own.part("/kustomize")).collect(),
            patches_hooks: spec["postRenderStrategy"] != "nohooks",
            skips_crds: install["crds"] == "Skip" || install["skipCRDs"].is_true(),
            skips_hooks: install["disableHooks"].is_true(),
            skips_schema: install["disableSchemaValidation"].is_true(),
            ..source
        };
        let new_namespace = install["createNamespace"].is_true().then(|| map! {});
        let parts = vec![Part::Chart(Box::new(job))];
        let mut planned = Install { new_namespace, ..Install::new(Installer::Helm, &name, namespace, parts) };
        planned.release.takes_ownership = !install["disableTakeOwnership"].is_true();
        let storage = spec["storageNamespace"].as_str().filter(|name| !name.is_empty());
        planned.release.storage_namespace = storage.unwrap_or(self.namespace).into();
        self.install(spec, cluster, planned);
        Ok(())
    }

    /// The chart of a HelmRelease's `spec`, as its source gives it.
    fn chart_of(&mut self, spec: &Layer) -> Result<Option<helm::Job>, Stop> {
        let absent = |reference: &Value| {
            let title = format!("{} {}", reference["kind"].str(), reference["name"].str());
            Gap::new(format!("its source, {}, is not among the inputs", title.trim()), "Add that to the inputs")
        };
        let (mut template, mut namespace) = (spec.part("/chart/spec"), self.namespace.to_owned());
        if let Some(reference) = spec.value.get("chartRef") {
            let source = self.referred(reference, self.namespace).ok_or_else(|| absent(reference))?;
            namespace = reference["namespace"].as_str().unwrap_or(self.namespace).into();
            template = source.part("/spec");
            if source.value["kind"] != "HelmChart" {
                let (url, at) = (template.value["url"].str(), &template.value["ref"]);
                let (repository, name) = url.rsplit_once('/').unwrap_or(("", reference["name"].str()));
                let version = at["semver"].as_str().unwrap_or(at["tag"].str());
                let chart = self.renderer.pulled(&RemoteChart { repository, name, version })?;
                return Ok(Some(helm::Job { chart, ..helm::Job::default() }));
            }
        }
        let own = &template.value;
        let (reference, name) = (&own["sourceRef"], own["chart"].str());
        let (chart, top, ignore) = match reference["kind"].str() {
            "" => Err(absent(reference))?,
            "HelmRepository" => {
                let source = self.referred(reference, &namespace).map(|source| source.value).unwrap_or_default();
                let remote =
                    RemoteChart { repository: source["spec"]["url"].str(), name, version: own["version"].str() };
                let chart = self.renderer.pulled(&remote)?;
                (chart.clone(), Top { folder: chart, is_presumed: false }, None)
            }
            _ => {
                let (top, path, ignore) = self.source(reference, &namespace, name)?;
                let Some(chart) = self.existing(&top, &path, &template.part("/chart"))? else { return Ok(None) };
                (chart, top, Some(ignore))
            }
        };
        let (mut defaults, files) = (Vec::new(), self.renderer.files.under(ignore.as_ref()));
        for file in template.items("/valuesFiles") {
            let is_there = top.join(file.value.str()).is_some_and(|path| path.exists() && !files.is_ignored(&path));
            if (is_there || !own["ignoreMissingValuesFiles"].is_true())
                && let Some(path) = self.existing(&top, file.value.str(), &file)?
            {
                files.require(&path)?;
                defaults.extend(files.layers(&path)?);
            }
        }
        Ok(Some(helm::Job { chart, defaults, ignore, ..helm::Job::default() }))
    }

    /// Adds those of one item of `valuesFrom` to `values`.
    fn values_from(&mut self, reference: &Value, values: &mut Vec<Layer>) -> Result<(), Stop> {
        let (kind, name) = (reference["kind"].str(), reference["name"].str());
        let key = reference["valuesKey"].as_str().unwrap_or("values.yaml");
        let gap = || {
            Gap::new(
                format!("it takes values from {key} of {kind} {name}, which this repository does not show"),
                format!("Add that {kind} to the inputs, in clear"),
            )
        };
        let data = self.find(kind, self.namespace, name).as_ref().map(data_of).unwrap_or_default();
        let Some((_, place, text)) = data.into_iter().rev().find(|(own, ..)| own == key) else {
            if !reference["optional"].is_true() {
                Err(gap())?;
            }
            self.note(format!("the optional {kind} {name} has no {key}"));
            return Ok(());
        };
        let text = text.ok_or_else(gap)?;
        let Some(path) = reference["targetPath"].as_str().filter(|path| !path.is_empty()) else {
            values.extend(place.embedded(&text)?);
            return Ok(());
        };
        let unquoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
        let value = match unquoted {
            _ if reference["literal"].is_true() => text.as_str().into(),
            Some(text) => text.into(),
            None if text.starts_with('{') && text.ends_with('}') => {
                text[1..text.len() - 1].split(',').map(typed).collect()
            }
            None => typed(&text),
        };
        let mut earlier = map! {};
        values
            .iter()
            .filter(|layer| !layer.value.is_null())
            .for_each(|layer| super::values::merge(&mut earlier, &layer.value));
        let invalid = || place.place().error(format!("Flux refuses the targetPath {path} for this value"));
        values.push(Layer::shown_at(assigned(path, value, &earlier).ok_or_else(invalid)?, place.place()));
        Ok(())
    }
}

/// The name of the Secret or ConfigMap that leads to another cluster; empty for Flux's own.
fn kube_config(spec: &Value) -> &str {
    let config = &spec["kubeConfig"];
    config["secretRef"]["name"].as_str().unwrap_or(config["configMapRef"]["name"].str())
}

/// The source and the folder of which the artifact `name` is a part, if all its copies keep their places.
fn copied_from<'a>(generator: &'a Value, name: &str) -> Option<(&'a Value, PathBuf)> {
    let artifact = generator["artifacts"].items().iter().find(|artifact| artifact["name"] == name)?;
    let origin = |copy: &'a Value| {
        let (alias, from) = copy["from"].str().strip_prefix('@')?.split_once('/')?;
        let (from, to) = (from.strip_suffix("**")?, copy["to"].str().strip_prefix("@artifact/")?);
        let top = from.strip_suffix(to).filter(|top| !top.contains('*') && (top.is_empty() || top.ends_with('/')))?;
        (!copy.has("exclude") && !copy.has("strategy")).then(|| (alias, tidy(Path::new(top))))
    };
    let mut origins = artifact["copy"].items().iter().map(origin);
    let first = origins.next()??;
    let source = generator["sources"].items().iter().find(|source| source["alias"] == first.0)?;
    let is_whole = source["kind"] != "ExternalArtifact" && origins.all(|other| other.as_ref() == Some(&first));
    is_whole.then_some((source, first.1))
}

/// Flux fits a name into Helm's 53 characters with a hash (`ShortenName`, helm-controller's internal/release).
fn shortened(name: String) -> String {
    let Some(start) = name.get(..40).filter(|_| name.len() > 53) else { return name };
    let digest = ring::digest::digest(&ring::digest::SHA256, name.as_bytes());
    digest.as_ref().iter().take(6).fold(format!("{start}-"), |text, byte| format!("{text}{byte:02x}"))
}
