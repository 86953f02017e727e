//! What no recording shows: definitions that changed under a stored object, newer versions, and podfate's own gaps.

#![allow(clippy::unwrap_used)]

use podfate_crd::{Definition, Validated};
use podfate_data::{ServerVersion, Value, Version, map};

fn yaml(text: &str) -> Value {
    podfate_yaml::read(text).unwrap().remove(0).value
}

fn defined(spec_schema: &str) -> Definition {
    let schema = format!("{{openAPIV3Schema: {{type: object, properties: {{spec: {spec_schema}}}}}}}");
    Definition::new(yaml(&format!("spec: {{versions: [{{name: v1, served: true, schema: {schema}}}, {{name: v2}}]}}")))
}

fn judge(spec_schema: &str, minor: u8, spec: &str, old: Option<&str>) -> Validated {
    let (definition, release) = (defined(spec_schema), ServerVersion::stock(Version(minor)));
    let object = |spec| map! { "spec" => yaml(spec) };
    definition.served("v1", &release).unwrap().validate(&object(spec), old.map(object).as_ref(), &[])
}

fn messages(found: &Validated) -> Vec<&str> {
    found.faults.iter().filter_map(|fault| fault.message.as_deref()).collect()
}

#[test]
fn only_served_versions_are_found() {
    let (definition, release) = (defined("{}"), ServerVersion::stock(Version(34)));
    assert_eq!(["v1", "v2", "v3"].map(|name| definition.served(name, &release).is_some()), [true, false, false]);
}

#[test]
fn from_1_30_an_update_may_keep_what_has_become_invalid() {
    let schema = "{properties: {a: {maximum: 1}, b: {x-kubernetes-validations: [{rule: self < 2}]}, c: {}}}";
    let (old, new) = ("{a: 5, b: 5, c: 1}", "{a: 5, b: 5, c: 2}");
    let both = ["spec.a should be less than or equal to 1", "spec.b breaks a rule: failed rule: self < 2"];
    assert_eq!(messages(&judge(schema, 29, new, Some(old))), both);
    assert_eq!(messages(&judge(schema, 30, "{a: 6, b: 6}", Some(old))), both);
    let kept = judge(schema, 30, new, Some(old));
    assert_eq!((kept.faults.len(), kept.warnings.len()), (0, 1));
}

#[test]
fn from_1_37_a_set_equals_no_list_that_repeats_an_item() {
    let schema = |format: &str| {
        format!(
            "{{x-kubernetes-list-type: set, items: {{format: {format}}}, x-kubernetes-validations: [{{rule: 'self == [self[0], self[0]]'}}]}}"
        )
    };
    assert_eq!([36, 37].map(|minor| judge(&schema("word"), minor, "[1h, 2h]", None).faults.len()), [0, 1]);
    let typed = judge(&schema("duration"), 36, "[1h, 2h]", None);
    assert_eq!((typed.faults.len(), typed.gaps.len()), (0, 1));
}

#[test]
fn rules_run_from_1_25() {
    let schema = "{x-kubernetes-validations: [{rule: 'false'}]}";
    assert_eq!([24, 25].map(|minor| judge(schema, minor, "{}", None).faults.len()), [0, 1]);
}

#[test]
fn from_1_35_a_broken_rule_quotes_the_value() {
    let schema = "{type: integer, x-kubernetes-validations: [{rule: self < 2, message: too many}]}";
    assert_eq!(judge(schema, 35, "5", None).faults[0].cause.message, "Invalid value: 5: too many");
}

#[test]
fn from_1_36_an_int32_must_fit() {
    let schema = "{type: integer, format: int32}";
    assert_eq!([35, 36].map(|minor| judge(schema, minor, "3000000000", None).faults.len()), [0, 1]);
}

#[test]
fn what_cannot_be_evaluated_is_neither_passed_nor_refused() {
    for schema in
        ["{x-kubernetes-validations: [{rule: 'self.unheardOf()'}]}", "{format: isbn}", "{not: {format: isbn}}"]
    {
        let found = judge(schema, 34, "text", None);
        assert_eq!((found.faults.len(), found.gaps.len()), (0, 1), "{schema}");
    }
}

#[test]
fn defaults_that_multiply_are_refused() {
    let level = |inner: String, _| format!("{{default: [{}], items: {inner}}}", ["null"; 20].join(", "));
    let (definition, release) = (defined(&(0..12).fold("{}".into(), level)), ServerVersion::stock(Version(34)));
    let error = definition.served("v1", &release).unwrap().decode(map! {}).unwrap_err();
    assert!(error.message.contains("defaults add more than"));
}
