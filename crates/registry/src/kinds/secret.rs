//! Secrets.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_data::{ServerVersion, Value};

use super::config_map::immutable_data;
use crate::Problem;
use crate::defaults::fill;
use crate::field::Field;
use crate::strategy::Strategy;

pub const STRATEGY: Strategy = Strategy { defaults, validate_update, ..Strategy::namespaced("", "Secret") };

/// `SetDefaults_Secret`, pkg/apis/core/v1/defaults.go. `stringData` moves into `data`
/// (`Convert_v1_Secret_To_core_Secret`, pkg/apis/core/v1/conversion.go).
fn defaults(secret: &mut Value, _: &ServerVersion) {
    fill(secret, "type", "Opaque");
    for (key, text) in secret.remove("stringData").unwrap_or_default().entries() {
        secret.entry("data").set(key, STANDARD.encode(text.str()));
    }
}

/// `ValidateSecretUpdate`, pkg/apis/core/validation/validation.go.
fn validate_update(secret: &Field, old: &Value) {
    secret.at("type").immutable(&old["type"]);
    secret.classed(Problem::Immutable, || immutable_data(secret, old));
}
