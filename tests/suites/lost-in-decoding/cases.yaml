name: pod-claims-empty
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], resources: {claims: []}}}
---
name: deployment-claims-empty
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: w}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}], resources: {claims: [], limits: {cpu: 1}}}}}}
---
name: container-claims-empty
versions: ["1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: []}}]}}
---
name: ephemeral-finalizers-empty
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {finalizers: []}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}}
---
name: ephemeral-owners-empty
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {ownerReferences: [], managedFields: []}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}}
---
name: ephemeral-labels-empty
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {labels: {}, annotations: {}, name: "", creationTimestamp: null}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}}
---
name: deployment-ephemeral-finalizers-empty
object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: w}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {finalizers: []}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}}}}
---
name: generation-word
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w, annotations: {deprecated.daemonset.template.generation: "abc"}}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}}
---
name: generation-empty
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w, annotations: {deprecated.daemonset.template.generation: ""}}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}}
---
name: generation-huge
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w, annotations: {deprecated.daemonset.template.generation: "99999999999999999999"}}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}}
---
name: generation-signed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w, annotations: {deprecated.daemonset.template.generation: "+3"}}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}}
---
name: generation-negative
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w, annotations: {deprecated.daemonset.template.generation: "-3"}}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}}
---
name: generation-spaced
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w, annotations: {deprecated.daemonset.template.generation: " 3"}}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}}
