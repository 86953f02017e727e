//! Endpoints.

use podfate_data::Value;

use crate::defaults::fill;
use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::validate::network::{self, PROTOCOLS};
use crate::{walk, warnings};

pub const STRATEGY: Strategy = Strategy {
    defaults: |endpoints, _| walk::change(endpoints, "subsets.*.ports.*", &mut |port| fill(port, "protocol", "TCP")),
    validate: Some(|endpoints, _| endpoints.for_each("subsets", subset)),
    warn,
    ..Strategy::namespaced("", "Endpoints")
};

const LISTS: [&str; 2] = ["addresses", "notReadyAddresses"];

/// `validateEndpointSubsets`, pkg/apis/core/validation/validation.go.
fn subset(subset: &Field) {
    if !LISTS.iter().any(|list| subset.has(list)) {
        subset.required("must specify `addresses` or `notReadyAddresses`");
    }
    for list in LISTS {
        subset.for_each(list, |address| {
            network::ip(&address.at("ip"));
            network::routable(&address.at("ip"));
            address.at("hostname").may_be(Syntax::DnsLabel);
            address.at("nodeName").may_be(Syntax::DnsSubdomain);
        });
    }
    subset.for_each("ports", |port| {
        if port.has("name") || subset["ports"].items().len() > 1 {
            port.at("name").needs_to_be(Syntax::DnsLabel);
        }
        network::port_number(&port.at("port"));
        port.at("protocol").needs_one_of(PROTOCOLS);
        port.at("appProtocol").may_be(Syntax::QualifiedName);
    });
}

/// `endpointsWarnings`, pkg/registry/core/endpoint/strategy.go.
fn warn(endpoints: &Field, _: Option<&Value>) {
    for subset in endpoints.at("subsets").each().filter(|_| endpoints.since(33)) {
        LISTS.iter().for_each(|list| subset.for_each(list, |address| warnings::network::ip(&address.at("ip"))));
    }
}
