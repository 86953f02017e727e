# One of the repository's applications. NAME is replaced, and SIZE gives each its own requests.
apiVersion: v1
kind: Namespace
metadata: {name: NAME, labels: {pod-security.kubernetes.io/enforce: baseline}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: share, namespace: NAME}
spec: {hard: {requests.cpu: QUOTA, requests.memory: 8Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: NAME}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      serviceAccountName: app
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}
      containers:
      - name: web
        image: registry.example/NAME:1
        envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: keys}}]
        resources: {requests: {cpu: 100m, memory: SIZEMi}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store, namespace: NAME}
spec:
  serviceName: web
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}}
    spec:
      containers:
      - name: store
        image: registry.example/store:1
        resources: {requests: {cpu: 200m, memory: SIZEMi}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: app, namespace: NAME, labels: {version: LABEL}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: NAME}
data: {SITE: NAME}
---
apiVersion: v1
kind: Secret
metadata: {name: keys, namespace: NAME}
stringData: {KEY: made-up}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader, namespace: NAME}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader, namespace: NAME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: app}]
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: NAME}
spec: {selector: {app: web}, ports: [{port: 80}]}
