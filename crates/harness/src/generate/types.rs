//! `types.txt`: the fields of every struct that a kind can reach.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use podfate_data::Value;

use super::declarations::Member;
use super::merged::Merged;
use super::source::{Source, short_name};

/// Adds the structs that `roots`, given by their long names, reach in `source`.
pub fn add(table: &mut Merged, source: &Source, roots: Vec<String>) -> Result<()> {
    let (mut pending, mut seen) = (roots, BTreeSet::new());
    while let Some(long) = pending.pop() {
        if !seen.insert(long.clone()) {
            continue;
        }
        let (name, definition) = (short_name(&long), &source.definitions()[long.as_str()]);
        if definition["x-kubernetes-map-type"] == "atomic" {
            table.add(name, "(atomic)".into(), source.version);
        }
        for (field, schema) in definition["properties"].entries() {
            let shape = shape(schema, &mut pending)?;
            let required = definition["required"].strs().any(|required| required == field);
            let mut words = vec![field.to_string(), shape.clone()];
            match source.declarations.member(name, field) {
                Some(member) => words.extend(go_words(&member, &shape)),
                None => {
                    eprintln!(
                        "{}: {name}.{field} has no Go declaration; if optional, it counts as a pointer",
                        source.version
                    );
                    let collection = shape.starts_with(['[', '{']);
                    words.extend(
                        if required { Some("always") } else { (!collection).then_some("pointer") }.map(String::from),
                    );
                }
            }
            words.extend(required.then(|| "required".into()));
            words.extend(merging(schema));
            table.add(name, words.join(" "), source.version);
        }
    }
    Ok(())
}

fn shape(schema: &Value, structs: &mut Vec<String>) -> Result<String> {
    if let Some(long) = schema["$ref"].as_str().and_then(|reference| reference.rsplit('/').next()) {
        let special = match long.rsplit('.').next().unwrap_or_default() {
            "Quantity" => "quantity",
            "IntOrString" => "int-or-string",
            "Time" => "time",
            "MicroTime" => "microtime",
            "RawExtension" | "FieldsV1" | "JSON" => "any",
            name if name.starts_with("JSONSchemaPropsOr") => "any",
            _ => {
                structs.push(long.into());
                short_name(long)
            }
        };
        return Ok(special.into());
    }
    if schema.has("oneOf") {
        bail!("a union outside a named definition: {schema}");
    }
    let json_type = schema["type"].as_str().unwrap_or(schema["type"][0].str());
    Ok(match (json_type, schema["format"].str()) {
        ("array", _) => format!("[]{}", shape(&schema["items"], structs)?),
        ("object", _) => format!("{{}}{}", shape(&schema["additionalProperties"], structs)?),
        ("string", "byte") => "bytes".into(),
        ("string", _) => "string".into(),
        ("boolean", _) => "bool".into(),
        ("integer", "int32") => "int32".into(),
        ("integer", _) => "int64".into(),
        ("number", _) => "float64".into(),
        _ => bail!("a schema of no known type: {schema}"),
    })
}

fn go_words(member: &Member, shape: &str) -> Vec<String> {
    let has = |option: &str| member.options.iter().any(|present| present == option);
    // Readers work out the Go name of a plain scalar, of a struct and of a list of either.
    let derived = match shape.trim_start_matches("[]").split_once('.') {
        Some((_, name)) => format!("{}{name}", if shape.starts_with("[]") { "[]" } else { "" }),
        None => shape.into(),
    };
    let self_decoding = ["quantity", "int-or-string", "time", "microtime", "any"].contains(&shape);
    [
        member.pointer.then(|| "pointer".into()),
        (!has("omitempty") && !has("omitzero")).then(|| "always".into()),
        has("omitzero").then(|| "omitzero".into()),
        (member.go_type != derived && !self_decoding).then(|| format!("go={}", member.go_type)),
        (!member.through.is_empty()).then(|| format!("through={}", member.through.join("."))),
        member.default.as_ref().map(|default| format!("default={default}")),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Server-side apply falls back on the patch strategy of a list that states no type.
fn merging(schema: &Value) -> Option<String> {
    let merges = schema["x-kubernetes-patch-strategy"].str().contains("merge");
    match (schema["x-kubernetes-list-type"].str(), schema["x-kubernetes-patch-merge-key"].as_str()) {
        ("map", _) => {
            Some(format!("keys={}", schema["x-kubernetes-list-map-keys"].strs().collect::<Vec<_>>().join(",")))
        }
        ("set", _) => Some("set".into()),
        ("", Some(key)) if merges => Some(format!("keys={key}")),
        ("", None) if merges => Some("set".into()),
        _ => (schema["x-kubernetes-map-type"] == "atomic").then(|| "atomic".into()),
    }
}
