//! For workloads that are stored already, whose status shows how far they have got.

use podfate_addons::Extensions;
use podfate_cluster::{Builder, KindInfo, PodSet, Settings};
use podfate_data::{GroupKind, Gvk, ObjectKey, Text, Value};
use podfate_finding::{Finding, Phase, Place, Severity};
use podfate_scheduler::{Relief, SCHEDULER, Snapshot, place};

use crate::engine::{Engine, kinds};
use crate::fate::Fate;
use crate::kubelet;

/// The fate of a workload that is seen to run. Whatever shows otherwise is then reported to it.
pub fn running(workload: &Value) -> Fate {
    let mut fate = Fate::new(Gvk::of(workload), ObjectKey::of(workload));
    Phase::ALL.into_iter().for_each(|phase| fate.prove(phase));
    fate
}

/// What the kubelet makes of a pod on the node that it is bound to.
pub fn on_its_node(engine: &Engine, pod: &Value) -> Vec<Finding> {
    kubelet::check(engine.site(&[]), pod, &std::iter::once(pod["spec"]["nodeName"].text()).collect())
}

/// What would keep a pod off every node, once admission no longer refuses it. If preemption or an autoscaler might make
/// room, or another scheduler decides, nothing is sure to.
pub fn behind_refusal(engine: &Engine, pod: &Value) -> Vec<Finding> {
    let (set, scheduler) = (PodSet::of(pod.clone(), 1), pod["spec"]["schedulerName"].as_str().unwrap_or(SCHEDULER));
    let is_decided =
        |snapshot: &Snapshot| scheduler == SCHEDULER && !Relief::is_possible(snapshot, &engine.autoscalers, &set);
    let findings = engine.snapshot().filter(is_decided).map(|snapshot| place(&snapshot, &set).findings);
    let errors = findings.into_iter().flatten().filter(|finding| finding.severity == Severity::Error);
    errors
        .map(|finding| Finding { behind_refusal: true, place: Place::default(), related: Vec::new(), ..finding })
        .collect()
}

/// The nodes that a pod spec's selector, affinity and tolerations allow, full or not.
pub fn suitable_nodes(engine: &Engine, spec: &Value) -> Vec<Text> {
    engine.with_context(|context| (context.suitable_nodes)(spec))
}

/// The custom kinds whose operators podfate follows, in order. Runtimes and other settings are not among them.
pub fn operated_kinds() -> Vec<GroupKind> {
    let (cluster, mut extensions) = (Builder::new(Settings::default(), kinds()).build(), Extensions::default());
    podfate_addons::all().iter().for_each(|addon| addon.register(&cluster, &mut extensions));
    let is_workload = |kind: &GroupKind| {
        !podfate_addons::is_only_judged(kind)
            && KindInfo::find(kinds(), kind).is_none_or(|info| info.role == podfate_cluster::Role::Workload)
    };
    let mut operated: Vec<_> = extensions.controllers.into_keys().filter(is_workload).collect();
    operated.sort();
    operated
}
