//! Sends the pods of `battery.yaml` to the webhook, and reports what it does to them.

use podfate_admission::Submission;
use podfate_admission::request::{Author, Trace, submit};
use podfate_admission::webhook::Endpoint;
use podfate_cluster::User;
use podfate_data::{Gvk, Value};
use podfate_engine::fate::Question;
use podfate_engine::{Engine, judge};
use podfate_finding::{Finding, Id, Severity};

/// Sends the pods through `engine`, whose only webhook is `endpoint`. Each finding names the pods that show it.
pub(super) fn run(engine: &Engine, endpoint: &Endpoint) -> anyhow::Result<Vec<Finding>> {
    let user = User::service_account("kube-system", "replicaset-controller");
    let user = User { groups: [user.groups, vec!["system:masters".into()]].concat(), ..user };
    let mut seen: Vec<(Finding, Vec<String>)> = Vec::new();
    for (index, document) in podfate_yaml::read(include_str!("battery.yaml"))?.into_iter().enumerate() {
        let (about, pod) = prepared(engine, endpoint, document.value, index)?;
        let fate = judge(engine, Question { object: &pod, old: None, user: &user });
        let repeat = fate.requests.first().and_then(|created| second_patch(engine, created, &user));
        let is_its_doing = |finding: &Finding| finding.actor == endpoint.name() || finding.introduced_by.is_some();
        let findings =
            fate.findings.into_iter().filter(|finding| finding.severity != Severity::Note && is_its_doing(finding));
        for finding in findings.chain(repeat).map(|finding| graded(finding, endpoint)) {
            match seen.iter_mut().find(|(known, _)| known.id == finding.id && known.message == finding.message) {
                Some((_, pods)) => pods.push(about.clone()),
                None => seen.push((finding, vec![about.clone()])),
            }
        }
        // No other pod would get through either.
        if seen.iter().any(|(finding, _)| {
            matches!(finding.id, Id::WebhookTls | Id::WebhookUnreachable | Id::WebhookTimeout | Id::WebhookNotEvaluated)
        }) {
            break;
        }
    }
    let named = |(finding, mut pods): (Finding, Vec<String>)| {
        pods.dedup();
        Finding { message: format!("{}, for {}", finding.message, pods.join("; ")), ..finding }
    };
    Ok(seen.into_iter().map(named).collect())
}

/// A pod's description, and the pod itself in the cluster's version and with the labels that the webhook selects.
fn prepared(engine: &Engine, endpoint: &Endpoint, mut pod: Value, index: usize) -> anyhow::Result<(String, Value)> {
    let about = pod.remove("about").unwrap_or_default().str().to_owned();
    pod.set("apiVersion", "v1");
    pod.set("kind", "Pod");
    pod.entry("metadata").set("name", format!("podfate-probe-{index}"));
    let selector = &endpoint.fields()["objectSelector"];
    let labels = pod.entry("metadata").entry("labels");
    *labels = selector["matchLabels"].clone();
    for wanted in
        selector["matchExpressions"].items().iter().filter(|wanted| matches!(wanted["operator"].str(), "In" | "Exists"))
    {
        labels.set(wanted["key"].str(), wanted["values"][0].as_str().unwrap_or("true"));
    }
    // Before 1.30 decoding drops the `sleep` action, which would leave an invalid lifecycle hook.
    if engine.release().before(30) {
        podfate_data::pod::each_container_mut(pod.entry("spec"), |container| _ = container.remove("lifecycle"));
    }
    let gvk = Gvk::of(&pod);
    Ok((about, podfate_schema::decode(pod, &gvk, engine.release())?.object))
}

/// Checks idempotence: kube-apiserver may reinvoke a webhook on its own result, and pods are often made from dumps.
fn second_patch(engine: &Engine, created: &Trace, user: &User) -> Option<Finding> {
    let patched = |trace: &Trace| trace.steps.iter().find(|step| step.author == Author::Extension).cloned();
    let again = patched(&submit(engine, Submission::create(&patched(created)?.after, user)))?;
    let edit = again.edits().into_iter().next()?;
    let message = format!(
        "{} changes its own result again: it would {} {}",
        again.actor,
        edit.op.name(),
        edit.path.to_field_path()
    );
    let help = "Look for the change before making it. Reinvocation, or a pod made from another's dump, gets it twice.";
    Some(Finding::error(Id::WebhookNotIdempotent, message).at(edit.path, "").help(help))
}

/// Refusing with a reason may be the webhook's purpose, so it is a warning; dropping a field is an error.
fn graded(finding: Finding, endpoint: &Endpoint) -> Finding {
    let severity = match finding.id {
        Id::WebhookDenied => Severity::Warning,
        Id::FieldDropped => Severity::Error,
        _ => finding.severity,
    };
    let help = match finding.id {
        Id::WebhookDeniedSilently => {
            Some("Put the reason in response.status.message. A Job's users see nothing else.".into())
        }
        _ => finding.help.clone(),
    };

    Finding { severity, help, related: Vec::new(), introduced_by: None, behind_refusal: false, ..finding }
        .by(endpoint.name())
}
