name: service-made-headless
object: {apiVersion: v1, kind: Service, metadata: {name: service-made-headless, namespace: kept}, spec: {clusterIP: 127.77.0.21, ports: [{port: 80}]}}
update: {/spec/clusterIP: None}
---
name: service-other-address
object: {apiVersion: v1, kind: Service, metadata: {name: service-other-address, namespace: kept}, spec: {clusterIP: 127.77.0.22, ports: [{port: 80}]}}
update: {/spec/clusterIP: 127.77.0.23, /spec/clusterIPs: [127.77.0.23]}
---
name: service-headless-given-address
object: {apiVersion: v1, kind: Service, metadata: {name: service-headless-given-address, namespace: kept}, spec: {clusterIP: None, selector: {a: b}, ports: [{port: 80}]}}
update: {/spec/clusterIP: 127.77.0.24, /spec/clusterIPs: null}
---
name: service-address-left-out
object: {apiVersion: v1, kind: Service, metadata: {name: service-address-left-out, namespace: kept}, spec: {clusterIP: 127.77.0.25, ports: [{port: 80}]}}
update: {/spec/clusterIP: null, /spec/clusterIPs: null}
---
name: service-headless-left-out
object: {apiVersion: v1, kind: Service, metadata: {name: service-headless-left-out, namespace: kept}, spec: {clusterIP: None, ports: [{port: 80}]}}
update: {/spec/clusterIP: null, /spec/clusterIPs: null}
---
name: service-headless-to-node-port
object: {apiVersion: v1, kind: Service, metadata: {name: service-headless-to-node-port, namespace: kept}, spec: {clusterIP: None, ports: [{port: 80}]}}
update: {/spec/clusterIP: null, /spec/clusterIPs: null, /spec/type: NodePort}
---
name: service-headless-to-balancer
object: {apiVersion: v1, kind: Service, metadata: {name: service-headless-to-balancer, namespace: kept}, spec: {clusterIP: None, ports: [{port: 80}]}}
update: {/spec/clusterIP: null, /spec/clusterIPs: null, /spec/type: LoadBalancer}
---
name: service-other-port
object: {apiVersion: v1, kind: Service, metadata: {name: service-other-port, namespace: kept}, spec: {clusterIP: 127.77.0.26, ports: [{port: 80}]}}
update: {/spec/ports/0/port: 81}
---
name: service-to-external-name
object: {apiVersion: v1, kind: Service, metadata: {name: service-to-external-name, namespace: kept}, spec: {clusterIP: 127.77.0.27, ports: [{port: 80}]}}
update: {/spec/type: ExternalName, /spec/externalName: a.example}
---
name: service-from-external-name
object: {apiVersion: v1, kind: Service, metadata: {name: service-from-external-name, namespace: kept}, spec: {type: ExternalName, externalName: a.example, ports: [{port: 80}]}}
update: {/spec/type: ClusterIP, /spec/externalName: null, /spec/clusterIP: None}
---
name: service-other-class
object: {apiVersion: v1, kind: Service, metadata: {name: service-other-class, namespace: kept}, spec: {type: LoadBalancer, loadBalancerClass: example.org/a, ports: [{port: 80}]}}
update: {/spec/loadBalancerClass: example.org/b}
---
name: service-class-added
object: {apiVersion: v1, kind: Service, metadata: {name: service-class-added, namespace: kept}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
update: {/spec/loadBalancerClass: example.org/b}
---
name: service-class-removed
object: {apiVersion: v1, kind: Service, metadata: {name: service-class-removed, namespace: kept}, spec: {type: LoadBalancer, loadBalancerClass: example.org/a, ports: [{port: 80}]}}
update: {/spec/loadBalancerClass: null}
---
name: service-class-with-new-type
object: {apiVersion: v1, kind: Service, metadata: {name: service-class-with-new-type, namespace: kept}, spec: {ports: [{port: 80}]}}
update: {/spec/type: LoadBalancer, /spec/loadBalancerClass: example.org/b}
---
name: service-other-health-port
object: {apiVersion: v1, kind: Service, metadata: {name: service-other-health-port, namespace: kept}, spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30011, ports: [{port: 80}]}}
update: {/spec/healthCheckNodePort: 30012}
---
name: service-health-port-left-out
object: {apiVersion: v1, kind: Service, metadata: {name: service-health-port-left-out, namespace: kept}, spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30013, ports: [{port: 80}]}}
update: {/spec/healthCheckNodePort: null}
---
name: map-changed
object: {apiVersion: v1, kind: ConfigMap, metadata: {name: map-changed, namespace: kept}, data: {a: YQ==}}
update: {/data/a: Yg==, /immutable: true}
---
name: map-immutable-changed
object: {apiVersion: v1, kind: ConfigMap, metadata: {name: map-immutable-changed, namespace: kept}, immutable: true, data: {a: YQ==}}
update: {/data/a: Yg==}
---
name: map-immutable-lifted
object: {apiVersion: v1, kind: ConfigMap, metadata: {name: map-immutable-lifted, namespace: kept}, immutable: true, data: {a: YQ==}}
update: {/immutable: null}
---
name: map-immutable-labelled
object: {apiVersion: v1, kind: ConfigMap, metadata: {name: map-immutable-labelled, namespace: kept}, immutable: true, data: {a: YQ==}}
update: {/metadata/labels: {a: b}}
---
name: secret-changed
object: {apiVersion: v1, kind: Secret, metadata: {name: secret-changed, namespace: kept}, data: {a: YQ==}}
update: {/data/a: Yg==, /immutable: true}
---
name: secret-immutable-changed
object: {apiVersion: v1, kind: Secret, metadata: {name: secret-immutable-changed, namespace: kept}, immutable: true, data: {a: YQ==}}
update: {/data/a: Yg==}
---
name: secret-immutable-lifted
object: {apiVersion: v1, kind: Secret, metadata: {name: secret-immutable-lifted, namespace: kept}, immutable: true, data: {a: YQ==}}
update: {/immutable: null}
---
name: secret-immutable-labelled
object: {apiVersion: v1, kind: Secret, metadata: {name: secret-immutable-labelled, namespace: kept}, immutable: true, data: {a: YQ==}}
update: {/metadata/labels: {a: b}}
---
name: map-immutable-binary
object: {apiVersion: v1, kind: ConfigMap, metadata: {name: map-immutable-binary, namespace: kept}, immutable: true}
update: {/binaryData: {a: YQ==}}
---
name: secret-immutable-same-text
object: {apiVersion: v1, kind: Secret, metadata: {name: secret-immutable-same-text, namespace: kept}, immutable: true, data: {a: YQ==}}
update: {/stringData: {a: a}}
---
name: secret-immutable-other-text
object: {apiVersion: v1, kind: Secret, metadata: {name: secret-immutable-other-text, namespace: kept}, immutable: true, data: {a: YQ==}}
update: {/stringData: {a: b}}
---
name: secret-other-type
object: {apiVersion: v1, kind: Secret, metadata: {name: secret-other-type, namespace: kept}, data: {a: YQ==}}
update: {/type: example.org/a}
---
name: secret-type-left-out
object: {apiVersion: v1, kind: Secret, metadata: {name: secret-type-left-out, namespace: kept}, type: Opaque}
update: {/type: null}
---
name: secret-own-type-left-out
object: {apiVersion: v1, kind: Secret, metadata: {name: secret-own-type-left-out, namespace: kept}, type: example.org/a}
update: {/type: null}
---
name: binding-other-role
object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: binding-other-role, namespace: kept}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}
update: {/roleRef/name: edit}
---
name: binding-group-left-out
object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: binding-group-left-out, namespace: kept}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}
update: {/roleRef/apiGroup: null, /subjects: [{kind: User, name: a}]}
---
name: cluster-binding-other-role
object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: cluster-binding-other-role}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}
update: {/roleRef/name: edit}
---
name: cluster-binding-group-left-out
object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: cluster-binding-group-left-out}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}
update: {/roleRef/apiGroup: null, /subjects: [{kind: User, name: a}]}
---
name: ingress-class-controller
object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: ingress-class-controller}, spec: {controller: example.org/a}}
update: {/spec/controller: example.org/b}
---
name: storage-class-parameters
object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: storage-class-parameters}, provisioner: example.org/a}
update: {/parameters: {a: b}}
---
name: storage-class-provisioner
object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: storage-class-provisioner}, provisioner: example.org/a}
update: {/provisioner: example.org/b}
---
name: storage-class-reclaim
object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: storage-class-reclaim}, provisioner: example.org/a}
update: {/reclaimPolicy: Retain}
---
name: storage-class-binding
object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: storage-class-binding}, provisioner: example.org/a}
update: {/volumeBindingMode: WaitForFirstConsumer}
---
name: storage-class-free-changes
object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: storage-class-free-changes}, provisioner: example.org/a}
update: {/allowVolumeExpansion: true, /mountOptions: [a], /reclaimPolicy: null, /volumeBindingMode: null}
---
name: priority-value
object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: priority-value}, value: 1}
update: {/value: 2}
---
name: priority-preemption
object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: priority-preemption}, value: 1}
update: {/preemptionPolicy: Never}
---
name: priority-free-changes
object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: priority-free-changes}, value: 1}
update: {/description: a, /preemptionPolicy: null}
---
name: runtime-handler
object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: runtime-handler}, handler: a}
update: {/handler: b}
---
name: driver-attach
object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: driver-attach}, spec: {}}
update: {/spec/attachRequired: false}
---
name: driver-modes
object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: driver-modes}, spec: {}}
update: {/spec/volumeLifecycleModes: [Ephemeral]}
---
name: driver-pod-info
object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: driver-pod-info}, spec: {}}
update: {/spec/podInfoOnMount: true}
---
name: driver-fs-group
object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: driver-fs-group}, spec: {}}
update: {/spec/fsGroupPolicy: File}
---
name: driver-free-changes
object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: driver-free-changes}, spec: {}}
update: {/spec: {storageCapacity: true, requiresRepublish: true}}
---
name: volume-source
object: {apiVersion: v1, kind: PersistentVolume, metadata: {name: volume-source}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}}
update: {/spec/hostPath/path: /b}
---
name: volume-mode
object: {apiVersion: v1, kind: PersistentVolume, metadata: {name: volume-mode}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}}
update: {/spec/volumeMode: Block}
---
name: volume-free-changes
object: {apiVersion: v1, kind: PersistentVolume, metadata: {name: volume-free-changes}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}}
update: {/spec/capacity/storage: 2Gi, /spec/volumeMode: null, /spec/hostPath/type: null, /spec/nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}]}]}}}
---
name: volume-nodes
object: {apiVersion: v1, kind: PersistentVolume, metadata: {name: volume-nodes}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}]}]}}}}
update: {/spec/nodeAffinity/required/nodeSelectorTerms/0/matchExpressions/0/key: c}
---
name: quota-scopes
object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota-scopes, namespace: kept}, spec: {scopes: [Terminating]}}
update: {/spec/scopes: [BestEffort]}
---
name: quota-scopes-reordered
object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota-scopes-reordered, namespace: kept}, spec: {scopes: [Terminating, BestEffort]}}
update: {/spec/scopes: [BestEffort, Terminating]}
---
name: slice-address-type
object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: slice-address-type, namespace: kept}, addressType: IPv4, endpoints: []}
update: {/addressType: IPv6}
