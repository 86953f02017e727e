//! IngressClasses.

use podfate_data::Value;

use super::ingress::typed_reference;
use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::validate::network;
use crate::walk;

pub const STRATEGY: Strategy = Strategy {
    defaults: |class, _| {
        walk::change(class, "spec.parameters", &mut |reference| reference.set_default("scope", "Cluster"))
    },
    validate: Some(validate),
    validate_update,
    generation: &["spec"],
    ..Strategy::cluster("networking.k8s.io", "IngressClass")
};

/// `ValidateIngressClass`, pkg/apis/networking/validation/validation.go.
fn validate(class: &Field, _: Option<&Value>) {
    let controller = class.down("spec.controller");
    if controller.str().len() > 250 {
        controller.too_long(250);
    }
    if controller.needed() {
        network::domain_prefixed_path(&controller);
    }
    class.at("spec").with("parameters", |parameters| {
        typed_reference(parameters);
        let namespace = parameters.at("namespace");
        match parameters["scope"].str() {
            "Cluster" => namespace.unwanted("`parameters.scope` is set to 'Cluster'"),
            "Namespace" if namespace.is_null() => namespace.required("`parameters.scope` is set to 'Namespace'"),
            "Namespace" => _ = namespace.is(Syntax::DnsLabel),
            _ => parameters.at("scope").unsupported(&["Cluster", "Namespace"]),
        }
    });
}

/// `ValidateIngressClassUpdate`, pkg/apis/networking/validation/validation.go.
fn validate_update(class: &Field, old: &Value) {
    let controller = class.down("spec.controller");
    controller.holding(&controller.text().into()).immutable(&old["spec"]["controller"]);
}
