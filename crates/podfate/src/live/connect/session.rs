//! A kube-rs client for each credential's lifetime.

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::anyhow;
use rustls::CertificateError;

use super::THROUGH_KUBECTL;
use super::address::Address;
use super::credential::{Credential, Issuer, login_secrets};
use crate::net;
use crate::sensitive::{self, Values};

/// Requests that waited for a credential share its failure, instead of each running the plugin in turn.
const FAILURE_LIFE: Duration = Duration::from_secs(2);

/// The connection to one API server.
pub(in crate::live) struct Connection {
    /// Without a credential.
    pub(super) config: kube::Config,
    pub(super) server: Address,
    pub(super) proxy: Option<Address>,
    pub(super) issuer: Issuer,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    session: Option<Arc<Session>>,
    expiry: Option<SystemTime>,
    failure: Option<(Instant, String)>,
}

/// A client with one credential.
pub(in crate::live) struct Session {
    pub client: kube::Client,
    credential: Credential,
    /// The strings to scrub from errors.
    secrets: Values,
    has_worked: AtomicBool,
}

impl Connection {
    /// The server, in words that are safe to show.
    pub fn name(&self) -> String {
        match &self.proxy {
            Some(proxy) => format!("{} through the proxy {proxy}", self.server),
            None => self.server.to_string(),
        }
    }

    pub fn namespace(&self) -> &str {
        &self.config.default_namespace
    }

    pub fn impersonates(&self) -> bool {
        self.config.auth_info.impersonate.is_some()
    }

    /// The current session. This blocks while a plugin renews the credential.
    pub fn session(&self) -> anyhow::Result<Arc<Session>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(session) = state.session.as_ref().filter(|_| state.expiry.is_none_or(|end| SystemTime::now() < end))
        {
            return Ok(Arc::clone(session));
        }
        if let Some((_, why)) = state.failure.as_ref().filter(|(when, _)| when.elapsed() < FAILURE_LIFE) {
            return Err(anyhow!("{why}"));
        }
        let issued = self.issuer.issue();
        state.failure = issued.as_ref().err().map(|error| (Instant::now(), format!("{error:#}")));
        let (credential, expiry) = issued?;
        let same = state.session.clone().filter(|session| session.credential == credential);
        let session = same.map_or_else(|| self.open(credential), Ok)?;
        (state.session, state.expiry) = (Some(Arc::clone(&session)), expiry);
        Ok(session)
    }

    /// Takes note that the server refused `session`'s credential. Returns whether another is worth trying, as it
    /// is when this one has only expired early.
    pub fn renew(&self, session: &Arc<Session>) -> bool {
        if !self.issuer.renews() || !session.has_worked.load(Ordering::Relaxed) {
            return false;
        }
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.session.take_if(|current| Arc::ptr_eq(current, session));
        true
    }

    fn open(&self, credential: Credential) -> anyhow::Result<Arc<Session>> {
        let mut config = self.config.clone();
        credential.add_to(&mut config.auth_info);
        let of_proxy = self.proxy.iter().filter_map(Address::login).flat_map(|login| login_secrets(&login));
        let of_provider = config.auth_info.auth_provider.iter().flat_map(|provider| &provider.config);
        let of_provider = of_provider.filter(|(key, _)| key.ends_with("-token") || key.ends_with("-secret"));
        let all = credential.secrets().chain(of_proxy).chain(of_provider.map(|(_, secret)| secret.clone()));
        let mut secrets = Values::default();
        all.for_each(|secret| secrets.add(&secret));
        let _entered = net::runtime()?.enter();
        let client = kube::Client::try_from(config).map_err(|error| {
            anyhow!("cannot use the kubeconfig for {}: {}", self.server, without(&secrets, &cause(&error)))
        })?;
        Ok(Arc::new(Session { client, credential, secrets, has_worked: false.into() }))
    }

    /// Why a request of `session` got no answer, with advice if there is any.
    pub fn unreachable(&self, session: &Session, error: &kube::Error) -> anyhow::Error {
        let is_socks_login = self.proxy.as_ref().is_some_and(|proxy| proxy.is_socks() && proxy.login().is_some());
        let advice = match causes(error).find_map(|cause| cause.downcast_ref::<rustls::Error>()) {
            Some(rustls::Error::InvalidCertificate(fault)) => match fault {
                CertificateError::UnknownIssuer | CertificateError::BadSignature => {
                    "; the kubeconfig's certificate-authority did not sign the server's certificate".into()
                }
                CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
                    "; set tls-server-name in the kubeconfig to a name that it has".into()
                }
                CertificateError::Expired | CertificateError::ExpiredContext { .. } => String::new(),
                _ => format!(
                    "; podfate takes no server certificate that is a CA's, X.509 v1 or of P-521: {THROUGH_KUBECTL}"
                ),
            },
            Some(
                rustls::Error::AlertReceived(rustls::AlertDescription::HandshakeFailure)
                | rustls::Error::PeerIncompatible(_),
            ) => {
                format!("; the server may have a P-521 key, which podfate cannot verify: {THROUGH_KUBECTL}")
            }
            None if is_socks_login => format!("; podfate cannot log in to a SOCKS proxy: {THROUGH_KUBECTL}"),
            _ => String::new(),
        };
        anyhow!("cannot reach {}: {}{advice}", self.name(), session.safe(&cause(error)))
    }
}

impl Session {
    /// Takes note that the server took the credential.
    pub fn worked(&self) {
        self.has_worked.store(true, Ordering::Relaxed);
    }

    /// `text` without this session's tokens and passwords.
    pub fn safe(&self, text: &str) -> String {
        without(&self.secrets, text)
    }
}

fn without(secrets: &Values, text: &str) -> String {
    let mut text = text.to_owned();
    secrets.scrub(&mut text);
    text
}

/// `io::Error::source` skips the error that it wraps.
fn causes(error: &kube::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(Some(error as &dyn Error), |error| match error.downcast_ref::<std::io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => (*error).source(),
    })
}

/// The innermost cause, on one line.
pub(in crate::live) fn cause(error: &kube::Error) -> String {
    let innermost = causes(error).last().map(ToString::to_string).unwrap_or_default();
    sensitive::text(innermost.lines().next().unwrap_or_default()).into_owned()
}
