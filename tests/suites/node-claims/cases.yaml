name: claim-local
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-local, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, persistentVolumeClaim: {claimName: local}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: claim-local-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-local-absent, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, persistentVolumeClaim: {claimName: gone}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: claim-host-path-type
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-host-path-type, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, persistentVolumeClaim: {claimName: typed}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: claim-of-other-node
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-of-other-node, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, persistentVolumeClaim: {claimName: elsewhere}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: claim-unbound
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-unbound, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, persistentVolumeClaim: {claimName: unbound}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: claim-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-absent, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, persistentVolumeClaim: {claimName: none}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: claim-absent-unused
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-absent-unused, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, persistentVolumeClaim: {claimName: none}}]
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: claim-driver-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-driver-absent, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, persistentVolumeClaim: {claimName: shared}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: claim-as-device
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-as-device, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, persistentVolumeClaim: {claimName: local}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeDevices: [{name: a, devicePath: /dev/xvda}]}]
---
name: inline-driver-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: inline-driver-absent, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, csi: {driver: secrets.example.com}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: flex-driver-absent
decided-by: the node, which has no such FlexVolume driver
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: flex-driver-absent, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, flexVolume: {driver: example.com/lvm}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
