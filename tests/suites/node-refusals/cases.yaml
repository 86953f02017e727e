name: file-in-secret
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: file-in-secret, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, secret: {secretName: keys}}, {name: b, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/k}, {name: b, mountPath: /opt/k/app.ini, subPath: app.ini}]}]
---
name: read-only-outer
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: read-only-outer, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}, {name: b, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/a, readOnly: true}, {name: b, mountPath: /opt/a/conf}]}]
---
name: config-at-etc
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: config-at-etc, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /etc}]}]
---
name: secret-at-run-secrets
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: secret-at-run-secrets, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, secret: {secretName: keys}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /run/secrets}]}]
---
name: item-file-and-folder
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: item-file-and-folder, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, configMap: {name: conf, items: [{key: SHARD, path: x}, {key: UP, path: x/y}]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}]}]
---
name: unknown-medium
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: unknown-medium, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {medium: SSD}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}]}]
---
name: absent-key-in-secret
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: absent-key-in-secret, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, secret: {secretName: keys}}, {name: b, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/k}, {name: b, mountPath: /opt/k/more, subPath: more}]}]
---
name: file-in-empty-dir
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: file-in-empty-dir, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}, {name: b, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/a}, {name: b, mountPath: /opt/a/app.ini, subPath: app.ini}]}]
---
name: own-key-in-itself
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: own-key-in-itself, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}, {name: a, mountPath: /opt/c/app.ini, subPath: app.ini}]}]
---
name: host-file-in-config
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-file-in-config, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, configMap: {name: conf}}, {name: b, hostPath: {path: /etc/machine-id, type: File}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}, {name: b, mountPath: /opt/c/id}]}]
---
name: folder-in-file
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: folder-in-file, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, configMap: {name: conf}}, {name: b, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/f, subPath: app.ini}, {name: b, mountPath: /opt/f/d}]}]
---
name: empty-dir-at-proc
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: empty-dir-at-proc, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /proc}]}]
---
name: in-proc-sys
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: in-proc-sys, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /proc/sys/vm}]}]
---
name: over-meminfo
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: over-meminfo, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /proc/meminfo, subPath: app.ini}]}]
---
name: log-in-config
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: log-in-config, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}], terminationMessagePath: /opt/c/last}]
---
name: config-at-dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: config-at-dev, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /dev}]}]
---
name: empty-dir-at-root
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: empty-dir-at-root, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /}]}]
---
name: unused-bad-medium
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: unused-bad-medium, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {medium: SSD}}]
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: expr-from-config
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: expr-from-config, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /out, subPathExpr: "$(SHARD)"}], envFrom: [{configMapRef: {name: conf}}]}]
---
name: expr-prefixed
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: expr-prefixed, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /out, subPathExpr: "$(SHARD)"}], envFrom: [{prefix: C_, configMapRef: {name: conf}}]}]
---
name: expr-empty
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: expr-empty, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /out, subPathExpr: "x$(NONE)"}], envFrom: [{configMapRef: {name: conf}}]}]
---
name: expr-climbs
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: expr-climbs, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /out, subPathExpr: "$(UP)"}], envFrom: [{configMapRef: {name: conf}}]}]
---
name: expr-escaped
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: expr-escaped, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /out, subPathExpr: "$$(JOB)"}]}]
---
name: expr-absent-label
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: expr-absent-label, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /out, subPathExpr: "$(T)"}], env: [{name: T, valueFrom: {fieldRef: {fieldPath: "metadata.labels['team']"}}}]}]
---
name: env-nul
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: env-nul, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", env: [{name: Z, valueFrom: {secretKeyRef: {name: raw, key: zero}}}]}]
---
name: env-latin
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: env-latin, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", env: [{name: Z, valueFrom: {secretKeyRef: {name: raw, key: latin}}}]}]
---
name: env-overridden
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: env-overridden, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", envFrom: [{secretRef: {name: raw}}], env: [{name: zero, value: a}, {name: latin, value: b}]}]
---
name: env-binary-optional
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: env-binary-optional, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", env: [{name: Z, valueFrom: {configMapKeyRef: {name: conf, key: icon, optional: true}}}]}]
---
name: env-other-container
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: env-other-container, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", env: [{name: Z, valueFrom: {resourceFieldRef: {containerName: side, resource: limits.cpu}}}]}]
---
name: argument-nul
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: argument-nul, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", command: [echo, "a\0b"]}]
---
name: image-empty-tag
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: image-empty-tag, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:"}]
---
name: image-with-scheme
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: image-with-scheme, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "https://registry.example/tools:1"}]
---
name: memory-400ki
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: memory-400ki, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", resources: {limits: {memory: 400Ki}}}]
---
name: memory-16mi
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: memory-16mi, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", resources: {limits: {memory: 16Mi}}}]
---
name: unlisted-gpus
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: unlisted-gpus, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", resources: {limits: {amd.com/gpu: 2}}}]
---
name: os-label
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: os-label, labels: {kubernetes.io/os: windows}, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: group-alone
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: group-alone, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {runAsGroup: 3000}
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {runAsUser: 3000}}]
---
name: unmapped-fs-group
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: unmapped-fs-group, namespace: lab}
  spec:
    restartPolicy: Never
    hostUsers: false
    securityContext: {fsGroup: 70000}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: long-name
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn.nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn.nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn.nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: range-reversed
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-reversed, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.ip_local_port_range, value: "60000 2000"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: keepalive-with-unit
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: keepalive-with-unit, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_time, value: "60s"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: inline-csi-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: inline-csi-absent, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, csi: {driver: none.example.com}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}]}]
