//! Mounts that runc cannot make where the container wants them (libcontainer/rootfs_linux.go).

use std::collections::HashMap;

use podfate_data::pod::{self, Container};
use podfate_data::{Pointer, Value};
use podfate_finding::{Finding, Id};

use super::config::{CONFIG_MAP, SECRET};
use super::launch::{Launch, Need, Start, items, path_parts};
use super::node::Node;

/// What may be mounted over in `/proc`, for lxcfs and the like (`checkProcMount`).
const OPEN_IN_PROC: [&str; 11] = [
    "cpuinfo",
    "diskstats",
    "loadavg",
    "meminfo",
    "net/dev",
    "slabinfo",
    "stat",
    "swaps",
    "sys/crypto/fips_enabled",
    "sys/kernel/ns_last_pid",
    "uptime",
];
/// The kubelet writes these volumes, and always mounts them read-only.
const WRITTEN: [&str; 4] = ["configMap", "secret", "projected", "downwardAPI"];
/// The files that every container gets as mounts.
const BUILT_IN: [&str; 3] = ["/etc/hostname", "/etc/hosts", "/etc/resolv.conf"];

struct Mount<'a> {
    index: usize,
    fields: &'a Value,
    volume: &'a Value,
    target: Vec<&'a str>,
}

impl Mount<'_> {
    fn path(&self) -> &str {
        self.fields["mountPath"].str()
    }

    fn is_whole(&self) -> bool {
        path_parts(self.fields["subPath"].str()).is_empty() && self.fields["subPathExpr"].is_empty()
    }

    fn is_written(&self) -> bool {
        WRITTEN.iter().any(|kind| self.volume.has(kind))
    }
}

pub(super) fn check(launch: &mut Launch) {
    let spec = launch.spec();
    // Most pods mount only the service account's token.
    let is_token = |mount: &Value| mount["mountPath"] == "/var/run/secrets/kubernetes.io/serviceaccount";
    if pod::containers(spec).all(|container| container.fields["volumeMounts"].items().iter().all(is_token))
        || launch.has_own_kernel()
    {
        return;
    }
    let volumes: HashMap<_, _> = spec["volumes"].items().iter().map(|volume| (volume["name"].str(), volume)).collect();
    for container in pod::containers(spec) {
        let mount = |(index, fields): (usize, _)| {
            let fields: &Value = fields;
            Some(Mount {
                index,
                fields,
                volume: volumes.get(fields["name"].str())?,
                target: path_parts(fields["mountPath"].str()),
            })
        };
        let mut mounts: Vec<_> = items(container.fields, "volumeMounts").filter_map(mount).collect();
        mounts.sort_by(|a, b| a.target.cmp(&b.target));
        let mut around: Vec<&Mount> = Vec::new();
        for mount in &mounts {
            let place = || container.pointer().key("volumeMounts").index(mount.index).key("mountPath");
            while around.last().is_some_and(|outer| !mount.target.starts_with(&outer.target)) {
                around.pop();
            }
            if let Some(outer) = around.last().filter(|outer| outer.target != mount.target) {
                nested(launch, outer, mount, &place);
            }
            if mount.target.is_empty() {
                over_root(launch, mount, place());
            }
            in_proc(launch, mount, &place);
            over_built_in(launch, &container, mount, &mounts, &place);
            around.push(mount);
        }
    }
}

/// Recent versions of runc refuse this. Under others, a volume that holds a whole system can work.
fn over_root(launch: &mut Launch, mount: &Mount, place: Pointer) {
    let (words, help) = ("a volume is mounted on the top of the container's root", "Mount it in a folder.");
    if mount.is_written() || mount.volume.has("emptyDir") {
        launch.refuse(Id::MountFails, words, place, help);
    } else {
        let message = format!("{words}, which runc may refuse");
        launch.findings.push(Finding::warning(Id::MountFails, message).at(place, "").help(help));
    }
}

fn in_proc(launch: &mut Launch, mount: &Mount, place: &dyn Fn() -> Pointer) {
    let why = match mount.target[..] {
        ["proc"] if !mount.volume.has("hostPath") => "it is not of type proc",
        ["proc", _, ..] if !OPEN_IN_PROC.contains(&&*mount.target[1..].join("/")) => "it is inside /proc",
        _ => return,
    };
    // CRI-O may run crun, which has no such list.
    let ask = |node: &Node| match node.runs_crio() {
        true => Start::Unknown,
        false => Start::Fails(Id::MountFails, format!("{} cannot be mounted because {why}", mount.path())),
    };
    let help = "Mount it elsewhere, such as at /host/proc.";
    launch.require(Need::new("the runtime mounts in /proc", place()).settled_by(help), ask, |_, _| help.into());
}

fn nested(launch: &mut Launch, outer: &Mount, inner: &Mount, place: &dyn Fn() -> Pointer) {
    let (inside, around) = (inner.path(), outer.path());
    let below = &inner.target[outer.target.len()..];
    // The folder that the kubelet makes takes the place of a key, so a subPath to that very key finds a folder.
    let is_own_folder =
        inner.fields["name"] == outer.fields["name"] && path_parts(inner.fields["subPath"].str()) == below;
    let (words, help) = if is_file(launch, outer) {
        (format!("{inside} cannot be mounted inside the file {around}: not a directory"), "Mount them side by side.")
    } else if outer.is_written() && outer.is_whole() && is_file(launch, inner) && !is_own_folder {
        // `MakeNestedMountpoints`, pkg/volume/util/nested_volumes.go, makes a folder for each mount in such a volume.
        (
            format!("the file {inside} cannot be mounted inside the volume at {around}: not a directory"),
            "Join the files in one projected volume, or mount each of them by subPath.",
        )
    } else if stays_empty(launch, outer) {
        (
            format!("the mount point {inside} cannot be made in the volume at {around}: read-only file system"),
            "Drop readOnly from the outer mount, or mount them side by side.",
        )
    } else {
        return;
    };
    launch.refuse(Id::MountFails, &words, place(), help);
}

/// Whether it is an emptyDir that no container can write to.
fn stays_empty(launch: &Launch, mount: &Mount) -> bool {
    let all = pod::containers(launch.spec()).flat_map(|container| container.fields["volumeMounts"].items());
    let mut uses = all.filter(|other| other["name"] == mount.fields["name"]);
    // The kubelet makes the folder that a subPath names.
    mount.volume.has("emptyDir")
        && uses
            .all(|other| other["readOnly"].is_true() && other["subPath"].is_empty() && other["subPathExpr"].is_empty())
}

/// The runtime mounts some files of its own, and cannot make their mount points in a read-only volume.
fn over_built_in(
    launch: &mut Launch,
    container: &Container,
    mount: &Mount,
    all: &[Mount],
    place: &dyn Fn() -> Pointer,
) {
    if !mount.is_written() || !mount.is_whole() {
        return;
    }
    if matches!(mount.target[..], ["run"] | ["run", "secrets"])
        && all.iter().any(|other| other.target.starts_with(&["var", "run", "secrets"]))
    {
        let message = format!(
            "in most images /var/run is a link to /run, and then the token cannot be mounted inside the read-only {}",
            mount.path()
        );
        let help = "Mount the volume in a folder of its own below /run/secrets, or at /var/run/secrets.";
        launch.findings.push(Finding::warning(Id::MountFails, message).at(place(), "").help(help));
    }
    for file in BUILT_IN.into_iter().chain(container.fields["terminationMessagePath"].as_str()) {
        if !mount.target.last().is_none_or(|name| file.contains(name)) {
            continue;
        }
        let parts = path_parts(file);
        let Some(below) = parts.strip_prefix(&mount.target[..]).filter(|below| !below.is_empty()) else { continue };
        let is_covered =
            all.iter().any(|other| other.target.len() > mount.target.len() && parts.starts_with(&other.target));
        if !is_covered && holds(launch, mount.volume, below) == Some(false) {
            let words = format!("{file} cannot be mounted in the volume at {}: read-only file system", mount.path());
            launch.refuse(Id::MountFails, &words, place(), "Mount the volume deeper, or each of its files by subPath.");
            return;
        }
    }
}

/// A subPath that names nothing becomes a folder. An object that was not given is taken to have the key.
fn is_file(launch: &Launch, mount: &Mount) -> bool {
    let sub_path = path_parts(mount.fields["subPath"].str());
    match mount.volume["hostPath"]["type"].str() {
        "File" | "FileOrCreate" | "Socket" | "CharDevice" | "BlockDevice" => true,
        _ => mount.is_written() && !sub_path.is_empty() && holds(launch, mount.volume, &sub_path) != Some(false),
    }
}

/// Whether a volume that the kubelet writes has a file at `path`; `None` if that rests on an object that was not given.
fn holds(launch: &Launch, volume: &Value, path: &[&str]) -> Option<bool> {
    let holders = std::iter::once(volume).chain(volume["projected"]["sources"].items());
    let mut answer = Some(false);
    for (kind, source) in holders.flat_map(Value::entries) {
        let is_at_path = |item: &Value| path_parts(item["path"].str()) == path;
        let has = match (kind.as_str(), path) {
            ("configMap" | "secret", [key]) if source["items"].is_empty() => {
                let kind = if kind == "secret" { SECRET } else { CONFIG_MAP };
                let name = source["secretName"].as_str().unwrap_or(source["name"].str());
                match launch.site.cluster.get(&kind, launch.pod.namespace(), name).present() {
                    Some(object) => Some(object["data"].has(key) || object["binaryData"].has(key)),
                    None => source["optional"].is_true().then_some(false),
                }
            }
            _ => Some(is_at_path(source) || source["items"].items().iter().any(is_at_path)),
        };
        match has {
            Some(true) => return has,
            Some(false) => {}
            None => answer = None,
        }
    }
    answer
}
