//! Any message is found in any wrapper.

#![allow(clippy::unwrap_used)]

use podfate_data::Value;
use podfate_explain::{Explainer, Explanation, explain};
use podfate_finding::Severity;

type Wrapper = fn(&str) -> String;

const WRAPPERS: &[(&str, Wrapper)] = &[
    ("nothing", |message| message.into()),
    ("kubectl on Windows", |message| {
        format!("\u{feff}Error from server: error when creating \"a.yaml\": {message}\r\nservice/web created\r\n")
    }),
    ("JSON log", |message| {
        format!(r#"{{"level":"error","error":{},"stacktrace":"main.run\n\tmain.go:7"}}"#, json(message))
    }),
    ("klog", |message| {
        format!("E0102 03:04:05.678901       1 sync.go:12] \"Sync failed\" err={} key=\"shop/web\"", json(message))
    }),
    ("Python", |message| format!("Reason: Forbidden\nHTTP response body: {}\n\nretrying in 5s", status(message))),
    ("Python's bytes", |message| {
        format!("HTTP response body: b'{}\\n'", status(message).replace('\\', r"\\").replace('\'', r"\'"))
    }),
    ("a Status in a container's log", |message| {
        format!(r#"{{"log":{},"stream":"stderr"}}"#, json(&format!(r#"{{"exception":{}}}"#, json(&status(message)))))
    }),
    ("Java", |message| {
        format!(
            "KubernetesClientException: Message: {message}. Received status: Status(code=403, message={message}, metadata=ListMeta()).\n\tat io.example.Client.send(Client.java:7)"
        )
    }),
    ("Terraform", |message| {
        format!("╷\n{}\n│ \n│   with helm_release.web,\n╵", each_line(&wrapped(message, 60), "\u{1b}[31m│\u{1b}[0m "))
    }),
    ("describe", |message| {
        format!(
            "  Warning  Failed  2m  controller\n{}\n  Normal  Sync  1m  controller  done",
            each_line(&wrapped(message, 45), &" ".repeat(34))
        )
    }),
    ("a status in YAML", |message| {
        format!(
            "- message: '{}'\n  reason: Failed",
            each_line(&wrapped(&message.replace('\'', "''"), 70), "    ").trim_start()
        )
    }),
    ("CI", |message| {
        each_line(
            &format!("##[error]{message}\n##[error]Process completed with exit code 1."),
            "2025-01-31T12:00:00.1234567Z ",
        )
    }),
    ("a quoted reply", |message| each_line(&wrapped(message, 72), "> ")),
    ("a web page", |message| {
        message.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&#34;").replace('\'', "&#39;")
    }),
    ("a terminal", |message| format!("$ kubectl apply -f .\n{}", cut(&format!("Error: {message}"), 80))),
];

fn json(text: &str) -> String {
    Value::from(text).to_string().replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026")
}

fn status(message: &str) -> String {
    format!(r#"{{"kind":"Status","status":"Failure","message":{},"reason":"Forbidden","code":403}}"#, json(message))
}

fn each_line(text: &str, prefix: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}")).collect::<Vec<_>>().join("\n")
}

fn wrapped(text: &str, width: usize) -> String {
    let mut lines = String::new();
    for word in text.split(' ') {
        let column = lines.rsplit('\n').next().unwrap().len();
        lines.extend([
            if lines.is_empty() {
                ""
            } else if column + word.len() >= width {
                "\n"
            } else {
                " "
            },
            word,
        ]);
    }
    lines
}

fn cut(text: &str, width: usize) -> String {
    let rows = text.lines().flat_map(|line| line.as_bytes().chunks(width)).map(String::from_utf8_lossy);
    rows.collect::<Vec<_>>().join("\n")
}

fn cases() -> Value {
    podfate_yaml::read(include_str!("messages.yaml")).unwrap().remove(0).value
}

fn is_right(case: &Value, found: &[Explanation]) -> bool {
    let [Explanation { finding, .. }] = found else { return false };
    let said =
        format!("{} {} {} {}", finding.actor, finding.place.path, finding.message, finding.help.as_deref().unwrap());
    let has_junk =
        ["stacktrace", "retrying", "helm_release", "exit code", "reason\":", "reason: Failed", "preemption", "\\"];
    case["id"] == finding.id.name()
        && finding.severity == Severity::Error
        && case["says"].strs().all(|phrase| said.contains(phrase))
        && !has_junk.iter().any(|junk| said.contains(junk))
}

#[test]
fn every_message_reads_the_same_in_every_wrapper() {
    let mut wrong = Vec::new();
    for case in cases().items() {
        for (name, wrap) in WRAPPERS {
            let paste = wrap(case["message"].str());
            let found = explain(&paste).explanations;
            if !is_right(case, &found) {
                let said: Vec<_> = found.iter().map(|one| (one.finding.id, &one.finding.message)).collect();
                wrong.push(format!("in {name}:\n{paste}\n{said:?}\n"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_message_is_found_in_a_long_log() {
    let routine = "I0102 03:04:05.678901       1 sync.go:12] all is in order\n".repeat(5000);
    for case in cases().items() {
        let record = format!("E0102 03:04:05.678901       1 sync.go:14] {}\n", case["message"].str().trim_end());
        let mut explainer = Explainer::default();
        [&routine[..], &record, &routine[..600]].iter().for_each(|part| explainer.feed(part.as_bytes()));
        let found = explainer.finish().explanations;
        assert!(is_right(case, &found) && found[0].line == 5001, "{record}{found:?}");
    }
}

/// Whatever is found in a paste is found after 256 KiB of other lines too, wherever its lines break.
#[test]
fn a_wrapped_message_is_found_in_a_long_log() {
    let routine = "I0102 03:04:05.678901       1 sync.go:12] all is in order\n";
    let lead = format!("{}\n", ".".repeat(4000)).repeat(66);
    for case in cases().items() {
        let message = case["message"].str();
        let in_wrappers = WRAPPERS.iter().map(|(_, wrap)| wrap(message));
        let by_word = [31, 38, 52].map(|width| each_line(&wrapped(&format!("Error: {message}"), width), "│ "));
        let by_column = (7..80).step_by(9).map(|pad| cut(&format!("Error: {} {message}", "x".repeat(pad)), 80));
        let pastes: Vec<_> = in_wrappers.chain(by_word).chain(by_column).collect();
        let count = |text: &str| -> usize {
            let found = explain(text).explanations;
            found.iter().filter(|one| case["id"] == one.finding.id.name()).map(|one| one.count).sum()
        };
        let log: String = pastes.iter().map(|paste| format!("{routine}{paste}\n{routine}")).collect();
        let wanted = pastes.iter().filter(|paste| count(paste) > 0).count();
        assert!(wanted >= WRAPPERS.len() && count(&format!("{lead}{log}")) >= wanted, "{log}");
    }
}

#[test]
fn mangled_pastes_give_short_findings_and_no_panic() {
    let (cases, mut random) = (cases(), fastrand::Rng::with_seed(6));
    let diffs = [include_str!("diffs/literal.txt"), include_str!("diffs/unified.txt")];
    let messages: Vec<_> = cases.items().iter().map(|case| case["message"].str()).chain(diffs.repeat(8)).collect();
    for _ in 0..1500 {
        let (_, wrap) = random.choice(WRAPPERS).unwrap();
        let mut bytes = wrap(random.choice(&messages).unwrap()).into_bytes();
        for _ in 0..random.usize(1..5) {
            let start = random.usize(..=bytes.len());
            let end = bytes.len().min(start + random.usize(..6));
            let stray = random
                .choice(["", "é", "\\", "\\u", "\"", "\n", "}", "\u{1b}", "│", &"é".repeat(500)])
                .unwrap()
                .to_owned();
            bytes.splice(start..end, stray.bytes());
        }
        let mut explainer = Explainer::default();
        explainer.feed(&bytes);
        for Explanation { finding, .. } in explainer.finish().explanations {
            assert!(finding.message.len() <= 500 && !finding.message.contains(char::is_control), "{finding:?}");
        }
    }
}
