//! Renders a chart with `helm template`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use podfate_data::{ObjectKey, Value, map};

use super::actions::{self, Rewriter};
use super::chart::{Chart, is_chart};
use super::complaint;
use super::files::{self, shown};
use super::lookups::Lookups;
use super::render::{Gap, Rendered, Renderer};
use super::source_ignore::SourceIgnore;
use super::tools::{Scratch, Tool};
use super::tree::patches_of;
use super::values::{Assignment, merge};
use crate::input::trace::{Layer, Maker, Patch, Templated, Trace};
use crate::input::{Manifest, Source, manifests_in};
use crate::output::shell_quoted;
use crate::sensitive::each_string;

/// Tells a post-renderer's objects apart, whatever it renames.
const POSITION: &str = "podfate/position";

/// A chart, and all that decides what it renders.
#[derive(Clone, Debug, Default)]
pub(super) struct Job {
    pub chart: PathBuf,
    /// The release's name; empty for the chart's own.
    pub name: String,
    pub namespace: String,
    /// What takes the place of the chart's `values.yaml`, if anything does.
    pub defaults: Vec<Layer>,
    /// From the first that is applied.
    pub values: Vec<Layer>,
    /// Applied after `values`.
    pub assignments: Vec<Assignment>,
    /// The `kustomize` of each of Flux's post-renderers.
    pub post_renderers: Vec<Layer>,
    /// Whether those get the hooks too.
    pub patches_hooks: bool,
    /// What `.Capabilities` has in place of the cluster's version, if it is not empty.
    pub kube_version: String,
    /// What it has beside the cluster's APIs.
    pub api_versions: Vec<String>,
    pub skips_crds: bool,
    pub skips_hooks: bool,
    pub skips_schema: bool,
    pub role: Role,
    /// What Flux leaves out of the chart.
    pub ignore: Option<Arc<SourceIgnore>>,
}

impl Job {
    /// The values that the chart's own templates get, as far as the assignments are understood.
    fn values_over(&self, chart: &Chart) -> Value {
        let defaults = if self.defaults.is_empty() { &chart.values } else { &self.defaults };
        let assigned = self.assignments.iter().flat_map(|assignment| &assignment.layers);
        let layers = defaults.iter().chain(&self.values).chain(assigned).filter(|layer| !layer.value.is_null());
        let mut values = map! {};
        layers.for_each(|layer| merge(&mut values, &layer.value));
        values
    }

    /// Whether those show the value under `key`: no assignment that may set it is in a form that is not understood.
    fn shows(&self, key: &str) -> bool {
        let top = key.split('.').next().unwrap_or_default();
        let is_understood = |it: &Assignment| it.layers.iter().any(|layer| layer.value.has(top));
        self.assignments.iter().all(|it| !it.text().contains(top) || is_understood(it))
    }
}

/// What Helm does with a chart in earnest.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(super) enum Role {
    /// It sees no cluster, as under Argo CD and kustomize.
    #[default]
    Renders,
    Installs,
    /// Flux tries again until the install works.
    InstallsForFlux,
}

/// What a chart's objects were rendered from.
pub(in crate::input) struct Rendering {
    pub chart: Chart,
    /// From the first that is applied, without the chart's own.
    pub values: Vec<Layer>,
    pub patches: Vec<Patch>,
    /// Whether the chart is a copy under `--charts`, and so no part of the repository.
    pub is_pulled: bool,
}

/// A chart that a repository names, and does not hold.
pub(super) struct RemoteChart<'a> {
    /// A chart repository, or `oci://` and the path before the chart's name.
    pub repository: &'a str,
    pub name: &'a str,
    /// A version or a range; may be empty.
    pub version: &'a str,
}

impl Renderer<'_> {
    /// The copy of `remote` that `--charts` has.
    pub fn pulled(&self, remote: &RemoteChart) -> Result<PathBuf, Gap> {
        let RemoteChart { repository, name, version } = *remote;
        let is_kept = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '+');
        let folder = if version.is_empty() { name.into() } else { format!("{name}-{version}") };
        let folder = folder.trim_start_matches('.').replace(|c| !is_kept(c), "_");
        let charts = self.flags.charts.as_deref();
        let found = charts.and_then(|charts| {
            let unpacked = std::fs::read_dir(charts.join(&folder)).into_iter().flatten().flatten();
            unpacked.map(|entry| entry.path()).chain([charts.join(format!("{folder}.tgz"))]).find(|path| is_chart(path))
        });
        found.map(|path| files::real(&path)).ok_or_else(|| {
            let charts = charts.unwrap_or(Path::new(".charts"));
            let (into, charts) = (charts.join(&folder).display().to_string(), charts.display().to_string());
            let in_registry = format!("{}/{name}", repository.trim_end_matches('/'));
            let mut words = match repository {
                "" => vec![name, "--repo", "URL"],
                _ if repository.starts_with("oci://") => vec![in_registry.as_str()],
                _ => vec![name, "--repo", repository],
            };
            words.extend(["--version", version].into_iter().filter(|_| !version.is_empty()));
            words.extend(["--untar", "--untardir", &into]);
            let words: Vec<_> = words.into_iter().map(shell_quoted).collect();
            Gap::new(
                format!("the chart {name} is not in this repository"),
                format!("Run `helm pull {}`, and pass --charts {}", words.join(" "), shell_quoted(&charts)),
            )
        })
    }

    pub fn helm(&self, job: &Job, into: &mut Rendered) -> anyhow::Result<()> {
        let subject = shown(&job.chart).display().to_string();
        into.used.push(job.chart.clone());
        let given = || job.defaults.iter().chain(&job.values);
        into.used.extend(given().filter_map(|layer| layer.to_origin()?.document.source.real_path()).filter(|path| {
            // The object that holds values inline is no values file.
            self.files.layers(path).is_ok_and(|layers| !layers.iter().any(|layer| layer.value.has("apiVersion")))
        }));
        let mut chart = Chart::read(&job.chart, &self.files.under(job.ignore.as_ref()))?;
        into.used.extend(chart.linked.iter().cloned());
        if !chart.missing.is_empty() {
            let values = job.values_over(&chart);
            chart.drop_unwanted(|key| job.shows(key) && key.split('.').fold(&values, |map, key| &map[key]).is_false());
        }
        for entry in &chart.missing {
            let name = entry.value["name"].str();
            let gap = Gap::new(
                format!("the chart {subject} depends on {name}, which is not in this repository"),
                format!("Run `helm dependency build {}`", shell_quoted(&subject)),
            );
            into.gaps.push(gap.about(name, entry));
        }
        if !chart.missing.is_empty() {
            return Ok(());
        }
        if !job.defaults.is_empty() {
            let mut defaults = map! {};
            job.defaults.iter().for_each(|layer| merge(&mut defaults, &layer.value));
            chart.replace_values(&defaults);
        }
        let schema = chart.remote_schema().filter(|_| !job.skips_schema);
        into.gaps.extend(schema.iter().map(|url| {
            let gap = Gap::new(
                format!("the values of {subject} are not validated, since their schema refers to {url}"),
                format!("Run `helm lint {}` with the same values", shell_quoted(&subject)),
            );
            Gap { leaves_out: false, ..gap.about(url, &chart.metadata) }
        }));

        let name = if job.name.is_empty() { chart.name().to_owned() } else { job.name.clone() };
        let text = self.template(job, &chart, &name, job.skips_schema || schema.is_some(), into);
        let public = format!("{subject} {name} {}", chart.name());
        let text = text.map_err(|error| complaint::of_helm(&error, job, &chart, &into.looked_up, &public))?;
        let Some(text) = text else { return Ok(()) };
        let mut manifests = manifests_in(&Arc::new(Source::new(format!("<helm template {subject}>"), text)))?;
        let templates = templates_of(&manifests);
        let mut patches = Vec::new();
        for renderer in &job.post_renderers {
            patches.extend(patches_of(renderer, None, &self.files));
            self.post_render(renderer, job.patches_hooks, &mut manifests, &templates, &subject)?;
        }
        into.chart_bytes += chart.stored_bytes();
        into.chart_name = name;
        let assigned = job.assignments.iter().flat_map(|assignment| &assignment.layers);
        let is_pulled = self.flags.charts.as_ref().is_some_and(|charts| job.chart.starts_with(files::real(charts)));
        let values = given().chain(assigned).cloned().collect();
        let rendering = Arc::new(Rendering { chart, values, patches, is_pulled });
        for (mut manifest, template) in manifests.into_iter().zip(templates).filter(|(own, _)| !own.object.is_null()) {
            let maker = Maker::Helm(Templated { rendering: Arc::clone(&rendering), template });
            manifest.origin.trace = Some(Arc::new(Trace { object: manifest.object.clone(), maker }));
            into.manifests.push(manifest);
        }
        Ok(())
    }

    /// None if it fails for want of a lookup's answer.
    fn template(
        &self,
        job: &Job,
        chart: &Chart,
        name: &str,
        skips_schema: bool,
        into: &mut Rendered,
    ) -> anyhow::Result<Option<String>> {
        let scratch = Scratch::new()?;
        let mut arguments: Vec<OsString> = Vec::new();
        // `helm install` runs no tests.
        let switches = [
            ("--skip-tests", true),
            ("--include-crds", !job.skips_crds),
            ("--no-hooks", job.skips_hooks),
            ("--skip-schema-validation", skips_schema),
            ("--is-upgrade", self.target.is_upgrade),
        ];
        arguments.extend(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into()));
        arguments.push(format!("--namespace={}", job.namespace).into());
        arguments.push(match job.kube_version.as_str() {
            "" => format!("--kube-version={}.0", self.target.version).into(),
            own => format!("--kube-version={own}").into(),
        });
        let served = [self.target.api_versions.as_slice(), job.api_versions.as_slice()].concat();
        // One argument may be no longer than 128 KiB.
        let api_versions = served.chunks(500);
        arguments.extend(api_versions.map(|versions| format!("--api-versions={}", versions.join(",")).into()));
        let rewriter = (job.role != Role::Renders).then_some(Rewriter { served: &served });
        let mut texts = chart.texts();
        job.values.iter().for_each(|layer| each_string(&layer.value, &mut |text| texts.push(text)));
        let rewriter = rewriter.filter(|own| texts.iter().any(|text| own.rewritten(text).is_some()));
        for (index, layer) in job.values.iter().enumerate().filter(|(_, layer)| !layer.value.is_null()) {
            let file = scratch.join(&format!("values-{index}.yaml"));
            let values = rewriter.as_ref().map_or_else(|| layer.value.clone(), |own| own.in_values(&layer.value));
            files::write(&file, podfate_yaml::write(&values))?;
            arguments.extend(["--values".into(), file.into()]);
        }
        arguments.extend(job.assignments.iter().map(|assignment| assignment.argument.as_str().into()));
        let mut path = job.chart.clone();
        if chart.differs_from_disk || rewriter.is_some() {
            path = scratch.copy_of(&job.chart);
            chart.write(&path, rewriter.as_ref())?;
        }
        arguments.extend(["--".into(), name.into(), path.clone().into()]);
        let subject = shown(&job.chart).display().to_string();
        let Some(rewriter) = rewriter else { return scratch.run(Tool::Helm, &arguments, &subject).map(Some) };
        let render = |lookup: &str| {
            files::write(&path.join("templates/_podfate.tpl"), rewriter.definitions() + lookup)?;
            let text = scratch.run(Tool::Helm, &arguments, &subject).map(actions::restored);
            text.map_err(|error| anyhow::Error::msg(actions::restored(format!("{error:#}"))))
        };
        let without_notes = |lookup: &str| {
            chart.write_notes(&path, None)?;
            let text = render(lookup);
            chart.write_notes(&path, Some(&rewriter)).and(text)
        };
        texts.extend(job.assignments.iter().map(Assignment::text));
        let mut lookups = Lookups {
            target: self.target,
            namespace: &job.namespace,
            metadata: &chart.metadata,
            texts,
            render: &render,
            without_notes: chart.has_notes().then_some(&without_notes),
            is_retried: job.role == Role::InstallsForFlux,
            answers: Vec::new(),
        };
        let settled = lookups.settle();
        into.looked_up.extend(lookups.sensitive());
        let (text, gaps) = settled?;
        into.gaps.extend(gaps);
        Ok(text)
    }

    /// Helm hands a post-renderer nothing of `crds/`. An object that a patch deletes becomes null.
    fn post_render(
        &self,
        renderer: &Layer,
        patches_hooks: bool,
        manifests: &mut [Manifest],
        templates: &[String],
        subject: &str,
    ) -> anyhow::Result<()> {
        let (mut objects, mut seen) = (Vec::new(), HashSet::new());
        for (index, (manifest, template)) in manifests.iter_mut().zip(templates).enumerate() {
            // Helm prints hooks last. One may repeat another object's name, which kustomize refuses.
            let is_unique = seen.insert(ObjectKey::of(&manifest.object)) && !manifest.object.name().is_empty();
            let is_apart = manifest.object.annotations().has("helm.sh/hook") && !(patches_hooks && is_unique)
                || !template.contains("/templates/");
            if !is_apart && !manifest.object.is_null() {
                let mut object = std::mem::take(&mut manifest.object);
                object.entry("metadata").entry("annotations").set(POSITION, index.to_string().as_str());
                objects.push(object);
            }
        }
        let (scratch, own) = (Scratch::new()?, &renderer.value);
        let kustomization = map! { "resources" => vec![Value::from("all.yaml")], "patches" => &own["patches"], "images" => &own["images"] };
        files::write(&scratch.join("post/all.yaml"), crate::input::yaml_documents(&objects))?;
        files::write(&scratch.join("post/kustomization.yaml"), podfate_yaml::write(&kustomization))?;
        let subject = format!("the post-renderer of {subject}");
        let text = scratch.run(Tool::Kustomize, &[scratch.join("post").into()], &subject);
        let text = text.map_err(|error| complaint::of_post_renderer(&error, &objects))?;
        for podfate_yaml::Document { mut value, .. } in Arc::new(Source::new(&subject, text)).documents()? {
            let position = super::kustomize::take_annotation(&mut value, POSITION);
            let manifest = position.and_then(|position| manifests.get_mut(position.str().parse::<usize>().ok()?));
            manifest.ok_or_else(|| anyhow::anyhow!("{subject} replaces all annotations"))?.object = value;
        }
        Ok(())
    }
}

/// The file of each manifest. Helm names one of `crds/` only before its first document.
fn templates_of(manifests: &[Manifest]) -> Vec<String> {
    let (mut template, mut read_to) = ("", 0);
    let named = manifests.iter().map(|manifest| {
        let document = &manifest.origin.document;
        let before = document.source.text.get(read_to..document.range.start).unwrap_or_default();
        let named = before.lines().rev().find_map(|line| line.strip_prefix("# Source: "));
        (template, read_to) = (manifest.origin.template().or(named).unwrap_or(template), document.range.end);
        template.trim().to_owned()
    });
    named.collect()
}
