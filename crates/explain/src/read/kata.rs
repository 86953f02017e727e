//! Pods in a virtual machine: Kata Containers, and Confidential Containers on top of it.

use podfate_finding::Id;

use super::form::{Causes, Form, Quote};
use super::node::RUNTIME;
use super::{Reader, fallback, known};
use crate::reading::Milestone;

const KATA: &str = "Kata Containers";

/// How far after a shim's error the guest's own may come, under "Caused by:".
const TRACE: usize = 800;

const CAUSES: Causes = &[
    (
        "no space left|failed to unpack|unpack layer",
        "An image that is pulled in the guest is kept in the guest's memory. Give the pod more, or a scratch volume for it.",
    ),
    (
        "image policy rejected|security validate|signature",
        "The guest's image policy refuses the image. Sign it, or change the policy in the key broker.",
    ),
    (
        "get resource failed|attestation|rcar|kbs|tee evidence|decrypt",
        "The guest gets no secret from its key broker (Trustee). Check the broker's address in the pod's init data, and \
         read its log for why attestation or the resource policy failed.",
    ),
    (
        "[cdh]|pull image|image pull|pull manifest",
        "The image is pulled inside the guest, which has none of the node's credentials, certificates or mirrors. Give it its own.",
    ),
    (
        "content digest|snapshot|nydus|mount rootfs",
        "The handler's snapshotter lacks the image's layers, as when another runtime pulled it first. Remove the image \
         from the node, and check the snapshotter.",
    ),
    (
        "vfio|iommu",
        "A device cannot be passed into the virtual machine. Bind it to vfio-pci, turn the IOMMU on, and give the guest \
         a PCIe port for it.",
    ),
    (
        "sev-|sev_|snp|tdx|confidential guest|protection",
        "The node's processor, firmware or kernel does not offer this kind of confidential guest. Check them, and the \
         RuntimeClass's node selector.",
    ),
    (
        "/dev/kvm|kvm kernel module|initialize kvm|kvm:",
        "The node has no KVM. Use bare metal, or turn nested virtualization on.",
    ),
    ("vhost", "The node lacks a kernel module. Load vhost_vsock and vhost_net."),
    (
        "cannot allocate memory|hotplug|hugepage",
        "The virtual machine does not get its memory or processors. Check the pod's limits and the class's overhead.",
    ),
    (
        "vsock|check if grpc server|failed to connect to agent",
        "The guest does not boot, or its agent does not answer in time. Check its kernel, image and memory; a large \
         guest needs a longer dial_timeout.",
    ),
    (
        "deadline exceeded|timed out|timeout",
        "The guest takes too long, as when it pulls a large image itself. Raise Kata's create_container_timeout and the \
         kubelet's runtimeRequestTimeout.",
    ),
    (
        "virtiofs",
        "virtiofsd does not start or has ended. Check its path in Kata's configuration, and the pod's overhead.",
    ),
    (
        "qemu|qmp|hypervisor",
        "The hypervisor ends at its start. Run kata-runtime check on the node, and read journalctl -t kata.",
    ),
    ("host network|hostnetwork", "A virtual machine cannot share the node's network. Drop hostNetwork."),
    (
        "configuration file|config file|.toml|does not exist",
        "A file that the handler's configuration names is not on the node. Install the runtime again.",
    ),
    ("ttrpc: closed|dead agent", "The shim or its guest has died, often for want of memory. Read the runtime's log."),
    ("", "The runtime's own log on the node has the whole error. With Kata, that is journalctl -t kata."),
];

const FAILS: Form = Form::new(Id::SandboxFails, RUNTIME, "the runtime cannot start the pod or its container");

/// A shim's error that runc did not cause. `runtime` lists it among the other layers.
pub const SHIM: Reader = fallback(
    &["failed to create shim", "failed to start shim", "CreateContainer failed:"],
    "failed to (create|start) shim( task)?:|(desc =|Error:) CreateContainer failed:",
    |message| {
        let (rest, trace) = (message.rest(), message.ahead(message.hit.span().end, TRACE));
        let caused = trace.split_once("Caused by:").filter(|(first, _)| first.trim().lines().count() <= 1);
        let deeper = caused.map(|(_, deeper)| deeper.trim_start().lines().take_while(|line| !line.trim().is_empty()));
        let deeper =
            deeper.into_iter().flatten().take_while(|line| !line.contains("Warning") && !line.contains("backtrace"));
        let said: Vec<_> = [rest.as_str()].into_iter().chain(deeper.map(str::trim)).collect();
        let form = if message.lead().contains("pod sandbox") { FAILS.until(Milestone::Started) } else { FAILS };
        vec![form.causes(CAUSES).read_as(message, &said.join(": "))]
    },
);

pub const READERS: &[Reader] = &[
    known(
        &["annotation io.katacontainers"],
        r"annotation (?P<key>io\.katacontainers[\w.]*) is not enabled",
        Form::new(Id::SandboxFails, KATA, "Kata refuses an annotation of the pod").quoting(Quote::Match).causes(&[(
            "",
            "The node allows only the annotations in enable_annotations of Kata's configuration. Add its last part \
             there, or drop it.",
        )]),
    ),
    // What follows is the whole request, with the container's environment.
    known(
        &["is blocked by policy"],
        r"(?P<key>\w+Request) is blocked by policy",
        Form::new(Id::SandboxFails, "kata-agent", "the guest's agent policy refuses").quoting(Quote::Match).causes(&[(
            "",
            "The policy was made for another pod than the one that arrives, as after an edit or a webhook's injection. \
             Run genpolicy again on the final pod, or allow {key} in its settings.",
        )]),
    ),
];
