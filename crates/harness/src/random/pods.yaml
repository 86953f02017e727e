# Pods that are nearly always valid, over all the fields of the newest version. ../grammar.rs explains the notation.
pod: {$all: [$podBody], apiVersion: v1, kind: Pod}
podBody:
  $all:
  - metadata: $metadata
  - spec: {volumes?55: {$many: $volume}, resourceClaims?4: {$many: $resourceClaim}}
  - $one: [$ordinary, $ordinary, $ordinary, $ordinary, $ordinary, $ordinary, $hardened, $hardened, $hardened, $special]
  - spec: {$all: [$lifetime, $network, $placement]}

ordinary:
  $one:
  - metadata: {namespace: open|open|open|baseline|warned|warned|pinned|limited|limited|metered|metered|scoped}
  - metadata: {namespace: open}
    spec: {$one?40: [{serviceAccountName: builder|tokenless|confined|default}, {serviceAccount: builder}]}
  spec:
    containers: {$many: {$all: [$container, {securityContext?30: $privileges}]}}
    initContainers?20: {$many: {$all: [$initContainer, {securityContext?30: $privileges}]}}
    securityContext?30: $podPrivileges
    os?5: {name: linux}
    hostIPC?3: $bool
    $one?10: [{hostPID: $bool}, {shareProcessNamespace: $bool}, {hostUsers: $bool}]

hardened:
  metadata: {namespace: restricted|restricted|baseline|warned|pinned}
  spec:
    containers: {$many: {$all: [$container, $confinement]}}
    initContainers?20: {$many: {$all: [$initContainer, $confinement]}}
    securityContext:
      $all?15: [$podPrivileges]
      runAsNonRoot?95: true
      seccompProfile?95: {type: RuntimeDefault}
    hostUsers?8: $bool

confinement:
  securityContext:
    allowPrivilegeEscalation?97: false
    capabilities?97: {drop: [ALL], add?10: [NET_BIND_SERVICE|NET_BIND_SERVICE|CHOWN]}
    readOnlyRootFilesystem?40: true
    runAsUser?20: $id

special:
  metadata: {namespace: open|open|baseline|warned}
  $one:
  - spec:
      os: {name: windows}
      securityContext?50: {windowsOptions: $windows, runAsNonRoot?30: true}
      containers: {$many: {$all: [$container, {securityContext?40: {windowsOptions: $windows}}]}}
  - spec:
      hostNetwork: true
      securityContext: {windowsOptions: {hostProcess: true, runAsUserName?50: 'NT AUTHORITY\SYSTEM'}}
      containers: {$many: $basics}
  - spec:
      hostNetwork: true
      containers: {$many: {$all: [$basics, {ports?70: {$many: {containerPort: $port, protocol?30: $protocol}}}]}}
      initContainers?20: [{$all: [$basics, {ports: [{containerPort: $port}]}]}]
  - metadata: {namespace: open|limited|metered|scoped}
    spec:
      resources: {$one: [{limits: $large}, {requests: $large}, {requests: $large, limits: $large}]}
      containers: {$many: {$all: [$basics, {resources?50: {requests?70: $small, limits?40: $medium}}]}}
  - metadata:
      annotations:
        container.apparmor.security.beta.kubernetes.io/main?60: runtime/default|unconfined|localhost/web
        container.seccomp.security.alpha.kubernetes.io/main?30: $seccompAnnotation
        seccomp.security.alpha.kubernetes.io/pod?30: $seccompAnnotation
    spec:
      securityContext?40: {appArmorProfile?50: $profile, seccompProfile?50: $profile}
      containers: [{name: main, image: $image, securityContext?40: {appArmorProfile?50: $profile, seccompProfile?50: $profile}}]
  - metadata: {annotations: {kubernetes.io/config.mirror: abc}}
    spec: {nodeName: node-1, containers: [$container]}

bool: {$one: [true, false]}
id: {$one: [0, 1000, 1000, 65534, 2147483647]}
port: $1024..60000
mode: {$one: [0, 256, 420, 511]}
protocol: TCP|UDP|SCTP
image: registry.example/web:1.4|busybox|nginx:latest|localhost:5000/team/app|app:v2@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
seccompAnnotation: runtime/default|docker/default|unconfined|localhost/web
reference: {name: settings|tls, optional?30: $bool}
secretRef: {name: tls|storage}
labels: {app: web|db|train, tier?40: front|back|, example.org/team?20: Data_1.x}

metadata:
  name: web|train-0|db.primary|7-up|a
  labels?50: $labels
  annotations?15:
    note?50: any text, even ünïcode
    Example.org/Owner?30: ""
    controller.kubernetes.io/pod-deletion-cost?20: 10|-5|0
    scheduler.alpha.kubernetes.io/critical-pod?10: ""
    scheduler.alpha.kubernetes.io/tolerations?10: '[{"key":"a","operator":"Exists"}]'
    security.alpha.kubernetes.io/sysctls?5: kernel.shm_rmid_forced=1
  finalizers?4: {$some: [example.org/keep, orphan, kubernetes]}
  ownerReferences?4:
  - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: 1c0ffee, controller?60: $bool, blockOwnerDeletion?40: $bool}

lifetime:
  restartPolicy?30: Always|OnFailure|Never
  terminationGracePeriodSeconds?15: {$one: [0, 5, 60, 600, -1]}
  activeDeadlineSeconds?10: $1..9000
  automountServiceAccountToken?12: $bool
  enableServiceLinks?6: $bool
  imagePullSecrets?8: {$many: {name: registry|registry|mirror}}
  readinessGates?4: {$many: {conditionType: example.org/ready-^|Warm}}

network:
  hostname?6: web|node-1
  subdomain?6: workers
  setHostnameAsFQDN?3: $bool
  hostAliases?5: {$many: {ip: '10.0.0.^|10.1.2.3|fd00::^|2001:DB8:0::1', hostnames: {$some: [db, cache.local, a.b.c]}}}
  $one?15:
  - {dnsPolicy: ClusterFirst|Default|ClusterFirstWithHostNet, dnsConfig?40: $dns}
  - {dnsPolicy: None, dnsConfig: {$all: [$dns], nameservers: [10.0.0.10]}}

dns:
  nameservers?50: {$some: [10.0.0.10, 192.0.2.53, 'fd00::a']}
  searches?50: {$some: [svc.cluster.local, example.org., corp]}
  options?50: {$some: [{name: ndots, value: "2"}, {name: edns0}]}

placement:
  $one?8: [{nodeName: node-1}, {schedulingGates: {$some: [{name: example.org/quota}, {name: wait}]}}]
  nodeSelector?15:
    pool?50: gpu|gpu|cpu
    kubernetes.io/os?40: linux
    beta.kubernetes.io/arch?10: amd64
    node-role.kubernetes.io/master?5: ""
  tolerations?20: {$many: $toleration}
  affinity?18: {nodeAffinity?55: $nodeAffinity, podAffinity?30: $podAffinity, podAntiAffinity?40: $podAffinity}
  topologySpreadConstraints?8:
    $some:
    - {$all: [$spread], topologyKey: kubernetes.io/hostname}
    - {$all: [$spread], topologyKey: topology.kubernetes.io/zone|failure-domain.beta.kubernetes.io/zone}
  schedulerName?3: default-scheduler|volcano
  runtimeClassName?10: plain|sandboxed|sandboxed|nvidia|nvidia
  $one?15:
  - priorityClassName: high|high|patient|usual|system-cluster-critical|system-node-critical
  - {priorityClassName: high, priority?60: 1000, preemptionPolicy?60: PreemptLowerPriority}

toleration:
  $one:
  - {key: nvidia.com/gpu|dedicated, operator?50: Equal, value?70: ml, effect?60: NoSchedule|PreferNoSchedule|NoExecute}
  - {key?80: nvidia.com/gpu|node-role.kubernetes.io/master, operator: Exists, effect?50: NoSchedule|NoExecute}
  - key: node.kubernetes.io/not-ready|node.kubernetes.io/unreachable
    operator: Exists
    effect: NoExecute
    tolerationSeconds?70: $0..600

nodeAffinity:
  requiredDuringSchedulingIgnoredDuringExecution?70: {nodeSelectorTerms: {$many: $nodeTerm}}
  preferredDuringSchedulingIgnoredDuringExecution?40: {$many: {weight: $1..100, preference: $nodeTerm}}

nodeTerm:
  matchExpressions?85:
    $many:
      key: pool|topology.kubernetes.io/zone|cores|beta.kubernetes.io/instance-type
      $one: [$expression, $expression, {operator: Gt|Lt, values: ["8"]}]
  matchFields?15: [{key: metadata.name, operator: In|NotIn, values: [node-1]}]

expression: {$one: [{operator: In|NotIn, values: {$some: [a, b, gpu]}}, {operator: Exists|DoesNotExist}]}
selector:
  matchLabels?70: {role: web|db}
  matchExpressions?40: {$many: {$all: [$expression], key: track|example.org/shard}}

podAffinity:
  requiredDuringSchedulingIgnoredDuringExecution?60: {$many: $podTerm}
  preferredDuringSchedulingIgnoredDuringExecution?50: {$many: {weight: $1..100, podAffinityTerm: $podTerm}}

podTerm:
  $all?90: [{labelSelector: $selector, matchLabelKeys?20: {$some: [app, revision]}, mismatchLabelKeys?15: [tier]}]
  topologyKey: kubernetes.io/hostname|topology.kubernetes.io/zone|failure-domain.beta.kubernetes.io/region
  namespaces?15: {$some: [open, default]}
  namespaceSelector?15: $selector

spread:
  $all?85: [{labelSelector: $selector, matchLabelKeys?25: {$some: [app, tier, revision]}}]
  $one?100: [{whenUnsatisfiable: DoNotSchedule, minDomains?30: $1..5}, {whenUnsatisfiable: ScheduleAnyway}]
  maxSkew: $1..3
  nodeAffinityPolicy?20: Honor|Ignore
  nodeTaintsPolicy?20: Honor|Ignore

resourceClaim:
  $one: [{resourceClaimName: gpu}, {resourceClaimTemplateName: gpu-template}]
  name: {$new: claim}

profile: {$one: [{type: RuntimeDefault|RuntimeDefault|Unconfined}, {type: Localhost, localhostProfile: web|profiles/a.json}]}
seLinux: {type?50: container_t|container_init_t|container_engine_t|spc_t, level?60: 's0:c1,c2', user?10: system_u, role?10: system_r}
windows:
  runAsUserName?60: 'ContainerUser|CORP\web|corp.example\a.b'
  gmsaCredentialSpecName?25: web-account
  gmsaCredentialSpec?15: '{"a":1}'
  hostProcess?15: false

identity:
  runAsUser?35: $id
  runAsGroup?25: $id
  runAsNonRoot?30: $bool
  seLinuxOptions?12: $seLinux
  seccompProfile?25: $profile
  appArmorProfile?15: $profile
  windowsOptions?3: $windows

privileges:
  $all: [$identity]
  $one?50: [{privileged: $bool}, {allowPrivilegeEscalation: $bool}, {privileged: false, allowPrivilegeEscalation: false}]
  capabilities?35:
    add?60: {$some: [NET_BIND_SERVICE, CHOWN, NET_RAW, SYS_ADMIN, NET_ADMIN, CAP_SYS_ADMIN]}
    drop?60: {$some: [ALL, NET_RAW, all]}
  readOnlyRootFilesystem?25: $bool
  procMount?6: Default|Default|Unmasked

podPrivileges:
  $all: [$identity]
  fsGroup?30: $id
  fsGroupChangePolicy?15: Always|OnRootMismatch
  supplementalGroups?15: {$many: $id}
  supplementalGroupsPolicy?8: Merge|Strict
  seLinuxChangePolicy?6: Recursive
  sysctls?20:
    $some:
    - {name: kernel.shm_rmid_forced, value: "1"}
    - {name: net.ipv4.ip_local_port_range|net/ipv4/ip_local_port_range, value: 1024 65000}
    - {name: net.ipv4.tcp_keepalive_time|net.ipv4.tcp_rmem|net.ipv4.ip_local_reserved_ports, value: "600"}
    - {name: net.core.somaxconn|kernel.msgmax, value: "1024"}

basics:
  name: {$new: container}
  image: $image
  imagePullPolicy?15: Always|IfNotPresent|Never
  command?20: [sh, -c, echo $(HOME)]
  args?15: {$some: [--verbose, "", a b]}
  workingDir?5: /srv|relative
  env?25: {$many: $variable}
  envFrom?8: {$many: {$one: [{configMapRef: $reference}, {secretRef: $reference}], prefix?30: APP_}}
  volumeMounts?50: {$many: $mount}
  terminationMessagePath?4: /tmp/last-words
  terminationMessagePolicy?6: File|FallbackToLogsOnError
  stdin?4: $bool
  stdinOnce?2: $bool
  tty?4: $bool

container:
  $all: [$basics, $service]
  resources?55: $resources
  volumeDevices?20: [{name: {$use: disk}, devicePath: /dev/xvd^}]
  resizePolicy?4:
    $some:
    - {resourceName: cpu, restartPolicy: NotRequired}
    - {resourceName: memory, restartPolicy: NotRequired|RestartContainer}

initContainer:
  $all: [$basics]
  $all?35: [$service, {restartPolicy: Always}]
  resources?50: $resources

service:
  ports?30:
    $many: {containerPort: {$one: [$port, $port, $port, 80]}, name?50: http-^, protocol?30: $protocol, hostPort?10: $port, hostIP?4: 127.0.0.1}
  livenessProbe?12: {$all: [$probe], successThreshold?20: 1, terminationGracePeriodSeconds?15: $1..60}
  readinessProbe?12: {$all: [$probe], successThreshold?30: $1..3}
  startupProbe?6: $probe
  lifecycle?10: {postStart?40: $hook, preStop?70: $hook, stopSignal?5: SIGUSR1}

target: {port: {$one: [$port, $port, http]}, host?10: 127.0.0.1}
action:
  $one:
  - exec: {command: [cat, /tmp/ready]}
  - tcpSocket: $target
  - httpGet: {$all: [$target], path?70: /healthz, scheme?30: HTTP|HTTPS, httpHeaders?20: [{name: X-Probe, value: "1"}]}
hook: {$one: [$action, $action, {sleep: {seconds: $0..5}}]}
probe:
  $one: [$action, $action, $action, {grpc: {port: $port, service?40: health}}]
  initialDelaySeconds?30: $0..30
  periodSeconds?30: $0..30
  timeoutSeconds?20: $0..5
  failureThreshold?20: $0..10

small: {cpu?85: {$one: [100m|250m|0.05|5m|0|1e-1|0.0001, 0.5]}, memory?80: 64Mi|128Mi|0.25Gi|100M|129e6|0|1500m}
medium: {cpu?75: {$one: [500m|1|1500m|2000m|4, 1]}, memory?85: 512Mi|1Gi|1.5Gi|2048Mi|1G|8Gi}
large: {cpu?80: 8|16, memory?80: 16Gi|32Gi}
resources:
  $one:
  - {requests: $small}
  - {limits: $medium}
  - {requests: $small, limits: $medium}
  - {requests: {$all: [$small], ephemeral-storage?40: 1Gi}, limits: {$all: [$medium], ephemeral-storage?40: 2Gi}}
  - {requests: {cpu: "1", memory: 1Gi}, limits: {cpu: 1000m, memory: 1024Mi}}
  - {limits: {$all?50: [$medium], nvidia.com/gpu: {$one: [1, "2"]}}}
  - {requests: {memory: 1Gi, example.org/fpga?50: "1"}, limits: {memory: 1Gi, example.org/fpga: "1", hugepages-2Mi?70: 64Mi|128Mi}}
  claims?60: [{name: {$use: claim}, request?30: first}]

variable:
  name: VAR_^|VAR_^|my.var-^|PATH
  $one:
  - {value?90: text|$(PATH):/bin|}
  - {value: "1"}
  - valueFrom:
      $one:
      - fieldRef:
          fieldPath: metadata.name|metadata.uid|metadata.labels['app']|metadata.annotations['note']|spec.nodeName|spec.serviceAccountName|status.podIP|status.podIPs|status.hostIP
          apiVersion?20: v1
      - resourceFieldRef: $resourceField
      - configMapKeyRef: {$all: [$reference], key: level|app.yaml}
      - secretKeyRef: {$all: [$reference], key: tls.key}

resourceField:
  containerName?50: main
  $one:
  - {resource: limits.cpu|requests.cpu, divisor?50: 1m|1}
  - {resource: limits.memory|requests.memory|limits.ephemeral-storage|limits.hugepages-2Mi, divisor?50: 1|1Mi|1G}

mount:
  name: {$use: volume}
  mountPath: /data/^|/data/^|/etc/app-^/|relative-^
  $one?20: [{subPath: logs|a/b}, {subPathExpr: $(PATH)/x}]
  $one?35:
  - {readOnly: $bool, mountPropagation?25: None|HostToContainer}
  - {readOnly: true, recursiveReadOnly?40: Disabled|IfPossible|Enabled}

volume:
  $one:
  - {name: {$new: volume}, $one: [$usualSource]}
  - {name: {$new: volume}, $one: [$usualSource]}
  - {name: {$new: volume}, $one: [$usualSource, $rareSource]}
  - {name: {$one: [{$new: volume}, {$new: disk}]}, $one: [{persistentVolumeClaim: {claimName: data, readOnly?30: $bool}}, $ephemeral]}

keys: {$many: {key: level|tls.key, path: file-^|conf/file-^|same, mode?25: $mode}}
podFields:
  $many:
    $one:
    - fieldRef: {fieldPath: metadata.labels|metadata.annotations|metadata.namespace}
    - resourceFieldRef: {$all: [$resourceField], containerName: main}
    path: info-^
    mode?20: $mode

usualSource:
  $one:
  - emptyDir: {medium?30: Memory|Memory|HugePages, sizeLimit?30: 1Gi|0.5G}
  - {}
  - configMap: {$all: [$reference], items?30: $keys, defaultMode?25: $mode}
  - secret: {secretName: tls|storage, optional?20: $bool, items?30: $keys, defaultMode?25: $mode}
  - hostPath: {path: /var/log|/dev/fuse, type?50: Directory|DirectoryOrCreate|File|FileOrCreate|Socket|CharDevice|BlockDevice|}
  - downwardAPI: {items?90: $podFields, defaultMode?20: $mode}
  - projected: {sources: {$many: $projection}, defaultMode?20: $mode}
  - csi: {driver: csi.example.org, readOnly?30: $bool, fsType?20: ext4, volumeAttributes?40: {size: 1Gi}, nodePublishSecretRef?20: $secretRef}

projection:
  $one:
  - configMap: {$all: [$reference], items?50: $keys}
  - secret: {$all: [$reference], items?50: $keys}
  - downwardAPI: {items: $podFields}
  - serviceAccountToken: {path: token-^, audience?50: vault, expirationSeconds?50: $600..90000}

ephemeral:
  ephemeral:
    volumeClaimTemplate:
      metadata?25: {labels?70: $labels, annotations?30: {note: scratch}}
      spec: $claim

claim:
  accessModes: {$one: [[ReadWriteOncePod], {$some: [ReadWriteOnce, ReadOnlyMany, ReadWriteMany]}]}
  resources: {requests: {storage: 1Gi|500M|1.1Gi}, limits?10: {storage: 2Gi}}
  storageClassName?40: fast|
  volumeMode?30: Filesystem|Block
  selector?10: $selector
  volumeAttributesClassName?8: gold
  $one?20:
  - dataSource: {kind: PersistentVolumeClaim, name: seed}
  - dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}

disk: {fsType?40: ext4|xfs, readOnly?30: $bool}
rareSource:
  $one:
  - nfs: {server: nfs.example, path: /exports, readOnly?30: $bool}
  - image: {reference: $image, pullPolicy?40: Always|IfNotPresent|Never}
  - gitRepo: {repository: 'https://git.example/a.git', revision?40: main, directory?40: .|src}
  - iscsi:
      $all: [$disk]
      $all?30: [{chapAuthSession: true, chapAuthDiscovery?50: true, secretRef: $secretRef}]
      targetPortal: 10.0.0.9:3260
      iqn: 'iqn.2001-04.org.example:disk|eui.0123456789ABCDEF|naa.0123456789ABCDEF0123456789ABCDEF'
      lun: $0..255
      initiatorName?20: 'iqn.2001-04.org.example:node'
  - fc: {$all: [$disk], $one: [{targetWWNs: [500a0982991b8dc5], lun: $0..255}, {wwids: [3600508b4]}]}
  - rbd: {$all: [$disk], monitors: ['10.0.0.7:6789'], image: data, pool?30: fast, user?30: app, secretRef?30: $secretRef}
  - cephfs: {monitors: ['10.0.0.7:6789'], path?40: /data, secretRef?30: $secretRef}
  - glusterfs: {endpoints: gluster, path: data}
  - awsElasticBlockStore: {$all: [$disk], volumeID: vol-1, partition?30: $0..255}
  - gcePersistentDisk: {$all: [$disk], pdName: data, partition?30: $0..255}
  - azureFile: {secretName: storage, shareName: data}
  - azureDisk:
      $one: [{diskURI: 'https://a.example/vhds/a.vhd', kind?50: Shared|Dedicated}, {diskURI: /subscriptions/a, kind: Managed}]
      diskName: data
      cachingMode?40: None|ReadOnly|ReadWrite
  - cinder: {$all: [$disk], volumeID: vol-1, secretRef?30: $secretRef}
  - flexVolume: {$all: [$disk], driver: example.org/lvm, options?50: {size: 1G}, secretRef?30: $secretRef}
  - flocker: {$one: [{datasetName: data}, {datasetUUID: 1c0ffee}]}
  - quobyte: {registry: 'quobyte.example:7861', volume: data, tenant?30: lab}
  - vsphereVolume: {volumePath: '[store] a.vmdk'}
  - photonPersistentDisk: {pdID: disk-1}
  - portworxVolume: {$all: [$disk], volumeID: vol-1}
  - scaleIO: {gateway: 'https://gateway.example', system: lab, volumeName: data, secretRef: $secretRef}
  - storageos: {volumeName: data, volumeNamespace?40: lab, secretRef?30: $secretRef}
