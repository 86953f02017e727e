//! podfate's own words for obstacles, and for ways round them.

use podfate_data::Value;

use crate::attempt::Attempt;
use crate::demand::{self, PODS};
use crate::obstacle::{Cause, Obstacle};
use crate::set::NodeSet;

/// A taint or a toleration as `key=value`.
pub fn pair(taint: &Value) -> String {
    match (taint["key"].str(), taint["value"].str()) {
        ("", _) => "of every taint".into(),
        (key, "") => key.into(),
        (key, value) => format!("{key}={value}"),
    }
}

impl Obstacle {
    /// What is wrong with those of its nodes that are among `nodes`.
    pub(crate) fn reason(&self, attempt: &Attempt, nodes: &NodeSet) -> String {
        match &self.cause {
            Cause::Cordoned => "cordoned".into(),
            Cause::Taint(taint) => format!("taint {}:{} is not tolerated", pair(taint), taint["effect"].str()),
            Cause::Labels(wanted) => format!("does not match {wanted}"),
            Cause::PortTaken(port) => format!("host port {port} is taken"),
            Cause::Short { resource, .. } if resource == PODS => "no room for another pod".into(),
            Cause::Short { resource, wanted } => {
                let most = demand::amount(resource, self.most_free(attempt, resource, nodes), *wanted);
                format!(
                    "{wanted} {resource} wanted, {} free",
                    if most.is_zero() { "none".into() } else { most.to_string() }
                )
            }
            Cause::DiskInUse => "another pod there has the disk".into(),
            Cause::ClaimInUse(claim, user) => format!("the ReadWriteOncePod claim {claim} is used by {user}"),
            Cause::AttachLimit(driver) => format!("{driver} can attach no more volumes"),
            Cause::VolumeElsewhere(claim) => format!("the volume of the claim {claim} is elsewhere"),
            Cause::VolumeZone(claim) => format!("the volume of the claim {claim} is in another zone"),
            Cause::VolumeGone(volume) => format!("the volume {volume} does not exist"),
            Cause::ZoneUnknown(volume) => format!("the zone of the volume {volume} is unknown"),
            Cause::NoVolume(claim) => format!("no volume is free or can be made for the claim {claim}"),
            Cause::NoSpace(claim) => format!("too little storage for the claim {claim}"),
            Cause::SpreadLabel(key) => format!("lacks the label {key}, by which the pods are spread"),
            Cause::Skew(key) => format!("the spread by {key} would exceed maxSkew"),
            Cause::Affinity(term) => format!("does not share its {} with {}", term.topology_key, term.pods()),
            Cause::AntiAffinity(term) => format!("shares its {} with {}", term.topology_key, term.pods()),
            Cause::Repelled(holder, key) => format!("the anti-affinity of {holder} keeps the pod out, by {key}"),
            Cause::NoDriver(driver) => format!("the CSI driver {driver} is not installed"),
            Cause::NoDeviceOfClass(claim, class) => format!("no device of the class {class}, for {claim}"),
            Cause::TooFewDevices(shortage) => shortage.reason(&attempt.snapshot.devices(), &self.nodes.and(nodes)),
            Cause::Unallocatable(why) => why.clone(),
            Cause::AllocatedElsewhere(claim) => format!("{claim} has its devices elsewhere"),
            Cause::UndeclaredFeature(feature) => format!("does not declare the feature {feature}"),
        }
    }

    /// The end of the sentence "It would fit", for `nodes`.
    pub(crate) fn remedy(&self, attempt: &Attempt, nodes: &NodeSet) -> String {
        match &self.cause {
            Cause::Cordoned => "once uncordoned".into(),
            Cause::Taint(taint) if taint["key"].str().starts_with("node.kubernetes.io/") => {
                format!("once the taint {} is gone", taint["key"].str())
            }
            Cause::Taint(taint) => format!("with the toleration {}", toleration(taint)),
            Cause::Labels(wanted) => format!("if the pod did not require {wanted}"),
            Cause::PortTaken(port) => format!("with a host port other than {port}"),
            Cause::Short { resource, wanted } => match self.most_free(attempt, resource, nodes) {
                _ if resource == PODS => "once a pod leaves".into(),
                0 => format!("once it has {wanted} {resource} free"),
                most => format!("with a request of at most {} {resource}", demand::amount(resource, most, *wanted)),
            },
            Cause::VolumeGone(volume) | Cause::ZoneUnknown(volume) => format!("once the volume {volume} exists"),
            Cause::DiskInUse => "once the disk is free".into(),
            Cause::ClaimInUse(_, user) => format!("once {user} is gone"),
            Cause::AttachLimit(_) => "once a volume is detached".into(),
            Cause::VolumeElsewhere(claim)
            | Cause::VolumeZone(claim)
            | Cause::NoVolume(claim)
            | Cause::NoSpace(claim) => {
                format!("with a volume there for the claim {claim}")
            }
            Cause::SpreadLabel(_) | Cause::Skew(_) => "with whenUnsatisfiable: ScheduleAnyway".into(),
            Cause::Affinity(_) => "if the pod affinity were only preferred".into(),
            Cause::AntiAffinity(_) => "if the anti-affinity were only preferred".into(),
            Cause::Repelled(holder, _) => format!("without the labels that {holder} shuns"),
            Cause::NoDriver(driver) => format!("once {driver} runs there"),
            Cause::NoDeviceOfClass(_, class) => format!("once a driver publishes devices of the class {class} there"),
            Cause::TooFewDevices(shortage) => shortage.remedy(&attempt.snapshot.devices(), &self.nodes.and(nodes)),
            Cause::Unallocatable(_) => "with a claim that it can serve".into(),
            Cause::AllocatedElsewhere(_) => "if the pod had a claim of its own, from a ResourceClaimTemplate".into(),
            Cause::UndeclaredFeature(feature) => format!("with a kubelet that has {feature} on"),
        }
    }

    fn most_free(&self, attempt: &Attempt, resource: &str, nodes: &NodeSet) -> i64 {
        let free = attempt.snapshot.free(resource);
        self.nodes.and(nodes).iter().map(|node| free[node]).fold(0, i64::max)
    }
}

fn toleration(taint: &Value) -> String {
    let test = match taint["value"].str() {
        "" => "operator: Exists".into(),
        _ => format!("value: {}", taint["value"]),
    };
    format!("{{key: {}, {test}, effect: {}}}", taint["key"].str(), taint["effect"].str())
}
