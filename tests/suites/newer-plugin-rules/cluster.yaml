apiVersion: v1
kind: Namespace
metadata: {name: devices}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: devices}
spec: {hard: {gpu.deviceclass.resource.k8s.io/devices: '2'}}
status: {hard: {gpu.deviceclass.resource.k8s.io/devices: '2'}, used: {gpu.deviceclass.resource.k8s.io/devices: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: fast}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: fast}
spec: {hard: {persistentvolumeclaims: '0'}, scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: In, values: [fast]}]}}
status: {hard: {persistentvolumeclaims: '0'}, used: {persistentvolumeclaims: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: unclassed}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: unclassed}
spec: {hard: {requests.storage: '0'}, scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: DoesNotExist}]}}
status: {hard: {requests.storage: '0'}, used: {requests.storage: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: baseline, labels: {pod-security.kubernetes.io/enforce: baseline}}
---
apiVersion: v1
kind: Namespace
metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}}
---
apiVersion: v1
kind: Node
metadata: {name: a, labels: {topology.kubernetes.io/zone: one, topology.kubernetes.io/region: north, topology.k8s.io/zone: two, kubernetes.io/hostname: a}}
status: {allocatable: {cpu: '8', memory: 8Gi, pods: '110'}}
