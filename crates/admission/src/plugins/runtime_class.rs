//! RuntimeClass: a pod's class must exist, and gives it an overhead, a node selector and tolerations (`Admit` and
//! `Validate`, plugin/pkg/admission/runtimeclass/admission.go).

use podfate_cluster::Lookup;
use podfate_data::go::Quoted;
use podfate_data::{GroupKind, Pointer, Value, resources};
use podfate_finding::{Finding, Id, Place};

use super::plugin::{Plugin, bare_error, forbid, forbid_first, new_pods, objection};
use super::tolerations;
use crate::stage::{Notes, Outcome, Request, Stop};

pub(super) const PLUGIN: Plugin = Plugin::on("RuntimeClass").mutating(new_pods, apply).validating(new_pods, check);

const RUNTIME_CLASS: GroupKind = GroupKind::new("node.k8s.io", "RuntimeClass");

fn apply(request: &Request, pod: &mut Value, notes: &mut Notes) -> Outcome {
    let Lookup::Present(class) = look_up(request, pod, notes)? else { return Ok(()) };
    let stated = stated_overhead(request, pod);
    let is_stated = if request.cluster.release().since(31) { !stated.is_empty() } else { !stated.is_null() };
    let mismatch = overhead_mismatch(stated, &class).filter(|_| is_stated && class.has("overhead"));
    forbid_first(request, pod, mismatch.into_iter().chain(selector_conflicts(pod, &class)))?;

    let (spec, scheduling) = (pod.entry("spec"), &class["scheduling"]);
    if !class["overhead"]["podFixed"].is_empty() {
        spec.set("overhead", &class["overhead"]["podFixed"]);
    }
    for (key, value) in scheduling["nodeSelector"].entries() {
        spec.entry("nodeSelector").set(key, value);
    }
    if !scheduling.is_null() {
        tolerations::merge(spec, scheduling["tolerations"].items());
    }
    Ok(())
}

fn check(request: &Request, pod: &Value, notes: &mut Notes) -> Outcome {
    match look_up(request, pod, notes)? {
        // This comes only after the mutating phase refused the pod and its changes were taken back.
        Lookup::Present(class) if !pod["spec"].has("overhead") && selector_conflicts(pod, &class).next().is_some() => {
            Ok(())
        }
        Lookup::Unknown => Ok(()),
        known => {
            let class = known.present().unwrap_or_default();
            forbid_first(request, pod, overhead_mismatch(stated_overhead(request, pod), &class))
        }
    }
}

/// The pod's class; absent if it names none.
fn look_up(request: &Request, pod: &Value, notes: &mut Notes) -> Outcome<Lookup> {
    let Some(name) = pod["spec"]["runtimeClassName"].as_str() else { return Ok(Lookup::Absent) };
    let missing = |message: String| {
        Finding::error(Id::RuntimeClassMissing, message)
            .at("/spec/runtimeClassName", "")
            .help("Create the class, name one that exists, or remove the field to get the nodes' default runtime.")
    };
    match request.cluster.get(&RUNTIME_CLASS, "", name) {
        _ if name.is_empty() => Err(Stop::refused(
            bare_error("resource name may not be empty"),
            [missing("runtimeClassName is empty".into())],
        )),
        Lookup::Absent => {
            let why = format!("pod rejected: RuntimeClass {} not found", Quoted(name));
            Err(forbid(request, pod, why, missing(format!("RuntimeClass {name} does not exist"))))
        }
        Lookup::Unknown => {
            notes.assume(podfate_cluster::key(&RUNTIME_CLASS, "", name), format!("RuntimeClass {name} exists"));
            Ok(Lookup::Unknown)
        }
        present => Ok(present),
    }
}

/// `overhead: {}` counts as stated.
fn stated_overhead<'a>(request: &Request<'a>, pod: &'a Value) -> &'a Value {
    let sent = &request.sent["spec"]["overhead"];
    if sent.is_empty() && !pod["spec"].has("overhead") { sent } else { &pod["spec"]["overhead"] }
}

fn overhead_mismatch(stated: &Value, class: &Value) -> Option<(String, Finding)> {
    let finding = |message: String| {
        objection(message)
            .at("/spec/overhead", "")
            .help("Remove overhead: the server fills it in from the RuntimeClass.")
    };
    if !class.has("overhead") {
        let words = "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead";
        let message = "the pod sets an overhead, but has no RuntimeClass that defines one";
        return (!stated.is_null()).then(|| (words.into(), finding(message.into())));
    }
    (resources::list(stated) != resources::list(&class["overhead"]["podFixed"])).then(|| {
        let message = format!("the pod's overhead differs from that of RuntimeClass {}", class.name());
        let finding = finding(message).related(Place::of(class, "/overhead/podFixed", ""));
        ("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead".into(), finding)
    })
}

fn selector_conflicts<'a>(pod: &'a Value, class: &'a Value) -> impl Iterator<Item = (String, Finding)> + 'a {
    class["scheduling"]["nodeSelector"].entries().iter().filter_map(move |(key, required)| {
        let own = pod["spec"]["nodeSelector"].get(key).filter(|own| *own != required)?.str();
        let (name, required) = (class.name(), required.str());
        let finding = objection(format!("the pod selects {key}={own}, but RuntimeClass {name} needs {key}={required}"))
            .at(Pointer::new("/spec/nodeSelector").key(key), "")
            .related(Place::of(class, Pointer::new("/scheduling/nodeSelector").key(key), ""))
            .help("Remove this key from the node selector, or use another RuntimeClass.");
        let words = format!(
            "conflict: runtimeClass.scheduling.nodeSelector[{key}] = {required}; pod.spec.nodeSelector[{key}] = {own}"
        );
        Some((words, finding))
    })
}
