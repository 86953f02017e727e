//! Pod affinity and anti-affinity, the pod's own and that of other pods
//! (k8s.io/kubernetes/pkg/scheduler/framework/plugins/interpodaffinity).

use std::collections::HashMap;

use crate::attempt::Attempt;
use crate::capacity::{Rule, Shape};
use crate::obstacle::Cause;
use crate::set::NodeSet;
use crate::term::Term;

pub(super) fn run(attempt: &mut Attempt) {
    attract(attempt);
    let nodes = attempt.nodes;
    for (index, term) in Term::required(attempt.pod, "podAntiAffinity", attempt.release()).into_iter().enumerate() {
        let (key, path) = (&term.topology_key, Term::path("podAntiAffinity").index(index));
        if attempt.is_picked_by(&term) {
            let (domains, why) = (nodes.domains(key), format!("the anti-affinity allows one per {key}"));
            attempt.rules.push(Rule::over(
                domains,
                nodes.len(),
                Shape::Caps(vec![1; domains.len()]),
                why,
                path.clone(),
            ));
        }
        let near = nodes.beside(key, &hosts(attempt, std::slice::from_ref(&term)));
        attempt.rule_out(near, path, Cause::AntiAffinity(term));
    }
    for (term, holders) in attempt.snapshot.repelling(&attempt.namespace, attempt.pod.labels()) {
        let Some(holder) = holders.first() else { continue };
        let hosts = NodeSet::of(nodes.len(), holders.iter().map(|holder| holder.node));
        let cause = Cause::Repelled(holder.name(), term.topology_key.clone());
        attempt.rule_out(nodes.beside(&term.topology_key, &hosts), "/metadata/labels", cause);
    }
}

/// Required pod affinity. A bound pod counts only if it matches all the terms. While none does, a pod that matches its
/// own terms can land anywhere.
fn attract(attempt: &mut Attempt) {
    let (nodes, terms) = (attempt.nodes, Term::required(attempt.pod, "podAffinity", attempt.release()));
    if terms.is_empty() {
        return;
    }
    let hosts = hosts(attempt, &terms);
    let near: Vec<NodeSet> = terms.iter().map(|term| nodes.beside(&term.topology_key, &hosts)).collect();
    let goes_first = near.iter().all(NodeSet::is_empty) && terms.iter().all(|term| attempt.is_picked_by(term));
    if goes_first {
        attempt.rules.push(together(attempt, &terms));
    }
    for (index, (term, near)) in terms.into_iter().zip(near).enumerate() {
        let allowed = if goes_first { nodes.labelled(&term.topology_key) } else { near };
        attempt.rule_out(nodes.all.without(&allowed), Term::path("podAffinity").index(index), Cause::Affinity(term));
    }
}

/// Keeps the replicas in the first one's domain, for every topology key of `terms`.
fn together(attempt: &Attempt, terms: &[Term]) -> Rule {
    let keys: Vec<_> = terms.iter().map(|term| term.topology_key.as_str()).collect();
    let divisions: Vec<_> = keys.iter().map(|key| attempt.nodes.domains(key)).collect();
    let mut known = HashMap::new();
    let mut domain = |node| {
        let values = divisions.iter().map(|domains| domains.of(node)).collect::<Option<Vec<_>>>()?;
        let next = known.len();
        Some(*known.entry(values).or_insert(next))
    };
    let domain_of = (0..attempt.nodes.len()).map(&mut domain).collect();
    let why = format!("the pod affinity keeps them in the {} of the first", keys.join(" and "));
    Rule { domain_of, domains: known.len(), shape: Shape::Together, why, path: Term::path("podAffinity") }
}

/// The nodes of the pods that match all of `terms`.
fn hosts(attempt: &Attempt, terms: &[Term]) -> NodeSet {
    NodeSet::of(attempt.nodes.len(), attempt.snapshot.hosts(terms, false))
}
