name: namespace-missing
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: namespace-missing, namespace: nowhere}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-spaces
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-spaces, namespace: sel-spaces}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-empty
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-empty, namespace: sel-empty}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-novalue
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-novalue, namespace: sel-novalue}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-badkey
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-badkey, namespace: sel-badkey}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-badvalue
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-badvalue, namespace: sel-badvalue}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-double
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-double, namespace: sel-double}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-negated
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-negated, namespace: sel-negated}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-trailing
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-trailing, namespace: sel-trailing}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-twice
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-twice, namespace: sel-twice}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-long
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-long, namespace: sel-long}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-prefix
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-prefix, namespace: sel-prefix}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-slashes
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-slashes, namespace: sel-slashes}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-nokey
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-nokey, namespace: sel-nokey}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selector-same
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-same, namespace: sel-spaces}
  spec: {nodeSelector: {a: b, e: f}, containers: [{name: app, image: 'app:1'}]}
---
name: selector-update
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-update, namespace: sel-spaces}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/metadata/labels/a: b}
---
name: selector-conflict-generated-name
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: '', namespace: sel-spaces, generateName: gen-}
  spec: {nodeSelector: {a: z}, containers: [{name: app, image: 'app:1'}]}
---
name: selector-template
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: selector-template, namespace: sel-spaces}
  spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {nodeSelector: {a: z}, containers: [{name: app, image: 'app:1'}]}}}
---
name: tolerations-default
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-default, namespace: tol-default}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-empty
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-empty, namespace: tol-empty}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-emptylist
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-emptylist, namespace: tol-emptylist}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-broken
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-broken, namespace: tol-broken}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-notlist
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-notlist, namespace: tol-notlist}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-word
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-word, namespace: tol-word}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-brokenlist
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-brokenlist, namespace: tol-brokenlist}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-narrow
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-narrow, namespace: tol-narrow}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-wide
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-wide, namespace: tol-wide}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-seconds
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-seconds, namespace: tol-seconds}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-clash
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-clash, namespace: tol-clash}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-cased
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-cased, namespace: tol-cased}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-null
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-null, namespace: tol-null}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-invalid
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-invalid, namespace: tol-invalid}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-burstable
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-burstable, namespace: plain}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 1}, limits: {}}}]}
---
name: tolerations-burstable-unlisted
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-burstable-unlisted, namespace: tol-wide}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 1}, limits: {}}}]}
---
name: tolerations-default-covered
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-default-covered, namespace: tol-default}
  spec: {tolerations: [{key: a, operator: Exists}], containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-default-other-value
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-default-other-value, namespace: tol-default}
  spec: {tolerations: [{key: a, value: c}], containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-listed
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-listed, namespace: tol-wide}
  spec: {tolerations: [{key: a, value: b}], containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-listed-equal
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-listed-equal, namespace: tol-wide}
  spec: {tolerations: [{key: a, operator: Equal, value: b, effect: NoSchedule}], containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-longer
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-longer, namespace: tol-seconds}
  spec: {tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 301}], containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-forever
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-forever, namespace: tol-seconds}
  spec: {tolerations: [{key: a, operator: Exists, effect: NoExecute}], containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-update-unlisted
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-update-unlisted, namespace: tol-wide}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/spec/tolerations/-: {key: z, operator: Exists}}
---
name: tolerations-duplicates
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-duplicates, namespace: plain}
  spec: {tolerations: [{key: a, operator: Exists}, {key: a, operator: Exists}], containers: [{name: app, image: 'app:1'}]}
---
name: tolerations-gpu-unlisted
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tolerations-gpu-unlisted, namespace: tol-wide}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {example.org/gpu: 1}}}]}
---
name: extended-sorted
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: extended-sorted, namespace: plain}
  spec: {initContainers: [{name: i, image: 'app:1', resources: {requests: {}, limits: {z.example/b: 1}}}], containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {a.example/a: 0, kubernetes.io/native: 1}}}]}
---
name: extended-present
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: extended-present, namespace: plain}
  spec: {tolerations: [{key: a.example/a, operator: Exists, effect: NoSchedule}], containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {a.example/a: 1}}}]}
---
name: extended-wider
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: extended-wider, namespace: plain}
  spec: {tolerations: [{key: a.example/a, operator: Exists}], containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {a.example/a: 1}}}]}
---
name: extended-hugepages
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: extended-hugepages, namespace: plain}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {cpu: 1, hugepages-2Mi: 2Mi}}}]}
---
name: pull-never
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: pull-never, namespace: plain}
  spec: {initContainers: [{name: i, image: 'app:1', imagePullPolicy: Never}], containers: [{name: app, image: 'app:1'}]}
---
name: pull-update-image
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: pull-update-image, namespace: plain}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/spec/containers/0/image: 'app:2', /spec/containers/0/imagePullPolicy: Never}
---
name: pull-image-volume
versions: ['1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: pull-image-volume, namespace: plain}
  spec: {volumes: [{name: v, image: {reference: 'a:1'}}], containers: [{name: app, image: 'app:1'}]}
---
name: anti-affinity-preferred
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: anti-affinity-preferred, namespace: plain}
  spec: {affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {}}}]}}, containers: [{name: app, image: 'app:1'}]}
---
name: external-ips
object:
  apiVersion: v1
  kind: Service
  metadata: {name: external-ips, namespace: plain}
  spec: {externalIPs: [192.0.2.1], ports: [{port: 80}]}
---
name: external-ips-added
object:
  apiVersion: v1
  kind: Service
  metadata: {name: external-ips-added, namespace: plain}
  spec: {ports: [{port: 80}]}
update: {/spec/externalIPs: [192.0.2.1]}
---
name: owner-plain
as: creator
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: owner-plain, namespace: plain, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u1, blockOwnerDeletion: false}]}
---
name: owner-blocking
as: creator
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: owner-blocking, namespace: plain, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u1, blockOwnerDeletion: true}]}
---
name: owner-blocking-allowed
as: finalizer
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: owner-blocking-allowed, namespace: plain, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u1, blockOwnerDeletion: true}]}
---
name: owner-blocking-other-name
as: finalizer
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: owner-blocking-other-name, namespace: plain, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: db, uid: u1, blockOwnerDeletion: true}]}
---
name: owner-unknown-kind
as: creator
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: owner-unknown-kind, namespace: plain, ownerReferences: [{apiVersion: apps/v1, kind: Nothing, name: web, uid: u1, blockOwnerDeletion: true}]}
---
name: owner-unknown-kind-admin
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: owner-unknown-kind-admin, namespace: plain, ownerReferences: [{apiVersion: apps/v1, kind: Nothing, name: web, uid: u1, blockOwnerDeletion: true}]}
---
name: owner-update-no-delete
as: creator
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: owner-update-no-delete, namespace: plain}
update: {/metadata/ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u1, blockOwnerDeletion: false}]}
---
name: owner-update-delete
as: deleter
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: owner-update-delete, namespace: plain}
update: {/metadata/ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u1, blockOwnerDeletion: false}]}
---
name: owner-update-blocking
as: deleter
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: owner-update-blocking, namespace: plain}
update: {/metadata/ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u1, blockOwnerDeletion: true}]}
