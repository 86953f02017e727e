# The parts of a scenario, in the forms of grammar.rs. CASE stands for the scenario's name.

# Node pools, and the pods that run on them already. CPUs are cores, and memory is in GiB.
gpu-pool:
  $one:
  - {model: h100, gpus: 8, cpu: 96, memory: 1024, vram: 80Gi, nodes: $1..5}
  - {model: h100, gpus: 8, cpu: 48, memory: 512, vram: 80Gi, nodes: $2..4}
  - {model: a100, gpus: 4, cpu: 48, memory: 340, vram: 40Gi, nodes: $2..4}
  - {model: l4, gpus: {$one: [1, 2, 4]}, cpu: 24, memory: 96, vram: 24Gi, nodes: $2..5}
  taints?60: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]
cpu-pool: {model: none, gpus: 0, cpu: {$one: [8, 16, 32]}, memory: 64, nodes: $1..3}
node:
  unschedulable?4: true
  taints?8: [{key: spot, value: "true", effect: NoSchedule|NoSchedule|PreferNoSchedule}]
resident:
  gpus: {$one: [0, 1, 1, 2, 2, 4, 8]}
  cpu: {$one: [1, 2, 4, 8, 12]}
  memory: {$one: [4, 16, 32, 64]}
  replicas: $1..3
  tier: serving|batch|batch|cache
  port?12: 8000
  repels?6: serving
budget: {disruptionsAllowed: {$one: [0, 0, 1, 2]}}
resident-priority: spot|spot|batch|batch|standard|critical
priority: batch|standard|standard|critical|critical|patient

# Workloads.
replicas: {$one: [1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 12]}
few-replicas: {$one: [1, 2, 2, 3, 3, 4, 6]}
own: {matchLabels: {app: subject}}
pod: {apiVersion: v1, kind: Pod}
deployment: {apiVersion: apps/v1, kind: Deployment, spec: {selector: $own}}
stateful-set:
  apiVersion: apps/v1
  kind: StatefulSet
  spec: {selector: $own, serviceName: subject, podManagementPolicy: Parallel|Parallel|OrderedReady}
job: {apiVersion: batch/v1, kind: Job, spec: {completionMode: Indexed, template: {spec: {restartPolicy: Never}}}}
workload: {$one: [$deployment, $stateful-set, $job]}
pod-or-workload: {$one: [$pod, $workload]}
mostly-pod: {$one: [$pod, $pod, $workload]}
rolled: {$one: [$rolled-deployment, $rolled-deployment, $rolled-deployment, $rolled-deployment, $stateful-set]}
rolled-deployment:
  $all: [$deployment]
  spec:
    strategy?70:
      $one:
      - {type: Recreate}
      - rollingUpdate: {maxSurge: $some-pods, maxUnavailable: {$one: [0, 0%]}}
      - rollingUpdate: {maxSurge: $some-pods, maxUnavailable: $some-pods}
      - rollingUpdate: {maxSurge: $some-pods}
      - rollingUpdate: {maxSurge: 0, maxUnavailable: $some-pods}
some-pods: {$one: [1, 1, 2, 10%, 25%, 50%, 100%]}

resources:
  requests: {cpu: 500m|1|2|4|4|8|12|20, memory: 2Gi|8Gi|16Gi|32Gi|60Gi}
gpu-resources:
  $all: [$resources]
  limits?85: {nvidia.com/gpu: 1|1|1|1|2|2|4|8}
template:
  metadata: {labels: {app: subject, tier: serving|batch}}
  spec:
    nodeSelector: {case: CASE, model?15: MODEL}
    tolerations?90:
      $one:
      - [{key: nvidia.com/gpu, operator: Exists}]
      - [{key: nvidia.com/gpu, operator: Exists}, {key: spot, operator: Exists}]
    containers:
    - name: main
      image: app:1
      ports?12: [{containerPort: 8000, hostPort: 8000}]
    initContainers?10:
    - {name: helper, image: helper, resources: {requests: {cpu: 1|6, memory: 1Gi}}, restartPolicy?50: Always}
    affinity:
      nodeAffinity?8:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In|NotIn, values: [CASE-0]}]}]
      podAntiAffinity?25:
        $one:
        - requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: $own, topologyKey: kubernetes.io/hostname}]
        - requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: $peers, topologyKey: $domain}]
        - preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 100, podAffinityTerm: {labelSelector: $own, topologyKey: kubernetes.io/hostname}}
      podAffinity?10:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: $peers, topologyKey: topology.kubernetes.io/zone|topology.kubernetes.io/zone|rack}
    topologySpreadConstraints?25:
      $one:
      - [$over-zones]
      - [$over-nodes]
      - [$over-zones, $over-nodes]
peers: {$one: [$own, $own, $own, {matchLabels: {tier: serving|cache}}]}
domain: kubernetes.io/hostname|kubernetes.io/hostname|topology.kubernetes.io/zone|rack
spread:
  maxSkew: {$one: [1, 1, 1, 2, 3]}
  labelSelector: $peers
  whenUnsatisfiable: DoNotSchedule|DoNotSchedule|DoNotSchedule|ScheduleAnyway
  nodeTaintsPolicy?25: Honor
  matchLabelKeys?20: [pod-template-hash]
over-zones:
  $all: [$spread]
  topologyKey: topology.kubernetes.io/zone
  $one?15: [{minDomains: $2..3, whenUnsatisfiable: DoNotSchedule}]
over-nodes: {$all: [$spread], topologyKey: kubernetes.io/hostname}

# Every quota counts pods, which shows when its controller has caught up.
quota:
  apiVersion: v1
  kind: ResourceQuota
  metadata: {name: team}
  spec: {hard: {pods: 8|12|50|50|50, requests.nvidia.com/gpu?75: 8|12|16|24|32, requests.cpu?40: 32|64|100}}

# Static volumes, for a claim of each replica's own.
storage-class:
  apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: CASE}
  provisioner: kubernetes.io/no-provisioner
  volumeBindingMode: WaitForFirstConsumer
volume:
  apiVersion: v1
  kind: PersistentVolume
  spec:
    storageClassName: CASE
    accessModes: [ReadWriteOnce]
    capacity: {storage: 100Gi|500Gi|500Gi|2Ti}
    local: {path: /mnt/scratch}
  status: {phase: Available}
volume-claim:
  metadata: {name: scratch}
  spec: {storageClassName: CASE, accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi|50Gi|400Gi}}}

# What a claim asks for.
devices:
  $one:
  - requests: [$gpu-request]
  - requests: [$gpu-request]
    constraints?60: [{matchAttribute: example.com/numa|example.com/pcieRoot}]
  - requests: [$gpu-request, {name: nic, exactly: {deviceClassName: nic.example.com, count: $1..2}}]
    constraints?70: [{requests: [gpu, nic], matchAttribute: example.com/numa|example.com/numa|example.com/pcieRoot}]
  - requests:
    - name: gpu
      firstAvailable:
      - {name: large, deviceClassName: gpu.example.com, count: $1..2, selectors: [$large]}
      - {name: small, deviceClassName: gpu.example.com, count: $2..4, selectors?40: [$selector]}
    constraints?25: [{matchAttribute: example.com/numa}]
gpu-request:
  name: gpu
  exactly:
    deviceClassName: gpu.example.com
    selectors?50: [$selector]
    $one: [{}, {}, {}, {count: 2}, {count: 2}, {count: 2}, {count: 4}, {count: 4}, {count: 8}, {allocationMode: All}]
large: {cel: {expression: "device.capacity['gpu.example.com'].memory.compareTo(quantity('80Gi')) >= 0"}}
selector:
  $one:
  - $large
  - cel: {expression: "device.capacity['gpu.example.com'].memory.isGreaterThan(quantity('30Gi'))"}
  - cel: {expression: "device.attributes['gpu.example.com'].model == 'MODEL'"}
  - cel: {expression: "device.attributes['gpu.example.com'].model in ['a100', 'h100']"}
  - cel: {expression: "device.attributes['gpu.example.com'].driverVersion.isGreaterThan(semver('550.0.0'))"}
  - cel: {expression: "device.attributes['example.com'].numa == 0"}
driver-version: 535.104.5|570.86.15|570.86.15
