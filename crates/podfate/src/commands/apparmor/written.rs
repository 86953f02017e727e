//! Profiles in files: as they are, or inside manifests.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use podfate_apparmor::{Includes, Options, Policy, Span, limits};
use podfate_engine::apparmor::{self, Held};
use podfate_finding::{Finding, Id, Severity};

use crate::input::{Excerpt, Manifest, Source, manifests_in};
use crate::report::Diagnostic;

/// How profiles are read.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Reading {
    /// Look for included files here, before /etc/apparmor.d (repeatable)
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Open no included file, and take variables that one may declare on trust
    #[arg(long, conflicts_with = "folders")]
    skip_includes: bool,
    /// Accept the rules that came with AppArmor 4, such as userns
    #[arg(long)]
    apparmor_4: bool,
}

impl Reading {
    pub fn options(&self) -> Options {
        let folders = self.folders.iter().cloned().chain(["/etc/apparmor.d".into()]).collect();
        let includes = if self.skip_includes { Includes::Skip } else { Includes::Search(folders) };
        Options { includes, apparmor_4: self.apparmor_4 }
    }
}

/// One policy, and where it is written.
pub(super) struct Written {
    pub policy: Policy,
    /// The object that holds it, if it is not a file of its own.
    pub holder: Option<(Manifest, Held)>,
    source: Arc<Source>,
    /// Whether the file has a byte order mark or is in UTF-16.
    is_encoded: bool,
}

impl Written {
    /// The policy that the file is, or those in its manifests.
    pub fn all_in(path: &Path, options: &Options) -> anyhow::Result<Vec<Written>> {
        let name = Source::name_of(path);
        let bytes = read(path).with_context(|| format!("cannot read {name}"))?;
        // To apparmor_parser a profile is bytes, so a comment in Latin-1 does no harm.
        let decoded = podfate_yaml::decode(bytes.clone()).ok();
        let is_encoded = decoded.as_ref().is_some_and(|text| text.as_bytes() != bytes);
        let source = Arc::new(Source::new(&name, decoded.unwrap_or_else(|| String::from_utf8_lossy(&bytes).into())));
        if !holds_manifests(&source.text) {
            let policy = Policy::read(&name, &source.text, options);
            return Ok(vec![Written { policy, holder: None, source, is_encoded }]);
        }
        let mut all = Vec::new();
        for manifest in manifests_in(&source)? {
            for held in Held::all_in(&manifest.object) {
                let skipping = Options { includes: Includes::Skip, ..options.clone() };
                let policy = Policy::read(&name, &held.text, if held.is_abstract() { &skipping } else { options });
                let holder = Some((manifest.clone(), held));
                all.push(Written { policy, holder, source: source.clone(), is_encoded: false });
            }
        }
        Ok(all)
    }

    /// As [`Written::all_in`], and there must be one.
    pub fn some_in(path: &Path, options: &Options) -> anyhow::Result<Vec<Written>> {
        let all = Written::all_in(path, options)?;
        if all.is_empty() {
            bail!("{}:1: there is no AppArmorProfile here, nor a ConfigMap of profiles", Source::name_of(path));
        }
        Ok(all)
    }

    /// Where `span` of the policy is written.
    pub fn excerpt(&self, span: Span) -> Excerpt {
        let range = span.start..span.end;
        match (self.policy.files.get(span.file), &self.holder) {
            (Some(file), _) if span.file > 0 => {
                Excerpt::new(&Arc::new(Source::new(&file.name, &*file.text)), range, "")
            }
            (_, None) => Excerpt::new(&self.source, range, ""),
            (_, Some((manifest, held))) => {
                let place = held.place(self.policy.line_of(span));
                let line = manifest.origin.excerpt_in_text(&place.path, place.line, "");
                narrow(line, &held.text, range)
            }
        }
    }

    /// Its errors and warnings.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut found = match &self.holder {
            Some((_, held)) => held.review(&self.policy),
            None => apparmor::review(&self.policy),
        };
        if self.is_encoded {
            let message = "apparmor_parser takes no byte order mark, no UTF-16, and no lines that end in CR alone";
            let finding = Finding::error(Id::AppArmorInvalid, message).help("Save the file as plain UTF-8.");
            found.insert(0, (Span::default(), finding.by("apparmor_parser")));
        }
        let locate = |(span, mut finding): (Span, Finding)| {
            if let Some((_, held)) = self.holder.as_ref().filter(|_| span.file == 0) {
                finding.place = held.place(self.policy.line_of(span));
            }
            Diagnostic { excerpt: Some(self.excerpt(span)), ..Diagnostic::of(&finding) }
        };
        found.into_iter().map(locate).collect()
    }

    /// Fails with the policy's first error.
    pub fn require_valid(&self) -> anyhow::Result<()> {
        if self.policy.is_valid() {
            return Ok(());
        }
        let is_error = |(_, finding): &(Span, Finding)| finding.severity == Severity::Error;
        let (span, finding) = apparmor::review(&self.policy).into_iter().find(is_error).context("it is not valid")?;
        Err(self.excerpt(span).error(format!("the profile does not compile: {}", finding.message)).into())
    }
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let reader: Box<dyn Read> =
        if path == Path::new("-") { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    reader.take(limits::TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::TEXT_BYTES {
        bail!("it is larger than the limit of {} MiB", limits::TEXT_BYTES >> 20);
    }
    Ok(bytes)
}

fn holds_manifests(text: &str) -> bool {
    let is_key = |line: &str| line.trim_start_matches([' ', '-', '"', '\'', '{']).starts_with("apiVersion");
    text.lines().any(is_key) || text.trim_start().starts_with(['{', '[']) && text.contains("apiVersion")
}

/// From a line of a manifest to `range` of the `text` in it, if that is written out there line by line.
fn narrow(line: Excerpt, text: &str, range: Range<usize>) -> Excerpt {
    let rest = text.get(range.start..).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let Some(before) = line.source.text[..line.range.end].strip_suffix(rest).filter(|_| !rest.is_empty()) else {
        return line;
    };
    Excerpt { range: before.len()..before.len() + range.len().min(rest.len()), ..line.clone() }
}
