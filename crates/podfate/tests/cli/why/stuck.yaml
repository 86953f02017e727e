# A case a document. `node`, `spec`, `pod` and `container` are further fields of its node's spec and of its workload.
# The report must hold all of `says`. `cure` is safe or unsafe, and must lead to so many `pods`, or to one.
name: taint
kind: Deployment
node: {taints: [{key: gpu, value: h100, effect: NoSchedule}]}
says: [stopped at the scheduler by default-scheduler, "taint gpu=h100:NoSchedule is not tolerated"]
cure: safe
---
name: selector
kind: Job
pod: {nodeSelector: {pool: trainig}}
says: ["error[unschedulable]", write training for trainig]
cure: safe
---
name: cordon
kind: StatefulSet
node: {unschedulable: true}
says: [cordoned, kubectl uncordon cordon]
cure: safe
---
name: quota
kind: Job
container: {resources: {limits: {nvidia.com/gpu: 4}}}
cluster:
- {apiVersion: v1, kind: Pod, metadata: {name: notebook}, spec: {nodeName: quota, containers: [{name: a, image: a, resources: {limits: {nvidia.com/gpu: 3}}}]}}
- {apiVersion: v1, kind: ResourceQuota, metadata: {name: gpus}, spec: {hard: {requests.nvidia.com/gpu: 4}}}
says: [stopped at the admission of its pods, "error[quota-exceeded]", held by Pod notebook (3), ResourceQuota gpus to 7]
cure: safe
---
name: quota-for-some
kind: Deployment
spec: {replicas: 3}
container: {resources: {requests: {cpu: 1}}}
cluster: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpus}, spec: {hard: {requests.cpu: 2}}}]
says: [room for 2 of 3, ResourceQuota cpus to 3]
cure: safe
pods: 3
---
name: quota-unstated
kind: Deployment
cluster: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpus}, spec: {hard: {requests.cpu: 8}}}]
says: ["error[quota-must-specify]"]
cure: safe
---
name: own-quota
kind: Deployment
node: {taints: [{key: reserved, effect: NoSchedule}]}
container: {resources: {limits: {nvidia.com/gpu: 8}}}
cluster: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: gpus}, spec: {hard: {requests.nvidia.com/gpu: 8}}}]
says: ["taint reserved:NoSchedule is not tolerated", delete replicaset]
cure: safe
---
name: account
kind: ReplicaSet
pod: {serviceAccountName: trainer}
says: ["error[service-account-missing]", create serviceaccount trainer]
cure: safe
---
name: pod-security
kind: DaemonSet
labels: {pod-security.kubernetes.io/enforce: baseline}
pod: {hostPID: true}
says: ["error[pod-security]"]
cure: unsafe
---
name: priority-class
kind: Job
pod: {priorityClassName: reserch}
cluster: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: research}, value: 0}]
says: ["error[priority-class-missing]", write research for reserch]
cure: safe
---
name: runtime-class
kind: StatefulSet
pod: {runtimeClassName: kata}
says: ["error[runtime-class-missing]"]
cure: unsafe
---
name: limit-range
kind: Job
container: {resources: {limits: {memory: 8Gi}}}
cluster: [{apiVersion: v1, kind: LimitRange, metadata: {name: sizes}, spec: {limits: [{type: Container, max: {memory: 4Gi}}]}}]
says: ["error[limit-range]"]
cure: unsafe
---
name: policy
kind: Deployment
cluster:
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: registries}
  spec:
    matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
    validations: [{expression: "object.spec.containers.all(c, c.image.startsWith('registry.example/'))", message: use our registry}]
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: registries}
  spec:
    policyName: registries
    validationActions: [Deny]
    matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: policy}}}
says: ["error[admission-policy]", use our registry]
---
name: gpus-taken
kind: Job
container: {resources: {limits: {nvidia.com/gpu: 4}}}
cluster:
- {apiVersion: v1, kind: Pod, metadata: {name: sweep}, spec: {nodeName: gpus-taken, containers: [{name: a, image: a, resources: {limits: {nvidia.com/gpu: 6}}}]}}
says: ["4 nvidia.com/gpu wanted, 2 free", nvidia.com/gpu is held by Pod gpus-taken/sweep (6)]
---
name: too-large
kind: Pod
container: {resources: {requests: {memory: 100Gi}}}
says: ["100Gi memory wanted, 64Gi free"]
---
name: claim-name
kind: StatefulSet
pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: dataset}}]}
cluster:
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: datasets}, spec: {accessModes: [ReadWriteMany], capacity: {storage: 1Gi}, hostPath: {path: /data}}}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: datasets}, spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}, volumeName: datasets}}
says: [the claim dataset does not exist, write datasets for dataset, delete pod work-0]
cure: safe
---
name: storage-class
kind: Deployment
pod: {volumes: [{name: data, persistentVolumeClaim: {claimName: scratch}}]}
cluster:
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: scratch}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: fast}}
says: [claim scratch, fast]
---
name: gate
kind: Pod
pod: {schedulingGates: [{name: example.com/approval}]}
says: [the scheduling gate example.com/approval]
cure: unsafe
---
name: host-port
kind: Deployment
container: {ports: [{containerPort: 80, hostPort: 8080}]}
cluster:
- {apiVersion: v1, kind: Pod, metadata: {name: proxy}, spec: {nodeName: host-port, containers: [{name: a, image: a, ports: [{containerPort: 80, hostPort: 8080}]}]}}
says: [host port 8080/TCP is taken]
cure: unsafe
---
name: anti-affinity
kind: Deployment
spec: {replicas: 2}
pod:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: work}}}]
says: [1 of the 2 replicas fit]
cure: unsafe
---
name: suspended
kind: Job
spec: {suspend: true}
silent: true
says: [is suspended, resume it]
cure: safe
---
name: rollout
kind: Deployment
container: {resources: {limits: {nvidia.com/gpu: 8}}}
update: {spec: {template: {metadata: {annotations: {updated: "yes"}}}}}
says: ["error[rollout-stuck]", held by Deployment rollout/work (8)]
cure: safe
---
name: two-blockers
kind: Job
node: {taints: [{key: team, value: vision, effect: NoSchedule}]}
pod: {serviceAccountName: trainer}
says: ["error[service-account-missing]", "taint team=vision:NoSchedule is not tolerated"]
cure: safe
