//! The string formats (`IsHostname`, `IsEmail` and their like, k8s.io/kube-openapi/pkg/validation/strfmt/default.go).
//! The API server ignores unknown ones (`supportedFormatsAtVersion`,
//! k8s.io/apiextensions-apiserver/pkg/apiserver/validation/formats.go).

use std::net::{IpAddr, Ipv6Addr};

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};
use podfate_cel::Val;
use podfate_data::{ServerVersion, Value};
use podfate_registry::names::Syntax;

use crate::node::Node;
use crate::report::Report;

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

type Test = fn(&str) -> bool;

/// By name, without dashes. podfate cannot check those that have no test.
const FORMATS: &[(&str, Option<Test>)] = &[
    ("bsonobjectid", Some(|text| text.len() == 24 && is_hex(text))),
    ("byte", Some(|text| !text.is_empty() && bytes(text).is_some())),
    ("cidr", Some(is_cidr)),
    ("creditcard", None),
    ("date", Some(|text| date(text).is_some())),
    ("datetime", Some(|text| date_time(text).is_some())),
    ("duration", Some(|text| duration(text).is_some())),
    ("email", Some(is_email)),
    ("hexcolor", Some(is_hex_colour)),
    ("hostname", Some(is_hostname)),
    ("ipv4", Some(|text| text.contains('.') && address(text).is_some())),
    ("ipv6", Some(|text| text.parse::<Ipv6Addr>().is_ok())),
    ("isbn", None),
    ("isbn10", None),
    ("isbn13", None),
    ("k8slongname", Some(|text| Syntax::DnsSubdomain.accepts(text))),
    ("k8sshortname", Some(|text| Syntax::DnsLabel.accepts(text))),
    ("mac", Some(is_mac)),
    ("password", Some(|_| true)),
    ("rgbcolor", None),
    ("ssn", None),
    ("uri", Some(is_uri)),
    ("uuid", Some(|text| is_uuid(text, None))),
    ("uuid3", Some(|text| is_uuid(text, Some(b'3')))),
    ("uuid4", Some(|text| is_uuid(text, Some(b'4')))),
    ("uuid5", Some(|text| is_uuid(text, Some(b'5')))),
];

/// The spellings of each unit of a duration, of which the last is a prefix, and its length in seconds.
const UNITS: [(&[&str], f64); 8] = [
    (&["ns", "nano"], 1e-9),
    (&["us", "µs", "micro"], 1e-6),
    (&["ms", "milli"], 1e-3),
    (&["s", "sec"], 1.0),
    (&["m", "min"], 60.0),
    (&["h", "hr", "hour"], 3600.0),
    (&["d", "day"], 86400.0),
    (&["w", "wk", "week"], 604800.0),
];

fn test_for(format: &str) -> Option<Option<Test>> {
    FORMATS.iter().find(|(name, _)| name.bytes().eq(format.bytes().filter(|byte| *byte != b'-'))).map(|(_, test)| *test)
}

/// The schema's format, if this version validates it.
pub fn enforced<'a>(schema: &'a Value, release: &ServerVersion) -> Option<&'a str> {
    schema["format"].as_str().filter(|format| match (schema["type"].str(), *format) {
        ("integer", "int32" | "int64") | ("number", "float" | "double") => release.since(36),
        (_, "k8s-long-name" | "k8s-short-name") if release.before(35) => false,
        ("string" | "", _) => test_for(format).is_some(),
        _ => false,
    })
}

pub fn check(node: &Node, text: &str, report: &mut Report) {
    let Some(format) = enforced(node.schema, report.release()) else { return };
    match test_for(format) {
        Some(Some(test)) if !test(text) => super::wrong_type(node, format, text, report),
        Some(None) => {
            report.cannot_check(node.path.pointer(), format_args!("podfate does not know the format {format}"))
        }
        _ => {}
    }
}

pub fn bytes(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text).ok()
}

pub fn date(text: &str) -> Option<Val> {
    Val::timestamp(&format!("{text}T00:00:00Z"))
}

pub fn date_time(text: &str) -> Option<Val> {
    Val::timestamp(&text.to_ascii_uppercase())
}

/// A duration in Go's syntax, or else the sum of the terms such as `3 days` in the text (`ParseDuration`,
/// k8s.io/kube-openapi/pkg/validation/strfmt/duration.go).
pub fn duration(text: &str) -> Option<Val> {
    Val::duration(text).or_else(|| {
        let counts = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        let first = text.find(|c: char| c.is_ascii_digit())?;
        let words = text[first..].split(|c: char| c.is_ascii_digit()).filter(|after| !after.is_empty());
        let terms = counts.zip(words).filter_map(|(count, after)| {
            let word = after.trim_start().split(|c: char| !c.is_alphabetic()).next()?.to_lowercase();
            let names_it =
                |names: &[&str]| names.contains(&&*word) || names.last().is_some_and(|name| word.starts_with(name));
            Some(count.parse::<f64>().ok()? * UNITS.iter().find(|(names, _)| names_it(names))?.1)
        });
        terms.reduce(|sum, term| sum + term).map(|seconds| Val::Duration((seconds * 1e9).round() as i64))
    })
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_hex_colour(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    matches!(digits.len(), 3 | 6) && is_hex(digits)
}

/// The parts of an IPv4 address may have leading zeros.
fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| {
        let parts: Option<Vec<u8>> = text.split('.').map(number).collect();
        <[u8; 4]>::try_from(parts?).ok().map(IpAddr::from)
    })
}

fn number(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

fn is_cidr(text: &str) -> bool {
    let parts = text.split_once('/').and_then(|(start, bits)| address(start).zip(number(bits)));
    parts.is_some_and(|(start, bits)| bits <= if start.is_ipv4() { 32 } else { 128 })
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let groups = text.split(separator);
        matches!(groups.clone().count() * width, 12 | 16 | 40)
            && groups.into_iter().all(|group| group.len() == width && is_hex(group))
    })
}

fn is_uuid(text: &str, version: Option<u8>) -> bool {
    let mut digits = Vec::new();
    for piece in text.split('-') {
        if piece.is_empty() || !is_hex(piece) || ![0, 8, 12, 16, 20].contains(&digits.len()) {
            return false;
        }
        digits.extend(piece.bytes());
    }
    let has_variant = || version == Some(b'3') || digits.get(16).is_some_and(|digit| b"89abAB".contains(digit));
    digits.len() == 32 && version.is_none_or(|version| digits.get(12) == Some(&version) && has_variant())
}

/// A name without a dot may have a dash only as its second character.
fn is_hostname(text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "$+<=>^`|~".contains(c);
    let is_label = |label: &str| {
        let ends_are_plain = label.starts_with(is_plain) && label.ends_with(is_plain);
        label.len() <= 63 && ends_are_plain && label.chars().all(|c| is_plain(c) || c == '-')
    };
    match text.rsplit_once('.') {
        Some((labels, top)) => {
            let top_is_a_word = (2..=63).contains(&top.len()) && top.chars().all(char::is_alphabetic);
            text.len() <= 255 && top_is_a_word && labels.split('.').all(is_label)
        }
        None => {
            (1..=63).contains(&text.len()) && text.chars().enumerate().all(|(n, c)| is_plain(c) || (n, c) == (1, '-'))
        }
    }
}

fn is_email(text: &str) -> bool {
    let text = text.trim();
    let mailbox = text.strip_suffix('>').and_then(|named| named.rsplit_once('<')).map_or(text, |(_, mailbox)| mailbox);
    let is_atom = |atom: &str| !atom.is_empty() && !atom.contains(|c: char| c <= ' ' || "()<>[]:;@\\,\"".contains(c));
    mailbox.rsplit_once('@').is_some_and(|(local, domain)| {
        let is_quoted = local.len() > 2 && local.starts_with('"') && local.ends_with('"');
        (is_quoted || local.split('.').all(is_atom)) && domain.split('.').all(is_atom)
    })
}

/// An absolute path, or anything with a scheme.
fn is_uri(text: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let before_query = text.split('?').next().unwrap_or_default();
    let rest = match before_query.split_once(':').filter(|(scheme, _)| is_scheme(scheme)) {
        _ if text.contains(|c: char| c.is_ascii_control()) => return false,
        Some((_, rest)) if !rest.starts_with('/') => return true,
        Some((_, rest)) => rest,
        None => before_query,
    };
    let authority = rest.strip_prefix("//").and_then(|rest| rest.split('/').next()).unwrap_or_default();
    let port = authority.rsplit(['@', ']']).next().and_then(|host| host.rsplit_once(':')).map_or("", |(_, port)| port);
    let escapes_are_whole = rest.split('%').skip(1).all(|after| after.get(..2).is_some_and(is_hex));
    let host_is_sound = !authority.contains(' ') && port.bytes().all(|byte| byte.is_ascii_digit());
    text == "*" || rest.starts_with('/') && escapes_are_whole && host_is_sound
}
