//! `doctor` and `--live --record` reach a Service's pod through a stand-in for the API server's port-forward.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use podfate_data::{Value, map};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use tungstenite::handshake::server::{Request, Response};
use tungstenite::{Message, WebSocket};

use crate::mock::{desk_for, exchange, listen, read_among};
use crate::support::{Desk, Ran, configuration, objects};

const PORT: u16 = 9443;
const BACKEND: &str = "
{apiVersion: v1, kind: Service, metadata: {name: hook, namespace: hooks}, spec: {ports: [{port: 443}]}}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, ports: [{port: 9443}],
  metadata: {name: a, namespace: hooks, labels: {kubernetes.io/service-name: hook}},
  endpoints: [{addresses: [127.77.0.9], conditions: {ready: true}, targetRef: {kind: Pod, name: p}}]}
";

/// The pod's end of a port-forward. Each message starts with its channel: 0 for data, 1 for errors.
struct Tunnel {
    socket: WebSocket<TcpStream>,
    received: VecDeque<u8>,
}

impl Tunnel {
    fn accept(stream: TcpStream) -> Tunnel {
        let agree = |request: &Request, mut response: Response| {
            assert_eq!(request.uri(), &*format!("/api/v1/namespaces/hooks/pods/p/portforward?&ports={PORT}"));
            response.headers_mut().insert("Sec-WebSocket-Protocol", "v4.channel.k8s.io".parse().unwrap());
            Ok(response)
        };
        let mut socket = tungstenite::accept_hdr(stream, agree).unwrap();
        for channel in [0, 1] {
            socket.send(Message::binary([&[channel][..], &PORT.to_le_bytes()].concat())).unwrap();
        }
        Tunnel { socket, received: VecDeque::new() }
    }
}

impl Read for Tunnel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.received.is_empty() {
            self.received.extend(self.socket.read().map_err(io::Error::other)?.into_data().iter().skip(1));
        }
        self.received.read(buffer)
    }
}

impl Write for Tunnel {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.send(Message::binary([&[0], bytes].concat())).map_err(io::Error::other).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn authority(name: &str, days: i64) -> CertifiedIssuer<'static, KeyPair> {
    let end = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days)).to_zoned(jiff::tz::TimeZone::UTC);
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, name);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.not_after = rcgen::date_time_ymd(end.year().into(), end.month().unsigned_abs(), end.day().unsigned_abs());
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// A cluster with a webhook that has this `bundle` and these `fields`. Its pod serves a certificate for `host` from
/// `signer`, and refuses every review, while the server's dry runs admit everything.
fn desk_with(bundle: &str, signer: &CertifiedIssuer<KeyPair>, host: &str, fields: &str) -> Desk {
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new([host.to_owned()]).unwrap().signed_by(&key, signer).unwrap();
    let tls = ServerConfig::builder_with_provider(podfate_harness::crypto_provider());
    let tls = tls.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let tls = Arc::new(tls.with_single_cert(vec![certificate.into()], key.into()).unwrap());
    let hook = configuration("Validating", fields)
        .replace("clientConfig: {", &format!("clientConfig: {{caBundle: {}, ", BASE64_STANDARD.encode(bundle)));
    let cluster = objects(&format!("{hook}---{BACKEND}"));
    let refuse = |_: &str, review: &Value| {
        let status = map! { "message" => "no team" };
        let response = map! { "allowed" => false, "status" => status, "uid" => &review["request"]["uid"] };
        let reply = map! { "apiVersion" => "admission.k8s.io/v1", "kind" => "AdmissionReview", "response" => response };
        ("200 OK".to_owned(), reply.to_string())
    };
    let url = listen(move |stream| {
        let mut start = [0; 80];
        stream.peek(&mut start).unwrap();
        if String::from_utf8_lossy(&start).contains("/portforward") {
            let mut pod = StreamOwned::new(ServerConnection::new(Arc::clone(&tls)).unwrap(), Tunnel::accept(stream));
            exchange(&mut pod, &refuse);
            // A tunnel that is cut loses what it has not delivered, so the client closes first.
            _ = pod.flush().and_then(|()| io::copy(&mut pod, &mut io::sink()));
        } else {
            exchange(stream, &|path, body| match path.contains("dryRun") {
                true => ("201 Created".into(), body.to_string()),
                false => read_among(&cluster, path),
            });
        }
    });
    let desk = desk_for(&url);
    desk.write("hook.yaml", hook);
    desk
}

fn examined(bundle: &str, signer: &CertifiedIssuer<KeyPair>, host: &str) -> Ran {
    desk_with(bundle, signer, host, "objectSelector: {matchLabels: {a: b}}").run("doctor")
}

#[test]
fn a_services_own_reply_is_recorded_for_a_run_without_the_cluster() {
    let signer = authority("lasting", 3000);
    let desk = desk_with(&signer.pem(), &signer, "hook.hooks.svc", "");
    desk.write("secret.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: login}}");
    desk.run("check secret.yaml --live --record replies.json").never_says("no team").never_says("recording lacks");
    desk.run("check secret.yaml --cluster hook.yaml --replay replies.json")
        .exits(1)
        .says("hook.example refuses: no team");
}

#[test]
fn the_certificate_that_a_services_pod_serves_is_examined() {
    let (lasting, expiring, host) = (authority("lasting", 3000), authority("expiring", 9), "hook.hooks.svc");
    examined(&lasting.pem(), &lasting, host).exits(0).says("1 examined, 0 sick, 0 unknown").never_says("expire");
    examined(&lasting.pem(), &expiring, host).exits(1).says("error[webhook-tls]");
    examined(&lasting.pem(), &lasting, "hook.other.svc").exits(1).says("error[webhook-tls]").says("name");
    let both = expiring.pem() + &lasting.pem();
    examined(&both, &expiring, host).exits(0).says("the signer in the caBundle of hook.example expires in");
    examined(&both, &lasting, host).exits(0).never_says("expire");
}
