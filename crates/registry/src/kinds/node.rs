//! Nodes.

use podfate_data::Value;

use crate::defaults::round_amounts;
use crate::strategy::Strategy;
use crate::walk;

pub const STRATEGY: Strategy = Strategy {
    defaults: |node, _| walk::change(node, "status", &mut status_defaults),
    ..Strategy::cluster("", "Node")
};

/// `SetDefaults_NodeStatus`, pkg/apis/core/v1/defaults.go.
fn status_defaults(status: &mut Value) {
    round_amounts(status, "capacity");
    round_amounts(status, "allocatable");
    if let Some(capacity) = status.get("capacity").cloned() {
        status.set_default("allocatable", capacity);
    }
}
