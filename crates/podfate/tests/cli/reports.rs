//! Whole text reports, with their exit codes. `UPDATE_EXPECT=1 cargo test` writes them again.

use std::path::Path;

use expect_test::expect_file;

use crate::support::run_in;

/// The name of the file in `reports/expected`, and the command.
const REPORTS: [(&str, &str); 11] = [
    ("healthy", "check web.yaml --cluster cluster.yaml"),
    ("healthy-verbose", "check web.yaml --cluster cluster.yaml -v"),
    ("assumed", "check web.yaml"),
    ("denied", "check agent.yaml --cluster cluster.yaml"),
    ("unschedulable", "check train.yaml --cluster cluster.yaml"),
    ("misplaced", "check web.yaml --cluster cluster.yaml --expect-nodes pool=gpu"),
    ("rollout", "check server.yaml --cluster cluster.yaml"),
    ("unknown", "check web.yaml --cluster cluster.yaml --cluster webhook.yaml"),
    ("scan", "scan --cluster cluster.yaml --with restrict.yaml"),
    ("fix", "fix server.yaml --cluster cluster.yaml --unsafe"),
    ("bad-input", "check broken.yaml"),
];

#[test]
fn each_report_is_as_expected_to_the_last_character() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/reports");
    for (name, command) in REPORTS {
        let ran = run_in(&folder, &format!("{command} --no-config"), b"");
        let whole = format!("$ podfate {command}\n{}--- standard error\n{}--- exit {}\n", ran.out, ran.err, ran.code);
        expect_file![folder.join(format!("expected/{name}.txt"))].assert_eq(&whole);
    }
}
