apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: pods}
rules: [{verbs: [create, update], apiGroups: [''], resources: [pods]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: pods}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pods}
subjects: [{kind: User, name: dev}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: caps}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], defaultAddCapabilities: [NET_RAW, CHOWN], requiredDropCapabilities: [MKNOD, KILL], allowedCapabilities: [SYS_TIME]}
---
apiVersion: v1
kind: Namespace
metadata: {name: caps}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: caps, namespace: caps}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [caps]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: caps, namespace: caps}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: caps}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: any-caps}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], allowedCapabilities: ['*']}
---
apiVersion: v1
kind: Namespace
metadata: {name: any-caps}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: any-caps, namespace: any-caps}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [any-caps]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: any-caps, namespace: any-caps}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: any-caps}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: ids}
spec: {runAsUser: {rule: MustRunAs, ranges: [{min: 10, max: 20}]}, seLinux: {rule: RunAsAny}, fsGroup: {rule: MustRunAs, ranges: [{min: 10, max: 20}]}, supplementalGroups: {rule: MustRunAs, ranges: [{min: 10, max: 20}]}, volumes: ['*'], runAsGroup: {rule: MustRunAs, ranges: [{min: 10, max: 20}]}}
---
apiVersion: v1
kind: Namespace
metadata: {name: ids}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: ids, namespace: ids}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [ids]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: ids, namespace: ids}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ids}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: may}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: MayRunAs, ranges: [{min: 10, max: 20}]}, supplementalGroups: {rule: MayRunAs, ranges: [{min: 10, max: 20}]}, volumes: ['*'], runAsGroup: {rule: MayRunAs, ranges: [{min: 10, max: 20}]}}
---
apiVersion: v1
kind: Namespace
metadata: {name: may}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: may, namespace: may}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [may]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: may, namespace: may}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: may}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: non-root}
spec: {runAsUser: {rule: MustRunAsNonRoot}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*']}
---
apiVersion: v1
kind: Namespace
metadata: {name: non-root}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: non-root, namespace: non-root}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [non-root]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: non-root, namespace: non-root}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: non-root}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: selinux}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: MustRunAs, seLinuxOptions: {level: 's0:c1,c2', type: t}}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*']}
---
apiVersion: v1
kind: Namespace
metadata: {name: selinux}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: selinux, namespace: selinux}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [selinux]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: selinux, namespace: selinux}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: selinux}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: selinux-broken}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: MustRunAs}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*']}
---
apiVersion: v1
kind: Namespace
metadata: {name: selinux-broken}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: selinux-broken, namespace: selinux-broken}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [selinux-broken]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: selinux-broken, namespace: selinux-broken}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: selinux-broken}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: seccomp, annotations: {seccomp.security.alpha.kubernetes.io/defaultProfileName: runtime/default, seccomp.security.alpha.kubernetes.io/allowedProfileNames: 'runtime/default,localhost/a'}}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*']}
---
apiVersion: v1
kind: Namespace
metadata: {name: seccomp}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: seccomp, namespace: seccomp}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [seccomp]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: seccomp, namespace: seccomp}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: seccomp}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: seccomp-docker, annotations: {seccomp.security.alpha.kubernetes.io/allowedProfileNames: docker/default}}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*']}
---
apiVersion: v1
kind: Namespace
metadata: {name: seccomp-docker}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: seccomp-docker, namespace: seccomp-docker}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [seccomp-docker]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: seccomp-docker, namespace: seccomp-docker}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: seccomp-docker}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: seccomp-any, annotations: {seccomp.security.alpha.kubernetes.io/allowedProfileNames: '*'}}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*']}
---
apiVersion: v1
kind: Namespace
metadata: {name: seccomp-any}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: seccomp-any, namespace: seccomp-any}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [seccomp-any]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: seccomp-any, namespace: seccomp-any}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: seccomp-any}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: defaults-only, annotations: {seccomp.security.alpha.kubernetes.io/defaultProfileName: runtime/default}}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*']}
---
apiVersion: v1
kind: Namespace
metadata: {name: defaults-only}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: defaults-only, namespace: defaults-only}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [defaults-only]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: defaults-only, namespace: defaults-only}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: defaults-only}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: armor, annotations: {apparmor.security.beta.kubernetes.io/defaultProfileName: runtime/default}}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*']}
---
apiVersion: v1
kind: Namespace
metadata: {name: armor}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: armor, namespace: armor}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [armor]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: armor, namespace: armor}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: armor}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: armor-empty, annotations: {apparmor.security.beta.kubernetes.io/allowedProfileNames: ''}}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*']}
---
apiVersion: v1
kind: Namespace
metadata: {name: armor-empty}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: armor-empty, namespace: armor-empty}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [armor-empty]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: armor-empty, namespace: armor-empty}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: armor-empty}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: sysctls}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], allowedUnsafeSysctls: [net.core.*, kernel.msgmax], forbiddenSysctls: [net.ipv4.*]}
---
apiVersion: v1
kind: Namespace
metadata: {name: sysctls}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: sysctls, namespace: sysctls}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [sysctls]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: sysctls, namespace: sysctls}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sysctls}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: paths}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], allowedHostPaths: [{pathPrefix: /data/, readOnly: true}, {pathPrefix: /data/tmp}, {pathPrefix: /dev}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: paths}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: paths, namespace: paths}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [paths]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: paths, namespace: paths}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: paths}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: root-path}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], allowedHostPaths: [{pathPrefix: /}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: root-path}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: root-path, namespace: root-path}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [root-path]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: root-path, namespace: root-path}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: root-path}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: secrets}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: [secret]}
---
apiVersion: v1
kind: Namespace
metadata: {name: secrets}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: secrets, namespace: secrets}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [secrets]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: secrets, namespace: secrets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: secrets}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: no-volumes}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: []}
---
apiVersion: v1
kind: Namespace
metadata: {name: no-volumes}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: no-volumes, namespace: no-volumes}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [no-volumes]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: no-volumes, namespace: no-volumes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: no-volumes}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: kata}
handler: kata
overhead: {podFixed: {cpu: 1}}
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: runtime}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], runtimeClass: {allowedRuntimeClassNames: [kata], defaultRuntimeClassName: kata}}
---
apiVersion: v1
kind: Namespace
metadata: {name: runtime}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: runtime, namespace: runtime}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [runtime]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: runtime, namespace: runtime}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runtime}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: runtime-none}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], runtimeClass: {allowedRuntimeClassNames: []}}
---
apiVersion: v1
kind: Namespace
metadata: {name: runtime-none}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: runtime-none, namespace: runtime-none}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [runtime-none]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: runtime-none, namespace: runtime-none}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runtime-none}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: unmasked}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], allowedProcMountTypes: [Unmasked]}
---
apiVersion: v1
kind: Namespace
metadata: {name: unmasked}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: unmasked, namespace: unmasked}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [unmasked]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: unmasked, namespace: unmasked}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: unmasked}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: escalation}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], defaultAllowPrivilegeEscalation: false, readOnlyRootFilesystem: true}
---
apiVersion: v1
kind: Namespace
metadata: {name: escalation}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: escalation, namespace: escalation}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [escalation]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: escalation, namespace: escalation}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: escalation}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: a-mutates}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], readOnlyRootFilesystem: true}
---
apiVersion: v1
kind: Namespace
metadata: {name: a-mutates}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: a-mutates, namespace: a-mutates}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [a-mutates]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: a-mutates, namespace: a-mutates}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: a-mutates}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: b-mutates}
spec: {runAsUser: {rule: RunAsAny}, seLinux: {rule: RunAsAny}, fsGroup: {rule: RunAsAny}, supplementalGroups: {rule: RunAsAny}, volumes: ['*'], allowPrivilegeEscalation: false}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: b-mutates, namespace: a-mutates}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [b-mutates]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: b-mutates, namespace: a-mutates}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: b-mutates}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: v1
kind: Namespace
metadata: {name: nothing}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: own, namespace: nothing}
rules: [{verbs: [use], apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [any-caps]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: own, namespace: nothing}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: own}
subjects: [{kind: Group, name: trusted}]
