//! Image names as Kyverno splits them (`GetImageInfo`, github.com/kyverno/kyverno/pkg/utils/image).

use std::fmt;

/// The parts of an image's name. It displays as `image_normalize()` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image<'a> {
    /// The host, or `docker.io`.
    pub registry: &'a str,
    /// The repository, with no `library/` added.
    pub path: &'a str,
    /// The tag: `latest` if the name has neither a tag nor a digest, and empty if it has only a digest.
    pub tag: &'a str,
    /// The digest with its algorithm, or empty.
    pub digest: &'a str,
}

impl<'a> Image<'a> {
    /// Splits `text`, unless it is no image's name.
    pub fn parse(text: &'a str) -> Option<Image<'a>> {
        let (tagged, digest) = text.split_once('@').map_or((text, None), |(start, digest)| (start, Some(digest)));
        let split = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
        let (name, tag) = split.map_or((tagged, None), |(name, tag)| (name, Some(tag)));
        let is_host =
            |first: &str| first == "localhost" || first.contains(|c: char| ".:".contains(c) || c.is_uppercase());
        let (registry, path) = name.split_once('/').filter(|(first, _)| is_host(first)).unwrap_or(("docker.io", name));
        let is_valid = is_made_of(registry, |c| c.is_ascii_alphanumeric() || "-.:[]_".contains(c))
            && path.split('/').all(is_component)
            && tag.is_none_or(is_tag)
            && digest.is_none_or(is_digest);
        let tag = tag.unwrap_or(if digest.is_some() { "" } else { "latest" });
        is_valid.then_some(Image { registry, path, tag, digest: digest.unwrap_or_default() })
    }
}

impl fmt::Display for Image<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Image { registry, path, tag, digest } = self;
        match digest.is_empty() {
            true => write!(formatter, "{registry}/{path}:{tag}"),
            false => write!(formatter, "{registry}/{path}@{digest}"),
        }
    }
}

fn is_made_of(text: &str, allowed: impl Fn(char) -> bool) -> bool {
    !text.is_empty() && text.chars().all(allowed)
}

fn is_component(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator = |run: &str| matches!(run, "." | "_" | "__") || run.chars().all(|c| c == '-');
    text.starts_with(is_plain) && text.ends_with(is_plain) && text.split(is_plain).all(is_separator)
}

fn is_tag(text: &str) -> bool {
    text.len() <= 128
        && !text.starts_with(['.', '-'])
        && is_made_of(text, |c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

fn is_digest(text: &str) -> bool {
    text.split_once(':').is_some_and(|(algorithm, hex)| {
        matches!((algorithm, hex.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128))
            && is_made_of(hex, |c| matches!(c, '0'..='9' | 'a'..='f'))
    })
}
