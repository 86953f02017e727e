//! What keeps a certificate and a private key from loading as a pair (`X509KeyPair`, Go's crypto/tls/tls.go).

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use ring::signature::Ed25519KeyPair;
use x509_parser::asn1_rs::{Any, FromDer, Tag};

/// Go ignores the spare bits of the last character.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// A PEM block's type and content.
type Block<'a> = (&'a str, Vec<u8>);

/// What a private key shows of its public one.
enum Key<'a> {
    /// The modulus.
    Rsa(&'a [u8]),
    /// The point, which a key need not hold.
    Curve(Option<&'a [u8]>),
    /// The seed.
    Ed25519(&'a [u8]),
}

/// The first members of a DER sequence.
fn members(der: &[u8]) -> Vec<Any<'_>> {
    let mut rest = Any::from_der(der).map(|(_, whole)| whole.data).unwrap_or_default();
    let next = || {
        let (after, member) = Any::from_der(rest).ok()?;
        rest = after;
        Some(member)
    };
    std::iter::from_fn(next).take(4).collect()
}

/// Reads PKCS #1 or SEC 1, or either or an Ed25519 seed within PKCS #8.
fn private_key(der: &[u8], is_inner: bool) -> Option<Key<'_>> {
    match &members(der)[..] {
        // An encrypted key starts with its cipher.
        [version, ..] if version.tag() != Tag::Integer => None,
        [_, modulus, ..] if modulus.tag() == Tag::Integer => Some(Key::Rsa(modulus.data)),
        [_, secret, rest @ ..] if secret.tag() == Tag::OctetString => {
            let point = rest.iter().find(|it| it.tag() == Tag(1)).and_then(|it| Any::from_der(it.data).ok());
            Some(Key::Curve(point.and_then(|(_, bits)| bits.data.get(1..))))
        }
        [_, _, inner, ..] if !is_inner => match inner.data {
            [4, 32, seed @ ..] => Some(Key::Ed25519(seed)),
            inner => private_key(inner, true),
        },
        _ => None,
    }
}

/// A block with the wrong end or with broken base64 is passed over (`Decode`, Go's encoding/pem/pem.go).
fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut found = Vec::new();
    let mut open: Option<(&str, String)> = None;
    for line in text.lines().map(str::trim_end) {
        let mark = line.strip_prefix("-----").and_then(|rest| rest.strip_suffix("-----")?.split_once(' '));
        match mark {
            Some(("BEGIN", kind)) => open = Some((kind, String::new())),
            Some(("END", end)) => {
                let closed = open.take().filter(|(kind, _)| *kind == end);
                found.extend(closed.and_then(|(kind, body)| Some((kind, BASE64.decode(body).ok()?))));
            }
            // Headers come before the body.
            _ => match &mut open {
                Some((_, body)) if !body.is_empty() || !line.contains(':') => body.extend(line.split_whitespace()),
                _ => {}
            },
        }
    }
    found
}

fn skipped(blocks: &[Block]) -> String {
    let kinds: Vec<&str> = blocks.iter().map(|(kind, _)| *kind).collect();
    format!("after skipping PEM blocks of the following types: [{}]", kinds.join(" "))
}

/// Go's words for what is wrong with the first certificate in `chain` and the first key in `keys`.
pub fn fault(chain: &str, keys: &str) -> Option<String> {
    let (chain, keys) = (blocks(chain), blocks(keys));
    let leaf = chain.iter().find(|(kind, _)| *kind == "CERTIFICATE");
    let key = keys.iter().find(|(kind, _)| *kind == "PRIVATE KEY" || kind.ends_with(" PRIVATE KEY"));
    let lack: String = match (leaf, key) {
        (Some((_, leaf)), Some((_, key))) => return mismatch(leaf, key).map(String::from),
        (None, _) => match &chain[..] {
            [] => "failed to find any PEM data in certificate input".into(),
            [(only, _)] if only.ends_with("PRIVATE KEY") => {
                "failed to find certificate PEM data in certificate input, but did find a private key; PEM inputs may \
                 have been switched"
                    .into()
            }
            _ => format!("failed to find \"CERTIFICATE\" PEM block in certificate input {}", skipped(&chain)),
        },
        (_, None) => match &keys[..] {
            [] => "failed to find any PEM data in key input".into(),
            [("CERTIFICATE", _)] => "found a certificate rather than a key in the PEM for the private key".into(),
            _ => {
                format!("failed to find PEM block with type ending in \"PRIVATE KEY\" in key input {}", skipped(&keys))
            }
        },
    };
    Some(format!("tls: {lack}"))
}

/// Both are in DER.
fn mismatch(leaf: &[u8], key: &[u8]) -> Option<&'static str> {
    let Ok((_, certificate)) = x509_parser::parse_x509_certificate(leaf) else {
        return Some("x509: malformed certificate");
    };
    let Some(key) = private_key(key, false) else { return Some("tls: failed to parse private key") };
    let (algorithm, public) = (&certificate.public_key().algorithm, &*certificate.public_key().subject_public_key.data);
    let fits = match (algorithm.algorithm.to_id_string().as_str(), key) {
        ("1.2.840.113549.1.1.1", Key::Rsa(modulus)) => members(public).first()?.data == modulus,
        ("1.2.840.10045.2.1", Key::Curve(point)) => point.filter(|point| point.first() == public.first())? == public,
        ("1.3.101.112", Key::Ed25519(seed)) => Ed25519KeyPair::from_seed_and_public_key(seed, public).is_ok(),
        ("1.2.840.113549.1.1.1" | "1.2.840.10045.2.1" | "1.3.101.112", _) => {
            return Some("tls: private key type does not match public key type");
        }
        _ => return Some("tls: unknown public key algorithm"),
    };
    (!fits).then_some("tls: private key does not match public key")
}
