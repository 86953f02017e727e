//! Problems that arise only with a certain installer: Helm, or client-side `kubectl apply`.

use podfate_admission::request::json_size;
use podfate_cluster::{CRD, Cluster, SERVICE_ACCOUNT};
use podfate_data::{ObjectKey, Pointer, Value, pod};
use podfate_finding::{Finding, Id, Phase};

use super::requests::Requests;
use crate::fate::Fate;

pub(super) const HOOK: &str = "helm.sh/hook";
/// kube-apiserver's limit on an object's annotations, which include kubectl's last-applied copy of the object
/// (`TotalAnnotationSizeLimitB`, k8s.io/apimachinery/pkg/api/validation/objectmeta.go).
const ANNOTATION_BYTES: usize = 256 << 10;

pub(super) fn report(requests: &Requests, fate: &mut Fate) {
    let (subject, kind) = (requests.question.object, &requests.subject.kind);
    let finding = match pod::template_path(&fate.gvk) {
        Some(template) => hook_before_its_account(requests.engine, subject, &requests.subject, template),
        None if (*kind == CRD || kind.kind == "ConfigMap") && json_size(subject) > ANNOTATION_BYTES => {
            let message = format!("too large for kubectl apply without --server-side: {}", requests.subject);
            Some(Finding::note(Id::NotChecked, message).by("kubectl"))
        }
        None => None,
    };
    finding.into_iter().for_each(|finding| fate.report(Phase::Request, finding));
}

/// Helm runs pre-install hooks before it creates the chart's other objects, ServiceAccounts included.
fn hook_before_its_account(cluster: &Cluster, subject: &Value, key: &ObjectKey, template: &str) -> Option<Finding> {
    let is_early = |object: &Value| object.annotations()[HOOK].str().contains("pre-install");
    let path = is_early(subject).then(|| Pointer::new(template).key("spec").key("serviceAccountName"))?;
    let account = cluster.get(&SERVICE_ACCOUNT, &key.namespace, path.find(subject)?.str()).present()?;
    let account = Some(ObjectKey::of(&account))
        .filter(|key| !is_early(&account) && cluster.changed_inputs().any(|new| new == key))?;
    let message = format!("helm install runs this hook before it creates {account}, so the hook gets no pod");
    let help = "Make the account a pre-install hook too, with a lower helm.sh/hook-weight.";
    Some(Finding::warning(Id::ServiceAccountMissing, message).by("Helm").at(path, "").help(help))
}
