//! Pod affinity and anti-affinity, the pod's own and that of bound pods.

use crate::schedule::attempt::Attempt;
use crate::schedule::obstacle::Cause;
use crate::schedule::set::NodeSet;
use crate::schedule::term::Term;

pub(super) fn run(attempt: &mut Attempt) {
    attract(attempt);
    let nodes = attempt.nodes;
    for (index, term) in Term::required(attempt.pod, "podAntiAffinity", attempt.release()).into_iter().enumerate() {
        let near = nodes.beside(&term.topology_key, &hosts(attempt, std::slice::from_ref(&term)));
        attempt.rule_out(near, Term::path("podAntiAffinity").index(index), Cause::AntiAffinity(term));
    }
    for (term, holders) in attempt.residents.repelling(&attempt.namespace, attempt.pod.labels()) {
        let hosts = NodeSet::of(nodes.len(), attempt.present(holders).map(|holder| holder.node));
        let Some(holder) = attempt.present(holders).next() else { continue };
        let cause = Cause::Repelled(holder.name(), term.topology_key.clone());
        attempt.rule_out(nodes.beside(&term.topology_key, &hosts), "/metadata/labels", cause);
    }
}

/// Only a pod that all the terms pick attracts. If there is none, one that they would pick themselves may go first.
fn attract(attempt: &mut Attempt) {
    let (nodes, terms) = (attempt.nodes, Term::required(attempt.pod, "podAffinity", attempt.release()));
    let hosts = hosts(attempt, &terms);
    let near: Vec<NodeSet> = terms.iter().map(|term| nodes.beside(&term.topology_key, &hosts)).collect();
    let goes_first = near.iter().all(NodeSet::is_empty)
        && terms.iter().all(|term| term.picks(&attempt.namespace, attempt.pod.labels()));
    for (index, (term, near)) in terms.into_iter().zip(near).enumerate() {
        let allowed = if goes_first { nodes.labelled(&term.topology_key) } else { near };
        attempt.rule_out(nodes.all.without(&allowed), Term::path("podAffinity").index(index), Cause::Affinity(term));
    }
}

/// The nodes of the pods that every one of `terms` picks.
fn hosts(attempt: &Attempt, terms: &[Term]) -> NodeSet {
    let Some((first, others)) = terms.split_first() else { return attempt.nodes.none() };
    let cohorts = attempt.residents.picked_by(first);
    let cohorts = cohorts.filter(|(namespace, cohort)| others.iter().all(|term| term.picks(namespace, &cohort.labels)));
    let members = cohorts.flat_map(|(_, cohort)| &cohort.members).filter(|(id, _)| attempt.counts(*id));
    NodeSet::of(attempt.nodes.len(), members.map(|(_, node)| *node))
}
