//! Webhooks that refuse, warn, tell what they were sent, or misbehave on demand.

use std::time::Duration;

use podfate_data::{Value, map};

use super::mutators::MIRROR;
use super::reply::{Reply, containers, envelope};

/// Answers with the response in the annotation `hooks.example/answer`, after the fault in `hooks.example/fault`.
pub fn scripted(request: &Value) -> Reply {
    let script = request["object"].annotations();
    let Ok(mut response) = Value::from_json(script["hooks.example/answer"].as_str().unwrap_or("{}")) else {
        return Reply::HangUp;
    };
    response.set_default("allowed", true);
    let mut review = envelope(request, response.clone());
    let fault = script["hooks.example/fault"].str();
    match fault.split_once(' ').unwrap_or((fault, "")) {
        ("crash", _) => Reply::HangUp,
        ("http", code) => code.parse().map_or(Reply::HangUp, |code| Reply::Http(code, review.to_string())),
        ("body", text) => Reply::Http(200, text.to_owned()),
        ("without", fields) => {
            review.make_map().retain(|key, _| fields.split(' ').all(|field| field != key));
            Reply::Http(200, review.to_string())
        }
        ("sleep", seconds) => {
            std::thread::sleep(Duration::try_from_secs_f64(seconds.parse().unwrap_or_default()).unwrap_or_default());
            Reply::Response(response)
        }
        _ => Reply::Response(response),
    }
}

/// Refuses everything.
pub fn refuse(request: &Value) -> Reply {
    let message = format!("{} of {} is closed", request["operation"].str(), request["resource"]["resource"].str());
    Reply::denied(map! { "message" => message })
}

/// Tells what the request was, in warnings.
pub fn describe(request: &Value) -> Reply {
    let [operation, namespace, name] = ["operation", "namespace", "name"].map(|field| request[field].str());
    let kind = ["group", "version", "kind"].map(|field| request["kind"][field].str()).join("/");
    let mut groups: Vec<&str> = request["userInfo"]["groups"].strs().collect();
    groups.sort_unstable();
    let old_labels: Vec<&str> = request["oldObject"].labels().entries().iter().map(|(key, _)| key.as_str()).collect();
    Reply::warned([
        format!("{operation} {kind} {namespace}/{name}"),
        format!("as {} with {}", request["resource"]["resource"].str(), request["options"]["kind"].str()),
        format!("by {} in {}", request["userInfo"]["username"].str(), groups.join(" ")),
        if request.has("oldObject") {
            format!("replacing labels {}", old_labels.join(" "))
        } else {
            "replacing nothing".into()
        },
    ])
}

/// Tells what defaults and the built-in plugins had done by the time of the call.
pub fn inspect(request: &Value) -> Reply {
    let spec = &request["object"]["spec"];
    let [volumes, tolerations] = ["volumes", "tolerations"].map(|list| spec[list].items().len());
    let pod = format!(
        "account {} with {volumes} volumes and {tolerations} tolerations",
        or_none(&spec["serviceAccountName"])
    );
    Reply::warned([pod].into_iter().chain(containers(request).map(|(_, container)| {
        let cpu = or_none(&container["resources"]["requests"]["cpu"]);
        format!("{} pulls {} and requests {cpu}", container["name"].str(), container["imagePullPolicy"].str())
    })))
}

/// Refuses images that are not from the mirror.
pub fn mirrored_only(request: &Value) -> Reply {
    let strays = containers(request).filter(|(_, container)| !container["image"].str().starts_with(MIRROR));
    let names: Vec<&str> = strays.map(|(_, container)| container["name"].str()).collect();
    if names.is_empty() {
        return Reply::allowed();
    }
    Reply::denied(map! { "code" => 403, "message" => format!("not from the mirror: {}", names.join(", ")) })
}

/// Warns of each container that has no CPU limit.
pub fn advise(request: &Value) -> Reply {
    let unlimited = containers(request).filter(|(_, container)| !container["resources"]["limits"].has("cpu"));
    Reply::warned(unlimited.map(|(_, container)| format!("container {} has no CPU limit", container["name"].str())))
}

/// Refuses an update of the label `queue`.
pub fn keep_queue(request: &Value) -> Reply {
    let [old, new] = ["oldObject", "object"].map(|side| &request[side].labels()["queue"]);
    if old == new {
        return Reply::allowed();
    }
    let message = format!("the queue may not change from {} to {}", or_none(old), or_none(new));
    Reply::denied(map! { "code" => 422, "reason" => "Invalid", "message" => message })
}

fn or_none(value: &Value) -> &str {
    value.as_str().unwrap_or("None")
}
