//! PodSecurityPolicies, which 1.25 removed.

use podfate_data::{ServerVersion, Value};

use crate::strategy::Strategy;

pub const STRATEGY: Strategy = Strategy { defaults, ..Strategy::cluster("policy", "PodSecurityPolicy") };

/// `SetDefaults_PodSecurityPolicySpec`, pkg/apis/policy/v1beta1/defaults.go.
fn defaults(policy: &mut Value, _: &ServerVersion) {
    policy.entry("spec").set_default("allowPrivilegeEscalation", true);
}
