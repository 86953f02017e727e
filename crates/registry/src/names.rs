//! The syntaxes of names, with the API server's error messages (`IsDNS1123Label`, `IsQualifiedName` and their like,
//! k8s.io/apimachinery/pkg/util/validation/validation.go).

use podfate_data::ServerVersion;

/// A syntax that a string must have.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Syntax {
    /// An RFC 1123 label: a container's or namespace's name.
    DnsLabel,
    /// An RFC 1035 label, which starts with a letter: a Service's name.
    Dns1035Label,
    /// An RFC 1123 subdomain: most objects' names.
    DnsSubdomain,
    /// A subdomain whose labels may start with an underscore: a DNS search domain.
    SearchDomain,
    /// A name with an optional domain: a label's key.
    QualifiedName,
    /// A label's value.
    LabelValue,
    /// Anything that can be a segment of a URL: a Role's name.
    PathSegment,
    /// A key of a ConfigMap or Secret.
    ConfigKey,
    /// An environment variable's name, by the strict rule.
    EnvName,
    /// An environment variable's name, by the relaxed rule.
    RelaxedEnvName,
    /// An IANA service name.
    PortName,
    /// An HTTP header's name.
    HeaderName,
}

const LABEL: &str = "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and must \
    start and end with an alphanumeric character (e.g. 'my-name',  or '123-abc', regex used for validation is \
    '[a-z0-9]([-a-z0-9]*[a-z0-9])?')";
const LABEL_1035: &str = "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an \
    alphabetic character, and end with an alphanumeric character (e.g. 'my-name',  or 'abc-123', regex used for \
    validation is '[a-z]([-a-z0-9]*[a-z0-9])?')";
const SUBDOMAIN: &str = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or \
    '.', and must start and end with an alphanumeric character (e.g. 'example.com', regex used for validation is \
    '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')";
const SEARCH_DOMAIN: &str = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '_', \
    '-' or '.', and must start and end with an alphanumeric character (e.g. 'example.com', regex used for validation is";
const NAME_PART: &str = "must consist of alphanumeric characters, '-', '_' or '.', and must start and end with an \
    alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex used for validation is \
    '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')";
const LABEL_VALUE: &str = "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or \
    '.', and must start and end with an alphanumeric character (e.g. 'MyValue',  or 'my_value',  or '12345', regex \
    used for validation is '(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?')";
const CONFIG_KEY: &str = "a valid config key must consist of alphanumeric characters, '-', '_' or '.' (e.g. \
    'key.name',  or 'KEY_NAME',  or 'key-name', regex used for validation is '[-._a-zA-Z0-9]+')";
const ENV_NAME: &str = "a valid environment variable name must consist of alphabetic characters, digits, '_', '-', or \
    '.', and must not start with a digit (e.g. 'my.env-name',  or 'MY_ENV.NAME',  or 'MyEnvName1', regex used for \
    validation is '[-._a-zA-Z][-._a-zA-Z0-9]*')";
const RELAXED_ENV_NAME: &str =
    "a valid environment variable name must consist only of printable ASCII characters other than '='";
const HEADER_NAME: &str = "a valid HTTP header must consist of alphanumeric characters or '-' (e.g. 'X-Header-Name', \
    regex used for validation is '[-A-Za-z0-9]+')";

pub(crate) fn is_lower(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.')
}

/// Whether `text` is not empty, has `edge` bytes at both ends, and `inner` bytes throughout.
pub(crate) fn shaped(text: &str, edge: impl Fn(u8) -> bool, inner: impl Fn(u8) -> bool) -> bool {
    let bytes = text.as_bytes();
    bytes.first().zip(bytes.last()).is_some_and(|(first, last)| edge(*first) && edge(*last)) && text.bytes().all(inner)
}

fn is_label(text: &str) -> bool {
    shaped(text, is_lower, |byte| is_lower(byte) || byte == b'-')
}

/// Labels joined by dots: a dot has a letter or digit on both sides.
fn is_subdomain(text: &str) -> bool {
    let mut before = b'.';
    let may_follow = |byte: u8| match std::mem::replace(&mut before, byte) {
        _ if is_lower(byte) => true,
        b'.' => false,
        b'-' => byte == b'-',
        _ => matches!(byte, b'-' | b'.'),
    };
    text.bytes().all(may_follow) && is_lower(before)
}

fn is_name_part(text: &str) -> bool {
    shaped(text, |byte| byte.is_ascii_alphanumeric(), is_word)
}

/// Collects the error messages for one string.
struct Faults<'a> {
    text: &'a str,
    found: Vec<String>,
}

impl Faults<'_> {
    fn unless(&mut self, fine: bool, message: impl std::fmt::Display) -> &mut Self {
        if !fine {
            self.found.push(message.to_string());
        }
        self
    }

    fn longest(&mut self, most: usize) -> &mut Self {
        self.unless(self.text.len() <= most, format_args!("must be no more than {most} characters"))
    }

    fn no_parent_folder(&mut self) -> &mut Self {
        match self.text {
            "." | ".." => self.unless(false, format_args!("must not be '{}'", { self.text })),
            text => self.unless(!text.starts_with(".."), "must not start with '..'"),
        }
    }

    fn qualified_name(&mut self, release: &ServerVersion) -> &mut Self {
        let (prefix, name) = self.text.split_once('/').map_or((None, self.text), |(prefix, name)| (Some(prefix), name));
        if name.contains('/') {
            let subject = if release.since(35) { "a valid label key" } else { "a qualified name" };
            let prefix = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')";
            return self.unless(false, format_args!("{subject} {NAME_PART} {prefix}"));
        }
        let unit = label_unit(release);
        if let Some(prefix) = prefix {
            self.unless(!prefix.is_empty(), "prefix part must be non-empty")
                .unless(prefix.len() <= 253, format_args!("prefix part must be no more than 253 {unit}"))
                .unless(prefix.is_empty() || is_subdomain(prefix), format_args!("prefix part {SUBDOMAIN}"));
        }
        self.unless(!name.is_empty(), "name part must be non-empty")
            .unless(name.len() <= 63, format_args!("name part must be no more than 63 {unit}"))
            .unless(is_name_part(name), format_args!("name part {NAME_PART}"))
    }

    fn port_name(&mut self, release: &ServerVersion) -> &mut Self {
        let letter = if release.since(25) { "letter (a-z)" } else { "letter or number (a-z, 0-9)" };
        let text = self.text;
        let inner = |byte| is_lower(byte) || byte == b'-';
        self.longest(15)
            .unless(
                shaped(text, inner, inner),
                "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)",
            )
            .unless(
                text.bytes().any(|byte| byte.is_ascii_lowercase()),
                format_args!("must contain at least one {letter}"),
            )
            .unless(!text.contains("--"), "must not contain consecutive hyphens")
            .unless(!text.starts_with('-') && !text.ends_with('-'), "must not begin or end with a hyphen")
    }
}

fn label_unit(release: &ServerVersion) -> &'static str {
    if release.since(35) { "bytes" } else { "characters" }
}

impl Syntax {
    /// The API server's error messages for `text`; none if it is well formed.
    #[inline]
    pub fn faults(self, text: &str, release: &ServerVersion) -> Vec<String> {
        if self.plainly_accepts(text) { Vec::new() } else { self.each_fault(text, release) }
    }

    /// Spares the commonest names the making of messages. It may miss a name that is well formed.
    fn plainly_accepts(self, text: &str) -> bool {
        text.len() <= 63
            && match self {
                Syntax::DnsLabel => is_label(text),
                Syntax::DnsSubdomain => is_subdomain(text),
                Syntax::LabelValue => is_name_part(text),
                Syntax::QualifiedName => match text.bytes().position(|byte| byte == b'/') {
                    Some(slash) => is_subdomain(&text[..slash]) && is_name_part(&text[slash + 1..]),
                    None => is_name_part(text),
                },
                _ => false,
            }
    }

    fn each_fault(self, text: &str, release: &ServerVersion) -> Vec<String> {
        let mut faults = Faults { text, found: Vec::new() };
        match self {
            Syntax::DnsLabel if release.since(27) && text.contains('.') && is_subdomain(text) => {
                faults.longest(63).unless(false, "must not contain dots")
            }
            Syntax::DnsLabel => faults.longest(63).unless(is_label(text), LABEL),
            Syntax::Dns1035Label => {
                faults.longest(63).unless(is_label(text) && text.starts_with(char::is_alphabetic), LABEL_1035)
            }
            Syntax::DnsSubdomain => faults.longest(253).unless(is_subdomain(text), SUBDOMAIN),
            Syntax::SearchDomain => {
                let inner = |byte| is_lower(byte) || matches!(byte, b'-' | b'_');
                let fits = |label: &str| shaped(label.strip_prefix('_').unwrap_or(label), is_lower, inner);
                let label = if release.since(34) {
                    "_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?"
                } else {
                    "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
                };
                faults
                    .longest(253)
                    .unless(text.split('.').all(fits), format_args!("{SEARCH_DOMAIN} '{label}(\\.{label})*')"))
            }
            Syntax::QualifiedName => faults.qualified_name(release),
            Syntax::LabelValue => faults
                .unless(text.len() <= 63, format_args!("must be no more than 63 {}", label_unit(release)))
                .unless(text.is_empty() || is_name_part(text), LABEL_VALUE),
            Syntax::PathSegment => faults
                .unless(!matches!(text, "." | ".."), format_args!("may not be '{text}'"))
                .unless(!text.contains('/'), "may not contain '/'")
                .unless(!text.contains('%'), "may not contain '%'"),
            Syntax::ConfigKey => {
                faults.longest(253).unless(shaped(text, is_word, is_word), CONFIG_KEY).no_parent_folder()
            }
            Syntax::EnvName => {
                let fits = shaped(text, is_word, is_word) && !text.starts_with(char::is_numeric);
                faults.unless(fits, ENV_NAME).no_parent_folder()
            }
            Syntax::RelaxedEnvName => faults
                .unless(!text.is_empty(), "environment variable name must be non-empty")
                .unless(text.bytes().all(|byte| byte != b'=' && (b' '..=b'~').contains(&byte)), RELAXED_ENV_NAME),
            Syntax::PortName => faults.port_name(release),
            Syntax::HeaderName => {
                let fits = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
                faults.unless(shaped(text, fits, fits), HEADER_NAME)
            }
        };
        faults.found
    }

    /// Whether `text` is well formed. That is the same in every version; only the messages differ.
    pub fn accepts(self, text: &str) -> bool {
        self.faults(text, &ServerVersion::stock(podfate_data::Version::DEFAULT)).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_tests_agree_with_the_rules_on_every_short_text() {
        let (mut texts, release) = (vec![String::new()], ServerVersion::stock(podfate_data::Version::DEFAULT));
        for _ in 0..5 {
            texts = texts
                .iter()
                .flat_map(|text| ["", "a", "A", "-", ".", "/", "_"].map(|end| [text, end].concat()))
                .collect();
        }
        for text in &texts {
            assert_eq!(is_subdomain(text), text.split('.').all(is_label), "{text}");
            for syntax in [Syntax::DnsLabel, Syntax::DnsSubdomain, Syntax::LabelValue, Syntax::QualifiedName] {
                assert_eq!(syntax.faults(text, &release), syntax.each_fault(text, &release), "{text}");
            }
        }
    }
}
