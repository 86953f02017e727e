//! containerd: which config it reads, and what that comes to.

mod config;
mod layout;
mod unused;
mod version;

pub use version::ContainerdVersion;

use crate::command::Programs;
use crate::root::Root;
use crate::{Problem, Runtime, Severity};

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
    runtime.imports = loaded.files.into_iter().skip(1).collect();
    (runtime.handlers, runtime.default) = (Some(loaded.handlers), loaded.default);
    for unused in &runtime.unused {
        let problem = Problem::new(Severity::Warning, runtime.explain(unused));
        root.report(problem.at(&unused.file, Some(unused.line)).help(runtime.remedy(unused)));
    }
    Some(runtime)
}
