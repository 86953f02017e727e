apiVersion: settings.podfate.io/v1
kind: ClusterSettings
metadata: {name: apparmor-default}
# A profile that is loaded on the nodes.
profile: podfate-default
# The containers that get it; every one, if the list is empty.
containers: []
# Whether it replaces a profile that the pod or the container names itself.
override: true
# Clusters before 1.30 know only the annotation.
useAnnotation: false
---
# The pods that get it. For several profiles, give each its own settings and binding.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: apparmor-default}
spec:
  policyName: apparmor-default
  paramRef: {name: apparmor-default, parameterNotFoundAction: Deny}
  matchResources:
    objectSelector:
      matchLabels: {apparmor: default}
