//! Events, which two API groups serve under different field names (`ValidateEventCreate` and `ValidateEventUpdate`,
//! pkg/apis/core/validation/events.go). Errors have the names of the core API.

use podfate_data::Value;

use crate::change;
use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::{Metadata, Strategy};
use crate::validate::metadata;

pub const CORE: Strategy = Strategy {
    metadata: Metadata::Last,
    validate: Some(|event, _| every_version(event, ["involvedObject", "reportingComponent", "message"])),
    ..Strategy::namespaced("", "Event").with_path_segment_names()
};
pub const NEW: Strategy = Strategy { group: "events.k8s.io", validate: Some(validate), ..CORE };

/// The fields that only the core API may set, with their names there.
const DEPRECATED: [(&str, &str); 4] = [
    ("deprecatedCount", "count"),
    ("deprecatedFirstTimestamp", "firstTimestamp"),
    ("deprecatedLastTimestamp", "lastTimestamp"),
    ("deprecatedSource", "source"),
];

fn every_version(event: &Field, [subject, reporter, text]: [&str; 3]) {
    let (subject, is_timed) = (event.at(subject).shown_as("involvedObject"), event.has("eventTime"));
    let namespace = subject.at("namespace");
    let matches = match (namespace.str(), event.namespace()) {
        ("", own) => own == "default" || is_timed && own == "kube-system",
        (theirs, own) => is_timed || theirs == own,
    };
    namespace.invalid_if(!matches, "does not match event.namespace");
    if !is_timed {
        return;
    }
    let reporter = event.at(reporter).shown_as(event.reworded(25, "reportingController", reporter));
    reporter.needed();
    reporter.is(Syntax::QualifiedName);
    let at_most = |field: Field, most: usize| {
        if field.str().len() > most {
            field.invalid_as("", format_args!("can have at most {most} characters"));
        }
    };
    for name in ["reportingInstance", "action", "reason"] {
        event.at(name).needed();
        at_most(event.at(name), 128);
    }
    at_most(event.at(text).shown_as("message"), 1024);
}

fn validate(event: &Field, old: Option<&Value>) {
    every_version(event, ["regarding", "reportingController", "note"]);
    if event["apiVersion"] != "events.k8s.io/v1" {
        return;
    }
    if old.is_none_or(|old| change::has_changed(event, old, "series")) {
        event.with("series", |series| {
            if series["count"].int() < 2 {
                series.at("count").invalid_as("", "should be at least 2");
            }
            series.needs(&["lastObservedTime"]);
        });
    }
    if let Some(old) = old {
        return update(event, old);
    }
    metadata::object(&event.at("metadata"), None, Syntax::DnsSubdomain, true);
    metadata::finalizer_domains(&event.at("metadata"));
    event.needs(&["eventTime"]);
    let kind = event.at("type");
    if !matches!(kind.str(), "Normal" | "Warning") {
        kind.invalid_as("", format_args!("has invalid value: {}", kind.str()));
    }
    for (name, shown) in DEPRECATED.into_iter().filter(|(name, _)| !event[*name].is_empty()) {
        event.at(name).shown_as(shown).invalid_as("", "needs to be unset");
    }
}

fn update(event: &Field, old: &Value) {
    let alike = ["reason", "type", "eventTime", "action", "related", "reportingController", "reportingInstance"];
    let renamed = [("regarding", "involvedObject"), ("note", "message")].into_iter().chain(DEPRECATED);
    for (name, shown) in renamed.chain(alike.map(|name| (name, name))) {
        event.at(name).shown_as(shown).immutable(&old[name]);
    }
}
