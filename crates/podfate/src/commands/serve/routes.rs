//! The HTTP routes, with the limits on a request's size and time.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use http::StatusCode;
use http::header::CONTENT_TYPE;
use http_body_util::BodyExt;
use hyper::body::{Body, Bytes};
use podfate_data::map;
use tokio::time::{sleep, timeout, timeout_at};

use super::answer::Phase;
use super::connections::Connection;
use super::decision::{self, Malformed};
use super::listener::GRACE;
use super::memory::{Room, SMALL_BYTES};
use super::{Mode, Server, log, record};
use crate::live::parse_duration;

/// The share of the caller's timeout that is used, so that a refusal for lack of time still reaches it.
const SHARE_OF_TIMEOUT: f64 = 0.9;
/// How long a large body may stall while others wait for its memory.
const STALL: Duration = Duration::from_secs(2);

/// Who sent a request.
#[derive(Clone)]
pub(super) struct Peer {
    pub(super) connection: Arc<Connection>,
    /// Whether it showed a trusted certificate.
    pub(super) is_authenticated: bool,
}

/// Why a request gets no AdmissionReview back.
enum Rejection {
    Unauthenticated,
    TooLarge(usize),
    TooManyValues,
    Late,
    Busy,
    Malformed(Malformed),
}

impl Rejection {
    fn status(self) -> (StatusCode, String) {
        match self {
            Rejection::Unauthenticated => (StatusCode::UNAUTHORIZED, "a client certificate is required".into()),
            Rejection::TooLarge(limit) => {
                (StatusCode::PAYLOAD_TOO_LARGE, format!("the review is larger than {limit} bytes"))
            }
            Rejection::TooManyValues => {
                (StatusCode::PAYLOAD_TOO_LARGE, "the review holds too many values for --memory-limit".into())
            }
            Rejection::Late => (StatusCode::REQUEST_TIMEOUT, "the review did not arrive in time".into()),
            Rejection::Busy => (StatusCode::SERVICE_UNAVAILABLE, "other reviews left no memory in time".into()),
            Rejection::Malformed(Malformed(why)) => {
                (StatusCode::BAD_REQUEST, format!("this is no AdmissionReview: {why}"))
            }
        }
    }
}

/// Bytes that keep their memory reservation until the last reference is dropped.
struct Held {
    bytes: Vec<u8>,
    room: Arc<Room>,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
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
    match reply(&server, phase, request, start).await {
        Ok(reply) => ([(CONTENT_TYPE, "application/json")], reply).into_response(),
        Err(rejection) => {
            let (status, why) = rejection.status();
            server.metrics.review(phase.name(), "rejected", start.elapsed());
            log::warn("request rejected", map! { "route" => phase.name(), "why" => why.as_str() });
            (status, why + "\n").into_response()
        }
    }
}

async fn reply(server: &Arc<Server>, phase: Phase, mut request: Request, start: Instant) -> Result<Bytes, Rejection> {
    let peer = request.extensions_mut().remove::<Peer>();
    let peer = peer.filter(|peer| peer.is_authenticated || !server.requires_client_certificate);
    let connection = peer.ok_or(Rejection::Unauthenticated)?.connection;
    let allowed = time_allowed(request.uri().query().unwrap_or_default(), server.limits.timeout);
    let deadline = start + allowed;
    let body = read(server, request, deadline).await?;
    connection.mark_busy();
    let warns = server.view.get().is_some_and(|view| view.has(Mode::Warn));
    let for_log = if warns { record::cost_of_reason(body.len()) } else { 0 };
    let (decision, room) = match timeout_at(deadline.into(), server.memory.for_evaluation(&body, for_log)).await {
        Ok(None) => return Err(Rejection::TooManyValues),
        Ok(Some(room)) => decision::decide(server, phase, body, room, (deadline, allowed)).await,
        Err(_) => decision::too_late(server, &body, allowed).map(|decision| (decision, Room::NONE)),
    }
    .map_err(Rejection::Malformed)?;
    record::review(server, phase, &decision, start.elapsed());
    let bytes = decision.into_reply().to_string().into_bytes();
    if bytes.len() <= SMALL_BYTES {
        return Ok(bytes.into());
    }
    let held = Held { room: Arc::new(room.keep(bytes.capacity())), bytes };
    tokio::spawn(dismiss_unless_read(Arc::downgrade(&held.room), Arc::downgrade(&connection)));
    Ok(Bytes::from_owner(held))
}

/// A client that does not read a large reply must not keep its memory reserved.
async fn dismiss_unless_read(room: Weak<Room>, connection: Weak<Connection>) {
    sleep(GRACE).await;
    if let Some(connection) = connection.upgrade().filter(|_| room.strong_count() > 0) {
        connection.dismiss();
    }
}

fn time_allowed(query: &str, most: Duration) -> Duration {
    let asked = query.split('&').find_map(|pair| parse_duration(pair.strip_prefix("timeout=")?).ok());
    asked.map_or(most, |asked| asked.mul_f64(SHARE_OF_TIMEOUT).min(most))
}

/// Reserves memory only once the body has grown large, so that a large Content-Length alone reserves none.
async fn read(server: &Server, request: Request, deadline: Instant) -> Result<Bytes, Rejection> {
    let (limit, mut body) = (server.limits.max_request_bytes, request.into_body());
    let most = body.size_hint().exact().map_or(limit, |length| usize::try_from(length).unwrap_or(usize::MAX));
    if most > limit {
        return Err(Rejection::TooLarge(limit));
    }
    let (mut bytes, mut room) = (Vec::with_capacity(most.min(SMALL_BYTES)), None);
    loop {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(Rejection::Late)?;
        let data = match timeout(left.min(STALL), body.frame()).await {
            Ok(Some(Ok(frame))) => frame.into_data().unwrap_or_default(),
            Ok(Some(Err(_))) => return Err(Rejection::Malformed(Malformed("it is cut short".into()))),
            Ok(None) => break,
            Err(_) if room.is_some() && server.memory.is_wanted_for_bodies() => return Err(Rejection::Late),
            Err(_) => continue,
        };
        if bytes.len() + data.len() > limit {
            return Err(Rejection::TooLarge(limit));
        }
        if room.is_none() && bytes.len() + data.len() > SMALL_BYTES {
            room = Some(timeout_at(deadline.into(), server.memory.for_body(most)).await.map_err(|_| Rejection::Busy)?);
            bytes.try_reserve_exact(most.saturating_sub(bytes.len())).map_err(|_| Rejection::Busy)?;
        }
        bytes.extend_from_slice(&data);
    }
    Ok(match room {
        Some(room) => Bytes::from_owner(Held { bytes, room: Arc::new(room) }),
        None => bytes.into(),
    })
}
