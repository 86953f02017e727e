//! A problem that arises only with client-side `kubectl apply`.

use podfate_admission::request::json_size;
use podfate_cluster::CRD;
use podfate_finding::{Finding, Id, Phase};

use super::requests::Requests;
use crate::fate::Fate;

/// kube-apiserver's limit on an object's annotations, which include kubectl's last-applied copy of the object
/// (`TotalAnnotationSizeLimitB`, k8s.io/apimachinery/pkg/api/validation/objectmeta.go).
const ANNOTATION_BYTES: usize = 256 << 10;

pub(super) fn report(requests: &Requests, fate: &mut Fate) {
    let kind = &requests.subject.kind;
    if (*kind == CRD || kind.kind == "ConfigMap") && json_size(requests.question.object) > ANNOTATION_BYTES {
        let message = format!("too large for kubectl apply without --server-side: {}", requests.subject);
        fate.report(Phase::Request, Finding::note(Id::NotChecked, message).by("kubectl"));
    }
}
