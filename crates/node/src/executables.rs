//! Whether the programs that a runtime's handlers name are on the node.

use std::collections::BTreeMap;

use crate::root::{Root, join};
use crate::{Problem, Severity};

/// systemd's `PATH` for services.
const USUAL: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// The folders in which a runtime looks for programs.
pub(crate) struct SearchPath<'a> {
    root: &'a Root,
    folders: Vec<String>,
}

impl<'a> SearchPath<'a> {
    /// `None` unless one of `landmarks` is found. The root is then a copy of some configs, or the runtime has a `PATH`
    /// that is not known, and a program's absence proves nothing.
    pub(crate) fn new(root: &'a Root, of_process: Option<&str>, more: &[&str], landmarks: &[&str]) -> Option<Self> {
        let folders = of_process.unwrap_or(USUAL).split(':').chain(more.iter().copied()).map(String::from).collect();
        Some(SearchPath { root, folders }).filter(|path| landmarks.iter().any(|program| path.has(program)))
    }

    pub(crate) fn has(&self, program: &str) -> bool {
        self.folders.iter().any(|folder| self.root.exists(&join(folder, program)))
    }
}

/// `missing` holds programs by handler.
pub(crate) fn report(root: &Root, missing: &BTreeMap<String, String>, default: Option<&str>, config: &str) {
    for (handler, program) in missing {
        let (severity, which) = match default == Some(handler) {
            true => (Severity::Error, "default handler"),
            false => (Severity::Warning, "handler"),
        };
        let problem = Problem::new(severity, format!("the {which} {handler} runs {program}, which is not on the node"));
        root.report(problem.at(config, None).help("No pod starts under it. Install the program, or correct its path."));
    }
}
