//! CertificateSigningRequests.

use std::collections::HashSet;

use podfate_data::{ServerVersion, Value, map};

use crate::field::Field;
use crate::prepare::reset_status;
use crate::signing_request::{SigningRequest, read_signing_request};
use crate::strategy::Strategy;
use crate::validate::volume::files::signer_name;

pub const STRATEGY: Strategy = Strategy {
    prepare,
    validate: Some(validate),
    ..Strategy::cluster("certificates.k8s.io", "CertificateSigningRequest").with_path_segment_names()
};

const USAGES: &[&str] = &[
    "any",
    "cert sign",
    "client auth",
    "code signing",
    "content commitment",
    "crl sign",
    "data encipherment",
    "decipher only",
    "digital signature",
    "email protection",
    "encipher only",
    "ipsec end system",
    "ipsec tunnel",
    "ipsec user",
    "key agreement",
    "key encipherment",
    "microsoft sgc",
    "netscape sgc",
    "ocsp signing",
    "s/mime",
    "server auth",
    "signing",
    "timestamping",
];

/// An update keeps the stored spec (`csrStrategy.PrepareForUpdate`, pkg/registry/certificates/certificates/strategy.go).
fn prepare(request: &mut Value, old: Option<&Value>, _: &ServerVersion) -> Vec<String> {
    reset_status(request, old, map! {});
    old.inspect(|old| request.set("spec", &old["spec"]));
    Vec::new()
}

/// `validateCertificateSigningRequest`, pkg/apis/certificates/validation/validation.go.
fn validate(request: &Field, old: Option<&Value>) {
    if old.is_some() {
        return;
    }
    let spec = request.at("spec");
    if read_signing_request(&spec["request"]) == SigningRequest::Missing {
        // The server quotes the value, which may be a private key that was pasted by mistake.
        spec.at("request").invalid_unquoted("PEM block type must be CERTIFICATE REQUEST");
    }
    spec.at("usages").needed_or(spec.reworded(27, "usages must be provided", ""));
    let mut seen = HashSet::new();
    spec.for_each("usages", |usage| {
        usage.among(USAGES);
        usage.unique(&mut seen);
    });
    let signer = spec.at("signerName");
    if signer.str() == "kubernetes.io/legacy-unknown" {
        signer.invalid("the legacy signerName is not allowed via this API version");
    } else if signer.needed_or(spec.reworded(27, "signerName must be provided", "")) {
        signer_name(&signer);
    }
    let lifetime = spec.at("expirationSeconds");
    lifetime.within_or(600..=i64::MAX, "may not specify a duration less than 600 seconds (10 minutes)");
}
