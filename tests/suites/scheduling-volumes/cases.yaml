# With no controller, a claim that waits for its pod is never bound. Those pods also have an affinity that no node meets,
# so the scheduler's line counts the nodes that their volumes allow.
name: local
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: local}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: local-a-1}}]
---
name: local-too-small
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: local-too-small}
  spec:
    containers: [{name: main, image: app, resources: {requests: {cpu: '5'}}}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: local-a-1}}]
---
name: local-on-two-nodes
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: local-on-two-nodes}
  spec:
    containers: [{name: main, image: app}]
    volumes:
    - {name: v0, persistentVolumeClaim: {claimName: local-a-1}}
    - {name: v1, persistentVolumeClaim: {claimName: local-b-1}}
---
name: local-node-gone
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: local-node-gone}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: local-gone}}]
---
name: local-against-name
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: local-against-name}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: local-a-1}}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [b-1]}]}]
---
name: local-and-name-too-small
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: local-and-name-too-small}
  spec:
    containers: [{name: main, image: app, resources: {requests: {cpu: '5'}}}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: local-a-1}}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - {matchFields: [{key: metadata.name, operator: In, values: [a-1]}]}
          - {matchFields: [{key: metadata.name, operator: In, values: [b-1]}]}
---
name: local-or-zone
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: local-or-zone}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: local-two}}]
---
name: csi-on-node-too-small
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: csi-on-node-too-small}
  spec:
    containers: [{name: main, image: app, resources: {requests: {cpu: '5'}}}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: csi-a-1}}]
---
name: affinity-by-field
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: affinity-by-field}
  spec: {containers: [{name: main, image: app}], volumes: [{name: v0, persistentVolumeClaim: {claimName: by-field}}]}
---
name: zone-label
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: zone-label}
  spec: {containers: [{name: main, image: app}], volumes: [{name: v0, persistentVolumeClaim: {claimName: label-a}}]}
---
name: zone-label-list
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: zone-label-list}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: label-a-b}}]
---
name: zone-label-old-key
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: zone-label-old-key}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: label-old-a}}]
---
name: zone-label-against-selector
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: zone-label-against-selector}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: label-a}}]
    nodeSelector: {topology.kubernetes.io/zone: b}
---
name: volume-missing
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: volume-missing}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: no-volume}}]
---
name: claim-lost
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-lost}
  spec: {containers: [{name: main, image: app}], volumes: [{name: v0, persistentVolumeClaim: {claimName: lost}}]}
---
name: claim-missing
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-missing}
  spec: {containers: [{name: main, image: app}], volumes: [{name: v0, persistentVolumeClaim: {claimName: nothing}}]}
---
name: claim-missing-after-lost
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-missing-after-lost}
  spec:
    containers: [{name: main, image: app}]
    volumes:
    - {name: v0, persistentVolumeClaim: {claimName: lost}}
    - {name: v1, persistentVolumeClaim: {claimName: nothing}}
---
name: claim-immediate
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-immediate}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: immediate}}]
---
name: claim-immediate-and-volume-missing
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-immediate-and-volume-missing}
  spec:
    containers: [{name: main, image: app}]
    volumes:
    - {name: v0, persistentVolumeClaim: {claimName: no-volume}}
    - {name: v1, persistentVolumeClaim: {claimName: immediate}}
---
name: claim-missing-and-names-conflict
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-missing-and-names-conflict}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: nothing}}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - {key: metadata.name, operator: In, values: [a-1]}
            - {key: metadata.name, operator: In, values: [b-1]}
---
name: claim-missing-and-name
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: claim-missing-and-name}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: nothing}}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a-1]}]}]
---
name: static-any
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: static-any}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: wants-5}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: static-two
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: static-two}
  spec:
    containers: [{name: main, image: app}]
    volumes:
    - {name: v0, persistentVolumeClaim: {claimName: wants-10}}
    - {name: v1, persistentVolumeClaim: {claimName: wants-5}}
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: static-too-large
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: static-too-large}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: wants-60}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: static-block
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: static-block}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: wants-block}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: static-selector
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: static-selector}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: wants-fast}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: static-access-mode
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: static-access-mode}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: wants-many}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: static-reserved
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: static-reserved}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: keeper}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: static-beside-bound
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: static-beside-bound}
  spec:
    containers: [{name: main, image: app}]
    volumes:
    - {name: v0, persistentVolumeClaim: {claimName: wants-60}}
    - {name: v1, persistentVolumeClaim: {claimName: csi-a-1}}
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: dynamic
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: dynamic}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: dynamic}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: dynamic-allowed-zones
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: dynamic-allowed-zones}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: zonal}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: dynamic-node-chosen
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: dynamic-node-chosen}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: chosen}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: capacity-enough
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: capacity-enough}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: tracked-5}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: capacity-largest-volume
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: capacity-largest-volume}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: tracked-10}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: capacity-none
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: capacity-none}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: tracked-50}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: capacity-after-topology
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: capacity-after-topology}
  spec:
    containers: [{name: main, image: app}]
    volumes:
    - {name: v0, persistentVolumeClaim: {claimName: zonal}}
    - {name: v1, persistentVolumeClaim: {claimName: tracked-50}}
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: limit-shared-volume
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: limit-shared-volume}
  spec: {containers: [{name: main, image: app}], volumes: [{name: v0, persistentVolumeClaim: {claimName: attached}}]}
---
name: limit-new-volume
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: limit-new-volume}
  spec: {containers: [{name: main, image: app}], volumes: [{name: v0, persistentVolumeClaim: {claimName: detached}}]}
---
name: limit-unbound
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: limit-unbound}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v0, persistentVolumeClaim: {claimName: limited}}]
    affinity:
      podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}
---
name: limit-everywhere
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: limit-everywhere}
  spec:
    containers: [{name: main, image: app}]
    volumes:
    - {name: v0, persistentVolumeClaim: {claimName: attached}}
    - {name: v1, persistentVolumeClaim: {claimName: detached}}
    - {name: v2, persistentVolumeClaim: {claimName: limited}}
    nodeSelector: {topology.kubernetes.io/zone: a}
---
name: iscsi-readers
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: iscsi-readers}
  spec:
    containers: [{name: main, image: app}]
    volumes:
    - {name: v, iscsi: {targetPortal: '127.0.0.1:3260', iqn: 'iqn.2001-04.org.example:disk', lun: 0, readOnly: true}}
---
name: iscsi-writer
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: iscsi-writer}
  spec:
    containers: [{name: main, image: app}]
    volumes:
    - name: v
      iscsi: {targetPortal: '127.0.0.1:3260', iqn: 'iqn.2001-04.org.example:disk', lun: 0, readOnly: false}
    nodeSelector: {kubernetes.io/hostname: a-2}
---
name: rbd-same-image
versions: ['1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: rbd-same-image}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v, rbd: {monitors: ['127.0.0.1:6789', '127.0.0.2:6789'], image: data}}]
---
name: rbd-other-monitors
versions: ['1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: rbd-other-monitors}
  spec:
    containers: [{name: main, image: app}]
    volumes: [{name: v, rbd: {monitors: ['127.0.0.2:6789'], image: data}}]
