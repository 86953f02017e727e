//! A pod's PersistentVolumeClaims, as they will stand when the scheduler looks at it
//! (`podHasPVCs`, k8s.io/kubernetes/pkg/scheduler/framework/plugins/volumebinding).

use podfate_cluster::{Cluster, Lookup, key};
use podfate_data::go::Quoted;
use podfate_data::{ObjectKey, Pointer, Text, Value, map};
use podfate_finding::{Finding, Id};

use crate::attempt::Attempt;
use crate::obstacle::Halt;
use crate::storage::{CLAIM, Claim, claim_name};

/// The claims that exist or are about to. A missing one fails the pod in PreFilter.
pub(super) fn resolve(attempt: &mut Attempt) -> Vec<Claim> {
    let (cluster, pod) = (attempt.cluster, attempt.pod);
    let (mut claims, mut defects) = (Vec::<Claim>::new(), Vec::new());
    for (index, volume) in attempt.spec()["volumes"].items().iter().enumerate() {
        let Some(name) = claim_name(pod, volume).filter(|name| claims.iter().all(|claim| claim.name != *name)) else {
            continue;
        };
        let path = Pointer::new("/spec/volumes").index(index);
        let made = attempt.claims.iter().find(|claim| claim.name() == name);
        let is_private = made.is_some() || volume.has("ephemeral");
        let made =
            made.or_else(|| attempt.shared.iter().find(|it| it["kind"] == CLAIM.kind.as_str() && it.name() == name));
        let (object, is_new) = match (cluster.get(&CLAIM, pod.namespace(), &name), made) {
            _ if volume.has("ephemeral") => (from_template(pod, &name, volume), true),
            (Lookup::Present(claim), _) => (claim.clone(), is_unapplied(cluster, &claim)),
            (_, Some(made)) => (made.clone(), true),
            (Lookup::Unknown, None) => {
                let statement = format!("the claim {name} exists, and every node can mount it");
                attempt.notes.push(Finding::assumption(key(&CLAIM, pod.namespace(), &name), statement));
                continue;
            }
            // No scheduler sees a pod that names its node, and the kubelet sets up only the volumes that are used.
            (Lookup::Absent, None) if !pod["spec"]["nodeName"].is_empty() && !is_used(pod, volume) => continue,
            (Lookup::Absent, None) => {
                let finding = Finding::error(
                    Id::Unschedulable,
                    format!("the claim {name} does not exist in {}", pod.namespace()),
                )
                .at(path.key("persistentVolumeClaim").key("claimName"), "no such claim")
                .help("Create it, or correct the name.");
                attempt.halts.push(Halt::new(format!("persistentvolumeclaim {} not found", Quoted(&name)), finding));
                continue;
            }
        };
        let claim = Claim { name, object, path, is_new, is_private };
        // From 1.27, VolumeRestrictions reports any missing claim before VolumeBinding reports a defective one.
        let halts = if attempt.release().since(27) { &mut defects } else { &mut attempt.halts };
        halts.extend(defect(&claim));
        claims.push(claim);
    }
    attempt.halts.append(&mut defects);
    claims
}

fn is_used(pod: &Value, volume: &Value) -> bool {
    let containers = podfate_data::pod::containers(&pod["spec"]);
    let lists =
        containers.flat_map(|container| ["volumeMounts", "volumeDevices"].map(|list| container.fields[list].items()));
    lists.flatten().any(|used| used["name"] == volume["name"])
}

fn from_template(pod: &Value, name: &Text, volume: &Value) -> Value {
    let metadata = map! { "name" => name, "namespace" => pod.namespace() };
    map! { "metadata" => metadata, "spec" => &volume["ephemeral"]["volumeClaimTemplate"]["spec"] }
}

/// Whether a claim is a manifest, rather than the state of a running cluster.
fn is_unapplied(cluster: &Cluster, claim: &Value) -> bool {
    let is_stored = claim["metadata"].has("uid") || claim["metadata"].has("creationTimestamp");
    !is_stored && (!cluster.settings().complete || cluster.is_input(&ObjectKey::of(claim)))
}

fn defect(claim: &Claim) -> Option<Halt> {
    let (name, volume) = (Quoted(&claim.name), Quoted(claim.volume_name()));
    let (words, help) = if claim.object["status"]["phase"] == "Lost" {
        (
            format!("persistentvolumeclaim {name} bound to non-existent persistentvolume {volume}"),
            "Restore the volume, or make the claim anew.",
        )
    } else if claim.object["metadata"].has("deletionTimestamp") {
        (format!("persistentvolumeclaim {name} is being deleted"), "Make the claim anew once it is gone.")
    } else {
        return None;
    };
    Some(Halt::new(&words, Finding::error(Id::Unschedulable, &words).at(claim.path.clone(), "").help(help)))
}
