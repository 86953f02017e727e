//! Kubeconfigs and servers' answers, as kubectl takes them.
#![cfg(unix)]

use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};

use podfate_data::Value;

use crate::mock::{desk_for, exchange_with_headers, listen, read_among, serve};
use crate::support::{Desk, objects, pod};

const CLUSTER: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: default}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: a, namespace: other}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}
";

/// What a healthy server answers.
pub fn healthy(path: &str, sent: &Value) -> (String, String) {
    if sent["kind"] == "Pod" { ("201 Created".into(), sent.to_string()) } else { read_among(&objects(CLUSTER), path) }
}

fn header<'a>(headers: &'a [String], name: &str) -> &'a str {
    let mut fields = headers.iter().filter_map(|line| line.split_once(": "));
    fields.find(|(own, _)| own.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
}

/// A server that takes the requests whose `Authorization` header `takes` likes.
fn guarded(takes: impl Fn(&str) -> bool + Send + Sync + 'static) -> String {
    listen(move |stream| {
        exchange_with_headers(stream, &|path, headers, sent| match takes(header(headers, "authorization")) {
            true => healthy(path, sent),
            false => ("401 Unauthorized".into(), "{}".into()),
        });
    })
}

/// `cluster` and `user` are fields in flow style.
pub fn kubeconfig(cluster: &str, user: &str) -> String {
    format!(
        "current-context: a\nclusters: [{{name: a, cluster: {{{cluster}}}}}]\nusers: [{{name: a, user: {{{user}}}}}]\n\
         contexts: [{{name: a, context: {{cluster: a, user: a}}}}]\n"
    )
}

fn desk(url: &str, user: &str) -> Desk {
    Desk::with(&[("kubeconfig", &kubeconfig(&format!("server: '{url}'"), user)), ("pod.yaml", &pod("a", "", ""))])
}

/// A user whose plugin is the shell script `plugin`, with further fields of `exec`.
fn with_plugin(more: &str) -> String {
    format!("exec: {{apiVersion: client.authentication.k8s.io/v1, command: sh, args: [plugin], {more}}}")
}

/// A script that counts its runs in the file `runs`, and prints a credential with these fields.
fn printing(status: &str) -> String {
    format!("echo \"$KUBERNETES_EXEC_INFO\" >> runs\necho \"{{kind: ExecCredential, status: {{{status}}}}}\"\n")
}

#[test]
fn an_empty_field_counts_as_none() {
    let desk = desk(&guarded(|given| given == "Bearer good"), &format!("token: '', {}", with_plugin("env: null")));
    desk.write("plugin", printing("token: good"));
    desk.write("kubeconfig", desk.read("kubeconfig").replace("user: a}", "user: a, namespace: ''}"));
    desk.write("first", "current-context: ''\nclusters: null\nkind: ''\n");
    desk.expect("export KUBECONFIG=first::kubeconfig; podfate check pod.yaml --live -v", 0, "Pod default/a");
}

#[test]
fn a_token_file_is_trimmed_and_wins_over_a_token() {
    let url = guarded(|given| given == "Bearer good");
    for user in
        ["tokenFile: token", "tokenFile: token, token: stale", "tokenFile: gone, token: good", r#"token: "good\n""#]
    {
        let desk = desk(&url, user);
        desk.write("sub/token", "good\n");
        desk.write("sub/config", desk.read("kubeconfig"));
        desk.run("check pod.yaml --kubeconfig sub/config").exits(0);
    }
    desk(&url, r#"token: "hunter2\nb""#).run("doctor").exits(2).says("line break").never_says("hunter2");
}

#[test]
fn a_plugin_runs_once_and_is_told_the_truth() {
    let url = guarded(|given| given == "Bearer good");
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(55);
    for expiry in
        [String::new(), format!("expirationTimestamp: '{soon}'"), "expirationTimestamp: '2001-01-01T00:00:00Z'".into()]
    {
        let desk = desk(&url, &with_plugin("provideClusterInfo: true"));
        desk.write(
            "plugin",
            format!("cat > input; echo 'Logging in' >&2\n{}", printing(&format!("token: good, {expiry}"))),
        );
        desk.pipe(pod("a", "", ""), "check --live").exits(0).says("Logging in");
        let told = objects(&desk.read("runs"));
        assert_eq!(told.len(), 1);
        assert!(told[0]["spec"]["interactive"].is_false() && told[0]["spec"]["cluster"]["server"] == url.as_str());
    }
    let desk = desk(&url, &with_plugin("interactiveMode: Always"));
    desk.run("doctor").exits(2).says("standard input is no terminal");
}

#[test]
fn a_credential_that_stops_working_is_renewed_once() {
    let calls = AtomicUsize::new(0);
    let url =
        guarded(move |given| given == if calls.fetch_add(1, Ordering::SeqCst) < 2 { "Bearer t1" } else { "Bearer t2" });
    let desk = desk(&url, &with_plugin(""));
    desk.write("plugin", printing("token: t$(grep -c . runs)"));
    desk.run("check pod.yaml --live").exits(0);
    assert_eq!(desk.read("runs").lines().count(), 2);
    desk.run("check pod.yaml --live").exits(2).says("does not take the credentials");
    assert_eq!(desk.read("runs").lines().count(), 3);
}

#[test]
fn a_plugin_that_fails_or_stalls_is_named_without_its_output() {
    let desk = desk(&guarded(|_| true), &with_plugin(""));
    let cases = [
        ("echo hunter2; echo 'no session' >&2; exit 3", "no session"),
        ("echo hunter2", "it is no ExecCredential"),
        ("echo '{status: {token: a, expirationTimestamp: hunter2}}'", "is no time"),
        ("echo '{status: {hunter2: a}}'", "it has no token"),
        ("echo hunter2; exec sleep 20", "does not end within 2s"),
    ];
    for (script, error) in cases {
        desk.write("plugin", script);
        desk.run("doctor --request-timeout 2s").exits(2).says("credential plugin sh").says(error).never_says("hunter2");
    }
    desk.write(
        "kubeconfig",
        desk.read("kubeconfig").replace("command: sh", "command: ./gone, installHint: Install it"),
    );
    desk.run("doctor").exits(2).says("does not start").says("Install it");
}

#[test]
fn a_proxy_is_used_as_kubectl_uses_it() {
    let url = guarded(|_| true);
    let target = url.trim_start_matches("http://").to_owned();
    // It leads to the one server, whatever it is asked for.
    let proxy = listen(move |stream| {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            head.push(0);
            std::io::Read::read_exact(&mut &stream, std::slice::from_mut(head.last_mut().unwrap())).unwrap();
        }
        let is_known = String::from_utf8_lossy(&head).contains("Basic dTpodW50ZXIy");
        let status = if is_known { "200 OK" } else { "407 Proxy Authentication Required" };
        std::io::Write::write_all(&mut &stream, format!("HTTP/1.1 {status}\r\n\r\n").as_bytes()).unwrap();
        let server = TcpStream::connect(&target).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| (std::io::copy(&mut &stream, &mut &server), server.shutdown(std::net::Shutdown::Both)));
            _ = std::io::copy(&mut &server, &mut &stream);
        });
    });
    let proxy = proxy.trim_start_matches("http://");
    let desk = desk(&url, "");
    desk.expect(&format!("export HTTPS_PROXY={proxy} HTTP_PROXY=http://{proxy}; podfate doctor"), 0, "0 examined");
    let through = |proxy_url: &str| {
        desk.write("kubeconfig", kubeconfig(&format!("server: '{url}', proxy-url: '{proxy_url}'"), ""));
        desk.run("doctor").never_says("hunter2")
    };
    through(&format!("u:hunter2@{proxy}")).exits(0);
    through(&format!("http://x:hunter2@{proxy}")).exits(2).says(&format!("through the proxy http://{proxy}"));
    through(&format!("ftp://u:hunter2@{proxy}")).exits(2).says("must start with http://");
    through(&format!("http://u:hunter2/@{proxy}")).exits(2).says("proxy-url is no URL");
}

#[test]
fn no_error_holds_a_password_or_token() {
    let url = guarded(|given| given == "Basic dTpodW50ZXIy");
    desk(&url.replace("//", "//u:hunter2@"), "").run("doctor").exits(0);
    let wrong = url.replace("//", "//x:hunter2@") + "/?t=hunter2";
    desk(&wrong, "").run("doctor").exits(2).says(&format!("{url} does not take")).never_says("hunter2");
    let echo = listen(|stream| {
        exchange_with_headers(stream, &|_, headers, _| {
            ("500 No".into(), format!("bad {}", header(headers, "authorization")))
        });
    });
    desk(&echo, "token: hunter2").run("doctor").exits(2).says("bad Bearer").never_says("hunter2");
    for user in ["as-groups: hunter2", "client-certificate-data: hunter2!", "token: !!int hunter2"] {
        desk(&url, user).run("doctor").exits(2).says("kubeconfig").never_says("hunter2");
    }
}

/// A desk with a server that answers `reply` where the path holds `part`, and is healthy elsewhere.
fn answering(part: &'static str, status: &'static str, body: &'static str) -> Desk {
    let desk = desk_for(&serve(move |path, sent| match path.ends_with(part) || path.contains(&format!("{part}?")) {
        true => (status.into(), body.into()),
        false => healthy(path, sent),
    }));
    desk.write("pod.yaml", pod("a", "", ""));
    desk
}

#[test]
fn an_empty_list_may_have_no_items() {
    for body in [r#"{"kind": "LimitRangeList", "metadata": {}}"#, r#"{"kind": "LimitRangeList", "items": null}"#] {
        let ran = answering("limitranges", "200 OK", body).run("snapshot").exits(0);
        let header = &objects(&ran.out)[0];
        let is_hidden = header["hidden"].items().iter().any(|hidden| hidden["kind"] == "LimitRange");
        assert!(!is_hidden && header["whole"].strs().any(|kind| kind == "LimitRange"), "{header}");
    }
}

#[test]
fn a_list_that_repeats_its_token_ends() {
    let page = r#"{"kind": "LimitRangeList", "metadata": {"continue": "a"}, "items": []}"#;
    answering("limitranges", "200 OK", page).run("snapshot").exits(2).says("repeats its continue token");
}

#[test]
fn a_busy_server_is_not_waited_for_past_the_timeout() {
    let desk = answering("/version", "429 Busy\r\nRetry-After: 30", "Too many requests");
    desk.run("doctor --request-timeout 2s").exits(2).says("answers 429");
}

#[test]
fn an_answer_that_is_not_the_apis_is_exit_2() {
    let page = "<html>Sign in</html>";
    let replies =
        [("200 OK", page), ("200 OK", ""), ("200 OK", r#"{"login": true}"#), ("302 Found", ""), ("403 No", page)];
    for (status, body) in replies {
        for part in ["/version", "/apis", "/api/v1", "limitranges", "pods"] {
            answering(part, status, body).run("check pod.yaml --live").exits(2).says("is no Kubernetes API server");
        }
    }
    let desk = answering("/apis", "200 OK", page);
    desk.run("snapshot s.yaml").exits(2).says("a web page");
    assert!(!desk.path().join("s.yaml").exists());
}
