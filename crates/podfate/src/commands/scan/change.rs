//! A planned change, and which of a workload's findings do not come from it.

use std::collections::BTreeSet;

use anyhow::ensure;
use podfate_admission::webhook::VALIDATING;
use podfate_cluster::{Builder, KindInfo, NAMESPACE, Role, applied};
use podfate_data::pod::template_path;
use podfate_data::{GroupKind, Gvk, ObjectKey, Selector, Text, Value};
use podfate_engine::Engine;
use podfate_engine::fate::Fate;
use podfate_finding::{Finding, Id, Severity, counted};

use crate::cluster_source::{ClusterSource, broken};
use crate::input::Manifest;

/// What `--with`, `--kube-version` and `--without-nodes` ask about.
pub(super) struct Change {
    /// The cluster without it, if that can work.
    pub(super) today: Option<Engine>,
    /// The objects that it adds or alters.
    pub(super) objects: Vec<Value>,
    /// The nodes that it removes.
    pub(super) removed: BTreeSet<Text>,
    is_upgrade: bool,
}

impl Change {
    /// The change, if there is one. From then on `source` lacks the removed nodes, and makes no dry runs: a server
    /// answers only for the cluster as it is.
    pub(super) fn plan(
        source: &mut ClusterSource,
        with: &[Manifest],
        without_nodes: &[Selector],
    ) -> anyhow::Result<Option<Change>> {
        let is_upgrade = source.own_release.as_ref().is_some_and(|own| own.version != source.settings.release.version);
        if with.is_empty() && without_nodes.is_empty() && !is_upgrade {
            return Ok(None);
        }
        source.options.flags.live = None;
        let today = source.as_it_is_today();
        let mut removed = BTreeSet::new();
        for selector in without_nodes {
            let nodes = source.remove_nodes(selector);
            let is_known = |node: &Value| selector.matches(node.labels());
            let was_matched = today.iter().any(|today| today.all(&podfate_cluster::NODE).iter().any(is_known));
            ensure!(!nodes.is_empty() || was_matched, "--without-nodes {selector} matches no node that is known");
            removed.extend(nodes);
        }
        let reader = Builder::new(source.settings.clone(), podfate_engine::kinds());
        // The rule that a misspelt field was to set would break nothing. A server has checked what has a uid.
        for manifest in with.iter().filter(|manifest| !manifest.object["metadata"].has("uid")) {
            if let Some(defect) = reader.unknown_field(&manifest.object) {
                return Err(broken(&defect, Some(&manifest.origin)));
            }
        }
        let is_restated = |object: &Value| {
            let (Some(today), Ok(stored)) = (&today, reader.stored_form(object.clone())) else { return false };
            let key = ObjectKey::of(&today.placed(object.clone()));
            let existing = today.get(&key.kind, &key.namespace, &key.name).present();
            existing.is_some_and(|existing| applied(&existing, &stored) == existing)
        };
        let given = with.iter().map(|manifest| &manifest.object);
        let rules = given.filter(|object| template_path(&Gvk::of(object)).is_none() && !is_restated(object));
        let objects: Vec<_> = rules.cloned().collect();
        source.options.flags.assume_pass.under_test = objects.iter().map(ObjectKey::of).collect();
        Ok(Some(Change { today, objects, removed, is_upgrade }))
    }

    /// `3 objects, Kubernetes 1.35, without 2 nodes`.
    pub(super) fn describe(&self, engine: &Engine) -> String {
        let objects = match &self.objects[..] {
            [] if self.is_upgrade || !self.removed.is_empty() => None,
            [only] => Some(ObjectKey::of(only).to_string()),
            objects => Some(counted(objects.len(), "new or altered object")),
        };
        let version = self.is_upgrade.then(|| format!("Kubernetes {}", engine.release().version));
        let nodes = (!self.removed.is_empty()).then(|| format!("without {}", counted(self.removed.len(), "node")));
        [objects, version, nodes].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// The indices of the findings of `fate` that the change has no part in. A workload that `loses_pods` must make
    /// them again, so what stops that today is the change's to answer for.
    pub(super) fn old_findings(&self, engine: &Engine, fate: &Fate, today: &Fate, loses_pods: bool) -> Vec<usize> {
        let mut unmatched: Vec<_> = today.findings.iter().collect();
        let mut old = BTreeSet::new();
        // A message names the level or the version, so the same cause may come in other words.
        for by_words in [true, false] {
            for (index, own) in fate.findings.iter().enumerate() {
                // These point at what the nearest node or flavor lacks, and another may be the nearest now.
                let is_anywhere =
                    !by_words && matches!(own.id, Id::Unschedulable | Id::ReplicasDoNotFit | Id::QueueFull);
                let is_same = |other: &&Finding| {
                    (own.id, own.severity, &own.actor, own.likely)
                        == (other.id, other.severity, &other.actor, other.likely)
                        && (is_anywhere || own.place.object == other.place.object && own.place.path == other.place.path)
                        && (!by_words || own.message == other.message)
                };
                if !old.contains(&index)
                    && let Some(position) = unmatched.iter().position(is_same)
                {
                    unmatched.remove(position);
                    old.insert(index);
                }
            }
        }
        // What its queue never admits does not run today, whatever stops it after the change.
        let is_shut_out =
            |it: &Finding| matches!(it.id, Id::QueueNeverAdmits | Id::QueueBroken) && it.severity == Severity::Error;
        if today.findings.iter().any(is_shut_out) {
            old.extend(fate.findings.iter().enumerate().filter(|(_, it)| it.is_blocker()).map(|(index, _)| index));
        }
        let are_requests_same =
            fate.requests.iter().map(|it| &it.object).eq(today.requests.iter().map(|it| &it.object));
        let is_beyond_harm = today.verdict().is_failure() || !self.reaches(&fate.subject.namespace);
        let is_old = |index: &usize| match &fate.findings[*index] {
            gap if gap.is_gap || gap.likely => {
                let is_apart = is_beyond_harm || are_requests_same && !self.may_sway(gap);
                !loses_pods && is_apart && !engine.options().flags.assume_pass.is_under_test(gap)
            }
            finding => finding.severity == Severity::Warning || finding.severity == Severity::Error && !loses_pods,
        };
        old.into_iter().filter(is_old).collect()
    }

    /// Whether it can act on the workloads of `namespace`.
    fn reaches(&self, namespace: &str) -> bool {
        let is_elsewhere = |object: &Value| match Gvk::of(object).group_kind() {
            kind if kind == NAMESPACE => object.name() != namespace,
            kind => !may_be_settings(&kind) && !["", namespace].contains(&object.namespace()),
        };
        self.is_upgrade || !self.removed.is_empty() || !self.objects.iter().all(is_elsewhere)
    }

    /// Whether what `gap` leaves open may turn out otherwise after the change, though the requests are the same.
    fn may_sway(&self, gap: &Finding) -> bool {
        let mut kinds = self.objects.iter().map(|object| Gvk::of(object).group_kind());
        let is_about_admission = |kind: GroupKind| {
            let role = KindInfo::find(podfate_engine::kinds(), &kind).map(|info| info.role);
            matches!(role, Some(Role::Policy | Role::Grant)) || kind == NAMESPACE || kind.kind == "ResourceQuota"
        };
        match gap.id {
            Id::WebhookNotEvaluated if gap.place.object.as_ref().is_some_and(|object| object.kind == VALIDATING) => {
                kinds.any(|kind| may_be_settings(&kind))
            }
            Id::PlacementUnknown | Id::ReplicasDoNotFit | Id::Unschedulable | Id::QueueNotEvaluated => {
                self.is_upgrade || !self.removed.is_empty() || !kinds.all(is_about_admission)
            }
            // Such as a mutating webhook, which may add what the change forbids.
            _ => true,
        }
    }
}

/// Whether a webhook may take its settings from objects of `kind`.
fn may_be_settings(kind: &GroupKind) -> bool {
    podfate_schema::built_in(kind).is_none() || matches!(kind.kind.as_str(), "ConfigMap" | "Secret")
}
