//! What a RayCluster has (raycluster_controller.go, and common/service.go).

use std::collections::BTreeMap;

use podfate_data::{Value, map};
use podfate_workload::child::set_label;
use podfate_workload::{Child, Idle, Reconciled};

use super::{CLUSTER, CREATOR, is_autoscaled, pod, ray_container, rules};
use crate::operators::{Review, children, copies, labelled};

/// The labels that tell the hosts of a group apart.
const OF_EACH_HOST: [&str; 3] =
    ["ray.io/replica-host-index", "ray.io/worker-group-replica-index", "ray.io/worker-group-replica-name"];
const HEAD: &str = "/spec/headGroupSpec";

pub(super) fn reconcile(review: &mut Review, cluster: &Value) -> Reconciled {
    rules::cluster(review, cluster);
    let (spec, name) = (&cluster["spec"], cluster.name());
    let mut objects = Vec::new();
    if is_autoscaled(spec) && spec["headGroupSpec"]["template"]["spec"]["serviceAccountName"].is_empty() {
        let account = children::named("ServiceAccount", &pod::shortened(name, 50), cluster, Value::null());
        objects.push((account, "/spec/enableInTreeAutoscaling"));
    }
    if spec["authOptions"]["mode"] == "token" && spec["authOptions"]["secretName"].is_empty() {
        objects.push((
            children::with_keys("Secret", &pod::shortened(name, 50), cluster, &["auth_token"]),
            "/spec/authOptions",
        ));
    }
    let mut children = Vec::from_iter(
        objects
            .into_iter()
            .filter_map(|(object, source)| children::unless_present(review.cluster, object, CREATOR, source)),
    );
    let groups = spec["workerGroupSpecs"].items();
    if review.old.is_none() {
        let given = spec["headGroupSpec"]["headService"].name();
        let own = format!("{name}-head-svc");
        children.extend(head_service(review, cluster, (if given.is_empty() { &own } else { given }, name), spec, HEAD));
        if groups.iter().any(|group| group["numOfHosts"].int() > 1) {
            let selector = map! { CLUSTER => name, "ray.io/node-type" => "worker" };
            let service = children::headless_service(&format!("{name}-headless"), cluster, selector);
            children.extend(children::unless_present(review.cluster, service, CREATOR, "/spec/workerGroupSpecs"));
        }
    }
    if spec["headGroupSpec"].has("template") {
        let head = Child::of_operator(pod::head(cluster), CREATOR, &format!("{HEAD}/template"));
        let own = spec["headGroupSpec"]["template"]["spec"]["containers"].items().len();
        children.push(head.taking(&format!("/spec/containers/{own}"), "/spec/autoscalerOptions"));
    }
    for (index, group) in groups.iter().enumerate() {
        let (path, count) = (format!("/spec/workerGroupSpecs/{index}"), workers(group));
        let idle = Idle::when(group["suspend"].is_true(), "this group is suspended", &format!("{path}/suspend"))
            .or_else(|| Idle::when(count <= 0, "this group has no replicas", &path));
        let worker = Child::of_operator(pod::worker(cluster, group), CREATOR, &format!("{path}/template"));
        // The init container that waits for the head has the Ray container's settings.
        let own = group["template"]["spec"]["initContainers"].items().len();
        let worker = worker.taking(&format!("/spec/initContainers/{own}/resources"), &format!("{path}/template/spec"));
        let worker =
            worker.taking(&format!("/spec/initContainers/{own}"), &format!("{path}/template/spec/containers/0"));
        children.push(Child { count, idle, ..worker });
    }
    let mut reconciled = Reconciled { pod_labels: labelled(CLUSTER, cluster), ..children.into() };
    copies::set_aside(&mut reconciled, &OF_EACH_HOST);
    reconciled
}

/// `GetWorkerGroupDesiredReplicas`, utils/util.go.
fn workers(group: &Value) -> i64 {
    let replicas = group["replicas"].int().min(group["maxReplicas"].as_int().unwrap_or(i64::MAX));
    replicas.max(group["minReplicas"].int()).saturating_mul(group["numOfHosts"].as_int().unwrap_or(1))
}

/// The ports of the head's Services, by name (`getServicePorts`).
pub(super) fn ports(spec: &Value) -> BTreeMap<String, i64> {
    let named = |port: &Value| {
        let number = port["containerPort"].int();
        (port["name"].as_str().map_or_else(|| format!("{number}-port"), String::from), number)
    };
    let mut ports: BTreeMap<_, _> = ray_container(&spec["headGroupSpec"])["ports"].items().iter().map(named).collect();
    if ports.is_empty() {
        let usual = [("client", 10001), ("dashboard", 8265), ("gcs-server", 6379), ("serve", 8000)];
        ports.extend(usual.map(|(name, number)| (name.to_owned(), number)));
    }
    ports.entry("metrics".into()).or_insert(8080);
    ports
}

/// The Service `name` of `owner` for the head of the RayCluster `cluster`, whose `spec` has its head group at `path`.
pub(super) fn head_service(
    review: &Review,
    owner: &Value,
    (name, cluster): (&str, &str),
    spec: &Value,
    path: &str,
) -> Option<Child> {
    let head = &spec["headGroupSpec"];
    let mut service = children::named("Service", name, owner, &head["headService"]);
    let selector = map! { CLUSTER => cluster, "ray.io/node-type" => "head" };
    selector.entries().iter().for_each(|(key, value)| set_label(&mut service, key, value));
    for (key, value) in spec["headServiceAnnotations"].entries() {
        service.entry("metadata").entry("annotations").set(key, value);
    }
    let own = service.entry("spec");
    own.set("selector", selector);
    ports(spec).into_iter().for_each(|(name, port)| own.entry("ports").push(map! { "name" => name, "port" => port }));
    own.set_default("type", head["serviceType"].as_str().unwrap_or("ClusterIP"));
    if !head.has("headService") && own["type"] == "ClusterIP" {
        own.set("clusterIP", "None");
        own.set("publishNotReadyAddresses", true);
    }
    let child = children::unless_present(review.cluster, service, CREATOR, &format!("{path}/headService"))?;
    Some(match head.has("headService") {
        true => child,
        false => child
            .taking("/spec/type", &format!("{path}/serviceType"))
            .taking("/spec/ports", &format!("{path}/template/spec/containers/0/ports")),
    })
}
