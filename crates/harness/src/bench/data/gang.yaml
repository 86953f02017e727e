# The objects of the benchmark `gang`. The words in capitals stand for numbers.
job:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: train, namespace: research}
  spec:
    completionMode: Indexed
    template:
      spec:
        restartPolicy: Never
        resourceClaims: [{name: gpus, resourceClaimTemplateName: whole-node}]
        containers:
        - {name: main, image: train, resources: {requests: {cpu: "48", memory: 512Gi}, claims: [{name: gpus}]}}
shared:
- {apiVersion: v1, kind: Namespace, metadata: {name: research}}
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: research}}
- apiVersion: resource.k8s.io/v1
  kind: DeviceClass
  metadata: {name: gpu.example.com}
  spec: {selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]}
- apiVersion: resource.k8s.io/v1
  kind: ResourceClaimTemplate
  metadata: {name: whole-node, namespace: research}
  spec:
    spec:
      devices:
        requests:
        - name: gpus
          exactly:
            deviceClassName: gpu.example.com
            count: 8
            selectors: [{cel: {expression: "device.capacity['gpu.example.com'].memory.compareTo(quantity('80Gi')) >= 0"}}]
namespace: {apiVersion: v1, kind: Namespace, metadata: {name: team-TEAM}}
node:
  apiVersion: v1
  kind: Node
  metadata: {name: node-NODE, labels: {kubernetes.io/hostname: node-NODE, topology.kubernetes.io/zone: zone-ZONE}}
  status: {allocatable: {cpu: "128", memory: 1Ti, pods: "110"}}
slice:
  apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: node-NODE}
  spec: {driver: gpu.example.com, nodeName: node-NODE, pool: {name: node-NODE, generation: 1, resourceSliceCount: 1}}
# As real drivers do, it gives each device an attribute of its own.
device:
  name: gpu-SLOT
  attributes: {model: {string: h100}, uuid: {string: gpu-NODE-SLOT}, driverVersion: {version: 570.86.15}}
  capacity: {memory: {value: 80Gi}}
claim:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: held-NODE, namespace: team-0}
  spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}
  status:
    allocation:
      devices: {results: [{request: gpu, driver: gpu.example.com, pool: node-NODE, device: gpu-SLOT}]}
      nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-NODE]}]}]}
    reservedFor: [{apiGroup: example.com, resource: holders, name: held-NODE, uid: held-NODE}]
pod:
  apiVersion: v1
  kind: Pod
  metadata: {name: bound-POD, namespace: team-TEAM, labels: {app: app-APP}}
  spec:
    nodeName: node-NODE
    containers: [{name: main, image: app, resources: {requests: {cpu: CPUm, memory: 1Gi}}}]
