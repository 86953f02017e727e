//! What the kinds for devices share (`validateDeviceClaim`, pkg/apis/resource/validation/validation.go).
//! Their CEL is compiled in `podfate-admission`.

use std::collections::HashSet;

use podfate_data::Value;

use super::volume::storage::driver_name;
use crate::field::Field;
use crate::gates;
use crate::names::{Syntax, shaped};

/// The most requests, constraints, selectors or configurations in one list.
const MOST: usize = 32;
const LONGEST_TEXT: usize = 10 * 1024;
const ONE_FORM: &str = "exactly one of `exactly` or `firstAvailable` is required";
const NO_REQUEST: &str =
    "must be the name of a request in the claim or the name of a request and a subrequest separated by '/'";
const NO_IDENTIFIER: &str = "a valid C identifier must start with alphabetic character or '_', followed by a string \
    of alphanumeric characters or '_' (e.g. 'my_name',  or 'MY_NAME',  or 'MyName', regex used for validation is \
    '[A-Za-z_][A-Za-z0-9_]*')";

/// `is_flat` is true for the API versions whose requests have no `exactly`.
pub fn claim(devices: &Field, is_flat: bool) {
    let requests = devices.at("requests");
    named_items(&requests, MOST, |one| request(one, is_flat));
    let mut names = HashSet::new();
    for request in requests.items() {
        let name = request["name"].str();
        names.extend(request["firstAvailable"].items().iter().map(|inner| format!("{name}/{}", inner["name"].str())));
        names.insert(name.to_owned());
    }
    devices.at("constraints").at_most_items(MOST);
    devices.for_each("constraints", |one| {
        references(&one.at("requests"), &names);
        constraint(one);
    });
    devices.for_each("config", |one| references(&one.at("requests"), &names));
    configurations(&devices.at("config"));
}

/// A list of at most `most` items with distinct names.
pub fn named_items(list: &Field, most: usize, rule: impl Fn(&Field)) {
    list.at_most_items(most);
    let mut names = HashSet::new();
    for item in list.each() {
        let name = item.at("name");
        name.is(Syntax::DnsLabel);
        rule(&item);
        name.reworded(35, name, name.unshown()).unique(&mut names);
    }
}

fn request(request: &Field, is_flat: bool) {
    let is_named = !request["deviceClassName"].is_empty();
    let flat = request.reworded(33, *request, request.at("exactly").holding(request.value));
    let exactly = if is_flat { (is_named || request.before(33)).then_some(flat) } else { request.given("exactly") };
    match (exactly, request.given("firstAvailable")) {
        (None, None) => request.required(ONE_FORM),
        (Some(_), Some(_)) => {
            request.holding(Value::null()).invalid_optional(format_args!("{ONE_FORM}, but multiple fields are set"));
        }
        (Some(exactly), None) => allocation(&exactly),
        (None, Some(choices)) => named_items(&choices, 8, allocation),
    }
}

fn allocation(request: &Field) {
    request.at("deviceClassName").needs_to_be(Syntax::DnsSubdomain);
    selectors(&request.at("selectors"));
    let count = request.at("count");
    match request["allocationMode"].str() {
        "All" => count.invalid_if(count.int() != 0, "must not be specified when allocationMode is 'All'"),
        "ExactCount" => count.number_within(1..=i64::MAX, "must be greater than zero"),
        _ => request.at("allocationMode").unsupported(&["All", "ExactCount"]),
    }
    request.for_each("tolerations", toleration);
}

fn toleration(toleration: &Field) {
    toleration.at("key").may_be(Syntax::QualifiedName);
    let value = toleration.at("value");
    match toleration["operator"].str() {
        "Exists" => value.invalid_if(!value.is_empty(), "must be empty for operator `Exists`"),
        "Equal" => _ = value.is(Syntax::LabelValue),
        _ => toleration.at("operator").unsupported(&["Equal", "Exists"]),
    }
    toleration.at("effect").one_of(effects(toleration));
}

pub fn taint(taint: &Field) {
    taint.at("key").is(Syntax::QualifiedName);
    taint.at("value").may_be(Syntax::LabelValue);
    taint.at("effect").needs_one_of(effects(taint));
}

pub fn pool_name(name: &Field) {
    if name.needed() {
        name.at_most_length(253);
        name.str().split('/').for_each(|part| _ = name.text_is(part, Syntax::DnsSubdomain));
    }
}

/// The effects of a device's taint.
pub fn effects(field: &Field) -> &'static [&'static str] {
    field.reworded(35, &["NoExecute", "NoSchedule"], &["NoExecute", "NoSchedule", "None"])
}

pub fn selectors(selectors: &Field) {
    selectors.at_most_items(MOST);
    for selector in selectors.each().filter(|selector| selector.at("cel").needed()) {
        selector.down("cel.expression").at_most_length(LONGEST_TEXT);
    }
}

fn references(references: &Field, names: &HashSet<String>) {
    references.at_most_items(MOST);
    let mut seen = HashSet::new();
    for reference in references.each() {
        if reference.str().matches('/').count() < 2 {
            reference.str().split('/').for_each(|step| _ = reference.text_is(step, Syntax::DnsLabel));
        }
        let detail = reference.reworded(33, "must be the name of a request in the claim", NO_REQUEST);
        reference.invalid_if(!names.contains(reference.str()), detail);
        reference.unique(&mut seen);
    }
}

fn constraint(constraint: &Field) {
    match constraint.given("matchAttribute").or(constraint.given("distinctAttribute")) {
        Some(name) => attribute(&name),
        None if constraint.enabled(gates::DRA_CONSUMABLE_CAPACITY) => constraint.required(
            r#"exactly one of "matchAttribute" or "distinctAttribute" is required, but multiple fields are set"#,
        ),
        None => constraint.at("matchAttribute").required(""),
    }
}

/// `validateFullyQualifiedName`.
fn attribute(name: &Field) {
    qualified_name(name);
    name.invalid_if(!name.is_empty() && !name.str().contains('/'), "must include a domain");
}

/// The name of an attribute or capacity (`validateQualifiedName`).
pub fn qualified_name(name: &Field) {
    let identifier = |text: &str| {
        if text.len() > 32 {
            name.too_long(32);
        }
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        if !shaped(text, is_word, is_word) || text.starts_with(char::is_numeric) {
            name.invalid_as(text, NO_IDENTIFIER);
        }
    };
    match name.str().split('/').collect::<Vec<_>>()[..] {
        [""] => name.required("name required"),
        [bare] => identifier(bare),
        [domain, own] => {
            match domain {
                "" => name.required("the domain must not be empty"),
                _ => driver_name(&name.holding(&domain.into())),
            }
            match own {
                "" => name.required("the name must not be empty"),
                _ => identifier(own),
            }
        }
        _ => {}
    }
}

pub fn configurations(configurations: &Field) {
    configurations.at_most_items(MOST);
    for configuration in configurations.each().filter(|one| one.at("opaque").needed()) {
        driver_name(&configuration.down("opaque.driver"));
        let parameters = configuration.down("opaque.parameters");
        if parameters.is_null() {
            parameters.required("");
        } else if parameters.value.to_string().len() > LONGEST_TEXT {
            parameters.too_long(LONGEST_TEXT);
        } else if parameters.as_map().is_none() {
            let subject = parameters.reworded(34, "parameters ", "");
            parameters.invalid_as("<value omitted>", format_args!("{subject}must be a valid JSON object"));
        }
    }
}
