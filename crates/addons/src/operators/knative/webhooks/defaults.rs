//! The defaults of a revision (revision_defaults.go in pkg/apis/serving/v1).

use podfate_cluster::Cluster;
use podfate_data::{Pointer, Quantity, Value, map, pod};

use super::{HANDLERS, WRITABLE};
use crate::config_maps::{self, Followed};
use crate::operators::knative::features::{Features, Flag};
use crate::operators::overlay::{item, respell_amounts};

pub(crate) fn set_defaults(cluster: &Cluster, service: &mut Value) -> Followed<()> {
    respell_amounts(service);
    let (settings, secure) =
        (config_maps::KNATIVE_DEFAULTS.read(cluster)?, Features::of(cluster)?.flag("secure-pod-defaults")?);
    let path = if service["kind"] == "Revision" { "/spec" } else { "/spec/template/spec" };
    let Some(spec) = Pointer::new(path).find_mut(service) else { return Ok(()) };
    spec.set_default("containerConcurrency", settings.text("container-concurrency")?.parse::<i64>().unwrap_or(0));
    if spec["timeoutSeconds"].int() == 0 {
        spec.set("timeoutSeconds", settings.text("revision-timeout-seconds")?.parse::<i64>().unwrap_or(300));
    }
    if settings.text("enable-service-links")? != "default" {
        spec.set_default("enableServiceLinks", settings.text("enable-service-links")? == "true");
    }
    let given = spec.clone();
    let is_writable =
        |name: &str| item(&given["volumes"], name).is_some_and(|(_, it)| WRITABLE.iter().any(|kind| it.has(kind)));
    for (list, stem) in [("containers", "user-container"), ("initContainers", "init-container")] {
        let is_alone = given[list].items().len() == 1;
        let is_free = |name: &String| pod::containers(&given).all(|container| container.name() != name);
        let mut names = (0..).map(|index| format!("{stem}-{index}")).filter(is_free);
        for container in spec.items_of_mut(list) {
            if container["name"].is_empty() {
                container.set("name", if is_alone { stem.into() } else { names.next().unwrap_or_default() });
            }
            if secure != Flag::Disabled {
                make_secure(container, &given["securityContext"], secure);
            }
        }
    }
    for container in spec.items_of_mut("containers") {
        for resource in ["cpu", "ephemeral-storage", "memory"] {
            for (side, suffix) in [("limits", "limit"), ("requests", "request")] {
                if let Ok(amount) = settings.text(&format!("revision-{resource}-{suffix}"))?.parse::<Quantity>() {
                    container.entry("resources").entry(side).set_default(resource, amount);
                }
            }
        }
        let serves = given["containers"].items().len() == 1 || !container["ports"].is_empty();
        default_probes(container, serves);
        let mounts = container.items_of_mut("volumeMounts").iter_mut();
        mounts.filter(|mount| !is_writable(mount["name"].str())).for_each(|mount| mount.set("readOnly", true));
    }
    Ok(())
}

fn make_secure(container: &mut Value, of_pod: &Value, level: Flag) {
    let mut capabilities = map! { "drop" => Value::from_iter(["ALL"]) };
    if container["ports"].items().iter().any(|port| port["containerPort"].int() < 1024) {
        capabilities.entry("add").push("NET_BIND_SERVICE");
    }
    let context = container.entry("securityContext");
    context.set_default("allowPrivilegeEscalation", false);
    context.set_default("capabilities", capabilities);
    if of_pod["seccompProfile"]["type"].is_empty() {
        context.entry("seccompProfile").set_default("type", "RuntimeDefault");
    }
    if level == Flag::Enabled && !of_pod.has("runAsNonRoot") {
        context.set_default("runAsNonRoot", true);
    }
}

fn default_probes(container: &mut Value, serves: bool) {
    if serves && HANDLERS.iter().all(|handler| !container["readinessProbe"].has(handler)) {
        container.entry("readinessProbe").set("tcpSocket", map! { "port" => 0 });
    }
    let Some(probe) = container.get_mut("readinessProbe").filter(|probe| !probe.is_null()) else { return };
    let is_periodic = probe["periodSeconds"].int() != 0;
    for (field, usual, applies) in
        [("failureThreshold", 3, is_periodic), ("successThreshold", 1, true), ("timeoutSeconds", 1, is_periodic)]
    {
        if applies && probe[field].int() == 0 {
            probe.set(field, usual);
        }
    }
}
