//! The formats that CI systems read: SARIF, JUnit and GitHub's annotations.

use std::fmt::Write;

use podfate_data::{Value, map};
use podfate_finding::{Id, Severity, Verdict};

use super::{Diagnostic, Excuse, Judged, repository};
use crate::exit::Exit;
use crate::input::{Excerpt, Position};
use crate::output::printable;

impl Judged {
    /// Its errors and warnings; notes would drown them.
    fn alerts(&self) -> impl Iterator<Item = (&Diagnostic, String)> {
        self.diagnostics.iter().filter(|finding| finding.severity != Severity::Note).map(|finding| {
            let template = finding.excerpt.as_ref().and_then(|excerpt| excerpt.template.as_ref());
            let origin = template.map(|template| format!(" (rendered from {template})")).unwrap_or_default();
            let help = finding.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
            let likely = if finding.likely { "likely: " } else { "" };
            let text = format!("{}: {likely}{}{origin}{help}", self.fate.subject, finding.message);
            (finding, text.lines().map(printable).collect::<Vec<_>>().join("\n"))
        })
    }

    /// Its SARIF results, with commas between them.
    pub(super) fn to_sarif(&self) -> String {
        let is_alert = |(index, _): &(usize, String)| self.diagnostics[*index].severity != Severity::Note;
        let fingerprints = self.fingerprints().into_iter().filter(is_alert).map(|(_, fingerprint)| fingerprint);
        let result = |((finding, text), fingerprint): ((&Diagnostic, String), String)| {
            // SARIF reads braces as placeholders, and brackets as links.
            let text = text
                .replace('\\', "\\\\")
                .replace('[', "\\[")
                .replace(']', "\\]")
                .replace('{', "{{")
                .replace('}', "}}");
            let related = finding
                .related
                .iter()
                .zip(0_i64..)
                .map(|(excerpt, id)| map! { "id" => id, "physicalLocation" => physical(excerpt) });
            let mut result = map! {
                "level" => finding.severity.name(),
                "locations" => vec![map! { "physicalLocation" => finding.excerpt.as_ref().map_or_else(|| self.in_cluster(), physical) }],
                "message" => map! { "text" => text },
                // GitHub reads no other key than the second.
                "partialFingerprints" => map! { "podfate/v1" => fingerprint.as_str(), "primaryLocationLineHash" => fingerprint.as_str() },
                "properties" => map! { "actor" => finding.actor.as_str(), "verdict" => self.fate.verdict().name() },
                "relatedLocations" => related.collect::<Value>(),
                "ruleId" => finding.id.name(),
            };
            if let Some(excuse) = &finding.excuse {
                result.set("suppressions", vec![map! { "justification" => excuse.to_string(), "kind" => "external" }]);
            }
            result.to_string()
        };
        self.alerts().zip(fingerprints).map(result).collect::<Vec<_>>().join(",\n")
    }

    /// GitHub refuses a whole log in which a result has no location, but takes a path that no file has.
    fn in_cluster(&self) -> Value {
        let subject = &self.fate.subject;
        let steps = ["cluster", &subject.namespace, &subject.kind.kind, &subject.name];
        location(&steps.into_iter().filter(|step| !step.is_empty()).collect::<Vec<_>>().join("/"), None)
    }

    /// Its JUnit test case. An unknown verdict is an error, not a pass; one that is excused is skipped.
    pub(super) fn to_junit(&self, exit: Exit) -> String {
        let fate = &self.fate;
        let line = |(finding, text): (&Diagnostic, String)| {
            let place = finding.excerpt.as_ref().map(|excerpt| format!("{excerpt}: ")).unwrap_or_default();
            format!("{}{}[{}]: {text}\n", printable(&place), finding.severity.name(), finding.id)
        };
        let (details, verdict) = (xml(&self.alerts().map(line).collect::<String>()), fate.verdict().name());
        let body = match (exit, fate.verdict()) {
            (Exit::Fine, Verdict::Passes) if details.is_empty() => String::new(),
            (Exit::Fine, Verdict::Passes) => format!("<system-out>{details}</system-out>"),
            (Exit::Fine, _) => format!(r#"<skipped message="{verdict}"/><system-out>{details}</system-out>"#),
            (Exit::Unknown, _) => format!(r#"<error type="unknown" message="unknown">{details}</error>"#),
            (Exit::Failed, Verdict::Passes | Verdict::Unknown) => {
                format!(r#"<failure type="warning" message="warning">{details}</failure>"#)
            }
            (Exit::Failed, _) => format!(r#"<failure type="{verdict}" message="{verdict}">{details}</failure>"#),
        };
        let name = xml(&printable(&fate.subject.to_string()));
        format!("<testcase classname=\"{}\" name=\"{name}\">{body}</testcase>\n", xml(&printable(&fate.gvk.kind)))
    }

    /// Its workflow commands for GitHub Actions.
    pub(super) fn to_github(&self) -> String {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let property = |text: &str| data(&printable(text)).replace(':', "%3A").replace(',', "%2C");
        // A step may make only a few annotations, which old findings must not use up.
        let is_shown = |(finding, _): &(&Diagnostic, String)| matches!(finding.excuse, None | Some(Excuse::Waived(_)));
        self.alerts().filter(is_shown).fold(String::new(), |mut commands, (finding, text)| {
            let place = finding.excerpt.as_ref().map(|excerpt| match (&excerpt.source.path, &excerpt.template) {
                (Some(path), _) => format!(
                    "file={},line={},col={},",
                    property(&repository::relative(path)),
                    excerpt.position().line,
                    excerpt.position().column
                ),
                (None, Some(template)) => format!("file={},", property(&repository::template(template))),
                (None, None) => String::new(),
            });
            _ = writeln!(
                commands,
                "::{} {}title={}::{}",
                if finding.excuse.is_some() { "notice" } else { finding.severity.name() },
                place.unwrap_or_default(),
                finding.id,
                data(&text)
            );
            commands
        })
    }
}

/// Piped text has no file, so the template that rendered it stands in. Its lines are not the template's.
fn physical(excerpt: &Excerpt) -> Value {
    match (&excerpt.source.path, &excerpt.template) {
        (Some(path), _) => location(&repository::relative(path), Some(excerpt.position())),
        (None, Some(template)) => location(&repository::template(template), None),
        (None, None) => location(&excerpt.source.name, Some(excerpt.position())),
    }
}

/// GitHub requires a line.
fn location(path: &str, position: Option<Position>) -> Value {
    let uri = path.split(['/', '\\']).map(crate::live::escaped).collect::<Vec<_>>().join("/");
    let Position { line, column } = position.unwrap_or(Position { line: 1, column: 1 });
    let number = |number: usize| i64::try_from(number).unwrap_or(1);
    let region = map! { "startColumn" => number(column), "startLine" => number(line) };
    map! { "artifactLocation" => map! { "uri" => uri }, "region" => region }
}

/// A SARIF log up to its first result.
pub(super) fn sarif_opening() -> String {
    let rules =
        Id::ALL.iter().map(|id| map! { "id" => id.name(), "shortDescription" => map! { "text" => id.summary() } });
    let driver =
        map! { "name" => "podfate", "rules" => rules.collect::<Value>(), "version" => env!("CARGO_PKG_VERSION") };
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    format!(
        r#"{{"$schema":"{schema}","version":"2.1.0","runs":[{{"columnKind":"unicodeCodePoints","tool":{{"driver":{driver}}},"results":["#
    )
}

/// A whole JUnit report, whose counts come first.
pub(super) fn junit(cases: &[(Exit, String)]) -> String {
    let count = |exit: Exit| cases.iter().filter(|(own, _)| *own == exit).count();
    let counts = format!(
        r#"name="podfate" tests="{}" failures="{}" errors="{}""#,
        cases.len(),
        count(Exit::Failed),
        count(Exit::Unknown)
    );
    let cases: String = cases.iter().map(|(_, case)| case.as_str()).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n<testsuite {counts}>\n{cases}</testsuite>\n</testsuites>\n"
    )
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
