//! Whether a pod starts on the nodes that it fits: the checks of the kubelet and of the container runtime.

mod config;
mod profiles;
mod runtime;
mod sysctl;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use podfate_cluster::{Cluster, KindInfo, NODE, Role};
use podfate_data::{Pointer, Text, Value, pod};
use podfate_finding::{Finding, Id, some_of};
use podfate_scheduler::NodeNames;

use crate::apparmor::Delivered;

const ACTOR: &str = "kubelet";
const PROFILES: &str = "security-profiles-operator.x-k8s.io";

/// Its rows of the table of kinds.
pub(crate) static KINDS: &[KindInfo] = &[
    KindInfo::namespaced("", "ConfigMap", Role::PodPart, &[]),
    KindInfo::namespaced("", "Secret", Role::PodPart, &[]),
    KindInfo::namespaced(PROFILES, "AppArmorProfile", Role::Capacity, &[]),
    KindInfo::namespaced(PROFILES, "SeccompProfile", Role::Capacity, &[]),
];

/// What is known of the nodes on which pods start.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) facts: &'a BTreeMap<Text, NodeFacts>,
    pub(crate) profiles: &'a OnceLock<Delivered>,
}

impl<'a> Site<'a> {
    fn delivered(self) -> &'a Delivered {
        self.profiles.get_or_init(|| Delivered::of(self.cluster))
    }
}

/// What the API does not tell of a node. `None` means that nobody knows.
#[derive(Clone, Debug, Default)]
pub struct NodeFacts {
    /// The runtime's name, as in `containerRuntimeVersion`: `containerd` or `cri-o`.
    pub runtime: Option<Text>,
    /// The runtime's handlers.
    pub handlers: Option<Vec<String>>,
    /// Why a handler is missing and what to do, in sentences, by the handler's name.
    pub handler_advice: BTreeMap<String, String>,
    /// Whether the kernel enforces AppArmor.
    pub apparmor_enabled: Option<bool>,
    /// The names of the loaded AppArmor profiles.
    pub apparmor_profiles: Option<Vec<String>>,
    /// The files in the kubelet's seccomp folder.
    pub seccomp_profiles: Option<Vec<String>>,
    /// The kubelet's `allowedUnsafeSysctls`.
    pub allowed_unsafe_sysctls: Option<Vec<String>>,
}

static NO_FACTS: NodeFacts = NodeFacts {
    runtime: None,
    handlers: None,
    handler_advice: BTreeMap::new(),
    apparmor_enabled: None,
    apparmor_profiles: None,
    seccomp_profiles: None,
    allowed_unsafe_sysctls: None,
};

/// A node that the pod can land on.
struct Node<'a> {
    name: &'a str,
    /// Null if only facts were given.
    object: Value,
    facts: &'a NodeFacts,
}

impl Node<'_> {
    fn runs_crio(&self) -> bool {
        let reported = self.object["status"]["nodeInfo"]["containerRuntimeVersion"].str();
        self.facts.runtime.as_deref().unwrap_or(reported).starts_with("cri-o")
    }
}

/// What one node makes of one of the pod's needs.
enum Start {
    Works,
    /// With the node's own words.
    Fails(Id, String),
    /// The fact was not supplied.
    Unknown,
}

/// One pod on its nodes.
struct Launch<'a> {
    site: Site<'a>,
    pod: &'a Value,
    names: &'a NodeNames,
    nodes: std::cell::OnceCell<Vec<Node<'a>>>,
    findings: Vec<Finding>,
}

/// Something that the pod needs of its node.
struct Need {
    /// A statement that holds of a node that has it: `the runtime has the handler nvidia`.
    statement: String,
    path: Pointer,
}

/// What stops `pod` on some of `nodes`, and what could not be checked. Their paths hold in the pod.
pub(crate) fn check(site: Site, pod: &Value, nodes: &NodeNames) -> Vec<Finding> {
    let mut launch = Launch { site, pod, names: nodes, nodes: std::cell::OnceCell::new(), findings: Vec::new() };
    operating_system(&mut launch);
    sysctl::check(&mut launch);
    profiles::apparmor(&mut launch);
    runtime::check(&mut launch);
    config::check(&mut launch);
    non_root(&mut launch);
    profiles::seccomp(&mut launch);
    launch.findings.into_iter().map(|finding| finding.by(ACTOR)).collect()
}

impl<'a> Launch<'a> {
    fn spec(&self) -> &'a Value {
        &self.pod["spec"]
    }

    /// Asks every node, and reports those that answer alike together. `help` is given the first of them.
    fn require(&mut self, need: Need, ask: impl Fn(&Node) -> Start, help: impl Fn(Id, &Node) -> String) {
        let node = |name: &'a Text| Node {
            name,
            object: self.site.cluster.get(&NODE, "", name).present().unwrap_or_default(),
            facts: self.site.facts.get(name).unwrap_or(&NO_FACTS),
        };
        let nodes = self.nodes.get_or_init(|| self.names.iter().map(node).collect());
        let (mut failures, mut unknown) = (BTreeMap::new(), Vec::new());
        for node in nodes {
            match ask(node) {
                Start::Works => {}
                Start::Fails(id, words) => {
                    failures.entry((id, words, help(id, node))).or_insert_with(Vec::new).push(node.name)
                }
                Start::Unknown => unknown.push(node.name),
            }
        }
        for ((id, words, help), names) in failures {
            let share = match (names.len(), nodes.len()) {
                (failing, fitting) if failing < fitting => format!(" ({failing} of the {fitting} nodes that fit)"),
                _ => String::new(),
            };
            let message = format!("the pod does not start on {}{share}: {words}", some_of(&names));
            self.findings.push(Finding::error(id, message).at(need.path.clone(), "").help(help));
        }
        if !unknown.is_empty() || nodes.is_empty() {
            let place = if nodes.is_empty() { "any node".into() } else { some_of(&unknown) };
            let finding = Finding::note(Id::NotChecked, format!("not checked on {place}: whether {}", need.statement));
            self.findings.push(finding.at(need.path, "").help("Pass --node-facts with the output of podfate node."));
        }
    }
}

/// The scheduler ignores `spec.os`; the kubelet does not.
fn operating_system(launch: &mut Launch) {
    let Some(wanted) = launch.spec()["os"]["name"].as_str().filter(|_| !launch.names.is_empty()) else { return };
    let ask = |node: &Node| {
        let reported = node.object["status"]["nodeInfo"]["operatingSystem"].as_str().filter(|name| !name.is_empty());
        match reported.or(node.object.labels()["kubernetes.io/os"].as_str()) {
            Some(actual) if actual == wanted => Start::Works,
            Some(_) => {
                Start::Fails(Id::NodeRejectsPod, "Failed to admit pod as the OS field doesn't match node OS".into())
            }
            None => Start::Unknown,
        }
    };
    let need = Need { statement: format!("it runs {wanted}"), path: "/spec/os/name".into() };
    launch.require(need, ask, |_, _| {
        format!("The scheduler ignores this field. Set nodeSelector: {{kubernetes.io/os: {wanted}}}.")
    });
}

/// A setting of a container's security context, or else the pod's; and the way to its field.
fn effective<'a>(
    spec: &'a Value,
    container: &pod::Container<'a>,
    field: &'static str,
) -> (&'a Value, impl FnOnce() -> Pointer + use<'a>) {
    let own = Some(*container).filter(|container| container.fields["securityContext"].has(field));
    let path = move || own.map_or_else(|| "/spec".into(), |own| own.pointer()).key("securityContext").key(field);
    (&own.map_or(spec, |own| own.fields)["securityContext"][field], path)
}

fn non_root(launch: &mut Launch) {
    let spec = launch.spec();
    let mut by_image = Vec::new();
    for container in pod::containers(spec).filter(|container| effective(spec, container, "runAsNonRoot").0.is_true()) {
        let (user, path) = effective(spec, &container, "runAsUser");
        if user.is_null() {
            by_image.push(container.fields["image"].str());
        } else if user.int() == 0 {
            let message = format!(
                "the container {} does not start: container's runAsUser breaks non-root policy",
                container.name()
            );
            let help = "Give it a user other than 0, or set runAsNonRoot: false on it.";
            launch
                .findings
                .push(Finding::error(Id::RunAsNonRoot, message).at(path(), "with runAsNonRoot: true").help(help));
        }
    }
    if !by_image.is_empty() && !launch.names.is_empty() {
        let message = format!("not checked that the image has a numeric user other than 0: {}", some_of(&by_image));
        launch.findings.push(Finding::note(Id::NotChecked, message));
    }
}
