//! Topology spread constraints (k8s.io/kubernetes/pkg/scheduler/framework/plugins/podtopologyspread).

use podfate_data::{Pointer, Value};

use crate::attempt::Attempt;
use crate::capacity::{Rule, Shape};
use crate::obstacle::Cause;
use crate::set::NodeSet;
use crate::term::Term;

pub(super) fn run(attempt: &mut Attempt) {
    let (nodes, constraints) = (attempt.nodes, Term::spreads(attempt.pod, attempt.release()));
    let labelled: Vec<_> = constraints.iter().map(|(.., term)| nodes.labelled(&term.topology_key)).collect();
    let Some(fully_labelled) = labelled.iter().cloned().reduce(|all, more| all.and(&more)) else { return };
    for ((index, constraint, term), labelled) in constraints.into_iter().zip(labelled) {
        let (key, domains) = (term.topology_key.clone(), nodes.domains(&term.topology_key));
        // From 1.27 an empty selector matches no pod.
        let is_blind = attempt.release().since(27) && term.selector.as_ref().is_some_and(|it| it.0.is_empty());
        let counts_itself = !is_blind && attempt.is_picked_by(&term);
        let terms = Vec::from_iter((!is_blind).then_some(term));
        let eligible = eligible(attempt, constraint, &fully_labelled);
        let mut counts = vec![None; domains.len()];
        eligible.iter().filter_map(|node| domains.of(node)).for_each(|domain| counts[domain] = Some(0));
        let hosts = attempt.snapshot.hosts(&terms, true).filter(|node| eligible.contains(*node));
        hosts.filter_map(|node| domains.of(node)).for_each(|domain| *counts[domain].get_or_insert(0) += 1);

        let lacks_domains = (counts.iter().flatten().count() as i64) < constraint["minDomains"].int();
        let emptiest = if lacks_domains { Some(0) } else { counts.iter().flatten().min().copied() };
        let max_skew = constraint["maxSkew"].int();
        let skewed = nodes.all.filter(|node| {
            let with_pod = domains.of(node).map(|domain| counts[domain].unwrap_or(0) + i64::from(counts_itself));
            with_pod.zip(emptiest).is_some_and(|(with_pod, emptiest)| with_pod - emptiest > max_skew)
        });
        let path = Pointer::new("/spec/topologySpreadConstraints").index(index);
        let unlabelled = nodes.all.without(&labelled);
        attempt.rule_out(unlabelled, path.clone().key("topologyKey"), Cause::SpreadLabel(key.clone()));
        let path = path.key("maxSkew");
        if counts_itself {
            let (shape, why) =
                (Shape::Spread { counts, max_skew, lacks_domains }, format!("more would break the spread by {key}"));
            attempt.rules.push(Rule::over(domains, nodes.len(), shape, why, path.clone()));
        }
        attempt.rule_out(skewed, path, Cause::Skew(key));
    }
}

/// The nodes whose pods and domains count.
fn eligible(attempt: &Attempt, constraint: &Value, labelled: &NodeSet) -> NodeSet {
    let heeds_labels = constraint["nodeAffinityPolicy"] != "Ignore";
    let heeds_taints = constraint["nodeTaintsPolicy"] == "Honor";
    labelled.and(&attempt.clear_of(|cause| match cause {
        Cause::Labels(_) => heeds_labels,
        Cause::Taint(_) => heeds_taints,
        _ => false,
    }))
}
