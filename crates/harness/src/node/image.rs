//! The guest's kernel and disk, built from packages on first use.

use std::fmt;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use podfate_data::Version;

use crate::install;
use crate::suite::Suite;

const SCRIPTS: [(&str, &str); 2] = [("build.sh", include_str!("build.sh")), ("init.sh", include_str!("init.sh"))];

/// A kernel and a container runtime. Their answers differ.
#[derive(Clone, Copy, PartialEq, Eq, Debug, ValueEnum)]
pub enum Stack {
    /// Debian 12: Linux 6.1, containerd 1.6, runc 1.1
    Old,
    /// Debian 13's Linux 6.12, with containerd 2 and runc from Debian testing
    New,
}

impl fmt::Display for Stack {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if *self == Stack::Old { "old" } else { "new" })
    }
}

impl Stack {
    /// Those that a suite lists, or else both.
    pub fn of(suite: &Suite) -> Result<Vec<Stack>> {
        let parse = |name| Stack::from_str(name, false).map_err(|_| anyhow!("{}: unknown stack {name}", suite.name));
        let listed = suite.setting("stacks").strs().map(parse).collect::<Result<Vec<_>>>()?;
        Ok(if listed.is_empty() { Stack::value_variants().to_vec() } else { listed })
    }

    /// The folder that holds `vmlinuz`, `initrd`, `disk.img` and `busybox`.
    pub(super) fn image(self, version: Version) -> Result<PathBuf> {
        let (kubelet, root) = (install::kubernetes(version)?.join("kubelet"), install::root()?);
        let mut recipe = DefaultHasher::new();
        SCRIPTS.hash(&mut recipe);
        let folder = root.join(format!("node-{version}-{self}-{:016x}", recipe.finish()));
        let lock = File::create(root.join(format!("node-{self}.lock")))?;
        lock.lock()?;
        if !folder.exists() {
            eprintln!("building a guest in {}", folder.display());
            let draft = tempfile::tempdir_in(&root)?;
            SCRIPTS.iter().try_for_each(|(name, text)| fs::write(draft.path().join(name), text))?;
            let releases = if self == Stack::Old { ["bookworm", "bookworm"] } else { ["trixie", "testing"] };
            let mut build = Command::new("bash");
            build.arg("build.sh").args(releases).arg(kubelet).current_dir(&draft).stdout(io::stderr());
            let status = build.status().context("cannot run bash")?;
            ensure!(status.success(), "cannot build the guest; that needs apt, debian-archive-keyring, xz and mke2fs");
            fs::rename(draft.keep(), &folder)?;
        }
        Ok(folder)
    }
}
