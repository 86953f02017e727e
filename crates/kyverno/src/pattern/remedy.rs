//! The edit that satisfies the part of a pattern that failed.

use podfate_data::{Map, Pointer, Value};
use podfate_finding::Remedy;

use super::{Anchor, Field, Fields, Node, Scalar};
use crate::response::Cause;

/// The maps whose values are all strings, whatever they look like.
const OF_STRINGS: [&str; 7] = ["labels", "annotations", "nodeSelector", "matchLabels", "data", "limits", "requests"];

/// The causes for `field` of `object`, which does not match `wanted`. A missing map has one for each value that it must
/// hold.
pub(super) fn add_causes(wanted: &Node, field: Pointer, object: &Value, causes: &mut Vec<Cause>) {
    let cause = match wanted {
        Node::Map(fields) if required(fields).next().is_some() => {
            return required(fields).for_each(|own| add_causes(&own.node, field.clone().key(&own.key), object, causes));
        }
        Node::Map(_) => Cause { label: "must be set".into(), ..Cause::at(field) },
        Node::List(items) => {
            let remedy = items.first().and_then(|item| example(item, &field)).map(Remedy::Append);
            Cause { label: "lacks an item that the rule asks for".into(), remedy, ..Cause::at(field) }
        }
        Node::Scalar(scalar) => {
            let found = field.find(object);
            let remedy = match typed_example(scalar, &field) {
                _ if found.is_some_and(|found| found.as_list().is_some()) => None,
                None if found.is_none() => any_amount(&field),
                None if scalar.written.is_null() => Some(Remedy::Remove),
                example => example.map(Remedy::Set),
            };
            Cause { label: format!("must match {}", scalar.written), remedy, ..Cause::at(field) }
        }
    };
    causes.push(Cause { label: format!("{}{}", missing_part(&cause.field, object), cause.label), ..cause });
}

/// A missing field is shown at its nearest ancestor, so its label starts with the rest of its path, and a space.
fn missing_part(field: &Pointer, object: &Value) -> String {
    let (mut present, mut missing) = (Pointer::default(), Pointer::default());
    for step in field.tokens() {
        present = present.key(&step);
        if present.find(object).is_none() {
            missing = missing.key(&step);
        }
    }
    if missing.as_str().is_empty() { String::new() } else { missing.to_field_path() + " " }
}

fn required(fields: &Fields) -> impl Iterator<Item = &Field> {
    fields.others.iter().filter(|field| field.anchor == Anchor::None)
}

/// A value that matches `node`, if it spells one out.
fn example(node: &Node, at: &Pointer) -> Option<Value> {
    match node {
        Node::Scalar(scalar) => typed_example(scalar, at),
        Node::List(items) => Some(vec![example(items.first()?, at)?].into()),
        Node::Map(fields) => {
            let each = |field: &Field| Some((field.key.clone(), example(&field.node, &at.clone().key(&field.key))?));
            Some(required(fields).map(each).collect::<Option<Map>>().filter(|map| !map.is_empty())?.into())
        }
    }
}

/// Patterns write booleans and numbers as strings, which the field may not take.
fn typed_example(scalar: &Scalar, field: &Pointer) -> Option<Value> {
    let mut steps = field.tokens().rev();
    let (name, holder) = (steps.next()?, steps.next().unwrap_or_default());
    let example = scalar.example().filter(|_| !name.contains(['*', '?']))?;
    let takes_string = matches!(&*name, "value" | "name" | "key") || OF_STRINGS.contains(&&*holder);
    Some(match example.as_str() {
        None if takes_string => example.to_string().into(),
        Some(text) if !takes_string => {
            text.parse().map(Value::Bool).or_else(|_| text.parse().map(Value::Int)).unwrap_or_else(|_| text.into())
        }
        _ => example,
    })
}

fn any_amount(field: &Pointer) -> Option<Remedy> {
    let mut steps = field.tokens().rev();
    let (resource, side) = (steps.next()?, steps.next()?);
    let side = ["requests", "limits"].into_iter().find(|known| *known == side)?;
    field.as_str().contains("ontainers/").then(|| Remedy::State { side, resource: resource.as_ref().into() })
}
