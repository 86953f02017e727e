apiVersion: v1
kind: Namespace
metadata: {name: plain}
---
apiVersion: v1
kind: Namespace
metadata: {name: leaving, deletionTimestamp: '2024-01-01T00:00:00Z'}
---
apiVersion: v1
kind: Namespace
metadata: {name: lr-maxonly}
---
apiVersion: v1
kind: LimitRange
metadata: {name: range, namespace: lr-maxonly}
spec: {limits: [{type: Container, max: {cpu: '2', memory: 1Gi}}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: lr-minonly}
---
apiVersion: v1
kind: LimitRange
metadata: {name: range, namespace: lr-minonly}
spec: {limits: [{type: Container, min: {cpu: 100m, ephemeral-storage: 1Gi}}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: lr-podmax}
---
apiVersion: v1
kind: LimitRange
metadata: {name: range, namespace: lr-podmax}
spec: {limits: [{type: Pod, max: {cpu: '2'}}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: lr-podmin}
---
apiVersion: v1
kind: LimitRange
metadata: {name: range, namespace: lr-podmin}
spec: {limits: [{type: Pod, min: {memory: 100Mi}}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: lr-podratio}
---
apiVersion: v1
kind: LimitRange
metadata: {name: range, namespace: lr-podratio}
spec: {limits: [{type: Pod, maxLimitRequestRatio: {cpu: 1500m}}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: lr-gpu}
---
apiVersion: v1
kind: LimitRange
metadata: {name: range, namespace: lr-gpu}
spec: {limits: [{type: Container, default: {example.org/gpu: '1'}}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: lr-claims}
---
apiVersion: v1
kind: LimitRange
metadata: {name: range, namespace: lr-claims}
spec: {limits: [{type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 10Gi}}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: lr-ratio}
---
apiVersion: v1
kind: LimitRange
metadata: {name: range, namespace: lr-ratio}
spec: {limits: [{type: Container, maxLimitRequestRatio: {cpu: 1100m}}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: lr-fine}
---
apiVersion: v1
kind: LimitRange
metadata: {name: range, namespace: lr-fine}
spec: {limits: [{type: Container, default: {cpu: '0.0005', memory: 1500M}}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: lr-two}
---
apiVersion: v1
kind: LimitRange
metadata: {name: a, namespace: lr-two}
spec: {limits: [{type: Container, defaultRequest: {cpu: 100m}}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: b, namespace: lr-two}
spec: {limits: [{type: Pod, max: {memory: 1Gi}}]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: quiet, namespace: plain}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: puller, namespace: plain}
imagePullSecrets: [{name: one}, {name: two}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: guarded, namespace: plain, annotations: {kubernetes.io/enforce-mountable-secrets: 'true'}}
secrets: [{name: ok}]
imagePullSecrets: [{name: pull}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: short, namespace: plain, annotations: {kubernetes.io/enforce-mountable-secrets: T}}
secrets: [{name: ok}]
imagePullSecrets: [{name: pull}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: digit, namespace: plain, annotations: {kubernetes.io/enforce-mountable-secrets: '1'}}
secrets: [{name: ok}]
imagePullSecrets: [{name: pull}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: word, namespace: plain, annotations: {kubernetes.io/enforce-mountable-secrets: 'yes'}}
secrets: [{name: ok}]
imagePullSecrets: [{name: pull}]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: usual}
value: 10
globalDefault: true
preemptionPolicy: Never
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: heavy}
handler: h
overhead: {podFixed: {cpu: 250m, memory: 1Gi}}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: empty}
handler: h
overhead: {}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: placed}
handler: h
scheduling: {nodeSelector: {pool: a}, tolerations: [{key: pool, operator: Exists}, {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 600}]}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: selects}
handler: h
scheduling: {nodeSelector: {pool: a}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: beta, annotations: {storageclass.beta.kubernetes.io/is-default-class: 'true'}}
provisioner: example.org/disk
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: not, annotations: {storageclass.kubernetes.io/is-default-class: 'True'}}
provisioner: example.org/disk
---
apiVersion: v1
kind: Namespace
metadata: {name: q-huge}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-huge}
spec: {hard: {hugepages-2Mi: 4Mi, requests.hugepages-1Gi: 1Gi, ephemeral-storage: 1Gi, limits.example.org/gpu: '0', example.org/gpu: '0'}}
status: {hard: {hugepages-2Mi: 4Mi, requests.hugepages-1Gi: 1Gi, ephemeral-storage: 1Gi, limits.example.org/gpu: '0', example.org/gpu: '0'}, used: {hugepages-2Mi: '0', requests.hugepages-1Gi: '0', ephemeral-storage: '0', limits.example.org/gpu: '0', example.org/gpu: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-cpu}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-cpu}
spec: {hard: {requests.cpu: '2', limits.memory: 2Gi}}
status: {hard: {requests.cpu: '2', limits.memory: 2Gi}, used: {requests.cpu: '3', limits.memory: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-limit}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-limit}
spec: {hard: {limits.memory: 512Mi}}
status: {hard: {limits.memory: 512Mi}, used: {limits.memory: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-count}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-count}
spec: {hard: {count/pods: '0', configmaps: '0', secrets: '0', replicationcontrollers: '0', count/deployments.apps: '0', count/services: '0', count/persistentvolumeclaims: '0', count/roles.rbac.authorization.k8s.io: '0', count/serviceaccounts: '0', count/events: '0', resourcequotas: '1'}}
status: {hard: {count/pods: '0', configmaps: '0', secrets: '0', replicationcontrollers: '0', count/deployments.apps: '0', count/services: '0', count/persistentvolumeclaims: '0', count/roles.rbac.authorization.k8s.io: '0', count/serviceaccounts: '0', count/events: '0', resourcequotas: '1'}, used: {count/pods: '0', configmaps: '0', secrets: '0', replicationcontrollers: '0', count/deployments.apps: '0', count/services: '0', count/persistentvolumeclaims: '0', count/roles.rbac.authorization.k8s.io: '0', count/serviceaccounts: '1', count/events: '0', resourcequotas: '1'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-ports}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-ports}
spec: {hard: {services.nodeports: '1'}}
status: {hard: {services.nodeports: '1'}, used: {services.nodeports: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-class}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-class}
spec: {hard: {not.storageclass.storage.k8s.io/requests.storage: 1Gi, requests.storage: 10Gi}}
status: {hard: {not.storageclass.storage.k8s.io/requests.storage: 1Gi, requests.storage: 10Gi}, used: {not.storageclass.storage.k8s.io/requests.storage: '0', requests.storage: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-unknown}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-unknown}
spec: {hard: {pods: '5', services: '5', requests.storage: 1Gi, secrets: '2'}}
status: {hard: {pods: '5', services: '5', requests.storage: 1Gi, secrets: '2'}, used: {pods: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-deadline}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-deadline}
spec: {hard: {pods: '0'}, scopes: [Terminating]}
status: {hard: {pods: '0'}, used: {pods: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-effort}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-effort}
spec: {hard: {pods: '0'}, scopes: [BestEffort]}
status: {hard: {pods: '0'}, used: {pods: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-absent}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-absent}
spec: {hard: {pods: '0'}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: DoesNotExist}]}}
status: {hard: {pods: '0'}, used: {pods: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-bare}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-bare}
spec: {hard: {pods: '0', count/configmaps: '0'}, scopes: [PriorityClass]}
status: {hard: {pods: '0', count/configmaps: '0'}, used: {pods: '0', count/configmaps: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: q-cross}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota, namespace: q-cross}
spec: {hard: {pods: '0'}, scopes: [CrossNamespacePodAffinity]}
status: {hard: {pods: '0'}, used: {pods: '0'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ps-base, labels: {pod-security.kubernetes.io/enforce: baseline}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ps-strict, labels: {pod-security.kubernetes.io/enforce: restricted}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ps-old, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.7}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ps-pre, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.18}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ps-future, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.99}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ps-warn, labels: {pod-security.kubernetes.io/warn: restricted}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ps-mixed, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/warn: restricted, pod-security.kubernetes.io/warn-version: v1.22}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ps-pinwarn, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn-version: v1.0}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ps-quiet, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn: privileged}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ps-audit, labels: {pod-security.kubernetes.io/audit: restricted}}
---
apiVersion: v1
kind: Namespace
metadata: {name: team}
---
apiVersion: v1
kind: Namespace
metadata: {name: other}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: named, namespace: team}
rules: [{verbs: [create, update], apiGroups: [''], resources: [configmaps], resourceNames: [rbac-named-update, rbac-named-create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: named, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: named}
subjects: [{kind: User, name: named}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: starred, namespace: team}
rules: [{verbs: ['*'], apiGroups: ['*'], resources: ['*/status', pods/*]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: starred, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: starred}
subjects: [{kind: User, name: starred}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: maker}
rules: [{verbs: [create], apiGroups: [''], resources: [namespaces]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: maker}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: maker}
subjects: [{kind: User, name: maker}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: wild, namespace: team}
rules: [{verbs: ['*'], apiGroups: ['*'], resources: ['*']}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: wild, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: wild}
subjects: [{kind: User, name: wild}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: configs}
rules: [{verbs: [create], apiGroups: [''], resources: [configmaps]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: accounts, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: configs}
subjects: [{kind: Group, name: 'system:serviceaccounts:other'}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: local, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: configs}
subjects: [{kind: ServiceAccount, name: robot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: everyone, namespace: plain}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: configs}
subjects: [{kind: Group, name: 'system:authenticated'}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gone-a, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gone-a}
subjects: [{kind: User, name: lost}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: gone-b}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gone-b}
subjects: [{kind: User, name: lost}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: extra, labels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}}
rules: [{verbs: [create], apiGroups: [''], resources: [limitranges]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: sum}
rules: []
aggregationRule: {clusterRoleSelectors: [{matchExpressions: [{key: part, operator: Exists}]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: part, labels: {part: a}}
rules: [{verbs: [create], apiGroups: [''], resources: [secrets]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: sum, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sum}
subjects: [{kind: User, name: summed}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: admin, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects: [{kind: User, name: owner}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: view, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: User, name: viewer}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: author, namespace: team}
rules: [{verbs: [create, update], apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings]}, {verbs: [get, list], apiGroups: [''], resources: [pods]}, {verbs: [get], apiGroups: [''], resources: [secrets], resourceNames: [one]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: author, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: author}
subjects: [{kind: User, name: author}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: escalator, namespace: team}
rules: [{verbs: [create, escalate], apiGroups: [rbac.authorization.k8s.io], resources: [roles]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: escalator, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: escalator}
subjects: [{kind: User, name: escalator}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: binder, namespace: team}
rules: [{verbs: [create], apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings]}, {verbs: [bind], apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [configs]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: binder, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: binder}
subjects: [{kind: User, name: binder}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: global}
rules: [{verbs: [create, update], apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles, clusterrolebindings]}, {verbs: [get], nonResourceURLs: [/logs/*]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: global}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: global}
subjects: [{kind: User, name: global}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gone-c, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gone-c}
subjects: [{kind: Group, name: stale}]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: web, annotations: {ingressclass.kubernetes.io/is-default-class: 'true'}}
spec: {controller: example.org/web}
