//! ServiceAccounts, which have no rules but those for metadata.

use podfate_data::{ServerVersion, Value, map};

use crate::field::Field;
use crate::strategy::Strategy;
use crate::walk;

pub const STRATEGY: Strategy =
    Strategy { prepare, validate: Some(|_, _| {}), warn, ..Strategy::namespaced("", "ServiceAccount") };

const ENFORCE: &str = "kubernetes.io/enforce-mountable-secrets";

/// A reference to a Secret keeps only its name (`cleanSecretReferences`, pkg/registry/core/serviceaccount/strategy.go).
fn prepare(account: &mut Value, _: Option<&Value>, _: &ServerVersion) -> Vec<String> {
    for reference in account.items_of_mut("secrets") {
        let name = std::mem::replace(reference, map! {})["name"].clone();
        walk::assign(reference, "name", &name);
    }
    Vec::new()
}

/// `warnIfHasEnforceMountableSecretsAnnotation`, pkg/registry/core/serviceaccount/strategy.go.
fn warn(account: &Field, old: Option<&Value>) {
    if account.since(32) && account.annotations().has(ENFORCE) && !old.is_some_and(|old| old.annotations().has(ENFORCE))
    {
        let advice = "deprecated in v1.32+; prefer separate namespaces to isolate access to mounted secrets";
        account.down("metadata.annotations").key(ENFORCE).warn(advice);
    }
}
