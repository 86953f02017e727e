//! Makes the verdict unknown when a kind that could decide it could not be listed.

use podfate_cluster::{KindInfo, Role, UnreadKind};
use podfate_finding::Phase;

use super::requests::{Level, Requests, Standing};
use crate::engine::kinds;
use crate::fate::Fate;

pub(super) fn report(requests: &Requests, fate: &mut Fate) {
    for unread in requests.engine.unread.iter() {
        let own_row = KindInfo::find(kinds(), &unread.kind);
        let mut rows = kinds().iter().filter(|info| unread.covers(&info.kind)).chain(own_row);
        if let Some((phase, what)) = rows.find_map(|info| decided(requests, unread, info)) {
            fate.report(phase, requests.engine.assume_pass().apply(unread.gap(what)));
        }
    }
}

/// The first phase that the kind could decide for these requests, and the words for it in the message.
fn decided(requests: &Requests, unread: &UnreadKind, info: &KindInfo) -> Option<(Phase, &'static str)> {
    let namespace = &requests.subject.namespace;
    let is_known_here = unread.spares(namespace) || namespace.is_empty() && !unread.except.is_empty();
    let is_admin = requests.question.user.is_in("system:masters");
    if is_known_here && info.role != Role::Capacity || is_admin && info.role == Role::Grant {
        return None;
    }
    let concerns = |level: &Level| (info.concerns)(&level.trace.object);
    info.affects.iter().find_map(|phase| {
        if KindInfo::REQUESTS.contains(phase) {
            // A real server's answer takes every kind into account.
            let mut local =
                requests.levels.iter().filter(|level| level.standing == Standing::Real && !level.trace.answered);
            let is_in = |level: &Level| level.phase() == *phase || level.is_pod() && *phase == Phase::PodRequests;
            let what = if info.role == Role::Grant { "who may ask" } else { "admission" };
            local.any(|level| is_in(level) && concerns(level)).then_some((*phase, what))
        } else {
            requests.pods().any(|(_, pod)| pod.is_admitted() && concerns(pod)).then_some((*phase, "where the pod fits"))
        }
    })
}
