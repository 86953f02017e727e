//! Image names. The API server takes any text; the kubelet parses it (`ParseNormalizedNamed`,
//! github.com/distribution/reference).

use podfate_data::go::Quoted;
use podfate_data::{Pointer, pod};
use podfate_finding::{Finding, Id};

use super::launch::Launch;

const MAX_PATH: usize = 255;
const MAX_TAG: usize = 128;
/// The hexadecimal digits of each digest.
const DIGESTS: [(&str, usize); 3] = [("sha256", 64), ("sha384", 96), ("sha512", 128)];

pub(super) fn check(launch: &mut Launch) {
    for container in pod::containers(launch.spec()) {
        parse(launch, container.fields["image"].str(), || container.pointer().key("image"));
        if container.fields["imagePullPolicy"] == "Never" {
            let message = format!("not checked that the node has the image {}", container.fields["image"].str());
            let note = Finding::note(Id::NotChecked, message);
            launch.findings.push(note.at(container.pointer().key("imagePullPolicy"), ""));
        }
    }
}

pub(super) fn parse(launch: &mut Launch, image: &str, path: impl FnOnce() -> Pointer) {
    if let Some(flaw) = flaw(image) {
        let help = match image.contains(['$', '{', '<']) {
            true => "Fill in the placeholder: nothing in the cluster expands it.",
            false => "Write it as registry/repository:tag, or with @sha256: and all 64 digits.",
        };
        launch.refuse(
            Id::ImageNameInvalid,
            &format!("couldn't parse image name {}: {flaw}", Quoted(image)),
            path(),
            help,
        );
    }
}

/// A host name or an IPv6 address in brackets, with or without a port.
fn is_registry(text: &str) -> bool {
    let text = text.as_bytes();
    let digits = text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let host = text[..text.len() - digits].strip_suffix(b":").filter(|_| digits > 0).unwrap_or(text);
    let is_label = |label: &[u8]| joins(label, u8::is_ascii_alphanumeric, |_| false);
    match host {
        [b'[', address @ .., b']'] => {
            !address.is_empty() && address.iter().all(|c| c.is_ascii_hexdigit() || *c == b':')
        }
        _ => host.split(|byte| *byte == b'.').all(is_label),
    }
}

fn is_component(text: &str) -> bool {
    joins(text.as_bytes(), |c| matches!(c, b'a'..=b'z' | b'0'..=b'9'), |between| matches!(between, b"." | b"_" | b"__"))
}

/// Whether `text` is words, with dashes or one other separator between each two.
fn joins(text: &[u8], is_of_word: impl Fn(&u8) -> bool, is_separator: impl Fn(&[u8]) -> bool) -> bool {
    text.first().is_some_and(&is_of_word)
        && text.last().is_some_and(&is_of_word)
        && text.split(is_of_word).all(|between| between.iter().all(|byte| *byte == b'-') || is_separator(between))
}

fn flaw(image: &str) -> Option<&'static str> {
    let is_hex =
        |text: &str, length| text.len() == length && text.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'));
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_tag = |tag: &str| {
        tag.len() <= MAX_TAG && tag.starts_with(is_word) && tag.chars().all(|c| is_word(c) || matches!(c, '.' | '-'))
    };
    let is_digest = |(name, hex)| DIGESTS.iter().any(|(known, length)| name == *known && is_hex(hex, *length));

    let (tagged, digest) = image.split_once('@').map_or((image, None), |(start, digest)| (start, Some(digest)));
    let split = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (name, tag) = split.map_or((tagged, None), |(name, tag)| (name, Some(tag)));
    // A first part that is no host name, such as `my_team`, belongs to the repository.
    let path = name.split_once('/').filter(|(first, _)| is_registry(first)).map_or(name, |(_, path)| path);
    if is_hex(image, 64) {
        Some("an image's ID is no name")
    } else if path.contains(|c: char| c.is_ascii_uppercase()) && !path.contains(['$', '{', '<']) {
        Some("repository name must be lowercase")
    } else if !path.split('/').all(is_component) || !tag.is_none_or(is_tag) {
        Some("invalid reference format")
    } else if path.len() > MAX_PATH {
        Some("repository name must not be more than 255 characters")
    } else if !digest.is_none_or(|digest| digest.split_once(':').is_some_and(is_digest)) {
        Some("invalid checksum digest")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    #[test]
    fn registries_and_components_follow_their_grammar() {
        let label = "[a-zA-Z0-9]+(?:-+[a-zA-Z0-9]+)*";
        let registry = Regex::new(&format!(r"^(?:{label}(?:\.{label})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?$")).unwrap();
        let component = Regex::new("^[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*$").unwrap();
        let mut texts = vec![String::new()];
        for _ in 0..=5 {
            for text in &texts {
                assert_eq!(is_registry(text), registry.is_match(text), "{text}");
                assert_eq!(is_component(text), component.is_match(text), "{text}");
            }
            texts = texts.iter().flat_map(|text| "aZ1.-_:[]".chars().map(move |c| format!("{text}{c}"))).collect();
        }
    }
}
