//! Guesses at what a misspelt name was meant to be.

/// No name in the API is longer, and comparing costs the product of the lengths.
const LONGEST_NAME: usize = 64;

/// The candidate nearest to `written`, if that is near enough to be a typo. Case, `-` and `_` are ignored.
pub fn nearest<'a>(written: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > LONGEST_NAME {
        return None;
    }
    let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    let written = plain(written);
    let allowed = (written.len() / 4).min(3);
    let distances = candidates.map(|candidate| (strsim::osa_distance(&written, &plain(candidate)), candidate));
    distances.min().filter(|(distance, _)| *distance <= allowed).map(|(_, candidate)| candidate)
}
