//! The one way by which a name or a message gets into the page.

use std::fmt::Display;

use podfate_finding::Verdict;

use crate::output::printable;
use crate::sensitive;

/// `words` as the text of an element or of a quoted attribute, without credentials. Line ends stay.
pub(super) fn text(words: impl Display) -> String {
    Vec::from_iter(sensitive::text(&words.to_string()).lines().map(escaped)).join("\n")
}

/// One line that is known to hold no secret.
pub(super) fn escaped(line: &str) -> String {
    printable(line).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A label in the colour of `verdict`.
pub(super) fn chip(verdict: Verdict, label: impl Display) -> String {
    let tone = match verdict {
        Verdict::Passes => "good",
        Verdict::Unknown => "unsure",
        _ => "bad",
    };
    format!(r#"<span class="chip {tone}">{}</span>"#, text(label))
}

/// `body` behind a line that opens it, or nothing if it is empty.
pub(super) fn folded(line: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    format!(r#"<details class="fold"><summary>{line}</summary>{body}</details>"#)
}

/// A part of the page under its heading, or nothing if it is empty.
pub(super) fn section(heading: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("<section><h2>{heading}</h2>\n{body}</section>\n") }
}
