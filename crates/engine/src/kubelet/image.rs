//! Image names. The API server takes any text; the kubelet parses it (`ParseNormalizedNamed`,
//! github.com/distribution/reference).

use std::sync::LazyLock;

use podfate_data::go::Quoted;
use podfate_data::{Pointer, pod};
use podfate_finding::{Finding, Id};
use regex::Regex;

use super::launch::Launch;

const MAX_PATH: usize = 255;
const MAX_TAG: usize = 128;
/// The hexadecimal digits of each digest.
const DIGESTS: [(&str, usize); 3] = [("sha256", 64), ("sha384", 96), ("sha512", 128)];

static REGISTRY: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let label = "[a-zA-Z0-9]+(?:-+[a-zA-Z0-9]+)*";
    Regex::new(&format!(r"^(?:{label}(?:\.{label})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?$")).ok()
});
static COMPONENT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new("^[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*$").ok());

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

fn flaw(image: &str) -> Option<&'static str> {
    let is_hex =
        |text: &str, length| text.len() == length && text.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'));
    let matches = |rule: &Option<Regex>, text| rule.as_ref().is_none_or(|rule| rule.is_match(text));
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_tag = |tag: &str| {
        tag.len() <= MAX_TAG && tag.starts_with(is_word) && tag.chars().all(|c| is_word(c) || ".-".contains(c))
    };
    let is_digest = |(name, hex)| DIGESTS.iter().any(|(known, length)| name == *known && is_hex(hex, *length));

    let (tagged, digest) = image.split_once('@').map_or((image, None), |(start, digest)| (start, Some(digest)));
    let split = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (name, tag) = split.map_or((tagged, None), |(name, tag)| (name, Some(tag)));
    // A first part that is no host name, such as `my_team`, belongs to the repository.
    let path = name.split_once('/').filter(|(first, _)| matches(&REGISTRY, first)).map_or(name, |(_, path)| path);
    if is_hex(image, 64) {
        Some("an image's ID is no name")
    } else if path.contains(|c: char| c.is_ascii_uppercase()) && !path.contains(['$', '{', '<']) {
        Some("repository name must be lowercase")
    } else if !path.split('/').all(|part| matches(&COMPONENT, part)) || !tag.is_none_or(is_tag) {
        Some("invalid reference format")
    } else if path.len() > MAX_PATH {
        Some("repository name must not be more than 255 characters")
    } else if !digest.is_none_or(|digest| digest.split_once(':').is_some_and(is_digest)) {
        Some("invalid checksum digest")
    } else {
        None
    }
}
