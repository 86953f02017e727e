//! From kubeconfig to a client, as kubectl has it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{anyhow, bail};
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::Client;
use crate::net;

/// Which cluster is contacted.
#[derive(clap::Args, Clone, Default, Debug)]
#[command(next_help_heading = "The connection", about = None, long_about = None)]
#[group(id = "connection")]
pub struct Flags {
    /// The kubeconfig context [default: the current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The kubeconfig [default: $KUBECONFIG, ~/.kube/config, or the pod's own account]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// How long to wait for one answer, such as 30s or 2m [default: 10s for the first, then 60s]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub request_timeout: Option<Duration>,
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
        // This fails only if one is installed already.
        _ = net::crypto().install_default();
        let runtime = net::runtime()?;
        let mut config = runtime.block_on(self.config())?;
        config.default_retry = false;
        let (server, impersonates) = (config.cluster_url.to_string(), config.auth_info.impersonate.is_some());
        let entered = runtime.enter();
        let client = kube::Client::try_from(config)
            .map_err(|error| anyhow!("cannot use the credentials for {server}: {}", describe(&error)))?;
        drop(entered);
        Client::greet(client, server, impersonates, self.request_timeout)
    }

    async fn config(&self) -> anyhow::Result<kube::Config> {
        let kubeconfig = self.kubeconfig.as_ref().map_or_else(usual_kubeconfig, Kubeconfig::read_from);
        let kubeconfig = match kubeconfig {
            Ok(kubeconfig) => kubeconfig,
            Err(KubeconfigError::ReadConfig(..) | KubeconfigError::FindPath)
                if self.is_default() && is_in_cluster() =>
            {
                return Ok(kube::Config::incluster()?);
            }
            Err(KubeconfigError::ReadConfig(error, path)) => {
                bail!("cannot read the kubeconfig {}: {error}", path.display())
            }
            // The parser's own message quotes the file, credentials and all.
            Err(_) => bail!("the kubeconfig is not valid; `kubectl config view` says where"),
        };
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        kube::Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(|error| match error {
            KubeconfigError::CurrentContextNotSet => anyhow!("the kubeconfig has no current context: pass --context"),
            KubeconfigError::LoadContext(name) => anyhow!("the kubeconfig has no context {name}"),
            other => anyhow!("cannot use the kubeconfig: {other}"),
        })
    }

    fn is_default(&self) -> bool {
        self.kubeconfig.is_none() && self.context.is_none()
    }
}

/// As kubectl does, this passes over the files in `$KUBECONFIG` that do not exist.
fn usual_kubeconfig() -> Result<Kubeconfig, KubeconfigError> {
    let listed = std::env::var_os("KUBECONFIG").unwrap_or_default();
    let mut files = std::env::split_paths(&listed).filter(|path| path.exists()).map(Kubeconfig::read_from);
    let Some(first) = files.next() else { return Kubeconfig::read() };
    files.try_fold(first?, |merged, next| merged.merge(next?))
}

fn is_in_cluster() -> bool {
    std::env::var_os("KUBERNETES_SERVICE_HOST").is_some()
}

/// The innermost cause, on one line, and never what a credential plugin printed on its standard output.
pub(super) fn describe(error: &kube::Error) -> String {
    use kube::client::AuthError;
    match error {
        kube::Error::Auth(AuthError::AuthExecRun { out, .. }) => {
            let said = String::from_utf8_lossy(&out.stderr);
            format!("the credential plugin failed ({}) {}", out.status, said.lines().last().unwrap_or_default())
                .trim_end()
                .to_owned()
        }
        kube::Error::Auth(AuthError::AuthExecParse(_)) => "the credential plugin printed no ExecCredential".into(),
        kube::Error::Auth(AuthError::AuthExecStart(error)) => format!("the credential plugin does not start: {error}"),
        other => {
            let causes = std::iter::successors(Some(other as &dyn std::error::Error), |error| error.source());
            causes.last().map(ToString::to_string).unwrap_or_default().lines().next().unwrap_or_default().to_owned()
        }
    }
}
