//! A node's files under some folder. Paths are the node's own, and no symbolic link leads outside.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::{PathType, Problem, Severity};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
const MAX_TEXT: u64 = 4 << 20;
const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 10_000;

/// A file exists but cannot be used. The reason has been reported.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

pub(crate) struct Root {
    folder: PathBuf,
    problems: RefCell<Vec<Problem>>,
}

impl Root {
    pub(crate) fn new(folder: &Path) -> Root {
        Root { folder: folder.into(), problems: RefCell::default() }
    }

    pub(crate) fn report(&self, problem: Problem) -> Reported {
        let mut problems = self.problems.borrow_mut();
        if !problems.contains(&problem) {
            problems.push(problem);
        }
        Reported
    }

    pub(crate) fn into_problems(self) -> Vec<Problem> {
        let mut problems = self.problems.into_inner();
        problems.sort_by_key(|problem| problem.severity);
        problems
    }

    fn resolve(&self, path: &str) -> io::Result<PathBuf> {
        let parts = |path: &str| path.rsplit('/').filter(|part| !matches!(*part, "" | ".")).map(String::from).collect();
        let (mut pending, mut resolved, mut links): (Vec<String>, _, _) = (parts(path), PathBuf::new(), 0);
        while let Some(part) = pending.pop() {
            if part == ".." {
                resolved.pop();
                continue;
            }
            let next = self.folder.join(&resolved).join(&part);
            if !fs::symlink_metadata(&next)?.is_symlink() {
                resolved.push(part);
                continue;
            }
            links += 1;
            if links > MAX_LINKS {
                return Err(io::Error::other("too many levels of symbolic links"));
            }
            let target = fs::read_link(next)?;
            if target.has_root() {
                resolved.clear();
            }
            pending.extend(parts(&target.to_string_lossy()));
        }
        Ok(self.folder.join(resolved))
    }

    /// Whether something is, or may be, at `path`.
    pub(crate) fn exists(&self, path: &str) -> bool {
        !self.resolve(path).is_err_and(|error| is_absence(&error))
    }

    /// What is at `path`; `None` if that cannot be told.
    pub(crate) fn path_type(&self, path: &str) -> Option<PathType> {
        let found = match self.resolve(path).and_then(fs::metadata) {
            Ok(metadata) => metadata.file_type(),
            Err(error) => return is_absence(&error).then_some(PathType::Absent),
        };
        #[cfg(unix)]
        {
            use std::os::unix::fs::FileTypeExt;
            let special = [
                (found.is_socket(), PathType::Socket),
                (found.is_char_device(), PathType::CharDevice),
                (found.is_block_device(), PathType::BlockDevice),
                (found.is_fifo(), PathType::Pipe),
            ];
            if let Some((_, special)) = special.into_iter().find(|(holds, _)| *holds) {
                return Some(special);
            }
        }
        if found.is_dir() { Some(PathType::Directory) } else { found.is_file().then_some(PathType::File) }
    }

    /// Up to `limit` bytes of a regular file. Opening a pipe or a device could block, or have effects.
    pub(crate) fn bytes(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let real = self.resolve(path)?;
        if !fs::metadata(&real)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        File::open(real)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A file's text; `None` if there is no such file.
    pub(crate) fn text(&self, path: &str) -> Result<Option<String>, Reported> {
        let text = match self.bytes(path, MAX_TEXT + 1) {
            Err(error) if is_absence(&error) => return Ok(None),
            Err(error) => Err(error.to_string()),
            Ok(bytes) if bytes.len() as u64 > MAX_TEXT => Err(format!("it is larger than {} MiB", MAX_TEXT >> 20)),
            Ok(bytes) => podfate_yaml::decode(bytes).map_err(|error| error.to_string()),
        };
        text.map(Some).map_err(|why| self.unreadable(path, why))
    }

    /// A file's text, or nothing.
    pub(crate) fn text_or_empty(&self, path: &str) -> String {
        self.text(path).ok().flatten().unwrap_or_default()
    }

    /// A TOML file; `None` if there is no such file.
    pub(crate) fn toml(&self, path: &str) -> Result<Option<toml::Table>, Reported> {
        let Some(text) = self.text(path)? else { return Ok(None) };
        text.parse().map(Some).map_err(|error: toml::de::Error| {
            let line = error.span().map(|span| line_at(&text, span.start));
            self.report(Problem::new(Severity::Error, format!("broken TOML: {}", error.message())).at(path, line))
        })
    }

    /// A YAML file's first document; `None` if there is no such file.
    pub(crate) fn yaml(&self, path: &str) -> Result<Option<podfate_data::Value>, Reported> {
        let Some(text) = self.text(path)? else { return Ok(None) };
        match podfate_yaml::read(&text) {
            Ok(documents) => Ok(Some(documents.into_iter().next().map(|first| first.value).unwrap_or_default())),
            Err(error) => {
                let problem = Problem::new(Severity::Unknown, format!("broken YAML: {error}"));
                Err(self.report(problem.at(path, Some(line_at(&text, error.offset)))))
            }
        }
    }

    /// The names in a folder, in order; none if there is no such folder.
    pub(crate) fn names(&self, folder: &str) -> Result<Vec<String>, Reported> {
        let mut names: Vec<String> = match self.resolve(folder).and_then(fs::read_dir) {
            Ok(entries) => entries.flatten().map(|entry| entry.file_name().to_string_lossy().into()).collect(),
            Err(error) if is_absence(&error) => Vec::new(),
            Err(error) => return Err(self.unreadable(folder, error)),
        };
        names.sort();
        Ok(names)
    }

    /// The paths that match `pattern`, in order. As in Go, `*` matches a leading dot too.
    pub(crate) fn glob(&self, pattern: &str) -> Result<Vec<String>, Reported> {
        let mut found = vec![String::new()];
        for part in pattern.split('/').filter(|part| !part.is_empty()) {
            let mut wildcard = part.replace("[^", "[!");
            while wildcard.contains("**") {
                wildcard = wildcard.replace("**", "*");
            }
            let wildcard = glob::Pattern::new(&wildcard).ok().filter(|_| part.contains(['*', '?', '[']));
            let mut deeper = Vec::new();
            for folder in found {
                let names = match &wildcard {
                    Some(wildcard) => self.names(&folder)?.into_iter().filter(|name| wildcard.matches(name)).collect(),
                    None => vec![part.to_owned()],
                };
                deeper.extend(names.iter().map(|name| format!("{folder}/{name}")).filter(|path| self.exists(path)));
                self.within_limit(pattern, deeper.len())?;
            }
            found = deeper;
        }
        Ok(found)
    }

    /// The files in and below a folder, in order.
    pub(crate) fn files_below(&self, folder: &str) -> Result<Vec<String>, Reported> {
        let (mut files, mut pending, mut seen) = (Vec::new(), vec![(folder.to_owned(), 0)], 0);
        while let Some((path, depth)) = pending.pop() {
            seen += 1;
            self.within_limit(folder, seen)?;
            if depth > 0 && self.resolve(&path).is_ok_and(|real| real.is_file()) {
                files.push(path);
            } else if depth < MAX_DEPTH {
                pending.extend(self.names(&path)?.iter().rev().map(|name| (format!("{path}/{name}"), depth + 1)));
            }
        }
        Ok(files)
    }

    /// Refuses to go on once `path` has led to too many files.
    pub(crate) fn within_limit(&self, path: &str, files: usize) -> Result<(), Reported> {
        if files > MAX_FILES {
            return Err(self.unreadable(path, format!("it leads to more than {MAX_FILES} files")));
        }
        Ok(())
    }

    fn unreadable(&self, path: &str, why: impl std::fmt::Display) -> Reported {
        self.report(Problem::new(Severity::Unknown, format!("cannot be read: {why}")).at(path, None))
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

/// `path` as seen from `folder`, absolute and with no `.` or `..`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in if path.starts_with('/') { "" } else { folder }.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    format!("/{}", parts.join("/"))
}

/// The folder that holds `path`.
pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last part of `path`.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
