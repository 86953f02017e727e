//! ResourceClaims and ResourceClaimTemplates.

use podfate_data::{ServerVersion, Value, map};

use crate::defaults::fill;
use crate::field::Field;
use crate::prepare::{gated, reset_status};
use crate::strategy::Strategy;
use crate::validate::{devices, metadata};
use crate::{gates, walk};

pub const CLAIM: Strategy = Strategy {
    lost_if_empty: &["spec.devices.requests"],
    defaults: |claim, _| walk::change(claim, "spec.devices.requests.*", &mut request_defaults),
    prepare: |claim, old, release| {
        reset_status(claim, old, map! {});
        drop_gated(claim, old, release)
    },
    validate: Some(|claim, _| spec(claim, "spec")),
    validate_update,
    ..Strategy::namespaced("resource.k8s.io", "ResourceClaim")
};
pub const TEMPLATE: Strategy = Strategy {
    lost_if_empty: &["spec.spec.devices.requests"],
    defaults: |template, _| walk::change(template, "spec.spec.devices.requests.*", &mut request_defaults),
    prepare: |template, old, release| drop_gated(template.entry("spec"), old.map(|old| &old["spec"]), release),
    validate: Some(validate_template),
    validate_update,
    ..Strategy::namespaced("resource.k8s.io", "ResourceClaimTemplate")
};

const GATED_FIELDS: &[gated::Feature] = &[
    (gates::DRA_PRIORITIZED_LIST, &["devices.requests.*.firstAvailable"]),
    (gates::DRA_ADMIN_ACCESS, &["devices.requests.*.adminAccess", "devices.requests.*.exactly.adminAccess"]),
    (
        gates::DRA_CONSUMABLE_CAPACITY,
        &[
            "devices.constraints.*.distinctAttribute",
            "devices.requests.*.capacity",
            "devices.requests.*.exactly.capacity",
            "devices.requests.*.firstAvailable.*.capacity",
        ],
    ),
];

/// Until v1beta2, a request names its device class itself, and has no `exactly`.
fn request_defaults(request: &mut Value) {
    if !request["deviceClassName"].is_empty() {
        allocation_defaults(request);
    }
    for route in ["exactly", "firstAvailable.*"] {
        walk::change(request, route, &mut allocation_defaults);
    }
}

/// `SetDefaults_ExactDeviceRequest` and `SetDefaults_DeviceSubRequest`, pkg/apis/resource/v1/defaults.go.
fn allocation_defaults(request: &mut Value) {
    fill(request, "allocationMode", "ExactCount");
    if request["allocationMode"] == "ExactCount" {
        fill(request, "count", 1);
    }
    walk::change(request, "tolerations.*", &mut |toleration| fill(toleration, "operator", "Equal"));
}

/// `dropDisabledFields`, pkg/registry/resource/resourceclaim/strategy.go.
fn drop_gated(holder: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(holder, old, GATED_FIELDS, release);
    Vec::new()
}

fn spec(object: &Field, route: &str) {
    let is_flat = matches!(object["apiVersion"].str(), "resource.k8s.io/v1alpha3" | "resource.k8s.io/v1beta1");
    let spec = object.down(route);
    if spec.before(31) {
        spec.at("resourceClassName").is(crate::names::Syntax::DnsSubdomain);
    }
    devices::claim(&spec.at("devices"), is_flat);
}

/// `ValidateResourceClaimTemplate`, pkg/apis/resource/validation/validation.go.
fn validate_template(template: &Field, _: Option<&Value>) {
    let fields = template.down("spec.metadata");
    metadata::annotations(&fields.at("annotations"));
    metadata::labels(&fields.at("labels"));
    for (name, _) in fields.entries().iter().filter(|(name, _)| name != "annotations" && name != "labels") {
        fields.at(name).unwanted("cannot be set");
    }
    spec(template, "spec.spec");
}

/// `ValidateResourceClaimUpdate`, pkg/apis/resource/validation/validation.go.
fn validate_update(object: &Field, old: &Value) {
    // A spec that is written in another API version has another shape.
    if object["apiVersion"] == old["apiVersion"] {
        object.at("spec").immutable(&old["spec"]);
    }
}
