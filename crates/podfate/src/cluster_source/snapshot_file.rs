//! Reads a snapshot piece by piece, and keeps its pods and workloads only in their stored form. They are nearly all of
//! a large one, so the text of a plain file is never held whole.
//!
//! Nothing here reports a fault. An object that is unusual in any way stays in the text, for the reader of all other
//! files, and a file that is unusual goes to that reader whole.

use std::collections::{HashMap, HashSet};
use std::fs::{File, Metadata};
use std::io::Read;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use flate2::read::MultiGzDecoder;
use memchr::memmem;
use podfate_cluster::{Builder, Series};
use podfate_data::pod::template_path;
use podfate_data::{Gvk, ObjectKey, Text, Value};
use podfate_yaml::{Repeats, Stream};
use rayon::prelude::*;

use super::take_header;
use crate::input::{Manifest, Origin, Source, manifests_in, shared_manifests_in};
use crate::snapshot::{Header, LAST_LINE};

/// The bytes of a piece, or a few more: it stays in a processor's cache while it is read.
const PIECE: usize = 256 << 10;
/// The bytes that are searched at a time for the start of a document.
const WINDOW: usize = 8 << 10;
/// How podfate starts a snapshot.
const OPENING: [u8; 17] = *b"admissionPlugins:";
const CUT: &[u8] = b"\n---\n";

/// A snapshot that is an ordinary file, with its header first.
pub(super) struct SnapshotFile {
    path: PathBuf,
    content: Content,
    size: usize,
}

enum Content {
    /// With its metadata at the time when it was opened.
    File(File, Box<Metadata>),
    /// A compressed file cannot be read at an offset.
    Unpacked(Vec<u8>),
}

/// A snapshot's pods, and the objects that have pod templates.
pub(super) struct Workloads {
    file: SnapshotFile,
    written: Vec<Written>,
    origins: OnceLock<HashMap<ObjectKey, Origin>>,
}

struct Written {
    stored: Value,
    /// Where its `---` is.
    section_start: usize,
    range: Range<usize>,
}

/// What a piece of the file holds.
#[derive(Default)]
struct Piece {
    workloads: Vec<Written>,
    /// Its text with empty lines in place of those, so that all else keeps its line.
    rest: String,
}

impl SnapshotFile {
    /// The file with its header, if `paths` name just one such.
    pub(super) fn open(paths: &[PathBuf]) -> Option<(SnapshotFile, Header)> {
        let [path] = paths else { return None };
        // A pipe can be opened only once.
        let file = File::open(Some(path).filter(|path| path.as_os_str() != "-" && path.is_file())?).ok()?;
        let as_opened = file.metadata().ok().filter(|metadata| metadata.len() <= Source::LARGEST)?;
        let (mut magic, mut opening) = ([0; 2], [0; OPENING.len()]);
        file.read_exact_at(&mut magic, 0).ok()?;
        let (size, content) = if magic == Source::GZIP {
            MultiGzDecoder::new(&file).read_exact(&mut opening).ok().filter(|()| opening == OPENING)?;
            Source::bytes_of(path).map(|bytes| (bytes.len(), Content::Unpacked(bytes))).ok()?
        } else {
            (as_opened.len().try_into().ok()?, Content::File(file, as_opened.into()))
        };
        let file = SnapshotFile { path: path.clone(), content, size };
        file.text(file.size.checked_sub(LAST_LINE.len() + 1)?..file.size).filter(|end| end.starts_with(LAST_LINE))?;
        let start = file.text(0..file.next_cut(0)?)? + LAST_LINE;
        let header = take_header(&mut manifests_in(&Arc::new(Source::new("", start))).ok()?).ok()??;
        Some((file, header))
    }

    /// The workloads as `builder` stores them, and all other objects but the header.
    pub(super) fn read(self, builder: &Builder, namespace: &Text) -> Option<(Workloads, Vec<Manifest>)> {
        let mut cuts = vec![0];
        while let Some(last) = cuts.last().filter(|last| **last < self.size) {
            cuts.push(self.next_cut(last + PIECE)?);
        }
        let pieces: Option<Vec<_>> = cuts.par_windows(2).map(|ends| self.piece(ends[0]..ends[1], builder)).collect();
        let (written, rest): (Vec<_>, Vec<_>) = pieces?.into_iter().map(|piece| (piece.workloads, piece.rest)).unzip();
        let source = self.source(rest.concat());
        drop(rest);
        let mut manifests = shared_manifests_in(&source).ok()?;
        take_header(&mut manifests).ok()??;
        let mut all = Vec::with_capacity(written.iter().map(Vec::len).sum());
        written.into_iter().for_each(|piece| all.extend(piece));
        let workloads = Workloads { file: self, written: all, origins: OnceLock::new() };
        // Of an object that is written twice the last counts, and which that is no longer shows.
        (!workloads.has_any_of(&manifests, namespace)).then_some((workloads, manifests))
    }

    fn piece(&self, range: Range<usize>, builder: &Builder) -> Option<Piece> {
        let text = self.text(range.clone())?;
        let (stream, mut piece) = (Stream::new(&text).ok()?, Piece::default());
        let (mut repeats, mut series) = (Repeats::default(), Series::new(builder));
        let kind_line = memmem::Finder::new("\nkind: ");
        for section in stream.sections() {
            let (own, section_start) = (&text[section.clone()], range.start + section.start);
            let kind = kind_line.find(own.as_bytes()).and_then(|at| own[at..].split([' ', '\n']).nth(2));
            // The last section holds the last line.
            let is_taken = kind.is_some_and(is_workload_kind) && range.start + section.end < self.size;
            let document = is_taken.then(|| stream.read_plain(section, &mut repeats)).flatten();
            let written = document.filter(|document| is_workload(&document.value)).and_then(|document| {
                let stored = series.stored_form(document.value).ok()?;
                let range = range.start + document.range.start..range.start + document.range.end;
                Some(Written { stored, section_start, range })
            });
            if let Some(written) = written {
                piece.workloads.push(written);
                piece.rest.push_str("---");
                piece.rest.push_str(&"\n".repeat(memchr::memchr_iter(b'\n', own.as_bytes()).count()));
            } else if own.contains('\0') || own.contains('\u{feff}') {
                return None;
            } else {
                piece.rest.push_str(own);
            }
        }
        Some(piece)
    }

    /// Where the first `---` line after `start` is, or else the end.
    fn next_cut(&self, start: usize) -> Option<usize> {
        for start in (start..self.size).step_by(WINDOW) {
            let window = self.bytes(start..self.size.min(start + WINDOW + CUT.len()))?;
            if let Some(newline) = memmem::find(&window, CUT) {
                return Some(start + newline + 1);
            }
        }
        Some(self.size)
    }

    fn bytes(&self, range: Range<usize>) -> Option<Vec<u8>> {
        match &self.content {
            Content::Unpacked(bytes) => bytes.get(range).map(<[u8]>::to_vec),
            Content::File(file, _) => {
                let mut bytes = vec![0; range.len()];
                file.read_exact_at(&mut bytes, range.start as u64).ok().map(|()| bytes)
            }
        }
    }

    fn text(&self, range: Range<usize>) -> Option<String> {
        String::from_utf8(self.bytes(range)?).ok()
    }

    fn source(&self, text: String) -> Arc<Source> {
        let mut source = Source::new(Source::name_of(&self.path), text);
        source.path = Some(self.path.clone());
        Arc::new(source)
    }

    /// Its whole text, unless it has been written over.
    fn unchanged_source(&self) -> Option<Arc<Source>> {
        let text = self.text(0..self.size)?;
        let stamp = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        match &self.content {
            Content::File(file, as_opened) if stamp(&file.metadata().ok()?) != stamp(as_opened) => None,
            _ => Some(self.source(text)),
        }
    }
}

impl Workloads {
    /// In their stored form, in the order of the file.
    pub(super) fn objects(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.written.iter().map(|written| &written.stored)
    }

    /// Keeps those for which `keep` holds.
    pub(super) fn retain(&mut self, keep: impl Fn(&Value) -> bool) {
        self.written.retain(|written| keep(&written.stored));
    }

    /// Where the one with this key is written. The first call for a workload reads the file again.
    pub(super) fn origin(&self, key: &ObjectKey) -> Option<&Origin> {
        let all = || {
            let source = self.file.unchanged_source()?;
            let located = |Written { stored, section_start, range }: &Written| {
                (ObjectKey::of(stored), Origin::of_plain(&source, *section_start, range.clone()))
            };
            Some(self.written.iter().map(located).collect())
        };
        is_workload_kind(&key.kind.kind).then(|| self.origins.get_or_init(|| all().unwrap_or_default()))?.get(key)
    }

    /// `namespace` is that of the objects that name none.
    fn has_any_of(&self, manifests: &[Manifest], namespace: &Text) -> bool {
        let objects = manifests.iter().map(|manifest| &manifest.object);
        let placed = |key: ObjectKey| {
            if key.namespace.is_empty() { ObjectKey { namespace: namespace.clone(), ..key } } else { key }
        };
        let others: Vec<_> = objects.filter(|it| is_workload_kind(it["kind"].str())).map(ObjectKey::of).collect();
        let names: HashSet<_> = others.iter().map(|key| key.name.as_str()).collect();
        let keys: HashSet<_> = others.iter().cloned().map(placed).collect();
        !keys.is_empty() && self.objects().any(|own| names.contains(own.name()) && keys.contains(&ObjectKey::of(own)))
    }
}

/// Whether a built-in kind of this name has a pod template, or is Pod.
fn is_workload_kind(kind: &str) -> bool {
    ["v1", "apps/v1", "batch/v1"].into_iter().any(|version| template_path(&Gvk::new(version, kind)).is_some())
}

/// Whether `object` is a pod or workload, with nothing that a reader could refuse or take for a list.
fn is_workload(object: &Value) -> bool {
    let is_usual = |key: &str| matches!(key, "apiVersion" | "kind" | "metadata" | "spec" | "status");
    object.entries().iter().all(|(key, _)| is_usual(key))
        && !object.name().is_empty()
        && !object["apiVersion"].str().is_empty()
        && template_path(&Gvk::of(object)).is_some()
}
