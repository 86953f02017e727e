//! What rendering a repository has shown of the objects that stand for manifests which lie elsewhere.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_data::{GroupKind, ObjectKey, Text, Value, map};
use podfate_finding::{Finding, Id};

const STAND_IN_VERSION: &str = "podfate/v1";
const STAND_IN_KIND: &str = "Source";

/// For each object that was followed, what could not be rendered, and what the result rests on.
#[derive(Clone, Default)]
pub struct Sources {
    findings: Arc<HashMap<ObjectKey, Vec<Finding>>>,
    /// Those that install something which was not rendered, each with the namespace for it, or none for any.
    partial: Arc<Vec<(ObjectKey, Text)>>,
}

impl Sources {
    /// Says that the object `key` was followed.
    pub fn add(&mut self, key: ObjectKey, findings: impl IntoIterator<Item = Finding>) {
        let own = Arc::make_mut(&mut self.findings).entry(key).or_default();
        own.extend(findings);
        podfate_finding::drop_repeats(own);
    }

    /// The findings of the object `key`; `None` if it was not followed.
    pub fn of(&self, key: &ObjectKey) -> Option<&[Finding]> {
        self.findings.get(key).map(Vec::as_slice)
    }

    /// Says that `key` installs objects which were not rendered: in `namespace`, or in any if that is empty.
    pub fn add_partial(&mut self, key: ObjectKey, namespace: &str) {
        Arc::make_mut(&mut self.partial).push((key, namespace.into()));
    }

    /// Whether anything was not rendered.
    pub fn is_partial(&self) -> bool {
        !self.partial.is_empty()
    }

    /// The object whose unrendered source may hold this one. None can bring its own namespace or definition.
    pub(crate) fn that_may_install(&self, kind: &GroupKind, namespace: &str, name: &str) -> Option<&ObjectKey> {
        let may_install = |(owner, target): &&(ObjectKey, Text)| match (kind.group.as_str(), kind.kind.as_str()) {
            ("", "Namespace") => owner.namespace != name,
            ("apiextensions.k8s.io", _) => name.split_once('.').is_some_and(|(_, group)| owner.kind.group != group),
            ("", "ConfigMap" | "PersistentVolumeClaim" | "Secret" | "ServiceAccount") => {
                target.is_empty() || target == namespace
            }
            (_, kind) => matches!(kind, "PriorityClass" | "RuntimeClass" | "StorageClass"),
        };
        self.partial.iter().find(may_install).map(|(owner, _)| owner)
    }

    /// The gap for an object that the cluster and the inputs lack, if an unrendered source may hold it.
    pub fn gap_for(&self, missing: &ObjectKey) -> Option<Finding> {
        let owner = self.that_may_install(&missing.kind, &missing.namespace, &missing.name)?;
        let kind = &owner.kind.kind;
        let gap = Finding::gap(
            Id::PodTemplateUnknown,
            format!("{missing} does not exist, unless a source that was not rendered installs it"),
        );
        let help =
            format!("Settle the finding of {owner}, and of any other such source. Or pass --assume-pass {kind}.");
        Some(gap.by("podfate").help(help).waived_by(kind.clone(), format!("a remote source installs {missing}")))
    }

    /// The subject for a remote base or chart that no object of a cluster names. It is never sent to a server.
    pub fn stand_in(name: &str) -> Value {
        map! { "apiVersion" => STAND_IN_VERSION, "kind" => STAND_IN_KIND, "metadata" => map! { "name" => name } }
    }

    /// Whether `object` is such a subject.
    pub fn is_stand_in(object: &Value) -> bool {
        object["kind"] == STAND_IN_KIND && object["apiVersion"] == STAND_IN_VERSION
    }
}
