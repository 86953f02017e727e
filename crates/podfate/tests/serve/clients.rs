//! No client, and no reader of the log, can stop the server from answering others.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::Path;

use podfate_data::{Value, map};
use podfate_harness::served::{Site, review, wait};

use super::{PODFATE, Served, assert_says, head, pod, requiring, rest};

fn request(review: &Value) -> String {
    let body = review.to_string();
    format!("{}\r\n{body}", head(body.len()))
}

fn padded(bytes: usize) -> Value {
    let mut pod = pod("");
    pod.entry("metadata").set("annotations", map! { "padding" => "x".repeat(bytes) });
    review(&pod, None)
}

#[test]
fn a_log_that_nobody_reads_stops_neither_reviews_nor_the_end() {
    let (site, (_unread, pipe)) = (Site::new().unwrap(), std::io::pipe().unwrap());
    site.write("rules.yaml", &requiring("false")).unwrap();
    let server = site.start_logging_to(site.serve(Path::new(PODFATE)).arg("--policies=rules.yaml"), pipe.into());
    let mut served = Served { server: server.unwrap(), caller: site.caller(None).unwrap(), site };
    let mut review = review(&pod(""), None);
    review.entry("request").set("name", "n".repeat(4000));
    (0..600).for_each(|_| assert_says(served.refusal(&review), "not so"));
    let metrics = served.caller.get("/metrics").unwrap().1;
    let dropped = metrics.lines().find_map(|line| line.strip_prefix("podfate_log_lines_dropped_total "));
    assert_ne!(dropped.unwrap(), "0");
    served.server.terminate().unwrap();
    assert!(served.server.ended().unwrap().success());
}

#[test]
fn idle_and_slow_connections_make_room_for_a_probe() {
    let slow_body = head(99) + "\r\n{";
    for sent in
        [None, Some(""), Some("POST /vali"), Some(&*slow_body), Some("GET /healthz HTTP/1.1\r\nHost: h\r\n\r\n")]
    {
        let served = Served::start(&requiring("true"), &["--max-connections=4", "--timeout=1h", "--idle-timeout=1h"]);
        let occupy = |_| -> Box<dyn Read> {
            let Some(sent) = sent else { return Box::new(TcpStream::connect(served.site.address).unwrap()) };
            let mut connection = served.site.connect().unwrap();
            connection.write_all(sent.as_bytes()).unwrap();
            Box::new(connection)
        };
        let _held: Vec<_> = (0..4).map(occupy).collect();
        assert_eq!(served.caller.get("/healthz").unwrap().0, 200, "{sent:?}");
        assert_eq!(served.refusal(&review(&pod(""), None)), None);
    }
}

#[test]
fn large_reviews_take_turns_and_one_that_stalls_loses_its_own() {
    let served = Served::start(&requiring("true"), &["--memory-limit=64Mi", "--timeout=1h"]);
    let mut stalled = served.site.connect().unwrap();
    stalled.write_all(format!("{}\r\n{:60000}", head(8 << 20), "").as_bytes()).unwrap();
    assert_eq!(served.refusal(&review(&pod(""), None)), None);
    let large = padded(1 << 20);
    std::thread::scope(|scope| {
        (0..20).for_each(|_| drop(scope.spawn(|| assert_eq!(served.refusal(&large), None))));
    });
    assert_says(Some(rest(stalled)), "408 Request Timeout");
}

#[test]
fn a_review_that_would_not_fit_in_memory_is_not_parsed() {
    let served = Served::start(&requiring("true"), &[]);
    let body =
        review(&pod("finalizers: [here]"), None).to_string().replace("\"here\"", &["{}"].repeat(1 << 20).join(","));
    let (code, why) = served.caller.post("/mutate", &body).unwrap();
    assert_eq!((code, why.as_str()), (413, "the review holds too many values for --memory-limit\n"));
    assert_eq!(served.refusal(&padded(7 << 20)), None);
}

#[test]
fn a_reply_does_not_grow_with_what_it_quotes() {
    let served = Served::start(
        &super::template("true").replace("\\\"not so\\\"", "input.review.object.metadata.annotations.padding"),
        &[],
    );
    let refusal = served.refusal(&padded(1 << 20)).unwrap();
    assert!(refusal.len() < 20_000 && refusal.ends_with("xxx…"), "{}", refusal.len());
}

#[test]
fn a_client_that_has_closed_its_half_gets_its_answer() {
    let served = Served::start(&requiring("true"), &[]);
    for says_goodbye in [false, true].repeat(5) {
        let mut connection = served.site.connect().unwrap();
        connection.write_all(request(&review(&pod(""), None)).as_bytes()).unwrap();
        if says_goodbye {
            connection.conn.send_close_notify();
        }
        connection.flush().unwrap();
        connection.sock.shutdown(Shutdown::Write).unwrap();
        assert_says(Some(rest(connection)), r#""allowed":true"#);
    }
}

/// Sends one request after another, until a reply says that the connection ends.
fn keep_asking(mut connection: impl Read + Write, request: &str) {
    for _ in 0..3000 {
        // The signal has to find the connection between two requests.
        std::thread::sleep(std::time::Duration::from_millis(20));
        connection.write_all(request.as_bytes()).unwrap();
        let (mut reply, mut piece) = (String::new(), [0; 4096]);
        while !reply.ends_with('}') {
            let count = connection.read(&mut piece).unwrap();
            assert_ne!(count, 0, "the connection ends with a request under way");
            reply.push_str(std::str::from_utf8(&piece[..count]).unwrap());
        }
        if reply.contains("connection: close") {
            return;
        }
    }
    panic!("the server never says that it closes");
}

#[test]
fn sigterm_under_load_cuts_off_no_client() {
    let mut served = Served::start(&requiring("true"), &[]);
    let request = request(&review(&pod(""), None));
    std::thread::scope(|scope| {
        for connection in [(); 16].map(|()| served.site.connect().unwrap()) {
            scope.spawn(|| keep_asking(connection, &request));
        }
        let is_loaded = || Ok(served.caller.get("/metrics")?.1.contains("podfate_reviews_total{").then_some(()));
        wait("the first review", 60, is_loaded).unwrap();
        served.server.terminate().unwrap();
    });
    assert!(served.server.ended().unwrap().success());
}
