//! From a review's bytes to what the policies of each mode do to it.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use hyper::body::Bytes;
use podfate_admission::request::review::Review;
use podfate_data::{Text, Value, map};
use serde::Deserialize;
use tokio::time::timeout_at;

use super::answer::{self, Answer, Phase};
use super::case::{Case, failure};
use super::memory::Room;
use super::{Mode, Server, record};

/// kube-apiserver sends UUIDs. The limit keeps the reply, which repeats the uid, small.
const LONGEST_UID: usize = 256;

/// Why a body is no AdmissionReview.
pub(super) struct Malformed(pub(super) String);

/// A review's answers.
pub(super) struct Decision {
    api_version: Text,
    /// The fields that name the request.
    pub(super) request: Value,
    /// What is done.
    pub(super) enforced: Option<Answer>,
    /// What the policies in warn mode would do on top of that.
    pub(super) warned: Option<Answer>,
    /// Why they would refuse, fit for the log.
    pub(super) reason: Option<String>,
}

impl Decision {
    fn new(api_version: Text, kind: &str, request: Value) -> Result<Decision, Malformed> {
        if !matches!(api_version.as_str(), "admission.k8s.io/v1" | "admission.k8s.io/v1beta1")
            || kind != "AdmissionReview"
        {
            return Err(Malformed("its apiVersion or kind is another".into()));
        }
        if !(1..=LONGEST_UID).contains(&request["uid"].str().len()) {
            return Err(Malformed("request.uid is missing or too long".into()));
        }
        Ok(Decision { api_version, request, enforced: None, warned: None, reason: None })
    }

    /// Records an internal error as a refusal, or as a warning if the enforced policies have answered or there are
    /// none.
    fn failed(mut self, server: &Server, error: &anyhow::Error) -> Decision {
        let enforces = server.view.get().map_or(server.mode == Mode::Enforce, |view| view.has(Mode::Enforce));
        if enforces && self.enforced.is_none() {
            self.enforced = Some(failure(error));
        } else {
            (self.warned, self.reason) = (Some(failure(error)), Some(format!("{error:#}")));
        }
        self
    }

    /// The AdmissionReview to send back.
    pub(super) fn into_reply(self) -> Value {
        let mut response = answer::response(self.enforced.as_ref(), self.warned.as_ref());
        response.set("uid", &self.request["uid"]);
        map! { "apiVersion" => self.api_version, "kind" => "AdmissionReview", "response" => response }
    }
}

/// The thread that evaluates a review parses it too, which keeps its memory on one core. An evaluation that outlasts
/// the deadline keeps `room` until it ends.
pub(super) async fn decide(
    server: &Arc<Server>,
    phase: Phase,
    body: Bytes,
    room: Room,
    (deadline, allowed): (Instant, Duration),
) -> Result<(Decision, Room), Malformed> {
    let enforced = Arc::new(OnceLock::new());
    let (owner, copy, early) = (Arc::clone(server), body.clone(), Arc::clone(&enforced));
    let evaluation = server.evaluators.run(move || Ok((evaluate(&owner, phase, &copy, deadline, &early)?, room)));
    let error = match timeout_at(deadline.into(), evaluation).await {
        Ok(Ok(evaluated)) => return evaluated,
        Ok(Err(crash)) => crash,
        Err(_) => lateness(allowed),
    };
    Ok((Decision { enforced: enforced.get().cloned(), ..skim(&body)? }.failed(server, &error), Room::NONE))
}

/// The decision on a review whose deadline passed while it waited for memory.
pub(super) fn too_late(server: &Server, body: &[u8], allowed: Duration) -> Result<Decision, Malformed> {
    Ok(skim(body)?.failed(server, &lateness(allowed)))
}

fn lateness(allowed: Duration) -> anyhow::Error {
    anyhow!("it took longer than {allowed:.1?}")
}

/// Reads what a reply and a log line need, and builds no object.
fn skim(body: &[u8]) -> Result<Decision, Malformed> {
    #[derive(Deserialize, Default)]
    #[serde(default, rename_all = "camelCase")]
    struct Envelope {
        api_version: String,
        kind: String,
        request: Request,
    }
    #[derive(Deserialize, Default)]
    #[serde(default, rename_all = "camelCase")]
    struct Request {
        uid: String,
        operation: String,
        namespace: Option<String>,
        name: Option<String>,
        kind: Names,
        user_info: Names,
    }
    #[derive(Deserialize, Default)]
    #[serde(default)]
    struct Names {
        kind: String,
        username: String,
    }
    // The parser's own message may quote the review.
    let Envelope { api_version, kind, request } =
        serde_json::from_slice(body).map_err(|_| Malformed("it is not JSON of that shape".into()))?;
    let fields = map! {
        "uid" => request.uid,
        "operation" => request.operation,
        "namespace" => request.namespace.unwrap_or_default(),
        "name" => request.name.unwrap_or_default(),
        "kind" => map! { "kind" => request.kind.kind },
        "userInfo" => map! { "username" => request.user_info.username },
    };
    Decision::new(api_version.into(), &kind, fields)
}

/// `early` gets the enforced answer before the policies in warn mode run, so that their timeout cannot refuse the
/// request.
fn evaluate(
    server: &Server,
    phase: Phase,
    body: &[u8],
    deadline: Instant,
    early: &OnceLock<Answer>,
) -> Result<Decision, Malformed> {
    let mut envelope = Value::from_json(body).map_err(|error| Malformed(error.to_string()))?;
    let request = envelope.remove("request").unwrap_or_default();
    let mut decision = Decision::new(envelope["apiVersion"].text(), envelope["kind"].str(), record::heading(&request))?;
    let review = Review::new(request.clone()).map_err(|why| Malformed(why.into()))?;
    let Some(view) = server.view.get() else {
        return Ok(decision.failed(server, &anyhow!("its watches have not synced yet")));
    };
    let case = Case { server, view: &view, request: &request, deadline };
    decision.enforced = view.has(Mode::Enforce).then(|| case.answer(Mode::Enforce, phase, &review));
    if view.has(Mode::Warn) {
        decision.enforced.iter().for_each(|answer| _ = early.set(answer.clone()));
        let warned = case.rehearse(phase, &review, decision.enforced.as_ref()).unwrap_or_else(|error| failure(&error));
        decision.reason = warned
            .refusal
            .as_ref()
            .map(|status| record::reason(&status.message, &warned.readings, &request, body.len(), &view.policies));
        decision.warned = Some(warned);
    }
    Ok(decision)
}
