//! The objects of a TrainJob (pkg/runtime/framework/plugins: jobset, and one for each ML policy).

use podfate_data::{Pointer, Value, map};
use podfate_workload::child::owned;
use podfate_workload::{Child, Origin};

use super::patches::{self, merge};
use super::{CREATOR, INITIALIZERS, NODE, PRODUCT, container_of, step};
use crate::operators::Review;
use crate::operators::children::{self, add_volume, default_variable, mount};
use crate::operators::stand_ins;

const PORT: i64 = 29500;

pub(super) fn children(review: &mut Review, job: &Value, runtime: &Value) -> Vec<Child> {
    let (policy, mut origins) = (&runtime["spec"]["mlPolicy"], Vec::new());
    if policy.has("flux") {
        review.depends_on("spec.runtimeRef", PRODUCT, "the runtime's Flux policy, which podfate does not follow");
    }
    if !runtime["spec"]["podGroupPolicy"].is_empty() {
        review.depends_on("spec.runtimeRef", PRODUCT, "the runtime's podGroupPolicy, which podfate does not follow");
    }
    let mut set = owned("jobset.x-k8s.io/v1alpha2", "JobSet", job, &runtime["spec"]["template"]);
    set.entry("metadata").set("name", job.name());
    set.entry("spec").set("suspend", job["spec"]["suspend"].is_true());
    // Up to v2.1 the JobSet's labels and annotations are fields of the spec itself.
    let holders =
        job["spec"]["runtimePatches"].items().iter().map(|it| &it["trainingRuntimeSpec"]["template"]["metadata"]);
    for holder in [&job["spec"]].into_iter().chain(holders) {
        for field in ["annotations", "labels"] {
            holder[field].entries().iter().for_each(|(key, value)| set.entry("metadata").entry(field).set(key, value));
        }
    }
    let patches = patches::all(job);
    for (index, replicated) in set.entry("spec").items_of_mut("replicatedJobs").iter_mut().enumerate() {
        let (place, name) = (format!("/spec/replicatedJobs/{index}"), replicated["name"].text());
        patches.iter().filter(|it| name == it.job).for_each(|patch| patch.apply(replicated, &place, &mut origins));
        Settings { job, policy, origins: &mut origins }.apply(replicated, &place);
    }
    let of_runtime = |part: &str| Origin {
        part: part.into(),
        holder: Some(runtime.clone()),
        path: Pointer::new(format!("/spec/template{part}")),
    };
    origins.push(Origin { part: "/spec/suspend".into(), holder: None, path: "/spec/suspend".into() });
    origins.extend(["/spec", "/metadata/labels", "/metadata/annotations"].map(of_runtime));

    let of_mpi = [
        children::ssh_secret(&format!("{}-mpi-ssh-auth", job.name()), job),
        children::with_keys("ConfigMap", &format!("{}-mpi-hostfile", job.name()), job, &["hostfile"]),
    ];
    let shared = of_mpi.into_iter().filter(|_| policy.has("mpi"));
    let shared = shared.filter_map(|it| children::unless_present(review.cluster, it, CREATOR, "/spec/runtimeRef"));
    shared.chain([Child { origins, ..Child::of_operator(set, CREATOR, "/spec/runtimeRef") }]).collect()
}

/// Lays a TrainJob's settings, and its runtime's ML policy, over one replicated job.
struct Settings<'a> {
    job: &'a Value,
    policy: &'a Value,
    origins: &'a mut Vec<Origin>,
}

impl Settings<'_> {
    fn apply(&mut self, replicated: &mut Value, place: &str) {
        let (given, mpi) = (replicated.clone(), self.policy.get("mpi"));
        let (name, step, count) = (given["name"].str(), step(&given), self.count(&given));
        if container_of(step).is_some() {
            replicated.set("replicas", 1);
        }
        let spec = replicated.entry("template").entry("spec");
        ["completions", "parallelism"].into_iter().for_each(|field| spec.set(field, count));
        let pod = spec.entry("template").entry("spec");
        let is_of_mpi = mpi.is_some() && matches!(name, "launcher" | NODE);
        if is_of_mpi {
            add_volume(pod, "mpi-ssh-auth", children::ssh_volume(&format!("{}-mpi-ssh-auth", self.job.name())));
        }
        if is_of_mpi && name == "launcher" {
            add_volume(
                pod,
                "mpi-hostfile",
                map! { "configMap" => map! { "name" => format!("{}-mpi-hostfile", self.job.name()) } },
            );
        }
        let wanted = container_of(step).unwrap_or(NODE);
        let mut containers = pod.items_of_mut("containers").iter_mut().enumerate();
        let Some((index, container)) = containers.find(|(_, container)| container["name"] == wanted) else { return };
        let place = Pointer::new(format!("{place}/template/spec/template/spec/containers/{index}"));
        if let Some((field, _)) = INITIALIZERS.iter().find(|(_, name)| *name == step) {
            return self.initialize(container, place, field);
        }
        let trains = step == "trainer";
        let mut fields =
            if trains { vec![("args", "args"), ("command", "command"), ("image", "image")] } else { Vec::new() };
        if trains || name == NODE && self.policy["mpi"]["runLauncherAsNode"].is_true() {
            fields.push(("env", "env"));
            fields.extend((!self.policy.is_null()).then_some(("resourcesPerNode", "resources")));
        }
        for (from, to) in fields.into_iter().filter(|(from, _)| self.job["spec"]["trainer"].has(from)) {
            let places = (place.clone().key(to), Pointer::new("/spec/trainer").key(from));
            merge(container.entry(to), &self.job["spec"]["trainer"][from], places, self.origins);
        }
        if let Some(mpi) = mpi.filter(|_| is_of_mpi) {
            let own = [
                ("mpi-ssh-auth", mpi["sshAuthMountPath"].as_str().unwrap_or("/root/.ssh")),
                ("mpi-hostfile", "/etc/mpi"),
            ];
            for (volume, path) in own.into_iter().take(if name == "launcher" { 2 } else { 1 }) {
                container.entry("volumeMounts").make_list().retain(|mount| mount["mountPath"] != path);
                mount(container, volume, path);
            }
        } else if trains && self.job["spec"].has("trainer") {
            self.meet(container, count);
        }
    }

    /// The pods of a replicated job, which all run at once.
    fn count(&self, replicated: &Value) -> i64 {
        let (nodes, trains) = (self.job["spec"]["trainer"]["numNodes"].as_int(), step(replicated) == "trainer");
        let own = match trains && !self.policy.is_null() {
            true => &self.policy["numNodes"],
            false => &replicated["template"]["spec"]["parallelism"],
        };
        let asked = match self.policy.get("mpi") {
            Some(_) if replicated["name"] != NODE => None,
            Some(mpi) if mpi["runLauncherAsNode"].is_true() => nodes.map(|nodes| nodes.saturating_sub(1).max(1)),
            Some(_) => nodes,
            None => nodes.filter(|_| trains),
        };
        asked.unwrap_or(own.int().max(1))
    }

    fn initialize(&mut self, container: &mut Value, place: Pointer, field: &str) {
        let (given, path) = (&self.job["spec"]["initializer"][field], Pointer::new("/spec/initializer").key(field));
        if let Some(address) = given.get("storageUri") {
            let variable = Value::from(vec![map! { "name" => "STORAGE_URI", "value" => address }]);
            merge(container.entry("env"), &variable, (place.clone().key("env"), path.clone()), &mut Vec::new());
        }
        if let Some(variables) = given.get("env") {
            merge(container.entry("env"), variables, (place.clone().key("env"), path.clone().key("env")), self.origins);
        }
        if let Some(secret) = given.get("secretRef") {
            let part = place.key("envFrom").index(container["envFrom"].items().len());
            container.entry("envFrom").push(map! { "secretRef" => secret });
            self.origins.insert(0, Origin { part, holder: None, path });
        }
    }

    /// Gives the trainer the port, and the variables, by which its nodes find each other.
    fn meet(&self, container: &mut Value, count: i64) {
        let (name, count, port) = (self.job.name(), count.to_string(), PORT.to_string());
        let first = format!("{name}-{NODE}-0-0.{name}");
        let variables = if self.policy.has("torch") {
            vec![("PET_NNODES", count), ("PET_MASTER_ADDR", first), ("PET_MASTER_PORT", port)]
        } else if self.policy.has("jax") {
            vec![("JAX_NUM_PROCESSES", count), ("JAX_COORDINATOR_ADDRESS", format!("{first}:{port}"))]
        } else if self.policy.has("xgboost") {
            vec![("DMLC_TRACKER_URI", first), ("DMLC_TRACKER_PORT", port)]
        } else {
            return;
        };
        variables.iter().for_each(|(name, value)| default_variable(container, name, value));
        match self.policy.get("torch").filter(|torch| !torch.has("envInjection") && container["command"][0] != "tune") {
            Some(_) => stand_ins::values(container, "PET_NPROC_PER_NODE PET_NODE_RANK"),
            None => stand_ins::variables(container),
        }
        if container["ports"].items().iter().all(|port| port["containerPort"].int() != PORT) {
            container.entry("ports").push(map! { "containerPort" => PORT });
        }
    }
}
