//! The three data files of `podfate-schema`, from every version's sources.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use podfate_data::Version;

use super::kinds::Catalog;
use super::merged::Merged;
use super::source::Source;
use super::{stock, types};

/// Writes the files into `out`.
pub fn write(sources: &Path, clones: &[PathBuf], out: &Path) -> Result<()> {
    let versions = (Version::OLDEST.0..=Version::NEWEST.0).map(Version);
    let sources = versions.map(|version| Source::read(sources, clones, version)).collect::<Result<Vec<_>>>()?;
    let catalog = Catalog::of(&sources);
    let [mut kind_table, mut type_table, mut stock_table] = <[Merged; 3]>::default();
    catalog.add_long_gone(&mut kind_table, sources.first().context("no version is modelled")?);
    for source in &sources {
        let roots = catalog.add(&mut kind_table, source);
        types::add(&mut type_table, source, roots)?;
        stock::add(&mut stock_table, &sources, source.version);
    }
    for (name, table) in [("kinds.txt", kind_table), ("types.txt", type_table), ("stock.txt", stock_table)] {
        let path = out.join(name);
        std::fs::write(&path, table.render()).with_context(|| path.display().to_string())?;
    }
    Ok(())
}
