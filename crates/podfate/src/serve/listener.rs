//! Connections: how many, how slow, and how they end.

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
use tokio::sync::{Notify, Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::routes::{self, Authenticated};
use super::{Server, log};

/// The most bytes of a request's head, and of what is read ahead.
const BUFFER_BYTES: usize = 64 << 10;
/// The time for writing an answer.
const GRACE: Duration = Duration::from_secs(5);

/// Serves until a signal comes, and then until the requests under way are answered.
pub(super) async fn serve(server: Arc<Server>, address: SocketAddr) -> anyhow::Result<()> {
    let signal = termination()?;
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    log::info("listening", map! { "address" => listener.local_addr()?.to_string() });
    let (closing, _) = watch::channel(());
    let drain = async {
        signal.await;
        server.draining.store(true, Ordering::Relaxed);
        log::info("draining", map! {});
        sleep(server.limits.drain_delay.unwrap_or_default()).await;
    };
    tokio::select! {
        accepted = accept(&server, listener, &closing) => accepted?,
        () = drain => {}
    }
    closing.send_replace(());
    _ = timeout(server.limits.timeout + GRACE, closing.closed()).await;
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

async fn accept(server: &Arc<Server>, listener: TcpListener, closing: &watch::Sender<()>) -> anyhow::Result<()> {
    let places = Arc::new(Semaphore::new(server.limits.max_connections.try_into()?));
    let router = routes::router(Arc::clone(server));
    loop {
        let place = Arc::clone(&places).acquire_owned().await?;
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            // Mostly for lack of file descriptors, which takes a while to pass.
            Err(error) => {
                log::error("cannot accept", &error.into());
                sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let (server, router, closing) = (Arc::clone(server), router.clone(), closing.subscribe());
        tokio::spawn(async move {
            match shake_hands(&server, stream).await {
                Ok(stream) => converse(&server, stream, router, closing).await,
                Err(error) => {
                    server.metrics.handshake_failures.inc();
                    log::warn("handshake failed", map! { "peer" => peer.to_string(), "why" => error.to_string() });
                }
            }
            drop(place);
        });
    }
}

async fn shake_hands(server: &Server, stream: TcpStream) -> anyhow::Result<TlsStream<TcpStream>> {
    stream.set_nodelay(true)?;
    let acceptor = TlsAcceptor::from(server.tls.get().context("there is no certificate")?);
    Ok(timeout(server.limits.timeout, acceptor.accept(stream)).await.context("the client is too slow")??)
}

async fn converse(server: &Server, stream: TlsStream<TcpStream>, router: Router, mut closing: watch::Receiver<()>) {
    let is_authenticated = stream.get_ref().1.peer_certificates().is_some();
    let (router, asked) = (TowerToHyperService::new(router), Notify::new());
    let service = service_fn(|mut request: http::Request<Incoming>| {
        asked.notify_one();
        if is_authenticated {
            request.extensions_mut().insert(Authenticated);
        }
        let response = router.call(request);
        async move {
            response.await.map(|mut response| {
                // A client that is told to leave cannot race the closing with its next request.
                if server.draining.load(Ordering::Relaxed) {
                    response.headers_mut().insert(http::header::CONNECTION, HeaderValue::from_static("close"));
                }
                response
            })
        }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(server.limits.idle_timeout).max_buf_size(BUFFER_BYTES);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    // Only a client that reads no answers gets past the other limits.
    let longest_silence = server.limits.timeout + GRACE + server.limits.idle_timeout;
    loop {
        tokio::select! {
            _ = connection.as_mut() => return,
            Ok(()) = closing.changed() => connection.as_mut().graceful_shutdown(),
            waited = timeout(longest_silence, asked.notified()) => if waited.is_err() { return },
        }
    }
}
