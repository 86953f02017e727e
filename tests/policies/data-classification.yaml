name: an ordinary pod
spec: {containers: [{name: main, image: i}]}
holds: {/metadata/labels: null, /spec/tolerations/0/value: unclassified, /spec/affinity: null}
---
name: a protected notebook
labels: {notebook.example.org/protected-b: "true"}
spec:
  containers: [{name: main, image: i}]
  volumes: [{name: v, persistentVolumeClaim: {claimName: protected}}]
holds:
  /metadata/labels/classification: protected-b
  /spec/tolerations/0: {key: classification, operator: Equal, value: protected-b, effect: NoSchedule}
  /spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms:
  - matchExpressions: [{key: classification, operator: In, values: [protected-b]}]
---
name: every term of its own affinity is narrowed
labels: {notebook.example.org/protected-b: "true"}
spec:
  containers: [{name: main, image: i}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: zone, operator: Exists}]
        - matchFields: [{key: metadata.name, operator: In, values: [useruc-1]}]
holds:
  /spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms:
  - matchExpressions: [{key: zone, operator: Exists}, {key: classification, operator: In, values: [protected-b]}]
  - matchFields: [{key: metadata.name, operator: In, values: [useruc-1]}]
    matchExpressions: [{key: classification, operator: In, values: [protected-b]}]
---
name: a preference stays
labels: {notebook.example.org/protected-b: "true"}
spec:
  containers: [{name: main, image: i}]
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 7, preference: {matchExpressions: [{key: zone, operator: Exists}]}}]
holds: {/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/weight: 7}
---
name: another pool's toleration
spec: {containers: [{name: main, image: i}], tolerations: [{key: classification, value: protected-b}]}
refused: may tolerate no other value
---
name: a toleration of every value
spec: {containers: [{name: main, image: i}], tolerations: [{key: classification, operator: Exists}]}
refused: may tolerate no other value
---
name: a toleration of every taint
spec: {containers: [{name: main, image: i}], tolerations: [{operator: Exists}]}
refused: may tolerate no other value
---
name: a label of its own choosing
labels: {classification: protected-b}
spec: {containers: [{name: main, image: i}]}
refused: cannot say otherwise
---
name: nodeName
labels: {notebook.example.org/protected-b: "true"}
spec: {containers: [{name: main, image: i}], nodeName: useruc-1}
refused: nodeName would take the pod past the scheduler
---
name: a protected claim in an ordinary pod
spec: {containers: [{name: main, image: i}], volumes: [{name: v, persistentVolumeClaim: {claimName: protected}}]}
refused: the claim protected is protected-b, but the pod is unclassified
---
name: an ordinary claim in a protected pod
labels: {notebook.example.org/protected-b: "true"}
spec: {containers: [{name: main, image: i}], volumes: [{name: v, persistentVolumeClaim: {claimName: plain}}]}
refused: the claim plain is unclassified, but the pod is protected-b
---
name: a claim that could be made later, in any class
spec: {containers: [{name: main, image: i}], volumes: [{name: v, persistentVolumeClaim: {claimName: later}}]}
refused: the claim later does not exist
---
name: a claim template of another class
labels: {notebook.example.org/protected-b: "true"}
spec:
  containers: [{name: main, image: i}]
  volumes:
  - {name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
refused: the claim template of the volume v is unclassified
