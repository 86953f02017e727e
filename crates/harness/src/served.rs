//! A running `podfate serve`, or a peer, on loopback.

use std::fs::{self, File};
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use podfate_data::{Gvk, Value, map};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

pub use crate::plane::wait;

/// A folder with an authority in `ca.crt`, and a certificate from it for 127.0.0.1 in `tls.crt` and `tls.key`.
pub struct Site {
    folder: TempDir,
    authority: CertifiedIssuer<'static, KeyPair>,
    /// A port that was free when the site was made.
    pub address: SocketAddr,
}

impl Site {
    /// A fresh one.
    pub fn new() -> Result<Site> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "site-ca");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let site = Site {
            folder: TempDir::new()?,
            authority: CertifiedIssuer::self_signed(params, KeyPair::generate()?)?,
            address: TcpListener::bind("127.0.0.1:0")?.local_addr()?,
        };
        site.write("ca.crt", &site.authority.pem())?;
        site.issue(3000)?;
        Ok(site)
    }

    /// A file in its folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Replaces a file at a stroke.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let (draft, path) = (self.path(".draft"), self.path(name));
        fs::create_dir_all(path.parent().context("no folder")?)?;
        fs::write(&draft, text)?;
        Ok(fs::rename(draft, path)?)
    }

    /// Replaces the certificate by one that expires when `year` begins. Returns that time in seconds.
    pub fn issue(&self, year: i32) -> Result<i64> {
        let (mut params, key) = (CertificateParams::new(["127.0.0.1".to_owned()])?, KeyPair::generate()?);
        params.not_after = rcgen::date_time_ymd(year, 1, 1);
        self.write("tls.key", &key.serialize_pem())?;
        self.write("tls.crt", &params.signed_by(&key, &self.authority)?.pem())?;
        Ok(params.not_after.unix_timestamp())
    }

    /// `podfate serve` on this site's address, with its certificate. It has yet to be given policies.
    pub fn serve(&self, podfate: &Path) -> Command {
        let mut command = Command::new(podfate);
        command.args(["serve", "--tls-cert=tls.crt", "--tls-key=tls.key", "--reload-interval=50ms"]);
        command.arg(format!("--listen={}", self.address)).current_dir(self.folder.path());
        command
    }

    /// Starts a server, and waits until it listens.
    pub fn start(&self, command: &mut Command) -> Result<Running> {
        self.start_logging_to(command, File::create(self.path("server.log"))?.into())
    }

    /// The same, with its standard error somewhere else than in [`Running::log`].
    pub fn start_logging_to(&self, command: &mut Command, stderr: Stdio) -> Result<Running> {
        command.current_dir(self.folder.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr);
        let mut running = Running { child: command.spawn()?, log: self.path("server.log") };
        wait("the server to listen", 60, || match running.child.try_wait()? {
            Some(status) => bail!("the server ended ({status}):\n{}", running.log()?),
            None => Ok(std::net::TcpStream::connect(self.address).ok()),
        })?;
        Ok(running)
    }

    /// A client with connections of its own. It shows the certificate of `identity`, if there is one.
    pub fn caller(&self, identity: Option<&Site>) -> Result<Caller> {
        let roots = RootCerts::new_with_certs(&[Certificate::from_der(self.authority.der()).to_owned()]);
        let certificate = |site: &Site| -> Result<ClientCert> {
            let chain = [Certificate::from_pem(&fs::read(site.path("tls.crt"))?)?];
            Ok(ClientCert::new_with_certs(&chain, PrivateKey::from_pem(&fs::read(site.path("tls.key"))?)?))
        };
        let tls = TlsConfig::builder().root_certs(roots).client_cert(identity.map(certificate).transpose()?);
        let tls = tls.unversioned_rustls_crypto_provider(crate::tls::provider());
        let config = ureq::Agent::config_builder().tls_config(tls.build()).proxy(None).http_status_as_error(false);
        Ok(Caller {
            agent: config.timeout_global(Some(Duration::from_secs(60))).build().into(),
            url: format!("https://{}", self.address),
        })
    }

    /// A TLS connection to write bytes to.
    pub fn connect(&self) -> Result<rustls::StreamOwned<rustls::ClientConnection, std::net::TcpStream>> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(self.authority.der().clone())?;
        let config = rustls::ClientConfig::builder_with_provider(crate::tls::provider())
            .with_safe_default_protocol_versions()?;
        let config = config.with_root_certificates(roots).with_no_client_auth();
        let mut connection = rustls::ClientConnection::new(config.into(), self.address.ip().into())?;
        let mut socket = std::net::TcpStream::connect(self.address)?;
        socket.set_read_timeout(Some(Duration::from_secs(60)))?;
        connection.complete_io(&mut socket)?;
        Ok(rustls::StreamOwned::new(connection, socket))
    }
}

/// A server, which ends when this is dropped.
pub struct Running {
    child: Child,
    log: PathBuf,
}

impl Running {
    /// What it has logged.
    pub fn log(&self) -> Result<String> {
        Ok(fs::read_to_string(&self.log)?)
    }

    /// Waits for a line of the log that holds `part`.
    pub fn logged(&self, part: &str) -> Result<Value> {
        let find = |log: String| log.lines().find(|line| line.contains(part)).and_then(|it| Value::from_json(it).ok());
        wait(part, 60, || Ok(find(self.log()?)))
    }

    /// `VmRSS` or `VmHWM`, in MB.
    pub fn memory(&self, field: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let figure = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1));
        Ok(figure.context("the kernel does not tell memory")?.parse::<f64>()? * 1024e-6)
    }

    /// Sends SIGTERM.
    pub fn terminate(&self) -> Result<()> {
        let status = Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())]).status()?;
        ensure!(status.success(), "cannot signal the server");
        Ok(())
    }

    /// Waits for its end.
    pub fn ended(&mut self) -> Result<ExitStatus> {
        wait("the server to end", 60, || Ok(self.child.try_wait()?))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // An error means that it has ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A keep-alive client of a site.
pub struct Caller {
    agent: ureq::Agent,
    url: String,
}

impl Caller {
    /// The status code and the body.
    pub fn get(&self, path: &str) -> Result<(u16, String)> {
        let mut response = self.agent.get(format!("{}{path}", self.url)).call()?;
        Ok((response.status().as_u16(), response.body_mut().read_to_string()?))
    }

    /// The status code and the body.
    pub fn post(&self, path: &str, body: &str) -> Result<(u16, String)> {
        let mut response =
            self.agent.post(format!("{}{path}", self.url)).content_type("application/json").send(body)?;
        Ok((response.status().as_u16(), response.body_mut().read_to_string()?))
    }

    /// The JSON of an answer that must be a 200.
    pub fn ask(&self, path: &str, body: &str) -> Result<Value> {
        let (code, text) = self.post(path, body)?;
        ensure!(code == 200, "{path} answers {code}: {text}");
        Ok(Value::from_json(text)?)
    }

    /// Waits until a metric, named with its labels, has this value.
    pub fn await_metric(&self, name: &str, value: i64) -> Result<()> {
        let wanted = format!("podfate_{name} {value}");
        wait(&wanted, 60, || Ok(self.get("/metrics")?.1.lines().any(|line| line == wanted).then_some(())))
    }
}

/// The AdmissionReview for creating `object`, or for updating `old` to it.
pub fn review(object: &Value, old: Option<&Value>) -> Value {
    let Gvk { group, version, kind } = Gvk::of(object);
    let plural = format!("{}s", kind.to_lowercase());
    let request = map! {
        "uid" => format!("uid-{}", object.name()),
        "kind" => map! { "group" => &group, "version" => &version, "kind" => kind },
        "resource" => map! { "group" => group, "version" => version, "resource" => plural },
        "name" => object.name(),
        "namespace" => object.namespace(),
        "operation" => if old.is_some() { "UPDATE" } else { "CREATE" },
        "userInfo" => map! { "username" => "user" },
        "object" => object,
        "oldObject" => old.cloned().unwrap_or_default(),
    };
    map! { "apiVersion" => "admission.k8s.io/v1", "kind" => "AdmissionReview", "request" => request }
}
