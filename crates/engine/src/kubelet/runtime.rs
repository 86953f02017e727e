//! The handler that a pod's RuntimeClass names.

use podfate_data::GroupKind;
use podfate_data::go::Quoted;
use podfate_finding::Id;

use super::{Launch, Need, Node, Start};

const RUNTIME_CLASS: GroupKind = GroupKind::new("node.k8s.io", "RuntimeClass");

pub(super) fn check(launch: &mut Launch) {
    let Some(name) = launch.spec()["runtimeClassName"].as_str() else { return };
    let class = launch.site.cluster.get(&RUNTIME_CLASS, "", name).present();
    let path = "/spec/runtimeClassName".into();
    let Some(handler) = class.as_ref().map(|class| class["handler"].str()) else {
        let statement = format!("the runtime has the handler of the RuntimeClass {name}, which was not given");
        return launch.require(Need { statement, path }, |_| Start::Unknown, |_, _| String::new());
    };
    let ask = |node: &Node| match handlers(node) {
        None => Start::Unknown,
        Some(known) if known.contains(&handler) => Start::Works,
        Some(_) if node.runs_crio() => Start::Fails(
            Id::RuntimeHandlerMissing,
            format!("failed to find runtime handler {handler} from runtime list"),
        ),
        Some(_) => Start::Fails(Id::RuntimeHandlerMissing, format!("no runtime for {} is configured", Quoted(handler))),
    };
    let help = |_, node: &Node| {
        node.facts.handler_advice.get(handler).cloned().unwrap_or_else(|| {
            let known = handlers(node).filter(|known| !known.is_empty()).map_or("no handler".into(), |known| known.join(", "));
            format!("The runtime has {known}. Add {handler} to the config that podfate node names, or give the RuntimeClass a scheduling.nodeSelector for the nodes that have it.")
        })
    };
    launch.require(Need { statement: format!("the runtime has the handler {handler}"), path }, ask, help);
}

/// The status shows what the runtime has loaded, so it beats files that may have changed since. Old runtimes leave it out.
fn handlers<'a>(node: &'a Node) -> Option<Vec<&'a str>> {
    match node.object["status"]["runtimeHandlers"].items() {
        [] => Some(node.facts.handlers.as_ref()?.iter().map(String::as_str).collect()),
        listed => Some(listed.iter().map(|handler| handler["name"].str()).filter(|name| !name.is_empty()).collect()),
    }
}
