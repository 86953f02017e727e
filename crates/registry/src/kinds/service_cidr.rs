//! ServiceCIDRs.

use podfate_data::{Value, map};

use crate::Problem;
use crate::address::{self, Cidr};
use crate::field::Field;
use crate::prepare::reset_status;
use crate::strategy::Strategy;
use crate::validate::network::NO_CIDR;

pub const STRATEGY: Strategy = Strategy {
    prepare: |ranges, old, _| {
        reset_status(ranges, old, map! {});
        Vec::new()
    },
    validate: Some(validate),
    validate_update,
    ..Strategy::cluster("networking.k8s.io", "ServiceCIDR")
};

/// `ValidateServiceCIDR`, pkg/apis/networking/validation/validation.go.
fn validate(object: &Field, old: Option<&Value>) {
    let ranges = object.down("spec.cidrs");
    let adds_none = old.is_some_and(|old| ranges.items().len() <= old["spec"]["cidrs"].items().len());
    if adds_none || !ranges.needed_or("at least one CIDR required") {
        return;
    }
    if ranges.items().len() > 2 {
        return ranges.invalid_structure("may only hold up to 2 values");
    }
    let mut widths = Vec::new();
    for written in ranges.each() {
        let Some(range) = Cidr::parse(written.str()) else {
            written.invalid(NO_CIDR);
            continue;
        };
        let canonical = format!("{}/{}", range.address, range.prefix);
        match address::cidr_ambiguity(written.str()) {
            Some(fault) => written.invalid(fault),
            None if range.address != range.network() => {
                written.invalid("must not have bits set beyond the prefix length")
            }
            None => written
                .invalid_if(canonical != written.str(), format_args!("must be in canonical form (\"{canonical}\")")),
        }
        widths.push(range.width());
    }
    if matches!(widths[..], [first, second] if first == second) {
        ranges.invalid_structure(
            "may specify no more than one IP for each IP family, i.e 192.168.0.0/24 and 2001:db8::/64",
        );
    }
}

/// A second family may be added, and nothing else (`ValidateServiceCIDRUpdate`).
fn validate_update(object: &Field, old: &Value) {
    let (ranges, old) = (object.down("spec.cidrs"), &old["spec"]["cidrs"]);
    if ranges.items().len() < old.items().len() {
        return ranges.classed(Problem::Immutable, || ranges.invalid_structure("field is immutable"));
    }
    ranges.each().zip(old.items()).for_each(|(range, old)| range.immutable(old));
}
