//! A node port belongs to one Service in the whole cluster (`initNodePorts` and `allocHealthCheckNodePort`,
//! k8s.io/kubernetes/pkg/registry/core/service/storage/alloc.go).

use std::collections::HashMap;

use podfate_data::{Cause, GroupKind, ObjectKey, Pointer, Status, Value};
use podfate_finding::{Finding, Id, Phase, Place};

use crate::engine::Engine;
use crate::fate::Fate;

const SERVICE: GroupKind = GroupKind::new("", "Service");
const SERVER: &str = "kube-apiserver";
const HEALTH_CHECK: &str = "/spec/healthCheckNodePort";

/// The node ports that are allocated.
#[derive(Default)]
pub struct NodePorts {
    holders: HashMap<i64, (ObjectKey, Pointer)>,
    /// The ports of each Service, which an update may give back.
    held: HashMap<ObjectKey, Vec<i64>>,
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

impl NodePorts {
    /// Those of the cluster's own Services, and of any among `stored`.
    pub fn of<'v>(engine: &Engine, stored: impl IntoIterator<Item = &'v Value>) -> NodePorts {
        let mut ports = NodePorts::default();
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
        for (port, path) in ports_of(service) {
            self.holders.insert(port, (key.clone(), path));
            self.held.entry(key.clone()).or_default().push(port);
        }
    }

    /// Refuses a Service that asks for another's port.
    pub fn check(&self, fate: &mut Fate) {
        let subject = &fate.subject;
        let Some(own) = fate.requests.first_mut().filter(|own| subject.kind == SERVICE && own.refusal.is_none()) else {
            return;
        };
        let holder = |port: i64| self.holders.get(&port).filter(|(holder, _)| holder != subject);
        let clash = ports_of(&own.object).find_map(|(port, path)| Some((port, path, holder(port)?)));
        let Some((port, path, (holder, theirs))) = clash else { return };
        let why = "provided port is already allocated";
        own.refused_by = SERVER.into();
        own.refusal = Some(if path.as_str() == HEALTH_CHECK {
            Status::internal(format!("failed to allocate requested HealthCheck NodePort {port}: {why}"))
        } else {
            let (field, message) = (path.to_field_path(), format!("Invalid value: {port}: {why}"));
            Status::invalid(&SERVICE, &subject.name, vec![Cause { reason: "FieldValueInvalid".into(), message, field }])
        });
        let finding = Finding::error(Id::NodePortTaken, format!("{holder} has the node port {port} already"))
            .by(SERVER)
            .at(path, "")
            .related(Place { object: Some(holder.clone()), ..Place::field(theirs.clone(), "allocated here") })
            .help("Choose another port, or leave it out. To move a port to a new Service, delete the old one first.");
        own.findings.push(finding.clone());
        fate.report(Phase::Request, finding);
    }

    /// Gives an admitted Service its ports, in place of those that it had.
    pub fn allocate(&mut self, fate: &Fate) {
        let Some(own) = fate.requests.first().filter(|own| NodePorts::concern(fate) && own.refusal.is_none()) else {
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
