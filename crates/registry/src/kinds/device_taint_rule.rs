//! DeviceTaintRules (`ValidateDeviceTaintRule`, pkg/apis/resource/validation/validation.go).

use podfate_data::Value;

use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::validate::devices;
use crate::validate::volume::storage::driver_name;

pub const STRATEGY: Strategy = Strategy {
    generation: &["spec"],
    validate: Some(validate),
    ..Strategy::cluster("resource.k8s.io", "DeviceTaintRule")
};

fn validate(rule: &Field, _: Option<&Value>) {
    let selector = rule.down("spec.deviceSelector");
    selector.at("deviceClassName").may_be(Syntax::DnsSubdomain);
    selector.with("driver", driver_name);
    selector.with("pool", devices::pool_name);
    selector.at("device").may_be(Syntax::DnsLabel);
    devices::selectors(&selector.at("selectors"));
    devices::taint(&rule.down("spec.taint"));
}
