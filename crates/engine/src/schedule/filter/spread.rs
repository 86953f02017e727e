//! Topology spread constraints.

use podfate_data::{Pointer, Value};
use podfate_registry::gates;

use crate::schedule::attempt::Attempt;
use crate::schedule::nodes::Domains;
use crate::schedule::obstacle::Cause;
use crate::schedule::set::NodeSet;
use crate::schedule::term::Term;

/// How the pods of one constraint are spread today.
pub(in crate::schedule) struct Spread<'a> {
    pub(in crate::schedule) domains: &'a Domains,
    /// The pods in each domain; `None` for one that does not take part.
    pub(in crate::schedule) counts: Vec<Option<i64>>,
    pub(in crate::schedule) max_skew: i64,
    /// Whether fewer domains take part than `minDomains`, so that the emptiest counts as empty.
    pub(in crate::schedule) lacks_domains: bool,
    /// Whether the pod is one of those that are counted.
    pub(in crate::schedule) counts_itself: bool,
}

pub(super) fn run(attempt: &mut Attempt) {
    let nodes = attempt.nodes;
    let all = attempt.spec()["topologySpreadConstraints"].items().iter().enumerate();
    let constraints: Vec<_> =
        all.filter(|(_, constraint)| constraint["whenUnsatisfiable"] == "DoNotSchedule").collect();
    let labelled = |constraint: &Value| nodes.labelled(constraint["topologyKey"].str());
    let fully_labelled =
        constraints.iter().fold(nodes.all.clone(), |set, (_, constraint)| set.and(&labelled(constraint)));
    for (index, constraint) in constraints {
        let spread = measure(attempt, constraint, &taking_part(attempt, constraint, &fully_labelled));
        let emptiest = if spread.lacks_domains { Some(0) } else { spread.counts.iter().flatten().min().copied() };
        let skewed = nodes.all.filter(|node| {
            let with_pod = spread
                .domains
                .of(node)
                .map(|domain| spread.counts[domain].unwrap_or(0) + i64::from(spread.counts_itself));
            with_pod.zip(emptiest).is_some_and(|(with_pod, emptiest)| with_pod - emptiest > spread.max_skew)
        });
        let (key, path) =
            (constraint["topologyKey"].text(), Pointer::new("/spec/topologySpreadConstraints").index(index));
        let unlabelled = nodes.all.without(&labelled(constraint));
        attempt.rule_out(unlabelled, path.clone().key("topologyKey"), Cause::SpreadLabel(key.clone()));
        attempt.rule_out(skewed, path.key("maxSkew"), Cause::Skew(key));
        attempt.spreads.push(spread);
    }
}

fn taking_part(attempt: &Attempt, constraint: &Value, labelled: &NodeSet) -> NodeSet {
    let heeds_labels = constraint["nodeAffinityPolicy"] != "Ignore";
    let heeds_taints = constraint["nodeTaintsPolicy"] == "Honor";
    labelled.and(&attempt.clear_of(|cause| match cause {
        Cause::Labels(_) => heeds_labels,
        Cause::Taint(_) => heeds_taints,
        _ => false,
    }))
}

fn measure<'a>(attempt: &Attempt<'a>, constraint: &Value, nodes: &NodeSet) -> Spread<'a> {
    let release = attempt.release();
    let term = Term::new(constraint, attempt.pod, release.enabled(gates::MATCH_LABEL_KEYS_IN_POD_TOPOLOGY_SPREAD));
    let domains = attempt.nodes.domains(&term.topology_key);
    let mut counts = vec![None; domains.len()];
    nodes.iter().filter_map(|node| domains.of(node)).for_each(|domain| counts[domain] = Some(0));

    let counts_nothing = release.since(27) && term.selector.as_ref().is_some_and(|selector| selector.0.is_empty());
    let cohorts = attempt.residents.picked_by(&term).filter(|(_, cohort)| !counts_nothing && !cohort.is_terminating);
    for (id, node) in cohorts.flat_map(|(_, cohort)| &cohort.members) {
        if let Some(domain) = domains.of(*node).filter(|_| nodes.contains(*node) && attempt.counts(*id)) {
            *counts[domain].get_or_insert(0) += 1;
        }
    }
    let min_domains = usize::try_from(constraint["minDomains"].int()).unwrap_or(0);
    Spread {
        domains,
        lacks_domains: counts.iter().flatten().count() < min_domains,
        counts,
        max_skew: constraint["maxSkew"].int(),
        counts_itself: !counts_nothing && term.picks(&attempt.namespace, attempt.pod.labels()),
    }
}
