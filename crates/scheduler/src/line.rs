//! kube-scheduler's message for a pod that fits no node (`FitError.Error`,
//! k8s.io/kubernetes/pkg/scheduler/framework/types.go).

use std::collections::{BTreeMap, BTreeSet};

use podfate_data::go::Quoted;
use podfate_data::{ServerVersion, Value, Version};

use crate::attempt::Attempt;
use crate::nodes::{repels, untolerated};
use crate::obstacle::{Cause, Stage, volume_not_found};
use crate::set::NodeSet;

/// This version reports every plugin that rules a node out; the others stop at the first.
const ASKS_EVERY_PLUGIN: Version = Version(25);

/// The FailedScheduling event's message, without its part about preemption. A pod that is never tried has none.
pub(crate) fn of(attempt: &Attempt) -> Option<String> {
    match attempt.halts.iter().map(|halt| (halt.stage, &halt.words)).min_by_key(|(stage, _)| *stage) {
        Some((Stage::PreEnqueue, _)) => None,
        Some((Stage::Filter(plugin), words)) => Some(format!("running {} filter plugin: {words}", Quoted(plugin))),
        _ => Some(no_fit(attempt)),
    }
}

fn no_fit(attempt: &Attempt) -> String {
    let (total, release) = (attempt.nodes.len(), attempt.release());
    if total == 0 {
        return "no nodes available to schedule pods".into();
    }
    if let Some(name) = attempt.fatally_absent_node().filter(|_| attempt.halts.is_empty()) {
        return format!("nodeinfo not found for node name {}", Quoted(&name));
    }
    let reasons = match halt(attempt) {
        Some(words) if release.before(26) => vec![format!("{total} {words}")],
        Some(words) => vec![words],
        None => {
            let mut counted: Vec<_> = tally(attempt).iter().map(|(words, count)| format!("{count} {words}")).collect();
            counted.sort();
            counted
        }
    };
    let end = if reasons.is_empty() { String::new() } else { format!(" {}.", reasons.join(", ")) };
    format!("0/{total} nodes are available:{end}")
}

fn plugins(attempt: &Attempt) -> String {
    attempt.shortlists.iter().map(|list| list.plugin).collect::<Vec<_>>().join(" ")
}

fn halt(attempt: &Attempt) -> Option<String> {
    let conflict = attempt.shortlist().filter(BTreeSet::is_empty).map(|_| match attempt.shortlists.len() {
        1 => format!("node(s) didn't satisfy plugin {}", plugins(attempt)),
        _ => format!("node(s) didn't satisfy plugin(s) [{}] simultaneously", plugins(attempt)),
    });
    attempt.halts.first().map(|halt| halt.words.clone()).or(conflict)
}

/// How many nodes fail for each reason.
fn tally(attempt: &Attempt) -> BTreeMap<String, usize> {
    let (nodes, release) = (attempt.nodes, attempt.release());
    let mut left = attempt.considered();
    let mut reasons: BTreeMap<String, NodeSet> = BTreeMap::new();
    if release.since(32) {
        reasons.insert(format!("node(s) didn't satisfy plugin(s) [{}]", plugins(attempt)), nodes.all.without(&left));
    }
    for own in attempt.obstacles.chunk_by(|a, b| plugin(&a.cause) == plugin(&b.cause)) {
        let mut passed = left.clone();
        for obstacle in own {
            let gives_every_reason = matches!(plugin(&obstacle.cause), "NodeResourcesFit" | "VolumeBinding");
            let mut failed = obstacle.nodes.and(if gives_every_reason { &left } else { &passed });
            if let Cause::Taint(taint) = &obstacle.cause {
                failed = failed.filter(|node| release.since(34) || comes_first(attempt, taint, &nodes.objects[node]));
            }
            let counted = reasons.entry(words(&obstacle.cause, release)).or_insert_with(|| nodes.none());
            (*counted, passed) = (counted.or(&failed), passed.without(&failed));
        }
        if release.version != ASKS_EVERY_PLUGIN {
            left = passed;
        }
    }
    reasons.into_iter().map(|(words, nodes)| (words, nodes.len())).filter(|(_, count)| *count > 0).collect()
}

fn plugin(cause: &Cause) -> &'static str {
    match cause {
        Cause::Cordoned => "NodeUnschedulable",
        Cause::Taint(_) => "TaintToleration",
        Cause::Labels(_) => "NodeAffinity",
        Cause::PortTaken(_) => "NodePorts",
        Cause::Short { .. } => "NodeResourcesFit",
        Cause::DiskInUse | Cause::ClaimInUse(..) => "VolumeRestrictions",
        Cause::AttachLimit(_) | Cause::NoDriver(_) => "NodeVolumeLimits",
        Cause::VolumeElsewhere(_) | Cause::NoVolume(_) | Cause::NoSpace(_) | Cause::VolumeGone(_) => "VolumeBinding",
        Cause::VolumeZone(_) | Cause::ZoneUnknown(_) => "VolumeZone",
        Cause::SpreadLabel(_) | Cause::Skew(_) => "PodTopologySpread",
        Cause::Affinity(_) | Cause::AntiAffinity(_) | Cause::Repelled(..) => "InterPodAffinity",
        Cause::NoDeviceOfClass(..)
        | Cause::TooFewDevices(_)
        | Cause::Unallocatable(_)
        | Cause::AllocatedElsewhere(_) => "DynamicResources",
        Cause::UndeclaredFeature(_) => "NodeDeclaredFeatures",
    }
}

fn comes_first(attempt: &Attempt, taint: &Value, node: &Value) -> bool {
    let first = node["spec"]["taints"].items().iter().find(|own| repels(own) && untolerated(attempt.spec(), own));
    first.is_some_and(|first| first["key"] == taint["key"] && first["effect"] == taint["effect"])
}

fn words(cause: &Cause, release: &ServerVersion) -> String {
    let fixed = match cause {
        Cause::Cordoned => "node(s) were unschedulable",
        Cause::Taint(_) if release.since(34) => "node(s) had untolerated taint(s)",
        Cause::Taint(taint) => {
            return format!("node(s) had untolerated taint {{{}: {}}}", taint["key"].str(), taint["value"].str());
        }
        Cause::Labels(_) => "node(s) didn't match Pod's node affinity/selector",
        Cause::PortTaken(_) => "node(s) didn't have free ports for the requested pod ports",
        Cause::Short { resource, .. } if resource == crate::demand::PODS => "Too many pods",
        Cause::Short { resource, .. } => return format!("Insufficient {resource}"),
        Cause::DiskInUse => "node(s) had no available disk",
        Cause::ClaimInUse(..) if release.since(33) => {
            "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
        }
        Cause::ClaimInUse(..) => {
            "node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode"
        }
        Cause::AttachLimit(_) => "node(s) exceed max volume count",
        Cause::VolumeElsewhere(_) if release.since(33) => "node(s) didn't match PersistentVolume's node affinity",
        Cause::VolumeElsewhere(_) => "node(s) had volume node affinity conflict",
        Cause::VolumeGone(_) => "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)",
        Cause::ZoneUnknown(volume) => return volume_not_found(volume),
        Cause::NoVolume(_) => "node(s) didn't find available persistent volumes to bind",
        Cause::NoSpace(_) => "node(s) did not have enough free storage",
        Cause::VolumeZone(_) => "node(s) had no available volume zone",
        Cause::SpreadLabel(_) => "node(s) didn't match pod topology spread constraints (missing required label)",
        Cause::Skew(_) => "node(s) didn't match pod topology spread constraints",
        Cause::Affinity(_) => "node(s) didn't match pod affinity rules",
        Cause::AntiAffinity(_) => "node(s) didn't match pod anti-affinity rules",
        Cause::Repelled(..) => "node(s) didn't satisfy existing pods anti-affinity rules",
        Cause::NoDriver(driver) => return format!("{driver} CSI driver is not installed on the node"),
        Cause::NoDeviceOfClass(..) | Cause::TooFewDevices(_) | Cause::Unallocatable(_) => "cannot allocate all claims",
        Cause::AllocatedElsewhere(_) => "resourceclaim not available on the node",
        Cause::UndeclaredFeature(_) => "node(s) didn't match Pod's required features",
    };
    fixed.into()
}
