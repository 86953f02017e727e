//! A pod's claims, as they will stand when the scheduler looks at it.

use podfate_data::go::Quoted;
use podfate_data::{GroupKind, ObjectKey, Pointer, Text, Value, map};

use crate::cluster::Lookup;
use crate::schedule::attempt::Attempt;
use crate::schedule::obstacle::Halt;
use crate::{Cluster, Finding, Id};

pub(in crate::schedule) const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");
pub(super) const VOLUME: GroupKind = GroupKind::new("", "PersistentVolume");
pub(super) const CLASS: GroupKind = GroupKind::new("storage.k8s.io", "StorageClass");
const DEFAULT_CLASS: [&str; 2] =
    ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];

/// One of the pod's claims.
pub(super) struct Claim {
    pub(super) name: Text,
    pub(super) object: Value,
    /// The pod's volume.
    pub(super) path: Pointer,
    /// Whether no controller has had the time to bind it yet.
    pub(super) is_new: bool,
}

/// The claim that one of the pod's volumes uses.
pub(in crate::schedule) fn claim_name(pod: &Value, volume: &Value) -> Option<Text> {
    let generated = || volume.has("ephemeral").then(|| format!("{}-{}", pod.name(), volume["name"].str()).into());
    volume.get("persistentVolumeClaim").map(|source| source["claimName"].text()).or_else(generated)
}

/// Whether only one pod at a time may use a claim.
pub(in crate::schedule) fn is_exclusive(claim: &Value) -> bool {
    claim["spec"]["accessModes"].strs().any(|mode| mode == "ReadWriteOncePod")
}

/// The claims that exist or are about to. One that does not halts the scheduler.
pub(super) fn resolve(attempt: &mut Attempt) -> Vec<Claim> {
    let (cluster, pod) = (attempt.cluster, attempt.pod);
    let (mut claims, mut defects) = (Vec::<Claim>::new(), Vec::new());
    for (index, volume) in attempt.spec()["volumes"].items().iter().enumerate() {
        let Some(name) = claim_name(pod, volume).filter(|name| claims.iter().all(|claim| claim.name != *name)) else {
            continue;
        };
        let path = Pointer::new("/spec/volumes").index(index);
        let made = attempt.claims.iter().find(|claim| claim.name() == name);
        let (object, is_new) = match (cluster.get(&CLAIM, pod.namespace(), &name), made) {
            _ if volume.has("ephemeral") => (from_template(pod, &name, volume), true),
            (Lookup::Present(claim), _) => (claim.clone(), is_unapplied(cluster, &claim)),
            (_, Some(made)) => (made.clone(), true),
            (Lookup::Unknown, None) => {
                attempt
                    .notes
                    .push(Finding::note(Id::Assumed, format!("the claim {name} exists, and every node can mount it")));
                continue;
            }
            (Lookup::Absent, None) => {
                let finding = Finding::error(
                    Id::Unschedulable,
                    format!("the claim {name} does not exist in {}", pod.namespace()),
                )
                .at(path.key("persistentVolumeClaim").key("claimName"), "no such claim")
                .help("Create it, or correct the name.");
                attempt
                    .halts
                    .push(Halt { words: format!("persistentvolumeclaim {} not found", Quoted(&name)), finding });
                continue;
            }
        };
        let claim = Claim { name, object, path, is_new };
        // From 1.27, another plugin looks for all missing claims first.
        let halts = if attempt.release().since(27) { &mut defects } else { &mut attempt.halts };
        halts.extend(claim.defect());
        claims.push(claim);
    }
    attempt.halts.append(&mut defects);
    claims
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

impl Claim {
    fn defect(&self) -> Option<Halt> {
        let (name, volume) = (Quoted(&self.name), Quoted(self.volume_name()));
        let (words, help) = if self.object["status"]["phase"] == "Lost" {
            (
                format!("persistentvolumeclaim {name} bound to non-existent persistentvolume {volume}"),
                "Restore the volume, or make the claim anew.",
            )
        } else if self.object["metadata"].has("deletionTimestamp") {
            (format!("persistentvolumeclaim {name} is being deleted"), "Make the claim anew once it is gone.")
        } else {
            return None;
        };
        Some(Halt { finding: Finding::error(Id::Unschedulable, &words).at(self.path.clone(), "").help(help), words })
    }

    pub(super) fn volume_name(&self) -> &str {
        self.object["spec"]["volumeName"].str()
    }

    pub(super) fn is_bound(&self) -> bool {
        let is_complete = self.object.annotations().has("pv.kubernetes.io/bind-completed");
        !self.volume_name().is_empty() && (is_complete || self.is_new || self.object["status"]["phase"] == "Bound")
    }

    /// Its storage class, if it names one or gets the default.
    pub(super) fn class_name(&self, cluster: &Cluster) -> Option<Text> {
        let is_default = |class: &&Value| DEFAULT_CLASS.iter().any(|key| class.annotations()[*key] == "true");
        let default = || {
            let defaults = cluster.all(&CLASS).iter().rev().filter(is_default).filter(|_| self.is_new);
            Some(defaults.max_by_key(|class| class["metadata"]["creationTimestamp"].str())?.name().into())
        };
        class_of(&self.object).map(Text::from).or_else(default)
    }
}

/// The class that a claim or a volume names.
pub(super) fn class_of(object: &Value) -> Option<&str> {
    object.annotations()["volume.beta.kubernetes.io/storage-class"]
        .as_str()
        .or(object["spec"]["storageClassName"].as_str())
}
