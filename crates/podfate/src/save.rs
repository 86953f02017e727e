//! Writing files, so that none is ever left half written and no temporary copy stays.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, bail, ensure};
use signal_hook::{consts, flag, low_level};
use tempfile::TempPath;

use crate::input::Edited;

/// Gives each file its new text, in its own encoding: all of them, or after an error or a signal, none.
pub fn save_all(files: &[Edited]) -> anyhow::Result<()> {
    with_signals_deferred(|is_interrupted| {
        let mut replacements = Vec::new();
        for file in files.iter().filter(|file| file.source.text != file.text) {
            replacements.push(Replacement::of(file).with_context(|| format!("cannot write {}", file.source.name))?);
            ensure!(!is_interrupted(), "interrupted; no file was changed");
        }
        // Renaming is quick, so from here on a signal waits until all are done.
        replace_all(replacements)
    })
}

/// Makes or overwrites a file with what `write` writes.
pub fn create(path: &Path, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> anyhow::Result<()> {
    let mut content = Vec::new();
    write(&mut content)?;
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
        return Ok(fs::write(&path, content)?);
    }
    with_signals_deferred(|_| Ok(stage(&path, &content)?.persist(&path)?))
}

/// Runs `work`, which can ask whether a signal has come to end the process. That signal takes effect afterwards.
fn with_signals_deferred(work: impl FnOnce(&dyn Fn() -> bool) -> anyhow::Result<()>) -> anyhow::Result<()> {
    #[cfg(unix)]
    const SIGNALS: [i32; 4] = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP, consts::SIGQUIT];
    #[cfg(not(unix))]
    const SIGNALS: [i32; 2] = [consts::SIGINT, consts::SIGTERM];
    // A handler cannot be uninstalled, so outside of `work` it does what the signal does by default.
    static FLAGS: OnceLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = OnceLock::new();
    let is_first = FLAGS.get().is_none();
    let (is_idle, caught) = FLAGS.get_or_init(|| (Arc::new(true.into()), Arc::default()));
    if is_first {
        for signal in SIGNALS {
            flag::register_conditional_default(signal, Arc::clone(is_idle))?;
            flag::register_usize(signal, Arc::clone(caught), signal.try_into()?)?;
        }
        // With a handler, a write past `ulimit -f` fails instead of killing the process.
        #[cfg(unix)]
        flag::register(consts::SIGXFSZ, Arc::default())?;
    }
    is_idle.store(false, Ordering::SeqCst);
    let result = work(&|| caught.load(Ordering::SeqCst) != 0);
    is_idle.store(true, Ordering::SeqCst);
    if let signal @ 1.. = caught.load(Ordering::SeqCst) {
        result.iter().for_each(|()| crate::output::remark("interrupted once every file was written"));
        result.as_ref().err().into_iter().for_each(|error| crate::output::remark(&format!("{error:#}")));
        low_level::emulate_default_handler(signal.try_into()?)?;
    }
    result
}

/// A file's new content, ready to take its place.
struct Replacement {
    /// The file, behind any links.
    path: PathBuf,
    original: Vec<u8>,
    staged: TempPath,
}

impl Replacement {
    fn of(file: &Edited) -> anyhow::Result<Replacement> {
        let path = file.source.path.as_deref().context("it is no file")?.canonicalize()?;
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() || metadata.permissions().readonly() {
            bail!("it is read-only, or no plain file");
        }
        let original = fs::read(&path)?;
        if podfate_yaml::decode(original.clone()).as_deref() != Ok(&file.source.text) {
            bail!("it is compressed, or has changed since it was read");
        }
        Ok(Replacement { staged: stage(&path, &podfate_yaml::encode_like(&original, &file.text))?, path, original })
    }
}

/// If one file cannot be replaced, as a mount point cannot, those before it get their old content back.
fn replace_all(replacements: Vec<Replacement>) -> anyhow::Result<()> {
    let mut done = Vec::new();
    let result = replacements.into_iter().try_for_each(|Replacement { path, original, staged }| {
        staged
            .persist(&path)
            .map_err(|failure| failure.error)
            .with_context(|| format!("cannot write {}", path.display()))?;
        done.push((path, original));
        anyhow::Ok(())
    });
    result.map_err(|error| {
        let is_restored =
            |path: &Path, original| stage(path, original).is_ok_and(|staged| staged.persist(path).is_ok());
        let changed = done.iter().filter(|(path, original)| !is_restored(path, original));
        changed.fold(error, |error, (path, _)| {
            error.context(format!("{} is changed, and could not be restored", path.display()))
        })
    })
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
            // Only root may chown; for anyone else the file becomes their own, as with an editor.
            _ = std::os::unix::fs::fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(content)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;
    use crate::input::{Source, edit_files, manifests_in};

    const MANIFEST: &str = "apiVersion: v1\r\nkind: Namespace\r\nmetadata: {name: a}\r\n";

    /// `source` with the name `b`.
    fn renamed(source: Source) -> Edited {
        let manifest = manifests_in(&Arc::new(source)).unwrap().remove(0);
        let mut object = manifest.object.clone();
        object.entry("metadata").set("name", "b");
        edit_files(&[(&manifest, &object)]).unwrap().remove(0)
    }

    #[test]
    fn a_failed_rename_puts_the_earlier_files_back() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a.yaml", "b.yaml", "c.yaml"].map(|name| folder.path().join(name));
        let replacements = paths.each_ref().map(|path| {
            fs::write(path, MANIFEST).unwrap();
            Replacement::of(&renamed(Source::read(path).unwrap())).unwrap()
        });
        fs::remove_file(&paths[1]).unwrap();
        fs::create_dir(&paths[1]).unwrap();
        assert!(replace_all(replacements.into()).unwrap_err().to_string().contains("b.yaml"));
        assert_eq!([&paths[0], &paths[2]].map(|path| fs::read_to_string(path).unwrap()), [MANIFEST; 2]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }

    #[test]
    fn encoding_permissions_and_links_stay() {
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("a.yaml"), folder.path().join("link.yaml"));
        let before = format!("\u{feff}{MANIFEST}");
        fs::write(&file, utf16(&before)).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        let files = [Source::read(&link).unwrap(), Source::new("<stdin>", MANIFEST)].map(renamed);

        save_all(&files).unwrap_err();
        assert_eq!(fs::read(&file).unwrap(), utf16(&before));

        save_all(&files[..1]).unwrap();
        assert_eq!(fs::read(&file).unwrap(), utf16(&before.replace("a}", "b}")));
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);

        let stale = save_all(&files[..1]).unwrap_err();
        assert!(format!("{stale:#}").contains("has changed since it was read"));

        create(&file, |out| out.write_all(b"new")).unwrap();
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
