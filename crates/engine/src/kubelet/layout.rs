//! What a container's volumes put at a path, before any of its programs has run.

use podfate_data::pod::{self, Container};
use podfate_data::{Pointer, Value};
use podfate_node::{Facts, PathType};

use super::host_path;
use super::launch::{Launch, items, path_parts};
use super::written::{self, File};

pub(super) enum Entry {
    Folder,
    /// Anything that is no folder; with its details if the kubelet writes it.
    File(Option<File>),
    /// The way to it leads through a file.
    BelowFile,
    Absent,
    /// The image, the node or an earlier program decides.
    Unknown,
}

pub(super) struct Mount<'a> {
    index: usize,
    pub(super) fields: &'a Value,
    pub(super) volume: &'a Value,
    /// The volume's position in the pod.
    pub(super) volume_index: usize,
    pub(super) target: Vec<&'a str>,
}

impl Mount<'_> {
    pub(super) fn path(&self) -> &str {
        self.fields["mountPath"].str()
    }

    pub(super) fn is_whole(&self) -> bool {
        is_whole(self.fields)
    }

    pub(super) fn is_written(&self) -> bool {
        written::source(self.volume).is_some()
    }

    pub(super) fn is_read_only(&self) -> bool {
        self.is_written() || self.fields["readOnly"].is_true()
    }
}

fn is_whole(mount: &Value) -> bool {
    mount["subPath"].as_str().is_none_or(|path| path_parts(path).is_empty()) && mount["subPathExpr"].is_empty()
}

/// The mounts of one container.
pub(super) struct Layout<'a> {
    pub(super) container: Container<'a>,
    /// Each comes after those around it.
    pub(super) mounts: Vec<Mount<'a>>,
}

impl<'a> Layout<'a> {
    pub(super) fn of(spec: &'a Value, container: Container<'a>) -> Layout<'a> {
        let mut volumes: Vec<_> = items(spec, "volumes").map(|(index, it)| (it["name"].str(), index, it)).collect();
        volumes.sort_by_key(|(name, ..)| *name);
        let mount = |(index, fields): (usize, &'a Value)| {
            let found = volumes.binary_search_by_key(&fields["name"].str(), |(name, ..)| *name);
            let (_, volume_index, volume) = volumes[found.ok()?];
            Some(Mount { index, fields, volume, volume_index, target: path_parts(fields["mountPath"].str()) })
        };
        let mut mounts: Vec<_> = items(container.fields, "volumeMounts").filter_map(mount).collect();
        mounts.sort_by(|a, b| a.target.cmp(&b.target));
        Layout { container, mounts }
    }

    pub(super) fn place(&self, mount: &Mount, field: &str) -> Pointer {
        self.container.pointer().key("volumeMounts").index(mount.index).key(field)
    }

    /// The innermost mount at or around a path.
    pub(super) fn around(&self, path: &[&str]) -> Option<&Mount<'a>> {
        self.mounts.iter().rfind(|mount| path.starts_with(&mount.target))
    }

    pub(super) fn at(&self, launch: &Launch, facts: &Facts, path: &[&str]) -> Entry {
        match self.around(path) {
            _ if self.mounts.iter().any(|inner| inner.target.len() > path.len() && inner.target.starts_with(path)) => {
                Entry::Folder
            }
            Some(mount) => self.inside(launch, facts, mount, &path[mount.target.len()..]),
            None => Entry::Unknown,
        }
    }

    /// What one mount holds at `below`, whatever is mounted over it.
    pub(super) fn inside(&self, launch: &Launch, facts: &Facts, mount: &Mount, below: &[&str]) -> Entry {
        if !mount.fields["subPathExpr"].is_empty() {
            return Entry::Unknown;
        }
        let path = [&path_parts(mount.fields["subPath"].str()), below].concat();
        let entry = if mount.is_written() {
            in_written(launch, mount.volume, &path)
        } else if let Some(source) = mount.volume.get("hostPath") {
            match on_host(facts, source, &path) {
                Entry::Absent if may_be_made(launch, mount, &path) => Entry::Unknown,
                entry => entry,
            }
        } else if path.is_empty() {
            Entry::Folder
        } else if self.finds_empty(launch, mount) {
            Entry::Absent
        } else {
            Entry::Unknown
        };
        // The kubelet or the runtime makes a folder of what a mount names in vain.
        if below.is_empty() && matches!(entry, Entry::Absent) { Entry::Folder } else { entry }
    }

    /// Whether it is an emptyDir that nothing else can write to. The kubelet makes the folder that a subPath names.
    fn finds_empty(&self, launch: &Launch, mount: &Mount) -> bool {
        let all = || pod::containers(launch.spec()).flat_map(|container| container.fields["volumeMounts"].items());
        let leaves_it =
            |other: &Value| is_whole(other) && (other["readOnly"].is_true() || std::ptr::eq(other, mount.fields));
        mount.volume.has("emptyDir") && all().filter(|other| other["name"] == mount.fields["name"]).all(leaves_it)
    }
}

/// Whether another mount of the node's files is at, in or around `path` of this one's.
fn may_be_made(launch: &Launch, mount: &Mount, path: &[&str]) -> bool {
    let whole = [&path_parts(mount.volume["hostPath"]["path"].str()), path].concat();
    let overlaps = |volume: &&Value| {
        let own = volume.get("hostPath").map(|source| path_parts(source["path"].str()));
        own.is_some_and(|own| own.starts_with(&whole) || whole.starts_with(&own))
    };
    let all = || pod::containers(launch.spec()).flat_map(|container| container.fields["volumeMounts"].items());
    let is_used =
        |volume: &Value| all().any(|other| other["name"] == volume["name"] && !std::ptr::eq(other, mount.fields));
    launch.spec()["volumes"].items().iter().filter(overlaps).any(is_used)
}

fn in_written(launch: &Launch, volume: &Value, path: &[&str]) -> Entry {
    match path.first() {
        None => return Entry::Folder,
        // The kubelet's own `..data`.
        Some(name) if name.starts_with("..") => return Entry::Unknown,
        Some(_) => {}
    }
    let listing = written::listing(launch, volume);
    // Of two items with one path, the later is written.
    for file in listing.files.into_iter().rev() {
        let parts = path_parts(&file.path);
        match (parts.starts_with(path), path.starts_with(&parts)) {
            (true, true) => return Entry::File(Some(file)),
            (true, false) => return Entry::Folder,
            (false, true) => return Entry::BelowFile,
            (false, false) => {}
        }
    }
    if listing.is_complete { Entry::Absent } else { Entry::Unknown }
}

fn on_host(facts: &Facts, source: &Value, path: &[&str]) -> Entry {
    let whole = [&path_parts(source["path"].str()), path].concat();
    match (source["type"].str(), path.is_empty()) {
        ("Directory" | "DirectoryOrCreate", true) => Entry::Folder,
        ("" | "Directory" | "DirectoryOrCreate", _) => match host_path::found(facts, &whole) {
            None => Entry::Unknown,
            Some(PathType::Directory) => Entry::Folder,
            Some(PathType::Absent) if host_path::is_below_file(facts, &whole) => Entry::BelowFile,
            Some(PathType::Absent) => Entry::Absent,
            Some(_) => Entry::File(None),
        },
        (_, true) => Entry::File(None),
        (_, false) => Entry::BelowFile,
    }
}
