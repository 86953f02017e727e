//! The way from here to a webhook: its URL, or a port-forward to a pod of its Service.

use podfate_admission::webhook::Endpoint;
use podfate_cluster::Cluster;

use super::call::{Caller, parse_url};
use crate::live::Client;
use crate::live::backend::{self, Backend};
use crate::live::forward::Forward;

/// A webhook that can be called.
pub struct Route {
    /// What calls it.
    pub caller: Caller,
    /// The port-forward that the calls go through, if they do.
    pub forward: Option<Forward>,
}

impl Route {
    /// The route to `endpoint`, or why there is none. `authority` replaces a Service's caBundle.
    pub fn to(
        cluster: &Cluster,
        client: Option<&Client>,
        endpoint: &Endpoint,
        authority: Option<&[u8]>,
    ) -> Result<Route, String> {
        if let Some(caller) = Caller::configured(endpoint) {
            return Ok(Route { caller, forward: None });
        }
        let (address, forward) = match backend::find(cluster, endpoint) {
            Backend::External(host, port) => (format!("{host}:{port}"), None),
            Backend::Missing(why) | Backend::Unknown(why) => return Err(why),
            Backend::Pods(targets) => {
                let (client, target) =
                    client.zip(targets.first()).ok_or("only a live cluster can reach its Service")?;
                let forward = Forward::open(client, target)?;
                (forward.address.to_string(), Some(forward))
            }
        };
        Ok(Route {
            caller: Caller::redirected(endpoint, parse_url(&format!("https://{address}"))?, authority),
            forward,
        })
    }
}
