//! Kueue's own requests, which policies, quotas and webhooks can stop.

use super::{cluster, expect, job, queued_deployment, run};
use crate::support::{Desk, findings};

fn rule(group: &str, resource: &str, operation: &str) -> String {
    format!("[{{apiGroups: ['{group}'], apiVersions: ['*'], operations: [{operation}], resources: [{resource}]}}]")
}

fn policy(rules: &str, expression: &str) -> String {
    let head =
        "---\n{apiVersion: admissionregistration.k8s.io/v1, metadata: {name: p}, kind: ValidatingAdmissionPolicy";
    format!(
        "{head}, spec: {{matchConstraints: {{resourceRules: {rules}}}, validations: [{{expression: \"{expression}\"}}]}}}}\n\
         {head}Binding, spec: {{policyName: p, validationActions: [Deny]}}}}\n"
    )
}

/// A webhook configuration of the `kind` Mutating or Validating, for the creation of Workloads.
fn workload_webhook(kind: &str, name: &str, service: &str) -> String {
    format!(
        "---\n{{apiVersion: admissionregistration.k8s.io/v1, kind: {kind}WebhookConfiguration, metadata: {{name: {service}}}, webhooks: \
         [{{name: {name}, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {{service: {{name: {service}, namespace: kueue-system}}}}, rules: {}}}]}}\n",
        rule("kueue.x-k8s.io", "workloads", "CREATE")
    )
}

#[test]
fn a_policy_can_refuse_kueues_own_requests() {
    let is_kueue = "request.userInfo.username == 'system:serviceaccount:kueue-system:kueue-controller-manager'";
    for (rules, breach, input, words) in [
        (
            rule("batch", "jobs", "UPDATE"),
            "has(object.spec.template.spec.nodeSelector)",
            job(2, 1),
            "Kueue resumes it is refused",
        ),
        (
            rule("", "pods", "UPDATE"),
            "has(object.spec.nodeSelector)",
            queued_deployment(2),
            "lifts the pod's gate is refused",
        ),
        (
            rule("kueue.x-k8s.io", "workloads", "CREATE"),
            "object.spec.podSets[0].count == 2",
            job(2, 1),
            "its Workload is refused",
        ),
    ] {
        let refusing = cluster(8, "") + &policy(&rules, &format!("!({breach})"));
        assert!(expect(&refusing, &input, "queued", &[])["queue"]["admitted"].is_false());
        run(&refusing, &input, "check").exits(1).says(words);
        expect(
            &(cluster(8, "") + &policy(&rules, is_kueue)),
            &input,
            if rules.contains("pods") { "frozen" } else { "passes" },
            &[],
        );
    }
}

#[test]
fn a_quota_counts_workloads() {
    let limited = |most: u32| {
        let hard = format!("{{count/workloads.kueue.x-k8s.io: {most}}}");
        cluster(8, "")
            + &format!("---\n{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: r}}, spec: {{hard: {hard}}}}}\n")
    };
    expect(&limited(0), &job(2, 1), "queued", &[]);
    expect(&limited(1), &job(2, 1), "passes", &[]);
    expect(&limited(1), &queued_deployment(2), "queued", &[]);
    expect(&limited(2), &queued_deployment(2), "passes", &[]);
}

#[test]
fn only_anothers_webhook_on_workloads_is_unknown() {
    let suspended = job(1, 1).replace("completionMode", "suspend: true, completionMode");
    let own = cluster(8, "")
        + &workload_webhook("Mutating", "mworkload.kb.io", "kueue-webhook-service")
        + &workload_webhook("Validating", "vworkload.kb.io", "kueue-webhook-service");
    let (plain, result) = (expect(&cluster(8, ""), &suspended, "passes", &[]), expect(&own, &suspended, "passes", &[]));
    assert_eq!((findings(&result), result["requests"].items().len()), (findings(&plain), 2));
    let other = own + &workload_webhook("Validating", "other.example.com", "other");
    expect(&other, &suspended, "unknown", &[]);
    run(&other, &suspended, "check --assume-pass other.example.com").exits(0);
}

#[test]
fn a_snapshot_of_files_proves_no_more_than_they_do() {
    let unrelated = workload_webhook("Mutating", "other.example.com", "other").replace("[workloads]", "[others]");
    let kueues = workload_webhook("Mutating", "mworkload.kb.io", "kueue-webhook-service");
    let suspended = job(9, 1).replace("completionMode", "suspend: true, completionMode");
    for (webhooks, input) in [(unrelated, queued_deployment(9)), (kueues, suspended)] {
        let desk = Desk::with(&[("cluster.yaml", &(cluster(8, "") + &webhooks)), ("input.yaml", &input)]);
        desk.run("snapshot --cluster cluster.yaml snapshot.yaml").exits(0);
        for source in ["cluster.yaml", "snapshot.yaml"] {
            assert_eq!(desk.run(&format!("check input.yaml -o json --cluster {source}")).result()["verdict"], "queued");
        }
    }
}
