//! Whether the cluster has the families, addresses and node ports that a Service asks for
//! (pkg/registry/core/service/storage/alloc.go). Whether they are free is for the engine's ledger.

mod ranges;

use std::ops::RangeInclusive;

use podfate_data::{Cause, Pointer, Status, Value};
use podfate_finding::{Finding, Id};
use podfate_registry::parse_address;

use super::Trace;
use super::chain::SERVER;
use crate::server::ApiServer;
use crate::stage::{Notes, Request};
use ranges::{DEFAULT_PORTS, Ranges, addresses, family};

const ADDRESS_FLAG: &str = "service-cluster-ip-range";
const PORT_FLAG: &str = "service-node-port-range";
const HEALTH_CHECK: &str = "/spec/healthCheckNodePort";

type Faults = Vec<(Cause, Finding)>;

fn invalid(path: &Pointer, value: &Value, detail: &str) -> Cause {
    let message = format!("Invalid value: {value}: {detail}");
    Cause { reason: "FieldValueInvalid".into(), message, field: path.to_field_path() }
}

fn address_gap(path: Pointer, need: &str) -> Finding {
    let help = format!(
        "Put the ServiceCIDRs or kube-apiserver's pod in --cluster, use --live, or pass --assume-pass {ADDRESS_FLAG}."
    );
    let gap = Finding::gap(Id::NotChecked, format!("the Service is refused unless the cluster has {need}"));
    gap.at(path, "").help(help).waived_by(ADDRESS_FLAG, format!("the cluster has {need}"))
}

/// What the cluster's ranges refuse in a Service that is otherwise valid. An update keeps what it has.
pub(super) fn refused_addresses(request: &Request, service: &Value, notes: &mut Notes) -> Faults {
    let (spec, old) = (&service["spec"], request.old.unwrap_or(Value::null()));
    if !request.is("", "Service") || spec["type"] == "ExternalName" {
        return Vec::new();
    }
    let is_bare = spec["clusterIP"] == "None" && !spec.has("selector");
    let (held, wanted) = (addresses(old), addresses(service));
    let asks = !wanted.is_empty() || spec.has("ipFamilies") || spec["ipFamilyPolicy"] == "RequireDualStack";
    if is_bare || !asks {
        return Vec::new();
    }
    let (ranges, all) = (Ranges::of(request.cluster), Value::from_iter(wanted.iter().map(|(text, _)| *text)));
    // An earlier manifest need not show the address that it got; `address_is_known` sees to that.
    let is_unseen = !old.is_null() && old["spec"]["type"] != "ExternalName" && held.is_empty();
    let added: Vec<_> = wanted.iter().enumerate().filter(|(_, own)| !is_unseen && !held.contains(own)).collect();

    let mut faults = Faults::new();
    let mut need = |families: &[&str], place: Pointer, cause: Cause| {
        for own in families {
            let what = format!("{own} addresses for Services");
            match ranges.has_family(own) {
                Some(true) => {}
                Some(false) => {
                    let finding = Finding::error(Id::InvalidObject, format!("the cluster has no {what}"));
                    let help = "Name no address or family of that kind. PreferDualStack takes both where there are.";
                    faults.push((cause.clone(), finding.at(place.clone(), "").help(help)));
                }
                None => notes.add(address_gap(place.clone(), &what)),
            }
        }
    };
    for (index, (_, address)) in added.iter().filter(|(index, _)| spec["ipFamilies"][*index].is_null()) {
        let (shown, own) = (Pointer::new("/spec/clusterIPs").index(*index), family(*address));
        let cause = invalid(&shown, &all, &format!("{own} is not configured on this cluster"));
        need(&[own], address_place(*index), cause);
    }
    let policy = &spec["ipFamilyPolicy"];
    if *policy == "RequireDualStack" && *policy != old["spec"]["ipFamilyPolicy"] {
        let path = Pointer::new("/spec/ipFamilyPolicy");
        let cause = invalid(&path, policy, "this cluster is not configured for dual-stack services");
        need(&["IPv4", "IPv6"], path, cause);
    }
    let families = spec["ipFamilies"].items().iter().enumerate();
    for (index, own) in families.filter(|(_, own)| !old["spec"]["ipFamilies"].items().contains(own)) {
        let path = Pointer::new("/spec/ipFamilies").index(index);
        need(&[own.str()], path.clone(), invalid(&path, own, "not configured on this cluster"));
    }

    for (index, (text, address)) in added {
        match ranges.offers(*address) {
            Some(false) if faults.is_empty() => {
                let range = ranges.primary(family(*address)).unwrap_or_default();
                let detail = format!(
                    "failed to allocate IP {text}: the provided IP ({address}) is not in the valid range. The range \
                     of valid IPs is {range}"
                );
                let finding = Finding::error(Id::InvalidObject, format!("{text} is no address for Services here"));
                let finding =
                    finding.at(address_place(index), "").help(format!("Leave it out, or choose one in {range}."));
                faults.push((invalid(&"/spec/clusterIPs".into(), &all, &detail), finding));
            }
            None if faults.is_empty() => {
                notes.add(address_gap(address_place(index), &format!("{text} in its range for Services")));
            }
            _ => {}
        }
    }
    faults
}

fn address_place(index: usize) -> Pointer {
    if index == 0 { "/spec/clusterIP".into() } else { Pointer::new("/spec/clusterIPs").index(index) }
}

fn node_ports(service: &Value) -> impl Iterator<Item = (Pointer, i64)> {
    let spec = &service["spec"];
    let ports = spec["ports"].items().iter().enumerate();
    let listed =
        ports.map(|(index, port)| (Pointer::new("/spec/ports").index(index).key("nodePort"), &port["nodePort"]));
    let all =
        listed.chain([(HEALTH_CHECK.into(), &spec["healthCheckNodePort"])]).map(|(path, port)| (path, port.int()));
    all.filter(|(_, port)| *port > 0 && matches!(spec["type"].str(), "NodePort" | "LoadBalancer"))
}

/// A dry run gives every Service the same address and node ports where it names none, so they would seem to clash.
pub(super) fn drop_made_up(sent: &Value, old: Option<&Value>, trace: &mut Trace) {
    if !trace.answered || !trace.gvk.is("", "Service") || trace.refusal.is_some() {
        return;
    }
    let known = [sent, old.unwrap_or(Value::null())];
    let ports: Vec<_> = known.into_iter().flat_map(node_ports).map(|(_, port)| port).collect();
    let asked: Vec<_> = known.into_iter().flat_map(addresses).map(|(_, address)| address).collect();
    let is_made_up = |text: &Value| parse_address(text.str()).is_some_and(|address| !asked.contains(&address));
    let spec = trace.object.entry("spec");
    if is_made_up(&spec["clusterIP"]) {
        spec.remove("clusterIP");
        spec.remove("clusterIPs");
    }
    if let Some(all) = spec.get_mut("clusterIPs") {
        all.make_list().retain(|own| !is_made_up(own));
    }
    let drop_port = |holder: &mut Value, field: &str| {
        if !ports.contains(&holder[field].int()) {
            holder.remove(field);
        }
    };
    drop_port(spec, "healthCheckNodePort");
    if let Some(all) = spec.get_mut("ports") {
        all.make_list().iter_mut().for_each(|port| drop_port(port, "nodePort"));
    }
}

/// Holds an admitted Service's node ports against the cluster's range. A dry run does not, so this follows its answer.
pub(super) fn check_node_ports(server: &ApiServer, sent: &Value, old: Option<&Value>, trace: &mut Trace) {
    if !trace.gvk.is("", "Service") || trace.refusal.is_some() {
        return;
    }
    // A dry run makes up the ports that are left out.
    let service = if trace.answered { sent } else { &trace.object };
    let is_held = |port: i64| old.is_some_and(|old| node_ports(old).any(|(_, own)| own == port));
    let asked: Vec<_> = node_ports(service).filter(|(_, port)| !is_held(*port)).collect();
    if asked.is_empty() {
        return;
    }
    if let Some(range) = ranges::node_ports(server) {
        let outside = asked.into_iter().find(|(_, port)| !range.contains(port));
        return outside.map_or((), |(path, port)| refuse_port(path, port, &range, trace));
    }
    for (path, port) in asked.into_iter().filter(|(_, port)| !DEFAULT_PORTS.contains(port)) {
        let stored: Vec<_> = ranges::stored_services(server).collect();
        let taken = || stored.iter().flat_map(node_ports).map(|(_, own)| own);
        // A range has no holes.
        if taken().any(|low| low <= port) && taken().any(|high| high >= port) {
            continue;
        }
        let message = format!("node port {port} is refused unless the cluster has another range than 30000-32767");
        let help = format!(
            "Choose a port in that range, or leave it out. For another range, put kube-apiserver's pod in --cluster, \
             or pass --assume-pass {PORT_FLAG}. A dry run does not show this refusal."
        );
        // Every server has a Service. Files that are complete without one describe none, and get a dry run's answer.
        let settings = server.settings();
        let finding = match settings.complete && !settings.observed && !settings.is_snapshot && stored.is_empty() {
            true => Finding::warning(Id::InvalidObject, message),
            false => Finding::gap(Id::NotChecked, message),
        };
        let finding = finding.by(SERVER).at(path, "").help(help);
        let finding = server.state.assume_pass.apply(finding.waived_by(PORT_FLAG, format!("{port} is a node port")));
        trace.has_gap |= finding.is_gap;
        trace.findings.push(finding);
    }
}

fn refuse_port(path: Pointer, port: i64, range: &RangeInclusive<i64>, trace: &mut Trace) {
    let range = format!("{}-{}", range.start(), range.end());
    let why = format!("provided port is not in the valid range. The range of valid ports is {range}");
    trace.refusal = Some(match path.as_str() {
        HEALTH_CHECK => Status::internal(format!("failed to allocate requested HealthCheck NodePort {port}: {why}")),
        _ => Status::invalid(&trace.gvk.group_kind(), trace.object.name(), vec![invalid(&path, &port.into(), &why)]),
    });
    trace.refused_by = SERVER.into();
    let finding =
        Finding::error(Id::InvalidObject, format!("node port {port} is outside the cluster's range, {range}"));
    let help = "Choose a port in the range, or leave it out. A dry run does not show this refusal.";
    trace.findings.push(finding.by(SERVER).at(path, "").help(help));
}
