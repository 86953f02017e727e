//! The errors for a value of the wrong type: Go's (`UnmarshalTypeError`, encoding/json), and a plain explanation.

use podfate_data::go::Quoted;
use podfate_data::{QuantityError, Value, Version};

use super::DecodeError;
use super::place::{Place, Step};
use super::scalar::number_text;
use crate::Shape;
use crate::table::option;
use crate::types::Node;

/// From this version, Go's path to a field names the embedded structs on the way.
const NAMES_EMBEDDED_STRUCTS: Version = Version(33);

/// What is wrong with a value.
#[derive(Clone, Copy)]
pub(super) enum Fault {
    WrongType,
    /// A fraction, or a number out of range.
    Number,
    Quantity(QuantityError),
    /// With the offset of the first bad byte.
    Base64(usize),
    Time,
}

impl Fault {
    pub fn error(self, value: &Value, node: &Node, place: &Place, version: Version) -> DecodeError {
        let unmarshal = |what: &str| {
            format!("json: cannot unmarshal {what} into {} of type {}", go_place(place, version), go_type(node, place))
        };
        let message = match (self, value) {
            (Fault::Number, Value::Float(number)) => unmarshal(&format!("number {}", number_text(*number))),
            (Fault::Number, _) => unmarshal(&format!("number {}", value.int())),
            (Fault::WrongType, _) => unmarshal(value.type_name()),
            (Fault::Quantity(error), _) => error.to_string(),
            (Fault::Base64(offset), _) => format!("illegal base64 data at input byte {offset}"),
            (Fault::Time, _) => time_message(value.str(), node.shape()),
        };
        let pointer = place.pointer();
        let subject = if pointer.as_str().is_empty() { "the object".into() } else { pointer.to_field_path() };
        DecodeError { message, explanation: format!("{subject} {}", self.explain(value, node.shape())), pointer }
    }

    fn explain(self, value: &Value, shape: Shape) -> String {
        let wanted = match shape {
            Shape::Bool => "true or false",
            Shape::Int32 | Shape::Int64 => "a whole number",
            Shape::Float => "a number",
            Shape::String | Shape::Any => "a string",
            Shape::Bytes => "base64 text",
            Shape::Quantity => "a quantity such as 500m, 2 or 128Mi",
            Shape::IntOrString => "a whole number or a string",
            Shape::Time => "a time such as 2025-01-31T12:00:00Z",
            Shape::MicroTime => "a time such as 2025-01-31T12:00:00.000000Z",
            Shape::List => "a list",
            Shape::Map | Shape::Struct => "a map",
        };
        let given = match value {
            Value::Bool(_) => "a boolean",
            Value::Str(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
            _ => "a number",
        };
        match self {
            Fault::WrongType => format!("must be {wanted}, but is {given}{}", remedy(value, shape)),
            Fault::Number if matches!(value, Value::Float(number) if number.fract() != 0.0) => {
                format!("must be {wanted}, but is a fraction")
            }
            Fault::Number => format!("does not fit in {} bits", if shape == Shape::Int64 { 64 } else { 32 }),
            Fault::Base64(_) => format!("must be {wanted}: encode it, or for a Secret put plain text under stringData"),
            Fault::Quantity(_) | Fault::Time => format!("must be {wanted}"),
        }
    }
}

fn remedy(value: &Value, shape: Shape) -> &'static str {
    match (shape, value) {
        (Shape::String, Value::Bool(_)) => {
            ": quote it, since YAML reads a bare true, false, yes, no, on or off as a boolean"
        }
        (Shape::String, Value::Int(_) | Value::Float(_)) => ": quote the number",
        (Shape::Bool, Value::Str(text)) if text.parse::<bool>().is_ok() => ": remove the quotes",
        (Shape::Int32 | Shape::Int64 | Shape::Float, Value::Str(text)) if text.parse::<f64>().is_ok() => {
            ": remove the quotes"
        }
        (Shape::List, _) => ": start each item with a dash",
        (Shape::Map | Shape::Struct, Value::List(_)) => ": write `key: value` lines with no dashes",
        _ => "",
    }
}

/// A field as Go's error names it: the innermost struct's type, then the field path from the root.
fn go_place(place: &Place, version: Version) -> String {
    let owner = place.steps().into_iter().rev().find_map(|step| match step {
        Step::Field(owner, _) => owner.name.rsplit('.').next(),
        _ => None,
    });
    let Some(owner) = owner else { return "Go value".into() };
    let names = place.members().flat_map(|member| {
        option(member.words, "through").filter(|_| version >= NAMES_EMBEDDED_STRUCTS).into_iter().chain([member.name])
    });
    format!("Go struct field {owner}.{}", names.collect::<Vec<_>>().join("."))
}

fn go_type(node: &Node, place: &Place) -> String {
    let steps = place.steps();
    let depth = steps.iter().rev().take_while(|step| !matches!(step, Step::Field(..))).count();
    let declared = place.members().last().and_then(|member| option(member.words, "go"));
    let inner = (0..depth).fold(declared, |outer, _| Some(outer?.split_once(']')?.1));
    inner.filter(|_| node.shape() != Shape::IntOrString).map_or_else(|| plain_go_type(node), String::from)
}

fn plain_go_type(node: &Node) -> String {
    match node {
        Node::List(item) => format!("[]{}", plain_go_type(item)),
        Node::Map(item) => format!("map[string]{}", plain_go_type(item)),
        Node::Struct(named) => named.name.split_once('.').map_or(named.name, |(_, name)| name).into(),
        Node::Scalar(Shape::Bool) => "bool".into(),
        Node::Scalar(Shape::Int32 | Shape::IntOrString) => "int32".into(),
        Node::Scalar(Shape::Int64) => "int64".into(),
        Node::Scalar(Shape::Float) => "float64".into(),
        Node::Scalar(Shape::Bytes) => "[]uint8".into(),
        Node::Scalar(_) => "string".into(),
    }
}

/// The error of Go's `time.Parse`, which quotes the first part of the layout that the text does not match.
fn time_message(text: &str, shape: Shape) -> String {
    let fraction = if shape == Shape::MicroTime { ".000000" } else { "" };
    let parts = ["2006", "-", "01", "-", "02", "T", "15", ":", "04", ":", "05", fraction, "Z07:00"];
    let mut rest = text;
    let unmet = parts.into_iter().find(|part| {
        let fits = |(wanted, given): (u8, u8)| wanted == given || wanted.is_ascii_digit() && given.is_ascii_digit();
        let after = rest.get(part.len()..).filter(|_| part.bytes().zip(rest.bytes()).all(fits));
        rest = after.unwrap_or(rest);
        after.is_none()
    });
    let (layout, unmet) = (parts.concat(), unmet.unwrap_or_default());
    format!("parsing time {} as {}: cannot parse {} as {}", Quoted(text), Quoted(&layout), Quoted(rest), Quoted(unmet))
}
