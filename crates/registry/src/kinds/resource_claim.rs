//! ResourceClaims and ResourceClaimTemplates.

use podfate_data::Value;

use crate::defaults::fill;
use crate::strategy::Strategy;
use crate::walk;

pub const CLAIM: Strategy = Strategy {
    defaults: |claim, _| walk::change(claim, "spec.devices.requests.*", &mut request_defaults),
    ..Strategy::namespaced("resource.k8s.io", "ResourceClaim")
};
pub const TEMPLATE: Strategy = Strategy {
    defaults: |template, _| walk::change(template, "spec.spec.devices.requests.*", &mut request_defaults),
    ..Strategy::namespaced("resource.k8s.io", "ResourceClaimTemplate")
};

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
