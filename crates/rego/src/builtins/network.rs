//! CIDR ranges (OPA's v1/topdown/cidr.go).

use std::net::IpAddr;

use super::{Arguments, Failure, Outcome, Own};

pub(super) const BUILTINS: &[Own] = &[
    ("net.cidr_is_valid", 1, |a| Ok(a.str(0).and_then(Block::of_cidr).is_ok().into())),
    ("net.cidr_contains", 2, contains),
    ("net.cidr_overlap", 2, contains),
    ("net.cidr_intersects", 2, intersects),
];

/// The first and last address of a range.
struct Block {
    is_v4: bool,
    first: u128,
    last: u128,
}

impl Block {
    fn of_cidr(text: &str) -> Result<Block, Failure> {
        let (address, prefix) = text.split_once('/').ok_or(Failure::Undefined)?;
        let prefix = prefix.parse().ok().filter(|_| !prefix.starts_with('+')).ok_or(Failure::Undefined)?;
        Block::new(address, Some(prefix))
    }

    fn new(address: &str, prefix: Option<u32>) -> Result<Block, Failure> {
        let (bits, width) = match address.parse().map_err(|_| Failure::Undefined)? {
            IpAddr::V4(address) => (address.to_ipv6_mapped().to_bits(), 32_u32),
            IpAddr::V6(address) => (address.to_bits(), 128),
        };
        let free = width.checked_sub(prefix.unwrap_or(width)).ok_or(Failure::Undefined)?;
        let host = u128::MAX.checked_shr(128 - free).unwrap_or(0);
        // Go counts an IPv4 address in IPv6 notation as IPv4.
        Ok(Block { is_v4: (bits & !host) >> 32 == 0xffff, first: bits & !host, last: bits | host })
    }

    fn contains(&self, other: &Block) -> bool {
        self.is_v4 == other.is_v4 && self.first <= other.first && other.last <= self.last
    }
}

fn contains(arguments: &Arguments) -> Outcome {
    let inner = Block::new(arguments.str(1)?, None).or_else(|_| Block::of_cidr(arguments.str(1)?))?;
    Ok(Block::of_cidr(arguments.str(0)?)?.contains(&inner).into())
}

fn intersects(arguments: &Arguments) -> Outcome {
    let (a, b) = (Block::of_cidr(arguments.str(0)?)?, Block::of_cidr(arguments.str(1)?)?);
    Ok((a.contains(&b) || b.contains(&a)).into())
}
