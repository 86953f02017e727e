about: The validation of devices' taints, in slices and in rules.
versions: ['1.34']
feature-gates: [DRADeviceTaints=true]
runtime-config: [resource.k8s.io/v1alpha3=true]
