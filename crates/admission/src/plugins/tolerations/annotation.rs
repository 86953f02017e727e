//! Tolerations written as JSON in an annotation, read as Go reads them.

use podfate_data::{Map, Value};

/// Each field, with its type in Go.
const FIELDS: [(&str, &str); 5] = [
    ("key", "string"),
    ("operator", "v1.TolerationOperator"),
    ("value", "string"),
    ("effect", "v1.TaintEffect"),
    ("tolerationSeconds", "int64"),
];

/// The tolerations in `text`; or Go's words for what is wrong.
pub(super) fn parse(text: &str) -> Result<Vec<Value>, String> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let list = Value::from_json(text).map_err(|error| {
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let (before, rest) = text.split_at(text.floor_char_boundary((line_start + error.column()).saturating_sub(1)));
        match rest.chars().next().filter(|_| !error.is_eof()) {
            Some(found) => format!("invalid character {found:?} {}", context(&error.to_string(), before, found)),
            None => "unexpected end of JSON input".into(),
        }
    })?;
    if list.as_list().is_none() && !list.is_null() {
        return Err(mismatch(&list, "value", "[]v1.Toleration"));
    }
    list.items().iter().map(toleration).collect()
}

/// Names match in any case, and unknown ones are ignored.
fn toleration(item: &Value) -> Result<Value, String> {
    if item.as_map().is_none() && !item.is_null() {
        return Err(mismatch(item, "value", "v1.Toleration"));
    }
    let mut fields = Map::new();
    for (key, value) in item.entries().iter().filter(|(_, value)| !value.is_null()) {
        let Some((field, go_type)) = FIELDS.iter().find(|(field, _)| field.eq_ignore_ascii_case(key)) else { continue };
        if if *go_type == "int64" { value.as_int().is_none() } else { value.as_str().is_none() } {
            return Err(mismatch(value, &format!("struct field Toleration.{field}"), go_type));
        }
        if !value.is_empty() {
            *fields.entry(field) = value.clone();
        }
    }
    Ok(fields.into())
}

fn mismatch(found: &Value, target: &str, go_type: &str) -> String {
    let found = match found {
        Value::Map(_) => "object",
        Value::List(_) => "array",
        _ if found.as_str().is_some() => "string",
        _ if found.as_bool().is_some() => "bool",
        _ => "number",
    };
    format!("json: cannot unmarshal {found} into Go {target} of type {go_type}")
}

/// The context in encoding/json's syntax error for `found`, derived from our parser's `complaint` and the text
/// `before`.
fn context(complaint: &str, before: &str, found: char) -> String {
    const PLACES: [(&str, &str); 5] = [
        ("key must be", "looking for beginning of object key string"),
        ("expected `:`", "after object key"),
        ("expected `,` or `]`", "after array element"),
        ("expected `,` or `}`", "after object key:value pair"),
        ("trailing characters", "after top-level value"),
    ];
    let begun = before.rsplit(|c: char| !c.is_ascii_lowercase()).next().filter(|begun| !begun.is_empty());
    let literal =
        ["null", "true", "false"].into_iter().find_map(|word| Some((word, word.strip_prefix(begun?)?.chars().next()?)));
    if let Some((word, expected)) = literal {
        return format!("in literal {word} (expecting {expected:?})");
    }
    let complaint = if complaint.starts_with("trailing comma") && found == '}' { "key must be" } else { complaint };
    let place = PLACES.iter().find(|(start, _)| complaint.starts_with(start));
    place.map_or("looking for beginning of value", |(_, place)| place).into()
}
