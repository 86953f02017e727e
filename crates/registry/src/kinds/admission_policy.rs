//! ValidatingAdmissionPolicies and MutatingAdmissionPolicies (pkg/apis/admissionregistration/validation/validation.go).
//! Their CEL is compiled in `podfate-admission`.

use std::collections::HashSet;

use podfate_data::{ServerVersion, Value};

use super::ADMISSION;
use crate::field::Field;
use crate::names::{Syntax, shaped};
use crate::strategy::{Metadata, Strategy};
use crate::validate::webhook::{self, FAILURE_POLICIES, REINVOCATION_POLICIES};
use crate::walk;

pub const VALIDATING: Strategy = Strategy {
    metadata: Metadata::Generic,
    defaults,
    generation: &["spec"],
    validate: Some(|policy, _| validating(&policy.at("spec"), policy.name())),
    ..Strategy::cluster(ADMISSION, "ValidatingAdmissionPolicy")
};
pub const MUTATING: Strategy = Strategy {
    kind: "MutatingAdmissionPolicy",
    validate: Some(|policy, _| mutating(&policy.at("spec"))),
    ..VALIDATING
};

const RULE_LISTS: [&str; 2] = ["resourceRules", "excludeResourceRules"];
const RESERVED_WORDS: &str = "true false null in as break const continue else for function if import let loop package namespace return var void while";

fn defaults(policy: &mut Value, _: &ServerVersion) {
    policy.entry("spec").set_default("failurePolicy", "Fail");
    walk::change(policy, "spec.matchConstraints", &mut match_defaults);
}

pub fn match_defaults(resources: &mut Value) {
    webhook::match_defaults(resources, &["resourceRules.*", "excludeResourceRules.*"]);
}

/// `validateMatchResources`.
pub fn match_resources(resources: &Field) {
    webhook::selectors(resources);
    for list in RULE_LISTS {
        resources.for_each(list, |rule| {
            let mut names = HashSet::new();
            rule.for_each("resourceNames", |name| {
                name.is(Syntax::PathSegment);
                name.unique(&mut names);
            });
            webhook::rule(rule);
        });
    }
}

fn is_blank(text: &Value) -> bool {
    text.str().trim().is_empty()
}

fn needs_text(text: &Field, detail: &str) {
    if is_blank(text) {
        text.required(detail);
    }
}

fn shared(spec: &Field) {
    spec.at("failurePolicy").one_of(FAILURE_POLICIES);
    spec.with("paramKind", param_kind);
    let constraints = spec.at("matchConstraints");
    if constraints.needed() {
        match_resources(&constraints);
        constraints.needs(&["resourceRules"]);
    }
    webhook::match_conditions(&spec.at("matchConditions"));
    spec.for_each("variables", |variable| {
        let name = variable.at("name");
        needs_text(&name, "name is not specified");
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        let is_identifier = shaped(name.str(), is_word, is_word)
            && !name.str().starts_with(char::is_numeric)
            && !RESERVED_WORDS.split(' ').any(|word| word == name.str());
        let detail = name.reworded(34, "name is not a valid CEL identifier", "must be a valid CEL identifier");
        name.invalid_if(!is_blank(&name) && !is_identifier, detail);
        needs_text(&variable.at("expression"), "expression is not specified");
    });
}

fn param_kind(reference: &Field) {
    let (api, kind) = (reference.at("apiVersion"), reference.at("kind"));
    match api.str().split('/').collect::<Vec<_>>()[..] {
        [""] => api.required(""),
        [_, _, _, ..] => api.invalid(format_args!("unexpected GroupVersion string: {}", api.str())),
        ref parts => {
            if let [group, _] = parts
                && !group.is_empty()
            {
                api.holding(&Value::from(*group)).is_in_one(Syntax::DnsSubdomain);
            }
            match parts.last().filter(|version| !version.is_empty()) {
                Some(version) => _ = api.holding(&Value::from(*version)).is_in_one(Syntax::Dns1035Label),
                None => api.invalid("version must be specified"),
            }
        }
    }
    let faults = Syntax::Dns1035Label.faults(&kind.str().to_lowercase(), kind.release()).join(",");
    let detail = format_args!("may have mixed case, but should otherwise match: {faults}");
    kind.invalid_if(kind.needed() && !faults.is_empty(), detail);
}

/// `validateValidatingAdmissionPolicySpec`.
fn validating(spec: &Field, name: &str) {
    shared(spec);
    let lists = ["validations", "auditAnnotations"].map(|name| spec.at(name));
    if lists.iter().all(|list| list.is_empty()) {
        lists.iter().for_each(|list| list.required("validations or auditAnnotations must contain at least one item"));
    }
    spec.for_each("validations", validation);
    let (annotations, mut keys) = (spec.at("auditAnnotations"), HashSet::new());
    if annotations.items().len() > 20 {
        annotations.invalid_structure("must not have more than 20 auditAnnotations");
    }
    for annotation in annotations.each() {
        let (key, source) = (annotation.at("key"), annotation.at("valueExpression"));
        key.text_is(&format!("{name}/{}", key.str()), Syntax::QualifiedName);
        needs_text(&source, "valueExpression is not specified");
        if source.str().trim().len() > 5120 {
            source.required("must not exceed 5120 bytes in length");
        }
        key.unique(&mut keys);
    }
}

fn validation(validation: &Field) {
    needs_text(&validation.at("expression"), "expression is not specified");
    let (message, computed) = (validation.at("message"), validation.at("messageExpression"));
    computed.invalid_if(!computed.is_empty() && is_blank(&computed), "must be non-empty if specified");
    let subject = message.reworded(34, "message ", "");
    message
        .invalid_if(!message.is_empty() && is_blank(&message), format_args!("{subject}must be non-empty if specified"));
    let has_lines = message.str().trim().contains(['\n', '\r']);
    message.invalid_if(has_lines, format_args!("{subject}must not contain line breaks"));
    validation.at("reason").one_of(&["Forbidden", "Invalid", "RequestEntityTooLarge"]);
}

/// A mutating policy cannot act on a deletion.
pub fn no_deletions(resources: &Field) {
    for rule in resources.at("resourceRules").each().map(Field::unshown) {
        rule.for_each("operations", |operation| operation.unshown().among(&["*", "CONNECT", "CREATE", "UPDATE"]));
    }
}

/// `validateMutatingAdmissionPolicySpec`.
fn mutating(spec: &Field) {
    shared(spec);
    no_deletions(&spec.at("matchConstraints"));
    spec.at("mutations").needed_or("mutations must contain at least one item");
    spec.for_each("mutations", |mutation| {
        let kind = mutation.at("patchType");
        if !kind.needs_one_of(&["ApplyConfiguration", "JSONPatch"]) {
            return;
        }
        let fields = ["applyConfiguration", "jsonPatch"].map(|name| mutation.at(name));
        let [own, other] = if kind.str() == "JSONPatch" { [fields[1], fields[0]] } else { fields };
        if own.needed_or(format_args!("must be specified when patchType is {}", kind.str())) {
            needs_text(&own.at("expression"), "");
        }
        if !other.is_null() {
            let shown = if kind.str() == "JSONPatch" { "{applyConfiguration}" } else { "{jsonPatch}" };
            other.invalid_as(shown, format_args!("must not be specified when patchType is {}", kind.str()));
        }
    });
    spec.at("reinvocationPolicy").needs_one_of(REINVOCATION_POLICIES);
}
