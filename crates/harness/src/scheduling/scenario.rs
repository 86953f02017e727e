//! A small random cluster, and a workload for it. Each has its own namespace and nodes, so many share a control plane.

use anyhow::Result;
use fastrand::Rng;
use podfate_data::{Value, map};

use crate::grammar::Grammar;

const HOST: &str = "kubernetes.io/hostname";
const GPU: &str = "nvidia.com/gpu";
const DRA: &str = "resource.k8s.io/v1";
/// The name of every scenario's workload, and the `app` label of its pods.
pub const SUBJECT: &str = "subject";

/// What a scenario is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, clap::ValueEnum)]
pub enum Family {
    /// A new workload of several pods
    Replicas,
    /// An update of a workload that runs
    Rollouts,
    /// Pods of several priorities on nodes that are nearly full
    Preemption,
    /// Pods that get their GPUs through resource claims
    Devices,
}

/// One case.
pub struct Scenario {
    /// Its namespace, and the `case` label of its nodes.
    pub name: String,
    pub family: Family,
    /// The objects to store first, in order.
    pub cluster: Vec<Value>,
    pub workload: Value,
    /// What replaces the workload once its pods run.
    pub update: Option<Value>,
}

impl Scenario {
    /// The same seed and number give the same scenario.
    pub fn generate(grammar: &Grammar, seed: u64, number: usize) -> Result<Scenario> {
        use Family::{Devices, Preemption, Replicas, Rollouts};
        let family = [Replicas, Rollouts, Devices, Preemption, Replicas, Rollouts, Devices][number % 7];
        let rng = Rng::with_seed(Rng::with_seed(seed).u64(..).wrapping_add(number as u64)).fork();
        let name = format!("case-{number}");
        let mut draft = Draft { grammar, rng, family, name: name.clone(), nodes: Vec::new(), cluster: Vec::new() };
        draft.cluster.push(object("v1", "Namespace", &name, Value::Null));
        draft.plan_nodes()?;
        let (workload, update) = draft.workload()?;
        if family == Devices {
            draft.add_devices()?;
        }
        draft.cluster.extend(draft.nodes.iter().map(|node| node.object.clone()));
        draft.add_residents()?;
        if draft.chance(if family == Preemption { 0 } else { 25 }) {
            let quota = draft.draw("quota")?;
            draft.add(quota);
        }
        Ok(Scenario { name, family, cluster: draft.cluster, workload, update })
    }
}

struct Node {
    object: Value,
    pool: Value,
    /// What is left of [`AMOUNTS`].
    free: [i64; 3],
    /// Whether a pod holds the host port. A kubelet refuses a second one.
    is_port_taken: bool,
}

const AMOUNTS: [&str; 3] = ["gpus", "cpu", "memory"];

struct Draft<'a> {
    grammar: &'a Grammar,
    rng: Rng,
    family: Family,
    name: String,
    nodes: Vec<Node>,
    cluster: Vec<Value>,
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    let mut object = map! { "apiVersion" => api_version, "kind" => kind, "metadata" => map! { "name" => name } };
    if !spec.is_null() {
        object.set("spec", spec);
    }
    object
}

fn resources([gpus, cpu, memory]: [i64; 3]) -> Value {
    let mut resources = map! { "cpu" => cpu.to_string(), "memory" => format!("{memory}Gi") };
    if gpus > 0 {
        resources.set(GPU, gpus.to_string());
    }
    resources
}

fn only_node(name: &str, list: &str, key: &str) -> Value {
    let requirement = map! { "key" => key, "operator" => "In", "values" => Value::from_iter([name]) };
    map! { "nodeSelectorTerms" => vec![map! { list => vec![requirement] }] }
}

impl Draft<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// MODEL stands for the GPU of the first pool.
    fn draw(&mut self, template: &str) -> Result<Value> {
        let model = self.nodes.first().map_or("", |node| node.pool["model"].str());
        let text = self.grammar.generate(template, &mut self.rng)?.to_string();
        Ok(Value::from_json(text.replace("CASE", &self.name).replace("MODEL", model))?)
    }

    /// Adds an object to the scenario's namespace.
    fn add(&mut self, mut object: Value) {
        object.entry("metadata").set("namespace", self.name.as_str());
        self.cluster.push(object);
    }

    fn plan_nodes(&mut self) -> Result<()> {
        let zones = self.rng.usize(1..=3);
        for (template, percent) in [("gpu-pool", 100), ("gpu-pool", 35), ("cpu-pool", 30)] {
            let pool = self.draw(template)?;
            for _ in 0..if self.chance(percent) { pool["nodes"].int() } else { 0 } {
                let (case, index) = (self.name.clone(), self.nodes.len());
                let zone = if self.chance(80) { index % zones } else { self.rng.usize(..zones) };
                let (name, mut spec) = (format!("{case}-node-{index}"), self.draw("node")?);
                pool["taints"].items().iter().for_each(|taint| spec.entry("taints").push(taint));
                let labels = map! {
                    HOST => name.as_str(),
                    "case" => case.as_str(),
                    "model" => &pool["model"],
                    "rack" => format!("{case}-{zone}-{}", self.rng.u8(..2)),
                    "topology.kubernetes.io/zone" => format!("{case}-{zone}"),
                };
                let mut free = AMOUNTS.map(|amount| pool[amount].int());
                if self.family == Family::Devices {
                    free[0] = 0;
                }
                let mut allocatable = resources(free);
                allocatable.set("pods", "110");
                let mut object = object("v1", "Node", &name, spec);
                object.entry("metadata").set("labels", labels);
                object.set("status", map! { "capacity" => &allocatable, "allocatable" => &allocatable });
                self.nodes.push(Node { object, pool: pool.clone(), free, is_port_taken: false });
            }
        }
        Ok(())
    }

    /// Other teams' jobs. The pods of one job are alike and started together, so preemption may take any of them.
    fn add_residents(&mut self) -> Result<()> {
        let preempts = self.family == Family::Preemption;
        let jobs = if preempts { 2 * self.nodes.len() + 2 } else { self.rng.usize(..=self.nodes.len().min(4)) };
        for job in 0..jobs {
            let (resident, app) = (self.draw("resident")?, format!("job-{job}"));
            let mut amounts = AMOUNTS.map(|amount| resident[amount].int());
            if self.family == Family::Devices {
                amounts[0] = 0;
            } else if preempts {
                amounts[0] = amounts[0].clamp(1, self.nodes[job % self.nodes.len()].pool["gpus"].int().max(1));
            }
            let mut pod = resident_pod(&resident, &app, amounts);
            if preempts {
                pod.entry("spec").set("priorityClassName", self.draw("resident-priority")?);
                let start = format!("2025-01-01T{:02}:{job:02}:00Z", self.rng.u8(..24));
                pod.set("status", map! { "phase" => "Running", "startTime" => start });
            }
            let before = self.cluster.len();
            for replica in 0..resident["replicas"].int() {
                let fits = |node: &&mut Node| {
                    node.free.iter().zip(amounts).all(|(free, amount)| *free >= amount)
                        && !(node.is_port_taken && resident.has("port"))
                };
                let Some(node) = self.rng.choice(Vec::from_iter(self.nodes.iter_mut().filter(fits))) else { break };
                node.free.iter_mut().zip(amounts).for_each(|(free, amount)| *free -= amount);
                node.is_port_taken |= resident.has("port");
                pod.entry("spec").set("nodeName", node.object.name());
                pod.entry("metadata").set("name", format!("{app}-{replica}"));
                self.add(pod.clone());
            }
            if preempts && self.cluster.len() > before && self.chance(30) {
                let mut status = self.draw("budget")?;
                status.set("observedGeneration", 1);
                let selector = map! { "matchLabels" => map! { "app" => app.as_str() } };
                let spec = map! { "selector" => selector, "maxUnavailable" => &status["disruptionsAllowed"] };
                let mut budget = object("policy/v1", "PodDisruptionBudget", &app, spec);
                budget.set("status", status);
                self.add(budget);
            }
        }
        Ok(())
    }

    /// A slice of GPUs and one of network cards for each GPU node, and claims that hold some of the GPUs.
    fn add_devices(&mut self) -> Result<()> {
        let nodes = Vec::from_iter(self.nodes.iter().map(|node| (node.object.name().to_owned(), node.pool.clone())));
        for (node, pool) in nodes.iter().filter(|(_, pool)| pool["gpus"].int() > 0) {
            let (gpus, version) = (pool["gpus"].int(), self.draw("driver-version")?);
            let device = |name: String, slot: i64| {
                let attributes = map! {
                    "example.com/numa" => map! { "int" => slot / 4 },
                    "example.com/pcieRoot" => map! { "string" => format!("pci{}", slot / 2) },
                };
                map! { "name" => name, "attributes" => attributes }
            };
            let gpu = |slot| {
                let mut gpu = device(format!("gpu-{slot}"), slot);
                gpu.entry("attributes").set("model", map! { "string" => &pool["model"] });
                gpu.entry("attributes").set("driverVersion", map! { "version" => &version });
                gpu.set("capacity", map! { "memory" => map! { "value" => &pool["vram"] } });
                gpu
            };
            let nics = (0..gpus).step_by(2).map(|slot| device(format!("nic-{slot}"), slot));
            for (driver, devices) in [("gpu", Value::from_iter((0..gpus).map(gpu))), ("nic", nics.collect())] {
                let pool = map! { "name" => node.as_str(), "generation" => 1, "resourceSliceCount" => 1 };
                let spec = map! {
                    "driver" => format!("{driver}.example.com"), "nodeName" => node.as_str(), "pool" => pool, "devices" => devices,
                };
                self.cluster.push(object(DRA, "ResourceSlice", &format!("{node}-{driver}"), spec));
            }
            let share = [0, 0, 25, 60][self.rng.usize(..4)];
            let held: Vec<i64> = (0..gpus).filter(|_| self.chance(share)).collect();
            if !held.is_empty() {
                self.add(allocated_claim(node, &held));
            }
        }
        Ok(())
    }

    fn workload(&mut self) -> Result<(Value, Option<Value>)> {
        let (kinds, replicas, resources) = match self.family {
            Family::Replicas => ("workload", "replicas", "gpu-resources"),
            Family::Rollouts => ("rolled", "few-replicas", "gpu-resources"),
            Family::Preemption => ("mostly-pod", "few-replicas", "gpu-resources"),
            Family::Devices => ("pod-or-workload", "replicas", "resources"),
        };
        let (mut workload, mut template, count) = (self.draw(kinds)?, self.draw("template")?, self.draw(replicas)?);
        let spec = template.entry("spec");
        spec.items_of_mut("containers")[0].set("resources", self.draw(resources)?);
        let has_volumes = workload["kind"] == "StatefulSet" && self.chance(40);
        match self.family {
            Family::Preemption => spec.set("priorityClassName", self.draw("priority")?),
            Family::Devices => self.claim_devices(spec)?,
            Family::Replicas | Family::Rollouts if has_volumes => {
                self.add_volumes()?;
                workload.entry("spec").entry("volumeClaimTemplates").push(self.draw("volume-claim")?);
            }
            Family::Replicas | Family::Rollouts => {}
        }
        if workload["kind"] == "Pod" {
            workload.set("metadata", &template["metadata"]);
            workload.set("spec", &template["spec"]);
        } else {
            let counts: &[&str] =
                if workload["kind"] == "Job" { &["parallelism", "completions"] } else { &["replicas"] };
            counts.iter().for_each(|field| workload.entry("spec").set(field, &count));
            for (field, value) in workload["spec"]["template"]["spec"].entries() {
                template.entry("spec").set(field, value);
            }
            workload.entry("spec").set("template", template);
        }
        workload.entry("metadata").set("name", SUBJECT);
        workload.entry("metadata").set("namespace", self.name.as_str());
        let update = (self.family == Family::Rollouts).then(|| self.updated(workload.clone())).transpose()?;
        Ok((workload, update))
    }

    /// A new image, and sometimes other resources or another number of replicas.
    fn updated(&mut self, mut workload: Value) -> Result<Value> {
        let spec = workload.entry("spec");
        if self.chance(15) {
            spec.set("replicas", self.draw("few-replicas")?);
        }
        let container = &mut spec.entry("template").entry("spec").items_of_mut("containers")[0];
        container.set("image", "app:2");
        if self.chance(25) {
            container.set("resources", self.draw("gpu-resources")?);
        }
        Ok(workload)
    }

    /// A claim of each pod's own, or one that they share.
    fn claim_devices(&mut self, pod_spec: &mut Value) -> Result<()> {
        let spec = map! { "devices" => self.draw("devices")? };
        let (claim, field) = if self.chance(20) {
            (object(DRA, "ResourceClaim", "gpus", spec), "resourceClaimName")
        } else {
            (object(DRA, "ResourceClaimTemplate", "gpus", map! { "spec" => spec }), "resourceClaimTemplateName")
        };
        self.add(claim);
        pod_spec.entry("resourceClaims").push(map! { "name" => "gpus", field => "gpus" });
        pod_spec.items_of_mut("containers")[0].entry("resources").entry("claims").push(map! { "name" => "gpus" });
        Ok(())
    }

    fn add_volumes(&mut self) -> Result<()> {
        let class = self.draw("storage-class")?;
        self.cluster.push(class);
        for node in Vec::from_iter(self.nodes.iter().map(|node| node.object.name().to_owned())) {
            for disk in 0..[0, 1, 1, 1, 2, 2][self.rng.usize(..6)] {
                let mut volume = self.draw("volume")?;
                volume.entry("metadata").set("name", format!("{node}-disk-{disk}"));
                volume.entry("spec").entry("nodeAffinity").set("required", only_node(&node, "matchExpressions", HOST));
                self.cluster.push(volume);
            }
        }
        Ok(())
    }
}

fn resident_pod(resident: &Value, app: &str, amounts: [i64; 3]) -> Value {
    let mut container =
        map! { "name" => "main", "image" => "other", "resources" => map! { "limits" => resources(amounts) } };
    if let Some(port) = resident.get("port") {
        container.entry("ports").push(map! { "containerPort" => port, "hostPort" => port });
    }
    let mut spec = map! { "containers" => vec![container] };
    if let Some(tier) = resident.get("repels") {
        let term = map! { "labelSelector" => map! { "matchLabels" => map! { "tier" => tier } }, "topologyKey" => HOST };
        spec.entry("affinity")
            .entry("podAntiAffinity")
            .entry("requiredDuringSchedulingIgnoredDuringExecution")
            .push(term);
    }
    let mut pod = object("v1", "Pod", app, spec);
    pod.entry("metadata").set("labels", map! { "app" => app, "tier" => &resident["tier"] });
    pod
}

/// A claim that holds the GPUs in these slots of a node, for something other than a pod.
fn allocated_claim(node: &str, slots: &[i64]) -> Value {
    let exactly = map! { "deviceClassName" => "gpu.example.com", "count" => slots.len() as i64 };
    let spec = map! { "devices" => map! { "requests" => vec![map! { "name" => "gpu", "exactly" => exactly }] } };
    let result = |slot| map! { "request" => "gpu", "driver" => "gpu.example.com", "pool" => node, "device" => format!("gpu-{slot}") };
    let allocation = map! {
        "devices" => map! { "results" => Value::from_iter(slots.iter().map(result)) },
        "nodeSelector" => only_node(node, "matchFields", "metadata.name"),
    };
    let holder = map! { "apiGroup" => "example.com", "resource" => "holders", "name" => node, "uid" => node };
    let mut claim = object(DRA, "ResourceClaim", node, spec);
    claim.set("status", map! { "allocation" => allocation, "reservedFor" => vec![holder] });
    claim
}
