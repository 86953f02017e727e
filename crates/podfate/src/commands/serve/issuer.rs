//! Self-issued certificates. The replicas share one in a Secret, and `resourceVersion` settles their races.
//!
//! Each certificate has a CA of its own, whose key is thrown away. A rotation puts the new CA in the `caBundle` beside
//! the last one, and a replica switches only after it has seen it there.

use std::time::Duration;

use anyhow::{Context, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use jiff::{SignedDuration, Timestamp};
use podfate_data::{Value, map};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};

use super::certificates::{self, Identity};
use super::log;
use crate::live::{Call, Client, escaped};

const LIFETIME: Duration = Duration::from_secs(365 * 86_400);
const RENEWED_WITH_LEFT: SignedDuration = SignedDuration::from_hours(120 * 24);
/// An API server's clock may be behind.
const BACKDATED: Duration = Duration::from_secs(3600);
const ATTEMPTS: usize = 5;
const CONFIGURATIONS: [&str; 2] = ["mutatingwebhookconfigurations", "validatingwebhookconfigurations"];

pub(super) struct Issuer {
    client: Client,
    secret_path: String,
    name: String,
    configuration: String,
    served: Option<Issued>,
    /// The certificate whose CA was in every `caBundle` at the last reconcile.
    announced: Option<Identity>,
}

/// What the Secret holds.
#[derive(Clone)]
struct Issued {
    identity: Identity,
    name: Vec<u8>,
    authority: Vec<u8>,
    previous_authority: Vec<u8>,
}

impl Issuer {
    pub(super) fn new(client: Client, secret: &str, name: String, configuration: String) -> Issuer {
        let secret_path = format!("/api/v1/namespaces/{}/secrets/{}", escaped(client.namespace()), escaped(secret));
        Issuer { client, secret_path, name, configuration, served: None, announced: None }
    }

    /// Brings the Secret and the configurations up to date, and returns the certificate to serve.
    pub(super) fn reconcile(&mut self) -> anyhow::Result<Identity> {
        for _ in 0..ATTEMPTS {
            let Some(issued) = self.attempt()? else { continue };
            let was_announced = self.announced.replace(issued.identity.clone()).as_ref() == Some(&issued.identity);
            let still_trusted = self.served.take().filter(|served| served.authority == issued.previous_authority);
            let served = still_trusted.filter(|_| !was_announced).unwrap_or(issued);
            return Ok(self.served.insert(served).identity.clone());
        }
        bail!("something else keeps changing the Secret or the webhook configurations")
    }

    /// `None` if another writer came first. The configurations are read before the Secret, so that a replica with an
    /// old bundle cannot overwrite a newer one.
    fn attempt(&self) -> anyhow::Result<Option<Issued>> {
        let mut configurations = Vec::new();
        for plural in CONFIGURATIONS {
            let path = format!("/apis/admissionregistration.k8s.io/v1/{plural}/{}", escaped(&self.configuration));
            // Helm creates the webhook configurations last, so they may not exist yet.
            if let Some(answer) = Some(self.client.get(&path)?).filter(|answer| answer.code != 404) {
                configurations.push((path, answer.success()?));
            }
        }
        let mut secret =
            self.client.get(&self.secret_path)?.success().context("cannot read the certificate's Secret")?;
        let mut issued = Issued::read(&secret);
        if !issued.is_good_for(&self.name) {
            issued = Issued::new(&self.name, issued.authority)?;
            issued.write(&mut secret);
            if !self.replace(&self.secret_path, &secret)? {
                return Ok(None);
            }
            log::info("certificate issued", map! { "name" => self.name.as_str() });
        }
        let bundle = BASE64_STANDARD.encode([&issued.authority[..], &issued.previous_authority].concat());
        for (path, configuration) in configurations {
            let mut wanted = configuration.clone();
            for webhook in wanted.items_of_mut("webhooks") {
                webhook.entry("clientConfig").set("caBundle", bundle.as_str());
            }
            if wanted != configuration && !self.replace(&path, &wanted)? {
                return Ok(None);
            }
        }
        Ok(Some(issued))
    }

    /// Returns false if the object has changed since it was read.
    fn replace(&self, path: &str, object: &Value) -> anyhow::Result<bool> {
        let answer = self.client.send(&Call { method: Method::PUT, path, body: Some(object), ..Call::default() })?;
        if answer.code == 409 {
            return Ok(false);
        }
        answer.success().map(|_| true).with_context(|| format!("cannot update {path}"))
    }
}

impl Issued {
    fn new(name: &str, previous_authority: Vec<u8>) -> anyhow::Result<Issued> {
        let now = std::time::SystemTime::now();
        let dated = |mut params: CertificateParams, common_name: String| {
            (params.not_before, params.not_after) = ((now - BACKDATED).into(), (now + LIFETIME).into());
            params.distinguished_name.push(DnType::CommonName, common_name);
            params
        };
        let mut params = dated(CertificateParams::default(), format!("podfate {}", Timestamp::now()));
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let authority = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;

        let (mut params, key) =
            (dated(CertificateParams::new([name.to_owned()])?, "podfate".into()), KeyPair::generate()?);
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let identity =
            Identity { chain: params.signed_by(&key, &authority)?.pem().into(), key: key.serialize_pem().into() };
        Ok(Issued { identity, name: name.into(), authority: authority.pem().into(), previous_authority })
    }

    fn read(secret: &Value) -> Issued {
        let field = |key: &str| BASE64_STANDARD.decode(secret["data"][key].str()).unwrap_or_default();
        Issued {
            identity: Identity { chain: field("tls.crt"), key: field("tls.key") },
            name: field("name"),
            authority: field("ca.crt"),
            previous_authority: field("previous-ca.crt"),
        }
    }

    fn write(&self, secret: &mut Value) {
        let fields = [
            ("tls.crt", &self.identity.chain),
            ("tls.key", &self.identity.key),
            ("name", &self.name),
            ("ca.crt", &self.authority),
            ("previous-ca.crt", &self.previous_authority),
        ];
        fields.into_iter().for_each(|(key, bytes)| secret.entry("data").set(key, BASE64_STANDARD.encode(bytes)));
    }

    fn is_good_for(&self, name: &str) -> bool {
        let lasts =
            |pem| certificates::expiry(pem).is_ok_and(|end| end.duration_since(Timestamp::now()) > RENEWED_WITH_LEFT);
        self.name == name.as_bytes()
            && lasts(&self.identity.chain)
            && lasts(&self.authority)
            && certificates::configuration(&self.identity, None).is_ok()
    }
}
