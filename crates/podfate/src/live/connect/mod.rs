//! From kubeconfig to a client, as kubectl has it.

mod address;
mod credential;
mod identity;
mod kubeconfig;
mod plugin;
mod session;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context as _, anyhow, bail, ensure};
use podfate_data::{Value, map};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::Client;
use address::Address;
use credential::Issuer;
use kubeconfig::{Context, Kubeconfigs, data_or_file};
pub(super) use session::{Connection, Session, cause};

/// The workaround wherever kubectl can connect and podfate cannot.
const THROUGH_KUBECTL: &str = "run `kubectl proxy`, and use a kubeconfig whose server is its address";

/// Which cluster is contacted.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "The connection", about = None, long_about = None)]
#[group(id = "connection")]
pub struct Flags {
    /// The kubeconfig context [default: the current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The kubeconfig [default: $KUBECONFIG, ~/.kube/config, or the pod's own account]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// How long to wait for one answer or a credential plugin, such as 30s or 2m [default: 10s at first, then 60s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub request_timeout: Option<Duration>,
    /// The connection, if a command has made it already. A credential plugin then runs only once.
    #[arg(skip)]
    pub open: Option<Client>,
}

pub(crate) fn parse_duration(text: &str) -> Result<Duration, String> {
    let spelled = if text.bytes().all(|byte| byte.is_ascii_digit()) { format!("{text}s") } else { text.to_owned() };
    let duration = spelled.parse::<jiff::SignedDuration>().ok().and_then(|signed| Duration::try_from(signed).ok());
    duration
        .filter(|duration| (1..=86_400_000).contains(&duration.as_millis()))
        .ok_or_else(|| "write it as 30s or 2m, up to 24h".into())
}

impl Flags {
    /// A client whose server has answered.
    pub fn connect(&self) -> anyhow::Result<Client> {
        if let Some(client) = &self.open {
            return Ok(client.clone());
        }
        // This fails only if one is installed already.
        _ = identity::crypto().install_default();
        let kubeconfigs = Kubeconfigs::read(self.kubeconfig.as_deref())?;
        let connection = match self.context.as_deref().filter(|name| !name.is_empty()).or(kubeconfigs.current()) {
            Some(name) => self.of_context(&kubeconfigs.context(name)?)?,
            None if self.kubeconfig.is_none() && std::env::var_os("KUBERNETES_SERVICE_HOST").is_some() => in_cluster()?,
            None => return Err(kubeconfigs.no_context(self.kubeconfig.as_deref())),
        };
        Client::greet(connection, self.request_timeout)
    }

    fn of_context(&self, Context { namespace, cluster, user }: &Context) -> anyhow::Result<Connection> {
        let authority = data_or_file(cluster, "certificate-authority")?;
        let is_insecure = cluster["insecure-skip-tls-verify"].is_true();
        let written = cluster["server"].as_str().context("the kubeconfig's cluster has no server")?;
        let server = Address::parse(written, if authority.is_some() || is_insecure { "https" } else { "http" });
        let server = server.filter(|server| matches!(server.url.scheme_str(), Some("http" | "https")));
        let server = server.context("the kubeconfig's server is no URL such as https://HOST:PORT")?;

        let mut config = kube::Config::new(server.url.clone());
        config.default_namespace.clone_from(namespace);
        config.root_cert = authority.as_deref().map(roots).transpose()?;
        config.accept_invalid_certs = is_insecure;
        config.tls_server_name = cluster["tls-server-name"].as_str().map(str::to_owned);
        config.disable_compression = cluster["disable-compression"].is_true();
        // kubectl sends no credential over plain HTTP. On loopback nobody can overhear it.
        let sends_credentials = server.is_tls() || server.is_loopback();
        config.auth_info = left_to_kube(user, sends_credentials)?;
        let issuer = match sends_credentials {
            true => Issuer::of(user, cluster, server.login(), self.request_timeout)?,
            false => Issuer::default(),
        };
        connection(config, server, cluster["proxy-url"].as_str(), issuer)
    }
}

/// The in-cluster configuration, with the pod's ServiceAccount token.
fn in_cluster() -> anyhow::Result<Connection> {
    let mut config = kube::Config::incluster().context("there is no kubeconfig, and the pod has no account's token")?;
    let user = map! { "tokenFile" => config.auth_info.token_file.take().unwrap_or_default() };
    let server = Address::parse(&config.cluster_url.to_string(), "https").context("the pod's API server has no URL")?;
    connection(config, server, None, Issuer::of(&user, Value::null(), None, None)?)
}

fn connection(
    mut config: kube::Config,
    server: Address,
    proxy: Option<&str>,
    issuer: Issuer,
) -> anyhow::Result<Connection> {
    let proxy = server.proxy(proxy, |name| std::env::var(name).ok())?;
    config.proxy_url = proxy.as_ref().and_then(Address::as_proxy);
    config.default_retry = false;
    Ok(Connection { config, server, proxy, issuer, state: Mutex::default() })
}

fn roots(pem: &[u8]) -> anyhow::Result<Vec<Vec<u8>>> {
    let roots: Vec<_> = CertificateDer::pem_slice_iter(pem).flatten().map(|root| root.to_vec()).collect();
    ensure!(!roots.is_empty(), "the kubeconfig's certificate-authority holds no certificate in PEM");
    Ok(roots)
}

/// The part of `user` that kube-rs handles as kubectl does: impersonation and OIDC.
fn left_to_kube(user: &Value, sends_credentials: bool) -> anyhow::Result<kube::config::AuthInfo> {
    let mut part = user.clone();
    part.make_map().retain(|field, _| {
        matches!(field.as_str(), "as" | "as-uid" | "as-groups" | "as-user-extra")
            || sends_credentials && field == "auth-provider"
    });
    if let Some(name) = part["auth-provider"]["name"].as_str().filter(|name| *name != "oidc") {
        bail!("kubectl has dropped the auth-provider {name}: get a new kubeconfig, with the cloud's exec plugin");
    }
    // The parser's own message would quote the value.
    let parsed = serde_json::to_value(&part).and_then(serde_json::from_value);
    parsed.map_err(|_| anyhow!("the kubeconfig's user has an `as` field or an auth-provider of the wrong type"))
}
