//! Loads and reloads the serving certificate and the client CA.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use podfate_data::map;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use rustls::{RootCertStore, ServerConfig};

use super::issuer::Issuer;
use super::{Server, log};
use crate::live::Client;
use crate::net;

#[derive(clap::Args)]
#[command(next_help_heading = "Certificates")]
#[group(id = "tls")]
pub(super) struct Flags {
    /// The certificate chain, in PEM
    #[arg(long, value_name = "FILE", required_unless_present_any = ["tls_secret", "dry_run"], requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Its key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Instead, issue and rotate a certificate in this Secret of the context's namespace
    #[arg(long, value_name = "NAME", requires_all = ["tls_name", "webhook_configuration"])]
    #[arg(conflicts_with_all = ["tls_cert", "dry_run"])]
    tls_secret: Option<String>,
    /// The DNS name or IP address to issue it for
    #[arg(long, value_name = "NAME", requires = "tls_secret")]
    tls_name: Option<String>,
    /// The mutating and validating configurations whose caBundle is kept right
    #[arg(long, value_name = "NAME", requires = "tls_secret")]
    webhook_configuration: Option<String>,
    /// Take reviews only from clients with a certificate from this authority
    #[arg(long, value_name = "FILE")]
    pub(super) client_ca: Option<PathBuf>,
}

/// A certificate chain and its key, in PEM.
#[derive(Clone, PartialEq)]
pub(super) struct Identity {
    pub(super) chain: Vec<u8>,
    pub(super) key: Vec<u8>,
}

enum Supply {
    Files { chain: PathBuf, key: PathBuf },
    Issued(Box<Issuer>),
}

struct Reloader {
    server: Arc<Server>,
    supply: Supply,
    client_ca: Option<PathBuf>,
    in_use: Option<(Identity, Option<Vec<u8>>)>,
}

/// Loads the certificate, which must work, and keeps it current from then on.
pub(super) fn start(
    server: &Arc<Server>,
    flags: Flags,
    client: Option<Client>,
    interval: Duration,
) -> anyhow::Result<()> {
    let supply = match flags.tls_secret.zip(flags.tls_name).zip(flags.webhook_configuration) {
        Some(((secret, name), configuration)) => {
            let client = client.context("--tls-secret needs a cluster: pass --live")?;
            Supply::Issued(Box::new(Issuer::new(client, &secret, name, configuration)))
        }
        None => Supply::Files { chain: flags.tls_cert.unwrap_or_default(), key: flags.tls_key.unwrap_or_default() },
    };
    let mut reloader = Reloader { server: Arc::clone(server), supply, client_ca: flags.client_ca, in_use: None };
    reloader.refresh()?;
    server.metrics.reload("certificate", true);
    Ok(super::spawn("certificates", move || {
        loop {
            std::thread::sleep(interval);
            let refreshed = reloader.refresh();
            let is_new = reloader.server.metrics.reload("certificate", refreshed.is_ok());
            if let Some(error) = refreshed.err().filter(|_| is_new) {
                log::error("certificate not reloaded", &error);
            }
        }
    })?)
}

/// Fails if a file that the flags name could not be used.
pub(super) fn try_files(flags: &Flags) -> anyhow::Result<()> {
    if let Some((chain, key)) = flags.tls_cert.as_ref().zip(flags.tls_key.as_ref()) {
        let identity = Identity { chain: read(chain)?, key: read(key)? };
        configuration(&identity, None).with_context(|| format!("cannot use {}", chain.display()))?;
    }
    flags.client_ca.iter().try_for_each(|path| client_verifier(&read(path)?).map(drop))
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

impl Reloader {
    fn refresh(&mut self) -> anyhow::Result<()> {
        let (identity, name) = match &mut self.supply {
            Supply::Files { chain, key } => {
                let name = format!("{} with {}", chain.display(), key.display());
                (Identity { chain: read(chain)?, key: read(key)? }, name)
            }
            Supply::Issued(issuer) => (issuer.reconcile()?, "the Secret's certificate".into()),
        };
        let wanted = (identity, self.client_ca.as_deref().map(read).transpose()?);
        if self.in_use.as_ref() != Some(&wanted) {
            let config = configuration(&wanted.0, wanted.1.as_deref()).with_context(|| format!("cannot use {name}"))?;
            let expiry = expiry(&wanted.0.chain).with_context(|| format!("cannot use {name}"))?;
            self.server.tls.set(config);
            self.server.metrics.certificate_expiry.set(expiry.as_second());
            let tell = if expiry < jiff::Timestamp::now() { log::warn } else { log::info };
            tell("certificate loaded", map! { "expires" => expiry.to_string() });
            self.in_use = Some(wanted);
        }
        Ok(())
    }
}

/// When the first certificate in `pem` expires.
pub(super) fn expiry(pem: &[u8]) -> anyhow::Result<jiff::Timestamp> {
    let der = CertificateDer::from_pem_slice(pem).context("there is no certificate")?;
    let (_, certificate) = x509_parser::parse_x509_certificate(&der).context("the certificate is malformed")?;
    // The last day of 9999 means never, and lies past the last timestamp.
    Ok(jiff::Timestamp::from_second(certificate.validity().not_after.timestamp()).unwrap_or(jiff::Timestamp::MAX))
}

pub(super) fn configuration(identity: &Identity, client_ca: Option<&[u8]>) -> anyhow::Result<ServerConfig> {
    let chain = CertificateDer::pem_slice_iter(&identity.chain).collect::<Result<Vec<_>, _>>();
    let chain = chain.ok().filter(|chain| !chain.is_empty()).context("there is no certificate in PEM")?;
    // The parser's own message may quote the key.
    let key =
        PrivateKeyDer::from_pem_slice(&identity.key).map_err(|_| anyhow!("there is no unencrypted key in PEM"))?;
    let builder = ServerConfig::builder_with_provider(net::crypto().into()).with_safe_default_protocol_versions()?;
    let builder = match client_ca {
        None => builder.with_no_client_auth(),
        Some(authority) => builder.with_client_cert_verifier(client_verifier(authority)?),
    };
    let mut config = builder.with_single_cert(chain, key).context("the key does not fit the certificate")?;
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(config)
}

fn client_verifier(authority: &[u8]) -> anyhow::Result<Arc<dyn ClientCertVerifier>> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(authority).flatten());
    // The kubelet's probes have no client certificate, so the review routes demand one, not the handshake.
    let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), net::crypto().into());
    verifier.allow_unauthenticated().build().context("--client-ca holds no certificate")
}
