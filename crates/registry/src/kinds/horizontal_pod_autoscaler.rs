//! HorizontalPodAutoscalers.

use podfate_data::{ServerVersion, Value, map};

use crate::defaults::fill;
use crate::strategy::Strategy;

pub const STRATEGY: Strategy = Strategy { defaults, ..Strategy::namespaced("autoscaling", "HorizontalPodAutoscaler") };

/// `SetDefaults_HorizontalPodAutoscaler`, pkg/apis/autoscaling/v2/defaults.go and its like in the other API versions.
fn defaults(autoscaler: &mut Value, _: &ServerVersion) {
    let cpu = match autoscaler["apiVersion"].str() {
        "autoscaling/v1" => None,
        "autoscaling/v2beta1" => Some(map! { "name" => "cpu", "targetAverageUtilization" => 80 }),
        _ => Some(map! { "name" => "cpu", "target" => map! { "type" => "Utilization", "averageUtilization" => 80 } }),
    };
    let spec = autoscaler.entry("spec");
    spec.set_default("minReplicas", 1);
    if let Some(cpu) = cpu {
        fill(spec, "metrics", vec![map! { "type" => "Resource", "resource" => cpu }]);
    }
    if let Some(behavior) = spec.get_mut("behavior") {
        let policy = |kind, value| map! { "type" => kind, "value" => value, "periodSeconds" => 15 };
        scaling_rules(behavior.entry("scaleUp"), vec![policy("Pods", 4), policy("Percent", 100)]);
        scaling_rules(behavior.entry("scaleDown"), vec![policy("Percent", 100)]);
        behavior.entry("scaleUp").set_default("stabilizationWindowSeconds", 0);
    }
}

fn scaling_rules(rules: &mut Value, policies: Vec<Value>) {
    rules.set_default("selectPolicy", "Max");
    rules.set_default("policies", policies);
}
