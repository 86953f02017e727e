//! containerd: which config it reads, and what that comes to.

mod config;
mod layout;
mod unused;
mod version;

pub use version::ContainerdVersion;

use crate::command::Programs;
use crate::executables::{self, SearchPath};
use crate::root::{Root, parent};
use crate::{Problem, Runtime, Severity};

const RUNC_SHIM: &str = "containerd-shim-runc-v2";

/// `None` if the node shows no sign of containerd. `endpoint` is the socket that the kubelet uses.
pub(crate) fn read(
    root: &Root,
    programs: &Programs,
    endpoint: Option<&str>,
    stated: Option<ContainerdVersion>,
) -> Option<Runtime> {
    let layout = layout::find(root, programs, endpoint)?;
    let version = stated.or_else(|| version::installed(root, &layout));
    let mut runtime = Runtime {
        version: version.map(|version| version.to_string()),
        distribution: layout.distribution,
        config: layout.config.clone(),
        found_by: layout.found_by,
        ..Runtime::default()
    };
    let loaded = config::load(root, &layout, version);
    runtime.toolkit_env = layout.toolkit_env(loaded.as_ref().ok().and_then(|loaded| loaded.socket.as_deref()));
    let Ok(loaded) = loaded else { return Some(runtime) };
    runtime.unused = unused::find(root, &layout, &loaded);
    runtime.disable_apparmor = loaded.disable_apparmor;
    let binaries = layout.binaries();
    let beside: Vec<_> = binaries.iter().map(|binary| parent(binary)).collect();
    if let Some(path) = SearchPath::new(root, programs.search_path("containerd").as_deref(), &beside, &[RUNC_SHIM]) {
        for (handler, launcher) in &loaded.launchers {
            let missing = programs_of(launcher).find(|program| !path.has(program));
            runtime.missing_programs.extend(missing.map(|program| (handler.clone(), program)));
        }
        executables::report(root, &runtime.missing_programs, loaded.default.as_deref(), &layout.config);
    }
    runtime.imports = loaded.files.into_iter().skip(1).collect();
    (runtime.handlers, runtime.default) = (Some(loaded.handlers), loaded.default);
    for unused in &runtime.unused {
        let problem = Problem::new(Severity::Warning, runtime.explain(unused));
        root.report(problem.at(&unused.file, Some(unused.line)).help(runtime.remedy(unused)));
    }
    Some(runtime)
}

/// A handler's shim, and the OCI runtime that runc's shim calls. The type `io.containerd.kata.v2` means the program
/// `containerd-shim-kata-v2` (`resolveRuntimePath`, containerd's core/runtime/v2/shim_manager.go).
fn programs_of(launcher: &config::Launcher) -> impl Iterator<Item = String> {
    let kind = launcher.runtime_type.as_deref().unwrap_or("io.containerd.runc.v2");
    let by_type = match kind.rsplit('.').collect::<Vec<_>>()[..] {
        _ if kind.starts_with('/') => Some(kind.to_owned()),
        // `io.containerd.runtime.v1.linux` is built into 1.x.
        [version, name, ..] if version != "linux" => Some(format!("containerd-shim-{name}-{version}")),
        _ => None,
    };
    let runc = kind.starts_with("io.containerd.runc.").then(|| launcher.binary_name.clone().unwrap_or("runc".into()));
    launcher.runtime_path.clone().or(by_type).into_iter().chain(runc)
}
