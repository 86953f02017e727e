//! The containers of the stock templates.

use podfate_data::{Value, map};

use super::annotations::{EXCLUDED_INTERFACES, REROUTED};
use super::overlay::{Inputs, STATUS_PORT};
use super::template::{Role, Template};
use super::{PROXY, VALIDATION, printed, variables, volumes};

pub(super) const CORE_DUMPER: &str = "enable-core-dump";
const HEALTH_PORT: i64 = 15021;

/// A `securityContext` that drops every capability but `added`.
fn context((user, group): (i64, i64), added: &[&str], is_privileged: bool, is_read_only: bool) -> Value {
    let mut capabilities = map! { "drop" => Value::from_iter(["ALL"]) };
    added.iter().for_each(|name| capabilities.entry("add").push(*name));
    map! {
        "allowPrivilegeEscalation" => is_privileged,
        "capabilities" => capabilities,
        "privileged" => is_privileged,
        "readOnlyRootFilesystem" => is_read_only,
        "runAsGroup" => group,
        "runAsNonRoot" => user != 0,
        "runAsUser" => user,
    }
}

fn with_seccomp(inputs: &Inputs, template: Template, mut context: Value) -> Value {
    let profile = inputs.value("/global/proxy/seccompProfile");
    if template.release.0 >= 28 && !profile.is_empty() {
        context.set("seccompProfile", profile);
    }
    context
}

fn is_privileged(inputs: &Inputs) -> bool {
    inputs.text("/global/proxy/privileged", "") == "true"
}

/// The name, image and pull policy. `settings` is `proxy` or `proxy_init` (`ProxyImage`, pkg/kube/inject/inject.go).
fn container(inputs: &Inputs, name: &str, settings: &str) -> Value {
    let annotated = |key: &str| inputs.pod.annotations().get(key).map(printed);
    let own = annotated("sidecar.istio.io/proxyImage")
        .unwrap_or_else(|| inputs.text(&format!("/global/{settings}/image"), ""));
    let image = if own.contains('/') {
        own
    } else {
        let (minor, patch) = inputs.injector.release;
        let (hub, tag) =
            (inputs.text("/global/hub", "docker.io/istio"), inputs.text("/global/tag", &format!("1.{minor}.{patch}")));
        let variant = annotated("sidecar.istio.io/proxyImageType")
            .or_else(|| inputs.proxy_config["image"].get("imageType").map(printed))
            .unwrap_or_else(|| inputs.text("/global/variant", ""));
        let plain = tag.trim_end_matches("-distroless").trim_end_matches("-debug");
        let tag = match variant.as_str() {
            "" => tag.clone(),
            "default" => plain.to_owned(),
            _ => format!("{plain}-{variant}"),
        };
        format!("{hub}/{}:{tag}", inputs.text("/global/proxy/image", "proxyv2"))
    };
    let mut container = map! { "image" => image, "name" => name };
    if !inputs.value("/global/imagePullPolicy").is_empty() {
        container.set("imagePullPolicy", inputs.value("/global/imagePullPolicy"));
    }
    container
}

/// The agent's flags for its log, with `between` between them.
fn logging(inputs: &Inputs, between: Option<String>) -> impl Iterator<Item = String> + use<> {
    let own = inputs.pod.annotations().get("sidecar.istio.io/agentLogLevel");
    let level = own.map_or_else(|| inputs.text("/global/logging/level", "default:info"), printed);
    let as_json = inputs.value("/global/logAsJson").is_true().then(|| "--log_as_json".to_owned());
    [Some(format!("--log_output_level={level}")), between, as_json].into_iter().flatten()
}

/// The flags for the interfaces that the pod's annotations name.
fn interfaces(inputs: &Inputs, template: Template) -> Vec<Value> {
    let (annotations, [new, old]) = (inputs.pod.annotations(), REROUTED);
    let rerouted = match template.release {
        (..=24, _) => vec![old],
        release if annotations.has(new) && (((26, 5)..(27, 0)).contains(&release) || release >= (27, 2)) => vec![new],
        _ => vec![old, new],
    };
    let flags = rerouted.into_iter().map(|key| ("-k", key)).chain([("-c", EXCLUDED_INTERFACES)]);
    flags.filter_map(|(flag, key)| Some([Value::from(flag), annotations.get(key)?.clone()])).flatten().collect()
}

/// `istio-init`, or `istio-validation`.
pub(super) fn init(inputs: &Inputs, template: Template, name: &str) -> Value {
    let ids = if inputs.interception() == "TPROXY" { (1337, 1337) } else { inputs.ids };
    let port = |name: &str, default: i64| inputs.mesh()[name].as_int().unwrap_or(default).to_string();
    let (outbound, inbound) = (port("proxyListenPort", 15001), port("proxyInboundListenPort", 15006));
    let mut arguments = Value::from_iter(["istio-iptables", "-p", &outbound, "-z", &inbound, "-u"]);
    [&ids.0.to_string(), "-m", inputs.interception()].into_iter().for_each(|word| arguments.push(word));
    for (flag, key, text) in inputs.traffic() {
        let text = match flag {
            "-q" | "-o" if text.is_empty() && !inputs.pod.annotations().has(&key) => continue,
            "-d" => format!("15090,{HEALTH_PORT},{text}").trim_end_matches(',').to_owned(),
            _ => text,
        };
        arguments.make_list().extend([flag.into(), text.into()]);
    }
    arguments.make_list().extend(interfaces(inputs, template));
    logging(inputs, None).for_each(|flag| arguments.push(flag));
    let context = if name == VALIDATION {
        arguments.make_list().extend(["--run-validation", "--skip-rule-apply"].map(Value::from));
        context(ids, &[], is_privileged(inputs), true)
    } else {
        context((0, 0), &["NET_ADMIN", "NET_RAW"], is_privileged(inputs), false)
    };
    if name != VALIDATION && template.release.0 >= 24 && inputs.value("/global/proxy_init/forceApplyIptables").is_true()
    {
        arguments.push("--force-apply");
    }
    if template.release.0 >= 27 && inputs.value("/global/nativeNftables").is_true() {
        arguments.push("--native-nftables");
    }
    let mut init = container(inputs, name, "proxy_init");
    init.set("args", arguments);
    variables::metadata(inputs).for_each(|variable| init.entry("env").push(variable));
    init.set("resources", inputs.resources());
    init.set("securityContext", with_seccomp(inputs, template, context));
    init
}

pub(super) fn dumps_core(inputs: &Inputs, template: Template) -> bool {
    template.release.0 < 24 && inputs.setting("sidecar.istio.io/enableCoreDump", "enableCoreDump", "") == "true"
}

pub(super) fn core_dumper(inputs: &Inputs) -> Value {
    let mut dumper = container(inputs, CORE_DUMPER, "proxy_init");
    let script = "sysctl -w kernel.core_pattern=/var/lib/istio/data/core.proxy && ulimit -c unlimited";
    dumper.set("args", Value::from_iter(["-c", script]));
    dumper.set("command", Value::from_iter(["/bin/sh"]));
    dumper.set("resources", inputs.resources());
    dumper.set("securityContext", context((0, 0), &["SYS_ADMIN"], true, false));
    dumper
}

pub(super) fn proxy(inputs: &Inputs, template: Template) -> Value {
    let (mut proxy, is_sidecar) = (container(inputs, PROXY, "proxy"), template.role == Role::Sidecar);
    proxy.set("args", arguments(inputs, template));
    proxy.set("env", variables::of_proxy(inputs, template));
    proxy.set("ports", vec![map! { "containerPort" => 15090, "name" => "http-envoy-prom", "protocol" => "TCP" }]);
    proxy.set("volumeMounts", volumes::mounts(inputs, template));
    if !inputs.value("/global/proxy/lifecycle").is_empty() {
        proxy.set("lifecycle", inputs.value("/global/proxy/lifecycle"));
    }
    if !is_sidecar {
        proxy.set("readinessProbe", readiness(inputs));
        proxy.set("securityContext", map! { "runAsGroup" => inputs.ids.1, "runAsUser" => inputs.ids.0 });
        return proxy;
    }
    proxy.set("resources", inputs.resources());
    proxy.set("securityContext", with_seccomp(inputs, template, sidecar_context(inputs, template)));
    let status_port = inputs.setting(STATUS_PORT, "statusPort", "15020");
    let agent = |words: &[&str]| {
        map! { "exec" => map! { "command" => Value::from_iter(["pilot-agent"].iter().chain(words).copied()) } }
    };
    if inputs.is_native {
        let drain = agent(&["request", &format!("--debug-port={status_port}"), "POST", "drain"]);
        proxy.set("restartPolicy", "Always");
        proxy.set_default("lifecycle", map! { "preStop" => drain });
    } else if inputs.holds_application() {
        proxy.set_default("lifecycle", map! { "postStart" => agent(&["wait"]) });
    }
    if status_port != "0" {
        proxy.set("readinessProbe", readiness(inputs));
        if template.release.0 >= 20 && !inputs.value("/global/proxy/startupProbe/enabled").is_false() {
            let failures = inputs.value("/global/proxy/startupProbe/failureThreshold").as_int().unwrap_or(600);
            proxy.set("startupProbe", probe(0, 1, failures));
        }
    }
    proxy
}

/// The proxy is root where it needs a capability.
fn sidecar_context(inputs: &Inputs, template: Template) -> Value {
    let is_read_only = !dumps_core(inputs, template);
    if inputs.proxy_config["proxyMetadata"]["IPTABLES_TRACE_LOGGING"] == "true" {
        return context((0, inputs.ids.1), &["NET_ADMIN"], true, is_read_only);
    }
    let binds_low_ports = inputs.setting("sidecar.istio.io/capNetBindService", "capNetBindService", "") == "true";
    let needs = [("NET_ADMIN", inputs.interception() == "TPROXY"), ("NET_BIND_SERVICE", binds_low_ports)];
    let added = Vec::from_iter(needs.into_iter().filter(|(_, is_needed)| *is_needed).map(|(name, _)| name));
    context(if added.is_empty() { inputs.ids } else { (0, 1337) }, &added, is_privileged(inputs), is_read_only)
}

fn probe(delay: i64, period: i64, failures: i64) -> Value {
    map! {
        "failureThreshold" => failures,
        "httpGet" => map! { "path" => "/healthz/ready", "port" => HEALTH_PORT },
        "initialDelaySeconds" => delay,
        "periodSeconds" => period,
        "timeoutSeconds" => 3,
    }
}

fn readiness(inputs: &Inputs) -> Value {
    let number = |annotation: &str, value: &str, default: i64| {
        inputs.setting(&format!("readiness.status.sidecar.istio.io/{annotation}"), value, "").parse().unwrap_or(default)
    };
    probe(
        number("initialDelaySeconds", "readinessInitialDelaySeconds", 0),
        number("periodSeconds", "readinessPeriodSeconds", 15),
        number("failureThreshold", "readinessFailureThreshold", 4),
    )
}

fn arguments(inputs: &Inputs, template: Template) -> Value {
    let is_sidecar = template.role == Role::Sidecar;
    let domain = format!("$(POD_NAMESPACE).svc.{}", inputs.text("/global/proxy/clusterDomain", "cluster.local"));
    let mut all = Value::from_iter(["proxy", if is_sidecar { "sidecar" } else { "router" }, "--domain", &domain]);
    let level = |name: &str, default: &str| inputs.setting(&format!("sidecar.istio.io/{name}"), name, default);
    all.push(format!("--proxyLogLevel={}", level("logLevel", "warning")));
    all.push(format!("--proxyComponentLogLevel={}", level("componentLogLevel", "misc:error")));
    let flag = |name: &str, path: &str| {
        Some(inputs.text(path, "")).filter(|it| !it.is_empty() && it != "0").map(|it| format!("--{name}={it}"))
    };
    let outliers =
        flag("outlierLogPath", "/global/proxy/outlierLogPath").filter(|_| is_sidecar && template.release.0 >= 23);
    logging(inputs, flag("stsPort", "/global/sts/servicePort")).chain(outliers).for_each(|flag| all.push(flag));
    all
}
