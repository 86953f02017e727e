apiVersion: v1
kind: ServiceAccount
metadata: {name: nvidia-driver, namespace: gpu-operator}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {nvidia.com/gpu.present: "true"}
status:
  allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
