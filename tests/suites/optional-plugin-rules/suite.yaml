about: The rarer rules of the admission plugins that are off by default. The cases are model-written.
versions: ['1.24', '1.30', '1.34']
enable-admission-plugins: [AlwaysAdmit, AlwaysPullImages, DenyServiceExternalIPs, ExtendedResourceToleration, LimitPodHardAntiAffinityTopology, NamespaceExists, OwnerReferencesPermissionEnforcement, PodNodeSelector, PodTolerationRestriction]
