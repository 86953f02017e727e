//! Addresses, ports and domain names (k8s.io/apimachinery/pkg/util/validation, and `ValidateEndpointIP`,
//! pkg/apis/core/validation/validation.go).

use std::net::IpAddr;

use crate::address::{self, Cidr};
use crate::error::Tightening;
use crate::field::Field;
use crate::gates;
use crate::names::Syntax;

pub const PROTOCOLS: &[&str] = &["SCTP", "TCP", "UDP"];
pub const NO_ADDRESS: &str = "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)";
pub const NO_CIDR: &str = "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)";
pub const NO_PORT: &str = "must be between 1 and 65535, inclusive";

pub fn port_number(port: &Field) {
    port.number_within(1..=65535, NO_PORT);
}

pub fn port_number_or_name(port: &Field) {
    if port.as_str().is_some() {
        port.is(Syntax::PortName);
    } else {
        port_number(port);
    }
}

fn unambiguous(field: &Field, text: &str, fault: Option<&str>) {
    if let Some(fault) = fault.filter(|_| field.enabled(gates::STRICT_IP_CIDR_VALIDATION)) {
        field.tightened(Tightening::AmbiguousAddresses, || field.invalid_as(text, fault));
    }
}

pub fn ip(field: &Field) -> Option<IpAddr> {
    let parsed = address::parse(field.str());
    field.invalid_if(parsed.is_none(), NO_ADDRESS);
    unambiguous(field, field.str(), parsed.and_then(|_| address::ambiguity(field.str())));
    parsed
}

/// `text`, which the field holds, must be a range of addresses.
pub fn cidr(field: &Field, text: &str, detail: &str) -> Option<Cidr> {
    let Some(range) = Cidr::parse(text) else {
        field.invalid_as(text, detail);
        return None;
    };
    let spills = (range.address != range.network()).then_some("must not have bits set beyond the prefix length");
    unambiguous(field, text, address::cidr_ambiguity(text).or(spills));
    Some(range)
}

/// An address to which a Service leads must mean the same on every node.
pub fn routable(field: &Field) {
    let Some(address) = address::parse(field.str()) else { return field.invalid("must be a valid IP address") };
    let (is_link_local, is_link_multicast) = match address {
        IpAddr::V4(own) => (own.is_link_local(), own.octets().starts_with(&[224, 0, 0])),
        IpAddr::V6(own) => (own.is_unicast_link_local(), own.segments()[0] & 0xff0f == 0xff02),
    };
    field.invalid_if(address.is_unspecified(), format_args!("may not be unspecified ({})", field.str()));
    field.invalid_if(address.is_loopback(), "may not be in the loopback range (127.0.0.0/8, ::1/128)");
    field.invalid_if(is_link_local, "may not be in the link-local range (169.254.0.0/16, fe80::/10)");
    field.invalid_if(is_link_multicast, "may not be in the link-local multicast range (224.0.0.0/24, ff02::/10)");
}

/// A name such as `acme.io/foo` (`IsDomainPrefixedPath`).
pub fn domain_prefixed_path(field: &Field) {
    let parts = field.str().split_once('/').filter(|(domain, path)| !domain.is_empty() && !path.is_empty());
    let Some((domain, path)) = parts else {
        return field.invalid(r#"must be a domain-prefixed path (such as "acme.io/foo")"#);
    };
    field.text_is(domain, Syntax::DnsSubdomain);
    if !path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-._~%!$&'()*+,;=:".contains(&byte)) {
        field.invalid_as(path, r"Invalid path (regex used for validation is '[A-Za-z0-9/\-._~%!$&'()*+,;=:]+')");
    }
}
