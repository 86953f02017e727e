name: fqdn-of-64
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: fqdn-of-64, namespace: lab}
  spec:
    restartPolicy: Never
    hostname: hhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhh
    subdomain: s
    setHostnameAsFQDN: true
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: fqdn-far-too-long
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: fqdn-far-too-long, namespace: lab}
  spec:
    restartPolicy: Never
    hostname: hhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhh
    subdomain: peers
    setHostnameAsFQDN: true
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: fqdn-on-host-network
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: fqdn-on-host-network, namespace: lab}
  spec:
    restartPolicy: Never
    hostname: hhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhh
    subdomain: peers
    setHostnameAsFQDN: true
    hostNetwork: true
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: longest-name
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn.nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn.nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn.nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: last-mapped-user
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: last-mapped-user, namespace: lab}
  spec:
    restartPolicy: Never
    hostUsers: false
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {runAsUser: 65535}}]
---
name: strict-groups
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: strict-groups, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {supplementalGroupsPolicy: Strict}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: reserved-ports
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: reserved-ports, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.ip_local_reserved_ports, value: "8080,9000-9010"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: reserved-ports-spaced
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: reserved-ports-spaced, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.ip_local_reserved_ports, value: "8080;9000"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: rmem-with-commas
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: rmem-with-commas, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: "4096,87380,6291456"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: syncookies-word
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: syncookies-word, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.tcp_syncookies, value: "true"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: range-below-1024
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-below-1024, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.ip_local_port_range, value: "1500 60000"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: ceph-volume
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: ceph-volume, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, cephfs: {monitors: ["127.0.0.1:6789"]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}]}]
---
name: huge-pages-unrequested
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: huge-pages-unrequested, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {medium: HugePages-2Mi}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}]}]
---
name: git-repo
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: git-repo, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, gitRepo: {repository: /none}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}]}]
---
name: downward-other-container
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: downward-other-container, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, downwardAPI: {items: [{path: c, resourceFieldRef: {containerName: side, resource: limits.cpu}}]}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}]}]
---
name: memory-in-thousandths
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: memory-in-thousandths, namespace: lab}
  spec:
    restartPolicy: Never
    automountServiceAccountToken: false
    containers: [{name: main, image: "registry.example/tools:1", resources: {limits: {memory: 256m}}}]
---
name: size-in-thousandths
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: size-in-thousandths, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, emptyDir: {medium: Memory, sizeLimit: 64m}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/c}]}]
---
name: file-in-projected
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: file-in-projected, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, projected: {sources: [{secret: {name: keys}}]}}, {name: b, configMap: {name: conf}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/k}, {name: b, mountPath: /opt/k/d/app.ini, subPath: app.ini}]}]
---
name: usual-socket
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: usual-socket, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, hostPath: {path: /run/containerd/containerd.sock, type: Socket}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/s}]}]
---
name: absent-socket
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: absent-socket, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, hostPath: {path: /var/run/docker.sock, type: Socket}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/s}]}]
---
name: file-as-directory
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: file-as-directory, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, hostPath: {path: /etc/machine-id, type: Directory}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/s}]}]
---
name: file-in-absent-folder
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: file-in-absent-folder, namespace: lab}
  spec:
    restartPolicy: Never
    volumes: [{name: a, hostPath: {path: /run/nvidia/ready, type: FileOrCreate}}]
    containers: [{name: main, image: "registry.example/tools:1", volumeMounts: [{name: a, mountPath: /opt/s}]}]
---
name: seccomp-not-json
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seccomp-not-json, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {seccompProfile: {type: Localhost, localhostProfile: cut.json}}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: handler-without-program
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: handler-without-program, namespace: lab}
  spec:
    restartPolicy: Never
    runtimeClassName: hollow
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: handler-without-shim
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: handler-without-shim, namespace: lab}
  spec:
    restartPolicy: Never
    runtimeClassName: shimless
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: wmem-max
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: wmem-max, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.core.wmem_max, value: "1048576"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: backlog
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: backlog, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.core.netdev_max_backlog, value: "5000"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: tcp-mem
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: tcp-mem, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.ipv4.tcp_mem, value: "1000 2000 3000"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: somaxconn
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: somaxconn, namespace: lab}
  spec:
    restartPolicy: Never
    securityContext: {sysctls: [{name: net.core.somaxconn, value: "4096"}]}
    containers: [{name: main, image: "registry.example/tools:1"}]
---
name: profile-with-prefix
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: profile-with-prefix, namespace: lab}
  spec:
    restartPolicy: Never
    containers: [{name: main, image: "registry.example/tools:1", securityContext: {appArmorProfile: {type: Localhost, localhostProfile: localhost/open}}}]
