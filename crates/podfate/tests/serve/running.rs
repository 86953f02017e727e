//! Starting, reloading, limits and stopping.

use std::io::Write;
use std::net::TcpStream;
use std::path::Path;
use std::time::Duration;

use podfate_harness::served::{Site, review, wait};

use super::{PODFATE, Served, assert_says, head, pod, requiring, rest, run, template};

const POLICIES: &str = r#"last_reload_successful{what="policies"}"#;
const CERTIFICATE: &str = r#"last_reload_successful{what="certificate"}"#;

#[test]
fn a_policy_that_cannot_work_stops_the_start_at_its_line() {
    let (good, constraint) = (requiring("true"), template("true").split_once("---\n").unwrap().1.to_owned());
    let cases = [
        (requiring("1 +"), "rules.yaml:6:", "would refuse this expression"),
        (good.replace("policyName: house", "policyName: mouse"), "rules.yaml:3:", "no binding names it"),
        (format!("{good}---\n{good}"), "rules.yaml:15:", "defined twice"),
        (
            good.replace("  validations:", "  validation: []\n  validations:"),
            "rules.yaml:6:",
            "did you mean `validations`",
        ),
        (constraint, "rules.yaml:1:", "no ConstraintTemplate"),
        (pod("").to_string(), "", "no policy that is in force"),
    ];
    for (policies, place, why) in cases {
        let site = Site::new().unwrap();
        site.write("rules.yaml", &policies).unwrap();
        let (code, printed) = run(site.serve(Path::new(PODFATE)).arg("--policies=rules.yaml"));
        assert!(code == 2 && printed.contains(place) && printed.contains(why), "{printed}");
    }
}

#[test]
fn policies_reload_and_the_last_good_ones_stay() {
    let (served, review) = (Served::start(&requiring("false"), &[]), review(&pod(""), None));
    served.site.write("policies/rules.yaml", &requiring("1 +")).unwrap();
    served.caller.await_metric(POLICIES, 0).unwrap();
    assert_says(served.refusal(&review), "not so");
    assert_eq!(served.caller.get("/readyz").unwrap().0, 200);
    served.site.write("policies/rules.yaml", &requiring("true")).unwrap();
    served.caller.await_metric(POLICIES, 1).unwrap();
    assert_eq!(served.refusal(&review), None);
    served.site.write("policies/more.yaml", "").unwrap();
    served.caller.await_metric(POLICIES, 0).unwrap();
}

#[test]
fn certificates_reload_and_the_last_good_one_stays() {
    let served = Served::start(&requiring("true"), &[]);
    served.site.write("tls.key", "half a key").unwrap();
    served.caller.await_metric(CERTIFICATE, 0).unwrap();
    assert_eq!(served.site.caller(None).unwrap().get("/healthz").unwrap().0, 200);
    let expiry = served.site.issue(2500).unwrap();
    served.site.caller(None).unwrap().await_metric("certificate_expiry_timestamp_seconds", expiry).unwrap();
    served.site.issue(2001).unwrap();
    wait("the expired one", 60, || Ok(served.site.caller(None)?.get("/healthz").err())).unwrap();
}

#[test]
fn client_certificates_can_be_required_of_reviews() {
    let (served, stranger) = (Served::start(&requiring("true"), &["--client-ca=ca.crt"]), Site::new().unwrap());
    let code = |identity| {
        let answer = served.site.caller(identity).unwrap().post("/validate", &review(&pod(""), None).to_string());
        answer.ok().map(|(code, _)| code)
    };
    assert_eq!([Some(&served.site), None, Some(&stranger)].map(code), [Some(200), Some(401), None]);
    assert_eq!(served.caller.get("/readyz").unwrap().0, 200);
}

#[test]
fn large_and_slow_requests_are_cut_off() {
    let served = Served::start(&requiring("true"), &["--max-request-bytes=99", "--timeout=3s", "--idle-timeout=3s"]);
    let silent = TcpStream::connect(served.site.address).unwrap();
    silent.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let chunked =
        format!("POST /mutate HTTP/1.1\r\nHost: here\r\nTransfer-Encoding: chunked\r\n\r\n64\r\n{:100}\r\n", "");
    let requests = [(head(100) + "\r\n", "413"), (chunked, "413"), (head(99) + "\r\n{", "408"), (head(9), "")];
    let sent = requests.map(|(request, code)| {
        let mut connection = served.site.connect().unwrap();
        connection.write_all(request.as_bytes()).unwrap();
        (connection, code)
    });
    for (connection, code) in sent {
        assert_eq!(rest(connection).split(' ').nth(1).unwrap_or_default(), code);
    }
    assert_eq!(rest(silent), "");
}

#[test]
fn sigterm_ends_readiness_and_then_waits_for_requests_under_way() {
    let mut served = Served::start(&requiring("true"), &["--drain-delay=3s", "--timeout=60s"]);
    let (body, mut connection) = (review(&pod(""), None).to_string(), served.site.connect().unwrap());
    connection.write_all((head(body.len()) + "\r\n").as_bytes()).unwrap();
    served.server.terminate().unwrap();
    wait("the end of readiness", 60, || Ok((served.caller.get("/readyz")?.0 == 503).then_some(()))).unwrap();
    wait("the port to close", 60, || Ok(TcpStream::connect(served.site.address).err())).unwrap();
    connection.write_all(body.as_bytes()).unwrap();
    assert_says(Some(rest(connection)), r#""allowed":true"#);
    assert!(served.server.ended().unwrap().success());
}
