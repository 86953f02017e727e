//! The metadata of every object (`ValidateObjectMeta` and `ValidateObjectMetaUpdate`,
//! k8s.io/apimachinery/pkg/api/validation/objectmeta.go).

use podfate_data::Value;
use podfate_data::go::Quoted;

use crate::Problem;
use crate::field::Field;
use crate::names::Syntax;

const MOST_ANNOTATION_BYTES: usize = 256 * 1024;

/// The rules for every kind. `old` is the whole stored object.
pub fn object(metadata: &Field, old: Option<&Value>, syntax: Syntax, namespaced: bool) {
    metadata.with("generateName", |prefix| name_prefix(prefix, syntax));
    let name = metadata.at("name");
    if name.is_empty() {
        name.required("name or generateName is required");
    } else {
        name.is(syntax);
    }
    if namespaced {
        metadata.at("namespace").needs_to_be(Syntax::DnsLabel);
    }
    metadata.at("generation").not_negative();
    labels(&metadata.at("labels"));
    annotations(&metadata.at("annotations"));
    owners(&metadata.at("ownerReferences"));
    finalizers(&metadata.at("finalizers"));
    if let Some(old) = old {
        update(metadata, &old["metadata"]);
    }
}

/// `generateName` may end in a dash, since a random suffix follows.
pub fn name_prefix(prefix: &Field, syntax: Syntax) {
    let text = prefix.str();
    let completed = match text.strip_suffix('-') {
        _ if syntax == Syntax::PathSegment => format!("{text}a"),
        Some(stem) if !stem.is_empty() => format!("{}a", &stem[..stem.floor_char_boundary(stem.len() - 1)]),
        _ => text.to_owned(),
    };
    syntax.faults(&completed, prefix.release()).iter().for_each(|fault| prefix.invalid(fault));
}

pub fn labels(labels: &Field) {
    for (key, label) in labels.each_entry() {
        let label = label.unshown();
        label.text_is(key, Syntax::QualifiedName);
        label.is(Syntax::LabelValue);
    }
}

pub fn annotations(annotations: &Field) {
    let mut bytes = 0;
    for (key, annotation) in annotations.each_entry() {
        bytes += key.len() + annotation.str().len();
        annotation_key(&annotation.unshown(), key);
    }
    if bytes > MOST_ANNOTATION_BYTES {
        annotations.too_long(MOST_ANNOTATION_BYTES);
    }
}

/// An annotation's key is validated in lower case, so unlike a label's it may have capitals in its domain.
pub fn annotation_key(holder: &Field, key: &str) {
    if !Syntax::QualifiedName.accepts(key) {
        let faults = Syntax::QualifiedName.faults(&key.to_lowercase(), holder.release());
        faults.iter().for_each(|fault| holder.invalid_as(key, fault));
    }
}

fn owners(owners: &Field) {
    let mut controller: Option<&Value> = None;
    for owner in owners.each() {
        let owner = if owners.since(35) { owner } else { owner.unshown() };
        let api_version = owner["apiVersion"].str();
        if api_version.is_empty() || api_version.ends_with('/') || api_version.matches('/').count() > 1 {
            owner.at("apiVersion").invalid("version must not be empty");
        }
        for key in ["kind", "name", "uid"].into_iter().filter(|key| owner[*key].is_empty()) {
            owner.at(key).invalid(format_args!("{}must not be empty", owner.reworded(34, &*format!("{key} "), "")));
        }
        if api_version == "v1" && owner["kind"] == "Event" {
            owner.invalid("/v1, Kind=Event is disallowed from being an owner");
        }
        if !owner["controller"].is_true() {
            continue;
        }
        if let Some(first) = controller {
            let [first, second] = [first, owner.value].map(|one| {
                owners.reworded(27, one["name"].str().into(), format!("{}/{}", one["kind"].str(), one["name"].str()))
            });
            owners.invalid(format_args!(
                "Only one reference can have Controller set to true. Found \"true\" in references for {first} and {second}"
            ));
        }
        controller = controller.or(Some(owner.value));
    }
}

fn finalizers(finalizers: &Field) {
    for finalizer in finalizers.each() {
        finalizer.unshown().is(Syntax::QualifiedName);
    }
    if ["orphan", "foregroundDeletion"].iter().all(|wanted| finalizers.strs().any(|name| name == *wanted)) {
        finalizers.invalid("finalizer orphan and foregroundDeletion cannot be both set");
    }
}

/// Core and workload kinds also require a domain in every finalizer but the standard ones (`validateKubeFinalizerName`,
/// pkg/apis/core/validation/validation.go).
pub fn finalizer_domains(metadata: &Field) {
    metadata.for_each("finalizers", finalizer_domain);
}

pub fn finalizer_domain(finalizer: &Field) {
    let name = finalizer.str();
    if !name.contains('/') && !matches!(name, "kubernetes" | "orphan" | "foregroundDeletion") {
        finalizer.invalid("name is neither a standard finalizer name nor is it fully qualified");
    }
}

/// What an update may not do to any object.
fn update(metadata: &Field, old: &Value) {
    if old.has("deletionTimestamp") {
        let former: std::collections::HashSet<&str> = old["finalizers"].strs().collect();
        let added: std::collections::BTreeSet<&str> =
            metadata["finalizers"].strs().filter(|name| !former.contains(name)).collect();
        if !added.is_empty() {
            let list = added.into_iter().map(|name| Quoted(name).to_string()).collect::<Vec<_>>().join(", ");
            metadata.classed(Problem::Immutable, || {
                metadata.at("finalizers").forbidden(format_args!(
                    "no new finalizers can be added if the object is being deleted, found new finalizers []string{{{list}}}"
                ));
            });
        }
    }
    for key in ["name", "namespace", "deletionTimestamp", "deletionGracePeriodSeconds"] {
        metadata.at(key).immutable(&old[key]);
    }
    if old.has("uid") {
        metadata.at("uid").immutable(&old["uid"]);
    }
}
