//! What the plugin makes of the checks: refusals for pods, warnings for templates, and care for a namespace's labels.

use std::collections::BTreeMap;

use podfate_cluster::{NAMESPACE, POD, POD_SECURITY_DEFAULT};
use podfate_data::go::Quoted;
use podfate_data::pod::{SECCOMP_POD, SECCOMP_PREFIX, containers, template_path};
use podfate_data::{Cause, Pointer, ServerVersion, Status, Value};
use podfate_finding::{Finding, Id, Place, Severity};

use super::labels::{BadLabel, bad_labels};
use super::{Level, Mode, Offence, Standard, Violation, violations};
use crate::plugins::namespace;
use crate::plugins::plugin::Plugin;
use crate::stage::{Notes, Outcome, Request, Stop};

pub(in crate::plugins) const PLUGIN: Plugin = Plugin::on("PodSecurity")
    .validating(|request| request.is("", "Namespace") || template_path(&request.resource.gvk).is_some(), check);

fn check(request: &Request, object: &Value, notes: &mut Notes) -> Outcome {
    match template_path(&request.resource.gvk).map(Pointer::new) {
        None => check_namespace(request, object, notes),
        Some(root) => root.find(object).map_or(Ok(()), |pod| check_pod(request, pod, &root, notes)),
    }
}

/// What one mode finds in a pod.
struct Ruling {
    standard: Standard,
    violations: Vec<Violation>,
    /// The label that asks for it.
    label: Place,
}

impl Ruling {
    /// `None` if the pod passes.
    fn new(mode: Mode, request: &Request, namespace: &Value, pod: &Value) -> Option<Ruling> {
        let release = request.cluster.release();
        let standard = mode.standard(namespace, release);
        let violations = violations(standard, pod, release);
        let is_own = || {
            let is_derived = mode != Mode::Enforce && request.server.pod_security_configuration.is_none();
            is_derived || mode.path(namespace, release).find(&namespace::of(request)).is_some()
        };
        let role = || if is_own() { "sets the level" } else { "sets no level, so the server's default holds" };
        let label = || Place::of(namespace, mode.path(namespace, release), role());
        (!violations.is_empty()).then(|| Ruling { standard, violations, label: label() })
    }

    fn server_words(&self) -> String {
        let each = self.violations.iter().map(|violation| format!("{} ({})", violation.reason, violation.detail));
        format!("PodSecurity \"{}\": {}", self.standard, each.collect::<Vec<_>>().join(", "))
    }

    fn offences(&self) -> impl Iterator<Item = (&Violation, &Offence)> {
        self.violations.iter().flat_map(|violation| violation.offences.iter().map(move |offence| (violation, offence)))
    }

    fn findings(&self, severity: Severity, root: &Pointer) -> impl Iterator<Item = Finding> {
        self.offences().map(move |(violation, offence)| {
            let message = format!("{}, which the {} level forbids", offence.fact, self.standard.level.name());
            Finding::new(severity, Id::PodSecurity, message)
                .at(root.clone().join(&offence.path), "")
                .related(self.label.clone())
                .help(violation.help)
                .cured_by(offence.remedy.clone())
        })
    }

    fn summary(&self, severity: Severity, what_happens: &str, root: &Pointer) -> Finding {
        let message = format!("{what_happens} that the pod breaks {}: {}", self.standard, reasons(&self.violations));
        Finding::new(severity, Id::PodSecurity, message).at(root.clone().key("spec"), "").related(self.label.clone())
    }
}

/// `root` is the place of `pod` in the request's object. A template is never refused; its pods are.
fn check_pod(request: &Request, pod: &Value, root: &Pointer, notes: &mut Notes) -> Outcome {
    let is_pod = request.is("", "Pod");
    if is_pod && request.old.is_some_and(|old| !is_judged_again(old, pod, request.cluster.release())) {
        return Ok(());
    }
    let configuration = request.server.pod_security_configuration.as_ref();
    if configuration.is_some_and(|own| {
        own.exempts_namespace(&request.namespace) || own.exempts_user(&request.user.name) || own.exempts_runtime(pod)
    }) {
        return Ok(());
    }
    let (mut namespace, patch) = (namespace::of(request), request.server.pod_security.as_deref());
    patch.into_iter().for_each(|patch| patch.label(request, pod, &mut namespace));
    let namespace = with_defaults(request, &namespace);
    // The server warns of a template as it is written, if a distribution's plugin refuses its pod.
    let foreseen = patch.and_then(|patch| patch.foresee(request, pod));
    let is_refused = foreseen.as_ref().is_some_and(|foreseen| !foreseen.is_admitted);
    let pod = foreseen.as_ref().filter(|_| is_pod || !is_refused).map_or(pod, |foreseen| &foreseen.pod);
    let ruling = |mode| Ruling::new(mode, request, &namespace, pod);
    let enforced = match namespace.labels().has(Mode::Enforce.label()) || !is_pod {
        true => ruling(Mode::Enforce),
        false => by_default(request, &namespace, pod, notes),
    };
    if let Some(enforced) = enforced.as_ref().filter(|_| is_pod) {
        let status = Status::forbidden(request.resource, pod.name(), format!("violates {}", enforced.server_words()));
        return Err(Stop::refused(status, enforced.findings(Severity::Error, root)));
    }
    let standard = |mode: Mode| mode.standard(&namespace, request.cluster.release());
    let passed_already = enforced.is_none() && standard(Mode::Warn) == standard(Mode::Enforce);
    match if passed_already { None } else { ruling(Mode::Warn) } {
        Some(warned) => {
            notes.warn(format!("would violate {}", warned.server_words()));
            // The refusal of the template's pod names each field, and once is enough.
            if enforced.is_some() || is_refused {
                notes.add(warned.summary(Severity::Warning, "the server warns", root));
            } else {
                warned.findings(Severity::Warning, root).for_each(|finding| notes.add(finding));
            }
        }
        None if is_pod => {
            let audited =
                ruling(Mode::Audit).map(|audited| audited.summary(Severity::Note, "the audit log says", root));
            audited.into_iter().for_each(|finding| notes.add(finding));
        }
        None => {}
    }
    Ok(())
}

fn with_defaults(request: &Request, namespace: &Value) -> Value {
    let configuration = request.server.pod_security_configuration.as_ref();
    configuration.map_or_else(|| namespace.clone(), |own| own.applied_to(namespace, request.cluster.release()))
}

/// What a live cluster was seen to enforce in a namespace that has no label for it.
fn by_default(request: &Request, namespace: &Value, pod: &Value, notes: &mut Notes) -> Option<Ruling> {
    let (cluster, name) = (request.cluster, &request.namespace);
    if let Some(unread) = cluster.unread(&POD_SECURITY_DEFAULT) {
        let breaks =
            |pod: &Value, level| !violations(Standard { level, pinned: None }, pod, cluster.release()).is_empty();
        // A pod that is here already shows that a level which it breaks is not enforced.
        if let Some(level) = [Level::Baseline, Level::Restricted].into_iter().find(|level| breaks(pod, *level)) {
            notes.add(match cluster.list(&POD, name).iter().any(|other| breaks(other, level)) {
                true => Finding::note(Id::NotChecked, "the server's default Pod Security level could not be read"),
                false => unread.gap(&format!("whether a pod that breaks {} is admitted", level.name())),
            });
        }
    }
    let default = cluster.settings().pod_security.as_ref().filter(|default| !default.exempt.contains(name))?;
    let mut labelled = namespace.clone();
    labelled.entry("metadata").entry("labels").set(Mode::Enforce.label(), &default.level);
    labelled.entry("metadata").entry("labels").set_default(Mode::Enforce.version_label(), &default.version);
    Ruling::new(Mode::Enforce, request, &labelled, pod)
}

/// An update is judged only if it changes an image, or a seccomp annotation that the server still honours.
fn is_judged_again(old: &Value, new: &Value, release: &ServerVersion) -> bool {
    let images = |pod: &Value| -> Vec<_> {
        containers(&pod["spec"]).map(|container| (container.list, container.fields["image"].text())).collect()
    };
    let differs = |key: &str| old.annotations()[key].str() != new.annotations()[key].str();
    let mut keys = containers(&new["spec"]).map(|container| format!("{SECCOMP_PREFIX}{}", container.name()));
    images(old) != images(new)
        || release.before(25) && differs(SECCOMP_POD)
        || release.before(27) && keys.any(|key| differs(&key))
}

fn reasons(violations: &[Violation]) -> String {
    violations.iter().map(|violation| violation.reason).collect::<Vec<_>>().join(", ")
}

fn check_namespace(request: &Request, namespace: &Value, notes: &mut Notes) -> Outcome {
    let bad = bad_labels(namespace);
    if !bad.is_empty() && request.old.is_none_or(|old| bad_labels(old) != bad) {
        let cause = |BadLabel { key, value, rule }: &BadLabel| Cause {
            reason: "FieldValueInvalid".into(),
            message: format!("Invalid value: {}: {rule}", Quoted(value)),
            field: format!("metadata.labels[{key}]"),
        };
        let findings = bad.iter().map(|BadLabel { key, value, rule }| {
            Finding::error(Id::InvalidObject, format!("the label {key} cannot be {}", Quoted(value)))
                .at(Pointer::new("/metadata/labels").key(key), "")
                .help(format!("It {rule}."))
        });
        return Err(Stop::refused(
            Status::invalid(&NAMESPACE, namespace.name(), bad.iter().map(cause).collect()),
            findings,
        ));
    }
    let configuration = request.server.pod_security_configuration.as_ref();
    let exemption = configuration.filter(|own| own.exempts_namespace(&request.name));
    let enforced = |namespace| Mode::Enforce.standard(&with_defaults(request, namespace), request.cluster.release());
    let new = enforced(namespace);
    let may_be_stricter = |old: Standard| old.pinned != new.pinned || old.level < new.level;
    let is_tightened = new.level != Level::Privileged && request.old.map(enforced).is_some_and(may_be_stricter);
    match exemption {
        Some(own) if is_tightened || request.old.is_none() => {
            own.ignored_labels(namespace, request.cluster.release()).into_iter().for_each(|text| notes.warn(text));
        }
        None if is_tightened => warn_of_running_pods(request, new, notes),
        _ => {}
    }
    Ok(())
}

fn warn_of_running_pods(request: &Request, standard: Standard, notes: &mut Notes) {
    let mut pods_by_reasons = BTreeMap::<String, (&str, usize)>::new();
    let is_exempt =
        |pod: &Value| request.server.pod_security_configuration.as_ref().is_some_and(|own| own.exempts_runtime(pod));
    for pod in request.cluster.list(&POD, &request.name).iter().filter(|pod| !is_exempt(pod)) {
        let violations = violations(standard, pod, request.cluster.release());
        if !violations.is_empty() {
            pods_by_reasons
                .entry(reasons(&violations))
                .and_modify(|(_, others)| *others += 1)
                .or_insert((pod.name(), 0));
        }
    }
    let lines = pods_by_reasons.into_iter().map(|(reasons, (first, others))| match others {
        0 => format!("{first}: {reasons}"),
        1 => format!("{first} (and 1 other pod): {reasons}"),
        _ => format!("{first} (and {others} other pods): {reasons}"),
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    if !lines.is_empty() {
        let name = Quoted(&request.name);
        notes.warn(format!(
            "existing pods in namespace {name} violate the new PodSecurity enforce level \"{standard}\""
        ));
    }
    for line in lines {
        let finding =
            Finding::warning(Id::PodSecurity, format!("under {standard}, this could not start again: pod {line}"))
                .at(Pointer::new("/metadata/labels").key(Mode::Enforce.label()), "")
                .help("Running pods stay, but their replacements are refused. Change their templates first.");
        notes.add(finding);
        notes.warn(line);
    }
}
