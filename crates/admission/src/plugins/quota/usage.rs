//! What an object uses, under the names that quotas give to resources.

use podfate_data::pod::containers;
use podfate_data::resources::{self, ResourceList};
use podfate_data::{GroupKind, Pointer, Quantity, QuantityFormat, Resource, ServerVersion, Text, Value};
use podfate_registry::gates;

use super::scope::is_terminating;
use crate::plugins::default_class::STORAGE_CLASSES;

const COMPUTE: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
const PER_STORAGE_CLASS: &str = ".storageclass.storage.k8s.io/";
const PER_DEVICE_CLASS: &str = ".deviceclass.resource.k8s.io/devices";
/// What a request for all devices of a class is charged.
const MOST_DEVICES: i64 = 32;

/// The resources that a quota can also count under their plain name.
const SHORT_NAMED: [&str; 7] =
    ["configmaps", "persistentvolumeclaims", "pods", "replicationcontrollers", "resourcequotas", "secrets", "services"];

/// The kinds of which quotas count more than their number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counted {
    Pod,
    Service,
    Claim,
    DeviceClaim,
    Other,
}

/// Measures the objects of one kind.
pub(super) struct Meter<'a> {
    pub(super) counted: Counted,
    pub(super) release: &'a ServerVersion,
    resource: &'a Resource,
    /// The names under which each object counts as one.
    tallies: Vec<Text>,
}

impl<'a> Meter<'a> {
    pub(super) fn new(resource: &'a Resource, release: &'a ServerVersion) -> Meter<'a> {
        let counted = match (resource.gvk.group.as_str(), resource.gvk.kind.as_str()) {
            ("", "Pod") => Counted::Pod,
            ("", "Service") => Counted::Service,
            ("", "PersistentVolumeClaim") => Counted::Claim,
            ("resource.k8s.io", "ResourceClaim") => Counted::DeviceClaim,
            _ => Counted::Other,
        };
        let mut tallies = vec![format!("count/{resource}").into()];
        if resource.gvk.group.is_empty() && SHORT_NAMED.contains(&resource.plural.as_str()) {
            tallies.push(resource.plural.clone());
        }
        Meter { counted, release, resource, tallies }
    }

    pub(super) fn kind(&self) -> GroupKind {
        self.resource.gvk.group_kind()
    }

    /// Whether the server consults quotas for this request at all.
    pub(super) fn charges(&self, object: &Value, old: Option<&Value>) -> bool {
        let Some(old) = old else {
            return !matches!(
                (self.resource.gvk.group.as_str(), self.resource.gvk.kind.as_str()),
                ("" | "events.k8s.io", "Event") | ("", "Binding") | ("authorization.k8s.io", _)
            );
        };
        match self.counted {
            Counted::Pod => self.release.since(33) && is_terminating(&object["spec"]) != is_terminating(&old["spec"]),
            counted => counted != Counted::Other,
        }
    }

    /// Whether a quota's limit of this name concerns the kind.
    pub(super) fn measures(&self, name: &str) -> bool {
        self.tallies.iter().any(|tally| tally == name)
            || match self.counted {
                Counted::Pod => measures_pods(name),
                Counted::Service => ["services.nodeports", "services.loadbalancers"].contains(&name),
                Counted::Claim => {
                    let name = name.split_once(PER_STORAGE_CLASS).map_or(name, |(_, name)| name);
                    ["requests.storage", "persistentvolumeclaims"].contains(&name)
                }
                Counted::DeviceClaim => name.ends_with(PER_DEVICE_CLASS),
                Counted::Other => false,
            }
    }

    /// Whether each container of `object` must state the resource, if a quota counts it.
    pub(super) fn must_be_stated(&self, name: &str, object: &Value) -> bool {
        let mut of_pod =
            ["requests", "limits"].into_iter().flat_map(|side| object["spec"]["resources"][side].entries());
        self.counted == Counted::Pod
            && ["cpu", "memory"].contains(&side_and_name(name).1)
            && !(self.release.enabled(gates::POD_LEVEL_RESOURCES)
                && of_pod.any(|(name, _)| resources::is_pod_level(name)))
    }

    pub(super) fn usage(&self, object: &Value) -> ResourceList {
        let finished = self.counted == Counted::Pod && podfate_data::pod::is_finished(object);
        let tallies = self.tallies.iter().filter(|name| !finished || name.starts_with("count/"));
        let mut usage: ResourceList = tallies.map(|name| (name.clone(), count(1))).collect();
        usage.extend(match self.counted {
            Counted::Pod if !finished => of_pod(&object["spec"], self.release),
            Counted::Service => of_service(&object["spec"]),
            Counted::Claim => of_claim(object),
            Counted::DeviceClaim => of_device_claim(&object["spec"]),
            _ => ResourceList::new(),
        });
        usage
    }

    /// The field of `object` that does most to use the resource.
    pub(super) fn source(&self, name: &str, object: &Value) -> Pointer {
        match self.counted {
            Counted::Pod if measures_pods(name) => {
                let (side, name) = side_and_name(name);
                let holders = containers(&object["spec"]).map(|container| (container.pointer(), container.fields));
                let stated = holders.chain([("/spec".into(), &object["spec"])]).filter_map(|(path, holder)| {
                    Some((Quantity::of(&holder["resources"][side][name])?, path.key("resources").key(side).key(name)))
                });
                stated.max_by_key(|(amount, _)| *amount).map_or_else(|| "/spec/containers".into(), |(_, path)| path)
            }
            Counted::Service if name.starts_with("services.") => "/spec/type".into(),
            Counted::Claim if name.ends_with("requests.storage") => "/spec/resources/requests/storage".into(),
            Counted::DeviceClaim if name.ends_with(PER_DEVICE_CLASS) => "/spec/devices/requests".into(),
            _ => "/metadata/name".into(),
        }
    }
}

/// `limits.cpu` as `limits` and `cpu`. A name with no side means requests.
pub(super) fn side_and_name(name: &str) -> (&str, &str) {
    name.split_once('.').filter(|(side, _)| ["requests", "limits"].contains(side)).unwrap_or(("requests", name))
}

/// Huge pages and devices cannot be overcommitted, so only their requests count, and a device only with that prefix.
fn measures_pods(name: &str) -> bool {
    let (side, plain) = side_and_name(name);
    COMPUTE.contains(&plain)
        || side == "requests"
            && (plain.starts_with("hugepages-") || plain != name && podfate_registry::is_extended_resource(plain))
}

fn count(number: i64) -> Quantity {
    Quantity::whole(number, QuantityFormat::Decimal)
}

fn of_pod(spec: &Value, release: &ServerVersion) -> ResourceList {
    let mut usage = ResourceList::new();
    for side in ["requests", "limits"] {
        // Older servers add the overhead to limits that are not set, too.
        let amounts = if release.since(27) {
            resources::of_pod(spec, side)
        } else {
            let mut amounts = resources::of_containers(spec, side);
            resources::add(&mut amounts, &resources::list(&spec["overhead"]));
            amounts
        };
        for (name, amount) in amounts {
            usage.insert(format!("{side}.{name}").into(), amount);
            usage.extend((side == "requests").then_some((name, amount)));
        }
    }
    usage.retain(|name, _| measures_pods(name));
    usage
}

fn of_service(spec: &Value) -> ResourceList {
    let is_balanced = spec["type"] == "LoadBalancer";
    let allocates = spec["type"] == "NodePort" || is_balanced && !spec["allocateLoadBalancerNodePorts"].is_false();
    let ports = spec["ports"].items().iter();
    let node_ports = ports.map(|port| i64::from(allocates || is_balanced && port["nodePort"].int() != 0)).sum();
    [("services.nodeports".into(), count(node_ports)), ("services.loadbalancers".into(), count(is_balanced.into()))]
        .into()
}

fn of_claim(claim: &Value) -> ResourceList {
    let sizes = [&claim["status"]["allocatedResources"], &claim["spec"]["resources"]["requests"]];
    let size = sizes.into_iter().filter_map(|sizes| Quantity::of(&sizes["storage"])).max().unwrap_or_default();
    let size = Quantity::whole(size.units(), size.format());
    let mut usage = ResourceList::from([("requests.storage".into(), size)]);
    if let Some(class) = STORAGE_CLASSES.chosen_by(claim).filter(|class| !class.is_empty()) {
        usage.insert(format!("{class}{PER_STORAGE_CLASS}requests.storage").into(), size);
        usage.insert(format!("{class}{PER_STORAGE_CLASS}persistentvolumeclaims").into(), count(1));
    }
    usage
}

/// A request with alternatives is charged the most that it could take from each class.
fn of_device_claim(spec: &Value) -> ResourceList {
    let mut usage = ResourceList::new();
    for request in spec["devices"]["requests"].items() {
        let mut most = ResourceList::new();
        for choice in [request, &request["exactly"]].into_iter().chain(request["firstAvailable"].items()) {
            let Some(class) = choice["deviceClassName"].as_str().filter(|class| !class.is_empty()) else { continue };
            let devices =
                if choice["allocationMode"] == "All" { MOST_DEVICES } else { choice["count"].as_int().unwrap_or(1) };
            resources::raise(&mut most, &[(format!("{class}{PER_DEVICE_CLASS}").into(), count(devices))].into());
        }
        resources::add(&mut usage, &most);
    }
    usage
}
