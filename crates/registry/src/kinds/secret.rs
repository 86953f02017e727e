//! Secrets.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_data::{ServerVersion, Value};

use super::config_map::{MOST_BYTES, binary_data, immutable_data};
use crate::defaults::fill;
use crate::field::Field;
use crate::strategy::Strategy;
use crate::{Problem, json, key_pair};

pub const STRATEGY: Strategy =
    Strategy { defaults, validate: Some(validate), validate_update, warn, ..Strategy::namespaced("", "Secret") };

const TLS: &str = "kubernetes.io/tls";

/// `SetDefaults_Secret`, pkg/apis/core/v1/defaults.go. `stringData` moves into `data`
/// (`Convert_v1_Secret_To_core_Secret`, pkg/apis/core/v1/conversion.go).
fn defaults(secret: &mut Value, _: &ServerVersion) {
    fill(secret, "type", "Opaque");
    for (key, text) in secret.remove("stringData").unwrap_or_default().entries() {
        secret.entry("data").set(key, STANDARD.encode(text.str()));
    }
}

fn decoded(value: &Value) -> Vec<u8> {
    STANDARD.decode(value.str()).unwrap_or_default()
}

/// `ValidateSecret`, pkg/apis/core/validation/validation.go.
fn validate(secret: &Field, _: Option<&Value>) {
    let data = secret.at("data");
    if binary_data(&data) > MOST_BYTES {
        data.too_long(MOST_BYTES);
    }
    let is_there = |key: &str| data.get(key).is_some();
    let needs = |key: &str| {
        if !is_there(key) {
            data.key(key).required("");
        }
        is_there(key)
    };
    let needs_json = |key: &str| {
        if let Some(error) = needs(key).then(|| json::object_error(&decoded(&data[key]))).flatten() {
            data.key(key).invalid_as("<secret contents redacted>", error);
        }
    };
    match secret["type"].str() {
        "kubernetes.io/service-account-token" => {
            secret.down("metadata.annotations").key("kubernetes.io/service-account.name").needed();
        }
        "kubernetes.io/dockercfg" => needs_json(".dockercfg"),
        "kubernetes.io/dockerconfigjson" => needs_json(".dockerconfigjson"),
        "kubernetes.io/basic-auth" if !is_there("username") && !is_there("password") => {
            _ = ["username", "password"].map(needs);
        }
        "kubernetes.io/ssh-auth" => _ = data.key("ssh-privatekey").needed(),
        TLS => _ = ["tls.crt", "tls.key"].map(needs),
        _ => {}
    }
}

/// The API server loads a TLS Secret as Go's `tls.X509KeyPair` does (`warningsForSecret`,
/// pkg/registry/core/secret/strategy.go).
fn warn(secret: &Field, _: Option<&Value>) {
    if secret["type"] != TLS || secret.before(27) {
        return;
    }
    let [chain, keys] = ["tls.crt", "tls.key"].map(|key| decoded(&secret["data"][key]));
    if let Some(fault) = key_pair::fault(&String::from_utf8_lossy(&chain), &String::from_utf8_lossy(&keys)) {
        secret.warn_unplaced(fault);
    }
}

/// `ValidateSecretUpdate`, pkg/apis/core/validation/validation.go.
fn validate_update(secret: &Field, old: &Value) {
    secret.at("type").immutable(&old["type"]);
    secret.classed(Problem::Immutable, || immutable_data(secret, old));
}
