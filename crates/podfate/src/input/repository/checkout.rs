//! Whether a URL means the repository that is being checked, and where that starts.

use std::path::{Path, PathBuf};

use super::files::{real, tidy, working_folder};

/// The repository around one named path.
pub(super) struct Checkout {
    /// The folders from which its paths may count, from the likeliest.
    tops: Vec<PathBuf>,
    /// Its names, from `--repo-url` and its git remotes.
    names: Vec<String>,
}

/// The folder from which a source's paths count.
pub(super) struct Top {
    pub folder: PathBuf,
    /// Whether only the presence of the path says so.
    pub is_presumed: bool,
}

impl Top {
    /// The real path of `path`, unless it leads out of the repository.
    pub fn join(&self, path: &str) -> Option<PathBuf> {
        Some(real(&self.folder.join(path.trim_start_matches('/')))).filter(|path| path.starts_with(&self.folder))
    }
}

impl Checkout {
    pub fn around(named: &Path, urls: &[String]) -> Checkout {
        let named = real(named);
        let folder = if named.is_dir() { named.as_path() } else { named.parent().unwrap_or(working_folder()) };
        let git = folder.ancestors().find(|above| above.join(".git").exists());
        let above = folder.ancestors().filter(|above| *above == folder || above.starts_with(working_folder()));
        let remotes = git.map(remotes).unwrap_or_default();
        Checkout {
            tops: git.into_iter().chain(above).map(Path::to_owned).collect(),
            names: urls.iter().chain(&remotes).filter_map(|url| name_of(url)).collect(),
        }
    }

    /// The top of the source at `url`, if that is this repository. `path` is one that the source should have.
    pub fn top(&self, url: &str, path: &str, is_bootstrap: bool) -> Option<Top> {
        let path = path.trim_start_matches('/');
        let holding = self.tops.iter().find(|top| top.join(path).exists());
        let name = name_of(url);
        if name.as_ref().is_some_and(|name| self.names.contains(name)) {
            return Some(Top { folder: holding.or(self.tops.first())?.clone(), is_presumed: false });
        }
        // Every repository has a top, so that path shows nothing.
        let is_telling = !tidy(Path::new(path)).as_os_str().is_empty();
        let is_likely = is_bootstrap || is_telling && (name.is_none() || self.names.is_empty());
        holding.filter(|_| is_likely).map(|folder| Top { folder: folder.clone(), is_presumed: true })
    }
}

fn remotes(top: &Path) -> Vec<String> {
    let git = top.join(".git");
    // In a linked worktree, `.git` is a file that names a folder two below the real one.
    let link = std::fs::read_to_string(&git).ok();
    let own = link.and_then(|link| Some(top.join(link.strip_prefix("gitdir:")?.trim()))).unwrap_or(git);
    let config = ["config", "../../config"].into_iter().find_map(|name| std::fs::read_to_string(own.join(name)).ok());
    let mut is_remote = false;
    let url = |line: &str| {
        let line = line.trim();
        is_remote = if line.starts_with('[') { line.starts_with("[remote ") } else { is_remote };
        let (key, url) = line.split_once('=')?;
        (is_remote && key.trim() == "url").then(|| url.trim().to_owned())
    };
    config.unwrap_or_default().lines().filter_map(url).collect()
}

/// `team/fleet`, whatever the protocol. The host is left out, since SSH aliases and mirrors give it other names.
fn name_of(url: &str) -> Option<String> {
    let path = match url.split_once("://") {
        Some(("file", _)) => return None,
        Some((_, rest)) => rest.split_once('/')?.1,
        None => url.split_once(':')?.1,
    };
    Some(path.trim_matches('/').trim_end_matches(".git").to_lowercase())
}
