name: script-not-executable
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-not-executable, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/run.sh]}]
---
name: script-executable
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-executable, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts, defaultMode: 0755}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/run.sh]}]
---
name: script-item-mode
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-item-mode, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts, items: [{key: run.sh, path: bin/go, mode: 0555}]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/bin/go]}]
---
name: script-by-sub-path
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-by-sub-path, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/run, subPath: run.sh}], command: [/opt/run]}]
---
name: script-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-absent, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts, defaultMode: 0755}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/start.sh]}]
---
name: script-for-root-only
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-for-root-only, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts, defaultMode: 0700}}]
    securityContext: {runAsUser: 1000}
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/run.sh]}]
---
name: script-for-fs-group
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-for-fs-group, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts, defaultMode: 0750}}]
    securityContext: {runAsUser: 1000, fsGroup: 2000}
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/run.sh]}]
---
name: script-for-root-to-run
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-for-root-to-run, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts, defaultMode: 0744}}]
    securityContext: {runAsUser: 1000}
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/run.sh]}]
---
name: script-without-capabilities
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-without-capabilities, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts, defaultMode: 0744}}]
    securityContext: {runAsUser: 1000}
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/run.sh], securityContext: {capabilities: {drop: [ALL]}}}]
---
name: script-without-interpreter
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-without-interpreter, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts, defaultMode: 0755}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/bare.sh]}]
---
name: script-with-crlf
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-with-crlf, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts, defaultMode: 0755}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/dos.sh]}]
---
name: script-relative
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-relative, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], workingDir: /opt/v, command: [./run.sh]}]
---
name: script-in-empty-dir
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-in-empty-dir, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/run.sh]}]
---
name: script-copied-in
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: script-copied-in, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    initContainers: [{name: first, image: "registry.example/tools:1", command: [cp, /bin/busybox, /opt/v/true], volumeMounts: [{name: a, mountPath: /opt/v}]}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [/opt/v/true]}]
---
name: command-empty
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: command-empty, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", command: [""]}]
---
name: command-in-one-word
decided-by: the image, which has no program of that name
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: command-in-one-word, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", command: ["sh -c true"]}]
---
name: path-unexpanded
decided-by: the image, which has no such program in /opt/bin
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: path-unexpanded, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", command: ["true"], env: [{name: PATH, value: "/opt/bin:$PATH"}]}]
---
name: path-empty
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: path-empty, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", command: ["true"], env: [{name: PATH, value: ""}]}]
---
name: path-unexpanded-full-name
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: path-unexpanded-full-name, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", command: [/bin/true], env: [{name: PATH, value: "/opt/bin:$(PATH)"}]}]
---
name: folder-relative
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: folder-relative, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", workingDir: app}]
---
name: folder-made
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: folder-made, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", workingDir: /work/new, securityContext: {readOnlyRootFilesystem: true, runAsUser: 1000}}]
---
name: folder-in-config
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: folder-in-config, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], workingDir: /opt/v/run}]
---
name: folder-of-items
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: folder-of-items, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: scripts, items: [{key: run.sh, path: bin/go}]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], workingDir: /opt/v/bin}]
---
name: folder-is-file
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: folder-is-file, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/app, subPath: app.ini}], workingDir: /opt/app}]
---
name: folder-in-read-only
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: folder-in-read-only, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, readOnly: true}], workingDir: /opt/v/run}]
---
name: log-in-proc
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: log-in-proc, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", terminationMessagePath: /proc/last}]
---
name: log-to-stdout
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: log-to-stdout, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", terminationMessagePath: /dev/stdout}]
---
name: log-is-volume
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: log-is-volume, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], terminationMessagePath: /opt/v}]
---
name: log-in-read-only
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: log-in-read-only, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, readOnly: true}], terminationMessagePath: /opt/v/last}]
---
name: variable-of-96ki
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: variable-of-96ki, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", env: [{name: S, value: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}, {name: A, value: "$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)"}, {name: B, value: "$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)"}, {name: C, value: "$(B)$(B)$(B)"}]}]
---
name: variable-of-128ki
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: variable-of-128ki, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", env: [{name: S, value: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}, {name: A, value: "$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)"}, {name: B, value: "$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)"}, {name: C, value: "$(B)$(B)$(B)$(B)"}]}]
---
name: argument-of-128ki
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: argument-of-128ki, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", command: ["true", "$(B)$(B)$(B)$(B)"], env: [{name: S, value: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}, {name: A, value: "$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)"}, {name: B, value: "$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)"}]}]
---
name: variables-of-7mi
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: variables-of-7mi, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", env: [{name: S, value: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}, {name: A, value: "$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)$(S)"}, {name: B, value: "$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)$(A)"}, {name: C, value: "$(B)$(B)$(B)"}], command: ["true", $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C), $(C)]}]
---
name: service-in-expr
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: service-in-expr, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPathExpr: "$(VLLM_SERVICE_HOST)"}]}]
---
name: service-links-off
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: service-links-off, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    enableServiceLinks: false
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPathExpr: "$(VLLM_SERVICE_HOST)"}]}]
---
name: service-headless
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: service-headless, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPathExpr: "$(PEERS_SERVICE_HOST)"}]}]
---
name: service-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: service-absent, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPathExpr: "$(METRICS_PORT)"}]}]
---
name: service-of-the-api
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: service-of-the-api, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    enableServiceLinks: false
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPathExpr: "$(KUBERNETES_SERVICE_PORT)"}]}]
---
name: service-port-by-name
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: service-port-by-name, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, subPathExpr: "$(VLLM_SERVICE_PORT_OPEN_AI)-$(VLLM_PORT_8000_TCP_PROTO)"}]}]
---
name: service-sets-port
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: service-sets-port, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", command: [test, "$(VLLM_PORT)", "=", "tcp://127.77.0.9:8000"]}]
---
name: hook-runs
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: hook-runs, namespace: lab}
  spec:
    restartPolicy: Never
    terminationGracePeriodSeconds: 1
    containers: [{name: main, image: "registry.example/tools:1", command: [sleep, "8"], lifecycle: {postStart: {exec: {command: ["true"]}}}}]
---
name: hook-on-socket
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: hook-on-socket, namespace: lab}
  spec:
    restartPolicy: Never
    terminationGracePeriodSeconds: 1
    containers: [{name: main, image: "registry.example/tools:1", command: [sleep, "40"], lifecycle: {postStart: {tcpSocket: {port: 80}}}}]
---
name: hook-on-unnamed-port
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: hook-on-unnamed-port, namespace: lab}
  spec:
    restartPolicy: Never
    terminationGracePeriodSeconds: 1
    containers: [{name: main, image: "registry.example/tools:1", command: [sleep, "40"], lifecycle: {postStart: {httpGet: {port: admin}}}}]
---
name: hook-not-executable
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: hook-not-executable, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, configMap: {name: scripts}}]
    terminationGracePeriodSeconds: 1
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}], command: [sleep, "40"], lifecycle: {postStart: {exec: {command: [/opt/v/run.sh]}}}}]
---
name: cpu-in-millions
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: cpu-in-millions, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", resources: {requests: {cpu: 10m}, limits: {cpu: 500M}}}]
---
name: cpu-in-thousands
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: cpu-in-thousands, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", resources: {requests: {cpu: 10m}, limits: {cpu: 500k}}}]
---
name: memory-1mi
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: memory-1mi, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", resources: {limits: {memory: 1Mi}}}]
---
name: memory-8mi
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: memory-8mi, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", resources: {limits: {memory: 8Mi}}}]
---
name: capability-unknown
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: capability-unknown, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {capabilities: {add: [CAP_NET_ADMIN, GPU], drop: [all]}}}]
---
name: non-root-by-name
decided-by: the image, whose user is no number
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: non-root-by-name, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:named-user", securityContext: {runAsNonRoot: true}}]
---
name: non-root-by-number
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: non-root-by-number, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:numeric-user", securityContext: {runAsNonRoot: true, runAsGroup: 5}}]
---
name: highest-user
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: highest-user, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    securityContext: {runAsUser: 2147483647, runAsGroup: 2147483647, supplementalGroups: [0, 2147483647]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: root-sidecar
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: root-sidecar, namespace: lab}
  spec:
    restartPolicy: Never
    hostNetwork: true
    securityContext: {runAsNonRoot: true, runAsUser: 1000}
    initContainers: [{name: first, image: "registry.example/tools:1", restartPolicy: Always, command: [sleep, "40"], securityContext: {runAsUser: 0}}]
    containers: [{name: main, image: "registry.example/tools:1"}]
