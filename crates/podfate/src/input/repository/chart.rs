//! A chart's files, from a folder or an archive.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use podfate_data::Value;
use walkdir::WalkDir;

use super::actions::Rewriter;
use super::files::{self, Files, Glob, between, real, shown};
use crate::input::Source;
use crate::input::trace::Layer;

const NOTES: &str = "templates/NOTES.txt";
/// Helm's own limit on an unpacked chart (`MaxDecompressedChartSize`, pkg/chart/loader).
const LARGEST: u64 = 100 << 20;
const DEEPEST: usize = 16;

/// One file of a chart.
struct File {
    /// Its name in reports.
    name: String,
    /// Where it is, unless that is in an archive.
    path: Option<PathBuf>,
    bytes: Vec<u8>,
    source: OnceLock<Option<Arc<Source>>>,
}

/// By their paths in the chart.
type Listing = BTreeMap<String, File>;

/// A chart and its dependencies.
pub(in crate::input) struct Chart {
    /// `Chart.yaml`.
    pub metadata: Layer,
    /// `values.yaml`.
    pub values: Vec<Layer>,
    /// The entries of the dependencies that would have to be downloaded.
    pub missing: Vec<Layer>,
    /// The folders of the dependencies that lie elsewhere in the repository.
    pub linked: Vec<PathBuf>,
    /// Whether Helm would read something else from the disk.
    pub differs_from_disk: bool,
    files: Listing,
    dependencies: Vec<Chart>,
}

/// Whether `path` is a chart's folder or archive.
pub(super) fn is_chart(path: &Path) -> bool {
    path.join("Chart.yaml").is_file() || path.is_file() && path.extension().is_some_and(|end| end == "tgz")
}

impl Chart {
    pub fn read(path: &Path, files: &Files) -> anyhow::Result<Chart> {
        Chart::read_at(path, files, 0)
    }

    fn read_at(path: &Path, files: &Files, depth: usize) -> anyhow::Result<Chart> {
        let name = shown(path).display().to_string();
        if path.is_file() {
            files.require(path)?;
            return Chart::of(unpack(&files.bytes(path)?, &name)?, &name, files, depth);
        }
        files.require(&path.join("Chart.yaml"))?;
        let ignored = std::fs::read_to_string(path.join(".helmignore")).unwrap_or_default();
        let rules = ignored.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '!']));
        let rule = |line: &str| {
            let (pattern, is_for_folders) = (line.trim_end_matches('/'), line.ends_with('/'));
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            (Glob::of_paths(&format!("{anywhere}{}", pattern.trim_start_matches('/'))), is_for_folders)
        };
        let rules: Vec<_> = rules.map(rule).collect();
        let is_kept = |entry: &walkdir::DirEntry| {
            let (name, is_folder) = (between(path, entry.path()), entry.file_type().is_dir());
            name != ".git"
                && !rules.iter().any(|(glob, for_folders)| (is_folder || !for_folders) && glob.matches(&name))
        };
        let (mut listing, mut size, mut is_replaced) = (Listing::new(), 0, false);
        let entries = WalkDir::new(path).min_depth(1).follow_links(true).into_iter().filter_entry(is_kept);
        for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
            if files.is_ignored(entry.path()) {
                is_replaced = true;
                continue;
            }
            size += entry.metadata()?.len();
            ensure!(size <= LARGEST, "the chart {name} is larger than Helm's limit of {} MiB", LARGEST >> 20);
            let (own, replacement) = (shown(entry.path()), files.replacement(entry.path()));
            is_replaced |= replacement.is_some();
            let bytes = replacement.map_or_else(|| std::fs::read(&own), |text| Ok(text.clone().into_bytes()));
            let bytes = bytes.with_context(|| format!("cannot read {}", own.display()))?;
            listing.insert(between(path, entry.path()), File::new(own.display().to_string(), Some(own), bytes));
        }
        let mut chart = Chart::of(listing, &name, files, depth)?;
        chart.differs_from_disk |= is_replaced;
        Ok(chart)
    }

    fn of(listing: Listing, name: &str, files: &Files, depth: usize) -> anyhow::Result<Chart> {
        ensure!(depth < DEEPEST, "the dependencies of {name} form a circle, or are nested too deeply");
        let (mut own, mut folders, mut dependencies) = (Listing::new(), BTreeMap::<String, Listing>::new(), Vec::new());
        for (path, file) in listing {
            match path.strip_prefix("charts/").map(|rest| rest.split_once('/')) {
                Some(Some((folder, rest))) => _ = folders.entry(folder.into()).or_default().insert(rest.into(), file),
                Some(None) if path.ends_with(".tgz") => {
                    dependencies.push(Chart::of(unpack(&file.bytes, &file.name)?, &file.name, files, depth + 1)?);
                }
                Some(None) => {}
                None => _ = own.insert(path, file),
            }
        }
        for (folder, listing) in folders {
            if !folder.starts_with(['_', '.']) && listing.contains_key("Chart.yaml") {
                dependencies.push(Chart::of(listing, &format!("{name}/charts/{folder}"), files, depth + 1)?);
            }
        }
        let layers =
            |name: &str| own.get(name).and_then(File::source).map_or(Ok(Vec::new()), |own| Layer::all_in(&own));
        let metadata = layers("Chart.yaml")?.pop().with_context(|| format!("{name} has no usable Chart.yaml"))?;
        let asking = layers("requirements.yaml")?.pop().unwrap_or_else(|| metadata.clone());
        let values = layers("values.yaml")?;
        let folder = own
            .get("Chart.yaml")
            .and_then(|file| file.path.as_deref()?.parent())
            .map(|own| real(&Path::new(".").join(own)));
        let (mut missing, mut linked) = (Vec::new(), Vec::new());
        for entry in asking.items("/dependencies") {
            if dependencies.iter().any(|chart: &Chart| entry.value["name"] == chart.name()) {
                continue;
            }
            match (entry.value["repository"].str().strip_prefix("file://"), &folder) {
                (Some(path), Some(folder)) => {
                    let path = real(&folder.join(path));
                    let chart = Chart::read_at(&path, files, depth + 1)?;
                    missing.extend(chart.missing.iter().cloned());
                    linked.extend(chart.linked.iter().cloned().chain([path]));
                    dependencies.push(chart);
                }
                _ if entry.value["repository"].is_empty() => {}
                _ => missing.push(entry),
            }
        }
        let differs_from_disk = !linked.is_empty();
        Ok(Chart { metadata, values, missing, linked, differs_from_disk, files: own, dependencies })
    }

    pub fn name(&self) -> &str {
        self.metadata.value["name"].str()
    }

    /// The size of what Helm stores with a release, which leaves the dependencies out: each file in base64, and all in gzip.
    pub fn stored_bytes(&self) -> usize {
        let mut packer = GzEncoder::new(Vec::new(), Compression::default());
        let mut files = self.files.values().map(|file| BASE64_STANDARD.encode(&file.bytes));
        files
            .try_for_each(|text| packer.write_all(text.as_bytes()))
            .and_then(|()| packer.finish())
            .map_or(0, |it| it.len())
    }

    /// The dependency that goes by `alias`.
    pub fn dependency(&self, alias: &str) -> Option<&Chart> {
        let entry = self.metadata.value["dependencies"].items().iter().find(|entry| entry["alias"] == alias);
        let name = entry.map_or(alias, |entry| entry["name"].str());
        self.dependencies.iter().find(|chart| chart.name() == name)
    }

    pub fn source(&self, name: &str) -> Option<Arc<Source>> {
        self.files.get(name)?.source()
    }

    /// The files that hold named templates.
    pub fn partials(&self) -> impl Iterator<Item = Arc<Source>> {
        let partials = self.files.iter().filter(|(name, _)| name.starts_with("templates/") && name.contains("/_"));
        partials.filter_map(|(_, file)| file.source())
    }

    /// Puts `values` in the place of `values.yaml`.
    pub fn replace_values(&mut self, values: &Value) {
        self.files.insert("values.yaml".into(), File::new("values.yaml".into(), None, values.to_string().into_bytes()));
        (self.values, self.differs_from_disk) = (Vec::new(), true);
    }

    /// Forgets the missing dependencies whose condition `is_false`, since Helm would render nothing of them
    /// (`processDependencyConditions`, pkg/chartutil). Of several conditions, the first decides if it is set.
    pub fn drop_unwanted(&mut self, is_false: impl Fn(&str) -> bool) {
        let name = if self.files.contains_key("requirements.yaml") { "requirements.yaml" } else { "Chart.yaml" };
        let Some(asking) = self.source(name).and_then(|own| Layer::all_in(&own).ok()?.pop()) else { return };
        let (mut asking, count) = (asking.value, self.missing.len());
        asking.entry("dependencies").make_list().retain(|entry| {
            let condition = entry["condition"].str().trim().split(',').next().unwrap_or_default();
            let position = self.missing.iter().position(|it| it.value == *entry).filter(|_| is_false(condition));
            position.map(|position| self.missing.remove(position)).is_none()
        });
        if self.missing.len() < count {
            self.files.insert(name.into(), File::new(name.into(), None, asking.to_string().into_bytes()));
            self.differs_from_disk = true;
        }
    }

    /// A schema that Helm would download to validate the values.
    pub fn remote_schema(&self) -> Option<String> {
        let schema = self.files.get("values.schema.json").and_then(|file| Value::from_json(&file.bytes).ok());
        let own = schema.and_then(|schema| remote_reference(&schema, schema["$id"].str()));
        own.or_else(|| self.dependencies.iter().find_map(Chart::remote_schema))
    }

    /// The files that Helm may render as templates, directly or with `tpl`, those of its dependencies too.
    pub fn texts(&self) -> Vec<&str> {
        let own = self.files.iter().filter_map(|(name, file)| file.template(name));
        own.chain(self.dependencies.iter().flat_map(Chart::texts)).collect()
    }

    /// The default values, those of its dependencies too.
    pub(super) fn all_values(&self) -> Vec<&Layer> {
        self.values.iter().chain(self.dependencies.iter().flat_map(Chart::all_values)).collect()
    }

    /// Writes it with all of its dependencies unpacked.
    pub(super) fn write(&self, folder: &Path, rewriter: Option<&Rewriter>) -> anyhow::Result<()> {
        for (name, file) in &self.files {
            let changed = rewriter.and_then(|rewriter| rewriter.rewritten(file.template(name)?));
            files::write(&folder.join(name), changed.as_ref().map_or(file.bytes.as_slice(), String::as_bytes))?;
        }
        let mut dependencies = self.dependencies.iter().enumerate();
        dependencies.try_for_each(|(index, chart)| chart.write(&folder.join(format!("charts/{index}")), rewriter))
    }

    /// Whether it or a dependency has a `NOTES.txt`, which Helm renders and only prints.
    pub(super) fn has_notes(&self) -> bool {
        self.files.contains_key(NOTES) || self.dependencies.iter().any(Chart::has_notes)
    }

    /// Writes each `NOTES.txt` again as [`Chart::write`] does, or with no `rewriter` empty.
    pub(super) fn write_notes(&self, folder: &Path, rewriter: Option<&Rewriter>) -> anyhow::Result<()> {
        if let Some(text) = self.files.get(NOTES).and_then(|file| file.template(NOTES)) {
            let text = rewriter.map(|rewriter| rewriter.rewritten(text).unwrap_or_else(|| text.into()));
            files::write(&folder.join(NOTES), text.unwrap_or_default())?;
        }
        let mut dependencies = self.dependencies.iter().enumerate();
        dependencies.try_for_each(|(index, chart)| chart.write_notes(&folder.join(format!("charts/{index}")), rewriter))
    }

    /// What a message of Helm's may quote without showing a value: the templates and the schemas.
    pub(super) fn wording(&self) -> Vec<&str> {
        let own = self.files.iter().filter(|(name, _)| name.starts_with("templates/") || *name == "values.schema.json");
        let own = own.filter_map(|(name, file)| file.template(name));
        own.chain(self.dependencies.iter().flat_map(Chart::wording)).collect()
    }
}

impl File {
    fn new(name: String, path: Option<PathBuf>, bytes: Vec<u8>) -> File {
        File { name, path, bytes, source: OnceLock::new() }
    }

    fn template(&self, name: &str) -> Option<&str> {
        let is_inert = name.starts_with("crds/") || name.ends_with(".md") && !name.starts_with("templates/");
        if is_inert { None } else { std::str::from_utf8(&self.bytes).ok() }
    }

    fn source(&self) -> Option<Arc<Source>> {
        let read = || {
            let mut source = Source::new(&self.name, podfate_yaml::decode(self.bytes.clone()).ok()?);
            source.path.clone_from(&self.path);
            Some(Arc::new(source))
        };
        self.source.get_or_init(read).clone()
    }
}

fn remote_reference(schema: &Value, own: &str) -> Option<String> {
    let target = schema["$ref"].str().split('#').next().unwrap_or_default();
    let is_url = |text: &str| text.get(..4).is_some_and(|scheme| scheme.eq_ignore_ascii_case("http"));
    // A relative reference counts from the schema's `$id`.
    if !target.is_empty() && target != own && (is_url(target) || is_url(own)) {
        return Some(target.into());
    }
    let dialect = schema["$schema"].str();
    if is_url(dialect) && !dialect.contains("://json-schema.org/") {
        return Some(dialect.into());
    }
    let mut parts = schema.items().iter().chain(schema.entries().iter().map(|(_, part)| part));
    parts.find_map(|part| remote_reference(part, own))
}

/// The files of a tar archive, which may be compressed, without the folder that holds them all.
fn unpack(archive: &[u8], name: &str) -> anyhow::Result<Listing> {
    const BLOCK: usize = 512;
    let mut tar = Vec::new();
    if archive.starts_with(&[0x1f, 0x8b]) {
        let mut reader = flate2::read::MultiGzDecoder::new(archive).take(LARGEST);
        reader.read_to_end(&mut tar).with_context(|| format!("cannot unpack {name}"))?;
    }
    let mut rest = if tar.is_empty() { archive } else { tar.as_slice() };
    let text = |field: &[u8]| String::from_utf8_lossy(field).split('\0').next().unwrap_or_default().to_owned();
    let (mut listing, mut long_name) = (Listing::new(), None);
    while let Some((header, after)) = rest.split_at_checked(BLOCK).filter(|(header, _)| header[0] != 0) {
        let size = usize::from_str_radix(text(&header[124..136]).trim(), 8).ok();
        let content = size.and_then(|size| after.get(..size)).with_context(|| format!("{name} is no whole archive"))?;
        rest = after.get(content.len().next_multiple_of(BLOCK)..).unwrap_or_default();
        match header[156] {
            b'L' => long_name = Some(text(content)),
            b'x' => long_name = text(content).lines().find_map(|line| Some(line.split_once(" path=")?.1.to_owned())),
            b'0' | 0 => {
                let joined = || format!("{}/{}", text(&header[345..500]), text(&header[..100]));
                let whole = long_name.take().unwrap_or_else(joined);
                let path = whole.trim_start_matches('/').split_once('/').map_or("", |(_, path)| path);
                if !path.is_empty() && Path::new(path).components().all(|step| matches!(step, Component::Normal(_))) {
                    listing.insert(path.into(), File::new(format!("{name}/{path}"), None, content.to_vec()));
                }
            }
            _ => long_name = None,
        }
    }
    Ok(listing)
}
