//! Credential plugins, by the `ExecCredential` protocol of client.authentication.k8s.io. What a plugin prints on its
//! standard output is secret, and no error here holds any of it.

use std::io::{self, IsTerminal, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use podfate_data::{Value, map};

use super::credential::Credential;
use super::identity::Identity;
use super::kubeconfig::data_or_file;

const UNATTENDED: Duration = Duration::from_secs(60);
/// Someone at a terminal may have to log in through a browser.
const ATTENDED: Duration = Duration::from_secs(300);
const LONGEST_OUTPUT: u64 = 1 << 20;
const POLL: Duration = Duration::from_millis(5);
/// How long the pipes of a plugin that has ended may stay open, as a browser that it started keeps them.
const LINGER: Duration = Duration::from_millis(500);

pub(super) struct Plugin {
    /// The kubeconfig's `exec`.
    exec: Value,
    /// The `spec` of the ExecCredential that the plugin gets in `$KUBERNETES_EXEC_INFO`.
    spec: Value,
    patience: Duration,
}

impl Plugin {
    pub fn of(exec: &Value, cluster: &Value, patience: Option<Duration>) -> anyhow::Result<Plugin> {
        ensure!(!exec["command"].str().is_empty(), "the kubeconfig's exec has no command");
        let is_interactive = match (exec["interactiveMode"].str(), io::stdin().is_terminal()) {
            ("Never", _) => false,
            ("Always", false) => bail!(
                "the credential plugin has interactiveMode: Always, but standard input is no terminal; \
                 name the manifests' files, or set IfAvailable"
            ),
            (_, is_terminal) => is_terminal,
        };
        let mut spec = map! { "interactive" => is_interactive };
        if exec["provideClusterInfo"].is_true() {
            spec.set("cluster", told_of(cluster)?);
        }
        let usual = if is_interactive || io::stderr().is_terminal() { ATTENDED } else { UNATTENDED };
        Ok(Plugin { exec: exec.clone(), spec, patience: patience.unwrap_or(usual) })
    }

    /// The credential, and when it expires.
    pub fn run(&self) -> anyhow::Result<(Credential, Option<SystemTime>)> {
        let name = self.exec["command"].str();
        let printed = self.output().with_context(|| format!("the credential plugin {name} fails"))?;
        read(printed).with_context(|| format!("cannot use what the credential plugin {name} printed"))
    }

    fn start(&self) -> anyhow::Result<Child> {
        let info = map! { "apiVersion" => &self.exec["apiVersion"], "kind" => "ExecCredential", "spec" => &self.spec };
        let mut command = Command::new(self.exec["command"].str());
        command.args(self.exec["args"].strs());
        command.envs(self.exec["env"].items().iter().map(|entry| (entry["name"].str(), entry["value"].str())));
        command.env("KUBERNETES_EXEC_INFO", info.to_string()).stdout(Stdio::piped());
        command.stdin(if self.spec["interactive"].is_true() { Stdio::inherit() } else { Stdio::null() });
        // Prompts must reach a terminal. A pipe is copied, not inherited, since a child that outlives podfate would
        // keep it open.
        command.stderr(if io::stderr().is_terminal() { Stdio::inherit() } else { Stdio::piped() });
        command.spawn().map_err(|error| match self.exec["installHint"].str().trim() {
            "" => anyhow!("it does not start: {error}"),
            hint => anyhow!("it does not start: {error}. {}", hint.split_whitespace().collect::<Vec<_>>().join(" ")),
        })
    }

    fn output(&self) -> anyhow::Result<Vec<u8>> {
        let mut child = self.start()?;
        let (sender, pieces) = mpsc::channel();
        if let Some(mut stderr) = child.stderr.take() {
            let open = sender.clone();
            std::thread::spawn(move || (io::copy(&mut stderr, &mut io::stderr()), drop(open)));
        }
        let mut stdout = child.stdout.take().context("it has no output")?.take(LONGEST_OUTPUT);
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = stdout.read(&mut buffer) {
                _ = sender.send(buffer[..count].to_vec());
            }
        });
        let status = self.wait(&mut child)?;
        let printed = std::iter::from_fn(|| pieces.recv_timeout(LINGER).ok()).flatten().collect();
        ensure!(status.success(), "it ends with {status}");
        Ok(printed)
    }

    fn wait(&self, child: &mut Child) -> anyhow::Result<ExitStatus> {
        let deadline = Instant::now() + self.patience;
        while Instant::now() < deadline {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            std::thread::sleep(POLL);
        }
        _ = child.kill().and_then(|()| child.wait());
        bail!("it does not end within {:?}; log in with kubectl first, or raise --request-timeout", self.patience)
    }
}

/// The cluster, as `provideClusterInfo` asks for it.
fn told_of(cluster: &Value) -> anyhow::Result<Value> {
    let mut told = cluster.clone();
    let fields = ["server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression"];
    told.make_map().retain(|field, _| fields.contains(&field.as_str()));
    if let Some(authority) = data_or_file(cluster, "certificate-authority")? {
        told.set("certificate-authority-data", BASE64_STANDARD.encode(authority));
    }
    let own = cluster["extensions"].items().iter().find(|entry| entry["name"] == "client.authentication.k8s.io/exec");
    told.set("config", own.map(|entry| entry["extension"].clone()).unwrap_or_default());
    Ok(told)
}

fn read(printed: Vec<u8>) -> anyhow::Result<(Credential, Option<SystemTime>)> {
    let documents = podfate_yaml::decode(printed).ok().and_then(|text| podfate_yaml::read(&text).ok());
    let first = documents.unwrap_or_default().into_iter().next();
    let status = first.and_then(|mut first| first.value.remove("status")).context("it is no ExecCredential")?;
    let text = |field: &str| status[field].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let pem = |field: &str| text(field).map(String::into_bytes);
    let identity = Identity::of(pem("clientCertificateData"), pem("clientKeyData"))?;
    ensure!(identity.is_some() || text("token").is_some(), "it has no token and no client certificate");
    let expiry = text("expirationTimestamp").map(|time| time.parse::<jiff::Timestamp>()).transpose();
    let expiry = expiry.map_err(|_| anyhow!("its expirationTimestamp is no time"))?.map(SystemTime::from);
    // A credential that is expired already, as with clock skew, is used until the server refuses it.
    let expiry = expiry.filter(|expiry| *expiry > SystemTime::now());
    Ok((Credential { token: text("token"), login: None, identity }, expiry))
}
