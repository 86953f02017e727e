name: terminating-pod
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: terminating-pod, namespace: leaving}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: terminating-config
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: terminating-config, namespace: leaving}
---
name: terminating-generated-name
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {namespace: leaving, generateName: gen-}
---
name: missing-namespace-config
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: missing-namespace-config, namespace: nowhere}
---
name: missing-namespace-deployment
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: missing-namespace-deployment, namespace: nowhere}
  spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1'}]}}}
---
name: range-max-is-default
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-max-is-default, namespace: lr-maxonly}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: range-max-init-default
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-max-init-default, namespace: lr-maxonly}
  spec: {initContainers: [{name: init, image: 'app:1'}], containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 1}, limits: {}}}]}
---
name: range-same-error-twice
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-same-error-twice, namespace: lr-maxonly}
  spec: {containers: [{name: a, image: 'app:1', resources: {requests: {}, limits: {cpu: 3}}}, {name: b, image: 'app:1', resources: {requests: {}, limits: {cpu: 3}}}]}
---
name: range-annotation-replaced
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-annotation-replaced, namespace: lr-maxonly, annotations: {kubernetes.io/limit-ranger: mine}}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: range-update-ignored
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-update-ignored, namespace: lr-maxonly}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/spec/containers/0/image: 'app:2'}
---
name: range-template-untouched
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: range-template-untouched, namespace: lr-maxonly}
  spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {cpu: 9}}}]}}}
---
name: range-min-is-default
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-min-is-default, namespace: lr-minonly}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: range-min-zero
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-min-zero, namespace: lr-minonly}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 0}, limits: {}}}]}
---
name: range-min-above-limit
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-min-above-limit, namespace: lr-minonly}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {cpu: 50m}}}]}
---
name: range-gpu-default
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-gpu-default, namespace: lr-gpu}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: range-gpu-own
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-gpu-own, namespace: lr-gpu}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {example.org/gpu: 2}}}]}
---
name: range-fine-default
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-fine-default, namespace: lr-fine}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: range-pod-no-limit
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-no-limit, namespace: lr-podmax}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: range-pod-init-over
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-init-over, namespace: lr-podmax}
  spec: {initContainers: [{name: i, image: 'app:1', resources: {requests: {}, limits: {cpu: 3}}}], containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {cpu: 1}}}]}
---
name: range-pod-init-only
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-init-only, namespace: lr-podmax}
  spec: {initContainers: [{name: i, image: 'app:1', resources: {requests: {}, limits: {cpu: 1}}}], containers: [{name: app, image: 'app:1'}]}
---
name: range-pod-init-without
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-init-without, namespace: lr-podmax}
  spec: {initContainers: [{name: i, image: 'app:1'}], containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {cpu: 1}}}]}
---
name: range-pod-one-without
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-one-without, namespace: lr-podmax}
  spec: {containers: [{name: a, image: 'app:1', resources: {requests: {}, limits: {cpu: 1}}}, {name: b, image: 'app:1'}]}
---
name: range-pod-request-over
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-request-over, namespace: lr-podmax}
  spec: {containers: [{name: a, image: 'app:1', resources: {requests: {}, limits: {cpu: 1}}}, {name: b, image: 'app:1', resources: {requests: {cpu: 2}, limits: {}}}]}
---
name: range-pod-sidecar
versions: ['1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-sidecar, namespace: lr-podmax}
  spec: {initContainers: [{name: i, image: 'app:1', restartPolicy: Always, resources: {requests: {}, limits: {cpu: 1500m}}}], containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {cpu: 1}}}]}
---
name: range-pod-level-fits
versions: ['1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-level-fits, namespace: lr-podmax}
  spec: {resources: {requests: {}, limits: {cpu: 2}}, containers: [{name: app, image: 'app:1'}]}
---
name: range-pod-level-over
versions: ['1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-level-over, namespace: lr-podmax}
  spec: {resources: {requests: {}, limits: {cpu: 3}}, containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {cpu: 1}}}]}
---
name: range-pod-min-limit
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-min-limit, namespace: lr-podmin}
  spec: {containers: [{name: a, image: 'app:1', resources: {requests: {}, limits: {memory: 50Mi}}}, {name: b, image: 'app:1', resources: {requests: {memory: 60Mi}, limits: {}}}]}
---
name: range-pod-min-mixed-units
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-min-mixed-units, namespace: lr-podmin}
  spec: {containers: [{name: a, image: 'app:1', resources: {requests: {memory: 1Mi}, limits: {}}}, {name: b, image: 'app:1', resources: {requests: {memory: 1M}, limits: {}}}]}
---
name: range-pod-min-none
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-min-none, namespace: lr-podmin}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: range-pod-ratio-equal
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-ratio-equal, namespace: lr-podratio}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 2}, limits: {cpu: 3}}}]}
---
name: range-pod-ratio-over
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-pod-ratio-over, namespace: lr-podratio}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 2}, limits: {cpu: 3001m}}}]}
---
name: range-ratio-float-edge
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-ratio-float-edge, namespace: lr-ratio}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 1}, limits: {cpu: 1100m}}}]}
---
name: range-ratio-zero
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-ratio-zero, namespace: lr-ratio}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 0}, limits: {cpu: 1}}}]}
---
name: range-two-ranges
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-two-ranges, namespace: lr-two}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {memory: 1Gi}}}]}
---
name: range-second-refuses
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: range-second-refuses, namespace: lr-two}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {memory: 2Gi}}}]}
---
name: range-claim-edge
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: range-claim-edge, namespace: lr-claims}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
name: range-claim-over
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: range-claim-over, namespace: lr-claims}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 11G}}}
---
name: range-claim-update
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: range-claim-update, namespace: lr-claims}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
update: {/metadata/labels/a: b}
---
name: account-pod-overrides-off
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: account-pod-overrides-off, namespace: plain}
  spec: {serviceAccountName: quiet, automountServiceAccountToken: true, containers: [{name: app, image: 'app:1'}]}
---
name: account-old-field
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: account-old-field, namespace: plain}
  spec: {serviceAccount: quiet, containers: [{name: app, image: 'app:1'}]}
---
name: account-own-pull-secrets
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: account-own-pull-secrets, namespace: plain}
  spec: {serviceAccountName: puller, imagePullSecrets: [{name: mine}], containers: [{name: app, image: 'app:1'}]}
---
name: account-pull-secrets
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: account-pull-secrets, namespace: plain}
  spec: {serviceAccountName: puller, containers: [{name: app, image: 'app:1'}]}
---
name: account-all-mounted
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: account-all-mounted, namespace: plain}
  spec: {volumes: [{name: t, emptyDir: {}}], containers: [{name: app, image: 'app:1', volumeMounts: [{name: t, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}]}
---
name: account-mounted-with-slash
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: account-mounted-with-slash, namespace: plain}
  spec: {volumes: [{name: t, emptyDir: {}}], containers: [{name: app, image: 'app:1', volumeMounts: [{name: t, mountPath: /var/run/secrets/kubernetes.io/serviceaccount/}]}]}
---
name: account-init-unmounted
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: account-init-unmounted, namespace: plain}
  spec: {volumes: [{name: t, emptyDir: {}}], initContainers: [{name: i, image: 'app:1'}], containers: [{name: app, image: 'app:1', volumeMounts: [{name: t, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}]}
---
name: account-own-token-volume
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: account-own-token-volume, namespace: plain}
  spec: {volumes: [{name: kube-api-access-mine, emptyDir: {}}], containers: [{name: app, image: 'app:1'}]}
---
name: account-two-token-volumes
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: account-two-token-volumes, namespace: plain}
  spec: {volumes: [{name: kube-api-access-a, emptyDir: {}}, {name: kube-api-access-b, emptyDir: {}}], containers: [{name: app, image: 'app:1'}]}
---
name: mountable-flag-short
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mountable-flag-short, namespace: plain}
  spec: {serviceAccountName: short, volumes: [{name: v, secret: {secretName: other}}], containers: [{name: app, image: 'app:1'}]}
---
name: mountable-flag-digit
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mountable-flag-digit, namespace: plain}
  spec: {serviceAccountName: digit, volumes: [{name: v, secret: {secretName: other}}], containers: [{name: app, image: 'app:1'}]}
---
name: mountable-flag-word
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mountable-flag-word, namespace: plain}
  spec: {serviceAccountName: word, volumes: [{name: v, secret: {secretName: other}}], containers: [{name: app, image: 'app:1'}]}
---
name: mountable-listed
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mountable-listed, namespace: plain}
  spec: {serviceAccountName: guarded, volumes: [{name: v, secret: {secretName: ok}}], containers: [{name: app, image: 'app:1'}]}
---
name: mountable-projected
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mountable-projected, namespace: plain}
  spec: {serviceAccountName: guarded, volumes: [{name: v, projected: {sources: [{secret: {name: other}}]}}], containers: [{name: app, image: 'app:1'}]}
---
name: mountable-env
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mountable-env, namespace: plain}
  spec: {serviceAccountName: guarded, containers: [{name: app, image: 'app:1', env: [{name: K, valueFrom: {secretKeyRef: {name: other, key: k}}}]}]}
---
name: mountable-init-env-from
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mountable-init-env-from, namespace: plain}
  spec: {serviceAccountName: guarded, initContainers: [{name: i, image: 'app:1', envFrom: [{secretRef: {name: other}}]}], containers: [{name: app, image: 'app:1', env: [{name: K, valueFrom: {secretKeyRef: {name: other, key: k}}}]}]}
---
name: mountable-pull-is-no-secret
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mountable-pull-is-no-secret, namespace: plain}
  spec: {serviceAccountName: guarded, volumes: [{name: v, secret: {secretName: pull}}], containers: [{name: app, image: 'app:1'}]}
---
name: mountable-and-invalid
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mountable-and-invalid, namespace: plain}
  spec: {serviceAccountName: guarded, restartPolicy: never, volumes: [{name: v, secret: {secretName: other}}], containers: [{name: app, image: 'app:1'}]}
---
name: mirror-plain
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mirror-plain, namespace: plain, annotations: {kubernetes.io/config.mirror: abc}}
  spec: {nodeName: n1, containers: [{name: app, image: 'app:1'}]}
---
name: mirror-account
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mirror-account, namespace: plain, annotations: {kubernetes.io/config.mirror: abc}}
  spec: {nodeName: n1, serviceAccountName: quiet, containers: [{name: app, image: 'app:1'}]}
---
name: mirror-secret
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mirror-secret, namespace: plain, annotations: {kubernetes.io/config.mirror: abc}}
  spec: {nodeName: n1, volumes: [{name: v, secret: {secretName: a}}], containers: [{name: app, image: 'app:1'}]}
---
name: mirror-env
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mirror-env, namespace: plain, annotations: {kubernetes.io/config.mirror: abc}}
  spec: {nodeName: n1, containers: [{name: app, image: 'app:1', env: [{name: K, valueFrom: {secretKeyRef: {name: other, key: k}}}]}]}
---
name: mirror-pull
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mirror-pull, namespace: plain, annotations: {kubernetes.io/config.mirror: abc}}
  spec: {nodeName: n1, imagePullSecrets: [{name: a}], containers: [{name: app, image: 'app:1'}]}
---
name: mirror-csi
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mirror-csi, namespace: plain, annotations: {kubernetes.io/config.mirror: abc}}
  spec: {nodeName: n1, volumes: [{name: v, csi: {driver: a.b, nodePublishSecretRef: {name: a}}}], containers: [{name: app, image: 'app:1'}]}
---
name: mirror-token
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: mirror-token, namespace: plain, annotations: {kubernetes.io/config.mirror: abc}}
  spec: {nodeName: n1, volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}]}}], containers: [{name: app, image: 'app:1'}]}
---
name: priority-zero-against-default
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: priority-zero-against-default, namespace: plain}
  spec: {priority: 0, containers: [{name: app, image: 'app:1'}]}
---
name: priority-equal
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: priority-equal, namespace: plain}
  spec: {priority: 1000, priorityClassName: high, containers: [{name: app, image: 'app:1'}]}
---
name: priority-policy-against-default
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: priority-policy-against-default, namespace: plain}
  spec: {preemptionPolicy: PreemptLowerPriority, containers: [{name: app, image: 'app:1'}]}
---
name: priority-system
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: priority-system, namespace: plain}
  spec: {priorityClassName: system-node-critical, containers: [{name: app, image: 'app:1'}]}
---
name: priority-update-dropped
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: priority-update-dropped, namespace: plain}
  spec: {priorityClassName: high, containers: [{name: app, image: 'app:1'}]}
update: {/spec/priority: null, /spec/preemptionPolicy: null}
---
name: priority-second-default
object:
  apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata: {name: priority-second-default}
  value: 5
  globalDefault: true
---
name: priority-becomes-default
object:
  apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata: {name: priority-becomes-default}
  value: 5
update: {/globalDefault: true}
---
name: priority-new-class
object:
  apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata: {name: priority-new-class}
  value: 5
---
name: seconds-everything
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seconds-everything, namespace: plain}
  spec: {tolerations: [{operator: Exists}], containers: [{name: app, image: 'app:1'}]}
---
name: seconds-other-effect
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seconds-other-effect, namespace: plain}
  spec: {tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule}], containers: [{name: app, image: 'app:1'}]}
---
name: seconds-any-effect
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seconds-any-effect, namespace: plain}
  spec: {tolerations: [{key: node.kubernetes.io/not-ready, value: x}], containers: [{name: app, image: 'app:1'}]}
---
name: seconds-no-execute
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seconds-no-execute, namespace: plain}
  spec: {tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 5}], containers: [{name: app, image: 'app:1'}]}
---
name: seconds-update-restores
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: seconds-update-restores, namespace: plain}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/spec/tolerations: null}
---
name: overhead-same-other-spelling
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: overhead-same-other-spelling, namespace: plain}
  spec: {runtimeClassName: heavy, overhead: {cpu: '0.25', memory: '1073741824'}, containers: [{name: app, image: 'app:1'}]}
---
name: overhead-part
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: overhead-part, namespace: plain}
  spec: {runtimeClassName: heavy, overhead: {cpu: 250m}, containers: [{name: app, image: 'app:1'}]}
---
name: overhead-no-class
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: overhead-no-class, namespace: plain}
  spec: {overhead: {cpu: 1}, containers: [{name: app, image: 'app:1'}]}
---
name: overhead-empty-map
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: overhead-empty-map, namespace: plain}
  spec: {runtimeClassName: heavy, overhead: {}, containers: [{name: app, image: 'app:1'}]}
---
name: overhead-empty-map-no-class
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: overhead-empty-map-no-class, namespace: plain}
  spec: {overhead: {}, containers: [{name: app, image: 'app:1'}]}
---
name: overhead-empty-class
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: overhead-empty-class, namespace: plain}
  spec: {runtimeClassName: empty, containers: [{name: app, image: 'app:1'}]}
---
name: overhead-against-empty-class
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: overhead-against-empty-class, namespace: plain}
  spec: {runtimeClassName: empty, overhead: {cpu: 1}, containers: [{name: app, image: 'app:1'}]}
---
name: runtime-empty-name
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: runtime-empty-name, namespace: plain}
  spec: {runtimeClassName: '', containers: [{name: app, image: 'app:1'}]}
---
name: runtime-merges
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: runtime-merges, namespace: plain}
  spec: {runtimeClassName: placed, nodeSelector: {pool: a, b: c}, tolerations: [{key: pool, value: a, effect: NoSchedule}, {key: z, value: a}, {key: z, operator: Equal, value: a}], containers: [{name: app, image: 'app:1'}]}
---
name: runtime-covered
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: runtime-covered, namespace: plain}
  spec: {runtimeClassName: placed, tolerations: [{operator: Exists}], containers: [{name: app, image: 'app:1'}]}
---
name: runtime-deduplicates
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: runtime-deduplicates, namespace: plain}
  spec: {runtimeClassName: selects, tolerations: [{key: a, operator: Exists}, {key: b, operator: Exists}, {key: a, operator: Exists}], containers: [{name: app, image: 'app:1'}]}
---
name: runtime-keeps-duplicates
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: runtime-keeps-duplicates, namespace: plain}
  spec: {runtimeClassName: heavy, tolerations: [{key: a, operator: Exists}, {key: a, operator: Exists}], containers: [{name: app, image: 'app:1'}]}
---
name: runtime-equal-forms
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: runtime-equal-forms, namespace: plain}
  spec: {runtimeClassName: selects, tolerations: [{key: a, operator: Equal, value: v}, {key: a, value: v}, {key: b, value: v}, {key: b, value: v, effect: NoSchedule}], containers: [{name: app, image: 'app:1'}]}
---
name: storage-beta-default
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: storage-beta-default, namespace: plain}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
name: storage-empty-class
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: storage-empty-class, namespace: plain}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ''}
---
name: storage-class-annotation
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: storage-class-annotation, namespace: plain, annotations: {volume.beta.kubernetes.io/storage-class: not}}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
name: quota-hugepages
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-hugepages, namespace: q-huge}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {cpu: 1, hugepages-2Mi: 6Mi}}}]}
---
name: quota-hugepages-requests
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-hugepages-requests, namespace: q-huge}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {cpu: 1, hugepages-1Gi: 2Gi}}}]}
---
name: quota-disk-short-name
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-disk-short-name, namespace: q-huge}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {ephemeral-storage: 2G}, limits: {}}}]}
---
name: quota-gpu-limits-ignored
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-gpu-limits-ignored, namespace: q-huge}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {example.org/gpu: 1}}}]}
---
name: quota-zero-request-when-over
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-zero-request-when-over, namespace: q-cpu}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 0}, limits: {memory: 1Gi}}}]}
---
name: quota-overhead-on-limit
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-overhead-on-limit, namespace: q-cpu}
  spec: {runtimeClassName: heavy, containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 0}, limits: {memory: 1500Mi}}}]}
---
name: quota-overhead-zero-limit
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-overhead-zero-limit, namespace: q-cpu}
  spec: {runtimeClassName: heavy, containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 0}, limits: {memory: 0}}}]}
---
name: quota-overhead-only-zero-limit
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-overhead-only-zero-limit, namespace: q-limit}
  spec: {runtimeClassName: heavy, containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {memory: 0}}}]}
---
name: quota-sidecar
versions: ['1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-sidecar, namespace: q-limit}
  spec: {initContainers: [{name: i, image: 'app:1', restartPolicy: Always, resources: {requests: {}, limits: {memory: 300Mi}}}], containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {memory: 300Mi}}}]}
---
name: quota-pod-level
versions: ['1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-pod-level, namespace: q-limit}
  spec: {resources: {requests: {}, limits: {memory: 256Mi}}, containers: [{name: app, image: 'app:1'}]}
---
name: quota-pod-level-over
versions: ['1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-pod-level-over, namespace: q-limit}
  spec: {resources: {requests: {}, limits: {memory: 1Gi}}, containers: [{name: app, image: 'app:1'}]}
---
name: quota-pod-level-other-resource
versions: ['1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: quota-pod-level-other-resource, namespace: q-limit}
  spec: {resources: {requests: {cpu: 1}, limits: {}}, containers: [{name: app, image: 'app:1'}]}
---
name: count-pods
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: count-pods, namespace: q-count}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: count-configmaps
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: count-configmaps, namespace: q-count}
---
name: count-secrets
object:
  apiVersion: v1
  kind: Secret
  metadata: {name: count-secrets, namespace: q-count}
---
name: count-deployments
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: count-deployments, namespace: q-count}
  spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1'}]}}}
---
name: count-daemonsets-free
object:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: count-daemonsets-free, namespace: q-count}
  spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1'}]}}}
---
name: count-services
object:
  apiVersion: v1
  kind: Service
  metadata: {name: count-services, namespace: q-count}
  spec: {ports: [{port: 80}]}
---
name: count-claims
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: count-claims, namespace: q-count}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
name: count-roles
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: count-roles, namespace: q-count}
  rules: []
---
name: count-accounts
object:
  apiVersion: v1
  kind: ServiceAccount
  metadata: {name: count-accounts, namespace: q-count}
---
name: count-quotas
object:
  apiVersion: v1
  kind: ResourceQuota
  metadata: {name: count-quotas, namespace: q-count}
---
name: count-events
object:
  apiVersion: v1
  kind: Event
  metadata: {name: count-events, namespace: q-count}
  involvedObject: {namespace: q-count}
---
name: count-controllers
object:
  apiVersion: v1
  kind: ReplicationController
  metadata: {name: count-controllers, namespace: q-count}
  spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1'}]}}}
---
name: ports-balancer
object:
  apiVersion: v1
  kind: Service
  metadata: {name: ports-balancer, namespace: q-ports}
  spec: {type: LoadBalancer, ports: [{name: a, port: 80}, {name: b, port: 81}]}
---
name: ports-balancer-unallocated
object:
  apiVersion: v1
  kind: Service
  metadata: {name: ports-balancer-unallocated, namespace: q-ports}
  spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{name: a, port: 80}, {name: b, port: 81}]}
---
name: ports-balancer-explicit
object:
  apiVersion: v1
  kind: Service
  metadata: {name: ports-balancer-explicit, namespace: q-ports}
  spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{name: a, port: 80, nodePort: 30001}, {name: b, port: 81, nodePort: 30002}, {name: c, port: 82}]}
---
name: ports-update-type
object:
  apiVersion: v1
  kind: Service
  metadata: {name: ports-update-type, namespace: q-ports}
  spec: {ports: [{name: a, port: 80}, {name: b, port: 81}]}
update: {/spec/type: NodePort}
---
name: claim-class-by-annotation
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: claim-class-by-annotation, namespace: q-class, annotations: {volume.beta.kubernetes.io/storage-class: not}}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
---
name: claim-fraction-rounded
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: claim-fraction-rounded, namespace: q-class}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10.1Gi}}}
---
name: claim-both-over
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: claim-both-over, namespace: q-class}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 11Gi}}, storageClassName: not}
---
name: unknown-other-resource
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: unknown-other-resource, namespace: q-unknown}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: unknown-service
object:
  apiVersion: v1
  kind: Service
  metadata: {name: unknown-service, namespace: q-unknown}
  spec: {ports: [{name: a, port: 80}, {name: b, port: 81}]}
---
name: unknown-claim
object:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: unknown-claim, namespace: q-unknown}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
name: unknown-untracked
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: unknown-untracked, namespace: q-unknown}
---
name: scope-update-into-terminating
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-update-into-terminating, namespace: q-deadline}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/spec/activeDeadlineSeconds: 5}
---
name: scope-terminating
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-terminating, namespace: q-deadline}
  spec: {activeDeadlineSeconds: 5, containers: [{name: app, image: 'app:1'}]}
---
name: scope-gpu-is-best-effort
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-gpu-is-best-effort, namespace: q-effort}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {}, limits: {example.org/gpu: 1}}}]}
---
name: scope-zero-is-best-effort
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-zero-is-best-effort, namespace: q-effort}
  spec: {containers: [{name: app, image: 'app:1', resources: {requests: {cpu: 0}, limits: {}}}]}
---
name: scope-init-is-burstable
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-init-is-burstable, namespace: q-effort}
  spec: {initContainers: [{name: i, image: 'app:1', resources: {requests: {cpu: 1}, limits: {}}}], containers: [{name: app, image: 'app:1'}]}
---
name: scope-overhead-is-best-effort
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-overhead-is-best-effort, namespace: q-effort}
  spec: {runtimeClassName: heavy, containers: [{name: app, image: 'app:1'}]}
---
name: scope-pod-level-is-burstable
versions: ['1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-pod-level-is-burstable, namespace: q-effort}
  spec: {resources: {requests: {cpu: 1}, limits: {}}, containers: [{name: app, image: 'app:1'}]}
---
name: scope-class-absent
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-class-absent, namespace: q-absent}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: scope-class-bare
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-class-bare, namespace: q-bare}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: scope-skips-other-kinds
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: scope-skips-other-kinds, namespace: q-bare}
---
name: scope-cross-empty-selector
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-cross-empty-selector, namespace: q-cross}
  spec: {affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: a, namespaceSelector: {}, labelSelector: {}}}]}}, containers: [{name: app, image: 'app:1'}]}
---
name: scope-cross-none
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: scope-cross-none, namespace: q-cross}
  spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {}}]}}, containers: [{name: app, image: 'app:1'}]}
---
name: security-selinux-user-only
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-selinux-user-only, namespace: ps-base}
  spec: {securityContext: {seLinuxOptions: {user: u}}, containers: [{name: app, image: 'app:1'}]}
---
name: security-selinux-all
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-selinux-all, namespace: ps-base}
  spec: {securityContext: {seLinuxOptions: {type: b, role: r}}, containers: [{name: app, image: 'app:1', securityContext: {seLinuxOptions: {type: a, user: u}}}]}
---
name: security-selinux-engine
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-selinux-engine, namespace: ps-future}
  spec: {containers: [{name: app, image: 'app:1', securityContext: {seLinuxOptions: {type: container_engine_t}}}]}
---
name: security-apparmor-annotations
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-apparmor-annotations, namespace: ps-base, annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined, container.apparmor.security.beta.kubernetes.io/i: unconfined}}
  spec: {initContainers: [{name: i, image: 'app:1'}], containers: [{name: app, image: 'app:1'}]}
---
name: security-apparmor-fields
versions: ['1.30', '1.31', '1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-apparmor-fields, namespace: ps-base}
  spec: {securityContext: {appArmorProfile: {type: Unconfined}}, containers: [{name: app, image: 'app:1', securityContext: {appArmorProfile: {type: Unconfined}}}]}
---
name: security-seccomp-annotation-old
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-seccomp-annotation-old, namespace: ps-pre, annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined, container.seccomp.security.alpha.kubernetes.io/app: unconfined}}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: security-seccomp-field-old
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-seccomp-field-old, namespace: ps-pre}
  spec: {securityContext: {seccompProfile: {type: Unconfined}}, containers: [{name: app, image: 'app:1'}]}
---
name: security-host-ports-order
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-host-ports-order, namespace: ps-base}
  spec: {containers: [{name: b, image: 'app:1', ports: [{containerPort: 9, hostPort: 9}]}, {name: a, image: 'app:1', ports: [{containerPort: 10, hostPort: 10}]}]}
---
name: security-sysctls-by-version
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-sysctls-by-version, namespace: ps-future}
  spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: '1'}, {name: net.ipv4.ip_local_reserved_ports, value: '1'}, {name: net.ipv4.tcp_keepalive_time, value: '1'}, {name: net.ipv4.tcp_notsent_lowat, value: '1'}, {name: kernel/shm_rmid_forced, value: '1'}]}, containers: [{name: app, image: 'app:1'}]}
---
name: security-probe-hosts
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-probe-hosts, namespace: ps-future}
  spec: {containers: [{name: b, image: 'app:1', livenessProbe: {tcpSocket: {host: h.example, port: 1}}}, {name: a, image: 'app:1', lifecycle: {preStop: {httpGet: {host: g.example, port: 1}}}}]}
---
name: security-windows
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-windows, namespace: ps-strict}
  spec: {os: {name: windows}, securityContext: {runAsNonRoot: true}, containers: [{name: app, image: 'app:1'}]}
---
name: security-old-pin
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-old-pin, namespace: ps-old}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: security-image-volume
versions: ['1.31', '1.32', '1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-image-volume, namespace: ps-strict}
  spec: {volumes: [{name: v, image: {reference: a}}], containers: [{name: app, image: 'app:1', securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}]}
---
name: security-user-namespace
versions: ['1.33', '1.34']
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-user-namespace, namespace: ps-strict}
  spec: {hostUsers: false, containers: [{name: app, image: 'app:1', securityContext: {runAsUser: 0, procMount: Unmasked}}]}
---
name: security-everything
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-everything, namespace: ps-strict}
  spec: {hostNetwork: true, hostPID: true, hostIPC: true, volumes: [{name: h, hostPath: {path: /a}}, {name: "n", nfs: {server: a, path: /b}}], initContainers: [{name: i, image: 'app:1'}], securityContext: {runAsNonRoot: false, runAsUser: 0}, containers: [{name: app, image: 'app:1', securityContext: {privileged: true, runAsUser: 0, runAsNonRoot: false, capabilities: {add: [SYS_ADMIN, CHOWN]}, seccompProfile: {type: Unconfined}}, ports: [{containerPort: 80}]}]}
---
name: security-pod-warn
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-pod-warn, namespace: ps-warn}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: security-pod-mixed
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-pod-mixed, namespace: ps-mixed}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: security-pod-audit
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-pod-audit, namespace: ps-audit}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: security-refusal-hides-warning
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-refusal-hides-warning, namespace: ps-mixed}
  spec: {hostPID: true, containers: [{name: app, image: 'app:1'}]}
---
name: security-template-strict
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: security-template-strict, namespace: ps-strict}
  spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1'}]}}}
---
name: security-template-pinwarn
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: security-template-pinwarn, namespace: ps-pinwarn}
  spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1'}]}}}
---
name: security-template-quiet
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: security-template-quiet, namespace: ps-quiet}
  spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1'}]}}}
---
name: security-template-old
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: security-template-old, namespace: ps-old}
  spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1'}]}}}
---
name: security-pod-template
object:
  apiVersion: v1
  kind: PodTemplate
  metadata: {name: security-pod-template, namespace: ps-warn}
  template: {spec: {containers: [{name: app, image: 'app:1'}]}}
---
name: security-template-update
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: security-template-update, namespace: ps-warn}
  spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: 'app:1'}]}}}
update: {/spec/replicas: 2}
---
name: security-update-label
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-update-label, namespace: ps-warn}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/metadata/labels/a: b}
---
name: security-update-image
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: security-update-image, namespace: ps-warn}
  spec: {containers: [{name: app, image: 'app:1'}]}
update: {/spec/containers/0/image: 'app:2'}
---
name: labels-bad-level
object:
  apiVersion: v1
  kind: Namespace
  metadata: {name: labels-bad-level, labels: {pod-security.kubernetes.io/enforce: Baseline}}
---
name: labels-all-bad
object:
  apiVersion: v1
  kind: Namespace
  metadata: {name: labels-all-bad, labels: {pod-security.kubernetes.io/enforce: '', pod-security.kubernetes.io/enforce-version: '1.24', pod-security.kubernetes.io/audit: a, pod-security.kubernetes.io/audit-version: v1.01, pod-security.kubernetes.io/warn: w, pod-security.kubernetes.io/warn-version: v2.0}}
---
name: labels-unknown-key
object:
  apiVersion: v1
  kind: Namespace
  metadata: {name: labels-unknown-key, labels: {pod-security.kubernetes.io/other: a, pod-security.kubernetes.io/enforce-version: v1.100}}
---
name: labels-update-bad
object:
  apiVersion: v1
  kind: Namespace
  metadata: {name: labels-update-bad, labels: {pod-security.kubernetes.io/enforce: baseline}}
update: {/metadata/labels/pod-security.kubernetes.io~1warn: loud}
---
name: labels-update-empty-namespace
object:
  apiVersion: v1
  kind: Namespace
  metadata: {name: labels-update-empty-namespace, labels: {pod-security.kubernetes.io/enforce: baseline}}
update: {/metadata/labels/pod-security.kubernetes.io~1enforce: restricted}
---
name: rbac-named-create
as: named
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-named-create, namespace: team}
---
name: rbac-subresource-wildcards
as: starred
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: rbac-subresource-wildcards, namespace: team}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: rbac-cluster-scope
as: named
object:
  apiVersion: v1
  kind: Namespace
  metadata: {name: rbac-cluster-scope, labels: {}}
---
name: rbac-namespace-maker
as: maker
object:
  apiVersion: v1
  kind: Namespace
  metadata: {name: rbac-namespace-maker, labels: {}}
---
name: rbac-role-at-cluster-scope
as: wild
object:
  apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata: {name: rbac-role-at-cluster-scope}
  value: 1
---
name: rbac-update-cluster-scope
as: maker
object:
  apiVersion: v1
  kind: Namespace
  metadata: {name: rbac-update-cluster-scope, labels: {}}
update: {/metadata/labels/a: b}
---
name: rbac-account-group
as: system:serviceaccount:other:a
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-account-group, namespace: team}
---
name: rbac-account-given-groups
as: system:serviceaccount:other:a
groups: [g]
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-account-given-groups, namespace: team}
---
name: rbac-account-local
as: system:serviceaccount:team:robot
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-account-local, namespace: team}
---
name: rbac-account-elsewhere
as: system:serviceaccount:plain:robot
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-account-elsewhere, namespace: team}
---
name: rbac-authenticated
as: someone
groups: [g]
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-authenticated, namespace: plain}
---
name: rbac-anonymous
as: system:anonymous
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-anonymous, namespace: plain}
---
name: rbac-masters
as: someone
groups: ['system:masters']
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-masters, namespace: other}
---
name: rbac-quoted-user
as: a<b>&c
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-quoted-user, namespace: other}
---
name: rbac-controller
as: system:serviceaccount:kube-system:job-controller
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: rbac-controller, namespace: team}
  spec: {containers: [{name: app, image: 'app:1'}]}
---
name: rbac-controller-beyond
as: system:serviceaccount:kube-system:job-controller
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-controller-beyond, namespace: team}
---
name: rbac-stock-role
as: system:kube-scheduler
object:
  apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata: {name: rbac-stock-role, namespace: team}
---
name: rbac-stock-namespaced-role
as: system:serviceaccount:kube-system:cloud-provider
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-stock-namespaced-role, namespace: kube-system}
---
name: rbac-two-roles-gone
as: lost
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-two-roles-gone, namespace: team}
---
name: rbac-aggregated-twice
as: owner
object:
  apiVersion: v1
  kind: LimitRange
  metadata: {name: rbac-aggregated-twice, namespace: team}
  spec: {limits: []}
---
name: rbac-own-aggregate
as: summed
object:
  apiVersion: v1
  kind: Secret
  metadata: {name: rbac-own-aggregate, namespace: team}
---
name: rbac-view-cannot
as: viewer
object:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: rbac-view-cannot, namespace: team}
---
name: rbac-admin-no-quota
as: owner
object:
  apiVersion: v1
  kind: ResourceQuota
  metadata: {name: rbac-admin-no-quota, namespace: team}
---
name: escalate-held
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-held, namespace: team}
  rules: [{verbs: [get], apiGroups: [''], resources: [pods]}]
---
name: escalate-more
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-more, namespace: team}
  rules: [{verbs: [get, delete, watch], apiGroups: [''], resources: [pods, secrets]}]
---
name: escalate-star
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-star, namespace: team}
  rules: [{verbs: ['*'], apiGroups: [''], resources: [pods]}]
---
name: escalate-named
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-named, namespace: team}
  rules: [{verbs: [get], apiGroups: [''], resources: [secrets], resourceNames: [one, two]}]
---
name: escalate-subresource
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-subresource, namespace: team}
  rules: [{verbs: [get], apiGroups: [''], resources: [pods/log]}]
---
name: escalate-groups
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-groups, namespace: team}
  rules: [{verbs: [get], apiGroups: ['', apps], resources: [pods]}]
---
name: escalate-with-verb
as: escalator
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-with-verb, namespace: team}
  rules: [{verbs: ['*'], apiGroups: ['*'], resources: ['*']}]
---
name: escalate-stale-binding
as: author
groups: [stale]
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-stale-binding, namespace: team}
  rules: [{verbs: [delete], apiGroups: [''], resources: [pods]}]
---
name: escalate-as-admin
as: owner
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-as-admin, namespace: team}
  rules: [{verbs: [create], apiGroups: [''], resources: [pods, resourcequotas]}]
---
name: escalate-update
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-update, namespace: team}
  rules: [{verbs: [get], apiGroups: [''], resources: [pods]}]
update: {/rules/0/verbs/-: delete}
---
name: escalate-invalid-too
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: escalate-invalid-too, namespace: team}
  rules: [{verbs: [get], resources: [a], apiGroups: ['']}, {verbs: []}]
---
name: escalate-url-held
as: global
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: escalate-url-held}
  rules: [{verbs: [get], nonResourceURLs: [/logs/a, /healthz]}]
---
name: escalate-url
as: global
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: escalate-url}
  rules: [{verbs: [get, post], nonResourceURLs: [/metrics]}]
---
name: escalate-aggregation
as: global
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: escalate-aggregation}
  rules: []
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}
---
name: bind-held
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: bind-held, namespace: team}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: author}
  subjects: [{kind: User, name: a}]
---
name: bind-more
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: bind-more, namespace: team}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: configs}
  subjects: [{kind: User, name: a}]
---
name: bind-with-verb
as: binder
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: bind-with-verb, namespace: team}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: configs}
  subjects: [{kind: User, name: a}]
---
name: bind-other-name
as: binder
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: bind-other-name, namespace: team}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: part}
  subjects: [{kind: User, name: a}]
---
name: bind-missing-role
as: author
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: bind-missing-role, namespace: team}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: absent}
  subjects: [{kind: User, name: a}]
---
name: bind-missing-cluster-role
as: global
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: bind-missing-cluster-role}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: absent}
  subjects: [{kind: User, name: a}]
---
name: bind-cluster-admin
as: global
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: bind-cluster-admin}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
  subjects: [{kind: User, name: a}]
---
name: bind-missing-as-master
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: bind-missing-as-master, namespace: team}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: absent}
  subjects: [{kind: User, name: a}]
---
name: ingress-default-class
object:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: ingress-default-class, namespace: plain}
  spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}
