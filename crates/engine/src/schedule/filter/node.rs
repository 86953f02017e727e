//! Filters on the node itself: cordons, taints, labels and names.

use std::collections::BTreeSet;

use podfate_data::pod::tolerates;
use podfate_data::{Pointer, Selector, Text, Value, map};

use crate::schedule::attempt::{Attempt, Shortlist};
use crate::schedule::nodes::Nodes;
use crate::schedule::obstacle::{Cause, Halt};
use crate::schedule::set::NodeSet;
use crate::schedule::term::{REQUIRED, Term};
use crate::{Finding, Id};

const TOLERATIONS: &str = "/spec/tolerations";

/// Whether no toleration of the pod spec covers `taint`.
pub(in crate::schedule) fn untolerated(spec: &Value, taint: &Value) -> bool {
    !spec["tolerations"].items().iter().any(|toleration| tolerates(toleration, taint))
}

pub(super) fn cordons(attempt: &mut Attempt) {
    let taint = map! { "key" => "node.kubernetes.io/unschedulable", "effect" => "NoSchedule" };
    if untolerated(attempt.spec(), &taint) {
        attempt.rule_out(attempt.nodes.cordoned.clone(), "/spec", Cause::Cordoned);
    }
}

pub(super) fn taints(attempt: &mut Attempt) {
    let spec = attempt.spec();
    for (taint, nodes) in attempt.nodes.taints.iter().filter(|(taint, _)| untolerated(spec, taint)) {
        attempt.rule_out(nodes.clone(), TOLERATIONS, Cause::Taint(taint.clone()));
    }
}

pub(super) fn labels(attempt: &mut Attempt) {
    let (nodes, spec) = (attempt.nodes, attempt.spec());
    for requirement in Selector::from_labels(&spec["nodeSelector"]).0 {
        let path = Pointer::new("/spec/nodeSelector").key(&requirement.key);
        attempt.rule_out(nodes.all.without(&nodes.meeting(&requirement)), path, Cause::Labels(requirement.to_string()));
    }
    let required = &spec["affinity"]["nodeAffinity"][REQUIRED];
    if required.is_null() {
        return;
    }
    let (terms, path) = (required["nodeSelectorTerms"].items(), Term::path("nodeAffinity"));
    let met = meeting_affinity(nodes, required);
    let wanted: Vec<String> = terms.iter().map(describe).collect();
    attempt.rule_out(nodes.all.without(&met), path.clone(), Cause::Labels(wanted.join(" or ")));

    // Only when every term names its nodes is the scheduler sure of them in advance.
    let named = terms.iter().map(names_in).collect::<Option<Vec<_>>>().filter(|_| !terms.is_empty());
    let Some(names) = named.map(|named| named.into_iter().flatten().collect::<BTreeSet<_>>()) else { return };
    if names.is_empty() {
        let finding = Finding::error(Id::Unschedulable, "the node affinity wants a node to have two names")
            .at(path, "")
            .help("Give each name a term of its own.");
        attempt.halts.push(Halt { words: "pod affinity terms conflict".into(), finding });
    } else {
        attempt.shortlists.push(Shortlist { plugin: "NodeAffinity", names });
    }
}

/// The nodes that a pod spec's own node name, selector, affinity and tolerations allow.
pub(in crate::schedule) fn suitable(nodes: &Nodes, spec: &Value) -> NodeSet {
    let (name, required) = (spec["nodeName"].str(), &spec["affinity"]["nodeAffinity"][REQUIRED]);
    let named = (!name.is_empty()).then(|| nodes.named([name]));
    let wanted = named.into_iter().chain((!required.is_null()).then(|| meeting_affinity(nodes, required)));
    let allowed =
        wanted.fold(nodes.selected(&Selector::from_labels(&spec["nodeSelector"])), |all, some| all.and(&some));
    let repelling = nodes.taints.iter().filter(|(taint, _)| untolerated(spec, taint));
    repelling.fold(allowed, |all, (_, tainted)| all.without(tainted))
}

fn meeting_affinity(nodes: &Nodes, required: &Value) -> NodeSet {
    nodes.in_any_term(required, |term| nodes.meeting_expressions(term).and(&meeting_fields(nodes, term)))
}

/// The only field that a term can test is the name.
fn meeting_fields(nodes: &Nodes, term: &Value) -> NodeSet {
    term["matchFields"].items().iter().fold(nodes.all.clone(), |met, field| {
        let named = nodes.named(field["values"].strs());
        if field["operator"] == "In" { met.and(&named) } else { met.without(&named) }
    })
}

fn names_in(term: &Value) -> Option<BTreeSet<Text>> {
    let fields = term["matchFields"].items().iter().filter(|field| field["operator"] == "In");
    fields.map(|field| field["values"].items().iter().map(Value::text).collect()).reduce(|a, b| &a & &b)
}

fn describe(term: &Value) -> String {
    let all = ["matchExpressions", "matchFields"].iter().flat_map(|list| term[*list].items());
    let selector = Selector(all.filter_map(|test| podfate_data::Requirement::from_expression(test).ok()).collect());
    if selector.0.is_empty() { "an empty term".into() } else { selector.to_string() }
}
