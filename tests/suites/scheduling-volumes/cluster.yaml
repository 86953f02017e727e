apiVersion: v1
kind: Node
metadata: {name: a-1, labels: {kubernetes.io/hostname: a-1, topology.kubernetes.io/zone: a}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '20'}}
---
apiVersion: v1
kind: Node
metadata: {name: a-2, labels: {kubernetes.io/hostname: a-2, topology.kubernetes.io/zone: a}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '20'}}
---
apiVersion: v1
kind: Node
metadata:
  name: b-1
  labels: {kubernetes.io/hostname: b-1, topology.kubernetes.io/zone: b, failure-domain.beta.kubernetes.io/zone: b}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '20'}}
---
apiVersion: v1
kind: Node
metadata: {name: plain-1, labels: {kubernetes.io/hostname: plain-1}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '20'}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disk}
provisioner: disk.example
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local}
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: tracked}
provisioner: tracked.example
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: limited}
provisioner: limited.example
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: now}
provisioner: disk.example
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: zonal}
provisioner: disk.example
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [b, c]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: tracked.example}
spec: {storageCapacity: true}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: a}
storageClassName: tracked
nodeTopology: {matchLabels: {topology.kubernetes.io/zone: a}}
capacity: 100Gi
maximumVolumeSize: 8Gi
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: b}
storageClassName: tracked
nodeTopology: {matchLabels: {topology.kubernetes.io/zone: b}}
capacity: 20Gi
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: a-1}
spec: {drivers: [{name: limited.example, nodeID: a-1, allocatable: {count: 1}}]}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: a-2}
spec: {drivers: [{name: limited.example, nodeID: a-2, allocatable: {count: 2}}]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local-a-1}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  local: {path: /mnt}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a-1]}]}]}
  claimRef: {namespace: default, name: local-a-1}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: local-a-1, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: local-a-1
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local-b-1}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  local: {path: /mnt}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [b-1]}]}]}
  claimRef: {namespace: default, name: local-b-1}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: local-b-1, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: local-b-1
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local-gone}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  local: {path: /mnt}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [gone]}]}]
  claimRef: {namespace: default, name: local-gone}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: local-gone, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: local-gone
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: csi-a-1}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  csi: {driver: disk.example, volumeHandle: csi-a-1}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a-1]}]}]}
  claimRef: {namespace: default, name: csi-a-1}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: csi-a-1, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: csi-a-1
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: by-field}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  csi: {driver: disk.example, volumeHandle: by-field}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a-1]}]}]}}
  claimRef: {namespace: default, name: by-field}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: by-field, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: by-field
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local-two}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  local: {path: /mnt}
  nodeAffinity:
    required:
      nodeSelectorTerms:
      - {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a-1]}]}
      - {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}
  claimRef: {namespace: default, name: local-two}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: local-two, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: local-two
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: label-a, labels: {topology.kubernetes.io/zone: a}}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  csi: {driver: disk.example, volumeHandle: label-a}
  claimRef: {namespace: default, name: label-a}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: label-a, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: label-a
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: label-a-b, labels: {topology.kubernetes.io/zone: a__b}}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  csi: {driver: disk.example, volumeHandle: label-a-b}
  claimRef: {namespace: default, name: label-a-b}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: label-a-b, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: label-a-b
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: label-old-a, labels: {failure-domain.beta.kubernetes.io/zone: a}}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  csi: {driver: disk.example, volumeHandle: label-old-a}
  claimRef: {namespace: default, name: label-old-a}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: label-old-a, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: label-old-a
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: attached}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  csi: {driver: limited.example, volumeHandle: attached}
  claimRef: {namespace: default, name: attached}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: attached, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: attached
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: detached}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  csi: {driver: limited.example, volumeHandle: detached}
  claimRef: {namespace: default, name: detached}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: detached, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: detached
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: no-volume, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: nothing
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: lost, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: disk
  resources: {requests: {storage: 5Gi}}
  volumeName: nothing
status: {phase: Lost}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: small}
spec:
  capacity: {storage: 5Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: local
  local: {path: /mnt}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a-1]}]}]}
status: {phase: Available}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: large, labels: {speed: fast}}
spec:
  capacity: {storage: 50Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: local
  local: {path: /mnt}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a-1]}]}]}
status: {phase: Available}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: medium}
spec:
  capacity: {storage: 20Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: local
  local: {path: /mnt}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a-2]}]}]}
status: {phase: Available}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: block}
spec:
  capacity: {storage: 20Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: local
  volumeMode: Block
  local: {path: /mnt}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [b-1]}]}]}
status: {phase: Available}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: released}
spec:
  capacity: {storage: 90Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: local
  local: {path: /mnt}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [b-1]}]}]}
status: {phase: Released}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: kept}
spec:
  capacity: {storage: 90Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: local
  local: {path: /mnt}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [plain-1]}]}]
  claimRef: {namespace: default, name: keeper}
status: {phase: Available}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: wants-5}
spec: {accessModes: [ReadWriteOnce], storageClassName: local, resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: wants-10}
spec: {accessModes: [ReadWriteOnce], storageClassName: local, resources: {requests: {storage: 10Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: wants-60}
spec: {accessModes: [ReadWriteOnce], storageClassName: local, resources: {requests: {storage: 60Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: wants-block}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: local
  resources: {requests: {storage: 5Gi}}
  volumeMode: Block
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: wants-fast}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: local
  resources: {requests: {storage: 5Gi}}
  selector: {matchLabels: {speed: fast}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: wants-many}
spec: {accessModes: [ReadWriteMany], storageClassName: local, resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: keeper}
spec: {accessModes: [ReadWriteOnce], storageClassName: local, resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: dynamic}
spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: zonal}
spec: {accessModes: [ReadWriteOnce], storageClassName: zonal, resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: chosen, annotations: {volume.kubernetes.io/selected-node: a-2}}
spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: immediate}
spec: {accessModes: [ReadWriteOnce], storageClassName: now, resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: tracked-5}
spec: {accessModes: [ReadWriteOnce], storageClassName: tracked, resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: tracked-10}
spec: {accessModes: [ReadWriteOnce], storageClassName: tracked, resources: {requests: {storage: 10Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: tracked-50}
spec: {accessModes: [ReadWriteOnce], storageClassName: tracked, resources: {requests: {storage: 50Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: limited}
spec: {accessModes: [ReadWriteOnce], storageClassName: limited, resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: holder}
spec:
  containers: [{name: main, image: app}]
  nodeName: a-1
  volumes: [{name: v0, persistentVolumeClaim: {claimName: attached}}]
---
apiVersion: v1
kind: Pod
metadata: {name: iscsi-reader}
spec:
  containers: [{name: main, image: app}]
  nodeName: a-2
  volumes:
  - {name: v, iscsi: {targetPortal: '127.0.0.1:3260', iqn: 'iqn.2001-04.org.example:disk', lun: 0, readOnly: true}}
---
apiVersion: v1
kind: Pod
metadata: {name: rbd-writer}
spec:
  containers: [{name: main, image: app}]
  nodeName: b-1
  volumes: [{name: v, rbd: {monitors: ['127.0.0.1:6789'], image: data}}]
