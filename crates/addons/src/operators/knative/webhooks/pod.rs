//! The checks of a revision's pod (k8s_validation.go and fieldmask.go in pkg/apis/serving).

use std::collections::BTreeSet;

use podfate_data::go::Quoted;
use podfate_data::{Quantity, Value, pod};
use podfate_finding::{Finding, Id};
use podfate_jmespath::clean_path;
use podfate_registry::names::Syntax;

use super::{HANDLERS, MISSING, WRITABLE};
use crate::config_maps::Followed;
use crate::operators::Review;
use crate::operators::knative::OWN_FIELDS;
use crate::operators::knative::features::{Features, Flag};
use crate::operators::lists::{each, repeats};
use crate::operators::overlay::item;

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

/// One look at a revision's spec, whose path is `at`.
pub(super) struct Check<'a, 'b> {
    pub(super) review: &'a mut Review<'b>,
    pub(super) features: Features,
    pub(super) at: &'a str,
    pub(super) spec: &'a Value,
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
        self.review.reject(field, message);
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

    pub(super) fn pod(&mut self) -> Followed<()> {
        let (root, spec) = (self.at, self.spec);
        for name in others(spec, POD_FIELDS).filter(|name| !OWN_FIELDS.contains(name)) {
            let field = format!("{root}.{name}");
            match name {
                "initContainers" => {
                    let count = spec[name].items().len();
                    let message =
                        format!("pod spec support for init-containers is off, but found {count} init containers");
                    self.needs(("kubernetes.podspec-init-containers", Flag::Enabled), &field, &message)?;
                }
                "securityContext" => {
                    let is_secure = self.features.flag("secure-pod-defaults")? != Flag::Disabled;
                    let is_local = spec[name]["seccompProfile"]["type"] == "Localhost";
                    if !is_secure || is_local || others(&spec[name], "seccompProfile").next().is_some() {
                        self.masked("kubernetes.podspec-securitycontext", &field)?;
                    }
                    self.forbid(&field, &spec[name], POD_SECURITY_FIELDS);
                    self.identities(&field, &spec[name]);
                }
                _ if FLAGGED_FIELDS.split_whitespace().any(|known| known == name) => {
                    self.masked(&format!("kubernetes.podspec-{}", name.to_lowercase()), &field)?;
                }
                _ => self.refuse(&field, "must not set the field(s)"),
            }
        }
        for (index, volume) in spec["volumes"].items().iter().enumerate() {
            self.volume(&format!("{root}.volumes[{index}]"), volume)?;
        }
        for (at, volume) in repeats(each(root, spec, "volumes"), "name") {
            self.refuse(&format!("{at}.name"), &format!("duplicate volume name {}", volume["name"]));
        }
        for (at, container) in
            repeats([each(root, spec, "containers"), each(root, spec, "initContainers")].concat(), "name")
        {
            self.refuse(&format!("{at}.name"), &format!("duplicate container name {}", container["name"]));
        }
        let account = spec["serviceAccountName"].str();
        if !account.is_empty() && !Syntax::DnsSubdomain.accepts(account) {
            self.refuse(&format!("{root}.serviceAccountName"), &format!("invalid value: {account}"));
        }
        let (containers, field) = (spec["containers"].items(), format!("{root}.containers"));
        let ports: usize = containers.iter().map(|container| container["ports"].items().len()).sum();
        match (containers.len(), ports) {
            (0, _) => self.refuse(&field, MISSING),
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
                let at = format!("{root}.{list}[{index}]");
                self.container(&at, container, serves)?;
                self.mounts(&at, container)?;
                self.probes(&at, container, (list, serves))?;
            }
        }
        Ok(())
    }

    fn volume(&mut self, at: &str, volume: &Value) -> Followed<()> {
        let name = volume["name"].str();
        if pod::containers(self.spec).all(|container| item(&container.fields["volumeMounts"], name).is_none()) {
            self.refuse(&format!("{at}.name"), &format!("volume with name {} not mounted", Quoted(name)));
        }
        if !Syntax::DnsLabel.accepts(name) {
            self.refuse(&format!("{at}.name"), &format!("invalid value: {name}"));
        }
        self.one(at, others(volume, "name").count());
        let (medium, size) = (volume["emptyDir"]["medium"].str(), Quantity::of(&volume["emptyDir"]["sizeLimit"]));
        if !matches!(medium, "" | "Memory") {
            self.refuse(&format!("{at}.emptyDir.medium"), &format!("invalid value: {medium}"));
        }
        if let Some(size) = size.filter(|size| size.is_negative()) {
            self.refuse(&format!("{at}.emptyDir.sizeLimit"), &format!("invalid value: {size}"));
        }
        for (at, source) in each(&format!("{at}.projected"), &volume["projected"], "sources") {
            self.forbid(&at, source, "configMap downwardAPI secret serviceAccountToken");
            self.one(&at, others(source, "").count());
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
        self.identities(&format!("{at}.securityContext"), security);
        for (at, source) in each(at, container, "envFrom") {
            self.one(&at, others(source, "prefix").count());
        }
        let added = &security["capabilities"]["add"];
        let is_usual = *added == Value::from_iter(["NET_BIND_SERVICE"])
            && self.features.flag("secure-pod-defaults")? != Flag::Disabled;
        if !added.is_empty() && !is_usual {
            let (flag, field) =
                ("kubernetes.containerspec-addcapabilities", format!("{at}.securityContext.capabilities.add"));
            self.needs((flag, Flag::Enabled), &field, "must not set the field(s)")?;
        }
        if container["image"].is_empty() {
            self.refuse(&format!("{at}.image"), MISSING);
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
                let field = format!("{at}.valueFrom.{source}");
                match source {
                    "fieldRef" | "resourceFieldRef" => self.masked("kubernetes.podspec-fieldref", &field)?,
                    _ => self.refuse(&field, "must not set the field(s)"),
                }
            }
        }
        for port in container["ports"].items() {
            let (name, number, at) = (port["name"].str(), port["containerPort"].int(), format!("{at}.ports"));
            self.forbid(&at, port, "containerPort name protocol");
            if serves && !matches!(port["protocol"].str(), "" | "TCP") {
                self.refuse(&format!("{at}.protocol"), &format!("invalid value: {}", port["protocol"].str()));
            }
            if RESERVED_PORTS.contains(&number) {
                self.refuse(&format!("{at}.containerPort"), &format!("invalid value: {number} is a reserved port"));
            }
            if serves && !matches!(name, "" | "h2c" | "http1") {
                self.refuse(&at, &format!("Port name {name} is not allowed"));
            }
        }
        Ok(())
    }

    /// Exactly one of several fields must be set at `at`.
    fn one(&mut self, at: &str, count: usize) {
        if count != 1 {
            self.refuse(at, &format!("expected exactly one, got {}", if count == 0 { "neither" } else { "both" }));
        }
    }

    fn within(&mut self, field: &str, given: i64, least: i64) {
        if !(least..=i32::MAX.into()).contains(&given) {
            self.refuse(field, &format!("expected {least} <= {given} <= {}", i32::MAX));
        }
    }

    fn identities(&mut self, at: &str, context: &Value) {
        ["fsGroup", "runAsGroup", "runAsUser"]
            .iter()
            .for_each(|it| self.within(&format!("{at}.{it}"), context[*it].int(), 0));
        each(at, context, "supplementalGroups").iter().for_each(|(at, group)| self.within(at, group.int(), 0));
    }

    fn mounts(&mut self, at: &str, container: &Value) -> Followed<()> {
        let (spec, mut taken) = (self.spec, BTreeSet::new());
        for (at, mount) in each(at, container, "volumeMounts") {
            self.forbid(&at, mount, "mountPath mountPropagation name readOnly subPath");
            if let Some(mode) = mount["mountPropagation"].as_str() {
                let (flag, field) = ("kubernetes.podspec-volumes-mount-propagation", format!("{at}.mountPropagation"));
                self.needs((flag, Flag::Enabled), &field, "must not set the field(s)")?;
                if !matches!(mode, "HostToContainer" | "None") {
                    self.refuse(&field, "mount propagation should be set to None or HostToContainer");
                }
            }
            let (given, field) = (mount["mountPath"].str(), format!("{at}.mountPath"));
            match clean_path(given).as_str() {
                "" => self.refuse(&field, MISSING),
                path @ ("/" | "/dev" | "/dev/log") => {
                    self.refuse(&field, &format!("mountPath {} is a reserved path", Quoted(path)));
                }
                path if !path.starts_with('/') => self.refuse(&field, &format!("invalid value: {given}")),
                path if !taken.insert(path.to_owned()) => {
                    self.refuse(&field, &format!("invalid value: {} must be unique", Quoted(given)));
                }
                _ => {}
            }
            let field = format!("{at}.readOnly");
            match item(&spec["volumes"], mount["name"].str()) {
                None => self.refuse(&format!("{at}.name"), "volumeMount has no matching volume"),
                Some(_) if mount["readOnly"].is_true() => {}
                Some((_, volume)) if volume["persistentVolumeClaim"]["readOnly"].is_true() => {
                    self.refuse(&field, "volume is readOnly but volume mount is not");
                }
                Some((_, volume)) if WRITABLE.iter().any(|kind| volume.has(kind)) => {}
                Some(_) => self.refuse(&field, "volume mount should be readOnly for this type of volume"),
            }
        }
        Ok(())
    }

    fn probes(&mut self, at: &str, container: &Value, (list, serves): (&str, bool)) -> Followed<()> {
        let port_name = container["ports"][0]["name"].as_str().filter(|name| !name.is_empty()).unwrap_or("http");
        for name in ["livenessProbe", "readinessProbe", "startupProbe"].into_iter().filter(|name| container.has(name)) {
            let (probe, at) = (&container[name], format!("{at}.{name}"));
            if list == "initContainers" {
                self.refuse(&at, "field not allowed in an init container");
                continue;
            }
            if !serves {
                self.needs(("multi-container-probing", Flag::Enabled), &at, "must not set the field(s)")?;
            }
            self.one(&at, HANDLERS.iter().filter(|handler| probe.has(handler)).count());
            for handler in ["httpGet", "tcpSocket"].into_iter().filter(|handler| probe.has(handler)) {
                let (named, number) = (probe[handler]["port"].str(), probe[handler]["port"].int());
                if serves && !["", port_name].contains(&named) || !serves && named.is_empty() && number == 0 {
                    let shown = if serves { named } else { "0" };
                    self.refuse(&format!("{at}.{handler}.port"), &format!("invalid value: {shown}"));
                }
            }
            if name != "readinessProbe" {
                continue;
            }
            for (field, least) in [("initialDelaySeconds", 0), ("periodSeconds", 0), ("successThreshold", 1)] {
                self.within(&format!("{at}.{field}"), probe[field].int(), least);
            }
            for field in ["failureThreshold", "timeoutSeconds"] {
                match (probe["periodSeconds"].int(), probe[field].int()) {
                    (0, 0) => {}
                    (0, _) => self
                        .refuse(&format!("{at}.{field}"), &format!("{field} is disallowed when periodSeconds is zero")),
                    (_, given) => self.within(&format!("{at}.{field}"), given, 1),
                }
            }
        }
        Ok(())
    }
}
