//! NetworkPolicies.

use podfate_data::{ServerVersion, Value};

use crate::defaults::fill;
use crate::field::Field;
use crate::strategy::Strategy;
use crate::validate::{network, selector};
use crate::{walk, warnings};

pub const STRATEGY: Strategy = Strategy {
    defaults,
    validate: Some(validate),
    warn,
    generation: &["spec"],
    ..Strategy::namespaced("networking.k8s.io", "NetworkPolicy")
};

const DIRECTIONS: [(&str, &str); 2] = [("ingress", "from"), ("egress", "to")];

/// `SetDefaults_NetworkPolicy`, pkg/apis/networking/v1/defaults.go.
fn defaults(policy: &mut Value, _: &ServerVersion) {
    let spec = policy.entry("spec");
    for route in ["ingress.*.ports.*", "egress.*.ports.*"] {
        walk::change(spec, route, &mut |port| port.set_default("protocol", "TCP"));
    }
    let directions: Value = ["Ingress"].into_iter().chain(spec.has("egress").then_some("Egress")).collect();
    fill(spec, "policyTypes", directions);
}

/// `ValidateNetworkPolicySpec`, pkg/apis/networking/validation/validation.go.
fn validate(policy: &Field, _: Option<&Value>) {
    let spec = policy.at("spec");
    selector::selector(&spec.at("podSelector"));
    for (rules, peers) in DIRECTIONS {
        spec.for_each(rules, |rule| {
            rule.for_each("ports", port);
            rule.for_each(peers, peer);
        });
    }
    let types = spec.at("policyTypes");
    if types.items().len() > 2 {
        return types.invalid_structure("may not specify more than two policyTypes");
    }
    types.each().for_each(|direction| direction.among(&["Ingress", "Egress"]));
}

fn port(entry: &Field) {
    entry.at("protocol").one_of(&["TCP", "UDP", "SCTP"]);
    entry.with("port", network::port_number_or_name);
    entry.with("endPort", |end| match &entry["port"] {
        Value::Null => end.invalid("may not be specified when `port` is not specified"),
        Value::Str(_) => end.invalid("may not be specified when `port` is non-numeric"),
        start => {
            if end.int() < start.int() {
                end.invalid_as(end.reworded(35, start, end.value), "must be greater than or equal to `port`");
            }
            network::port_number(end);
        }
    });
}

fn peer(peer: &Field) {
    peer.with("podSelector", selector::selector);
    peer.with("namespaceSelector", selector::selector);
    peer.with("ipBlock", block);
    match (peer.has("ipBlock"), peer.has("podSelector") || peer.has("namespaceSelector")) {
        (false, false) => peer.required("must specify a peer"),
        (true, true) => peer.forbidden("may not specify both ipBlock and another peer"),
        _ => {}
    }
}

fn block(block: &Field) {
    let (whole, detail) = (block.at("cidr"), block.reworded(30, "not a valid CIDR", network::NO_CIDR));
    let Some(outer) = whole.needed().then(|| network::cidr(&whole, whole.str(), detail)).flatten() else { return };
    for except in block.at("except").each() {
        match network::cidr(&except, except.str(), detail) {
            Some(inner) => except.invalid_if(!outer.strictly_holds(inner), "must be a strict subset of `cidr`"),
            None if block.before(30) => return,
            None => {}
        }
    }
}

/// `networkPolicyWarnings`, pkg/registry/networking/networkpolicy/strategy.go.
fn warn(policy: &Field, _: Option<&Value>) {
    for (rules, peers) in DIRECTIONS.into_iter().filter(|_| policy.since(33)) {
        policy.at("spec").for_each(rules, |rule| {
            rule.for_each(peers, |peer| {
                warnings::network::cidr(&peer.down("ipBlock.cidr"));
                peer.at("ipBlock").for_each("except", warnings::network::cidr);
            });
        });
    }
}
