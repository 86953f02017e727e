//! Serves the hooks over TLS on loopback, a thread a connection.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Context, Result};
use podfate_data::Value;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::reply::Reply;
use crate::tls::Credentials;

/// Stops accepting connections when dropped.
pub struct Server {
    address: SocketAddr,
    stopped: Arc<AtomicBool>,
}

impl Server {
    /// Port 0 is any free port.
    pub fn start(port: u16, credentials: &Credentials) -> Result<Server> {
        let key = PrivatePkcs8KeyDer::from(credentials.key.serialize_der());
        let config = ServerConfig::builder_with_provider(crate::tls::provider())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![credentials.certificate.der().clone()], key.into())?;
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| format!("cannot listen on port {port}"))?;
        let server = Server { address: listener.local_addr()?, stopped: Arc::default() };
        let (config, stopped) = (Arc::new(config), server.stopped.clone());
        thread::spawn(move || {
            for socket in listener.incoming().take_while(|_| !stopped.load(Ordering::SeqCst)).flatten() {
                let config = config.clone();
                // Failed handshakes and dropped connections are part of the cases.
                thread::spawn(move || drop(converse(socket, config)));
            }
        });
        Ok(server)
    }

    pub fn url(&self) -> String {
        format!("https://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the thread that is accepting.
        let _ = TcpStream::connect(self.address);
    }
}

fn converse(socket: TcpStream, config: Arc<ServerConfig>) -> Result<()> {
    socket.set_nodelay(true)?;
    let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(config)?, socket));
    loop {
        let (name, review) = read_request(&mut stream)?;
        let reply = super::find(&name).map_or(Reply::Http(404, String::new()), |hook| hook(&review["request"]));
        let Some((code, body)) = reply.into_http(&review) else { return Ok(()) };
        let head = format!("HTTP/1.1 {code} Reply\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        stream.get_mut().write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
        stream.get_mut().flush()?;
    }
}

/// The hook that is asked for, and the review.
fn read_request(stream: &mut impl BufRead) -> Result<(String, Value)> {
    let head: Vec<String> = stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let name = head.first().and_then(|line| line.split([' ', '?']).nth(1)).context("no request")?.trim_matches('/');
    let mut headers = head.iter().filter_map(|line| line.split_once(':'));
    let (_, length) = headers.find(|(name, _)| name.eq_ignore_ascii_case("content-length")).context("no length")?;
    let mut body = Vec::new();
    stream.take(length.trim().parse()?).read_to_end(&mut body)?;
    Ok((name.to_owned(), Value::from_json(body)?))
}
