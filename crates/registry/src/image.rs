//! Image references, as far as the default `imagePullPolicy` depends on them (`ParseImageName`,
//! pkg/util/parsers/parsers.go).

/// `Always` for a well-formed reference that means the tag `latest`, and otherwise `IfNotPresent`.
pub fn default_pull_policy(reference: &str) -> &'static str {
    let (tagged, digest) = reference.split_once('@').map_or((reference, None), |(name, digest)| (name, Some(digest)));
    let (name, latest) = match tagged.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, tag == "latest"),
        _ => (tagged, digest.is_none()),
    };
    let bare_id = reference.len() == 64 && is_hex(reference);
    if latest && !bare_id && is_repository(name) && digest.is_none_or(is_digest) { "Always" } else { "IfNotPresent" }
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_digest(digest: &str) -> bool {
    let known = |(algorithm, hex): (&str, &str)| {
        matches!((algorithm, hex.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128)) && is_hex(hex)
    };
    digest.split_once(':').is_some_and(known)
}

fn is_repository(name: &str) -> bool {
    let (path, implied) = match name.split_once('/') {
        Some((host, path)) if (host.contains(['.', ':']) || !is_component(host)) && is_host(host) => (path, ""),
        Some(_) => (name, "docker.io/"),
        None => (name, "docker.io/library/"),
    };
    name.len() + implied.len() <= 255 && path.split('/').all(is_component)
}

fn is_host(host: &str) -> bool {
    let is_port = |port: &str| !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    let host = host.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(host, |(host, _)| host);
    if let Some(address) = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return !address.is_empty() && address.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b':');
    }
    host.split('.').all(|label| {
        let inner = label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        inner && !label.is_empty() && label.trim_matches('-') == label
    })
}

/// A path component: lower-case words, separated by one dot, one or two underscores, or any number of dashes.
fn is_component(component: &str) -> bool {
    let in_word = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_separator = |gap: &str| matches!(gap, "." | "_" | "__") || gap.bytes().all(|byte| byte == b'-');
    component.starts_with(in_word) && component.ends_with(in_word) && component.split(in_word).all(is_separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_well_formed_latest_is_always_pulled() {
        let digest = format!("@sha256:{}", "a".repeat(64));
        for image in ["a", "a:latest", "host:5000/a", "Host/a__b", "[::1]:80/a", &format!("a:latest{digest}")] {
            assert_eq!(default_pull_policy(image), "Always", "{image}");
        }
        for image in ["", "a:1", "A", "a b", "a..b", "a/", "a:latest@sha256:1", &format!("a{digest}"), &digest[8..]] {
            assert_eq!(default_pull_policy(image), "IfNotPresent", "{image}");
        }
    }
}
