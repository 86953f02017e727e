//! Tells an API server's answers from those of a gateway or a sign-in page before it.

use podfate_data::Value;

use super::Call;

/// How much of a refusal in plain text is kept.
const LONGEST_TEXT: usize = 200;

/// The body of the answer to `call`; or what it is, if no API server sends such.
pub(super) fn body_of(call: &Call, code: u16, bytes: &[u8]) -> Result<Value, &'static str> {
    let (is_success, is_page) = ((200..300).contains(&code), bytes.trim_ascii_start().starts_with(b"<"));
    let other = if is_page { "a web page" } else { "something that is no JSON object" };
    let text = || String::from_utf8_lossy(bytes);
    let wants_text = call.accept.is_some_and(|accept| accept.starts_with("text/"));
    match Value::from_json(bytes).ok().filter(|body| body.as_map().is_some()) {
        _ if (300..400).contains(&code) && !wants_text => Err("a redirect"),
        Some(body) if is_success && call.body.is_some() && !body.has("kind") => {
            Err("JSON that is no Kubernetes object")
        }
        // A gateway's 400 or 403 would otherwise be taken for a refusal by RBAC or admission.
        Some(body) if matches!(code, 400 | 403) && !wants_text && !body.is_empty() && body["kind"] != "Status" => {
            Err("JSON that is no Status")
        }
        Some(body) => Ok(body),
        None if is_success && wants_text && !is_page => Ok(text().as_ref().into()),
        None if is_success => Err(other),
        // kube-apiserver itself answers in plain text to an unknown path, when it is busy, and for an aggregated API.
        None if wants_text || matches!(code, 401 | 429 | 500..) || code == 404 && !is_page => {
            let text = if is_page { other.into() } else { text() };
            Ok(text.trim().lines().next().unwrap_or_default().chars().take(LONGEST_TEXT).collect::<String>().into())
        }
        None => Err(other),
    }
}
