//! Finding ids. Users match on them, so a name never changes.

macro_rules! ids {
    ($($(#[doc = $summary:literal])+ $variant:ident = $name:literal,)+) => {
        /// What kind of thing a finding reports.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum Id {
            $($(#[doc = $summary])+ $variant,)+
        }

        impl Id {
            /// Every id.
            pub const ALL: &[Id] = &[$(Id::$variant),+];

            /// The name in reports.
            pub fn name(self) -> &'static str {
                match self {
                    $(Id::$variant => $name,)+
                }
            }

            /// What it means, in a sentence.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Id::$variant => concat!($($summary),+).trim_start(),)+
                }
            }
        }
    };
}

ids! {
    /// RBAC does not allow the user to make the request.
    RbacForbidden = "rbac-forbidden",
    /// The API version is not served by this version of Kubernetes.
    ApiRemoved = "api-removed",
    /// Nothing in the cluster serves this kind.
    CrdMissing = "crd-missing",
    /// The object has a field that its schema lacks.
    UnknownField = "unknown-field",
    /// A field has the wrong type or breaks a validation rule.
    InvalidObject = "invalid-object",
    /// An update changes a field that may not change.
    ImmutableField = "immutable-field",
    /// An update changes a pod's spec, nearly all of which is fixed at creation.
    PodUpdateForbidden = "pod-update-forbidden",
    /// A webhook or client built on older API types loses a field.
    FieldDropped = "field-dropped",
    /// Another Service has the node port.
    NodePortTaken = "node-port-taken",
    /// Helm refuses the release, since one of its objects exists and belongs to no release or to another.
    HelmNotOwner = "helm-not-owner",
    /// Helm cannot store the release in a Secret.
    HelmReleaseTooLarge = "helm-release-too-large",
    /// The object is stored, and its operator cannot act on it.
    OperatorRefuses = "operator-refuses",

    /// The namespace does not exist.
    NamespaceMissing = "namespace-missing",
    /// The namespace is being deleted.
    NamespaceTerminating = "namespace-terminating",
    /// The pod's service account does not exist.
    ServiceAccountMissing = "service-account-missing",
    /// The pod's priority class does not exist.
    PriorityClassMissing = "priority-class-missing",
    /// The pod's runtime class does not exist.
    RuntimeClassMissing = "runtime-class-missing",
    /// A LimitRange's minimum, maximum or ratio is broken.
    LimitRange = "limit-range",
    /// A ResourceQuota has no room.
    QuotaExceeded = "quota-exceeded",
    /// A ResourceQuota counts a resource that a container does not state.
    QuotaMustSpecify = "quota-must-specify",
    /// The pod's scope is reserved for namespaces that have a ResourceQuota for it.
    QuotaScopeMissing = "quota-scope-missing",
    /// The pod breaks its namespace's Pod Security level.
    PodSecurity = "pod-security",
    /// No PodSecurityPolicy that may be used admits the pod.
    Psp = "psp",
    /// No SecurityContextConstraint that may be used admits the pod.
    Scc = "scc",
    /// A built-in admission plugin objects for a reason that has no id of its own.
    AdmissionPlugin = "admission-plugin",

    /// A validating or mutating admission policy objects or fails.
    AdmissionPolicy = "admission-policy",
    /// A Gatekeeper constraint is violated.
    Gatekeeper = "gatekeeper",
    /// A Kyverno policy objects or fails.
    Kyverno = "kyverno",
    /// A policy, template, mutator or webhook configuration cannot work as written.
    PolicyBroken = "policy-broken",
    /// A matching policy or plugin uses something that podfate cannot evaluate.
    PolicyNotEvaluated = "policy-not-evaluated",

    /// A webhook refuses the request.
    WebhookDenied = "webhook-denied",
    /// A webhook refuses the request and gives no reason.
    WebhookDeniedSilently = "webhook-denied-silently",
    /// A webhook's certificate is not accepted.
    WebhookTls = "webhook-tls",
    /// A webhook cannot be reached.
    WebhookUnreachable = "webhook-unreachable",
    /// A webhook does not answer in time.
    WebhookTimeout = "webhook-timeout",
    /// A webhook's reply or patch is not valid.
    WebhookBadReply = "webhook-bad-reply",
    /// A webhook failed and was skipped, because its `failurePolicy` is `Ignore`.
    WebhookFailedOpen = "webhook-failed-open",
    /// A matching webhook was neither modelled nor called.
    WebhookNotEvaluated = "webhook-not-evaluated",
    /// A webhook's caBundle or serving certificate expires soon.
    WebhookCertExpiring = "webhook-cert-expiring",
    /// A webhook that fails closed must admit its own pods.
    WebhookGuardsItself = "webhook-guards-itself",
    /// A mutating webhook runs on updates of pods.
    WebhookMutatesUpdates = "webhook-mutates-updates",
    /// A mutating webhook is skipped when it fails, and others may rely on its changes.
    WebhookFailsOpen = "webhook-fails-open",
    /// A mutating webhook changes its own result again.
    WebhookNotIdempotent = "webhook-not-idempotent",
    /// A webhook takes much of its time limit.
    WebhookSlow = "webhook-slow",

    /// Objects that may decide the answer could not be read from the cluster.
    KindHidden = "kind-hidden",
    /// The real server did not answer a dry run.
    DryRunUnanswered = "dry-run-unanswered",
    /// The real server's dry run differs from podfate's own chain, and counts.
    ServerDisagrees = "server-disagrees",

    /// The pod fits no node, or waits at a scheduling gate.
    Unschedulable = "unschedulable",
    /// The workload's queue does not admit it, however much quota is free.
    QueueNeverAdmits = "queue-never-admits",
    /// The workload waits in its queue, since others hold the quota or are ahead of it.
    QueueFull = "queue-full",
    /// The workload's queue makes room by evicting other workloads.
    QueuePreempts = "queue-preempts",
    /// The workload's queue admits it with fewer pods than it asks for.
    QueueAdmitsPart = "queue-admits-part",
    /// A queue, or an object that it refers to, cannot work as written.
    QueueBroken = "queue-broken",
    /// The workload's queue decides by something that podfate cannot evaluate.
    QueueNotEvaluated = "queue-not-evaluated",
    /// An update cannot advance: its new pods need what the old ones hold, and its strategy keeps the old ones.
    RolloutStuck = "rollout-stuck",
    /// A volume that attaches to one node at a time is wanted on another.
    MultiAttach = "multi-attach",
    /// The first replica fits and the last would not.
    ReplicasDoNotFit = "replicas-do-not-fit",
    /// The scheduler makes room by evicting pods of lower priority.
    Preempts = "preempts",
    /// An autoscaler adds nodes for the pods.
    NewNodes = "new-nodes",
    /// A pod's node is to be removed, and no controller would make the pod again.
    PodNotRecreated = "pod-not-recreated",
    /// A taint keeps a DaemonSet off nodes that it seems meant for.
    DaemonMissesNodes = "daemon-misses-nodes",
    /// A claim asks for an access mode that its storage class's driver cannot give.
    AccessModeUnsupported = "access-mode-unsupported",
    /// The pod can land outside the nodes that it is meant for.
    Misplaced = "misplaced",
    /// Placement depends on another scheduler, or on devices or nodes that were not given.
    PlacementUnknown = "placement-unknown",
    /// The kubelet turns the pod away: the node has another OS, or the pod names a node that cannot take it.
    NodeRejectsPod = "node-rejects-pod",
    /// The node's container runtime lacks the handler of the pod's runtime class.
    RuntimeHandlerMissing = "runtime-handler-missing",
    /// The pod's AppArmor profile is not loaded on the node.
    AppArmorProfileMissing = "apparmor-profile-missing",
    /// The pod asks for AppArmor on a node without it.
    AppArmorDisabled = "apparmor-disabled",
    /// The pod's seccomp profile is not installed on the node.
    SeccompProfileMissing = "seccomp-profile-missing",
    /// The kubelet does not allow one of the pod's sysctls.
    SysctlForbidden = "sysctl-forbidden",
    /// A container that must not run as root would.
    RunAsNonRoot = "run-as-non-root",
    /// A ConfigMap, Secret or key that the pod needs does not exist.
    ConfigMissing = "config-missing",
    /// A container has privileges with which it can get around its AppArmor profile.
    AppArmorBypassable = "apparmor-bypassable",
    /// The kubelet cannot parse an image's name.
    ImageNameInvalid = "image-name-invalid",
    /// A limit of memory or storage is too small for any container.
    LimitTooLow = "limit-too-low",
    /// The node cannot set up one of the pod's volumes, or mount it where a container wants it.
    MountFails = "mount-fails",
    /// The CSI driver of one of the pod's volumes is not on the node, or does not serve such volumes.
    CsiDriverMissing = "csi-driver-missing",
    /// The pod's names, users, groups or settings are such that the node cannot create it.
    SandboxFails = "sandbox-fails",
    /// The pod uses a feature that the node's container runtime lacks.
    NodeFeatureMissing = "node-feature-missing",
    /// A variable or an argument holds bytes that no process can be given.
    EnvironmentInvalid = "environment-invalid",
    /// A container's command, working folder or postStart hook keeps its program from running.
    ProgramFails = "program-fails",
    /// A Service's variable has the name of one that the program reads.
    ServiceLinkClash = "service-link-clash",
    /// A container with several GPUs has only a small `/dev/shm`.
    SharedMemorySmall = "shared-memory-small",
    /// An AppArmor profile does not compile, or goes past one of podfate's limits.
    AppArmorInvalid = "apparmor-invalid",
    /// A class such as `[^m]` in an AppArmor rule leaves out more than the one name that was meant.
    AppArmorNegatedClass = "apparmor-negated-class",
    /// Deny rules take away what an AppArmor rule allows.
    AppArmorDeadAllow = "apparmor-dead-allow",
    /// A part of an AppArmor profile compiles, but does not mean what it seems to.
    AppArmorMisleading = "apparmor-misleading",
    /// An AppArmorProfile's text declares another name than the resource has.
    AppArmorNameMismatch = "apparmor-name-mismatch",

    /// The API server sends a warning.
    ServerWarning = "server-warning",
    /// A YAML map has the same key twice, and the first value is lost.
    DuplicateKey = "duplicate-key",
    /// An object among the inputs loosens a rule of the cluster.
    ClusterLoosened = "cluster-loosened",
    /// The controller would ask for no pod now.
    NoPod = "no-pod",
    /// The pod was read from a template that `podfate.toml` names; its operator may add to it.
    PodApproximate = "pod-approximate",
    /// The object seems to hold a pod template that podfate does not follow.
    PodTemplateUnknown = "pod-template-unknown",
    /// Something that the request needs was not given, and is taken to exist.
    Assumed = "assumed",
    /// A part of the way was not checked, or was checked only in part.
    NotChecked = "not-checked",
    /// What a stored workload's status and events show.
    Observed = "observed",
    /// A stored workload does not run, and what the cluster reports of it has no id of its own.
    Stalled = "stalled",

    /// The kernel refuses a container something that its AppArmor profile does not allow.
    AppArmorDenied = "apparmor-denied",
    /// The node cannot give the pod the devices that it asks for.
    DeviceUnavailable = "device-unavailable",
    /// A volume claim gets no volume.
    ClaimUnbound = "claim-unbound",
    /// The node cannot pull a container's image.
    ImagePullFails = "image-pull-fails",
    /// The node cannot give the pod its network.
    PodNetworkFails = "pod-network-fails",
    /// A node is not ready for pods, or has stopped being so.
    NodeNotReady = "node-not-ready",
    /// A container ends when it should not, often again and again.
    CrashLoop = "crash-loop",
    /// The kernel kills a container for want of memory.
    OomKilled = "oom-killed",
    /// A program wants more memory than its GPU has free.
    GpuOutOfMemory = "gpu-out-of-memory",
    /// A container fails its startup, readiness or liveness probe.
    ProbeFails = "probe-fails",
    /// A pod or a queued workload that had started was made to stop.
    Evicted = "evicted",
    /// A PodDisruptionBudget keeps a pod from being evicted.
    EvictionBlocked = "eviction-blocked",
    /// A Job has given up.
    JobFailed = "job-failed",
    /// A server-side apply changes a field that another manager owns.
    FieldConflict = "field-conflict",
    /// Helm cannot render a chart, or cannot go on from the state of its release.
    HelmFails = "helm-fails",
    /// An installer or a rollout has stopped waiting for pods.
    WaitTimedOut = "wait-timed-out",
}

impl Id {
    /// Whether it is about a policy or webhook that was not evaluated.
    pub fn is_not_evaluated(self) -> bool {
        matches!(self, Id::WebhookNotEvaluated | Id::PolicyNotEvaluated)
    }
}

impl std::fmt::Display for Id {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

impl std::str::FromStr for Id {
    type Err = String;

    fn from_str(name: &str) -> Result<Id, String> {
        Id::ALL.iter().copied().find(|id| id.name() == name).ok_or_else(|| format!("no finding has the id {name:?}"))
    }
}
