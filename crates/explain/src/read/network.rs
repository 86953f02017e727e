//! Pods that get no network: from a CNI plugin, or from Istio's redirection and proxy.

use podfate_finding::Id;

use super::form::{Causes, Form, Quote};
use super::{Reader, generic, known};
use crate::reading::Milestone;

const CAUSES: Causes = &[
    (
        "istio-cni|ztunnel",
        "Istio's node agent or ztunnel is not ready on this node, or was removed and left its CNI configuration. Check \
         istio-cni-node there.",
    ),
    (
        "assign an ip address|no ip addresses available|no available ip|no more free|range is full|no ips",
        "The node or its subnet has no free address. Add addresses or prefixes, or run fewer pods on each node.",
    ),
    (
        "network-attachment-definition|networkattachmentdefinition",
        "The pod's networks annotation names a NetworkAttachmentDefinition that is not in that namespace. Create it.",
    ),
    ("failed to find plugin", "A plugin that the CNI configuration names is not in the node's CNI folder. Install it."),
    ("unauthorized", "The plugin's token on the node has expired. Restart its pod there, which writes a new one."),
    ("already has an ip address", "The node's bridge is left from another pod range. Delete it, or reboot the node."),
    (
        "not initialized|no cni configuration|config uninitialized|no networks found",
        "No network plugin has set this node up. Install one, or see why its pod does not run there.",
    ),
    (
        "subnet.env|nodename|connection refused|.sock|unable to connect",
        "The plugin's agent does not run on this node, or was removed and left its file in /etc/cni/net.d. Check its pod.",
    ),
];

pub const NETWORK: Form = Form::new(Id::PodNetworkFails, "network plugin", "the node cannot give the pod its network")
    .causes(CAUSES)
    .until(Milestone::Started);
const ISTIO: Form =
    Form::new(Id::PodNetworkFails, "Istio", "Istio cannot take the pod into its mesh").quoting(Quote::Match);

pub const READERS: &[Reader] = &[
    generic(
        &["network for sandbox", "create pod network sandbox", "failed to set up pod"],
        r#"failed to setup network for sandbox \S+|failed to create pod network sandbox \S+|cni failed to set up pod \S+ network:"#,
        NETWORK.quoting(Quote::Rest),
    ),
    known(
        &["cni plugin not initialized", "cni config uninitialized", "No CNI configuration file"],
        "cni plugin not initialized|cni config uninitialized|[Nn]o CNI configuration file",
        NETWORK.quoting(Quote::Match),
    ),
    known(
        &["iptables validation failed", "127.0.0.6:15002"],
        r"iptables validation failed|Error connecting to 127\.0\.0\.6:15002",
        ISTIO.causes(&[(
            "",
            "istio-validation finds no redirection: the pod started before Istio's CNI plugin was ready on its node, or \
             another plugin removed Istio's from the chain. Check istio-cni-node there, and create the pod again.",
        )]),
    ),
    known(
        &["unable to initialize table", "t initialize iptables table"],
        r"(iptables-restore: unable to initialize table|can't initialize iptables table) \W?\w+\W?",
        Form::new(Id::PodNetworkFails, "", "a container cannot set its iptables rules").quoting(Quote::Match).causes(&[(
            "",
            "The node lacks the iptables kernel modules, or the container lacks NET_ADMIN. For istio-init, load the \
             modules on the node, or use Istio's CNI plugin.",
        )]),
    ),
    known(
        &["Envoy proxy is NOT ready", "failed to warm certificate", "failed to sign CSR"],
        r"Envoy proxy is NOT ready(: config not received from \w+)?|failed to warm certificate|failed to sign CSR",
        ISTIO.warning().causes(&[(
            "",
            "If this lasts, istio-proxy cannot reach istiod on port 15012, or istiod refuses it. Check istiod, DNS and \
             network policies, and run istioctl proxy-status.",
        )]),
    ),
];
