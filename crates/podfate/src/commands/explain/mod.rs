//! `podfate explain`.

mod confirm;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use podfate_data::{Value, map};
use podfate_explain::{Explained, Explainer, Explanation, MOST_ERRORS, pages};
use podfate_finding::Id;

use crate::checker::{Applying, Subjects};
use crate::exit::Exit;
use crate::input::Source;
use crate::output::{printable, remark};
use crate::report::{Diagnostic, PlainFormat};
use crate::{cluster_source, sensitive};

const READ_BYTES: usize = 256 << 10;

/// The arguments of `podfate explain`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// An error, events or a log; - for standard input; or a finding's id, for its page
    #[arg(value_name = "FILE|-|ID")]
    input: Option<PathBuf>,
    /// Print the page of every finding
    #[arg(long, conflicts_with_all = ["input", "files"])]
    all: bool,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: PlainFormat,
    /// The manifests that failed, to confirm each cause and show its line (repeatable)
    #[arg(short = 'f', long = "filename", value_name = "FILE|DIR")]
    files: Vec<PathBuf>,
    /// The stored objects that the manifests update
    #[arg(long, value_name = "FILE", requires = "files")]
    old: Vec<PathBuf>,
    #[command(flatten)]
    applying: Applying,
    #[command(flatten)]
    source: cluster_source::Flags,
}

/// An explanation, ready to be shown.
struct Shown {
    diagnostic: Diagnostic,
    count: usize,
    line: usize,
    /// Whether the manifests reproduce it, if any were given.
    confirmed: Option<bool>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    if args.all {
        return print_pages(args.output, Id::ALL, pages::all());
    }
    let input = args.input.clone().unwrap_or_else(|| "-".into());
    if let Some(id) = input.to_str().and_then(|name| name.parse().ok()).filter(|_| !input.is_file()) {
        ensure!(args.files.is_empty(), "-f has no effect on a finding's page: give it with a failure");
        return print_pages(args.output, &[id], pages::markdown(id));
    }
    if args.files.iter().chain(&args.old).chain([&input]).filter(|path| *path == Path::new("-")).count() > 1 {
        bail!("standard input can hold the failure or the manifests, but not both");
    }
    let (explained, is_empty) = read(&input)?;
    let mut shown: Vec<_> = explained.explanations.iter().map(Shown::new).collect();
    if !args.files.is_empty() {
        let subjects = Subjects { files: args.files, old: args.old, source: args.source, ..Subjects::default() };
        confirm::against(subjects, args.applying, &mut shown)?;
    }

    let name = Source::name_of(&input);
    let findings: Value = shown.iter().map(|shown| shown.to_value(&name)).collect();
    args.output.print(&map! { "findings" => findings, "leftOut" => number(explained.left_out) }, |style| {
        let each = shown.iter().map(|shown| style.diagnostic(&shown.with_remarks(&name)) + "\n");
        each.chain([format!("{}\n", printable(&summary(&explained, &name, is_empty)))]).collect()
    })?;
    if let Some(line) = explained.too_many_errors_at {
        bail!("{name}:{line}: this is past the limit of {MOST_ERRORS} distinct errors: give the rest in another run");
    }
    Ok(shown.iter().map(|shown| shown.diagnostic.exit()).max().unwrap_or_default())
}

/// What the input shows, and whether it is empty.
fn read(path: &Path) -> anyhow::Result<(Explained, bool)> {
    let cannot_read = || format!("cannot read {}", Source::name_of(path));
    let raw: Box<dyn Read> = if path == Path::new("-") {
        if io::stdin().is_terminal() {
            remark("Paste the failure, then press Ctrl-D on a line of its own.");
        }
        Box::new(io::stdin().lock())
    } else {
        let meant = path.to_str().and_then(|name| podfate_schema::nearest(name, Id::ALL.iter().map(|id| id.name())));
        let advice = meant.map(|id| format!(" (did you mean the finding {id}?)")).unwrap_or_default();
        Box::new(File::open(path).with_context(|| cannot_read() + &advice)?)
    };
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(raw);
    let (mut explainer, mut buffer, mut is_empty) = (Explainer::default(), vec![0; READ_BYTES], true);
    loop {
        match text.read(&mut buffer) {
            Ok(0) => return Ok((explainer.finish(), is_empty)),
            Ok(_) if is_empty && buffer.starts_with(&[0x1f, 0x8b]) => {
                bail!("{}: unpack it, as with zcat", cannot_read())
            }
            Ok(count) => {
                explainer.feed(&buffer[..count]);
                is_empty = false;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error).with_context(cannot_read),
        }
    }
}

fn print_pages(format: PlainFormat, ids: &[Id], markdown: String) -> anyhow::Result<Exit> {
    let value = |id: &Id| {
        let page = pages::page(*id);
        map! {
            "about" => page.about,
            "causes" => Value::from_iter(page.causes),
            "id" => id.name(),
            "next" => page.next.unwrap_or_default(),
            "summary" => id.summary(),
        }
    };
    format.print(&map! { "pages" => ids.iter().map(value).collect::<Value>() }, |_| markdown)?;
    Ok(Exit::Fine)
}

fn summary(explained: &Explained, name: &str, is_empty: bool) -> String {
    match (explained.explanations.len(), explained.left_out) {
        _ if is_empty => format!("{name} is empty. Tools print errors on standard error: pipe that too, with 2>&1."),
        (0, _) => format!(
            "{name} shows no failure that podfate knows. If a rollout or a Helm hook timed out, the events say why: \
             kubectl get events -n NAMESPACE | podfate explain"
        ),
        (1, _) => format!("1 finding in {name}"),
        (count, 0) => format!("{count} findings in {name}"),
        (count, more) => format!("{count} findings in {name}; {more} further warnings were left out"),
    }
}

/// A webhook's or policy's reason may quote `PASSWORD=x` or `"token": "x"`. Unquoted text after a colon is kept as
/// prose.
fn without_credentials(mut text: &str) -> String {
    let mut safe = String::new();
    while let Some(start) = sensitive::assigned_credential(text) {
        let (before, value) = text.split_at(start);
        let length = match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value[1..].find(quote).map_or(value.len(), |end| end + 2),
            _ if before.ends_with('=') => value.find(char::is_whitespace).unwrap_or(value.len()),
            _ => 0,
        };
        safe.extend([before, if length > 0 { sensitive::REDACTED } else { "" }]);
        text = &value[length..];
    }
    safe + text
}

fn number(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

impl Shown {
    fn new(explanation: &Explanation) -> Shown {
        let Explanation { finding, count, line } = explanation;
        let mut diagnostic = Diagnostic::of(finding);
        for text in diagnostic.help.iter_mut().chain([&mut diagnostic.message]) {
            *text = without_credentials(text);
        }
        Shown { diagnostic, count: *count, line: *line, confirmed: None }
    }

    fn to_value(&self, file: &str) -> Value {
        let mut value = self.diagnostic.to_value();
        value.set("count", number(self.count));
        value.set("seenAt", map! { "file" => file, "line" => number(self.line) });
        self.confirmed.into_iter().for_each(|confirmed| value.set("confirmed", confirmed));
        value
    }

    /// A message's further lines are shown as remarks.
    fn with_remarks(&self, file: &str) -> Diagnostic {
        let Diagnostic { actor, message, .. } = &self.diagnostic;
        let by = if actor.is_empty() || message.contains(actor) { String::new() } else { format!(", from {actor}") };
        let times = if self.count > 1 { format!("{} times, first ", self.count) } else { String::new() };
        let check = match self.confirmed {
            Some(true) => "\nconfirmed: podfate check finds the same in the manifests",
            Some(false) => "\nnot confirmed: the manifests and the cluster that were given do not show this",
            None => "",
        };
        let message = format!("{message}\nseen {times}at {}:{}{by}{check}", printable(file), self.line);
        Diagnostic { message, ..self.diagnostic.clone() }
    }
}
