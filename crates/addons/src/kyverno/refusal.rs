//! The message with which Kyverno refuses a request (`GetBlockedMessages`, pkg/webhooks/utils/block.go).

use std::collections::BTreeMap;

use podfate_data::Value;
use podfate_data::go::is_printable;

/// go-yaml folds a scalar at the first space past this column.
const WIDTH: usize = 80;
const INDENT: &str = "\n    ";

/// Each rule's message, by policy and rule.
pub(super) type Failures<'a> = BTreeMap<&'a str, BTreeMap<&'a str, &'a str>>;

pub(super) fn blocked(object: &Value, failures: &Failures) -> String {
    let (kind, namespace, name) = (object["kind"].str(), object.namespace(), object.name());
    let mut text = format!("\n\nresource {kind}/{namespace}/{name} was blocked due to the following policies \n\n");
    for (policy, rules) in failures {
        text += &format!("{policy}:\n");
        for (rule, message) in rules {
            let key = format!("  {rule}: ");
            text.extend([&key, &scalar(message, key.chars().count()), "\n"]);
        }
    }
    text
}

/// `text` as go-yaml writes a map's value that starts in `column`.
fn scalar(text: &str, column: usize) -> String {
    if text.is_empty() || text.contains(" \n") || text.chars().any(|c| c != '\n' && !is_printable(c)) {
        return Value::from(text).to_string();
    }
    if text.contains('\n') {
        let header = if text.ends_with('\n') { "|" } else { "|-" };
        let lines = text.lines().map(|line| if line.is_empty() { "\n".into() } else { [INDENT, line].concat() });
        return header.to_owned() + &lines.collect::<String>();
    }
    let is_plain = !text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        && !["- ", "? "].iter().any(|start| text.starts_with(start))
        && !text.ends_with([' ', ':'])
        && ![": ", " #"].iter().any(|sign| text.contains(sign));
    folded(&if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', "''")) }, column)
}

fn folded(text: &str, mut column: usize) -> String {
    let (mut result, mut previous) = (String::new(), "");
    for (index, word) in text.split(' ').enumerate() {
        if column > WIDTH && !word.is_empty() && !previous.is_empty() && word != "'" {
            result += INDENT;
            column = INDENT.len() - 1;
        } else if index > 0 {
            result.push(' ');
            column += 1;
        }
        result += word;
        (column, previous) = (column + word.chars().count(), word);
    }
    result
}
