//! The annotations for which the injector refuses a pod (`validateAnnotations`, pkg/kube/inject/validate.go).

use std::net::IpAddr;

use podfate_data::go::Quoted;
use podfate_data::{Quantity, Value};

use super::proxy_config;
use super::template::Release;

/// The interfaces whose traffic counts as outbound, and the older name for them.
pub(super) const REROUTED: [&str; 2] =
    ["istio.io/reroute-virtual-interfaces", "traffic.sidecar.istio.io/kubevirtInterfaces"];
pub(super) const EXCLUDED_INTERFACES: &str = "traffic.sidecar.istio.io/excludeInterfaces";
pub(super) const USER_VOLUMES: &str = "sidecar.istio.io/userVolume";
pub(super) const USER_MOUNTS: &str = "sidecar.istio.io/userVolumeMount";
/// The sidecar's requests and limits.
pub(super) const RESOURCES: [(&str, &str, &str); 4] = [
    ("sidecar.istio.io/proxyCPU", "requests", "cpu"),
    ("sidecar.istio.io/proxyMemory", "requests", "memory"),
    ("sidecar.istio.io/proxyCPULimit", "limits", "cpu"),
    ("sidecar.istio.io/proxyMemoryLimit", "limits", "memory"),
];

type Checked = Result<(), String>;

/// Whether the annotation `key` can be `text`; if not, istiod's words for why.
pub(super) fn check(key: &str, text: &str, release: Release) -> Checked {
    let name = key.rsplit('/').next().unwrap_or(key);
    let named = |result: Checked| result.map_err(|why| format!("{} invalid: {why}", name.replace("OutboundIP", "IP")));
    match key.split_once('/').unwrap_or_default() {
        ("traffic.sidecar.istio.io", "includeInboundPorts" | "includeOutboundIPRanges") if text == "*" => Ok(()),
        ("traffic.sidecar.istio.io", "includeInboundPorts" | "excludeInboundPorts" | "excludeOutboundPorts") => {
            named(each(text.trim(), |one| port(one).map_err(|why| format!("failed parsing port '{one}': {why}"))))
        }
        ("traffic.sidecar.istio.io", "includeOutboundIPRanges" | "excludeOutboundIPRanges") => named(each(text, cidr)),
        ("traffic.sidecar.istio.io", "excludeInterfaces") => each(text, interface),
        ("status.sidecar.istio.io", "port") => port(text).map_err(|why| format!("excludeInboundPorts invalid: {why}")),
        ("readiness.status.sidecar.istio.io", "initialDelaySeconds" | "periodSeconds" | "failureThreshold") => {
            unsigned(text, u32::MAX.into())
        }
        ("sidecar.istio.io", "interceptionMode") if !["NONE", "REDIRECT", "TPROXY"].contains(&text) => {
            Err(format!("interceptionMode invalid, use REDIRECT,TPROXY,NONE: {text}"))
        }
        ("prometheus.istio.io", "merge-metrics") if switch(text).is_none() => {
            Err(format!("strconv.ParseBool: parsing {}: invalid syntax", Quoted(text)))
        }
        _ if key == proxy_config::ANNOTATION => proxy_config::check(text, release),
        _ if release.0 >= 30 && REROUTED.contains(&key) => each(text, interface),
        _ if key == USER_VOLUMES || key == USER_MOUNTS => match Value::from_json(text) {
            Ok(Value::Map(_) | Value::List(_)) => Ok(()),
            _ => Err("it is neither a map nor a list in JSON".into()),
        },
        _ if RESOURCES.iter().any(|(own, ..)| *own == key) => {
            Quantity::stored_text(text).map(drop).map_err(|error| error.to_string())
        }
        _ => Ok(()),
    }
}

/// A boolean as Go reads it.
pub(super) fn switch(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

fn each(list: &str, check: impl Fn(&str) -> Checked) -> Checked {
    list.split(',').filter(|_| !list.is_empty()).try_for_each(check)
}

fn unsigned(text: &str, most: u64) -> Checked {
    let why = match text.parse::<u64>() {
        _ if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) => "invalid syntax",
        Ok(number) if number <= most => return Ok(()),
        _ => "value out of range",
    };
    Err(format!("strconv.ParseUint: parsing {}: {why}", Quoted(text)))
}

fn port(text: &str) -> Checked {
    unsigned(text.trim(), u16::MAX.into()).map_err(|why| format!("failed parsing port '{text}': {why}"))
}

fn cidr(text: &str) -> Checked {
    let why = match text.rsplit_once('/').map(|(address, bits)| (address.parse::<IpAddr>(), bits)) {
        None => "no '/'",
        Some((Err(_), _)) => "unable to parse IP",
        Some((Ok(address), bits)) if unsigned(bits, if address.is_ipv4() { 32 } else { 128 }).is_ok() => return Ok(()),
        Some(_) => "prefix length out of range",
    };
    Err(format!("failed parsing cidr '{text}': netip.ParsePrefix({}): {why}", Quoted(text)))
}

fn interface(name: &str) -> Checked {
    match name.trim() {
        "" => Err("empty interface name".into()),
        name if name.len() > 15 => Err(format!("interface name {} too long (max 15 chars)", Quoted(name))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_valid_exactly_if_each_of_its_items_is() {
        let ports = [("80", true), (" 0 ", true), ("65535", true), ("65536", false), ("+1", false), ("é", false)];
        let ranges = [("127.0.0.0/8", true), ("::1/128", true), ("127.0.0.1/33", false), ("/", false), ("::1", false)];
        let mut random = fastrand::Rng::with_seed(1);
        for (name, items) in [("excludeOutboundPorts", &ports[..]), ("excludeOutboundIPRanges", &ranges[..])] {
            for _ in 0..200 {
                let chosen = Vec::from_iter((0..random.usize(..4)).map(|_| items[random.usize(..items.len())]));
                let text = Vec::from_iter(chosen.iter().map(|(item, _)| *item)).join(",");
                let is_valid = chosen.iter().all(|(_, is_valid)| *is_valid);
                assert_eq!(
                    check(&format!("traffic.sidecar.istio.io/{name}"), &text, (30, 0)).is_ok(),
                    is_valid,
                    "{text}"
                );
            }
        }
    }
}
