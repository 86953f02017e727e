//! The pods of a RayCluster (common/pod.go). The scripts that KubeRay writes into commands and probes are shortened.

use podfate_data::{Value, map};
use podfate_workload::child::{pod_of, set_label};

use super::{CLUSTER, ORIGIN_KIND, SERVE, is_autoscaled, ray_container};
use crate::operators::children::{add_volume, default_variable, mount, resources};
use crate::operators::{set_labels, stand_ins};

const INIT_VARIABLES: &str = "FQ_RAY_IP RAY_IP";

pub(super) fn head(cluster: &Value) -> Value {
    let (spec, group) = (&cluster["spec"], &cluster["spec"]["headGroupSpec"]);
    let mut pod = of_group(cluster, group, ("head", "headgroup"), cluster.name());
    if is_autoscaled(spec) {
        let own = pod.entry("spec");
        if own["serviceAccountName"].is_empty() {
            own.set("serviceAccountName", shortened(cluster.name(), 50));
        }
        own.entry("containers").push(autoscaler(spec));
        let last = own["containers"].items().len() - 1;
        [0, last].into_iter().for_each(|index| add_empty_dir(own, index, ("ray-logs", "/tmp/ray"), map! {}));
    }
    pod
}

pub(super) fn worker(cluster: &Value, group: &Value) -> Value {
    let name = group["groupName"].str();
    let mut pod = of_group(cluster, group, ("worker", name), &format!("{}-{name}", cluster.name()));
    set_label(&mut pod, "ray.io/worker-group-replica-index", "0");
    let mut waiter = script("wait-gcs-ready", "ray health-check");
    waiter.set("resources", resources(("200m", "256Mi"), ("200m", "256Mi")));
    copy(ray_container(group), &["env", "image", "imagePullPolicy", "securityContext", "volumeMounts"], &mut waiter);
    stand_ins::values(&mut waiter, INIT_VARIABLES);
    pod.entry("spec").entry("initContainers").push(waiter);
    pod
}

/// Whether a cluster, or that of a job, uses a part of KubeRay whose variables are not named here.
pub(super) fn has_more_variables(owner: &Value) -> bool {
    const PLAIN: [&str; 5] = ["headGroupSpec", "headServiceAnnotations", "rayVersion", "suspend", "workerGroupSpecs"];
    let spec = owner["spec"].get("rayClusterSpec").unwrap_or(&owner["spec"]);
    owner.annotations().has("ray.io/ft-enabled")
        || spec
            .entries()
            .iter()
            .any(|(key, value)| !PLAIN.contains(&key.as_str()) && !value.is_empty() && !value.is_false())
}

/// A container that runs `text` in a shell.
pub(super) fn script(name: &str, text: &str) -> Value {
    let mut container = map! { "name" => name, "command" => Value::from_iter(["/bin/bash", "-c", "--"]), "args" => Value::from_iter([text]) };
    stand_ins::words(&mut container, &["args"]);
    container
}

fn copy(from: &Value, fields: &[&str], to: &mut Value) {
    fields.iter().filter(|field| from.has(field)).for_each(|field| to.set(field, &from[*field]));
}

/// The end of `name` that fits in so many bytes, made to start with a letter (`CheckName` and `CheckLabel`).
pub(super) fn shortened(name: &str, most: usize) -> String {
    let end = &name[name.ceil_char_boundary(name.len().saturating_sub(most))..];
    end.strip_prefix(|c: char| !c.is_alphabetic()).map_or_else(|| end.to_owned(), |rest| format!("r{rest}"))
}

/// What heads and workers have in common. The pod's name starts with `stem`.
fn of_group(cluster: &Value, group: &Value, (role, group_name): (&str, &str), stem: &str) -> Value {
    let (spec, mut pod) = (&cluster["spec"], pod_of(cluster, &group["template"]));
    let stem = stem[..stem.floor_char_boundary(50)].to_lowercase();
    pod.entry("metadata").set("generateName", format!("{stem}-{role}-"));
    group["labels"].entries().iter().for_each(|(key, value)| set_label(&mut pod, key, value));
    set_labels(&mut pod, "ray.io", &[("group", group_name), ("node-type", role)]);
    let labels = pod.entry("metadata").entry("labels");
    labels.set(CLUSTER, cluster.name());
    labels.set_default("app.kubernetes.io/created-by", "kuberay-operator");
    labels.set_default("app.kubernetes.io/name", "kuberay");
    labels.set_default("ray.io/identifier", shortened(&format!("{}-{role}", cluster.name()), 63));
    labels.set_default("ray.io/is-ray-node", "yes");
    if cluster.labels()[ORIGIN_KIND] == "RayService" {
        labels.set(SERVE, (role == "worker").to_string());
    }
    let own = pod.entry("spec");
    if is_autoscaled(spec) && spec["autoscalerOptions"]["version"] == "v2" {
        own.set("restartPolicy", "Never");
    }
    if !group["rayStartParams"].has("plasma-directory") {
        let mut memory = map! { "medium" => "Memory" };
        let sides = ["limits", "requests"].map(|side| ray_container(group)["resources"][side].get("memory"));
        sides.into_iter().flatten().for_each(|amount| memory.set_default("sizeLimit", amount));
        add_empty_dir(own, 0, ("shared-mem", "/dev/shm"), memory);
    }
    own.items_of_mut("initContainers").iter_mut().for_each(|it| stand_ins::values(it, INIT_VARIABLES));
    if let Some(container) = own.items_of_mut("containers").first_mut() {
        start_ray(container, cluster, group, role);
    }
    pod
}

fn start_ray(container: &mut Value, cluster: &Value, group: &Value, role: &str) {
    if container["ports"].items().iter().all(|port| port["name"] != "metrics") {
        container.entry("ports").push(map! { "name" => "metrics", "containerPort" => 8080 });
    }
    let given = Vec::from_iter(container["command"].strs().chain(container["args"].strs())).join(" ");
    let keeps_command =
        group["template"].annotations()["ray.io/overwrite-container-cmd"].str().eq_ignore_ascii_case("true");
    if !keeps_command && !given.contains("ray start") {
        let text = if given.is_empty() { "ray start".to_owned() } else { format!("{given} && ray start") };
        copy(&script("", &text), &["args", "command"], container);
    }
    for probe in ["livenessProbe", "readinessProbe"] {
        let mut action = map! { "command" => Value::from_iter(["bash", "-c"]) };
        stand_ins::words(&mut action, &["command"]);
        container.set_default(probe, map! { "exec" => action });
    }
    let service = format!("{}-head-svc.{}.svc.cluster.local", cluster.name(), cluster.namespace());
    let host = if role == "head" { "127.0.0.1" } else { &service };
    let port = cluster["spec"]["headGroupSpec"]["rayStartParams"]["port"].as_str().unwrap_or("6379");
    let address = format!("{host}:{port}");
    for (name, value) in
        [("FQ_RAY_IP", host), ("RAY_CLUSTER_NAME", cluster.name()), ("RAY_PORT", port), ("RAY_ADDRESS", &address)]
    {
        default_variable(container, name, value);
    }
    stand_ins::values(
        container,
        "KUBERAY_GEN_RAY_START_CMD RAY_CLOUD_INSTANCE_ID RAY_CLUSTER_NAMESPACE RAY_NODE_TYPE_NAME",
    );
    stand_ins::values(container, "RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE RAY_USAGE_STATS_KUBERAY_IN_USE");
    stand_ins::values(container, if role == "head" { "RAY_USAGE_STATS_EXTRA_TAGS" } else { "RAY_IP" });
    if cluster.labels()[ORIGIN_KIND] == "RayService" {
        stand_ins::values(
            container,
            "RAY_SERVE_KV_TIMEOUT_S RAY_gcs_server_request_timeout_seconds RAY_timeout_ms_task_wait_for_death_info",
        );
    }
    // These may name Secrets, without which the pod does not start.
    let options = &cluster["spec"]["gcsFaultToleranceOptions"];
    for (name, field) in [("REDIS_USERNAME", "redisUsername"), ("REDIS_PASSWORD", "redisPassword")] {
        if let Some(mut variable) = options.get(field).filter(|_| role == "head").cloned() {
            variable.set("name", name);
            container.entry("env").push(variable);
        }
    }
    let auth = &cluster["spec"]["authOptions"];
    if let Some(secret) = auth["secretName"].as_str().filter(|_| auth["mode"] == "token") {
        let source = map! { "secretKeyRef" => map! { "name" => secret, "key" => "auth_token" } };
        container.entry("env").push(map! { "name" => "RAY_AUTH_TOKEN", "valueFrom" => source });
    }
}

/// `BuildAutoscalerContainer`, with `autoscalerOptions` laid over it.
fn autoscaler(spec: &Value) -> Value {
    let mut container = script("autoscaler", "ray kuberay-autoscaler");
    container.set("imagePullPolicy", "IfNotPresent");
    container.set("resources", resources(("500m", "512Mi"), ("500m", "512Mi")));
    copy(ray_container(&spec["headGroupSpec"]), &["image"], &mut container);
    let fields = [
        "args",
        "command",
        "env",
        "envFrom",
        "image",
        "imagePullPolicy",
        "resources",
        "securityContext",
        "volumeMounts",
    ];
    copy(&spec["autoscalerOptions"], &fields, &mut container);
    container
}

/// Mounts an `emptyDir` in the container at `index`, unless something is mounted at that path (`addEmptyDir`).
fn add_empty_dir(spec: &mut Value, index: usize, (name, path): (&str, &str), settings: Value) {
    let Some(container) = spec.items_of_mut("containers").get_mut(index) else { return };
    if container["volumeMounts"].items().iter().all(|mount| mount["mountPath"] != path) {
        mount(container, name, path);
        add_volume(spec, name, map! { "emptyDir" => settings });
    }
}
