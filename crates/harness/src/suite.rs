//! A suite on disk: settings, a cluster, cases, and what real control planes answered.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use podfate_data::{Value, Version};

use crate::plane::Identity;

const SETTINGS: &[&str] = &[
    "about",
    "origin",
    "recorded-with",
    "versions",
    "mode",
    "enable-admission-plugins",
    "feature-gates",
    "runtime-config",
    "update-pods",
    "stacks",
    "kernel-arguments",
];
const COMPANION_SUFFIX: &str = "-workloads";

/// The root of the workspace that the harness was built in.
pub fn workspace() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).unwrap_or(package)
}

/// The documents of a YAML stream, less the empty ones.
pub fn documents(text: &str) -> Result<Vec<Value>> {
    let documents = podfate_yaml::read(text).map_err(|error| {
        anyhow!("line {}: {error}", text.bytes().take(error.offset).filter(|&byte| byte == b'\n').count() + 1)
    })?;
    Ok(documents.into_iter().map(|document| document.value).filter(|value| !value.is_null()).collect())
}

/// The documents of a YAML file.
pub fn read_documents(path: &Path) -> Result<Vec<Value>> {
    let read = || documents(&fs::read_to_string(path)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Objects as a YAML stream.
pub fn stream<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    objects.into_iter().map(podfate_yaml::write).collect::<Vec<_>>().join("---\n")
}

pub(crate) fn read_lines(path: &Path) -> Result<Vec<Value>> {
    let read = || -> Result<_> {
        let text = io::read_to_string(GzDecoder::new(File::open(path)?))?;
        text.lines().map(|line| Ok(Value::from_json(line)?)).collect()
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn write_lines(path: &Path, rows: &[Value]) -> Result<()> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::best());
    rows.iter().try_for_each(|row| writeln!(packed, "{row}"))?;
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, packed.finish()?)?)
}

/// What is recorded of each case.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// A dry run of a create or an update.
    Request,
    /// A create, and the first pod that a controller then asks for.
    Workload,
    /// Whether a real kubelet starts the pod.
    Node,
    /// A create, and the nodes that the scheduler finds fit.
    Schedule,
    /// The same, for pods with resource claims.
    Devices,
    /// The same with preemption on, and the pods that are evicted.
    Preempt,
    /// A create, and how many of the workload's pods are admitted and placed.
    Rollout,
    /// A create, and whether Kueue admits the workload.
    Queue,
}

/// One request to make.
#[derive(Clone, Debug)]
pub struct Case {
    /// Unique in its suite.
    pub name: String,
    /// What is created.
    pub object: Value,
    /// Who creates it.
    pub identity: Identity,
    /// For an update, the new values by JSON pointer; else null.
    pub update: Value,
}

impl Case {
    /// Reads a case as suites write it.
    pub fn new(written: &Value) -> Case {
        Case {
            name: written["name"].str().to_owned(),
            object: written["object"].clone(),
            identity: Identity {
                user: written["as"].as_str().map(str::to_owned),
                groups: written["groups"].strs().map(str::to_owned).collect(),
            },
            update: written["update"].clone(),
        }
    }
}

/// A folder with a `suite.yaml`.
#[derive(Clone, Debug)]
pub struct Suite {
    /// The folder's name.
    pub name: String,
    /// What is recorded.
    pub mode: Mode,
    /// The versions to record and replay.
    pub versions: Vec<Version>,
    folder: PathBuf,
    settings: Value,
}

impl Suite {
    /// Opens a folder, or one of the project's suites by its name.
    pub fn open(name_or_folder: &Path) -> Result<Suite> {
        let folder = [name_or_folder.to_owned(), workspace().join("tests/suites").join(name_or_folder)]
            .into_iter()
            .find(|folder| folder.join("suite.yaml").exists())
            .with_context(|| format!("{} is no suite: it has no suite.yaml", name_or_folder.display()))?
            .canonicalize()?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let settings = read_documents(&folder.join("suite.yaml"))?.into_iter().next().unwrap_or_default();
        if let Some((key, _)) = settings.entries().iter().find(|(key, _)| !SETTINGS.contains(&key.as_str())) {
            bail!("{name}: unknown setting {key}; there are {}", SETTINGS.join(", "));
        }
        let mode = match settings["mode"].str() {
            "" | "request" => Mode::Request,
            "node" => Mode::Node,
            "workload" => Mode::Workload,
            "schedule" => Mode::Schedule,
            "devices" => Mode::Devices,
            "preempt" => Mode::Preempt,
            "rollout" => Mode::Rollout,
            "queue" => Mode::Queue,
            other => bail!("{name}: unknown mode {other}"),
        };
        let versions = settings["versions"].strs().map(str::parse).collect::<Result<Vec<Version>, _>>();
        let versions = versions.with_context(|| format!("{name}: versions are quoted strings"))?;
        ensure!(!versions.is_empty(), "{name}: no versions");
        Ok(Suite { name, mode, versions, folder, settings })
    }

    /// The project's suites, by name.
    pub fn all() -> Result<Vec<Suite>> {
        let entries = fs::read_dir(workspace().join("tests/suites"))?.map(|entry| Ok(entry?.path()));
        let mut folders = entries.collect::<Result<Vec<_>>>()?;
        folders.sort();
        folders.iter().filter(|path| path.is_dir()).map(|folder| Suite::open(folder)).collect()
    }

    /// The suite that runs some of this one's workloads with real controllers, on the same cluster.
    pub fn companion(&self) -> Result<Option<Suite>> {
        let folder = self.folder.with_file_name(format!("{}{COMPANION_SUFFIX}", self.name));
        if self.mode != Mode::Request || !folder.exists() {
            return Ok(None);
        }
        let companion = Suite::open(&folder)?;
        let is_alike = companion.server_flags() == self.server_flags()
            && companion.cluster_template()? == self.cluster_template()?;
        ensure!(is_alike, "{} needs the cluster and the flags of {}", companion.name, self.name);
        Ok(Some(companion))
    }

    /// The text of `cluster.yaml`, with its placeholders. A companion has none of its own.
    pub fn cluster_template(&self) -> Result<String> {
        let own = self.folder.join("cluster.yaml");
        let path = match self.name.strip_suffix(COMPANION_SUFFIX) {
            Some(original) if !own.exists() => self.folder.with_file_name(original).join("cluster.yaml"),
            _ => own,
        };
        fs::read_to_string(path).with_context(|| format!("{}: no cluster.yaml", self.name))
    }

    /// The cases that apply to a version.
    pub fn cases(&self, version: Version) -> Result<Vec<Case>> {
        let written = match self.folder.join("cases.yaml") {
            path if path.exists() => read_documents(&path)?,
            _ => read_lines(&self.folder.join("cases.jsonl.gz"))?,
        };
        let mut names = HashSet::new();
        if let Some(case) = written.iter().find(|case| !names.insert(case["name"].str())) {
            bail!("{}: two cases are named {}", self.name, case["name"]);
        }
        let version = version.to_string();
        let applies = |case: &&Value| !case.has("versions") || case["versions"].strs().any(|listed| listed == version);
        Ok(written.iter().filter(applies).map(Case::new).collect())
    }

    /// Each case with what a version answered. Only an update may lack an answer: its object could not be stored.
    pub fn recorded_cases(&self, version: Version) -> Result<Vec<(Case, Value)>> {
        let rows = read_lines(&self.recording_path(version))?;
        let mut rows: HashMap<_, _> = rows.into_iter().map(|row| (row["name"].text(), row)).collect();
        let mut recorded = Vec::new();
        for case in self.cases(version)? {
            match rows.remove(case.name.as_str()) {
                Some(row) => recorded.push((case, row)),
                None => ensure!(!case.update.is_null(), "{} is not recorded on {version}", case.name),
            }
        }
        ensure!(rows.is_empty(), "{version} has answers to cases that are gone: {:?}", rows.keys());
        Ok(recorded)
    }

    /// Replaces what a version answered.
    pub fn write_recording(&self, version: Version, rows: &[Value]) -> Result<()> {
        write_lines(&self.recording_path(version), rows)
    }

    /// Whether to record too what happens to a harmless update of each pod that is admitted.
    pub fn updates_pods(&self) -> bool {
        self.settings["update-pods"].is_true()
    }

    /// The folder that holds `suite.yaml`.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A value of `suite.yaml`.
    pub fn setting(&self, name: &str) -> &Value {
        &self.settings[name]
    }

    /// The flags that kube-apiserver and podfate both take.
    pub fn cluster_flags(&self) -> Vec<String> {
        ["enable-admission-plugins", "feature-gates"].into_iter().filter_map(|name| self.flag(name)).collect()
    }

    /// The flags for kube-apiserver.
    pub fn server_flags(&self) -> Vec<String> {
        self.cluster_flags().into_iter().chain(self.flag("runtime-config")).collect()
    }

    fn flag(&self, name: &str) -> Option<String> {
        self.settings.get(name).map(|list| format!("--{name}={}", list.strs().collect::<Vec<_>>().join(",")))
    }

    fn recording_path(&self, version: Version) -> PathBuf {
        self.folder.join(format!("recorded/{version}.jsonl.gz"))
    }
}
