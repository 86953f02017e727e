//! The page of each finding. `pages.md` is the source of `podfate explain ID`, of `docs/findings.md`, and of the likely
//! causes that come with an explanation.
//!
//! A section there has paragraphs, then a list of causes with the most frequent first, then a `Next:` line.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::LazyLock;

use podfate_finding::Id;

use crate::pattern::flat;

const SOURCE: &str = include_str!("../pages.md");

static SECTIONS: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| SOURCE.split("\n## ").filter_map(|section| section.split_once('\n')).collect());

/// What there is to know about a finding, beyond its id's summary.
#[derive(Default)]
pub struct Page {
    /// Paragraphs of Markdown; may be empty.
    pub about: &'static str,
    /// Each with its remedy, the most frequent first.
    pub causes: Vec<String>,
    /// The command to run next.
    pub next: Option<&'static str>,
}

/// The page of a finding.
pub fn page(id: Id) -> Page {
    let section = SECTIONS.get(id.name()).copied().unwrap_or_default();
    let (body, next) = section.split_once("\nNext: ").map_or((section, None), |(body, next)| (body, Some(next)));
    let mut parts = body.split("\n- ");
    Page {
        about: parts.next().unwrap_or_default().trim(),
        causes: parts.map(flat).collect(),
        next: next.map(|command| command.trim().trim_matches('`')),
    }
}

/// The page of a finding as Markdown, under a heading of the second level.
pub fn markdown(id: Id) -> String {
    let Page { about, causes, next } = page(id);
    let mut text = format!("## {id}\n\n{}\n", id.summary());
    if !about.is_empty() {
        _ = writeln!(text, "\n{about}");
    }
    if !causes.is_empty() {
        text.push_str(if causes.len() > 1 { "\nLikely causes:\n\n" } else { "\nLikely cause:\n\n" });
        causes.iter().zip(1..).for_each(|(cause, rank)| _ = writeln!(text, "{rank}. {cause}"));
    }
    next.into_iter().for_each(|command| _ = writeln!(text, "\nNext: `{command}`"));
    text
}

/// Every page, as `docs/findings.md` has them.
pub fn all() -> String {
    let mut text = String::from(
        "# Findings\n\n<!-- Written by `podfate explain --all` from crates/explain/pages.md. -->\n\n\
         Every finding has one of these ids, and `podfate explain ID` prints its page. Causes are ranked by a model's\n\
         reading of a small sample of public bug reports.\n",
    );
    let mut ids = Id::ALL.to_vec();
    ids.sort_by_key(|id| id.name());
    ids.into_iter().for_each(|id| _ = write!(text, "\n{}", markdown(id)));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_id_has_a_page_and_every_page_an_id() {
        let is_blank = |id: &&Id| page(**id).about.is_empty() && page(**id).causes.is_empty();
        let blank: Vec<_> = Id::ALL.iter().filter(is_blank).map(|id| id.name()).collect();
        assert!(blank.is_empty(), "add a section to crates/explain/pages.md for each of {blank:?}");
        for heading in SOURCE.lines().filter_map(|line| line.strip_prefix("## ")) {
            heading.parse::<Id>().unwrap();
        }
    }

    #[test]
    fn the_manual_is_current() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/findings.md"));
        assert!(
            manual.is_ok_and(|manual| manual == all()),
            "run: cargo run -p podfate -- explain --all > docs/findings.md"
        );
    }
}
