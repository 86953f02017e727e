name: nulls
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: nulls, labels: {a: null}, creationTimestamp: null}
  spec: {containers: [{name: main, image: 'app:1', args: [a, null], resources: null, env: null}], volumes: null, nodeSelector: {a: null}, securityContext: null}
---
name: null-container
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: null-container}
  spec: {containers: [{name: main, image: 'app:1'}], initContainers: [null]}
---
name: empty-values
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: empty-values}
  spec: {containers: [{name: main, image: 'app:1', ports: [{containerPort: 80, hostPort: 0}], securityContext: {runAsUser: 0}}], hostPID: false, nodeName: '', tolerations: [], nodeSelector: {}, affinity: {}, shareProcessNamespace: false}
---
name: wrong-case
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: wrong-case}
  spec: {containers: [{name: main, image: 'app:1', Image: other}], hostpid: true}
---
name: unknown-in-list-and-map
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: unknown-in-list-and-map}
  spec: {containers: [{name: main, image: 'app:1', resources: {limit: {cpu: 1}}}], volumes: [{name: a, emptyDir: {size: 1}}]}
---
name: unknown-null
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: unknown-null}
  spec: {containers: [{name: main, image: 'app:1'}], zzz: null}
---
name: unknown-and-wrong-type
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: unknown-and-wrong-type}
  spec: {containers: [{name: main, image: 'app:1'}], aaa: 1, hostPID: 'yes'}
---
name: quantities
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quantities}
  spec: {containers: [{name: main, image: 'app:1', resources: {limits: {cpu: 0.5, memory: 1024Mi, ephemeral-storage: 1000000}, requests: {cpu: '0.0001', memory: "1e3", ephemeral-storage: 1.5Ki}}}]}
---
name: quantity-null
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quantity-null}
  spec: {containers: [{name: main, image: 'app:1', resources: {limits: {cpu: null}}}]}
---
name: quantity-spaces
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quantity-spaces}
  spec: {containers: [{name: main, image: 'app:1', resources: {limits: {cpu: ' 1 '}}}]}
---
name: quantity-empty
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quantity-empty}
  spec: {containers: [{name: main, image: 'app:1', resources: {limits: {cpu: ''}}}]}
---
name: quantity-suffix
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quantity-suffix}
  spec: {containers: [{name: main, image: 'app:1', resources: {limits: {memory: 1GB}}}]}
---
name: quantity-bool
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quantity-bool}
  spec: {containers: [{name: main, image: 'app:1', resources: {limits: {memory: true}}}]}
---
name: int32-overflow
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: int32-overflow}
  spec: {containers: [{name: main, image: 'app:1', ports: [{containerPort: 2147483648}]}]}
---
name: int64-fraction
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: int64-fraction}
  spec: {containers: [{name: main, image: 'app:1'}], activeDeadlineSeconds: 1.5}
---
name: int-or-string-bool
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: int-or-string-bool}
  spec: {containers: [{name: main, image: 'app:1', livenessProbe: {tcpSocket: {port: true}}}]}
---
name: int-or-string-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: int-or-string-absent}
  spec: {containers: [{name: main, image: 'app:1', livenessProbe: {tcpSocket: {}}}]}
---
name: embedded-struct
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: embedded-struct}
  spec: {containers: [{name: main, image: 'app:1', livenessProbe: {exec: {command: x}}}]}
---
name: env-number
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: env-number}
  spec: {containers: [{name: main, image: 'app:1', env: [{name: A, value: 1}]}]}
---
name: map-for-list
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: map-for-list}
  spec: {containers: [{name: main, image: 'app:1'}], tolerations: {key: a}}
---
name: list-for-map
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: list-for-map}
  spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: [a]}
---
name: named-string-type
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: named-string-type}
  spec: {containers: [{name: main, image: 'app:1'}], restartPolicy: false}
---
name: time-with-offset
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: time-with-offset, creationTimestamp: '2025-01-31T12:00:00.5+01:00'}
  spec: {containers: [{name: main, image: 'app:1'}]}
---
name: time-date-only
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: time-date-only, creationTimestamp: '2025-01-31'}
  spec: {containers: [{name: main, image: 'app:1'}]}
---
name: field-of-1-30
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: field-of-1-30}
  spec: {containers: [{name: main, image: 'app:1'}], securityContext: {appArmorProfile: {type: RuntimeDefault}}}
---
name: field-of-1-34
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: field-of-1-34}
  spec: {containers: [{name: main, image: 'app:1'}], hostnameOverride: a}
---
name: secret-base64
object:
  apiVersion: v1
  kind: Secret
  metadata: {name: secret-base64}
  data: {a: YQ==, b: 'YW

    Jj', c: '', d: null}
---
name: secret-no-base64
object:
  apiVersion: v1
  kind: Secret
  metadata: {name: secret-no-base64}
  data: {a: plain text}
---
name: secret-unpadded
object:
  apiVersion: v1
  kind: Secret
  metadata: {name: secret-unpadded}
  data: {a: YQ}
---
name: secret-byte-list
object:
  apiVersion: v1
  kind: Secret
  metadata: {name: secret-byte-list}
  data: {a: [97, 98]}
---
name: config-number
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: config-number}
  data: {a: 1}
---
name: config-with-spec
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: config-with-spec}
  spec: {}
---
name: lease-microseconds
object:
  apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata: {name: lease-microseconds}
  spec: {renewTime: '2025-01-31T12:00:00.000001Z'}
---
name: lease-seconds
object:
  apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata: {name: lease-seconds}
  spec: {renewTime: '2025-01-31T12:00:00Z'}
---
name: any-json
object:
  apiVersion: apps/v1
  kind: ControllerRevision
  metadata: {name: any-json}
  revision: 1
  data: {anything: [1, {}]}
---
name: unknown-in-status
object:
  apiVersion: v1
  kind: Namespace
  metadata: {name: unknown-in-status}
  status: {zzz: 1}
---
name: deprecated-api
versions: ["1.24"]
object:
  apiVersion: autoscaling/v2beta2
  kind: HorizontalPodAutoscaler
  metadata: {name: deprecated-api}
  spec: {maxReplicas: 2, scaleTargetRef: {kind: Deployment, name: a}}
---
name: deprecated-kind
object:
  apiVersion: v1
  kind: Endpoints
  metadata: {name: deprecated-kind}
