//! The repairs that follow from a finding alone.

use std::cmp::Reverse;

use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Pointer, Quantity, Value, map};
use podfate_finding::{Finding, Id, Remedy};

use super::draft::{Draft, split};
use super::resources::amount_at;
use super::{api_version, node, queue};
use crate::fate::Fate;

/// The user of distroless images, for a container that asked for root.
const NOT_ROOT: i64 = 65532;
const RESOURCE_QUOTA: GroupKind = GroupKind::new("", "ResourceQuota");

pub(super) fn apply(cluster: &Cluster, draft: &mut Draft, fate: &Fate, allow_unsafe: bool) {
    let mut findings: Vec<_> =
        fate.findings.iter().filter(|finding| finding.is_blocker() && finding.place.object.is_none()).collect();
    // Later items go first, so that the paths of the earlier ones still hold.
    let order = |finding: &Finding| {
        finding.place.path.tokens().map(|token| (token.len(), token.into_owned())).collect::<Vec<_>>()
    };
    findings.sort_by_cached_key(|finding| Reverse(order(finding)));
    findings.dedup_by(|a, b| {
        (a.id, &a.place.path, &a.remedy) == (b.id, &b.place.path, &b.remedy) && a.remedy == Some(Remedy::Remove)
    });
    let volumes = volume_names(draft);
    for finding in findings {
        if finding.introduced_by.is_some() {
            reach_injected(draft, finding, allow_unsafe);
            continue;
        }
        let repair = |draft: &mut Draft| {
            if !safe(cluster, draft, fate, finding) && allow_unsafe {
                risky(draft, finding);
            }
        };
        let Some((place, template)) = podfate_addons::implied_template(&draft.object, &finding.place.path) else {
            repair(draft);
            continue;
        };
        let mut trial = draft.clone();
        trial.set(&place, &template, "which is the operator's default");
        repair(&mut trial);
        if *trial.get(&place) != template {
            *draft = trial;
        } else {
            draft.additions = trial.additions;
        }
    }
    drop_mounts_of(draft, &volumes);
}

/// The changes that are tried without `--unsafe`. A limit among them is recorded, and then kept only with `--unsafe`.
/// Returns whether the finding is of that sort.
fn safe(cluster: &Cluster, draft: &mut Draft, fate: &Fate, finding: &Finding) -> bool {
    let (path, why) = (&finding.place.path, format!("as {} demands", finding.actor));
    let named = |kind: &str, metadata: Value| map! { "apiVersion" => "v1", "kind" => kind, "metadata" => metadata };
    match (finding.id, &finding.remedy) {
        (Id::ApiRemoved, _) => api_version::upgrade(cluster, draft),
        (Id::NamespaceMissing, _) => {
            draft.additions.push(named("Namespace", map! { "name" => &fate.subject.namespace }))
        }
        (Id::ServiceAccountMissing, _) => {
            let spec = draft.spec_of(path).map(|spec| draft.get(&spec).clone()).unwrap_or_default();
            let name =
                spec["serviceAccountName"].as_str().filter(|name| !name.is_empty()).or(spec["serviceAccount"].as_str());
            let account = name
                .map(|name| named("ServiceAccount", map! { "name" => name, "namespace" => &fate.subject.namespace }));
            draft.additions.extend(account);
        }
        (Id::QuotaMustSpecify, _) => {
            if let Some((container, side, resource)) = amount_at(path) {
                let quotas = cluster.list(&RESOURCE_QUOTA, &fate.subject.namespace);
                if side == "limits" && resource == "cpu" {
                    draft.share_cpu(&container, quotas, &why);
                }
                draft.guess(&container, &side, &resource, &why);
            }
        }
        (_, Some(Remedy::State { side, resource })) => {
            let containers = draft.spec_of(path).map(|spec| draft.containers(&spec)).unwrap_or_default();
            let only = containers.iter().find(|container| path.is_within(container)).cloned();
            only.map_or(containers, |only| vec![only])
                .iter()
                .for_each(|container| draft.guess(container, side, resource, &why));
        }
        (Id::LimitRange, Some(Remedy::Set(amount))) if draft.get(path).is_null() && amount_at(path).is_some() => {
            draft.set_amount(path, amount, &why);
        }
        (Id::Kyverno, Some(Remedy::Set(value))) if draft.get(path).is_null() && is_tag(path) => {
            draft.set(path, value, &why)
        }
        (Id::InvalidObject, _) => return limit_requests(draft, fate, path),
        (Id::QueueNeverAdmits, _) => return queue::cure(draft, finding),
        _ => return node::cure(draft, finding),
    }
    true
}

/// Whether `path` is a label, or an annotation that does not choose a container's security profile.
fn is_tag(path: &Pointer) -> bool {
    split(path).is_some_and(|(holder, key)| {
        ["/metadata/labels", "/metadata/annotations"].iter().any(|tags| holder.as_str().ends_with(tags))
            && !key.contains(".security.")
    })
}

/// kube-apiserver refuses a request above a LimitRange's default limit, and one for an extended resource or huge pages
/// without an equal limit. This adds the limit.
fn limit_requests(draft: &mut Draft, fate: &Fate, path: &Pointer) -> bool {
    let mut containers = draft.spec_of(path).map(|spec| draft.containers(&spec)).unwrap_or_default().into_iter();
    let Some(container) = containers.find(|container| path.is_within(&container.clone().key("resources"))) else {
        return false;
    };
    let fields = draft.get(&container).clone();
    let pods = fate.requests.iter().flat_map(|trace| podfate_data::pod::containers(&trace.object["spec"]));
    let defaulted =
        pods.filter(|own| fields["name"] == own.name()).map(|own| &own.fields["resources"]["limits"]).last();
    let before = draft.changes.len();
    for (resource, request) in fields["resources"]["requests"].entries() {
        let limit = defaulted.and_then(|limits| Quantity::of(&limits[resource.as_str()]));
        let is_exact = podfate_registry::is_extended_resource(resource) || resource.starts_with("hugepages-");
        if fields["resources"]["limits"].has(resource) {
            continue;
        }
        if is_exact {
            draft.set(&container.clone().key("resources").key("limits").key(resource), request, "to match its request");
        } else if limit.is_some() && limit < Quantity::of(request) {
            draft.limit_to_request(&container, resource, "since the default limit is below its request");
        }
    }
    draft.changes.len() > before
}

/// Changes that could stop or starve a container. None deletes data.
fn risky(draft: &mut Draft, finding: &Finding) {
    let (path, why) = (&finding.place.path, format!("because {}", finding.message));
    let Some((holder, field)) = split(path) else { return };
    // A finding about a field that the manifest lacks points at the list or spec around it, which must stay.
    let is_whole = matches!(field.as_str(), "spec" | "template" | "containers" | "initContainers" | "volumes" | "name");
    match (finding.id, &finding.remedy) {
        _ if is_whole => {}
        (Id::PodSecurity | Id::Kyverno, _) if path.as_str().contains("seccomp") && confine(draft, &why) => {}
        // Before 1.25, Pod Security demands fields that validation forbids where `os.name` is `windows`.
        (Id::InvalidObject, _) if !draft.changes.is_empty() && path.as_str().contains("/securityContext/") => {
            let os = draft.spec_of(path).map(|spec| spec.key("os")).filter(|os| draft.get(os)["name"] == "windows");
            os.into_iter().for_each(|os| draft.remove(&os, &why));
        }
        (Id::PodSecurity | Id::Kyverno | Id::RunAsNonRoot | Id::Psp, _)
            if field == "runAsUser" && draft.get(path).as_int() == Some(0) =>
        {
            draft.set(path, NOT_ROOT, &why);
        }
        (_, Some(Remedy::Rename(name))) if draft.get(&holder.clone().key(name)).is_null() => {
            draft.rename(path, name, &why)
        }
        // An unknown field may be the only copy of something, such as SOPS's key or a password that lost its indent.
        (Id::UnknownField, _) if holds_data(draft.get(path)) => {}
        (Id::LimitRange, Some(Remedy::Set(amount))) => draft.set_amount(path, amount, &why),
        (_, Some(Remedy::Set(value))) => set_inheritable(draft, path, value, &why),
        (_, Some(Remedy::Append(item))) => draft.append(path, item.clone(), &why),
        // Without its volume, a container would write to its own file system, and lose that at each restart.
        _ if volume_around(path).is_some_and(|volume| !draft.get(&volume).has("hostPath"))
            && finding.id != Id::UnknownField => {}
        (_, Some(Remedy::Remove)) | (Id::RuntimeClassMissing | Id::PriorityClassMissing | Id::UnknownField, _) => {
            draft.remove(path, &why)
        }
        (Id::Psp, _) if field != "serviceAccountName" => {
            draft.remove(volume_around(path).as_ref().unwrap_or(path), &why)
        }
        (Id::PodUpdateForbidden | Id::AppArmorDisabled, _) if field.to_lowercase().contains("apparmor") => {
            draft.remove(path, &why)
        }
        (Id::SysctlForbidden, _) => {
            draft.remove(if matches!(&*field, "name" | "value") { &holder } else { path }, &why)
        }
        _ => {}
    }
    if field == "privileged" && draft.get(path).is_null() {
        unshare_mounts(draft, &holder);
    }
}

fn holds_data(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Map(_) | Value::List(_) => !value.is_empty(),
        _ => true,
    }
}

/// Removes every `Unconfined` seccomp setting, since kube-apiserver may copy one between annotation and field, and then
/// blame the copy. Returns whether there was any.
fn confine(draft: &mut Draft, why: &str) -> bool {
    let mut unconfined = Vec::new();
    for spec in draft.specs() {
        let holders = draft.containers(&spec).into_iter().chain([spec.clone()]);
        let fields = holders.map(|holder| holder.key("securityContext").key("seccompProfile"));
        unconfined.extend(fields.filter(|field| draft.get(field)["type"] == "Unconfined"));
        let annotations =
            split(&spec).map(|(template, _)| template).unwrap_or_default().key("metadata").key("annotations");
        let asking = draft
            .get(&annotations)
            .entries()
            .iter()
            .filter(|(key, value)| key.contains("seccomp.") && *value == "unconfined");
        unconfined.extend(asking.map(|(key, _)| annotations.clone().key(key)));
    }
    unconfined.iter().for_each(|path| draft.remove(path, why));
    !unconfined.is_empty()
}

fn volume_around(path: &Pointer) -> Option<Pointer> {
    let mut ancestors = std::iter::successors(Some(path.clone()), |path| split(path).map(|(holder, _)| holder));
    ancestors.find(|path| split(path).is_some_and(|(holder, _)| holder.as_str().ends_with("/volumes")))
}

/// Sets a field in the pod's `securityContext` if containers inherit it from there, which also covers injected ones.
fn set_inheritable(draft: &mut Draft, path: &Pointer, value: &Value, why: &str) {
    let field = split(path).map(|(_, field)| field).unwrap_or_default();
    let is_inherited = matches!(field.as_str(), "runAsNonRoot" | "seccompProfile") && draft.get(path).is_null();
    let shared = draft.spec_of(path).filter(|_| is_inherited).map(|spec| spec.key("securityContext").key(&field));
    draft.set(shared.as_ref().unwrap_or(path), value, why);
}

/// A manifest can affect a container that a webhook injects only through the pod's `securityContext`.
fn reach_injected(draft: &mut Draft, finding: &Finding, allow_unsafe: bool) {
    let field = match &finding.remedy {
        Some(Remedy::Set(value)) if allow_unsafe && finding.id == Id::PodSecurity => match value {
            Value::Bool(true) => ("runAsNonRoot", value),
            Value::Map(_) => ("seccompProfile", value),
            _ => return,
        },
        _ => return,
    };
    if let Some(spec) = draft.spec_of(&finding.place.path) {
        draft.set(&spec.key("securityContext").key(field.0), field.1, &format!("because {}", finding.message));
    }
}

/// Only a privileged container may propagate mounts to the node.
fn unshare_mounts(draft: &mut Draft, context: &Pointer) {
    let Some((container, _)) = split(context) else { return };
    let mounts = container.key("volumeMounts");
    for index in 0..draft.get(&mounts).items().len() {
        let propagation = mounts.clone().index(index).key("mountPropagation");
        if *draft.get(&propagation) == "Bidirectional" {
            draft.remove(&propagation, "which needs privilege");
        }
    }
}

fn volume_names(draft: &Draft) -> Vec<(Pointer, Value)> {
    let names = |spec: Pointer| {
        draft.get(&spec)["volumes"].items().iter().map(move |volume| (spec.clone(), volume["name"].clone()))
    };
    draft.specs().into_iter().flat_map(names).collect()
}

/// Removes the mounts of those of `volumes` that are gone.
fn drop_mounts_of(draft: &mut Draft, volumes: &[(Pointer, Value)]) {
    let kept = volume_names(draft);
    for (spec, name) in volumes.iter().filter(|volume| !kept.contains(volume)) {
        for list in draft
            .containers(spec)
            .into_iter()
            .flat_map(|container| ["volumeMounts", "volumeDevices"].map(|list| container.clone().key(list)))
        {
            while let Some(index) = draft.get(&list).items().iter().position(|mount| mount["name"] == *name) {
                draft.remove(&list.clone().index(index), &format!("whose volume {} is gone", name.str()));
            }
        }
    }
}
