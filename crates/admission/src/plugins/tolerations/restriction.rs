//! PodTolerationRestriction: a namespace's annotations give default tolerations, and list the allowed ones (`Admit` and
//! `Validate`, plugin/pkg/admission/podtolerationrestriction/admission.go).

use podfate_data::{Pointer, Value, map};
use podfate_finding::Place;

use super::{annotation, covers, merge};
use crate::plugins::namespace;
use crate::plugins::plugin::{Plugin, bare_error, objection, pods};
use crate::stage::{Notes, Outcome, Request, Stop};

pub(in crate::plugins) const PLUGIN: Plugin =
    Plugin::off("PodTolerationRestriction").mutating(pods, add_defaults).validating(pods, check);

const DEFAULTS: &str = "scheduler.alpha.kubernetes.io/defaultTolerations";
const ALLOWED: &str = "scheduler.alpha.kubernetes.io/tolerationsWhitelist";

fn add_defaults(request: &Request, pod: &mut Value, notes: &mut Notes) -> Outcome {
    let usual = &request.server.plugin_settings.default_tolerations;
    let mut more = if request.old.is_none() { listed(&namespace::of(request), DEFAULTS, usual)? } else { Vec::new() };
    if podfate_registry::qos_class(&pod["spec"], request.cluster.release()) != "BestEffort" {
        more.push(
            map! { "key" => "node.kubernetes.io/memory-pressure", "operator" => "Exists", "effect" => "NoSchedule" },
        );
    }
    if !more.is_empty() {
        merge(pod.entry("spec"), &more);
    }
    check(request, pod, notes)
}

fn check(request: &Request, pod: &Value, _: &mut Notes) -> Outcome {
    let (namespace, tolerations) = (namespace::of(request), pod["spec"]["tolerations"].items());
    let (usual, is_own) = (&request.server.plugin_settings.allowed_tolerations, namespace.annotations().has(ALLOWED));
    let allowed = if tolerations.is_empty() { Vec::new() } else { listed(&namespace, ALLOWED, usual)? };
    let scope = if is_own { "namespace" } else { "cluster" };
    let unlisted = tolerations.iter().enumerate().filter(|(_, own)| !allowed.iter().any(|wide| covers(wide, own)));
    let findings = unlisted.map(|(index, toleration)| {
        let finding = objection(format!("Namespace {} does not allow the toleration {toleration}", request.namespace))
            .at(Pointer::new("/spec/tolerations").index(index), "")
            .help(format!(
                "Remove it, or add it to the {scope}'s list, which must also cover those that the cluster adds."
            ));
        if is_own { finding.related(place(&namespace, ALLOWED)) } else { finding }
    });
    let findings: Vec<_> = findings.take_while(|_| !allowed.is_empty()).collect();
    let words = || {
        format!(
            "pod tolerations (possibly merged with namespace default tolerations) conflict with its {scope} whitelist"
        )
    };
    if findings.is_empty() { Ok(()) } else { Err(Stop::refused(bare_error(words()), findings)) }
}

/// The namespace's list, or else the `usual` one of the server's configuration.
fn listed(namespace: &Value, key: &str, usual: &Value) -> Outcome<Vec<Value>> {
    let Some(text) = namespace.annotations().get(key) else { return Ok(usual.items().to_vec()) };
    annotation::parse(text.str()).map_err(|words| {
        let finding = objection(format!("the tolerations of Namespace {} cannot be read", namespace.name()))
            .placed(place(namespace, key))
            .help("Write them as a JSON list of tolerations. Until then the namespace takes no pod.");
        Stop::refused(bare_error(words), [finding])
    })
}

fn place(namespace: &Value, key: &str) -> Place {
    Place::of(namespace, Pointer::new("/metadata/annotations").key(key), "")
}
