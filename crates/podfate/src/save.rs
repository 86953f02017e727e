//! Writing a user's file back.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, bail};

use crate::input::Source;

/// Replaces the text of the file that `source` was read from, all at once or not at all.
///
/// Its encoding, byte order mark, permissions and, where that is allowed, owner stay, and a link to it stays a link.
pub fn save(source: &Source, text: &str) -> anyhow::Result<()> {
    let path = source.path.as_deref().with_context(|| format!("{} is no file to write to", source.name))?;
    replace(path, &source.text, text).with_context(|| format!("cannot write {}", source.name))
}

/// Makes or replaces the file at `path` with what `write` writes, all at once or not at all.
pub fn create(path: &Path, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> anyhow::Result<()> {
    // All of it is made before any file exists, so that an interruption leaves none behind.
    let mut content = Vec::new();
    write(&mut content)?;
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
        return Ok(fs::write(&path, content)?);
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".podfate").tempfile_in(path.parent().unwrap_or(Path::new("")).join("."))?;
    file.write_all(&content)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

fn replace(path: &Path, old: &str, new: &str) -> anyhow::Result<()> {
    let path = path.canonicalize()?;
    let metadata = fs::metadata(&path)?;
    if !metadata.is_file() || metadata.permissions().readonly() {
        bail!("it is read-only, or no plain file");
    }
    let mut original = Vec::new();
    fs::File::open(&path)?.read_to_end(&mut original)?;
    if podfate_yaml::decode(original.clone()).as_deref() != Ok(old) {
        bail!("it is compressed, or has changed since it was read");
    }
    let mut file = tempfile::Builder::new().prefix(".podfate").tempfile_in(path.parent().unwrap_or(&path))?;
    file.write_all(&podfate_yaml::encode_like(&original, new))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        // Only root may give a file away; anyone else's edit becomes their own, as with an editor.
        _ = std::os::unix::fs::fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    file.as_file().set_permissions(metadata.permissions())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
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

        save(&source, "a: 2\r\n").unwrap();
        assert_eq!(fs::read(&file).unwrap(), utf16("\u{feff}a: 2\r\n"));
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);

        let stale = save(&source, "a: 3\r\n").unwrap_err();
        assert!(format!("{stale:#}").contains("has changed since it was read"));
    }
}
