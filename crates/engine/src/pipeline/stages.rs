//! Workloads in which some pods end before others start, such as a JobSet with `dependsOn`.

use std::collections::BTreeSet;

use super::requests::Requests;
use crate::fate::Fate;

/// Runs `follow` on the pods of each stage. The counts and the placement are those of the first stage that is stopped,
/// or else of the largest.
pub(super) fn each(requests: &mut Requests, fate: &mut Fate, follow: impl Fn(&Requests, &mut Fate)) {
    let children = requests.levels.iter().filter_map(|level| level.child());
    let stages: BTreeSet<usize> = children.flat_map(|child| child.stages.iter().copied()).collect();
    if stages.is_empty() {
        return follow(requests, fate);
    }
    let (mut outcomes, mut first_taken) = (Vec::new(), None);
    for stage in stages {
        requests.stage = Some(stage);
        let before = fate.findings.len();
        follow(requests, fate);
        let is_stopped = fate.findings.iter().skip(before).any(|finding| finding.is_blocker());
        let wanted = fate.replicas.as_ref().map_or(0, |replicas| replicas.wanted);
        outcomes.push((if is_stopped { i64::MAX } else { wanted }, fate.replicas.take(), fate.placement.take()));
        // The inputs that follow are applied while the first stage runs.
        let taken = std::mem::take(&mut fate.taken);
        first_taken.get_or_insert(taken);
    }
    requests.stage = None;
    fate.taken = first_taken.unwrap_or_default();
    if let Some((_, replicas, placement)) = outcomes.into_iter().rev().max_by_key(|(rank, ..)| *rank) {
        (fate.replicas, fate.placement) = (replicas, placement);
    }
}
