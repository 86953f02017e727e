//! The form of every generated file: sorted blocks whose lines each name the versions for which they hold.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use podfate_data::Version;

/// Lines gathered version by version.
#[derive(Default)]
pub struct Merged(BTreeMap<String, BTreeMap<String, BTreeSet<u8>>>);

impl Merged {
    /// Notes that `line` holds for `block` in `version`.
    pub fn add(&mut self, block: &str, line: String, version: Version) {
        self.0.entry(block.into()).or_default().entry(line).or_default().insert(version.0);
    }

    /// The file's text. The heading sorts before every block, so that readers can bisect the whole text.
    pub fn render(&self) -> String {
        let mut text = String::from("# Written by `cargo harness generate`; see CONTRIBUTING.md.\n");
        for (block, lines) in &self.0 {
            let _ = writeln!(text, "{block}");
            for (line, minors) in lines {
                let _ = writeln!(text, "\t{} {line}", ranges(minors));
            }
        }
        text
    }
}

/// `24-26,30-`. A range that reaches the newest version stays open, so that a new version changes few lines.
fn ranges(minors: &BTreeSet<u8>) -> String {
    let minors: Vec<u8> = minors.iter().copied().collect();
    let runs = minors.chunk_by(|a, b| a + 1 == *b).filter_map(|run| run.first().zip(run.last()));
    let texts = runs.map(|(first, last)| match *last == Version::NEWEST.0 {
        true => format!("{first}-"),
        false => format!("{first}-{last}"),
    });
    texts.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_lines_merge_into_ranges() {
        let mut merged = Merged::default();
        for minor in [24, 25, 30, Version::NEWEST.0] {
            merged.add("T", "a".into(), Version(minor));
        }
        assert!(merged.render().ends_with(&format!("\nT\n\t24-25,30-30,{}- a\n", Version::NEWEST.0)));
    }
}
