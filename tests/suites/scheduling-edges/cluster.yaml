apiVersion: v1
kind: Namespace
metadata: {name: team, labels: {tier: gold}}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: heavy}
handler: kata
overhead: {podFixed: {cpu: '1'}}
---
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
metadata: {name: b-1, labels: {kubernetes.io/hostname: b-1, topology.kubernetes.io/zone: b}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '20', example.org/card: '2'}}
---
apiVersion: v1
kind: Node
metadata: {name: c-1, labels: {kubernetes.io/hostname: c-1, topology.kubernetes.io/zone: c}}
spec:
  taints:
  - {key: soft, effect: PreferNoSchedule}
  - {key: second, value: x, effect: NoExecute}
  - {key: first, effect: NoSchedule}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '20'}}
---
apiVersion: v1
kind: Node
metadata: {name: c-2, labels: {kubernetes.io/hostname: c-2, topology.kubernetes.io/zone: c}}
spec: {unschedulable: true, taints: [{key: first, effect: NoSchedule}]}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '20'}}
---
apiVersion: v1
kind: Node
metadata: {name: plain-1, labels: {kubernetes.io/hostname: plain-1}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '1'}}
---
apiVersion: v1
kind: Pod
metadata: {name: web-1, labels: {app: web, version: '1'}}
spec:
  containers: [{name: main, image: app, ports: [{containerPort: 80, hostPort: 80, hostIP: 127.0.0.1}]}]
  nodeName: a-1
---
apiVersion: v1
kind: Pod
metadata: {name: web-2, labels: {app: web, version: '2'}}
spec: {containers: [{name: main, image: app, ports: [{containerPort: 80, hostPort: 80}]}], nodeName: a-2}
---
apiVersion: v1
kind: Pod
metadata: {name: cache, labels: {app: cache}, namespace: team}
spec:
  containers: [{name: main, image: app, resources: {limits: {cpu: '1', example.org/card: '1'}}}]
  nodeName: b-1
  runtimeClassName: heavy
---
apiVersion: v1
kind: Pod
metadata: {name: loner, labels: {app: loner, version: '1'}}
spec:
  containers: [{name: main, image: app}]
  nodeName: a-2
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: loner}}
        topologyKey: topology.kubernetes.io/zone
        matchLabelKeys: [version]
---
apiVersion: v1
kind: Pod
metadata: {name: proxied}
spec:
  containers: [{name: main, image: app}]
  nodeName: b-1
  initContainers: [{name: proxy, image: app, restartPolicy: Always, ports: [{containerPort: 81, hostPort: 81}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: filler, labels: {app: filler}}
spec: {containers: [{name: main, image: app}], nodeName: plain-1}
---
apiVersion: v1
kind: Pod
metadata: {name: orphan, labels: {app: orphan}}
spec: {containers: [{name: main, image: app}], nodeName: gone}
---
apiVersion: v1
kind: Pod
metadata: {name: picky, labels: {app: picky}, namespace: team}
spec:
  containers: [{name: main, image: app}]
  nodeName: a-1
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchExpressions: [{key: noisy, operator: Exists}]}
        namespaceSelector: {}
        topologyKey: kubernetes.io/hostname
