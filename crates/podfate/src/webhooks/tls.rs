//! Verifies a webhook's certificate as Go does, which takes some that stricter libraries refuse.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_admission::webhook::{Endpoint, Fault};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_parser::certificate::X509Certificate;
use x509_parser::prelude::FromDer;
use x509_parser::time::ASN1Time;

/// What a webhook's certificate is verified against.
#[derive(Clone, Default, Debug)]
pub struct Trust {
    /// The signers, in PEM. Empty stands for the system's.
    pub bundle: Vec<u8>,
    /// The Service's DNS name, which the certificate may name instead of the host that is dialled.
    pub service: Option<String>,
}

impl Trust {
    /// As the webhook is configured.
    pub fn of(endpoint: &Endpoint) -> Trust {
        let (bundle, service) = (endpoint.client()["caBundle"].str(), &endpoint.client()["service"]);
        Trust {
            bundle: STANDARD.decode(bundle).unwrap_or_else(|_| bundle.into()),
            service: service
                .has("name")
                .then(|| format!("{}.{}.svc", service["name"].str(), service["namespace"].str())),
        }
    }

    /// The certificates in the bundle.
    pub fn signers(&self) -> Vec<CertificateDer<'static>> {
        CertificateDer::pem_slice_iter(&self.bundle).flatten().collect()
    }

    /// A TLS client configuration that verifies by it; or Go's message for an unusable caBundle.
    pub fn client_config(&self) -> Result<ClientConfig, String> {
        let signers =
            if self.bundle.is_empty() { rustls_native_certs::load_native_certs().certs } else { self.signers() };
        if signers.is_empty() && !self.bundle.is_empty() {
            return Err("unable to load root certificates: unable to parse bytes as PEM block".into());
        }
        let provider = crate::net::crypto();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(signers.iter().cloned());
        let service = self.service.clone().and_then(|name| ServerName::try_from(name).ok());
        let verifier = Verifier { signers, roots, service, algorithms: provider.signature_verification_algorithms };
        let builder = ClientConfig::builder_with_provider(Arc::new(provider)).with_safe_default_protocol_versions();
        Ok(builder
            .map_err(|error| error.to_string())?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth())
    }
}

#[derive(Debug)]
struct Verifier {
    signers: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    service: Option<ServerName<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

fn is_valid_at(certificate: &X509Certificate, now: UnixTime) -> bool {
    let now = i64::try_from(now.as_secs()).ok().and_then(|seconds| ASN1Time::from_timestamp(seconds).ok());
    now.is_some_and(|now| certificate.validity().is_valid_at(now))
}

impl Verifier {
    /// The certificates of the bundle that signed `leaf` themselves.
    fn direct_signers<'a>(&'a self, leaf: &'a X509Certificate) -> impl Iterator<Item = X509Certificate<'a>> {
        let signers = self.signers.iter().filter_map(|der| Some(X509Certificate::from_der(der).ok()?.1));
        signers.filter(|signer| {
            signer.subject() == leaf.issuer() && leaf.verify_signature(Some(signer.public_key())).is_ok()
        })
    }
}

impl ServerCertVerifier for Verifier {
    /// In Go's order: the dates, the name, the signer.
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let (_, leaf) = X509Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)?;
        if !is_valid_at(&leaf, now) {
            return Err(CertificateError::Expired.into());
        }
        if !matches!(leaf.subject_alternative_name(), Ok(Some(_))) {
            return Err(CertificateError::NotValidForName.into());
        }
        let parsed = ParsedCertificate::try_from(certificate)?;
        if !self.service.iter().chain([host]).any(|name| verify_server_name(&parsed, name).is_ok()) {
            return Err(CertificateError::NotValidForName.into());
        }
        let signers: Vec<_> = self.direct_signers(&leaf).collect();
        if self.signers.contains(certificate) {
            Ok(())
        } else if !signers.is_empty() && !signers.iter().any(|signer| is_valid_at(signer, now)) {
            Err(CertificateError::Expired.into())
        } else if leaf.is_ca() && intermediates.is_empty() {
            // Go accepts a CA certificate as a serving certificate, as `openssl req -x509` makes them; webpki does not.
            if signers.is_empty() { Err(CertificateError::UnknownIssuer.into()) } else { Ok(()) }
        } else {
            verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, self.algorithms.all)
        }
        .map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// The fault behind a failed handshake, with Go's message for it; `Err` if kube-apiserver might not fail the same way.
pub fn classify(error: &Error) -> Result<(Fault, String), String> {
    use CertificateError::{
        BadSignature, Expired, ExpiredContext, NotValidForName, NotValidYet, NotValidYetContext, UnknownIssuer,
    };
    let refused = |fault, why: &str| Ok((fault, format!("tls: failed to verify certificate: x509: {why}")));
    match error {
        Error::InvalidCertificate(UnknownIssuer | BadSignature) => {
            refused(Fault::WrongAuthority, "certificate signed by unknown authority")
        }
        Error::InvalidCertificate(Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. }) => {
            refused(Fault::Expired, "certificate has expired or is not yet valid")
        }
        Error::InvalidCertificate(NotValidForName) => {
            refused(Fault::WrongName, "certificate is not valid for the name that was dialled")
        }
        Error::InvalidMessage(_) => Ok((Fault::Handshake, "http: server gave HTTP response to HTTPS client".into())),
        // Such as a demand for the API server's client certificate, or a key of a type that only Go knows.
        other => Err(format!("the TLS handshake failed, which it need not for the API server: {other}")),
    }
}
