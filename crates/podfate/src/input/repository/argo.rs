//! Argo CD's Application (docs/operator-manual/application.yaml and docs/user-guide of argoproj/argo-cd).

use std::path::{Path, PathBuf};

use podfate_data::{Value, map};

use super::argo_environment::Environment;
use super::chart::is_chart;
use super::checkout::Top;
use super::files::{Glob, between, real, shown, walk, walk_except};
use super::helm::{self, RemoteChart};
use super::kustomize;
use super::owner::{Planner, Stop};
use super::project::Claim;
use super::render::{Gap, Install, Part};
use super::tree::file_in;
use super::values::Assignment;
use crate::input::Installer;
use crate::input::trace::Layer;
use crate::output::shell_quoted;

impl Planner<'_> {
    pub(super) fn application(&mut self, owner: &Layer) -> Result<(), Stop> {
        let spec = &owner.value["spec"];
        let destination = &spec["destination"];
        let name = destination["name"].as_str().filter(|name| !name.is_empty());
        let cluster = self.aim_at(name.unwrap_or(destination["server"].str()));
        let sources = Some(owner.items("/spec/sources")).filter(|sources| !sources.is_empty());
        let only = if spec.has("sourceHydrator") { "/spec/sourceHydrator/drySource" } else { "/spec/source" };
        let sources = sources.unwrap_or_else(|| vec![owner.part(only)]);
        if sources.iter().any(|source| source.value["repoURL"].is_empty()) {
            Err(Gap::new("it has a source with no repoURL", "Check the overlay or chart that completes it"))?;
        }
        let mut parts = Vec::new();
        for source in &sources {
            match self.part_of(source, &sources, &owner.value) {
                Ok(part) => parts.extend(part),
                Err(stop) => self.stop(Err(stop)),
            }
        }
        let claim = Claim {
            project: spec["project"].as_str().filter(|name| !name.is_empty()).unwrap_or("default").into(),
            namespace: self.namespace.into(),
            urls: sources.iter().map(|source| source.value["repoURL"].str().into()).collect(),
            destination: destination.clone(),
        };
        let policy = &spec["syncPolicy"];
        let creates = policy["syncOptions"].strs().any(|option| option == "CreateNamespace=true");
        self.plan.installs.push(Install {
            new_namespace: creates.then(|| policy["managedNamespaceMetadata"].clone()),
            cluster,
            claim: Some(claim),
            ..Install::new(Installer::ArgoCd, owner.value.name(), destination["namespace"].str(), parts)
        });
        Ok(())
    }

    /// The repository of `source`, which should have `path`.
    pub(super) fn repository(&mut self, source: &Value, path: &str) -> Result<Top, Gap> {
        let url = source["repoURL"].str();
        let top = self.top(url, url, path, false)?;
        let revision = source["targetRevision"].as_str().unwrap_or(source["revision"].str());
        if !matches!(revision, "" | "HEAD" | "main" | "master") {
            self.note(format!("the revision {revision} of {url} is as the files are now"));
        }
        Ok(top)
    }

    /// None for a source that only lends its files to the others, or is excluded.
    fn part_of(&mut self, source: &Layer, all: &[Layer], application: &Value) -> Result<Option<Part>, Stop> {
        let (own, url) = (&source.value, source.value["repoURL"].str());
        if let Some(name) = own["chart"].as_str() {
            let repository = if url.contains("://") { url.into() } else { format!("oci://{url}") };
            let remote = RemoteChart { repository: &repository, name, version: own["targetRevision"].str() };
            let chart = self.renderer.pulled(&remote)?;
            let top = Top { folder: chart.clone(), is_presumed: false };
            return self.chart_part(chart, &top, source, all, application).map(Some);
        }
        if own.has("ref") && !own.has("path") {
            return Ok(None);
        }
        let path = own["path"].str();
        let top = self.repository(own, path)?;
        let Some(folder) = self.existing(&top, path, &source.part("/path"))? else { return Ok(None) };
        let unrendered = |why: &str| {
            let command = format!("argocd app manifests {} | podfate check -", shell_quoted(application.name()));
            Gap::new(
                format!("podfate does not render {}, which {why}", shown(&folder).display()),
                format!("Run `{command}`"),
            )
        };
        let overrides = [".argocd-source.yaml".into(), format!(".argocd-source-{}.yaml", application.name())];
        let mut source = source.clone();
        for file in overrides.iter().map(|name| folder.join(name)).filter(|file| file.is_file()) {
            self.renderer
                .files
                .layers(&file)?
                .iter()
                .for_each(|layer| super::values::merge(&mut source.value, &layer.value));
        }
        let own = &source.value;
        if own.get("plugin").is_some() {
            Err(unrendered("needs a plugin"))?;
        }
        // Settings that set nothing choose no tool (`NormalizeSource`, util/argo).
        let told: Vec<_> = ["helm", "kustomize", "directory"].into_iter().filter(|tool| is_set(&own[*tool])).collect();
        if let [first, second, ..] = told[..] {
            Err(source.place().error(format!("Argo CD refuses a source that has both {first} and {second}")))?;
        }
        if told == ["kustomize"] || told.is_empty() && file_in(&folder).is_some() {
            let (owner, repository) = (source.part("/kustomize"), Some(top.folder));
            let additions = additions(&owner.value, &folder, &Environment::of(application, own));
            let job =
                kustomize::Job { folder, additions, owner: Some(owner), repository, variables: None, ignore: None };
            return Ok(Some(Part::Overlay(Box::new(job))));
        }
        if told == ["helm"] || told.is_empty() && is_chart(&folder) {
            return self.chart_part(folder, &top, &source, all, application).map(Some);
        }
        let files = files_of(&folder, &own["directory"]);
        if files.iter().any(|file| file.extension().is_some_and(|end| end == "jsonnet")) {
            Err(unrendered("holds Jsonnet"))?;
        }
        for file in file_in(&folder).iter().filter(|file| files.contains(&real(file))) {
            if self.renderer.files.layers(file)?.iter().any(|layer| layer.value.has("kind")) {
                let message = format!(
                    "with `directory`, Argo CD sends {} to the cluster, which has no such kind; remove `directory`",
                    shown(file).display()
                );
                Err(source.part("/directory").place().error(message))?;
            }
        }
        Ok(Some(Part::Files(files)))
    }

    /// Values win in this order: `valueFiles`, `values` or `valuesObject`, `parameters`.
    fn chart_part(
        &mut self,
        chart: PathBuf,
        top: &Top,
        source: &Layer,
        all: &[Layer],
        application: &Value,
    ) -> Result<Part, Stop> {
        let (settings, name) = (source.part("/helm"), application.name());
        let own = &settings.value;
        let namespace = own["namespace"].as_str().unwrap_or(application["spec"]["destination"]["namespace"].str());
        let namespace = if namespace.is_empty() { self.renderer.target.namespace.as_str() } else { namespace };
        let environment = Environment::of(application, &source.value);
        let expanded_path = |path: &str| match path.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
            Some((lender, rest)) if all.iter().any(|source| source.value["ref"] == lender) => {
                format!("${lender}/{}", environment.expand(rest))
            }
            _ => environment.expand(path),
        };
        let mut listed = Vec::new();
        for item in settings.items("/valueFiles") {
            let path = expanded_path(item.value.str());
            listed.push((self.file_of(&path, &chart, top, all)?, path, item));
        }
        let (mut values, mut read) = (Vec::new(), Vec::new());
        for (file, path, item) in &listed {
            let matches = file.as_ref().and_then(|pattern| matches_of(pattern, path));
            let is_pattern = matches.is_some();
            let found = matches.unwrap_or_else(|| file.iter().filter(|file| file.is_file()).cloned().collect());
            if found.is_empty() && !own["ignoreMissingValueFiles"].is_true() {
                Err(item.place().error(format!("the repository has no {path}")))?;
            }
            for file in found {
                // A file counts once, and where it is listed by name.
                let is_listed = is_pattern && listed.iter().any(|(other, ..)| other.as_ref() == Some(&file));
                if !is_listed && !read.contains(&file) {
                    values.extend(self.renderer.files.layers(&file)?);
                    read.push(file);
                }
            }
        }
        // With no values at all, this is where `fix` puts those of a chart from elsewhere.
        if own.has("valuesObject") || values.is_empty() && !own.has("values") && source.value.has("chart") {
            values.push(settings.part("/valuesObject"));
        } else {
            values.extend(settings.part("/values").embedded(own["values"].str())?);
        }
        let mut assignments = Vec::new();
        for parameter in settings.items("/parameters") {
            let flag = if parameter.value["forceString"].is_true() { "--set-string" } else { "--set" };
            let given = &parameter.value["value"];
            if !given.is_null() && given.as_str().is_none() {
                let message = "the value of a parameter must be a string: put it in quotes";
                Err(parameter.part("/value").place().error(message))?;
            }
            let mut value = environment.expand(given.str());
            if !(value.starts_with('{') && value.ends_with('}')) {
                value = value.replace("\\,", ",").replace(',', "\\,");
            }
            let text = format!("{}={value}", parameter.value["name"].str());
            assignments.push(Assignment::new(flag, &text, |_| parameter.part("/name").place()));
        }
        for parameter in settings.items("/fileParameters") {
            let path = parameter.value["path"].str();
            let file = self.file_of(&expanded_path(path), &chart, top, all)?;
            let file = file.ok_or_else(|| parameter.place().error(format!("the repository has no {path}")))?;
            let text = format!("{}={}", parameter.value["name"].str(), file.display());
            assignments.push(Assignment::new("--set-file", &text, |_| parameter.place()));
        }
        Ok(Part::Chart(Box::new(helm::Job {
            chart,
            name: own["releaseName"].as_str().filter(|own| !own.is_empty()).unwrap_or(name).into(),
            namespace: namespace.into(),
            values,
            assignments,
            kube_version: own["kubeVersion"].str().into(),
            api_versions: own["apiVersions"].strs().map(str::to_owned).collect(),
            skips_crds: own["skipCrds"].is_true(),
            skips_schema: own["skipSchemaValidation"].is_true(),
            ..helm::Job::default()
        })))
    }

    /// A path counts from the chart, from the top with a leading slash, or from another source with `$ref/`.
    fn file_of(&mut self, path: &str, chart: &Path, top: &Top, all: &[Layer]) -> Result<Option<PathBuf>, Gap> {
        if path.contains("://") {
            return Err(Gap::remote_values(path));
        }
        let lent = path.strip_prefix('$').and_then(|rest| rest.split_once('/'));
        match lent.and_then(|(name, path)| Some((all.iter().find(|source| source.value["ref"] == name)?, path))) {
            Some((lender, path)) => Ok(self.repository(&lender.value, path)?.join(path)),
            None if path.starts_with('/') => Ok(top.join(path)),
            None => Ok(top.join(&format!("{}/{path}", between(&top.folder, chart)))),
        }
    }
}

/// Whether anything in `settings` differs from Go's zero value.
fn is_set(settings: &Value) -> bool {
    match settings.as_map() {
        Some(_) => settings.entries().iter().any(|(_, value)| is_set(value)),
        None => !settings.is_empty() && !settings.is_false(),
    }
}

/// The files that the absolute `pattern` matches, folder by folder; none if it is a plain path.
fn matches_of(pattern: &Path, written: &str) -> Option<Vec<PathBuf>> {
    let first = written.split('/').find(|step| step.contains(['*', '?', '[']))?;
    let folder = pattern.ancestors().filter(|above| above.ends_with(first)).last()?.parent()?;
    let glob = Glob::of_paths(&between(folder, pattern));
    let found =
        walk(folder).filter(|entry| entry.file_type().is_file() && glob.matches(&between(folder, entry.path())));
    let mut found: Vec<_> = found.map(walkdir::DirEntry::into_path).collect();
    found.sort_by(|a, b| a.parent().cmp(&b.parent()));
    Some(found)
}

/// The fields that Argo CD sets with `kustomize edit`.
fn additions(own: &Value, folder: &Path, environment: &Environment) -> Value {
    let labels = environment.expand_values(&own["commonLabels"]);
    let is_there = |path: &&Value| !own["ignoreMissingComponents"].is_true() || folder.join(path.str()).exists();
    let replicas = own["replicas"].items().iter().map(|entry| {
        let count = entry["count"].str().parse::<i64>().unwrap_or(entry["count"].int());
        map! { "name" => &entry["name"], "count" => count }
    });
    let mut additions = map! {
        "images" => own["images"].strs().map(|text| image(&environment.expand(text))).collect::<Value>(),
        "components" => own["components"].items().iter().filter(is_there).collect::<Value>(),
        "replicas" => replicas.collect::<Value>(),
    };
    for field in ["namespace", "namePrefix", "nameSuffix", "commonAnnotations", "patches"] {
        additions.set(field, &own[field]);
    }
    if own["commonAnnotationsEnvsubst"].is_true() {
        additions.set("commonAnnotations", environment.expand_values(&own["commonAnnotations"]));
    }
    if own["labelWithoutSelector"].is_true() && own.has("commonLabels") {
        let templates = own["labelIncludeTemplates"].is_true();
        additions.entry("labels").push(map! { "pairs" => labels, "includeTemplates" => templates });
    } else {
        additions.set("commonLabels", labels);
    }
    additions
}

/// From `[OLD=]NAME[:TAG][@DIGEST]`.
fn image(text: &str) -> Value {
    let (old, new) = text.split_once('=').map_or((None, text), |(old, new)| (Some(old), new));
    let (rest, digest) = new.split_once('@').unwrap_or((new, ""));
    let (name, tag) = rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((rest, ""));
    let fields =
        [("name", old.unwrap_or(name)), ("newName", old.map_or("", |_| name)), ("newTag", tag), ("digest", digest)];
    fields.into_iter().filter(|(_, value)| !value.is_empty()).collect::<podfate_data::Map>().into()
}

/// Hidden files count too (`getPotentiallyValidManifests`, reposerver/repository/repository.go).
fn files_of(folder: &Path, directory: &Value) -> Vec<PathBuf> {
    let [include, exclude] = ["include", "exclude"]
        .map(|field| directory[field].as_str().filter(|pattern| !pattern.is_empty()).map(Glob::of_text));
    let is_read = |entry: &walkdir::DirEntry| {
        let name = between(folder, entry.path());
        entry.file_type().is_file()
            && (entry.depth() == 1 || directory["recurse"].is_true())
            && [".yaml", ".yml", ".json", ".jsonnet"].into_iter().any(|end| name.ends_with(end))
            && include.as_ref().is_none_or(|glob| glob.matches(&name))
            && exclude.as_ref().is_none_or(|glob| !glob.matches(&name))
    };
    walk_except(folder, |entry| entry.file_name() == ".git").filter(is_read).map(|entry| real(entry.path())).collect()
}
