//! The ConfigMaps and Secrets that a pod cannot start without.

use std::collections::BTreeSet;

use podfate_data::{GroupKind, Pointer, Value, pod};

use super::Launch;
use crate::cluster::Lookup;
use crate::{Cluster, Finding, Id};

const CONFIG_MAP: GroupKind = GroupKind::new("", "ConfigMap");
const SECRET: GroupKind = GroupKind::new("", "Secret");
/// A controller puts it in every namespace.
const ROOT_CA: &str = "kube-root-ca.crt";

/// Kinds whose controllers write a Secret, with the field that names it where that is not their own name.
const SECRET_WRITERS: [(GroupKind, &str); 3] = [
    (GroupKind::new("cert-manager.io", "Certificate"), "/spec/secretName"),
    (GroupKind::new("external-secrets.io", "ExternalSecret"), "/spec/target/name"),
    (GroupKind::new("bitnami.com", "SealedSecret"), "/spec/template/metadata/name"),
];

/// The pod's use of a ConfigMap or Secret.
struct Reference<'a> {
    kind: GroupKind,
    name: &'a str,
    /// The field that holds the name.
    path: Pointer,
    /// The keys that it must have, each with its field.
    keys: Vec<(&'a str, Pointer)>,
}

pub(super) fn check(launch: &mut Launch) {
    let (cluster, namespace) = (launch.cluster, launch.pod.namespace());
    for Reference { kind, name, path, keys } in references(launch.spec()) {
        let what = format!("{} {name}", kind.kind);
        match cluster.get(&kind, namespace, name) {
            _ if kind == CONFIG_MAP && name == ROOT_CA => {}
            Lookup::Present(object) => {
                let has = |key: &str| {
                    ["data", "binaryData", "stringData"].iter().any(|field| object[*field].get(key).is_some())
                };
                let is_filled_later = object["type"] == "kubernetes.io/service-account-token";
                for (key, path) in keys.into_iter().filter(|(key, _)| !has(key) && !is_filled_later) {
                    let message =
                        format!("the pod does not start: couldn't find key {key} in {} {namespace}/{name}", kind.kind);
                    let help = format!("Add the key to the {what}, or mark the reference optional.");
                    launch.findings.push(Finding::error(Id::ConfigMissing, message).at(path, "no such key").help(help));
                }
            }
            Lookup::Absent if !(kind == SECRET && is_written_later(cluster, namespace, name)) => {
                let message = format!("the pod does not start: {} \"{name}\" not found", kind.kind.to_lowercase());
                let help = format!("Create the {what} in {namespace}, or mark the reference optional.");
                launch.findings.push(Finding::error(Id::ConfigMissing, message).at(path, "does not exist").help(help));
            }
            _ => launch.findings.push(Finding::note(Id::Assumed, format!("{} {namespace}/{name} exists", kind.kind))),
        }
    }
}

fn is_written_later(cluster: &Cluster, namespace: &str, name: &str) -> bool {
    SECRET_WRITERS.iter().any(|(kind, field)| {
        let target =
            |writer: &Value| Pointer::new(*field).find(writer).map_or(writer.name() == name, |target| *target == name);
        cluster.list(kind, namespace).iter().any(target)
    })
}

/// The references that are not optional. The kubelet sets up only the volumes that some container mounts.
fn references(spec: &Value) -> Vec<Reference<'_>> {
    let mut found = Vec::new();
    let mounts = pod::containers(spec).flat_map(|container| container.fields["volumeMounts"].items());
    let mounted: BTreeSet<&str> = mounts.map(|mount| mount["name"].str()).collect();
    for (volume, path) in
        items(spec, &"/spec".into(), "volumes").filter(|(volume, _)| mounted.contains(volume["name"].str()))
    {
        found.extend(reference(CONFIG_MAP, volume, &path, "configMap", "name"));
        found.extend(reference(SECRET, volume, &path, "secret", "secretName"));
        for (source, path) in items(&volume["projected"], &path.key("projected"), "sources") {
            found.extend(either(source, &path, ["configMap", "secret"]));
        }
    }
    for container in pod::containers(spec) {
        for (source, path) in items(container.fields, &container.pointer(), "envFrom") {
            found.extend(either(source, &path, ["configMapRef", "secretRef"]));
        }
        for (variable, path) in items(container.fields, &container.pointer(), "env") {
            found.extend(either(&variable["valueFrom"], &path.key("valueFrom"), ["configMapKeyRef", "secretKeyRef"]));
        }
    }
    found
}

fn items<'a>(holder: &'a Value, path: &Pointer, list: &str) -> impl Iterator<Item = (&'a Value, Pointer)> + use<'a> {
    let path = path.clone().key(list);
    holder[list].items().iter().enumerate().map(move |(index, item)| (item, path.clone().index(index)))
}

fn either<'a>(holder: &'a Value, path: &Pointer, [config_map, secret]: [&str; 2]) -> Option<Reference<'a>> {
    reference(CONFIG_MAP, holder, path, config_map, "name").or_else(|| reference(SECRET, holder, path, secret, "name"))
}

fn reference<'a>(kind: GroupKind, holder: &'a Value, path: &Pointer, field: &str, name: &str) -> Option<Reference<'a>> {
    let source = holder.get(field).filter(|source| !source["optional"].is_true())?;
    let path = path.clone().key(field);
    let keyed = items(source, &path, "items").chain([(source, path.clone())]);
    let keys = keyed.filter_map(|(item, path)| Some((item["key"].as_str()?, path.key("key")))).collect();
    Some(Reference { kind, name: source[name].as_str()?, path: path.key(name), keys })
}
