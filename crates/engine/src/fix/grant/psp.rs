//! A PodSecurityPolicy that admits one pod unchanged, for its ServiceAccount alone.

use std::collections::BTreeSet;

use podfate_data::pod::containers;
use podfate_data::{Value, map};

use super::{Grant, account, role_to_use, who_gains};

pub(super) fn add(grant: &mut Grant, name: &str, pod: &Value) {
    let (namespace, account) = (pod.namespace(), account(pod));
    let spec = rules(&pod["spec"]);
    grant.opens.push(format!(
        "ServiceAccount {namespace}/{account} may run pods with: {}. {}",
        opened(&spec),
        who_gains(namespace, account)
    ));

    let mut metadata = map! { "name" => name };
    let seccomp =
        pod.annotations().entries().iter().filter(|(key, _)| key.contains("seccomp.security.alpha.kubernetes.io/"));
    let mut profiles: BTreeSet<_> = seccomp.map(|(_, profile)| profile.str().to_owned()).collect();
    profiles.extend(contexts(&pod["spec"]).filter_map(|context| seccomp_name(&context["seccompProfile"])));
    if !profiles.is_empty() {
        // The empty name allows a pod or container with no profile of its own.
        let allowed = format!("{},", Vec::from_iter(profiles).join(","));
        metadata.entry("annotations").set("seccomp.security.alpha.kubernetes.io/allowedProfileNames", allowed);
    }
    grant.objects.push(
        map! { "apiVersion" => "policy/v1beta1", "kind" => "PodSecurityPolicy", "metadata" => metadata, "spec" => spec },
    );
    grant.objects.extend(role_to_use(
        "policy",
        "podsecuritypolicies",
        name,
        &format!("psp:{name}"),
        namespace,
        account,
    ));
}

fn contexts(spec: &Value) -> impl Iterator<Item = &Value> {
    containers(spec).map(|container| &container.fields["securityContext"]).chain([&spec["securityContext"]])
}

fn seccomp_name(profile: &Value) -> Option<String> {
    Some(match profile["type"].as_str()? {
        "Localhost" => format!("localhost/{}", profile["localhostProfile"].str()),
        "Unconfined" => "unconfined".into(),
        _ => "runtime/default".into(),
    })
}

fn distinct(values: impl Iterator<Item = Value>) -> Value {
    let mut found = Vec::new();
    values.filter(|value| !value.is_null()).for_each(|value| found.extend((!found.contains(&value)).then_some(value)));
    found.into()
}

/// A strategy that would default a field of the pod is `RunAsAny`, since the grant must not change the workload.
fn rules(spec: &Value) -> Value {
    let own = || containers(spec).map(|container| &container.fields["securityContext"]);
    let volumes = || spec["volumes"].items().iter();
    let sources = volumes().flat_map(Value::entries).filter(|(key, _)| key != "name").map(|(key, _)| key.into());
    let host_path = |volume: &Value| {
        let mut mounts = containers(spec).flat_map(|container| container.fields["volumeMounts"].items());
        let is_written = mounts.any(|mount| mount["name"] == volume["name"] && !mount["readOnly"].is_true());
        Some(map! { "pathPrefix" => volume["hostPath"].get("path")?, "readOnly" => !is_written })
    };
    let ports = containers(spec).flat_map(|container| container.fields["ports"].items()).map(|port| &port["hostPort"]);
    let ports = ports.filter(|port| port.int() > 0).map(|port| map! { "max" => port, "min" => port });
    let driver = |source: &'static str, field: &'static str| {
        distinct(volumes().filter_map(move |volume| Some(map! { field => volume[source].get("driver")? })))
    };
    let user = |context: &Value| context["runAsUser"].as_int().or(spec["securityContext"]["runAsUser"].as_int());
    let users: Option<Vec<_>> =
        own().map(|context| user(context).map(|id| map! { "max" => id, "min" => id })).collect();
    let any = map! { "rule" => "RunAsAny" };
    let mut rules = map! {
        "allowPrivilegeEscalation" => !own().all(|context| context["allowPrivilegeEscalation"].is_false()),
        "fsGroup" => &any,
        "runAsUser" => users.map_or_else(|| any.clone(), |ranges| map! { "ranges" => distinct(ranges.into_iter()), "rule" => "MustRunAs" }),
        "seLinux" => &any,
        "supplementalGroups" => &any,
        "volumes" => distinct(sources),
    };
    let optional = [
        ("privileged", own().any(|context| context["privileged"].is_true()).into()),
        ("readOnlyRootFilesystem", own().all(|context| context["readOnlyRootFilesystem"].is_true()).into()),
        ("hostPID", spec["hostPID"].clone()),
        ("hostIPC", spec["hostIPC"].clone()),
        ("hostNetwork", spec["hostNetwork"].clone()),
        ("hostPorts", distinct(ports)),
        ("allowedHostPaths", distinct(volumes().filter_map(host_path))),
        ("allowedCapabilities", distinct(own().flat_map(|context| context["capabilities"]["add"].items()).cloned())),
        (
            "allowedUnsafeSysctls",
            distinct(spec["securityContext"]["sysctls"].items().iter().map(|sysctl| sysctl["name"].clone())),
        ),
        ("allowedCSIDrivers", driver("csi", "name")),
        ("allowedFlexVolumes", driver("flexVolume", "driver")),
    ];
    optional
        .into_iter()
        .filter(|(_, rule)| !rule.is_empty() && !rule.is_false())
        .for_each(|(field, rule)| rules.set(field, rule));
    if own().any(|context| context["procMount"] == "Unmasked") {
        rules.set("allowedProcMountTypes", ["Default", "Unmasked"].into_iter().collect::<Value>());
    }
    rules
}

fn opened(rules: &Value) -> String {
    let flags = [
        ("privileged", "privileged containers, which own their node"),
        ("hostPID", "the node's processes"),
        ("hostIPC", "the node's IPC"),
        ("hostNetwork", "the node's network"),
    ];
    let flags = flags.into_iter().filter(|(field, _)| rules[*field].is_true()).map(|(_, words)| words.to_owned());
    let paths = rules["allowedHostPaths"].items().iter().map(|path| format!("the node's {}", path["pathPrefix"].str()));
    let ports = rules["hostPorts"].items().iter().map(|port| format!("host port {}", port["min"]));
    let named = rules["allowedCapabilities"].strs().chain(rules["allowedUnsafeSysctls"].strs()).map(str::to_owned);
    let user = if rules["runAsUser"].has("ranges") { "the workload's own users" } else { "any user" };
    flags.chain(paths).chain(ports).chain(named).chain([user.to_owned()]).collect::<Vec<_>>().join(", ")
}
