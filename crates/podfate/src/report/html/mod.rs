//! `-o html`: one page that needs nothing else. Its policy lets it load nothing, and run only its own script.

mod findings;
mod gauges;
mod lists;
mod markup;
mod way;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use podfate_data::Version;
use podfate_engine::Engine;
use podfate_engine::overview::{Applicant, Overview};
use podfate_finding::{Id, Severity, Verdict, counted};

use super::text::{self as plain, outcome};
use super::{Diagnostic, Judged};
use crate::exit::Exit;
use findings::Part;
use markup::{chip, folded, section, text};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("filter.js");
/// Further closing notes are folded away.
const NOTES_SHOWN: usize = 5;

/// How a page lists several subjects.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Listing {
    /// One after another.
    #[default]
    BySubject,
    /// Each cause with the workloads that have it.
    ByCause,
}

/// One subject's part of the page. Its strings are markup.
pub(super) struct Entry {
    verdict: Verdict,
    exit: Exit,
    subject: String,
    namespace: String,
    outcome: String,
    way: String,
    /// Its own notes, such as since when it is stuck.
    remarks: String,
    parts: Vec<Part>,
    timeline: String,
    /// What the verdict rests on, which the page says once for all subjects.
    notes: Vec<String>,
    applicant: Option<Applicant>,
}

impl Entry {
    pub(super) fn of(judged: &Judged, exit: Exit, verbose: bool) -> Entry {
        let is_closing =
            |found: &&Diagnostic| found.severity == Severity::Note && matches!(found.id, Id::Assumed | Id::NotChecked);
        let (notes, findings): (Vec<_>, Vec<_>) = judged.diagnostics.iter().partition(is_closing);
        let (remarks, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| it.severity == Severity::Note);
        let note = |note: &Diagnostic| {
            text(format!("{}{}", if note.id == Id::Assumed { "assumed: " } else { "" }, note.message))
        };
        let timeline = plain::Style { colour: false, verbose }.timeline(judged);
        Entry {
            verdict: judged.fate.verdict(),
            exit,
            subject: text(&judged.fate.subject),
            namespace: text(&judged.fate.subject.namespace),
            outcome: text(outcome(judged)),
            way: way::diagram(judged),
            remarks: remarks.iter().map(|it| format!(r#"<p class="remark">{}</p>"#, text(&it.message))).collect(),
            parts: findings::parts(findings.into_iter()),
            timeline: text(timeline.split_once('\n').map_or("", |(_heading, steps)| steps)),
            notes: notes.into_iter().map(note).collect(),
            applicant: Applicant::of(&judged.fate),
        }
    }
}

/// A page states its counts first, so its entries wait here.
#[derive(Default)]
pub(super) struct Page {
    entries: Vec<Entry>,
    announcements: Vec<String>,
    notes: BTreeSet<String>,
    listing: Listing,
    overview: Overview,
}

impl Page {
    pub(super) fn add(&mut self, mut entry: Entry) {
        self.notes.extend(std::mem::take(&mut entry.notes));
        self.entries.push(entry);
    }

    pub(super) fn note(&mut self, note: &str) {
        self.notes.insert(text(note));
    }

    pub(super) fn announce(&mut self, sentence: &str) {
        self.announcements.push(format!("<p class=\"announcement\">{}</p>", text(sentence)));
    }

    /// Sets the room in the cluster beside what the entries want.
    pub(super) fn survey(&mut self, engine: &Engine, listing: Listing) {
        let applicants = Vec::from_iter(self.entries.iter_mut().filter_map(|entry| entry.applicant.take()));
        (self.overview, self.listing) = (engine.overview(&applicants), listing);
    }

    pub(super) fn write(&self, out: &mut impl Write, version: Version) -> io::Result<()> {
        let (entries, room) = (&self.entries[..], gauges::render(&self.overview));
        let (title, chips, main) = match (entries, self.listing) {
            ([only], Listing::BySubject) => (
                format!("{}: {}", only.subject, only.outcome),
                chip(only.verdict, only.verdict.name()),
                format!("<div class=\"card story\">{}</div>\n{room}", lists::story(only)),
            ),
            ([], _) => (self.headline(), String::new(), room),
            (_, listing) => {
                let (heading, list) = match listing {
                    Listing::BySubject => ("Objects", lists::by_subject(entries)),
                    Listing::ByCause => ("Causes", lists::by_cause(entries)),
                };
                (self.headline(), self.counts(), room + &section(heading, &(lists::filter(entries) + &list)))
            }
        };
        let (style, script, notes) = (digest(STYLE), digest(SCRIPT), self.closing_notes());
        let announcements = self.announcements.concat();
        write!(
            out,
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '{style}'; script-src '{script}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · podfate</title>
<style>{STYLE}</style>
</head>
<body>
<header><p><b>podfate</b> on Kubernetes {version}</p><h1>{title}</h1><p>{chips}</p>{announcements}</header>
<main>
{main}{notes}</main>
<script type="module">{SCRIPT}</script>
</body>
</html>
"#
        )
    }

    fn headline(&self) -> String {
        let all = counted(self.entries.len(), if self.listing == Listing::ByCause { "workload" } else { "object" });
        let count = |exit: Exit| self.entries.iter().filter(|entry| entry.exit == exit).count();
        match (count(Exit::Failed), count(Exit::Unknown)) {
            _ if self.entries.is_empty() => "Nothing to judge".into(),
            (0, 0) if self.entries.iter().any(|it| it.verdict != Verdict::Passes) => {
                format!("No new trouble for the {all}")
            }
            (0, 0) => format!("Nothing stops the {all}"),
            (0, unknown) => format!("podfate cannot tell for {unknown} of {all}"),
            (failed, _) if self.entries.iter().any(|it| it.verdict.is_failure() && it.exit != Exit::Failed) => {
                format!("New trouble for {failed} of {all}")
            }
            (failed, _) => format!("Trouble for {failed} of {all}"),
        }
    }

    fn counts(&self) -> String {
        let mut counts = BTreeMap::<Verdict, usize>::new();
        self.entries.iter().for_each(|entry| *counts.entry(entry.verdict).or_default() += 1);
        let each = counts.into_iter().map(|(verdict, count)| match (verdict, count) {
            (Verdict::Passes, 2..) => chip(verdict, format!("{count} pass")),
            _ => chip(verdict, format!("{count} {}", verdict.name())),
        });
        Vec::from_iter(each).join(" ")
    }

    fn closing_notes(&self) -> String {
        let notes = Vec::from_iter(self.notes.iter().map(|note| format!("<p class=\"aside\">{note}</p>\n")));
        let (first, rest) = notes.split_at(notes.len().min(NOTES_SHOWN));
        section("Notes", &(first.concat() + &folded(&format!("{} more", rest.len()), &rest.concat())))
    }
}

/// How a Content-Security-Policy names an inline style or script.
fn digest(source: &str) -> String {
    // A checkout may have CRLF, which a browser reads as LF.
    let source = source.replace("\r\n", "\n");
    format!("sha256-{}", BASE64_STANDARD.encode(ring::digest::digest(&ring::digest::SHA256, source.as_bytes())))
}
