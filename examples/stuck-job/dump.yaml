apiVersion: v1
kind: Node
metadata: {name: h100-1}
spec:
  taints: [{key: gpu, value: h100, effect: NoSchedule}]
status:
  allocatable: {cpu: "96", memory: 1Ti, nvidia.com/gpu: "8", pods: "110"}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: gpus, namespace: ml}
spec:
  hard: {requests.nvidia.com/gpu: "4"}
status:
  hard: {requests.nvidia.com/gpu: "4"}
  used: {requests.nvidia.com/gpu: "4"}
---
apiVersion: v1
kind: Pod
metadata: {name: notebook, namespace: ml}
spec:
  nodeName: h100-1
  containers:
  - name: jupyter
    image: registry.example/jupyter:7
    resources:
      limits: {nvidia.com/gpu: "4"}
status:
  phase: Running
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: train, namespace: ml, creationTimestamp: "2026-03-01T10:00:00Z"}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: trainer
        image: registry.example/trainer:3
        resources:
          limits: {nvidia.com/gpu: "1"}
status: {startTime: "2026-03-01T10:00:00Z"}
---
apiVersion: v1
kind: Event
metadata: {name: train.1, namespace: ml}
involvedObject: {kind: Job, name: train, namespace: ml}
source: {component: job-controller}
type: Warning
reason: FailedCreate
message: >-
  Error creating: pods "train-x7k2p" is forbidden: exceeded quota: gpus, requested: requests.nvidia.com/gpu=1,
  used: requests.nvidia.com/gpu=4, limited: requests.nvidia.com/gpu=4
firstTimestamp: "2026-03-01T10:00:01Z"
lastTimestamp: "2026-03-01T10:42:00Z"
