//! The run-time cost of a call (`CostTracker.costCall`, cel-go/interpreter/runtimecost.go, and for Kubernetes'
//! functions `CostEstimator.CallCost`, k8s.io/apiserver/pkg/cel/library/cost.go).

use crate::program::Pricing;
use crate::{Env, Val};

/// How a call's cost follows from its arguments.
#[derive(Clone, Copy, Debug)]
pub enum Cost {
    Unit,
    /// `==` and `!=`: a pass over the shorter side.
    Equality,
    /// `<` and its like: the same, for strings and bytes.
    Order,
    /// `+`: a pass over both sides, for strings and bytes.
    Concatenation,
    /// `in`: the length of a list.
    Membership,
    /// A pass over the first argument.
    Scan,
    /// `contains`: the product of two passes.
    Search,
    /// `matches`: the product of the text's and the pattern's lengths.
    Match,
    /// This many comparisons of each item of one list with each of the other.
    Sets(u64),
    /// A new list as long as the first argument, or as it says.
    NewList,
    /// A comparison of each item with each other.
    SelfCompare,
    /// For Kubernetes' functions: this many passes over the first argument.
    Passes(u64),
    /// For Kubernetes' functions: a traversal of everything in the first argument.
    Walk,
    /// For Kubernetes' functions: two passes over the joined text.
    Join,
    /// For Kubernetes' functions: as `Match`.
    Find,
    /// For Kubernetes' functions: a fixed cost.
    Flat(u64),
    /// For Kubernetes' functions: 1, or up to this much for each character of the second argument, and for ten more.
    AtMost(u64),
}

fn size(value: Option<&Val>) -> u64 {
    match value {
        Some(Val::Optional(Some(inner))) => size(Some(inner)),
        _ => value.and_then(Val::size).map_or(1, |size| size as u64),
    }
}

/// Servers round a product of floats up, which for some multiples of ten is one more than a tenth.
fn pass(length: u64) -> u64 {
    (length as f64 * 0.1).ceil() as u64
}

fn walk(value: &Val) -> u64 {
    match value {
        Val::Str(text) => text.len() as u64 / 10,
        Val::Bytes(bytes) => bytes.len() as u64 / 10,
        Val::List(list) => list.iter().map(|item| walk(&item)).sum(),
        Val::Map(map) => map.iter().map(|(key, value)| walk(&key) + walk(&value)).sum(),
        _ => 1,
    }
}

fn joined_length(args: &[Val]) -> u64 {
    let Some(Val::List(list)) = args.first() else { return 0 };
    let separators = args.get(1).map_or(0, |separator| size(Some(separator)) * (list.len() as u64).saturating_sub(1));
    list.iter().map(|item| size(Some(&item))).sum::<u64>() + separators
}

impl Cost {
    /// API servers price CEL's own functions by overload, so one that is chosen at run time costs 1. They price
    /// Kubernetes' by name, but only when `strict`.
    pub fn charge(self, args: &[Val], pricing: Pricing, strict: bool) -> u64 {
        let (first, second) = (|| size(args.first()), || size(args.get(1)));
        let textual = matches!(args.first(), Some(Val::Str(_) | Val::Bytes(_)));
        let matching = || pass(first() + 1).saturating_mul(second().div_ceil(4));
        match self {
            _ if pricing == Pricing::Free => 0,
            Cost::Passes(passes) if strict => pass(first() * passes),
            Cost::Walk if strict => args.first().map_or(0, walk),
            Cost::Join if strict => pass(joined_length(args) * 2),
            Cost::Find if strict => matching(),
            Cost::Flat(price) if strict => price,
            _ if pricing == Pricing::Dynamic => 1,
            Cost::Equality => pass(first().min(second())),
            Cost::Order if textual => pass(first().min(second())),
            Cost::Concatenation if textual => pass(first() + second()),
            Cost::Membership if matches!(args, [_, Val::List(_)]) => second(),
            Cost::Scan if textual => pass(first()),
            Cost::Search => pass(first()).saturating_mul(pass(second())),
            Cost::Match => matching(),
            Cost::Sets(times) => first().saturating_mul(second()).saturating_mul(times).saturating_add(1),
            Cost::NewList => match args {
                [Val::Int(length)] => u64::try_from(*length).unwrap_or(0) + 11,
                [_, Val::Int(start), Val::Int(end)] => end.abs_diff(*start).min(first()) + 11,
                _ => first() + 11,
            },
            Cost::SelfCompare => {
                let texts =
                    matches!(args, [Val::List(list)] if matches!(list.get(0), Some(Val::Str(_) | Val::Bytes(_))));
                first().saturating_pow(2).saturating_mul(20 + u64::from(texts)) / 10 + 11
            }
            _ => 1,
        }
    }

    /// How far a server's charge may be from `price`.
    pub fn slack(self, args: &[Val], price: u64, pricing: Pricing, env: &Env) -> u64 {
        match self {
            Cost::Unit | Cost::Flat(_) => 0,
            Cost::AtMost(each) => each.saturating_mul(size(args.get(1)) + 10),
            // A definition's rules are compiled without the types from which a server resolves the overload.
            _ if env.escaped_fields && pricing == Pricing::Dynamic => self.charge(args, Pricing::Resolved, true),
            Cost::NewList => price.saturating_add(args.first().map_or(0, |list| list.bulk().weight as u64)),
            Cost::SelfCompare => price,
            // The prices are those of the cel-go in these versions.
            _ if (30..=36).contains(&env.server) => 0,
            _ => price,
        }
    }

    /// A bound on the bytes and items that the call handles, whatever API servers charge.
    pub fn work(self, args: &[Val]) -> usize {
        let mut weights = args.iter().map(|arg| arg.bulk().weight);
        match (self, args) {
            (Cost::Membership, [_, Val::Map(_)]) | (Cost::Unit, [Val::List(_) | Val::Map(_) | Val::Optional(_)]) => 1,
            (Cost::Sets(_), _) => weights.fold(1, usize::saturating_mul),
            (Cost::SelfCompare, _) => weights.next().unwrap_or(0).saturating_mul(size(args.first()) as usize),
            _ => weights.fold(0, usize::saturating_add),
        }
    }
}
