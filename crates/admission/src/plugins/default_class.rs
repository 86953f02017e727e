//! DefaultStorageClass and DefaultIngressClass: a claim or Ingress with no class gets the default one (`Admit` in
//! storage/storageclass/setdefault/admission.go and network/defaultingressclass/admission.go, plugin/pkg/admission).

use std::cmp::Reverse;

use podfate_data::{GroupKind, Pointer, Value};
use podfate_finding::Place;

use super::plugin::{Plugin, creates, forbid, objection};
use crate::stage::{Outcome, Request};

pub(super) const STORAGE: Plugin = Plugin::on("DefaultStorageClass").mutating(
    |request| creates(request, "", "PersistentVolumeClaim"),
    |request, claim, _| STORAGE_CLASSES.assign(request, claim),
);

pub(super) const INGRESS: Plugin = Plugin::on("DefaultIngressClass").mutating(
    |request| creates(request, "networking.k8s.io", "Ingress"),
    |request, ingress, _| INGRESS_CLASSES.assign(request, ingress),
);

/// A kind of class, and how objects choose one.
pub(super) struct Classes {
    pub(super) kind: GroupKind,
    /// The field of `spec` that names a class.
    field: &'static str,
    /// The annotation that did so before the field existed.
    annotation: &'static str,
    /// The annotations that make a class the default.
    marks: &'static [&'static str],
    /// From this minor version the newest of several defaults wins; before, several are an error.
    newest_wins_since: u8,
    /// The server's words for that error, after the count.
    too_many: &'static str,
}

pub(super) static STORAGE_CLASSES: Classes = Classes {
    kind: GroupKind::new("storage.k8s.io", "StorageClass"),
    field: "storageClassName",
    annotation: "volume.beta.kubernetes.io/storage-class",
    marks: &["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"],
    newest_wins_since: 26,
    too_many: "default StorageClasses were found",
};

static INGRESS_CLASSES: Classes = Classes {
    kind: GroupKind::new("networking.k8s.io", "IngressClass"),
    field: "ingressClassName",
    annotation: "kubernetes.io/ingress.class",
    marks: &["ingressclass.kubernetes.io/is-default-class"],
    newest_wins_since: 25,
    too_many: "default IngressClasses were found, only 1 allowed",
};

impl Classes {
    /// The class that `object` names. An empty name is a choice too: no class.
    pub(super) fn chosen_by<'a>(&self, object: &'a Value) -> Option<&'a str> {
        object.annotations()[self.annotation].as_str().or(object["spec"][self.field].as_str())
    }

    fn assign(&self, request: &Request, object: &mut Value) -> Outcome {
        if self.chosen_by(object).is_some() {
            return Ok(());
        }
        let is_default = |class: &&Value| self.marks.iter().any(|mark| class.annotations()[*mark] == "true");
        let defaults: Vec<_> = request.cluster.all(&self.kind).iter().filter(is_default).collect();
        let count = defaults.len();
        if count > 1 && request.cluster.release().before(self.newest_wins_since) {
            let mut finding =
                objection(format!("no {} is named, and {count} are marked as the default", self.kind.kind))
                    .at(Pointer::new("/spec").key(self.field), "")
                    .help(format!("Set {}, or leave one class marked as the default.", self.field));
            finding.related.extend(defaults.iter().map(|class| Place::of(class, "/metadata/annotations", "")));
            return Err(forbid(
                request,
                object,
                format!("Internal error occurred: {count} {}", self.too_many),
                finding,
            ));
        }
        let newest = defaults.into_iter().min_by_key(|class| Reverse(class["metadata"]["creationTimestamp"].str()));
        if let Some(class) = newest {
            object.entry("spec").set(self.field, class.name());
        }
        Ok(())
    }
}
