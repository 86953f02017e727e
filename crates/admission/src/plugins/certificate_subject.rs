//! CertificateSubjectRestriction: no client certificate for `system:masters` (`Validate`,
//! plugin/pkg/admission/certificates/subjectrestriction/admission.go).

use podfate_data::Value;
use podfate_registry::{SigningRequest, read_signing_request};

use super::plugin::{Plugin, creates, forbid, objection};
use crate::stage::{Notes, Outcome, Request};

const SIGNER: &str = "kubernetes.io/kube-apiserver-client";

pub(super) const PLUGIN: Plugin = Plugin::on("CertificateSubjectRestriction")
    .validating(|request| creates(request, "certificates.k8s.io", "CertificateSigningRequest"), check);

/// A request that cannot be read is refused or unknown already.
fn check(request: &Request, signing: &Value, _: &mut Notes) -> Outcome {
    let SigningRequest::Verified { groups } = read_signing_request(&signing["spec"]["request"]) else { return Ok(()) };
    if signing["spec"]["signerName"] != SIGNER || !groups.iter().any(|group| group == "system:masters") {
        return Ok(());
    }
    let finding = objection("no client certificate is signed for the group system:masters")
        .at("/spec/request", "")
        .help("Ask for another group, and bind it to the role that it needs.");
    Err(forbid(
        request,
        signing,
        format_args!("use of {SIGNER} signer with system:masters group is not allowed"),
        finding,
    ))
}
