use podfate_admission::plugins::quota::{Budget, charges};

use super::*;

const AUTHORED: &str = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.cpu: 3}}}";
const DUMPED: &str =
    "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.cpu: 10, pods: 9}},
    status: {hard: {requests.cpu: 10, pods: 9}, used: {requests.cpu: 3, pods: 1}}}";

fn asking(cpu: &str) -> Value {
    pod(&format!("containers: [{{name: app, image: a, resources: {{requests: {{cpu: {cpu}}}}}}}]"))
}

#[test]
fn the_tightest_limit_decides_how_many_replicas_fit() {
    let cluster = cluster(&[DUMPED]);
    let fit = |cpu, wanted| {
        let charges = charges(&cluster, cluster.state(), &asking(cpu), wanted, None);
        Budget::default().take(&charges, "pods").map(|(_, finding)| finding.message)
    };
    assert_eq!(fit("2", 3), None);
    assert_eq!(
        fit("2", 20),
        Some("ResourceQuota q has room for 3 of 20 more pods: each takes 2 of requests.cpu, and 7 is free".into())
    );
    assert_eq!(
        fit("0", 20),
        Some("ResourceQuota q has room for 8 of 20 more pods: each takes 1 of pods, and 8 is free".into())
    );
}

#[test]
fn findings_point_at_the_request_and_the_limit() {
    let found = |id| [format!("{id} /spec/containers/0/resources/requests/cpu <- /spec/hard/requests.cpu")];
    assert_eq!(errors(&create(&cluster(&[DUMPED]), &asking("8"))), found("quota-exceeded"));
    assert_eq!(errors(&create(&cluster(&[DUMPED]), &pod(""))), found("quota-must-specify"));
}

#[test]
fn a_quota_as_authored_counts_the_pods_that_were_given() {
    let cluster = cluster(&[AUTHORED, &asking("2").to_string()]);
    assert_eq!(["1", "1001m"].map(|cpu| create(&cluster, &asking(cpu)).code()), [201, 403]);
}

#[test]
fn in_a_complete_cluster_a_quota_with_no_status_only_warns_unless_it_is_an_input() {
    let trace = create(&build(complete(), &[AUTHORED], &[]), &asking("4"));
    assert_eq!(
        (trace.code(), trace.findings[0].id, trace.findings[0].severity),
        (201, Id::QuotaExceeded, Severity::Warning)
    );
    assert_eq!(create(&build(complete(), &[], &[AUTHORED]), &asking("4")).code(), 403);
}
