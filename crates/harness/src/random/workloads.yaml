# Workloads around the pods of pods.yaml, and changes that people make to stored objects.
workload:
  $one: [$deployment, $deployment, $replicaSet, $replicationController, $statefulSet, $statefulSet, $daemonSet, $job, $job, $job, $cronJob, $cronJob]
  metadata: {name: web|train-0|api, namespace: open|open|baseline|restricted|warned|pinned, labels?30: $labels}

template:
  $all: [$podBody]
  metadata: {name: null, namespace: null, labels: {owner: me}}
  spec: {restartPolicy: null, activeDeadlineSeconds?95: null}

selecting:
  selector: {$one: [{matchLabels: {owner: me}}, {matchExpressions: [{key: owner, operator: In, values: [me, you]}]}]}
  template: $template
  minReadySeconds?15: $0..30

amount: {$one: [$1..3, 25%|100%|10%]}

deployment:
  apiVersion: apps/v1
  kind: Deployment
  spec:
    $all: [$selecting]
    replicas?60: $0..5
    strategy?40: {$one: [{type: Recreate}, {type?70: RollingUpdate, rollingUpdate?80: {maxSurge?60: $amount, maxUnavailable?60: $amount}}]}
    revisionHistoryLimit?15: $0..10
    progressDeadlineSeconds?15: $31..900
    paused?8: $bool

replicaSet: {apiVersion: apps/v1, kind: ReplicaSet, spec: {$all: [$selecting], replicas?60: $0..5}}
replicationController:
  apiVersion: v1
  kind: ReplicationController
  spec: {selector?60: {owner: me}, template: $template, replicas?60: $0..5, minReadySeconds?15: $0..30}

statefulSet:
  apiVersion: apps/v1
  kind: StatefulSet
  spec:
    $all: [$selecting]
    serviceName?85: web
    replicas?60: $0..5
    podManagementPolicy?30: OrderedReady|Parallel
    updateStrategy?40: {$one: [{type: OnDelete}, {type: RollingUpdate, rollingUpdate?70: {partition?70: $0..3, maxUnavailable?30: $amount}}]}
    persistentVolumeClaimRetentionPolicy?20: {whenDeleted?70: Retain|Delete, whenScaled?70: Retain|Delete}
    ordinals?15: {start: $0..9}
    revisionHistoryLimit?15: $0..10
    volumeClaimTemplates?40: {$many: {metadata: {name: data-^|data-^|volume-1}, spec: $claim}}

daemonSet:
  apiVersion: apps/v1
  kind: DaemonSet
  spec:
    $all: [$selecting]
    updateStrategy?40:
      $one:
      - {type: OnDelete}
      - {type?70: RollingUpdate, rollingUpdate: {$one: [{maxUnavailable: $amount}, {maxUnavailable: 0, maxSurge: $amount}]}}
    revisionHistoryLimit?15: $0..10

job: {apiVersion: batch/v1, kind: Job, spec: {$all: [$jobSpec], $all?10: [{manualSelector: true, selector: {matchLabels: {owner: me}}}]}}
jobSpec:
  $one: [$plainJob, $indexedJob]
  template: {$all: [$template], spec: {restartPolicy: Never|Never|Never|OnFailure}}
  parallelism?40: $0..4
  backoffLimit?30: $0..6
  activeDeadlineSeconds?15: $0..900
  ttlSecondsAfterFinished?15: $0..900
  suspend?20: $bool
  podReplacementPolicy?10: Failed|Failed|TerminatingOrFailed
  managedBy?8: example.org/queue
  podFailurePolicy?20:
    rules:
      $many:
        action: FailJob|Ignore|Count
        $one:
        - onExitCodes: {operator: In|NotIn, values: {$one: [[1], [1, 42, 137]]}, containerName?20: {$use: container}}
        - onPodConditions: [{type: DisruptionTarget, status?50: "True|False"}]

plainJob: {completions?40: $0..5, completionMode?20: NonIndexed}
indexedJob:
  completionMode: Indexed
  completions: $4..8
  $all?40: [{backoffLimitPerIndex: $0..2, maxFailedIndexes?50: $0..3}]
  successPolicy?30: {rules: {$some: [{succeededCount: $1..3}, {succeededIndexes: "0|0-2|1,3", succeededCount?40: 1}]}}

cronJob:
  apiVersion: batch/v1
  kind: CronJob
  spec:
    schedule: "*/5 * * * *|0 3 * * MON-FRI|@daily|@every 1h30m|0 0 1,15 JAN ?|5-50/5 * * * 0|TZ=UTC 0 1 * * *|0 24 * * *"
    timeZone?20: Etc/UTC|Europe/Paris|Local|Nowhere/City
    concurrencyPolicy?30: Allow|Forbid|Replace
    startingDeadlineSeconds?15: $0..900
    successfulJobsHistoryLimit?15: $0..5
    failedJobsHistoryLimit?15: $0..5
    suspend?15: $bool
    jobTemplate: {metadata?20: {labels: $labels}, spec: $jobSpec}

podChange:
  $one:
  - {/metadata/labels/stage: two}
  - {/metadata/annotations/container.apparmor.security.beta.kubernetes.io~1container-1: unconfined}
  - {/metadata/annotations/seccomp.security.alpha.kubernetes.io~1pod: $seccompAnnotation}
  - {/spec/containers/0/image: $image}
  - {/spec/containers/0/resources: $resources}
  - {/spec/activeDeadlineSeconds: $0..9000}
  - {/spec/terminationGracePeriodSeconds: $0..2}
  - {/spec/tolerations/-: $toleration}
  - {/spec/tolerations/0/tolerationSeconds: $0..600}
  - {/spec/schedulingGates: []}
  - {/spec/nodeSelector/zone: a}
  - {/spec/affinity/nodeAffinity: $nodeAffinity}

workloadChange:
  $one:
  - {/metadata/labels/stage: two}
  - {/spec/template/metadata/labels/stage: two}
  - {/spec/template/spec/containers/0/image: $image}
  - {/spec/template/spec/containers/0/resources: $resources}
  - {/spec/template/spec/containers/0/securityContext: $privileges}
  - {/spec/template/spec/nodeSelector/zone: a}
  - {/spec/template/spec/tolerations/-: $toleration}
