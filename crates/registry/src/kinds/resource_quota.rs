//! ResourceQuotas.

use podfate_data::{ServerVersion, Value, map};

use crate::defaults::round_amounts;
use crate::field::Field;
use crate::prepare::reset_status;
use crate::resource::HUGE_PAGES;
use crate::strategy::Strategy;
use crate::validate::pod::resources::{self, OBJECT_COUNTS};
use crate::{Problem, walk};

pub const STRATEGY: Strategy = Strategy {
    defaults,
    prepare,
    validate: Some(validate),
    validate_update,
    ..Strategy::namespaced("", "ResourceQuota")
};

const POD_RESOURCES: [&str; 7] =
    ["pods", "cpu", "memory", "limits.cpu", "limits.memory", "requests.cpu", "requests.memory"];
const OTHER_RESOURCES: [&str; 4] =
    ["ephemeral-storage", "limits.ephemeral-storage", "requests.ephemeral-storage", "requests.storage"];
const VALUELESS_SCOPES: [&str; 5] =
    ["Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "CrossNamespacePodAffinity"];
const MISAPPLIED: &str = "unsupported scope applied to resource";

/// `SetDefaults_ResourceList`, pkg/apis/core/v1/defaults.go.
fn defaults(object: &mut Value, _: &ServerVersion) {
    walk::change(object, "spec", &mut |spec| round_amounts(spec, "hard"));
    walk::change(object, "status", &mut |status| ["hard", "used"].iter().for_each(|k| round_amounts(status, k)));
}

/// `resourcequotaStrategy.PrepareForCreate` and `PrepareForUpdate`, pkg/registry/core/resourcequota/strategy.go.
fn prepare(quota: &mut Value, old: Option<&Value>, _: &ServerVersion) -> Vec<String> {
    reset_status(quota, old, map! {});
    Vec::new()
}

fn is_standard(name: &str) -> bool {
    [&POD_RESOURCES[..], &OTHER_RESOURCES, &OBJECT_COUNTS].iter().any(|names| names.contains(&name))
        || name.strip_prefix("requests.").unwrap_or(name).starts_with(HUGE_PAGES)
}

/// The standard resources that a scope can count, if it is a scope.
fn counted_in(scope: &Field) -> Option<&'static [&'static str]> {
    match scope.str() {
        "BestEffort" => Some(&["pods"]),
        "VolumeAttributesClass" if scope.since(33) => Some(&["persistentvolumeclaims", "requests.storage"]),
        name if name == "PriorityClass" || VALUELESS_SCOPES.contains(&name) => Some(&POD_RESOURCES),
        _ => None,
    }
}

/// `ValidateResourceQuotaSpec`, pkg/apis/core/validation/validation.go.
fn validate(quota: &Field, _: Option<&Value>) {
    let hard = quota.down("spec.hard");
    for (name, amount) in hard.each_entry() {
        resources::any_name(&amount, name);
        if !name.contains('/') && !is_standard(name) {
            resources::bad_name(&amount, name, "must be a standard resource for quota");
        }
        resources::amount(&amount, name);
    }
    let misses =
        |counted: &[&str]| hard.entries().iter().any(|(name, _)| is_standard(name) && !counted.contains(&&**name));
    let scopes = quota.down("spec.scopes");
    for scope in scopes.each() {
        match counted_in(&scope) {
            None => scopes.invalid_structure("unsupported scope"),
            Some(counted) if misses(counted) => scopes.invalid_structure(MISAPPLIED),
            Some(_) => {}
        }
    }
    conflicts(&scopes, scopes.strs().collect());
    let expressions = quota.down("spec.scopeSelector.matchExpressions");
    for expression in expressions.each().map(Field::unshown) {
        let scope = expression.at("scopeName");
        match counted_in(&scope) {
            None => scope.invalid("unsupported scope"),
            Some(counted) if misses(counted) => expressions.invalid_structure(MISAPPLIED),
            Some(_) => {}
        }
        operands(&expression);
    }
    conflicts(&expressions, expressions.items().iter().map(|one| one["scopeName"].str()).collect());
}

fn conflicts(list: &Field, scopes: Vec<&str>) {
    if scopes.iter().filter_map(|scope| scope.strip_prefix("Not")).any(|opposite| scopes.contains(&opposite)) {
        list.invalid_structure("conflicting scopes");
    }
}

fn operands(expression: &Field) {
    let (operator, values) = (expression.at("operator"), expression.at("values"));
    operator.invalid_if(
        VALUELESS_SCOPES.contains(&expression["scopeName"].str()) && operator.str() != "Exists",
        format_args!("must be '{}' when scope is any of ResourceQuotaScopeTerminating, ResourceQuotaScopeNotTerminating, \
             ResourceQuotaScopeBestEffort, ResourceQuotaScopeNotBestEffort or ResourceQuotaScopeCrossNamespacePodAffinity", operator.reworded(31, "Exist", "Exists")),
    );
    match operator.str() {
        "In" | "NotIn" => {
            values.needed_or("must be at least one value when `operator` is 'In' or 'NotIn' for scope selector");
        }
        "Exists" | "DoesNotExist" if values.is_empty() => {}
        "Exists" | "DoesNotExist" => {
            values
                .invalid_structure("must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector");
        }
        _ => operator.invalid("not a valid selector operator"),
    }
}

/// `ValidateResourceQuotaUpdate`, pkg/apis/core/validation/validation.go.
fn validate_update(quota: &Field, old: &Value) {
    quota.classed(Problem::Immutable, || scopes(&quota.down("spec.scopes"), &old["spec"]["scopes"]));
}

fn scopes(scopes: &Field, old: &Value) {
    let is_within = |some: &Value, all: &Value| some.items().iter().all(|scope| all.items().contains(scope));
    if !is_within(scopes, old) || !is_within(old, scopes) {
        scopes.invalid_structure("field is immutable");
    }
}
