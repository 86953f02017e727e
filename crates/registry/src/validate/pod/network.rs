//! Ports, DNS and host names (`validateContainerPorts`, `validatePodDNSConfig` and `ValidateHostAliases`,
//! pkg/apis/core/validation/validation.go).

use std::ops::RangeInclusive;

use foldhash::{HashSet, HashSetExt};

use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::{address, gates};

pub const PORTS: RangeInclusive<i64> = 1..=65535;

pub fn ports(ports: &Field) {
    let mut names = HashSet::new();
    for port in ports.each() {
        let (name, number) = (port.at("name"), port.at("containerPort"));
        if !name.is_null() && name.is(Syntax::PortName) {
            name.unique(&mut names);
        }
        if number.int() == 0 {
            number.required("");
        } else {
            number.within(PORTS);
        }
        port.at("hostPort").within(PORTS);
        port.at("protocol").needs_one_of(&["SCTP", "TCP", "UDP"]);
    }
}

pub fn host_ports(container: &Field, taken: &mut HashSet<String>) {
    for port in container.at("ports").each().filter(|port| port.has("hostPort")) {
        let binding = format!("{}/{}/{}", port["protocol"].str(), port["hostIP"].str(), port["hostPort"].int());
        if let Some(binding) = taken.replace(binding) {
            port.at("hostPort").duplicate_as(binding);
        }
    }
}

/// With `hostNetwork`, `hostPort` must equal `containerPort` (`validatePodHostNetworkDeps`).
pub fn host_network_ports(spec: &Field, is_pod: bool) {
    if !spec["hostNetwork"].is_true() {
        return;
    }
    spec.for_each("containers", |container| {
        container.for_each("ports", |port| {
            let (outer, inner) = (port["hostPort"].int(), port["containerPort"].int());
            if outer != inner && (is_pod || outer != 0) {
                let (blamed, other) = port.reworded(28, ("containerPort", "hostPort"), ("hostPort", "containerPort"));
                port.at(blamed)
                    .invalid_as(port[blamed].int(), format_args!("must match `{other}` when `hostNetwork` is true"));
            }
        });
    });
}

fn ip_address(ip: &Field) {
    if address::parse(ip.str()).is_none() {
        let detail = "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)";
        ip.invalid(ip.reworded(30, "must be valid IP address", detail));
    } else if let Some(fault) = address::ambiguity(ip.str()).filter(|_| ip.enabled(gates::STRICT_IP_CIDR_VALIDATION)) {
        ip.invalid(fault);
    }
}

pub fn dns(spec: &Field) {
    let config = spec.at("dnsConfig");
    let servers = config.at("nameservers");
    if spec["dnsPolicy"] == "None"
        && !(config.needed_or("must provide `dnsConfig` when `dnsPolicy` is None")
            && servers.needed_or("must provide at least one DNS nameserver when `dnsPolicy` is None"))
    {
        return;
    }
    servers.invalid_if(servers.items().len() > 3, "must not have more than 3 nameservers");
    servers.each().for_each(|server| ip_address(&server));
    config.with("searches", searches);
    for option in config.at("options").each() {
        option.at("name").unshown().needed_or("must not be empty");
    }
}

fn searches(searches: &Field) {
    let (most, longest) = if searches.enabled(gates::EXPANDED_DNS_CONFIG) { (32, 2048) } else { (6, 256) };
    searches.invalid_if(searches.items().len() > most, format_args!("must not have more than {most} search paths"));
    searches.invalid_if(
        searches.strs().map(|domain| domain.len() + 1).sum::<usize>() > longest + 1,
        format_args!("must not have more than {longest} characters (including spaces) in the search list"),
    );
    let relaxed = searches.enabled(gates::RELAXED_DNS_SEARCH_VALIDATION);
    let syntax = if relaxed { Syntax::SearchDomain } else { Syntax::DnsSubdomain };
    searches.tightened(Tightening::SearchDomains, || {
        for domain in searches.each().filter(|domain| !relaxed || domain.str() != ".") {
            domain.text_is(domain.str().strip_suffix('.').unwrap_or(domain.str()), syntax);
        }
    });
}

pub fn host_alias(alias: &Field) {
    let alias = alias.reworded(30, alias.unshown(), *alias);
    ip_address(&alias.at("ip"));
    for name in alias.at("hostnames").each() {
        name.reworded(30, name.unshown(), name).is(Syntax::DnsSubdomain);
    }
}

pub fn hostname_override(spec: &Field) {
    let Some(name) = spec.given("hostnameOverride") else { return };
    for rival in ["setHostnameAsFQDN", "hostNetwork"] {
        name.forbidden_if(spec[rival].is_true(), format_args!("may not be specified when {rival} is true"));
    }
    if name.str().len() > 64 {
        name.too_long(64);
    }
    name.is(Syntax::DnsSubdomain);
}
