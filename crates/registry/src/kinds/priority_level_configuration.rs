//! PriorityLevelConfigurations.

use podfate_data::{ServerVersion, Value};

use super::FLOW_CONTROL;
use crate::defaults::fill;
use crate::field::Field;
use crate::strategy::Strategy;
use crate::walk;

pub const STRATEGY: Strategy = Strategy {
    defaults,
    generation: &["spec"],
    validate: Some(validate),
    ..Strategy::cluster(FLOW_CONTROL, "PriorityLevelConfiguration")
};

/// `SetDefaults_LimitedPriorityLevelConfiguration` and its like, pkg/apis/flowcontrol/v1/defaults.go.
fn defaults(level: &mut Value, release: &ServerVersion) {
    let shares = shares_field(level);
    let may_be_zero = level["apiVersion"].str().ends_with("/v1");
    walk::change(level, "spec.limited", &mut |limited| {
        if may_be_zero {
            limited.set_default(shares, 30)
        } else {
            fill(limited, shares, 30)
        }
        if release.since(26) {
            limited.set_default("lendablePercent", 0);
        }
    });
    walk::change(level, "spec.exempt", &mut |exempt| {
        exempt.set_default("nominalConcurrencyShares", 0);
        exempt.set_default("lendablePercent", 0);
    });
    walk::change(level, "spec.limited.limitResponse.queuing", &mut |queuing| {
        for (name, default) in [("handSize", 8), ("queues", 64), ("queueLengthLimit", 50)] {
            fill(queuing, name, default);
        }
    });
}

fn shares_field(level: &Value) -> &'static str {
    let is_early =
        ["v1alpha1", "v1beta1", "v1beta2"].iter().any(|version| level["apiVersion"].str().ends_with(version));
    if is_early { "assuredConcurrencyShares" } else { "nominalConcurrencyShares" }
}

/// `ValidatePriorityLevelConfigurationSpec`, pkg/apis/flowcontrol/validation/validation.go.
fn validate(level: &Field, _: Option<&Value>) {
    let spec = level.at("spec");
    let [kind, limited, exempt] = ["type", "limited", "exempt"].map(|name| spec.at(name));
    let detail = kind.reworded(
        34,
        "type must be 'Exempt' if and only if name is 'exempt'",
        "must be 'Exempt' if and only if `name` is 'exempt'",
    );
    kind.invalid_if((level.name() == "exempt") != (kind.str() == "Exempt"), detail);
    match kind.str() {
        "Exempt" => limited.unwanted("must be nil if the type is not Limited"),
        "Limited" => {
            exempt.unwanted("must be nil if the type is Limited");
            if limited.needed_or("must not be empty when type is Limited") {
                limits(&limited, shares_field(level));
            }
        }
        _ => kind.unsupported(&["Exempt", "Limited"]),
    }
}

fn limits(limited: &Field, shares: &str) {
    let detail = limited.reworded(30, "must be positive", "must be a non-negative integer");
    limited.at(shares).within_or(0..=i64::MAX, detail);
    limited.at("lendablePercent").within(0..=100);
    limited.at("borrowingLimitPercent").within_or(0..=i64::MAX, "if specified, must be a non-negative integer");
    let response = limited.at("limitResponse");
    let queuing = response.at("queuing");
    match response["type"].str() {
        "Reject" => queuing.unwanted("must be nil if limited.limitResponse.type is not Limited"),
        "Queue" if queuing.is_null() => queuing.required("must not be empty if limited.limitResponse.type is Limited"),
        "Queue" => queues(&queuing),
        _ => response.at("type").unsupported(&["Queue", "Reject"]),
    }
}

fn queues(queuing: &Field) {
    let [length, queues, hand] = ["queueLengthLimit", "queues", "handSize"].map(|name| queuing.at(name));
    for count in [length, queues, hand] {
        count.within_or(1..=i64::MAX, "must be positive");
    }
    queues.within_or(i64::MIN..=10_000_000, "must not be greater than 10000000");
    // Shuffle sharding deals a hand of queues from 60 bits of a hash.
    let bits = ((queues.int() as f64).log2() * hand.int() as f64).ceil();
    if hand.int() > queues.int().max(0) {
        hand.invalid(format_args!("should not be greater than queues ({})", queues.int()));
    } else if hand.int() > 0 && bits > 60.0 {
        hand.invalid(format_args!(
            "required entropy bits of deckSize {} and handSize {} should not be greater than 60",
            queues.int(),
            hand.int()
        ));
    }
}
