//! Argo CD's Application (docs/operator-manual/application.yaml and docs/user-guide of argoproj/argo-cd).

use std::path::{Path, PathBuf};

use podfate_data::{Value, map};

use super::chart::is_chart;
use super::checkout::Top;
use super::files::{Glob, between, real, shown, walk};
use super::helm::{self, Assignment, RemoteChart};
use super::kustomize;
use super::owner::{Planner, Stop};
use super::render::{Gap, Install, Part};
use super::tree::file_in;
use crate::input::Installer;
use crate::input::trace::Layer;
use crate::output::shell_quoted;

impl Planner<'_> {
    pub(super) fn application(&mut self, owner: &Layer) -> Result<(), Stop> {
        let spec = &owner.value["spec"];
        let sources = Some(owner.items("/spec/sources")).filter(|sources| !sources.is_empty());
        let sources = sources.unwrap_or_else(|| vec![owner.part("/spec/source")]);
        let mut parts = Vec::new();
        for source in &sources {
            match self.part_of(source, &sources, &owner.value) {
                Ok(part) => parts.extend(part),
                Err(stop) => self.plan.stops.push(stop),
            }
        }
        let destination = &spec["destination"];
        let cluster = destination["name"].as_str().unwrap_or(destination["server"].str());
        if !matches!(cluster.trim_end_matches('/'), "" | "in-cluster" | "https://kubernetes.default.svc") {
            self.note(format!("the cluster {cluster} is this one"));
        }
        let policy = &spec["syncPolicy"];
        let creates = policy["syncOptions"].strs().any(|option| option == "CreateNamespace=true");
        self.plan.installs.push(Install {
            new_namespace: creates.then(|| policy["managedNamespaceMetadata"].clone()),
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
            self.renderer.files.layers(&file)?.iter().for_each(|layer| helm::merge(&mut source.value, &layer.value));
        }
        let own = &source.value;
        if own.get("plugin").is_some() {
            Err(unrendered("needs a plugin"))?;
        }
        let is_told = ["helm", "kustomize", "directory"].into_iter().any(|tool| own.has(tool));
        if own.has("kustomize") || !is_told && file_in(&folder).is_some() {
            let (owner, repository) = (source.part("/kustomize"), Some(top.folder));
            let additions = additions(&owner.value);
            let job = kustomize::Job { folder, additions, owner: Some(owner), repository, variables: None };
            return Ok(Some(Part::Overlay(Box::new(job))));
        }
        if own.has("helm") || !is_told && is_chart(&folder) {
            return self.chart_part(folder, &top, &source, all, application).map(Some);
        }
        let files = files_of(&folder, &own["directory"]);
        if files.iter().any(|file| file.extension().is_some_and(|end| end == "jsonnet")) {
            Err(unrendered("holds Jsonnet"))?;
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
        let expanded = |text: &str| {
            [("NAMESPACE", namespace), ("NAME", name)].into_iter().fold(text.to_owned(), |text, (variable, value)| {
                text.replace(&format!("${{ARGOCD_APP_{variable}}}"), value)
                    .replace(&format!("$ARGOCD_APP_{variable}"), value)
            })
        };
        let mut values = Vec::new();
        for file in settings.items("/valueFiles") {
            let path = expanded(file.value.str());
            match self.file_of(&path, &chart, top, all)?.filter(|file| file.is_file()) {
                Some(file) => values.extend(self.renderer.files.layers(&file)?),
                None if own["ignoreMissingValueFiles"].is_true() => {}
                None => Err(file.place().error(format!("the repository has no {path}")))?,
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
            let mut value = expanded(parameter.value["value"].str());
            if !value.starts_with('{') {
                value = value.replace("\\,", ",").replace(',', "\\,");
            }
            let text = format!("{}={value}", parameter.value["name"].str());
            assignments.push(Assignment::new(flag, &text, |_| parameter.part("/name").place()));
        }
        for parameter in settings.items("/fileParameters") {
            let path = parameter.value["path"].str();
            let file = self.file_of(path, &chart, top, all)?;
            let file = file.ok_or_else(|| parameter.place().error(format!("the repository has no {path}")))?;
            let text = format!("{}={}", parameter.value["name"].str(), file.display());
            assignments.push(Assignment::new("--set-file", &text, |_| parameter.place()));
        }
        Ok(Part::Chart(Box::new(helm::Job {
            chart,
            name: own["releaseName"].as_str().unwrap_or(name).into(),
            namespace: namespace.into(),
            values,
            assignments,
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

/// The fields that Argo CD sets with `kustomize edit`.
fn additions(own: &Value) -> Value {
    let replicas = own["replicas"].items().iter().map(|entry| {
        let count = entry["count"].str().parse::<i64>().unwrap_or(entry["count"].int());
        map! { "name" => &entry["name"], "count" => count }
    });
    let mut additions = map! {
        "images" => own["images"].strs().map(image).collect::<Value>(),
        "replicas" => replicas.collect::<Value>(),
    };
    for field in ["namespace", "namePrefix", "nameSuffix", "commonAnnotations", "patches", "components"] {
        additions.set(field, &own[field]);
    }
    if own["labelWithoutSelector"].is_true() && own.has("commonLabels") {
        let templates = own["labelIncludeTemplates"].is_true();
        additions.entry("labels").push(map! { "pairs" => &own["commonLabels"], "includeTemplates" => templates });
    } else {
        additions.set("commonLabels", &own["commonLabels"]);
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
    walk(folder).filter(is_read).map(|entry| real(entry.path())).collect()
}
