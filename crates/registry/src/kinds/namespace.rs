//! Namespaces.

use podfate_data::{ServerVersion, Value, map};

use crate::defaults::fill;
use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::walk;

pub const STRATEGY: Strategy = Strategy {
    name_syntax: |_, _| Syntax::DnsLabel,
    defaults,
    prepare,
    validate: Some(validate),
    ..Strategy::cluster("", "Namespace")
};

/// `SetDefaults_Namespace`, pkg/apis/core/v1/defaults.go.
fn defaults(namespace: &mut Value, _: &ServerVersion) {
    let name = namespace["metadata"]["name"].clone();
    if !name.is_empty() {
        namespace.entry("metadata").entry("labels").set("kubernetes.io/metadata.name", name);
    }
    fill(namespace.entry("status"), "phase", "Active");
}

/// `namespaceStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/core/namespace/strategy.go.
fn prepare(namespace: &mut Value, old: Option<&Value>, _: &ServerVersion) -> Vec<String> {
    if let Some(old) = old {
        walk::assign(namespace.entry("spec"), "finalizers", &old["spec"]["finalizers"]);
        walk::assign(namespace, "status", &old["status"]);
        return Vec::new();
    }
    namespace.set("status", map! { "phase" => "Active" });
    let name = namespace["metadata"]["name"].text();
    namespace.entry("metadata").entry("labels").set("kubernetes.io/metadata.name", name);
    if !namespace["spec"]["finalizers"].strs().any(|finalizer| finalizer == "kubernetes") {
        namespace.entry("spec").entry("finalizers").push("kubernetes");
    }
    Vec::new()
}

/// `ValidateNamespace`, pkg/apis/core/validation/validation.go.
fn validate(namespace: &Field, _: Option<&Value>) {
    namespace.at("spec").for_each("finalizers", |finalizer| {
        let finalizer = finalizer.unshown();
        finalizer.is(Syntax::QualifiedName);
        crate::validate::metadata::finalizer_domain(&finalizer);
    });
}
