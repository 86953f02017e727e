//! CRI-O reads one file, then every file of a folder.

use std::collections::BTreeMap;

use crate::command::{Command, Programs};
use crate::executables::{self, SearchPath};
use crate::root::{Reported, Root};
use crate::{FoundBy, Problem, Runtime, RuntimeName, Severity};

const CONFIG: &str = "/etc/crio/crio.conf";
const DROP_INS: &str = "/etc/crio/crio.conf.d";
/// From this minor version on, the built-in handler is crun rather than runc.
const CRUN_SINCE: u32 = 31;

pub(crate) fn is_installed(root: &Root) -> bool {
    root.exists(CONFIG) || root.exists(DROP_INS)
}

pub(crate) fn read(root: &Root, programs: &Programs) -> Runtime {
    let (command, found_by) = programs.find("crio", &["crio"]).unwrap_or((Command::default(), FoundBy::Layout));
    let mut runtime = Runtime {
        name: RuntimeName::CriO,
        version: package_version(root),
        config: command.flag(&["config", "c"]).unwrap_or(CONFIG.into()),
        found_by,
        ..Runtime::default()
    };
    // A file that cannot be used has been reported, and leaves the handlers unknown.
    let _ = add_handlers(root, programs, &command, &mut runtime);
    runtime
}

/// CRI-O does not start with a default that no table declares (`ValidateDefaultRuntime`, pkg/config/config.go). It drops
/// any other handler whose program is missing (`ValidateRuntimes`).
fn add_handlers(root: &Root, programs: &Programs, command: &Command, runtime: &mut Runtime) -> Result<(), Reported> {
    runtime.imports = root.files_below(&command.flag(&["config-dir", "d"]).unwrap_or(DROP_INS.into()))?;
    let (mut handlers, mut default) = (BTreeMap::new(), None);
    for file in std::iter::once(&runtime.config).chain(&runtime.imports) {
        let config = root.toml(file)?;
        let Some(section) = config.as_ref().and_then(|config| config.get("crio")?.get("runtime")) else { continue };
        let declared = section.get("runtimes").and_then(toml::Value::as_table);
        for (name, table) in declared.into_iter().flatten() {
            let inherits = table.get("inherit_default_runtime").and_then(toml::Value::as_bool) == Some(true);
            let path = table.get("runtime_path").and_then(toml::Value::as_str).filter(|path| !path.is_empty());
            handlers.insert(name.clone(), (!inherits).then(|| path.unwrap_or(name).to_owned()));
        }
        let chosen = section.get("default_runtime").and_then(toml::Value::as_str).filter(|name| !name.is_empty());
        default = chosen.map(String::from).or(default);
    }
    // Each is `name:path:root:type`, and more.
    for mut fields in command.values(&["runtimes"]).flat_map(|list| list.split(',')).map(|one| one.split(':')) {
        handlers.extend(fields.next().map(|name| (name.to_owned(), fields.next().map(String::from))));
    }
    let chosen = command.flag(&["default-runtime"]).or(default);
    let built_in = built_in(root, runtime, chosen.as_deref());
    let default = chosen.unwrap_or(built_in.into());
    let is_implied = !handlers.contains_key(built_in) && default != built_in;
    handlers.entry(built_in.into()).or_insert(Some(built_in.into()));
    if !handlers.contains_key(&default) {
        let message = format!("the default runtime {default:?} is not declared, so CRI-O does not start");
        let help = format!("Add the table [crio.runtime.runtimes.{default}].");
        root.report(Problem::new(Severity::Error, message).at(&runtime.config, None).help(help));
    }
    let landmarks = ["crio", "conmon", "crun", "runc"];
    if let Some(path) = SearchPath::new(root, programs.search_path("crio").as_deref(), &[], &landmarks) {
        let missing = handlers.iter().filter_map(|(name, program)| Some((name.clone(), program.clone()?)));
        runtime.missing_programs = missing.filter(|(_, program)| !path.has(program)).collect();
        handlers.retain(|name, _| !runtime.missing_programs.contains_key(name));
        runtime.missing_programs.retain(|name, _| !(is_implied && name == built_in));
        executables::report(root, &runtime.missing_programs, Some(&default), &runtime.config);
    }
    (runtime.handlers, runtime.default) = (Some(handlers.into_keys().collect()), Some(default));
    Ok(())
}

fn built_in(root: &Root, runtime: &Runtime, default: Option<&str>) -> &'static str {
    let minor = runtime.version.as_ref().and_then(|version| version.split('.').nth(1)?.parse::<u32>().ok());
    if minor.is_none() && default == Some("runc") {
        return "runc";
    }
    if minor.is_none() {
        let message = format!("CRI-O is taken to be 1.{CRUN_SINCE} or newer; before that its default was runc");
        root.report(Problem::new(Severity::Note, message));
    }
    if minor.is_some_and(|minor| minor < CRUN_SINCE) { "runc" } else { "crun" }
}

/// CRI-O leaves its version in a file, to notice upgrades.
fn package_version(root: &Root) -> Option<String> {
    let files = ["/run/crio/version", "/var/lib/crio/version"];
    let text = files.iter().find_map(|file| root.bytes(file, 100).ok())?;
    Some(String::from_utf8_lossy(&text).trim().trim_matches('"').split('+').next()?.to_owned())
}
