//! Lists of field errors, such as `[spec.a: Required value, spec.b: Invalid value: 1: why]`.

use podfate_data::{Pointer, Value};

use super::message::tidy;
use crate::pattern::Pattern;

static START: Pattern = Pattern::new(concat!(
    r"(?P<field><nil>|\.?[A-Za-z][\w.-]*(\[[^\]\s]*\][\w./-]*|/[\w.-]+)*|\[\]): ",
    r"(?P<class>Invalid value|Required value|Forbidden|Unsupported value|Duplicate value|Not found|Too long|Too many",
    r"|Internal error)",
));
static SCALAR: Pattern = Pattern::new(r#"^(?P<value>""|"([^"]|"[^:])*?"|-?\d[\w.+-]*|true|false)(: |$)"#);
static STRUCTURE: Pattern = Pattern::new(r"^(null: |.*[})\]]: )");
static BOILERPLATE: Pattern =
    Pattern::new(r" \((e\.g\. |regex used )| (core|api)\.\w+\{| @@ -|,? provider \S+$|,? provider \S+: ");

/// Longer values are left out.
const LONGEST_VALUE: usize = 100;

pub struct FieldError {
    pub field: String,
    /// The server's explanation, or the class of error where there is none.
    pub reason: String,
    /// Only if it is a short scalar.
    value: String,
}

pub fn parse(list: &str) -> Vec<FieldError> {
    let list = if list.starts_with('[') { list.strip_suffix(']').unwrap_or(list) } else { list };
    let errors = START.sections(list).into_iter().map(|(start, rest)| {
        let (class, rest) = (start.get("class"), rest.trim_start_matches([':', ' ']).trim_end_matches([',', '*', ' ']));
        let has_value = !matches!(class, "Required value" | "Forbidden" | "Too long" | "Internal error");
        let (value, reason) = if has_value { split_value(rest) } else { ("", rest) };
        let reason = match (class, tidy(BOILERPLATE.before(reason))) {
            ("Invalid value" | "Forbidden", reason) if !reason.is_empty() => reason,
            (_, reason) => tidy(&format!("{class}: {reason}")),
        };
        let value = if value.len() <= LONGEST_VALUE { value } else { "" };
        FieldError { field: start.get("field").trim_start_matches('.').into(), reason, value: value.into() }
    });
    errors.collect()
}

/// A structure is dumped whole, so its end is looked for from the right. If it was cut short, there is no reason.
fn split_value(text: &str) -> (&str, &str) {
    if let Some(scalar) = SCALAR.first(text) {
        return (scalar.get("value"), text.get(scalar.span().end..).unwrap_or_default());
    }
    ("", STRUCTURE.find(text).and_then(|dump| text.get(dump.end..)).unwrap_or_default())
}

impl FieldError {
    pub fn pointer(&self) -> Pointer {
        pointer(&self.field)
    }

    pub fn described(&self) -> String {
        match (self.field.as_str(), self.value.as_str()) {
            ("<nil>" | "[]", _) => self.reason.clone(),
            (field, "") => format!("{field}: {}", self.reason),
            (field, value) => format!("{field} is {value}: {}", self.reason),
        }
    }

    /// Without its value, which may be secret.
    pub fn redacted(self) -> FieldError {
        FieldError { value: String::new(), ..self }
    }
}

/// The place that a server's field path names.
pub fn pointer(field: &str) -> Pointer {
    let field = field.trim_start_matches('.');
    if field.starts_with(['<', '[']) { Pointer::default() } else { Pointer::from_field_path(field, Value::null()) }
}
