//! A hostPath's `type` (`checkType`, pkg/volume/hostpath/host_path.go).

use podfate_data::{Pointer, Value};
use podfate_finding::Id;

use super::launch::{Launch, Need, Start, path_parts, used_volumes};
use super::node::{Node, NodeFacts};

const DIRECTORY: &str = "Directory";

pub(super) fn check(launch: &mut Launch, source: &Value, place: Pointer) {
    let (written, path) = (source["type"].str(), source["path"].str());
    let (wanted, creates) = written.strip_suffix("OrCreate").map_or((written, false), |wanted| (wanted, true));
    // With no type nothing is checked, and the runtime makes a folder where nothing is.
    if wanted.is_empty() || creates && wanted == DIRECTORY && launch.site.facts.is_empty() {
        return;
    }
    let parts = path_parts(path);
    let needed = if creates { &parts[..parts.len().saturating_sub(1)] } else { &parts[..] };
    // The kubelet tries again, so another of the pod's volumes may make what this one needs.
    let is_made = used_volumes(launch.spec()).map(|(_, volume)| &volume["hostPath"]).any(|other| {
        let made = path_parts(other["path"].str());
        other["type"] == "DirectoryOrCreate" && made.starts_with(needed) && (creates || wanted == DIRECTORY)
            || other["type"] == "FileOrCreate" && made == parts && written == "File"
    });
    let fails = |why: String| Start::Fails(Id::MountFails, format!("hostPath type check failed: {path} {why}"));
    let ask = |node: &Node| match found(node.facts, &parts) {
        Some(Some(actual)) if actual == wanted => Start::Works,
        Some(Some(actual)) => fails(format!("is a {actual}, and its type is {written}")),
        Some(None) if is_made => Start::Works,
        Some(None) if !creates => fails("does not exist".into()),
        Some(None) => match found(node.facts, needed) {
            Some(Some(DIRECTORY)) => Start::Works,
            Some(_) => fails("cannot be made, since its folder does not exist".into()),
            None => Start::Unknown,
        },
        None => Start::Unknown,
    };
    let need = Need::new(format!("{path} suits the type {written}"), place.key("path"))
        .settled_by(format!("Pass --node-facts with the output of podfate node --host-path {path}."));
    launch.require_fact(need, ask, "Correct the path or the type, or keep the pod on nodes that have it.");
}

/// The type of what is at a path, if the facts tell whether anything is.
fn found<'a>(facts: &'a NodeFacts, parts: &[&str]) -> Option<Option<&'a str>> {
    let at = |length: usize| facts.host_paths.get(&format!("/{}", parts[..length].join("/"))).map(Option::as_deref);
    let is_cut_off = || (0..parts.len()).filter_map(at).any(|above| above != Some(DIRECTORY));
    at(parts.len()).or_else(|| is_cut_off().then_some(None))
}
