//! Names the feature gate or the version for want of which a field is dropped or refused. No rule says so itself: the
//! object is prepared and validated again as other servers would do it.

use std::collections::HashSet;

use podfate_cluster::ADMISSION_PLUGINS;
use podfate_data::{Edit, EditOp, Gate, Pointer, ServerVersion, Value, Version, diff};
use podfate_finding::{Finding, Id};
use podfate_registry::gates;

use crate::stage::{Request, Stop};

/// The object of a request before it was prepared.
pub(super) struct Unprepared<'a> {
    pub(super) request: &'a Request<'a>,
    pub(super) object: &'a Value,
}

/// A server that differs from the cluster's in its version, in one gate, or in both.
#[derive(Clone, Copy)]
struct Other {
    version: Version,
    gate: Option<Gate>,
}

impl Unprepared<'_> {
    /// A warning for each gate whose fields are missing from `prepared`. The server itself says nothing.
    pub(super) fn dropped(&self, prepared: &Value) -> Vec<Finding> {
        if self.object["spec"] == prepared["spec"] {
            return Vec::new();
        }
        let (settings, release) = (self.request.cluster.settings(), self.request.cluster.release());
        let mut lost = self.losses(prepared);
        lost.retain(|edit| self.is_wanted(edit));
        // What a server has stored, or answers for itself, says more than gates that are only assumed.
        let is_settled = settings.recreates || settings.observed && !settings.is_snapshot && self.assumes_gates();
        if lost.is_empty() || is_settled || self.request.sent["metadata"].has("uid") {
            return Vec::new();
        }
        let warning = |gate: Gate| {
            let other = Other { version: release.version, gate: Some(gate) };
            let still = self.losses(&self.prepared(prepared, &other.release(release)));
            let still: HashSet<_> = still.iter().map(|edit| &edit.path).collect();
            let kept = lost.iter().map(|edit| &edit.path).filter(|path| !still.contains(path));
            let path = kept.min_by_key(|path| path.tokens().count())?;
            let message = format!(
                "{} is dropped in silence, since the feature gate {} is off",
                path.to_field_path(),
                gate.name()
            );
            let help = self.assumes_gates().then(|| other.advice(release.version));
            Some(Finding { help, ..Finding::warning(Id::FieldDropped, message) }.at(path.clone(), ""))
        };
        switchable(release).filter_map(warning).collect()
    }

    /// `stop`, with the flags for each refusal that another server would not make, if the cluster may be one.
    pub(super) fn advised(&self, prepared: &Value, mut stop: Stop) -> Stop {
        let (cluster, release) = (self.request.cluster, self.request.cluster.release());
        let is_open = self.assumes_gates() && podfate_registry::is_fully_validated(&self.request.resource.gvk);
        let (Stop::Refused(refusal), true) = (&mut stop, is_open) else { return stop };
        let newest = if cluster.settings().observed { release.version } else { Version::NEWEST };
        let faults = self.faults(prepared, release);
        // Most faults are faults everywhere, which two tries show.
        let [here, there] = [release.version, newest].map(|version| {
            let gates = gates::ALL.iter().map(|gate| (gate.name().into(), true)).collect();
            self.faults(prepared, &ServerVersion { version, gates })
        });
        let mut open: HashSet<_> = faults.iter().filter(|it| !here.contains(*it) || !there.contains(*it)).collect();
        for other in Other::all(release, newest) {
            if open.is_empty() {
                break;
            }
            let left = self.faults(prepared, &other.release(release));
            // A fault that has only moved is not cured.
            let cured: HashSet<_> = open.extract_if(|it| !left.contains(*it) && left.is_subset(&faults)).collect();
            for finding in refusal.findings.iter_mut().filter(|finding| cured.contains(&finding.place.path)) {
                let own = finding.help.take().map(|help| help + " ").unwrap_or_default();
                finding.help = Some(own + &other.advice(release.version));
            }
        }
        stop
    }

    fn assumes_gates(&self) -> bool {
        !self.request.cluster.settings().observed || self.request.cluster.unread(&ADMISSION_PLUGINS).is_some()
    }

    /// `own` is the object as the cluster prepares it, which has the name and uid that preparing needs.
    fn prepared(&self, own: &Value, release: &ServerVersion) -> Value {
        let (gvk, mut object) = (&self.request.resource.gvk, self.object.clone());
        object.set("metadata", &own["metadata"]);
        podfate_registry::set_defaults(gvk, &mut object, release);
        podfate_registry::prepare(gvk, &mut object, self.request.old, release);
        object
    }

    fn faults(&self, own: &Value, release: &ServerVersion) -> HashSet<Pointer> {
        let object = self.prepared(own, release);
        let errors = podfate_registry::validate(&self.request.resource.gvk, &object, self.request.old, release);
        errors.iter().map(|error| error.pointer(&object)).collect()
    }

    /// What `prepared` lacks of the spec.
    fn losses(&self, prepared: &Value) -> Vec<Edit> {
        let edits = diff(&self.object["spec"], &prepared["spec"]).into_iter().filter(|edit| edit.op != EditOp::Add);
        edits.map(|edit| Edit { path: Pointer::new("/spec").join(&edit.path), ..edit }).collect()
    }

    /// Operators set fields of their workloads in case the server has them, and charts state `hostUsers`' default.
    fn is_wanted(&self, edit: &Edit) -> bool {
        let path = edit.path.as_str();
        let is_users = self.request.owners.is_empty() || self.request.is("", "Pod") || path.contains("/template/spec/");
        is_users && !(path.ends_with("/hostUsers") && edit.old.is_true())
    }
}

impl Other {
    /// Those up to `newest`, the nearest to `own` first.
    fn all(own: &ServerVersion, newest: Version) -> impl Iterator<Item = Other> {
        (own.version.0..=newest.0).map(Version).flat_map(move |version| {
            let stock = Other { version, gate: None };
            let release = stock.release(own);
            let gated = switchable(&release).map(|gate| Other { version, gate: Some(gate) });
            (version > own.version).then_some(stock).into_iter().chain(gated).collect::<Vec<_>>()
        })
    }

    fn release(self, own: &ServerVersion) -> ServerVersion {
        let switched = self.gate.map(|gate| (gate.name().into(), true));
        ServerVersion { version: self.version, gates: own.gates.iter().cloned().chain(switched).collect() }
    }

    fn advice(self, own: Version) -> String {
        let version = self.version;
        match self.gate.map(Gate::name) {
            None => newer_version(version),
            Some(gate) if version == own => format!("If the cluster has {gate} on, pass --feature-gates {gate}=true."),
            Some(gate) => format!(
                "If the cluster has Kubernetes {version} with {gate} on, pass --kube-version {version} \
                 --feature-gates {gate}=true."
            ),
        }
    }
}

/// The gates that are off in `release`, and can be switched on.
fn switchable(release: &ServerVersion) -> impl Iterator<Item = Gate> {
    let (version, stock) = (release.version, ServerVersion::stock(release.version));
    let can_be_on = move |gate: &Gate| Other { version, gate: Some(*gate) }.release(&stock).enabled(*gate);
    gates::ALL.iter().copied().filter(|gate| !release.enabled(*gate)).filter(can_be_on)
}

fn newer_version(since: Version) -> String {
    format!("If the cluster has Kubernetes {since} or later, pass its --kube-version.")
}

/// The help for what came with `since`, unless a server has told its version.
pub(super) fn for_version(request: &Request, since: Version) -> Option<String> {
    (!request.cluster.settings().observed).then(|| newer_version(since))
}
