name: plain
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: plain, namespace: default}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: groups
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: groups, namespace: default}
  spec: {containers: [{name: app, image: 'app:1'}], securityContext: {supplementalGroups: [1], runAsUser: 1}}
---
name: pod-user
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: pod-user, namespace: default}
  spec: {containers: [{name: app, image: 'app:1'}], securityContext: {runAsUser: 1, fsGroup: 1}}
---
name: pod-label
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: pod-label, namespace: default}
  spec: {containers: [{name: app, image: 'app:1'}], securityContext: {seLinuxOptions: {}, runAsUser: 1}}
---
name: fs-group
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: fs-group, namespace: default}
  spec: {containers: [{name: app, image: 'app:1'}], securityContext: {fsGroup: 1}}
---
name: run-as-group
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: run-as-group, namespace: default}
  spec: {containers: [{name: app, image: 'app:1'}], securityContext: {runAsGroup: 1}}
---
name: container-user
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: container-user, namespace: default}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {runAsUser: 1}}]}
---
name: container-label
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: container-label, namespace: default}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {runAsUser: 1, seLinuxOptions: {level: s0}}}]}
---
name: two-storage-defaults
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: two-storage-defaults, namespace: default}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
name: storage-named
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: storage-named, namespace: default}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: b}
---
name: two-ingress-defaults
object:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: two-ingress-defaults, namespace: default}
  spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}
---
name: ingress-named
object:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: ingress-named, namespace: default}
  spec: {defaultBackend: {service: {name: a, port: {number: 80}}}, ingressClassName: b}
---
name: ingress-annotated
object:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: ingress-annotated, namespace: default, annotations: {kubernetes.io/ingress.class: b}}
  spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}
