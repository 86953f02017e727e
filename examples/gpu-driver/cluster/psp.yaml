apiVersion: v1
kind: Namespace
metadata: {name: gpu-operator}
---
# Everyone may use this policy, and there is no other.
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: tenant}
spec:
  privileged: false
  hostPID: false
  volumes: [configMap, secret, emptyDir, projected]
  runAsUser: {rule: RunAsAny}
  seLinux: {rule: RunAsAny}
  supplementalGroups: {rule: RunAsAny}
  fsGroup: {rule: RunAsAny}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: use-tenant}
rules:
- {apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [tenant], verbs: [use]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: use-tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: use-tenant}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
