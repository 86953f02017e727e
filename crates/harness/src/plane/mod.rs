//! A real Kubernetes control plane, entirely on loopback.

mod client;
mod command;
mod load;
mod process;
mod scheduling;

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use podfate_data::{Value, Version, map};

pub use self::client::{Answer, Client, Identity};
pub use self::command::Args;
use self::process::Group;
pub use self::scheduling::Scores;
use crate::install;
use crate::tls::Credentials;

const API_FLAGS: &[&str] = &[
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    // Inside 127/8, so that a webhook given as a Service is never dialled off this machine.
    "--service-cluster-ip-range=127.77.0.0/16",
    "--tls-cert-file=server.crt",
    "--tls-private-key-file=server.key",
    "--token-auth-file=tokens.csv",
    "--authorization-mode=RBAC",
    "--allow-privileged",
    "--service-account-key-file=accounts.pub",
    "--service-account-signing-key-file=accounts.key",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--audit-policy-file=audit.yaml",
    "--audit-log-path=audit.log",
];

/// The audit log is the only place that shows a controller's refused request.
const AUDIT_POLICY: &str = r#"
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: RequestResponse
  verbs: [create]
  userGroups: ["system:serviceaccounts"]
  resources: [{group: "", resources: [pods]}, {group: apps, resources: [replicasets]}, {group: batch, resources: [jobs]}]
"#;

/// Every node is scored, and no pod is preempted: a case must not evict what the next one counts on.
const SCHEDULER_CONFIG: &str = r#"
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: kubeconfig}
leaderElection: {leaderElect: false}
percentageOfNodesToScore: 100
profiles: [{plugins: {postFilter: {disabled: [{name: "*"}]}}}]
"#;

/// etcd and kube-apiserver, and on request more. They end when this is dropped or the process is interrupted.
pub struct Plane {
    bin: PathBuf,
    client: Client,
    group: Arc<Group>,
}

impl Plane {
    /// Starts a version, installing it if need be, and waits until it is ready. `flags` are for kube-apiserver.
    pub fn start(version: Version, flags: &[String]) -> Result<Plane> {
        let bin = install::kubernetes(version)?;
        let credentials = Credentials::generate("kube-apiserver")?;
        let [api_port, store_port, peer_port] = free_ports()?;
        let client = Client::new(format!("https://127.0.0.1:{api_port}"), credentials.authority.der());
        let plane = Plane { bin, client, group: Group::new()? };
        plane.write_configuration(&credentials)?;

        let store = format!("http://127.0.0.1:{store_port}");
        let mut etcd = plane.command("etcd");
        etcd.args(["--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls", &store]);
        etcd.args(["--advertise-client-urls", &store, &format!("--listen-peer-urls=http://127.0.0.1:{peer_port}")]);
        plane.group.spawn("etcd", &mut etcd)?;

        let mut api = plane.command("kube-apiserver");
        api.args(API_FLAGS).args([format!("--etcd-servers={store}"), format!("--secure-port={api_port}")]).args(flags);
        plane.group.spawn("kube-apiserver", &mut api)?;

        let answers = |path| plane.client.get(path).is_ok_and(|answer| answer.code == 200);
        plane.wait("kube-apiserver", || {
            Ok((answers("/readyz") && answers("/api/v1/namespaces/default")).then_some(()))
        })?;
        Ok(plane)
    }

    /// A client that is the admin.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The admin's kubeconfig file.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder().join("kubeconfig")
    }

    /// A temporary folder that goes with the control plane.
    pub fn folder(&self) -> &Path {
        self.group.folder()
    }

    /// The folder of this version's programs.
    pub fn bin(&self) -> &Path {
        &self.bin
    }

    /// One of this version's programs, such as kubectl, pointed at this control plane.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.bin.join(program));
        command.env("KUBECONFIG", self.kubeconfig());
        command
    }

    /// Starts the controllers of the workload kinds, each under its own service account.
    pub fn start_controllers(&self) -> Result<()> {
        let controllers = "--controllers=deployment,replicaset,replicationcontroller,statefulset,daemonset,job,cronjob";
        let flags = [controllers, "--use-service-account-credentials", "--kube-api-qps=200"];
        self.start_manager("kube-controller-manager", &flags)
    }

    /// Starts the scheduler, which logs the score of every node that passes its filters.
    pub fn start_scheduler(&self) -> Result<()> {
        let flags = ["--config=scheduler.yaml", "--secure-port=0", "-v=1", "--vmodule=schedule_one=10"];
        self.group.spawn("kube-scheduler", self.command("kube-scheduler").args(flags))
    }

    /// The output so far of a server, or with `audit` a line for each pod, ReplicaSet and Job that a controller asked
    /// for.
    pub fn log(&self, name: &str) -> Result<String> {
        self.group.log(name)
    }

    /// The largest resident set that kube-apiserver has had, in KiB.
    pub fn peak_memory(&self) -> Result<u64> {
        let id = self.group.id("kube-apiserver").context("kube-apiserver has ended")?;
        let status = fs::read_to_string(format!("/proc/{id}/status"))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
        Ok(peak.context("the kernel does not tell peak memory")?.parse()?)
    }

    /// Polls until `probe` finds something, for two minutes at most and while every server runs.
    pub fn wait<T>(&self, what: &str, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        wait(what, 120, || self.group.ensure_running().and_then(|()| probe()))
    }

    /// Starts a program in the control plane's folder, to end with it.
    pub fn spawn(&self, name: &str, command: &mut Command) -> Result<()> {
        self.group.spawn(name, command)
    }

    /// Fails if a server has ended.
    pub fn ensure_running(&self) -> Result<()> {
        self.group.ensure_running()
    }

    pub(crate) fn start_manager(&self, name: &str, flags: &[&str]) -> Result<()> {
        let mut manager = self.command("kube-controller-manager");
        manager.args(["--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false"]).args(flags);
        self.group.spawn(name, &mut manager)
    }

    fn write_configuration(&self, server: &Credentials) -> Result<()> {
        let accounts = rcgen::KeyPair::generate()?;
        let files = [
            ("server.crt", server.certificate.pem()),
            ("server.key", server.key.serialize_pem()),
            ("accounts.key", accounts.serialize_pem()),
            ("accounts.pub", accounts.public_key_pem()),
            ("tokens.csv", format!("{},admin,admin,system:masters\n", client::TOKEN)),
            ("audit.yaml", AUDIT_POLICY.to_owned()),
            ("scheduler.yaml", SCHEDULER_CONFIG.to_owned()),
            ("kubeconfig", kubeconfig(self.client.url(), &server.bundle()).to_string()),
        ];
        Ok(files.iter().try_for_each(|(name, text)| fs::write(self.folder().join(name), text))?)
    }
}

fn kubeconfig(url: &str, bundle: &str) -> Value {
    let only = |field: &str, value: Value| vec![map! { "name" => "plane", field => value }];
    map! {
        "apiVersion" => "v1",
        "kind" => "Config",
        "current-context" => "plane",
        "clusters" => only("cluster", map! { "server" => url, "certificate-authority-data" => bundle }),
        "users" => only("user", map! { "token" => client::TOKEN }),
        "contexts" => only("context", map! { "cluster" => "plane", "user" => "plane" }),
    }
}

/// All are held at once, so that they differ.
fn free_ports() -> Result<[u16; 3]> {
    let bind = || TcpListener::bind("127.0.0.1:0");
    let (a, b, c) = (bind()?, bind()?, bind()?);
    Ok([a.local_addr()?.port(), b.local_addr()?.port(), c.local_addr()?.port()])
}

/// Polls until `probe` finds something, for so many seconds at most.
pub fn wait<T>(what: &str, seconds: u64, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(found) = probe()? {
            return Ok(found);
        }
        ensure!(start.elapsed().as_secs() < seconds, "waited {seconds} s for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
