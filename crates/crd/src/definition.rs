//! A CustomResourceDefinition and the versions that it serves (`customResourceStrategy.PrepareForCreate` and
//! `customResourceStrategy.Validate`, k8s.io/apiextensions-apiserver/pkg/registry/customresource/strategy.go).

use std::collections::BTreeSet;

use podfate_data::go::Quoted;
use podfate_data::{Cause, Gate, ServerVersion, Text, Value, Version};
use podfate_registry::gates;
use podfate_schema::{DecodeError, Decoded};

use crate::memo::Memo;
use crate::node::Node;
use crate::report::Report;
use crate::{Validated, decode, openapi, rules, structure};

/// Validation ratcheting: an update is not refused for an invalid value that it leaves unchanged.
const RATCHETING: Gate = gates::CRD_VALIDATION_RATCHETING;

/// A CustomResourceDefinition, with what has been compiled for it.
pub struct Definition {
    object: Value,
    pub(crate) patterns: Memo<Text, Result<podfate_re2::Regex, podfate_re2::Error>>,
    pub(crate) programs: Memo<(Version, Text), rules::Compiled>,
}

impl Definition {
    /// Takes the object as authored or as dumped. This does no work.
    pub fn new(object: Value) -> Definition {
        Definition { object, patterns: Memo::default(), programs: Memo::default() }
    }

    /// The object as it was given.
    pub fn object(&self) -> &Value {
        &self.object
    }

    /// The version with this name, if it is served.
    pub fn served<'a>(&'a self, name: &str, release: &'a ServerVersion) -> Option<Served<'a>> {
        let entry = self.served_entries().find(|entry| entry["name"] == name)?;
        Some(Served { definition: self, entry, release })
    }

    fn served_entries(&self) -> impl Iterator<Item = &Value> {
        self.object["spec"]["versions"].items().iter().filter(|entry| entry["served"].is_true())
    }
}

/// One version of a custom resource, on one release of Kubernetes.
#[derive(Clone, Copy)]
pub struct Served<'a> {
    pub(crate) definition: &'a Definition,
    pub(crate) entry: &'a Value,
    pub(crate) release: &'a ServerVersion,
}

impl<'a> Served<'a> {
    /// Whether the definition holds a schema for this version. Without one, only metadata is checked.
    pub fn has_schema(self) -> bool {
        !self.schema().is_null()
    }

    /// The warning that comes with every answer about a deprecated version.
    pub fn deprecation_warning(self) -> Option<String> {
        if !self.entry["deprecated"].is_true() {
            return None;
        }
        if let Some(text) = self.entry["deprecationWarning"].as_str() {
            return Some(text.into());
        }
        let spec = &self.definition.object["spec"];
        let named = |version: &str| format!("{}/{version} {}", spec["group"].str(), spec["names"]["kind"].str());
        let own = self.entry["name"].str();
        let current = self.definition.served_entries().filter(|entry| !entry["deprecated"].is_true());
        let best = current.map(|entry| entry["name"].str()).max_by_key(|name| maturity(name));
        let advice = best.filter(|best| maturity(best) > maturity(own)).map(|best| format!("; use {}", named(best)));
        Some(format!("{} is deprecated{}", named(own), advice.unwrap_or_default()))
    }

    /// Prunes unknown fields and stray nulls, reads metadata as its Go type does, and applies defaults.
    pub fn decode(self, object: Value) -> Result<Decoded, DecodeError> {
        let prunes = self.has_schema() && !self.definition.object["spec"]["preserveUnknownFields"].is_true();
        decode::run(object, self.schema(), prunes, self.release)
    }

    /// An admitted object as it comes back from storage, where the storage version's schema prunes and defaults it
    /// (`schemaCoercingConverter`, pkg/apiserver/customresource_handler.go). `None` if this is the storage version, or
    /// if a webhook converts.
    pub fn through_storage(self, object: &Value) -> Option<Value> {
        let spec = &self.definition.object["spec"];
        let entry = spec["versions"].items().iter().find(|entry| entry["storage"].is_true())?;
        if entry["name"] == self.entry["name"] || spec["conversion"]["strategy"] == "Webhook" {
            return None;
        }
        let stored = Served { entry, ..self }.decode(object.clone()).ok()?;
        Some(self.decode(stored.object).ok()?.object)
    }

    /// Resets `status` if there is a status subresource, and sets `metadata.generation`.
    pub fn prepare(self, object: &mut Value, old: Option<&Value>) {
        if self.entry["subresources"].has("status") {
            match old.and_then(|old| old.get("status")) {
                Some(stored) => object.set("status", stored),
                None => _ = object.remove("status"),
            }
        }
        let content = |whole: &Value| {
            let mut content = whole.clone();
            content.remove("metadata");
            content
        };
        let generation = old.map_or(1, |old| {
            old["metadata"]["generation"].int().saturating_add((content(old) != content(object)).into())
        });
        object.entry("metadata").set("generation", generation);
    }

    /// Validates a prepared object. `earlier` holds the errors in its metadata, which can keep the CEL rules from
    /// running.
    pub fn validate(self, object: &Value, old: Option<&Value>, earlier: &[Cause]) -> Validated {
        let mut report = Report::new(self);
        let root = Node::root(object, self.schema(), old);
        openapi::check(&root, &mut report);
        structure::scale(object, &mut report);
        structure::embedded(&root, &mut report);
        if old.is_none_or(|old| self.lists_are_sound(old)) {
            structure::lists(&root, &mut report);
        }
        rules::check(&root, earlier, &mut report);
        if report.found.faults.is_empty() {
            report.found.warnings.extend(self.finalizer_warnings(object, old));
        }
        report.found
    }

    pub(crate) fn ratchets(self) -> bool {
        self.release.enabled(RATCHETING)
    }

    fn schema(self) -> &'a Value {
        &self.entry["schema"]["openAPIV3Schema"]
    }

    /// Whether no list of type `set` or `map` has duplicates. An update is checked for them only if the stored object
    /// has none.
    fn lists_are_sound(self, object: &Value) -> bool {
        let mut report = Report::new(self);
        structure::lists(&Node::root(object, self.schema(), None), &mut report);
        report.found.faults.is_empty()
    }

    fn finalizer_warnings(self, object: &Value, old: Option<&Value>) -> Vec<String> {
        fn names(object: &Value) -> BTreeSet<&str> {
            object["metadata"]["finalizers"].strs().collect()
        }
        let (now, before) = (names(object), old.map(names).unwrap_or_default());
        let added = now.difference(&before).filter(|_| self.release.since(29));
        let bare =
            added.filter(|name| !name.contains('/') && !["kubernetes", "orphan", "foregroundDeletion"].contains(name));
        bare.map(|name| {
            let path = if name.contains('.') && self.release.since(32) { " including a path (/)" } else { "" };
            format!(
                "metadata.finalizers: {}: prefer a domain-qualified finalizer name{path} to avoid accidental conflicts \
                 with other finalizer writers",
                Quoted(name)
            )
        })
        .collect()
    }
}

/// Orders `v1alpha1`, `v2alpha1`, `v1beta1`, `v1`, `v2`. Any other name comes before them all.
fn maturity(name: &str) -> Option<(u8, u32, u32)> {
    let rest = name.strip_prefix('v')?;
    let stages = [(0, "alpha"), (1, "beta")].into_iter();
    let staged = stages.filter_map(|(stage, word)| Some((stage, rest.split_once(word)?))).next();
    let (stage, (major, minor)) = staged.unwrap_or((2, (rest, "0")));
    Some((stage, major.parse().ok()?, minor.parse().ok()?))
}
