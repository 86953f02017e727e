//! Reports. Entries are rendered in parallel, and written in the order of the inputs.

mod diagnostic;
mod json;
mod judged;
pub mod redact;
pub mod text;

use std::io::{self, Write};

use podfate_data::{Value, Version, map};
use podfate_engine::fate::Verdict;

pub use diagnostic::Diagnostic;
pub use judged::Judged;

use crate::cli::Exit;
use crate::output::{self, Stdout};

/// The formats of a report.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug, clap::ValueEnum)]
#[allow(missing_docs)]
pub enum Format {
    #[default]
    Text,
    Json,
    Yaml,
}

/// How entries are rendered.
#[derive(Clone, Copy)]
pub struct Style {
    format: Format,
    text: text::Style,
}

/// One subject's part of a report.
pub struct Entry {
    verdict: Verdict,
    body: Body,
}

enum Body {
    Text(text::Entry),
    Rendered(String),
}

impl Style {
    /// Renders one subject.
    pub fn entry(self, judged: &Judged) -> Entry {
        let body = match self.format {
            Format::Text => Body::Text(self.text.entry(judged)),
            Format::Json => Body::Rendered(judged.to_value().to_string()),
            Format::Yaml => Body::Rendered(podfate_yaml::write(&vec![judged.to_value()].into())),
        };
        Entry { verdict: judged.fate.verdict, body }
    }
}

/// A report on standard output.
pub struct Report {
    style: Style,
    version: Version,
    out: Stdout,
    text: text::Writer,
    count: usize,
    exit: Exit,
}

impl Report {
    /// A report on a cluster of `version`.
    pub fn new(format: Format, verbose: bool, version: Version) -> Report {
        let text = text::Style { colour: output::has_colour(), verbose };
        let style = Style { format, text };
        Report { style, version, out: output::stdout(), text: text::Writer::new(text), count: 0, exit: Exit::Fine }
    }

    /// How its entries are rendered.
    pub fn style(&self) -> Style {
        self.style
    }

    /// Names the files that were no manifests.
    pub fn skipped<'a>(&mut self, files: impl Iterator<Item = &'a String>) {
        files.for_each(|file| self.note(format!("skipped, as no manifest: {file}")));
    }

    /// Says something of the whole run: at the end of a text report, and beside any other.
    pub fn note(&mut self, note: String) {
        match self.style.format {
            Format::Text => self.text.note(text::Topic::Note, note),
            _ => output::remark(&format!("note: {note}")),
        }
    }

    /// Writes the next entry.
    pub fn add(&mut self, entry: Entry) -> io::Result<()> {
        self.exit = self.exit.max(entry.verdict.into());
        self.count += 1;
        match entry.body {
            Body::Text(body) => self.text.add(&mut self.out, entry.verdict, body),
            Body::Rendered(body) => {
                let lead = match (self.style.format, self.count) {
                    (Format::Json, 1) => format!("{}\n", self.opening()),
                    (Format::Json, _) => ",\n".to_owned(),
                    (_, 1) => format!("{}\n", self.opening()),
                    _ => String::new(),
                };
                write!(self.out, "{lead}{body}")
            }
        }
    }

    fn opening(&self) -> String {
        let version = self.version;
        match self.style.format {
            Format::Json => {
                format!(r#"{{"apiVersion":"podfate/v1","kind":"Report","kubeVersion":"{version}","results":["#)
            }
            _ => format!("apiVersion: podfate/v1\nkind: Report\nkubeVersion: \"{version}\"\nresults:"),
        }
    }

    /// Ends the report.
    pub fn finish(mut self) -> io::Result<Exit> {
        let opening = if self.count == 0 { self.opening() } else { String::new() };
        match self.style.format {
            Format::Text => self.text.finish(&mut self.out, self.version)?,
            Format::Json => writeln!(self.out, "{opening}\n]}}")?,
            Format::Yaml if self.count == 0 => writeln!(self.out, "{opening} []")?,
            Format::Yaml => {}
        }
        self.out.flush()?;
        Ok(self.exit)
    }
}

/// The formats of a command that prints one thing.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug, clap::ValueEnum)]
#[allow(missing_docs)]
pub enum PlainFormat {
    #[default]
    Text,
    Json,
    Yaml,
}

impl PlainFormat {
    /// Prints `value`, or as text what `text` makes.
    pub fn print(self, value: &Value, text: impl FnOnce(text::Style) -> String) -> anyhow::Result<()> {
        let printed = match self {
            PlainFormat::Text => text(text::Style { colour: output::has_colour(), verbose: false }),
            PlainFormat::Json => serde_json::to_string_pretty(value)? + "\n",
            PlainFormat::Yaml => podfate_yaml::write(value),
        };
        let mut out = output::stdout();
        out.write_all(printed.as_bytes())?;
        Ok(out.flush()?)
    }

    /// Prints `{"findings": [...]}`, or each finding and then the line `summary`. Errors make the exit a failure.
    pub fn print_findings(self, findings: &[Diagnostic], summary: &str) -> anyhow::Result<Exit> {
        let value = map! { "findings" => findings.iter().map(Diagnostic::to_value).collect::<Value>() };
        self.print(&value, |style| {
            let each = findings.iter().map(|finding| style.diagnostic(finding) + "\n");
            each.chain([format!("{}\n", output::printable(summary))]).collect()
        })?;
        Ok(findings.iter().map(Diagnostic::exit).max().unwrap_or_default())
    }
}
