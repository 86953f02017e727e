//! ResourceSlices, from v1beta2. `unvalidated.rs` lists the fields whose rules are not here.

use podfate_data::{ServerVersion, Value};

use crate::field::Field;
use crate::names::Syntax;
use crate::prepare::gated;
use crate::strategy::Strategy;
use crate::validate::devices;
use crate::validate::pod::affinity::node_selector;
use crate::validate::volume::storage::driver_name;
use crate::{gates, walk};

pub const STRATEGY: Strategy = Strategy {
    prepare,
    generation: &["spec"],
    validate: Some(validate),
    validate_update,
    ..Strategy::cluster("resource.k8s.io", "ResourceSlice")
};

const GATED_FIELDS: &[gated::Feature] = &[
    (gates::DRA_DEVICE_TAINTS, &["devices.*.taints"]),
    (
        gates::DRA_PARTITIONABLE_DEVICES,
        &[
            "sharedCounters",
            "perDeviceNodeSelection",
            "devices.*.consumesCounters",
            "devices.*.nodeName",
            "devices.*.nodeSelector",
            "devices.*.allNodes",
        ],
    ),
    (
        gates::DRA_DEVICE_BINDING_CONDITIONS,
        &["devices.*.bindingConditions", "devices.*.bindingFailureConditions", "devices.*.bindsToNode"],
    ),
    (gates::DRA_CONSUMABLE_CAPACITY, &["devices.*.allowMultipleAllocations"]),
];
const ONE_PLACE: &str = "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required";
const ONE_VALUE: &str = "exactly one value must be specified";

/// Whether a slice is in an API version whose rules are here.
pub fn is_current(slice: &Value) -> bool {
    matches!(slice["apiVersion"].str(), "resource.k8s.io/v1" | "resource.k8s.io/v1beta2")
}

/// `dropDisabledFields`, pkg/registry/resource/resourceslice/strategy.go.
fn prepare(slice: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    if is_current(slice) {
        gated::drop_from_spec(slice, old, GATED_FIELDS, release);
        let is_used = old.is_some_and(|old| !walk::places(old, "spec.devices.*.capacity.*.requestPolicy").is_empty());
        if !release.enabled(gates::DRA_CONSUMABLE_CAPACITY) && !is_used {
            walk::change(slice, "spec.devices.*.capacity", &mut |capacity| {
                capacity.make_map().iter_mut().for_each(|(_, amount)| drop(amount.remove("requestPolicy")));
            });
        }
    }
    Vec::new()
}

/// `validateResourceSliceSpec`, pkg/apis/resource/validation/validation.go.
fn validate(slice: &Field, _: Option<&Value>) {
    if !is_current(slice) {
        return;
    }
    let spec = slice.at("spec");
    driver_name(&spec.at("driver"));
    devices::pool_name(&spec.down("pool.name"));
    spec.down("pool.resourceSliceCount").number_within(1..=i64::MAX, "must be greater than zero");
    spec.down("pool.generation").number_within(0..=i64::MAX, "must be greater than or equal to zero");
    place(&spec);
    let is_large = ["devices.*.taints", "devices.*.consumesCounters"].iter().any(|route| walk::exists(&spec, route));
    devices::named_items(&spec.at("devices"), if is_large && spec.since(35) { 64 } else { 128 }, device);
}

fn place(spec: &Field) {
    spec.with("nodeName", |name| match name.str() {
        "" => name.invalid("must be either unset or set to a non-empty string"),
        _ => _ = name.is(Syntax::DnsSubdomain),
    });
    spec.with("nodeSelector", |selector| {
        node_selector(selector);
        if selector["nodeSelectorTerms"].items().len() != 1 {
            selector.at("nodeSelectorTerms").invalid_structure("must have exactly one node selector term");
        }
    });
    for flag in ["allNodes", "perDeviceNodeSelection"].map(|name| spec.at(name)) {
        flag.invalid_if(flag.is_false(), "must be either unset or set to true");
    }
    let is_set = |name: &&str| spec.has(name) && !spec[*name].is_false() && spec[*name].as_str() != Some("");
    let set = ["nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection"].into_iter().filter(is_set);
    match set.collect::<Vec<_>>().as_slice() {
        [] => spec.required(ONE_PLACE),
        [_] => {}
        several => spec.invalid_as(
            format!("{{`{}`}}", several.join("`, `")),
            format_args!("{ONE_PLACE}, but multiple fields are set"),
        ),
    }
}

fn device(device: &Field) {
    let (attributes, capacity) = (device.at("attributes"), device.at("capacity"));
    let count = attributes.entries().len() + capacity.entries().len();
    if count > 32 {
        device.invalid_as(count as i64, "the total number of attributes and capacities must not exceed 32");
    }
    for (name, entry) in attributes.each_entry().chain(capacity.each_entry()) {
        devices::qualified_name(&entry.holding(&name.into()));
    }
    attributes.each_entry().for_each(|(_, one)| attribute(&one));
    device.at("taints").at_most_items(device.reworded(35, 4, 16));
    device.for_each("taints", devices::taint);
}

fn attribute(attribute: &Field) {
    match attribute.entries().len() {
        0 if attribute.before(35) => attribute.required(ONE_VALUE),
        0 => attribute.invalid_as("", ONE_VALUE),
        1 => {}
        _ => attribute.invalid_structure(ONE_VALUE),
    }
    attribute.at("string").at_most_length(64);
    attribute.with("version", |version| {
        version.invalid_if(!is_semantic(version.str()), "must be a string compatible with semver.org spec 2.0.0");
        version.at_most_length(64);
    });
}

fn is_semantic(version: &str) -> bool {
    let is_word =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_plain = |part: &str| is_word(part) && !(is_digits(part) && part.len() > 1 && part.starts_with('0'));
    let (rest, build) = version.split_once('+').unwrap_or((version, "0"));
    let (numbers, stage) = rest.split_once('-').unwrap_or((rest, "0"));
    numbers.split('.').count() == 3
        && numbers.split('.').all(|number| is_digits(number) && is_plain(number))
        && stage.split('.').all(is_plain)
        && build.split('.').all(is_word)
}

fn validate_update(slice: &Field, old: &Value) {
    for route in ["spec.pool.name", "spec.driver", "spec.nodeName"].into_iter().filter(|_| is_current(slice)) {
        slice.down(route).immutable(walk::get(old, route));
    }
}
