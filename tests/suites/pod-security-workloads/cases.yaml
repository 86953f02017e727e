name: deployment-privileged
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: deployment-privileged, namespace: baseline}
  spec: {replicas: 2, selector: {matchLabels: {app: deployment-privileged}}, template: {metadata: {labels: {app: deployment-privileged}}, spec: {containers: [{name: app, image: 'registry.example/app:1.7', securityContext: {privileged: true}}]}}}
---
name: deployment-quiet
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: deployment-quiet, namespace: restricted-quiet}
  spec: {replicas: 2, selector: {matchLabels: {app: deployment-quiet}}, template: {metadata: {labels: {app: deployment-quiet}}, spec: {containers: [{name: worker, image: 'registry.example/worker:1.0'}]}}}
---
name: statefulset-lower-warn
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: statefulset-lower-warn, namespace: restricted-warn-baseline}
  spec: {serviceName: peers, selector: {matchLabels: {app: statefulset-lower-warn}}, template: {metadata: {labels: {app: statefulset-lower-warn}}, spec: {containers: [{name: server, image: 'registry.example/server:1.4', securityContext: {capabilities: {add: [IPC_LOCK]}}}]}}}
---
name: job-host-ipc
object:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: job-host-ipc, namespace: staged}
  spec: {template: {metadata: {labels: {app: job-host-ipc}}, spec: {containers: [{name: trainer, image: 'registry.example/trainer:1.5'}], hostIPC: true, restartPolicy: Never}}}
---
name: job-sidecar
versions: ['1.30', '1.34']
object:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: job-sidecar, namespace: baseline}
  spec: {template: {metadata: {labels: {app: job-sidecar}}, spec: {containers: [{name: trainer, image: 'registry.example/trainer:1.6'}], initContainers: [{name: agent, image: 'registry.example/agent:1.8', restartPolicy: Always, securityContext: {privileged: true}}], restartPolicy: Never}}}
---
name: replicationcontroller-bare
object:
  apiVersion: v1
  kind: ReplicationController
  metadata: {name: replicationcontroller-bare, namespace: restricted-v1-24}
  spec: {selector: {app: replicationcontroller-bare}, template: {metadata: {labels: {app: replicationcontroller-bare}}, spec: {containers: [{name: inference, image: 'registry.example/inference:1.8'}]}}}
