//! JobSet (sigs.k8s.io/jobset: pkg/controllers/jobset_controller.go, and the defaults of pkg/webhooks).

use podfate_cluster::User;
use podfate_data::Value;
use podfate_workload::child::{owned, set_label};
use podfate_workload::{Child, Idle, Reconciled, template};

use super::{Operator, labelled, replicas};

pub(super) const OPERATOR: Operator = Operator { kinds: &[("jobset.x-k8s.io", "JobSet")], reconcile };

const NAME_LABEL: &str = "jobset.sigs.k8s.io/jobset-name";

fn reconcile(set: &Value) -> Reconciled {
    let first_job = |(index, replicated): (usize, &Value)| {
        let (name, source) = (replicated["name"].str(), format!("/spec/replicatedJobs/{index}/template"));
        let mut job = owned("batch/v1", "Job", set, &replicated["template"]);
        job.entry("metadata").set("name", format!("{}-{name}-0", set.name()));
        job.entry("spec").set_default("completionMode", "Indexed");
        let template = job.entry("spec").entry("template");
        template.entry("spec").set_default("restartPolicy", "OnFailure");
        set_label(template, NAME_LABEL, set.name());
        set_label(template, "jobset.sigs.k8s.io/replicatedjob-name", name);
        let (count, user) = (replicas(replicated), User::service_account("jobset-system", "jobset-controller-manager"));
        let idle = template::suspension(set).or_else(|| Idle::when(count <= 0, "this group has no replicas", &source));
        Child { user, count, idle, approximate: true, ..Child::new(job, "", &source) }
    };
    let children = set["spec"]["replicatedJobs"].items().iter().enumerate().map(first_job).collect();
    Reconciled { children, pod_labels: labelled(NAME_LABEL, set), ..Reconciled::default() }
}
