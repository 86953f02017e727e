//! `validate.podSecurity`: Pod Security's checks, worded field by field and with exclusions (pkg/pss/evaluate.go).

use podfate_admission::plugins::pod_security::{Level, Offence, Standard, Violation, violations};
use podfate_cluster::Defect;
use podfate_data::{Pointer, ServerVersion, Text, Value, Version, map, pod};

use crate::exception::Exception;
use crate::halt::{Evaluated, Halt};
use crate::matching::any_fits;
use crate::response::{Cause, Outcome, Status};

/// The release of the Pod Security checks in Kyverno 1.17.
static RELEASE: ServerVersion = ServerVersion::stock(Version(34));
/// The first policy version that has every restricted check. Kyverno runs each check under older ones too.
const ALL_RESTRICTED: u32 = 23;
const HOST_PROBES: &str = "hostProbesAndHostLifecycle";

/// How the ids of the checks for each `controlName` start.
const CONTROLS: [(&str, &str); 15] = [
    ("/proc Mount Type", "procMount"),
    ("AppArmor", "appArmorProfile"),
    ("Capabilities", "capabilities_"),
    ("Host Namespaces", "hostNamespaces"),
    ("Host Ports", "hostPorts"),
    ("HostPath Volumes", "hostPathVolumes"),
    ("HostProcess", "windowsHostProcess"),
    ("Privilege Escalation", "allowPrivilegeEscalation"),
    ("Privileged Containers", "privileged"),
    ("Running as Non-root", "runAsNonRoot"),
    ("Running as Non-root user", "runAsUser"),
    ("SELinux", "seLinuxOptions"),
    ("Seccomp", "seccompProfile_"),
    ("Sysctls", "sysctls"),
    ("Volume Types", "restrictedVolumes"),
];

pub(super) struct PodSecurity {
    standard: Standard,
    written: Value,
}

/// A check that a pod fails.
struct Breach {
    violation: Violation,
    errors: Vec<FieldError>,
}

struct FieldError {
    field: Pointer,
    /// What the field holds; `None` if it must be set, and null if it is forbidden whatever it holds.
    value: Option<Value>,
    container: Option<Text>,
    offences: Vec<Offence>,
}

impl PodSecurity {
    pub fn new(policy: &Value, rule: &Pointer, written: &Value) -> Result<PodSecurity, Defect> {
        let defect = |field: &str, message| {
            Defect::new(policy, rule.clone().key("validate").key("podSecurity").key(field), message)
        };
        let level = Level::named(written["level"].str());
        let level = level.ok_or_else(|| defect("level", "the level must be privileged, baseline or restricted"))?;
        let pinned = match written["version"].str() {
            "" | "latest" => None,
            version => {
                let minor = version.strip_prefix("v1.").and_then(|minor| minor.parse().ok());
                Some(minor.ok_or_else(|| defect("version", "the version must be latest, or look like v1.30"))?)
            }
        };
        Ok(PodSecurity { standard: Standard { level, pinned }, written: written.clone() })
    }

    pub fn judge(&self, rule: &str, object: &Value, exceptions: &[&Exception]) -> Evaluated<Outcome> {
        let (template, metadata) = match object["kind"].str() {
            _ if object.is_null() => return Ok(Outcome::NONE),
            "Pod" => ("", &object["metadata"]),
            "CronJob" => ("/spec/jobTemplate/spec/template", &object["spec"]["jobTemplate"]["metadata"]),
            "DaemonSet" | "Deployment" | "Job" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => {
                ("/spec/template", &object["spec"]["template"]["metadata"])
            }
            _ => {
                return Err(Halt::Error(
                    "Error while getting new resource: could not find correct resource type".into(),
                ));
            }
        };
        let template = Pointer::new(template);
        let pod = map! { "metadata" => metadata, "spec" => &template.find(object).unwrap_or(Value::null())["spec"] };
        let mut breaches = self.breaches(&pod);
        self.written["exclude"].items().iter().for_each(|exclusion| self.exclude(exclusion, &pod, &mut breaches));
        if breaches.is_empty() {
            return Ok(Outcome::new(Status::Pass, format!("Validation rule '{rule}' passed.")));
        }
        let lifted = exceptions.iter().flat_map(|exception| exception.controls());
        lifted.for_each(|exclusion| self.exclude(exclusion, &pod, &mut breaches));
        if breaches.is_empty() {
            let keys: Vec<_> = exceptions.iter().map(|exception| exception.key()).collect();
            return Ok(Outcome::new(
                Status::Skip,
                format!("rule is skipped due to policy exceptions {}", keys.join(", ")),
            ));
        }
        let (level, version) = (self.written["level"].str(), self.written["version"].str());
        let mut message = format!("Validation rule '{rule}' failed. It violates PodSecurity \"{level}:{version}\": ");
        let mut causes: Vec<Cause> = Vec::new();
        for Breach { violation, errors } in &breaches {
            let listed: Vec<_> = errors.iter().map(|error| error.worded(&template)).collect();
            message += &format!("(Forbidden reason: {}, field error list: [{}])", violation.reason, listed.join(", "));
            let unlisted = violation.offences.iter().filter(|_| errors.is_empty());
            for offence in errors.iter().flat_map(|error| &error.offences).chain(unlisted) {
                let field = template.clone().join(&offence.path);
                if causes.iter().all(|cause| cause.field != field) {
                    causes.push(Cause {
                        words: offence.fact.clone(),
                        remedy: Some(offence.remedy.clone()),
                        ..Cause::at(field)
                    });
                }
            }
        }
        Ok(Outcome::fail(message, causes))
    }

    /// Unlike the API server, Kyverno runs a baseline check beside the restricted one that replaces it.
    fn breaches(&self, pod: &Value) -> Vec<Breach> {
        let Standard { level, pinned } = self.standard;
        let under = |level, pinned| violations(Standard { level, pinned }, pod, &RELEASE);
        let mut all = under(Level::Baseline, pinned);
        // Every level but baseline gets all the checks, even `privileged`.
        if level != Level::Baseline {
            all.extend(under(Level::Restricted, pinned.map(|minor| minor.max(ALL_RESTRICTED))));
        }
        if pinned.is_some() {
            all.extend(under(Level::Baseline, None).into_iter().filter(|violation| violation.check == HOST_PROBES));
        }
        all.sort_by_key(|violation| violation.check);
        all.dedup_by_key(|violation| violation.check);
        all.into_iter().map(|violation| Breach { errors: field_errors(&violation, pod), violation }).collect()
    }

    /// Kyverno checks the part of the pod that an exclusion is about, and for each error there that the exclusion
    /// allows, drops one error of the same field.
    fn exclude(&self, exclusion: &Value, pod: &Value, breaches: &mut Vec<Breach>) {
        let Some((_, id)) = CONTROLS.iter().find(|(name, _)| exclusion["controlName"] == *name) else { return };
        let is_for_containers = !exclusion["images"].is_empty();
        let mut part = if is_for_containers {
            map! {}
        } else {
            pod.clone()
        };
        for list in pod::CONTAINER_LISTS {
            let named =
                pod["spec"][list].items().iter().filter(|one| any_fits(&exclusion["images"], one["image"].str()));
            part.entry("spec").set(list, named.collect::<Value>());
        }
        if !is_for_containers {
            part.entry("spec").entry("containers").push(map! { "name" => "fake" });
        }
        for allowed in self.breaches(&part).iter().filter(|breach| breach.violation.check.starts_with(id)) {
            let Some(at) = breaches.iter().position(|own| own.violation.check == allowed.violation.check) else {
                continue;
            };
            let errors = &mut breaches[at].errors;
            for error in allowed.errors.iter().filter(|error| error.is_allowed_by(exclusion)) {
                let is_alike = |own: &FieldError| {
                    own.pattern() == error.pattern() && (!is_for_containers || own.container == error.container)
                };
                if let Some(index) = errors.iter().position(is_alike) {
                    errors.swap_remove(index);
                }
            }
            if errors.is_empty() {
                breaches.remove(at);
            }
        }
    }
}

/// The errors that Kyverno's copy of the checks lists for `violation`.
fn field_errors(violation: &Violation, pod: &Value) -> Vec<FieldError> {
    let mut errors: Vec<FieldError> = Vec::new();
    for offence in violation.offences.iter().filter(|_| violation.check != HOST_PROBES) {
        let (field, value) = field_error(violation.check, &offence.path, pod);
        match errors.last_mut().filter(|last| last.field == field) {
            Some(last) => {
                last.value
                    .iter_mut()
                    .for_each(|all| value.iter().flat_map(Value::items).for_each(|more| all.push(more)));
                last.offences.push(offence.clone());
            }
            None => errors.push(FieldError {
                field,
                value,
                container: offence.container.clone(),
                offences: vec![offence.clone()],
            }),
        }
    }
    // A missing profile is reported only where none is forbidden.
    if violation.check == "seccompProfile_restricted" && errors.iter().any(|error| error.value.is_some()) {
        errors.retain(|error| error.value.is_some());
    }
    // A container that inherits `runAsNonRoot: false` is reported too.
    if violation.check == "runAsNonRoot" && pod["spec"]["securityContext"]["runAsNonRoot"].is_false() {
        let heirs = pod::containers(&pod["spec"]).filter(|own| !own.fields["securityContext"].has("runAsNonRoot"));
        errors.extend(heirs.map(|heir| FieldError {
            field: heir.pointer().key("securityContext").key("runAsNonRoot"),
            value: None,
            container: Some(heir.name().into()),
            offences: Vec::new(),
        }));
    }
    errors
}

fn field_error(check: &str, path: &Pointer, pod: &Value) -> (Pointer, Option<Value>) {
    let (holder, _) = path.as_str().rsplit_once('/').unwrap_or_default();
    let (holder, found) = (Pointer::new(holder), path.find(pod).unwrap_or(Value::null()));
    let at = |field: Pointer| (field.clone(), field.find(pod).filter(|value| !value.is_empty()).cloned());
    match check {
        _ if path.as_str().starts_with("/metadata") => at(path.clone()),
        "allowPrivilegeEscalation" if found.is_null() && holder.find(pod).is_some() => {
            (path.clone(), Some("nil".into()))
        }
        "appArmorProfile" | "seccompProfile_baseline" | "seccompProfile_restricted" => at(path.clone().key("type")),
        "capabilities_baseline" | "capabilities_restricted" if found.as_str().is_some() => {
            (holder, Some(vec![found.clone()].into()))
        }
        "hostPathVolumes" => (path.clone().key("hostPath"), Some(found["hostPath"]["path"].clone())),
        "restrictedVolumes" => {
            let source = found.entries().iter().map(|(key, _)| key.as_str()).find(|key| *key != "name");
            (path.clone().key(source.unwrap_or("unknown")), Some(Value::Null))
        }
        "sysctls" => at(path.clone().key("name")),
        _ => at(path.clone()),
    }
}

impl FieldError {
    /// The field as `restrictedField` names it, with `*` for each number.
    fn pattern(&self) -> String {
        let path = self.field.to_field_path();
        let parts: Vec<_> = path.split(|c: char| c.is_ascii_digit()).collect();
        let last = parts.len() - 1;
        let kept = parts.iter().enumerate().filter(|(at, part)| !part.is_empty() || *at == last);
        kept.map(|(_, part)| *part).collect::<Vec<_>>().join("*")
    }

    fn values(&self) -> Vec<String> {
        let printed = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut values: Vec<_> = match &self.value {
            Some(Value::List(items)) => items.iter().map(printed).collect(),
            other => other.iter().filter(|value| !value.is_empty()).map(printed).collect(),
        };
        values.sort();
        values.dedup();
        values
    }

    fn is_allowed_by(&self, exclusion: &Value) -> bool {
        let (field, allowed) = (&exclusion["restrictedField"], &exclusion["values"]);
        (field.is_empty() || *field == self.pattern().as_str())
            && (allowed.is_empty() || self.values().iter().all(|value| any_fits(allowed, value)))
    }

    fn worded(&self, template: &Pointer) -> String {
        let (field, values) = (template.clone().join(&self.field).to_field_path(), self.values().join(" "));
        match &self.value {
            None => format!("{field}: Required value"),
            Some(Value::List(_)) => format!("{field} is forbidden, forbidden values found: [{values}]"),
            Some(_) if values.is_empty() => format!("{field}: Forbidden"),
            Some(_) => format!("{field} is forbidden, forbidden values found: {values}"),
        }
    }
}
