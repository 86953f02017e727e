name: bandwidth-in-words
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: bandwidth-in-words, namespace: lab, annotations: {kubernetes.io/ingress-bandwidth: "10Mbps"}}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: bandwidth
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: bandwidth, namespace: lab, annotations: {kubernetes.io/ingress-bandwidth: "10M"}}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: bandwidth-on-host-network
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: bandwidth-on-host-network, namespace: lab, annotations: {kubernetes.io/ingress-bandwidth: "10Mbps"}}
  spec:
    restartPolicy: Never
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: selinux-level-malformed
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selinux-level-malformed, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {seLinuxOptions: {level: "c123,c456"}}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: selinux-level
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selinux-level, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {seLinuxOptions: {level: "s0:c123,c456", type: spc_t}}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: selinux-level-of-container
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selinux-level-of-container, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {seLinuxOptions: {level: high}}}]
---
name: many-search-domains
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: many-search-domains, namespace: lab}
  spec:
    restartPolicy: Never
    dnsPolicy: None
    dnsConfig: {nameservers: [127.0.0.53], options: [{name: ndots, value: many}], searches: [d0.example, d1.example, d2.example, d3.example, d4.example, d5.example, d6.example, d7.example, d8.example, d9.example, d10.example, d11.example, d12.example, d13.example, d14.example, d15.example, d16.example, d17.example, d18.example, d19.example, d20.example, d21.example, d22.example, d23.example, d24.example, d25.example, d26.example, d27.example, d28.example, d29.example, d30.example, d31.example]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: root-group-alone
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: root-group-alone, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {runAsGroup: 0}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: user-namespace-with-sys
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: user-namespace-with-sys, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, hostPath: {path: /sys/kernel}}]
    hostUsers: false
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: user-namespace-with-disk
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: user-namespace-with-disk, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, hostPath: {path: /var/log}}]
    hostUsers: false
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v}]}]
---
name: user-namespace-ping
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: user-namespace-ping, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.ping_group_range, value: "0 2147483647"}]}
    hostUsers: false
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: read-only-recursively
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: read-only-recursively, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/v, readOnly: true, recursiveReadOnly: Enabled}]}]
---
name: ping-for-all
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: ping-for-all, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.ping_group_range, value: "0 2147483647"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: port-start-in-range
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: port-start-in-range, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "40000"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: port-range-from-1
decided-by: the runtime, which may lower ip_unprivileged_port_start first
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: port-range-from-1, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.ip_local_port_range, value: "1 65535"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: ipv6-off-in-words
decided-by: the kernel, since 6.1 ignores the value and 6.12 refuses it
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: ipv6-off-in-words, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv6.conf.all.disable_ipv6, value: "true"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: ipv6-off-with-slashes
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: ipv6-off-with-slashes, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net/ipv6/conf/all/disable_ipv6, value: "1"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: sysctl-misspelt
decided-by: the kernel, which has no such sysctl
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: sysctl-misspelt, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_interval, value: "30"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: congestion-control
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: congestion-control, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.tcp_congestion_control, value: "reno"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: shm-with-unit
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: shm-with-unit, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: kernel.shmmni, value: "4k"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: queue-of-none
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: queue-of-none, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: fs.mqueue.msg_max, value: "0"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: semaphores
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: semaphores, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: kernel.sem, value: "250 32000 100 128"}, {name: kernel.shmmax, value: "18446744073692774399"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: map-count
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: map-count, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: vm.max_map_count, value: "262144"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: profile-complains
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: profile-complains, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {appArmorProfile: {type: Localhost, localhostProfile: lenient}}}]
---
name: profile-name-cut
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: profile-name-cut, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {appArmorProfile: {type: Localhost, localhostProfile: lenien}}}]
---
name: profile-named-unconfined
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: profile-named-unconfined, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {appArmorProfile: {type: Localhost, localhostProfile: unconfined}}}]
---
name: profile-absent-privileged
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: profile-absent-privileged, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {appArmorProfile: {type: Localhost, localhostProfile: absent}, privileged: true}}]
---
name: profile-overridden
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: profile-overridden, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {appArmorProfile: {type: Localhost, localhostProfile: absent}}
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {appArmorProfile: {type: RuntimeDefault}}}]
---
name: seccomp-installed
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-installed, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {seccompProfile: {type: Localhost, localhostProfile: team//allow.json}}}]
---
name: seccomp-blank
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-blank, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {seccompProfile: {type: Localhost, localhostProfile: blank.json}}}]
---
name: seccomp-unknown-action
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-unknown-action, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {seccompProfile: {type: Localhost, localhostProfile: typo.json}}}]
---
name: seccomp-is-folder
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-is-folder, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {seccompProfile: {type: Localhost, localhostProfile: team}}}]
---
name: seccomp-absent-privileged
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-absent-privileged, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {seccompProfile: {type: Localhost, localhostProfile: absent.json}, privileged: true}}]
---
name: seccomp-overridden
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-overridden, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {seccompProfile: {type: Localhost, localhostProfile: absent.json}}
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {seccompProfile: {type: RuntimeDefault}}}]
---
name: second-handler
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: second-handler, namespace: lab}
  spec:
    restartPolicy: Never
    runtimeClassName: second
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: overhead-too-large
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: overhead-too-large, namespace: lab}
  spec:
    restartPolicy: Never
    runtimeClassName: heavy
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: huge-pages-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: huge-pages-absent, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", resources: {limits: {hugepages-2Mi: 2Mi, memory: 32Mi}}}]
---
name: selector-unmet
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: selector-unmet, namespace: lab}
  spec:
    restartPolicy: Never
    nodeSelector: {pool: other}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: pod-affinity-unmet
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: pod-affinity-unmet, namespace: lab}
  spec:
    restartPolicy: Never
    affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: none}}}]}}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: never-pulled
decided-by: the images that the node has
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: never-pulled, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:2", imagePullPolicy: Never}]
---
name: pull-secret-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: pull-secret-absent, namespace: lab}
  spec:
    restartPolicy: Never
    imagePullSecrets: [{name: none}]
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: device-claim-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: device-claim-absent, namespace: lab}
  spec:
    restartPolicy: Never
    resourceClaims: [{name: gpu, resourceClaimName: none}]
    containers: [{name: main, image: "registry.example/tools:1", resources: {claims: [{name: gpu}]}}]
