//! Priority: a pod's priority and preemption policy come from its PriorityClass, and only one class is the default
//! (`admitPod` and `validatePriorityClass`, plugin/pkg/admission/priority/admission.go).

use podfate_cluster::Lookup;
use podfate_data::{GroupKind, Pointer, Value, map};
use podfate_finding::{Finding, Id, Place};

use super::plugin::{Plugin, forbid, forbid_first, objection, pods};
use crate::stage::{Notes, Outcome, Request};

pub(super) const PLUGIN: Plugin = Plugin::on("Priority")
    .mutating(pods, resolve)
    .validating(|request| request.is("scheduling.k8s.io", "PriorityClass"), allow_one_default);

const PRIORITY_CLASS: GroupKind = GroupKind::new("scheduling.k8s.io", "PriorityClass");
const PREEMPT: &str = "PreemptLowerPriority";

fn resolve(request: &Request, pod: &mut Value, notes: &mut Notes) -> Outcome {
    if let Some(old) = request.old.map(|old| &old["spec"]) {
        for field in ["priority", "preemptionPolicy"].into_iter().filter(|field| old.has(field)) {
            pod.entry("spec").set_default(field, &old[field]);
        }
        return Ok(());
    }
    let class = class_of(request, pod, notes)?;
    let (priority, policy) =
        (class["value"].int().into(), class["preemptionPolicy"].as_str().unwrap_or(PREEMPT).into());
    let faults = [
        contradiction(pod, &class, ("priority", "value"), "integer value of priority", &priority),
        contradiction(
            pod,
            &class,
            ("preemptionPolicy", "preemptionPolicy"),
            "string value of PreemptionPolicy",
            &policy,
        ),
    ];
    forbid_first(request, pod, faults.into_iter().flatten())?;
    let spec = pod.entry("spec");
    spec.set("priority", priority);
    spec.set("preemptionPolicy", policy);
    if !class.name().is_empty() {
        spec.set("priorityClassName", class.name());
    }
    Ok(())
}

/// The pod's class; one with no name where there is none, or where it is assumed.
fn class_of(request: &Request, pod: &Value, notes: &mut Notes) -> Outcome<Value> {
    let spec = &pod["spec"];
    let name = spec["priorityClassName"].str();
    if name.is_empty() {
        return Ok(defaults(request).min_by_key(|class| class["value"].int()).cloned().unwrap_or_default());
    }
    match request.cluster.get(&PRIORITY_CLASS, "", name) {
        Lookup::Present(class) => Ok(class),
        // The prefix is reserved, so only the built-in classes can have it.
        Lookup::Unknown if !name.starts_with("system-") => {
            notes.assume(podfate_cluster::key(&PRIORITY_CLASS, "", name), format!("PriorityClass {name} exists"));
            Ok(map! { "value" => spec["priority"].int(), "preemptionPolicy" => &spec["preemptionPolicy"] })
        }
        _ => {
            let finding = Finding::error(Id::PriorityClassMissing, format!("PriorityClass {name} does not exist"))
                .at("/spec/priorityClassName", "")
                .help("Create the class, name one that exists, or remove the field to get the default priority.");
            Err(forbid(request, pod, format_args!("no PriorityClass with name {name} was found"), finding))
        }
    }
}

/// `fields` names a field of the pod, and the field of the class from which it comes.
fn contradiction(
    pod: &Value,
    class: &Value,
    (field, class_field): (&str, &str),
    server_noun: &str,
    computed: &Value,
) -> Option<(String, Finding)> {
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let stated = bare(pod["spec"].get(field).filter(|stated| *stated != computed)?);
    let computed = bare(computed);
    let words = format!(
        "the {server_noun} ({stated}) must not be provided in pod spec; priority admission controller computed \
         {computed} from the given PriorityClass name"
    );
    let source = if class.is_null() {
        "a pod with no class gets".into()
    } else {
        format!("PriorityClass {} gives", class.name())
    };
    let mut finding = objection(format!("the pod sets {field} to {stated}, but {source} {computed}"))
        .at(Pointer::new("/spec").key(field), "")
        .help(format!("Remove {field}, and choose it through priorityClassName."));
    finding.related.extend(class.has("kind").then(|| Place::of(class, Pointer::default().key(class_field), "")));
    Some((words, finding))
}

fn defaults<'a>(request: &Request<'a>) -> impl Iterator<Item = &'a Value> + use<'a> {
    request.cluster.all(&PRIORITY_CLASS).iter().filter(|class| class["globalDefault"].is_true())
}

fn allow_one_default(request: &Request, class: &Value, _: &mut Notes) -> Outcome {
    let others = defaults(request).filter(|other| class["globalDefault"].is_true() && other.name() != class.name());
    let faults = others.map(|other| {
        let name = other.name();
        let finding = objection(format!("PriorityClass {name} is the default already"))
            .at("/globalDefault", "")
            .related(Place::of(other, "/globalDefault", ""))
            .help("Remove globalDefault from one of the two.");
        (format!("PriorityClass {name} is already marked as default. Only one default can exist"), finding)
    });
    forbid_first(request, class, faults)
}
