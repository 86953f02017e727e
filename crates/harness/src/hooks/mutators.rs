//! Mutating webhooks of the kinds that clusters commonly run.

use podfate_data::{Value, map};

use super::reply::{Reply, append, containers, put};

pub const MIRROR: &str = "registry.example/mirror/";
const GPU: &str = "nvidia.com/gpu";

/// Adds a letter to an annotation on every call, so that the pod shows who was called, and in what order.
pub fn sign(request: &Value, letter: char) -> Reply {
    let trail = request["object"].annotations()["trail"].str();
    Reply::patched([put(request, "annotations", "trail", &format!("{trail}{letter}"))])
}

/// Sets the label that selects `sidecar`.
pub fn enrol(request: &Value) -> Reply {
    Reply::patched([put(request, "labels", "mesh.example/inject", "true")])
}

/// Adds a container, once.
pub fn agent(request: &Value) -> Reply {
    let spec = &request["object"]["spec"];
    let is_missing = spec["containers"].items().iter().all(|container| container["name"] != "agent");
    let agent = map! { "name" => "agent", "image" => "registry.example/tools/agent:3" };
    Reply::patched(is_missing.then(|| append(spec, "/spec", "containers", agent)))
}

/// Injects a service mesh's proxy, once, as the pod's annotations ask.
pub fn sidecar(request: &Value) -> Reply {
    if containers(request).any(|(_, container)| container["name"] == "mesh-proxy") {
        return Reply::allowed();
    }
    let (spec, wishes) = (&request["object"]["spec"], request["object"].annotations());
    let mut proxy = map! {
        "name" => "mesh-proxy",
        "image" => "registry.example/mesh/proxy:1.22",
        "ports" => vec![map! { "containerPort" => 15090 }],
        "securityContext" => map! {
            "allowPrivilegeEscalation" => false,
            "capabilities" => map! { "drop" => Value::from_iter(["ALL"]) },
            "runAsUser" => 1337,
        },
    };
    if !wishes["mesh.example/cpu"].is_empty() {
        proxy.entry("resources").entry("limits").set("cpu", &wishes["mesh.example/cpu"]);
    }
    let mut patch = vec![
        append(spec, "/spec", "containers", proxy),
        put(request, "annotations", "mesh.example/status", "injected"),
    ];
    if wishes["mesh.example/redirect"] == "iptables" {
        let mut init = map! { "name" => "mesh-init", "image" => "registry.example/mesh/init:1.22" };
        init.entry("securityContext").entry("capabilities").set("add", Value::from_iter(["NET_ADMIN", "NET_RAW"]));
        patch.push(append(spec, "/spec", "initContainers", init));
    }
    Reply::patched(patch)
}

/// Points every image at the mirror.
pub fn mirror(request: &Value) -> Reply {
    let strays = containers(request).filter(|(_, container)| !container["image"].str().starts_with(MIRROR));
    Reply::patched(strays.map(|(at, container)| {
        let image = container["image"].str().replace("registry.example/", MIRROR);
        map! { "op" => "replace", "path" => at + "/image", "value" => image }
    }))
}

/// Lets GPU pods onto GPU nodes, and hides the GPUs from their other containers.
pub fn accelerators(request: &Value) -> Reply {
    let (with_gpu, plain): (Vec<_>, Vec<_>) =
        containers(request).partition(|(_, container)| container["resources"]["limits"].has(GPU));
    if with_gpu.is_empty() {
        return Reply::allowed();
    }
    let hidden = map! { "name" => "NVIDIA_VISIBLE_DEVICES", "value" => "none" };
    let seeing = plain.iter().filter(|(_, container)| !container["env"].items().contains(&hidden));
    let mut patch: Vec<_> = seeing.map(|(at, container)| append(container, at, "env", hidden.clone())).collect();
    let spec = &request["object"]["spec"];
    if spec["tolerations"].items().iter().all(|toleration| toleration["key"] != GPU) {
        let toleration = map! { "key" => GPU, "operator" => "Exists", "effect" => "NoSchedule" };
        patch.push(append(spec, "/spec", "tolerations", toleration));
    }
    Reply::patched(patch)
}
