//! Placement rules: the nodes that the user expects pods on, and what lets a pod land elsewhere.

use podfate_admission::request::{Trace, introduced_by};
use podfate_data::pod::tolerates;
use podfate_data::{Operator, Pointer, Selector, Text, Value};
use podfate_finding::{Finding, Id, some_of};

use podfate_scheduler::{NodeSet, Nodes, Outcome, pair};

const ACTOR: &str = "placement rule";

/// The nodes that some pods must stay on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expectation {
    /// The pods' labels, as they are sent or as they are stored.
    pub pods: Selector,
    /// Their namespaces; empty means all.
    pub namespaces: Vec<Text>,
    /// The nodes' labels.
    pub nodes: Selector,
}

impl Expectation {
    /// Whether it selects this request's pod before or after mutation, so that a webhook's relabelling cannot evade it.
    pub(crate) fn covers(&self, trace: &Trace) -> bool {
        let mut states = trace.steps.first().map(|step| &step.before).into_iter().chain([&trace.object]);
        states.any(|pod| self.selects(pod))
    }

    /// Whether it is about `pod`.
    pub fn selects(&self, pod: &Value) -> bool {
        (self.namespaces.is_empty() || self.namespaces.iter().any(|name| name == pod.namespace()))
            && self.pods.matches(pod.labels())
    }

    /// The labels that it requires of nodes with exactly one value.
    pub(crate) fn labels(&self) -> impl Iterator<Item = (&Text, &Text)> {
        let exact = self.nodes.0.iter().filter(|needed| needed.operator == Operator::In && needed.values.len() == 1);
        exact.filter_map(|needed| Some((&needed.key, needed.values.first()?)))
    }

    /// Whether the pod fits some node, and only expected ones.
    pub(crate) fn is_met_by(&self, nodes: &Nodes, outcome: &Outcome) -> bool {
        !outcome.nodes.is_empty() && outcome.fitting.without(&nodes.selected(&self.nodes)).is_empty()
    }
}

/// A pod can land outside the nodes of an expectation.
pub(crate) struct Misplacement<'a> {
    pub(crate) expectation: &'a Expectation,
    /// An error if it fits there today; a warning if only other pods keep it off.
    pub(crate) finding: Finding,
}

/// The expectations that the pod of `trace` breaks.
pub(crate) fn misplacements<'a>(
    rules: &'a [Expectation],
    nodes: &Nodes,
    trace: &Trace,
    outcome: &Outcome,
) -> Vec<Misplacement<'a>> {
    let check = |expectation: &'a Expectation| {
        let (expected, selector) = (nodes.selected(&expectation.nodes), &expectation.nodes);
        let (now, later) = (outcome.fitting.without(&expected), outcome.crowded.without(&expected));
        let names = |outside: &NodeSet| some_of(&nodes.names_of(outside));
        let (finding, outside) = if !now.is_empty() && !outcome.nodes.is_empty() {
            (Finding::error(Id::Misplaced, format!("the pod can land on {}, outside {selector}", names(&now))), now)
        } else if !later.is_empty() {
            (
                Finding::warning(
                    Id::Misplaced,
                    format!("only other pods keep the pod off {}, outside {selector}", names(&later)),
                ),
                later,
            )
        } else {
            return None;
        };
        let mut finding = blame(finding.by(ACTOR), nodes, trace, &outside);
        finding.help = Some(advice(expectation, &expected));
        Some(Misplacement { expectation, finding })
    };
    rules.iter().filter(|expectation| expectation.covers(trace)).filter_map(check).collect()
}

/// Names what lets the pod onto the nodes `outside`: its `nodeName`, a toleration, or that nothing keeps it off.
fn blame(finding: Finding, nodes: &Nodes, trace: &Trace, outside: &NodeSet) -> Finding {
    let spec = &trace.object["spec"];
    let taints: Vec<&Value> =
        nodes.taints.iter().filter(|(_, nodes)| nodes.intersects(outside)).map(|(taint, _)| taint).collect();
    let opens = |toleration: &Value| taints.iter().any(|taint| tolerates(toleration, taint));
    let (why, path) = match spec["tolerations"].items().iter().position(opens) {
        _ if !spec["nodeName"].is_empty() => ("it names that node".into(), Pointer::new("/spec/nodeName")),
        Some(index) => {
            let path = Pointer::new("/spec/tolerations").index(index);
            let who =
                introduced_by(&path, &trace.steps).or_else(|| added_by_plugin(trace, &spec["tolerations"][index]));
            let origin = who.map(|actor| format!(", which {actor} added,")).unwrap_or_default();
            (format!("the toleration {}{origin} lets it", pair(&spec["tolerations"][index])), path)
        }
        None => ("no taint, node selector or affinity keeps it off".into(), Pointer::new("/spec/nodeSelector")),
    };
    Finding { message: format!("{}: {why}", finding.message), ..finding }.at(path, "")
}

fn added_by_plugin(trace: &Trace, toleration: &Value) -> Option<Text> {
    let has = |pod: &Value| pod["spec"]["tolerations"].items().contains(toleration);
    let step = trace.steps.iter().rfind(|step| has(&step.after) && !has(&step.before));
    step.filter(|step| step.author == podfate_admission::request::Author::Plugin).map(|step| step.actor.clone())
}

fn advice(expectation: &Expectation, expected: &NodeSet) -> String {
    let labels: Vec<_> = expectation.labels().map(|(key, value)| format!("{key}: {}", Value::from(value))).collect();
    if expected.is_empty() {
        format!("No node matches {}. Check the selector.", expectation.nodes)
    } else if labels.len() == expectation.nodes.0.len() {
        format!("A toleration only permits nodes. To require them, set nodeSelector: {{{}}}.", labels.join(", "))
    } else {
        format!("A toleration only permits nodes. Require {} with a node affinity.", expectation.nodes)
    }
}
