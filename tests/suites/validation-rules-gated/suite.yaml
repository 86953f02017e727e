about: The rules of fields whose feature gates are off by default.
versions: ["1.34"]
feature-gates:
  - ClusterTrustBundleProjection=true
  - ContainerRestartRules=true
  - ContainerStopSignals=true
  - CrossNamespaceVolumeDataSource=true
  - EnvFiles=true
  - HostnameOverride=true
  - ImageVolume=true
  - MaxUnavailableStatefulSet=true
  - PodCertificateRequest=true
  - SELinuxMount=true
  - StrictIPCIDRValidation=true
