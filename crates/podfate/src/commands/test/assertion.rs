//! What a case expects of the violations.

use std::ops::RangeInclusive;

use podfate_data::Value;
use podfate_re2::Regex;

use super::file::Node;
use crate::input::InputError;

pub(super) struct Assertion {
    node: Node,
    wanted: RangeInclusive<usize>,
    message: Option<Regex>,
}

impl Assertion {
    pub fn new(node: Node) -> Result<Assertion, InputError> {
        if node.value.as_map().is_none() && !node.value.is_null() {
            return Err(node.error("must be a map with violations or message"));
        }
        if let Some((key, _)) =
            node.value.entries().iter().find(|(key, _)| !matches!(key.as_str(), "violations" | "message"))
        {
            return Err(node.field(key).error("is neither violations nor message"));
        }
        let (count, pattern) = (node.field("violations"), node.field("message"));
        // Unquoted, `yes` and `no` arrive as booleans.
        let wanted = match (&count.value, count.value.str()) {
            (Value::Null | Value::Bool(true), _) | (_, "yes") => Some(1..=usize::MAX),
            (Value::Bool(false), _) | (_, "no") => Some(0..=0),
            (other, _) => other.as_int().and_then(|exact| usize::try_from(exact).ok()).map(|exact| exact..=exact),
        };
        let wanted = wanted.ok_or_else(|| count.error("must be yes, no, or a whole number from 0"))?;
        let message = match &pattern.value {
            Value::Null => None,
            Value::Str(text) => {
                Some(podfate_re2::compile(text).map_err(|error| pattern.excerpt().error(error.to_string()))?)
            }
            _ => return Err(pattern.error("must be a regular expression in a string")),
        };
        Ok(Assertion { node, wanted, message })
    }

    /// Why `messages` fail the assertion, if they do.
    pub fn complaint(&self, messages: &[String]) -> Option<String> {
        let counts = |text: &&String| self.message.as_ref().is_none_or(|message| message.is_match(text));
        let found = messages.iter().filter(counts).count();
        if self.wanted.contains(&found) {
            return None;
        }
        let wanted = match (self.wanted.start(), self.wanted.end()) {
            (_, 0) => "none".to_owned(),
            (least, most) if least == most => format!("exactly {least}"),
            (least, _) => format!("at least {least}"),
        };
        let pattern = self.node.value["message"].as_str().map(|pattern| format!(" matching {pattern:?}"));
        let (place, plural) = (self.node.excerpt(), if found == 1 { "" } else { "s" });
        Some(format!("{place}: got {found} violation{plural}{} but want {wanted}", pattern.unwrap_or_default()))
    }
}
