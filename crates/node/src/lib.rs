//! What a node's container runtime, kubelet and AppArmor really offer. It reads files under one root and changes none.

mod apparmor;
mod command;
mod containerd;
mod crio;
mod executables;
mod facts;
mod host_paths;
mod kubelet;
mod root;
mod systemd;

use std::path::Path;

pub use containerd::ContainerdVersion;
pub use facts::{
    AppArmor, Distribution, Facts, FoundBy, Kubelet, PathType, Problem, Runtime, RuntimeName, Severity, Unused,
    UnusedBecause, Variable,
};

use command::Programs;
use root::Root;

/// Reads the node whose `/` is the folder `root`. `containerd` overrides the version that its files suggest.
/// `host_paths` are looked at besides the usual ones.
pub fn read(root: &Path, containerd: Option<ContainerdVersion>, host_paths: &[String]) -> Facts {
    let root = Root::new(root);
    let programs = Programs::new(&root);
    let kubelet = kubelet::Setup::find(&root, &programs);
    let runtime = runtime(&root, &programs, kubelet.runtime_endpoint().as_deref(), containerd);
    Facts {
        runtime,
        apparmor: apparmor::read(&root),
        kubelet: kubelet.facts(&root),
        host_paths: host_paths::read(&root, host_paths),
        problems: root.into_problems(),
    }
}

/// A node may have several runtimes installed. The kubelet's endpoint decides, then what runs, then what is there.
fn runtime(
    root: &Root,
    programs: &Programs,
    endpoint: Option<&str>,
    version: Option<ContainerdVersion>,
) -> Option<Runtime> {
    let from_containerd = || containerd::read(root, programs, endpoint, version);
    match endpoint {
        Some(socket) if socket.contains("crio") => Some(crio::read(root, programs)),
        Some(socket) if socket.contains("docker") => {
            root.report(Problem::new(Severity::Unknown, "the kubelet uses Docker, whose runtimes are not read"));
            None
        }
        None if programs.running("crio").next().is_some() => Some(crio::read(root, programs)),
        _ => from_containerd().or_else(|| crio::is_installed(root).then(|| crio::read(root, programs))).or_else(|| {
            let problem = Problem::new(Severity::Unknown, "neither containerd nor CRI-O was found");
            root.report(problem.help("Give --root the folder at which the node's / is mounted."));
            None
        }),
    }
}
