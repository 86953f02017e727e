//! Knative's webhooks (pkg/apis/serving: k8s_validation.go, fieldmask.go, and the defaults and checks in v1).

use podfate_cluster::Cluster;
use podfate_data::go::Quoted;
use podfate_data::{Pointer, Quantity, Value, map, pod};
use podfate_finding::{Finding, Id};
use podfate_registry::names::Syntax;

use super::features::{Features, Flag};
use super::{KINDS, OWN_FIELDS};
use crate::config_maps::{self, Followed};
use crate::operators::overlay::{item, respell_amounts};
use crate::operators::{Hook, Review, Wording};

pub(super) const ALL: &[Hook] = &[
    Hook::defaulting("webhook.serving.knative.dev", "", KINDS, |review, service| {
        set_defaults(review.cluster, service).unwrap_or_else(|finding| review.add(*finding));
    }),
    Hook::validating("validation.webhook.serving.knative.dev", "", KINDS, Wording::Knative, |review, service| {
        validate(review, service).unwrap_or_else(|finding| review.add(*finding));
    })
    .in_part(),
];

const SPEC: &str = "spec.template.spec";
const POD_FIELDS: &str = "containers enableServiceLinks imagePullSecrets serviceAccountName volumes";
/// Each is let in by `kubernetes.podspec-` and its name in lower case.
const FLAGGED_FIELDS: &str = "affinity dnsConfig dnsPolicy hostAliases hostIPC hostNetwork hostPID nodeSelector \
    priorityClassName runtimeClassName schedulerName shareProcessNamespace tolerations topologySpreadConstraints";
const CONTAINER_FIELDS: &str = "args command env envFrom image imagePullPolicy livenessProbe name ports readinessProbe \
    resources securityContext startupProbe terminationMessagePath terminationMessagePolicy volumeMounts workingDir";
const SECURITY_FIELDS: &str = "allowPrivilegeEscalation capabilities readOnlyRootFilesystem runAsGroup runAsNonRoot \
    runAsUser seccompProfile";
const POD_SECURITY_FIELDS: &str = "fsGroup runAsGroup runAsNonRoot runAsUser seccompProfile supplementalGroups";
/// The volumes that `kubernetes.podspec-volumes-` and their name in lower case lets in, and their names in a message.
const VOLUMES: [(&str, &str); 5] = [
    ("csi", "CSI"),
    ("emptyDir", "EmptyDir"),
    ("ephemeral", "Ephemeral"),
    ("hostPath", "HostPath"),
    ("image", "Image"),
];
const RESERVED_PORTS: [i64; 6] = [8008, 8012, 8013, 8022, 9090, 9091];

fn set_defaults(cluster: &Cluster, service: &mut Value) -> Followed<()> {
    respell_amounts(service);
    let (settings, secure) =
        (config_maps::KNATIVE_DEFAULTS.read(cluster)?, Features::of(cluster)?.flag("secure-pod-defaults")?);
    let Some(spec) = Pointer::new("/spec/template/spec").find_mut(service) else { return Ok(()) };
    if spec["timeoutSeconds"].int() == 0 {
        spec.set("timeoutSeconds", settings.text("revision-timeout-seconds")?.parse::<i64>().unwrap_or(300));
    }
    if settings.text("enable-service-links")? != "default" {
        spec.set_default("enableServiceLinks", settings.text("enable-service-links")? == "true");
    }
    let given = spec.clone();
    let is_writable = |name: &str| {
        item(&given["volumes"], name)
            .is_some_and(|(_, it)| ["emptyDir", "ephemeral", "persistentVolumeClaim"].iter().any(|kind| it.has(kind)))
    };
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

/// One look at a revision's template.
struct Check<'a, 'b> {
    review: &'a mut Review<'b>,
    features: Features,
    spec: &'a Value,
}

fn validate(review: &mut Review, service: &Value) -> Followed<()> {
    let template = &service["spec"]["template"];
    let faults = Syntax::Dns1035Label.faults(service.name(), review.cluster.release());
    if !faults.is_empty() {
        review.refuse("metadata.name", format!("not a DNS 1035 label: [{}]: metadata.name", faults.join(" ")));
    }
    let prefix = format!("{}-", service.name());
    if !template.name().is_empty() && !template.name().starts_with(&prefix) {
        let field = "spec.template.metadata.name";
        review.refuse(
            field,
            format!("invalid value: {} must have prefix {}: {field}", Quoted(template.name()), Quoted(&prefix)),
        );
    }
    let shares = service["spec"]["traffic"].items().iter().map(|target| target["percent"].int());
    if let Some(sum) = shares.reduce(i64::saturating_add).filter(|sum| *sum != 100) {
        review.refuse("spec.traffic", format!("Traffic targets sum to {sum}, want 100: spec.traffic"));
    }
    let bound = |names: [&str; 2]| {
        names.iter().find_map(|name| {
            template.annotations()[format!("autoscaling.knative.dev/{name}").as_str()].str().parse::<i64>().ok()
        })
    };
    if let (Some(least), Some(most @ 1..)) = (bound(["min-scale", "minScale"]), bound(["max-scale", "maxScale"]))
        && most < least
    {
        let field = "spec.template.metadata.annotations";
        let paths = format!("{field}.autoscaling.knative.dev/max-scale, {field}.autoscaling.knative.dev/min-scale");
        review.refuse(field, format!("max-scale={most} is less than min-scale={least}: {paths}"));
    }
    let settings = config_maps::KNATIVE_DEFAULTS.read(review.cluster)?;
    let bounds = [
        ("timeoutSeconds", "max-revision-timeout-seconds", 600),
        ("containerConcurrency", "container-concurrency-max-limit", 1000),
    ];
    for (name, key, usual) in bounds {
        let (given, most, field) =
            (template["spec"][name].int(), settings.text(key)?.parse().unwrap_or(usual), format!("{SPEC}.{name}"));
        match (0..=most).contains(&given) {
            true => {}
            false if settings.is_given() => {
                _ = review.refuse(&field, format!("expected 0 <= {given} <= {most}: {field}"))
            }
            false => review.depends_on(&field, "Knative", format!("{key} in its ConfigMap config-defaults")),
        }
    }
    Check { features: Features::of(review.cluster)?, review, spec: &template["spec"] }.pod()
}

/// The fields that `holder` sets, beside those `allowed`. Go reads an empty value of most as none.
fn others<'a>(holder: &'a Value, allowed: &'a str) -> impl Iterator<Item = &'a str> {
    let is_set = |value: &Value| {
        !(value.is_null() || value.is_false() || value.as_str() == Some("") || value.as_int() == Some(0))
    };
    let fields = holder.entries().iter().filter(move |(_, value)| is_set(value)).map(|(key, _)| key.as_str());
    fields.filter(move |key| !allowed.split_whitespace().any(|known| known == *key))
}

impl Check<'_, '_> {
    fn refuse(&mut self, field: &str, message: &str) {
        self.review.refuse(field, format!("{message}: {field}"));
    }

    fn forbid(&mut self, at: &str, holder: &Value, allowed: &str) {
        others(holder, allowed).for_each(|name| self.refuse(&format!("{at}.{name}"), "must not set the field(s)"));
    }

    /// Refuses `field` with `message`, unless `flag` is at least at this `level`.
    fn needs(&mut self, (flag, level): (&str, Flag), field: &str, message: &str) -> Followed<()> {
        let state = self.features.flag(flag)?;
        if state == Flag::Enabled || state == level {
            return Ok(());
        }
        if !self.features.0.is_given() {
            self.review.depends_on(
                field,
                "Knative",
                format!("{flag} in its ConfigMap config-features, which was not given"),
            );
            return Ok(());
        }
        self.refuse(field, message);
        let advice = Finding::note(Id::WebhookDenied, format!("Knative takes this once {flag} is enabled"));
        self.review.add(advice.placed(self.features.0.place(flag)));
        Ok(())
    }

    fn masked(&mut self, flag: &str, field: &str) -> Followed<()> {
        self.needs((flag, Flag::Partly), field, "must not set the field(s)")
    }

    fn pod(&mut self) -> Followed<()> {
        let spec = self.spec;
        for name in others(spec, POD_FIELDS).filter(|name| !OWN_FIELDS.contains(name)) {
            let field = format!("{SPEC}.{name}");
            match name {
                "initContainers" => {
                    let count = spec[name].items().len();
                    let message =
                        format!("pod spec support for init-containers is off, but found {count} init containers");
                    self.needs(("kubernetes.podspec-init-containers", Flag::Enabled), &field, &message)?;
                }
                "securityContext" => {
                    let is_secure = self.features.flag("secure-pod-defaults")? != Flag::Disabled;
                    if !is_secure || others(&spec[name], "seccompProfile").next().is_some() {
                        self.masked("kubernetes.podspec-securitycontext", &field)?;
                    }
                    self.forbid(&field, &spec[name], POD_SECURITY_FIELDS);
                }
                _ if FLAGGED_FIELDS.split_whitespace().any(|known| known == name) => {
                    self.masked(&format!("kubernetes.podspec-{}", name.to_lowercase()), &field)?;
                }
                _ => self.refuse(&field, "must not set the field(s)"),
            }
        }
        for (index, volume) in spec["volumes"].items().iter().enumerate() {
            self.volume(&format!("{SPEC}.volumes[{index}]"), volume)?;
        }
        let (containers, field) = (spec["containers"].items(), format!("{SPEC}.containers"));
        let ports: usize = containers.iter().map(|container| container["ports"].items().len()).sum();
        match (containers.len(), ports) {
            (0, _) => self.refuse(&field, "missing field(s)"),
            (2.., 0) => _ = self.review.refuse(&field, format!("missing field(s): {field}[*].ports")),
            (_, 2..) => {
                _ = self.review.refuse(&field, format!("more than one container port is set: {field}[*].ports"))
            }
            _ => {}
        }
        if containers.len() > 1 {
            let message = format!("multi-container is off, but found {} containers", containers.len());
            self.needs(("multi-container", Flag::Enabled), &field, &message)?;
        }
        for list in ["containers", "initContainers"] {
            for (index, container) in spec[list].items().iter().enumerate() {
                let serves = list == "containers" && (containers.len() == 1 || !container["ports"].is_empty());
                self.container(&format!("{SPEC}.{list}[{index}]"), container, serves)?;
            }
        }
        Ok(())
    }

    fn volume(&mut self, at: &str, volume: &Value) -> Followed<()> {
        let name = volume["name"].str();
        if pod::containers(self.spec).all(|container| item(&container.fields["volumeMounts"], name).is_none()) {
            self.refuse(&format!("{at}.name"), &format!("volume with name {} not mounted", Quoted(name)));
        }
        for kind in others(volume, "configMap name projected secret") {
            let field = format!("{at}.{kind}");
            if let Some((_, title)) = VOLUMES.iter().find(|(known, _)| *known == kind) {
                let message = format!("{title} volume support is disabled, but found {title} volume {name}");
                self.needs(
                    (&format!("kubernetes.podspec-volumes-{}", kind.to_lowercase()), Flag::Enabled),
                    &field,
                    &message,
                )?;
            } else if kind == "persistentVolumeClaim" {
                let found = format!(
                    "support is disabled, but found persistent volume claim {}",
                    volume[kind]["claimName"].str()
                );
                let flag = ("kubernetes.podspec-persistent-volume-claim", Flag::Enabled);
                self.needs(flag, &field, &format!("Persistent volume claim {found}"))?;
                if !volume[kind]["readOnly"].is_true() {
                    let flag = ("kubernetes.podspec-persistent-volume-write", Flag::Enabled);
                    self.needs(flag, &field, &format!("Persistent volume write {found} that is not read-only"))?;
                }
            } else {
                self.refuse(&field, "must not set the field(s)");
            }
        }
        Ok(())
    }

    fn container(&mut self, at: &str, container: &Value, serves: bool) -> Followed<()> {
        let security = &container["securityContext"];
        self.forbid(at, container, CONTAINER_FIELDS);
        self.forbid(&format!("{at}.resources"), &container["resources"], "limits requests");
        self.forbid(&format!("{at}.securityContext"), security, SECURITY_FIELDS);
        let added = &security["capabilities"]["add"];
        let is_usual = *added == Value::from_iter(["NET_BIND_SERVICE"])
            && self.features.flag("secure-pod-defaults")? != Flag::Disabled;
        if !added.is_empty() && !is_usual {
            let (flag, field) =
                ("kubernetes.containerspec-addcapabilities", format!("{at}.securityContext.capabilities.add"));
            self.needs((flag, Flag::Enabled), &field, "must not set the field(s)")?;
        }
        if container["image"].is_empty() {
            self.refuse(&format!("{at}.image"), "missing field(s)");
        }
        if container["name"] == "queue-proxy" {
            self.refuse(&format!("{at}.name"), "\"queue-proxy\" is a reserved container name");
        }
        for (index, variable) in container["env"].items().iter().enumerate() {
            let (name, at) = (variable["name"].str(), format!("{at}.env[{index}]"));
            if matches!(name, "K_CONFIGURATION" | "K_REVISION" | "K_SERVICE") || name == "PORT" && serves {
                self.refuse(&format!("{at}.name"), &format!("{} is a reserved environment variable", Quoted(name)));
            }
            for source in others(&variable["valueFrom"], "configMapKeyRef secretKeyRef") {
                self.masked("kubernetes.podspec-fieldref", &format!("{at}.valueFrom.{source}"))?;
            }
        }
        for port in container["ports"].items() {
            let (name, number, at) = (port["name"].str(), port["containerPort"].int(), format!("{at}.ports"));
            self.forbid(&at, port, "containerPort name protocol");
            if !matches!(port["protocol"].str(), "" | "TCP") {
                self.refuse(&format!("{at}.protocol"), &format!("invalid value: {}", port["protocol"].str()));
            }
            if RESERVED_PORTS.contains(&number) {
                self.refuse(&format!("{at}.containerPort"), &format!("invalid value: {number} is a reserved port"));
            }
            if serves && !matches!(name, "" | "h2c" | "http1") {
                self.refuse(&at, &format!("Port name {name} is not allowed"));
            }
        }
        for (index, mount) in container["volumeMounts"].items().iter().enumerate() {
            let (path, at) = (mount["mountPath"].str(), format!("{at}.volumeMounts[{index}]"));
            self.forbid(&at, mount, "mountPath mountPropagation name readOnly subPath");
            if mount.has("mountPropagation") {
                self.masked("kubernetes.podspec-volumes-mount-propagation", &format!("{at}.mountPropagation"))?;
            }
            if item(&self.spec["volumes"], mount["name"].str()).is_none() {
                self.refuse(&format!("{at}.name"), "volumeMount has no matching volume");
            }
            if matches!(path.trim_end_matches('/'), "" | "/dev" | "/dev/log") {
                self.refuse(&format!("{at}.mountPath"), &format!("mountPath {} is a reserved path", Quoted(path)));
            }
        }
        for probe in
            ["livenessProbe", "readinessProbe", "startupProbe"].into_iter().filter(|it| !serves && container.has(it))
        {
            self.needs(
                ("multi-container-probing", Flag::Enabled),
                &format!("{at}.{probe}"),
                "must not set the field(s)",
            )?;
        }
        Ok(())
    }
}
