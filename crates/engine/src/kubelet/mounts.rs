//! Mounts that runc cannot make where the container wants them (libcontainer/rootfs_linux.go).

use podfate_data::{Pointer, Value, pod};
use podfate_finding::{Finding, Id};
use podfate_node::Facts;

use super::launch::{Launch, MAX_FILE_NAME, Need, Start, path_parts};
use super::layout::{Entry, Layout, Mount};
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
/// The top of sysfs, in which no mount point can be made.
const IN_SYS: [&str; 11] =
    ["block", "bus", "class", "dev", "devices", "firmware", "fs", "hypervisor", "kernel", "module", "power"];
const DEFAULT_LOG: &str = "/dev/termination-log";
/// The files that every container gets as mounts.
const BUILT_IN: [&str; 3] = ["/etc/hostname", "/etc/hosts", "/etc/resolv.conf"];

pub(super) fn check(launch: &mut Launch) {
    let spec = launch.spec();
    for container in pod::containers(spec).filter(|container| !is_plain(container.fields)) {
        if launch.has_own_kernel() {
            return;
        }
        let layout = Layout::of(spec, container);
        let mut around: Vec<&Mount> = Vec::new();
        for mount in &layout.mounts {
            let place = || layout.place(mount, "mountPath");
            while around.last().is_some_and(|outer| !mount.target.starts_with(&outer.target)) {
                around.pop();
            }
            match around.last() {
                Some(outer) if outer.target != mount.target => nested(launch, &layout, outer, mount),
                Some(_) => {}
                None => in_kernels(launch, &mount.target, mount.volume, &place),
            }
            if mount.target.is_empty() {
                over_root(launch, mount, place());
            }
            names(launch, &layout, mount);
            over_built_in(launch, &layout, mount);
            around.push(mount);
        }
        termination_log(launch, &layout);
    }
}

/// Whether a container has only a few whole volumes, side by side in ordinary folders, as most have.
fn is_plain(container: &Value) -> bool {
    let mut paths = [""; 8];
    let mounts = container["volumeMounts"].items();
    let holds = |outer: &str, inner: &str| inner.as_bytes().get(outer.len()) == Some(&b'/') && inner.starts_with(outer);
    container["terminationMessagePath"] == DEFAULT_LOG
        && mounts.len() <= paths.len()
        && mounts.iter().enumerate().all(|(index, mount)| {
            let path = mount["mountPath"].str();
            paths[index] = path;
            is_ordinary(path)
                && !mount.has("subPath")
                && !mount.has("subPathExpr")
                && !paths[..index].iter().any(|other| holds(other, path) || holds(path, other))
        })
}

/// Whether `path` is clean, and away from what the kernel and the runtime mount.
fn is_ordinary(path: &str) -> bool {
    let Some(below) = path.as_bytes().strip_prefix(b"/") else { return false };
    let mut parts = below.split(|byte| *byte == b'/');
    !matches!(parts.clone().next(), Some(b"dev" | b"proc" | b"run" | b"sys"))
        && path != "/etc"
        && path.len() <= MAX_FILE_NAME
        && parts.all(|part| !matches!(part, b"" | b"." | b".."))
}

/// Refuses the pod for an objection that holds on any node, or else asks the nodes if a hostPath is concerned.
fn judge(
    launch: &mut Launch,
    mounts: &[&Mount],
    place: Pointer,
    objection: impl Fn(&Launch, &Facts) -> Option<(String, &'static str)>,
) {
    if let Some((words, help)) = objection(launch, &Facts::default()) {
        launch.refuse(Id::MountFails, &words, place, help);
    } else if !launch.site.facts.is_empty() && mounts.iter().any(|mount| mount.volume.has("hostPath")) {
        let seen = Launch::new(launch.site, launch.pod, launch.names);
        let ask = |node: &Node| {
            objection(&seen, node.facts).map_or(Start::Works, |(words, _)| Start::Fails(Id::MountFails, words))
        };
        let help = |_, node: &Node| objection(&seen, node.facts).map_or("", |(_, help)| help).into();
        launch.require(Need::new("its files suit the mount", place), ask, help);
    }
}

fn names(launch: &mut Launch, layout: &Layout, mount: &Mount) {
    for field in ["mountPath", "subPath"] {
        let path = mount.fields[field].str();
        if path.len() > MAX_FILE_NAME && path.split('/').any(|name| name.len() > MAX_FILE_NAME) {
            let help = format!("Keep each part of it within {MAX_FILE_NAME} bytes.");
            launch.refuse(
                Id::MountFails,
                &format!("a {field} fails: file name too long"),
                layout.place(mount, field),
                &help,
            );
        }
    }
    if !mount.is_whole() {
        judge(launch, &[mount], layout.place(mount, "subPath"), |launch, facts| {
            let words = || format!("the subPath {} lies below a file: not a directory", mount.fields["subPath"].str());
            let is_below_file = matches!(layout.inside(launch, facts, mount, &[]), Entry::BelowFile);
            is_below_file.then(|| (words(), "Name the file itself, or drop the subPath."))
        });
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

/// A mount point in the container's own `/proc` or `/sys`.
fn in_kernels(launch: &mut Launch, target: &[&str], volume: &Value, place: &dyn Fn() -> Pointer) {
    let is_proc = volume.get("hostPath").is_some_and(|source| path_parts(source["path"].str()).last() == Some(&"proc"));
    let why = match target {
        ["proc"] if !is_proc => "it is not of type proc",
        ["proc", _, ..] if !OPEN_IN_PROC.contains(&&*target[1..].join("/")) => "it is inside /proc",
        ["sys", top, ..] if !IN_SYS.contains(top) => {
            let words = format!("the mount point /sys/{top} cannot be made, since only the kernel writes there");
            launch.refuse(Id::MountFails, &words, place(), "Mount it elsewhere.");
            return;
        }
        _ => return,
    };
    let words = format!("/{} cannot be mounted because {why}", target.join("/"));
    launch.refuse_unless_crio(Id::MountFails, &words, place(), "Mount it elsewhere, such as at /host/proc.");
}

fn nested(launch: &mut Launch, layout: &Layout, outer: &Mount, inner: &Mount) {
    let (inside, around) = (inner.path(), outer.path());
    let below = &inner.target[outer.target.len()..];
    // `MakeNestedMountpoints`, pkg/volume/util/nested_volumes.go, makes a folder for each mount in a volume that the
    // kubelet writes. That takes the place of a key, so a subPath to that very key finds a folder.
    let gets_folder = outer.is_written() && outer.is_whole();
    let is_own_folder =
        inner.fields["name"] == outer.fields["name"] && path_parts(inner.fields["subPath"].str()) == below;
    judge(launch, &[outer, inner], layout.place(inner, "mountPath"), |launch, facts| {
        let point = if gets_folder { Entry::Folder } else { layout.inside(launch, facts, outer, below) };
        match (point, mounted(launch, layout, facts, inner)) {
            _ if matches!(mounted(launch, layout, facts, outer), Entry::File(_)) => Some((
                format!("{inside} cannot be mounted inside the file {around}: not a directory"),
                "Mount them side by side.",
            )),
            (Entry::Folder, Entry::File(_)) if !(gets_folder && is_own_folder) => Some((
                format!("the file {inside} cannot be mounted inside the volume at {around}: not a directory"),
                "Join the files in one projected volume, or mount each of them by subPath.",
            )),
            (Entry::File(_), Entry::Folder) | (Entry::BelowFile, _) => Some((
                format!("{inside} cannot be mounted on a file of the volume at {around}: not a directory"),
                "Mount them side by side.",
            )),
            (Entry::Absent, _) if outer.is_read_only() && !outer.is_written() => Some((
                format!("the mount point {inside} cannot be made in the volume at {around}: read-only file system"),
                "Drop readOnly from the outer mount, or mount them side by side.",
            )),
            _ => None,
        }
    });
}

/// What a mount brings. A ConfigMap or Secret that was not given is taken to have the key that a subPath names.
fn mounted(launch: &Launch, layout: &Layout, facts: &Facts, mount: &Mount) -> Entry {
    let names_key = || {
        mount.is_written() && matches!(path_parts(mount.fields["subPath"].str())[..], [key] if !key.starts_with(".."))
    };
    match layout.inside(launch, facts, mount, &[]) {
        Entry::Unknown if names_key() => Entry::File(None),
        entry => entry,
    }
}

/// The kubelet mounts a file at `terminationMessagePath` (`makeMounts`, pkg/kubelet/kuberuntime/kuberuntime_container.go).
fn termination_log(launch: &mut Launch, layout: &Layout) {
    let path = layout.container.fields["terminationMessagePath"].str();
    let (parts, place) = (path_parts(path), || layout.container.pointer().key("terminationMessagePath"));
    let Some(mount) = layout.around(&parts) else { return in_kernels(launch, &parts, &Value::default(), &place) };
    let blamed = if path == DEFAULT_LOG { layout.place(mount, "mountPath") } else { place() };
    judge(launch, &[mount], blamed, |launch, facts| {
        let why = match layout.at(launch, facts, &parts) {
            Entry::Folder | Entry::BelowFile => "not a directory",
            Entry::Absent if mount.is_read_only() => "read-only file system",
            _ => return None,
        };
        let words = format!("{path} cannot be mounted in the volume at {}: {why}", mount.path());
        Some((words, "Set terminationMessagePath to a file outside the volume."))
    });
}

/// The runtime mounts some files of its own, and cannot make their mount points in a read-only volume.
fn over_built_in(launch: &mut Launch, layout: &Layout, mount: &Mount) {
    if !matches!(mount.target[..], ["dev" | "run", ..] | ["etc"]) {
        return;
    }
    let place = || layout.place(mount, "mountPath");
    // runc makes no devices in a `/dev` that is a volume, and masks paths with `/dev/null` (`needsSetupDev`, `maskPaths`).
    let context = &layout.container.fields["securityContext"];
    let masks = !context["privileged"].is_true() && context["procMount"] != "Unmasked";
    if (mount.target == ["dev"] && masks || mount.target == ["dev", "null"])
        && matches!(layout.at(launch, &Facts::default(), &["dev", "null"]), Entry::Absent | Entry::Folder)
    {
        let words = format!("the volume at {} leaves the container no /dev/null", mount.path());
        launch.refuse(Id::MountFails, &words, place(), "Mount it deeper, such as at /dev/shm.");
    }
    if !mount.is_written() || !mount.is_whole() {
        return;
    }
    if matches!(mount.target[..], ["run"] | ["run", "secrets"])
        && layout.mounts.iter().any(|other| other.target.starts_with(&["var", "run", "secrets"]))
    {
        let message = format!(
            "in most images /var/run is a link to /run, and then the token cannot be mounted inside the read-only {}",
            mount.path()
        );
        let help = "Mount the volume in a folder of its own below /run/secrets, or at /var/run/secrets.";
        launch.findings.push(Finding::warning(Id::MountFails, message).at(place(), "").help(help));
    }
    if mount.target != ["etc"] {
        return;
    }
    let lacks = |file: &&str| matches!(layout.at(launch, &Facts::default(), &path_parts(file)), Entry::Absent);
    if let Some(file) = BUILT_IN.into_iter().find(lacks) {
        let words = format!("{file} cannot be mounted in the volume at {}: read-only file system", mount.path());
        launch.refuse(Id::MountFails, &words, place(), "Mount the volume deeper, or each of its files by subPath.");
    }
}
