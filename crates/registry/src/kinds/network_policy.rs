//! NetworkPolicies.

use podfate_data::{ServerVersion, Value};

use crate::defaults::fill;
use crate::strategy::Strategy;
use crate::walk;

pub const STRATEGY: Strategy =
    Strategy { defaults, generation: &["spec"], ..Strategy::namespaced("networking.k8s.io", "NetworkPolicy") };

/// `SetDefaults_NetworkPolicy`, pkg/apis/networking/v1/defaults.go.
fn defaults(policy: &mut Value, _: &ServerVersion) {
    let spec = policy.entry("spec");
    for route in ["ingress.*.ports.*", "egress.*.ports.*"] {
        walk::change(spec, route, &mut |port| port.set_default("protocol", "TCP"));
    }
    let directions: Value = ["Ingress"].into_iter().chain(spec.has("egress").then_some("Egress")).collect();
    fill(spec, "policyTypes", directions);
}
