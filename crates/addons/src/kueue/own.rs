//! The Workloads that a job has already. It does not compete with them.

use podfate_cluster::POD;
use podfate_data::{Text, Value};
use podfate_workload::Candidate;

use super::config::Config;
use super::demand;
use super::pod_sets::PodSet;
use super::tree::{HolderId, Tree};

/// The admitted Workloads of the candidate or, if it stands for a controller's pods, of those that exist.
pub(super) fn holders(tree: &Tree, candidate: &Candidate) -> Vec<HolderId> {
    if candidate.object["kind"] != "Pod" || candidate.owners.is_empty() || tree.holders.is_empty() {
        return tree.owned_by(candidate.object).to_vec();
    }
    pods(candidate).flat_map(|pod| tree.owned_by(pod).iter().copied()).collect()
}

/// The cluster's pods that are the candidate, or belong to it or to one of its owners.
pub(super) fn pods<'a>(candidate: &Candidate<'a>) -> impl Iterator<Item = &'a Value> + use<'a> {
    let Candidate { cluster, object, owners, .. } = *candidate;
    let is_ours = move |(kind, name): &(Text, Text)| {
        owners.iter().chain([object]).any(|it| it["kind"] == kind.as_str() && name == it.name())
    };
    cluster.list(&POD, object.namespace()).iter().filter(move |pod| {
        is_ours(&(POD.kind, pod.name().into())) || podfate_scheduler::owners(pod).iter().any(is_ours)
    })
}

/// Whether `workload` belongs to `job`.
pub(super) fn is_of(workload: &Value, job: &Value) -> bool {
    let is_job = |owner: &Value| owner["kind"] == job["kind"] && owner["name"] == job.name();
    workload.namespace() == job.namespace() && workload["metadata"]["ownerReferences"].items().iter().any(is_job)
}

/// The assignment of each of `sets` in an admitted Workload, if the job still asks for what that was admitted with.
/// Otherwise Kueue replaces the Workload, and the job waits again.
pub(super) fn assignments<'a>(
    config: &Config,
    candidate: &Candidate,
    workload: &'a Value,
    sets: &[PodSet],
) -> Option<Vec<&'a Value>> {
    let each =
        |set: &PodSet| demand::of_pod(config, demand::adjusted(candidate.cluster, workload.namespace(), set).spec());
    let assignment = |set: &PodSet| {
        let named = |list: &'a Value| list.items().iter().find(|it| it["name"] == set.name.as_str());
        let (stored, assigned) =
            (named(&workload["spec"]["podSets"])?, named(&workload["status"]["admission"]["podSetAssignments"])?);
        let has_count = [stored, assigned].iter().any(|it| it["count"].as_int() == Some(set.count));
        (has_count && each(set) == each(&PodSet { template: stored["template"].clone(), ..set.clone() }))
            .then_some(assigned)
    };
    sets.iter()
        .map(assignment)
        .collect::<Option<_>>()
        .filter(|_| workload["spec"]["podSets"].items().len() == sets.len())
}
