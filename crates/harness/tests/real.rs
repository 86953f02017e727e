//! Tests against real control planes.

use std::path::Path;

use anyhow::{Result, ensure};
use podfate_data::Version;
use podfate_harness::random::{self, Requests, Trial};
use podfate_harness::suite::Suite;
use podfate_harness::{compare, record, scheduling};

/// How many cases of a suite are sent again.
const SAMPLE: usize = 60;

fn random_cases_agree(trial: &Trial, version: Version) -> Result<()> {
    for (workloads, updates, count) in
        [(false, false, 2000), (false, true, 500), (true, false, 1000), (true, true, 500)]
    {
        let tally = trial.run(&random::cases(Requests { workloads, updates }, version, 1, count)?)?;
        random::print_groups(trial, &tally, 5)?;
        ensure!(tally.groups.is_empty(), "{} of {} agree", tally.agreed, tally.total());
        let admitted: usize = tally.codes.range(..300).map(|(_, count)| count).sum();
        let is_varied = admitted > count / 10 && tally.total() - admitted > count / 10;
        ensure!(is_varied, "the cases are too one-sided to show much: {:?}", tally.codes);
    }
    Ok(())
}

/// Whether two refusals have the same errors of two PodSecurityPolicies, with the other policy's first. A server takes
/// them from a map (`computeSecurityContext`, plugin/pkg/admission/security/podsecuritypolicy/admission.go).
fn swaps_policies(one: &str, other: &str) -> bool {
    let parts = [one, other].map(|text| text.strip_suffix(']')?.split_once("unable to admit pod: ["));
    let [Some((start, errors)), Some((other_start, others))] = parts else { return false };
    let swapped = |(at, _): (usize, &str)| format!("{} {}", &errors[at + 1..], &errors[..at]);
    start == other_start && errors.match_indices(" spec.").map(swapped).any(|swapped| swapped == others)
}

#[test]
fn only_the_order_of_two_policies_may_differ() {
    let refusal = |errors: &str| format!("403 PodSecurityPolicy: unable to admit pod: [{errors}]");
    let swaps = |errors| swaps_policies(&refusal("spec.a: no spec.b[0]: no spec.c: no"), &refusal(errors));
    assert!(swaps("spec.c: no spec.a: no spec.b[0]: no"));
    assert!(!swaps("spec.b[0]: no spec.a: no spec.c: no") && !swaps("spec.c: no spec.a: no"));
}

fn recording_holds(name: &str, version: Version) -> Result<()> {
    sample_holds(name, version, SAMPLE)
}

fn sample_holds(name: &str, version: Version, size: usize) -> Result<()> {
    let suite = Suite::open(Path::new(name))?;
    let recorded = suite.recorded_cases(version)?;
    let step = recorded.len().div_ceil(size);
    let (cases, rows): (Vec<_>, Vec<_>) = recorded.into_iter().step_by(step).unzip();
    let live = record::answers(&suite, version, &cases)?;
    ensure!(live.len() == rows.len(), "{name} {version}: {} of {} cases were answered", live.len(), rows.len());
    for (recorded, live) in rows.iter().zip(&live) {
        let mut found = compare::drift(recorded, live);
        found.retain(|it| it.aspect != compare::Aspect::Reason || !swaps_policies(&it.real, &it.ours));
        ensure!(found.is_empty(), "{name} {version}: {} is answered otherwise now: {found:#?}", recorded["name"]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a real control plane"]
fn random_cases_agree_on_1_34() -> Result<()> {
    Trial::with(Version(34), |trial| random_cases_agree(trial, Version(34)))
}

#[test]
#[ignore = "needs a real control plane"]
fn random_cases_agree_on_1_24() -> Result<()> {
    Trial::with(Version(24), |trial| random_cases_agree(trial, Version(24)))
}

#[test]
#[ignore = "needs a real control plane"]
fn recorded_requests_match_a_live_server() -> Result<()> {
    recording_holds("pod-validation", Version(34))?;
    recording_holds("webhooks", Version(34))?;
    recording_holds("pod-updates", Version(24))
}

#[test]
#[ignore = "needs a real control plane"]
fn recorded_workloads_match_live_controllers() -> Result<()> {
    recording_holds("incident-gpu-psp", Version(24))
}

#[test]
#[ignore = "needs a real control plane"]
fn recorded_placements_match_a_live_scheduler() -> Result<()> {
    recording_holds("incident-misplaced-notebook", Version(34))
}

#[test]
#[ignore = "needs a real control plane"]
fn recorded_replicas_and_victims_match_a_live_scheduler() -> Result<()> {
    ["rollouts", "preemption", "devices"].iter().try_for_each(|suite| sample_holds(suite, Version(34), 12))
}

#[test]
#[ignore = "needs a real control plane"]
fn random_workloads_agree_with_the_scheduler() -> Result<()> {
    let tally = scheduling::Args::seeded(1, 200).tally()?;
    ensure!(tally.differ + tally.failed == 0 && tally.unknown + tally.void <= 8, "{tally:?}");
    ensure!((40..160).contains(&tally.ran), "the scenarios are too one-sided to show much: {tally:?}");
    Ok(())
}
