//! A subject is either a manifest, or stands in for a part of a repository that could not be rendered.

use podfate_admission::ApiServer;
use podfate_admission::request::{Trace, submit_all};
use podfate_cluster::Sources;
use podfate_data::{Gvk, ObjectKey};
use podfate_finding::Phase;

use crate::engine::Engine;
use crate::fate::{Fate, Question};
use crate::pipeline::{own_submission, resume};
use crate::policy_order::in_every_order;

/// Follows a manifest as far as it gets, and continues past a refusal to find the blockers behind it.
pub fn judge(engine: &Engine, question: Question) -> Fate {
    judge_after(engine, question, Sent::default())
}

/// What became of a manifest's own request, if that was made ahead of the rest.
#[derive(Default)]
pub struct Sent(Option<Trace>);

/// Makes the own requests of a handful of manifests side by side, which is faster than one after another. There is an
/// answer for each item.
pub fn send_all(questions: &[Option<(&Engine, Question)>]) -> Vec<Sent> {
    let submissions = questions.iter().map(|asked| {
        let (engine, question) = asked.filter(|(_, question)| !Sources::is_stand_in(question.object))?;
        Some((&**engine, own_submission(engine, question)?))
    });
    let submissions: Vec<Option<(&ApiServer, _)>> = submissions.collect();
    let mut traces = submit_all(&Vec::from_iter(submissions.iter().flatten().copied())).into_iter();
    submissions.iter().map(|submission| Sent(submission.and_then(|_| traces.next()))).collect()
}

/// As [`judge`], with what [`send_all`] gave for the same engine and question.
pub fn judge_after(engine: &Engine, question: Question, sent: Sent) -> Fate {
    if !Sources::is_stand_in(question.object) {
        return with_gaps_of_sources(engine, in_every_order(engine, question, resume(engine, question, sent.0)));
    }
    let subject = ObjectKey { namespace: "".into(), ..ObjectKey::of(question.object) };
    let mut fate = Fate::new(Gvk::of(question.object), subject);
    if let Some(findings) = engine.settings().sources.of(&fate.subject) {
        findings.iter().for_each(|own| fate.report(Phase::Request, engine.assume_pass().apply(own.clone())));
        Phase::ALL.into_iter().for_each(|phase| fate.prove(phase));
    }
    fate
}

/// An object that the cluster lacks is not merely assumed, where only an unrendered source could bring it.
fn with_gaps_of_sources(engine: &Engine, mut fate: Fate) -> Fate {
    if engine.settings().sources.is_partial() {
        let gaps: Vec<_> = fate.assumptions().into_iter().filter_map(|key| engine.left_to_source(key)).collect();
        for gap in gaps.into_iter().map(|gap| engine.assume_pass().apply(gap)) {
            // A dry run may have shown the same.
            if fate.findings.iter().all(|known| known.message != gap.message) {
                fate.report(Phase::Request, gap);
            }
        }
    }
    fate
}
