//! JSON, YAML and digests (OPA's v1/topdown/encoding.go and crypto.go).

use sha2::{Digest, Sha256};

use super::{Arguments, Failure, Outcome, Own};
use crate::document::{from_json, to_json};

pub(super) const BUILTINS: &[Own] = &[
    ("json.marshal", 1, marshal),
    ("json.unmarshal", 1, unmarshal_json),
    ("json.is_valid", 1, |a| Ok(unmarshal_json(a).is_ok().into())),
    ("yaml.unmarshal", 1, unmarshal_yaml),
    ("yaml.is_valid", 1, |a| Ok(unmarshal_yaml(a).is_ok().into())),
    ("crypto.sha256", 1, |a| Ok(format!("{:x}", Sha256::digest(a.str(0)?)).into())),
];

/// Go's JSON encoder escapes `<`, `>` and `&`.
fn marshal(arguments: &Arguments) -> Outcome {
    let json = serde_json::to_string(&to_json(arguments.get(0))?).map_err(|_| Failure::Undefined)?;
    let escape = |json: String, c: char| json.replace(c, &format!("\\u{:04x}", u32::from(c)));
    Ok(['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(json, escape).into())
}

fn unmarshal_json(arguments: &Arguments) -> Outcome {
    podfate_data::Value::from_json(arguments.str(0)?).map(|value| from_json(&value)).map_err(|_| Failure::Undefined)
}

fn unmarshal_yaml(arguments: &Arguments) -> Outcome {
    let documents = podfate_yaml::read(arguments.str(0)?).map_err(|_| Failure::Undefined)?;
    Ok(documents.first().map_or(regorus::Value::Null, |document| from_json(&document.value)))
}
