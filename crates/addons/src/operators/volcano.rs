//! Volcano's Job (volcano.sh/volcano: pkg/controllers/job, and the defaults of pkg/webhooks/admission/jobs).

use podfate_data::Value;
use podfate_workload::{Child, Reconciled, template};

use super::{Operator, copies, part, replicas, set_labels};

pub(super) const OPERATOR: Operator =
    Operator { kinds: &[("batch.volcano.sh", "Job")], reconcile: |_, object, _| reconcile(object), ..Operator::BARE };

fn reconcile(job: &Value) -> Reconciled {
    let (spec, creator) = (&job["spec"], "system:serviceaccount:volcano-system:volcano-controllers");
    let least_of = |task: &Value| task["minAvailable"].as_int().unwrap_or(replicas(task));
    let of_tasks = spec["tasks"].items().iter().map(least_of).fold(0, i64::saturating_add);
    let least = Some(spec["minAvailable"].int()).filter(|least| *least > 0).unwrap_or(of_tasks);
    let complete = |child: &mut Child, index: i64| {
        let position = part(child).parse::<usize>().unwrap_or(0);
        let (task, pod) = (&spec["tasks"][position], &mut child.object);
        pod.entry("spec").set_default("schedulerName", spec["schedulerName"].as_str().unwrap_or("volcano"));
        let name = task["name"].as_str().map_or_else(|| format!("default{position}"), String::from);
        let labels = [
            ("job-name", job.name()),
            ("job-namespace", job.namespace()),
            ("queue-name", spec["queue"].as_str().unwrap_or("default")),
            ("task-index", &index.to_string()),
            ("task-spec", &name),
        ];
        set_labels(pod, "volcano.sh", &labels);
        // The tasks' own minimums count only if the job's is at least their sum (`CheckTaskValid`).
        let needs_all = least >= of_tasks && least_of(task) >= replicas(task);
        child.min_available = (!needs_all).then_some(least.max(1));
    };
    let mut reconciled = Reconciled::from(template::pods(job, "/spec/tasks/*/template", creator, replicas));
    copies::number(&mut reconciled, &["volcano.sh/task-index"], |child| child.count, complete);
    reconciled
}
