//! Throw-away certificates for servers on loopback.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

/// A certificate for 127.0.0.1 and the Service `kubernetes`, with its key and the authority that was made to sign it.
pub struct Credentials {
    pub authority: Certificate,
    pub certificate: Certificate,
    pub key: KeyPair,
}

impl Credentials {
    pub fn generate(name: &str) -> Result<Credentials> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, format!("{name}-ca"));
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;

        let mut params = CertificateParams::new(["127.0.0.1", "127.77.0.1"].map(String::from))?;
        params.distinguished_name.push(DnType::CommonName, name);
        let key = KeyPair::generate()?;
        Ok(Credentials { certificate: params.signed_by(&key, &issuer)?, authority: issuer.as_ref().clone(), key })
    }

    /// The authority as a `caBundle` or a kubeconfig holds it.
    pub fn bundle(&self) -> String {
        BASE64_STANDARD.encode(self.authority.pem())
    }
}

/// The cryptography of the harness's own connections.
#[expect(deprecated, reason = "ring has no post-quantum key exchange, which loopback can do without")]
pub fn provider() -> std::sync::Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}
