//! Volumes that the API server accepts and the kubelet cannot set up.

use std::collections::BTreeSet;

use podfate_data::go::Quoted;
use podfate_data::{GroupKind, Pointer, Quantity, Selector, Value, pod};
use podfate_finding::{Id, Remedy};

use super::launch::{Launch, Need, Start, items, used_volumes};
use super::node::Node;
use super::{csi, features, host_path, image, written};

const VOLUME: GroupKind = GroupKind::new("", "PersistentVolume");
const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");

/// Volume types that the API keeps, each with the minor version from which the kubelet has no plugin for it
/// (`VolumeSource`, k8s.io/api/core/v1/types.go).
const REMOVED: [(&str, u32); 8] = [
    ("photonPersistentDisk", 16),
    ("scaleIO", 22),
    ("flocker", 25),
    ("quobyte", 25),
    ("storageos", 25),
    ("glusterfs", 26),
    ("cephfs", 31),
    ("rbd", 31),
];

pub(super) fn check(launch: &mut Launch) {
    for (index, volume) in used_volumes(launch.spec()) {
        for (kind, source) in volume.entries() {
            let path = || Pointer::new("/spec/volumes").index(index).key(kind);
            match kind.as_str() {
                "name" => {}
                "projected" if pod::is_token_source(source) => {}
                "emptyDir" => medium(launch, source["medium"].str(), || path().key("medium")),
                "hostPath" => host_path::check(launch, source, path().key("path")),
                "csi" => csi::inline(launch, source["driver"].str(), path().key("driver")),
                "gitRepo" => git_repo(launch, path()),
                "image" => {
                    image::parse(launch, source["reference"].str(), || path().key("reference"));
                    features::image_volume(launch, path());
                }
                "ephemeral" => claim(launch, volume, &source["volumeClaimTemplate"]["spec"], path()),
                "persistentVolumeClaim" => {
                    let found = launch.site.cluster.get(&CLAIM, launch.pod.namespace(), source["claimName"].str());
                    found.present().into_iter().for_each(|found| claim(launch, volume, &found["spec"], path()));
                }
                "configMap" | "secret" | "downwardAPI" | "projected" => written::check(launch, volume, &path),
                "flexVolume" => {
                    let statement = format!("it has the FlexVolume driver {}", source["driver"].str());
                    let need = Need::new(statement, path()).settled_by("Look in the kubelet's volumePluginDir.");
                    launch.require(need, |_| Start::Unknown, |_, _| String::new());
                }
                _ => removed(launch, kind, path()),
            }
        }
    }
}

/// `SetUpAt` and `getPageSizeMountOption`, pkg/volume/emptydir/empty_dir.go.
fn medium(launch: &mut Launch, medium: &str, path: impl FnOnce() -> Pointer) {
    if matches!(medium, "" | "Memory") {
        return;
    }
    let size = medium.strip_prefix("HugePages-");
    if size.is_none() && medium != "HugePages" {
        let meant = ["Memory", "HugePages"].into_iter().find(|known| known.eq_ignore_ascii_case(medium));
        let help = "Write Memory or HugePages, or leave it out for the node's disk.";
        launch.refuse(Id::MountFails, &format!("unknown storage medium {}", Quoted(medium)), path(), help).remedy =
            meant.map(|meant| Remedy::Set(meant.into()));
        return;
    }
    let bytes = |size: &str| Quantity::of(&size.into()).map(Quantity::units);
    let holders = pod::containers(launch.spec()).map(|container| container.fields).chain([launch.spec()]);
    let requests = holders.flat_map(|holder| holder["resources"]["requests"].entries());
    let requested: BTreeSet<_> = requests.filter_map(|(name, _)| bytes(name.strip_prefix("hugepages-")?)).collect();
    let why = match size {
        _ if requested.is_empty() => "hugePages storage requested, but there is no resource request for huge pages",
        None if requested.len() > 1 => "can't be used if container requests multiple huge page sizes",
        Some(size) if !bytes(size).is_some_and(|size| requested.contains(&size)) => {
            "no container requests huge pages of that size"
        }
        _ => return,
    };
    let help = "Request huge pages of one size, such as hugepages-2Mi, and name that size: HugePages-2Mi.";
    launch.refuse(Id::MountFails, &format!("medium {medium}: {why}"), path(), help);
}

/// The gate `GitRepoVolumeDriver` is off from 1.33 (pkg/features/kube_features.go).
fn git_repo(launch: &mut Launch, path: Pointer) {
    let ask = |node: &Node| match node
        .facts
        .kubelet
        .feature_gates
        .get("GitRepoVolumeDriver")
        .copied()
        .unwrap_or(node.minor() < 33)
    {
        true => Start::Unknown,
        false => Start::Fails(Id::MountFails, "the gitRepo volume plugin has been disabled".into()),
    };
    let help = "Clone the repository into an emptyDir, in an init container.";
    launch.require(Need::new("it has git, for a gitRepo volume", path).settled_by(help), ask, |_, _| help.into());
}

fn removed(launch: &mut Launch, kind: &str, path: Pointer) {
    let Some((_, since)) = REMOVED.iter().find(|(name, _)| *name == kind) else { return };
    let ask = |node: &Node| match node.minor() >= *since {
        true => {
            Start::Fails(Id::MountFails, format!("no volume plugin matched, since 1.{since} removed that of {kind}"))
        }
        false => Start::Works,
    };
    launch.require(Need::new(format!("the kubelet has {kind}"), path), ask, |_, _| {
        "Use the storage's CSI driver.".into()
    });
}

/// A claim's `volumeMode` decides how a container must use it (`createVolumeSpec`,
/// pkg/kubelet/volumemanager/populator/desired_state_of_world_populator.go).
fn claim(launch: &mut Launch, volume: &Value, claim: &Value, path: Pointer) {
    let (mode, wrong, right) = match claim["volumeMode"].str() {
        "Block" => ("Block", "volumeMounts", "volumeDevices"),
        _ => ("Filesystem", "volumeDevices", "volumeMounts"),
    };
    for container in pod::containers(launch.spec()) {
        for (index, _) in items(container.fields, wrong).filter(|(_, used)| used["name"] == volume["name"]) {
            let words = format!("volume {} has volumeMode {mode}, but is specified in {wrong}", volume["name"].str());
            let help = format!("List it in {right}, or use a claim of the other mode.");
            launch.refuse(Id::MountFails, &words, container.pointer().key(wrong).index(index), &help);
        }
    }
    let bound = launch.site.cluster.get(&VOLUME, "", claim["volumeName"].str()).present().unwrap_or_default();
    if !launch.spec()["nodeName"].is_empty() && bound["spec"]["nodeAffinity"].has("required") {
        node_affinity(launch, &bound, path.clone());
    }
    match (bound["spec"].get("hostPath"), bound["spec"].get("local")) {
        (Some(source), _) => host_path::check(launch, source, path),
        (_, Some(source)) => host_path::local(launch, source["path"].str(), path),
        _ => csi::claimed(launch, claim, &bound, path),
    }
}

/// With no scheduler to do so, the kubelet compares a volume's affinity with its Node's labels (`CheckNodeAffinity`,
/// k8s.io/component-helpers/storage/volume/helpers.go).
fn node_affinity(launch: &mut Launch, volume: &Value, path: Pointer) {
    let terms = volume["spec"]["nodeAffinity"]["required"]["nodeSelectorTerms"].items();
    let ask = |node: &Node| {
        let holds = |term: &Value| Selector::from_value(term).is_ok_and(|term| term.matches(node.object.labels()));
        match terms.iter().any(holds) {
            _ if node.object.is_null() => Start::Unknown,
            true => Start::Works,
            false => {
                Start::Fails(Id::MountFails, format!("NodeAffinity check failed for volume {}", Quoted(volume.name())))
            }
        }
    };
    let need =
        Need::new(format!("it can reach the volume {}", volume.name()), path).settled_by("Give the Node in --cluster.");
    launch.require(need, ask, |_, _| "Drop nodeName, so that the scheduler finds the volume's node.".into());
}

/// `findContainerInPod`, pkg/api/v1/resource/helpers.go.
pub(super) fn resource_field(launch: &mut Launch, selector: &Value, path: &dyn Fn() -> Pointer) {
    let name = selector["containerName"].str();
    if !name.is_empty() && !pod::containers(launch.spec()).any(|container| container.name() == name) {
        let words = format!("a resourceFieldRef names the container {name}, which is not found");
        launch.refuse(Id::ConfigMissing, &words, path(), "Name one of the pod's own containers.");
    }
}
