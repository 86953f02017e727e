//! The AdmissionReview that a webhook gets, and its response (`CreateAdmissionObjects` and `VerifyAdmissionResponse`,
//! apiserver/admission/plugin/webhook/request/admissionreview.go).

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_cluster::generated;
use podfate_data::go::Quoted;
use podfate_data::{Status, Value, map};

use super::{Change, Endpoint, Failure, Fault, Reply};
use crate::stage::Request;

const GROUP: &str = "admission.k8s.io";

/// The review for `endpoint`, always of a dry run. Equal requests make equal reviews.
pub fn review(endpoint: &Endpoint, request: &Request, object: &Value) -> Result<Value, Failure> {
    let versions = &endpoint.fields()["admissionReviewVersions"];
    let version = versions.strs().find(|version| matches!(*version, "v1" | "v1beta1")).ok_or_else(|| {
        let error =
            "could not create admission objects: webhook does not accept known AdmissionReview versions (v1, v1beta1)";
        Failure::call(Fault::BadReply, error)
    })?;
    let mut asked = request.to_value();
    asked
        .set("uid", generated::uid(&[endpoint.name(), &request.namespace, &request.name, &object["spec"].to_string()]));
    asked.set("dryRun", true);
    asked.entry("options").entry("dryRun").push("All");
    asked.set("object", object);
    asked.set("oldObject", request.old.unwrap_or(Value::null()));
    Ok(map! { "apiVersion" => format!("{GROUP}/{version}"), "kind" => "AdmissionReview", "request" => asked })
}

/// Verifies and decodes `answer`, the response to `review`, as kube-apiserver does.
pub fn reply(endpoint: &Endpoint, request: &Request, review: &Value, answer: &Value) -> Result<Reply, Failure> {
    let response = &answer["response"];
    let patch =
        typed(response).map_err(|why| Failure::call(Fault::BadReply, format!("failed to call webhook: {why}")))?;
    let invalid = |why: String| Failure::call(Fault::BadReply, format!("received invalid webhook response: {why}"));
    if response.is_null() {
        return Err(invalid("webhook response was absent".into()));
    }
    let strict = review["apiVersion"].str().ends_with("/v1");
    if strict {
        verify(endpoint, review, answer, &patch).map_err(invalid)?;
    }
    let warnings = response["warnings"].strs().map(str::to_owned).collect();
    let mut reply = Reply { warnings, ..Reply::default() };
    if !response["allowed"].is_true() {
        reply.denial = Some(Status::from_value(&response["status"]));
    } else if endpoint.is_mutating() && !patch.is_empty() {
        reply.change = change(request, &patch, if strict { response["patchType"].str() } else { "JSONPatch" })?;
    }
    Ok(reply)
}

/// The patch's bytes, if every field has the type that Go expects.
fn typed(response: &Value) -> Result<Vec<u8>, String> {
    let types = [("allowed", "boolean"), ("uid", "string"), ("patch", "string"), ("patchType", "string")];
    for (field, wanted) in types.into_iter().filter(|(field, _)| response.has(field)) {
        let fits =
            if wanted == "boolean" { response[field].as_bool().is_some() } else { response[field].as_str().is_some() };
        if !fits {
            let found = response[field].type_name();
            return Err(format!(
                "json: cannot unmarshal {found} into Go struct field AdmissionResponse.response.{field}"
            ));
        }
    }
    let is_texts =
        |list: &Value| list.is_null() || list.as_list().is_some_and(|items| list.strs().count() == items.len());
    let is_map = |value: &Value| value.is_null() || value.as_map().is_some();
    if !is_map(response) || !is_map(&response["status"]) || !is_texts(&response["warnings"]) {
        return Err("json: cannot unmarshal the reply into Go struct field AdmissionReview.response".into());
    }
    STANDARD
        .decode(response["patch"].str().replace(['\r', '\n'], ""))
        .map_err(|_| "illegal base64 data in response.patch".into())
}

fn verify(endpoint: &Endpoint, review: &Value, answer: &Value, patch: &[u8]) -> Result<(), String> {
    let (response, uid) = (&answer["response"], review["request"]["uid"].str());
    if response["uid"].str() != uid {
        return Err(format!("expected response.uid={}, got {}", Quoted(uid), Quoted(response["uid"].str())));
    }
    if answer["apiVersion"] != review["apiVersion"] || answer["kind"] != "AdmissionReview" {
        let api_version = answer["apiVersion"].str();
        let slash = if api_version.contains('/') { "" } else { "/" };
        return Err(format!(
            "expected webhook response of {GROUP}/v1, Kind=AdmissionReview, got {slash}{api_version}, Kind={}",
            answer["kind"].str()
        ));
    }
    let fault = match (endpoint.is_mutating(), !patch.is_empty(), response["patchType"].as_str()) {
        (true, true, None) => "webhook returned response.patch but not response.patchType",
        (true, false, Some(_)) => "webhook returned response.patchType but not response.patch",
        (true, true, Some("")) => "webhook returned invalid response.patchType of \"\"",
        (false, true, _) => "validating webhook may not return response.patch",
        (false, false, Some(_)) => "validating webhook may not return response.patchType",
        _ => return Ok(()),
    };
    Err(fault.into())
}

fn change(request: &Request, patch: &[u8], patch_type: &str) -> Result<Change, Failure> {
    let operations = match Value::from_json(patch) {
        Ok(Value::Null) => Ok(Vec::new()),
        Ok(Value::List(items)) if items.iter().all(|item| item.as_map().is_some()) => Ok(items.to_vec()),
        Ok(other) => Err(format!("json: cannot unmarshal {} into Go value of type jsonpatch.Patch", other.type_name())),
        Err(error) => Err(format!("invalid JSON: {error}")),
    };
    match operations {
        Ok(operations) if operations.is_empty() => Ok(Change::None),
        Ok(operations) if patch_type == "JSONPatch" => Ok(Change::Patch(operations)),
        Ok(_) => Err(Failure::call(Fault::BadReply, format!("unsupported patch type {}", Quoted(patch_type)))),
        Err(why) if request.cluster.release().before(32) => Ok(Change::Undecodable(why)),
        Err(why) => {
            Err(Failure::call(Fault::BadReply, format!("received undecodable patch in webhook response: {why}")))
        }
    }
}
