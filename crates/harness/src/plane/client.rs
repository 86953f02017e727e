//! A keep-alive client of one API server.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use podfate_data::{Text, Value, map};
use ureq::http::Request;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::wait;

/// The admin's bearer token. The server that accepts it is on loopback and lives for minutes.
pub(super) const TOKEN: &str = "admin-token";

/// Who a request is from. The default is the admin.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Identity {
    /// The user to impersonate.
    pub user: Option<String>,
    /// The groups to impersonate.
    pub groups: Vec<String>,
}

/// What the server answered.
#[derive(Debug)]
pub struct Answer {
    /// The HTTP status.
    pub code: u16,
    /// The body: its JSON, or else its text.
    pub body: Value,
    /// The text of each `Warning` header.
    pub warnings: Vec<String>,
}

impl Answer {
    /// The body of a success; a refusal is an error.
    pub fn success(self) -> Result<Value> {
        ensure!(self.code < 300, "{} {}", self.code, self.body.get("message").unwrap_or(&self.body));
        Ok(self.body)
    }
}

/// Clones share their connections, and may be used from many threads.
#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    url: String,
    identity: Identity,
    /// Entries of the discovery documents, by `apiVersion` and `kind`.
    resources: Arc<Mutex<HashMap<(Text, Text), Value>>>,
}

impl Client {
    pub(super) fn new(url: String, authority: &[u8]) -> Client {
        let roots = RootCerts::new_with_certs(&[Certificate::from_der(authority).to_owned()]);
        let config = ureq::Agent::config_builder()
            .tls_config(
                TlsConfig::builder()
                    .root_certs(roots)
                    .unversioned_rustls_crypto_provider(crate::tls::provider())
                    .build(),
            )
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .max_idle_connections(64)
            .max_idle_connections_per_host(64)
            .max_response_header_size(1 << 20)
            .timeout_global(Some(Duration::from_secs(90)));
        Client { agent: config.build().into(), url, identity: Identity::default(), resources: Arc::default() }
    }

    /// The server's address, as `https://127.0.0.1:PORT`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A client whose requests are from somebody else.
    pub fn impersonating(&self, identity: &Identity) -> Client {
        Client { identity: identity.clone(), ..self.clone() }
    }

    /// Sends a GET.
    pub fn get(&self, path: &str) -> Result<Answer> {
        self.send("GET", path, "application/json", "")
    }

    /// Sends a POST.
    pub fn post(&self, path: &str, body: &Value) -> Result<Answer> {
        self.send("POST", path, "application/json", &body.to_string())
    }

    /// Sends a PUT.
    pub fn put(&self, path: &str, body: &Value) -> Result<Answer> {
        self.send("PUT", path, "application/json", &body.to_string())
    }

    /// Sends a JSON merge patch.
    pub fn merge(&self, path: &str, patch: &Value) -> Result<Answer> {
        self.send("PATCH", path, "application/merge-patch+json", &patch.to_string())
    }

    /// Sends a DELETE.
    pub fn delete(&self, path: &str) -> Result<Answer> {
        self.send("DELETE", path, "application/json", "")
    }

    /// Sends any request, with the body exactly as given.
    pub fn send(&self, method: &str, path: &str, content_type: &str, body: &str) -> Result<Answer> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("Authorization", format!("Bearer {TOKEN}"))
            .header("Accept", "application/json, */*")
            .header("Content-Type", content_type);
        let users = self.identity.user.iter().map(|user| ("Impersonate-User", user));
        for (name, value) in users.chain(self.identity.groups.iter().map(|group| ("Impersonate-Group", group))) {
            request = request.header(name, value);
        }
        let sent =
            if body.is_empty() { self.agent.run(request.body(())?) } else { self.agent.run(request.body(body)?) };
        let mut response = sent.with_context(|| format!("{method} {path}"))?;
        let bytes = response.body_mut().with_config().limit(1 << 28).read_to_vec()?;
        Ok(Answer {
            code: response.status().as_u16(),
            body: Value::from_json(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned().into()),
            warnings: response.headers().get_all("Warning").iter().map(|line| warning_text(line.as_bytes())).collect(),
        })
    }

    /// The events of a watch, until the server ends it. `path` holds the whole query.
    pub fn watch(&self, path: &str) -> Result<impl Iterator<Item = Result<Value>> + use<>> {
        let request = self.agent.get(format!("{}{path}", self.url)).header("Authorization", format!("Bearer {TOKEN}"));
        let response = request.config().timeout_global(None).build().call().with_context(|| format!("GET {path}"))?;
        ensure!(response.status().is_success(), "GET {path}: {}", response.status());
        Ok(BufReader::new(response.into_body().into_reader()).lines().map(|line| Ok(Value::from_json(line?)?)))
    }

    /// The items of a collection, each with its `apiVersion` and `kind`.
    pub fn list(&self, path: &str) -> Result<Vec<Value>> {
        let list = self.get(path)?.success()?;
        let typed = |mut item: Value| {
            item.set("apiVersion", &list["apiVersion"]);
            item.set("kind", list["kind"].str().trim_end_matches("List"));
            item
        };
        Ok(list["items"].items().iter().cloned().map(typed).collect())
    }

    /// Creates an object, gives it its `status`, and returns it as stored.
    pub fn create(&self, object: &Value) -> Result<Value> {
        let create = || {
            let stored = self.post(&self.collection(object)?, object)?.success()?;
            // Only a Node keeps the status that it is created with.
            match object.get("status").filter(|_| object["kind"] != "Node") {
                Some(status) => self.merge(&(self.path(object)? + "/status"), &map! { "status" => status })?.success(),
                None => Ok(stored),
            }
        };
        create().with_context(|| format!("cannot store {} {}", object["kind"].str(), object.name()))
    }

    /// Deletes an object at once, if it exists.
    pub fn remove(&self, object: &Value) -> Result<()> {
        let answer = self.delete(&(self.path(object)? + "?gracePeriodSeconds=0&propagationPolicy=Background"))?;
        if answer.code == 404 { Ok(()) } else { answer.success().map(drop) }
    }

    /// The path at which objects like this one are created. A kind that has just been defined is waited for.
    pub fn collection(&self, object: &Value) -> Result<String> {
        let (version, kind) = (object["apiVersion"].text(), object["kind"].text());
        let root = format!("/{}/{version}", if version.contains('/') { "apis" } else { "api" });
        let mut resources = self.resources.lock().unwrap_or_else(PoisonError::into_inner);
        let resource = match resources.get(&(version.clone(), kind.clone())) {
            Some(known) => known.clone(),
            None => wait(&format!("{version} {kind} to be served"), 10, || {
                let listed = self.get(&root)?.body;
                let wanted = |entry: &&Value| entry["kind"] == kind.as_str() && !entry["name"].str().contains('/');
                Ok(listed["resources"].items().iter().find(wanted).cloned())
            })?,
        };
        resources.insert((version, kind), resource.clone());
        let plural = resource["name"].str();
        Ok(match object.namespace() {
            _ if !resource["namespaced"].is_true() => format!("{root}/{plural}"),
            "" => format!("{root}/namespaces/default/{plural}"),
            namespace => format!("{root}/namespaces/{namespace}/{plural}"),
        })
    }

    /// The path of a stored object.
    pub fn path(&self, object: &Value) -> Result<String> {
        Ok(format!("{}/{}", self.collection(object)?, object.name()))
    }
}

/// The quoted text of `299 - "text"`.
fn warning_text(header: &[u8]) -> String {
    let header = String::from_utf8_lossy(header);
    let mut rest = header.chars().skip_while(|&c| c != '"').skip(1);
    std::iter::from_fn(|| match rest.next()? {
        '"' => None,
        '\\' => rest.next(),
        other => Some(other),
    })
    .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_warning_is_unquoted() {
        assert_eq!(super::warning_text(r#"299 - "port \"é\" in C:\\x" "date""#.as_bytes()), r#"port "é" in C:\x"#);
    }
}
