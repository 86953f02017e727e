//! What the recorded suites cannot show: findings, gaps and defects.

use std::sync::Arc;

use podfate_cluster::{Builder, Settings, User};
use podfate_data::{Resource, ServerVersion, Value, Version};
use podfate_finding::{Finding, Id};

use crate::client::{DryRun, LiveServer, Submission};
use crate::kinds::KINDS;
use crate::request::{Trace, submit};
use crate::server::{ApiServer, Flags};
use crate::testing::object;

const PODS: &str = "{resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}";
const DENY: &str = "validationActions: [Deny]";

fn cluster(minor: u8, policy: &str, binding: &str) -> ApiServer {
    let mut builder =
        Builder::new(Settings { release: ServerVersion::stock(Version(minor)), ..Settings::default() }, KINDS);
    let head = "apiVersion: admissionregistration.k8s.io/v1, metadata: {name: p}, kind: ValidatingAdmissionPolicy";
    builder.add(object(&format!("{{{head}, spec: {{matchConstraints: {PODS}, {policy}}}}}")));
    builder.add(object(&format!("{{{head}Binding, spec: {{policyName: p, {binding}}}}}")));
    ApiServer::new(builder.build(), &Flags::default(), Vec::new(), None).unwrap()
}

fn judge(policy: &str, binding: &str) -> Trace {
    let containers = "[{name: a, image: 'a:1'}, {name: b, image: 'b:latest'}, {name: c, image: 'c:1'}]";
    let pod =
        object(&format!("{{apiVersion: v1, kind: Pod, metadata: {{name: x}}, spec: {{containers: {containers}}}}}"));
    submit(&cluster(34, policy, binding), Submission::create(&pod, &User::admin()))
}

fn finding(trace: &Trace, id: Id) -> &Finding {
    trace.findings.iter().find(|finding| finding.id == id).unwrap()
}

#[test]
fn a_violation_points_at_the_deciding_field() {
    for (expression, field) in [
        ("object.spec.containers.all(c, !c.image.endsWith(':latest'))", "/spec/containers/1/image"),
        ("size(object.spec.containers.filter(c, c.image == 'b:latest')) == 0", "/spec/containers/1/image"),
        ("object.spec.containers.exists(c, c.name == 'z')", "/spec/containers"),
        ("has(object.spec.runtimeClassName)", "/spec/runtimeClassName"),
        ("object.metadata.labels.team == 'a'", "/metadata/labels"),
    ] {
        let trace = judge(&format!("validations: [{{expression: \"{expression}\"}}]"), DENY);
        let found = finding(&trace, Id::AdmissionPolicy);
        assert_eq!(found.place.path.as_str(), field, "{expression}");
        assert_eq!(found.related[0].path.as_str(), "/spec/validations/0/expression");
    }
}

#[test]
fn a_violation_in_a_shared_map_points_at_the_place_that_was_read() {
    let containers =
        "[{name: a, image: i, securityContext: &root {runAsUser: 0}}, {name: b, image: i, securityContext: *root}]";
    let pod =
        object(&format!("{{apiVersion: v1, kind: Pod, metadata: {{name: x}}, spec: {{containers: {containers}}}}}"));
    let expression = "object.spec.containers.all(c, c.name == 'a' || c.securityContext.runAsUser != 0)";
    let server = cluster(34, &format!("validations: [{{expression: \"{expression}\"}}]"), DENY);
    let trace = submit(&server, Submission::create(&pod, &User::admin()));
    let path = &finding(&trace, Id::AdmissionPolicy).place.path;
    assert_eq!(path.as_str(), "/spec/containers/1/securityContext/runAsUser");
}

#[test]
fn a_gap_never_goes_through_the_failure_policy() {
    let gap = "validations: [{expression: \"timestamp(0).getHours('Local') == 0\"}]";
    let params = "paramKind: {apiVersion: v1, kind: ConfigMap}, validations: [{expression: 'true'}]";
    for failure_policy in ["Fail", "Ignore"] {
        for policy in [gap, params] {
            let binding = format!("{DENY}, paramRef: {{name: a, parameterNotFoundAction: Allow}}");
            let trace = judge(&format!("failurePolicy: {failure_policy}, {policy}"), &binding);
            assert!(trace.has_gap && trace.refusal.is_none(), "{failure_policy} {policy}");
        }
    }
    for policy in [gap, params] {
        let trace = judge(policy, "validationActions: [Warn], paramRef: {name: a, parameterNotFoundAction: Deny}");
        let assumed = trace.findings.iter().filter_map(|finding| finding.assumes.as_ref());
        assert_eq!(
            (trace.has_gap, assumed.filter(|key| key.name == "a").count()),
            (false, usize::from(policy == params))
        );
    }
}

#[test]
fn an_ignored_error_is_reported() {
    let trace = judge("failurePolicy: Ignore, validations: [{expression: 'object.a == 1'}]", DENY);
    assert_eq!(finding(&trace, Id::AdmissionPolicy).message, "p fails: no such key: a; this is ignored");
    assert!(trace.refusal.is_none());
}

#[test]
fn only_an_absent_field_gets_the_advice_to_guard_it() {
    for (expression, is_absent) in
        [("object.a", true), ("variables.v", true), ("dyn(int(string(object.kind) + ' no such key'))", false)]
    {
        let policy = format!(
            "variables: [{{name: v, expression: object.a}}], validations: [{{expression: \"{expression} == null\"}}]"
        );
        assert_eq!(finding(&judge(&policy, DENY), Id::AdmissionPolicy).help.is_some(), is_absent, "{expression}");
    }
}

#[test]
fn what_a_server_would_refuse_is_a_defect_at_its_field() {
    let sound = "validations: [{expression: 'true'}]";
    for (minor, policy, binding, field) in [
        (34, "validations: [{expression: 'true'}, {expression: 'object.a'}]", DENY, "/spec/validations/1/expression"),
        (34, "validations: [{expression: 'params.a == 1'}]", DENY, "/spec/validations/0/expression"),
        (30, "validations: [{expression: \"isSemver('1')\"}]", DENY, "/spec/validations/0/expression"),
        (34, "validations: [{expression: 'true', reason: No}]", DENY, "/spec/validations/0/reason"),
        (34, "validations: [{expression: 'type(1) in [string, int]'}]", DENY, "/spec/validations/0/expression"),
        (34, "variables: [{name: namespace, expression: '1'}]", DENY, "/spec/variables/0/name"),
        (34, "validations: []", DENY, "/spec/validations"),
        (34, sound, "validationActions: [Deny, Warn]", "/spec/validationActions"),
        (34, sound, "validationActions: [Deny], paramRef: {name: a}", "/spec/paramRef/parameterNotFoundAction"),
    ] {
        let cluster = cluster(minor, policy, binding);
        assert_eq!(cluster.defects().map(|defect| defect.path.as_str()).collect::<Vec<_>>(), [field], "{policy}");
        assert!(cluster.policies().stages.validators.is_empty());
    }
}

/// A server on which every dry run succeeds.
struct Lenient;

impl LiveServer for Lenient {
    fn dry_run(&self, _: &Resource, object: &Value, _: &Submission) -> Result<DryRun, String> {
        Ok(DryRun { outcome: Ok(object.clone()), warnings: Vec::new(), stand_in: None })
    }
}

#[test]
fn a_dry_run_does_not_overrule_a_policy_that_spares_dry_runs() {
    let pod = object("{apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {containers: [{name: a, image: i}]}}");
    let is_refused = |expression: &str| {
        let mut server = cluster(34, &format!("validations: [{{expression: '{expression}'}}]"), DENY);
        server.live = Some(Arc::new(Lenient));
        submit(&server, Submission::create(&pod, &User::admin())).refusal.is_some()
    };
    assert_eq!(["request.dryRun", "false"].map(is_refused), [true, false]);
}

/// The same, where nobody may be impersonated.
struct AsAdmin;

impl LiveServer for AsAdmin {
    fn dry_run(&self, resource: &Resource, object: &Value, submission: &Submission) -> Result<DryRun, String> {
        Ok(DryRun { stand_in: Some(User::admin()), ..Lenient.dry_run(resource, object, submission)? })
    }
}

#[test]
fn a_dry_run_as_another_user_does_not_overrule_a_policy_that_goes_by_the_user() {
    let pod = object("{apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {containers: [{name: a, image: i}]}}");
    let controller = User::service_account("kube-system", "job-controller");
    let outcome = |expression: &str| {
        let mut server = cluster(34, &format!("validations: [{{expression: \"{expression}\"}}]"), DENY);
        server.live = Some(Arc::new(AsAdmin));
        let trace = submit(&server, Submission { authorize: false, ..Submission::create(&pod, &controller) });
        (trace.answered, trace.refusal.is_some())
    };
    assert_eq!(["request.userInfo.username == 'admin'", "true"].map(outcome), [(false, true), (true, false)]);
}

#[test]
fn messages_take_from_the_budget_of_the_validations() {
    // Each search costs 900 times 900.
    let search = format!("'{0}'.contains('{0}')", "a".repeat(8995));
    let rule = format!("{{expression: \"{search}\", messageExpression: \"string({search})\"}}");
    let refusal =
        |rules: usize| judge(&format!("validations: [{}]", vec![rule.as_str(); rules].join(",")), DENY).refusal;
    assert!(refusal(6).is_none());
    assert!(refusal(7).unwrap().message.contains("failed messageExpression: validation failed due to running out"));
}

#[test]
fn policies_are_inert_before_their_version() {
    let stages =
        |minor| cluster(minor, "validations: [{expression: 'false'}]", DENY).policies().stages.validators.len();
    assert_eq!([25, 28, 30].map(stages), [0, 1, 1]);
}
