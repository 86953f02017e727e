//! CRI-O reads one file, then every file of a folder.

use std::collections::BTreeSet;

use crate::command::{Command, Programs};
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
    let _ = add_handlers(root, &command, &mut runtime);
    runtime
}

fn add_handlers(root: &Root, command: &Command, runtime: &mut Runtime) -> Result<(), Reported> {
    runtime.imports = root.files_below(&command.flag(&["config-dir", "d"]).unwrap_or(DROP_INS.into()))?;
    let (mut handlers, mut default) = (BTreeSet::new(), None);
    for file in std::iter::once(&runtime.config).chain(&runtime.imports) {
        let config = root.toml(file)?;
        let Some(section) = config.as_ref().and_then(|config| config.get("crio")?.get("runtime")) else { continue };
        let declared = section.get("runtimes").and_then(toml::Value::as_table);
        handlers.extend(declared.into_iter().flat_map(|table| table.keys().cloned()));
        let chosen = section.get("default_runtime").and_then(toml::Value::as_str).filter(|name| !name.is_empty());
        default = chosen.map(String::from).or(default);
    }
    let default = command.flag(&["default-runtime"]).or(default).unwrap_or_else(|| built_in(root, runtime).into());
    handlers.insert(default.clone());
    (runtime.handlers, runtime.default) = (Some(handlers.into_iter().collect()), Some(default));
    Ok(())
}

fn built_in(root: &Root, runtime: &Runtime) -> &'static str {
    let minor = runtime.version.as_ref().and_then(|version| version.split('.').nth(1)?.parse::<u32>().ok());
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
