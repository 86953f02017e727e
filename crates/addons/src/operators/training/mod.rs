//! The training jobs of Kubeflow's training-operator v1.9.4 (github.com/kubeflow/trainer, pkg/controller.v1), and the
//! MPIJob of mpi-operator v0.8.0.

mod mpi;
mod webhooks;

use podfate_data::{Value, map};
use podfate_finding::Id;
use podfate_workload::child::set_label;
use podfate_workload::{Child, Context, Idle, Reconciled, template};

use super::flags::Flags;
use super::stand_ins::{self, Image};
use super::{Operator, Review, children, copies, labelled, part, replicas, set_labels};

pub(super) const OPERATOR: Operator = Operator {
    kinds: KINDS,
    reconcile,
    webhooks: webhooks::ALL,
    marks: &[TRAINING],
    adds_variables: |job| job["kind"] != "PyTorchJob" || job["spec"].has("elasticPolicy"),
    flags: FLAGS,
    ..Operator::BARE
};

const TRAINING: &str = "training-operator";
const FLAGS: &[Flags] = &[
    Flags {
        operator: TRAINING,
        takes: |job| job["apiVersion"] == "kubeflow.org/v1",
        namespaces: "namespace",
        unfollowed: &["gang-scheduler-name", "pytorch-init-container-template-file"],
        switches: &[],
    },
    Flags {
        operator: "mpi-operator",
        takes: |job| job["apiVersion"] != "kubeflow.org/v1",
        namespaces: "namespace",
        unfollowed: &["gang-scheduling"],
        switches: &[],
    },
];
const GROUP: &str = "kubeflow.org";
const KINDS: &[(&str, &str)] = &[
    (GROUP, "JAXJob"),
    (GROUP, "MPIJob"),
    (GROUP, "PaddleJob"),
    (GROUP, "PyTorchJob"),
    (GROUP, "TFJob"),
    (GROUP, "XGBoostJob"),
];
const PRODUCT: &str = "training-operator";
const CREATOR: &str = "system:serviceaccount:kubeflow:training-operator";
const PREFIX: &str = "training.kubeflow.org";
const JOB_NAME: &str = "training.kubeflow.org/job-name";
const INDEX: &str = "training.kubeflow.org/replica-index";
const ROLE: &str = "training.kubeflow.org/job-role";
const MULTI_KUEUE: &str = "kueue.x-k8s.io/multikueue";

/// What differs among the kinds (pkg/apis/kubeflow.org/v1).
struct Framework {
    /// The field that holds the roles.
    field: &'static str,
    /// The name of the container that trains.
    container: &'static str,
    /// The port that this container gets, unless it has one of that name.
    port: (&'static str, i64),
    restart_policy: &'static str,
    /// The roles that it may have; empty for any.
    roles: &'static [&'static str],
}

impl Framework {
    fn of(job: &Value) -> Framework {
        let both: &[&str] = &["Master", "Worker"];
        let (field, container, port, restart_policy, roles): (_, _, _, _, &[&str]) = match job["kind"].str() {
            "JAXJob" => ("jaxReplicaSpecs", "jax", ("jaxjob-port", 6666), "Never", &["Worker"]),
            "PaddleJob" => ("paddleReplicaSpecs", "paddle", ("master", 36543), "OnFailure", both),
            "PyTorchJob" => ("pytorchReplicaSpecs", "pytorch", ("pytorchjob-port", 23456), "OnFailure", both),
            "TFJob" => ("tfReplicaSpecs", "tensorflow", ("tfjob-port", 2222), "Never", &[]),
            _ => ("xgbReplicaSpecs", "xgboost", ("xgboostjob-port", 9999), "Never", both),
        };
        Framework { field, container, port, restart_policy, roles }
    }
}

fn reconcile(context: &Context, job: &Value, old: Option<&Value>) -> Reconciled {
    let (mut review, policy) = (Review::new(context.cluster, old), &job["spec"]["runPolicy"]);
    let (product, mut reconciled) = match (job["kind"].str(), job["apiVersion"].str()) {
        ("MPIJob", "kubeflow.org/v1") => (PRODUCT, mpi::of_training_operator(&mut review, job)),
        ("MPIJob", _) => (mpi::PRODUCT, mpi::of_mpi_operator(&mut review, job)),
        _ => (PRODUCT, pods_and_services(&review, job)),
    };
    if !policy["schedulingPolicy"]["queue"].is_empty() {
        review.depends_on("spec.runPolicy.schedulingPolicy.queue", product, "the gang scheduler that its flags name");
    }
    let foreign =
        Idle::when(policy["managedBy"] == MULTI_KUEUE, "another controller manages it", "/spec/runPolicy/managedBy");
    reconciled.children.iter_mut().for_each(|child| child.idle = child.idle.take().or(foreign.clone()));
    reconciled.findings.splice(..0, review.findings(Id::OperatorRefuses, product, job));
    Reconciled { pod_labels: labelled(JOB_NAME, job), ..reconciled }
}

/// The role of a child's pods, as their names and labels spell it.
fn role(child: &Child) -> String {
    part(child).to_lowercase()
}

/// The role's own policy replaces its template's (`SetRestartPolicy`, pkg/core/pod.go).
fn set_restart_policy(spec: &mut Value, role: &Value, usual: &str) {
    let policy = role["restartPolicy"].as_str().unwrap_or(usual);
    spec.set("restartPolicy", if policy == "ExitCode" { "Never" } else { policy });
}

/// Each replica has a pod and a headless Service of the same name (pkg/controller.v1/common).
fn pods_and_services(review: &Review, job: &Value) -> Reconciled {
    let framework = Framework::of(job);
    let mut pods = template::pods(job, &format!("/spec/{}/*/template", framework.field), CREATOR, replicas);
    let is_master = |role: &str| matches!(role, "chief" | "master");
    let has_master = pods.iter().any(|child| is_master(&role(child)));
    let (min_available, operator) =
        (elastic_minimum(job, &pods), format!("{}-controller", job["kind"].str().to_lowercase()));
    let identify = |object: &mut Value, role: &str, index: i64| {
        object.entry("metadata").set("name", format!("{}-{role}-{index}", job.name()));
        let labels = [("job-name", job.name()), ("operator-name", &operator), ("replica-type", role)];
        set_labels(object, PREFIX, &labels);
        set_label(object, INDEX, index.to_string());
    };
    let mut services = Vec::new();
    for child in &mut pods {
        let (role, given) = (role(child), &job["spec"][framework.field][&*part(child)]);
        child.min_available = min_available;
        child.object.entry("metadata").remove("generateName");
        let spec = child.object.entry("spec");
        set_restart_policy(spec, given, framework.restart_policy);
        let (position, ports) = open_port(spec, &framework);
        // `setPodEnv`, pytorch/envvar.go.
        for container in spec.items_of_mut("containers").iter_mut().filter(|_| job["kind"] == "PyTorchJob") {
            stand_ins::values(container, "PYTHONUNBUFFERED PET_NPROC_PER_NODE PET_NNODES");
            if has_master {
                stand_ins::values(
                    container,
                    "MASTER_PORT PET_MASTER_PORT MASTER_ADDR PET_MASTER_ADDR WORLD_SIZE RANK PET_NODE_RANK",
                );
            }
        }
        if job["kind"] == "PyTorchJob" && has_master && role == "worker" {
            spec.entry("initContainers").push(waiter(review, job));
        }
        // The last Service stands for all, since it has the longest name.
        let mut service = children::headless_service("", job, Value::Null);
        identify(&mut service, &role, child.count.saturating_sub(1).max(0));
        let selector = service.labels().clone();
        service.entry("spec").set("selector", selector);
        service.entry("spec").set("ports", ports);
        let service = children::unless_present(review.cluster, service, CREATOR, child.source.as_str());
        services.extend(service.filter(|_| review.old.is_none()).map(|service| {
            let service = service.taking("/spec/ports", &format!("{}/spec/containers/{position}/ports", child.source));
            Child { count: child.count, idle: child.idle.clone(), ..service }
        }));
    }
    let number = |child: &mut Child, index: i64| {
        let role = role(child);
        identify(&mut child.object, &role, index);
        // Where there is no master, the first worker has its role (`IsMasterRole`).
        if is_master(&role) || !has_master && role == "worker" && index == 0 {
            set_label(&mut child.object, ROLE, "master");
        }
    };
    let keys: &[&str] = if has_master { &[INDEX] } else { &[INDEX, ROLE] };
    let mut reconciled = Reconciled::from(pods);
    copies::number(&mut reconciled, keys, |child| child.count, number);
    reconciled.children.extend(services);
    reconciled
}

/// Gives the framework's container its port. Returns the container's position, and its ports as a Service has them.
fn open_port(spec: &mut Value, framework: &Framework) -> (usize, Value) {
    let containers = spec.items_of_mut("containers");
    let position = containers.iter().position(|container| container["name"] == framework.container).unwrap_or(0);
    let Some(container) = containers.get_mut(position) else { return (0, Value::Null) };
    let (name, number) = framework.port;
    if container["ports"].items().iter().all(|port| port["name"] != name) {
        container.entry("ports").push(map! { "name" => name, "containerPort" => number });
    }
    let ports = container["ports"].items().iter();
    (position, ports.map(|port| map! { "name" => port["name"].str(), "port" => &port["containerPort"] }).collect())
}

/// The init container with which a worker waits for its master's name (pytorch/initcontainer.go). It has no security
/// context.
fn waiter(review: &Review, job: &Value) -> Value {
    let image = Image { operator: TRAINING, flag: "pytorch-init-container-image", repository: "alpine" };
    let mut container = map! {
        "name" => "init-pytorch",
        "image" => image.of(review.cluster),
        "imagePullPolicy" => "IfNotPresent",
        "command" => Value::from_iter(["sh", "-c", &format!("nslookup {}-master-0", job.name())]),
        "resources" => children::resources(("50m", "10Mi"), ("100m", "20Mi")),
    };
    stand_ins::words(&mut container, &["command"]);
    container
}

/// The pods with which an elastic job starts, its master among them. `minReplicas` defaults to `maxReplicas`, and that
/// to the number of workers (`setElasticPolicy`, pkg/apis/kubeflow.org/v1).
fn elastic_minimum(job: &Value, children: &[Child]) -> Option<i64> {
    let policy = job["spec"].get("elasticPolicy")?;
    let workers = || Some(children.iter().find(|child| role(child) == "worker")?.count);
    Some(policy["minReplicas"].as_int().or(policy["maxReplicas"].as_int()).or_else(workers)?.max(1))
}
