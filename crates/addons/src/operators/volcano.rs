//! Volcano's Job (volcano.sh/volcano, pkg/controllers/job).

use podfate_data::Value;
use podfate_workload::{Reconciled, template};

use super::{Operator, replicas};

pub(super) const OPERATOR: Operator = Operator { kinds: &[("batch.volcano.sh", "Job")], reconcile };

fn reconcile(job: &Value) -> Reconciled {
    let (spec, creator) = (&job["spec"], "system:serviceaccount:volcano-system:volcano-controllers");
    let mut children = template::pods(job, "/spec/tasks/*/template", creator, replicas);
    let pods = children.iter().map(|child| child.count).fold(0, i64::saturating_add);
    for child in &mut children {
        child.object.entry("spec").set_default("schedulerName", spec["schedulerName"].as_str().unwrap_or("volcano"));
        child.takes_turns = (1..pods).contains(&spec["minAvailable"].int());
    }
    children.into()
}
