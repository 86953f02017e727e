name: anywhere
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: anywhere}
  spec: {containers: [{name: main, image: app}]}
---
name: too-large
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: too-large}
  spec: {containers: [{name: main, image: app, resources: {requests: {cpu: '5'}}}]}
---
name: first-taint-tolerated
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: first-taint-tolerated}
  spec:
    containers: [{name: main, image: app, resources: {requests: {cpu: '5'}}}]
    tolerations: [{key: second, operator: Exists}]
---
name: all-tolerated
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: all-tolerated}
  spec: {containers: [{name: main, image: app}], tolerations: [{operator: Exists}]}
---
name: overhead-of-bound-pod
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: overhead-of-bound-pod}
  spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 2001m}}}]}
---
name: extended-zero
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: extended-zero}
  spec: {containers: [{name: main, image: app, resources: {limits: {example.org/none: '0'}}}]}
---
name: extended-used
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: extended-used}
  spec: {containers: [{name: main, image: app, resources: {limits: {example.org/card: '2'}}}]}
---
name: name-tainted
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: name-tainted}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [c-1]}]}]
---
name: name-gone
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: name-gone}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [gone-1]}]}]
---
name: name-of-orphans-node
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: name-of-orphans-node}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [gone]}]}]
---
name: name-gone-beside-free
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: name-gone-beside-free}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - {matchFields: [{key: metadata.name, operator: In, values: [gone-1]}]}
          - {matchFields: [{key: metadata.name, operator: In, values: [a-1]}]}
---
name: name-gone-beside-tainted
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: name-gone-beside-tainted}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - {matchFields: [{key: metadata.name, operator: In, values: [gone-1]}]}
          - {matchFields: [{key: metadata.name, operator: In, values: [c-1]}]}
---
name: names-conflict
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: names-conflict}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - {key: metadata.name, operator: In, values: [a-1]}
            - {key: metadata.name, operator: In, values: [b-1]}
---
name: name-beside-empty-term
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: name-beside-empty-term}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [c-1]}]}, {}]
---
name: greater-than-a-word
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: greater-than-a-word}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - {matchExpressions: [{key: topology.kubernetes.io/zone, operator: Gt, values: [x]}]}
          - {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}
---
name: node-name-given
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: node-name-given}
  spec: {containers: [{name: main, image: app}], nodeName: c-1}
---
name: port-any-address
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: port-any-address}
  spec: {containers: [{name: main, image: app, ports: [{containerPort: 80, hostPort: 80}]}]}
---
name: port-other-address
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: port-other-address}
  spec: {containers: [{name: main, image: app, ports: [{containerPort: 80, hostPort: 80, hostIP: 127.0.0.2}]}]}
---
name: port-udp
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: port-udp}
  spec: {containers: [{name: main, image: app, ports: [{containerPort: 80, hostPort: 80, protocol: UDP}]}]}
---
name: port-of-bound-sidecar
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: port-of-bound-sidecar}
  spec: {containers: [{name: main, image: app, ports: [{containerPort: 81, hostPort: 81}]}]}
---
name: port-in-sidecar
versions: ['1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: port-in-sidecar}
  spec:
    containers: [{name: main, image: app}]
    initContainers: [{name: proxy, image: app, restartPolicy: Always, ports: [{containerPort: 80, hostPort: 80}]}]
---
name: near-orphan
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: near-orphan}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: orphan}}, topologyKey: kubernetes.io/hostname}
---
name: near-itself-and-orphan
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: near-itself-and-orphan, labels: {app: orphan}}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: orphan}}, topologyKey: kubernetes.io/hostname}
---
name: near-itself-beside-zoneless
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: near-itself-beside-zoneless, labels: {app: filler}}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: filler}}, topologyKey: topology.kubernetes.io/zone}
---
name: near-by-namespace-label
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: near-by-namespace-label}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector: {matchLabels: {app: cache}}
          topologyKey: kubernetes.io/hostname
          namespaceSelector: {matchLabels: {tier: gold}}
---
name: near-everything
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: near-everything}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {}, topologyKey: topology.kubernetes.io/zone}
---
name: near-itself-in-other-namespace
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: near-itself-in-other-namespace, labels: {app: new}}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: new}}, topologyKey: kubernetes.io/hostname, namespaces: [team]}
---
name: away-from-non-web
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: away-from-non-web}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}
          topologyKey: kubernetes.io/hostname
---
name: kept-out-same-version
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: kept-out-same-version, labels: {app: loner, version: '1'}}
  spec: {containers: [{name: main, image: app}]}
---
name: kept-out-other-version
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: kept-out-other-version, labels: {app: loner, version: '2'}}
  spec: {containers: [{name: main, image: app}]}
---
name: kept-out-by-key
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: kept-out-by-key, labels: {noisy: 'yes'}}
  spec: {containers: [{name: main, image: app}]}
---
name: kept-out-and-away
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: kept-out-and-away, labels: {app: loner, version: '1'}}
  spec:
    containers: [{name: main, image: app}]
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname}
    nodeSelector: {topology.kubernetes.io/zone: a}
---
name: spread
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: spread, labels: {app: web}}
  spec:
    containers: [{name: main, image: app}]
    topologySpreadConstraints:
    - maxSkew: 1
      whenUnsatisfiable: DoNotSchedule
      labelSelector: {matchLabels: {app: web}}
      topologyKey: topology.kubernetes.io/zone
---
name: spread-empty-selector
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: spread-empty-selector, labels: {app: web}}
  spec:
    containers: [{name: main, image: app}]
    topologySpreadConstraints:
    - {maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, topologyKey: topology.kubernetes.io/zone}
---
name: spread-ignoring-selector
versions: ['1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: spread-ignoring-selector, labels: {app: web}}
  spec:
    containers: [{name: main, image: app}]
    topologySpreadConstraints:
    - maxSkew: 1
      whenUnsatisfiable: DoNotSchedule
      labelSelector: {matchLabels: {app: web}}
      topologyKey: topology.kubernetes.io/zone
      nodeAffinityPolicy: Ignore
    nodeSelector: {topology.kubernetes.io/zone: a}
---
name: spread-within-selector
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: spread-within-selector, labels: {app: web}}
  spec:
    containers: [{name: main, image: app}]
    topologySpreadConstraints:
    - maxSkew: 1
      whenUnsatisfiable: DoNotSchedule
      labelSelector: {matchLabels: {app: web}}
      topologyKey: topology.kubernetes.io/zone
    nodeSelector: {topology.kubernetes.io/zone: a}
---
name: spread-min-domains
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: spread-min-domains, labels: {app: web}}
  spec:
    containers: [{name: main, image: app}]
    topologySpreadConstraints:
    - maxSkew: 1
      whenUnsatisfiable: DoNotSchedule
      labelSelector: {matchLabels: {app: web}}
      topologyKey: topology.kubernetes.io/zone
      minDomains: 2
    nodeSelector: {topology.kubernetes.io/zone: a}
---
name: spread-label-keys
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: spread-label-keys, labels: {app: web, version: '3'}}
  spec:
    containers: [{name: main, image: app}]
    topologySpreadConstraints:
    - maxSkew: 1
      whenUnsatisfiable: DoNotSchedule
      labelSelector: {matchLabels: {app: web}}
      topologyKey: topology.kubernetes.io/zone
      matchLabelKeys: [version]
---
name: spread-label-keys-alone
versions: ['1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: spread-label-keys-alone, labels: {app: web, version: '1'}}
  spec:
    containers: [{name: main, image: app}]
    topologySpreadConstraints:
    - maxSkew: 1
      whenUnsatisfiable: DoNotSchedule
      labelSelector: {}
      topologyKey: topology.kubernetes.io/zone
      matchLabelKeys: [version]
---
name: spread-unknown-key-first
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: spread-unknown-key-first, labels: {app: web}}
  spec:
    containers: [{name: main, image: app}]
    topologySpreadConstraints:
    - {maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, topologyKey: rack}
    - maxSkew: 1
      whenUnsatisfiable: DoNotSchedule
      labelSelector: {matchLabels: {app: web}}
      topologyKey: topology.kubernetes.io/zone
---
name: spread-unknown-key-second
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: spread-unknown-key-second, labels: {app: web}}
  spec:
    containers: [{name: main, image: app}]
    topologySpreadConstraints:
    - maxSkew: 1
      whenUnsatisfiable: DoNotSchedule
      labelSelector: {matchLabels: {app: web}}
      topologyKey: topology.kubernetes.io/zone
    - {maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, topologyKey: rack}
---
name: gated
versions: ['1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: gated}
  spec: {containers: [{name: main, image: app}], schedulingGates: [{name: example.org/quota}]}
