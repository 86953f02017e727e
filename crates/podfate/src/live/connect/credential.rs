//! The credentials of a kubeconfig's user, and when they expire.

use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::AuthInfo;
use podfate_data::Value;

use super::identity::Identity;
use super::kubeconfig::data_or_file;
use super::plugin::Plugin;

/// kubectl reads a token file again this often, since the kubelet rotates it (`NewCachedFileTokenSource`,
/// k8s.io/client-go/transport/token_source.go).
const TOKEN_FILE_LIFE: Duration = Duration::from_secs(60);

#[derive(Clone, Default, PartialEq)]
pub(super) struct Credential {
    pub token: Option<String>,
    /// A user's name and password.
    pub login: Option<(String, String)>,
    pub identity: Option<Identity>,
}

/// Where credentials come from.
#[derive(Default)]
pub(super) struct Issuer {
    written: Credential,
    token_file: Option<String>,
    plugin: Option<Plugin>,
}

impl Issuer {
    /// `login` is that in the server's URL. `patience` is `--request-timeout`.
    pub fn of(
        user: &Value,
        cluster: &Value,
        login: Option<(String, String)>,
        patience: Option<Duration>,
    ) -> anyhow::Result<Issuer> {
        let text = |field: &str| user[field].as_str().map(str::to_owned);
        let mut written = Credential {
            token: text("token"),
            login: text("username").map(|name| (name, text("password").unwrap_or_default())),
            identity: Identity::of(data_or_file(user, "client-certificate")?, data_or_file(user, "client-key")?)?,
        };
        // client-go skips the exec plugin if any other credential is set (`UpdateTransportConfig`, client-go's
        // auth/exec/exec.go).
        let needs_plugin = user.has("exec") && written == Credential::default() && !user.has("tokenFile");
        let plugin = needs_plugin.then(|| Plugin::of(&user["exec"], cluster, patience)).transpose()?;
        written.login = written.login.or(login);
        Ok(Issuer { written, token_file: text("tokenFile"), plugin })
    }

    /// Whether asking again may give another credential.
    pub fn renews(&self) -> bool {
        self.plugin.is_some() || self.token_file.is_some()
    }

    /// A credential, and when to ask for the next.
    pub fn issue(&self) -> anyhow::Result<(Credential, Option<SystemTime>)> {
        let (mut credential, mut expiry) = match &self.plugin {
            Some(plugin) => plugin.run()?,
            None => (self.written.clone(), None),
        };
        if let Some(path) = &self.token_file {
            // The file wins over a token beside it, which serves only while the file cannot be read.
            match std::fs::read_to_string(path) {
                Ok(token) if !token.trim().is_empty() => credential.token = Some(token),
                _ if credential.token.is_some() => {}
                Ok(_) => anyhow::bail!("the token file {path} is empty"),
                Err(error) => return Err(error).with_context(|| format!("cannot read the token file {path}")),
            }
            expiry = Some(SystemTime::now() + TOKEN_FILE_LIFE);
        }
        credential.token = credential.token.map(|token| token.trim().to_owned());
        let is_header = credential.token.as_ref().is_none_or(|token| !token.contains(char::is_control));
        ensure!(is_header, "the token has a line break or a control character in it; write it on one line");
        Ok((credential, expiry))
    }
}

impl Credential {
    pub fn add_to(&self, info: &mut AuthInfo) {
        info.token = self.token.clone().map(Into::into);
        if let Some((name, password)) = self.login.clone().filter(|_| self.token.is_none()) {
            (info.username, info.password) = (Some(name), Some(password.into()));
        }
        if let Some(Identity { certificate, key }) = &self.identity {
            info.client_certificate_data = Some(BASE64_STANDARD.encode(certificate));
            info.client_key_data = Some(BASE64_STANDARD.encode(key).into());
        }
    }

    /// What a server or a gateway may quote of it.
    pub fn secrets(&self) -> impl Iterator<Item = String> {
        self.token.clone().into_iter().chain(self.login.iter().flat_map(login_secrets))
    }
}

/// A password, plain and as its header has it.
pub(super) fn login_secrets((name, password): &(String, String)) -> [String; 2] {
    [BASE64_STANDARD.encode(format!("{name}:{password}")), password.clone()]
}
