# Where random pods are sent. A namespace has at most one LimitRange and one quota that can refuse a pod, because the
# server goes through several in no fixed order.
{apiVersion: v1, kind: Namespace, metadata: {name: open}}
---
apiVersion: v1
kind: Namespace
metadata:
  name: baseline
  labels: {pod-security.kubernetes.io/enforce: baseline}
---
apiVersion: v1
kind: Namespace
metadata:
  name: restricted
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: Namespace
metadata:
  name: warned
  labels: {pod-security.kubernetes.io/warn: restricted, pod-security.kubernetes.io/audit: baseline}
---
apiVersion: v1
kind: Namespace
metadata:
  name: pinned
  labels:
    pod-security.kubernetes.io/enforce: baseline
    pod-security.kubernetes.io/enforce-version: v1.23
    pod-security.kubernetes.io/warn: restricted
    pod-security.kubernetes.io/warn-version: v1.21
---
{apiVersion: v1, kind: Namespace, metadata: {name: limited}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: sizes, namespace: limited}
spec:
  limits:
  - type: Container
    default: {cpu: "2", memory: 2Gi}
    defaultRequest: {cpu: 100m, memory: 128Mi}
    min: {cpu: 10m}
    max: {cpu: "3", memory: 6Gi}
    maxLimitRequestRatio: {cpu: "30"}
  - type: Pod
    max: {cpu: "8", memory: 10Gi}
    min: {memory: 100Mi}
---
{apiVersion: v1, kind: Namespace, metadata: {name: metered}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: defaults, namespace: metered}
spec:
  limits:
  - {type: Container, default: {cpu: "1", memory: 1Gi}, defaultRequest: {cpu: 250m}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute, namespace: metered}
spec:
  hard: &hard {pods: "10", requests.cpu: "4", limits.cpu: "12", memory: 8Gi, requests.nvidia.com/gpu: "3",
               requests.ephemeral-storage: 2Gi, hugepages-2Mi: 128Mi}
status:
  hard: *hard
  used: {pods: "3", requests.cpu: 1500m, limits.cpu: "4", memory: 2Gi, requests.nvidia.com/gpu: "1",
         requests.ephemeral-storage: "0", hugepages-2Mi: "0"}
---
{apiVersion: v1, kind: Namespace, metadata: {name: scoped}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: urgent, namespace: scoped}
spec:
  hard: {cpu: "1", limits.memory: 4Gi}
  scopeSelector:
    matchExpressions:
    - {scopeName: PriorityClass, operator: In, values: [high]}
    - {scopeName: NotTerminating, operator: Exists}
status:
  hard: {cpu: "1", limits.memory: 4Gi}
  used: {cpu: 500m, limits.memory: "0"}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: short-lived, namespace: scoped}
spec:
  hard: {pods: "1"}
  scopes: [Terminating, BestEffort]
status:
  hard: {pods: "1"}
  used: {pods: "1"}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: builder, namespace: open}
imagePullSecrets: [{name: registry}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: tokenless, namespace: open}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: confined
  namespace: open
  annotations: {kubernetes.io/enforce-mountable-secrets: "true"}
secrets: [{name: tls}]
imagePullSecrets: [{name: registry}]
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: patient}, value: 500, preemptionPolicy: Never}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 10, globalDefault: true}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: plain}, handler: runc}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandboxed}
handler: kata
overhead:
  podFixed: {cpu: 250m, memory: 120Mi}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: nvidia}
handler: nvidia
scheduling:
  nodeSelector: {pool: gpu}
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
