//! The volumes whose files the kubelet writes itself (pkg/volume/util/atomic_writer.go).

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_cluster::{Lookup, VALUES_LEFT_OUT};
use podfate_data::{Pointer, Value};
use podfate_finding::Id;

use super::config::{CONFIG_MAP, SECRET};
use super::launch::{Launch, MAX_FILE_NAME, path_parts};
use super::volumes::resource_field;

/// The kubelet always mounts these read-only.
const KINDS: [&str; 4] = ["configMap", "secret", "projected", "downwardAPI"];
const DEFAULT_MODE: i64 = 0o644;

/// One file of such a volume.
#[derive(Clone)]
pub(super) struct File {
    /// Below the volume, and cleaned.
    pub(super) path: String,
    pub(super) mode: i64,
    /// Whether its item sets the mode, rather than the volume.
    pub(super) has_own_mode: bool,
    /// The ConfigMap or Secret that holds it, if that was given; and the key there.
    source: (Value, String),
}

impl File {
    /// Whether the cluster has its content, and a snapshot or a live read has dropped it.
    pub(super) fn is_left_out(&self) -> bool {
        self.source.0.annotations().has(VALUES_LEFT_OUT)
    }

    /// `None` if it is not known, or is in `binaryData`.
    pub(super) fn content(&self) -> Option<Cow<'_, [u8]>> {
        let (object, key) = &self.source;
        let text = object["data"][key.as_str()].as_str().filter(|_| !self.is_left_out())?;
        if object["kind"] == "Secret" {
            STANDARD.decode(text).ok().map(Cow::from)
        } else {
            Some(text.as_bytes().into())
        }
    }
}

/// The files of a volume.
pub(super) struct Listing {
    pub(super) files: Vec<File>,
    /// False if an object that was not given may add more.
    pub(super) is_complete: bool,
}

/// The volume's field and source, if the kubelet writes it.
pub(super) fn source(volume: &Value) -> Option<(&'static str, &Value)> {
    KINDS.iter().find_map(|kind| Some((*kind, volume.get(kind)?)))
}

/// The sources of a projected volume, or the one of another; each with its field's name.
fn projections(volume: &Value) -> impl Iterator<Item = (&str, &Value)> + Clone {
    let projected = volume["projected"]["sources"].items().iter().flat_map(Value::entries);
    source(volume).into_iter().chain(projected.map(|(kind, source)| (kind.as_str(), source)))
}

/// Whether the kubelet writes the volume, and gives no file a mode with which it can be run.
pub(super) fn has_no_program(volume: &Value) -> bool {
    let items = projections(volume).flat_map(|(_, source)| source["items"].items());
    let modes = |source: &Value| items.fold(source["defaultMode"].int(), |modes, item| modes | item["mode"].int());
    source(volume).is_some_and(|(_, source)| modes(source) & 0o111 == 0)
}

pub(super) fn listing(launch: &Launch, volume: &Value) -> Listing {
    let default_mode = source(volume).and_then(|(_, source)| source["defaultMode"].as_int()).unwrap_or(DEFAULT_MODE);
    let mut listing = Listing { files: Vec::new(), is_complete: true };
    for (field, source) in projections(volume) {
        let name = source["secretName"].as_str().unwrap_or(source["name"].str());
        let found = match field {
            "configMap" => launch.site.cluster.get(&CONFIG_MAP, launch.pod.namespace(), name),
            "secret" => launch.site.cluster.get(&SECRET, launch.pod.namespace(), name),
            _ => Lookup::Unknown,
        };
        let is_optional = source["optional"].is_true();
        let object = match found {
            Lookup::Absent if is_optional => continue,
            // A controller adds the keys of a token.
            found => {
                found.present().filter(|it| it["type"] != "kubernetes.io/service-account-token").unwrap_or_default()
            }
        };
        let mut add = |path: &str, key: &str, mode: Option<i64>| {
            let (path, source) = (path_parts(path).join("/"), (object.clone(), key.to_owned()));
            listing.files.push(File { path, mode: mode.unwrap_or(default_mode), has_own_mode: mode.is_some(), source });
        };
        source["path"].as_str().into_iter().for_each(|path| add(path, "", None));
        let has = |key: &str| object["data"].has(key) || object["binaryData"].has(key);
        for item in source["items"].items().iter().filter(|item| !is_optional || has(item["key"].str())) {
            add(item["path"].str(), item["key"].str(), item["mode"].as_int());
        }
        if source["items"].is_empty() {
            let keys = object["data"].entries().iter().chain(object["binaryData"].entries());
            keys.for_each(|(key, _)| add(key, key, None));
        }
        let rests_on_keys = matches!(field, "configMap" | "secret") && (is_optional || source["items"].is_empty());
        listing.is_complete &= !(rests_on_keys && object.is_null());
    }
    listing
}

pub(super) fn check(launch: &mut Launch, volume: &Value, place: &dyn Fn() -> Pointer) {
    let items = projections(volume).flat_map(|(_, source)| source["items"].items());
    items.clone().for_each(|item| resource_field(launch, &item["resourceFieldRef"], place));
    let is_plain = |path: &str| !path.contains('/') && path != "." && path.len() <= MAX_FILE_NAME;
    if items.chain(projections(volume).map(|(_, source)| source)).all(|item| is_plain(item["path"].str())) {
        return;
    }
    let files = listing(launch, volume).files;
    let mut paths: Vec<_> = files.iter().map(|file| path_parts(&file.path)).collect();
    paths.sort();
    let clash = paths.windows(2).find(|pair| pair[1].len() > pair[0].len() && pair[1].starts_with(&pair[0]));
    let words = if paths.iter().any(Vec::is_empty) {
        "the path of one of the volume's items is the volume itself".into()
    } else if paths.iter().flatten().any(|name| name.len() > MAX_FILE_NAME) {
        format!("invalid path: filenames must be less than or equal to {MAX_FILE_NAME} characters")
    } else if let Some([file, _]) = clash {
        format!("the volume has {} both as a file and as a folder", file.join("/"))
    } else {
        return;
    };
    launch.refuse(Id::MountFails, &words, place(), "Give the item another path.");
}
