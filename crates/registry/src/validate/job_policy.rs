//! A Job's `podFailurePolicy`, `successPolicy` and `podReplacementPolicy` (`validatePodFailurePolicy`,
//! `validateSuccessPolicy` and `validatePodReplacementPolicy`, pkg/apis/batch/validation/validation.go).

use std::collections::HashSet;

use podfate_data::go::Quoted;
use podfate_data::{Value, pod};

use crate::field::Field;
use crate::names::Syntax;

const MOST_RULES: usize = 20;
const LONGEST_INDEX_LIST: usize = 64 * 1024;

pub fn policies(spec: &Field) {
    let rules = spec.down("podFailurePolicy.rules");
    rules.at_most_items(MOST_RULES);
    rules.each().for_each(|rule| failure_rule(&rule, spec));
    spec.with("successPolicy", |policy| {
        if spec["completionMode"] != "Indexed" {
            return policy.invalid("requires indexed completion mode");
        }
        let rules = policy.at("rules");
        rules.needed_or("at least one rules must be specified when the successPolicy is specified");
        rules.at_most_items(MOST_RULES);
        rules.each().for_each(|rule| success_rule(&rule, spec["completions"].int()));
    });
    let replacements: &[&str] =
        if spec.has("podFailurePolicy") { &["Failed"] } else { &["Failed", "TerminatingOrFailed"] };
    spec.at("podReplacementPolicy").one_of(replacements);
}

/// An enum whose `Required value` error lists the supported values too.
fn choice(field: &Field, choices: &[&str]) {
    if field.is_empty() {
        let list: Vec<String> = choices.iter().map(|choice| Quoted(choice).to_string()).collect();
        field.required(format_args!("valid values: [{}]", list.join(" ")));
    } else {
        field.among(choices);
    }
}

fn failure_rule(rule: &Field, spec: &Value) {
    let action = rule.at("action");
    choice(&action, rule.reworded(28, &["Count", "FailJob", "Ignore"], &["Count", "FailIndex", "FailJob", "Ignore"]));
    let unlimited = action.str() == "FailIndex" && !spec.has("backoffLimitPerIndex") && rule.since(28);
    action.invalid_if(unlimited, "requires the backoffLimitPerIndex to be set");
    rule.with("onExitCodes", |codes| exit_codes(codes, &spec["template"]["spec"]));
    let conditions = rule.at("onPodConditions");
    conditions.at_most_items(MOST_RULES);
    for condition in conditions.each() {
        condition.at("type").is(Syntax::QualifiedName);
        choice(&condition.at("status"), &["False", "True", "Unknown"]);
    }
    match (rule.has("onExitCodes"), !conditions.is_empty()) {
        (true, true) => rule.invalid_unquoted("specifying both OnExitCodes and OnPodConditions is not supported"),
        (false, false) => rule.invalid_unquoted("specifying one of OnExitCodes and OnPodConditions is required"),
        _ => {}
    }
}

fn exit_codes(codes: &Field, pod_spec: &Value) {
    choice(&codes.at("operator"), &["In", "NotIn"]);
    codes.with("containerName", |name| {
        let known = pod::containers(pod_spec)
            .any(|container| container.list != "ephemeralContainers" && container.name() == name.str());
        name.invalid_if(!known, "must be one of the container or initContainer names in the pod template");
    });
    let (values, mut seen) = (codes.at("values"), HashSet::new());
    if values.is_empty() {
        values.invalid_structure("at least one value is required");
    }
    values.at_most_items(255);
    for code in values.each() {
        code.invalid_if(code.int() == 0 && codes["operator"] == "In", "must not be 0 for the In operator");
        if !seen.insert(code.int()) {
            code.duplicate();
        }
    }
    values.invalid_if(!values.items().is_sorted_by_key(Value::int), "must be ordered");
}

fn success_rule(rule: &Field, completions: i64) {
    if rule.is_empty() {
        rule.required("at least one of succeededCount or succeededIndexes must be specified");
    }
    let (indexes, count) = (rule.at("succeededIndexes"), rule.at("succeededCount"));
    indexes.at_most_length(LONGEST_INDEX_LIST);
    let listed = count_indexes(indexes.str(), completions).unwrap_or_else(|fault| {
        indexes.invalid(format_args!("error parsing succeededIndexes: {fault}"));
        0
    });
    count.not_negative();
    let at_most = |most: i64, what: &str| {
        count.within_or(i64::MIN..=most, format_args!("must be less than or equal to {most} (the number of {what})"));
    };
    at_most(completions, "specified completions");
    if !indexes.is_null() {
        at_most(listed, "indexes in the specified succeededIndexes field");
    }
}

/// How many indexes an ascending list such as `1,3-5` holds (`validateIndexesFormat`).
fn count_indexes(list: &str, completions: i64) -> Result<i64, String> {
    let (mut count, mut previous) = (0, -1);
    for interval in list.split(',').filter(|_| !list.is_empty()) {
        if interval.matches('-').count() > 1 {
            return Err(format!(
                "the fragment {} violates the requirement that an index interval can have at most two parts separated by '-'",
                Quoted(interval)
            ));
        }
        for (position, text) in interval.split('-').enumerate() {
            let index: i64 =
                text.parse().map_err(|_| format!("cannot convert string to integer for index: {}", Quoted(text)))?;
            if index >= completions {
                return Err(format!("too large index: {}", Quoted(text)));
            }
            if index <= previous {
                return Err(format!("non-increasing order, previous: {previous}, current: {index}"));
            }
            count += if position == 0 { 1 } else { index - previous };
            previous = index;
        }
    }
    Ok(count)
}
