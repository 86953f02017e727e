//! Kubeflow's Notebook v1.11.0 (`generateStatefulSet` and `generateService`, components/notebook-controller in
//! github.com/kubeflow/notebooks). It has no webhook.

use podfate_data::{Value, map};
use podfate_workload::child::{owned, set_annotation, set_label};
use podfate_workload::{Child, Context, Idle, Reconciled};

use super::{Operator, children, labelled};

pub(super) const OPERATOR: Operator = Operator { kinds: &[("kubeflow.org", "Notebook")], reconcile, ..Operator::BARE };

const CREATOR: &str = "system:serviceaccount:kubeflow:notebook-controller-service-account";
const STOPPED: &str = "kubeflow-resource-stopped";

fn reconcile(context: &Context, notebook: &Value, old: Option<&Value>) -> Reconciled {
    let (name, template) = (notebook.name(), template(notebook));
    let selector = map! { "statefulset" => name };
    let port = map! {
        "name" => format!("http-{name}"),
        "port" => 80,
        "targetPort" => template["spec"]["containers"][0]["ports"][0]["containerPort"].as_int().unwrap_or(8888),
    };
    let service = map! { "spec" => map! { "ports" => vec![port], "selector" => &selector } };
    let service = children::named("Service", name, notebook, &service);
    let service = children::unless_present(context.cluster, service, CREATOR, "").filter(|_| old.is_none());

    let spec = map! { "replicas" => 1, "selector" => map! { "matchLabels" => selector }, "template" => template };
    let mut set = owned("apps/v1", "StatefulSet", notebook, &map! { "spec" => spec });
    set.entry("metadata").set("name", name);
    let set = Child::of_operator(set, CREATOR, "").taking("/spec/template/metadata", "/metadata");
    let idle =
        Idle::when(notebook.annotations().has(STOPPED), "it is stopped", &format!("/metadata/annotations/{STOPPED}"));
    let service = service.map(|service| service.taking("/spec", "/metadata/name"));
    let children = Vec::from_iter(service.into_iter().chain([Child { idle, ..set }]));
    Reconciled { pod_labels: labelled("notebook-name", notebook), ..children.into() }
}

/// The Notebook's own labels and annotations reach its pod, where PodDefaults select by them.
fn template(notebook: &Value) -> Value {
    let (name, mut template) = (notebook.name(), map! { "spec" => &notebook["spec"]["template"]["spec"] });
    ["notebook-name", "statefulset"].into_iter().for_each(|key| set_label(&mut template, key, name));
    notebook.labels().entries().iter().for_each(|(key, value)| set_label(&mut template, key, value));
    for (key, value) in notebook.annotations().entries() {
        if !key.contains("kubectl") && !key.contains("notebook") {
            set_annotation(&mut template, key, value);
        }
    }
    let spec = template.entry("spec");
    spec.set_default("securityContext", map! { "fsGroup" => 100 });
    if let Some(container) = spec.items_of_mut("containers").first_mut() {
        container.set_default("workingDir", "/home/jovyan");
        container.set_default("ports", vec![map! { "name" => "notebook-port", "containerPort" => 8888 }]);
        children::default_variable(container, "NB_PREFIX", &format!("/notebook/{}/{name}", notebook.namespace()));
    }
    template
}
