//! Services, which lead from the guest's pods to kube-apiserver and back. All of it stays on loopback.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::{fs, thread};

use anyhow::{Context, Result};
use podfate_data::{Value, map};
use tempfile::TempDir;

use super::Guest;

/// Where services.sh listens in the guest.
const GUEST_PORT: u16 = 7443;

/// Carries kube-apiserver's calls to Services into the guest, as konnectivity does in a managed cluster.
pub(super) struct Tunnel {
    folder: TempDir,
    port: u16,
}

impl Tunnel {
    pub(super) fn open() -> Result<Tunnel> {
        let (folder, port) = (tempfile::tempdir()?, TcpListener::bind("127.0.0.1:0")?.local_addr()?.port());
        let socket = folder.path().join("socket");
        let transport = map! { "uds" => map! { "udsName" => socket.display().to_string() } };
        let connection = map! { "proxyProtocol" => "HTTPConnect", "transport" => transport };
        let configuration = map! {
            "apiVersion" => "apiserver.k8s.io/v1beta1",
            "kind" => "EgressSelectorConfiguration",
            "egressSelections" => vec![map! { "name" => "cluster", "connection" => connection }],
        };
        fs::write(folder.path().join("egress.json"), configuration.to_string())?;
        let listener = UnixListener::bind(socket)?;
        // kube-apiserver reports a call that fails.
        thread::spawn(move || listener.incoming().flatten().for_each(|call| drop(carry(call, port))));
        Ok(Tunnel { folder, port })
    }

    pub(super) fn server_flag(&self) -> String {
        format!("--egress-selector-config-file={}", self.folder.path().join("egress.json").display())
    }

    pub(super) fn qemu_option(&self) -> String {
        format!("hostfwd=tcp:127.0.0.1:{}-:{GUEST_PORT}", self.port)
    }
}

fn carry(call: UnixStream, port: u16) -> io::Result<()> {
    fn pour(
        mut from: impl Read + Send + 'static,
        mut to: impl Write + Send + 'static,
        end: impl FnOnce() + Send + 'static,
    ) {
        thread::spawn(move || (io::copy(&mut from, &mut to), end()));
    }
    let guest = TcpStream::connect(("127.0.0.1", port))?;
    let (call_end, guest_end) = (call.try_clone()?, guest.try_clone()?);
    pour(call.try_clone()?, guest.try_clone()?, move || drop(guest_end.shutdown(Shutdown::Write)));
    pour(guest, call, move || drop(call_end.shutdown(Shutdown::Write)));
    Ok(())
}

impl Guest {
    /// Lets the pods that start from now on reach the Service `kubernetes`.
    pub fn start_services(&self) -> Result<()> {
        self.run(include_str!("services.sh")).map(drop)
    }

    /// Lets kube-apiserver reach a pod of a Service, at its first port. Does nothing while none of them is ready.
    pub fn route(&self, namespace: &str, name: &str) -> Result<()> {
        let (client, home) = (self.plane.client(), format!("/api/v1/namespaces/{namespace}"));
        let service = client.get(&format!("{home}/services/{name}"))?.success()?;
        let (selector, port) = (service["spec"]["selector"].entries(), &service["spec"]["ports"][0]);
        let serves =
            |pod: &Value| is_ready(pod) && selector.iter().all(|(key, value)| pod.labels()[key.as_str()] == *value);
        let Some(pod) = client.list(&format!("{home}/pods"))?.into_iter().find(serves) else { return Ok(()) };
        let mut declared = pod["spec"]["containers"].items().iter().flat_map(|container| container["ports"].items());
        let named = declared.find(|declared| declared["name"] == port["targetPort"]);
        let target = named.map_or(&port["targetPort"], |named| &named["containerPort"]);
        let target = target.as_int().with_context(|| format!("{} has no port {target}", pod.name()))?;
        let (from, to) = (service["spec"]["clusterIP"].str(), pod["status"]["podIP"].str());
        self.run(&format!("echo {to} {target} > /run/services/{from}:{}", port["port"])).map(drop)
    }
}

/// Of a Node or a pod.
pub fn is_ready(object: &Value) -> bool {
    let conditions = object["status"]["conditions"].items();
    conditions.iter().any(|condition| condition["type"] == "Ready" && condition["status"] == "True")
}
