//! Follows one manifest through every phase. Each reports its findings, and calls `Fate::prove` if it reaches its end.

mod claim_quota;
mod displaced;
mod in_place;
mod install;
mod landing;
mod placement;
mod present;
mod queue;
mod queue_writes;
mod quota;
mod replicas;
mod requests;
mod rollout;
mod room;
mod scale_down;
mod stages;
mod summary;
mod surge;
mod unread;
mod update;

use podfate_admission::request::Trace;
use podfate_cluster::Moment;
use podfate_finding::Phase;

pub use self::displaced::land_together;
use self::present::Present;
pub(crate) use self::present::freed_by;
pub(crate) use self::replicas::ORDER;
use self::requests::Requests;
pub(crate) use self::requests::own_submission;
use crate::engine::{Engine, Reach};
use crate::fate::{Fate, Question};

/// Follows a manifest as far as it gets, and continues past a refusal to find the blockers behind it.
pub fn judge(engine: &Engine, question: Question) -> Fate {
    resume(engine, question, None)
}

/// The same, where the user's own request may have been `sent` already.
pub(crate) fn resume(engine: &Engine, question: Question, sent: Option<Trace>) -> Fate {
    // The installer sends its request once, and controllers try again.
    let moment = engine.overlay().moment;
    let settled = match engine.later.as_deref() {
        Some((later, Reach::Request)) => Some(later.at(moment.map(Moment::settled))),
        _ => moment.filter(|moment| moment.sent < moment.awaited).map(|moment| engine.at(Some(moment.settled()))),
    };
    let mut requests = Requests::start(engine, question, sent);
    requests.engine = settled.as_ref().unwrap_or(engine);
    let present = Present::of(&requests);
    requests.follow_controllers(&present.ended_first);

    let mut fate = requests.report();
    queue::report(&requests, &mut fate);
    stages::each(&mut requests, &mut fate, |requests, fate| {
        requests.add_wish(&mut fate.wish);
        let admitted = quota::admit(requests, &present, fate);
        placement::follow(requests, &present, &admitted, fate);
    });
    fate.taken.is_early = engine.later.is_some();
    let refused_updates = update::follow(&requests, &mut fate);
    unread::report(&requests, &mut fate);
    install::report(&requests, &mut fate);

    fate.requests = requests.into_traces().chain(refused_updates).collect();
    crate::apparmor::faults(question.object).for_each(|finding| fate.report(Phase::Node, finding));
    summary::add_cluster_findings(engine, &mut fate);
    summary::tidy(&mut fate.findings);
    summary::drop_advice_that_was_taken(engine, &mut fate.findings);
    engine.advisers.iter().for_each(|advise| advise(&fate.requests, &mut fate.findings));
    fate
}
