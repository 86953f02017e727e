//! A deletion that does not end.

use podfate_data::{ObjectKey, Value};
use podfate_finding::{Finding, Id, Phase};

use super::kinds::{kind_of, type_name};
use super::objects::{Objects, time};
use super::pods::KUBELET;
use super::sign::Sign;
use crate::output::shell_quoted;

/// Where the findings about a deletion point.
pub(super) const DELETION: &str = "/metadata/deletionTimestamp";
/// The garbage collector takes this away once what the object owns has gone, so the cause lies below.
const FOREGROUND: &str = "foregroundDeletion";

pub(super) fn is_deleted(object: &Value) -> bool {
    object["metadata"].has("deletionTimestamp")
}

/// The error, if `object` should have gone by now. A pod's `deletionTimestamp` includes its grace period.
pub(super) fn sign(objects: &Objects, object: &Value) -> Option<Sign> {
    let since = time(&object["metadata"]["deletionTimestamp"]).filter(|since| objects.is_overdue(Some(*since)))?;
    let (is_pod, node) = (object["kind"] == "Pod", object["spec"]["nodeName"].str());
    let (actor, why, help) = match object["metadata"]["finalizers"].strs().find(|it| *it != FOREGROUND) {
        Some(finalizer) => (
            finalizer,
            format!("it has the finalizer {finalizer}"),
            "Look at the controller that adds this finalizer. Removing it by hand skips that controller's cleanup.",
        ),
        None if is_pod => (
            KUBELET,
            format!("the node {node} has not confirmed its end"),
            "It keeps its name, its volumes and its room until then.",
        ),
        None => return None,
    };
    let name = if is_pod { "the pod".into() } else { format!("{} {}", object["kind"].str(), object.name()) };
    let [own, namespace] = [object.name(), object.namespace()].map(shell_quoted);
    let mut finding = Finding::error(Id::Stalled, format!("{name} was deleted and does not go, since {why}"))
        .by(actor)
        .at(DELETION, "")
        .help(format!("{help}\nNext: kubectl describe {} {own} -n {namespace}", type_name(&kind_of(object))));
    finding.place.object = Some(ObjectKey::of(object));
    Some(Sign::new(Phase::Node, finding, Some(since)))
}
