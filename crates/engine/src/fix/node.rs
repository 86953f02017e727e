//! Cures for what the kubelet refuses, where the manifest shows what its author meant.

use podfate_data::Pointer;
use podfate_finding::{Finding, Id, Remedy};

use super::draft::{Draft, split};
use super::resources::amount_at;

/// Returns whether the finding has such a cure.
pub(super) fn cure(draft: &mut Draft, finding: &Finding) -> bool {
    let (path, before) = (&finding.place.path, draft.changes.len());
    match (finding.id, &finding.remedy) {
        (Id::LimitTooLow, _) => mebibytes(draft, path),
        (Id::MountFails | Id::SysctlForbidden, Some(Remedy::Set(meant))) => {
            draft.set(path, meant, "since the node takes only that spelling");
        }
        (Id::SandboxFails, Some(Remedy::Set(meant))) => draft.set(path, meant, "since M means millions"),
        (Id::ProgramFails, Some(Remedy::Set(mode))) => {
            draft.set(path, mode, "since the container runs one of its files")
        }
        (Id::SandboxFails, _) => group_to_containers(draft, path),
        _ => {}
    }
    draft.changes.len() > before
}

/// `512m` becomes `512Mi`, in the limit and in its request.
fn mebibytes(draft: &mut Draft, limit: &Pointer) {
    let Some((holder, _, resource)) = amount_at(limit) else { return };
    for side in ["limits", "requests"] {
        let path = holder.clone().key("resources").key(side).key(&resource);
        let Some(number) = draft.get(&path).str().strip_suffix('m') else { return };
        draft.set(&path, format!("{number}Mi"), "since m means thousandths of a byte");
    }
}

/// A container may have a group without a user, and the pod may not.
fn group_to_containers(draft: &mut Draft, path: &Pointer) {
    let Some(spec) = draft.spec_of(path) else { return };
    let is_alone = |(context, field): (Pointer, String)| {
        field == "runAsGroup" && context == spec.clone().key("securityContext") && !draft.get(&context).has("runAsUser")
    };
    let (group, why) = (draft.get(path).clone(), "since only a container may have a group without a user");
    if group.is_null() || !split(path).is_some_and(is_alone) {
        return;
    }
    for container in draft.containers(&spec) {
        let own = container.key("securityContext").key("runAsGroup");
        if draft.get(&own).is_null() {
            draft.set(&own, &group, why);
        }
    }
    draft.remove(path, why);
}
