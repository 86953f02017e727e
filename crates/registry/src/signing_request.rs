//! The PKCS#10 request in a CertificateSigningRequest (`ParseCSR`, pkg/apis/certificates/helpers.go).

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_data::Value;
use x509_parser::certification_request::X509CertificationRequest;
use x509_parser::prelude::FromDer;

/// What `spec.request` holds.
#[derive(PartialEq, Eq, Debug)]
pub enum SigningRequest {
    /// Its first PEM block is of another type, or it has none.
    Missing,
    /// It is damaged, or has a key that podfate cannot verify, such as one on P-521.
    Unverified,
    /// Its signature holds.
    Verified {
        /// The organizations of its subject.
        groups: Vec<String>,
    },
}

/// Reads `spec.request`.
pub fn read_signing_request(encoded: &Value) -> SigningRequest {
    let Ok(bytes) = STANDARD.decode(encoded.str()) else { return SigningRequest::Unverified };
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines().map(str::trim_end).skip_while(|line| !line.starts_with("-----BEGIN "));
    if lines.next() != Some("-----BEGIN CERTIFICATE REQUEST-----") {
        return SigningRequest::Missing;
    }
    let lines: Vec<_> = lines.map(str::trim_start).collect();
    let end = lines.iter().position(|line| *line == "-----END CERTIFICATE REQUEST-----");
    let Some(body) = end.and_then(|end| lines.get(..end)) else { return SigningRequest::Missing };
    let groups = STANDARD.decode(body.concat()).ok().and_then(|der| verified_groups(&der));
    groups.map_or(SigningRequest::Unverified, |groups| SigningRequest::Verified { groups })
}

fn verified_groups(der: &[u8]) -> Option<Vec<String>> {
    let (_, request) = X509CertificationRequest::from_der(der).ok().filter(|(rest, _)| rest.is_empty())?;
    request.verify_signature().ok()?;
    let organizations = request.certification_request_info.subject.iter_organization();
    organizations.map(|name| name.as_str().ok().map(str::to_owned)).collect()
}
