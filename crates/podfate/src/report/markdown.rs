//! A report for a pull request's comment. All that comes from a manifest or a cluster stands in a code span or block,
//! where it can be no link, image, HTML, mention or reference to an issue.

use std::collections::{BTreeMap, HashSet};

use podfate_data::{ObjectKey, Version};
use podfate_finding::{Id, Severity, Verdict, counted};

use super::{Diagnostic, Judged, repository};
use crate::exit::Exit;
use crate::input::Excerpt;
use crate::output::printable;

/// In bytes. GitHub refuses a comment of more than 65,536 characters, and a workflow may add words of its own.
const LARGEST_PAGE: usize = 60_000;
/// In bytes.
const LONGEST_SPAN: usize = 700;
/// The items of one list.
pub const MOST_LISTED: usize = 10;

/// `text` on one line, as a code span.
pub fn code(text: &str) -> String {
    let line = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    let line = printable(&line);
    let shown = &line[..line.floor_char_boundary(LONGEST_SPAN)];
    let end = if shown.len() < line.len() { "…" } else { "" };
    // cmark-gfm takes a fence of over 80 backticks for text, which would let the rest loose.
    let shown = shown.replace("````````", "```` ````");
    // A span ends at a run of backticks as long as its first, and loses one space at each end (CommonMark, "Code spans").
    match shown.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        0 if shown.is_empty() => String::new(),
        0 => format!("`{shown}{end}`"),
        longest => format!("{0} {shown}{end} {0}", "`".repeat(longest + 1)),
    }
}

/// The item that ends a list of `count` items, if not all are listed.
pub fn rest(count: usize) -> String {
    if count > MOST_LISTED { format!("- and {} more\n", count - MOST_LISTED) } else { String::new() }
}

/// A whole comment. `summary` and `sections` are Markdown, and `remarks` are text. The last sections may be left out.
pub fn page(exit: Exit, summary: &str, remarks: &[String], sections: &[String]) -> String {
    let outcome = match exit {
        Exit::Fine => "✅ podfate: nothing fails",
        Exit::Unknown => "❔ podfate could not tell",
        Exit::Failed => "❌ podfate: something fails",
    };
    let mut page = format!("### {outcome}\n\n{summary}\n");
    if !remarks.is_empty() {
        page.push('\n');
        // The last is about the baseline.
        page.extend(remarks.iter().rev().take(MOST_LISTED).map(|remark| format!("- {}\n", code(remark))));
        page += &rest(remarks.len());
    }
    let mut left_out = 0;
    for section in sections {
        if page.len() + section.len() < LARGEST_PAGE - 100 {
            page.extend(["\n", section.as_str()]);
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        page += &format!("\nThere is no room for {left_out} more. The text report has all.\n");
    }
    page
}

/// One subject's part of a comment.
pub(super) struct Entry {
    /// Empty if there is nothing to say.
    section: String,
    assumptions: Vec<ObjectKey>,
}

impl Judged {
    pub(super) fn to_markdown(&self, exit: Exit) -> Entry {
        let is_shown = |finding: &&Diagnostic| finding.severity != Severity::Note && finding.excuse.is_none();
        let mut findings: Vec<_> = self.diagnostics.iter().filter(is_shown).collect();
        findings.sort_by_key(|finding| finding.severity);
        let mut section = String::new();
        if !findings.is_empty() || exit != Exit::Fine {
            section = format!("#### {}: {}\n\n", code(&self.fate.subject.to_string()), self.fate.verdict().name());
            section.extend(findings.iter().take(MOST_LISTED).map(|finding| item(finding)));
            section += &rest(findings.len());
            let observed = self.diagnostics.iter().filter(|it| it.id == Id::Observed && it.severity == Severity::Note);
            section.extend(observed.take(MOST_LISTED).map(|note| format!("- {}\n", code(&note.message))));
        }
        Entry { section, assumptions: self.fate.assumptions().into_iter().cloned().collect() }
    }
}

fn item(finding: &Diagnostic) -> String {
    let place = finding.excerpt.as_ref().map(|excerpt| format!(" at {}", code(&place(excerpt)))).unwrap_or_default();
    let help = finding.help.as_deref().map(help).unwrap_or_default();
    let likely = if finding.likely { "likely: " } else { "" };
    format!("- **{}** `{}`{place}: {likely}{}\n{help}", finding.severity.name(), finding.id, code(&finding.message))
}

/// The commands in `text` stand whole in a code block, to be pasted. No such line can close the block.
fn help(text: &str) -> String {
    let is_command = |line: &str| line.starts_with("kubectl ");
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let mut help = "  - help:".to_owned();
    for (position, run) in lines.chunk_by(|a, b| is_command(a) == is_command(b)).enumerate() {
        if run.iter().copied().all(is_command) {
            let commands: String = run.iter().map(|line| format!("\n    {}", printable(line))).collect();
            help += &format!("\n    ```sh{commands}\n    ```");
        } else {
            help += &format!("{}{}", if position == 0 { " " } else { "\n    " }, code(&run.join(" ")));
        }
    }
    help + "\n"
}

fn place(excerpt: &Excerpt) -> String {
    match (&excerpt.source.path, &excerpt.template) {
        (Some(path), _) => format!("{}:{}", repository::relative(path), excerpt.position().line),
        (None, Some(template)) => repository::template(template),
        (None, None) => excerpt.to_string(),
    }
}

/// Keeps the entries, since the summary comes first and then what matters most.
#[derive(Default)]
pub(super) struct Writer {
    sections: Vec<(Exit, String)>,
    verdicts: BTreeMap<Verdict, usize>,
    assumptions: HashSet<ObjectKey>,
}

impl Writer {
    pub(super) fn add(&mut self, verdict: Verdict, exit: Exit, entry: Entry) {
        *self.verdicts.entry(verdict).or_default() += 1;
        self.assumptions.extend(entry.assumptions);
        self.sections.extend((!entry.section.is_empty()).then_some((exit, entry.section)));
    }

    pub(super) fn finish(mut self, exit: Exit, version: Version, remarks: &[String]) -> String {
        let objects = counted(self.verdicts.values().sum::<usize>(), "object");
        let mut summary = format!("{objects} on Kubernetes {version}");
        summary.extend(self.verdicts.iter().map(|(verdict, count)| format!(", {}: {count}", verdict.name())));
        if !self.assumptions.is_empty() {
            summary += &format!(", assumptions: {}", self.assumptions.len());
        }
        self.sections.sort_by_key(|(exit, _)| std::cmp::Reverse(*exit));
        let sections: Vec<_> = self.sections.into_iter().map(|(_, section)| section).collect();
        page(exit, &summary, remarks, &sections)
    }
}
