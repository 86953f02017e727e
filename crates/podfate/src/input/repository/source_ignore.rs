//! The files that Flux leaves out of a source's artifact (`SourceIgnoreFilter` of source-controller, and fluxcd/pkg's
//! sourceignore).

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::files::{Glob, between};

/// What is left out of a source that has no rules of its own.
static DEFAULTS: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let patterns = "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml .gitlab-ci.yml \
                    appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml \
                    .sops.yaml .flux.yaml";
    rules_in(&patterns.replace(' ', "\n"))
});

/// One line, as in `.gitignore`.
struct Rule {
    glob: Glob,
    is_for_folders: bool,
    keeps: bool,
}

/// The rules of one source.
pub(super) struct SourceIgnore {
    top: PathBuf,
    /// The source's `spec.ignore`.
    written: String,
    own: Vec<Rule>,
    /// Those of each folder's `.sourceignore`, as far as they have been read.
    in_folders: Mutex<HashMap<PathBuf, Arc<Vec<Rule>>>>,
}

/// Only what tells one from another.
impl fmt::Debug for SourceIgnore {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (&self.top, &self.written).fmt(formatter)
    }
}

impl SourceIgnore {
    pub fn new(top: &Path, written: &str) -> Arc<SourceIgnore> {
        let (top, own) = (top.to_owned(), rules_in(written));
        Arc::new(SourceIgnore { top, written: written.into(), own, in_folders: Mutex::default() })
    }

    /// The last rule that matches `file` decides. Unlike git, Flux keeps a file of a folder that is left out.
    pub fn leaves_out(&self, file: &Path) -> bool {
        let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.top));
        let read: Vec<_> = folders.map(|folder| (folder, self.rules_of(folder))).collect();
        let has_rules = !self.own.is_empty() || read.iter().any(|(_, rules)| !rules.is_empty());
        let first = (self.top.as_path(), if has_rules { &self.own } else { &*DEFAULTS });
        let mut all = [first].into_iter().chain(read.iter().map(|(folder, rules)| (*folder, &**rules)));
        let decides = |(folder, rules): (&Path, &Vec<Rule>)| {
            let path = between(folder, file);
            rules.iter().rfind(|rule| rule.matches(&path)).map(|rule| !rule.keeps)
        };
        !read.is_empty() && all.find_map(decides).unwrap_or(false)
    }

    fn rules_of(&self, folder: &Path) -> Arc<Vec<Rule>> {
        let read = || Arc::new(rules_in(&std::fs::read_to_string(folder.join(".sourceignore")).unwrap_or_default()));
        let mut known = self.in_folders.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(known.entry(folder.to_owned()).or_insert_with(read))
    }
}

impl Rule {
    fn matches(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        !self.is_for_folders && self.glob.matches(path) || folders.any(|folder| self.glob.matches(folder))
    }
}

fn rules_in(text: &str) -> Vec<Rule> {
    let rule = |line: &str| {
        let pattern = line.strip_prefix('!').unwrap_or(line).trim_end_matches('/');
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        let glob = Glob::of_paths(&format!("{anywhere}{}", pattern.trim_start_matches('/')));
        Rule { glob, is_for_folders: line.ends_with('/'), keeps: line.starts_with('!') }
    };
    text.lines().map(str::trim_end).filter(|line| !line.is_empty() && !line.starts_with('#')).map(rule).collect()
}
