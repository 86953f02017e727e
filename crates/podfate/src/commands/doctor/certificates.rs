//! A webhook's caBundle, and the certificate that it really serves.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use podfate_admission::webhook::{Endpoint, Fault};
use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Value};
use podfate_finding::{Finding, Id};
use rustls::pki_types::{CertificateDer, ServerName};
use tokio::net::TcpStream;
use x509_parser::certificate::X509Certificate;
use x509_parser::prelude::FromDer;

use super::{sick, unknown};
use crate::net;
use crate::webhooks::call::classify;
use crate::webhooks::tls::Trust;

const DAY: i64 = 86_400;
const CLUSTER_ROLE: GroupKind = GroupKind::new("rbac.authorization.k8s.io", "ClusterRole");
/// How the annotations start that ask cert-manager or OpenShift for a caBundle.
const INJECTIONS: [&str; 2] = ["cert-manager.io/inject-", "service.beta.openshift.io/inject-cabundle"];

/// Whether the configuration is not installed yet, and gets its caBundle afterwards: from an injector that it names, or
/// from a controller or hook that comes with the right to change it.
pub(super) fn is_injected_later(cluster: &Cluster, endpoint: &Endpoint) -> bool {
    let (configuration, settings) = (&endpoint.configuration, cluster.settings());
    if settings.observed || settings.is_snapshot || configuration["metadata"].has("uid") {
        return false;
    }
    let resource = format!("{}s", configuration["kind"].str().to_lowercase());
    let may_change = |rule: &Value| {
        rule["resources"].strs().any(|name| name == resource)
            && rule["verbs"].strs().any(|verb| matches!(verb, "update" | "patch" | "*"))
    };
    let annotations = configuration.annotations().entries();
    annotations.iter().any(|(key, _)| INJECTIONS.iter().any(|start| key.starts_with(*start)))
        || cluster.all(&CLUSTER_ROLE).iter().any(|role| role["rules"].items().iter().any(may_change))
}

fn seconds_left(certificate: &CertificateDer) -> Option<i64> {
    let (_, parsed) = X509Certificate::from_der(certificate).ok()?;
    Some(parsed.validity().not_after.timestamp() - jiff::Timestamp::now().as_second())
}

/// During a rotation a caBundle holds the old CA beside the new, so its longest-lived certificate counts.
pub(super) fn examine_bundle(endpoint: &Endpoint, trust: &Trust, days: u16) -> Vec<Finding> {
    let finding = match trust.signers().iter().filter_map(seconds_left).max() {
        // A URL may have a publicly trusted certificate, but no public CA signs a Service's name.
        None if trust.bundle.is_empty() && trust.service.is_none() => None,
        None if trust.bundle.is_empty() => Some(sick(endpoint, Fault::NoAuthority, "its caBundle is empty")),
        None => Some(sick(endpoint, Fault::NoAuthority, Fault::NoAuthority.why())),
        Some(left) if left <= 0 => Some(
            sick(endpoint, Fault::Expired, "its caBundle has expired")
                .placed(endpoint.place("/clientConfig/caBundle", "")),
        ),
        Some(left) => expiring(endpoint, "caBundle", left, days),
    };
    Vec::from_iter(finding)
}

fn expiring(endpoint: &Endpoint, what: &str, left: i64, days: u16) -> Option<Finding> {
    let when = if left < 2 * DAY { format!("{} hours", left / 3600) } else { format!("{} days", left / DAY) };
    let then =
        if endpoint.fails_open() { "it is skipped without a word" } else { "every request that it matches is refused" };
    let finding =
        Finding::warning(Id::WebhookCertExpiring, format!("the {what} of {} expires in {when}", endpoint.name()));
    let finding =
        finding.placed(endpoint.place("/clientConfig", "")).help(format!("From then on {then}. Renew it before."));
    (left < i64::from(days) * DAY).then_some(finding)
}

/// The seconds left to the CA that signed `chain`, unless it is the longest-lived, which `examine_bundle` covers.
fn signer_left(trust: &Trust, chain: &[CertificateDer]) -> Option<i64> {
    let signers = trust.signers();
    let signs = |signer: &&CertificateDer| {
        let Ok((_, signer)) = X509Certificate::from_der(signer) else { return false };
        let mut links = chain.iter().filter_map(|link| X509Certificate::from_der(link).ok());
        links.any(|(_, link)| link.verify_signature(Some(signer.public_key())).is_ok())
    };
    let longest = signers.iter().filter_map(seconds_left).max();
    signers.iter().filter(signs).filter_map(seconds_left).max().filter(|left| Some(*left + 1) < longest)
}

/// Makes the TLS handshake as kube-apiserver would, and sends no request.
pub(super) fn shake_hands(endpoint: &Endpoint, trust: &Trust, (host, port): (&str, u16), days: u16) -> Option<Finding> {
    let host = host.trim_matches(['[', ']']);
    let handshake = async {
        let name = ServerName::try_from(trust.service.as_deref().unwrap_or(host).to_owned())?;
        let connector = tokio_rustls::TlsConnector::from(Arc::new(trust.client_config()?));
        let stream = connector.connect(name, TcpStream::connect((host, port)).await?).await?;
        Ok::<_, Box<dyn Error>>(stream.get_ref().1.peer_certificates().unwrap_or_default().to_vec())
    };
    let timeout = Duration::from_secs(endpoint.timeout_seconds());
    let result = match net::runtime() {
        Ok(runtime) => runtime.block_on(async { tokio::time::timeout(timeout, handshake).await }),
        Err(error) => return Some(unknown(endpoint, &error.to_string())),
    };
    match result.map(|result| result.map_err(|error| classify(&*error))) {
        Ok(Ok(chain)) => {
            let own = chain.iter().filter_map(seconds_left).min();
            own.and_then(|left| expiring(endpoint, "serving certificate", left, days))
                .or_else(|| expiring(endpoint, "signer in the caBundle", signer_left(trust, &chain)?, days))
        }
        Ok(Err(Ok((Fault::WrongAuthority, _)))) if trust.bundle.is_empty() => Some(sick(
            endpoint,
            Fault::NoAuthority,
            "its caBundle is empty, and no public authority signed its certificate",
        )),
        // The control plane may well have a route that this machine lacks.
        Ok(Err(Ok((Fault::Unreachable | Fault::TimedOut, why)))) => {
            Some(unknown(endpoint, &format!("it cannot be reached from here: {why}")))
        }
        Ok(Err(Ok((fault, _)))) => Some(sick(endpoint, fault, fault.why())),
        Ok(Err(Err(why))) => Some(unknown(endpoint, &why)),
        Err(_) => Some(unknown(endpoint, &format!("it does not answer from here within {timeout:?}"))),
    }
}
