//! Ingresses.

use podfate_data::{Value, map};

use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::prepare::reset_status;
use crate::strategy::Strategy;
use crate::validate::network;
use crate::{address, gates};

pub const STRATEGY: Strategy = Strategy {
    prepare: |ingress, old, _| {
        reset_status(ingress, old, map! { "loadBalancer" => map! {} });
        Vec::new()
    },
    generation: &["spec"],
    validate: Some(validate),
    warn,
    ..Strategy::namespaced("networking.k8s.io", "Ingress")
};

const CLASS_ANNOTATION: &str = "kubernetes.io/ingress.class";
const NO_WILDCARD: &str = "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS subdomain, \
    which must consist of lower case alphanumeric characters, '-' or '.' and end with an alphanumeric character (e.g. \
    '*.example.com', regex used for validation is '\\*\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')";

/// `ValidateIngressCreate` and `ValidateIngressUpdate`, pkg/apis/networking/validation/validation.go.
fn validate(ingress: &Field, old: Option<&Value>) {
    let spec = ingress.at("spec");
    if !spec.has("rules") && !spec.has("defaultBackend") {
        spec.invalid_as(map! {}, "either `defaultBackend` or `rules` must be specified");
    }
    spec.with("defaultBackend", backend);
    spec.for_each("rules", |rule| {
        rule.with("host", |name| {
            name.invalid_if(address::parse(name.str()).is_some(), "must be a DNS name, not an IP address");
            host(name);
        });
        rule.with("http", |http| {
            http.needs(&["paths"]);
            http.for_each("paths", path);
        });
    });
    spec.for_each("tls", |tls| {
        tls.for_each("hosts", host);
        tls.tightened(Tightening::TlsSecretName, || tls.at("secretName").may_be(Syntax::DnsSubdomain));
    });
    let class = spec.at("ingressClassName");
    class.may_be(Syntax::DnsSubdomain);
    let annotations = ingress.down("metadata.annotations").shown_alone("annotations");
    let annotation = annotations.key(CLASS_ANNOTATION).shown_as(CLASS_ANNOTATION);
    if old.is_none() && !class.is_null() && !annotation.is_null() {
        annotation.invalid_if(class.before(27), "can not be set when the class field is also set");
        let differs = class.since(27) && annotation.value != class.value;
        annotation.invalid_if(differs, "must match `ingressClassName` when both are specified");
    }
}

fn host(name: &Field) {
    if !name.str().contains('*') {
        name.is(Syntax::DnsSubdomain);
        return;
    }
    name.invalid_if(name.str().len() > 253, "must be no more than 253 characters");
    let is_label = |label: &str| Syntax::DnsSubdomain.accepts(label);
    name.invalid_if(!name.str().strip_prefix("*.").is_some_and(|rest| rest.split('.').all(is_label)), NO_WILDCARD);
}

fn path(entry: &Field) {
    let (kind, path) = (entry.at("pathType"), entry.at("path"));
    let is_relative = !path.str().starts_with('/');
    match kind.as_str() {
        None => return kind.required("pathType must be specified"),
        Some("Exact" | "Prefix") => {
            path.invalid_if(is_relative, "must be an absolute path");
            for part in ["//", "/./", "/../", "%2f", "%2F"] {
                path.invalid_if(path.str().contains(part), format_args!("must not contain '{part}'"));
            }
            for end in ["/..", "/."] {
                path.invalid_if(path.str().ends_with(end), format_args!("cannot end with '{end}'"));
            }
        }
        Some("ImplementationSpecific") => path.invalid_if(is_relative && !path.is_empty(), "must be an absolute path"),
        Some(_) => kind.unsupported(&["Exact", "ImplementationSpecific", "Prefix"]),
    }
    backend(&entry.at("backend"));
}

fn backend(backend: &Field) {
    let service = match (backend.given("resource"), backend.given("service")) {
        (Some(_), Some(_)) => return backend.invalid_as("", "cannot set both resource and service backends"),
        (None, None) => return backend.invalid_as("", "resource or service backend is required"),
        (Some(resource), None) => return typed_reference(&resource),
        (None, Some(service)) => service,
    };
    let (name, port) = (service.at("name"), service.at("port"));
    let is_relaxed = name.enabled(gates::RELAXED_SERVICE_NAME_VALIDATION);
    let syntax = if is_relaxed { Syntax::DnsLabel } else { Syntax::Dns1035Label };
    if Syntax::DnsLabel.accepts(name.str()) {
        name.tightened(Tightening::ServiceNames, || name.is(syntax));
    } else {
        name.needs_to_be(syntax);
    }
    match (port.given("name"), port.given("number")) {
        (Some(_), Some(_)) => port.shown_at(backend).invalid_as("", "cannot set both port name & port number"),
        (None, None) => port.shown_at(backend).required("port name or number is required"),
        (Some(name), None) => _ = name.is(Syntax::PortName),
        (None, Some(number)) => network::port_number(&number),
    }
}

/// `validateIngressTypedLocalObjectReference`.
pub fn typed_reference(reference: &Field) {
    reference.at("apiGroup").may_be(Syntax::DnsSubdomain);
    for name in ["kind", "name"] {
        let field = reference.at(name);
        if field.needed_once_with(&format!("{name} is required")) {
            field.is(Syntax::PathSegment);
        }
    }
}

/// `ingressStrategy.WarningsOnCreate`, pkg/registry/networking/ingress/strategy.go.
fn warn(ingress: &Field, old: Option<&Value>) {
    let is_annotated = ingress.annotations().has(CLASS_ANNOTATION) && !ingress["spec"].has("ingressClassName");
    if is_annotated && old.is_none() && ingress.since(27) {
        ingress.warn_unplaced(format!(
            "annotation \"{CLASS_ANNOTATION}\" is deprecated, please use 'spec.ingressClassName' instead"
        ));
    }
}
