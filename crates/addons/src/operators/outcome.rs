//! How a controller that builds pods from several objects says where it stops.

use std::fmt::Display;

use podfate_cluster::{Cluster, Lookup, Serving};
use podfate_data::{GroupKind, Gvk, Pointer, Value};
use podfate_finding::{Finding, GIVE_CLUSTER, Id, Place};
use podfate_workload::{Child, Reconciled};

use crate::config_maps::Followed;

/// The operator gives up, with its own `message`.
pub(super) fn refusal(place: Place, message: impl Display) -> Box<Finding> {
    Finding::error(Id::OperatorRefuses, format!("it gets no pod: {message}")).placed(place).into()
}

/// Its pods depend on `what`, which podfate does not know.
pub(super) fn depends_on(place: Place, what: impl Display) -> Box<Finding> {
    Finding::gap(Id::PodTemplateUnknown, format!("its pods depend on {what}")).placed(place).into()
}

/// A field of the reconciled object.
pub(super) fn field(path: impl Into<Pointer>) -> Place {
    Place::field(path, "")
}

/// What `build` makes of `object`, as far as it gets. `--assume-pass` sets its gaps aside by the object's kind.
pub(super) fn followed(object: &Value, build: impl FnOnce(&mut Reconciled) -> Followed<()>) -> Reconciled {
    let (mut reconciled, kind) = (Reconciled::default(), object["kind"].str());
    if let Err(finding) = build(&mut reconciled) {
        reconciled.findings.push(*finding);
    }
    for gap in reconciled.findings.iter_mut().filter(|finding| finding.is_gap && finding.waiver.is_none()) {
        let help = gap.help.take().unwrap_or_else(|| format!("If you know that they run, pass --assume-pass {kind}."));
        *gap = gap.clone().help(help).waived_by(kind, format!("the pods of a {kind} run"));
    }
    reconciled
}

/// The template or task that the field at `place` names. `missing` is the operator's message if there is none.
pub(super) fn named_by(
    cluster: &Cluster,
    (kind, namespace, name): (&GroupKind, &str, &str),
    place: Place,
    missing: impl Display,
) -> Followed<Value> {
    match cluster.get(kind, namespace, name) {
        Lookup::Present(object) => Ok(object),
        Lookup::Absent => Err(refusal(place, missing)),
        Lookup::Unknown => {
            let gap = depends_on(place, format!("the {} {name}, which was not given", kind.kind));
            Err(gap.help(format!("{GIVE_CLUSTER}If it is new, give it among the inputs.")).into())
        }
    }
}

/// `child`, if its kind is defined. podfate may have been given only the definitions of its inputs.
pub(super) fn if_defined(cluster: &Cluster, child: Child) -> Followed<Child> {
    let gvk = Gvk::of(&child.object);
    match cluster.serving(&gvk) {
        Serving::Missing => {
            Err(depends_on(field(child.source), format!("a {}, whose definition was not given", gvk.kind)))
        }
        _ => Ok(child),
    }
}
