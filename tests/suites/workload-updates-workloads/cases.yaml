name: sts-request-raised-over-limit
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: worker-013, namespace: apps}
  spec: {replicas: 1, serviceName: worker-headless, selector: {matchLabels: {app: worker-013}}, template: {metadata: {labels: {app: worker-013}}, spec: {containers: [{name: worker, image: 'registry.example/worker:1.4', resources: {requests: {memory: 16Gi}, limits: {memory: 8Gi}}}]}}}
---
name: cron-baseline-host-ipc
object:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: web-092, namespace: baseline}
  spec: {schedule: '* * * * *', jobTemplate: {spec: {template: {metadata: {labels: {app: web-092}}, spec: {containers: [{name: web, image: 'registry.example/web:1.4'}], restartPolicy: Never, hostIPC: true}}}}}
