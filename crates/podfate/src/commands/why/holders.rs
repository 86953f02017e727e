//! Who holds the room, the devices or the volume that a pod waits for.

use std::collections::{BTreeMap, HashMap};

use podfate_admission::plugins::quota::{holder_of, largest_holders};
use podfate_cluster::{NODE, POD};
use podfate_data::pod::is_finished;
use podfate_data::{GroupKind, Quantity, QuantityFormat, Value, map, resources};
use podfate_engine::Engine;
use podfate_engine::observed::suitable_nodes;
use podfate_finding::{counted, some_of};

use super::kinds::CLAIM;
use super::pods::claim_names;

const DEVICE_CLAIM: GroupKind = GroupKind::new("resource.k8s.io", "ResourceClaim");
const DEVICE_TEMPLATE: GroupKind = GroupKind::new("resource.k8s.io", "ResourceClaimTemplate");

/// `Job ml/train`.
fn holder(object: &Value) -> String {
    holder_of(object).replacen(' ', &format!(" {}/", object.namespace()), 1)
}

/// A sentence for each resource of which the nodes that suit `pod` are large enough, and too full for `copies` of it.
pub(super) fn of_room(engine: &Engine, pod: &Value, copies: i64) -> Vec<String> {
    let mut names = suitable_nodes(engine, &pod["spec"]);
    if names.is_empty() {
        let mut tolerant = pod["spec"].clone();
        tolerant.entry("tolerations").push(map! { "operator" => "Exists" });
        names = suitable_nodes(engine, &tolerant);
    }
    let wanted = resources::of_pod(&pod["spec"], "requests");
    let size =
        |node: &Value, resource: &str| Quantity::of(&node["status"]["allocatable"][resource]).unwrap_or_default();
    let nodes = names.iter().filter_map(|name| engine.get(&NODE, "", name).present());
    let nodes: Vec<_> = nodes.filter(|node| wanted.iter().all(|(name, each)| size(node, name) >= *each)).collect();
    let mut on_node: HashMap<_, Vec<_>> = nodes.iter().map(|node| (node.name(), Vec::new())).collect();
    for other in engine.all(&POD).iter().filter(|other| !is_finished(other)) {
        if let Some(pods) = on_node.get_mut(other["spec"]["nodeName"].str()) {
            pods.push((other, resources::of_pod(&other["spec"], "requests")));
        }
    }
    let mut sentences = Vec::new();
    for (resource, each) in wanted.iter().filter(|(_, each)| each.nanos() > 0) {
        let (mut held, mut room) = (BTreeMap::<String, Quantity>::new(), 0_i128);
        for node in &nodes {
            let mut free = size(node, resource);
            for (other, requests) in on_node.get(node.name()).into_iter().flatten() {
                let Some(amount) = requests.get(resource) else { continue };
                free = free - *amount;
                *held.entry(holder(other)).or_default() += *amount;
            }
            room = room.saturating_add(free.nanos().max(0) / each.nanos());
        }
        let holders = largest_holders(held);
        if room < copies.into() && !holders.is_empty() {
            let nodes = counted(nodes.len(), "node");
            sentences.push(format!("On the {nodes} that could take it, {resource} is held by {holders}."));
        }
    }
    sentences.extend(of_devices(engine, pod));
    sentences
}

/// The classes that the requests of a resource claim's spec name, each with its request.
fn classes(spec: &Value) -> impl Iterator<Item = (&str, &str)> {
    spec["devices"]["requests"].items().iter().flat_map(|request| {
        let choices = [request, &request["exactly"]].into_iter().chain(request["firstAvailable"].items());
        choices.filter_map(move |choice| Some((choice["deviceClassName"].as_str()?, request["name"].str())))
    })
}

fn of_devices(engine: &Engine, pod: &Value) -> Option<String> {
    let spec_of = |entry: &Value| match entry["resourceClaimName"].as_str() {
        Some(name) => Some(engine.get(&DEVICE_CLAIM, pod.namespace(), name).present()?["spec"].clone()),
        None => {
            let template = engine.get(&DEVICE_TEMPLATE, pod.namespace(), entry["resourceClaimTemplateName"].str());
            Some(template.present()?["spec"]["spec"].clone())
        }
    };
    let specs: Vec<_> = pod["spec"]["resourceClaims"].items().iter().filter_map(spec_of).collect();
    let mut wanted: Vec<_> = specs.iter().flat_map(classes).map(|(class, _)| class).collect();
    wanted.sort_unstable();
    wanted.dedup();
    let mut held = BTreeMap::<String, Quantity>::new();
    for claim in engine.all(&DEVICE_CLAIM).iter().filter(|_| !wanted.is_empty()) {
        let is_wanted = |result: &&Value| {
            let request = result["request"].str().split('/').next();
            classes(&claim["spec"]).any(|(class, own)| Some(own) == request && wanted.contains(&class))
        };
        let count = claim["status"]["allocation"]["devices"]["results"].items().iter().filter(is_wanted).count();
        let user = engine.get(&POD, claim.namespace(), claim["status"]["reservedFor"][0]["name"].str()).present();
        *held.entry(holder(user.as_ref().unwrap_or(claim))).or_default() +=
            Quantity::whole(count as i64, QuantityFormat::Decimal);
    }
    let holders = largest_holders(held);
    (!holders.is_empty()).then(|| format!("Devices of the class {} are held by {holders}.", wanted.join(", ")))
}

/// A sentence for each claim of `pod` that only one node or pod may use, and that is in use elsewhere.
pub(super) fn of_volumes(engine: &Engine, pod: &Value) -> Vec<String> {
    let sentence = |name: String| {
        let claim = engine.get(&CLAIM, pod.namespace(), &name).present()?;
        let mut modes = claim["spec"]["accessModes"].strs();
        modes.all(|mode| mode.starts_with("ReadWriteOnce")).then_some(())?;
        let is_user = |other: &&Value| {
            let node = &other["spec"]["nodeName"];
            !node.is_empty()
                && *node != pod["spec"]["nodeName"]
                && !is_finished(other)
                && claim_names(other).any(|it| it == name)
        };
        let place = |other: &Value| format!("the pod {} on {}", other.name(), other["spec"]["nodeName"].str());
        let users: Vec<_> = engine.list(&POD, pod.namespace()).iter().filter(is_user).map(place).collect();
        (!users.is_empty()).then(|| format!("The claim {name} is held by {}.", some_of(&users)))
    };
    claim_names(pod).filter_map(sentence).collect()
}
