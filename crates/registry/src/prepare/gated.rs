//! Fields that the API server silently drops while their feature gate is off, unless the stored object already uses
//! them (`DropDisabledPodFields` and `DropDisabledTemplateFields`, pkg/api/pod/util.go).

use std::collections::HashSet;
use std::sync::LazyLock;

use podfate_data::{Gate, ServerVersion, Text, Value, pod};

use super::usage::Usage;
use crate::gates::*;
use crate::walk;

/// A feature gate and the routes to its fields in a spec. A route that starts with `@` is relative to each container.
pub type Feature = (Gate, &'static [&'static str]);

const POD: &[Feature] = &[
    (APPARMOR_FIELDS, &["securityContext.appArmorProfile", "@securityContext.appArmorProfile"]),
    (
        ATOMIC_WRITE_VOLUME_USER_FIELDS,
        &[
            "volumes.*.configMap.defaultUser",
            "volumes.*.configMap.items.*.user",
            "volumes.*.downwardAPI.defaultUser",
            "volumes.*.downwardAPI.items.*.user",
            "volumes.*.secret.defaultUser",
            "volumes.*.secret.items.*.user",
            "volumes.*.projected.defaultUser",
            "volumes.*.projected.sources.*.clusterTrustBundle.user",
            "volumes.*.projected.sources.*.configMap.items.*.user",
            "volumes.*.projected.sources.*.downwardAPI.items.*.user",
            "volumes.*.projected.sources.*.podCertificate.user",
            "volumes.*.projected.sources.*.secret.items.*.user",
            "volumes.*.projected.sources.*.serviceAccountToken.user",
        ],
    ),
    (CLUSTER_TRUST_BUNDLE_PROJECTION, &["volumes.*.projected.sources.*.clusterTrustBundle"]),
    (CONTAINER_STOP_SIGNALS, &["@lifecycle.stopSignal"]),
    (DYNAMIC_RESOURCE_ALLOCATION, &["resourceClaims", "@resources.claims"]),
    (EMPTY_DIR_VOLUME_MODE, &["volumes.*.emptyDir.mode"]),
    (ENV_FILES, &["@env.*.valueFrom.fileKeyRef"]),
    (EPHEMERAL_CONTAINERS, &["ephemeralContainers"]),
    (EVICTION_REQUEST_API, &["evictionResponders"]),
    (GENERIC_WORKLOAD, &["workloadRef", "schedulingGroup"]),
    (GRPC_CONTAINER_PROBE, &["@livenessProbe.grpc", "@readinessProbe.grpc", "@startupProbe.grpc"]),
    (GRPC_CONTAINER_PROBE_TLS, &["@livenessProbe.grpc.mode", "@readinessProbe.grpc.mode", "@startupProbe.grpc.mode"]),
    (
        H2C_CONTAINER_PROBE,
        &["@livenessProbe.httpGet.protocol", "@readinessProbe.httpGet.protocol", "@startupProbe.httpGet.protocol"],
    ),
    (HOSTNAME_OVERRIDE, &["hostnameOverride"]),
    (IDENTIFY_POD_OS, &["os"]),
    (IN_PLACE_POD_VERTICAL_SCALING, &["@resizePolicy"]),
    (
        MATCH_LABEL_KEYS_IN_POD_AFFINITY,
        &[
            "affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.*.matchLabelKeys",
            "affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.*.mismatchLabelKeys",
            "affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.podAffinityTerm.matchLabelKeys",
            "affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.podAffinityTerm.mismatchLabelKeys",
            "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.*.matchLabelKeys",
            "affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.*.mismatchLabelKeys",
            "affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.podAffinityTerm.matchLabelKeys",
            "affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.*.podAffinityTerm.mismatchLabelKeys",
        ],
    ),
    (MATCH_LABEL_KEYS_IN_POD_TOPOLOGY_SPREAD, &["topologySpreadConstraints.*.matchLabelKeys"]),
    (MIN_DOMAINS_IN_POD_TOPOLOGY_SPREAD, &["topologySpreadConstraints.*.minDomains"]),
    (
        NODE_INCLUSION_POLICY_IN_POD_TOPOLOGY_SPREAD,
        &["topologySpreadConstraints.*.nodeAffinityPolicy", "topologySpreadConstraints.*.nodeTaintsPolicy"],
    ),
    (POD_CERTIFICATE_REQUEST, &["volumes.*.projected.sources.*.podCertificate"]),
    (POD_LEVEL_RESOURCES, &["resources"]),
    (POD_LIFECYCLE_SLEEP_ACTION, &["@lifecycle.postStart.sleep", "@lifecycle.preStop.sleep"]),
    (POD_SCHEDULING_READINESS, &["schedulingGates"]),
    (
        PROBE_TERMINATION_GRACE_PERIOD,
        &["@livenessProbe.terminationGracePeriodSeconds", "@startupProbe.terminationGracePeriodSeconds"],
    ),
    (RECURSIVE_READ_ONLY_MOUNTS, &["@volumeMounts.*.recursiveReadOnly"]),
    (SELINUX_CHANGE_POLICY, &["securityContext.seLinuxChangePolicy"]),
    (SIDECAR_CONTAINERS, &["initContainers.*.restartPolicy"]),
    (SUPPLEMENTAL_GROUPS_POLICY, &["securityContext.supplementalGroupsPolicy"]),
    (VOLUME_BIND_MOUNT_OPTIONS, &["@volumeMounts.*.bindMountOptions"]),
];

/// Drops the fields of disabled `features` from the object's `spec`.
pub fn drop_from_spec(object: &mut Value, old: Option<&Value>, features: &[Feature], release: &ServerVersion) {
    let old = old.unwrap_or(Value::null());
    walk::change(object, "spec", &mut |spec| drop_features(features, spec, &old["spec"], release));
}

/// Drops the fields of disabled features from the pod template at `route`, or from a pod if the route is empty.
pub fn drop_from_pod(object: &mut Value, old: Option<&Value>, route: &str, release: &ServerVersion) {
    let old = walk::get(old.unwrap_or(Value::null()), route);
    walk::change(object, route, &mut |pod| pod_spec(pod.entry("spec"), &old["spec"], release));
}

fn uses(spec: &Value, route: &str) -> bool {
    match route.strip_prefix('@') {
        Some(inside) => pod::containers(spec).any(|container| walk::exists(container.fields, inside)),
        None => walk::exists(spec, route),
    }
}

fn drop_features(features: &[Feature], spec: &mut Value, old: &Value, release: &ServerVersion) {
    for (_, routes) in features.iter().filter(|(gate, _)| !release.enabled(*gate)) {
        if routes.iter().any(|route| uses(spec, route)) && !routes.iter().any(|route| uses(old, route)) {
            for route in *routes {
                match route.strip_prefix('@') {
                    Some(inside) => {
                        pod::each_container_mut(spec, |container| drop_from_container(container, inside, release))
                    }
                    None => walk::remove(spec, route),
                }
            }
        }
    }
}

/// From 1.30, a lifecycle hook that is left without an action is dropped too, and so is an empty `lifecycle`.
fn drop_from_container(container: &mut Value, route: &str, release: &ServerVersion) {
    let tidies = release.since(30) && route.starts_with("lifecycle");
    let mut route = route;
    while walk::exists(container, route) {
        walk::remove(container, route);
        match route.rsplit_once('.') {
            Some((parent, _)) if tidies && walk::get(container, parent).is_empty() => {
                route = parent;
            }
            _ => break,
        }
    }
}

fn pod_spec(spec: &mut Value, old: &Value, release: &ServerVersion) {
    static USAGE: LazyLock<Usage> = LazyLock::new(|| Usage::new(POD.iter().map(|(_, routes)| *routes)));
    let disabled = POD.iter().rev().fold(0, |set, (gate, _)| (set << 1) | u64::from(!release.enabled(*gate)));
    if USAGE.has_any(spec, disabled) {
        drop_features(POD, spec, old, release);
    }
    let user_namespaces =
        if release.since(28) { USER_NAMESPACES_SUPPORT } else { USER_NAMESPACES_STATELESS_PODS_SUPPORT };
    drop_features(&[(user_namespaces, &["hostUsers"])], spec, old, release);
    let unmasked = |container: pod::Container| {
        container.fields["securityContext"]["procMount"].as_str().is_some_and(|mount| mount != "Default")
    };
    if !release.enabled(PROC_MOUNT_TYPE) && !pod::containers(old).any(unmasked) {
        pod::each_container_mut(spec, |container| {
            walk::change(container, "securityContext.procMount", &mut |mount| *mount = "Default".into());
        });
    }
    if release.since(34) && !release.enabled(CONTAINER_RESTART_RULES) && !pod::containers(old).any(restarts_alone) {
        drop_restart_rules(spec);
    }
    if !release.enabled(IMAGE_VOLUME) && uses(spec, "volumes.*.image") && !uses(old, "volumes.*.image") {
        drop_image_volumes(spec);
    }
}

/// Whether a container has a restart policy of its own, other than that which makes it a sidecar.
fn restarts_alone(container: pod::Container) -> bool {
    container.fields.has("restartPolicyRules") || container.fields.has("restartPolicy") && !container.is_sidecar()
}

fn drop_restart_rules(spec: &mut Value) {
    for list in pod::CONTAINER_LISTS {
        if !pod::containers_in(spec, list).any(restarts_alone) {
            continue;
        }
        for container in spec.items_of_mut(list) {
            container.remove("restartPolicyRules");
            if list != "initContainers" || container["restartPolicy"] != "Always" {
                container.remove("restartPolicy");
            }
        }
    }
}

/// Drops each image volume whole, and every mount of it (`dropImageVolumes`).
fn drop_image_volumes(spec: &mut Value) {
    let images = spec["volumes"].items().iter().filter(|volume| volume.has("image"));
    let names: HashSet<Text> = images.map(|volume| volume["name"].text()).collect();
    let drop_from = |holder: &mut Value, list: &str| {
        holder.entry(list).make_list().retain(|item| !names.contains(item["name"].str()));
        walk::prune(holder, list);
    };
    drop_from(spec, "volumes");
    pod::each_container_mut(spec, |container| drop_from(container, "volumeMounts"));
}
