//! The bindings of validating and mutating admission policies
//! (pkg/apis/admissionregistration/validation/validation.go).

use std::collections::HashSet;

use podfate_data::{ServerVersion, Value};

use super::ADMISSION;
use super::admission_policy::{match_defaults, match_resources, no_deletions};
use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::{Metadata, Strategy};
use crate::validate::selector;
use crate::walk;

pub const VALIDATING: Strategy = Strategy {
    metadata: Metadata::Generic,
    defaults,
    generation: &["spec"],
    validate: Some(|binding, _| {
        spec(&binding.at("spec"));
        actions(&binding.down("spec.validationActions"));
    }),
    ..Strategy::cluster(ADMISSION, "ValidatingAdmissionPolicyBinding")
};
pub const MUTATING: Strategy = Strategy {
    kind: "MutatingAdmissionPolicyBinding",
    validate: Some(|binding, _| {
        spec(&binding.at("spec"));
        no_deletions(&binding.down("spec.matchResources"));
    }),
    ..VALIDATING
};

fn defaults(binding: &mut Value, _: &ServerVersion) {
    walk::change(binding, "spec.matchResources", &mut match_defaults);
    if binding["apiVersion"].str().contains("alpha") {
        walk::change(binding, "spec.paramRef", &mut |reference| {
            reference.set_default("parameterNotFoundAction", "Deny")
        });
    }
}

fn spec(spec: &Field) {
    spec.at("policyName").needs_to_be(Syntax::DnsSubdomain);
    spec.with("paramRef", params);
    match_resources(&spec.at("matchResources").shown_as(spec.reworded(32, "matchResouces", "matchResources")));
}

/// `validateParamRef`.
fn params(reference: &Field) {
    let (name, labels) = (reference.at("name"), reference.at("selector"));
    name.may_be(Syntax::PathSegment);
    selector::selector(&labels);
    match (name.is_null(), labels.is_null()) {
        (true, true) => reference.required("one of name or selector must be specified"),
        (false, false) => {
            [name, labels].iter().for_each(|one| one.forbidden("name and selector are mutually exclusive"))
        }
        _ => {}
    }
    if reference.since(28) {
        reference.at("parameterNotFoundAction").needs_one_of(&["Deny", "Allow"]);
    }
}

/// `validateValidationActions`.
fn actions(actions: &Field) {
    let mut seen = HashSet::new();
    for action in actions.each() {
        action.among(&["Audit", "Deny", "Warn"]);
        action.unique(&mut seen);
    }
    if seen.contains("Deny") && seen.contains("Warn") {
        actions.invalid_structure(
            "must not contain both Deny and Warn (repeating the same validation failure information in the API \
             response and headers serves no purpose)",
        );
    }
    if actions.since(27) {
        actions.needed_or("at least one validation action is required");
    }
}
