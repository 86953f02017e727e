//! The cures that depend on the product behind a refusal: its own webhook, or the containers that it injects.

use podfate_finding::Id;

use super::form::{Causes, first_fit};
use crate::reading::Reading;

const ISTIO_INIT: &str = "Istio injects istio-init, which redirects the pod's traffic as root, with NET_ADMIN and NET_RAW. \
    Install Istio's CNI plugin (pilot.cni.enabled), which does that on the node.";

const INJECTED: Causes = &[
    ("istio-init", ISTIO_INIT),
    ("linkerd-init", "Linkerd injects linkerd-init, which needs NET_ADMIN and NET_RAW. Install Linkerd's CNI plugin."),
    (
        "istio-proxy|istio-validation",
        "Istio injects that container. It inherits the pod's securityContext, and a container of the same name in the \
         pod overrides its fields.",
    ),
];

const UNDER_A_CONSTRAINT: Causes = &[(
    "is 1337|[1337]",
    "Istio's proxy runs as user 1337, and its init container needs NET_ADMIN. Install Istio's CNI plugin, with its \
     profile for the platform.",
)];

const UNSTATED: Causes = &[(
    "istio-",
    "Istio injects that container. Set its amounts with the pod's annotations sidecar.istio.io/proxyCPU, proxyMemory, \
     proxyCPULimit and proxyMemoryLimit; any one of them sets all four of the mesh's aside.",
)];

const OF_WEBHOOKS: Causes = &[
    (
        "autogke-gpu-limitation",
        "On Autopilot a GPU pod selects its type with cloud.google.com/gke-accelerator, asks for a count that the type \
         has, and tolerates GPU taints only if it uses one.",
    ),
    (
        "autogke-pod-limit",
        "The pod asks for more than Autopilot allows its compute class. Ask for less, or select another class.",
    ),
    ("autogke-node-affinity", "Autopilot has no node pools to select. Use only the labels that it lists."),
    (
        "autogke-default-linux-capabilities",
        "Autopilot forbids that capability. NET_ADMIN, as for istio-init, needs the cluster's workload policy allow-net-admin.",
    ),
    (
        "autogke-no-write-mode-hostpath|autogke-disallow|autogke-no-host",
        "Autopilot gives no pod the node, but for the workloads on its allowlists. Use the chart's Autopilot mode, or a \
         Standard cluster.",
    ),
    ("managed-namespaces", "GKE manages that namespace. Use another, also for leader election."),
    (
        "unable to find job queue|unable to find queue",
        "Volcano has no such Queue. Create it, or correct the job's queue.",
    ),
    ("with state `open`", "The Volcano queue is closed. Open it, or name another."),
    ("leaf queue", "Volcano takes jobs only in a queue that has no children. Name one of those."),
    ("minavailable", "The gang's minAvailable must lie between 0 and its replicas. Correct it."),
    (
        "kueue.x-k8s.io/queue-name",
        "Kueue fixes a job's queue once it runs, and wants a valid name. Suspend the job first, or create it again.",
    ),
    ("pod has node assigned", "HAMi's scheduler has to choose the node. Replace nodeName with a node selector."),
    (
        "must not set the field(s)",
        "Knative allows those fields only behind feature flags. Turn on their kubernetes.podspec-* flags in the ConfigMap \
         config-features.",
    ),
];

const OF_FAILED_CALLS: Causes = &[(
    "sidecar-injector.istio.io",
    "This is Istio's injector, which istiod serves on port 15017. Check that the namespace's revision of istiod runs, \
     and that the control plane may reach that port.",
)];

/// `reading`, with the product's cure before any other.
pub fn added(mut reading: Reading) -> Reading {
    let causes = match reading.id {
        Id::PodSecurity | Id::Gatekeeper | Id::Kyverno | Id::AdmissionPolicy | Id::RunAsNonRoot => INJECTED,
        Id::Scc | Id::Psp => UNDER_A_CONSTRAINT,
        Id::QuotaMustSpecify => UNSTATED,
        Id::WebhookDenied => OF_WEBHOOKS,
        Id::WebhookTimeout | Id::WebhookUnreachable => OF_FAILED_CALLS,
        _ => return reading,
    };
    let details = reading.details.iter().map(|(_, text)| text.as_str());
    let said = [reading.actor.as_str()].into_iter().chain(details).collect::<Vec<_>>().join(" ");
    // A policy about amounts is not cured by the CNI plugin.
    let is_about_amounts = reading.id != Id::PodSecurity && causes == INJECTED && said.contains("limit");
    if let Some((_, cause)) = first_fit(if is_about_amounts { UNSTATED } else { causes }, &said) {
        reading.likely.insert(0, cause.into());
        reading.sort.push_str(cause);
    }
    reading
}
