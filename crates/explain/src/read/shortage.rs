//! What keeps a pod from a node, ranked: from the reasons that schedulers and autoscalers give.

use super::form::{Causes, first_fit};
use crate::pattern::Pattern;

static DEVICE: Pattern = Pattern::new(r"[Ii]nsufficient (?P<resource>[\w.-]+/[\w.-]*\w)");
static ACCELERATOR: Pattern = Pattern::new(r"(?i)gpu|nvidia|accelerator|\btpu|neuron|habana");

const TAINT: &str = "The nodes that it is meant for have a taint that it does not tolerate. Add the toleration.";

/// Reasons that settle it, whatever the other nodes lack.
const DECISIVE: Causes = &[
    // Fargate.
    (
        "not supported on fargate",
        "Fargate runs no privileged pod, host network, host port, GPU, DaemonSet or volume but EFS. Drop those, or keep \
         the pod out of the Fargate profile's selectors and give it a node group.",
    ),
    (
        "execution role",
        "The Fargate profile's pod execution role is not known to the cluster. Restore its access entry, or create the \
         profile again.",
    ),
    (
        "fargate profile|profile for pod",
        "No working Fargate profile selects the pod's namespace and labels. Mend that, and create the pod again: Fargate \
         tries only once.",
    ),
    (
        "provisioning timed out",
        "Fargate's machine cannot reach the cluster or the registry. Check the subnets' routes and DNS.",
    ),
    (
        "number of fargate pods|vcpus it can run",
        "The account's quota for Fargate is used up in that region. Have it raised.",
    ),
    // Device claims.
    (
        "device class |deviceclass",
        "The claim names a DeviceClass that does not exist. Install its DRA driver, or correct deviceClassName.",
    ),
    (
        "resourceclaim not available on the node",
        "Its ResourceClaim is already allocated on a node that cannot take the pod. Use a ResourceClaimTemplate.",
    ),
    (
        "resourceclaim in use",
        "Its ResourceClaim is reserved for as many pods as it can be. Use a ResourceClaimTemplate.",
    ),
    (
        "resourceclaim",
        "Its ResourceClaim does not exist yet. Check that the claim, or its template, is in the pod's namespace.",
    ),
    (
        "cel runtime error|no such key",
        "A selector of the claim reads an attribute that a device lacks. Guard it, or narrow the class.",
    ),
    (
        "cannot allocate all claims",
        "No node has free devices that match the claim's class, selectors and count. Compare them with kubectl get \
         resourceslices; if there are none, the DRA driver does not run.",
    ),
    ("resource driver", "The claim's DRA driver has not allocated it. Read its controller's log."),
    (
        "dynamic resource allocation",
        "This Karpenter adds no nodes for pods with device claims. Use a static node pool.",
    ),
    // Volcano, and other schedulers of gangs.
    (
        "queue resource quota|overused",
        "Its Volcano queue has too little left of its capability or share, or the cluster too little for the gang's \
         minResources. Raise the queue's, ask for less, or wait for its other jobs.",
    ),
    ("resource quota insufficient", "The namespace's ResourceQuota has no room for the whole gang. Raise it."),
    (
        "not enough valid tasks|enough sibling pods",
        "Fewer of the gang's pods exist than its minimum. See why the others are not created, or lower minMember.",
    ),
    ("hypernode", "No HyperNode within the allowed tier has room for the whole gang. Allow a higher tier."),
    (
        "over quota|quota has reached",
        "Its KAI queue has no quota left for it. Raise that, or make the workload preemptible.",
    ),
    // Shared GPUs.
    (
        "/filter|/bind|extender",
        "A scheduler extender, such as the one that shares GPUs, does not answer. Check its pod.",
    ),
    (
        "cardinsufficient|cardtimeslicing|cardcomputeunits|gpu memory in one",
        "No single GPU has that much of its memory, cores or shares left. Ask for a smaller share, or wait.",
    ),
    ("cardtypemismatch|carduuidmismatch", "No GPU is of the type or id that the pod's annotations name. Correct them."),
    (
        "nodeinsufficientdevice",
        "The pod asks for more GPUs than a node has cards: its shares must lie on different ones.",
    ),
    (
        "has been locked",
        "HAMi locks a node while a pod gets its share, and an earlier pod has not released it. It expires.",
    ),
    (
        "node unregistered|no available node|nodeunfitpod",
        "The scheduler that shares GPUs finds none that fits. Check that its device plugin has registered the nodes' GPUs.",
    ),
    // Volumes.
    (
        "volume node affinity|persistentvolume's node affinity|volume zone",
        "Its volume lies in a zone that has no fitting node. Add a node there.",
    ),
    ("unbound|binding volumes", "A volume claim is not bound. Check its StorageClass and provisioner."),
    ("being deleted", "A volume claim that it names is being deleted. Wait for that, and create it again."),
    ("persistentvolume \"", "Its claim's volume is gone. Create the claim again."),
    ("persistentvolumeclaim \"", "A volume claim that it names does not exist. Create it."),
    (
        "persistent volumes to bind",
        "No free PersistentVolume on those nodes matches its claim, and the class makes none.",
    ),
    ("enough free storage", "The CSI driver reports too little room on those nodes. Ask for less."),
    ("readwriteoncepod", "Another pod uses its ReadWriteOncePod claim. End that one first."),
    ("nodeinfo", "The pod or its local volume is tied to a node that is gone. Delete it, or bring the node back."),
    ("scheduling gates", "A queue or another controller has not released the pod. Ask that controller why."),
    // Autoscalers.
    ("max node group size|max cluster|max total", "The node pool or the cluster is at its largest. Raise its maximum."),
    ("exceed limits|limits have been exhausted|exceeds limit", "The NodePool is at its limits. Raise them."),
    (
        "quota exceeded|quota.exceeded|limitexceeded|exceeding approved|countexceeded",
        "A quota of the cloud account is used up, for that machine or GPU type in that region. Have it raised.",
    ),
    ("ip space|ip.space|freeaddresses", "The subnet has no addresses left for a node. Add a range."),
    (
        "insufficient capacity|instancecapacity|out of resources|out.of.resources|unfulfillable|allocationfailed|skunotavailable",
        "The cloud has no such machine in that zone now. Allow other zones, types or capacity types, or reserve some.",
    ),
    (
        "backoff after failed",
        "The last scale-up failed, most often for the cloud's quota or stock, and the autoscaler waits before the next. \
         The FailedScaleUp event says why.",
    ),
    (
        "nodepools found|nodeclass",
        "Karpenter has no NodePool that is ready. Check the conditions of the NodePool and its node class.",
    ),
    (
        "has enough resources|had the required resources|satisfied resources",
        "No instance type that the NodePool allows has all that the pod and the DaemonSets request. Allow larger types, or \
         ones with that device; Karpenter knows no resource that only a plugin adds.",
    ),
    (
        "required offering",
        "The allowed instance types are not on offer in those zones or that capacity type. Allow more.",
    ),
    (
        "no instance type|filtered out all",
        "The NodePool's requirements and the pod's together leave no instance type. Widen one of them.",
    ),
    ("known values", "No node pool offers a label that the pod selects. Add it to a pool's requirements or labels."),
    (
        "incompatible requirements",
        "The pod selects a value that the NodePool's requirements leave out. Make them agree.",
    ),
    (
        "unsatisfiable topology",
        "Its spread or affinity needs a zone or domain that no NodePool offers. Add it, or relax the rule.",
    ),
    (
        "uninitialized nodeclaim",
        "Its new node is not set up: a startup taint is still there, or its device plugin has not registered. Read the NodeClaim's conditions.",
    ),
    (
        "should schedule on",
        "Karpenter is starting a node for it. If none arrives, or one follows another, read the NodeClaim's conditions.",
    ),
    ("triggered scale-up", "The autoscaler is adding a node for it. If none arrives, look for a FailedScaleUp event."),
];

/// The rest. Taints and selectors come late, since they mostly rule out nodes that the pod was never meant for.
const ORDINARY: Causes = &[
    (
        "insufficient cpu|insufficient memory|resource fit failed|enough resources",
        "No node has that much room left. Request less, or add nodes.",
    ),
    ("insufficient ephemeral", "No node has that much disk left to request. Request less, or use larger disks."),
    ("insufficient hugepages", "No node has that many huge pages free. They are set aside at boot: check the nodes'."),
    ("too many pods|pod number exceeded", "The nodes hold as many pods as they may. Add nodes."),
    ("max volume count", "The nodes have as many volumes attached as they can. Add nodes."),
    ("free ports", "Another pod holds its host port on every fitting node."),
    (
        "anti-affinity",
        "An anti-affinity allows no further pod on the fitting nodes. Add nodes, or make it a preference.",
    ),
    ("pod affinity", "No fitting node runs the pods that it must be beside. Start those, or make it a preference."),
    ("missing required label", "The nodes lack the label of its topology spread. Label them, or change topologyKey."),
    ("topology spread", "Its spread needs room in a domain that has none. Add nodes there, or use ScheduleAnyway."),
    (
        "compute-type",
        "Those nodes are Fargate's, each made for one pod. Have a Fargate profile select this pod and create it again, or \
         add a node group.",
    ),
    (
        "-pressure",
        "Nodes are short of disk or memory, and take no pods until that ends. Free it; do not tolerate the taint.",
    ),
    (
        "not-ready|unreachable|network-unavailable|not ready for",
        "Nodes are not ready, as before their network plugin runs. Mend them; do not tolerate the taint.",
    ),
    ("uninitialized", "The cloud controller manager has not set the nodes up. Check that it runs."),
    (
        "were unschedulable|io/unschedulable|disrupt|tobedeleted",
        "Nodes are cordoned, or being removed. Uncordon them, or add others.",
    ),
    ("no nodes available", "The cluster has no node. Add one, or see why none has joined."),
];

const LAST: Causes = &[
    (
        "node affinity|node selector|nodeaffinity",
        "No free node has the labels that it selects. Compare them with the nodes' labels.",
    ),
    (
        "node-role.kubernetes.io|criticaladdonsonly",
        "Some nodes are kept for the system. If there are no others, add some, or remove that taint.",
    ),
    (
        "gang|pod group|podgroup|minavailable",
        "The whole group does not fit at once, or a stale PodGroup holds its queue. Free room, or delete that.",
    ),
];

/// One reason's cause. The lowest rank is the likeliest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Ranked<'a> {
    rank: (Tier, usize),
    pub cause: String,
    pub reason: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Decisive,
    Device,
    Ordinary,
    Taint,
    Last,
}

impl Ranked<'_> {
    pub fn rank(&self) -> usize {
        self.rank.0 as usize * DECISIVE.len() + self.rank.1
    }
}

/// The causes of `reasons`, the likeliest first. An autoscaler's are about the nodes that it could add.
pub fn causes(reasons: &[String], is_of_new_nodes: bool) -> Vec<Ranked<'_>> {
    let mut ranked = Vec::<Ranked>::new();
    for reason in reasons {
        let row = |tier, causes| first_fit(causes, reason).map(|(row, cause)| ((tier, row), cause));
        let too_small = "No node pool has machines that offer that much. Add one that does; a pool at zero must declare \
                         its devices and disk to the autoscaler.";
        let found = row(Tier::Decisive, DECISIVE)
            .or((is_of_new_nodes && reason.contains("Insufficient")).then_some(((Tier::Ordinary, 0), too_small)))
            .or_else(|| row(Tier::Ordinary, ORDINARY))
            .or(is_pools_taint(reason).then_some(((Tier::Taint, 0), TAINT)))
            .or_else(|| row(Tier::Last, LAST));
        ranked.extend(found.map(|(rank, cause)| Ranked { rank, cause: cause.into(), reason }));
    }
    let is_settled = is_of_new_nodes || ranked.iter().any(|one| one.rank.0 == Tier::Decisive);
    let short = reasons.iter().find_map(|reason| Some((reason, DEVICE.first(reason)?.get("resource"))));
    if let Some((reason, device)) = short.filter(|_| !is_settled) {
        let taints: Vec<_> = ranked.iter().filter(|one| one.rank.0 == Tier::Taint).map(|one| one.reason).collect();
        ranked.retain(|one| one.rank.0 != Tier::Taint);
        let causes = of_a_device(device, &taints).into_iter().enumerate();
        ranked.extend(causes.map(|(row, cause)| Ranked { rank: (Tier::Device, row), cause, reason }));
    }
    ranked.sort();
    // Volcano says of every waiting gang that it is not ready.
    ranked.truncate(ranked.iter().position(|one| one.rank.0 == Tier::Last).map_or(usize::MAX, |first| first + 1));
    ranked
}

/// Whether `reason` is a taint that somebody put on a pool of workers.
fn is_pools_taint(reason: &str) -> bool {
    (reason.contains("taint") || reason.contains("not tolerate"))
        && !["node-role.kubernetes.io/control", "node-role.kubernetes.io/master", "CriticalAddonsOnly"]
            .iter()
            .any(|key| reason.contains(key))
}

/// The scheduler looks at taints before resources, so the nodes that lack a device may be just those without a taint.
fn of_a_device(device: &str, taints: &[&str]) -> Vec<String> {
    let tolerate =
        format!("The nodes that have {device} are tainted, and the pod does not tolerate that. Add the toleration.");
    let unadvertised = if device.contains("/mig-") {
        format!("No node offers {device}. Check the nodes' MIG layout, and that the device plugin's strategy is mixed.")
    } else if ["gpumem", "gpucores", "gpu-mem", "vgpu"].iter().any(|share| device.contains(share)) {
        format!(
            "Only the scheduler that shares GPUs knows {device}. Check the pod's schedulerName, and that scheduler's webhook."
        )
    } else {
        format!(
            "If no node advertises {device}, its device plugin is not running, or runs without the vendor's container runtime."
        )
    };
    let taken =
        format!("No node has enough {device} free: other pods hold them, or the pod asks for more than one node has.");
    match taints {
        [] => vec![taken, unadvertised],
        _ if taints.iter().any(|taint| ACCELERATOR.is_in(taint)) => vec![tolerate],
        _ => vec![
            format!(
                "No node that the pod tolerates has enough {device} free. If the tainted ones have it, add the toleration."
            ),
            unadvertised,
        ],
    }
}
