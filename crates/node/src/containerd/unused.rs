//! Handlers that some file declares and containerd lacks.

use super::config::Loaded;
use super::layout::{Layout, STOCK_CONFIG};
use crate::root::{Root, join, parent};
use crate::{Unused, UnusedBecause};

const MAX_FILE: u64 = 1 << 20;
/// The most that is reported of one file.
const MAX_HANDLERS: usize = 20;

/// Looks where installers write: in the stock folder, beside the config, and in the distribution's templates.
pub(super) fn find(root: &Root, layout: &Layout, loaded: &Loaded) -> Vec<Unused> {
    let matching = |pattern: String| root.glob(&pattern).unwrap_or_default();
    let beside = |config: &str| ["*.toml", "*.d/*.toml"].map(|pattern| join(parent(config), pattern));
    let read = loaded.files.iter().map(|file| (file.clone(), UnusedBecause::Ignored));
    let sources = layout.sources().into_iter().flat_map(matching).map(|file| (file, UnusedBecause::NotRendered));
    let others = beside(STOCK_CONFIG).into_iter().chain(beside(&layout.config)).flat_map(matching);

    let mut found: Vec<Unused> = Vec::new();
    for (file, because) in read.chain(sources).chain(others.map(|file| (file, UnusedBecause::NotRead))) {
        let Ok(bytes) = root.bytes(&file, MAX_FILE) else { continue };
        let (mut handlers, mut first_line) = (Vec::new(), None);
        for (index, line) in String::from_utf8_lossy(&bytes).lines().enumerate() {
            let is_new = |name: &String| !loaded.handlers.contains(name) && !handlers.contains(name);
            if let Some(name) = declared(line).filter(|name| handlers.len() < MAX_HANDLERS && is_new(name)) {
                first_line.get_or_insert(index + 1);
                handlers.push(name);
            }
        }
        if let Some(line) = first_line.filter(|_| found.iter().all(|earlier| earlier.file != file)) {
            found.push(Unused { file, line, handlers, because });
        }
    }
    found
}

/// The handler that a line declares. Templates are no TOML, so this goes by the text.
fn declared(line: &str) -> Option<String> {
    let key = line.split(['#', '=']).next()?;
    let rest = key.split_once("runtimes.").or_else(|| key.split_once("runtimes\"."))?.1;
    let name = match rest.strip_prefix(['"', '\'']) {
        Some(quoted) => quoted.split(['"', '\'']).next()?,
        None => rest.split(['.', ']', ' ']).next()?,
    };
    (!name.is_empty() && !name.contains(['{', '$'])).then(|| name.into())
}
