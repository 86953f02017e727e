//! The feature gates that change what happens to an object, with the versions that introduced, enabled and locked each
//! (pkg/features/kube_features.go).

use podfate_data::Gate;

macro_rules! gates {
    ($($constant:ident = $name:literal, alpha $alpha:literal $(, $stage:ident $minor:literal)*;)+) => {
        $(
            #[doc = concat!("The gate `", $name, "`.")]
            pub const $constant: Gate = Gate::alpha($name, $alpha)$(.$stage($minor))*;
        )+

        /// Every gate that podfate heeds.
        pub const ALL: &[Gate] = &[$($constant),+];
    };
}

gates! {
    ADMISSION_WEBHOOK_MATCH_CONDITIONS = "AdmissionWebhookMatchConditions", alpha 27, on 28, locked 30;
    ANY_VOLUME_DATA_SOURCE = "AnyVolumeDataSource", alpha 18, on 24, locked 33;
    APPARMOR_FIELDS = "AppArmorFields", alpha 30, on 30, locked 31;
    ATOMIC_WRITE_VOLUME_USER_FIELDS = "AtomicWriteVolumeUserFields", alpha 37;
    CLUSTER_TRUST_BUNDLE_PROJECTION = "ClusterTrustBundleProjection", alpha 29, on 37;
    CONTAINER_RESTART_RULES = "ContainerRestartRules", alpha 34, on 35;
    CONTAINER_STOP_SIGNALS = "ContainerStopSignals", alpha 33;
    COORDINATED_LEADER_ELECTION = "CoordinatedLeaderElection", alpha 31;
    CRD_VALIDATION_RATCHETING = "CRDValidationRatcheting", alpha 28, on 30, locked 33;
    CRON_JOB_TIME_ZONE = "CronJobTimeZone", alpha 24, on 25, locked 27;
    CROSS_NAMESPACE_VOLUME_DATA_SOURCE = "CrossNamespaceVolumeDataSource", alpha 26;
    CSI_NODE_EXPAND_SECRET = "CSINodeExpandSecret", alpha 25, on 27, locked 29;
    CSI_SERVICE_ACCOUNT_TOKEN_SECRETS = "CSIServiceAccountTokenSecrets", alpha 35, on 35, locked 36;
    CUSTOM_RESOURCE_FIELD_SELECTORS = "CustomResourceFieldSelectors", alpha 30, on 31, locked 32;
    CUSTOM_RESOURCE_VALIDATION_EXPRESSIONS = "CustomResourceValidationExpressions", alpha 23, on 25, locked 29;
    DAEMON_SET_UPDATE_SURGE = "DaemonSetUpdateSurge", alpha 21, on 22, locked 25;
    DOWNWARD_API_HUGE_PAGES = "DownwardAPIHugePages", alpha 20, on 22, locked 27;
    DRA_ADMIN_ACCESS = "DRAAdminAccess", alpha 32, on 34, locked 36;
    DRA_CONSUMABLE_CAPACITY = "DRAConsumableCapacity", alpha 34, on 36;
    DRA_DEVICE_BINDING_CONDITIONS = "DRADeviceBindingConditions", alpha 34, on 36;
    DRA_DEVICE_TAINT_RULES = "DRADeviceTaintRules", alpha 35, on 37;
    DRA_DEVICE_TAINTS = "DRADeviceTaints", alpha 33, on 36;
    DRA_EXTENDED_RESOURCE = "DRAExtendedResource", alpha 34, on 36, locked 37;
    DRA_LIST_TYPE_ATTRIBUTES = "DRAListTypeAttributes", alpha 36;
    DRA_PARTITIONABLE_DEVICES = "DRAPartitionableDevices", alpha 33, on 36;
    DRA_PRIORITIZED_LIST = "DRAPrioritizedList", alpha 33, on 34, locked 37;
    DYNAMIC_RESOURCE_ALLOCATION = "DynamicResourceAllocation", alpha 26, on 34, locked 35;
    ELASTIC_INDEXED_JOB = "ElasticIndexedJob", alpha 27, on 27, locked 31;
    EMPTY_DIR_VOLUME_MODE = "EmptyDirVolumeMode", alpha 37;
    ENV_FILES = "EnvFiles", alpha 34, on 35;
    EPHEMERAL_CONTAINERS = "EphemeralContainers", alpha 16, on 23, locked 25;
    EVICTION_REQUEST_API = "EvictionRequestAPI", alpha 37;
    EXPANDED_DNS_CONFIG = "ExpandedDNSConfig", alpha 22, on 26, locked 28;
    GENERIC_WORKLOAD = "GenericWorkload", alpha 35;
    GRPC_CONTAINER_PROBE = "GRPCContainerProbe", alpha 23, on 24, locked 27;
    GRPC_CONTAINER_PROBE_TLS = "GRPCContainerProbeTLS", alpha 37;
    H2C_CONTAINER_PROBE = "H2CContainerProbe", alpha 37;
    HOSTNAME_OVERRIDE = "HostnameOverride", alpha 34, on 35;
    HPA_CONFIGURABLE_TOLERANCE = "HPAConfigurableTolerance", alpha 33, on 35;
    HPA_CONTAINER_METRICS = "HPAContainerMetrics", alpha 20, on 27, locked 30;
    HPA_SCALE_TO_ZERO = "HPAScaleToZero", alpha 16, on 37;
    IDENTIFY_POD_OS = "IdentifyPodOS", alpha 23, on 24, locked 25;
    IMAGE_VOLUME = "ImageVolume", alpha 31, on 35, locked 36;
    IN_PLACE_POD_VERTICAL_SCALING = "InPlacePodVerticalScaling", alpha 27, on 33, locked 35;
    JOB_BACKOFF_LIMIT_PER_INDEX = "JobBackoffLimitPerIndex", alpha 28, on 29, locked 33;
    JOB_MANAGED_BY = "JobManagedBy", alpha 30, on 32, locked 35;
    JOB_MUTABLE_NODE_SCHEDULING_DIRECTIVES = "JobMutableNodeSchedulingDirectives", alpha 23, on 23, locked 27;
    JOB_POD_FAILURE_POLICY = "JobPodFailurePolicy", alpha 25, on 26, locked 31;
    JOB_POD_REPLACEMENT_POLICY = "JobPodReplacementPolicy", alpha 28, on 29, locked 34;
    JOB_SUCCESS_POLICY = "JobSuccessPolicy", alpha 30, on 31, locked 33;
    JOB_TRACKING_WITH_FINALIZERS = "JobTrackingWithFinalizers", alpha 22, on 25, locked 26;
    MATCH_LABEL_KEYS_IN_POD_AFFINITY = "MatchLabelKeysInPodAffinity", alpha 29, on 31, locked 33;
    MATCH_LABEL_KEYS_IN_POD_TOPOLOGY_SPREAD = "MatchLabelKeysInPodTopologySpread", alpha 25, on 27;
    MATCH_LABEL_KEYS_IN_POD_TOPOLOGY_SPREAD_SELECTOR_MERGE =
        "MatchLabelKeysInPodTopologySpreadSelectorMerge", alpha 34, on 34;
    MAX_UNAVAILABLE_STATEFUL_SET = "MaxUnavailableStatefulSet", alpha 24, on 37;
    MIN_DOMAINS_IN_POD_TOPOLOGY_SPREAD = "MinDomainsInPodTopologySpread", alpha 24, on 27, locked 30;
    MUTABLE_CSI_NODE_ALLOCATABLE_COUNT = "MutableCSINodeAllocatableCount", alpha 33, on 35;
    MUTABLE_PV_NODE_AFFINITY = "MutablePVNodeAffinity", alpha 35;
    MUTABLE_POD_RESOURCES_FOR_SUSPENDED_JOBS = "MutablePodResourcesForSuspendedJobs", alpha 35, on 36;
    MUTABLE_SCHEDULING_DIRECTIVES_FOR_SUSPENDED_JOBS = "MutableSchedulingDirectivesForSuspendedJobs", alpha 35, on 36;
    MUTATING_ADMISSION_POLICY = "MutatingAdmissionPolicy", alpha 32, on 36;
    NODE_DECLARED_FEATURES = "NodeDeclaredFeatures", alpha 35, on 36, locked 37;
    NODE_INCLUSION_POLICY_IN_POD_TOPOLOGY_SPREAD = "NodeInclusionPolicyInPodTopologySpread", alpha 25, on 26, locked 33;
    PDB_UNHEALTHY_POD_EVICTION_POLICY = "PDBUnhealthyPodEvictionPolicy", alpha 26, on 27, locked 31;
    POD_CERTIFICATE_REQUEST = "PodCertificateRequest", alpha 34, on 37;
    POD_DELETION_COST = "PodDeletionCost", alpha 21, on 22;
    POD_LEVEL_RESOURCES = "PodLevelResources", alpha 32, on 34;
    POD_LIFECYCLE_SLEEP_ACTION = "PodLifecycleSleepAction", alpha 29, on 30, locked 34;
    POD_LIFECYCLE_SLEEP_ACTION_ALLOW_ZERO = "PodLifecycleSleepActionAllowZero", alpha 32, on 33, locked 34;
    POD_SCHEDULING_READINESS = "PodSchedulingReadiness", alpha 26, on 27, locked 30;
    POD_TOPOLOGY_LABELS_ADMISSION = "PodTopologyLabelsAdmission", alpha 33, on 35;
    PREFER_SAME_TRAFFIC_DISTRIBUTION = "PreferSameTrafficDistribution", alpha 33, on 34, locked 35;
    PROBE_TERMINATION_GRACE_PERIOD = "ProbeTerminationGracePeriod", alpha 21, on 25, locked 28;
    PROC_MOUNT_TYPE = "ProcMountType", alpha 12, on 33, locked 36;
    READ_WRITE_ONCE_POD = "ReadWriteOncePod", alpha 22, on 27, locked 29;
    RECOVER_VOLUME_EXPANSION_FAILURE = "RecoverVolumeExpansionFailure", alpha 23, on 32, locked 34;
    RECURSIVE_READ_ONLY_MOUNTS = "RecursiveReadOnlyMounts", alpha 30, on 31, locked 33;
    RELAXED_DNS_SEARCH_VALIDATION = "RelaxedDNSSearchValidation", alpha 32, on 33, locked 34;
    RELAXED_ENVIRONMENT_VARIABLE_VALIDATION = "RelaxedEnvironmentVariableValidation", alpha 30, on 32, locked 34;
    RELAXED_SERVICE_NAME_VALIDATION = "RelaxedServiceNameValidation", alpha 34, on 36;
    RESTART_ALL_CONTAINERS_ON_CONTAINER_EXITS = "RestartAllContainersOnContainerExits", alpha 35, on 36;
    SELINUX_CHANGE_POLICY = "SELinuxChangePolicy", alpha 32, on 33, locked 36;
    SELINUX_MOUNT = "SELinuxMount", alpha 30, on 37;
    SELINUX_MOUNT_READ_WRITE_ONCE_POD = "SELinuxMountReadWriteOncePod", alpha 25, on 27;
    SERVICE_TRAFFIC_DISTRIBUTION = "ServiceTrafficDistribution", alpha 30, on 31, locked 33;
    SIDECAR_CONTAINERS = "SidecarContainers", alpha 28, on 29, locked 33;
    STATEFUL_SET_AUTO_DELETE_PVC = "StatefulSetAutoDeletePVC", alpha 23, on 27, locked 32;
    STATEFUL_SET_MIN_READY_SECONDS = "StatefulSetMinReadySeconds", alpha 22, on 23, locked 25;
    STATEFUL_SET_RECREATE_STRATEGY = "StatefulSetRecreateStrategy", alpha 37;
    STATEFUL_SET_START_ORDINAL = "StatefulSetStartOrdinal", alpha 26, on 27, locked 31;
    STRICT_COST_ENFORCEMENT_FOR_VAP = "StrictCostEnforcementForVAP", alpha 30, on 32, locked 32;
    STRICT_COST_ENFORCEMENT_FOR_WEBHOOKS = "StrictCostEnforcementForWebhooks", alpha 30, on 32, locked 32;
    STRICT_IP_CIDR_VALIDATION = "StrictIPCIDRValidation", alpha 33, on 36;
    SUPPLEMENTAL_GROUPS_POLICY = "SupplementalGroupsPolicy", alpha 31, on 33, locked 35;
    TAINT_TOLERATION_COMPARISON_OPERATORS = "TaintTolerationComparisonOperators", alpha 35;
    USER_NAMESPACES_HOST_NETWORK_SUPPORT = "UserNamespacesHostNetworkSupport", alpha 35;
    USER_NAMESPACES_POD_SECURITY_STANDARDS = "UserNamespacesPodSecurityStandards", alpha 29;
    USER_NAMESPACES_STATELESS_PODS_SUPPORT = "UserNamespacesStatelessPodsSupport", alpha 25;
    USER_NAMESPACES_SUPPORT = "UserNamespacesSupport", alpha 28, on 33, locked 36;
    VALIDATING_ADMISSION_POLICY = "ValidatingAdmissionPolicy", alpha 26, on 30, locked 32;
    VOLUME_ATTRIBUTES_CLASS = "VolumeAttributesClass", alpha 29, on 34, locked 36;
    VOLUME_BIND_MOUNT_OPTIONS = "VolumeBindMountOptions", alpha 37;
    VOLUME_LIMIT_SCALING = "VolumeLimitScaling", alpha 35, on 37;
    WINDOWS_HOST_PROCESS_CONTAINERS = "WindowsHostProcessContainers", alpha 22, on 23, locked 26;
}
