//! The form of the generated files: sorted blocks, each a name and then indented lines that start with their versions.

use podfate_data::Version;

/// A set of minor versions, written `24-26,30-`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) struct Versions(u64);

impl Versions {
    fn parse(text: &str) -> Versions {
        let from = |minor: u32| u64::MAX.checked_shl(minor).unwrap_or(0);
        let ranges = text.split(',').filter_map(|range| range.split_once('-'));
        Versions(ranges.fold(0, |set, (first, last)| {
            set | first.parse().map_or(0, from) & !last.parse::<u8>().map_or(0, |last| from(u32::from(last) + 1))
        }))
    }

    pub fn contains(self, version: Version) -> bool {
        self.0.checked_shr(version.0.into()).is_some_and(|rest| rest & 1 == 1)
    }

    /// The modelled versions in the set, oldest first.
    pub fn iter(self) -> impl Iterator<Item = Version> + Clone {
        (Version::OLDEST.0..=Version::NEWEST.0).map(Version).filter(move |version| self.contains(*version))
    }
}

/// A name with its lines.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub name: &'static str,
    body: &'static str,
}

impl Block {
    pub fn lines(self) -> impl Iterator<Item = (Versions, &'static str)> {
        let lines = self.body.lines().filter_map(|line| line.trim_start().split_once(' '));
        lines.map(|(versions, rest)| (Versions::parse(versions), rest))
    }
}

/// A generated file.
#[derive(Clone, Copy)]
pub(crate) struct Table(pub &'static str);

impl Table {
    /// The block with this name.
    pub fn find(self, name: &str) -> Option<Block> {
        self.starting_at(name).next().filter(|block| block.name == name)
    }

    /// The blocks whose names are `name` or sort after it. The text is bisected, so no index is ever built.
    pub fn starting_at(self, name: &str) -> impl Iterator<Item = Block> + use<> {
        let (mut low, mut high) = (0, self.0.len());
        while low < high {
            let middle = low.midpoint(high);
            let start = self.next_start(middle);
            match self.0[start..].lines().next() {
                Some(found) if found < name => low = start,
                _ => high = middle,
            }
        }
        let mut start = self.next_start(low);
        std::iter::from_fn(move || {
            let end = self.next_start(start);
            let (name, body) = self.0[std::mem::replace(&mut start, end)..end].split_once('\n')?;
            Some(Block { name, body })
        })
    }

    /// Where the first block after `offset` starts. The file's first line is a heading and no block.
    fn next_start(self, offset: usize) -> usize {
        let rest = &self.0.as_bytes()[offset..];
        let mut starts = memchr::memchr_iter(b'\n', rest).map(|end| end + 1);
        offset + starts.find(|start| rest.get(*start) != Some(&b'\t')).unwrap_or(rest.len())
    }
}

/// Compares the first bytes inline: most names differ there, which saves a call to `memcmp`.
#[inline]
pub(crate) fn sorts_before(a: &str, b: &str) -> bool {
    let (first_a, first_b) = (a.as_bytes().first(), b.as_bytes().first());
    if first_a == first_b { a < b } else { first_a < first_b }
}

/// The value of the word `name=value` in a line.
pub(crate) fn option(line: &'static str, name: &str) -> Option<&'static str> {
    line.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_finds_every_block_and_no_other() {
        for text in
            [include_str!("../data/kinds.txt"), include_str!("../data/types.txt"), include_str!("../data/stock.txt")]
        {
            let names: Vec<_> = text.lines().skip(1).filter(|line| !line.starts_with('\t')).collect();
            assert_eq!(Table(text).starting_at("").map(|block| block.name).collect::<Vec<_>>(), names);
            for name in names {
                assert!(Table(text).find(name).is_some_and(|block| block.lines().count() > 0), "{name}");
                assert!(Table(text).find(&format!("{name}!")).is_none());
            }
        }
    }

    #[test]
    fn ranges_may_be_open() {
        let minors: Vec<_> = Versions::parse("24-25,30-30,36-").iter().map(|version| version.0).take(5).collect();
        assert_eq!(minors, [24, 25, 30, 36, 37]);
        assert!(!Versions::parse("24-").contains(Version(200)));
    }
}
