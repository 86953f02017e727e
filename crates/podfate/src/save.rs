//! Writing files, so that none is ever left half written.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::TempPath;

use crate::input::Source;

/// Gives each source's file the text beside it, in the file's own encoding. If one cannot be written, none is.
pub fn save_all<'a>(files: impl IntoIterator<Item = (&'a Source, &'a str)>) -> anyhow::Result<()> {
    let changed = files.into_iter().filter(|(source, text)| source.text != *text);
    let staged = changed.map(|(source, text)| {
        let path = source.path.as_deref().with_context(|| format!("{} is no file to write to", source.name))?;
        replacement(path, &source.text, text).with_context(|| format!("cannot write {}", source.name))
    });
    for (file, path) in staged.collect::<anyhow::Result<Vec<_>>>()? {
        file.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// Makes or overwrites a file with what `write` writes.
pub fn create(path: &Path, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> anyhow::Result<()> {
    // All of it is made before any file exists, so that an interruption leaves none behind.
    let mut content = Vec::new();
    write(&mut content)?;
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
        return Ok(fs::write(&path, content)?);
    }
    Ok(stage(&path, &content)?.persist(&path)?)
}

/// The staged file, and the path behind any links that it is to take.
fn replacement(path: &Path, old: &str, new: &str) -> anyhow::Result<(TempPath, PathBuf)> {
    let path = path.canonicalize()?;
    let metadata = fs::metadata(&path)?;
    if !metadata.is_file() || metadata.permissions().readonly() {
        bail!("it is read-only, or no plain file");
    }
    let original = fs::read(&path)?;
    if podfate_yaml::decode(original.clone()).as_deref() != Ok(old) {
        bail!("it is compressed, or has changed since it was read");
    }
    Ok((stage(&path, &podfate_yaml::encode_like(&original, new))?, path))
}

/// A hidden file beside `path` that holds `content`, with the owner and mode of the file that it is to replace.
fn stage(path: &Path, content: &[u8]) -> std::io::Result<TempPath> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".podfate").tempfile_in(path.parent().unwrap_or(Path::new("")).join("."))?;
    if let Ok(metadata) = fs::metadata(path) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            // Only root may give a file away; anyone else's edit becomes their own, as with an editor.
            _ = std::os::unix::fs::fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(content)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn encoding_permissions_and_links_stay() {
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("a.yaml"), folder.path().join("link.yaml"));
        fs::write(&file, utf16("\u{feff}a: 1\r\n")).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        let source = Source::read(&link).unwrap();

        let missing = Source::new("<stdin>", "");
        save_all([(&source, "a: 2\r\n"), (&missing, "b: 1")]).unwrap_err();
        assert_eq!(fs::read(&file).unwrap(), utf16("\u{feff}a: 1\r\n"));

        save_all([(&source, "a: 2\r\n")]).unwrap();
        assert_eq!(fs::read(&file).unwrap(), utf16("\u{feff}a: 2\r\n"));
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);

        let stale = save_all([(&source, "a: 3\r\n")]).unwrap_err();
        assert!(format!("{stale:#}").contains("has changed since it was read"));

        create(&file, |out| out.write_all(b"new")).unwrap();
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
