//! Loopback servers for podfate to talk to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use podfate_data::{Gvk, Value, map};

use crate::support::Desk;

/// Serves plain HTTP on loopback until the tests end, and returns the URL. `answer` gets the path and the body, and
/// gives the status line's rest with any headers, and the body.
pub fn serve(answer: impl Fn(&str, &Value) -> (String, String) + Send + Sync + 'static) -> String {
    listen(move |stream| _ = exchange(stream, &answer))
}

/// Gives each connection to a loopback port a thread, until the tests end. Returns the URL.
pub fn listen(converse: impl Fn(TcpStream) + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, converse) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(converse));
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let converse = Arc::clone(&converse);
            std::thread::spawn(move || converse(stream));
        }
    });
    url
}

pub fn exchange(stream: impl Read + Write, answer: &dyn Fn(&str, &Value) -> (String, String)) -> Option<()> {
    exchange_with_headers(stream, &|path, _, body| answer(path, body))
}

/// As [`exchange`], and `answer` gets the header lines too.
pub fn exchange_with_headers(
    mut stream: impl Read + Write,
    answer: &impl Fn(&str, &[String], &Value) -> (String, String),
) -> Option<()> {
    let mut reader = BufReader::new(&mut stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let (status, reply) = answer(head.first()?.split(' ').nth(1)?, &head, &Value::from_json(body).unwrap_or_default());
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: application/json\r\nConnection: close\r\nContent-Length: {}",
        reply.len()
    );
    write!(stream, "{head}\r\n\r\n{reply}").ok()
}

/// Serves a webhook. `respond` turns an AdmissionRequest into a response, whose `patch` may be a list.
pub fn webhook(respond: impl Fn(&Value) -> Value + Send + Sync + 'static) -> String {
    use base64::Engine;
    serve(move |_, review| {
        let mut response = respond(&review["request"]);
        response.set("uid", &review["request"]["uid"]);
        if let Some(patch) = response.remove("patch") {
            response.set("patch", base64::engine::general_purpose::STANDARD.encode(patch.to_string()));
            response.set("patchType", "JSONPatch");
        }
        let reply = podfate_data::map! { "apiVersion" => "admission.k8s.io/v1", "kind" => "AdmissionReview", "response" => response };
        ("200 OK".into(), reply.to_string())
    })
}

/// A desk whose kubeconfig leads to `url`.
pub fn desk_for(url: &str) -> Desk {
    let kubeconfig = format!(
        "{{apiVersion: v1, kind: Config, current-context: a, clusters: [{{name: a, cluster: {{server: '{url}'}}}}], \
         contexts: [{{name: a, context: {{cluster: a, user: a}}}}], users: [{{name: a, user: {{token: hunter2}}}}]}}"
    );
    Desk::with(&[("kubeconfig", &kubeconfig)])
}

/// What an API server that serves only the kinds of `objects` answers to a read of `path`.
pub fn read_among(objects: &[Value], path: &str) -> (String, String) {
    let path = path.split('?').next().unwrap();
    let root = |gvk: &Gvk| format!("/{}/{}", if gvk.group.is_empty() { "api" } else { "apis" }, gvk.api_version());
    let plural = |gvk: &Gvk| format!("{}s", gvk.kind.to_lowercase());
    let mut kinds: Vec<_> = objects.iter().map(|object| (Gvk::of(object), !object.namespace().is_empty())).collect();
    kinds.sort();
    kinds.dedup();
    let group =
        |(gvk, _): &(Gvk, bool)| map! { "name" => &gvk.group, "versions" => vec![map! { "version" => &gvk.version }] };
    let resource = |(gvk, namespaced): &(Gvk, bool)| {
        map! { "kind" => &gvk.kind, "name" => plural(gvk), "namespaced" => *namespaced, "verbs" => Value::from_iter(["list"]) }
    };
    let is_listed = |object: &&Value| {
        let (root, plural) = (root(&Gvk::of(object)), plural(&Gvk::of(object)));
        [format!("{root}/{plural}"), format!("{root}/namespaces/{}/{plural}", object.namespace())]
            .iter()
            .any(|own| own == path)
    };
    let body = match path {
        "/version" => map! { "gitVersion" => "v1.34.0" },
        "/apis" => {
            map! { "groups" => kinds.iter().filter(|(gvk, _)| !gvk.group.is_empty()).map(group).collect::<Value>() }
        }
        _ if kinds.iter().any(|(gvk, _)| root(gvk) == path) => {
            map! { "resources" => kinds.iter().filter(|(gvk, _)| root(gvk) == path).map(resource).collect::<Value>() }
        }
        _ if kinds.iter().any(|(gvk, _)| path.ends_with(&plural(gvk))) => {
            map! { "items" => objects.iter().filter(is_listed).collect::<Value>(), "kind" => "List" }
        }
        _ => return ("404 Not Found".into(), "{}".into()),
    };
    ("200 OK".into(), body.to_string())
}
