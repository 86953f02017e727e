//! A node port or cluster IP belongs to one Service in the whole cluster (`initNodePorts`, `allocHealthCheckNodePort`
//! and `allocIPs`, k8s.io/kubernetes/pkg/registry/core/service/storage/alloc.go).

use std::collections::HashMap;

use podfate_data::{Cause, GroupKind, ObjectKey, Pointer, Status, Text, Value};
use podfate_finding::{Finding, Id, Phase, Place};

use crate::engine::Engine;
use crate::fate::Fate;

const SERVICE: GroupKind = GroupKind::new("", "Service");
const SERVER: &str = "kube-apiserver";
const HEALTH_CHECK: &str = "/spec/healthCheckNodePort";

/// The node ports and cluster IPs that are allocated.
#[derive(Default)]
pub struct Allocations {
    holders: HashMap<i64, (ObjectKey, Pointer)>,
    /// The ports of each Service, which an update may give back.
    held: HashMap<ObjectKey, Vec<i64>>,
    addresses: HashMap<Text, ObjectKey>,
}

fn addresses_of(service: &Value) -> impl Iterator<Item = &str> {
    let spec = &service["spec"];
    spec["clusterIP"].as_str().into_iter().chain(spec["clusterIPs"].strs()).filter(|it| !matches!(*it, "" | "None"))
}

fn ports_of(service: &Value) -> impl Iterator<Item = (i64, Pointer)> {
    let spec = &service["spec"];
    let ports = spec["ports"].items().iter().enumerate();
    let ports =
        ports.map(|(index, port)| (port["nodePort"].int(), Pointer::new("/spec/ports").index(index).key("nodePort")));
    let has_any = matches!(spec["type"].str(), "NodePort" | "LoadBalancer");
    ports
        .chain([(spec["healthCheckNodePort"].int(), HEALTH_CHECK.into())])
        .filter(move |(port, _)| has_any && *port > 0)
}

impl Allocations {
    /// Those of the cluster's own Services, and of any among `stored`.
    pub fn of<'v>(engine: &Engine, stored: impl IntoIterator<Item = &'v Value>) -> Allocations {
        let mut ports = Allocations::default();
        let own = engine.all(&SERVICE).iter().filter_map(|service| engine.before_inputs(&ObjectKey::of(service)));
        let stored = stored.into_iter().filter(|object| ObjectKey::of(object).kind == SERVICE).cloned();
        own.chain(stored).for_each(|service| ports.hold(&service));
        ports
    }

    /// Whether the fate is that of a Service.
    pub fn concern(fate: &Fate) -> bool {
        fate.subject.kind == SERVICE
    }

    fn hold(&mut self, service: &Value) {
        let key = ObjectKey::of(service);
        self.addresses.extend(addresses_of(service).map(|address| (address.into(), key.clone())));
        for (port, path) in ports_of(service) {
            self.holders.insert(port, (key.clone(), path));
            self.held.entry(key.clone()).or_default().push(port);
        }
    }

    /// The fate of a Service that asks for another's address or port.
    pub fn refusal(&self, fate: &Fate) -> Option<Fate> {
        let subject = &fate.subject;
        let own = fate.requests.first().filter(|own| subject.kind == SERVICE && own.refusal.is_none())?;
        let (refusal, finding) =
            self.address_clash(subject, &own.object).or_else(|| self.port_clash(subject, &own.object))?;
        let mut fate = fate.clone();
        let own = fate.requests.first_mut()?;
        (own.refused_by, own.refusal) = (SERVER.into(), Some(refusal));
        own.findings.push(finding.clone());
        fate.report(Phase::Request, finding);
        Some(fate)
    }

    fn address_clash(&self, subject: &ObjectKey, service: &Value) -> Option<(Status, Finding)> {
        let holder = |address: &str| self.addresses.get(address).filter(|holder| *holder != subject);
        let (address, holder) = addresses_of(service).find_map(|address| Some((address, holder(address)?)))?;
        let mut asked: Vec<_> = addresses_of(service).collect();
        asked.dedup();
        let asked = Value::from_iter(asked);
        let message =
            format!("Invalid value: {asked}: failed to allocate IP {address}: provided IP is already allocated");
        let cause = Cause { reason: "FieldValueInvalid".into(), message, field: "spec.clusterIPs".into() };
        let finding = Finding::error(Id::InvalidObject, format!("{holder} has the cluster IP {address} already"))
            .by(SERVER)
            .at("/spec/clusterIP", "")
            .related(Place { object: Some(holder.clone()), ..Place::field("/spec/clusterIP", "allocated here") })
            .help("Choose another address, or leave it out.");
        Some((Status::invalid(&SERVICE, &subject.name, vec![cause]), finding))
    }

    fn port_clash(&self, subject: &ObjectKey, service: &Value) -> Option<(Status, Finding)> {
        let holder = |port: i64| self.holders.get(&port).filter(|(holder, _)| holder != subject);
        let (port, path, (holder, theirs)) =
            ports_of(service).find_map(|(port, path)| Some((port, path, holder(port)?)))?;
        let why = "provided port is already allocated";
        let refusal = if path.as_str() == HEALTH_CHECK {
            Status::internal(format!("failed to allocate requested HealthCheck NodePort {port}: {why}"))
        } else {
            let (field, message) = (path.to_field_path(), format!("Invalid value: {port}: {why}"));
            Status::invalid(&SERVICE, &subject.name, vec![Cause { reason: "FieldValueInvalid".into(), message, field }])
        };
        let finding = Finding::error(Id::NodePortTaken, format!("{holder} has the node port {port} already"))
            .by(SERVER)
            .at(path, "")
            .related(Place { object: Some(holder.clone()), ..Place::field(theirs.clone(), "allocated here") })
            .help("Choose another port, or leave it out. To move a port to a new Service, delete the old one first.");
        Some((refusal, finding))
    }

    /// Gives an admitted Service its ports, in place of those that it had.
    pub fn allocate(&mut self, fate: &Fate) {
        let Some(own) = fate.requests.first().filter(|own| Allocations::concern(fate) && own.refusal.is_none()) else {
            return;
        };
        // An update keeps the number of a port that leaves it out.
        let spec = &own.object["spec"];
        let keeps_some = spec["type"] != "ClusterIP" && spec["ports"].items().iter().any(|port| !port.has("nodePort"));
        if !keeps_some {
            self.held.remove(&fate.subject).into_iter().flatten().for_each(|port| _ = self.holders.remove(&port));
        }
        self.hold(&own.object);
    }
}
