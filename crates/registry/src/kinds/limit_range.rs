//! LimitRanges.

use podfate_data::Value;

use crate::defaults::{inherit, round_amounts};
use crate::strategy::Strategy;
use crate::walk;

pub const STRATEGY: Strategy = Strategy {
    defaults: |range, _| walk::change(range, "spec.limits.*", &mut item_defaults),
    ..Strategy::namespaced("", "LimitRange")
};

/// `SetDefaults_LimitRangeItem`, pkg/apis/core/v1/defaults.go.
fn item_defaults(item: &mut Value) {
    if item["type"] == "Container" {
        for (heir, source) in [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")] {
            let amounts = item[source].clone();
            inherit(item, heir, &amounts);
        }
    }
    for key in ["max", "min", "default", "defaultRequest", "maxLimitRequestRatio"] {
        round_amounts(item, key);
    }
}
