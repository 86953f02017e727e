//! A subject is either a manifest, or stands in for a part of a repository that could not be rendered.

use podfate_cluster::Sources;
use podfate_data::{Gvk, ObjectKey};
use podfate_finding::Phase;

use crate::engine::Engine;
use crate::fate::{Fate, Question};
use crate::pipeline;
use crate::policy_order::in_every_order;

/// Follows a manifest as far as it gets, and continues past a refusal to find the blockers behind it.
pub fn judge(engine: &Engine, question: Question) -> Fate {
    match Sources::is_stand_in(question.object) {
        true => of_stand_in(engine, question),
        false => completed(engine, question, pipeline::judge(engine, question)),
    }
}

/// As [`judge`] for each, and faster for a handful.
pub fn judge_all(questions: &[(&Engine, Question)]) -> Vec<Fate> {
    if questions.iter().any(|(_, question)| Sources::is_stand_in(question.object)) {
        return questions.iter().map(|(engine, question)| judge(engine, *question)).collect();
    }
    let fates = pipeline::judge_all(questions).into_iter().zip(questions);
    fates.map(|(fate, (engine, question))| completed(engine, *question, fate)).collect()
}

fn completed(engine: &Engine, question: Question, fate: Fate) -> Fate {
    with_gaps_of_sources(engine, in_every_order(engine, question, fate))
}

fn of_stand_in(engine: &Engine, question: Question) -> Fate {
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
