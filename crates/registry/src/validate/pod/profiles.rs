//! Seccomp and AppArmor profiles, as fields and as annotations (`validateSeccompProfileField` and
//! `ValidateAppArmorProfileField`, pkg/apis/core/validation/validation.go).

use std::collections::HashSet;

use podfate_data::go::Quoted;
use podfate_data::{Value, pod};

use crate::field::Field;
use crate::profile::{self, APPARMOR_PREFIX, LONGEST_APPARMOR_NAME, SECCOMP_POD, SECCOMP_PREFIX};
use crate::validate::paths;

fn profile_type(profile: &Field, field_name: &str) -> bool {
    let kind = profile.at("type");
    kind.needed_or(format_args!("type is required when {field_name} is set"))
        && kind.one_of(&["Localhost", "RuntimeDefault", "Unconfined"])
}

pub fn seccomp(profile: &Field) {
    profile_type(profile, "seccompProfile");
    let name = profile.at("localhostProfile");
    match (profile["type"] == "Localhost", name.is_null()) {
        (true, true) => name.required("must be set when seccomp type is Localhost"),
        (true, false) => paths::descending(&name),
        (false, false) => name.invalid_as(profile.value, "can only be set when seccomp type is Localhost"),
        (false, true) => {}
    }
}

pub fn apparmor(profile: &Field) {
    if !profile_type(profile, "appArmorProfile") {
        return;
    }
    let name = profile.at("localhostProfile");
    if profile["type"] != "Localhost" {
        return name.invalid_if(!name.is_null(), "can only be set when AppArmor type is Localhost");
    }
    name.needed_or("must be set when AppArmor type is Localhost");
    name.invalid_if(name.str().trim() != name.str(), "must not be padded with whitespace");
    name.at_most_length(LONGEST_APPARMOR_NAME);
}

pub fn annotations(annotations: &Field, spec: &Value) {
    let with_prefix = |prefix: &'static str| annotations.each_entry().filter(move |(key, _)| key.starts_with(prefix));
    let of_pod = with_prefix(SECCOMP_POD).filter(|(key, _)| *key == SECCOMP_POD);
    for (key, annotation) in of_pod.chain(with_prefix(SECCOMP_PREFIX)) {
        let annotation = annotation.shown_as(key);
        match annotation.str().strip_prefix("localhost/") {
            Some(path) => paths::descending_text(&annotation, path),
            None => annotation.invalid_if(
                profile::field_for(profile::current_spelling(annotation.str())).is_none(),
                "must be a valid seccomp profile",
            ),
        }
    }
    let mut names: Option<HashSet<&str>> = None;
    for (key, annotation) in with_prefix(APPARMOR_PREFIX) {
        let (name, text) = (&key[APPARMOR_PREFIX.len()..], annotation.str());
        if !names
            .get_or_insert_with(|| pod::containers(spec).map(|container| container.name()).collect())
            .contains(name)
        {
            annotation.invalid_as(name, "container not found");
        }
        let known = matches!(text, "" | "runtime/default" | "unconfined") || text.starts_with("localhost/");
        annotation.invalid_if(!known, format_args!("invalid AppArmor profile name: {}", Quoted(text)));
    }
}

/// A profile's field and its annotation must agree (`validateSeccompAnnotationsAndFields` and
/// `validateAppArmorAnnotationsAndFieldsMatchOnCreate`).
pub fn agree_with_annotations(spec: &Field, annotations: &Value) {
    if annotations.is_empty() {
        return;
    }
    let seccomp = |holder: &Field, annotation: &str| {
        agree(&holder.down("securityContext.seccompProfile"), profile::current_spelling(annotation), "seccomp");
    };
    annotations[SECCOMP_POD].as_str().inspect(|annotation| seccomp(spec, annotation));
    spec.for_each_container(|container| {
        profile::container_annotation(annotations, SECCOMP_PREFIX, container)
            .inspect(|(_, text)| seccomp(container, text));
    });
    if spec["os"]["name"] == "windows" {
        return;
    }
    spec.for_each_container(|container| {
        if let Some((_, annotation)) = profile::container_annotation(annotations, APPARMOR_PREFIX, container) {
            let own = container.down("securityContext.appArmorProfile");
            let effective = if own.is_null() { own.holding(&spec["securityContext"]["appArmorProfile"]) } else { own };
            agree(&effective, annotation, "apparmor");
        }
    });
}

fn agree(field: &Field, annotation: &str, mechanism: &str) {
    let (name, aspect) = match field["type"].str() {
        _ if profile::annotation_for(field).is_some_and(|implied| implied == annotation) => return,
        "Localhost" if annotation.starts_with("localhost/") => ("localhostProfile", "profile"),
        "Localhost" | "RuntimeDefault" | "Unconfined" => ("type", "type"),
        _ => return,
    };
    field.at(name).forbidden(format_args!("{mechanism} {aspect} in annotation and field must match"));
}
