//! Client certificates and their keys.

use std::sync::Arc;

use anyhow::{anyhow, bail, ensure};
use rustls::crypto::{CryptoProvider, KeyProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{Signer, SigningKey};
use rustls::{SignatureAlgorithm, SignatureScheme};

use super::THROUGH_KUBECTL;
use crate::net;

/// A certificate and the key that goes with it, in PEM.
#[derive(Clone, PartialEq)]
pub(super) struct Identity {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

impl Identity {
    pub fn of(certificate: Option<Vec<u8>>, key: Option<Vec<u8>>) -> anyhow::Result<Option<Identity>> {
        let (certificate, key) = match (certificate, key) {
            (None, _) => return Ok(None),
            (Some(_), None) => bail!("the client certificate comes without its key"),
            (Some(certificate), Some(key)) => (certificate, key),
        };
        let unreadable = || anyhow!("the client certificate is no X.509 certificate in PEM");
        let leaf = CertificateDer::from_pem_slice(&certificate).map_err(|_| unreadable())?;
        let (_, leaf) = x509_parser::parse_x509_certificate(&leaf).map_err(|_| unreadable())?;
        let der =
            PrivateKeyDer::from_pem_slice(&key).map_err(|_| anyhow!("the client key is no unencrypted key in PEM"))?;
        let signer = net::crypto().key_provider.load_private_key(der).map_err(|_| {
            anyhow!(
                "podfate cannot sign with the client key: it takes RSA of 2048 to 4096 bits, P-256, P-384 and Ed25519, \
                 but not P-521. Have a certificate issued for such a key, or {THROUGH_KUBECTL}"
            )
        })?;
        let is_pair = signer.public_key().is_none_or(|public| public.as_ref() == leaf.public_key().raw);
        ensure!(is_pair, "the client key is not that of the client certificate");
        Ok(Some(Identity { certificate, key }))
    }
}

/// The cryptography for kube-rs. rustls parses a client certificate only to compare its key, and refuses X.509 v1,
/// which `openssl x509 -req` long made and kube-apiserver takes. So [`Identity::of`] compares them, and rustls is
/// given keys that do not tell their public half.
pub(super) fn crypto() -> CryptoProvider {
    CryptoProvider { key_provider: &OpaqueKeys, ..net::crypto() }
}

#[derive(Debug)]
struct OpaqueKeys;

#[derive(Debug)]
struct OpaqueKey(Arc<dyn SigningKey>);

impl KeyProvider for OpaqueKeys {
    fn load_private_key(&self, key: PrivateKeyDer<'static>) -> Result<Arc<dyn SigningKey>, rustls::Error> {
        Ok(Arc::new(OpaqueKey(net::crypto().key_provider.load_private_key(key)?)))
    }
}

impl SigningKey for OpaqueKey {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        self.0.choose_scheme(offered)
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        self.0.algorithm()
    }
}
