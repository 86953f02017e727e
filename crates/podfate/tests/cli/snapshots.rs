//! A snapshot answers as the cluster that it was made from does, or says that it cannot tell.

use podfate_harness::hooks::Stage;
use podfate_harness::suite::{Suite, stream};

use crate::support::Desk;

/// Of a large suite, so many cases are taken at even steps.
const MOST_CASES: usize = 80;

#[test]
fn every_suites_cluster_and_its_snapshot_give_one_verdict() {
    let (mut compared, mut lost) = (0, 0);
    for suite in Suite::all().unwrap() {
        let (version, stage) = (*suite.versions.iter().max().unwrap(), Stage::set(&suite, 0).unwrap());
        let cases = suite.cases(version).unwrap();
        let cases = cases.iter().step_by(cases.len().div_ceil(MOST_CASES)).map(|case| &case.object);
        // Any other case would join the cluster, and some are broken on purpose.
        let workloads: Vec<_> =
            cases.filter(|object| podfate_data::pod::template_path(&podfate_data::Gvk::of(object)).is_some()).collect();
        if workloads.is_empty() || crate::support::objects(&stage.cluster).is_empty() {
            continue;
        }
        let desk = Desk::with(&[("cluster.yaml", &stage.cluster), ("cases.yaml", &stream(workloads))]);
        desk.run("snapshot --cluster cluster.yaml snapshot.yaml").exits(0);
        let verdicts = |cluster: &str| {
            let flags = suite.cluster_flags().join(" ");
            let command = format!(
                "check cases.yaml --each -o json --complete --cluster {cluster} --kube-version {version} {flags}"
            );
            let results = desk.run(command.trim_end()).json()["results"].clone();
            Vec::from_iter(
                results.items().iter().map(|result| (result["subject"]["name"].text(), result["verdict"].text())),
            )
        };
        let (whole, shared) = (verdicts("cluster.yaml"), verdicts("snapshot.yaml"));
        assert_eq!(whole.len(), shared.len(), "{}", suite.name);
        for (whole, shared) in whole.iter().zip(&shared) {
            assert!(whole == shared || shared.1 == "unknown", "{}: {whole:?} becomes {shared:?}", suite.name);
            (compared, lost) = (compared + 1, lost + usize::from(whole != shared));
        }
    }
    assert!(compared > 1000 && lost * 50 < compared, "{lost} of {compared} became unknown");
}

/// Every kind that a snapshot lists is one that the shipped role may read, but for Secrets.
#[test]
fn the_readers_role_covers_the_table_of_kinds() {
    let role = std::fs::read_to_string(crate::support::repository().join("deploy/reader.yaml")).unwrap();
    let rules = crate::support::objects(&role).remove(0)["rules"].clone();
    let listed = podfate_engine::kinds().iter().map(|info| info.kind.clone()).chain(podfate_addons::workload_kinds());
    // No snapshot holds these, but a live check of an Application lists them.
    let projects = podfate_data::GroupKind::new("argoproj.io", "AppProject");
    for kind in listed.chain([projects]).filter(|kind| kind.kind != "Secret") {
        let stem = kind.kind.to_lowercase().trim_end_matches('y').to_owned();
        let covers = |rule: &podfate_data::Value| {
            rule["apiGroups"].strs().any(|group| group == kind.group)
                && rule["resources"]
                    .strs()
                    .any(|name| name == "*" || name.starts_with(&stem) && name.len() <= stem.len() + 3)
        };
        assert!(rules.items().iter().any(covers), "deploy/reader.yaml lacks {kind}");
    }
}
