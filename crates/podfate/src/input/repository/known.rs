//! The objects that Flux's refer to: sources, ConfigMaps and Secrets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_data::{Gvk, Text, Value};

use crate::input::trace::Layer;
use crate::input::{Manifest, is_encrypted};
use crate::sensitive::REDACTED;

pub(super) fn is_referred_to(object: &Value) -> bool {
    let is_source =
        || matches!(Gvk::of(object).group.as_str(), "source.toolkit.fluxcd.io" | "source.extensions.fluxcd.io");
    matches!(object["kind"].str(), "ConfigMap" | "Secret") || is_source()
}

/// By kind and name, each with the input that leads to it.
#[derive(Default)]
pub(super) struct Known(HashMap<(Text, Text), Vec<(PathBuf, Manifest)>>);

impl Known {
    pub fn add<'a>(&mut self, root: &Path, manifests: impl IntoIterator<Item = &'a Manifest>) {
        for manifest in manifests.into_iter().filter(|manifest| is_referred_to(&manifest.object)) {
            let object = &manifest.object;
            let mut add = |kind: &str, name: &str| {
                self.0.entry((kind.into(), name.into())).or_default().push((root.to_owned(), manifest.clone()));
            };
            add(object["kind"].str(), object.name());
            for artifact in object["spec"]["artifacts"].items() {
                add("ExternalArtifact", artifact["name"].str());
            }
        }
    }

    /// Where several clusters' folders hold one of that name, it is the one nearest to `root`.
    pub fn find(&self, kind: &str, namespace: &str, name: &str, root: &Path) -> Option<Layer> {
        let all = self.0.get(&(kind.into(), name.into()))?.iter();
        let there = all.filter(|(_, own)| [namespace, ""].contains(&own.object.namespace()));
        let nearness = |other: &Path| other.components().zip(root.components()).take_while(|(a, b)| a == b).count();
        there.max_by_key(|(other, _)| nearness(other)).map(|(_, manifest)| Layer::of(manifest))
    }
}

/// Each key of a ConfigMap or Secret, with its place, and its text unless that is encrypted or redacted.
pub(super) fn data_of(holder: &Layer) -> Vec<(Text, Layer, Option<String>)> {
    let (object, mut all) = (&holder.value, Vec::new());
    for field in ["data", "stringData"] {
        for (key, value) in object[field].entries() {
            let is_hidden = is_encrypted(object) && value.str().starts_with("ENC[") || value.str().contains(REDACTED);
            let text = match value.as_str() {
                _ if is_hidden => None,
                Some(text) if object["kind"] == "Secret" && field == "data" => {
                    STANDARD.decode(text).ok().and_then(|bytes| String::from_utf8(bytes).ok())
                }
                text => text.map(str::to_owned),
            };
            all.push((key.clone(), holder.part(podfate_data::Pointer::default().key(field).key(key)), text));
        }
    }
    all
}
