//! One result of `-o json` and `-o yaml`. These fields are a contract: add to them, and never change one.

use podfate_admission::request::Trace;
use podfate_data::{Cause, Edit, EditOp, Map, ObjectKey, Status, Value, map};
use podfate_engine::fate::{Admission, Placement, Replicas};

use super::{Diagnostic, Judged};

impl Judged {
    /// Its entry in `results`.
    pub fn to_value(&self) -> Value {
        let fate = &self.fate;
        let subject = map! {
            "apiVersion" => fate.gvk.api_version(),
            "kind" => &fate.gvk.kind,
            "name" => &fate.subject.name,
            "namespace" => &fate.subject.namespace,
        };
        map! {
            "assumptions" => fate.assumptions().into_iter().map(assumption).collect::<Value>(),
            "findings" => self.diagnostics.iter().map(Diagnostic::to_value).collect::<Value>(),
            "placement" => fate.placement.as_ref().map_or(Value::Null, placement),
            "queue" => fate.queue.as_ref().map_or(Value::Null, queue),
            "replicas" => fate.replicas.map_or(Value::Null, replicas),
            "requests" => fate.requests.iter().map(request).collect::<Value>(),
            "subject" => subject,
            "verdict" => fate.verdict().name(),
        }
    }
}

fn assumption(object: &ObjectKey) -> Value {
    let parts = [("kind", &object.kind.kind), ("name", &object.name), ("namespace", &object.namespace)];
    parts.into_iter().filter(|(_, part)| !part.is_empty()).collect::<Map>().into()
}

fn queue(admission: &Admission) -> Value {
    let Admission { cluster_queue, admitted, count, flavors, preempts, message, .. } = admission;
    let flavors = flavors.iter().map(|(set, flavors)| (set.clone(), Map::from_iter(flavors.clone())));
    let details = [
        ("clusterQueue", cluster_queue.into()),
        ("flavors", Map::from_iter(flavors).into()),
        ("message", message.as_deref().unwrap_or_default().into()),
        ("preempts", preempts.iter().map(String::as_str).collect::<Value>()),
    ];
    let given = details.into_iter().filter(|(_, value)| !value.is_empty());
    let counted = count.map(|count| ("count", count.into()));
    Map::from_iter(given.chain(counted).chain([("admitted", Value::from(*admitted))])).into()
}

fn replicas(Replicas { wanted, admitted, placed }: Replicas) -> Value {
    map! { "admitted" => admitted, "placed" => placed.map_or(Value::Null, Value::from), "wanted" => wanted }
}

fn placement(placement: &Placement) -> Value {
    let mut value = map! { "nodes" => placement.nodes.iter().collect::<Value>() };
    if let Some(message) = &placement.message {
        value.set("message", message.as_str());
    }
    if !placement.victims.is_empty() {
        value.set("victims", placement.victims.iter().map(String::as_str).collect::<Value>());
    }
    if !placement.new_nodes.is_empty() {
        let pools = placement.new_nodes.iter().map(|(pool, count)| map! { "count" => *count, "pool" => pool });
        value.set("newNodes", pools.collect::<Value>());
    }
    value
}

fn request(trace: &Trace) -> Value {
    let changes = trace.steps.iter().flat_map(|step| step.edits().into_iter().map(|edit| change(&step.actor, edit)));
    let mut request = map! {
        "changes" => changes.collect::<Value>(),
        "code" => i64::from(trace.code()),
        "kind" => &trace.gvk.kind,
        "operation" => trace.operation.name(),
        "user" => &trace.user,
        "warnings" => trace.warnings.iter().map(String::as_str).collect::<Value>(),
    };
    if trace.answered {
        request.set("answeredByServer", true);
    }
    match &trace.refusal {
        Some(refusal) => request.set("status", status(refusal)),
        None => request.set("object", &trace.object),
    }
    request
}

fn change(actor: &str, edit: Edit) -> Value {
    let mut change = map! { "actor" => actor, "op" => edit.op.name(), "path" => edit.path.as_str() };
    if edit.op != EditOp::Remove {
        change.set("value", edit.new);
    }
    change
}

fn status(status: &Status) -> Value {
    let cause = |cause: &Cause| {
        let fields = [("field", &cause.field), ("message", &cause.message), ("reason", &cause.reason)];
        let given = fields.into_iter().filter(|(_, text)| !text.is_empty());
        Value::from(given.map(|(field, text)| (field, text.as_str())).collect::<Map>())
    };
    map! {
        "details" => map! { "causes" => status.causes.iter().map(cause).collect::<Value>() },
        "message" => status.message.as_str(),
        "reason" => status.reason.as_str(),
    }
}
