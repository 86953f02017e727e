//! Blocking requests to an API server. Objects stay JSON, so no field is lost.

use std::time::Duration;

use anyhow::{anyhow, bail};
use http::Method;
use podfate_data::Value;
use podfate_engine::User;

use super::connect::describe;
use crate::net;

const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
/// Several webhooks may each take their 30 seconds.
const USUAL_TIMEOUT: Duration = Duration::from_secs(60);
/// How often a busy server is asked again, and how long it may make us wait each time.
const RETRIES: usize = 8;
const LONGEST_PAUSE: u64 = 30;

/// A connection to a cluster.
#[derive(Clone)]
pub struct Client {
    inner: kube::Client,
    server: String,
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

    /// The words of a refusal.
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
    pub(super) fn greet(
        inner: kube::Client,
        server: String,
        impersonates: bool,
        timeout: Option<Duration>,
    ) -> anyhow::Result<Client> {
        let client = Client {
            inner,
            server,
            timeout: timeout.unwrap_or(GREETING_TIMEOUT),
            version: String::new(),
            impersonates,
        };
        let version = client.get("/version")?.success()?["gitVersion"].str().to_owned();
        if version.is_empty() {
            bail!("{} is no Kubernetes API server", client.server);
        }
        Ok(Client { version, timeout: timeout.unwrap_or(USUAL_TIMEOUT), ..client })
    }

    /// The same connection, waiting `timeout` for one answer.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Client {
        Client { timeout, ..self.clone() }
    }

    /// The context's namespace.
    pub fn namespace(&self) -> &str {
        self.inner.default_namespace()
    }

    /// The client underneath, for streams. Use it on the shared runtime.
    pub fn kube(&self) -> &kube::Client {
        &self.inner
    }

    /// Reads `path`.
    pub fn get(&self, path: &str) -> anyhow::Result<Answer> {
        self.send(&Call { path, ..Call::default() })
    }

    /// Makes a request, and again for as long as the server asks for patience. Only a failure to get any answer is an
    /// error, and so is a credential that the server does not take.
    pub fn send(&self, call: &Call) -> anyhow::Result<Answer> {
        let mut answer = self.send_once(call)?;
        for attempt in 0..RETRIES {
            let backoff = (answer.code == 429 && answer.body["kind"] != "Status").then_some(1 << attempt.min(3));
            let Some(seconds) = answer.retry_after.filter(|_| matches!(answer.code, 429 | 503)).or(backoff) else {
                break;
            };
            std::thread::sleep(Duration::from_secs(seconds.min(LONGEST_PAUSE)));
            answer = self.send_once(call)?;
        }
        // A webhook may refuse with this code too.
        if answer.code == 401 && !answer.message().starts_with("admission webhook") {
            bail!("{} does not take the credentials; they may have expired, so log in again", self.server);
        }
        Ok(answer)
    }

    fn send_once(&self, call: &Call) -> anyhow::Result<Answer> {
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
            let (head, body) = self.inner.send(request).await?.into_parts();
            Ok::<_, kube::Error>((head, body.collect_bytes().await?))
        };
        let (head, body) = match net::runtime()?.block_on(async { tokio::time::timeout(self.timeout, exchange).await })
        {
            Ok(result) => result.map_err(|error| anyhow!("cannot reach {}: {}", self.server, describe(&error)))?,
            Err(_) => bail!("{} does not answer within {:?}", self.server, self.timeout),
        };
        let header = |name| head.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        Ok(Answer {
            code: head.status.as_u16(),
            body: Value::from_json(&body).unwrap_or_else(|_| String::from_utf8_lossy(&body).as_ref().into()),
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
