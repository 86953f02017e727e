//! The paths by which a CI system knows the files of the repository in the working folder.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use walkdir::{DirEntry, WalkDir};

use crate::input::Source;

const DEEPEST_CHART: usize = 8;
/// The search for charts stops after so many files, in case the working folder is no repository but a whole disk.
const MOST_FILES: usize = 200_000;

/// The name and the folder of each chart, from the least deep.
static CHARTS: LazyLock<Vec<(String, PathBuf)>> = LazyLock::new(|| {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "node_modules"
    };
    let entries = WalkDir::new(".").max_depth(DEEPEST_CHART).sort_by_file_name().into_iter().filter_entry(is_searched);
    let is_chart = |entry: &DirEntry| entry.file_name() == "Chart.yaml" && entry.file_type().is_file();
    let named = |entry: DirEntry| {
        let documents = podfate_yaml::read(&Source::read(entry.path()).ok()?.text).ok()?;
        Some((documents.first()?.value["name"].str().to_owned(), entry.path().parent()?.to_owned()))
    };
    let mut charts: Vec<_> = entries.take(MOST_FILES).flatten().filter(is_chart).filter_map(named).collect();
    charts.sort_by_key(|(_, folder)| folder.components().count());
    charts
});

/// `path` from the working folder, if it lies there.
pub(super) fn relative(path: &Path) -> String {
    let within = std::env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok());
    let path = within.unwrap_or(path);
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}

/// The file that Helm means by `# Source: NAME/templates/a.yaml`. `NAME` is the chart's name, and not its folder.
///
/// A dependency's template is `NAME/charts/OTHER/templates/a.yaml`. If the repository lacks it, the `Chart.yaml` that
/// asks for it stands in.
pub(super) fn template(source: &str) -> String {
    let in_chart = |source: &str| {
        let (name, rest) = source.split_once('/')?;
        let folders = CHARTS.iter().filter(|(own, _)| own == name);
        folders.map(|(_, folder)| folder.join(rest)).find(|file| file.is_file())
    };
    let in_dependency = || in_chart(source.rsplit_once("/charts/")?.1);
    let asking = || in_chart(&format!("{}/Chart.yaml", source.split_once("/charts/")?.0));
    in_chart(source).or_else(in_dependency).or_else(asking).map_or_else(|| source.into(), |file| relative(&file))
}
