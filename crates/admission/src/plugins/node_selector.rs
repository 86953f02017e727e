//! PodNodeSelector: pods get their namespace's node selector (`Admit`,
//! plugin/pkg/admission/podnodeselector/admission.go).

use podfate_data::go::Quoted;
use podfate_data::{GroupKind, Map, Pointer, ServerVersion, Status, Value};
use podfate_finding::{Finding, Place};
use podfate_registry::names::Syntax;

use super::plugin::{Plugin, bare_error, new_pods, objection};
use super::{AddedPlugin, namespace};
use crate::stage::{Outcome, Request, Stop};

pub(super) const PLUGIN: Plugin = Plugin::off("PodNodeSelector")
    .mutating(new_pods, |request, pod, _| confine(request, pod, NAMESPACE).and_then(|()| check_allowed(request, pod)))
    .validating(new_pods, |request, pod, _| {
        compatible_selector(request, pod, NAMESPACE).and_then(|_| check_allowed(request, pod))
    });

const OF_PROJECT: Plugin = Plugin::off("OriginPodNodeEnvironment")
    .mutating(has_project_selector, |request, pod, _| confine(request, pod, PROJECT))
    .validating(has_project_selector, |request, pod, _| compatible_selector(request, pod, PROJECT).map(drop));

/// The annotation that holds a selector, and the server's word for what has it.
type Source = (&'static str, &'static str);
const NAMESPACE: Source = ("scheduler.alpha.kubernetes.io/node-selector", "namespace");
const PROJECT: Source = ("openshift.io/node-selector", "project");
const SCHEDULER: GroupKind = GroupKind::new("config.openshift.io", "Scheduler");

/// OpenShift's plugin of the same rule (openshift-kube-apiserver/admission/scheduler/nodeenv in openshift/kubernetes).
pub fn of_project(before: &'static str) -> AddedPlugin {
    AddedPlugin { before, mutator: OF_PROJECT.mutator(), validator: OF_PROJECT.validator(), ..AddedPlugin::default() }
}

fn has_project_selector(request: &Request) -> bool {
    new_pods(request) && !namespace::of(request).annotations().has(NAMESPACE.0)
}

fn confine(request: &Request, pod: &mut Value, source: Source) -> Outcome {
    for (key, value) in compatible_selector(request, pod, source)?.entries() {
        pod.entry("spec").entry("nodeSelector").set(key, value);
    }
    Ok(())
}

/// The namespace's selector, if it can be read and the pod's own agrees with it.
fn compatible_selector(request: &Request, pod: &Value, (annotation, holder): Source) -> Outcome<Map> {
    let namespace = namespace::of(request);
    // A project without a selector of its own gets the cluster's.
    let inherits = annotation == PROJECT.0 && !namespace.annotations().has(annotation);
    let (owner, path) = match inherits.then(|| request.cluster.get(&SCHEDULER, "", "cluster").present()).flatten() {
        Some(scheduler) => (scheduler, Pointer::new("/spec/defaultNodeSelector")),
        None => (namespace, Pointer::new("/metadata/annotations").key(annotation)),
    };
    let own = path.find(&owner).map(Value::str);
    let source = own.map(|_| Place::of(&owner, path.clone(), ""));
    let usual = (annotation == NAMESPACE.0).then(|| configured(request, "clusterDefaultNodeSelector"));
    let selector = read(request, own.or(usual).unwrap_or_default(), source.clone())?;
    let conflicts = selector.entries().iter().filter_map(|(key, required)| {
        let own = pod["spec"]["nodeSelector"].get(key).filter(|own| *own != required)?.str();
        let finding =
            objection(format!("the pod selects {key}={own}, but its namespace needs {key}={}", required.str()))
                .at(Pointer::new("/spec/nodeSelector").key(key), "");
        let finding = source.iter().cloned().fold(finding, Finding::related);
        Some(finding.help("Remove this key from the node selector, or use a namespace that may run on those nodes."))
    });
    let conflicts: Vec<_> = conflicts.collect();
    if conflicts.is_empty() {
        return Ok(selector);
    }
    let why = format!("pod node label selector conflicts with its {holder} node label selector");
    Err(Stop::refused(Status::forbidden(request.resource, pod.name(), why), conflicts))
}

fn configured<'a>(request: &Request<'a>, key: &str) -> &'a str {
    request.server.plugin_settings.node_selectors[key].str()
}

/// The server's configuration may list all that a namespace's pods can select.
fn check_allowed(request: &Request, pod: &Value) -> Outcome {
    let list = configured(request, &request.namespace);
    let allowed = read(request, list, None)?;
    let own = pod["spec"]["nodeSelector"].entries().iter();
    let findings =
        own.filter(|(key, value)| !allowed.is_empty() && allowed.get(key) != Some(value)).map(|(key, value)| {
            objection(format!("the pod selects {key}={}, but the server allows its namespace only {list}", value.str()))
                .at(Pointer::new("/spec/nodeSelector").key(key), "")
                .help(
                    "Remove this key from the node selector, or have it added to the configuration of PodNodeSelector.",
                )
        });
    let (findings, why) =
        (Vec::from_iter(findings), "pod node label selector labels conflict with its namespace whitelist");
    if findings.is_empty() {
        Ok(())
    } else {
        Err(Stop::refused(Status::forbidden(request.resource, pod.name(), why), findings))
    }
}

/// `source` is where the selector is written, unless that is the server's configuration.
fn read(request: &Request, text: &str, source: Option<Place>) -> Outcome<Map> {
    parse(text, request.cluster.release()).map_err(|words| {
        let finding = objection(format!("the node selector of Namespace {} cannot be read", request.namespace))
            .help("Write it as key=value pairs with commas between them. Until then the namespace takes no pod.");
        Stop::refused(bare_error(words), [source.into_iter().fold(finding, Finding::placed)])
    })
}

/// The labels in `a=b,c=d`; or the server's words for what is wrong.
fn parse(text: &str, release: &ServerVersion) -> Result<Map, String> {
    let check = |syntax: Syntax, field: &str, text: &str| match syntax.faults(text, release).join("; ") {
        faults if faults.is_empty() => Ok(()),
        faults => Err(format!("{field}: Invalid value: {}: {faults}", Quoted(text))),
    };
    let pairs = text.split(',').filter(|_| !text.is_empty()).map(|pair| {
        let parts: Vec<_> = pair.split('=').collect();
        let [key, value] = parts[..] else { return Err(format!("invalid selector: [{}]", parts.join(" "))) };
        let (key, value) = (key.trim(), value.trim());
        check(Syntax::QualifiedName, "<nil>", key)?;
        check(Syntax::LabelValue, &format!("[{key}]"), value)?;
        Ok((key, value))
    });
    pairs.collect()
}
