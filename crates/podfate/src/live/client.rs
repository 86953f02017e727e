//! Blocking requests to an API server. Objects stay JSON, so no field is lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{anyhow, bail};
use http::Method;
use podfate_cluster::User;
use podfate_data::Value;

use super::connect::{Connection, Session};
use super::reply;
use crate::net;

const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
/// Several webhooks may each take their 30 seconds.
const USUAL_TIMEOUT: Duration = Duration::from_secs(60);
/// How often a busy server is asked again, within the timeout.
const RETRIES: usize = 8;
const LONGEST_PAUSE: u64 = 30;

/// A connection to a cluster.
#[derive(Clone)]
pub struct Client {
    connection: Arc<Connection>,
    timeout: Duration,
    /// The server's `gitVersion`, such as `v1.30.4-eks-a737599`.
    pub version: String,
    /// Whether the context itself impersonates a user, which overrides any that a call names.
    pub impersonates: bool,
}

/// One request.
#[derive(Clone, Debug, Default)]
pub struct Call<'a> {
    /// Its method.
    pub method: Method,
    /// Its path and query, escaped.
    pub path: &'a str,
    /// Its body, if it has one.
    pub body: Option<&'a Value>,
    /// The body's type, if it is not plain JSON.
    pub content_type: Option<&'a str>,
    /// What to accept, if not plain JSON.
    pub accept: Option<&'a str>,
    /// The user to impersonate.
    pub user: Option<&'a User>,
}

/// What the server answers, a refusal too.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The HTTP status code.
    pub code: u16,
    /// The object or Status; a string if it is not JSON.
    pub body: Value,
    /// The texts of its warning headers.
    pub warnings: Vec<String>,
    retry_after: Option<u64>,
}

impl Answer {
    /// Whether the code is 2xx.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.code)
    }

    /// The message of a refusal.
    pub fn message(&self) -> &str {
        self.body.as_str().unwrap_or(self.body["message"].str()).trim()
    }

    /// The body of a success, or the refusal as an error.
    pub fn success(self) -> anyhow::Result<Value> {
        if self.is_success() {
            Ok(self.body)
        } else {
            Err(anyhow!("the server answers {}: {}", self.code, self.message()))
        }
    }
}

impl Client {
    pub(super) fn greet(connection: Connection, timeout: Option<Duration>) -> anyhow::Result<Client> {
        let client = Client {
            impersonates: connection.impersonates(),
            connection: Arc::new(connection),
            timeout: timeout.unwrap_or(GREETING_TIMEOUT),
            version: String::new(),
        };
        let version = client.get("/version")?.success()?["gitVersion"].str().to_owned();
        if version.is_empty() {
            return Err(client.not_the_api(200, "JSON that has no version"));
        }
        Ok(Client { version, timeout: timeout.unwrap_or(USUAL_TIMEOUT), ..client })
    }

    /// The error for an answer that no API server gives.
    pub(super) fn not_the_api(&self, code: u16, what: &str) -> anyhow::Error {
        anyhow!(
            "{} is no Kubernetes API server, or a gateway answers in its place: it sends {code} with {what}; \
             check the kubeconfig's server, or log in to the gateway",
            self.connection.name()
        )
    }

    /// Fails unless `body` is a list with its entries in `field`. A server may leave out an empty one.
    pub(super) fn expect_list(&self, body: &Value, field: &str) -> anyhow::Result<()> {
        let is_empty_list = body[field].is_null() && body["kind"].str().ends_with("List");
        if is_empty_list || body[field].as_list().is_some() {
            Ok(())
        } else {
            Err(self.not_the_api(200, "JSON that is no list"))
        }
    }

    /// The same connection, waiting `timeout` for one answer.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Client {
        Client { timeout, ..self.clone() }
    }

    /// The context's namespace.
    pub fn namespace(&self) -> &str {
        self.connection.namespace()
    }

    /// The client underneath, for streams. Use it on the shared runtime, and ask anew for each stream, since
    /// credentials expire.
    pub fn kube(&self) -> anyhow::Result<kube::Client> {
        Ok(self.connection.session()?.client.clone())
    }

    /// Reads `path`.
    pub fn get(&self, path: &str) -> anyhow::Result<Answer> {
        self.send(&Call { path, ..Call::default() })
    }

    /// Makes a request, and retries on 429 or `Retry-After` within the timeout. A refusal is `Ok`, except for a 401; no
    /// answer, or one that is not an API server's, is `Err`.
    pub fn send(&self, call: &Call) -> anyhow::Result<Answer> {
        let mut answer = self.send_authenticated(call)?;
        let deadline = Instant::now() + self.timeout;
        for attempt in 0..RETRIES {
            let backoff = (answer.code == 429 && answer.body["kind"] != "Status").then_some(1 << attempt.min(3));
            let seconds = answer.retry_after.filter(|_| matches!(answer.code, 429 | 503)).or(backoff);
            let pause = seconds.map(|seconds| Duration::from_secs(seconds.min(LONGEST_PAUSE)));
            let Some(pause) = pause.filter(|pause| Instant::now() + *pause < deadline) else { break };
            std::thread::sleep(pause);
            answer = self.send_authenticated(call)?;
        }
        Ok(answer)
    }

    fn send_authenticated(&self, call: &Call) -> anyhow::Result<Answer> {
        for is_first in [true, false] {
            let session = self.connection.session()?;
            let answer = self.send_once(&session, call)?;
            // A webhook may refuse with this code too.
            if answer.code != 401 || answer.message().starts_with("admission webhook") {
                session.worked();
                return Ok(answer);
            }
            if !(is_first && self.connection.renew(&session)) {
                break;
            }
        }
        bail!("{} does not take the credentials; they may have expired, so log in again", self.connection.name())
    }

    fn send_once(&self, session: &Session, call: &Call) -> anyhow::Result<Answer> {
        let mut request = http::Request::builder().method(&call.method).uri(call.path);
        request = request.header("Accept", call.accept.unwrap_or("application/json"));
        request = request.header("User-Agent", concat!("podfate/", env!("CARGO_PKG_VERSION")));
        if call.body.is_some() {
            request = request.header("Content-Type", call.content_type.unwrap_or("application/json"));
        }
        if let Some(user) = call.user {
            request = request.header("Impersonate-User", user.name.as_str());
            request =
                user.groups.iter().fold(request, |request, group| request.header("Impersonate-Group", group.as_str()));
        }
        let request = request.body(call.body.map(Value::to_string).unwrap_or_default().into_bytes().into())?;
        let exchange = async {
            let (head, body) = session.client.send(request).await?.into_parts();
            Ok::<_, kube::Error>((head, body.collect_bytes().await?))
        };
        let (head, body) = match net::runtime()?.block_on(async { tokio::time::timeout(self.timeout, exchange).await })
        {
            Ok(result) => result.map_err(|error| self.connection.unreachable(session, &error))?,
            Err(_) => bail!("{} does not answer within {:?}", self.connection.name(), self.timeout),
        };
        let header = |name| head.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        // A gateway's refusal may quote the request's headers.
        let body = if head.status.is_success() { body } else { session.safe(&String::from_utf8_lossy(&body)).into() };
        let code = head.status.as_u16();
        Ok(Answer {
            code,
            body: reply::body_of(call, code, &body).map_err(|what| self.not_the_api(code, what))?,
            warnings: header("Warning").filter_map(|value| warning_text(&value)).collect(),
            retry_after: header("Retry-After").find_map(|value| value.trim().parse().ok()),
        })
    }
}

/// The text in `299 - "text"`.
fn warning_text(header: &str) -> Option<String> {
    let mut rest = header.split_once('"')?.1.chars();
    let mut text = String::new();
    loop {
        match rest.next()? {
            '"' => return Some(text),
            '\\' => text.push(rest.next()?),
            c => text.push(c),
        }
    }
}
