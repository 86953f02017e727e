//! IP addresses. Fields that predate strict validation accept leading zeros (`IsValidIPForLegacyField` and
//! `GetWarningsForIP`, k8s.io/apimachinery/pkg/util/validation/ip.go).

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

fn ipv4(text: &str) -> Option<Ipv4Addr> {
    let octet = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
    let octets: Vec<u8> = text.split('.').map(octet).collect::<Option<_>>()?;
    <[u8; 4]>::try_from(octets).ok().map(Ipv4Addr::from)
}

/// The address that `text` means to the API server; one that is mapped from IPv4 comes back as IPv4.
pub fn parse(text: &str) -> Option<IpAddr> {
    if !text.contains(':') {
        return ipv4(text).map(IpAddr::from);
    }
    let group = |group: &str| match group {
        _ if group.contains('.') => ipv4(group).map(|address| address.to_string()),
        _ if group.len() > 4 => u16::from_str_radix(group, 16).ok().map(|number| format!("{number:x}")),
        _ => Some(group.to_owned()),
    };
    let groups: Vec<String> = text.split(':').map(group).collect::<Option<_>>()?;
    groups.join(":").parse::<IpAddr>().ok().map(|address| address.to_canonical())
}

/// The warning for an address that is valid, but that programs may read in different ways.
pub fn ambiguity(text: &str) -> Option<&'static str> {
    match text.parse::<IpAddr>() {
        Err(_) => Some("must not have leading 0s"),
        Ok(address) if address != address.to_canonical() => Some("must not be an IPv4-mapped IPv6 address"),
        Ok(_) => None,
    }
}

/// A range of addresses, written as `192.0.2.0/24`.
#[derive(Clone, Copy)]
pub struct Cidr {
    /// As written, with any bits beyond the prefix.
    pub address: IpAddr,
    /// The bits that all of its addresses share.
    pub prefix: u32,
}

impl Cidr {
    /// The range that `text` means to the API server.
    pub fn parse(text: &str) -> Option<Cidr> {
        let (written, digits) = text.split_once('/')?;
        let (address, prefix) = (parse(written)?, digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+'))?);
        let is_mapped = address.is_ipv4() && written.contains(':');
        let cidr = Cidr { address, prefix: if is_mapped { prefix.saturating_sub(96) } else { prefix } };
        (cidr.prefix <= cidr.width()).then_some(cidr)
    }

    /// The bits in an address.
    pub fn width(self) -> u32 {
        if self.address.is_ipv4() { 32 } else { 128 }
    }

    /// The first address.
    pub fn network(self) -> IpAddr {
        let rest = self.width().saturating_sub(self.prefix);
        match self.address {
            IpAddr::V4(own) => Ipv4Addr::from_bits(own.to_bits() & u32::MAX.checked_shl(rest).unwrap_or(0)).into(),
            IpAddr::V6(own) => Ipv6Addr::from_bits(own.to_bits() & u128::MAX.checked_shl(rest).unwrap_or(0)).into(),
        }
    }

    /// Whether a Service can get the address: the first is kept back, and in IPv4 the last.
    pub fn offers(self, address: IpAddr) -> bool {
        let host_bits = u32::MAX.checked_shr(self.prefix).unwrap_or(0);
        let is_last = matches!(address, IpAddr::V4(own) if own.to_bits() & host_bits == host_bits);
        Cidr { address, ..self }.network() == self.network() && address != self.network() && !is_last
    }

    /// Whether `inner` is a smaller range within it.
    pub fn strictly_holds(self, inner: Cidr) -> bool {
        self.prefix < inner.prefix && Cidr { address: inner.address, ..self }.network() == self.network()
    }
}

/// As [`ambiguity`], for the spelling of a range.
pub fn cidr_ambiguity(text: &str) -> Option<&'static str> {
    let (address, prefix) = text.split_once('/')?;
    match address.parse::<IpAddr>() {
        Ok(address) if address != address.to_canonical() => Some("must not have an IPv4-mapped IPv6 address"),
        Ok(_) if prefix == "0" || !prefix.starts_with('0') => None,
        _ => Some("must not have leading 0s in IP or prefix length"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leading_zeros_are_decimal() {
        let canonical = |text| parse(text).map(|address| address.to_string());
        for (text, meant) in
            [("127.010.0.001", "127.10.0.1"), ("::ffff:127.0.0.01", "127.0.0.1"), ("00000::00001", "::1")]
        {
            assert_eq!(canonical(text).as_deref(), Some(meant));
            assert!(ambiguity(text).is_some());
        }
        for text in ["", "1.2.3", "1.2.3.256", "+1.2.3.4", "1.2.3.4/8", "::1%lo", "1::2::3", "10000::"] {
            assert_eq!(canonical(text), None, "{text}");
        }
    }
}
