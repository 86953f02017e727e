name: stateful-set-spec-service-name-syntax
versions: ['1.24', '1.25', '1.29', '1.30', '1.31', '1.32']
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: w1}
  spec: {serviceName: Bad_Name!, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}], template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}
---
name: stateful-set-volumes-name-duplicate-name
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: w2}
  spec: {selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {volumes: [{name: w}, {name: w}]}}}
---
name: update-stateful-set-template-spec-changed-2
versions: ['1.29', '1.30', '1.31', '1.32', '1.33']
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: w3}
  spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}], template: {metadata: {labels: {a: b}, annotations: {x: 'y'}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}], ephemeralContainers: [{name: e, image: i}]}}}
---
name: update-stateful-set-volumes-changed
versions: ['1.29', '1.30', '1.31', '1.32', '1.33']
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: w4}
  spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}], template: {metadata: {labels: {a: b}, annotations: {x: 'y'}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}, emptyDir: {}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}
---
name: update-stateful-set-template-spec-removed
versions: ['1.29', '1.30', '1.31', '1.32', '1.33']
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: w5}
  spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}], template: {metadata: {labels: {a: b}, annotations: {x: 'y'}}}}
---
name: update-stateful-set-name-removed
versions: ['1.29', '1.30', '1.31', '1.32', '1.33']
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: w6}
  spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}], template: {metadata: {labels: {a: b}, annotations: {x: 'y'}}, spec: {restartPolicy: Always, hostname: h, volumes: [{hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}
