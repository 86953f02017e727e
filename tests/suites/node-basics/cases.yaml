name: plain
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: plain, namespace: ml}
  spec:
    restartPolicy: Never
    containers:
    - name: main
      image: registry.example/tools:1
---
name: present-key
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: present-key, namespace: ml}
  spec:
    restartPolicy: Never
    containers:
    - name: main
      image: registry.example/tools:1
      env: [{name: RATE, valueFrom: {configMapKeyRef: {name: settings, key: rate}}}]
---
name: absent-key
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: absent-key, namespace: ml}
  spec:
    restartPolicy: Never
    containers:
    - name: main
      image: registry.example/tools:1
      env: [{name: RATE, valueFrom: {configMapKeyRef: {name: settings, key: size}}}]
---
name: absent-volume
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: absent-volume, namespace: ml}
  spec:
    restartPolicy: Never
    volumes: [{name: data, configMap: {name: absent}}]
    containers:
    - name: main
      image: registry.example/tools:1
      volumeMounts: [{name: data, mountPath: /data}]
---
name: absent-handler
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: absent-handler, namespace: ml}
  spec:
    restartPolicy: Never
    runtimeClassName: nvidia
    containers:
    - name: main
      image: registry.example/tools:1
---
name: absent-profile
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: absent-profile, namespace: ml}
  spec:
    restartPolicy: Never
    containers:
    - name: main
      image: registry.example/tools:1
      securityContext: {appArmorProfile: {type: Localhost, localhostProfile: absent}}
---
name: root-forbidden
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: root-forbidden, namespace: ml}
  spec:
    restartPolicy: Never
    containers:
    - name: main
      image: registry.example/tools:1
      securityContext: {runAsNonRoot: true, runAsUser: 0}
---
name: unsafe-sysctl
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: unsafe-sysctl, namespace: ml}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}]}
    containers:
    - name: main
      image: registry.example/tools:1
---
name: absent-program
decided-by: the image, which has no such program
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: absent-program, namespace: ml}
  spec:
    restartPolicy: Never
    containers:
    - name: main
      image: registry.example/tools:1
      command: [train]
