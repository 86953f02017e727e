name: caps-defaults
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: caps-defaults, namespace: caps}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: caps-dropped-default
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: caps-dropped-default, namespace: caps}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {capabilities: {drop: [CHOWN]}}}]}
---
name: caps-unsorted-complete
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: caps-unsorted-complete, namespace: caps}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {capabilities: {add: [NET_RAW, CHOWN, NET_RAW], drop: [MKNOD, KILL]}}}]}
---
name: caps-adds-required-drop
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: caps-adds-required-drop, namespace: caps}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {capabilities: {add: [KILL, SYS_TIME]}}}]}
---
name: caps-drop-all
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: caps-drop-all, namespace: caps}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {capabilities: {drop: [ALL]}}}]}
---
name: caps-any
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: caps-any, namespace: any-caps}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {capabilities: {add: [SYS_ADMIN]}}}]}
---
name: caps-empty
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: caps-empty, namespace: any-caps}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {capabilities: {}}}]}
---
name: ids-defaults
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: ids-defaults, namespace: ids}
  spec: {initContainers: [{name: i, image: 'app:1'}], containers: [{name: app, image: 'app:1'}]}
---
name: ids-from-pod
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: ids-from-pod, namespace: ids}
  spec: {securityContext: {runAsUser: 11, runAsGroup: 12}, containers: [{name: app, image: 'app:1'}]}
---
name: ids-empty-groups
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: ids-empty-groups, namespace: ids}
  spec: {securityContext: {supplementalGroups: []}, containers: [{name: app, image: 'app:1'}]}
---
name: ids-pod-wrong-container-right
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: ids-pod-wrong-container-right, namespace: ids}
  spec: {securityContext: {runAsUser: 1, runAsGroup: 1}, containers: [{name: app, image: 'app:1', securityContext: {runAsUser: 10, runAsGroup: 10}}]}
---
name: ids-two-groups-wrong
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: ids-two-groups-wrong, namespace: ids}
  spec: {securityContext: {supplementalGroups: [1, 10, 2]}, containers: [{name: app, image: 'app:1'}]}
---
name: may-unset
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: may-unset, namespace: may}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: may-wrong
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: may-wrong, namespace: may}
  spec: {securityContext: {fsGroup: 1, supplementalGroups: [2], runAsGroup: 3}, containers: [{name: app, image: 'app:1'}]}
---
name: non-root-pod-uid
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: non-root-pod-uid, namespace: non-root}
  spec: {securityContext: {runAsUser: 5}, containers: [{name: app, image: 'app:1'}]}
---
name: non-root-false-with-uid
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: non-root-false-with-uid, namespace: non-root}
  spec: {securityContext: {runAsUser: 5, runAsNonRoot: false}, containers: [{name: app, image: 'app:1'}]}
---
name: non-root-false-and-root
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: non-root-false-and-root, namespace: non-root}
  spec: {securityContext: {runAsUser: 0, runAsNonRoot: false}, containers: [{name: app, image: 'app:1'}]}
---
name: non-root-default
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: non-root-default, namespace: non-root}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selinux-default
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selinux-default, namespace: selinux}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: selinux-reordered
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selinux-reordered, namespace: selinux}
  spec: {securityContext: {seLinuxOptions: {level: 's0:c2,c1', type: t}}, containers: [{name: app, image: 'app:1'}]}
---
name: selinux-pod-wrong
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selinux-pod-wrong, namespace: selinux}
  spec: {securityContext: {seLinuxOptions: {level: s1, type: u, user: x}}, containers: [{name: app, image: 'app:1'}]}
---
name: selinux-without-options
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selinux-without-options, namespace: selinux-broken}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: seccomp-default
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-default, namespace: seccomp}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: seccomp-field
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-field, namespace: seccomp}
  spec: {securityContext: {seccompProfile: {type: Localhost, localhostProfile: a}}, containers: [{name: app, image: 'app:1'}]}
---
name: seccomp-field-wrong
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-field-wrong, namespace: seccomp}
  spec: {securityContext: {seccompProfile: {type: Unconfined}}, containers: [{name: app, image: 'app:1'}]}
---
name: seccomp-container-field-wrong
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-container-field-wrong, namespace: seccomp}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {seccompProfile: {type: Localhost, localhostProfile: b}}}]}
---
name: seccomp-docker-alias
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-docker-alias, namespace: seccomp, annotations: {seccomp.security.alpha.kubernetes.io/pod: docker/default}}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: seccomp-runtime-alias
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-runtime-alias, namespace: seccomp-docker}
  spec: {securityContext: {seccompProfile: {type: RuntimeDefault}}, containers: [{name: app, image: 'app:1'}]}
---
name: seccomp-unset
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-unset, namespace: seccomp-docker}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: seccomp-any
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-any, namespace: seccomp-any}
  spec: {securityContext: {seccompProfile: {type: Unconfined}}, containers: [{name: app, image: 'app:1'}]}
---
name: seccomp-any-unset
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-any-unset, namespace: seccomp-any}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: seccomp-default-not-allowed
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-default-not-allowed, namespace: defaults-only}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: apparmor-default-only
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: apparmor-default-only, namespace: armor}
  spec: {initContainers: [{name: i, image: 'app:1'}], containers: [{name: app, image: 'app:1'}]}
---
name: apparmor-unrestricted
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: apparmor-unrestricted, namespace: armor, annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: apparmor-empty-value
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: apparmor-empty-value, namespace: armor, annotations: {container.apparmor.security.beta.kubernetes.io/app: ''}}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: apparmor-empty-list
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: apparmor-empty-list, namespace: armor-empty}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: apparmor-empty-list-set
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: apparmor-empty-list-set, namespace: armor-empty, annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default}}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: sysctls-allowed
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: sysctls-allowed, namespace: sysctls}
  spec: {securityContext: {sysctls: [{name: net.core.somaxconn, value: '1'}, {name: kernel.msgmax, value: '1'}, {name: kernel.shm_rmid_forced, value: '1'}]}, containers: [{name: app, image: 'app:1'}]}
---
name: sysctls-forbidden
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: sysctls-forbidden, namespace: sysctls}
  spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_syncookies, value: '1'}, {name: kernel.msgmnb, value: '1'}]}, containers: [{name: app, image: 'app:1'}]}
---
name: sysctls-safe
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: sysctls-safe, namespace: caps}
  spec: {securityContext: {sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: '1'}, {name: net.ipv4.ping_group_range, value: '1'}, {name: net.ipv4.ip_local_port_range, value: '1'}, {name: net.ipv4.ip_local_reserved_ports, value: '1'}]}, containers: [{name: app, image: 'app:1'}]}
---
name: path-exact
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: path-exact, namespace: paths}
  spec: {volumes: [{name: v, hostPath: {path: /data}}], initContainers: [{name: i, image: 'app:1', volumeMounts: [{name: v, mountPath: /v, readOnly: true}]}], containers: [{name: app, image: 'app:1', volumeMounts: [{name: v, mountPath: /v}]}]}
---
name: path-writable
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: path-writable, namespace: paths}
  spec: {volumes: [{name: v, hostPath: {path: /data/tmp/a}}], initContainers: [{name: i, image: 'app:1', volumeMounts: [{name: v, mountPath: /v, readOnly: true}]}], containers: [{name: app, image: 'app:1', volumeMounts: [{name: v, mountPath: /v}]}]}
---
name: path-slash
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: path-slash, namespace: paths}
  spec: {volumes: [{name: v, hostPath: {path: /dev/}}], initContainers: [{name: i, image: 'app:1', volumeMounts: [{name: v, mountPath: /v, readOnly: true}]}], containers: [{name: app, image: 'app:1', volumeMounts: [{name: v, mountPath: /v}]}]}
---
name: path-longer
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: path-longer, namespace: paths}
  spec: {volumes: [{name: v, hostPath: {path: /devices}}], initContainers: [{name: i, image: 'app:1', volumeMounts: [{name: v, mountPath: /v, readOnly: true}]}], containers: [{name: app, image: 'app:1', volumeMounts: [{name: v, mountPath: /v}]}]}
---
name: path-root
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: path-root, namespace: root-path}
  spec: {volumes: [{name: v, hostPath: {path: /etc}}], containers: [{name: app, image: 'app:1'}]}
---
name: volumes-token-as-secret
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: volumes-token-as-secret, namespace: secrets}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: volumes-none
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: volumes-none, namespace: no-volumes}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: volumes-none-no-token
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: volumes-none-no-token, namespace: no-volumes}
  spec: {automountServiceAccountToken: false, containers: [{name: app, image: 'app:1'}]}
---
name: projected-token
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: projected-token, namespace: secrets}
  spec: {volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: token}}]}}], containers: [{name: app, image: 'app:1'}]}
---
name: projected-audience
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: projected-audience, namespace: secrets}
  spec: {volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: token, audience: a}}]}}], containers: [{name: app, image: 'app:1'}]}
---
name: projected-other-path
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: projected-other-path, namespace: secrets}
  spec: {volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}]}}], containers: [{name: app, image: 'app:1'}]}
---
name: projected-root-ca
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: projected-root-ca, namespace: secrets}
  spec: {volumes: [{name: v, projected: {sources: [{configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}}]}}], containers: [{name: app, image: 'app:1'}]}
---
name: projected-whole-ca
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: projected-whole-ca, namespace: secrets}
  spec: {volumes: [{name: v, projected: {sources: [{configMap: {name: kube-root-ca.crt}}]}}], containers: [{name: app, image: 'app:1'}]}
---
name: projected-secret
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: projected-secret, namespace: secrets}
  spec: {volumes: [{name: v, projected: {sources: [{secret: {name: a}}]}}], containers: [{name: app, image: 'app:1'}]}
---
name: projected-labels
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: projected-labels, namespace: secrets}
  spec: {volumes: [{name: v, projected: {sources: [{downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.name}}]}}]}}], containers: [{name: app, image: 'app:1'}]}
---
name: projected-empty
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: projected-empty, namespace: secrets}
  spec: {volumes: [{name: v, projected: {}}], containers: [{name: app, image: 'app:1'}]}
---
name: volumes-names
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: volumes-names, namespace: secrets}
  spec: {volumes: [{name: a, portworxVolume: {volumeID: a}}, {name: b, vsphereVolume: {volumePath: a}}, {name: c, storageos: {volumeName: a}}, {name: d, photonPersistentDisk: {pdID: a}}, {name: e, downwardAPI: {}}, {name: f, fc: {wwids: [a]}}], containers: [{name: app, image: 'app:1'}]}
---
name: runtime-default
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: runtime-default, namespace: runtime}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: runtime-none
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: runtime-none, namespace: runtime-none}
  spec: {runtimeClassName: kata, containers: [{name: app, image: 'app:1'}]}
---
name: proc-default-not-listed
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: proc-default-not-listed, namespace: unmasked}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: escalation-default
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: escalation-default, namespace: escalation}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: escalation-asked
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: escalation-asked, namespace: escalation}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {allowPrivilegeEscalation: true}}]}
---
name: order-first-mutating
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: order-first-mutating, namespace: a-mutates}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: order-unchanged-wins
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: order-unchanged-wins, namespace: a-mutates}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {allowPrivilegeEscalation: false}}]}
---
name: order-own-annotation
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: order-own-annotation, namespace: a-mutates, annotations: {kubernetes.io/psp: b-mutates}}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: update-label
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: update-label, namespace: escalation}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/metadata/labels/a: b}
---
name: update-annotation-removed
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: update-annotation-removed, namespace: escalation}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/metadata/annotations: null}
---
name: update-seccomp-removed
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: update-seccomp-removed, namespace: seccomp}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/metadata/annotations: null}
---
name: generated-name
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: '', namespace: escalation, generateName: gen-}
  spec: {hostPID: true, containers: [{name: app, image: 'app:1'}]}
---
name: no-grant
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: no-grant, namespace: nothing}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: admin-takes-first
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: admin-takes-first, namespace: nothing}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: mirror-has-no-account
as: dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mirror-has-no-account, namespace: caps, annotations: {kubernetes.io/config.mirror: abc}}
  spec: {nodeName: n1, containers: [{name: app, image: 'app:1'}]}
---
name: grant-by-group
as: dev
groups: [trusted]
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: grant-by-group, namespace: nothing}
  spec: {containers: [{name: app, image: 'app:1'}]}
