//! Functions of strings.

use std::net::IpAddr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_data::{Text, Value};

use super::{ANY, Call, Found, Function, NUMBER, SCALAR, STRING, Type, failed, versions};
use crate::go::{float, go_json};
use crate::{Image, wildcard_matches};

pub(super) const FUNCTIONS: &[Function] = &[
    ("base64_decode", &[STRING], |call| {
        let bytes =
            STANDARD.decode(call.str(0).replace(['\r', '\n'], "")).map_err(|_| failed("illegal base64 data"))?;
        Ok(String::from_utf8_lossy(&bytes).as_ref().into())
    }),
    ("base64_encode", &[STRING], |call| Ok(STANDARD.encode(call.str(0)).into())),
    ("compare", &[STRING, STRING], |call| Ok(Value::Int(call.str(0).cmp(call.str(1)) as i64))),
    ("ends_with", &[STRING, STRING], |call| Ok(call.str(0).ends_with(call.str(1)).into())),
    ("equal_fold", &[STRING, STRING], |call| Ok((call.str(0).to_lowercase() == call.str(1).to_lowercase()).into())),
    ("image_normalize", &[STRING], |call| match Image::parse(call.str(0)) {
        Some(image) => Ok(image.to_string().into()),
        None => Err(call.error(format!("bad image: {}: invalid reference format", call.str(0)))),
    }),
    ("is_external_url", &[STRING], is_external_url),
    ("join", &[STRING, &[Type::Strings]], |call| {
        call.work.weigh(call.value(1))?;
        call.work.spend_bytes(call.str(0).len().saturating_mul(call.value(1).items().len()))?;
        Ok(call.value(1).strs().collect::<Vec<_>>().join(call.str(0)).into())
    }),
    ("md5", &[STRING], |call| Ok(hex(&<md5::Md5 as md5::Digest>::digest(call.str(0))))),
    ("parse_json", &[STRING], |call| Value::from_json(call.str(0)).map_err(failed)),
    ("parse_yaml", &[STRING], |call| {
        call.work.spend(call.str(0).len())?;
        let documents = podfate_yaml::read(call.str(0)).map_err(failed)?;
        Ok(documents.into_iter().next().map(|document| document.value).unwrap_or_default())
    }),
    ("path_canonicalize", &[STRING], |call| Ok(crate::go::clean_path(call.str(0)).into())),
    ("pattern_match", &[STRING, SCALAR], |call| {
        let text = scalar_text(call.value(1)).unwrap_or_default();
        call.work.spend_bytes(call.str(0).len().saturating_mul(text.len()))?;
        Ok(wildcard_matches(call.str(0), &text).into())
    }),
    ("random", &[STRING], |call| Err(call.unknown("differs on every request"))),
    ("regex_match", &[STRING, SCALAR], |call| {
        Ok(call.regex()?.is_match(&scalar_text(call.value(1)).unwrap_or_default()).into())
    }),
    ("regex_replace_all", &[STRING, SCALAR, SCALAR], |call| regex_replace(call, true)),
    ("regex_replace_all_literal", &[STRING, SCALAR, SCALAR], |call| regex_replace(call, false)),
    ("replace", &[STRING, STRING, STRING, NUMBER], |call| {
        replace(call, usize::try_from(call.number(3) as i64).unwrap_or(usize::MAX))
    }),
    ("replace_all", &[STRING, STRING, STRING], |call| replace(call, usize::MAX)),
    ("semver_compare", &[STRING, STRING], |call| {
        let holds = versions::is_in_range(call.str(0), call.str(1));
        holds.map(Value::from).ok_or_else(|| failed(format!("Could not parse Range {:?}", call.str(1))))
    }),
    ("sha1", &[STRING], |call| Ok(hex(&<sha1::Sha1 as sha1::Digest>::digest(call.str(0))))),
    ("sha256", &[STRING], |call| Ok(hex(&<sha2::Sha256 as sha2::Digest>::digest(call.str(0))))),
    ("split", &[STRING, STRING], |call| {
        let (text, separator) = (call.str(0), call.str(1));
        call.work.spend(text.matches(separator).count())?;
        Ok(text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty()).collect())
    }),
    ("starts_with", &[STRING, STRING], |call| Ok(call.str(0).starts_with(call.str(1)).into())),
    ("to_boolean", &[STRING], |call| match call.str(0).to_lowercase().parse::<bool>() {
        Ok(flag) => Ok(flag.into()),
        Err(_) => {
            Err(call.error(format!("lowercase argument must be 'true' or 'false' (provided: '{}')", call.str(0))))
        }
    }),
    ("to_lower", &[STRING], |call| Ok(call.str(0).to_lowercase().into())),
    ("to_string", &[ANY], |call| match call.value(0) {
        text @ Value::Str(_) => Ok(text.clone()),
        other => call.work.weigh(other).map(|()| go_json(other).into()),
    }),
    ("to_upper", &[STRING], |call| Ok(call.str(0).to_uppercase().into())),
    ("trim", &[STRING, STRING], |call| {
        call.work.spend_bytes(call.str(0).len().saturating_mul(call.str(1).len()))?;
        Ok(call.str(0).trim_matches(|c| call.str(1).contains(c)).into())
    }),
    ("trim_prefix", &[STRING, STRING], |call| Ok(call.str(0).strip_prefix(call.str(1)).unwrap_or(call.str(0)).into())),
    ("truncate", &[STRING, NUMBER], |call| {
        Ok(call.str(0).chars().take(call.number(1) as usize).collect::<String>().into())
    }),
    ("x509_decode", &[STRING], |call| Err(call.unknown("is not modelled"))),
];

/// A string, number or boolean as text. Kyverno prints a number with the precision of a 32-bit float.
pub(super) fn scalar_text(value: &Value) -> Option<Text> {
    match value {
        Value::Str(text) => Some(text.clone()),
        Value::Bool(flag) => Some(flag.to_string().into()),
        _ => float(value).map(|number| (number as f32).to_string().into()),
    }
}

fn hex(bytes: &[u8]) -> Value {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into()
}

fn replace(call: &mut Call, most: usize) -> Found {
    let (text, old, new) = (call.str(0), call.str(1), call.str(2));
    call.work.spend_bytes(text.matches(old).take(most).count().saturating_mul(new.len()))?;
    Ok(text.replacen(old, new, most).into())
}

fn regex_replace(call: &mut Call, expands: bool) -> Found {
    let regex = call.regex()?;
    let [text, template] = [1, 2].map(|index| scalar_text(call.value(index)).unwrap_or_default());
    let (groups, mut result, mut copied) = (template.matches('$').count(), String::new(), 0);
    for captures in regex.captures_iter(&text) {
        let whole = captures.get_match();
        call.work.spend(1)?;
        call.work.spend_bytes(template.len().saturating_add(groups.saturating_mul(whole.len())))?;
        result.push_str(&text[copied..whole.start()]);
        match expands {
            true => captures.expand(&template, &mut result),
            false => result.push_str(&template),
        }
        copied = whole.end();
    }
    Ok((result + &text[copied..]).into())
}

fn is_external_url(call: &mut Call) -> Found {
    let authority = call.str(0).split_once("//").and_then(|(_, rest)| rest.split(['/', '?', '#']).next());
    let address = authority.and_then(|authority| authority.rsplit('@').next()).unwrap_or_default();
    let host = address.strip_prefix('[').map_or(address.split(':').next(), |rest| rest.split(']').next());
    match host.and_then(|host| host.parse::<IpAddr>().ok()).map(|address| address.to_canonical()) {
        Some(IpAddr::V4(address)) => Ok((!address.is_loopback() && !address.is_private()).into()),
        Some(IpAddr::V6(address)) => Ok((!address.is_loopback() && !address.is_unique_local()).into()),
        None if host == Some("localhost") => Ok(false.into()),
        None => Err(call.unknown("asks the cluster's DNS")),
    }
}
