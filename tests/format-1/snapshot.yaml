admissionPlugins: []
apiVersion: podfate/v1
featureGates: {}
formatVersion: 1
hidden: []
kind: Snapshot
objects: 6
serverVersion: ""
whole:
- ConfigMap
- Namespace
- Node
- Pod
- ServiceAccount
- MutatingWebhookConfiguration.admissionregistration.k8s.io
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/enforce: baseline
  name: default
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: default
  namespace: default
---
apiVersion: v1
data:
  mode: ""
kind: ConfigMap
metadata:
  annotations:
    podfate.dev/values-left-out: "true"
  name: settings
  namespace: default
---
apiVersion: v1
kind: Node
metadata:
  name: n1
status:
  allocatable:
    cpu: "4"
    pods: "9"
---
apiVersion: v1
kind: Pod
metadata:
  name: running
  namespace: default
spec:
  containers:
  - args:
    - "(redacted)"
    env:
    - name: A
      value: "(redacted)"
    image: app
    name: app
    resources:
      requests:
        cpu: "3"
  nodeName: n1
status:
  phase: Running
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: hooks
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: hook
      namespace: hooks
  name: hook.example
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - pods
    - secrets
  sideEffects: None
# end of snapshot
