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

use podfate_admission::ApiServer;
use podfate_admission::request::{Trace, submit, submit_all};
use podfate_cluster::Moment;
use podfate_finding::Phase;

pub use self::displaced::land_together;
use self::present::Present;
pub(crate) use self::present::freed_by;
pub(crate) use self::replicas::ORDER;
use self::requests::{Requests, own_submission};
use crate::engine::{Engine, Reach};
use crate::fate::{Fate, Question};

/// What follows the user's own request, in order. Several manifests take each leg side by side, as in admission.
const LEGS: [fn(&mut Progress); 3] = [follow_controllers, place_pods, rehearse_updates];

/// A manifest on its way.
struct Progress<'a> {
    engine: &'a Engine,
    requests: Requests<'a>,
    present: Present,
    fate: Fate,
}

/// Follows a manifest as far as it gets, and continues past a refusal to find the blockers behind it.
pub fn judge(engine: &Engine, question: Question) -> Fate {
    let (settled, sent) = (settled(engine), own_submission(engine, question).map(|own| submit(engine, own)));
    let mut progress = Progress::new(engine, settled.as_ref(), question, sent);
    LEGS.iter().for_each(|take| take(&mut progress));
    progress.finish()
}

/// As [`judge`] for each.
pub(crate) fn judge_all(questions: &[(&Engine, Question)]) -> Vec<Fate> {
    let own = questions.iter().map(|&(engine, question)| Some((&**engine, own_submission(engine, question)?)));
    let submissions: Vec<Option<(&ApiServer, _)>> = own.collect();
    let mut traces = submit_all(&Vec::from_iter(submissions.iter().flatten().copied())).into_iter();
    let settled = Vec::from_iter(questions.iter().map(|(engine, _)| settled(engine)));
    let each = questions.iter().zip(&settled).zip(&submissions);
    let mut all = Vec::from_iter(each.map(|((&(engine, question), settled), own)| {
        Progress::new(engine, settled.as_ref(), question, own.and_then(|_| traces.next()))
    }));
    LEGS.iter().for_each(|take| all.iter_mut().for_each(take));
    all.into_iter().map(Progress::finish).collect()
}

/// The cluster that controllers meet, if it is another: the installer sends its request once, and they try again.
fn settled(engine: &Engine) -> Option<Engine> {
    let moment = engine.overlay().moment;
    match engine.later.as_deref() {
        Some((later, Reach::Request)) => Some(later.at(moment.map(Moment::settled))),
        _ => moment.filter(|moment| moment.sent < moment.awaited).map(|moment| engine.at(Some(moment.settled()))),
    }
}

impl<'a> Progress<'a> {
    fn new(engine: &'a Engine, settled: Option<&'a Engine>, question: Question<'a>, sent: Option<Trace>) -> Self {
        let mut requests = Requests::start(engine, question, sent);
        requests.engine = settled.unwrap_or(engine);
        let fate = Fate::new(requests.own().trace.gvk.clone(), requests.subject.clone());
        Progress { engine, present: Present::of(&requests), requests, fate }
    }

    fn finish(self) -> Fate {
        let Progress { engine, requests, mut fate, .. } = self;
        unread::report(&requests, &mut fate);
        install::report(&requests, &mut fate);
        crate::apparmor::faults(requests.question.object).for_each(|finding| fate.report(Phase::Node, finding));
        fate.requests = requests.into_traces().chain(fate.requests).collect();
        summary::add_cluster_findings(engine, &mut fate);
        summary::tidy(&mut fate.findings);
        summary::drop_advice_that_was_taken(engine, &mut fate.findings);
        engine.advisers.iter().for_each(|advise| advise(&fate.requests, &mut fate.findings));
        fate
    }
}

fn follow_controllers(Progress { requests, present, fate, .. }: &mut Progress) {
    requests.follow_controllers(&present.ended_first);
    requests.report(fate);
    queue::report(requests, fate);
}

fn place_pods(Progress { engine, requests, present, fate }: &mut Progress) {
    stages::each(requests, fate, |requests, fate| {
        requests.add_wish(&mut fate.wish);
        let admitted = quota::admit(requests, present, fate);
        placement::follow(requests, present, &admitted, fate);
    });
    fate.taken.is_early = engine.later.is_some();
}

fn rehearse_updates(Progress { requests, fate, .. }: &mut Progress) {
    fate.requests = update::follow(requests, fate);
}
