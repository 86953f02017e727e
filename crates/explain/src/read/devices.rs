//! GPUs and other devices on a node: device plugins, shared GPUs, device claims, NVIDIA's runtime and its driver.

use podfate_finding::Id;

use super::form::{Causes, Form, Quote};
use super::node::{KUBELET, RUNTIME};
use super::{Reader, generic, known};
use crate::reading::Milestone;

const LOST: &str = "A GPU has fallen off the bus. Drain and reboot the node, then create the pod again.";
const MISMATCH: &str = "The driver was upgraded while its old kernel module is loaded. Reboot the node.";
const TOO_OLD: &str =
    "The image needs a newer CUDA than the node's driver has. Upgrade the driver, or use an older image.";
const NO_RUNTIME: &str = "The container runs without NVIDIA's runtime, so it lacks the driver's files. Set \
    runtimeClassName: nvidia or make that runtime the default, and check that the node has a driver.";

const ALLOCATING: Causes = &[
    ("is lost", LOST),
    (
        "maximum request size for shared",
        "The node's GPUs are shared, and a container may have one share only: with time-slicing, since the device \
         plugin has failRequestsGreaterThanOne. Ask for one, or select nodes with whole GPUs.",
    ),
    (
        "healthy",
        "The device plugin was not ready, as after a reboot. Create the pod again: a rejected one never retries.",
    ),
    ("topology", "The devices and processors do not fit in one NUMA node. Ask for less, or relax the topology policy."),
    ("smt alignment", "The CPU manager gives whole cores only. Request a multiple of the threads in a core."),
    (
        "no binding pod|find gpu id|candidate pod|device request not found|pending pod",
        "The pod did not pass the scheduler that shares GPUs, which assigns its share. Check its schedulerName and that \
         scheduler's webhook, leave nodeName out, and create it again.",
    ),
    (
        "devices unavailable|enough resource",
        "The node has fewer free devices than the scheduler counted, or the pod names its node. Create the pod again.",
    ),
    ("mps", "The MPS control daemon is not ready on this node. Read its log."),
];

const PREPARING: Causes = &[
    (
        "not registered|registered dra plugins",
        "The claim's DRA driver does not run on this node, or has not registered. Check its kubelet plugin's pod there.",
    ),
    (
        "not allowed to use|not reserved",
        "The claim is not reserved for the pod, which did not pass a scheduler that allocates claims. Leave nodeName out.",
    ),
    (
        "could not find the requested resource",
        "The kubelet asks for a version of resource.k8s.io that the server does not serve. Bring their versions together.",
    ),
    (
        "computedomain|compute domain|compute-domain",
        "The ComputeDomain is not ready until its daemon runs on each of its nodes. Check its status, and that the \
         node's own IMEX service is off.",
    ),
    ("not found", "The ResourceClaim, or the device that it was given, is gone. Create the pod again."),
    ("", "The DRA driver cannot set the device up. Read its kubelet plugin's log on this node."),
];

const NVIDIA: Causes = &[
    ("is lost", LOST),
    ("version mismatch", MISMATCH),
    ("unsatisfied condition", TOO_OLD),
    (
        "driver not loaded|libnvidia-ml|load library failed|driver rpc error|driver error",
        "The node's NVIDIA driver is not installed or not loaded, or lies under another root than the toolkit's. Run \
         nvidia-smi on the node.",
    ),
    (
        "unresolvable cdi|cdi device",
        "No CDI specification on the node names that device. Generate it again with nvidia-ctk cdi generate, or restart \
         the toolkit or driver that writes it.",
    ),
    (
        "unknown device",
        "The device plugin hands out a device that is gone, as after a change of MIG or a failed GPU. Restart the plugin.",
    ),
    (
        "file exists|file creation failed",
        "The image holds driver files of its own, where the toolkit mounts the node's. Remove them from the image.",
    ),
    (
        "cgroup|bpf",
        "The toolkit cannot set the container's device rules. Upgrade it, and check its no-cgroups setting.",
    ),
    ("ldconfig|ldcache", "The toolkit cannot run the node's ldconfig. Correct that path in its config.toml."),
    ("select device driver", "Docker has no NVIDIA runtime. Install the container toolkit, and restart Docker."),
];

const IN_A_PROGRAM: Causes = &[
    ("version mismatch|unsupported display driver", MISMATCH),
    ("insufficient|too old", TOO_OLD),
    (
        "unknown error",
        "The container has lost its GPUs, as after a systemctl daemon-reload with systemd cgroups. Create the pod again, \
         and have the toolkit use CDI.",
    ),
    ("not yet initialized", "The node has NVSwitches, and its fabric manager does not run or is of another version."),
    ("no kernel image", "The program was not built for this GPU's architecture. Use a build that is, or other nodes."),
    (
        "mps daemon",
        "The device plugin shares GPUs by MPS, and its control daemon is not up on this node. Read that pod's log.",
    ),
    ("busy or unavailable", "Another process holds the GPU in exclusive mode, or its MPS daemon is down."),
    ("communicate with", "The node's NVIDIA driver is not loaded, as after a kernel upgrade. Install it again."),
    ("no cuda", "The container has no GPU. Give it a limit of nvidia.com/gpu, and NVIDIA's runtime class."),
    ("", NO_RUNTIME),
];

/// The kubelet's refusal of a pod whose devices it cannot allocate.
pub const UNAVAILABLE: Form =
    Form::new(Id::DeviceUnavailable, KUBELET, "the node cannot give the pod its devices").causes(ALLOCATING);

pub const READERS: &[Reader] = &[
    known(
        &["Allocate failed", "plugin resources failed"],
        "(Allocate|Update plugin resources) failed due to",
        UNAVAILABLE.quoting(Quote::Rest),
    ),
    generic(
        &["Topology locality", "SMT Alignment Error", "request size for shared"],
        concat!(
            "Resources cannot be allocated with Topology locality|SMT Alignment Error:",
            r"|request for \S+ \S+ too large: maximum request size for shared",
        ),
        UNAVAILABLE,
    ),
    known(
        &["prepare dynamic resources"],
        r#"[Ff]ailed to prepare dynamic resources"?:?( err=)?"#,
        Form::new(Id::DeviceUnavailable, KUBELET, "the node cannot prepare the pod's device claims")
            .quoting(Quote::Rest)
            .causes(PREPARING)
            .until(Milestone::Started)
            .next("kubectl describe resourceclaims -n NAMESPACE"),
    ),
    known(
        &["resource claim template", "FailedResourceClaimCreation"],
        r"resource claim template {key}: resourceclaimtemplates?\.\S+ \S+ not found",
        Form::new(Id::Unschedulable, "resourceclaim-controller", "the pod's device claim cannot be made")
            .quoting(Quote::Match)
            .causes(&[("", "The pod's namespace has no ResourceClaimTemplate {key}. Create it there.")])
            .until(Milestone::Scheduled),
    ),
    known(
        &["nvidia-container-cli", "unresolvable CDI", "select device driver"],
        r"nvidia-container-cli(\.real)?: \w+ error|unresolvable CDI devices|could not select device driver",
        Form::new(Id::DeviceUnavailable, RUNTIME, "the node cannot give the container its devices").causes(NVIDIA),
    ),
    generic(
        &[
            "initialize NVML",
            "load NVML library",
            "Incompatible strategy detected",
            "Incompatible platform detected",
            "Detected non-NVML platform",
            "CUDA driver version is insufficient",
            "NVIDIA driver on your system",
            "Found no NVIDIA driver",
            "no CUDA-capable device",
            "No CUDA GPUs are",
            "system not yet initialized",
            "unsupported display driver",
            "no kernel image is",
            "busy or unavailable",
            "with the NVIDIA driver",
            "libcuda.so.1: cannot",
            "waiting for MPS daemon",
            "found. Waiting indefinitely",
            "libnvidia-ml.so.1: cannot",
        ],
        concat!(
            r"[Ff]ailed to initialize NVML: (Unknown Error|Driver/library version mismatch|[\w/]+( [a-zA-Z/]+){0,4}?)",
            r"|No devices found\. Waiting indefinitely|error waiting for MPS daemon|could not load NVML library|Incompatible (strategy|platform) detected",
            "|CUDA driver version is insufficient for CUDA runtime version|NVIDIA driver on your system is too old",
            "|Found no NVIDIA driver on your system|no CUDA-capable device is detected|No CUDA GPUs are available",
            "|802: system not yet initialized|system has unsupported display driver|no kernel image is available",
            r"|CUDA-capable device\S* \S+ busy or unavailable|couldn't communicate with the NVIDIA driver",
            r"|lib(cuda|nvidia-ml)\.so\.1: cannot open shared object file",
        ),
        Form::new(Id::DeviceUnavailable, "NVIDIA driver", "a program cannot use the GPU")
            .quoting(Quote::Match)
            .causes(IN_A_PROGRAM),
    ),
    known(
        &["NVRM: Xid", "XidCriticalError"],
        r"NVRM: Xid \([^)]*\): (?P<key>48|6[34]|7[49]|9[45]|119|120),|XidCriticalError: Xid=\d+ on Device=\S+ marking",
        Form::new(Id::DeviceUnavailable, "NVIDIA driver", "a GPU has failed")
            .causes(&[("", "Drain the node, and reset the GPU or reboot. If it comes back, have the GPU replaced.")]),
    ),
    known(
        &["CUDA out of memory", "CUDA error: out of memory", "CUDA_ERROR_OUT_OF_MEMORY"],
        r"CUDA out of memory(\. Tried to allocate \S+ \w+)?|CUDA error: out of memory|CUDA_ERROR_OUT_OF_MEMORY",
        Form::new(Id::GpuOutOfMemory, "", "a program's GPU has too little free memory").quoting(Quote::Match),
    ),
];
