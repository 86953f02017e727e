//! LimitPodHardAntiAffinityTopology: only the hostname key (`Validate`,
//! plugin/pkg/admission/antiaffinity/admission.go).

use podfate_data::{Pointer, Status, Value};

use super::plugin::{Plugin, objection, pods};
use crate::stage::{Notes, Outcome, Request, Stop};

pub(super) const PLUGIN: Plugin = Plugin::off("LimitPodHardAntiAffinityTopology").validating(pods, check);

const TERMS: &str = "/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution";
const HOSTNAME: &str = "kubernetes.io/hostname";

fn check(request: &Request, pod: &Value, _: &mut Notes) -> Outcome {
    let terms = Pointer::new(TERMS).find(pod).map(Value::items).unwrap_or_default();
    let keys = terms.iter().map(|term| term["topologyKey"].str()).enumerate();
    let wider: Vec<_> = keys.filter(|(_, key)| *key != HOSTNAME).collect();
    let Some((_, first)) = wider.first() else { return Ok(()) };
    let why = format!(
        "affinity.PodAntiAffinity.RequiredDuringScheduling has TopologyKey {first} but only key {HOSTNAME} is allowed"
    );
    let findings = wider.iter().map(|(index, key)| {
        objection(format!("this cluster allows required anti-affinity only by {HOSTNAME}, not by {key}"))
            .at(Pointer::new(TERMS).index(*index).key("topologyKey"), "")
            .help("Make the term a preferred one, or use a topology spread constraint.")
    });
    Err(Stop::refused(Status::forbidden(request.resource, pod.name(), why), findings))
}
