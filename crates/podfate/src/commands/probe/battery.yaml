# Ordinary pods, which any webhook meets. A field that the version lacks is dropped before a pod is sent.
about: a pod with requests and limits
spec:
  containers:
  - name: main
    image: registry.example/app:1
    resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: 500m, memory: 128Mi}}
---
about: a pod with no requests
spec:
  containers: [{name: main, image: registry.example/app:1}]
---
about: a pod with a second container that has no requests
spec:
  containers:
  - {name: main, image: registry.example/app:1, resources: {requests: {cpu: 100m, memory: 128Mi}}}
  - {name: logs, image: registry.example/logs:1}
---
about: a pod with an init container
spec:
  initContainers: [{name: prepare, image: registry.example/prepare:1, resources: &small {requests: {cpu: 100m, memory: 128Mi}}}]
  containers: [{name: main, image: registry.example/app:1, resources: *small}]
---
about: a pod with a native sidecar
spec:
  initContainers:
  - {name: proxy, image: registry.example/proxy:1, restartPolicy: Always, resources: &small {requests: {cpu: 100m, memory: 128Mi}}}
  containers: [{name: main, image: registry.example/app:1, resources: *small}]
---
about: a pod with a GPU
spec:
  restartPolicy: Never
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  containers:
  - name: main
    image: registry.example/train:1
    resources: {requests: {cpu: "1", memory: 1Gi}, limits: {nvidia.com/gpu: 1}}
    volumeMounts: [{name: shm, mountPath: /dev/shm}]
  volumes: [{name: shm, emptyDir: {medium: Memory}}]
---
about: a hardened pod
spec:
  automountServiceAccountToken: false
  securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
  containers:
  - name: main
    image: registry.example/app:1
    resources: {requests: {cpu: 100m, memory: 128Mi}}
    securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
---
about: a pod with an AppArmor annotation
metadata:
  annotations: {container.apparmor.security.beta.kubernetes.io/main: runtime/default}
spec:
  containers:
  - {name: main, image: registry.example/app:1, resources: {requests: {cpu: 100m, memory: 128Mi}}, securityContext: {runAsUser: 1000}}
---
about: a pod with the newest fields
spec:
  hostUsers: false
  schedulingGates: [{name: example.com/probe}]
  resources: {limits: {cpu: "1", memory: 1Gi}}
  securityContext: {appArmorProfile: {type: RuntimeDefault}, supplementalGroupsPolicy: Strict}
  topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, nodeTaintsPolicy: Honor, labelSelector: {}}
  containers:
  - name: main
    image: registry.example/app:1
    resources: {requests: {cpu: 100m, memory: 128Mi}}
    resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
    securityContext: {appArmorProfile: {type: RuntimeDefault}}
    lifecycle: {preStop: {sleep: {seconds: 5}}}
    volumeMounts: [{name: data, mountPath: /data, readOnly: true, recursiveReadOnly: IfPossible}]
  volumes: [{name: data, emptyDir: {}}]
