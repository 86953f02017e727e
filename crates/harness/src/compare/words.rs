//! Normalises messages for comparison: it masks generated names, and cuts off error text that comes from Go's
//! libraries.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests use each")]
fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

macro_rules! pattern {
    ($source:literal) => {{
        static COMPILED: LazyLock<Regex> = LazyLock::new(|| pattern($source));
        &*COMPILED
    }};
}

/// Where a Go library's text starts. A message is cut after the first group, unless one of the exceptions follows the
/// match.
static ENDINGS: LazyLock<[(Regex, &[&str]); 8]> = LazyLock::new(|| {
    [
        (pattern(r"(pod updates may not change fields[^\n]*)\n"), &[][..]),
        (pattern(r"(persistentvolumesource is immutable after creation)\n"), &[]),
        (pattern(r#"(failed calling webhook "[^"]*")"#), &[]),
        (pattern(r#"(admission webhook "[^"]*" returned invalid)"#), &[]),
        (pattern(r"(resulted in error|failed to evaluate|compilation error|compilation failed)"), &[]),
        (pattern(r"(JSON Patch:)"), &[]),
        (pattern(r"(Internal error occurred:)"), &[" failed calling", " admission webhook"]),
        (pattern(r"(cannot be handled as a \w+): "), &["strict"]),
    ]
});

/// The lists whose order is not the API server's to fix: the text before each, and what starts each of its items.
static UNORDERED: LazyLock<[(Regex, Regex); 2]> = LazyLock::new(|| {
    [
        // LimitRanger ranges over Go maps (`PodValidateLimitFunc`, plugin/pkg/admission/limitranger/admission.go).
        (pattern(r"is forbidden: \["), pattern(r"(?:^|, )((?:minimum|maximum) \S+ usage|\S+ max limit to request)")),
        // These come in the order of the keys in the request, which depends on the client. kubectl sorts them.
        (pattern(r"strict decoding error: "), pattern(r#"(?:^|, )(unknown field ")"#)),
    ]
});

/// A message as it is compared: its exact text, less generated names, Go's own wording, and the order of the
/// [`UNORDERED`] lists.
pub fn comparable(message: &str) -> String {
    let message = pattern!(r"\)\(0x[0-9a-f]+\)").replace_all(message, ")(a memory address)");
    // Go's protobuf library picks a space or a no-break space in each build, so that nobody relies on its errors.
    let message = message.replace("proto:\u{a0}", "proto: ");
    let text = without_dumps(without_go_wording(&without_random(&message)));
    UNORDERED.iter().find_map(|(lead, item)| with_sorted_items(&text, lead, item)).unwrap_or(text)
}

fn with_sorted_items(text: &str, lead: &Regex, item: &Regex) -> Option<String> {
    let (before, rest) = text.split_at(lead.find(text)?.end());
    let list = rest.strip_suffix(']').unwrap_or(rest);
    item.find(list).filter(|first| first.start() == 0)?;
    let marked = item.replace_all(list, "\0$1");
    let mut items: Vec<&str> = marked.split('\0').skip(1).collect();
    items.sort_unstable();
    Some(format!("{before}{}{}", items.join(", "), &rest[list.len()..]))
}

/// Masks the suffixes of the token volume's name and of a generated resource claim's, and UIDs.
pub fn without_random(text: &str) -> Cow<'_, str> {
    const SHORTEST: usize = "kube-api-access-xxxxx".len();
    if text.len() < SHORTEST || !text.contains('-') {
        return text.into();
    }
    let text = pattern!(r"kube-api-access-\w{5}").replace_all(text, "kube-api-access-*");
    let text = pattern!(r"(filter plugin: claim \S+)-\w{5}:").replace_all(&text, "$1-*:");
    pattern!(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").replace_all(&text, "*").into_owned().into()
}

/// A CronJob names its Job after the minute.
pub fn without_minute(text: &str) -> Cow<'_, str> {
    pattern!(r"-[0-9]{8}").replace_all(text, |found: &Captures| {
        let number = found.get_match();
        let ends_here = matches!(text[number.end()..].chars().next(), None | Some('-'));
        if ends_here { "-*" } else { number.as_str() }.to_owned()
    })
}

/// A refusal quotes `controller-revision-hash` when a StatefulSet's name makes that label too long.
pub fn without_quoted_hash(text: &str) -> Cow<'_, str> {
    pattern!(r#"-\w{6,10}(": must be no more than 63 )"#).replace_all(text, "-*$1")
}

/// A refusal of a controller's pod starts with its generated name.
pub fn without_pod_name(text: &str) -> Cow<'_, str> {
    pattern!(r#"^pods "[^"]*""#).replace(text, "pods")
}

/// A message less its indices, numbers and quoted values, which is the same for all objects that break one rule.
pub fn without_values(text: &str) -> String {
    let text = without_dumps(without_go_wording(text));
    pattern!(r#""(?:\\.|[^"\\])*"|-?\b[0-9][\w.]*"#).replace_all(&text, "_").into_owned()
}

fn without_go_wording(text: &str) -> &str {
    ENDINGS.iter().fold(text, |text, (ending, exceptions)| {
        let applies =
            |found: &Captures| !exceptions.iter().any(|next| text[found.get_match().end()..].starts_with(next));
        ending.captures_iter(text).find(applies).and_then(|found| found.get(1)).map_or(text, |kept| &text[..kept.end()])
    })
}

/// Drops each invalid value that is a whole Go or JSON structure: the field's path says enough.
fn without_dumps(text: &str) -> String {
    const LEAD: &str = "Invalid value: ";
    let dumps = pattern!(r"Invalid value: (?:[\w.\[\]*&]*[{(\[]|null)").find_iter(text);
    let mut cuts: Vec<usize> = dumps.map(|found| found.start() + LEAD.len()).collect();
    cuts.push(text.len());
    let mut kept = text[..cuts[0]].to_owned();
    kept.extend(cuts.windows(2).map(|cut| after_dump(&text[cut[0]..cut[1]])));
    kept
}

/// What follows the first `: ` outside brackets and strings, or everything if there is none.
fn after_dump(text: &str) -> &str {
    let mut depth = 0;
    for token in pattern!(r#""(?:\\.|[^"\\])*"|[\[\]{}()]|: "#).find_iter(text) {
        match token.as_str() {
            "[" | "{" | "(" => depth += 1,
            "]" | "}" | ")" => depth -= 1,
            ": " if depth == 0 => return &text[token.end()..],
            _ => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_order_randomness_and_go_wording_are_ignored() {
        let same = [
            (
                "is forbidden: [minimum cpu usage is 1, but 0, cpu max limit to request ratio is 2]",
                "is forbidden: [cpu max limit to request ratio is 2, minimum cpu usage is 1, but 0]",
            ),
            (
                r#"strict decoding error: unknown field "a", unknown field "b""#,
                r#"strict decoding error: unknown field "b", unknown field "a""#,
            ),
            ("proto:\u{a0}invalid type", "proto: invalid type"),
            (
                "volume kube-api-access-x7k2p of 81cfee1c-6b6d-4d58-896c-2c310853866a",
                "volume kube-api-access-aaaaa of *",
            ),
            (r#"x: Invalid value: core.T{A:"}: ", B:(*int)(nil)}: bad"#, r#"x: Invalid value: {"a": 1}: bad"#),
            ("x: Invalid value: null: bad", "x: Invalid value: []string(nil): bad"),
            (
                "pod updates may not change fields other than a\n- x",
                "pod updates may not change fields other than a\n+ y",
            ),
            (
                r#"Internal error occurred: failed calling webhook "a": EOF"#,
                r#"Internal error occurred: failed calling webhook "a""#,
            ),
            (r#"admission webhook "a" returned invalid x"#, r#"admission webhook "a" returned invalid y"#),
            ("'a' resulted in error: x", "'a' resulted in error: y"),
            ("JSON Patch: x", "JSON Patch: y"),
            ("Internal error occurred: x", "Internal error occurred: y"),
            ("cannot be handled as a Pod: json: x", "cannot be handled as a Pod: y"),
        ];
        let different = [
            ("requested: cpu=1, used: cpu=2", "requested: cpu=2, used: cpu=1"),
            ("is forbidden: [a, b]", "is forbidden: [b, a]"),
            (
                "is forbidden: [minimum cpu usage is 1, maximum cpu usage is 2]",
                "is forbidden: [minimum cpu usage is 2, maximum cpu usage is 1]",
            ),
            (r#"x: Invalid value: "a": bad"#, r#"x: Invalid value: "b": bad"#),
            ("x: Invalid value: {}: bad", "x: Invalid value: {}: worse"),
            ("pod updates may not change fields other than a\n", "pod updates may not change fields other than b\n"),
            (
                r#"Internal error occurred: failed calling webhook "a""#,
                r#"Internal error occurred: failed calling webhook "b""#,
            ),
            (r#"Internal error occurred: admission webhook "a""#, r#"Internal error occurred: admission webhook "b""#),
            ("cannot be handled as a Pod: strict: x", "cannot be handled as a Pod: strict: y"),
        ];
        same.iter().for_each(|(a, b)| assert_eq!(comparable(a), comparable(b)));
        different.iter().for_each(|(a, b)| assert_ne!(comparable(a), comparable(b)));
    }

    #[test]
    fn values_are_masked() {
        assert_eq!(without_values(r#"a[1].b: Invalid value: "x\"y": over -1.5Gi"#), "a[_].b: Invalid value: _: over _");
    }

    #[test]
    fn generated_names_are_masked() {
        assert_eq!(without_minute("a-29970000-29970001 b-123456789 c-29970000"), "a-*-29970001 b-123456789 c-*");
        assert_eq!(
            without_quoted_hash(r#""db-5d4f8c9b7": must be no more than 63 bytes"#),
            r#""db-*": must be no more than 63 bytes"#
        );
        assert_eq!(without_pod_name(r#"pods "a-" is forbidden: pods "b""#), r#"pods is forbidden: pods "b""#);
    }
}
