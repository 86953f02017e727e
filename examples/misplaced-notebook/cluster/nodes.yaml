apiVersion: v1
kind: Node
metadata:
  name: userpb-1
  labels: {classification: protected-b}
spec:
  taints:
  - {key: classification, value: protected-b, effect: NoSchedule}
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: useruc-1
  labels: {classification: unclassified}
spec:
  taints:
  - {key: classification, value: unclassified, effect: NoSchedule}
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: useruc-2
  labels: {classification: unclassified}
spec:
  taints:
  - {key: classification, value: unclassified, effect: NoSchedule}
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
