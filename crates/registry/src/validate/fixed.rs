//! What may not change in the kinds that are not validated in full.

use podfate_data::{Gvk, Value};

use crate::field::Field;
use crate::{Problem, change, walk};

const ONCE_SET: &str = "may not change once set";

pub fn fields(gvk: &Gvk, root: &Field, old: &Value) {
    let (spec, old_spec) = (root.at("spec"), &old["spec"]);
    root.classed(Problem::Immutable, || match (gvk.group.as_str(), gvk.kind.as_str()) {
        ("", "ConfigMap") => sealed(root, old),
        ("", "PersistentVolume") => volume(&spec, old_spec),
        ("", "ResourceQuota") => scopes(&spec.at("scopes"), &old_spec["scopes"]),
        ("", "Secret") => {
            root.at("type").immutable(&old["type"]);
            sealed(root, old);
        }
        ("", "Service") => service(&spec, old_spec),
        ("discovery.k8s.io", "EndpointSlice") => root.at("addressType").immutable(&old["addressType"]),
        ("networking.k8s.io", "IngressClass") => spec.at("controller").immutable(&old_spec["controller"]),
        ("node.k8s.io", "RuntimeClass") => root.at("handler").immutable(&old["handler"]),
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") if has_changed(root, old, "roleRef") => {
            root.at("roleRef").invalid_structure("cannot change roleRef");
        }
        ("scheduling.k8s.io", "PriorityClass") => {
            let value = root.at("value").shown_as(root.reworded(25, "Value", "value"));
            value.forbidden_if(value.int() != old["value"].int(), "may not be changed in an update.");
            root.at("preemptionPolicy").immutable(&old["preemptionPolicy"]);
        }
        ("storage.k8s.io", "CSIDriver") => driver(&spec, old_spec),
        ("storage.k8s.io", "StorageClass") => {
            for name in ["parameters", "provisioner", "reclaimPolicy"] {
                let detail = format_args!("updates to {name} are forbidden.");
                root.at(name).forbidden_if(has_changed(root, old, name), detail);
            }
            root.at("volumeBindingMode").immutable(&old["volumeBindingMode"]);
        }
        _ => {}
    });
    let is_exposed = matches!(spec["type"].str(), "NodePort" | "LoadBalancer");
    if gvk.is("", "Service")
        && is_exposed
        && old_spec["clusterIP"] == "None"
        && ["", "None"].contains(&spec["clusterIP"].str())
    {
        let detail = format_args!("may not be set to 'None' for {} services", spec["type"].str());
        spec.at("clusterIP").shown_as("clusterIPs[0]").invalid_as("None", detail);
    }
}

fn has_changed(holder: &Value, old: &Value, name: &str) -> bool {
    !(holder[name].is_empty() && old[name].is_empty() || change::is_same(&old[name], &holder[name]))
}

fn sealed(root: &Field, old: &Value) {
    if old["immutable"].is_true() {
        for name in ["immutable", "data", "binaryData"] {
            root.at(name).forbidden_if(has_changed(root, old, name), "field is immutable when `immutable` is set");
        }
    }
}

/// An address or a port that an update leaves out is kept. An ExternalName has neither.
fn service(spec: &Field, old: &Value) {
    let is_either = |kind| [&spec["type"], &old["type"]].map(|own| *own == kind);
    if is_either("ExternalName") == [false; 2] {
        let (address, former) = (spec.at("clusterIP").shown_as("clusterIPs[0]"), &old["clusterIP"]);
        // A manifest does not show the address that was allocated, but that is never `None`.
        let is_other = if former.is_empty() { address.str() == "None" } else { address.value != former };
        if !address.is_empty() && is_other {
            address.holding(&vec![spec["clusterIP"].clone()].into()).invalid_structure(ONCE_SET);
        }
    }
    if is_either("LoadBalancer") == [true; 2] {
        if has_changed(spec, old, "loadBalancerClass") {
            spec.at("loadBalancerClass").invalid_optional(ONCE_SET);
        }
        let (port, former) = (spec.at("healthCheckNodePort"), old["healthCheckNodePort"].int());
        let is_needed = spec["externalTrafficPolicy"] == "Local";
        port.forbidden_if(is_needed && former != 0 && ![0, former].contains(&port.int()), "field is immutable");
    }
}

fn scopes(scopes: &Field, old: &Value) {
    let is_within = |some: &Value, all: &Value| some.items().iter().all(|scope| all.items().contains(scope));
    if !is_within(scopes, old) || !is_within(old, scopes) {
        scopes.invalid_structure("field is immutable");
    }
}

fn driver(spec: &Field, old: &Value) {
    spec.at("attachRequired").shown_as("attachedRequired").immutable(&old["attachRequired"]);
    let freed_later = ["podInfoOnMount", "fsGroupPolicy"].into_iter().filter(|_| spec.before(30));
    freed_later.chain(["volumeLifecycleModes"]).for_each(|name| spec.at(name).immutable(&old[name]));
}

fn volume(spec: &Field, old: &Value) {
    const NO_SOURCE: [&str; 9] = [
        "accessModes",
        "capacity",
        "claimRef",
        "mountOptions",
        "nodeAffinity",
        "persistentVolumeReclaimPolicy",
        "storageClassName",
        "volumeAttributesClassName",
        "volumeMode",
    ];
    let mut fixed = spec.value.clone();
    NO_SOURCE.into_iter().for_each(|name| walk::assign(&mut fixed, name, &old[name]));
    if fixed.has("csi") && !old["csi"].has("controllerExpandSecretRef") {
        fixed.entry("csi").remove("controllerExpandSecretRef");
    }
    let detail = "spec.persistentvolumesource is immutable after creation";
    spec.shown_as("spec.persistentvolumesource").forbidden_if(!change::is_same(old, &fixed), detail);
    spec.at("volumeMode").shown_alone("volumeMode").immutable(&old["volumeMode"]);

    let affinity = spec.at("nodeAffinity").shown_alone("nodeAffinity");
    let leaves_beta =
        |edit: &podfate_data::Edit| spec.since(27) && stable_label(edit.old.str()) == Some(edit.new.str());
    if old.has("nodeAffinity") && !change::changes(&old["nodeAffinity"], &affinity).iter().all(leaves_beta) {
        let exception = spec.reworded(27, "", ", except for updating from beta label to GA");
        affinity.invalid_structure(format_args!("field is immutable{exception}"));
    }
}

fn stable_label(beta: &str) -> Option<&'static str> {
    Some(match beta {
        "failure-domain.beta.kubernetes.io/zone" => "topology.kubernetes.io/zone",
        "failure-domain.beta.kubernetes.io/region" => "topology.kubernetes.io/region",
        "beta.kubernetes.io/instance-type" => "node.kubernetes.io/instance-type",
        "beta.kubernetes.io/arch" => "kubernetes.io/arch",
        "beta.kubernetes.io/os" => "kubernetes.io/os",
        _ => return None,
    })
}
