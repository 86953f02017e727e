//! A cure as kubectl commands. A Job's template and a pod's spec are fixed, so those are created again.

use podfate_admission::Submission;
use podfate_admission::plugins::quota;
use podfate_admission::request::submit;
use podfate_data::pod::is_finished;
use podfate_data::{Edit, EditOp, Value, diff, map};
use podfate_finding::{Finding, Id, Severity};

use super::super::kinds::{is_built_in, is_schedule, kind_of, type_name};
use super::super::objects::condition;
use super::super::story::Story;
use super::{Clinic, Draft};
use crate::output::shell_quoted;

/// The operators of these custom kinds roll a changed template out. Jobs' operators refuse or ignore one.
const ROLLED_OUT: [&str; 6] = ["InferenceService", "LeaderWorkerSet", "Notebook", "RayService", "Rollout", "Service"];
/// kube-apiserver makes these of a Job's UID, and refuses them on a new one.
const UID_LABELS: [&str; 2] = ["batch.kubernetes.io/controller-uid", "controller-uid"];

pub(super) struct Plan {
    pub(super) commands: Vec<String>,
    /// Whether it ends pods that run, or loses finished work.
    pub(super) is_unsafe: bool,
    pub(super) remark: Option<&'static str>,
    /// The policy or webhook that refuses the changed workload itself.
    pub(super) refusal: Option<String>,
}

fn patch(old: &Value, new: &Value) -> String {
    let operation = |edit: Edit| {
        let mut operation = map! { "op" => edit.op.name(), "path" => edit.path.as_str() };
        if edit.op != EditOp::Remove {
            operation.set("value", edit.new);
        }
        operation
    };
    shell_quoted(&Value::from_iter(diff(old, new).into_iter().map(operation)).to_string()).into_owned()
}

/// `object` without what a server would refuse in a new one.
fn as_new(mut object: Value) -> Value {
    if object["kind"] == "Job" && !object["spec"]["manualSelector"].is_true() {
        object.entry("spec").remove("selector");
        let strip = |holder: &mut Value| {
            if let Some(labels) = holder.get_mut("metadata").and_then(|metadata| metadata.get_mut("labels")) {
                labels.make_map().retain(|key, _| !UID_LABELS.contains(&key.as_str()));
            }
        };
        strip(&mut object);
        strip(object.entry("spec").entry("template"));
    }
    object
}

/// The search judges only what a workload's controllers make of it, since it is stored already.
fn refusal(clinic: Clinic, object: &Value, old: Option<&Value>) -> Option<String> {
    let submission =
        Submission { old, authorize: false, is_rehearsal: true, ..Submission::create(object, &clinic.source.user) };
    let is_refusal = |finding: &Finding| {
        finding.severity == Severity::Error
            && matches!(finding.id, Id::AdmissionPolicy | Id::Gatekeeper | Id::Kyverno | Id::WebhookDenied)
    };
    submit(clinic.engine, submission).findings.into_iter().find(is_refusal).map(|finding| finding.actor.to_string())
}

/// `story` is that of the workload which `cure` changes.
pub(super) fn plan(clinic: Clinic, story: &Story, cure: &Draft) -> Plan {
    let (stored, kubectl, kind) = (story.subject, clinic.kubectl, kind_of(story.subject));
    let commands = cure.changes.iter().map(|change| format!("{kubectl} {}", change.arguments)).collect();
    let mut plan = Plan { commands, is_unsafe: false, remark: None, refusal: None };
    let edits = diff(stored, &cure.object);
    if edits.is_empty() {
        plan.remark =
            (story.lacking > 0).then_some("Its controller backs off, and may take some minutes to try again.");
        return plan;
    }
    let namespace = shell_quoted(stored.namespace());
    let name = format!("{} {} -n {namespace}", type_name(&kind), shell_quoted(stored.name()));
    let is_switch = |edit: &Edit| {
        let path = edit.path.as_str();
        path.starts_with("/metadata/")
            || path.ends_with("/suspend")
            || matches!(path, "/spec/paused" | "/spec/replicas")
    };
    let changes_pods = !edits.iter().all(|edit| is_switch(edit) || edit.path.as_str().starts_with("/spec/strategy"));
    let is_bound = |pod: &Value| !pod["spec"]["nodeName"].is_empty();
    let is_fixed = match is_built_in(&kind) {
        true => matches!(kind.kind.as_str(), "Job" | "Pod"),
        false => !ROLLED_OUT.contains(&kind.kind.as_str()) && !is_schedule(stored),
    };
    if changes_pods && is_fixed {
        let patch = patch(stored, &as_new(cure.object.clone()));
        // The file keeps the object, should the server refuse to create it again.
        let file = shell_quoted(&format!("{}-{}.json", stored.namespace(), stored.name())).into_owned();
        plan.commands.push(format!(
            "{kubectl} get {name} -o json | {kubectl} patch --local -f - -o json --type json -p {patch} > {file}"
        ));
        plan.commands.push(format!("{kubectl} replace --force -f {file}"));
        plan.refusal = refusal(clinic, &as_new(cure.object.clone()), None);
        plan.is_unsafe = story.pods.iter().any(|pod| is_bound(pod)) || stored["status"]["succeeded"].int() > 0;
        plan.remark = Some("This deletes it and creates it again, since its pods' spec cannot change.");
        return plan;
    }
    plan.commands.push(format!("{kubectl} patch {name} --type json -p {}", patch(stored, &cure.object)));
    plan.refusal = refusal(clinic, &cure.object, Some(stored));
    if !changes_pods {
        return plan;
    }
    // These controllers keep what is stuck, or wait for it to be ready before they go on.
    let members = |wanted: &'static str| story.members.iter().copied().filter(move |member| member["kind"] == wanted);
    let is_ready = |pod: &Value| condition(pod, "Ready")["status"] == "True";
    let (sort, stale): (_, Vec<&Value>) = match kind.kind.as_str() {
        "StatefulSet" | "ReplicaSet" | "ReplicationController" => {
            ("pod", story.live_pods().filter(|pod| !is_bound(pod)).collect())
        }
        "CronJob" if !story.pods.iter().any(|pod| is_bound(pod) && !is_finished(pod)) => {
            ("job", members("Job").collect())
        }
        // Pending pods count against a quota, and a rollout ends none before a new one is ready.
        "Deployment" if !story.live_pods().any(is_bound) && quota::are_in(clinic.engine, stored.namespace()) => {
            ("replicaset", members("ReplicaSet").filter(|set| set["status"]["replicas"].int() > 0).collect())
        }
        _ => ("", Vec::new()),
    };
    if !stale.is_empty() {
        let names = Vec::from_iter(stale.iter().map(|object| shell_quoted(object.name()))).join(" ");
        plan.commands.push(format!("{kubectl} delete {sort} {names} -n {namespace} --ignore-not-found"));
    }
    if story.live_pods().any(is_ready) {
        plan.remark = Some("Its running pods are replaced too, as fast as its strategy and the room left allow.");
    }
    plan
}
