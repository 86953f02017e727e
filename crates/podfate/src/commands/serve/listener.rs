//! Accepts connections, speaks TLS and HTTP on them, and ends them gracefully.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use http::HeaderValue;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use podfate_data::map;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::connections::{Connection, Slots};
use super::routes::{self, Peer};
use super::{Server, log};

/// The most bytes of a request's head, of what is read ahead, and of what waits to be sent.
const BUFFER_BYTES: usize = 16 << 10;
/// The time for writing an answer.
pub(super) const GRACE: Duration = Duration::from_secs(5);
/// How long an idle connection stays open at shutdown, since its next request may be in flight.
const LINGER: Duration = Duration::from_secs(1);
/// The most connections that the kernel keeps waiting (`somaxconn`).
const BACKLOG: usize = 4096;

/// What all connections are started with.
struct Host {
    server: Arc<Server>,
    router: Router,
    slots: Slots,
    closing: watch::Sender<()>,
    /// A client that has been accepted, and has no slot yet.
    waiting: Option<(TcpStream, SocketAddr)>,
}

/// Serves until a signal comes, and then until every client that has connected is answered.
pub(super) async fn serve(server: Arc<Server>, address: SocketAddr) -> anyhow::Result<()> {
    let signal = termination()?;
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    log::info("listening", map! { "address" => listener.local_addr()?.to_string() });
    let slots = server.limits.max_connections.map_or(server.memory.connections().min(1024), |count| count as usize);
    let mut host = Host {
        server: Arc::clone(&server),
        router: routes::router(Arc::clone(&server)),
        slots: Slots::new(slots),
        closing: watch::channel(()).0,
        waiting: None,
    };
    let drain = async {
        signal.await;
        log::info("draining", map! {});
        if let Some(delay) = server.limits.drain_delay {
            server.draining.store(true, Ordering::Relaxed);
            sleep(delay).await;
        }
    };
    tokio::select! {
        () = host.accept(&listener) => {}
        () = drain => {}
    }
    // Closing the port resets the connections in the kernel's backlog, so accept those first.
    let listener = listener.into_std()?;
    let last: Vec<_> = std::iter::from_fn(|| listener.accept().ok()).take(BACKLOG).collect();
    drop(listener);
    server.draining.store(true, Ordering::Relaxed);
    host.closing.send_replace(());
    let finish = async {
        host.seat().await;
        for (stream, peer) in last {
            let stream = stream.set_nonblocking(true).and_then(|()| TcpStream::from_std(stream));
            host.waiting = stream.ok().map(|stream| (stream, peer));
            host.seat().await;
        }
        host.closing.closed().await;
    };
    _ = timeout(server.limits.timeout + GRACE, finish).await;
    log::info("stopped", map! {});
    Ok(())
}

#[cfg(unix)]
fn termination() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn termination() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

impl Host {
    async fn accept(&mut self, listener: &TcpListener) {
        loop {
            match listener.accept().await {
                Ok(accepted) => self.waiting = Some(accepted),
                // Mostly for lack of file descriptors, which idle connections may hold.
                Err(_) if self.slots.dismiss_one() => sleep(Duration::from_millis(1)).await,
                Err(error) => {
                    log::error("cannot accept", &error.into());
                    sleep(Duration::from_millis(100)).await;
                }
            }
            self.seat().await;
        }
    }

    /// Finds the waiting client a slot, and starts serving it. If this is cancelled, the client still waits.
    async fn seat(&mut self) {
        if self.waiting.is_none() {
            return;
        }
        let connection = self.slots.take().await;
        let Some((stream, peer)) = self.waiting.take() else { return };
        let (server, router, mut closing) = (Arc::clone(&self.server), self.router.clone(), self.closing.subscribe());
        if server.draining.load(Ordering::Relaxed) {
            closing.mark_changed();
        }
        tokio::spawn(async move {
            let served = async {
                match shake_hands(&server, stream).await {
                    Ok(stream) => converse(&server, stream, &connection, router, closing).await,
                    Err(error) => {
                        server.metrics.handshake_failures.inc();
                        log::warn("handshake failed", map! { "peer" => peer.to_string(), "why" => error.to_string() });
                    }
                }
            };
            tokio::select! {
                () = served => {}
                () = connection.dismissed() => {
                    server.metrics.connections_dismissed.inc();
                }
            }
        });
    }
}

async fn shake_hands(server: &Server, stream: TcpStream) -> anyhow::Result<TlsStream<TcpStream>> {
    stream.set_nodelay(true)?;
    let acceptor = TlsAcceptor::from(server.tls.get().context("there is no certificate")?);
    let accepted = acceptor.accept_with(stream, |tls| tls.set_buffer_limit(Some(BUFFER_BYTES)));
    Ok(timeout(server.limits.timeout, accepted).await.context("the client is too slow")??)
}

async fn converse(
    server: &Server,
    stream: TlsStream<TcpStream>,
    connection: &Arc<Connection>,
    router: Router,
    mut closing: watch::Receiver<()>,
) {
    let is_authenticated = stream.get_ref().1.peer_certificates().is_some();
    let (router, asked) = (TowerToHyperService::new(router), Notify::new());
    let service = service_fn(|mut request: http::Request<Incoming>| {
        asked.notify_one();
        request.extensions_mut().insert(Peer { connection: Arc::clone(connection), is_authenticated });
        let response = router.call(request);
        async move {
            response.await.map(|mut response| {
                connection.mark_answered();
                // Closing by `Connection: close` avoids a race with the client's next request.
                if server.draining.load(Ordering::Relaxed) || connection.is_slot_wanted() {
                    response.headers_mut().insert(http::header::CONNECTION, HeaderValue::from_static("close"));
                }
                response
            })
        }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(server.limits.idle_timeout);
    builder.max_buf_size(BUFFER_BYTES).half_close(true);
    let mut http = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    let mut lingered = std::pin::pin!(async {
        _ = closing.changed().await;
        sleep(LINGER).await;
    });
    // Catches a client that never reads its answers, which no other timeout does.
    let (longest_silence, mut is_closing) = (server.limits.timeout + GRACE + server.limits.idle_timeout, false);
    loop {
        tokio::select! {
            biased;
            _ = http.as_mut() => return,
            () = lingered.as_mut(), if !is_closing => {
                is_closing = true;
                http.as_mut().graceful_shutdown();
            }
            waited = timeout(longest_silence, asked.notified()) => if waited.is_err() { return },
        }
    }
}
