//! What a release has done to a cluster by some moment. The objects are indexed once, with every admitted input among
//! them, and an overlay hides those that are not there yet.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use podfate_data::resources::ResourceList;
use podfate_data::{GroupKind, ObjectKey, Text, Value};

use crate::kinds::{CRD, key};

/// What new nodes count against the limits of node pools, by autoscaler and pool.
pub type PoolUse = HashMap<(&'static str, Text), ResourceList>;

/// The changes over a [`Cluster`](crate::Cluster)'s shared objects. A copy is cheap.
#[derive(Clone, Default)]
pub struct Overlay {
    /// When the new inputs come to exist.
    pub timeline: Arc<Timeline>,
    /// When the cluster is looked at; `None` once everything is applied.
    pub moment: Option<Moment>,
    /// What the inputs so far add to the use of each ResourceQuota. An amount is negative where they free some.
    pub quota_use: Arc<HashMap<ObjectKey, ResourceList>>,
    /// What the nodes that are added for the inputs so far take of their pools' limits.
    pub pool_use: Arc<PoolUse>,
    /// The forms in which the subject's own file has objects that another input replaces.
    pub own: Arc<HashMap<ObjectKey, Option<Value>>>,
    /// Which of their orders policies run in that have no fixed one. In the first, they go by name.
    pub policy_order: usize,
}

/// The objects that do not exist throughout.
#[derive(Default)]
pub struct Timeline {
    /// The inputs that the cluster does not hold yet, of the kinds for which [`Timeline::follows`].
    pub arrivals: HashMap<ObjectKey, Arrival>,
    /// What is refused, or what an upgrade deletes.
    missing: HashSet<ObjectKey>,
    /// The kinds that those define, each with its definition.
    undefined: HashMap<GroupKind, ObjectKey>,
}

/// When an input comes to exist.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// Its release. To other releases it is always there, since nothing orders them.
    pub release: usize,
    /// The requests after this turn find it. With `usize::MAX`, only controllers do.
    pub turn: usize,
    /// Whether only hooks find it, as when Helm deletes it after them.
    pub is_only_for_hooks: bool,
    /// Whether the cluster is known to lack it before.
    pub is_sure: bool,
}

/// A point in one release.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// The release.
    pub release: usize,
    /// The turn in which the request is sent.
    pub sent: usize,
    /// The turn until which controllers and kubelets can try again, since the installer then waits for them.
    pub awaited: usize,
    /// Whether the subject is a hook.
    pub is_hook: bool,
    /// Whether an object that the cluster may have already counts as there.
    pub is_lenient: bool,
}

/// What the API server looks up once for a request.
fn is_read_at_once(kind: &GroupKind) -> bool {
    matches!(
        (kind.group.as_str(), kind.kind.as_str()),
        ("", "Namespace" | "ServiceAccount")
            | ("node.k8s.io", "RuntimeClass")
            | ("scheduling.k8s.io", "PriorityClass")
            | ("apiextensions.k8s.io", "CustomResourceDefinition")
            | ("admissionregistration.k8s.io", "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration")
    )
}

impl Timeline {
    /// Whether it matters when an object of `kind` arrives.
    pub fn follows(kind: &GroupKind) -> bool {
        let is_awaited = matches!(kind.kind.as_str(), "ConfigMap" | "PersistentVolumeClaim" | "Secret");
        is_read_at_once(kind) || is_awaited && kind.group.is_empty()
    }

    /// Says that `object`, which is in its namespace, does not exist.
    pub fn take_out(&mut self, object: &Value) {
        let (key, spec) = (ObjectKey::of(object), &object["spec"]);
        if key.kind == CRD {
            let kind = GroupKind { group: spec["group"].text(), kind: spec["names"]["kind"].text() };
            self.undefined.insert(kind, key.clone());
        }
        self.missing.insert(key);
    }

    /// Whether the object was taken out.
    pub fn is_missing(&self, key: &ObjectKey) -> bool {
        self.missing.contains(key)
    }

    /// The definition of `kind`, if that was taken out.
    pub fn missing_definition(&self, kind: &GroupKind) -> Option<&ObjectKey> {
        self.undefined.get(kind)
    }
}

impl Moment {
    /// The moment for all that follows the user's own request.
    #[must_use]
    pub fn settled(self) -> Moment {
        Moment { sent: self.awaited, ..self }
    }

    /// Whether an object of `kind` with this arrival does not exist now.
    pub fn lacks(&self, kind: &GroupKind, arrival: &Arrival) -> bool {
        let now = if is_read_at_once(kind) { self.sent } else { self.awaited };
        arrival.release == self.release
            && (arrival.turn > now || arrival.is_only_for_hooks && !self.is_hook)
            && (arrival.is_sure || !self.is_lenient)
    }
}

impl Overlay {
    /// Whether the object does not exist at this moment, whatever the index holds.
    pub(crate) fn hides(&self, kind: &GroupKind, namespace: &str, name: &str) -> bool {
        if self.moment.is_none() && self.timeline.missing.is_empty() {
            return false;
        }
        let key = key(kind, namespace, name);
        self.timeline.is_missing(&key) || self.awaits(&key).is_some()
    }

    /// The object as the subject's own file has it, if another input replaces it.
    pub(crate) fn own_form(&self, kind: &GroupKind, namespace: &str, name: &str) -> Option<&Value> {
        if self.own.is_empty() { None } else { self.own.get(&key(kind, namespace, name))?.as_ref() }
    }

    /// The arrival of an input that is not there at this moment.
    pub fn awaits(&self, key: &ObjectKey) -> Option<&Arrival> {
        let moment = self.moment?;
        self.timeline.arrivals.get(key).filter(|arrival| moment.lacks(&key.kind, arrival))
    }
}
