//! A fate that is safe to print.

use std::cell::LazyCell;
use std::collections::HashSet;

use podfate_admission::request::{Author, Step, Trace};
use podfate_admission::stage::Operation;
use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Map, Text, Value};
use podfate_engine::fate::Fate;
use podfate_finding::Severity;

use super::Diagnostic;
use crate::sensitive::{self, Class, Found, Own, Read, Values};

/// A fate with its findings located, and with nothing in it that differs from run to run or must stay secret.
///
/// Only its requests, which are the user's manifest given back, may hold that manifest's own sensitive values.
pub struct Judged {
    /// The fate. Its findings have become the diagnostics.
    pub fate: Fate,
    /// The findings, in order.
    pub diagnostics: Vec<Diagnostic>,
    secrets: Own,
}

impl Judged {
    /// `fate` is that of the user's `manifest`. What the cluster adds to it is shown only where it looks like a setting.
    pub fn new(cluster: &Cluster, manifest: &Value, mut fate: Fate, diagnostics: Vec<Diagnostic>) -> Judged {
        if has_only_own_values(manifest, &fate) {
            return Judged::without(&Values::default(), manifest, fate, diagnostics);
        }
        let users: Vec<_> = fate.requests.iter().map(|trace| trace.user.clone()).collect();
        let given = LazyCell::new(|| {
            let mut given: HashSet<_> = users.iter().map(|user| user.as_str()).collect();
            sensitive::each_string(manifest, &mut |text| _ = given.insert(text));
            given
        });
        let computed = computed_annotations(cluster, &fate);
        let is_foreign = |found: &Found| {
            let is_computed = matches!(found.class, Class::Annotation(_)) && computed.contains(found.text);
            // A policy may build a path from the workload's own name or labels.
            let is_own_path = || {
                let rest: Vec<_> = found
                    .text
                    .split('/')
                    .map(|step| if !step.is_empty() && given.contains(step) { "a" } else { step })
                    .collect();
                found.text.starts_with('/') && Found { text: &rest.join("/"), ..*found }.is_plain()
            };
            !(found.is_plain()
                || given.contains(found.text)
                || is_own_path()
                || is_computed && !found.shows_a_credential())
        };
        let mut foreign = Values::of_secret(manifest);
        let mut has_foreign = sensitive::is_secret(manifest);
        for object in fate.requests.iter().flat_map(versions_with_all_values) {
            foreign.add_object(object, |found| {
                let is_foreign = is_foreign(found);
                has_foreign |= is_foreign;
                is_foreign
            });
        }
        if has_foreign {
            redact(&mut fate, &foreign, |object| {
                let object = sensitive::without_secret_data(object);
                sensitive::rewritten(&object, |found| is_foreign(found).then(|| found.stand_in()))
            });
        }
        Judged::without(&foreign, manifest, fate, diagnostics)
    }

    /// `fate` is that of the cluster's `object`, none of whose values the user gave.
    pub fn of_stored(object: &Value, mut fate: Fate, diagnostics: Vec<Diagnostic>) -> Judged {
        let mut foreign = Values::default();
        fate.requests.iter().flat_map(versions_with_all_values).for_each(|object| foreign.add_object(object, |_| true));
        redact(&mut fate, &foreign, sensitive::redacted);
        Judged::without(&foreign, object, fate, diagnostics)
    }

    /// `fate` is that of an `object` whose chart has `looked_up` some of the cluster's, and may have copied their values.
    pub fn of_looked_up(
        looked_up: &[Value],
        object: &Value,
        mut fate: Fate,
        mut diagnostics: Vec<Diagnostic>,
    ) -> Judged {
        // Any field of a custom resource may hold a password.
        if podfate_schema::built_in(&fate.gvk.group_kind()).is_none() {
            let mut values = Values::default();
            looked_up.iter().for_each(|own| values.add_object(own, |_| true));
            redact(&mut fate, &values, |object| {
                let mut object = object.clone();
                object.get_mut("spec").into_iter().for_each(|spec| values.scrub_all(spec));
                object
            });
            diagnostics.iter_mut().for_each(|diagnostic| values.scrub(&mut diagnostic.message));
        }
        Judged::of_stored(object, fate, diagnostics)
    }

    fn without(foreign: &Values, subject: &Value, mut fate: Fate, mut diagnostics: Vec<Diagnostic>) -> Judged {
        fate.findings = Vec::new();
        for object in fate.requests.iter_mut().flat_map(versions_mut) {
            if object["metadata"].has("creationTimestamp") {
                object.entry("metadata").remove("creationTimestamp");
            }
        }
        let secrets = Own::of(subject);
        for diagnostic in &mut diagnostics {
            // Nearly every subject has a note, and notes quote no values.
            let own = (diagnostic.severity != Severity::Note).then_some(&secrets);
            let labels = diagnostic.excerpt.iter_mut().chain(&mut diagnostic.related).map(|excerpt| &mut excerpt.label);
            for text in labels.chain(&mut diagnostic.help).chain([&mut diagnostic.message]) {
                foreign.scrub(text);
                own.iter().for_each(|own| own.scrub(text));
            }
        }
        Judged { fate, diagnostics, secrets }
    }

    pub(super) fn subject(&self) -> &Value {
        self.secrets.object()
    }

    /// A copy in which each excused finding says so if `are_kept`, and is left out if not.
    pub(super) fn with_excuses(&self, are_kept: bool) -> Judged {
        let mut copy = self.clone();
        copy.diagnostics.retain(|finding| are_kept || finding.excuse.is_none());
        for Diagnostic { message, excuse, .. } in &mut copy.diagnostics {
            message.extend(excuse.iter().map(|excuse| format!(" ({excuse})")));
        }
        copy
    }

    /// The subject's own sensitive values, which a text about its requests must leave out.
    pub fn secrets(&self) -> &Own {
        &self.secrets
    }
}

impl Clone for Judged {
    fn clone(&self) -> Judged {
        Judged { fate: self.fate.clone(), diagnostics: self.diagnostics.clone(), secrets: Own::of(self.subject()) }
    }
}

/// Whether `fate` holds nothing but settings and what the user gave in `manifest`, which is no Secret.
pub(super) fn has_only_own_values(manifest: &Value, fate: &Fate) -> bool {
    !sensitive::is_secret(manifest) && !fate.requests.iter().any(may_hold_foreign_values)
}

/// Controllers and built-in plugins add only settings. Any other value comes from a stored object, a real server, a
/// policy or a webhook.
fn may_hold_foreign_values(trace: &Trace) -> bool {
    trace.operation != Operation::Create
        || trace.answered
        || trace.steps.iter().any(|step| step.author == Author::Extension)
}

/// The annotations that MutatingAdmissionPolicies write. They follow from rules, which are no secret.
fn computed_annotations(cluster: &Cluster, fate: &Fate) -> HashSet<Text> {
    let kind = GroupKind::new("admissionregistration.k8s.io", "MutatingAdmissionPolicy");
    let steps = fate.requests.iter().flat_map(|trace| &trace.steps).filter(|step| step.author == Author::Extension);
    let mut computed = HashSet::new();
    for edit in steps.filter(|step| cluster.get(&kind, "", &step.actor).present().is_some()).flat_map(Step::edits) {
        sensitive::each_string(&edit.new, &mut |text| _ = computed.insert(text.into()));
    }
    computed
}

/// Takes the values of `stored` out of what `fate` says, since a refused update may quote them. Those that the user's
/// `manifest` has too stay.
pub fn hide_stored_values(fate: &mut Fate, stored: &Value, manifest: &Value) {
    let (mut given, mut values) = (HashSet::new(), Values::default());
    sensitive::each_string(manifest, &mut |text| _ = given.insert(text));
    values.add_object(stored, |found| !given.contains(found.text));
    redact(fate, &values, Value::clone);
    for finding in &mut fate.findings {
        let texts = [&mut finding.message, &mut finding.place.label].into_iter().chain(&mut finding.help);
        texts.for_each(|text| values.scrub(text));
    }
}

/// The secrets that the policies of `fate` have had in hand.
pub fn read_in(fate: &Fate) -> Read {
    let reading = fate.requests.iter().filter(|trace| !trace.readings.is_empty());
    let objects: Vec<_> = reading.clone().flat_map(versions_with_all_values).collect();
    Read::by_policies(&objects, reading.flat_map(|trace| &trace.readings))
}

/// Takes those out of what `fate` says, and out of what its policies wrote into objects.
pub fn hide_read_values(fate: &mut Fate) {
    if fate.requests.iter().all(|trace| trace.readings.is_empty()) {
        return;
    }
    let read = read_in(fate);
    fate.requests.iter_mut().for_each(|trace| trace.readings = Vec::new());
    if read.is_empty() {
        return;
    }
    // A Secret may hold a common word, which stays wherever it was before a policy acted.
    let mut written = HashSet::new();
    for step in fate.requests.iter().flat_map(|trace| &trace.steps).filter(|step| step.author == Author::Extension) {
        let mut before = HashSet::new();
        sensitive::each_scalar(&step.before, &mut |text| _ = before.insert(text.to_owned()));
        sensitive::each_scalar(&step.after, &mut |text| {
            written.extend((!before.contains(text)).then(|| text.to_owned()))
        });
    }
    let mut shown = |text: &Text| -> Text {
        let mut shown = text.to_string();
        if written.contains(&shown) {
            read.scrub(&mut shown);
        }
        shown.into()
    };
    for trace in &mut fate.requests {
        versions_mut(trace).for_each(|object| *object = with_texts(object, &mut shown));
        messages_mut(trace).for_each(|text| read.scrub(text));
    }
    for finding in &mut fate.findings {
        let labels = finding.related.iter_mut().chain([&mut finding.place]).map(|place| &mut place.label);
        labels.chain(&mut finding.help).chain([&mut finding.message]).for_each(|text| read.scrub(text));
    }
}

/// `value` with what `change` gives for each of its strings and keys.
fn with_texts(value: &Value, change: &mut impl FnMut(&Text) -> Text) -> Value {
    match value {
        Value::Str(text) => change(text).into(),
        Value::List(items) => items.iter().map(|item| with_texts(item, change)).collect(),
        Value::Map(_) => {
            let fields = value.entries().iter().map(|(key, inner)| (change(key), with_texts(inner, change)));
            fields.collect::<Map>().into()
        }
        _ => value.clone(),
    }
}

/// The final object, and its state before each webhook or policy, since only those can remove a sensitive value.
fn versions_with_all_values(trace: &Trace) -> impl Iterator<Item = &Value> {
    let changed = trace.steps.iter().filter(|step| step.author == Author::Extension).map(|step| &step.before);
    changed.chain([&trace.object])
}

fn versions_mut(trace: &mut Trace) -> impl Iterator<Item = &mut Value> {
    trace.steps.iter_mut().flat_map(|step| [&mut step.before, &mut step.after]).chain([&mut trace.object])
}

fn redact(fate: &mut Fate, quoted: &Values, redacted: impl Fn(&Value) -> Value) {
    for trace in &mut fate.requests {
        versions_mut(trace).for_each(|object| *object = redacted(object));
        messages_mut(trace).for_each(|text| quoted.scrub(text));
    }
}

fn messages_mut(trace: &mut Trace) -> impl Iterator<Item = &mut String> {
    let refusals = trace
        .refusal
        .iter_mut()
        .flat_map(|status| status.causes.iter_mut().map(|cause| &mut cause.message).chain([&mut status.message]));
    let findings = trace.findings.iter_mut().map(|finding| &mut finding.message);
    refusals.chain(findings).chain(&mut trace.warnings)
}
