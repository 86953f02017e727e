//! Paths of the node: a hostPath and its `type` (`checkType`, pkg/volume/hostpath/host_path.go), and a local volume.

use podfate_data::{Pointer, Value};
use podfate_finding::Id;
use podfate_node::{Facts, PathType};

use super::launch::{Launch, Need, Start, is_relative, path_parts, used_volumes};
use super::node::Node;

/// No path of 4096 bytes, the `PATH_MAX` of Linux, has more parts.
const MAX_DEPTH: usize = 2048;
const HELP: &str = "Correct the path or the type, or keep the pod on nodes that have it.";

fn need(statement: String, path: &str, place: Pointer) -> Need {
    Need::new(statement, place)
        .settled_by(format!("Pass --node-facts with the output of podfate node --host-path {path}."))
}

pub(super) fn check(launch: &mut Launch, source: &Value, place: Pointer) {
    let (written, path) = (source["type"].str(), source["path"].str());
    let (wanted, creates) = match written {
        // With no type nothing is checked, and the runtime makes a folder where nothing is.
        "" => (None, true),
        "Directory" | "DirectoryOrCreate" => (Some(PathType::Directory), written != "Directory"),
        "File" | "FileOrCreate" => (Some(PathType::File), written != "File"),
        "Socket" => (Some(PathType::Socket), false),
        "CharDevice" => (Some(PathType::CharDevice), false),
        _ => (Some(PathType::BlockDevice), false),
    };
    let parts = path_parts(path);
    if is_relative(path) {
        let words = format!("the hostPath {path} is relative, and runc finds no such file or directory");
        launch.refuse_unless_crio(Id::MountFails, &words, place, "Begin it with a slash.");
        return;
    }
    // A user namespace needs idmapped mounts, which these file systems lack (`FS_ALLOW_IDMAP`, Linux's include/linux/fs.h).
    if launch.spec()["hostUsers"].is_false() && matches!(parts[..], ["proc" | "sys", ..]) && !launch.has_own_kernel() {
        let words = format!("failed to set MOUNT_ATTR_IDMAP on {path}, which hostUsers: false needs");
        launch.refuse(Id::MountFails, &words, place, "Drop the volume, or hostUsers.");
        return;
    }
    // Only the kernel makes what is in these, but for the file systems that are mounted below /sys.
    let is_kernels = matches!(parts[..], ["proc" | "sys", _, ..]) && !matches!(parts[..], ["sys", "fs" | "kernel", ..]);
    let makes_any = creates && wanted != Some(PathType::File) && !is_kernels;
    if makes_any && launch.site.facts.is_empty() {
        return;
    }
    let folder = &parts[..parts.len().saturating_sub(1)];
    // The kubelet tries again, so another of the pod's volumes may make what this one needs.
    let is_made = used_volumes(launch.spec()).map(|(_, volume)| &volume["hostPath"]).any(|other| {
        let made = path_parts(other["path"].str());
        match (other["type"].str(), written) {
            ("DirectoryOrCreate", "Directory") => made.starts_with(&parts),
            ("DirectoryOrCreate", "FileOrCreate") => made.starts_with(folder),
            ("FileOrCreate", "File") => made == parts,
            _ => false,
        }
    });
    let fails = |why: &str| Start::Fails(Id::MountFails, format!("the hostPath {path} {why}"));
    let ask = |node: &Node| match found(node.facts, &parts) {
        None if makes_any => Start::Works,
        None => Start::Unknown,
        Some(PathType::Absent) if is_below_file(node.facts, &parts) => fails("lies below a file: not a directory"),
        Some(PathType::Absent) if is_kernels => fails("does not exist, and only the kernel could make it"),
        Some(PathType::Absent) if is_made || makes_any => Start::Works,
        Some(PathType::Absent) if !creates => fails("does not exist: hostPath type check failed"),
        Some(PathType::Absent) => match found(node.facts, folder) {
            Some(PathType::Directory) => Start::Works,
            Some(_) => fails("cannot be made, since its folder does not exist"),
            None => Start::Unknown,
        },
        Some(actual) if wanted.is_none_or(|wanted| wanted == actual) => Start::Works,
        Some(actual) => fails(&format!("is a {actual:?}, and its type is {written}: hostPath type check failed")),
    };
    let statement =
        if written.is_empty() { format!("{path} exists") } else { format!("{path} suits the type {written}") };
    launch.require_fact(need(statement, path, place), ask, HELP);
}

/// The kubelet does not make a local volume's path (`NewMounter`, pkg/volume/local/local.go).
pub(super) fn local(launch: &mut Launch, path: &str, place: Pointer) {
    let ask = |node: &Node| match found(node.facts, &path_parts(path)) {
        Some(PathType::Absent) => {
            Start::Fails(Id::MountFails, format!("the local volume's path {path} does not exist"))
        }
        Some(_) => Start::Works,
        None => Start::Unknown,
    };
    launch.require_fact(need(format!("{path} exists"), path, place), ask, "Make the folder, or mount its disk there.");
}

/// What is at a path, if the facts tell.
pub(super) fn found(facts: &Facts, parts: &[&str]) -> Option<PathType> {
    let is_cut_off = || above(facts, parts).any(|above| above != PathType::Directory);
    listed(facts, parts).or_else(|| is_cut_off().then_some(PathType::Absent))
}

pub(super) fn is_below_file(facts: &Facts, parts: &[&str]) -> bool {
    above(facts, parts).any(|above| !matches!(above, PathType::Directory | PathType::Absent))
}

fn above(facts: &Facts, parts: &[&str]) -> impl Iterator<Item = PathType> {
    let lengths = if facts.host_paths.is_empty() { 0..0 } else { 0..parts.len().min(MAX_DEPTH) };
    lengths.filter_map(move |length| listed(facts, &parts[..length]))
}

fn listed(facts: &Facts, parts: &[&str]) -> Option<PathType> {
    facts.host_paths.get(&format!("/{}", parts.join("/"))).copied()
}
