name: owner-cronjob-excluded
object:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: owner-cronjob-excluded, namespace: owner}
  spec: {schedule: '* * * * *', jobTemplate: {spec: {template: {metadata: {labels: {app: demo}}, spec: {containers: [{name: app, image: 'registry.example/ml/app:1.4.2'}], restartPolicy: Never}}}}}
---
name: owner-name-excluded
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: importer, namespace: owner}
  spec: {selector: {matchLabels: {app: demo}}, template: {metadata: {labels: {app: demo}}, spec: {containers: [{name: app, image: 'registry.example/ml/app:1.4.2'}]}}}
---
name: slips-wrong-group
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: slips-wrong-group, namespace: slips}
  spec: {selector: {matchLabels: {app: demo}}, template: {metadata: {labels: {app: demo}}, spec: {containers: [{name: app, image: 'registry.example/ml/app:1.4.2'}]}}}
---
name: slips-singular
object:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: slips-singular, namespace: slips}
  spec: {template: {metadata: {labels: {app: demo}}, spec: {containers: [{name: app, image: 'registry.example/ml/app:1.4.2'}], restartPolicy: Never}}}
---
name: slips-subresource
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: slips-subresource, namespace: slips}
  spec: {selector: {matchLabels: {app: demo}}, serviceName: demo, template: {metadata: {labels: {app: demo}}, spec: {containers: [{name: app, image: 'registry.example/ml/app:1.4.2'}]}}}
