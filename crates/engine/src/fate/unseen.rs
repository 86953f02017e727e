//! A verdict that rests on objects which could not be read is no pass.

use super::{Fate, Verdict};
use crate::cluster::{Bearing, Hidden};
use crate::request::Trace;
use crate::{Cluster, Finding, Id, User};

pub(super) fn add_findings(cluster: &Cluster, user: &User, fate: &mut Fate) {
    let settings = cluster.settings();
    for hidden in &settings.hidden {
        let namespace = &fate.subject.namespace;
        let is_known_here = hidden.spares(namespace) || namespace.is_empty() && !hidden.except.is_empty();
        // The pods of every namespace take room.
        if is_known_here && hidden.bearing() != Bearing::Placement {
            continue;
        }
        let Some(what) = decides(hidden, user, fate) else { continue };
        let kind = &hidden.kind.kind;
        let finding = if settings.assume_pass.iter().any(|name| name == kind) {
            Finding::note(Id::Assumed, format!("no unseen {} changes the answer", hidden.kind))
        } else {
            fate.conclude(Verdict::Unknown);
            Finding::warning(Id::KindHidden, format!("{} could not be read, and may decide {what}", hidden.kind))
                .help(format!("{} To go on without it, pass --assume-pass '{kind}'.", hidden.why))
        };
        fate.findings.push(finding.by(kind.clone()));
    }
}

fn decides(hidden: &Hidden, user: &User, fate: &Fate) -> Option<&'static str> {
    let mut local = fate.requests.iter().filter(|trace| !trace.answered);
    let is_pod = |trace: &&Trace| trace.gvk.is("", "Pod");
    let mut admitted = fate.requests.iter().filter(is_pod).filter(|trace| trace.refusal.is_none());
    let has_claims = |trace: &Trace| {
        trace.object["spec"]["volumes"]
            .items()
            .iter()
            .any(|volume| volume.has("persistentVolumeClaim") || volume.has("ephemeral"))
    };
    let (matters, what) = match hidden.bearing() {
        Bearing::Access => (local.any(|trace| trace.user == user.name) && !user.is_in("system:masters"), "who may ask"),
        Bearing::Admission => (local.next().is_some(), "admission"),
        Bearing::PodAdmission => (local.any(|trace| is_pod(&trace)), "the pod's admission"),
        Bearing::Placement => (admitted.next().is_some(), "where the pod fits"),
        Bearing::Storage => (admitted.any(has_claims), "where the pod's volumes are"),
        Bearing::Other => (false, ""),
    };
    matters.then_some(what)
}
