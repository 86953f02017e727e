//! ClusterResourceQuotas, which count the use of several projects together, are not evaluated.

use podfate_admission::stage::{Notes, Outcome, Request, Stage, Validator};
use podfate_cluster::NAMESPACE;
use podfate_data::{GroupKind, Selector, Value};
use podfate_finding::{ASK_LIVE, Finding, Id, Place};

use super::admission::is_exempt;

const KIND: GroupKind = GroupKind::new("quota.openshift.io", "ClusterResourceQuota");

pub(super) struct ClusterQuota;

impl Stage for ClusterQuota {
    fn actor(&self) -> &str {
        "ClusterResourceQuota"
    }

    fn applies(&self, request: &Request, _: &Value, _: &mut Notes) -> Outcome<bool> {
        let is_counted = request.is("", "Pod") || request.is("", "PersistentVolumeClaim");
        Ok(is_counted && request.old.is_none() && !is_exempt(request))
    }
}

impl Validator for ClusterQuota {
    fn validate(&self, request: &Request, _: &Value, notes: &mut Notes) -> Outcome {
        let namespace = request.cluster.get(&NAMESPACE, "", &request.namespace).present().unwrap_or_default();
        let selects = |quota: &&Value| {
            let (labels, annotations) =
                (&quota["spec"]["selector"]["labels"], &quota["spec"]["selector"]["annotations"]);
            (labels.is_null() || Selector::from_value(labels).is_ok_and(|it| it.matches(namespace.labels())))
                && annotations.entries().iter().all(|(key, text)| namespace.annotations()[key.as_str()] == *text)
        };
        for quota in request.cluster.all(&KIND).iter().filter(selects) {
            let message = format!("ClusterResourceQuota {} counts this project, and is not evaluated", quota.name());
            let help = format!("{ASK_LIVE}If it has room, pass --assume-pass ClusterResourceQuota.");
            notes.add(
                Finding::gap(Id::PolicyNotEvaluated, message).placed(Place::of(quota, "/spec/selector", "")).help(help),
            );
        }
        Ok(())
    }
}
