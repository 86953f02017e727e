//! The HTTP side of a request: its size, its deadline, and what is told of it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use axum::Router;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use http::StatusCode;
use http::header::CONTENT_TYPE;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Bytes};
use podfate_data::{Value, map};
use podfate_engine::request::review::Review;
use tokio::time::timeout_at;

use super::answer::{Answer, Phase};
use super::{Mode, Server, log};
use crate::live::parse_duration;

/// The share of the caller's timeout that is used, so that a refusal for lack of time still reaches it.
const SHARE_OF_TIMEOUT: f64 = 0.9;

/// Marks a request whose connection showed a trusted certificate.
#[derive(Clone, Copy)]
pub(super) struct Authenticated;

/// Why a request is no review.
type Rejection = (StatusCode, String);

/// What a reply needs of its review.
struct Heading {
    /// The envelope.
    reply: Value,
    attributes: Value,
}

pub(super) fn router(server: Arc<Server>) -> Router {
    Router::new()
        .route(
            "/mutate",
            post(|State(server): State<Arc<Server>>, request: Request| admit(server, Phase::Mutate, request)),
        )
        .route(
            "/validate",
            post(|State(server): State<Arc<Server>>, request: Request| admit(server, Phase::Validate, request)),
        )
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .with_state(server)
}

async fn readiness(State(server): State<Arc<Server>>) -> (StatusCode, &'static str) {
    match server.view.get() {
        _ if server.draining.load(Ordering::Relaxed) => (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n"),
        None => (StatusCode::SERVICE_UNAVAILABLE, "the watches have not synced\n"),
        Some(_) => (StatusCode::OK, "ok\n"),
    }
}

async fn metrics(State(server): State<Arc<Server>>) -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], server.metrics.text())
}

async fn admit(server: Arc<Server>, phase: Phase, request: Request) -> Response {
    let start = Instant::now();
    let allowed = time_allowed(request.uri().query().unwrap_or_default(), server.limits.timeout);
    let deadline = start + allowed;
    let late = |_| Err((StatusCode::REQUEST_TIMEOUT, "the review did not arrive in time".to_owned()));
    let body = timeout_at(deadline.into(), read(&server, request)).await.unwrap_or_else(late);
    let answered = match body {
        Ok(body) => decide(&server, phase, body, (deadline, allowed)).await,
        Err(rejection) => Err(rejection),
    };
    match answered {
        Ok((Heading { mut reply, attributes }, answer)) => {
            account(&server, phase, &attributes, &answer, start.elapsed());
            let mut response = answer.into_response(server.mode);
            response.set("uid", &attributes["uid"]);
            reply.set("response", response);
            ([(CONTENT_TYPE, "application/json")], reply.to_string()).into_response()
        }
        Err((status, why)) => {
            server.metrics.review(phase.name(), "rejected", start.elapsed());
            log::warn("request rejected", map! { "route" => phase.name(), "why" => why.as_str() });
            (status, why + "\n").into_response()
        }
    }
}

fn time_allowed(query: &str, most: Duration) -> Duration {
    let asked = query.split('&').find_map(|pair| parse_duration(pair.strip_prefix("timeout=")?).ok());
    asked.map_or(most, |asked| asked.mul_f64(SHARE_OF_TIMEOUT).min(most))
}

async fn read(server: &Server, request: Request) -> Result<Bytes, Rejection> {
    if server.requires_client_certificate && request.extensions().get::<Authenticated>().is_none() {
        return Err((StatusCode::UNAUTHORIZED, "a client certificate is required".into()));
    }
    let limit = server.limits.max_request_bytes;
    let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, format!("the review is larger than {limit} bytes"));
    if request.body().size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let body = Limited::new(request.into_body(), limit).collect().await;
    let body =
        body.map_err(|error| if error.is::<LengthLimitError>() { too_large() } else { malformed("it is cut short") })?;
    Ok(body.to_bytes())
}

fn malformed(why: &str) -> Rejection {
    (StatusCode::BAD_REQUEST, format!("this is no AdmissionReview: {why}"))
}

fn parse(body: &[u8]) -> Result<(Heading, Review), Rejection> {
    let mut envelope = Value::from_json(body).map_err(|error| malformed(&error.to_string()))?;
    let is_known = matches!(envelope["apiVersion"].str(), "admission.k8s.io/v1" | "admission.k8s.io/v1beta1");
    if !is_known || envelope["kind"] != "AdmissionReview" {
        return Err(malformed("its apiVersion or kind is another"));
    }
    let review = Review::new(envelope.remove("request").unwrap_or_default()).map_err(malformed)?;
    let reply = map! { "apiVersion" => &envelope["apiVersion"], "kind" => "AdmissionReview" };
    Ok((Heading { reply, attributes: review.attributes().clone() }, review))
}

/// The thread that evaluates a review parses it too, which keeps its memory on one core.
async fn decide(
    server: &Arc<Server>,
    phase: Phase,
    body: Bytes,
    (deadline, allowed): (Instant, Duration),
) -> Result<(Heading, Answer), Rejection> {
    let (owner, copy) = (Arc::clone(server), body.clone());
    let evaluation = server
        .evaluators
        .run(move || parse(&copy).map(|(heading, review)| (heading, evaluate(&owner, phase, &review, deadline))));
    let late = |_| Err(anyhow!("it took longer than {allowed:.1?}"));
    let (heading, answer) = match timeout_at(deadline.into(), evaluation).await.unwrap_or_else(late) {
        Ok(evaluated) => evaluated?,
        Err(error) => (parse(&body)?.0, Err(error)),
    };
    let answer = answer.unwrap_or_else(|error| {
        log::error("review failed", &error);
        Answer::failed(&format!("{error:#}"))
    });
    Ok((heading, answer))
}

fn evaluate(server: &Server, phase: Phase, review: &Review, deadline: Instant) -> anyhow::Result<Answer> {
    let view = server.view.get().context("its watches have not synced yet")?;
    let completed = view.completed(review, deadline, &server.metrics)?;
    Ok(Answer::of(review, phase, completed.as_ref().unwrap_or(&view.cluster)))
}

/// Messages may quote the object, so the log has only the policies' names.
fn account(server: &Server, phase: Phase, attributes: &Value, answer: &Answer, took: Duration) {
    let outcome = answer.outcome();
    server.metrics.review(phase.name(), outcome, took);
    answer.decisions.iter().for_each(|(policy, decision)| server.metrics.decision(policy, decision));
    if outcome == "allowed" && answer.decisions.is_empty() {
        return;
    }
    let mut fields = map! {
        "decisions" => answer.decisions.iter().map(|(policy, decision)| format!("{policy}: {decision}")).collect::<Value>(),
        "enforced" => server.mode == Mode::Enforce,
        "kind" => attributes["kind"]["kind"].text(),
        "outcome" => outcome,
        "route" => phase.name(),
        "user" => attributes["userInfo"]["username"].text(),
    };
    ["uid", "operation", "namespace", "name"].into_iter().for_each(|field| fields.set(field, attributes[field].text()));
    log::info("review", fields);
}
