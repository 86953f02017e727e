//! EndpointSlices.

use std::collections::HashSet;

use podfate_data::{ServerVersion, Value};

use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::validate::network::{self, PROTOCOLS};
use crate::{address, gates, walk, warnings};

pub const STRATEGY: Strategy = Strategy {
    lost_if_empty: &["endpoints", "ports"],
    defaults,
    prepare,
    validate: Some(validate),
    validate_update,
    warn,
    generation: &["endpoints", "ports", "metadata.labels"],
    ..Strategy::namespaced("discovery.k8s.io", "EndpointSlice")
};

/// `SetDefaults_EndpointPort`, pkg/apis/discovery/v1/defaults.go.
fn defaults(slice: &mut Value, _: &ServerVersion) {
    for port in slice.items_of_mut("ports") {
        port.set_default("name", "");
        port.set_default("protocol", "TCP");
    }
}

/// `dropDisabledFieldsOnCreate` and `dropTopologyOnV1`, pkg/registry/discovery/endpointslice/strategy.go.
fn prepare(slice: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    let is_new = |route| !old.is_some_and(|old| walk::exists(old, route));
    for (route, is_off) in [
        ("endpoints.*.deprecatedTopology", true),
        ("endpoints.*.hints.forNodes", !release.enabled(gates::PREFER_SAME_TRAFFIC_DISTRIBUTION)),
    ] {
        if is_off && is_new(route) {
            walk::remove(slice, route);
        }
    }
    Vec::new()
}

/// `ValidateEndpointSlice`, pkg/apis/discovery/validation/validation.go.
fn validate(slice: &Field, _: Option<&Value>) {
    let (family, endpoints, ports) = (slice.at("addressType"), slice.at("endpoints"), slice.at("ports"));
    family.needs_one_of(&["FQDN", "IPv4", "IPv6"]);
    if endpoints.at_most_items(1000) {
        endpoints.each().for_each(|one| endpoint(&one, family.str()));
    }
    let (mut names, is_short) = (HashSet::new(), ports.at_most_items(20_000));
    for port in ports.each().filter(|_| is_short) {
        let name = port.at("name");
        if !name.is_empty() {
            name.is(Syntax::DnsLabel);
        }
        name.unique(&mut names);
        port.at("protocol").among(PROTOCOLS);
        port.at("appProtocol").may_be(Syntax::QualifiedName);
    }
}

fn endpoint(endpoint: &Field, family: &str) {
    let addresses = endpoint.at("addresses");
    addresses.needed_or("must contain at least 1 address");
    addresses.at_most_items(100);
    for written in addresses.each() {
        match family {
            "FQDN" => domain(&written),
            "IPv4" | "IPv6" => ip(&written, family),
            _ => {}
        }
    }
    endpoint.at("nodeName").may_be(Syntax::DnsSubdomain);
    endpoint.at("hostname").may_be(Syntax::DnsLabel);
    for (route, syntax) in [("hints.forZones", Syntax::LabelValue), ("hints.forNodes", Syntax::DnsSubdomain)] {
        let (hints, mut names) = (endpoint.down(route), HashSet::new());
        let is_short = hints.at_most_items(8);
        for hint in hints.each().filter(|_| is_short) {
            hint.at("name").unique(&mut names);
            hint.at("name").is(syntax);
        }
    }
}

fn ip(written: &Field, family: &str) {
    let parsed = if written.since(33) { network::ip(written) } else { address::parse(written.str()) };
    let fits = parsed.is_some_and(|address| address.is_ipv4() == (family == "IPv4"));
    if written.before(33) {
        written.invalid_if(!fits, format_args!("must be a valid {family} address"));
        network::routable(written);
    } else if fits {
        network::routable(written);
    } else {
        written.unshown().invalid_if(parsed.is_some(), format_args!("must be an {family} address"));
    }
}

/// `IsFullyQualifiedDomainName`, k8s.io/apimachinery/pkg/util/validation/validation.go.
fn domain(written: &Field) {
    let name = Value::from(written.str().strip_suffix('.').unwrap_or(written.str()));
    let name = written.holding(&name);
    if written.needed() && name.is_in_one(Syntax::DnsSubdomain) {
        name.invalid_if(!name.str().contains('.'), "should be a domain with at least two segments separated by dots");
    }
}

/// `warnOnDeprecatedAddressType` and `warnOnBadIPs`, pkg/registry/discovery/endpointslice/strategy.go.
fn warn(slice: &Field, old: Option<&Value>) {
    if slice["addressType"] == "FQDN" {
        if slice.since(27) && old.is_none() {
            slice.warn_unplaced("spec.addressType: FQDN endpoints are deprecated".into());
        }
    } else if slice.since(33) {
        slice.for_each("endpoints", |endpoint| endpoint.for_each("addresses", warnings::network::ip));
    }
}

/// `ValidateEndpointSliceUpdate`, pkg/apis/discovery/validation/validation.go.
fn validate_update(slice: &Field, old: &Value) {
    slice.at("addressType").immutable(&old["addressType"]);
}
