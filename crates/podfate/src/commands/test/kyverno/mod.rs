//! Kyverno's `kyverno-test.yaml` suites, as `kyverno test` runs them. Resources are judged as they are written.

mod evaluate;
mod expectation;
mod kubernetes;
mod suite;

use super::file::Node;
use super::filter::Filter;
use super::outcome::{Outcome, Outcomes};
use evaluate::Evaluator;
use expectation::Expectation;
use suite::Suite;

pub(super) const GROUP: &str = "cli.kyverno.io";

pub(super) fn run(test: &Node, filter: &Filter) -> Outcomes {
    outcomes(test, filter).unwrap_or_else(|error| vec![("the whole suite".into(), Outcome::Broken(error))])
}

fn outcomes(test: &Node, filter: &Filter) -> anyhow::Result<Outcomes> {
    let suite = Suite::read(test)?;
    let evaluator = Evaluator::new(&suite)?;
    let judged: Vec<_> = suite.subjects.iter().map(|subject| (subject, evaluator.answers(subject))).collect();
    let mut outcomes = Outcomes::new();
    for entry in test.field("results").items()? {
        outcomes.extend(Expectation::new(entry, &suite, &evaluator)?.check(&judged, filter));
    }
    for check in test.field("checks").items()? {
        let line = format!("{}: podfate does not evaluate assertion trees", check.excerpt());
        outcomes.push((check.title(), Outcome::Unknown(vec![line])));
    }
    for (_, outcome) in &mut outcomes {
        if let Outcome::Failed(lines) | Outcome::Unknown(lines) | Outcome::Doubtful(lines) = outcome {
            lines.iter_mut().for_each(|line| suite.secrets.scrub(line));
        }
    }
    Ok(outcomes)
}
