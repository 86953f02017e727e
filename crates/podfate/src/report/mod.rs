//! Reports. Entries are rendered in parallel, and written in the order of the inputs.

mod baseline;
mod ci;
mod diagnostic;
mod fingerprint;
mod gate;
mod html;
mod json;
mod judged;
pub mod markdown;
mod repository;
pub mod text;

use std::io::{self, Write};

use podfate_data::{Value, Version, map};
use podfate_engine::fate::Fate;
use podfate_finding::{Finding, Severity, Verdict};

use crate::exit::Exit;
use crate::input::Manifest;
use crate::output::{self, Stdout};
pub use diagnostic::Diagnostic;
pub use gate::{Excuse, FailOn, Gate, GateFlags};
pub use html::Listing;
pub use judged::{Judged, hide_read_values, hide_stored_values, read_in};

/// The formats of a report.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug, clap::ValueEnum)]
#[allow(missing_docs)]
pub enum Format {
    #[default]
    Text,
    Json,
    Yaml,
    Markdown,
    Sarif,
    Junit,
    Github,
    Html,
}

/// How entries are rendered.
#[derive(Clone, Copy)]
pub struct Style {
    format: Format,
    text: text::Style,
    fail_on: FailOn,
    /// Whether findings may get an excuse. Excuses are given in order, so such entries are rendered only then.
    may_excuse: bool,
}

/// One subject's part of a report.
pub struct Entry {
    verdict: Verdict,
    exit: Exit,
    body: Body,
}

enum Body {
    Text(text::Entry),
    Markdown(markdown::Entry),
    Html(Box<html::Entry>),
    Rendered(String),
    Pending(Box<Judged>),
}

/// Renders a few subjects in a row. All of its entries have to go into one report.
pub struct Renderer {
    style: Style,
    noted: text::Noted,
}

impl Renderer {
    /// Renders one subject. It calls `locate` unless the report only counts the subject and keeps its notes.
    pub fn entry(&mut self, manifest: &Manifest, fate: Fate, locate: impl FnOnce(Fate) -> Judged) -> Entry {
        let is_mere_note = |it: &Finding| it.severity == Severity::Note && !it.is_gap && !it.likely;
        let is_only_counted = self.style.is_brief()
            && fate.findings.iter().all(is_mere_note)
            && fate.verdict() == Verdict::Passes
            && manifest.origin.document.repeated_keys.is_empty()
            && manifest.looked_up().is_empty()
            && judged::has_only_own_values(&manifest.object, &fate);
        if is_only_counted {
            Entry { verdict: Verdict::Passes, exit: Exit::Fine, body: Body::Text(self.noted.entry(&fate)) }
        } else {
            self.style.entry(&locate(fate))
        }
    }
}

impl Style {
    /// For subjects whose findings are not located yet.
    pub fn renderer(self) -> Renderer {
        Renderer { style: self, noted: text::Noted::default() }
    }

    fn is_brief(self) -> bool {
        self.format == Format::Text && !self.text.verbose
    }

    /// Renders one subject.
    pub fn entry(self, judged: &Judged) -> Entry {
        if self.may_excuse && judged.diagnostics.iter().any(Diagnostic::counts) {
            let body = Body::Pending(Box::new(judged.clone()));
            return Entry { verdict: judged.fate.verdict(), exit: Exit::Fine, body };
        }
        self.render(judged)
    }

    fn render(self, judged: &Judged) -> Entry {
        let exit = judged.exit(self.fail_on);
        let is_brief = self.is_brief();
        // SARIF has a field for the excuse, and its fingerprints come from the message as it is.
        let has_excuse = self.format != Format::Sarif && judged.diagnostics.iter().any(|it| it.excuse.is_some());
        let shown = has_excuse.then(|| judged.with_excuses(!is_brief));
        let judged = shown.as_ref().unwrap_or(judged);
        let has_only_notes = || judged.diagnostics.iter().all(|finding| finding.severity == Severity::Note);
        let body = match self.format {
            Format::Text if is_brief && has_excuse && exit == Exit::Fine && has_only_notes() => {
                Body::Text(text::Entry::default())
            }
            Format::Text => Body::Text(self.text.entry(judged)),
            Format::Markdown => Body::Markdown(judged.to_markdown(exit)),
            Format::Html => Body::Html(Box::new(html::Entry::of(judged, exit, self.text.verbose))),
            Format::Json => Body::Rendered(judged.to_value().to_string()),
            Format::Yaml => Body::Rendered(podfate_yaml::write(&vec![judged.to_value()].into())),
            Format::Sarif => Body::Rendered(judged.to_sarif()),
            Format::Junit => Body::Rendered(judged.to_junit(exit)),
            Format::Github => Body::Rendered(judged.to_github()),
        };
        Entry { verdict: judged.fate.verdict(), exit, body }
    }
}

/// A report on standard output.
pub struct Report {
    style: Style,
    version: Version,
    out: Stdout,
    text: text::Writer,
    page: html::Page,
    /// JUnit states its counts first, so its cases wait here.
    cases: Vec<(Exit, String)>,
    markdown: markdown::Writer,
    gate: Gate,
    /// The subjects that the gate takes last.
    waiting: Vec<Judged>,
    /// How many entries have been written.
    count: usize,
    exit: Exit,
}

impl Report {
    /// A report on a cluster of `version`.
    pub fn new(format: Format, verbose: bool, version: Version) -> Report {
        let text = text::Style { colour: output::has_colour(), verbose };
        let style = Style { format, text, fail_on: FailOn::default(), may_excuse: false };
        Report {
            style,
            version,
            out: output::stdout(),
            text: text::Writer::new(text),
            page: html::Page::default(),
            cases: Vec::new(),
            markdown: markdown::Writer::default(),
            gate: Gate::default(),
            waiting: Vec::new(),
            count: 0,
            exit: Exit::Fine,
        }
    }

    /// Lets `gate` decide which findings count.
    #[must_use]
    pub fn gated(self, gate: Gate) -> Report {
        let style = Style { fail_on: gate.fail_on(), may_excuse: gate.may_excuse(), ..self.style };
        Report { style, gate, ..self }
    }

    /// For findings that have been through a gate with this setting.
    #[must_use]
    pub fn failing_on(self, fail_on: FailOn) -> Report {
        Report { style: Style { fail_on, ..self.style }, ..self }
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
            Format::Html => self.page.note(&note),
            _ => output::remark(&format!("note: {note}")),
        }
    }

    /// Writes the next entry.
    pub fn add(&mut self, entry: Entry) -> io::Result<()> {
        self.exit = self.exit.max(entry.exit);
        let body = match entry.body {
            Body::Text(body) => return self.text.add(&mut self.out, entry.verdict, body),
            Body::Markdown(body) => {
                self.markdown.add(entry.verdict, entry.exit, body);
                return Ok(());
            }
            Body::Pending(judged) if self.gate.should_wait(&judged) => {
                self.waiting.push(*judged);
                return Ok(());
            }
            Body::Pending(judged) => return self.add_excused(*judged),
            Body::Html(body) => {
                self.page.add(*body);
                return Ok(());
            }
            Body::Rendered(body) => body,
        };
        if self.style.format == Format::Junit {
            self.cases.push((entry.exit, body));
        } else if !body.is_empty() {
            let (opening, separator, _) = self.frame(self.count == 0);
            write!(self.out, "{}{body}", if self.count == 0 { &opening } else { separator })?;
            self.count += 1;
        }
        Ok(())
    }

    fn add_excused(&mut self, mut judged: Judged) -> io::Result<()> {
        self.gate.excuse(&mut judged);
        self.add(self.style.render(&judged))
    }

    /// Gives a page the cluster whose GPUs and queues it draws, once all entries are added.
    pub fn survey(&mut self, engine: &podfate_engine::Engine, listing: Listing) -> io::Result<()> {
        if self.style.format == Format::Html {
            std::mem::take(&mut self.waiting).into_iter().try_for_each(|judged| self.add_excused(judged))?;
            self.page.survey(engine, listing);
        }
        Ok(())
    }

    /// Says at the top of a page what its reader must know of the whole run. Other formats ignore it.
    pub fn announce(&mut self, sentence: &str) {
        self.page.announce(sentence);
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
            Format::Text | Format::Markdown | Format::Junit | Format::Github | Format::Html => (&String::new, "", ""),
        };
        (if with_opening { opening() } else { String::new() }, separator, closing)
    }

    /// Ends the report, and updates the baseline if that was asked for.
    pub fn finish(mut self) -> anyhow::Result<Exit> {
        std::mem::take(&mut self.waiting).into_iter().try_for_each(|judged| self.add_excused(judged))?;
        let remarks = std::mem::take(&mut self.gate).finish()?;
        let (opening, _, closing) = self.frame(self.count == 0);
        match self.style.format {
            Format::Text => self.text.finish(&mut self.out, self.version)?,
            Format::Markdown => {
                let page = std::mem::take(&mut self.markdown).finish(self.exit, self.version, &remarks);
                self.out.write_all(page.as_bytes())?;
            }
            Format::Html => {
                remarks.iter().for_each(|remark| self.page.announce(remark));
                self.page.write(&mut self.out, self.version)?;
            }
            Format::Junit => self.out.write_all(ci::junit(&self.cases).as_bytes())?,
            Format::Yaml if self.count == 0 => writeln!(self.out, "{opening}  []")?,
            _ => write!(self.out, "{opening}{closing}")?,
        }
        for remark in &remarks {
            match self.style.format {
                Format::Text => writeln!(self.out, "{}", output::printable(remark))?,
                Format::Markdown => {}
                _ => output::remark(&format!("note: {remark}")),
            }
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
