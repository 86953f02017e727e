//! One pod on its nodes, and how the nodes' answers become findings.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use podfate_data::pod::{self, Container};
use podfate_data::{GroupKind, Pointer, Text, Value};
use podfate_finding::{Finding, Id, Remedy, Severity, some_of};
use podfate_scheduler::NodeNames;

use super::node::{Node, Site};

const RUNTIME_CLASS: GroupKind = GroupKind::new("node.k8s.io", "RuntimeClass");
/// Linux's `NAME_MAX`.
pub(super) const MAX_FILE_NAME: usize = 255;
pub(super) const PASS_FACTS: &str = "Pass --node-facts with the output of podfate node.";

/// What one node makes of one of the pod's needs.
pub(super) enum Start {
    Works,
    /// With the node's own words.
    Fails(Id, String),
    /// Worth a warning, with these words.
    Risks(Id, String),
    /// The fact was not supplied.
    Unknown,
}

/// Something that the pod needs of its node.
pub(super) struct Need {
    /// A statement that holds of a node that has it: `the runtime has the handler nvidia`.
    statement: String,
    path: Pointer,
    /// How to supply the fact.
    source: String,
    remedy: Option<Remedy>,
}

impl Need {
    #[cold]
    pub(super) fn new(statement: impl Into<String>, path: impl Into<Pointer>) -> Need {
        Need { statement: statement.into(), path: path.into(), source: PASS_FACTS.into(), remedy: None }
    }

    /// For a need that the output of `podfate node` does not settle as it is.
    pub(super) fn settled_by(self, source: impl Into<String>) -> Need {
        Need { source: source.into(), ..self }
    }

    pub(super) fn cured_by(self, remedy: Remedy) -> Need {
        Need { remedy: Some(remedy), ..self }
    }
}

/// One pod on its nodes.
pub(super) struct Launch<'a> {
    pub(super) site: Site<'a>,
    pub(super) pod: &'a Value,
    spec: &'a Value,
    pub(super) names: &'a NodeNames,
    nodes: OnceCell<Vec<Node<'a>>>,
    pub(super) findings: Vec<Finding>,
}

impl<'a> Launch<'a> {
    pub(super) fn new(site: Site<'a>, pod: &'a Value, names: &'a NodeNames) -> Launch<'a> {
        Launch { site, pod, spec: &pod["spec"], names, nodes: OnceCell::new(), findings: Vec::new() }
    }

    pub(super) fn spec(&self) -> &'a Value {
        self.spec
    }

    pub(super) fn is_for_windows(&self) -> bool {
        self.spec()["os"]["name"] == "windows" || self.spec()["nodeSelector"]["kubernetes.io/os"] == "windows"
    }

    /// The pod's runtime handler, which is empty for the default one; `None` if its RuntimeClass was not given.
    pub(super) fn handler(&self) -> Option<Text> {
        match self.spec()["runtimeClassName"].str() {
            "" => Some(Text::default()),
            name => Some(self.site.cluster.get(&RUNTIME_CLASS, "", name).present()?["handler"].text()),
        }
    }

    /// Whether gVisor or Kata runs it, so that the rules of runc and of the node's kernel do not hold.
    pub(super) fn has_own_kernel(&self) -> bool {
        let name = self.handler().unwrap_or_else(|| self.spec()["runtimeClassName"].text());
        ["runsc", "gvisor", "kata"].iter().any(|word| name.contains(word))
    }

    /// Reports something that stops the pod on every node.
    #[cold]
    pub(super) fn refuse(&mut self, id: Id, words: &str, path: Pointer, help: &str) -> &mut Finding {
        let finding = Finding::error(id, format!("the pod does not start: {words}")).at(path, "").help(help);
        let last = self.findings.len();
        self.findings.push(finding);
        &mut self.findings[last]
    }

    /// Reports something that containerd or runc refuses. CRI-O, which may run crun, is not known to.
    #[cold]
    pub(super) fn refuse_unless_crio(&mut self, id: Id, words: &str, path: Pointer, help: &str) {
        let ask = |node: &Node| if node.runs_crio() { Start::Unknown } else { Start::Fails(id, words.into()) };
        let need = Need::new(format!("CRI-O takes what containerd refuses: {words}"), path);
        self.require(need.settled_by(help), ask, |_, _| help.into());
    }

    /// As [`Launch::require`], for a need that only node facts settle. With none at all, no node is looked at.
    #[cold]
    pub(super) fn require_fact(&mut self, need: Need, ask: impl Fn(&Node) -> Start, help: &str) {
        if self.site.facts.is_empty() {
            self.findings.push(not_checked("any node", need));
        } else {
            self.require(need, ask, |_, _| help.into());
        }
    }

    /// Asks every node, and reports those that answer alike together. With no node, it asks one of which nothing is known.
    #[cold]
    pub(super) fn require(&mut self, need: Need, ask: impl Fn(&Node) -> Start, help: impl Fn(Id, &Node) -> String) {
        let nodes = self.nodes.get_or_init(|| match self.names.is_empty() {
            true => vec![self.site.node("")],
            false => self.names.iter().map(|name| self.site.node(name)).collect(),
        });
        let (mut objections, mut unknown) = (BTreeMap::new(), Vec::new());
        for node in nodes {
            let (severity, id, words) = match ask(node) {
                Start::Works => continue,
                Start::Fails(id, words) => (Severity::Error, id, words),
                Start::Risks(id, words) => (Severity::Warning, id, words),
                Start::Unknown => {
                    unknown.push(node.name);
                    continue;
                }
            };
            objections.entry((severity, id, words, help(id, node))).or_insert_with(Vec::new).push(node.name);
        }
        let place = |names: &[&str]| if self.names.is_empty() { "any node".into() } else { some_of(names) };
        for ((severity, id, words, help), names) in objections {
            let share = match (names.len(), nodes.len()) {
                (failing, fitting) if failing < fitting => format!(" ({failing} of the {fitting} nodes that fit)"),
                _ => String::new(),
            };
            let outcome = if severity == Severity::Error { "does not start" } else { "may not work" };
            let message = format!("the pod {outcome} on {}{share}: {words}", place(&names));
            let finding = Finding::new(severity, id, message).at(need.path.clone(), "");
            self.findings.push(finding.help(help).cured_by(need.remedy.clone()));
        }
        if !unknown.is_empty() {
            self.findings.push(not_checked(&place(&unknown), need));
        }
    }
}

fn not_checked(place: &str, need: Need) -> Finding {
    let message = format!("not checked on {place}: whether {}", need.statement);
    Finding::note(Id::NotChecked, message).at(need.path, "").help(need.source)
}

/// A setting of a container's security context, or else the pod's; and the way to its field.
#[inline]
pub(super) fn effective<'a>(
    spec: &'a Value,
    container: &Container<'a>,
    field: &'static str,
) -> (&'a Value, impl FnOnce() -> Pointer + use<'a>) {
    let own = Some(*container).filter(|container| container.fields["securityContext"].has(field));
    let path = move || own.map_or_else(|| "/spec".into(), |own| own.pointer()).key("securityContext").key(field);
    (&own.map_or(spec, |own| own.fields)["securityContext"][field], path)
}

/// The items of a list in `holder`, with their positions.
#[inline]
pub(super) fn items<'a>(holder: &'a Value, list: &str) -> impl Iterator<Item = (usize, &'a Value)> + use<'a> {
    holder[list].items().iter().enumerate()
}

/// The volumes that some container uses. The kubelet sets up no others (`GetPodVolumeNames`, pkg/volume/util/util.go).
pub(super) fn used_volumes(spec: &Value) -> impl Iterator<Item = (usize, &Value)> {
    let mut names = Vec::with_capacity(8);
    for container in pod::containers(spec) {
        for list in [&container.fields["volumeMounts"], &container.fields["volumeDevices"]] {
            names.extend(list.items().iter().map(|mount| mount["name"].str()));
        }
    }
    names.sort_unstable();
    items(spec, "volumes").filter(move |(_, volume)| names.binary_search(&volume["name"].str()).is_ok())
}

/// A pod for Windows need not say so, and its paths have drives or backslashes.
pub(super) fn is_relative(path: &str) -> bool {
    !path.starts_with('/') && !path.contains([':', '\\'])
}

/// The parts of a path, as Go's `filepath.Clean` leaves them when it starts at `/`.
pub(super) fn path_parts(path: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::with_capacity(if path.is_empty() { 0 } else { 8 }), 0);
    for bytes in path.as_bytes().split(|byte| *byte == b'/') {
        let part = &path[start..start + bytes.len()];
        start += bytes.len() + 1;
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    parts
}
