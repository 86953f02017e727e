//! IP addresses (`IP`, k8s.io/apiserver/pkg/cel/library/ip.go) and CIDR ranges (`CIDR`,
//! k8s.io/apiserver/pkg/cel/library/cidr.go).

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use podfate_data::go::Quoted;

use super::{Body, Cost, Function, function, given, pure};
use crate::Val;
use crate::error::{Fail, Outcome, fail};
use crate::value::Opaque;

const TEST: &str = "IP.() bool";
const PARSE: Cost = Cost::Passes(1);

pub const FUNCTIONS: &[Function] = &[
    pure("ip", "(string) IP", given!([Val::Str(text)] => Opaque::Ip(parse_ip(text)?).into())).costing(PARSE).since(30),
    pure("isIP", "(string) bool", given!([Val::Str(text)] => parse_ip(text).is_ok().into())).costing(PARSE).since(30),
    pure("ip.isCanonical", "(string) bool", given!([Val::Str(text)] => (parse_ip(text)?.to_string() == *text).into()))
        .costing(Cost::Passes(2))
        .since(30),
    pure("family", "IP.() int", given!([address] => Val::Int(if ip(address)?.is_ipv4() { 4 } else { 6 }))).since(30),
    pure("isUnspecified", TEST, given!([address] => ip(address)?.is_unspecified().into())).since(30),
    pure("isLoopback", TEST, given!([address] => ip(address)?.is_loopback().into())).since(30),
    pure("isLinkLocalMulticast", TEST, given!([address] => is_link_local_multicast(ip(address)?).into())).since(30),
    pure("isLinkLocalUnicast", TEST, given!([address] => is_link_local(ip(address)?).into())).since(30),
    pure("isGlobalUnicast", TEST, given!([address] => is_global_unicast(ip(address)?).into())).since(30),
    pure("string", "(IP) string", given!([address] => ip(address)?.to_string().into())).since(30),
    pure("cidr", "(string) CIDR", given!([Val::Str(text)] => Opaque::Cidr(Cidr::parse(text)?).into()))
        .costing(PARSE)
        .since(30),
    pure("isCIDR", "(string) bool", given!([Val::Str(text)] => Cidr::parse(text).is_ok().into()))
        .costing(PARSE)
        .since(30),
    pure("ip", "CIDR.() IP", given!([network] => Opaque::Ip(cidr(network)?.address).into())).since(30),
    pure("prefixLength", "CIDR.() int", given!([network] => Val::Int(cidr(network)?.bits.into()))).since(30),
    pure("masked", "CIDR.() CIDR", given!([network] => Opaque::Cidr(cidr(network)?.masked()).into())).since(30),
    pure("containsIP", "CIDR.(string) bool; CIDR.(IP) bool", contains_ip).costing(Cost::AtMost(1)).since(30),
    function("containsCIDR", "CIDR.(string) bool; CIDR.(CIDR) bool", Body::Versioned(contains_cidr))
        .costing(Cost::AtMost(1))
        .since(30),
    pure("string", "(CIDR) string", given!([network] => cidr(network)?.text())).since(30),
];

/// An address with a prefix length. Its other bits need not be zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cidr {
    address: IpAddr,
    bits: u8,
}

fn parse_ip(text: &str) -> Outcome<IpAddr> {
    match text.parse() {
        Ok(IpAddr::V6(address)) if address.to_ipv4_mapped().is_some() => {
            fail(format_args!("IPv4-mapped IPv6 address {} is not allowed", Quoted(text)))
        }
        Ok(address) => Ok(address),
        Err(_) if text.split_once('%').is_some_and(|(address, _)| address.parse::<Ipv6Addr>().is_ok()) => {
            fail(format_args!("IP address {} with zone value is not allowed", Quoted(text)))
        }
        Err(_) => fail(format_args!(
            "IP Address {0} parse error during conversion from string: ParseAddr({0}): unable to parse IP",
            Quoted(text)
        )),
    }
}

impl Cidr {
    fn parse(text: &str) -> Outcome<Cidr> {
        let parsed = text.rsplit_once('/').and_then(|(address, length)| {
            let (address, bits) = (parse_ip(address).ok()?, length.parse::<u8>().ok()?);
            let fits = bits <= if address.is_ipv4() { 32 } else { 128 };
            (fits && bits.to_string() == length).then_some(Cidr { address, bits })
        });
        let why = "network address parse error during conversion from string";
        let fault = if text.contains('/') { "not a valid prefix" } else { "no '/'" };
        parsed.map_or_else(|| fail(format_args!("{why}: {why}: netip.ParsePrefix({}): {fault}", Quoted(text))), Ok)
    }

    fn masked(self) -> Cidr {
        let bits = self.bits.into();
        let address = match self.address {
            IpAddr::V4(v4) => Ipv4Addr::from(v4.to_bits() & !u32::MAX.unbounded_shr(bits)).into(),
            IpAddr::V6(v6) => Ipv6Addr::from(v6.to_bits() & !u128::MAX.unbounded_shr(bits)).into(),
        };
        Cidr { address, ..self }
    }

    fn contains(self, address: IpAddr) -> bool {
        Cidr { address, ..self }.masked() == self.masked()
    }

    fn text(self) -> Val {
        format!("{}/{}", self.address, self.bits).into()
    }
}

fn ip(value: &Val) -> Outcome<IpAddr> {
    if let Some(Opaque::Ip(address)) = value.as_opaque() { Ok(*address) } else { Err(Fail::NoOverload) }
}

fn cidr(value: &Val) -> Outcome<Cidr> {
    if let Some(Opaque::Cidr(network)) = value.as_opaque() { Ok(*network) } else { Err(Fail::NoOverload) }
}

fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => v4.is_link_local(),
        IpAddr::V6(v6) => v6.is_unicast_link_local(),
    }
}

fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => matches!(v4.octets(), [224, 0, 0, _]),
        IpAddr::V6(v6) => v6.segments()[0] & 0xff0f == 0xff02,
    }
}

fn is_global_unicast(address: IpAddr) -> bool {
    let special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
    !(special || is_link_local(address) || address == Ipv4Addr::BROADCAST)
}

fn contains_ip(args: &[Val]) -> Outcome {
    let [network, address] = args else { return Err(Fail::NoOverload) };
    let address = address.as_str().map_or_else(|| ip(address), parse_ip).map_err(|_| Fail::no_such_overload(None))?;
    Ok(cidr(network)?.contains(address).into())
}

/// Before 1.33, only a network that starts where the outer one does is within it.
fn contains_cidr(args: &[Val], server: u8) -> Outcome {
    let [outer, inner] = args else { return Err(Fail::NoOverload) };
    let outer = cidr(outer)?;
    let inner = inner.as_str().map_or_else(|| cidr(inner), Cidr::parse)?;
    let within = if server < 33 { outer.masked().address == inner.address } else { outer.contains(inner.address) };
    Ok((within && outer.bits <= inner.bits).into())
}
