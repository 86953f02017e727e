//! Stored workloads with their whole status, by owner, and the events about them.

use std::collections::{BTreeMap, HashMap};

use podfate_cluster::UnreadKind;
use podfate_data::pod::controller_of;
use podfate_data::time::Timestamp;
use podfate_data::{GroupKind, ObjectKey, Text, Value};

use super::kinds::{kind_of, workloads};

/// How many owners may stand above a pod. It ends a circle of references.
pub(super) const DEEPEST: usize = 8;

/// A scheduler, a kubelet or a controller that runs acts on an object well within so many seconds.
pub(super) const PATIENCE: i64 = 120;

/// The UID of an object that was written by hand.
pub(super) const NO_UID: &str = "unknown";

/// An event, of either API group.
pub(super) struct Event {
    uid: Text,
    pub(super) is_warning: bool,
    pub(super) reason: Text,
    pub(super) message: Text,
    pub(super) actor: Text,
    /// The container that it is about, if any.
    pub(super) container: Text,
    pub(super) first: Option<i64>,
    pub(super) last: Option<i64>,
}

/// Where the objects come from.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Provenance {
    #[default]
    Live,
    Dump,
    /// It keeps no events, no finished pods and little status.
    Snapshot,
}

#[derive(Default)]
pub(super) struct Objects {
    all: BTreeMap<ObjectKey, Value>,
    children: HashMap<ObjectKey, Vec<ObjectKey>>,
    /// By namespace, kind and name.
    events: HashMap<[Text; 3], Vec<Event>>,
    /// The kinds that could not be read.
    pub(super) hidden: Vec<UnreadKind>,
    pub(super) provenance: Provenance,
    /// The present, in seconds; for files, the latest time in them.
    pub(super) now: i64,
    /// Whether `now` is near the present. Files show that only by events and nodes' heartbeats.
    pub(super) has_clock: bool,
}

/// A time in seconds.
pub(super) fn time(value: &Value) -> Option<i64> {
    Timestamp::parse(value.str()).map(Timestamp::seconds)
}

pub(super) fn created(object: &Value) -> Option<i64> {
    time(&object["metadata"]["creationTimestamp"])
}

/// The condition of that type; null if there is none.
pub(super) fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    object["status"]["conditions"].items().iter().find(|it| it["type"] == name).unwrap_or(Value::null())
}

/// The key of the object that one of the `ownerReferences` of `object` names.
pub(super) fn owner_key(object: &Value, reference: &Value) -> ObjectKey {
    ObjectKey { kind: kind_of(reference), namespace: object.namespace().into(), name: reference["name"].text() }
}

/// A new object may have the name of an earlier one.
fn is_same(uid: &str, object: &Value) -> bool {
    let own = object["metadata"]["uid"].str();
    uid.is_empty() || own.is_empty() || own == NO_UID || own == uid
}

impl Objects {
    pub(super) fn new(provenance: Provenance) -> Objects {
        let now = if provenance == Provenance::Live { jiff::Timestamp::now().as_second() } else { 0 };
        Objects { provenance, now, has_clock: provenance == Provenance::Live, ..Objects::default() }
    }

    /// Whether somebody should have acted by now on what happened at `since`.
    pub(super) fn is_overdue(&self, since: Option<i64>) -> bool {
        self.provenance != Provenance::Snapshot && since.is_some_and(|since| self.now - since > PATIENCE)
    }

    /// Whether `moment` is known to be less than so many seconds ago.
    pub(super) fn is_within(&self, seconds: i64, moment: Option<i64>) -> bool {
        self.has_clock && moment.is_some_and(|moment| self.now - moment < seconds)
    }

    pub(super) fn add(&mut self, object: Value) {
        let heartbeat = time(&condition(&object, "Ready")["lastHeartbeatTime"]);
        let containers = object["status"]["containerStatuses"].items().iter();
        let started = containers.filter_map(|it| time(&it["state"]["running"]["startedAt"])).max();
        self.now = self.now.max(created(&object).max(heartbeat).max(started).unwrap_or(0));
        self.has_clock |= heartbeat.is_some() || object["kind"] == "Event";
        if object["kind"] == "Event" {
            return self.add_event(&object);
        }
        let key = ObjectKey::of(&object);
        if !self.all.contains_key(&key) {
            for reference in object["metadata"]["ownerReferences"].items() {
                self.children.entry(owner_key(&object, reference)).or_default().push(key.clone());
            }
        }
        self.all.insert(key, object);
    }

    fn add_event(&mut self, event: &Value) {
        let first_of = |fields: &[&Value]| fields.iter().find(|it| !it.is_empty()).map(|it| (*it).clone());
        let one = |fields: &[&Value]| first_of(fields).unwrap_or_default();
        let about = one(&[&event["involvedObject"], &event["regarding"]]);
        let first = time(&one(&[&event["firstTimestamp"], &event["eventTime"], &event["deprecatedFirstTimestamp"]]));
        let lasts = [&event["series"]["lastObservedTime"], &event["lastTimestamp"], &event["deprecatedLastTimestamp"]];
        let last = time(&one(&lasts)).or(first);
        self.now = self.now.max(last.unwrap_or(0));
        let container = about["fieldPath"].str().split(['{', '}']).nth(1).unwrap_or_default().into();
        let actors = [&event["source"]["component"], &event["reportingComponent"], &event["reportingController"]];
        let key = [event.namespace().into(), about["kind"].text(), about["name"].text()];
        self.events.entry(key).or_default().push(Event {
            uid: about["uid"].text(),
            is_warning: event["type"] == "Warning",
            reason: event["reason"].text(),
            message: one(&[&event["message"], &event["note"]]).text(),
            actor: one(&actors).text(),
            container,
            first,
            last,
        });
    }

    pub(super) fn get(&self, key: &ObjectKey) -> Option<&Value> {
        self.all.get(key)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&ObjectKey, &Value)> {
        self.all.iter()
    }

    /// The objects that name `key` as an owner, whether it is stored or not.
    pub(super) fn owned_by(&self, key: &ObjectKey) -> impl Iterator<Item = &Value> {
        self.children.get(key).into_iter().flatten().filter_map(|child| self.all.get(child))
    }

    /// The objects that `owner` owns, the oldest first.
    pub(super) fn children(&self, owner: &Value) -> Vec<&Value> {
        let key = ObjectKey::of(owner);
        let is_its = |child: &&Value| {
            let mut references = child["metadata"]["ownerReferences"].items().iter();
            references.any(|it| it["name"] == owner.name() && is_same(it["uid"].str(), owner))
        };
        let mut children: Vec<_> = self.owned_by(&key).filter(is_its).collect();
        children.sort_by_cached_key(|child| (created(child), Text::from(child.name())));
        children
    }

    /// The workload that controls `object`, if it is stored.
    pub(super) fn controller(&self, object: &Value) -> Option<&Value> {
        let reference = controller_of(object)?;
        let key = owner_key(object, reference);
        self.get(&key).filter(|owner| workloads().contains(&key.kind) && is_same(reference["uid"].str(), owner))
    }

    /// The highest workload above `object`, or itself.
    pub(super) fn top<'a>(&'a self, object: &'a Value) -> &'a Value {
        std::iter::successors(Some(object), |object| self.controller(object)).take(DEEPEST).last().unwrap_or(object)
    }

    /// The events about `object`, the latest first.
    pub(super) fn events(&self, object: &Value) -> Vec<&Event> {
        let key = [object.namespace().into(), object["kind"].text(), object.name().into()];
        let mut events: Vec<_> =
            self.events.get(&key).into_iter().flatten().filter(|event| is_same(&event.uid, object)).collect();
        events.sort_by_key(|event| event.last);
        events.reverse();
        events
    }

    /// The latest warning about `object` for each reason, the latest first.
    pub(super) fn warnings(&self, object: &Value) -> Vec<&Event> {
        let mut warnings: Vec<&Event> = Vec::new();
        for event in self.events(object).into_iter().filter(|event| event.is_warning) {
            if warnings.iter().all(|known| (&known.reason, &known.container) != (&event.reason, &event.container)) {
                warnings.push(event);
            }
        }
        warnings
    }

    pub(super) fn hide(&mut self, kind: &GroupKind, why: String) {
        if self.hidden.iter().all(|known| known.kind != *kind) {
            self.hidden.push(UnreadKind { kind: kind.clone(), why, except: Vec::new() });
        }
    }
}
