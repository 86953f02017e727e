//! StorageClasses.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use podfate_data::{ServerVersion, Value};

use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;
use crate::warnings::placement;
use crate::{Problem, change};

pub const STRATEGY: Strategy = Strategy {
    defaults,
    validate: Some(validate),
    validate_update,
    warn,
    ..Strategy::cluster("storage.k8s.io", "StorageClass")
};

/// `SetDefaults_StorageClass`, pkg/apis/storage/v1/defaults.go.
fn defaults(class: &mut Value, _: &ServerVersion) {
    class.set_default("reclaimPolicy", "Delete");
    class.set_default("volumeBindingMode", "Immediate");
}

/// `ValidateStorageClass`, pkg/apis/storage/validation/validation.go.
fn validate(class: &Field, _: Option<&Value>) {
    provisioner(&class.at("provisioner"));
    parameters(&class.at("parameters"));
    if !class["reclaimPolicy"].is_empty() {
        class.at("reclaimPolicy").among(&["Delete", "Retain"]);
    }
    class.at("volumeBindingMode").among(&["Immediate", "WaitForFirstConsumer"]);
    let mut terms = HashSet::new();
    class.for_each("allowedTopologies", |term| {
        let expressions = term.at("matchLabelExpressions");
        // The API server takes an empty term for a duplicate, even if it is the first.
        if !terms.insert(topology(&expressions)) || expressions.is_empty() {
            expressions.duplicate_as("");
        }
    });
}

pub fn provisioner(name: &Field) {
    if name.needed() {
        name.text_is(&name.str().to_lowercase(), Syntax::QualifiedName);
    }
}

pub fn parameters(parameters: &Field) {
    const MOST_BYTES: usize = 256 * 1024;
    let entries = parameters.entries();
    if entries.len() > 512 {
        return parameters.too_long(512);
    }
    if parameters.get("").is_some() {
        parameters.invalid_as("", "field can not be empty.");
    }
    if entries.iter().map(|(key, value)| key.len() + value.str().len()).sum::<usize>() > MOST_BYTES {
        parameters.too_long(MOST_BYTES);
    }
}

/// Returns the values that a term allows for each label (`ValidateTopologySelectorTerm`).
fn topology(expressions: &Field) -> BTreeMap<String, BTreeSet<String>> {
    let (mut allowed, mut keys) = (BTreeMap::new(), HashSet::new());
    for expression in expressions.each() {
        let (key, values, mut seen) = (expression.at("key"), expression.at("values"), HashSet::new());
        values.needed();
        values.each().for_each(|value| _ = value.unique(&mut seen));
        key.is(Syntax::QualifiedName);
        key.unique(&mut keys);
        allowed.insert(key.str().to_owned(), values.strs().map(str::to_owned).collect());
    }
    allowed
}

/// `GetWarningsForStorageClass`, pkg/api/storage/util.go.
fn warn(class: &Field, _: Option<&Value>) {
    class.for_each("allowedTopologies", |term| {
        for expression in term.at("matchLabelExpressions").each().filter(|_| term.since(25)) {
            let key = expression.at("key");
            placement::deprecation(&key, key.str()).inspect(|advice| key.warn(advice));
        }
    });
}

/// `ValidateStorageClassUpdate`, pkg/apis/storage/validation/validation.go.
fn validate_update(class: &Field, old: &Value) {
    class.classed(Problem::Immutable, || {
        for name in ["parameters", "provisioner", "reclaimPolicy"] {
            let detail = format_args!("updates to {name} are forbidden.");
            class.at(name).forbidden_if(change::has_changed(class, old, name), detail);
        }
        class.at("volumeBindingMode").immutable(&old["volumeBindingMode"]);
    });
}
