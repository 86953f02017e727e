//! The pods behind a webhook's Service.

use podfate_admission::webhook::Endpoint;
use podfate_cluster::{Cluster, Lookup};
use podfate_data::{GroupKind, Value};

use crate::live::forward::Target;

/// The Service kind.
pub const SERVICE: GroupKind = GroupKind::new("", "Service");
const SLICE: GroupKind = GroupKind::new("discovery.k8s.io", "EndpointSlice");

/// What answers for a Service.
pub enum Backend {
    /// These ready pods.
    Pods(Vec<Target>),
    /// A host outside the cluster.
    External(String, u16),
    /// Nothing, for this reason.
    Missing(String),
    /// podfate cannot tell, for this reason.
    Unknown(String),
}

/// What answers for the webhook's Service.
pub fn find(cluster: &Cluster, endpoint: &Endpoint) -> Backend {
    let reference = &endpoint.client()["service"];
    let (namespace, name) = (reference["namespace"].str(), reference["name"].str());
    let number = reference["port"].as_int().unwrap_or(443);
    let service = match cluster.get(&SERVICE, namespace, name) {
        Lookup::Present(service) => service,
        Lookup::Absent => return Backend::Missing(format!("its Service {namespace}/{name} does not exist")),
        Lookup::Unknown => return Backend::Unknown(format!("its Service {namespace}/{name} could not be read")),
    };
    if let Some(host) = service["spec"]["externalName"].as_str() {
        return Backend::External(host.into(), u16::try_from(number).unwrap_or(443));
    }
    let Some(port) = service["spec"]["ports"].items().iter().find(|port| port["port"].int() == number) else {
        return Backend::Missing(format!("its Service {namespace}/{name} has no port {number}"));
    };
    let slices =
        cluster.list(&SLICE, namespace).iter().filter(|slice| slice.labels()["kubernetes.io/service-name"] == name);
    let ready: Vec<_> = slices.flat_map(|slice| ready_in(slice, port["name"].str())).collect();
    let target = |(address, port): &(&Value, u16)| {
        let pod = Some(&address["targetRef"]).filter(|target| target["kind"] == "Pod")?;
        Some(Target { namespace: namespace.into(), pod: pod["name"].str().into(), port: *port })
    };
    let pods: Vec<_> = ready.iter().filter_map(target).collect();
    match (ready.is_empty(), pods.is_empty()) {
        (true, _) if cluster.knows_all_in(&SLICE, namespace) => {
            Backend::Missing(format!("its Service {namespace}/{name} has no ready endpoint"))
        }
        (true, _) => Backend::Unknown(format!("the endpoints of its Service {namespace}/{name} could not be read")),
        (false, true) => Backend::Unknown(format!("the endpoints of its Service {namespace}/{name} are no pods")),
        (false, false) => Backend::Pods(pods),
    }
}

fn ready_in<'a>(slice: &'a Value, port_name: &str) -> impl Iterator<Item = (&'a Value, u16)> + use<'a> {
    let port = slice["ports"].items().iter().find(|port| port["name"].str() == port_name);
    let port = port.and_then(|port| u16::try_from(port["port"].int()).ok());
    let ready = slice["endpoints"].items().iter().filter(|address| !address["conditions"]["ready"].is_false());
    ready.filter_map(move |address| Some((address, port?)))
}
