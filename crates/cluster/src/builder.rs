//! Builds a [`Cluster`] from manifests and dumps.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use podfate_data::{GroupKind, Gvk, ObjectKey, ServerVersion, Text, Value};
use podfate_schema::Availability;

use crate::cluster::{Cluster, Input};
use crate::defect::Defect;
use crate::kinds::{CRD, KindInfo};
use crate::loosening;
use crate::overlay::Overlay;
use crate::serving::{Definitions, place};
use crate::settings::{Settings, VALUES_LEFT_OUT};
use crate::store::Store;

/// A namespace and a name.
type Slot = (Text, Text);

/// Collects a cluster's objects: first all of [`Builder::define`], then [`Builder::add`], then [`Builder::join`].
pub struct Builder {
    settings: Settings,
    objects: HashMap<GroupKind, BTreeMap<Slot, Value>>,
    /// What was added since `objects` was last read. Sorting many at once is cheaper than placing each.
    added: BTreeMap<GroupKind, Vec<(Slot, Value)>>,
    definitions: Definitions,
    whole: HashSet<GroupKind>,
    inputs: HashMap<ObjectKey, Input>,
}

impl Builder {
    /// Starts from a default cluster. `kinds` is the table of kinds that podfate reads.
    pub fn new(settings: Settings, kinds: &'static [KindInfo]) -> Builder {
        Builder {
            settings,
            objects: HashMap::default(),
            added: BTreeMap::new(),
            definitions: Definitions::new(kinds),
            whole: HashSet::default(),
            inputs: HashMap::default(),
        }
    }

    /// Learns the kind that `object` defines, if it is a CustomResourceDefinition.
    pub fn define(&mut self, object: &Value) {
        if object["kind"] == CRD.kind.as_str() && Gvk::of(object).group_kind() == CRD {
            self.definitions.define(object);
        }
    }

    /// `object` as the server would store it. This is the costly part of adding it, and can run in parallel.
    pub fn stored_form(&self, mut object: Value) -> Result<Value, Defect> {
        let resource = self.definitions.resource_of(&object);
        place(&resource, &mut object, &self.settings.namespace);
        let Some(release) = self.release_serving(&resource.gvk) else { return Ok(object) };
        let decoded = podfate_schema::decode(object.clone(), &resource.gvk, &release);
        let mut stored = decoded.map_err(|error| Defect::new(&object, error.pointer, error.explanation))?.object;
        podfate_registry::set_defaults(&resource.gvk, &mut stored, &release);
        if stored["metadata"].has("managedFields") {
            stored.entry("metadata").remove("managedFields");
        }
        Ok(stored)
    }

    /// The first unknown field of `object`, which [`Builder::stored_form`] drops.
    pub fn unknown_field(&self, object: &Value) -> Option<Defect> {
        let gvk = Gvk::of(object);
        let decoded = podfate_schema::decode(object.clone(), &gvk, &self.release_serving(&gvk)?).ok()?;
        let field = decoded.unknown_fields.into_iter().next()?;
        let advice = field.suggestion.map(|advice| format!("; {advice}")).unwrap_or_default();
        Some(Defect::new(object, field.pointer, format!("it has no field {}{advice}", field.path)))
    }

    /// The release whose schema reads `gvk`, if it is built in. Files may be older or newer than the version asked for.
    fn release_serving(&self, gvk: &Gvk) -> Option<ServerVersion> {
        match podfate_schema::availability(gvk, &self.settings.release) {
            Availability::Served(_) | Availability::OffByDefault(_) => Some(self.settings.release.clone()),
            Availability::NotYet { since } => Some(ServerVersion::stock(since)),
            _ => None,
        }
    }

    /// Adds one of the cluster's own objects, in its [`Builder::stored_form`]. Its kind then counts as fully listed.
    pub fn add(&mut self, stored: Value) {
        let ObjectKey { kind, namespace, name } = ObjectKey::of(&stored);
        self.added.entry(kind).or_default().push(((namespace, name), stored));
    }

    /// Of two objects with one key, the later wins.
    fn sort_in_added(&mut self) {
        for (kind, added) in std::mem::take(&mut self.added) {
            self.whole.insert(kind.clone());
            self.objects.entry(kind).or_default().append(&mut added.into_iter().collect());
        }
    }

    /// Says that every object of `kind` was added, even if there is none.
    pub fn listed_whole(&mut self, kind: GroupKind) {
        self.whole.insert(kind);
    }

    /// Applies an input, in its [`Builder::stored_form`], as `kubectl apply` would: what it leaves out of an existing
    /// object stays.
    pub fn join(&mut self, stored: Value) {
        self.sort_in_added();
        let key = ObjectKey::of(&stored);
        let objects = self.objects.entry(key.kind.clone()).or_default();
        let slot = (key.namespace.clone(), key.name.clone());
        let existing = objects.get(&slot).filter(|_| !self.inputs.contains_key(&key));
        let joined = existing.map_or_else(|| stored.clone(), |existing| applied(existing, &stored));
        let role = KindInfo::find(self.definitions.known, &key.kind).map(|info| info.role);
        let loosened = loosening::warnings(existing, &joined, role, self.whole.contains(&key.kind));
        let is_changed = existing.is_none_or(|existing| !restates(&stored, existing));
        let before = objects.insert(slot, joined);
        // Of an object that is given twice, the first tells what the cluster had.
        let input = self.inputs.entry(key).or_insert(Input { before, is_changed, loosened: Vec::new() });
        input.is_changed = is_changed;
        input.loosened.extend(loosened);
    }

    /// Indexes the objects for look-ups.
    pub fn build(mut self) -> Cluster {
        self.sort_in_added();
        let Builder { settings, objects, definitions, whole, inputs, .. } = self;
        let stores: HashMap<_, _> = objects.into_iter().map(|(kind, objects)| (kind, Store::new(objects))).collect();
        Cluster {
            settings: settings.into(),
            stores: stores.into(),
            whole: whole.into(),
            inputs: inputs.into(),
            definitions: definitions.into(),
            overlay: Overlay::default(),
        }
    }
}

/// Whether applying `input` leaves `existing` as it is, apart from metadata, defaults and an injected `caBundle`.
fn restates(input: &Value, existing: &Value) -> bool {
    let is_settled = |(key, value): &(Text, Value)| {
        matches!(key.as_str(), "metadata" | "caBundle") || restates(value, &existing[key.as_str()])
    };
    // Omitting one of these makes a webhook or policy match more, so that counts as a change.
    let is_kept = |field: &str| existing[field].is_empty() || existing[field] == input[field];
    let narrowing = ["matchConditions", "namespaceSelector", "objectSelector"];
    match (input, existing) {
        (Value::Map(_), _) => input.entries().iter().all(is_settled) && narrowing.into_iter().all(is_kept),
        (Value::List(own), Value::List(theirs)) => {
            own.len() == theirs.len() && own.iter().zip(theirs.iter()).all(|(own, theirs)| restates(own, theirs))
        }
        _ => input == existing,
    }
}

/// `existing` once `input` is applied to it: what the input leaves out stays.
pub fn applied(existing: &Value, input: &Value) -> Value {
    let mut input = input.clone();
    input.remove("status");
    let mut result = overlaid(existing, &input);
    let is_given = |field: &str| {
        existing[field].entries().iter().all(|(key, _)| input[field].has(key) || input["stringData"].has(key))
    };
    if existing.annotations().has(VALUES_LEFT_OUT) && ["data", "binaryData"].into_iter().all(is_given) {
        result.entry("metadata").entry("annotations").remove(VALUES_LEFT_OUT);
    }
    // The quota controller copies new limits to the status, which is what admission reads.
    if result["kind"] == "ResourceQuota" && result["status"].has("hard") {
        let hard = result["spec"]["hard"].clone();
        result.entry("status").set("hard", hard);
    }
    result
}

fn overlaid(below: &Value, above: &Value) -> Value {
    if below.as_map().is_none() || above.as_map().is_none() {
        return above.clone();
    }
    let merged = above.entries().iter().map(|(key, value)| (key.clone(), overlaid(&below[key.as_str()], value)));
    below.entries().iter().cloned().chain(merged).collect::<podfate_data::Map>().into()
}
