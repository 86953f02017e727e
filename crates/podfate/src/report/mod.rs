//! Reports. Entries are rendered in parallel, and written in the order of the inputs.

mod ci;
mod diagnostic;
mod json;
mod judged;
mod repository;
pub mod text;

use std::io::{self, Write};

use podfate_data::{Value, Version, map};
use podfate_finding::Verdict;

use crate::exit::Exit;
use crate::output::{self, Stdout};
pub use diagnostic::Diagnostic;
pub use judged::{Judged, hide_read_values, hide_stored_values, read_in};

/// The formats of a report.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug, clap::ValueEnum)]
#[allow(missing_docs)]
pub enum Format {
    #[default]
    Text,
    Json,
    Yaml,
    Sarif,
    Junit,
    Github,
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
            Format::Sarif => Body::Rendered(judged.to_sarif()),
            Format::Junit => Body::Rendered(judged.to_junit()),
            Format::Github => Body::Rendered(judged.to_github()),
        };
        Entry { verdict: judged.fate.verdict(), body }
    }
}

/// A report on standard output.
pub struct Report {
    style: Style,
    version: Version,
    out: Stdout,
    text: text::Writer,
    /// JUnit states its counts first, so its cases wait here.
    cases: Vec<(Verdict, String)>,
    /// How many entries have been written.
    count: usize,
    exit: Exit,
}

impl Report {
    /// A report on a cluster of `version`.
    pub fn new(format: Format, verbose: bool, version: Version) -> Report {
        let text = text::Style { colour: output::has_colour(), verbose };
        let style = Style { format, text };
        Report {
            style,
            version,
            out: output::stdout(),
            text: text::Writer::new(text),
            cases: Vec::new(),
            count: 0,
            exit: Exit::Fine,
        }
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
        let body = match entry.body {
            Body::Text(body) => return self.text.add(&mut self.out, entry.verdict, body),
            Body::Rendered(body) => body,
        };
        if self.style.format == Format::Junit {
            self.cases.push((entry.verdict, body));
        } else if !body.is_empty() {
            let (opening, separator, _) = self.frame(self.count == 0);
            write!(self.out, "{}{body}", if self.count == 0 { &opening } else { separator })?;
            self.count += 1;
        }
        Ok(())
    }

    /// What stands before the entries, if that is wanted; between them; and after them.
    fn frame(&self, with_opening: bool) -> (String, &'static str, &'static str) {
        let version = self.version;
        let (opening, separator, closing): (&dyn Fn() -> String, _, _) = match self.style.format {
            Format::Json => (
                &|| {
                    format!(r#"{{"apiVersion":"podfate/v1","kind":"Report","kubeVersion":"{version}","results":["#)
                        + "\n"
                },
                ",\n",
                "\n]}\n",
            ),
            Format::Yaml => {
                (&|| format!("apiVersion: podfate/v1\nkind: Report\nkubeVersion: \"{version}\"\nresults:\n"), "", "")
            }
            Format::Sarif => (&|| ci::sarif_opening() + "\n", ",\n", "\n]}]}\n"),
            Format::Text | Format::Junit | Format::Github => (&String::new, "", ""),
        };
        (if with_opening { opening() } else { String::new() }, separator, closing)
    }

    /// Ends the report.
    pub fn finish(mut self) -> io::Result<Exit> {
        let (opening, _, closing) = self.frame(self.count == 0);
        match self.style.format {
            Format::Text => self.text.finish(&mut self.out, self.version)?,
            Format::Junit => self.out.write_all(ci::junit(&self.cases).as_bytes())?,
            Format::Yaml if self.count == 0 => writeln!(self.out, "{opening}  []")?,
            _ => write!(self.out, "{opening}{closing}")?,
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
