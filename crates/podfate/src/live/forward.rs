//! A webhook's pod on a loopback port, through the API server's port-forward.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use kube::api::Portforwarder;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use super::Client;
use super::connect::cause;
use crate::net;

const TIMEOUT: Duration = Duration::from_secs(10);

/// A port of a pod.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Target {
    pub namespace: String,
    pub pod: String,
    pub port: u16,
}

/// Forwards connections until it is dropped.
pub struct Forward {
    /// Where the pod's port can be dialled.
    pub address: SocketAddr,
    trouble: Arc<Mutex<Option<String>>>,
    task: JoinHandle<()>,
}

impl Forward {
    /// A forward that has been shown to open; or why none does.
    pub fn open(client: &Client, target: &Target) -> Result<Forward, String> {
        let kube = client.kube().map_err(|error| format!("{error:#}"))?;
        let pods = Api::<Pod>::namespaced(kube, &target.namespace);
        let (target, trouble) = (target.clone(), Arc::<Mutex<Option<String>>>::default());
        net::runtime().map_err(|error| error.to_string())?.block_on(async {
            let mut spare = Some(tunnel(&pods, &target).await?);
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(|error| error.to_string())?;
            let (address, shared) = (listener.local_addr().map_err(|error| error.to_string())?, Arc::clone(&trouble));
            let task = tokio::spawn(async move {
                while let Ok((local, _)) = listener.accept().await {
                    match if let Some(opened) = spare.take() { Ok(opened) } else { tunnel(&pods, &target).await } {
                        Ok(opened) => _ = tokio::spawn(bridge(local, opened, target.port)),
                        Err(why) => *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(why),
                    }
                }
            });
            Ok(Forward { address, trouble, task })
        })
    }

    /// Why a connection was not forwarded, if one was not. Its failure then says nothing of the pod.
    pub fn trouble(&self) -> Option<String> {
        self.trouble.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Drop for Forward {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn tunnel(pods: &Api<Pod>, target: &Target) -> Result<Portforwarder, String> {
    match tokio::time::timeout(TIMEOUT, pods.portforward(&target.pod, &[target.port])).await {
        Ok(opened) => opened.map_err(|error| format!("the port-forward to {} fails: {}", target.pod, cause(&error))),
        Err(_) => Err(format!("the port-forward to {} does not open within {TIMEOUT:?}", target.pod)),
    }
}

async fn bridge(mut local: TcpStream, mut tunnel: Portforwarder, port: u16) {
    if let Some(mut remote) = tunnel.take_stream(port) {
        _ = tokio::io::copy_bidirectional(&mut local, &mut remote).await;
    }
    tunnel.abort();
}
