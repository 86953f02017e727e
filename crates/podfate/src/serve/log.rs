//! One JSON object a line, on standard error. No line holds a part of a reviewed object.

use std::io::Write;

use podfate_data::Value;

pub(super) fn info(event: &str, fields: Value) {
    write("info", event, fields);
}

pub(super) fn warn(event: &str, fields: Value) {
    write("warn", event, fields);
}

pub(super) fn error(event: &str, error: &anyhow::Error) {
    write("error", event, podfate_data::map! { "error" => format!("{error:#}") });
}

fn write(level: &str, event: &str, mut fields: Value) {
    fields.set("time", format!("{:.3}", jiff::Timestamp::now()));
    fields.set("level", level);
    fields.set("event", event);
    // A log that nobody reads must not stop admission.
    _ = std::io::stderr().write_all(format!("{fields}\n").as_bytes());
}
