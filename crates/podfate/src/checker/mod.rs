//! Judges manifests against a prepared cluster.

mod aftermath;
mod alternatives;
mod earlier;
mod early;
mod effects;
mod helm;
mod implied;
mod install;
mod lag;
mod needs;
mod order;
mod plan;
mod record;
mod rules;
mod run;
mod settle;
mod subjects;
mod unpruned;

use std::collections::HashMap;

use podfate_admission::request::{as_scaled, as_stored, merged};
use podfate_cluster::{Builder, User, applied};
use podfate_data::{ObjectKey, Value};
use podfate_engine::Engine;
use podfate_engine::fate::{Fate, Question};
use podfate_finding::{Finding, Id};

use crate::cluster_source::{ClusterSource, Origins};
use crate::input::Manifest;
use crate::report::{Diagnostic, Judged, hide_read_values, hide_stored_values};
use earlier::manifest_of;
pub use effects::add_effects;
pub use run::{Applying, Run};
pub use subjects::{Rerender, Subjects};

/// Inputs per parallel task where each takes little work, so that a small release stays on one thread.
const BATCH: usize = 512;

/// An engine whose cluster includes the inputs.
pub struct Checker<'a> {
    source: &'a ClusterSource,
    engine: Engine,
    origins: Origins,
    stored: HashMap<ObjectKey, Stored>,
    /// The inputs that an installer sends as a ServiceAccount.
    senders: HashMap<ObjectKey, User>,
    /// What a policy writes for the inputs, and the cluster holds beside them.
    made: Vec<Manifest>,
}

/// An object that an input updates.
struct Stored {
    object: Value,
    /// The manifest that it was made from, if that is known.
    manifest: Option<Value>,
    is_presumed_bound: bool,
    is_dump: bool,
}

impl<'a> Checker<'a> {
    /// `old` are the stored objects that some of the `inputs` update.
    pub fn new(source: &'a ClusterSource, inputs: &[Manifest], old: &[Manifest]) -> anyhow::Result<Checker<'a>> {
        Checker::beside(source, inputs, Vec::new(), old)
    }

    fn beside(
        source: &'a ClusterSource,
        inputs: &[Manifest],
        made: Vec<Manifest>,
        old: &[Manifest],
    ) -> anyhow::Result<Checker<'a>> {
        let (engine, origins) =
            if made.is_empty() { source.cluster(inputs) } else { source.cluster(&[inputs, &made].concat()) }?;
        let mut reader = Builder::new(source.settings.clone(), podfate_engine::kinds());
        source
            .objects
            .manifests
            .iter()
            .chain(inputs)
            .filter(|_| !old.is_empty())
            .for_each(|manifest| reader.define(&manifest.object));
        // The engine holds these with the inputs applied, so the stored originals come from the dumps.
        let dumps = source.objects.manifests.iter().map(|manifest| &manifest.object);
        let dumps = dumps.filter(|object| !old.is_empty() && object["metadata"].has("uid"));
        let dumps: HashMap<_, _> = dumps.map(|dump| (ObjectKey::of(&engine.placed(dump.clone())), dump)).collect();
        let mut stored = HashMap::new();
        for manifest in old {
            let object = reader.stored_form(manifest.object.clone());
            let object = object.map_err(|defect| manifest.origin.excerpt(&defect.path, "").error(defect.message))?;
            let own = if object["metadata"].has("uid") {
                Stored { manifest: manifest_of(&manifest.object), object, is_presumed_bound: false, is_dump: true }
            } else {
                let placed = engine.placed(manifest.object.clone());
                let held = dumps.get(&ObjectKey::of(&placed)).copied();
                let (object, is_presumed_bound) = as_stored(&engine, &manifest.object, held, &source.user);
                Stored { object, manifest: Some(placed), is_presumed_bound, is_dump: false }
            };
            stored.insert(ObjectKey::of(&own.object), own);
        }
        let sender = |manifest: &Manifest| {
            let account = manifest.release.as_ref()?.account.clone()?;
            Some((ObjectKey::of(&engine.placed(manifest.object.clone())), account))
        };
        let senders = inputs.iter().filter_map(sender).collect();
        Ok(Checker { source, engine, origins, stored, senders, made })
    }

    fn sender_of(&self, object: &Value) -> &User {
        let account = if self.senders.is_empty() { None } else { self.senders.get(&self.key_of(object)) };
        account.unwrap_or(&self.source.user)
    }

    /// The engine.
    pub fn cluster(&self) -> &Engine {
        &self.engine
    }

    fn key_of(&self, object: &Value) -> ObjectKey {
        ObjectKey::of(&self.engine.placed(object.clone()))
    }

    /// The object before the inputs are applied, from the cluster or from `--old`.
    fn earlier(&self, key: &ObjectKey) -> Option<Value> {
        self.engine.before_inputs(key).or_else(|| self.stored.get(key).map(|stored| stored.object.clone()))
    }

    /// Whether `--old` gives the object as it was written, and not as a dump.
    fn is_earlier_manifest(&self, key: &ObjectKey) -> bool {
        self.stored.get(key).is_some_and(|stored| !stored.is_dump)
    }

    /// Calls `answer` with the request that `kubectl apply` would make for `object`.
    pub fn with_question<T>(&self, object: &Value, answer: impl FnOnce(Question) -> T) -> T {
        let (placed, user) = (|| self.engine.placed(object.clone()), self.sender_of(object));
        if let Some(mut stored) =
            self.source.live.as_ref().and_then(|live| live.stored(&self.engine.resource_of(object), &placed()))
        {
            let earlier = manifest_of(&stored).filter(|_| !object["metadata"].has("uid"));
            stored.entry("metadata").remove("managedFields");
            let sent = earlier.map_or_else(|| applied(&stored, object), |earlier| merged(&stored, &earlier, &placed()));
            return answer(Question { object: &sent, old: Some(&stored), user });
        }
        let old = if self.stored.is_empty() { None } else { self.stored.get(&ObjectKey::of(&placed())) };
        // A manifest with a uid is an edited dump, and replaces the stored object instead of being merged.
        let earlier =
            old.and_then(|old| Some((&old.object, old.manifest.as_ref()?))).filter(|_| !object["metadata"].has("uid"));
        let sent = earlier.map(|(stored, manifest)| merged(stored, manifest, &placed()));
        let scaled = || {
            let is_unscaled = old.is_none() && object["spec"].has("template") && !object["spec"].has("replicas");
            let key = is_unscaled.then(|| ObjectKey::of(&placed()))?;
            Some(as_scaled(object, &self.engine.get(&key.kind, &key.namespace, &key.name).present()?))
        };
        let sent = sent.or_else(scaled);
        answer(Question { object: sent.as_ref().unwrap_or(object), old: old.map(|old| &old.object), user })
    }

    /// The question about `object`, if it is plain that it is created as it is written.
    fn plain_question<'q>(&'q self, object: &'q Value) -> Option<Question<'q>> {
        let is_as_written = |question: Question| question.old.is_none() && std::ptr::eq(question.object, object);
        let is_plain =
            self.source.live.is_none() && self.stored.is_empty() && self.with_question(object, is_as_written);
        is_plain.then(|| Question { object, old: None, user: self.sender_of(object) })
    }

    /// What becomes of `object` when the user applies it.
    pub fn fate(&self, object: &Value) -> Fate {
        self.fate_on(&self.engine, object, false, None, |_, _| {})
    }

    /// The same on a copy of the engine. If it `is_new`, it replaces any stored object instead of updating it. `amend`
    /// gets the fate with the stored object. Only a [plain question](Checker::plain_question) may be `judged` already.
    fn fate_on(
        &self,
        engine: &Engine,
        object: &Value,
        is_new: bool,
        judged: Option<Fate>,
        amend: impl FnOnce(&mut Fate, Option<&Value>),
    ) -> Fate {
        let is_as_written = is_new || judged.is_some();
        let answer = |question: Question| {
            let mut fate = judged.unwrap_or_else(|| podfate_engine::judge(engine, question));
            amend(&mut fate, question.old);
            self.source.waivers.look_at(&fate);
            hide_read_values(&mut fate);
            question.old.into_iter().for_each(|stored| hide_stored_values(&mut fate, stored, object));
            if question.old.is_none() && !is_new && !self.stored.is_empty() {
                let message = format!("new, since --old does not hold it: {}", fate.subject);
                fate.findings.push(Finding::note(Id::Assumed, message).by("podfate"));
            }
            if question.old.is_some() && self.stored.get(&fate.subject).is_some_and(|old| old.is_presumed_bound) {
                fate.findings.push(Finding::note(Id::Assumed, format!("{} is bound", fate.subject)).by("podfate"));
            }
            fate
        };
        if is_as_written {
            answer(Question { object, old: None, user: self.sender_of(object) })
        } else {
            self.with_question(object, answer)
        }
    }

    /// The fate of `manifest`, with each finding at its source line.
    pub fn judge(&self, manifest: &Manifest) -> Judged {
        self.locate(manifest, self.fate(&manifest.object))
    }

    /// Finds the source lines of a fate's findings, and adds what only the text of `manifest` shows.
    pub fn locate(&self, manifest: &Manifest, mut fate: Fate) -> Judged {
        fate.findings.iter_mut().for_each(|finding| self.source.waivers.ignore(&fate.subject, finding));
        let diagnostic = |finding| Diagnostic::located(finding, Some(&manifest.origin), &self.origins);
        let mut diagnostics = self.repeated_keys(manifest, &fate.subject);
        diagnostics.extend(fate.findings.iter().map(diagnostic));
        match manifest.looked_up() {
            [] => Judged::new(&self.engine, &manifest.object, fate, diagnostics),
            looked_up => Judged::of_looked_up(looked_up, &manifest.object, fate, diagnostics),
        }
    }

    /// Warns of duplicate YAML keys. Of a List, only the first item reports them, so that each shows once.
    fn repeated_keys(&self, manifest: &Manifest, subject: &ObjectKey) -> Vec<Diagnostic> {
        let origin = &manifest.origin;
        let is_first = origin.within.tokens().all(|token| token == "items" || token == "0");
        let warn = |(key, offset): &(podfate_data::Text, usize)| {
            let message = format!("{key} is set twice in one map, and the first value is lost");
            let mut finding =
                Finding::warning(Id::DuplicateKey, message).by("kubectl").help("Merge the two, or remove one.");
            self.source.waivers.ignore(subject, &mut finding);
            Diagnostic {
                excerpt: Some(origin.excerpt_at(*offset..offset + key.len(), "this one wins")),
                ..Diagnostic::of(&finding)
            }
        };
        origin.document.repeated_keys.iter().filter(|_| is_first).map(warn).collect()
    }
}
