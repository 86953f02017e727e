//! Client certificates, as kubectl takes them.
#![cfg(unix)]

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{CertificateParams, KeyPair};
use rustls::client::danger::HandshakeSignatureValid;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{DigitallySignedStruct, DistinguishedName, ServerConfig, ServerConnection, SignatureScheme, StreamOwned};

use crate::client::{healthy, kubeconfig};
use crate::mock::{exchange_with_headers, listen};
use crate::support::Desk;

/// Takes one certificate. rustls's own verifier, unlike Go's, cannot read X.509 v1.
#[derive(Debug)]
struct Pinned(Vec<u8>);

type Verified<T> = Result<T, rustls::Error>;

impl ClientCertVerifier for Pinned {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        leaf: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Verified<ClientCertVerified> {
        (**leaf == self.0).then(ClientCertVerified::assertion).ok_or(rustls::Error::NoCertificatesPresented)
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ECDSA_NISTP256_SHA256, SignatureScheme::ECDSA_NISTP384_SHA384]
    }
}

fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64_STANDARD.encode(der))
}

/// A desk with a server that wants the X.509 v1 certificate in the files `crt` and `key`.
fn desk() -> Desk {
    let key = KeyPair::generate().unwrap();
    let mut client = CertificateParams::default().self_signed(&key).unwrap().der().to_vec();
    let version = client.windows(5).position(|bytes| bytes == [0xa0, 3, 2, 1, 2]).unwrap();
    client[version + 4] = 0;
    let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let desk =
        Desk::with(&[("crt", &pem("CERTIFICATE", &client)), ("key", &key.serialize_pem()), ("ca", &own.cert.pem())]);
    let tls = ServerConfig::builder_with_provider(podfate_harness::crypto_provider());
    let tls = tls.with_safe_default_protocol_versions().unwrap().with_client_cert_verifier(Arc::new(Pinned(client)));
    let tls = Arc::new(tls.with_single_cert(vec![own.cert.into()], own.signing_key.into()).unwrap());
    let url = listen(move |stream| {
        let stream = StreamOwned::new(ServerConnection::new(Arc::clone(&tls)).unwrap(), stream);
        exchange_with_headers(stream, &|path, _, sent| healthy(path, sent));
    });
    let cluster = format!("server: '{}', certificate-authority: ca", url.replace("http:", "https:"));
    desk.write("kubeconfig", kubeconfig(&cluster, "client-certificate: crt, client-key: key"));
    desk
}

#[test]
fn an_x509_v1_client_certificate_is_shown_to_the_server() {
    let desk = desk();
    desk.run("doctor").exits(0).says("0 examined");
    let status =
        podfate_data::map! { "clientCertificateData" => desk.read("crt"), "clientKeyData" => desk.read("key") };
    desk.write("credential", podfate_data::map! { "status" => status }.to_string());
    let plugin = "exec: {command: cat, args: [credential]}";
    desk.write("kubeconfig", desk.read("kubeconfig").replace("client-certificate: crt, client-key: key", plugin));
    desk.run("doctor").exits(0).says("0 examined");
}

#[test]
fn what_tls_cannot_use_is_named_with_the_way_out() {
    let desk = desk();
    let (key, config) = (desk.read("key"), desk.read("kubeconfig"));
    // SEC 1: a version, 66 bytes of key, and the curve secp521r1.
    let p521 = [&[0x30, 0x50, 2, 1, 1, 4, 66][..], &[1; 66], &[0xa0, 7, 6, 5, 0x2b, 0x81, 4, 0, 0x23]].concat();
    desk.write("key", pem("EC PRIVATE KEY", &p521));
    desk.run("doctor").exits(2).says("not P-521").says("kubectl proxy");
    desk.write("key", KeyPair::generate().unwrap().serialize_pem());
    desk.run("doctor").exits(2).says("the client key is not that of the client certificate");
    desk.write("key", key);
    desk.write("kubeconfig", config.replace("authority: ca", "authority: ca, tls-server-name: other"));
    desk.run("doctor").exits(2).says("set tls-server-name");
}
