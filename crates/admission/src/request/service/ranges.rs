//! What a cluster shows of the ranges from which Services get addresses and node ports.

use std::net::IpAddr;
use std::ops::RangeInclusive;

use podfate_cluster::{Cluster, POD};
use podfate_data::{GroupKind, ObjectKey, Value};
use podfate_registry::{Cidr, parse_address};

const SERVICE: GroupKind = GroupKind::new("", "Service");
const SERVICE_CIDR: GroupKind = GroupKind::new("networking.k8s.io", "ServiceCIDR");
/// The default of `--service-node-port-range`.
pub const DEFAULT_PORTS: RangeInclusive<i64> = 30000..=32767;

/// `IPv4` or `IPv6`.
pub fn family(address: IpAddr) -> &'static str {
    if address.is_ipv4() { "IPv4" } else { "IPv6" }
}

/// A Service's cluster IPs, as they are written and as they are meant.
pub fn addresses(service: &Value) -> Vec<(&str, IpAddr)> {
    let spec = &service["spec"];
    let alone = spec["clusterIP"].as_str().filter(|_| spec["clusterIPs"].is_empty());
    spec["clusterIPs"].strs().chain(alone).filter_map(|text| Some((text, parse_address(text)?))).collect()
}

/// The Services that a server has admitted, which no input is.
pub fn stored_services(cluster: &Cluster) -> impl Iterator<Item = Value> {
    cluster.all(&SERVICE).iter().filter_map(|service| cluster.before_inputs(&ObjectKey::of(service)))
}

/// The words of kube-apiserver's command line, if its static pod shows them.
fn command_line(cluster: &Cluster) -> Option<Vec<&str>> {
    let pods = cluster.list(&POD, "kube-system").iter().filter(|pod| pod.name().starts_with("kube-apiserver"));
    let stored = pods.filter(|pod| !cluster.is_input(&ObjectKey::of(pod)));
    let mut lines = stored.flat_map(|pod| pod["spec"]["containers"].items()).map(|container| {
        let parts = container["command"].strs().chain(container["args"].strs());
        parts.flat_map(|part| part.split([' ', '\n', '='])).filter(|word| !word.is_empty()).collect::<Vec<_>>()
    });
    // No server runs without this flag, so the flags of a line that lacks it are elsewhere or were left out.
    lines.find(|words| words.contains(&"--etcd-servers"))
}

fn flag<'a>(words: &[&'a str], name: &str) -> Option<&'a str> {
    words.get(words.iter().rposition(|word| *word == name)? + 1).copied()
}

/// The range of node ports, if the server's flags are known (`PortRange.Set`, k8s.io/apimachinery/pkg/util/net).
pub fn node_ports(cluster: &Cluster) -> Option<RangeInclusive<i64>> {
    let Some(range) = flag(&command_line(cluster)?, "--service-node-port-range") else { return Some(DEFAULT_PORTS) };
    let (first, second) = range.split_once(['-', '+'])?;
    let (first, second) = (i64::from(first.parse::<u16>().ok()?), i64::from(second.parse::<u16>().ok()?));
    Some(first..=if range.contains('+') { first + second } else { second })
}

/// The ranges of cluster IPs.
pub struct Ranges<'a> {
    cluster: &'a Cluster,
    /// Those of `--service-cluster-ip-range`, as they are written, which decide the families; none if not known.
    primary: Vec<(&'a str, Cidr)>,
}

fn parsed<'a>(ranges: impl Iterator<Item = &'a str>) -> Vec<(&'a str, Cidr)> {
    ranges.filter_map(|text| Some((text, Cidr::parse(text)?))).collect()
}

impl<'a> Ranges<'a> {
    pub fn of(cluster: &'a Cluster) -> Ranges<'a> {
        let flagged = command_line(cluster).and_then(|words| flag(&words, "--service-cluster-ip-range"));
        // The server copies the flag to this object.
        let copy = cluster.all(&SERVICE_CIDR).iter().filter(|range| range.name() == "kubernetes");
        let primary = match flagged {
            Some(list) => parsed(list.split(',')),
            None => parsed(copy.flat_map(|range| range["spec"]["cidrs"].strs())),
        };
        Ranges { cluster, primary }
    }

    fn allocated(&self) -> Vec<IpAddr> {
        let own = |service: Value| Vec::from_iter(addresses(&service).into_iter().map(|(_, address)| address));
        stored_services(self.cluster).flat_map(own).collect()
    }

    /// The primary range of a family, as it is written.
    pub fn primary(&self, wanted: &str) -> Option<&'a str> {
        self.primary.iter().find(|(_, range)| family(range.address) == wanted).map(|(text, _)| *text)
    }

    /// Whether Services can have addresses of this family. A cluster that shows none has the default, IPv4.
    pub fn has_family(&self, wanted: &str) -> Option<bool> {
        if !self.primary.is_empty() {
            return Some(self.primary(wanted).is_some());
        }
        let allocated = self.allocated();
        let is_seen = allocated.iter().any(|address| family(*address) == wanted);
        (is_seen || allocated.is_empty() && wanted == "IPv4").then_some(true)
    }

    /// Whether a Service can ask for this address.
    pub fn offers(&self, address: IpAddr) -> Option<bool> {
        let (objects, has_one_range) = (self.cluster.all(&SERVICE_CIDR), self.cluster.release().before(33));
        let added = parsed(objects.iter().flat_map(|range| range["spec"]["cidrs"].strs()));
        if self.primary.iter().chain(&added).any(|(_, range)| range.offers(address)) {
            return Some(true);
        }
        if !self.primary.is_empty() {
            let is_listed = objects.iter().any(|range| range.name() == "kubernetes");
            if has_one_range || is_listed || self.cluster.knows_all(&SERVICE_CIDR) {
                return Some(false);
            }
        }
        let mut allocated = self.allocated();
        allocated.retain(|other| family(*other) == family(address));
        let is_between = allocated.iter().any(|low| *low < address) && allocated.iter().any(|high| *high > address);
        (allocated.contains(&address) || has_one_range && is_between).then_some(true)
    }
}
