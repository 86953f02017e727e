//! The processes and the folder of a control plane, which end with it however the harness ends.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use anyhow::{Context, Result, bail};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// Every group ever made, for the thread that waits for a signal.
static GROUPS: Mutex<Vec<Weak<Group>>> = Mutex::new(Vec::new());

/// Servers that share a temporary working folder, each with its output in `NAME.log`.
pub struct Group {
    folder: PathBuf,
    children: Mutex<Vec<(String, Child)>>,
}

impl Group {
    pub fn new() -> Result<Arc<Group>> {
        let mut groups = locked(&GROUPS);
        if groups.is_empty() {
            end_all_on_signal()?;
        }
        let folder = tempfile::Builder::new().prefix("podfate-plane-").tempdir()?.keep();
        let group = Arc::new(Group { folder, children: Mutex::default() });
        groups.push(Arc::downgrade(&group));
        Ok(group)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn spawn(&self, name: &str, command: &mut Command) -> Result<()> {
        let mut children = locked(&self.children);
        let log = File::create(self.log_path(name))?;
        command.current_dir(&self.folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        children.push((name.to_owned(), command.spawn().with_context(|| format!("cannot start {name}"))?));
        Ok(())
    }

    /// The process id of a server.
    pub fn id(&self, name: &str) -> Option<u32> {
        locked(&self.children).iter().find(|(known, _)| known == name).map(|(_, child)| child.id())
    }

    /// The whole lines that have been logged under a name so far.
    pub fn log(&self, name: &str) -> Result<String> {
        let bytes = fs::read(self.log_path(name)).with_context(|| format!("no log of {name}"))?;
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.rsplit_once('\n').map_or("", |(whole, _)| whole).to_owned())
    }

    /// Fails, with the end of its log, if a server has ended.
    pub fn ensure_running(&self) -> Result<()> {
        for (name, child) in locked(&self.children).iter_mut() {
            if let Some(status) = child.try_wait()? {
                let log = self.log(name)?;
                let lines: Vec<&str> = log.lines().collect();
                bail!("{name} ended ({status}):\n{}", lines.rchunks(12).next().unwrap_or_default().join("\n"));
            }
        }
        Ok(())
    }

    fn log_path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.log"))
    }

    /// Errors are dropped: they mean that the process or the folder is gone already.
    fn end(&self) {
        let mut children = locked(&self.children);
        for (_, mut child) in children.drain(..).rev() {
            let _ = child.kill();
            let _ = child.wait();
        }
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

fn end_all_on_signal() -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let groups = locked(&GROUPS);
            groups.iter().filter_map(Weak::upgrade).for_each(|group| group.end());
            std::process::exit(128 + signal);
        }
    });
    Ok(())
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
