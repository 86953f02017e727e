//! The ConfigMaps and Secrets that a pod cannot start without (`makeEnvironmentVariables`,
//! pkg/kubelet/kubelet_pods.go, and `MakePayload` in pkg/volume/configmap and pkg/volume/secret).

use podfate_cluster::{Cluster, Lookup};
use podfate_data::{GroupKind, ObjectKey, Pointer, Value, pod};
use podfate_finding::{Finding, Id};

use super::Site;
use super::launch::{Launch, items, used_volumes};

pub(super) const CONFIG_MAP: GroupKind = GroupKind::new("", "ConfigMap");
pub(super) const SECRET: GroupKind = GroupKind::new("", "Secret");
/// kube-controller-manager publishes this ConfigMap in every namespace.
const ROOT_CA: &str = "kube-root-ca.crt";

/// Kinds whose controllers write a Secret, each with the field that names the Secret. Without it, the names are the same.
const SECRET_WRITERS: [(GroupKind, &str); 3] = [
    (GroupKind::new("cert-manager.io", "Certificate"), "/spec/secretName"),
    (GroupKind::new("external-secrets.io", "ExternalSecret"), "/spec/target/name"),
    (GroupKind::new("bitnami.com", "SealedSecret"), "/spec/template/metadata/name"),
];

/// The pod's use of a ConfigMap or Secret.
struct Reference<'a> {
    kind: GroupKind,
    /// The map that names it.
    source: &'a Value,
    /// The field there that holds the name.
    field: &'static str,
    /// The place of that map, which only a finding needs.
    path: &'a dyn Fn() -> Pointer,
}

pub(super) fn check(launch: &mut Launch) {
    let (site, namespace) = (launch.site, launch.pod.namespace());
    let pod = launch.pod;
    each_reference(launch.spec(), &mut |reference| {
        if reference.kind != CONFIG_MAP || !podfate_addons::istio::publishes(pod, reference.source["name"].str()) {
            reference.check(site, namespace, &mut launch.findings);
        }
    });
}

impl Reference<'_> {
    fn check(&self, site: Site, namespace: &str, findings: &mut Vec<Finding>) {
        let Some(name) = self.source[self.field].as_str() else { return };
        if self.source["optional"].is_true() || self.kind == CONFIG_MAP && name == ROOT_CA {
            return;
        }
        let (cluster, kind) = (site.cluster, &self.kind.kind);
        let made = site.shared.iter().find(|it| it["kind"] == kind.as_str() && it.name() == name).cloned();
        match made.map_or_else(|| cluster.get(&self.kind, namespace, name), Lookup::Present) {
            Lookup::Present(object) if object["type"] == "kubernetes.io/service-account-token" => {}
            Lookup::Present(object) => {
                // Only a volume reads `binaryData`.
                let is_binary = |key: &str| object["binaryData"].has(key);
                let has = |key: &str| object["data"].has(key) || is_binary(key) && !self.source.has("key");
                for (key, path) in self.keys().filter(|(key, _)| !has(key)) {
                    let message =
                        format!("the pod does not start: couldn't find key {key} in {kind} {namespace}/{name}");
                    let help = match is_binary(key) {
                        true => "A variable cannot come from binaryData. Move the key to data, or mount it as a file."
                            .into(),
                        false => format!("Add the key to the {kind} {name}, or mark the reference optional."),
                    };
                    findings.push(Finding::error(Id::ConfigMissing, message).at(path, "no such key").help(help));
                }
            }
            Lookup::Absent if !(self.kind == SECRET && is_written_later(cluster, namespace, name)) => {
                let message = format!("the pod does not start: {} \"{name}\" not found", kind.to_lowercase());
                let help = format!("Create the {kind} {name} in {namespace}, or mark the reference optional.");
                let path = (self.path)().key(self.field);
                let mut finding = Finding::error(Id::ConfigMissing, message).at(path, "does not exist").help(help);
                if let Some(role) = role_that_creates(cluster, &self.kind, namespace) {
                    finding = finding.waived_by(kind.clone(), format!("{kind} {namespace}/{name} will be made"));
                    finding.doubt();
                    finding.help = Some(format!(
                        "A hook or operator among the inputs may make it: {role} allows that. If so, pass --assume-pass {kind}."
                    ));
                }
                findings.push(finding);
            }
            _ => {
                let statement = [kind, " ", namespace, "/", name, " exists"].concat();
                findings.push(Finding::assumption(podfate_cluster::key(&self.kind, namespace, name), statement));
            }
        }
    }

    /// The keys that the object must have, each with the field that names it.
    fn keys(&self) -> impl Iterator<Item = (&str, Pointer)> {
        let listed = items(self.source, "items").map(|(index, item)| (item, (self.path)().key("items").index(index)));
        let keyed = listed.chain(self.source.has("key").then(|| (self.source, (self.path)())));
        keyed.filter_map(|(item, path)| Some((item["key"].as_str()?, path.key("key"))))
    }
}

fn is_written_later(cluster: &Cluster, namespace: &str, name: &str) -> bool {
    SECRET_WRITERS.iter().any(|(kind, field)| {
        let target =
            |writer: &Value| Pointer::new(*field).find(writer).map_or(writer.name() == name, |target| *target == name);
        cluster.list(kind, namespace).iter().any(target)
    })
}

/// A role among the inputs that lets its holder create objects of `kind` in `namespace`.
fn role_that_creates(cluster: &Cluster, kind: &GroupKind, namespace: &str) -> Option<ObjectKey> {
    let [local, global] = ["Role", "ClusterRole"].map(|kind| GroupKind::new("rbac.authorization.k8s.io", kind));
    let plural = if *kind == SECRET { "secrets" } else { "configmaps" };
    let lists = |items: &Value, wanted: &str| items.strs().any(|item| item == "*" || item == wanted);
    let creates = |rule: &Value| {
        lists(&rule["apiGroups"], "") && lists(&rule["resources"], plural) && lists(&rule["verbs"], "create")
    };
    let roles = cluster.list(&local, namespace).iter().chain(cluster.all(&global));
    roles
        .filter(|role| role["rules"].items().iter().any(creates))
        .map(ObjectKey::of)
        .find(|role| cluster.is_input(role))
}

fn each_reference(spec: &Value, visit: &mut dyn FnMut(Reference)) {
    let mut either = |holder: &Value, path: &dyn Fn() -> Pointer, keys: [&str; 2], secret_field| {
        if holder.is_null() {
            return;
        }
        for (kind, key, field) in [(CONFIG_MAP, keys[0], "name"), (SECRET, keys[1], secret_field)] {
            if let Some(source) = holder.get(key) {
                visit(Reference { kind, source, field, path: &|| path().key(key) });
            }
        }
    };
    for (index, volume) in used_volumes(spec).filter(|(_, volume)| !pod::is_token_source(&volume["projected"])) {
        let path = || Pointer::new("/spec/volumes").index(index);
        either(volume, &path, ["configMap", "secret"], "secretName");
        either(&volume["csi"], &|| path().key("csi"), ["", "nodePublishSecretRef"], "name");
        for (index, source) in items(&volume["projected"], "sources") {
            either(source, &|| path().key("projected").key("sources").index(index), ["configMap", "secret"], "name");
        }
    }
    for container in pod::containers(spec) {
        for (index, source) in items(container.fields, "envFrom") {
            either(source, &|| container.pointer().key("envFrom").index(index), ["configMapRef", "secretRef"], "name");
        }
        for (index, variable) in items(container.fields, "env") {
            let path = || container.pointer().key("env").index(index).key("valueFrom");
            either(&variable["valueFrom"], &path, ["configMapKeyRef", "secretKeyRef"], "name");
        }
    }
}
