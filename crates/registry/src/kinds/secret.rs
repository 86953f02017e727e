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

/// The types of the blocks in a PEM text.
fn block_types(value: &Value) -> Vec<String> {
    let text = String::from_utf8_lossy(&decoded(value)).into_owned();
    let opened = text.lines().filter_map(|line| line.trim_end().strip_prefix("-----BEGIN ")?.strip_suffix("-----"));
    let closed = opened.take(64).filter(|kind| text.contains(&format!("\n-----END {kind}-----")));
    closed.map(str::to_owned).collect()
}

/// The API server loads a TLS Secret as Go's `tls.X509KeyPair` does (`warningsForSecret`,
/// pkg/registry/core/secret/strategy.go).
fn warn(secret: &Field, _: Option<&Value>) {
    if secret["type"] != TLS || secret.before(27) {
        return;
    }
    let [chain, keys] = ["tls.crt", "tls.key"].map(|key| block_types(&secret["data"][key]));
    let is_key = |kind: &String| kind == "PRIVATE KEY" || kind.ends_with(" PRIVATE KEY");
    let skipped = |kinds: &[String]| format!("after skipping PEM blocks of the following types: [{}]", kinds.join(" "));
    let fault = match (&chain[..], &keys[..]) {
        ([], _) => "failed to find any PEM data in certificate input".into(),
        ([only], _) if is_key(only) => "failed to find certificate PEM data in certificate input, but did find a \
                                        private key; PEM inputs may have been switched"
            .into(),
        _ if !chain.iter().any(|kind| kind == "CERTIFICATE") => {
            format!("failed to find \"CERTIFICATE\" PEM block in certificate input {}", skipped(&chain))
        }
        _ if keys.iter().any(is_key) => {
            let [chain, keys] = ["tls.crt", "tls.key"].map(|key| decoded(&secret["data"][key]));
            let Some(fault) = key_pair::mismatch(&chain, &keys) else { return };
            fault.into()
        }
        (_, []) => "failed to find any PEM data in key input".into(),
        (_, [only]) if only == "CERTIFICATE" => {
            "found a certificate rather than a key in the PEM for the private key".into()
        }
        _ => format!("failed to find PEM block with type ending in \"PRIVATE KEY\" in key input {}", skipped(&keys)),
    };
    secret.warn_unplaced(format!("tls: {fault}"));
}

/// `ValidateSecretUpdate`, pkg/apis/core/validation/validation.go.
fn validate_update(secret: &Field, old: &Value) {
    secret.at("type").immutable(&old["type"]);
    secret.classed(Problem::Immutable, || immutable_data(secret, old));
}
