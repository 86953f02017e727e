//! `explain` reads every recorded refusal under the id that `check` gives it, and every failure on a real node.

use anyhow::Result;
use podfate_data::Value;
use podfate_harness::compare::{Aspect, Difference};
use podfate_harness::node::{Recording, Stack};
use podfate_harness::replay::replay_with;
use podfate_harness::suite::{Mode, Suite};

/// The real refusal of the object or of its pod, or the scheduler's message.
fn refusal(real: &Value) -> Option<&str> {
    [&real["status"], &real["pod"]["status"], &real["placement"]].into_iter().find_map(|said| said["message"].as_str())
}

fn differences(real: &Value, result: &Value, _exit_code: u8) -> Vec<Difference> {
    let Some(message) = refusal(real) else { return Vec::new() };
    let explained = podfate_explain::explain(message).explanations;
    let ids: Vec<_> = explained.iter().map(|explanation| explanation.finding.id.name()).collect();
    let is_cause = |finding: &&Value| finding["severity"] == "error" && !finding["behindRefusal"].is_true();
    let first = result["findings"].items().iter().find(is_cause).map_or("nothing", |finding| finding["id"].str());
    // Whether `check` refuses at all is the replay's to judge.
    if ids.contains(&first) || first == "nothing" && !ids.is_empty() {
        return Vec::new();
    }
    vec![Difference::new(
        Aspect::Reason,
        format_args!("{message:.400}"),
        format_args!("checks {first}, and explains {ids:?}"),
    )]
}

#[test]
fn every_recorded_refusal_is_explained_under_the_id_of_check() -> Result<()> {
    let mut wrong = Vec::new();
    for suite in Suite::all()?.into_iter().filter(|suite| suite.mode != Mode::Node) {
        for &version in &suite.versions {
            let agreement = replay_with(&suite, version, "", differences)?;
            if !agreement.differing.is_empty() {
                wrong.push(format!("{} {version}: {}", suite.name, agreement.summary(3)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    Ok(())
}

#[test]
fn every_failure_on_a_real_node_is_explained() -> Result<()> {
    let (mut count, mut silent) = (0, Vec::new());
    for suite in Suite::all()?.into_iter().filter(|suite| suite.mode == Mode::Node) {
        let stacks = Stack::of(&suite)?;
        for (&version, &stack) in
            suite.versions.iter().flat_map(|version| stacks.iter().map(move |stack| (version, stack)))
        {
            // The reason `Error` comes with what a program printed, which may be anything.
            let is_the_nodes = |fate: &&Value| !fate["started"].is_true() && fate["reason"] != "Error";
            for fate in Recording::read(&suite, version, stack)?.fates.iter().filter(is_the_nodes) {
                let message = fate["message"].str();
                let found = podfate_explain::explain(&format!("{}: {message}", fate["reason"].str())).explanations;
                count += 1;
                if !matches!(&found[..], [only] if !only.finding.message.contains("its status is")) {
                    let found: Vec<_> = found.iter().map(|one| &one.finding.message).collect();
                    silent.push(format!("{message:.600}\n  gives {found:?}"));
                }
            }
        }
    }
    assert!(count > 100 && silent.is_empty(), "of {count}:\n{}", silent.join("\n"));
    Ok(())
}
