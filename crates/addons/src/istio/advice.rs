//! The cures for what the injected containers cause, since no manifest holds their fields.

use podfate_admission::request::{Step, Trace};
use podfate_data::Value;
use podfate_data::pod::containers;
use podfate_finding::{Finding, Id, Remedy, Severity};

use super::{INIT, PROXY, STATUS, is_injector};

const OPT_OUT: &str = "To run without the sidecar, label the pod sidecar.istio.io/inject: \"false\".";
const AMOUNTS: &str = "Set its amounts with the pod's annotations sidecar.istio.io/proxyCPU, proxyMemory, proxyCPULimit and \
    proxyMemoryLimit; any one of them sets all four of the mesh's aside.";

pub(super) fn advise(requests: &[Trace], findings: &mut [Finding]) {
    let is_injection = |step: &&Step| is_injector(&step.actor) && step.after.annotations().has(STATUS);
    let Some(step) = requests.iter().flat_map(|trace| &trace.steps).find(is_injection) else { return };
    let proxy = containers(&step.after["spec"]).find(|container| container.name() == PROXY);
    let proxy = proxy.map_or(Value::null(), |container| container.fields);
    let has_init = containers(&step.after["spec"]).any(|container| container.name() == INIT);
    for finding in findings.iter_mut().filter(|finding| finding.severity != Severity::Note && !finding.is_gap) {
        let is_injected = finding.introduced_by.as_deref().is_some_and(is_injector);
        let own = finding.help.as_ref().map(|help| format!("{help} ")).unwrap_or_default();
        let help = match (finding.id, is_injected) {
            (Id::PodSecurity, true) if matches!(finding.remedy, Some(Remedy::Set(Value::Map(_)))) => {
                "Istio's containers inherit this: set seccompProfile in the pod's securityContext.".into()
            }
            (Id::PodSecurity | Id::Psp | Id::Scc, true) => format!("{} {OPT_OUT}", privileges(has_init, proxy)),
            (Id::LimitRange | Id::QuotaMustSpecify, true) => {
                format!("Istio injects this container. {AMOUNTS} {OPT_OUT}")
            }
            (Id::QuotaExceeded | Id::LimitRange | Id::ReplicasDoNotFit, _) => format!("{own}{}", share(proxy)),
            // The scheduler's word for a resource that is short.
            (Id::Unschedulable, _) if finding.message.contains("Insufficient") => format!("{own}{}", share(proxy)),
            (_, true) => format!(
                "{own}Istio injects this; a container of the same name in the pod overrides its fields. {OPT_OUT}"
            ),
            _ => continue,
        };
        finding.help = Some(help);
    }
}

fn privileges(has_init: bool, proxy: &Value) -> &'static str {
    let context = &proxy["securityContext"];
    if context["privileged"].is_true() || context["runAsUser"].as_int() == Some(0) {
        "Istio's proxy has privileges where global.proxy.privileged, capNetBindService or the interception mode TPROXY is \
         set: turn that off. Only with Istio's CNI plugin (pilot.cni.enabled) does the init container need none."
    } else if has_init {
        "Istio's istio-init redirects the pod's traffic as root, with NET_ADMIN and NET_RAW. Install Istio's CNI plugin \
         (pilot.cni.enabled), which does that on the node."
    } else {
        "Istio injects this; a container of the same name in the pod, with image: auto, overrides its fields."
    }
}

fn share(proxy: &Value) -> String {
    let amounts = |side: &str| {
        let each = proxy["resources"][side].entries().iter().map(|(name, amount)| format!("{name} {}", amount.str()));
        Some(Vec::from_iter(each).join(", ")).filter(|all| !all.is_empty()).unwrap_or_else(|| "none".into())
    };
    format!(
        "Istio adds {PROXY} to each pod (requests: {}; limits: {}). {AMOUNTS}",
        amounts("requests"),
        amounts("limits")
    )
}
