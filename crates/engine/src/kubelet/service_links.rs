//! For each Service of the pod's namespace, the kubelet sets `NAME_PORT` to an address such as `tcp://10.0.0.7:8000`
//! (`FromServices`, pkg/kubelet/envvars/envvars.go). Some programs read that variable as their own port.

use podfate_data::{GroupKind, Value, pod};
use podfate_finding::{Finding, Id, Remedy};

use super::config::{CONFIG_MAP, SECRET};
use super::launch::Launch;

const SERVICE: GroupKind = GroupKind::new("", "Service");

/// A word in a program's image or command, and the Service whose variable it reads.
const PROGRAMS: [(&str, &str); 12] = [
    ("vllm", "vllm"),
    ("sglang", "sglang"),
    ("jupyter", "jupyter"),
    ("mlflow", "mlflow"),
    ("phoenix", "phoenix"),
    ("torchrun", "master"),
    ("cp-kafka", "kafka"),
    ("cp-schema-registry", "schema-registry"),
    ("immich", "immich"),
    ("n8n", "n8n"),
    ("paperless", "paperless"),
    ("searxng", "searxng"),
];

pub(super) fn check(launch: &mut Launch) {
    let (cluster, namespace, spec) = (launch.site.cluster, launch.pod.namespace(), launch.spec());
    if spec["enableServiceLinks"].is_false() || cluster.list(&SERVICE, namespace).is_empty() {
        return;
    }
    for container in pod::containers(spec) {
        let words = container.fields["command"].strs().chain([container.fields["image"].str()]);
        for (_, name) in PROGRAMS.iter().filter(|(program, _)| words.clone().any(|word| word.contains(program))) {
            let Some(service) = cluster.get(&SERVICE, namespace, name).present() else { continue };
            let variable = shouted(name) + "_PORT";
            if has_address(&service) && !sets(launch, container.fields, &variable) {
                let message = format!(
                    "the Service {name} sets {variable} to a tcp:// address, which the container {} may take for its port",
                    container.name()
                );
                let help = format!("Set enableServiceLinks: false, set {variable} yourself, or rename the Service.");
                let finding = Finding::warning(Id::ServiceLinkClash, message).at("/spec/enableServiceLinks", "");
                launch.findings.push(finding.help(help).cured_by(Remedy::Set(false.into())));
            }
        }
    }
}

/// Whether a Service gives the pod this variable; `None` if that rests on Services that were not given.
pub(super) fn provides(launch: &Launch, variable: &str) -> Option<bool> {
    if !variable.contains("_PORT") && !variable.ends_with("_SERVICE_HOST") {
        return Some(false);
    } else if ["KUBERNETES_SERVICE_", "KUBERNETES_PORT"].iter().any(|start| variable.starts_with(start)) {
        return Some(true);
    } else if launch.spec()["enableServiceLinks"].is_false() {
        return Some(false);
    }
    let (cluster, namespace) = (launch.site.cluster, launch.pod.namespace());
    let names_it = |service: &Value| {
        let Some(rest) = variable.strip_prefix(&shouted(service.name())) else { return false };
        let of_port = |port: &Value| {
            let link = format!("_PORT_{}_{}", port["port"], port["protocol"].as_str().unwrap_or("TCP"));
            rest.strip_prefix("_SERVICE_PORT_") == Some(&*shouted(port["name"].str()))
                || matches!(rest.strip_prefix(&link), Some("" | "_PROTO" | "_PORT" | "_ADDR"))
        };
        matches!(rest, "_SERVICE_HOST" | "_SERVICE_PORT" | "_PORT")
            || service["spec"]["ports"].items().iter().any(of_port)
    };
    let is_set = cluster.list(&SERVICE, namespace).iter().any(|service| has_address(service) && names_it(service));
    (is_set || cluster.knows_all_in(&SERVICE, namespace)).then_some(is_set)
}

fn has_address(service: &Value) -> bool {
    service["spec"]["clusterIP"] != "None" && service["spec"]["type"] != "ExternalName"
}

fn shouted(name: &str) -> String {
    name.to_uppercase().replace('-', "_")
}

/// The container's own variables win over a Service's.
fn sets(launch: &Launch, container: &Value, variable: &str) -> bool {
    let supplies = |source: &Value| {
        [(CONFIG_MAP, "configMapRef"), (SECRET, "secretRef")].iter().any(|(kind, field)| {
            let object = launch.site.cluster.get(kind, launch.pod.namespace(), source[*field]["name"].str()).present();
            object
                .zip(variable.strip_prefix(source["prefix"].str()))
                .is_some_and(|(object, key)| object["data"].has(key))
        })
    };
    container["env"].items().iter().any(|entry| entry["name"] == variable)
        || container["envFrom"].items().iter().any(supplies)
}
