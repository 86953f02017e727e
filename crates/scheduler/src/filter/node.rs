//! Filters on the node itself: NodeUnschedulable, TaintToleration and NodeAffinity
//! (k8s.io/kubernetes/pkg/scheduler/framework/plugins).

use std::collections::BTreeSet;

use podfate_data::{Pointer, Selector, Text, Value, map};
use podfate_finding::{Finding, Id};

use crate::attempt::{Attempt, Shortlist};
use crate::nodes::untolerated;
use crate::obstacle::{Cause, Halt};
use crate::term::{REQUIRED, Term};

const TOLERATIONS: &str = "/spec/tolerations";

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
    let met = nodes.meeting_affinity(required);
    let wanted: Vec<String> = terms.iter().map(describe).collect();
    attempt.rule_out(nodes.all.without(&met), path.clone(), Cause::Labels(wanted.join(" or ")));

    // Where every term names its nodes, NodeAffinity's PreFilter lets the scheduler look at those alone.
    let named = terms.iter().map(names_in).collect::<Option<Vec<_>>>().filter(|_| !terms.is_empty());
    let Some(names) = named.map(|named| named.into_iter().flatten().collect::<BTreeSet<_>>()) else { return };
    if names.is_empty() {
        let finding = Finding::error(Id::Unschedulable, "the node affinity wants a node to have two names")
            .at(path, "")
            .help("Give each name a term of its own.");
        attempt.halts.push(Halt::new("pod affinity terms conflict", finding));
    } else {
        attempt.shortlists.push(Shortlist { plugin: "NodeAffinity", names });
    }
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
