//! The runtime handler that makes the pod's sandbox (`GetSandboxRuntime`, containerd's internal/cri/config/config.go).

use podfate_data::go::Quoted;
use podfate_finding::Id;

use super::launch::{Launch, Need, Start};
use super::node::Node;

pub(super) fn check(launch: &mut Launch) {
    let (class, path) = (launch.spec()["runtimeClassName"].str(), "/spec/runtimeClassName");
    if class.is_empty() && !launch.site.has_broken_default() {
        return;
    }
    let Some(handler) = launch.handler() else {
        let statement = format!("the runtime has the handler of the RuntimeClass {class}, which was not given");
        return launch.require(Need::new(statement, path), |_| Start::Unknown, |_, _| String::new());
    };
    let handler = handler.as_str();
    let fails = |words| Start::Fails(Id::RuntimeHandlerMissing, words);
    // containerd lists a handler whether or not its program is there.
    let ask = |node: &Node| match (node.facts.missing_program(handler), handlers(node)) {
        (Some(program), _) => fails(format!("its runtime handler runs {program}, which is not on the node")),
        _ if handler.is_empty() => Start::Works,
        (_, None) => Start::Unknown,
        (_, Some(known)) if known.contains(&handler) => Start::Works,
        _ if node.runs_crio() => fails(format!("failed to find runtime handler {handler} from runtime list")),
        _ => fails(format!("no runtime for {} is configured", Quoted(handler))),
    };
    let help = |_, node: &Node| {
        if node.facts.missing_program(handler).is_some() {
            return "Install the program, or correct its path in the config that podfate node names.".into();
        }
        node.facts.runtime.as_ref().and_then(|runtime| runtime.advice(handler)).unwrap_or_else(|| {
            let known = handlers(node).filter(|known| !known.is_empty()).map_or("no handler".into(), |known| known.join(", "));
            format!("The runtime has {known}. Add {handler} to the config that podfate node names, or give the RuntimeClass a scheduling.nodeSelector for the nodes that have it.")
        })
    };
    launch.require(Need::new(format!("the runtime has the handler {handler}"), path), ask, help);
}

/// The Node's status shows what the runtime has loaded, while its files may have changed since. Old runtimes report nothing.
fn handlers<'a>(node: &'a Node) -> Option<Vec<&'a str>> {
    match node.object["status"]["runtimeHandlers"].items() {
        [] => Some(node.facts.runtime.as_ref()?.handlers.as_ref()?.iter().map(String::as_str).collect()),
        listed => Some(listed.iter().map(|handler| handler["name"].str()).filter(|name| !name.is_empty()).collect()),
    }
}
