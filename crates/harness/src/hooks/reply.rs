//! What a hook can answer, and the pieces that answers are made of.

use base64::prelude::{BASE64_STANDARD, Engine};
use podfate_data::{Pointer, Value, map};

pub enum Reply {
    /// An AdmissionResponse. `uid` may be left out, and `patch` may be a list of operations.
    Response(Value),
    /// Any status and body.
    Http(u16, String),
    /// The connection is closed with no response.
    HangUp,
}

impl Reply {
    pub fn allowed() -> Reply {
        Reply::Response(map! { "allowed" => true })
    }

    pub fn denied(status: Value) -> Reply {
        Reply::Response(map! { "allowed" => false, "status" => status })
    }

    pub fn warned(warnings: impl IntoIterator<Item = String>) -> Reply {
        Reply::Response(map! { "allowed" => true, "warnings" => Value::from_iter(warnings) })
    }

    pub fn patched(operations: impl IntoIterator<Item = Value>) -> Reply {
        let patch = Value::from_iter(operations);
        if patch.is_empty() { Reply::allowed() } else { Reply::Response(map! { "allowed" => true, "patch" => patch }) }
    }

    pub(super) fn into_http(self, review: &Value) -> Option<(u16, String)> {
        match self {
            Reply::Response(mut response) => {
                if let Some(operations @ Value::List(_)) = response.get("patch") {
                    response.set("patch", BASE64_STANDARD.encode(operations.to_string()));
                    response.set_default("patchType", "JSONPatch");
                }
                let mut answer = envelope(&review["request"], response);
                answer.set("apiVersion", &review["apiVersion"]);
                Some((200, answer.to_string()))
            }
            Reply::Http(code, body) => Some((code, body)),
            Reply::HangUp => None,
        }
    }
}

/// The review that carries a response back.
pub fn envelope(request: &Value, mut response: Value) -> Value {
    response.set_default("uid", &request["uid"]);
    map! { "apiVersion" => "admission.k8s.io/v1", "kind" => "AdmissionReview", "response" => response }
}

/// A pod's init containers and containers, each with its JSON pointer.
pub fn containers(request: &Value) -> impl Iterator<Item = (String, &Value)> {
    ["initContainers", "containers"].into_iter().flat_map(|list| {
        let items = request["object"]["spec"][list].items().iter().enumerate();
        items.map(move |(index, container)| (format!("/spec/{list}/{index}"), container))
    })
}

pub fn add(path: String, value: impl Into<Value>) -> Value {
    map! { "op" => "add", "path" => path, "value" => value.into() }
}

/// The operation that sets one of `labels` or `annotations`.
pub fn put(request: &Value, field: &str, key: &str, value: &str) -> Value {
    let path = format!("/metadata/{field}");
    if request["object"]["metadata"].has(field) {
        add(Pointer::new(path).key(key).as_str().to_owned(), value)
    } else {
        add(path, map! { key => value })
    }
}

/// The operation that appends to a list of `parent`, which lies at `at`.
pub fn append(parent: &Value, at: &str, list: &str, item: Value) -> Value {
    if parent.has(list) { add(format!("{at}/{list}/-"), item) } else { add(format!("{at}/{list}"), vec![item]) }
}
