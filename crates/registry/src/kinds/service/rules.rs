//! `ValidateService`, pkg/apis/core/validation/validation.go, and `GetWarningsForService`, pkg/api/service/warnings.go.

use std::collections::HashSet;

use podfate_data::Value;
use podfate_data::go::Quoted;

use super::{addresses, has_cluster_ip, has_node_ports, is_load_balancer};
use crate::address::Cidr;
use crate::field::Field;
use crate::names::Syntax;
use crate::validate::metadata;
use crate::validate::network::{self, PROTOCOLS};
use crate::{ErrorKind, gates, warnings};

const HINTS: &str = "service.kubernetes.io/topology-aware-hints";
const MODE: &str = "service.kubernetes.io/topology-mode";
const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";
const ONLY_BALANCERS: &str = "may only be used when `type` is 'LoadBalancer'";

pub fn service(service: &Field, old: Option<&Value>) {
    let old = &old.unwrap_or(Value::null())["spec"];
    let normalized = addresses::normalized(&service["spec"], old);
    let (spec, annotations) = (service.at("spec").holding(&normalized), service.down("metadata.annotations"));
    if !addresses::allocate(&spec, old) {
        return;
    }
    let differs = annotations.has(MODE) && annotations.has(HINTS) && annotations[MODE] != annotations[HINTS];
    let detail = format_args!("must match annotations[{HINTS}] when both are specified");
    annotations.key(MODE).invalid_if(differs && spec.since(27), detail);
    kind(&spec);
    ports(&spec);
    metadata::labels(&spec.at("selector"));
    spec.at("sessionAffinity").needs_one_of(&["ClientIP", "None"]);
    if spec["sessionAffinity"] == "ClientIP" {
        let timeout = spec.down("sessionAffinityConfig.clientIP.timeoutSeconds");
        timeout.within_or(1..=86400, "must be greater than 0 and less than 86400");
    }
    spec.for_each("externalIPs", |address| network::ip(address).map_or((), |_| network::routable(address)));
    source_ranges(&spec, &annotations.key(SOURCE_RANGES));
    if is_load_balancer(&spec) {
        spec.at("loadBalancerClass").may_be(Syntax::QualifiedName);
    } else {
        spec.at("allocateLoadBalancerNodePorts").unwanted(ONLY_BALANCERS);
        spec.at("loadBalancerClass").unwanted(ONLY_BALANCERS);
    }
    traffic(&spec);
}

fn kind(spec: &Field) {
    let is_headless = spec["clusterIP"] == "None";
    spec.at("type").needs_one_of(&["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]);
    if has_cluster_ip(spec) {
        if !is_headless {
            spec.needs(&["ports"]);
        }
        let detail = format_args!("may not be set to 'None' for {} services", spec["type"].str());
        return spec.at("clusterIP").shown_as("clusterIPs[0]").invalid_if(is_headless && has_node_ports(spec), detail);
    }
    for name in ["clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
        spec.at(name).unwanted("may not be set for ExternalName services");
    }
    let name = spec.at("externalName");
    match name.str().strip_suffix('.').unwrap_or(name.str()) {
        "" => name.required(""),
        host => _ = name.text_is(host, Syntax::DnsSubdomain),
    }
}

fn ports(spec: &Field) {
    let ports = spec.at("ports");
    let (mut names, mut numbers, mut node_ports) = (HashSet::new(), HashSet::new(), HashSet::new());
    for port in ports.each() {
        let name = port.at("name");
        if !name.is_empty() {
            name.is(Syntax::DnsLabel);
            name.unique(&mut names);
        } else if ports.items().len() > 1 {
            name.required("");
        }
        network::port_number(&port.at("port"));
        port.at("protocol").needs_one_of(PROTOCOLS);
        network::port_number_or_name(&port.at("targetPort"));
        port.at("appProtocol").may_be(Syntax::QualifiedName);
        let (protocol, node_port) = (port["protocol"].text(), port.at("nodePort"));
        if spec["type"] == "ClusterIP" {
            node_port.unwanted("may not be used when `type` is 'ClusterIP'");
        }
        if !node_port.is_null() && !node_ports.insert((protocol.clone(), node_port.int())) {
            node_port.duplicate();
        }
        if !numbers.insert((protocol, port["port"].int())) {
            port.fail(ErrorKind::Duplicate, Some(printed(&port)), &"");
        }
    }
}

/// The protocol and number of a port, as the API server prints its Go type.
fn printed(port: &Field) -> String {
    let (protocol, number) = (Quoted(port["protocol"].str()), port["port"].int());
    if port.since(34) {
        return format!(
            r#"{{"Name":"","Protocol":{protocol},"AppProtocol":null,"Port":{number},"TargetPort":0,"NodePort":0}}"#
        );
    }
    format!(
        "core.ServicePort{{Name:\"\", Protocol:{protocol}, AppProtocol:(*string)(nil), Port:{number}, \
         TargetPort:intstr.IntOrString{{Type:0, IntVal:0, StrVal:\"\"}}, NodePort:0}}"
    )
}

fn source_ranges(spec: &Field, annotation: &Field) {
    let listed = spec.at("loadBalancerSourceRanges").shown_as("LoadBalancerSourceRanges");
    let given = if listed.is_null() { annotation } else { &listed };
    given.forbidden_if(!given.is_null() && !is_load_balancer(spec), ONLY_BALANCERS);
    let annotated = given.str().split(',').filter(|_| !given.str().trim().is_empty());
    if spec.since(30) {
        listed.each().for_each(|range| _ = network::cidr(&range, range.str().trim(), network::NO_CIDR));
        annotated.for_each(|range| _ = network::cidr(given, range.trim(), network::NO_CIDR));
    } else if listed.strs().chain(annotated).any(|range| Cidr::parse(range.trim()).is_none()) {
        let whole =
            given.as_str().map_or_else(|| format!("[{}]", listed.strs().collect::<Vec<_>>().join(" ")), str::to_owned);
        given.invalid_as(whole, "must be a list of IP ranges. For example, 10.240.0.0/24,10.250.0.0/24 ");
    }
}

fn traffic(spec: &Field) {
    let (policy, health) = (spec.at("externalTrafficPolicy"), spec.at("healthCheckNodePort"));
    let has_addresses = spec["type"] == "ClusterIP" && spec.has("externalIPs") && spec.since(28);
    if has_node_ports(spec) || has_addresses {
        policy.one_of(&["Cluster", "Local"]);
    } else {
        let detail = "may only be set when `type` is 'NodePort' or 'LoadBalancer'";
        policy.invalid_if(
            !policy.is_null(),
            policy.reworded(28, detail, "may only be set for externally-accessible services"),
        );
    }
    if is_load_balancer(spec) && policy.str() == "Local" {
        let port = health.as_int().unwrap_or_else(|| addresses::dry_health_port(spec));
        network::port_number(&health.holding(&port.into()));
    } else {
        let detail = "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'";
        health.invalid_if(!health.is_null(), detail);
    }
    spec.at("internalTrafficPolicy").one_of(&["Cluster", "Local"]);
    let known = ["PreferClose", "PreferSameZone", "PreferSameNode"];
    let count = if spec.enabled(gates::PREFER_SAME_TRAFFIC_DISTRIBUTION) { known.len() } else { 1 };
    spec.at("trafficDistribution").one_of(&known[..count]);
}

pub fn warn(service: &Field, _: Option<&Value>) {
    if service.before(27) {
        return;
    }
    let normalized = addresses::normalized(&service["spec"], Value::null());
    let spec = service.at("spec").holding(&normalized);
    let is_headless = spec["type"] == "ClusterIP" && spec["clusterIP"] == "None" && spec.since(34);
    let hints = format!("annotation {HINTS} is deprecated, please use {MODE} instead");
    for (applies, warning) in [
        (service.annotations().has(HINTS), &*hints),
        (
            spec.has("externalIPs") && spec.since(36),
            "spec.externalIPs is deprecated and may no longer be implemented in some clusters",
        ),
        (is_headless && spec.has("loadBalancerIP"), "spec.loadBalancerIP is ignored for headless services"),
        (is_headless && spec.has("externalIPs"), "spec.externalIPs is ignored for headless services"),
        (is_headless && spec["sessionAffinity"] != "None", "spec.SessionAffinity is ignored for headless services"),
        (
            !has_cluster_ip(&spec) && spec.has("externalIPs") && spec.since(28),
            r#"spec.externalIPs is ignored when spec.type is "ExternalName""#,
        ),
        (
            has_cluster_ip(&spec) && spec.has("externalName") && spec.since(28),
            r#"spec.externalName is ignored when spec.type is not "ExternalName""#,
        ),
        (
            spec["trafficDistribution"] == "PreferClose" && spec.since(35),
            r#"spec.trafficDistribution: "PreferClose" is deprecated; use "PreferSameZone""#,
        ),
    ] {
        if applies {
            spec.warn_unplaced(warning.into());
        }
    }
    if spec["clusterIP"] != "None" {
        spec.for_each("clusterIPs", warnings::network::ip);
    }
    spec.for_each("externalIPs", warnings::network::ip);
    spec.with("loadBalancerIP", warnings::network::ip);
    spec.for_each("loadBalancerSourceRanges", warnings::network::cidr);
}
