//! Cures for a workload that its queue never admits.

use podfate_finding::{Finding, Remedy};

use super::draft::Draft;

/// Returns whether the finding has a cure that cannot stop or starve a container: the name of a queue or a priority
/// class, or a request that kube-apiserver would copy from the limit anyway. A toleration needs `--unsafe`.
pub(super) fn cure(draft: &mut Draft, finding: &Finding) -> bool {
    let Some(Remedy::Set(value)) = &finding.remedy else { return false };
    draft.set(&finding.place.path, value, &format!("because {}", finding.message));
    true
}
