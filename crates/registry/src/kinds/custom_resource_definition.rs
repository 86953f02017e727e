//! CustomResourceDefinitions. What they mean for custom resources is in `podfate-crd`.

use podfate_data::{ServerVersion, Value, map};

use crate::defaults::fill;
use crate::field::Field;
use crate::prepare::{gated, reset_status};
use crate::strategy::{Metadata, Strategy};
use crate::{gates, validate, walk};

pub const STRATEGY: Strategy = Strategy {
    metadata: Metadata::Generic,
    defaults,
    prepare,
    generation: &["spec"],
    validate: Some(validate::definition::definition),
    validate_update,
    ..Strategy::cluster("apiextensions.k8s.io", "CustomResourceDefinition")
};

const GATED_FIELDS: &[gated::Feature] = &[(gates::CUSTOM_RESOURCE_FIELD_SELECTORS, &["versions.*.selectableFields"])];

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

fn storage_version(definition: &Value) -> Option<Value> {
    let versions = definition["spec"]["versions"].items();
    versions.iter().find(|version| version["storage"].is_true()).map(|version| version["name"].clone())
}

/// `strategy.PrepareForCreate` and `PrepareForUpdate`,
/// k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition/strategy.go.
fn prepare(definition: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    gated::drop_from_spec(definition, old, GATED_FIELDS, release);
    reset_status(definition, old, map! { "acceptedNames" => map! { "kind" => "", "plural" => "" } });
    // An earlier manifest has no status, but its storage version has been used all the same.
    for name in [old.and_then(storage_version), storage_version(definition)].into_iter().flatten() {
        if !definition["status"]["storedVersions"].items().contains(&name) {
            definition.entry("status").entry("storedVersions").push(name);
        }
    }
    Vec::new()
}

/// `validateCustomResourceDefinitionSpecUpdate`. The scope and kind are free until the definition is established, as
/// that of an earlier manifest, which has no status, is taken to be.
fn validate_update(definition: &Field, old: &Value) {
    let establishes = |condition: &Value| condition["type"] == "Established" && condition["status"] == "True";
    let is_established =
        old["status"]["storedVersions"].is_empty() || walk::any(old, "status.conditions.*", &establishes);
    let fixed = ["spec.group", "spec.names.plural", "spec.scope", "spec.names.kind"];
    for route in fixed.into_iter().take(if is_established { 4 } else { 2 }) {
        let field = definition.down(route);
        field.holding(&field.text().into()).immutable(walk::get(old, route));
    }
}
