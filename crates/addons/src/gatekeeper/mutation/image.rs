//! The three parts of an image that AssignImage sets (`mutateImage`, pkg/mutation/mutators/assignimage/imageparser.go).

use podfate_data::Value;

/// The domain, the path, and the tag or digest with its leading sign.
fn split(image: &str) -> [&str; 3] {
    let is_domain = |(first, _): &(&str, &str)| first.contains(['.', ':']) || *first == "localhost";
    let (domain, rest) = image.split_once('/').filter(is_domain).unwrap_or(("", image));
    let (path, tag) = rest.split_at(rest.find([':', '@']).unwrap_or(rest.len()));
    [domain, path, tag]
}

const FIELDS: [&str; 3] = ["assignDomain", "assignPath", "assignTag"];

pub(super) fn assign(image: &str, parameters: &Value) -> String {
    let mut parts = split(image);
    for (part, field) in parts.iter_mut().zip(FIELDS).filter(|(_, field)| !parameters[*field].is_empty()) {
        *part = parameters[field].str();
    }
    let [domain, path, tag] = parts;
    format!("{domain}{}{path}{tag}", if domain.is_empty() { "" } else { "/" })
}

/// The invalid parameter, and why. Each must parse as the part of an image that it sets.
pub(super) fn fault(parameters: &Value) -> Option<(&'static str, &'static str)> {
    let [domain, path, tag] = FIELDS.map(|field| parameters[field].str());
    let is_made_of = |text: &str, signs: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c));
    let is_tag = match tag.split_at_checked(1) {
        Some((":", name)) => !name.is_empty() && is_made_of(name, "_.-"),
        Some(("@", digest)) => digest.split_once(':').is_some_and(|(_, hash)| hash.len() >= 32 && is_made_of(hash, "")),
        _ => tag.is_empty(),
    };
    if [domain, path, tag] == [""; 3] {
        Some(("assignTag", "set at least one of assignDomain, assignPath and assignTag"))
    } else if !domain.is_empty() && (!is_made_of(domain, "_.-:") || split(&format!("{domain}/a"))[0] != domain) {
        Some(("assignDomain", "assignDomain must be a host name with a dot, or localhost"))
    } else if !is_made_of(path, "_.-/")
        || path != path.to_lowercase()
        || domain.is_empty() && !split(path)[0].is_empty()
    {
        Some(("assignPath", "assignPath must be a repository's path in lower case, without domain or tag"))
    } else {
        (!is_tag)
            .then_some(("assignTag", "assignTag must be a tag that starts with `:` or a digest that starts with `@`"))
    }
}
