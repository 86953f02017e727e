//! The annotations for which the injector refuses a pod (`validateAnnotations`, pkg/kube/inject/validate.go).

use std::net::IpAddr;

use podfate_data::go::Quoted;
use podfate_data::{Quantity, Value};

use super::parsed;

pub(super) const PROXY_CONFIG: &str = "proxy.istio.io/config";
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
pub(super) fn check(key: &str, text: &str) -> Checked {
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
        _ if key == PROXY_CONFIG => {
            proxy_config(text).map_err(|why| format!("failed to convert to apply proxy config: {why}"))
        }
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

/// The types of the settings that pods commonly override.
fn proxy_config(text: &str) -> Checked {
    let is_duration =
        |value: &Value| value.str().starts_with(|c: char| c.is_ascii_digit()) && value.str().ends_with(['s', 'm', 'h']);
    let config = parsed(text)?;
    let is_valid = |field: &str, value: &Value| match field {
        "holdApplicationUntilProxyStarts" => value.as_bool().is_some(),
        "concurrency" | "statusPort" => value.as_int().is_some() || value.str().parse::<i32>().is_ok(),
        "drainDuration" | "terminationDrainDuration" => is_duration(value),
        "proxyMetadata" => value.as_map().is_some() && value.entries().iter().all(|(_, it)| it.as_str().is_some()),
        _ => true,
    };
    let bad = config.entries().iter().find(|(field, value)| !value.is_null() && !is_valid(field, value));
    bad.map_or(Ok(()), |(field, _)| Err(format!("{field} has the wrong type")))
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
                assert_eq!(check(&format!("traffic.sidecar.istio.io/{name}"), &text).is_ok(), is_valid, "{text}");
            }
        }
    }
}
