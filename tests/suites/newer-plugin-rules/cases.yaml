name: devices-fit
object:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: devices-fit, namespace: devices}
  spec: {devices: {requests: [{name: a, exactly: {deviceClassName: gpu, count: 2}}]}}
---
name: devices-summed
object:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: devices-summed, namespace: devices}
  spec: {devices: {requests: [{name: a, exactly: {deviceClassName: gpu, count: 2}}, {name: b, exactly: {deviceClassName: gpu}}]}}
---
name: devices-all
object:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: devices-all, namespace: devices}
  spec: {devices: {requests: [{name: a, exactly: {deviceClassName: gpu, allocationMode: All}}]}}
---
name: devices-other-class
object:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: devices-other-class, namespace: devices}
  spec: {devices: {requests: [{name: a, exactly: {deviceClassName: nic, count: 9}}]}}
---
name: devices-alternatives
object:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: devices-alternatives, namespace: devices}
  spec: {devices: {requests: [{name: a, firstAvailable: [{name: a, deviceClassName: gpu, count: 2}, {name: b, deviceClassName: gpu, count: 3}]}]}}
---
name: attributes-in
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: attributes-in, namespace: fast}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeAttributesClassName: fast}
---
name: attributes-other
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: attributes-other, namespace: fast}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeAttributesClassName: slow}
---
name: attributes-none
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: attributes-none, namespace: fast}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
name: attributes-absent
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: attributes-absent, namespace: unclassed}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
name: attributes-present
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: attributes-present, namespace: unclassed}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeAttributesClassName: slow}
---
name: topology-named-node
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: topology-named-node, namespace: default}
  spec: {containers: [{name: app, image: 'app:1'}], nodeName: a}
---
name: topology-overwritten
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: topology-overwritten, namespace: default, labels: {topology.kubernetes.io/zone: own}}
  spec: {containers: [{name: app, image: 'app:1'}], nodeName: a}
---
name: topology-no-node
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: topology-no-node, namespace: default}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: user-namespace-baseline
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: user-namespace-baseline, namespace: baseline}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {procMount: Unmasked, runAsUser: 0}}], hostUsers: false}
---
name: user-namespace-restricted
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: user-namespace-restricted, namespace: restricted}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {procMount: Unmasked, runAsUser: 0}}], hostUsers: false}
---
name: image-volume
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: image-volume, namespace: default}
  spec: {containers: [{name: app, image: 'app:1'}], volumes: [{name: v, image: {reference: 'data:1', pullPolicy: Never}}]}
---
name: image-volume-restricted
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: image-volume-restricted, namespace: restricted}
  spec: {containers: [{name: app, image: 'app:1'}], volumes: [{name: v, image: {reference: 'data:1'}}]}
