name: host-directory
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-directory, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/sets, type: Directory}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-link-to-directory
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-link-to-directory, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/link, type: Directory}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-dangling-link
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-dangling-link, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/dangling, type: File}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-char-device
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-char-device, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /dev/null, type: CharDevice}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-block-device
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-block-device, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /dev/vda, type: BlockDevice}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, readOnly: true}]}]
---
name: host-char-as-block
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-char-as-block, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /dev/zero, type: BlockDevice}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-pipe-as-file
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-pipe-as-file, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/pipe, type: File}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-directory-made
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-directory-made, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/new/deep, type: DirectoryOrCreate}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-file-made
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-file-made, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/sets/lock, type: FileOrCreate}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-made-below-file
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-made-below-file, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/file/below, type: DirectoryOrCreate}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-made-in-sys
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-made-in-sys, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /sys/module/nvidia, type: DirectoryOrCreate}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-untyped-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-untyped-absent, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/unmade}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-untyped-in-proc
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-untyped-in-proc, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /proc/driver/nvidia}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-relative
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-relative, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: data/sets}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-untyped-file-in-config
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-untyped-file-in-config, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf}}, {name: b, hostPath: {path: /data/file}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}, {name: b, mountPath: /opt/v/file}]}]
---
name: host-sub-path-of-file
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-sub-path-of-file, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/file, type: File}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPath: part}]}]
---
name: host-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-absent, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/sets/unmade, type: Directory}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: host-read-only-outer
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-read-only-outer, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/sets}}, {name: b, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, readOnly: true}, {name: b, mountPath: /opt/v/unmade}]}]
---
name: host-read-only-with-point
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-read-only-with-point, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data}}, {name: b, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, readOnly: true}, {name: b, mountPath: /opt/v/sets}]}]
---
name: host-sub-path-escapes
decided-by: a link on the node, which leaves the volume
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-sub-path-escapes, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPath: away}]}]
---
name: host-both-ways
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-both-ways, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/sets}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, mountPropagation: Bidirectional}], securityContext: {privileged: true}}]
---
name: host-proc-at-proc
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-proc-at-proc, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /proc}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /proc}]}]
---
name: host-folder-at-proc
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-folder-at-proc, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /data/sets}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /proc}]}]
---
name: sub-path-below-key
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: sub-path-below-key, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPath: app.ini/part}]}]
---
name: sub-path-too-long
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: sub-path-too-long, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPath: ssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssss}]}]
---
name: sub-path-longest
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: sub-path-longest, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPath: sssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssss}]}]
---
name: mount-path-too-long
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mount-path-too-long, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm}]}]
---
name: mount-path-relative
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mount-path-relative, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: "data/a:b"}]}]
---
name: item-too-long
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: item-too-long, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf, items: [{key: SHARD, path: pppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppppp}]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: item-is-dot
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: item-is-dot, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf, items: [{key: SHARD, path: "."}]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: items-alike
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: items-alike, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf, items: [{key: SHARD, path: x}, {key: UP, path: ./x}]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: key-and-folder
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: key-and-folder, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, projected: {sources: [{configMap: {name: conf}}, {secret: {name: keys, items: [{key: pass, path: SHARD/pass}]}}]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: token-and-folder
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: token-and-folder, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: auth}}, {secret: {name: keys, items: [{key: pass, path: auth/pass}]}}]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: optional-item-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: optional-item-absent, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, secret: {secretName: keys, optional: true, items: [{key: none, path: x}, {key: pass, path: x/y}]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: mount-in-sys
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mount-in-sys, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /sys/cache}]}]
---
name: mount-over-cgroups
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mount-over-cgroups, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /sys/fs/cgroup}]}]
---
name: empty-dir-at-dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: empty-dir-at-dev, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /dev}]}]
---
name: empty-dir-at-dev-privileged
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: empty-dir-at-dev-privileged, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /dev}], securityContext: {privileged: true}}]
---
name: host-dev-at-dev
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: host-dev-at-dev, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, hostPath: {path: /dev}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /dev}], securityContext: {privileged: true}}]
---
name: folder-over-dev-null
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: folder-over-dev-null, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /dev/null}]}]
---
name: folder-over-passwd
decided-by: the image, where that is a file
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: folder-over-passwd, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /etc/passwd}]}]
---
name: file-over-hosts
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: file-over-hosts, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /etc/hosts, subPath: app.ini}]}]
---
name: file-over-dev-shm
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: file-over-dev-shm, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /dev/shm, subPath: app.ini}]}]
---
name: file-in-token
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: file-in-token, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf}}]
    automountServiceAccountToken: true
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /var/run/secrets/kubernetes.io/serviceaccount/extra, subPath: app.ini}]}]
---
name: config-around-token
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: config-around-token, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf}}]
    automountServiceAccountToken: true
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /var/run/secrets}]}]
---
name: read-only-around-token
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: read-only-around-token, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    automountServiceAccountToken: true
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /var/run/secrets, readOnly: true}]}]
