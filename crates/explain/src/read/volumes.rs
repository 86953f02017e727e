//! Volumes that are not provisioned, attached or mounted: by the volume controllers, a CSI driver or the kubelet.

use podfate_finding::Id;

use super::form::{Causes, Form, Quote};
use super::node::{KUBELET, RUNTIME};
use super::{NOT_FOUND, Reader, fallback, generic, known};
use crate::reading::Milestone;

const IDENTITY: &str = "The driver's or the pod's cloud identity lacks a permission. Grant the one that is named.";

const PROVISIONING: Causes = &[
    (
        "unauthorized|accessdenied|access denied|not authorized|permissiondenied|authorizationfailed|credential",
        IDENTITY,
    ),
    ("quota|limitexceeded", "A quota of the cloud account is used up. Raise it, or ask for less."),
    (
        "resourceexhausted|not enough|insufficient|no space",
        "The storage behind the class has no room. Free some, or ask for less.",
    ),
    (
        "accessibility requirements|topology",
        "The driver's node plugin has not registered on the chosen node, or the class allows none of the nodes' zones. \
         Check its DaemonSet, and allowedTopologies.",
    ),
    ("secret", "The class names a Secret that is missing or wrong. Check its csi.storage.k8s.io parameters."),
    (
        "deadline|timed out|timeout|already exists",
        "The driver does not hear from its storage in time. Read its controller's log.",
    ),
    ("invalidargument|invalid", "The driver refuses a parameter of the class, or the claim's size. Correct it."),
    ("", "The driver fails to make the volume. Its controller's log says more."),
];

const ATTACHING: Causes = &[
    ("unauthorized|accessdenied|not authorized|permissiondenied|authorizationfailed", IDENTITY),
    (
        "volumeinuse|being detached|already attached|already being used|in use by|resource_in_use",
        "The cloud has the disk attached to another machine. End the pod there, or detach it.",
    ),
    (
        "attachment limit|attachmentlimit|maximum number|max number",
        "The machine has as many disks as it can take. Spread such pods, or use a larger type.",
    ),
    (
        "does not contain driver|nodeid annotation",
        "The driver's node plugin does not run on this node. Have its DaemonSet tolerate the node's taints.",
    ),
    ("zone", "The disk lies in another zone than the node. Give its volume a node affinity."),
    ("cannot be used|not supported|not compatible", "The machine type does not take this type of disk. Change one."),
    ("notfound|not found|does not exist", "The disk behind the volume is gone, or its handle is wrong."),
    (
        "timed out|timeout|deadline",
        "The driver's controller does not answer. Read its log, and check that it runs with its attacher.",
    ),
    ("", "The cloud or the storage refuses. The driver's controller's log says more."),
];

const MOUNTING: Causes = &[
    (
        "hostpath type check",
        "The node lacks that path, or it is of another type. Correct the hostPath, or select the nodes that have it.",
    ),
    (
        "failed to sync|not registered",
        "The kubelet has not yet read the Secret or ConfigMap. That passes; if not, check its way to the API server.",
    ),
    ("failed to fetch token", "The API server gives no token for the pod's account. Check that both still exist."),
    (
        "secretproviderclass|secrets store|secrets-store",
        "The secrets driver cannot fetch the objects. Check the SecretProviderClass in the pod's namespace, and the \
         pod's cloud identity.",
    ),
    (
        "helper program|unknown filesystem type|executable file not found|modprobe",
        "The node lacks the mount helper or the kernel module, such as nfs-common. Install it on every node.",
    ),
    (
        "access denied by server|mount error(13)",
        "The file server refuses the node. Check its export list or its credentials.",
    ),
    ("permissiondenied|unauthenticated|accessdenied|not authorized", IDENTITY),
    (
        "failed to resolve|could not resolve",
        "The node cannot resolve the server's name. Nodes do not use the cluster's DNS.",
    ),
    (
        "csi.sock|transport endpoint is not connected",
        "The driver's node plugin is down, or has restarted and lost its mounts. Check it, and create the pod again.",
    ),
    (
        "connection timed out|connection refused|no route to host|unreachable",
        "The node cannot reach the storage server. Open its port, which is 2049 for NFS and 445 for SMB.",
    ),
    (
        "deadline|timed out|time out|already exists",
        "The mount hangs, most often since the node cannot reach the storage. Check the firewall, and the driver's log.",
    ),
    ("fsck|bad superblock|wrong fs type", "The disk has another file system than fsType, or a damaged one. Check it."),
    ("already mounted|is still being used|busy", "An earlier pod's mount is left on a node. Unmount it there."),
    ("hugepages", "A volume of huge pages needs a request for that size. Add it."),
    ("storage medium", "An emptyDir's medium is Memory, HugePages or nothing. Correct it."),
    (
        "git-repo|no volume plugin",
        "The kubelet has no plugin for this type of volume. Use a CSI driver, or an init container.",
    ),
    ("nodeselectorterms", "The volume belongs to another node. Leave nodeName out, so that the scheduler heeds that."),
    ("volumemode", "A Block volume goes under volumeDevices, and any other under volumeMounts."),
    (
        "is a directory|file exists|invalid path",
        "Two items of the volume have paths that clash, or one is no file name.",
    ),
    ("does not exist|no such file", "The path is not on the node or the server. Create it, or correct the volume."),
    ("rpc error", "The volume's CSI driver fails on this node. Read the log of its node plugin there."),
];

const IN_THE_CONTAINER: Causes = &[
    (
        "not a directory",
        "A file is mounted onto a folder or the reverse, or by subPath inside the mount of a ConfigMap or Secret. Check \
         that the subPath is a key, or use one projected volume.",
    ),
    (
        "read-only file system",
        "The mount point lies in a read-only volume, where it cannot be made. Mount it elsewhere, or create it there first.",
    ),
    ("proc-safety|inside /proc|inside proc", "Nothing may be mounted there in /proc. Choose another mountPath."),
    ("idmap", "With hostUsers: false, each volume's file system must support idmap mounts. Drop one of the two."),
];

const UNBOUND: Form = Form::new(Id::ClaimUnbound, "", "a volume claim gets no volume").until(Milestone::Provisioned);
pub const PROVISION: Form = UNBOUND.causes(PROVISIONING);
pub const ATTACH: Form =
    Form::new(Id::MountFails, "attachdetach-controller", "a volume cannot be attached to the node")
        .causes(ATTACHING)
        .until(Milestone::Started);
pub const MOUNT: Form =
    Form::new(Id::MountFails, KUBELET, "the node cannot mount a volume").causes(MOUNTING).until(Milestone::Started);
const INSIDE: Form = Form::new(Id::MountFails, RUNTIME, "a mount cannot be made in the container");

pub const READERS: &[Reader] = &[
    known(
        &["not supported. Only", "capabilities not supported", "multi writer with mount", "multi node access modes", "invalid AccessModes"],
        concat!(
            r"(?i)volume capabilities (\S+ )?not supported|multi writer with mount access type",
            r"|invalid AccessModes \[|multi node access modes are only supported",
        ),
        Form::new(Id::AccessModeUnsupported, "", "the storage class's driver cannot give the claim's access mode"),
    ),
    generic(
        &["to provision volume"],
        "[Ff]ailed to provision volume with StorageClass {key}", PROVISION,
    ),
    known(
        &[NOT_FOUND],
        r"storageclass(es)?\.storage\.k8s\.io {key} not found",
        UNBOUND.quoting(Quote::Match).causes(&[("", "The cluster has no StorageClass {key}. Name one that it has, or create it.")]),
    ),
    known(
        &["no storage class is set", "Cannot bind to requested volume", "already bound to a different"],
        concat!(
            "no persistent volumes available for this claim and no storage class is set",
            r"|Cannot bind to requested volume|volume \S+ already bound to a different claim",
        ),
        UNBOUND.causes(&[
            ("no storage class", "The claim names no class, and the cluster has no default. Name one, or mark one as the default."),
            ("already bound", "The volume's claimRef still names an earlier claim. Clear it, if its data may be reused."),
            ("", "The claim and the volume that it names must agree in class, size, access mode and volumeMode."),
        ]),
    ),
    known(
        &["for a volume to be created"],
        "[Ww]aiting for a volume to be created,? either by (the )?external provisioner {key}",
        UNBOUND.quoting(Quote::Match).vague().causes(&[(
            "",
            "If this lasts, the driver {key} is not installed, or its controller does not run. Install it, or read its log.",
        )]),
    ),
    known(
        &["waiting for first consumer"],
        "waiting for first consumer to be created before binding",
        UNBOUND.quoting(Quote::Match).vague().warning().causes(&[(
            "",
            "The class binds a claim only once its pod is scheduled. See why that pod waits; with nodeName it never binds.",
        )]),
    ),
    known(
        &["error processing PVC"],
        "error processing PVC {key}",
        Form::new(Id::MountFails, KUBELET, "the pod's volume claim cannot be used")
            .causes(&[("", "The claim is missing, unbound or being deleted. Check it in the pod's namespace.")])
            .until(Milestone::Started),
    ),
    known(
        &["registered CSI drivers"],
        "driver name {key} not found in the list of registered CSI drivers",
        Form::new(Id::CsiDriverMissing, KUBELET, "a volume's CSI driver is not on the pod's node")
            .quoting(Quote::Match)
            .until(Milestone::Started),
    ),
    known(
        &["Multi-Attach error"],
        "Multi-Attach error for volume {key}",
        Form::new(Id::MultiAttach, "attachdetach-controller", "a volume is attached to another node")
            .causes(&[
                (
                    "used by pod",
                    "That pod holds the volume on another node. If it is the old pod of a rolling update, use the \
                     strategy Recreate; if both must run, use a ReadWriteMany claim.",
                ),
                (
                    "exclusively attached",
                    "The volume is still attached to its last node. It comes free some six minutes after its pod is \
                     gone; if that node is dead, delete the Node.",
                ),
            ])
            .until(Milestone::Started),
    ),
    generic(
        &["Attach failed for volume", "Failed to attach volume"],
        r"(AttachVolume\.Attach|MountVolume\.WaitForAttach) failed for volume {key}|Failed to attach volume \S+ on node", ATTACH,
    ),
    // A volume in memory is as large as the pod's memory limit (`calculateEmptyDirMemorySize`, volume/emptydir).
    known(
        &["no space left on device"],
        r"write \S*kubernetes\.io~(projected|secret|downward-api)/\S+ no space left on device",
        Form::new(Id::LimitTooLow, KUBELET, "a volume in the pod's memory has no room for its files")
            .quoting(Quote::Match)
            .causes(&[("", "The memory limit is a few bytes, as with 512m for 512Mi. Correct its unit; the disk is not full.")]),
    ),
    fallback(
        &["failed for volume"],
        r"(Mount|Map)Volume\.\w+ (\w+ )?failed for volume {key}",
        |message| {
            // The output of mount follows on lines of its own.
            let has_output = message.rest().contains("exit status");
            vec![if has_output { MOUNT.quoting(Quote::Block) } else { MOUNT }.read(message)]
        },
    ),
    known(
        &["no volume plugin matched", "but is specified in volume"],
        r"failed to get Plugin from volumeSpec for volume|volume \S+ has volumeMode \w+, but is specified in",
        MOUNT,
    ),
    known(
        &["or mount volumes", "Unable to mount volumes", "unmounted volumes="],
        r"unmounted volumes=\[[^\]]*\]",
        MOUNT.quoting(Quote::Match).causes(&[]).vague().next("kubectl get events -n NAMESPACE | podfate explain"),
    ),
    known(
        &["error mounting", "caused: mounting", "rootfs_linux.go", "fulfil mount request", "t mask paths", "reopening /dev/null", "failed to mkdir"],
        concat!(
            r#"(error )?mounting "+[^"]*"+ to rootfs ("+[^"]*"+ )?at {key}|failed to fulfil mount request"#,
            r#"|can't mask paths|error reopening /dev/null|spec: failed to mkdir"#,
        ),
        INSIDE.causes(IN_THE_CONTAINER),
    ),
    known(
        &["missing value for"],
        r#"(Error:|ConfigError:|[Mm]essage"?:|^)\s*["']?missing value for (?P<key>[A-Za-z_][\w.-]*)"#,
        INSIDE.quoting(Quote::Match).causes(&[(
            "",
            "A subPathExpr names the variable {key}, which the container does not set, or sets to nothing. Set it.",
        )]),
    ),
    known(
        &["provision SubPath", "prepare subPath for", "create subPath directory", "not a shared"],
        concat!(
            "unable to provision SubPath|failed to (prepare subPath|create subPath directory) for volumeMount",
            r"|path \S+ is mounted on \S+ but it is not a shared",
        ),
        INSIDE.causes(&[
            ("not a shared", "mountPropagation needs a shared mount on the node. Run mount --make-rshared there."),
            ("", "The subPath leaves the volume, or the kubelet may not create it there. Correct it, or create it first."),
        ]),
    ),
];
