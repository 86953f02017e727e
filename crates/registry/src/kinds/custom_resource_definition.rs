//! CustomResourceDefinitions. What they mean for custom resources is in `podfate-crd`.

use podfate_data::{ServerVersion, Value, map};

use crate::defaults::fill;
use crate::strategy::Strategy;
use crate::walk;

pub const STRATEGY: Strategy = Strategy {
    defaults,
    generation: &["spec"],
    ..Strategy::cluster("apiextensions.k8s.io", "CustomResourceDefinition")
};

/// `SetDefaults_CustomResourceDefinitionSpec`, k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1/defaults.go.
fn defaults(definition: &mut Value, _: &ServerVersion) {
    let spec = definition.entry("spec");
    let kind = spec["names"]["kind"].text();
    if !kind.is_empty() {
        fill(spec.entry("names"), "singular", kind.to_lowercase());
        fill(spec.entry("names"), "listKind", format!("{kind}List"));
    }
    spec.set_default("conversion", map! { "strategy" => "None" });
    walk::change(spec, "conversion.webhook.clientConfig.service", &mut |service| service.set_default("port", 443));
}
