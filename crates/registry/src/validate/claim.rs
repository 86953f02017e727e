//! PersistentVolumeClaims and their templates (`ValidatePersistentVolumeClaimSpec` and
//! `ValidatePersistentVolumeClaimUpdate`, pkg/apis/core/validation/validation.go).

use podfate_data::{Quantity, Value, map};

use super::selector;
use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::resource::CLASS_ANNOTATION;
use crate::{Problem, change, gates, walk};

const ACCESS_MODES: [&str; 4] = ["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"];
const ATTRIBUTES_CLASS: &str = "volumeAttributesClassName";

pub fn spec(spec: &Field) {
    let modes = spec.at("accessModes");
    modes.needed_or("at least 1 access mode is required");
    spec.with("selector", selector::selector);
    access_modes(&modes);
    let resources = spec.at("resources");
    let requests = resources.at("requests").unshown();
    let size = requests.key("storage");
    size.invalid_if(size.needed() && size.amount() <= Quantity::ZERO, "must be greater than zero");
    class_name(&spec.at("storageClassName"));
    spec.at("volumeMode").one_of(&["Block", "Filesystem"]);
    data_sources(spec);
    class_name(&spec.at(ATTRIBUTES_CLASS));
}

pub fn class_name(name: &Field) {
    if !name.is_empty() {
        name.is(Syntax::DnsSubdomain);
    }
}

pub fn access_modes(modes: &Field) {
    let [shared @ .., single_pod] = &ACCESS_MODES;
    let offered = if modes.enabled(gates::READ_WRITE_ONCE_POD) { &ACCESS_MODES[..] } else { shared };
    modes.tightened(Tightening::GatedValue, || modes.each().for_each(|mode| mode.unshown().among(offered)));
    let mixed = modes.strs().any(|mode| mode == *single_pod) && modes.strs().any(|mode| shared.contains(&mode));
    modes.forbidden_if(mixed, "may not use ReadWriteOncePod with other access modes");
}

fn data_sources(spec: &Field) {
    let (source, reference) = (spec.at("dataSource"), spec.at("dataSourceRef"));
    for given in [source, reference].iter().filter(|given| !given.is_null()) {
        data_source(given);
    }
    let foreign = !reference["namespace"].is_empty();
    let differs = ["apiGroup", "kind", "name"].iter().any(|name| source[*name] != reference[*name]);
    if source.is_null() || reference.is_null() || !foreign && !differs {
        return;
    }
    let detail = if foreign {
        "may not be specified when dataSourceRef.namespace is specified"
    } else {
        "must match dataSourceRef"
    };
    source.unshown().invalid_as(map! {}, detail);
}

fn data_source(source: &Field) {
    source.needs(&["name", "kind"]);
    let group = source.at("apiGroup");
    if group.is_empty() && source["kind"] != "PersistentVolumeClaim" {
        let detail = source.reworded(27, "", "must be 'PersistentVolumeClaim' when referencing the default apiGroup");
        source.at("kind").unshown().invalid(detail);
    }
    if !group.is_empty() && group.since(29) {
        group.tightened(Tightening::ClaimSourceGroup, || group.is(Syntax::DnsSubdomain));
    }
    if !source["namespace"].is_empty() {
        source.at("namespace").is(Syntax::DnsLabel);
    }
}

pub fn update(claim: &Field, old: &Value) {
    claim.classed(Problem::Immutable, || spec_update(claim, old));
}

fn spec_update(claim: &Field, old: &Value) {
    let (spec, old_spec) = (claim.at("spec"), &old["spec"]);
    let mut fixed = spec.value.clone();
    if !old_spec.has("volumeName") {
        fixed.remove("volumeName");
    }
    if class_is_settled(claim, old) {
        fixed.remove("storageClassName");
    }
    if claim["status"]["phase"] == "Bound" {
        walk::assign_below(fixed.entry("resources"), &old_spec["resources"], "requests", "storage");
        walk::assign(&mut fixed, ATTRIBUTES_CLASS, &old_spec[ATTRIBUTES_CLASS]);
    }
    let also = spec.reworded(29, "", " and volumeAttributesClassName");
    spec.forbidden_if(
        !change::is_same(old_spec, &fixed),
        format_args!("spec is immutable after creation except resources.requests{also} for bound claims"),
    );
    shrinking(&spec.down("resources.requests.storage"), old);
    spec.at("volumeMode").shown_alone("volumeMode").immutable(&old_spec["volumeMode"]);
    attributes_class(&spec.at(ATTRIBUTES_CLASS), old);
}

/// Whether the update may set `storageClassName`: it was unset, and it agrees with the beta annotation if there was
/// one.
fn class_is_settled(claim: &Field, old: &Value) -> bool {
    let (class, former) = (&claim["spec"]["storageClassName"], &old.annotations()[CLASS_ANNOTATION]);
    let annotations = claim.down("metadata.annotations");
    let annotation = annotations.key(CLASS_ANNOTATION);
    let first = !class.is_null() && !old["spec"].has("storageClassName");
    let moved = first && class == former && (annotation.is_null() || annotation.value == former);
    if !moved && annotation.str() != former.str() {
        annotation.shown_as(CLASS_ANNOTATION).invalid("field is immutable");
    }
    moved || first && claim.since(26) && (former.is_null() || class == former)
}

fn shrinking(size: &Field, old: &Value) {
    let amount = |value: &Value| Quantity::of(value).unwrap_or_default();
    if size.amount() >= amount(&old["spec"]["resources"]["requests"]["storage"]) {
        return;
    }
    if size.enabled(gates::RECOVER_VOLUME_EXPANSION_FAILURE) {
        let capacity = amount(&old["status"]["capacity"]["storage"]);
        size.forbidden_if(size.amount() <= capacity, "field can not be less than status.capacity");
    } else {
        size.forbidden("field can not be less than previous value");
    }
}

fn attributes_class(class: &Field, old: &Value) {
    let applied = old["status"].has("currentVolumeAttributesClassName");
    let former = &old["spec"][ATTRIBUTES_CLASS];
    if class.is_empty() && !former.is_null() && class.value != former && (applied || class.before(34)) {
        let value = if class.is_null() { "nil" } else { "an empty string" };
        let when = class.reworded(34, "", " when status.currentVolumeAttributesClassName is not nil");
        let from = class.reworded(34, " from non-nil value", "");
        class.forbidden(format_args!("update{from} to {value} is forbidden{when}"));
    }
}
