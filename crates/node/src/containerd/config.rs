//! A config and its imports, combined as each version of containerd does it.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use toml::{Table, Value};

use super::layout::Layout;
use super::version::{ContainerdVersion, LAST};
use crate::root::{Reported, Root, join, parent};
use crate::{Problem, Severity};

/// The CRI plugin's key in config versions 1, 2, and 3 or later.
const SHORT_KEY: &str = "cri";
const GRPC_KEY: &str = "io.containerd.grpc.v1.cri";
const RUNTIME_KEY: &str = "io.containerd.cri.v1.runtime";
const BUILT_IN: &str = "runc";

/// The last release of each way to combine files.
const REPLACING: ContainerdVersion = ContainerdVersion(1, 7, LAST);
const MERGING: ContainerdVersion = ContainerdVersion(2, 2, LAST);
const MIGRATING: ContainerdVersion = ContainerdVersion(2, 3, LAST);

/// What the files come to.
pub(super) struct Loaded {
    /// The config, then its imports as they are read.
    pub(super) files: Vec<String>,
    pub(super) handlers: Vec<String>,
    pub(super) default: Option<String>,
    pub(super) socket: Option<String>,
    /// What each handler runs, by its name.
    pub(super) launchers: BTreeMap<String, Launcher>,
    pub(super) disable_apparmor: bool,
}

/// The settings of a handler that name programs.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Launcher {
    pub(super) runtime_type: Option<String>,
    pub(super) runtime_path: Option<String>,
    pub(super) binary_name: Option<String>,
}

struct File {
    path: String,
    content: Value,
}

/// What the CRI plugin's table says.
#[derive(Clone, Default, PartialEq)]
struct Section {
    runtimes: Option<BTreeMap<String, Launcher>>,
    default: Option<String>,
    disable_apparmor: Option<bool>,
}

/// With no version known, the files are read as by the oldest containerd that understands them.
pub(super) fn load(root: &Root, layout: &Layout, version: Option<ContainerdVersion>) -> Result<Loaded, Reported> {
    let files = read_all(root, layout, version)?;
    let assumed = version.unwrap_or_else(|| oldest_reader(&files));
    let section = combine(&files, assumed).map_err(|problem| root.report(problem))?;
    let differs = |other: &&ContainerdVersion| {
        **other > assumed && combine(&files, **other).is_ok_and(|by| by.names() != section.names())
    };
    if let Some(other) = [MERGING, MIGRATING].iter().find(differs).filter(|_| version.is_none()) {
        let message = format!("containerd is taken to be {assumed}; {other} makes other handlers of the same files");
        root.report(Problem::new(Severity::Note, message).help("Give its version with --containerd-version."));
    }
    let Section { runtimes, default, disable_apparmor } = with_cri_enabled(root, &files, section);
    let (launchers, disable_apparmor) = (runtimes.unwrap_or_default(), disable_apparmor == Some(true));
    let handlers = Vec::from_iter(launchers.keys().cloned());
    if let Some(default) = default.as_ref().filter(|default| !handlers.contains(default)) {
        let message = format!("the default runtime {default:?} is not declared, so the CRI plugin does not start");
        let problem = Problem::new(Severity::Error, message).at(&layout.config, None);
        root.report(problem.help("Declare it in the same file as the other runtimes."));
    }
    let socket = files.iter().rev().find_map(File::socket).map(String::from);
    Ok(Loaded {
        files: files.into_iter().map(|file| file.path).collect(),
        handlers,
        default,
        socket,
        launchers,
        disable_apparmor,
    })
}

/// Breadth first, and each file once.
fn read_all(root: &Root, layout: &Layout, version: Option<ContainerdVersion>) -> Result<Vec<File>, Reported> {
    let first = layout.config.clone();
    let (mut files, mut seen, mut pending) = (Vec::new(), HashSet::from([first.clone()]), VecDeque::from([first]));
    while let Some(path) = pending.pop_front() {
        let content = match root.toml(&path)? {
            Some(content) => content,
            None if files.is_empty() && !layout.is_explicit() => {
                let note = Problem::new(Severity::Note, "the config does not exist, so containerd uses its defaults");
                root.report(note.at(&path, None));
                Table::new()
            }
            None => {
                let problem =
                    Problem::new(Severity::Error, "containerd cannot start without this file, which is missing");
                return Err(root.report(problem.at(&path, None)));
            }
        };
        let file = File { path, content: content.into() };
        for import in file.strings("imports") {
            let is_pattern = import.contains('*');
            let base = if is_pattern && version.is_some_and(globs_from_top) { "/" } else { parent(&file.path) };
            let paths = if is_pattern { root.glob(&join(base, import))? } else { vec![join(base, import)] };
            pending.extend(paths.into_iter().filter(|path| seen.insert(path.clone())));
            root.within_limit(&layout.config, seen.len())?;
        }
        files.push(file);
    }
    Ok(files)
}

/// Whether a relative pattern starts at the working directory, which is `/` under systemd.
fn globs_from_top(version: ContainerdVersion) -> bool {
    version < ContainerdVersion(1, 6, 29)
        || (ContainerdVersion(1, 7, 0)..ContainerdVersion(1, 7, 16)).contains(&version)
}

fn oldest_reader(files: &[File]) -> ContainerdVersion {
    let versions: BTreeSet<i64> = files.iter().filter_map(File::version).collect();
    match versions.last() {
        None | Some(..=2) => REPLACING,
        Some(3) if !versions.contains(&2) || files.first().and_then(File::version) != Some(3) => MERGING,
        Some(_) => MIGRATING,
    }
}

fn combine(files: &[File], version: ContainerdVersion) -> Result<Section, Problem> {
    let newest = match version {
        _ if version <= REPLACING => 2,
        _ if version <= MERGING => 3,
        // 2.3 alone wants no import to be newer than the config.
        ContainerdVersion(2, 3, _) => files.iter().find_map(File::version).unwrap_or(4).min(4),
        _ => 4,
    };
    if let Some(file) = files.iter().find(|file| file.version() > Some(newest)) {
        let message = format!("containerd {version} does not start with a config version above {newest} here");
        return Err(Problem::new(Severity::Error, message).at(&file.path, None));
    }
    let last_version = files.iter().rev().find_map(File::version).unwrap_or(1);
    let mut section = if version <= REPLACING {
        replaced(files, last_version)?
    } else if version <= MERGING {
        let merged = |part: fn(&File) -> Section| files.iter().map(part).fold(Section::default(), Section::merge);
        let migrated = if last_version < 3 { merged(File::old_section) } else { Section::default() };
        merged(|file| file.section(RUNTIME_KEY)).or(migrated)
    } else {
        let migrated = |file: &File| match file.version() {
            Some(4..) => file.section(RUNTIME_KEY),
            _ => file.section(RUNTIME_KEY).or(file.old_section()),
        };
        files.iter().map(migrated).fold(Section::default(), Section::merge)
    };
    // In 1.x, declaring any runtime drops the built-in one.
    if version > REPLACING || section.runtimes.is_none() {
        section.runtimes.get_or_insert_default().entry(BUILT_IN.into()).or_default();
    }
    section.default.get_or_insert(BUILT_IN.into());
    Ok(section)
}

/// In 1.x the last file that mentions a plugin supplies all of its settings.
fn replaced(files: &[File], config_version: i64) -> Result<Section, Problem> {
    let key = if config_version < 2 { SHORT_KEY } else { GRPC_KEY };
    for file in files.iter().filter(|_| config_version >= 2) {
        let plugins = file.content.get("plugins").and_then(Value::as_table).into_iter().flat_map(Table::keys);
        let mut names = plugins.map(String::as_str).chain(file.strings("disabled_plugins"));
        if let Some(short) = names.find(|name| !name.starts_with("io.containerd.")) {
            let message = format!("containerd 1.x does not start with the short plugin name {short:?} in version 2");
            return Err(Problem::new(Severity::Error, message).at(&file.path, None));
        }
    }
    let Some(file) = files.iter().rfind(|file| file.plugin(key).is_some()) else { return Ok(Section::default()) };
    let mut section = file.section(key);
    for (table, handler) in [("untrusted_workload_runtime", "untrusted"), ("default_runtime", "default")] {
        let kind =
            file.plugin(key).and_then(|plugin| plugin.get("containerd")?.get(table)?.get("runtime_type")?.as_str());
        if kind.is_some_and(|kind| !kind.is_empty()) {
            section
                .runtimes
                .get_or_insert_with(|| [(BUILT_IN.into(), Launcher::default())].into())
                .insert(handler.into(), Launcher { runtime_type: kind.map(String::from), ..Launcher::default() });
            section.default = (handler == "default").then(|| handler.into()).or(section.default);
        }
    }
    Ok(section)
}

fn with_cri_enabled(root: &Root, files: &[File], section: Section) -> Section {
    let disables =
        |file: &&File| file.strings("disabled_plugins").any(|name| [SHORT_KEY, GRPC_KEY, RUNTIME_KEY].contains(&name));
    let Some(file) = files.iter().find(disables) else { return section };
    let problem =
        Problem::new(Severity::Error, "the CRI plugin is disabled, so the kubelet cannot use this containerd");
    root.report(problem.at(&file.path, None).help("Take it out of disabled_plugins."));
    Section::default()
}

impl File {
    fn version(&self) -> Option<i64> {
        self.content.get("version")?.as_integer().filter(|version| *version > 0)
    }

    fn strings(&self, key: &str) -> impl Iterator<Item = &str> {
        self.content.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    fn plugin(&self, key: &str) -> Option<&Value> {
        self.content.get("plugins")?.get(key)
    }

    fn socket(&self) -> Option<&str> {
        let server = self.plugin("io.containerd.server.v1.grpc").or(self.content.get("grpc"))?;
        server.get("address")?.as_str().filter(|address| !address.is_empty())
    }

    fn section(&self, key: &str) -> Section {
        let field = |name: &str| self.plugin(key)?.get("containerd")?.get(name);
        let text = |value: Option<&Value>| value?.as_str().filter(|text| !text.is_empty()).map(String::from);
        let launcher = |(name, table): (&String, &Value)| {
            let binary_name = text(table.get("options").and_then(|options| options.get("BinaryName")));
            let (runtime_type, runtime_path) = (text(table.get("runtime_type")), text(table.get("runtime_path")));
            (name.clone(), Launcher { runtime_type, runtime_path, binary_name })
        };
        Section {
            disable_apparmor: self.plugin(key).and_then(|plugin| plugin.get("disable_apparmor")?.as_bool()),
            runtimes: field("runtimes").and_then(Value::as_table).map(|table| table.iter().map(launcher).collect()),
            default: field("default_runtime_name").and_then(Value::as_str).map(String::from),
        }
    }

    /// What 2.x finds under the keys of 1.x.
    fn old_section(&self) -> Section {
        let is_first_version = self.version().unwrap_or(1) == 1;
        self.section(if is_first_version && self.plugin(SHORT_KEY).is_some() { SHORT_KEY } else { GRPC_KEY })
    }
}

impl Section {
    fn names(&self) -> (Vec<&String>, &Option<String>) {
        (self.runtimes.iter().flat_map(BTreeMap::keys).collect(), &self.default)
    }

    fn merge(mut self, later: Section) -> Section {
        if let Some(more) = later.runtimes {
            let all = self.runtimes.get_or_insert_default();
            for (name, new) in more {
                let old = all.remove(&name).unwrap_or_default();
                let merged = Launcher {
                    runtime_type: new.runtime_type.or(old.runtime_type),
                    runtime_path: new.runtime_path.or(old.runtime_path),
                    binary_name: new.binary_name.or(old.binary_name),
                };
                all.insert(name, merged);
            }
        }
        Section {
            default: later.default.or(self.default),
            disable_apparmor: later.disable_apparmor.or(self.disable_apparmor),
            ..self
        }
    }

    /// Migration fills only the settings that the new key lacks.
    fn or(self, old: Section) -> Section {
        Section {
            runtimes: self.runtimes.or(old.runtimes),
            default: self.default.or(old.default),
            disable_apparmor: self.disable_apparmor.or(old.disable_apparmor),
        }
    }
}
