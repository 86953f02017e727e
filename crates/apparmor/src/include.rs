//! Finding the files that a policy includes.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::limits;

/// Where included files come from.
#[derive(Clone, Debug, Default)]
pub enum Includes {
    /// No file is opened, and an undeclared variable is assumed to be declared in one of them.
    #[default]
    Skip,
    /// `<name>` is looked up in these folders in turn, and `"name"` from the working directory.
    Search(Vec<PathBuf>),
}

/// Where `name` is, if anywhere.
pub(crate) fn find(folders: &[PathBuf], name: &str, searched: bool) -> Option<PathBuf> {
    if searched {
        folders.iter().map(|folder| folder.join(name.trim_start_matches('/'))).find(|path| path.exists())
    } else {
        Some(PathBuf::from(name)).filter(|path| path.exists())
    }
}

/// The file at `path`, or the files in that folder. Devices and pipes count as empty.
pub(crate) fn files_at(path: &Path) -> io::Result<Vec<PathBuf>> {
    if path.is_dir() { files_in(path) } else { Ok(path.is_file().then(|| path.to_owned()).into_iter().collect()) }
}

/// The files that `apparmor_parser` reads of a folder, by name: no hidden one, README or package manager's leftover.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.is_file() && !is_leftover(&file.file_name().unwrap_or_default().to_string_lossy()));
    files.sort();
    Ok(files)
}

fn is_leftover(name: &str) -> bool {
    const ENDINGS: &str =
        ".dpkg-new .dpkg-old .dpkg-dist .dpkg-bak .dpkg-remove .pacsave .pacnew .rpmnew .rpmsave .orig .rej ~";
    name.starts_with('.') || name == "README" || ENDINGS.split(' ').any(|ending| name.ends_with(ending))
}

/// A file's text, up to one byte more than the limit, so that the caller can tell that it is too long.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    let file = std::fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(8192);
    file.take(limits::TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
