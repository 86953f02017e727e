//! `podfate.toml`: a repository's defaults. It has no key that makes podfate contact anything.

mod find;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use podfate_data::{GroupKind, ObjectKey, Selector, Version};
use podfate_engine::Expectation;
use podfate_finding::{Id, Severity};
use podfate_workload::TemplateRule;
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::input::{Excerpt, Source};

/// The file's content. Most keys are named after the flags that override them.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[allow(missing_docs)]
pub struct Config {
    #[serde(deserialize_with = "one_or_many")]
    pub cluster: Vec<PathBuf>,
    pub complete: bool,
    pub exclude: Vec<PathBuf>,
    #[serde(alias = "kubernetes-version")]
    pub kube_version: Option<Parsed<Version>>,
    pub client_version: Option<Parsed<Version>>,
    pub namespace: Option<String>,
    pub enable_admission_plugins: Vec<String>,
    pub disable_admission_plugins: Vec<String>,
    pub feature_gates: Vec<Parsed<Switch>>,
    pub admission_control_config_file: Option<PathBuf>,
    pub runtime_config: Vec<Parsed<Switch>>,
    pub assume_pass: Vec<String>,
    pub replay: Option<PathBuf>,
    pub pod_templates: Vec<PodTemplates>,
    pub placement: Vec<PlacementRule>,
    pub node_facts: BTreeMap<String, PathBuf>,
    ignore: Vec<Spanned<Ignore>>,
    /// Where it was read.
    #[serde(skip)]
    path: Option<PathBuf>,
    #[serde(skip)]
    source: Option<Arc<Source>>,
}

/// A value that is written as on the command line.
#[derive(Clone, Copy)]
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Parsed<T>, D::Error> {
        String::deserialize(deserializer)?.parse().map(Parsed).map_err(serde::de::Error::custom)
    }
}

/// `NAME=true` or `NAME=false`.
#[derive(Clone, Debug)]
pub struct Switch {
    /// What is switched.
    pub name: String,
    /// Whether it is on.
    pub on: bool,
}

impl FromStr for Switch {
    type Err = String;

    fn from_str(text: &str) -> Result<Switch, String> {
        let (name, value) = text.split_once('=').unwrap_or((text, "true"));
        let on = value.trim().to_lowercase().parse().map_err(|_| format!("{text:?} is not NAME=true or NAME=false"))?;
        Ok(Switch { name: name.trim().to_owned(), on })
    }
}

/// Where a custom resource keeps its pod templates.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PodTemplates {
    group: String,
    kind: String,
    paths: Vec<String>,
    creator: Option<String>,
}

impl PodTemplates {
    /// As the engine takes it. Paths may be written as `spec.workers[*].template` too.
    pub fn rule(&self) -> TemplateRule {
        let pointer = |path: &String| match path.starts_with('/') {
            true => path.clone(),
            false => format!("/{}", path.trim_start_matches('.').replace(['.', '['], "/").replace(']', "")),
        };
        TemplateRule {
            kind: GroupKind { group: self.group.as_str().into(), kind: self.kind.as_str().into() },
            paths: self.paths.iter().map(pointer).collect(),
            creator: self.creator.clone().unwrap_or_else(|| format!("{}-operator", self.kind.to_lowercase())),
        }
    }
}

/// The nodes that some pods must stay on.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlacementRule {
    pods: Option<Parsed<Selector>>,
    #[serde(default)]
    namespaces: Vec<String>,
    nodes: Parsed<Selector>,
}

impl PlacementRule {
    /// As the engine takes it.
    pub fn expectation(&self) -> Expectation {
        Expectation {
            pods: self.pods.clone().map(|pods| pods.0).unwrap_or_default(),
            namespaces: self.namespaces.iter().map(Into::into).collect(),
            nodes: self.nodes.0.clone(),
        }
    }
}

/// Errors and warnings that the repository has decided to live with.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    id: Parsed<Id>,
    severity: Option<Level>,
    actor: Option<String>,
    kind: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
    #[serde(deserialize_with = "not_blank")]
    reason: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
}

impl Ignore {
    /// The id of its findings.
    pub fn id(&self) -> Id {
        self.id.0
    }

    /// Whether it is about such a finding of `subject`.
    pub fn matches(&self, subject: &ObjectKey, id: Id, actor: &str, severity: Severity) -> bool {
        let level = match severity {
            Severity::Error => Level::Error,
            Severity::Warning => Level::Warning,
            Severity::Note => return false,
        };
        let tests = [
            (&self.actor, actor),
            (&self.kind, subject.kind.kind.as_str()),
            (&self.namespace, subject.namespace.as_str()),
            (&self.name, subject.name.as_str()),
        ];
        let selected =
            tests.iter().all(|(wanted, found)| wanted.as_ref().is_none_or(|wanted| wanted.as_str() == *found));
        selected && id == self.id.0 && self.severity.is_none_or(|wanted| wanted == level)
    }

    /// Why the findings are lived with.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

fn not_blank<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = Some(String::deserialize(deserializer)?).filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| serde::de::Error::custom("say why the finding is ignored"))
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a path or a list of paths")]
    enum Paths {
        One(PathBuf),
        Many(Vec<PathBuf>),
    }
    Ok(match Paths::deserialize(deserializer)? {
        Paths::One(path) => vec![path],
        Paths::Many(paths) => paths,
    })
}

impl Config {
    /// Each `[[ignore]]`, with its file, line and column.
    pub fn ignores(&self) -> impl Iterator<Item = (String, &Ignore)> {
        let place = |rule: &Spanned<Ignore>| Some(Excerpt::new(self.source.as_ref()?, rule.span(), "").to_string());
        self.ignore.iter().map(move |rule| (place(rule).unwrap_or_default(), rule.get_ref()))
    }

    /// One file. Its paths count from its folder.
    pub fn read(path: &Path) -> anyhow::Result<Config> {
        let source = Arc::new(Source::read(path)?);
        let mut config: Config = toml::from_str(&source.text)
            .map_err(|error| Excerpt::new(&source, error.span().unwrap_or_default(), "").error(error.message()))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let paths = config.cluster.iter_mut().chain(&mut config.exclude);
        let paths = paths.chain(&mut config.admission_control_config_file);
        for path in paths.chain(&mut config.replay).chain(config.node_facts.values_mut()) {
            *path = folder.join(&*path);
        }
        Ok(Config { path: Some(path.to_owned()), source: Some(source), ..config })
    }
}
