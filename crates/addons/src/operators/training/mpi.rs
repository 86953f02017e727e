//! The two kinds of MPIJob: v2beta1 is mpi-operator's (pkg/controller/mpi_job_controller.go, and
//! pkg/apis/kubeflow/validation), and v1 is training-operator's (pkg/controller.v1/mpi). Neither has a webhook.

use podfate_data::go::Quoted;
use podfate_data::{Value, map};
use podfate_registry::names::Syntax;
use podfate_workload::child::set_label;
use podfate_workload::{Child, Reconciled, template};

use super::{INDEX, JOB_NAME, MULTI_KUEUE, PREFIX, ROLE, TRAINING, role, set_restart_policy};
use crate::operators::children::{self, add_volume, mount};
use crate::operators::stand_ins::Image;
use crate::operators::{Review, copies, replicas, set_labels};

pub(super) const PRODUCT: &str = "mpi-operator";
const CREATOR: &str = "system:serviceaccount:mpi-operator:mpi-operator";
const ROLES: &str = "spec.mpiReplicaSpecs";
const LAUNCHER: &str = "/spec/mpiReplicaSpecs/Launcher/template";
const WORKER: &str = "/spec/mpiReplicaSpecs/Worker/template";
const CONFIG: &str = "mpi-job-config";

/// Mounts the volume `name` in the first container.
fn attach(spec: &mut Value, (name, path): (&str, &str), source: Value) {
    spec.items_of_mut("containers").iter_mut().take(1).for_each(|container| mount(container, name, path));
    add_volume(spec, name, source);
}

fn attach_config(spec: &mut Value, job: &Value) {
    attach(spec, (CONFIG, "/etc/mpi"), map! { "configMap" => map! { "name" => format!("{}-config", job.name()) } });
}

fn config(job: &Value) -> Value {
    children::with_keys("ConfigMap", &format!("{}-config", job.name()), job, &["discover_hosts.sh", "hostfile"])
}

pub(super) fn of_mpi_operator(review: &mut Review, job: &Value) -> Reconciled {
    validate(review, job);
    let (name, spec, roles) = (job.name(), &job["spec"], &job["spec"]["mpiReplicaSpecs"]);
    let (secret, launcher_works) = (format!("{name}-ssh"), spec["runLauncherAsWorker"].is_true());
    let join = |pod: &mut Value, (role, host): (&str, &str), restart_policy: &str| {
        set_labels(pod, PREFIX, &[("job-name", name), ("job-role", &role.to_lowercase()), ("operator-name", PRODUCT)]);
        let own = pod.entry("spec");
        own.set("hostname", host);
        own.set("subdomain", name);
        if own["hostNetwork"].is_true() {
            own.set("dnsPolicy", "ClusterFirstWithHostNet");
        }
        set_restart_policy(own, &roles[role], restart_policy);
        attach(
            own,
            ("ssh-auth", spec["sshAuthMountPath"].as_str().unwrap_or("/root/.ssh")),
            children::ssh_volume(&secret),
        );
    };
    let mut reconciled = Reconciled::from(template::pods(job, WORKER, CREATOR, |role| role["replicas"].int()));
    for child in &mut reconciled.children {
        join(&mut child.object, ("Worker", ""), "Never");
        let search = format!("{name}.{}.svc.cluster.local", job.namespace());
        child.object.entry("spec").entry("dnsConfig").entry("searches").push(search);
    }
    copies::number(
        &mut reconciled,
        &[INDEX],
        |child| child.count,
        |child, index| {
            let host = format!("{name}-worker-{index}");
            child.object.entry("metadata").remove("generateName");
            child.object.entry("metadata").set("name", host.as_str());
            child.object.entry("spec").set("hostname", host);
            set_label(&mut child.object, INDEX, (index + i64::from(launcher_works)).to_string());
        },
    );

    let service = children::headless_service(name, job, map! { JOB_NAME => name });
    let shared =
        review.old.is_none().then_some(service).into_iter().chain([config(job), children::ssh_secret(&secret, job)]);
    reconciled
        .children
        .splice(..0, shared.filter_map(|it| children::unless_present(review.cluster, it, CREATOR, "/spec")));
    if let Some(mut template) = roles["Launcher"].get("template").cloned() {
        let host = format!("{name}-launcher");
        join(&mut template, ("Launcher", &host), "OnFailure");
        attach_config(template.entry("spec"), job);
        if launcher_works {
            set_label(&mut template, INDEX, "0");
        }
        let mut launcher = children::job(&host, job, template);
        set_label(&mut launcher, "app", name);
        for field in ["activeDeadlineSeconds", "backoffLimit", "suspend", "ttlSecondsAfterFinished"] {
            spec["runPolicy"].get(field).into_iter().for_each(|value| launcher.entry("spec").set(field, value));
        }
        let launcher = Child::of_operator(launcher, CREATOR, LAUNCHER).taking("/spec/template", LAUNCHER);
        reconciled.children.push(launcher.taking("/spec", "/spec/runPolicy"));
    }
    reconciled
}

fn validate(review: &mut Review, job: &Value) {
    let (spec, roles) = (&job["spec"], &job["spec"]["mpiReplicaSpecs"]);
    let host = format!("{}-worker-{}", job.name(), roles["Worker"]["replicas"].int().max(1) - 1);
    let faults = Syntax::Dns1035Label.faults(&host, review.cluster.release()).join(", ");
    if !faults.is_empty() {
        let detail =
            format!("will not able to create pod and service with invalid DNS label {}: {faults}", Quoted(&host));
        review.invalid("metadata.name", job.name(), detail);
    }
    if !roles.has("Launcher") {
        review.required(&format!("{ROLES}[Launcher]"), "must have Launcher replica spec");
    }
    for name in ["Launcher", "Worker"].into_iter().filter(|name| roles.has(name)) {
        let (role, field) = (&roles[name], format!("{ROLES}[{name}]"));
        review.one_of(
            &format!("{field}.restartPolicy"),
            role["restartPolicy"].as_str().unwrap_or("Never"),
            &["Never", "OnFailure"],
        );
        if role["template"]["spec"]["containers"].is_empty() {
            review.required(&format!("{field}.template.spec.containers"), "must define at least one container");
        }
        if name == "Launcher" && replicas(role) != 1 {
            review.invalid(&format!("{field}.replicas"), replicas(role), "must be 1");
        } else if name == "Worker" && role["replicas"].int() < 1 {
            review.invalid(&format!("{field}.replicas"), role["replicas"].int(), "must be greater than or equal to 1");
        }
    }
    if spec["slotsPerWorker"].int() < 0 {
        review.invalid("spec.slotsPerWorker", &spec["slotsPerWorker"], "must be greater than or equal to 0");
    }
    let choices: [(_, _, &[&str]); 3] = [
        ("spec.runPolicy.cleanPodPolicy", &spec["runPolicy"]["cleanPodPolicy"], &["All", "None", "Running"]),
        ("spec.runPolicy.managedBy", &spec["runPolicy"]["managedBy"], &["kubeflow.org/mpi-operator", MULTI_KUEUE]),
        ("spec.mpiImplementation", &spec["mpiImplementation"], &["Intel", "MPICH", "OpenMPI"]),
    ];
    for (field, value, supported) in choices.into_iter().filter(|(_, value, _)| !value.is_empty()) {
        review.one_of(field, value.str(), supported);
    }
}

pub(super) fn of_training_operator(review: &mut Review, job: &Value) -> Reconciled {
    let (name, roles, creator) = (job.name(), &job["spec"]["mpiReplicaSpecs"], super::CREATOR);
    for (role, _) in roles.entries().iter().filter(|(role, _)| !matches!(role.as_str(), "Launcher" | "Worker")) {
        review.refuse(
            &format!("{ROLES}[{role}]"),
            format!("MPIReplicaType is {role} but must be one of [Launcher Worker]"),
        );
    }
    if !roles.has("Launcher") {
        review.refuse(ROLES, "MPIReplicaSpec is not valid: Master ReplicaSpec must be present");
    } else if replicas(&roles["Launcher"]) != 1 {
        review.refuse(
            &format!("{ROLES}[Launcher]"),
            "MPIReplicaSpec is not valid: There must be only 1 launcher replica",
        );
    }
    let launcher = format!("{name}-launcher");
    let mut shared = vec![config(job)];
    let mut pods =
        [template::pods(job, WORKER, creator, replicas), template::pods(job, LAUNCHER, creator, |_| 1)].concat();
    for child in &mut pods {
        let (role, given, pod) = (role(child), &roles[&*crate::operators::part(child)], &mut child.object);
        set_labels(pod, PREFIX, &[("job-name", name), ("operator-name", "mpijob-controller"), ("replica-type", &role)]);
        pod.entry("metadata").remove("generateName");
        pod.entry("metadata")
            .set("name", if role == "launcher" { launcher.clone() } else { format!("{name}-worker-0") });
        set_restart_policy(pod.entry("spec"), given, "Never");
        attach_config(pod.entry("spec"), job);
        if role == "launcher" {
            set_label(pod, ROLE, "master");
            let spec = pod.entry("spec");
            if spec["serviceAccountName"].is_empty() {
                spec.set("serviceAccountName", launcher.as_str());
                shared.push(children::named("ServiceAccount", &launcher, job, Value::null()));
            }
            attach(spec, ("mpi-job-kubectl", "/opt/kube"), map! { "emptyDir" => map! {} });
            spec.entry("initContainers").push(kubectl_delivery(review));
        }
    }
    let shared = shared.into_iter().filter_map(|it| children::unless_present(review.cluster, it, creator, "/spec"));
    let shared = shared.map(|child| Child { idle: template::suspension(job), ..child });
    Vec::from_iter(shared.chain(pods)).into()
}

/// The init container that brings kubectl, through which the launcher starts its workers' processes.
fn kubectl_delivery(review: &Review) -> Value {
    let repository = "ghcr.io/kubeflow/training-v1/kubectl-delivery";
    let image = Image { operator: TRAINING, flag: "mpi-kubectl-delivery-image", repository };
    let amounts = map! { "cpu" => "100m", "ephemeral-storage" => "5Gi", "memory" => "512Mi" };
    let mut container = map! {
        "name" => "kubectl-delivery",
        "image" => image.of(review.cluster),
        "imagePullPolicy" => "IfNotPresent",
        "resources" => map! { "limits" => &amounts, "requests" => &amounts },
    };
    mount(&mut container, "mpi-job-kubectl", "/opt/kube");
    mount(&mut container, CONFIG, "/etc/mpi");
    container
}
