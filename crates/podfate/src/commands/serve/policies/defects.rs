//! Objects that a cluster would store, but that would leave a policy unenforced here.

use podfate_addons::kyverno::reads;
use podfate_cluster::{CRD, Defect, NAMESPACE};
use podfate_data::{GroupKind, Gvk, Pointer, ServerVersion, Value};
use podfate_schema::Availability;

use super::lookups::{reads_inventory, replicated_kinds};
use super::policy::{MODE, Policy, Role};
use crate::live::kinds_looked_up;

/// Checks kind, name, top-level fields and the mode annotation, which nothing else does for a kind without a schema.
pub(super) fn malformed(object: &Value, release: &ServerVersion) -> Option<Defect> {
    let (role, gvk) = (Role::of(object), Gvk::of(object));
    let defect = |path: Pointer, why: String| Some(Defect::new(object, path, why));
    if let Availability::NoSuchKind { suggestion } = podfate_schema::availability(&gvk, release) {
        let advice = suggestion.map(|meant| format!("; did you mean {} in {}?", meant.kind, meant.api_version()));
        return defect("/apiVersion".into(), format!("Kubernetes has no such kind{}", advice.unwrap_or_default()));
    }
    let is_known = |field: &str| ["apiVersion", "kind", "metadata", "spec", "status"].contains(&field);
    if let Some((field, _)) = object.entries().iter().find(|(field, _)| role != Role::Data && !is_known(field)) {
        return defect(Pointer::default().key(field), format!("it has no field {field}"));
    }
    let mode = || Pointer::new("/metadata/annotations").key(MODE);
    match (role, object.annotations().get(MODE)) {
        _ if object.name().is_empty() => defect("/kind".into(), "it has no name".into()),
        (Role::Replication, _) if gvk.kind == "Config" && object.name() != "config" => {
            defect("/metadata/name".into(), "Gatekeeper reads only the Config that is named config".into())
        }
        (Role::Data | Role::Replication | Role::Expansion | Role::Exception, Some(_)) => {
            defect(mode(), "this kind has no mode".into())
        }
        (_, Some(value)) if !matches!(value.str(), "warn" | "enforce") => {
            defect(mode(), "the mode is either warn or enforce".into())
        }
        _ => None,
    }
}

/// An object that no policy reads: what a misspelt group or kind, or another command's output, leaves in a file.
pub(super) fn stray(objects: &[Value], watched: &[String]) -> Option<Defect> {
    let mut read: Vec<_> = kinds_looked_up(objects).iter().map(Gvk::group_kind).collect();
    read.extend(watched.iter().map(|kind| GroupKind::from(kind.as_str())).chain([NAMESPACE, CRD]));
    let of = |role| objects.iter().filter(move |object| Role::of(object) == role);
    let authorizes = of(Role::AdmissionPolicy).any(|policy| policy["spec"].mentions("authorizer"))
        || of(Role::Kyverno).any(reads::names_roles);
    // With no SyncSet or Config, `data.inventory` holds every object of the files.
    let has_list = !replicated_kinds(objects).is_empty();
    let readers: Vec<_> = of(Role::Template).filter(|template| !has_list && reads_inventory(template)).collect();
    let is_read = |kind: GroupKind| {
        read.contains(&kind)
            || authorizes && kind.group == "rbac.authorization.k8s.io"
            || kind.group != "admissionregistration.k8s.io"
                && readers.iter().any(|template| {
                    podfate_schema::built_in(&kind).is_some() || template["spec"]["targets"].mentions(&kind.kind)
                })
    };
    let is_read_by_kyverno = reads::config_maps(objects);
    let configures_kyverno = |object: &Value| object["kind"] == "ConfigMap" && is_read_by_kyverno(object);
    let stray = of(Role::Data).find(|object| !is_read(Gvk::of(object).group_kind()) && !configures_kyverno(object))?;
    let kind = Gvk::of(stray).group_kind();
    Some(Defect::new(stray, "/kind", format!("it is no policy that is in force here, and none looks up a {kind}")))
}

/// A policy without its binding, or a template without its constraint, or the reverse, as in a truncated file.
pub(super) fn unpaired(objects: &[Value], policies: &[Policy]) -> Option<Defect> {
    objects.iter().find_map(|object| {
        let is_used = || policies.iter().any(|policy| policy.definition == *object);
        let is_defined = || policies.iter().any(|policy| policy.object == *object && !policy.definition.is_null());
        let (path, why) = match Role::of(object) {
            Role::AdmissionPolicy if !is_used() => ("/metadata/name", "no binding names it"),
            Role::Template if !is_used() => ("/metadata/name", "there is no constraint of its kind"),
            Role::Binding if !is_defined() => ("/spec/policyName", "there is no such policy"),
            Role::Constraint if !is_defined() => ("/kind", "no ConstraintTemplate defines its kind"),
            _ => return None,
        };
        Some(Defect::new(object, path, why))
    })
}
