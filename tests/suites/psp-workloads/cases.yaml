name: job-not-filled-in
as: developer
groups: [use-restricted]
object:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: job-not-filled-in, namespace: apps}
  spec: {template: {metadata: {labels: {app: job-not-filled-in}}, spec: {containers: [{name: trainer, image: 'registry.example/trainer:1.1'}], restartPolicy: Never}}}
