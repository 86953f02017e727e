//! The action's download of a released program. `packaging/try` has the other ways of installing.
#![cfg(target_os = "linux")]

use crate::support::{Desk, objects, repository};

#[test]
fn the_action_takes_a_released_program_and_builds_only_where_there_is_none() {
    let action = objects(&std::fs::read_to_string(repository().join("action.yml")).unwrap()).remove(0);
    let desk = Desk::with(&[("step.sh", action["runs"]["steps"][0]["run"].str()), ("podfate", "the release")]);
    let release = "r/releases/download/v1";
    let archives = "podfate-1-linux-amd64.tar.gz podfate-1-linux-arm64.tar.gz";
    let publish = format!("mkdir -p {release} && for it in {archives}; do tar -czf {release}/$it podfate; done");
    desk.expect(&format!("{publish} && cd {release} && sha256sum {archives} > SHA256SUMS"), 0, "");
    let finds = |given: &str, code: i32| {
        let places = "GITHUB_SERVER_URL=file://$PWD REPOSITORY=r RUNNER_TEMP=temp GITHUB_OUTPUT=output";
        let step = format!("GITHUB_ACTION_PATH='{}' bash -eo pipefail step.sh", repository().display());
        desk.expect(&format!("rm -rf temp; : > output; {given} {places} {step}"), code, "");
        assert_eq!(desk.path().join("temp/podfate/bin/podfate").exists(), !desk.read("output").is_empty());
        desk.read("output") == "found=true\n"
    };
    assert!(finds("REF=v1", 0) && finds("REF=main RELEASE=v1", 0));
    assert_eq!(desk.read("temp/podfate/bin/podfate"), "the release");
    assert!(!finds("REF=main", 0) && !finds("REF=v2", 0) && !finds("REF=v1 RELEASE=v2", 3));
    desk.expect(&format!("cd {release} && echo damage | tee -a {archives}"), 0, "");
    assert!(!finds("REF=v1", 1));
}
