//! Defaults of pods and pod templates (`SetDefaults_Pod`, `SetDefaults_PodSpec` and `SetDefaults_Container`,
//! pkg/apis/core/v1/defaults.go).

use podfate_data::resources::{self, is_pod_level};
use podfate_data::{Map, ServerVersion, Value, map, pod};

use super::{fill, inherit, round_amounts, round_resources, volume};
use crate::resource::HUGE_PAGES;
use crate::{gates, image, walk};

/// These held init containers before those were a field. Conversion drops them (`dropInitContainerAnnotations`,
/// pkg/apis/core/v1/conversion.go).
const DISCARDED_ANNOTATIONS: [&str; 4] = [
    "pod.alpha.kubernetes.io/init-containers",
    "pod.beta.kubernetes.io/init-containers",
    "pod.alpha.kubernetes.io/init-container-statuses",
    "pod.beta.kubernetes.io/init-container-statuses",
];

/// A Pod gets a template's defaults and some of its own, such as requests copied from limits.
pub fn pod(pod: &mut Value, release: &ServerVersion) {
    let spec = pod.entry("spec");
    for list in ["containers", "initContainers"] {
        for container in spec.items_of_mut(list) {
            let (limits, requests) = (&container["resources"]["limits"], &container["resources"]["requests"]);
            if limits.entries().iter().any(|(name, _)| !requests.has(name)) {
                let limits = limits.clone();
                inherit(container.entry("resources"), "requests", &limits);
            }
        }
    }
    if release.before(33) && release.enabled(gates::IN_PLACE_POD_VERTICAL_SCALING) {
        spec.items_of_mut("containers").iter_mut().for_each(resize_policy);
    }
    if release.enabled(gates::POD_LEVEL_RESOURCES) && spec.has("resources") {
        pod_level_resources(spec, release);
    }
    spec.set_default("enableServiceLinks", true);
    host_network_ports(spec);
    if release.since(27) && spec["terminationGracePeriodSeconds"].int() < 0 {
        spec.set("terminationGracePeriodSeconds", 1);
    }
    template(pod, release);
}

pub fn template(template: &mut Value, release: &ServerVersion) {
    for key in DISCARDED_ANNOTATIONS {
        if template.annotations().has(key) {
            template.entry("metadata").entry("annotations").remove(key);
            walk::prune(template.entry("metadata"), "annotations");
        }
    }
    let spec = template.entry("spec");
    walk::prune(spec, "containers");
    fill(spec, "dnsPolicy", "ClusterFirst");
    fill(spec, "restartPolicy", "Always");
    fill(spec, "schedulerName", "default-scheduler");
    if !spec.has("securityContext") {
        spec.set("securityContext", map! {});
    }
    spec.set_default("terminationGracePeriodSeconds", 30);
    let spellings = ["serviceAccountName", "serviceAccount"];
    if let Some(account) = spellings.iter().map(|key| &spec[*key]).find(|name| !name.is_empty()).cloned() {
        spellings.iter().for_each(|key| spec.set(key, &account));
    }
    if release.before(28) {
        host_network_ports(spec);
    }
    round_amounts(spec, "overhead");
    round_resources(spec);
    pod::each_container_mut(spec, container);
    spec.items_of_mut("volumes").iter_mut().for_each(|item| volume::volume(item, release));
}

fn container(container: &mut Value) {
    if container["imagePullPolicy"].is_empty() {
        fill(container, "imagePullPolicy", image::default_pull_policy(container["image"].str()));
    }
    fill(container, "terminationMessagePath", "/dev/termination-log");
    fill(container, "terminationMessagePolicy", "File");
    round_resources(container);
    container.items_of_mut("ports").iter_mut().for_each(|port| fill(port, "protocol", "TCP"));
    if container["env"].items().iter().any(|variable| variable.has("valueFrom")) {
        walk::change(container, "env.*.valueFrom", &mut |source| {
            volume::field_reference(source);
            walk::change(source, "fileKeyRef", &mut |file| file.set_default("optional", false));
        });
    }
    for name in ["livenessProbe", "readinessProbe", "startupProbe"] {
        container.get_mut(name).map(probe);
    }
    if let Some(lifecycle) = container.get_mut("lifecycle") {
        walk::change(lifecycle, "postStart.httpGet", &mut http_get);
        walk::change(lifecycle, "preStop.httpGet", &mut http_get);
    }
}

fn probe(probe: &mut Value) {
    for (key, default) in
        [("timeoutSeconds", 1), ("periodSeconds", 10), ("successThreshold", 1), ("failureThreshold", 3)]
    {
        fill(probe, key, default);
    }
    probe.get_mut("httpGet").map(http_get);
    walk::change(probe, "grpc", &mut |grpc| grpc.set_default("service", ""));
}

fn http_get(action: &mut Value) {
    fill(action, "path", "/");
    fill(action, "scheme", "HTTP");
}

fn host_network_ports(spec: &mut Value) {
    if !spec["hostNetwork"].is_true() {
        return;
    }
    for route in ["containers.*.ports.*", "initContainers.*.ports.*"] {
        walk::change(spec, route, &mut |port| match port["containerPort"].int() {
            0 => {}
            number => fill(port, "hostPort", number),
        });
    }
}

fn resize_policy(container: &mut Value) {
    for name in ["cpu", "memory"] {
        let listed = container["resizePolicy"].items().iter().any(|policy| policy["resourceName"] == name);
        if !listed && container["resources"]["requests"].has(name) {
            container.entry("resizePolicy").push(map! { "resourceName" => name, "restartPolicy" => "NotRequired" });
        }
    }
}

/// With pod-level limits, a missing pod-level request defaults to the containers' total, or else to the limit
/// (`defaultPodRequests`).
fn pod_level_resources(spec: &mut Value, release: &ServerVersion) {
    let total = |spec: &Value, side, wanted: &dyn Fn(&str) -> bool| {
        Value::from(resources::of_containers(spec, side).into_iter().filter(|(name, _)| wanted(name)).collect::<Map>())
    };
    let own = spec["resources"].clone();
    if release.since(33) && (own.has("limits") || release.since(34) && own.has("requests")) {
        let huge_pages = total(spec, "limits", &|name| name.starts_with(HUGE_PAGES) && !own["requests"].has(name));
        inherit(spec.entry("resources"), "limits", &huge_pages);
    }
    let supported = |name: &str| matches!(name, "cpu" | "memory") || release.since(33) && is_pod_level(name);
    let limits = spec["resources"]["limits"].clone();
    if !limits.is_empty() {
        let requested = total(spec, "requests", &|name| matches!(name, "cpu" | "memory"));
        let limited: Map = limits.entries().iter().filter(|(name, _)| supported(name)).cloned().collect();
        inherit(spec.entry("resources"), "requests", &requested);
        inherit(spec.entry("resources"), "requests", &limited.into());
    }
}
