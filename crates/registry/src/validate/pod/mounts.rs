//! A container's `volumeMounts` and `volumeDevices` (`ValidateVolumeMounts` and `ValidateVolumeDevices`,
//! pkg/apis/core/validation/validation.go).

use std::collections::{BTreeMap, BTreeSet};

use podfate_data::Value;

use crate::field::Field;
use crate::validate::paths;
use crate::validate::volume::Volumes;

/// The names and paths in the other of the two lists. Upstream keeps them in a map by name, so of two items with one
/// name only the last counts.
struct Taken<'a> {
    list: &'static str,
    names: BTreeMap<&'a str, &'a str>,
    paths: BTreeSet<&'a str>,
}

impl<'a> Taken<'a> {
    fn by(container: &'a Value, list: &'static str, path: &str) -> Taken<'a> {
        let names: BTreeMap<_, _> =
            container[list].items().iter().map(|item| (item["name"].str(), item[path].str())).collect();
        Taken { list, paths: names.values().copied().collect(), names }
    }

    fn refuse(&self, name: &Field, path: &Field) {
        name.invalid_if(self.names.contains_key(name.str()), format_args!("must not already exist in {}", self.list));
        path.invalid_if(
            self.paths.contains(path.str()),
            format_args!("must not already exist as a path in {}", self.list),
        );
    }
}

pub fn mounts(container: &Field, volumes: &Volumes) {
    let devices = container.has("volumeDevices").then(|| Taken::by(container, "volumeDevices", "devicePath"));
    let mut mounted = BTreeSet::new();
    container.for_each("volumeMounts", |mount| {
        let (name, path) = (mount.at("name"), mount.at("mountPath"));
        name.needed();
        let volume = volumes.get(name.str());
        if volume.is_none() {
            name.not_found();
        }
        path.needed();
        path.invalid_if(!mounted.insert(path.text()), "must be unique");
        devices.iter().for_each(|devices| devices.refuse(&name, &path));
        if volume.is_some_and(|volume| volume.has("image")) && mount.before(33) {
            for part in ["subPath", "subPathExpr"].iter().filter_map(|name| mount.given(name)) {
                part.invalid("not allowed in image volume sources");
            }
        }
        if mount.entries().iter().any(|(key, _)| !matches!(key.as_str(), "mountPath" | "name" | "readOnly")) {
            options(mount, container["securityContext"]["privileged"].is_true());
        }
    });
}

fn options(mount: &Field, privileged: bool) {
    let unnumbered = mount.unshown();
    unnumbered.with("subPath", paths::descending);
    let both = mount.has("subPath") && mount.has("subPathExpr");
    mount.at("subPathExpr").invalid_if(both, "subPathExpr and subPath are mutually exclusive");
    unnumbered.with("subPathExpr", paths::descending);
    let propagation = unnumbered.at("mountPropagation");
    propagation.one_of(&["Bidirectional", "HostToContainer", "None"]);
    propagation.forbidden_if(
        propagation.str() == "Bidirectional" && !privileged,
        "Bidirectional mount propagation is available only to privileged containers",
    );
    let recursive = unnumbered.at("recursiveReadOnly");
    recursive.one_of(&["Disabled", "Enabled", "IfPossible"]);
    if matches!(recursive.str(), "Enabled" | "IfPossible") {
        recursive.forbidden_if(!mount["readOnly"].is_true(), "may only be specified when readOnly is true");
        recursive.forbidden_if(
            propagation.as_str().is_some_and(|mode| mode != "None"),
            "may only be specified when mountPropagation is None or not specified",
        );
    }
}

pub fn devices(container: &Field, volumes: &Volumes) {
    if !container.has("volumeDevices") {
        return;
    }
    let mounts = Taken::by(container, "volumeMounts", "mountPath");
    let (mut names, mut attached) = (BTreeSet::new(), BTreeSet::new());
    container.for_each("volumeDevices", |device| {
        let (name, path) = (device.at("name"), device.at("devicePath"));
        name.invalid_if(name.needed() && !names.insert(name.text()), "must be unique");
        match volumes.get(name.str()) {
            None => name.not_found(),
            Some(volume) => name.invalid_if(
                !volume.has("persistentVolumeClaim") && !volume.has("ephemeral"),
                "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode",
            ),
        }
        path.needed();
        if paths::climbs(path.str()) {
            path.invalid("can not contain backsteps ('..')");
        } else {
            path.invalid_if(!attached.insert(path.text()), "must be unique");
        }
        mounts.refuse(&name, &path);
    });
}
