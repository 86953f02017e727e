//! Whether a private key fits a certificate (`X509KeyPair`, Go's crypto/tls/tls.go).

use ring::signature::Ed25519KeyPair;
use x509_parser::asn1_rs::{Any, FromDer, Tag};
use x509_parser::pem::Pem;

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

fn first_block(text: &[u8], is_wanted: fn(&str) -> bool) -> Option<Pem> {
    Pem::iter_from_buffer(text).map_while(Result::ok).find(|block| is_wanted(&block.label))
}

/// Go's words if the first key in `keys` is not that of the first certificate in `chain`; none if either is damaged.
pub fn mismatch(chain: &[u8], keys: &[u8]) -> Option<&'static str> {
    let leaf = first_block(chain, |label| label == "CERTIFICATE")?;
    let key = first_block(keys, |label| label.ends_with("PRIVATE KEY"))?;
    let certificate = leaf.parse_x509().ok()?;
    let (algorithm, public) = (&certificate.public_key().algorithm, &*certificate.public_key().subject_public_key.data);
    let fits = match (algorithm.algorithm.to_id_string().as_str(), private_key(&key.contents, false)?) {
        ("1.2.840.113549.1.1.1", Key::Rsa(modulus)) => members(public).first()?.data == modulus,
        ("1.2.840.10045.2.1", Key::Curve(point)) => point.filter(|point| point.first() == public.first())? == public,
        ("1.3.101.112", Key::Ed25519(seed)) => Ed25519KeyPair::from_seed_and_public_key(seed, public).is_ok(),
        ("1.2.840.113549.1.1.1" | "1.2.840.10045.2.1" | "1.3.101.112", _) => {
            return Some("private key type does not match public key type");
        }
        _ => return Some("unknown public key algorithm"),
    };
    (!fits).then_some("private key does not match public key")
}
