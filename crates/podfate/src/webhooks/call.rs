//! One webhook over HTTPS.

use std::error::Error;
use std::io;
use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::Duration;

use http::Uri;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Bytes;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use podfate_admission::webhook::{Endpoint, Failure, Fault};
use podfate_data::Value;
use podfate_finding::{Finding, Id};

use super::tls::{self, Trust};
use crate::{net, sensitive};

/// A reply may hold a whole object as a patch, in base64, several times over.
const LARGEST_REPLY: usize = 16 << 20;

type Https = Client<HttpsConnector<HttpConnector>, Full<Bytes>>;

/// An `https` URL, or an `http` one on loopback.
pub fn parse_url(text: &str) -> Result<Uri, String> {
    let shown = sensitive::url(text);
    let url: Uri = text.parse().map_err(|error| format!("{shown:?} is no URL: {error}"))?;
    // A slash in a password would make the user's name the host, and the password's start its port.
    let address = url.authority().and_then(|authority| authority.as_str().rsplit('@').next());
    if address != url.host() && url.port().is_none() {
        return Err(format!("{shown:?} is no URL: its port is no number"));
    }
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    match url.scheme_str() {
        Some("https") => Ok(url),
        Some("http") if is_local => Ok(url),
        _ => Err(format!("{shown:?} must start with https://, or with http:// on loopback")),
    }
}

/// Calls one webhook, and keeps its connections.
pub struct Caller {
    name: String,
    url: Uri,
    timeout: u64,
    trust: Trust,
    client: OnceLock<Result<Https, Failure>>,
}

impl Caller {
    /// For the URL in the webhook's configuration. Only the cluster can reach a Service, or a URL whose credentials a
    /// snapshot left out.
    pub fn configured(endpoint: &Endpoint) -> Option<Caller> {
        let url = endpoint.client()["url"].as_str().filter(|url| !url.contains(sensitive::REDACTED))?;
        let url = parse_url(url).ok().filter(|url| url.scheme_str() == Some("https"))?;
        Some(Caller::new(endpoint, url, Trust::of(endpoint)))
    }

    /// For another URL. Its certificate may be for the Service's name, and a URL with no path gets the configured one.
    pub fn redirected(endpoint: &Endpoint, url: Uri, authority: Option<&[u8]>) -> Caller {
        let own = Trust::of(endpoint);
        let trust = Trust { bundle: authority.map_or(own.bundle, <[u8]>::to_vec), ..own };
        let path = endpoint.client()["service"]["path"].str().trim_start_matches('/');
        let completed = (url.path() == "/" && url.query().is_none()).then(|| format!("{url}{path}").parse().ok());
        Caller::new(endpoint, completed.flatten().unwrap_or(url), trust)
    }

    fn new(endpoint: &Endpoint, url: Uri, trust: Trust) -> Caller {
        Caller {
            name: endpoint.name().into(),
            url,
            timeout: endpoint.timeout_seconds(),
            trust,
            client: OnceLock::new(),
        }
    }

    /// Sends `review`, and returns the JSON that comes back.
    pub fn post(&self, review: &Value) -> Result<Value, Failure> {
        let client = self.client.get_or_init(|| self.connect()).as_ref().map_err(Failure::clone)?;
        let runtime = net::runtime().map_err(|error| self.unknown(&error.to_string()))?;
        let url =
            format!("{}{}timeout={}s", self.url, if self.url.query().is_some() { '&' } else { '?' }, self.timeout);
        let request = http::Request::post(&url)
            .header("Content-Type", "application/json")
            .header("Accept", "application/json, */*")
            .header("User-Agent", concat!("podfate/", env!("CARGO_PKG_VERSION")))
            .body(Full::from(review.to_string()))
            .map_err(|error| self.unknown(&error.to_string()))?;
        let exchange = async {
            let (head, body) = client.request(request).await?.into_parts();
            Ok::<_, Box<dyn Error + Send + Sync>>((head, Limited::new(body, LARGEST_REPLY).collect().await?.to_bytes()))
        };
        let shown = sensitive::url(&url);
        let failed = |fault, why: &str| Failure::call(fault, format!("failed to call webhook: Post {shown:?}: {why}"));
        match runtime.block_on(async { tokio::time::timeout(Duration::from_secs(self.timeout), exchange).await }) {
            Ok(Ok((head, body))) => decode(&head, &body),
            Ok(Err(error)) => {
                Err(classify(&*error).map_or_else(|why| self.unknown(&why), |(fault, why)| failed(fault, &why)))
            }
            Err(_) => Err(failed(Fault::TimedOut, "context deadline exceeded")),
        }
    }

    fn connect(&self) -> Result<Https, Failure> {
        let trust = if self.url.scheme_str() == Some("https") { &self.trust } else { &Trust::default() };
        let config = trust
            .client_config()
            .map_err(|why| Failure::call(Fault::NoAuthority, format!("could not get REST client: {why}")))?;
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let https =
            HttpsConnectorBuilder::new().with_tls_config(config).https_or_http().enable_http1().wrap_connector(tcp);
        Ok(Client::builder(TokioExecutor::new()).build(https))
    }

    /// A failure on podfate's side, which is a gap and not the webhook's fault.
    fn unknown(&self, why: &str) -> Failure {
        Failure::unknown(Finding::warning(
            Id::WebhookNotEvaluated,
            format!("podfate could not call {}: {why}", self.name),
        ))
    }
}

fn decode(head: &http::response::Parts, body: &[u8]) -> Result<Value, Failure> {
    let failed = |fault, why: String| Failure::call(fault, format!("failed to call webhook: {why}"));
    if !(200..=206).contains(&head.status.as_u16()) {
        return Err(failed(
            Fault::HttpError,
            format!("the server responded with the status code {}", head.status.as_u16()),
        ));
    }
    let content_type =
        head.headers.get("Content-Type").and_then(|value| value.to_str().ok()).unwrap_or("application/json");
    // Go labels JSON `text/plain` when a handler sets no type, and kube-apiserver accepts that.
    if !["application/json", "text/", "application/yaml"]
        .iter()
        .any(|known| content_type.to_lowercase().starts_with(known))
    {
        return Err(failed(Fault::BadReply, format!("serializer for {content_type} doesn't exist")));
    }
    match Value::from_json(body) {
        Ok(answer) if answer.as_map().is_some() => Ok(answer),
        Ok(other) => Err(failed(
            Fault::BadReply,
            format!("couldn't get version/kind; the reply is a JSON {}", other.type_name()),
        )),
        Err(error) => Err(failed(Fault::BadReply, format!("couldn't get version/kind; json parse error: {error}"))),
    }
}

/// The fault behind a failed call, with Go's message for it; `Err` if kube-apiserver might not fail the same way.
pub fn classify(error: &(dyn Error + 'static)) -> Result<(Fault, String), String> {
    let mut innermost = error;
    while let Some(cause) = next_cause(innermost) {
        if let Some(error) = cause.downcast_ref::<rustls::Error>() {
            return tls::classify(error);
        }
        innermost = cause;
    }
    match innermost.downcast_ref::<io::Error>().map(io::Error::kind) {
        Some(io::ErrorKind::ConnectionRefused) => Ok((Fault::Refused, "connect: connection refused".into())),
        Some(io::ErrorKind::TimedOut) => Ok((Fault::TimedOut, "i/o timeout".into())),
        _ if innermost.is::<http_body_util::LengthLimitError>() => {
            Err(format!("its reply is over {} MiB", LARGEST_REPLY >> 20))
        }
        _ => Ok((Fault::Unreachable, innermost.to_string())),
    }
}

/// An `io::Error` skips what it wraps when asked for its source.
fn next_cause<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    let wrapped = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
    wrapped.map(|inner| inner as _).or_else(|| error.source())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_never_taken_for_an_address() {
        let refusal = r#""https://(redacted)@hook.example/" is no URL: its port is no number"#;
        assert_eq!(parse_url("https://me:a/b@hook.example/"), Err(refusal.into()));
        assert!(
            ["https://me:a@hook.example/", "https://[::1]/", "https://[::1]:8/"]
                .iter()
                .all(|url| parse_url(url).is_ok())
        );
    }
}
