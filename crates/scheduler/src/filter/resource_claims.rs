//! A pod's ResourceClaims, as they will stand when the scheduler looks at it: those that it names, those that are made
//! from its templates (k8s.io/kubernetes/pkg/controller/resourceclaim), and that for its extended resources.

use std::sync::Arc;

use podfate_cluster::{Cluster, Lookup, NAMESPACE, generated};
use podfate_data::{GroupKind, ObjectKey, Pointer, Quantity, Text, Value, pod};
use podfate_finding::{Finding, Id, some_of};
use podfate_registry::gates;

use crate::attempt::Attempt;
use crate::demand;
use crate::devices::{self, CLAIM, CLASS, Claim, SLICE, Spec, TAINT_RULE, TEMPLATE, quoted};
use crate::obstacle::{Cause, Halt, Stage};

/// Bounds the work for one pod. A claim has at most 32 requests.
const MOST_CLAIMS: usize = 32;
const MOST_CHOICES: usize = 256;
const ADMIN_LABEL: &str = "resource.kubernetes.io/admin-access";

/// Why a claim takes no part in the filter.
enum Flaw {
    Stops(Box<Halt>),
    /// Why its fate is not known, and what would show it.
    Unknown(String, String),
}

/// The claims that can be allocated. Each of the others fails the pod, or leaves a gap.
pub(super) fn resolve(attempt: &mut Attempt) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    let named = attempt.spec()["resourceClaims"].items().iter().enumerate().map(|(index, entry)| {
        let path = Pointer::new("/spec/resourceClaims").index(index);
        let claim = match index < MOST_CLAIMS {
            true => read(attempt, entry, &path),
            false => {
                Err(Flaw::Unknown(format!("podfate follows at most {MOST_CLAIMS} claims of a pod"), String::new()))
            }
        };
        (entry["name"].text(), path, claim)
    });
    let all: Vec<_> = named.take(MOST_CLAIMS + 1).chain(of_extended_resources(attempt)).collect();
    for (name, path, claim) in all {
        match claim.and_then(|claim| check(attempt, claim)) {
            Ok(claim) if claim.shared.is_some() && claims.iter().any(|other| other.shared == claim.shared) => {}
            Ok(claim) => claims.push(claim),
            Err(Flaw::Stops(halt)) => attempt.halts.push(*halt),
            Err(Flaw::Unknown(why, help)) => attempt.notes.push(gap(&name, &path, &why, &help)),
        }
    }
    claims
}

/// No scheduler allocates the claims of a pod that names its node, and its kubelet waits for them.
pub(super) fn on_named_node(attempt: &mut Attempt) {
    let has_claims = !attempt.spec()["resourceClaims"].is_empty();
    if !has_claims || is_bound(attempt) {
        return;
    }
    for claim in resolve(attempt) {
        match attempt.snapshot.devices().allocation_of(&claim) {
            Some((allocation, _)) => {
                let elsewhere = attempt.nodes.all.without(&allocation.nodes(attempt.nodes));
                attempt.rule_out(elsewhere, claim.path.clone(), Cause::AllocatedElsewhere(claim.title()));
            }
            None => {
                let message = format!("nothing allocates {}, since the pod names its node", claim.title());
                let finding = Finding::error(Id::NodeRejectsPod, message).at("/spec/nodeName", "");
                let help = "Select the node by its label kubernetes.io/hostname, so that the scheduler sees the pod.";
                attempt.halts.push(Halt::new("", finding.help(help)));
            }
        }
    }
}

/// Whether the pod is one that has its node in the cluster already.
pub(super) fn is_bound(attempt: &Attempt) -> bool {
    !attempt.snapshot.pods_of(&ObjectKey::of(attempt.pod)).is_empty()
        && attempt.cluster.has_already(&ObjectKey::of(attempt.pod))
}

/// The gap for the claim or extended resource `name`.
pub(super) fn gap(name: &Text, path: &Pointer, why: &str, help: &str) -> Finding {
    let what = if name.contains('/') { "the resource" } else { "the resource claim" };
    Finding::gap(Id::PlacementUnknown, format!("placement depends on {what} {name}: {why}"))
        .by(name.clone())
        .at(path.clone(), "")
        .help(format!("{help}Pass --assume-pass {name} to go by the other filters alone."))
        .waived_by(name.clone(), format!("{what} {name} allows the nodes that the other filters do"))
}

fn not_given(cluster: &Cluster, kind: &GroupKind, what: &str) -> Flaw {
    match cluster.unread(kind) {
        Some(unread) => Flaw::Unknown(format!("{what} could not be read"), format!("{} ", unread.why)),
        None => {
            let help = "Give the cluster's DeviceClasses, ResourceSlices, ResourceClaims and ResourceClaimTemplates \
                with --cluster, or take a new snapshot. ";
            Flaw::Unknown(format!("podfate was not given {what}"), help.into())
        }
    }
}

/// The scheduler does not try a pod whose claims do not all exist (`PreEnqueue`).
fn never_tried(message: String, path: &Pointer, help: &str) -> Flaw {
    let finding = Finding::error(Id::Unschedulable, message).at(path.clone(), "").help(help);
    Flaw::Stops(Box::new(Halt { stage: Stage::PreEnqueue, words: String::new(), finding }))
}

fn read(attempt: &Attempt, entry: &Value, path: &Pointer) -> Result<Claim, Flaw> {
    let (cluster, pod, name) = (attempt.cluster, attempt.pod, entry["name"].text());
    if cluster.release().before(32) {
        return Err(Flaw::Unknown("podfate models resource claims from Kubernetes 1.32 on".into(), String::new()));
    }
    let is_shared = entry.has("resourceClaimName");
    let (kind, field) = if is_shared { (CLAIM, "resourceClaimName") } else { (TEMPLATE, "resourceClaimTemplateName") };
    let (namespace, source, path) = (pod.namespace(), entry[field].str(), path.clone().key(field));
    let title = format!("the {} {source}", kind.kind);
    let object = match cluster.get(&kind, namespace, source) {
        Lookup::Present(object) => object,
        Lookup::Unknown => return Err(not_given(cluster, &kind, &title)),
        Lookup::Absent => {
            let others: Vec<_> = cluster.list(&kind, namespace).iter().map(Value::name).collect();
            let has =
                if others.is_empty() { String::new() } else { format!(" The namespace has {}.", some_of(&others)) };
            let help = format!("Create it, or correct the name.{has}");
            return Err(never_tried(format!("{title} does not exist in {namespace}"), &path, &help));
        }
    };
    if is_shared && object["metadata"].has("deletionTimestamp") {
        return Err(never_tried(format!("{title} is being deleted"), &path, "Make the claim anew once it is gone."));
    }
    let spec = Spec::read(cluster, &object, if is_shared { &object["spec"] } else { &object["spec"]["spec"] });
    let is_stored = is_shared && cluster.has_already(&ObjectKey::of(&object));
    if !is_stored && spec.choices().any(|choice| choice.is_admin) && forbids_admin_access(cluster, namespace) {
        let message = format!("{title} asks for admin access, so the API server refuses its claim in {namespace}");
        return Err(never_tried(message, &path, &format!("Label the namespace {ADMIN_LABEL}=true.")));
    }
    let object = match is_shared {
        true => format!("{namespace}/{source}"),
        false => format!("{namespace}/{}-{name}-{}", pod.name(), generated::suffix(&[pod.name(), &name], 5)),
    };
    let shared = is_shared.then(|| (namespace.into(), source.into()));
    Ok(Claim { name, object, shared, spec: Arc::new(spec), path })
}

/// `AuthorizedForAdmin`, k8s.io/kubernetes/pkg/registry/resource.
fn forbids_admin_access(cluster: &Cluster, namespace: &str) -> bool {
    let given = cluster.all(&NAMESPACE).iter().find(|given| given.name() == namespace);
    cluster.release().since(34) && given.is_some_and(|namespace| namespace.labels()[ADMIN_LABEL] != "true")
}

fn of_extended_resources(attempt: &Attempt) -> Vec<(Text, Pointer, Result<Claim, Flaw>)> {
    let (cluster, pod, release) = (attempt.cluster, attempt.pod, attempt.release());
    if !release.enabled(gates::DRA_EXTENDED_RESOURCE) {
        return Vec::new();
    }
    let claims = demand::requests(pod, release).into_iter().filter_map(|(name, amount)| {
        let backing = devices::backing(cluster, attempt.nodes, &name).filter(|backing| !backing.nodes.is_empty())?;
        let path = demand::largest_request(attempt.spec(), &name);
        // In 1.34 the containers do not reuse the devices of the init containers.
        let each =
            pod::containers(attempt.spec()).filter_map(|it| Quantity::of(&it.fields["resources"]["requests"][&*name]));
        let count =
            if release.since(35) { amount.units() } else { each.map(Quantity::units).fold(0, i64::saturating_add) };
        let claim = backing.class.map(|class| Claim {
            name: name.clone(),
            object: format!("{}/<extended-resources>", pod.namespace()),
            shared: None,
            spec: Arc::new(Spec::of_resource(&name, &class, count)),
            path: path.clone(),
        });
        Some((name, path, claim.ok_or_else(|| not_given(cluster, &CLASS, "the DeviceClasses"))))
    });
    claims.collect()
}

/// The claim, if it is allocated already or everything that its allocation depends on is known.
fn check(attempt: &Attempt, claim: Claim) -> Result<Claim, Flaw> {
    let (cluster, view) = (attempt.cluster, attempt.snapshot.devices());
    if view.allocation_of(&claim).is_some() {
        return Ok(claim);
    }
    let class = |name: &str| cluster.get(&CLASS, "", name);
    if let Some(choice) = claim.spec.choices().find(|choice| class(&choice.class) == Lookup::Absent) {
        let others: Vec<_> = cluster.all(&CLASS).iter().map(Value::name).collect();
        let has = if others.is_empty() { "none".into() } else { some_of(&others) };
        let message = format!("{} names the DeviceClass {}, which does not exist", claim.title(), choice.class);
        let help = format!("Install the driver that makes it, or correct the name. The cluster has {has}.");
        let words = format!("request {}: device class {} does not exist", choice.name, choice.class);
        let finding = Finding::error(Id::Unschedulable, message).at(claim.path.clone(), "").help(help);
        return Err(Flaw::Stops(Box::new(Halt::new(words, finding))));
    }
    if let Some(choice) = claim.spec.choices().find(|choice| class(&choice.class) == Lookup::Unknown) {
        return Err(not_given(cluster, &CLASS, &format!("the DeviceClass {}", choice.class)));
    }
    let too_many = claim.spec.choices().nth(MOST_CHOICES).map(|_| "it has more requests than a claim can have");
    if let Some(why) = claim.spec.unmodelled.or(too_many) {
        return Err(Flaw::Unknown(why.into(), String::new()));
    }
    let selectors = || claim.spec.choices().flat_map(|choice| choice.class_selectors.iter().chain(&choice.selectors));
    // DRAListTypeAttributes adds a CEL function that podfate lacks, so its compile error would prove nothing.
    let knows_cel = !cluster.release().enabled(gates::DRA_LIST_TYPE_ATTRIBUTES);
    if let Some((source, error)) = selectors().find_map(|it| Some((it, view.compile_error(it).filter(|_| knows_cel)?)))
    {
        let message = format!("the selector {} of {} is not valid: {}", quoted(source), claim.title(), error.summary());
        return Err(never_tried(
            message,
            &claim.path,
            "Correct it. The API server refuses an object with this selector.",
        ));
    }
    let has_rules = cluster.release().enabled(gates::DRA_DEVICE_TAINT_RULES);
    let hides_holders = view.inventory.unread_holders.iter().any(|pod| attempt.snapshot.counts(*pod));
    match claim {
        _ if claim.spec.requests.is_empty() => Ok(claim),
        _ if !cluster.knows_all(&SLICE) => Err(not_given(cluster, &SLICE, "the ResourceSlices")),
        _ if hides_holders || cluster.unread(&CLAIM).is_some() => {
            Err(not_given(cluster, &CLAIM, "the ResourceClaims of other pods"))
        }
        _ if has_rules && cluster.unread(&TAINT_RULE).is_some() => {
            Err(not_given(cluster, &TAINT_RULE, "the DeviceTaintRules"))
        }
        _ => Ok(claim),
    }
}
