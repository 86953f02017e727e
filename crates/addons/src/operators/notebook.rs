//! Kubeflow's Notebook (github.com/kubeflow/kubeflow, components/notebook-controller).

use podfate_data::Value;
use podfate_workload::child::set_label;
use podfate_workload::{Idle, Reconciled, template};

use super::{Operator, labelled};

pub(super) const OPERATOR: Operator =
    Operator { kinds: &[("kubeflow.org", "Notebook")], reconcile: |_, object, _| reconcile(object), ..Operator::BARE };

fn reconcile(notebook: &Value) -> Reconciled {
    let creator = "system:serviceaccount:kube-system:statefulset-controller";
    let mut children = template::pods(notebook, "/spec/template", creator, |_| 1);
    for child in &mut children {
        let (pod, is_stopped) = (&mut child.object, notebook.annotations().has("kubeflow-resource-stopped"));
        pod.entry("metadata").set("name", format!("{}-0", notebook.name()));
        set_label(pod, "notebook-name", notebook.name());
        set_label(pod, "apps.kubernetes.io/pod-index", "0");
        set_label(pod, "statefulset.kubernetes.io/pod-name", format!("{}-0", notebook.name()));
        set_label(pod, "statefulset", notebook.name());
        // The notebook's own labels reach its pod, where PodDefaults select by them.
        notebook.labels().entries().iter().for_each(|(key, value)| set_label(pod, key, value));
        child.idle = Idle::when(is_stopped, "it is stopped", "/metadata/annotations/kubeflow-resource-stopped");
    }
    Reconciled { pod_labels: labelled("notebook-name", notebook), ..children.into() }
}
