name: whole-plain
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: a, image: "i:1", imagePullPolicy: Never, terminationMessagePolicy: File}, {name: b, image: j}], initContainers: [{name: c, image: i}], restartPolicy: Never, dnsPolicy: Default, nodeSelector: {pool: gpu}, serviceAccountName: sa, nodeName: n1, activeDeadlineSeconds: 50, terminationGracePeriodSeconds: 20, hostname: h, subdomain: s, priorityClassName: p, priority: 3, runtimeClassName: r, preemptionPolicy: Never, schedulerName: s, overhead: {cpu: 1, memory: "1Gi"}, readinessGates: [{conditionType: a/b}], imagePullSecrets: [{name: s}], enableServiceLinks: false}}}
---
name: metadata-name-required-name-or-generate-name-is-required
object: {apiVersion: v1, kind: Pod, metadata: {}, spec: {containers: [{name: b, image: j}]}}
---
name: metadata-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: "a=b"}, spec: {containers: [{name: b, image: j}]}}
---
name: metadata-name-this-is-used-in-the-pods-hostname
object: {apiVersion: v1, kind: Pod, metadata: {name: a.b}, spec: {containers: [{name: b, image: j}]}}
---
name: spec-containers-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}}
---
name: spec-containers-cannot-be-set-on-create
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], ephemeralContainers: [{name: e, image: i}]}}
---
name: containers-name-duplicate
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}, {name: b, image: j}]}}
---
name: containers-image-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{}]}}
---
name: containers-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: "a=b", image: "i:1"}]}}
---
name: containers-image-must-not-have-leading-or-trailing-whitespace
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: " a"}]}}
---
name: containers-image-pull-policy-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: "i:1", imagePullPolicy: a}]}}
---
name: containers-termination-message-policy-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: "i:1", terminationMessagePolicy: a}]}}
---
name: spec-restart-policy-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], restartPolicy: RestartContainer}}
---
name: spec-dns-policy-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], dnsPolicy: a}}
---
name: spec-node-selector-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], nodeSelector: {"a b": v}}}
---
name: spec-node-selector-deprecated-since-v-n-use-instead
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], nodeSelector: {beta.kubernetes.io/arch: v}}}
---
name: spec-service-account-name-syntax
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], serviceAccountName: "Bad_Name!"}}}
---
name: spec-node-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], nodeName: "Bad_Name!"}}
---
name: spec-active-deadline-seconds-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], activeDeadlineSeconds: 2147483648}}
---
name: spec-hostname-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], hostname: "Bad_Name!"}}
---
name: spec-subdomain-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], subdomain: "Bad_Name!"}}
---
name: spec-priority-class-name-syntax
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], priorityClassName: "Bad_Name!"}}}
---
name: spec-runtime-class-name-syntax
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], runtimeClassName: ""}}}
---
name: spec-preemption-policy-required
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], preemptionPolicy: ""}}}
---
name: spec-preemption-policy-unsupported-supported-values
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], preemptionPolicy: a}}}
---
name: overhead-limits-must-be-a-standard-resource-for-containers
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], overhead: {gpu: "1500m"}}}}
---
name: overhead-limits-syntax
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], overhead: {"a b": "1500m"}}}}
---
name: overhead-limits-must-be-an-integer
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], overhead: {pods: "1500m"}}}}
---
name: overhead-limits-nm-is-not-positive-integer-multiple-of
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], overhead: {memory: "1Gi", hugepages-x: "1500m"}}}}
---
name: overhead-limits-nm-is-not-positive-integer-multiple-of-2
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], overhead: {memory: "1Gi", hugepages-1Gi: "1500m"}}}}
---
name: overhead-limits-doesnt-follow-extended-resource-name-standard
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], overhead: {requests.a.io/b: "1500m"}}}}
---
name: spec-overhead-fractional-byte-is-invalid
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], overhead: {ephemeral-storage: "1500m"}}}}
---
name: spec-overhead-huge-pages-require-cpu-or-memory
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], overhead: {hugepages-2Mi: "4Mi"}}}}
---
name: overhead-limits-must-be-greater-than-or-equal-to
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: b, image: j}], overhead: {cpu: "-1"}}}}
---
name: readiness-gates-condition-type-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], readinessGates: [{}]}}
---
name: image-pull-secrets-name-duplicate-name
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], imagePullSecrets: [{name: s}, {name: s}]}}
---
name: image-pull-secrets-name-invalid-empty-name
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: j}], imagePullSecrets: [{}]}}
---
name: whole-meta
object: {apiVersion: v1, kind: Pod, metadata: {name: p, generateName: g-, labels: {a: b}, annotations: {controller.kubernetes.io/pod-deletion-cost: "5", x: "y", scheduler.alpha.kubernetes.io/critical-pod: "", kubernetes.io/config.mirror: m, scheduler.alpha.kubernetes.io/tolerations: "[{\"key\":\"a\"}]"}, finalizers: [a.io/b], ownerReferences: [{apiVersion: v1, kind: Node, name: "n", uid: u, controller: true}]}, spec: {containers: [{name: a, image: i}], nodeName: n1}}
---
name: metadata-generate-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p, generateName: "-"}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-labels-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {"a b": v}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {"a b": v}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-container-not-found
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {container.apparmor.security.beta.kubernetes.io/z: v}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-must-be-a-nbit-integer
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {controller.kubernetes.io/pod-deletion-cost: "+1"}}, spec: {containers: [{name: a, image: i}]}}
---
name: io-tolerations-key-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {scheduler.alpha.kubernetes.io/tolerations: "[{\"key\":\"a b\"}]"}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-json-cannot-unmarshal-object-into-go-of
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {scheduler.alpha.kubernetes.io/tolerations: "{}"}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-unexpected-end-of-json-input
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {scheduler.alpha.kubernetes.io/tolerations: "["}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-invalid-character-a-looking-for-beginning-of
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {scheduler.alpha.kubernetes.io/tolerations: a}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-invalid-character-b-looking-for-beginning-of
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {scheduler.alpha.kubernetes.io/tolerations: b}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-invalid-character-b-looking-for-beginning-of-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {scheduler.alpha.kubernetes.io/tolerations: "Bad_Name!"}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-invalid-character-x-looking-for-beginning-of
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {scheduler.alpha.kubernetes.io/tolerations: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-invalid-character-looking-for-beginning-of
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {scheduler.alpha.kubernetes.io/tolerations: /a/../b}}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-finalizers-name-is-neither-a-standard-finalizer-name
object: {apiVersion: v1, kind: Pod, metadata: {name: p, finalizers: [""]}, spec: {containers: [{name: a, image: i}]}}
---
name: "20-and-may-reject-such-requests-as-early-as-1-24-please-fix-your-requests-duplicate-uid-s-observed-u"
object: {apiVersion: v1, kind: Pod, metadata: {name: p, ownerReferences: [{apiVersion: v1, kind: Node, name: "n", uid: u, controller: true}, {apiVersion: v1, kind: Node, name: "n", uid: u, controller: true}]}, spec: {containers: [{name: a, image: i}]}}
---
name: owner-references-api-version-version
object: {apiVersion: v1, kind: Pod, metadata: {name: p, ownerReferences: [{}]}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-owner-references-v-n-kind-event-is-disallowed-from-being
object: {apiVersion: v1, kind: Pod, metadata: {name: p, ownerReferences: [{apiVersion: v1, kind: Event, name: "n", uid: u}]}, spec: {containers: [{name: a, image: i}]}}
---
name: metadata-annotations-must-set-spec-node-name-if-mirror-pod
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {kubernetes.io/config.mirror: m}}, spec: {containers: [{name: a, image: i}]}}
---
name: whole-ports
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: 80, hostPort: 80, hostIP: "127.0.0.1", protocol: TCP}]}, {name: b, image: i, ports: [{containerPort: 80, hostPort: 80}]}], hostNetwork: true, initContainers: [{name: i, image: i}, {name: c, image: i, restartPolicy: Always, ports: [{containerPort: 80, hostPort: 80, name: web}]}]}}
---
name: ports-host-port-duplicate
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: 80}, {name: web, containerPort: 80}]}], hostNetwork: true}}
---
name: ports-container-port-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{}]}]}}
---
name: ports-name-must-contain-only-alpha-numeric-characters-a
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: "a=b", containerPort: 80, hostIP: "127.0.0.1"}]}]}}
---
name: ports-name-must-contain-at-least-one-letter-a
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: "..", containerPort: 80, hostIP: "127.0.0.1"}]}]}}
---
name: ports-name-must-not-begin-or-end-with-a
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: a-, containerPort: 80, hostIP: "127.0.0.1"}]}]}}
---
name: ports-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, containerPort: 80, hostIP: "127.0.0.1"}]}]}}
---
name: ports-name-must-not-contain-consecutive-hyphens
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: a--b, containerPort: 80, hostIP: "127.0.0.1"}]}]}}
---
name: ports-host-port-must-match-container-port-when-host-network-is-true
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: web, hostPort: 80, hostIP: "127.0.0.1"}]}], hostNetwork: true}}
---
name: ports-container-port-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: -1, hostPort: 80, hostIP: "127.0.0.1"}]}]}}
---
name: ports-host-port-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: 80, hostPort: -1}]}]}}
---
name: ports-protocol-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: 80, protocol: a}]}]}}
---
name: containers-ports-dangerously-ambiguous-port-definition-with-template-spec
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: 80, hostPort: 80, hostIP: "127.0.0.1"}]}, {name: b, image: i, ports: [{containerPort: 80, hostPort: 80}]}], initContainers: [{name: c, image: i, ports: [{containerPort: 80, hostPort: 80, name: web}]}]}}}
---
name: whole-ports2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: 80, hostPort: 81, hostIP: "127.0.0.1"}, {containerPort: 80}]}]}}
---
name: containers-ports-duplicate-port-definition-with-spec-containers-ports
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{containerPort: 80}, {containerPort: 80}]}]}}
---
name: containers-ports-host-ip-set-without-host-port-name-web-host-port
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: 80, hostIP: "127.0.0.1"}]}]}}
---
name: containers-ports-overlapping-port-definition-with-template-spec-containers
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: 80, hostPort: 81}, {containerPort: 80}]}]}}}
---
name: whole-probes
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {port: 80, path: /, scheme: HTTP, httpHeaders: [{name: A, value: b}]}, initialDelaySeconds: 1, timeoutSeconds: 1, periodSeconds: 1, successThreshold: 1, failureThreshold: 1, terminationGracePeriodSeconds: 3}, readinessProbe: {tcpSocket: {port: web}, successThreshold: 2}, startupProbe: {grpc: {port: 80}, successThreshold: 1}, lifecycle: {postStart: {exec: {command: [a]}}, preStop: {sleep: {seconds: 5}}}}]}}
---
name: containers-liveness-probe-required-must-specify-a-handler-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {}}]}}
---
name: http-get-port-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {}}}]}}
---
name: http-get-port-must-contain-at-least-one-letter-a
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {port: "80"}}}]}}
---
name: http-get-scheme-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {port: 80, scheme: a}}}]}}
---
name: http-get-http-headers-a-valid-http-header-must-consist-of
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {port: 80, httpHeaders: [{}]}}}]}}
---
name: liveness-probe-initial-delay-seconds-must-be-greater-than-or-equal-to
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: -1}}]}}
---
name: liveness-probe-timeout-seconds-must-be-greater-than-or-equal-to
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {port: 80}, timeoutSeconds: -1}}]}}
---
name: liveness-probe-period-seconds-must-be-greater-than-or-equal-to
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {port: 80}, periodSeconds: -1}}]}}
---
name: liveness-probe-success-threshold-must-be
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {port: 80}, successThreshold: -1}}]}}
---
name: liveness-probe-failure-threshold-must-be-greater-than-or-equal-to
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {port: 80}, failureThreshold: -1}}]}}
---
name: liveness-probe-termination-grace-period-seconds-must-be-greater-than
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, livenessProbe: {httpGet: {port: 80}, terminationGracePeriodSeconds: 0}}]}}
---
name: containers-readiness-probe-required-must-specify-a-handler-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, readinessProbe: {}}]}}
---
name: tcp-socket-port-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, readinessProbe: {tcpSocket: {}}}]}}
---
name: tcp-socket-port-must-contain-at-least-one-letter-a
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, readinessProbe: {tcpSocket: {port: "80"}}}]}}
---
name: tcp-socket-port-must-contain-only-alpha-numeric-characters-a
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, readinessProbe: {tcpSocket: {port: ""}}}]}}
---
name: tcp-socket-port-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, readinessProbe: {tcpSocket: {port: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}}]}}
---
name: readiness-probe-success-threshold-must-be-greater-than-or-equal-to
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, readinessProbe: {tcpSocket: {port: web}, successThreshold: -1}}]}}
---
name: containers-startup-probe-required-must-specify-a-handler-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, startupProbe: {}}]}}
---
name: grpc-port-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, startupProbe: {grpc: {}}}]}}
---
name: startup-probe-success-threshold-must-be
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, startupProbe: {grpc: {port: 80}, successThreshold: -1}}]}}
---
name: lifecycle-post-start-required-must-specify-a-handler-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {postStart: {}}}]}}
---
name: exec-command-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {postStart: {exec: {}}}}]}}
---
name: lifecycle-pre-stop-required-must-specify-a-handler-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {preStop: {}}}]}}
---
name: pre-stop-sleep-must-be-non-negative-and-less-than
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {preStop: {sleep: {seconds: -1}}}}]}}
---
name: whole-probes2
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, readinessProbe: {exec: {command: [a]}, tcpSocket: {port: 1}, terminationGracePeriodSeconds: 3}, lifecycle: {preStop: {httpGet: {port: 1}, sleep: {seconds: 1}}}}]}}
---
name: readiness-probe-termination-grace-period-seconds-must-be-greater-than
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, readinessProbe: {tcpSocket: {port: 1}, terminationGracePeriodSeconds: 0}}]}}
---
name: whole-signal
versions: ["1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: SIGHUP}}], os: {name: linux}}}
---
name: os-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], os: {}}}
---
name: spec-os-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], os: {name: a}}}
---
name: whole-sidecar
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resizePolicy: [{resourceName: memory, restartPolicy: NotRequired}]}], restartPolicy: Never, initContainers: [{name: s, image: i, restartPolicy: Always, livenessProbe: {exec: {command: [a]}}, readinessProbe: {exec: {command: [a]}}, startupProbe: {exec: {command: [a]}}, lifecycle: {preStop: {exec: {command: [a]}}}, resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]}]}}
---
name: containers-resize-policy-duplicate
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resizePolicy: [{resourceName: memory, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: NotRequired}]}]}}
---
name: containers-resize-policy-must-be
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resizePolicy: [{}]}], restartPolicy: Never}}
---
name: containers-resize-policy-unsupported-supported-values
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resizePolicy: [{resourceName: a, restartPolicy: NotRequired}]}]}}
---
name: containers-lifecycle-may-not-be-set-for-init-containers
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], initContainers: [{name: s, image: i, livenessProbe: {}, readinessProbe: {}, startupProbe: {}, lifecycle: {}}]}}
---
name: whole-rules
versions: ["1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: whole-ephemeral
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, targetContainerName: a, ports: [{containerPort: 1}], resources: {limits: {cpu: 1}}, livenessProbe: {exec: {command: [a]}}, lifecycle: {}, restartPolicy: Always, resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}], volumeMounts: [{name: v, mountPath: /v, subPath: a}]}]}}
---
name: volume-mounts-name-not-found
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], ephemeralContainers: [{name: e, image: i, volumeMounts: [{name: v, mountPath: /v}]}]}}
---
name: volumes-name-duplicate
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}, {name: v}]}}
---
name: volumes-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{}]}}
---
name: volumes-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: "a=b"}]}}
---
name: containers-target-container-name-not-found
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, targetContainerName: b}]}}
---
name: resources-limits-must-be-a-standard-resource-for-containers
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, resources: {limits: {gpu: "1500m"}}}]}}
---
name: resources-limits-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, resources: {limits: {"a b": "1500m"}}}]}}
---
name: resources-limits-must-be-an-integer
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, resources: {limits: {pods: "1500m"}}}]}}
---
name: resources-limits-nm-is-not-positive-integer-multiple-of
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, resources: {limits: {cpu: 1, hugepages-x: "1500m"}}}]}}
---
name: resources-limits-nm-is-not-positive-integer-multiple-of-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, resources: {limits: {cpu: 1, hugepages-1Gi: "1500m"}}}]}}
---
name: resources-limits-doesnt-follow-extended-resource-name-standard
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, resources: {limits: {requests.a.io/b: "1500m"}}}]}}
---
name: containers-resources-huge-pages-require-cpu-or-memory
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, resources: {limits: {hugepages-2Mi: "4Mi"}}}]}}
---
name: resources-limits-must-be-greater-than-or-equal-to
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, resources: {limits: {cpu: "-1"}}}]}}
---
name: volume-mounts-mount-path-must-be-unique
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, volumeMounts: [{name: v, mountPath: /v}, {name: v, mountPath: /v}]}]}}
---
name: volume-mounts-mount-path-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], ephemeralContainers: [{name: e, image: i, volumeMounts: [{}]}]}}
---
name: volume-mounts-sub-path-must-not-contain
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, volumeMounts: [{name: v, mountPath: /v, subPath: "../a"}]}]}}
---
name: volume-mounts-sub-path-must-be-a-relative-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i, volumeMounts: [{name: v, mountPath: /v, subPath: /a/../b}]}]}}
---
name: spec-containers-ephemeral-containers-not-allowed-in-pod-template
object: {apiVersion: v1, kind: PodTemplate, metadata: {name: w}, template: {spec: {containers: [{name: a, image: i}], volumes: [{name: v}], ephemeralContainers: [{name: e, image: i}]}}}
---
name: whole-env
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, value: b}, {name: B, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}, {name: C, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1Mi"}}}, {name: D, valueFrom: {configMapKeyRef: {name: m, key: k}}}, {name: E, valueFrom: {secretKeyRef: {name: m, key: k}}}, {name: A, value: "$(A):x"}], envFrom: [{prefix: P_, configMapRef: {name: m}}, {secretRef: {name: s}}]}]}}
---
name: containers-env-hides-previous-definition-of-which-may-be
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A}, {name: A}]}]}}
---
name: env-value-from-may-not-be-specified-when-value-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: B, value: b, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}}
---
name: env-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{}]}]}}
---
name: env-name-a-valid-environment-variable-name-must-consist
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: "a=b"}]}]}}
---
name: env-value-from-must-specify-one-of-field-ref-resource-field-ref-config-map-key-ref
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: B, valueFrom: {}}]}]}}
---
name: field-ref-field-path-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: B, valueFrom: {fieldRef: {}}}]}]}}
---
name: field-ref-field-path-error-converting-field-path-unsupported-pod-version
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: B, valueFrom: {fieldRef: {apiVersion: a/b/c, fieldPath: metadata.name}}}]}]}}
---
name: value-from-field-ref-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: B, valueFrom: {fieldRef: {fieldPath: "metadata.labels['a b']"}}}]}]}}
---
name: field-ref-field-path-error-converting-field-path-field-label-does-not
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: B, valueFrom: {fieldRef: {fieldPath: "spec.nodeName['a']"}}}]}]}}
---
name: field-ref-field-path-error-converting-field-path-field-label-not-supported
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: B, valueFrom: {fieldRef: {fieldPath: "['a']"}}}]}]}}
---
name: field-ref-field-path-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: B, valueFrom: {fieldRef: {fieldPath: status.phase}}}]}]}}
---
name: resource-field-ref-resource-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: C, valueFrom: {resourceFieldRef: {}}}]}]}}
---
name: resource-field-ref-divisor-only-divisors-values-nm-and-are-supported
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "1Mi"}}}]}]}}
---
name: resource-field-ref-resource-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: C, valueFrom: {resourceFieldRef: {resource: limits.nvidia.com/gpu}}}]}]}}
---
name: resource-field-ref-divisor-only-divisors-values-nk-nm-ng-nt
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: C, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "-1"}}}]}]}}
---
name: config-map-key-ref-key-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: D, valueFrom: {configMapKeyRef: {}}}]}]}}
---
name: config-map-key-ref-key-must-not-be
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: D, valueFrom: {configMapKeyRef: {name: m, key: ".."}}}]}]}}
---
name: config-map-key-ref-key-must-not-be-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: D, valueFrom: {configMapKeyRef: {name: m, key: "."}}}]}]}}
---
name: config-map-key-ref-key-must-not-start-with
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: D, valueFrom: {configMapKeyRef: {name: m, key: "..a"}}}]}]}}
---
name: config-map-key-ref-key-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: D, valueFrom: {configMapKeyRef: {name: m, key: a/b/c}}}]}]}}
---
name: secret-key-ref-key-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: E, valueFrom: {secretKeyRef: {}}}]}]}}
---
name: secret-key-ref-key-must-not-be
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: E, valueFrom: {secretKeyRef: {name: m, key: ".."}}}]}]}}
---
name: secret-key-ref-key-must-not-be-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: E, valueFrom: {secretKeyRef: {name: m, key: "."}}}]}]}}
---
name: secret-key-ref-key-must-not-start-with
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: E, valueFrom: {secretKeyRef: {name: m, key: "..a"}}}]}]}}
---
name: secret-key-ref-key-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: E, valueFrom: {secretKeyRef: {name: m, key: a/b/c}}}]}]}}
---
name: containers-env-from-may-not-have-more-than-one-field
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, envFrom: [{configMapRef: {name: m}, secretRef: {name: s}}]}]}}
---
name: containers-env-from-must-specify-one-of-config-map-ref-or-secret-ref
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, envFrom: [{}]}]}}
---
name: env-from-prefix-a-valid-environment-variable-name-must-consist
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, envFrom: [{prefix: "a=b", configMapRef: {name: m}}]}]}}
---
name: config-map-ref-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, envFrom: [{configMapRef: {}}]}]}}
---
name: config-map-ref-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, envFrom: [{configMapRef: {name: "a=b"}}]}]}}
---
name: secret-ref-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, envFrom: [{secretRef: {}}]}]}}
---
name: secret-ref-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, envFrom: [{secretRef: {name: "a=b"}}]}]}}
---
name: whole-envfile
versions: ["1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: volumes-host-path-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: w, emptyDir: {}, hostPath: {}}]}}
---
name: host-path-path-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: w, hostPath: {}}]}}
---
name: host-path-path-must-not-contain
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: w, hostPath: {path: "../a"}}]}}
---
name: whole-resources
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2, memory: "1Gi", ephemeral-storage: "1Gi", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {cpu: 1, memory: "1Gi", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}}}]}}
---
name: resources-limits-required-limit-must-be-set-for-non
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {requests: {memory: "1Gi", hugepages-2Mi: "4Mi"}}}]}}
---
name: resources-requests-must-be-a-standard-resource-for-containers
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 1, hugepages-2Mi: "4Mi", gpu: "1500m"}, requests: {memory: "1Gi"}}}]}}
---
name: resources-requests-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 1, hugepages-2Mi: "4Mi", "a b": "1500m"}, requests: {memory: "1Gi"}}}]}}
---
name: resources-requests-must-be-an-integer
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 1, hugepages-2Mi: "4Mi", pods: "1500m"}, requests: {memory: "1Gi"}}}]}}
---
name: resources-requests-nm-is-not-positive-integer-multiple-of
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 1, hugepages-2Mi: "4Mi", hugepages-x: "1500m"}, requests: {memory: "1Gi"}}}]}}
---
name: resources-requests-nm-is-not-positive-integer-multiple-of-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 1, hugepages-2Mi: "4Mi", hugepages-1Gi: "1500m"}, requests: {memory: "1Gi"}}}]}}
---
name: resources-requests-doesnt-follow-extended-resource-name-standard
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 1, hugepages-2Mi: "4Mi", requests.a.io/b: "1500m"}, requests: {memory: "1Gi"}}}]}}
---
name: resources-limits-fractional-byte-is-invalid
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {ephemeral-storage: "1500m", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {memory: "1Gi"}}}]}}
---
name: resources-requests-must-be-less-than-or-equal-to
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: "0", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {cpu: 1}}}]}}
---
name: resources-requests-must-be-less-than-or-equal-to-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: "500m", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {cpu: 1}}}]}}
---
name: resources-requests-must-be-less-than-or-equal-to-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {memory: "0", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {memory: "1Gi"}}}]}}
---
name: resources-requests-must-be-less-than-or-equal-to-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {memory: "500m", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {memory: "1Gi"}}}]}}
---
name: resources-requests-must-be-greater-than-or-equal-to
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {ephemeral-storage: "-1", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {memory: "1Gi"}}}]}}
---
name: resources-requests-must-be-equal-to
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: "0", hugepages-2Mi: "4Mi"}, requests: {memory: "1Gi", nvidia.com/gpu: 1}}}]}}
---
name: resources-limits-is-not
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 1, hugepages-2Mi: "-1"}, requests: {memory: "1Gi", hugepages-2Mi: "4Mi"}}}]}}
---
name: resources-limits-nm-is-not-positive-integer-multiple-of-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 1, hugepages-2Mi: "500m"}, requests: {memory: "1Gi", hugepages-2Mi: "4Mi"}}}]}}
---
name: resources-requests-must-be-less-than-or-equal-to-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {memory: "1Gi", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {memory: "100Gi"}}}]}}
---
name: resources-requests-is-not
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {memory: "1Gi", hugepages-2Mi: "-1"}}}]}}
---
name: resources-requests-nm-is-not-positive-integer-multiple-of-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {memory: "1Gi", hugepages-2Mi: "500m"}}}]}}
---
name: whole-podres
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2, memory: "1Gi", hugepages-2Mi: "4Mi"}, requests: {cpu: 1}}}], resources: {limits: {cpu: 4, memory: "2Gi", hugepages-2Mi: "8Mi"}, requests: {cpu: 2, memory: "1Gi"}}, initContainers: [{name: s, image: i, restartPolicy: Always, resources: {limits: {cpu: 1}}}]}}
---
name: containers-limits-must-be-less-than-or-equal-to
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: "100Gi"}, requests: {cpu: 1}}}], resources: {limits: {cpu: 4}}}}
---
name: containers-limits-must-be-less-than-or-equal-to-2
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {memory: "100Gi"}}}], resources: {limits: {memory: "2Gi"}, requests: {memory: "1Gi"}}}}
---
name: resources-requests-must-be-greater-than-or-equal-to-2
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {memory: "1.5Gi"}}}], resources: {requests: {memory: "1Gi"}}}}
---
name: containers-limits-must-be-less-than-or-equal-to-3
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {hugepages-2Mi: "100Gi"}, requests: {cpu: 1}}}], resources: {limits: {hugepages-2Mi: "8Mi"}}}}
---
name: resources-limits-must-be-greater-than-or-equal-to-2
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {hugepages-2Mi: "1073741824"}, requests: {cpu: 1}}}], resources: {limits: {hugepages-2Mi: "8Mi"}}}}
---
name: resources-limits-must-be-greater-than-or-equal-to-3
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {hugepages-2Mi: "1.5Gi"}, requests: {cpu: 1}}}], resources: {limits: {hugepages-2Mi: "8Mi"}}}}
---
name: resources-requests-must-be-greater-than-or-equal-to-3
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {requests: {cpu: "1.1Ki"}}}], resources: {requests: {cpu: 2}}}}
---
name: resources-limits-unsupported-supported-values
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], resources: {limits: {pods: "1500m"}}}}
---
name: containers-limits-must-be-less-than-or-equal-to-4
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2}, requests: {cpu: 1}}}], resources: {limits: {cpu: "500m"}}}}
---
name: resources-requests-unsupported-supported-values
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], resources: {requests: {pods: "1500m"}}}}
---
name: whole-podres2
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2, hugepages-2Mi: "4Mi"}}}], os: {name: linux}, resources: {requests: {cpu: 2, hugepages-2Mi: "4Mi"}, claims: [{name: a}]}}}
---
name: spec-resources-may-not-be-set-for-a-windows
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], os: {name: windows}, resources: {}}}
---
name: spec-resources-huge-pages-require-cpu-or-memory
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], resources: {requests: {hugepages-2Mi: "4Mi"}}}}
---
name: resources-claims-duplicate
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], resources: {claims: [{name: a}, {name: a}]}}}
---
name: resources-claims-required
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], resources: {claims: [{}]}}}
---
name: whole-podres3
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2}}}], resources: {limits: {memory: "1Gi"}}}}
---
name: whole-claims
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}, {name: b, request: r}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: "1a"}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: claims-request-syntax
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b, request: "Bad_Name!"}]}}], resourceClaims: [{name: b, resourceClaimTemplateName: "y"}]}}
---
name: resource-claims-name-duplicate
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], resourceClaims: [{name: b, resourceClaimTemplateName: "y"}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-2
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: b, resourceClaimName: x, resourceClaimTemplateName: "y"}]}}
---
name: resource-claims-name-required
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], resourceClaims: [{}]}}
---
name: resources-claims-not-found-must-be-one-of-the-3
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: "1a", resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resource-claims-name-syntax
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: "a=b", resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-4
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: "..", resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-5
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: a-, resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-6
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-7
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: a--b, resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-8
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: "80", resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-9
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: c, resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-10
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: a/b, resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-11
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: "a.io:b:c", resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-12
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: "Bad_Name!", resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-13
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: a.b, resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-14
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: " a", resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-15
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: a}]}}], resourceClaims: [{name: /a/../b, resourceClaimName: x}, {name: b, resourceClaimTemplateName: "y"}]}}
---
name: resource-claims-resource-claim-name-syntax
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], resourceClaims: [{name: a, resourceClaimName: ""}]}}
---
name: resources-claims-not-found-must-be-one-of-the-16
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}]}}
---
name: resources-claims-not-found-must-be-one-of-the-17
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: "1a", resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-18
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: "a=b", resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-19
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: "..", resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-20
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: a-, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-21
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-22
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: a--b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-23
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: "80", resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-24
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: c, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-25
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: a/b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-26
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: "a.io:b:c", resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-27
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: "Bad_Name!", resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-28
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: a.b, resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-29
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: " a", resourceClaimTemplateName: "y"}]}}
---
name: resources-claims-not-found-must-be-one-of-the-30
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {claims: [{name: b}]}}], resourceClaims: [{name: a, resourceClaimName: x}, {name: /a/../b, resourceClaimTemplateName: "y"}]}}
---
name: resource-claims-resource-claim-template-name-syntax
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], resourceClaims: [{name: b, resourceClaimTemplateName: ""}]}}
---
name: whole-mounts
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeMounts: [{name: a, mountPath: /a, subPath: s, mountPropagation: Bidirectional}, {name: c, mountPath: /c, subPathExpr: x, readOnly: true, recursiveReadOnly: Enabled, mountPropagation: None}], volumeDevices: [{name: b, devicePath: /b}]}], hostUsers: true, volumes: [{name: a, emptyDir: {sizeLimit: "1Gi", medium: Memory}}, {name: b, persistentVolumeClaim: {claimName: c}}, {name: c, hostPath: {path: /a, type: File}}]}}
---
name: volume-mounts-mount-propagation-bidirectional-mount-propagation-is-available-only-to
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, mountPropagation: Bidirectional}]}], volumes: [{name: a}]}}
---
name: volume-mounts-sub-path-expr-sub-path-expr-and-sub-path-are-mutually-exclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: c, mountPath: /c, subPath: s, subPathExpr: x, readOnly: true}]}], volumes: [{name: c}]}}
---
name: volume-devices-name-must-not-already-exist-in-volume-mounts
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeMounts: [{name: b, mountPath: /a}], volumeDevices: [{name: b, devicePath: /b}]}], volumes: [{name: b, persistentVolumeClaim: {claimName: c}}]}}
---
name: volume-devices-device-path-must-not-already-exist-as-a-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeMounts: [{name: a, mountPath: /b}], volumeDevices: [{name: b, devicePath: /b}]}], volumes: [{name: a}, {name: b, persistentVolumeClaim: {claimName: c}}]}}
---
name: volume-mounts-mount-propagation-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, mountPropagation: ""}]}], volumes: [{name: a}]}}
---
name: volume-mounts-sub-path-expr-must-be-a-relative-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeMounts: [{name: c, mountPath: /c, subPathExpr: /a/../b, readOnly: true}]}], volumes: [{name: c}]}}
---
name: volume-mounts-recursive-read-only-may-only-be-specified-when-read-only-is
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeMounts: [{name: c, mountPath: /c, recursiveReadOnly: Enabled}]}], volumes: [{name: c}]}}
---
name: volume-mounts-recursive-read-only-unsupported-supported-values
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeMounts: [{name: c, mountPath: /c, recursiveReadOnly: ""}]}], volumes: [{name: c}]}}
---
name: volume-mounts-recursive-read-only-may-only-be-specified-when-mount-propagation-is
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeMounts: [{name: c, mountPath: /c, readOnly: true, recursiveReadOnly: Enabled, mountPropagation: Bidirectional}]}], volumes: [{name: c}]}}
---
name: volume-devices-device-path-must-be-unique
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeDevices: [{name: b, devicePath: /b}, {name: b, devicePath: /b}]}], volumes: [{name: b, persistentVolumeClaim: {claimName: c}}]}}
---
name: volume-devices-device-path-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeDevices: [{}]}]}}
---
name: volume-devices-name-can-only-use-volume-source-type-of
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeDevices: [{name: c, devicePath: /b}]}], volumes: [{name: c}]}}
---
name: volume-devices-device-path-can-not-contain-backsteps
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeDevices: [{name: b, devicePath: /a/../b}]}], volumes: [{name: b, persistentVolumeClaim: {claimName: c}}]}}
---
name: containers-volume-devices-when-host-users-is-false
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}, volumeDevices: [{name: b, devicePath: /b}]}], hostUsers: false, volumes: [{name: b, persistentVolumeClaim: {claimName: c}}]}}
---
name: volumes-persistent-volume-claim-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}}], volumes: [{name: b, emptyDir: {}, persistentVolumeClaim: {}}]}}
---
name: empty-dir-size-limit-size-limit-field-must-be-a-valid-resource
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}}], volumes: [{name: a, emptyDir: {sizeLimit: "-1"}}]}}
---
name: persistent-volume-claim-claim-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}}], volumes: [{name: b, persistentVolumeClaim: {}}]}}
---
name: host-path-type-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true}}], volumes: [{name: c, hostPath: {path: /a, type: Localhost}}]}}
---
name: whole-image
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {reference: "r:1", pullPolicy: Never}}]}}
---
name: whole-dns
versions: ["1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: spec-dns-config-required-must-provide-dns-config-when-dns-policy-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None}}
---
name: dns-config-nameservers-required-must-provide-at-least-one-dns
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {}}}
---
name: dns-config-nameservers-must-not-have-more-than-nameservers
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsConfig: {nameservers: ["127.0.0.1", "127.0.0.1", "127.0.0.1", "127.0.0.1"]}}}
---
name: dns-config-nameservers-non-standard-ip-address-will-be-considered
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsConfig: {nameservers: ["127.0.0.01"]}}}
---
name: dns-config-nameservers-ipv-n-address-should-be-in-rfc-canonical
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsConfig: {nameservers: ["0:0::1"]}}}
---
name: dns-config-nameservers-must-be-a-valid-ip-address-e
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsConfig: {nameservers: ["127.0.0.1/8"]}}}
---
name: dns-config-searches-must-not-have-more-than-search-paths
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsConfig: {searches: [a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b, a.b]}}}
---
name: dns-config-searches-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsConfig: {searches: [a_]}}}
---
name: dns-config-options-required-must-not-be-empty
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsConfig: {options: [{}]}}}
---
name: host-aliases-ip-duplicate-ip
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostAliases: [{ip: "127.0.0.1"}, {ip: "127.0.0.1"}]}}
---
name: host-aliases-ip-must-be-a-valid-ip-address-e
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostAliases: [{}]}}
---
name: host-aliases-ip-non-standard-ip-address-will-be-considered
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostAliases: [{ip: "127.0.0.01"}]}}
---
name: host-aliases-ip-ipv-n-address-should-be-in-rfc-canonical
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostAliases: [{ip: "0:0::1"}]}}
---
name: host-aliases-hostnames-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostAliases: [{ip: "127.0.0.1", hostnames: [""]}]}}
---
name: whole-security
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {runAsUser: 1, runAsGroup: 1, privileged: false, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, procMount: Default, capabilities: {add: [NET_RAW]}, seLinuxOptions: {}, seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}}}], hostPID: false, hostIPC: true, hostNetwork: true, shareProcessNamespace: true, os: {name: linux}, securityContext: {runAsUser: 1, runAsGroup: 1, fsGroup: 1, supplementalGroups: [1], supplementalGroupsPolicy: Merge, fsGroupChangePolicy: Always, seLinuxChangePolicy: Recursive, seLinuxOptions: {type: t}, sysctls: [{name: vm.a, value: "1"}], seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
---
name: security-context-run-as-user-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {runAsUser: 2147483648}}]}}
---
name: security-context-run-as-group-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {runAsGroup: -1}}]}}
---
name: containers-security-context-cannot-set-allow-privilege-escalation-to-false-and-privileged
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: true, allowPrivilegeEscalation: false}}]}}
---
name: security-context-proc-mount-host-users-must-be-false-to-use-unmasked
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {procMount: Unmasked}}]}}
---
name: security-context-proc-mount-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {procMount: ""}}]}}
---
name: containers-security-context-cannot-set-allow-privilege-escalation-to-false-and-capabilities
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {allowPrivilegeEscalation: false, capabilities: {add: [CAP_SYS_ADMIN]}}}]}}
---
name: seccomp-profile-type-required-type-is-required-when-seccomp-profile-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {seccompProfile: {}}}]}}
---
name: seccomp-profile-localhost-profile-required-must-be-set-when-seccomp-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {seccompProfile: {type: Localhost}}}]}}
---
name: seccomp-profile-type-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {seccompProfile: {type: Recreate}}}]}}
---
name: app-armor-profile-type-required-type-is-required-when-app-armor-profile-is
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {appArmorProfile: {}}}]}}
---
name: app-armor-profile-localhost-profile-required-must-be-set-when-app-armor-type
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {appArmorProfile: {type: Localhost}}}]}}
---
name: app-armor-profile-type-unsupported-supported-values
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {appArmorProfile: {type: Recreate}}}]}}
---
name: security-context-share-process-namespace-share-process-namespace-and-host-pid-cannot-both-be-enabled
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostPID: true, shareProcessNamespace: true}}
---
name: security-context-allow-privilege-escalation-cannot-be-set-for-a-windows-pod
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {privileged: false, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, procMount: Default, capabilities: {}}}], hostIPC: true, shareProcessNamespace: true, os: {name: windows}, securityContext: {runAsUser: 1, runAsGroup: 1, fsGroup: 1, supplementalGroups: [1], supplementalGroupsPolicy: Merge, fsGroupChangePolicy: Always, seLinuxChangePolicy: Recursive, seLinuxOptions: {}, sysctls: [{name: vm.a}], seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
---
name: security-context-fs-group-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {fsGroup: -1}}}
---
name: security-context-supplemental-groups-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {supplementalGroups: [-1]}}}
---
name: security-context-supplemental-groups-policy-unsupported-supported-values
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {supplementalGroupsPolicy: ""}}}
---
name: security-context-fs-group-change-policy-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {fsGroupChangePolicy: ""}}}
---
name: security-context-se-linux-change-policy-unsupported-supported-values
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {seLinuxChangePolicy: MountOption}}}
---
name: sysctls-name-duplicate
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {sysctls: [{name: vm.a}, {name: vm.a}]}}}
---
name: sysctls-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {sysctls: [{}]}}}
---
name: sysctls-name-must-have-at-most-characters-and-match
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {sysctls: [{name: "a=b"}]}}}
---
name: sysctls-name-may-not-be-specified-when-host-network-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostNetwork: true, securityContext: {sysctls: [{name: net.a}]}}}
---
name: sysctls-name-may-not-be-specified-when-host-ipc-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostIPC: true, securityContext: {sysctls: [{name: kernel.sem}]}}}
---
name: seccomp-profile-localhost-profile-can-only-be-set-when-seccomp-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {seccompProfile: {localhostProfile: p}}}}
---
name: seccomp-profile-localhost-profile-must-be-a-relative-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {seccompProfile: {type: Localhost, localhostProfile: /a/../b}}}}
---
name: app-armor-profile-localhost-profile-can-only-be-set-when-app-armor-type
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {appArmorProfile: {type: Unconfined, localhostProfile: p}}}}
---
name: app-armor-profile-localhost-profile-too-long-may-not-be-more-than
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {appArmorProfile: {type: Localhost, localhostProfile: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}}}
---
name: app-armor-profile-localhost-profile-must-not-be-padded-with-whitespace
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], securityContext: {appArmorProfile: {type: Localhost, localhostProfile: " a"}}}}
---
name: whole-userns
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {procMount: Unmasked}}], hostUsers: false, hostPID: false, hostIPC: false, hostNetwork: false, os: {name: linux}, volumes: [{name: c, hostPath: {path: /a}}]}}
---
name: spec-host-pid-when-host-users-is-false
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostUsers: false, hostPID: true}}
---
name: spec-host-ipc-when-host-users-is-false
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostUsers: false, hostIPC: true}}
---
name: spec-host-network-when-host-users-is-false
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostUsers: false, hostNetwork: true}}
---
name: spec-host-users-cannot-be-set-for-a-windows-pod
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], hostUsers: false, os: {name: windows}}}
---
name: whole-profiles
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/p, container.seccomp.security.alpha.kubernetes.io/a: docker/default, container.apparmor.security.beta.kubernetes.io/a: localhost/p}}, spec: {containers: [{name: a, image: i, securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: Localhost, localhostProfile: p}}}], securityContext: {seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
---
name: seccomp-profile-type-seccomp-type-in-annotation-and-field-must
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}}, spec: {containers: [{name: a, image: i}], securityContext: {seccompProfile: {type: Localhost, localhostProfile: p}}}}
---
name: seccomp-profile-localhost-profile-seccomp-profile-in-annotation-and-field-must
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/}}, spec: {containers: [{name: a, image: i}], securityContext: {seccompProfile: {type: Localhost, localhostProfile: p}}}}
---
name: kubernetes-io-pod-must-not-contain
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/../q}}, spec: {containers: [{name: a, image: i}]}}
---
name: kubernetes-io-pod-must-be-a-relative-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost//q}}, spec: {containers: [{name: a, image: i}]}}
---
name: kubernetes-io-pod-must-be-a-valid-seccomp-profile
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {seccomp.security.alpha.kubernetes.io/pod: ""}}, spec: {containers: [{name: a, image: i}]}}
---
name: kubernetes-io-a-must-not-contain
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {container.seccomp.security.alpha.kubernetes.io/a: localhost/../q}}, spec: {containers: [{name: a, image: i}]}}
---
name: kubernetes-io-a-must-be-a-relative-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {container.seccomp.security.alpha.kubernetes.io/a: localhost//q}}, spec: {containers: [{name: a, image: i}]}}
---
name: kubernetes-io-a-must-be-a-valid-seccomp-profile
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {container.seccomp.security.alpha.kubernetes.io/a: ""}}, spec: {containers: [{name: a, image: i}]}}
---
name: app-armor-profile-type-apparmor-type-in-annotation-and-field-must
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}}, spec: {containers: [{name: a, image: i, securityContext: {appArmorProfile: {type: Localhost, localhostProfile: p}}}]}}
---
name: app-armor-profile-localhost-profile-apparmor-profile-in-annotation-and-field-must
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {container.apparmor.security.beta.kubernetes.io/a: localhost/}}, spec: {containers: [{name: a, image: i, securityContext: {appArmorProfile: {type: Localhost, localhostProfile: p}}}]}}
---
name: metadata-annotations-non-functional-in-v-n-use-the-field
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {container.seccomp.security.alpha.kubernetes.io/a: docker/default}}, spec: {containers: [{name: a, image: i}]}}
---
name: whole-profiles2
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/p, container.seccomp.security.alpha.kubernetes.io/a: docker/default, container.apparmor.security.beta.kubernetes.io/a: localhost/p}}, spec: {containers: [{name: a, image: i}], os: {name: linux}, securityContext: {appArmorProfile: {type: Unconfined}}}}
---
name: whole-windows
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {windowsOptions: {hostProcess: true}}}, {name: b, image: i}], os: {name: windows}, hostNetwork: true, securityContext: {windowsOptions: {hostProcess: true, runAsUserName: "NT\\me", gmsaCredentialSpecName: g, gmsaCredentialSpec: s}}}}
---
name: spec-if-pod-contains-any-host-process-containers-then
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {windowsOptions: {hostProcess: false}}}, {name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {hostProcess: true}}}}
---
name: security-context-windows-options-windows-options-cannot-be-set-for-a
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], os: {name: linux}, hostNetwork: true, securityContext: {windowsOptions: {}}}}
---
name: spec-host-network-host-network-must-be-true-if-pod-contains
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], securityContext: {windowsOptions: {hostProcess: true}}}}
---
name: windows-options-host-process-pod-host-process-must-be-identical-if-both
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {windowsOptions: {hostProcess: true}}}], hostNetwork: true, securityContext: {windowsOptions: {hostProcess: false}}}}
---
name: windows-options-run-as-user-name-run-as-user-name-cannot-contain-more-than-one-backslash
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {runAsUserName: "a\\b\\c"}}}}
---
name: windows-options-run-as-user-name-run-as-user-name-cannot-contain-control-characters
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {runAsUserName: "a\tb"}}}}
---
name: windows-options-run-as-user-name-run-as-user-names-domain-doesnt-match-the-net-bios-nor
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {runAsUserName: "\\a"}}}}
---
name: windows-options-run-as-user-name-run-as-user-names-user-cannot-be-empty
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {runAsUserName: "a\\"}}}}
---
name: windows-options-run-as-user-name-run-as-user-names-user-cannot-contain-only-periods-or
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {runAsUserName: ". ."}}}}
---
name: windows-options-run-as-user-name-run-as-user-names-user-cannot-contain-the-following-characters
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {runAsUserName: "a@b"}}}}
---
name: windows-options-run-as-user-name-run-as-user-names-user-length-must-not-be-longer
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {runAsUserName: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}}}
---
name: windows-options-run-as-user-name-run-as-user-names-domain-length-must-be-under-characters
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {runAsUserName: "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\\a"}}}}
---
name: windows-options-run-as-user-name-run-as-user-name-cannot-be-an-empty-string
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {runAsUserName: ""}}}}
---
name: windows-options-gmsa-credential-spec-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {gmsaCredentialSpecName: ""}}}}
---
name: windows-options-gmsa-credential-spec-gmsa-credential-spec-cannot-be-an-empty-string
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], hostNetwork: true, securityContext: {windowsOptions: {gmsaCredentialSpec: ""}}}}
---
name: whole-nodeaff
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
---
name: spec-scheduling-gates-duplicate
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], schedulingGates: [{name: h}, {name: h}]}}
---
name: spec-scheduling-gates-syntax
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], schedulingGates: [{}]}}
---
name: required-node-selector-terms-required-must-have-at-least-one-node
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}}}
---
name: match-expressions-key-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{}]}]}}}}}
---
name: match-expressions-key-beta-kubernetes-io-os-is-deprecated-since
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: In, values: [b]}]}]}}}}}
---
name: match-expressions-key-node-role-kubernetes-io-master-is-use
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: node-role.kubernetes.io/master, operator: In, values: [b]}]}]}}}}}
---
name: match-expressions-values-may-not-be-specified-when-operator-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists, values: [b]}]}]}}}}}
---
name: match-expressions-values-required-must-be-specified-when-operator-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}}}}}
---
name: match-expressions-values-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: ["Bad_Name!"]}]}]}}}}}
---
name: match-fields-key-not-a-valid-field-selector-key
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{}]}]}}}}}
---
name: match-fields-values-required-must-be-only-one-when-operator
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In}]}]}}}}}
---
name: match-fields-values-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [""]}]}]}}}}}
---
name: preferred-weight-must-be-in-the-range-nn
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{}]}}}}
---
name: match-expressions-values-bad-name-is-invalid
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["Bad_Name!"]}]}}]}}}}
---
name: match-expressions-values-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-is-invalid
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: [xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx]}]}}]}}}}
---
name: match-expressions-values-a-is-invalid
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: [" a"]}]}}]}}}}
---
name: match-expressions-values-a-b-is-invalid
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: [/a/../b]}]}}]}}}}
---
name: whole-podaff
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: b, c: d, e: f}}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, namespaces: ["n"], namespaceSelector: {matchLabels: {a: b}}, labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}, matchLabelKeys: [a], mismatchLabelKeys: [c]}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: z, labelSelector: {}}}]}}}}
---
name: required-topology-key-required-can-not-be-empty
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{}]}}}}
---
name: required-namespace-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, namespaces: [""], labelSelector: {}}]}}}}
---
name: namespace-selector-match-labels-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, namespaceSelector: {matchLabels: {"a b": v}}, labelSelector: {}}]}}}}
---
name: required-match-label-keys-must-not-be-specified-when-label-selector-is
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, matchLabelKeys: [a], mismatchLabelKeys: [c]}]}}}}
---
name: label-selector-match-labels-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {matchLabels: {"a b": v}}}]}}}}
---
name: pod-affinity-required-exists-in-both-match-label-keys-and-label-selector
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: b}}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, matchLabelKeys: [a]}]}}}}
---
name: required-match-label-keys-exists-in-both-match-label-keys-and-mismatch-label-keys
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {}, matchLabelKeys: [c], mismatchLabelKeys: [c]}]}}}}
---
name: required-match-label-keys-syntax
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {}, matchLabelKeys: [""]}]}}}}
---
name: required-mismatch-label-keys-syntax
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {}, mismatchLabelKeys: [""]}]}}}}
---
name: pod-affinity-term-topology-key-required-can-not-be-empty
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{}]}}}}
---
name: pod-affinity-term-label-selector-a-null-label-selector-results-in-matching-no
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: z}}]}}}}
---
name: whole-spread
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: b, e: f}}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, minDomains: 2, nodeAffinityPolicy: Honor, nodeTaintsPolicy: Ignore, matchLabelKeys: [a], labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}}]}}
---
name: topology-spread-constraints-topology-key-when-unsatisfiable-duplicate
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule}, {maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule}]}}
---
name: topology-spread-constraints-max-skew-must-be-greater-than-zero
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{}]}}
---
name: topology-spread-constraints-topology-key-beta-kubernetes-io-instance-type-is-deprecated
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: beta.kubernetes.io/instance-type, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]}}
---
name: topology-spread-constraints-topology-key-node-role-kubernetes-io-master-is-use
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: node-role.kubernetes.io/master, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]}}
---
name: topology-spread-constraints-min-domains-can-only-use-min-domains-if-when-unsatisfiable-do-not-schedule
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, minDomains: 2}]}}
---
name: topology-spread-constraints-min-domains-can-only-use-min-domains-if-when-unsatisfiable-do-not-schedule-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: ScheduleAnyway, minDomains: 2}]}}
---
name: topology-spread-constraints-min-domains-can-only-use-min-domains-if-when-unsatisfiable-do-not-schedule-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: a, minDomains: 2}]}}
---
name: topology-spread-constraints-min-domains-can-only-use-min-domains-if-when-unsatisfiable-do-not-schedule-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: b, minDomains: 2}]}}
---
name: topology-spread-constraints-min-domains-can-only-use-min-domains-if-when-unsatisfiable-do-not-schedule-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: "Bad_Name!", minDomains: 2}]}}
---
name: topology-spread-constraints-min-domains-can-only-use-min-domains-if-when-unsatisfiable-do-not-schedule-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: a.b, minDomains: 2}]}}
---
name: topology-spread-constraints-min-domains-can-only-use-min-domains-if-when-unsatisfiable-do-not-schedule-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, minDomains: 2}]}}
---
name: topology-spread-constraints-min-domains-can-only-use-min-domains-if-when-unsatisfiable-do-not-schedule-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: " a", minDomains: 2}]}}
---
name: topology-spread-constraints-min-domains-can-only-use-min-domains-if-when-unsatisfiable-do-not-schedule-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: /a/../b, minDomains: 2}]}}
---
name: topology-spread-constraints-min-domains-must-be-greater-than-zero
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, minDomains: 0}]}}
---
name: topology-spread-constraints-node-affinity-policy-unsupported-supported-values
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, nodeAffinityPolicy: ""}]}}
---
name: topology-spread-constraints-node-taints-policy-unsupported-supported-values
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: ""}]}}
---
name: spec-topology-spread-constraints-exists-in-both-match-label-keys-and-label-selector
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: b}}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [a, a], labelSelector: {}}]}}
---
name: topology-spread-constraints-match-label-keys-syntax
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [""], labelSelector: {}}]}}
---
name: topology-spread-constraints-match-label-keys-must-not-be-specified-when-label-selector-is
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [a]}]}}
---
name: whole-tolerations
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], tolerations: [{key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 5}, {operator: Exists}]}}
---
name: tolerations-operator-must-be-empty-when-operator-is-exists
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], tolerations: [{operator: Exists, value: b, effect: NoExecute}]}}
---
name: tolerations-operator-operator-must-be-exists-when-key-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], tolerations: [{}]}}
---
name: tolerations-key-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], tolerations: [{key: "..", effect: NoExecute}]}}
---
name: tolerations-operator-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], tolerations: [{key: a, operator: In, effect: NoExecute}]}}
---
name: tolerations-operator-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], tolerations: [{key: a, value: "Bad_Name!", effect: NoExecute}]}}
---
name: tolerations-effect-effect-must-be
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], tolerations: [{key: a, tolerationSeconds: 5}]}}
---
name: tolerations-effect-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], tolerations: [{key: a, effect: a}]}}
---
name: whole-volume-git-repo
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, gitRepo: {repository: r, directory: d}}]}}
---
name: volumes-git-repo-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, gitRepo: {}, emptyDir: {}}]}}
---
name: git-repo-repository-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, gitRepo: {}}]}}
---
name: git-repo-directory-must-be-a-relative-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, gitRepo: {repository: r, directory: /a/../b}}]}}
---
name: whole-volume-gce-persistent-disk
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, gcePersistentDisk: {pdName: d, partition: 1, readOnly: true}}]}}
---
name: volumes-gce-persistent-disk-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, gcePersistentDisk: {}, emptyDir: {}}]}}
---
name: persistent-disk-pd-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, gcePersistentDisk: {}}]}}
---
name: persistent-disk-partition-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, gcePersistentDisk: {pdName: d, partition: -1}}]}}
---
name: whole-volume-aws-elastic-block-store
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, awsElasticBlockStore: {volumeID: d, partition: 1}}]}}
---
name: volumes-aws-elastic-block-store-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, awsElasticBlockStore: {}, emptyDir: {}}]}}
---
name: aws-elastic-block-store-volume-id-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, awsElasticBlockStore: {}}]}}
---
name: aws-elastic-block-store-partition-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, awsElasticBlockStore: {volumeID: d, partition: -1}}]}}
---
name: whole-volume-secret
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, secret: {secretName: s, defaultMode: 256, items: [{key: k, path: a, mode: 256}, {key: l, path: b}]}}]}}
---
name: volumes-secret-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, secret: {}, emptyDir: {}}]}}
---
name: secret-secret-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, secret: {}}]}}
---
name: secret-default-mode-must-be-a-number-between-and-octal
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, secret: {secretName: s, defaultMode: -1}}]}}
---
name: volume-v-secret-s-overlapping-paths-with
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, secret: {secretName: s, items: [{key: l, path: b}, {key: l, path: b}]}}]}}
---
name: items-key-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, secret: {secretName: s, items: [{}]}}]}}
---
name: items-path-must-not-start-with
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, secret: {secretName: s, items: [{key: k, path: "..a"}]}}]}}
---
name: items-path-must-not-contain
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, secret: {secretName: s, items: [{key: k, path: "../a"}]}}]}}
---
name: items-path-must-be-a-relative-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, secret: {secretName: s, items: [{key: k, path: /a/../b}]}}]}}
---
name: items-mode-must-be-a-number-between-and-octal
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, secret: {secretName: s, items: [{key: k, path: a, mode: -1}]}}]}}
---
name: whole-volume-config-map
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, configMap: {name: s, defaultMode: 256, items: [{key: k, path: a}, {key: l, path: b}]}}]}}
---
name: volumes-config-map-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, configMap: {name: s}, emptyDir: {}}]}}
---
name: config-map-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, configMap: {}}]}}
---
name: config-map-default-mode-must-be-a-number-between-and-octal
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, configMap: {name: s, defaultMode: -1}}]}}
---
name: volume-v-config-map-s-overlapping-paths-with
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, configMap: {name: s, items: [{key: l, path: b}, {key: l, path: b}]}}]}}
---
name: whole-volume-nfs
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, nfs: {server: s, path: /p}}]}}
---
name: volumes-nfs-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, nfs: {}, emptyDir: {}}]}}
---
name: nfs-path-must-be-an-absolute-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, nfs: {}}]}}
---
name: whole-volume-iscsi
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, iscsi: {targetPortal: p, iqn: "iqn.2001-04.com.example:d", lun: 1, chapAuthSession: true, secretRef: {name: s}, initiatorName: eui.0123456789abcdef}}]}}
---
name: volumes-iscsi-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, iscsi: {}, emptyDir: {}}]}}
---
name: volumes-name-total-length-of-volume-name-iscsi-target-portal
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, iscsi: {targetPortal: p, iqn: "iqn.2001-04.com.example:d", initiatorName: eui.0123456789abcdef}}]}}
---
name: iscsi-iqn-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, iscsi: {}}]}}
---
name: iscsi-iqn-must-be-valid-format
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, iscsi: {targetPortal: p, iqn: iqn.x}}]}}
---
name: iscsi-iqn-must-be-valid-format-starting-with-iqn
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, iscsi: {targetPortal: p, iqn: a}}]}}
---
name: iscsi-lun-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, iscsi: {targetPortal: p, iqn: "iqn.2001-04.com.example:d", lun: -1}}]}}
---
name: iscsi-secret-ref-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, iscsi: {targetPortal: p, iqn: "iqn.2001-04.com.example:d", chapAuthSession: true}}]}}
---
name: iscsi-initiatorname-must-be-valid-format
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, iscsi: {targetPortal: p, iqn: "iqn.2001-04.com.example:d", initiatorName: iqn.x}}]}}
---
name: iscsi-initiatorname-must-be-valid-format-starting-with-iqn
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, iscsi: {targetPortal: p, iqn: "iqn.2001-04.com.example:d", initiatorName: ""}}]}}
---
name: whole-volume-glusterfs
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, glusterfs: {endpoints: e, path: p}}]}}
---
name: volumes-glusterfs-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, glusterfs: {}, emptyDir: {}}]}}
---
name: glusterfs-endpoints-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, glusterfs: {}}]}}
---
name: whole-volume-flocker
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, flocker: {datasetName: d, datasetUUID: ""}}]}}
---
name: volumes-flocker-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, flocker: {}, emptyDir: {}}]}}
---
name: volumes-flocker-required-one-of-dataset-name-and-dataset-uuid-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, flocker: {}}]}}
---
name: flocker-dataset-name-must-not-contain
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, flocker: {datasetName: /a/../b}}]}}
---
name: volumes-flocker-dataset-name-and-dataset-uuid-can-not-be-specified
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, flocker: {datasetName: d, datasetUUID: a}}]}}
---
name: whole-volume-rbd
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, rbd: {monitors: [m], image: i}}]}}
---
name: volumes-rbd-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, rbd: {image: i}, emptyDir: {}}]}}
---
name: rbd-image-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, rbd: {}}]}}
---
name: whole-volume-cinder
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, cinder: {volumeID: v, secretRef: {name: s}}}]}}
---
name: volumes-cinder-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, cinder: {}, emptyDir: {}}]}}
---
name: cinder-volume-id-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, cinder: {}}]}}
---
name: whole-volume-cephfs
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, cephfs: {monitors: [m]}}]}}
---
name: volumes-ceph-fs-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, cephfs: {}, emptyDir: {}}]}}
---
name: cephfs-monitors-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, cephfs: {}}]}}
---
name: whole-volume-quobyte
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, quobyte: {registry: "h:1", volume: v, tenant: t}}]}}
---
name: volumes-quobyte-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, quobyte: {}, emptyDir: {}}]}}
---
name: quobyte-registry-required-port-pair-or-multiple-pairs-separated
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, quobyte: {}}]}}
---
name: quobyte-registry-must-be-a-host-port-pair-or
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, quobyte: {registry: "a:1,b", volume: v}}]}}
---
name: quobyte-tenant-required-must-be-a-uuid-and-may
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, quobyte: {registry: "h:1", volume: v, tenant: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}]}}
---
name: whole-volume-downward-api
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, downwardAPI: {defaultMode: 256, items: [{path: a, mode: 256, fieldRef: {fieldPath: metadata.labels}}, {path: b, resourceFieldRef: {containerName: a, resource: limits.cpu, divisor: "1m"}}]}}]}}
---
name: volumes-downwar-api-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {}, emptyDir: {}}]}}
---
name: downward-api-default-mode-must-be-a-number-between-and-octal
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {defaultMode: -1}}]}}
---
name: volume-v-downward-api-overlapping-paths-with
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {items: [{path: b, resourceFieldRef: {containerName: a, resource: limits.cpu}}, {path: b, resourceFieldRef: {containerName: a, resource: limits.cpu}}]}}]}}
---
name: volumes-downward-api-field-ref-and-resource-field-ref-can-not-be-specified
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {items: [{path: b, fieldRef: {fieldPath: metadata.labels}, resourceFieldRef: {}}]}}]}}
---
name: downward-api-path-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {items: [{}]}}]}}
---
name: downward-api-path-must-not-start-with
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {items: [{path: "..a", fieldRef: {fieldPath: metadata.labels}}]}}]}}
---
name: downward-api-path-must-not-contain
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {items: [{path: "../a", fieldRef: {fieldPath: metadata.labels}}]}}]}}
---
name: downward-api-path-must-be-a-relative-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {items: [{path: /a/../b, fieldRef: {fieldPath: metadata.labels}}]}}]}}
---
name: downward-api-mode-must-be-a-number-between-and-octal
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {items: [{path: a, mode: -1, fieldRef: {fieldPath: metadata.labels}}]}}]}}
---
name: downward-api-field-ref-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: "metadata.labels['a b']"}}]}}]}}
---
name: field-ref-field-path-unsupported-supported-values-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: spec.host}}]}}]}}
---
name: resource-field-ref-container-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, downwardAPI: {items: [{path: b, resourceFieldRef: {}}]}}]}}
---
name: whole-volume-fc
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, fc: {targetWWNs: [w], lun: 1, wwids: []}}]}}
---
name: volumes-fc-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, fc: {}, emptyDir: {}}]}}
---
name: fc-target-wwns-required-must-specify-either-target-wwns-or-wwids
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, fc: {}}]}}
---
name: fc-lun-required-lun-is-required-if-target-wwns-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, fc: {targetWWNs: [w]}}]}}
---
name: fc-lun-must-be-between-and-inclusive
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, fc: {targetWWNs: [w], lun: -1}}]}}
---
name: fc-target-wwns-target-wwns-and-wwids-can-not-be-specified
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, fc: {targetWWNs: [w], lun: 1, wwids: [a.io/a]}}]}}
---
name: whole-volume-flex-volume
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, flexVolume: {driver: d, options: {a: b}}}]}}
---
name: volumes-flex-volume-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, flexVolume: {}, emptyDir: {}}]}}
---
name: flex-volume-driver-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, flexVolume: {}}]}}
---
name: flex-volume-options-kubernetes-io-and-k-ns-io-namespaces-are
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, flexVolume: {driver: d, options: {beta.kubernetes.io/arch: v}}}]}}
---
name: whole-volume-azure-file
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, azureFile: {secretName: s, shareName: s}}]}}
---
name: volumes-azure-file-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, azureFile: {}, emptyDir: {}}]}}
---
name: azure-file-secret-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, azureFile: {}}]}}
---
name: whole-volume-vsphere-volume
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, vsphereVolume: {volumePath: p}}]}}
---
name: volumes-vsphere-volume-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, vsphereVolume: {}, emptyDir: {}}]}}
---
name: vsphere-volume-volume-path-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, vsphereVolume: {}}]}}
---
name: whole-volume-photon-persistent-disk
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, photonPersistentDisk: {pdID: p}}]}}
---
name: volumes-photon-persistent-disk-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, photonPersistentDisk: {}, emptyDir: {}}]}}
---
name: photon-persistent-disk-pd-id-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, photonPersistentDisk: {}}]}}
---
name: whole-volume-portworx-volume
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, portworxVolume: {volumeID: p}}]}}
---
name: volumes-portworx-volume-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, portworxVolume: {}, emptyDir: {}}]}}
---
name: portworx-volume-volume-id-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, portworxVolume: {}}]}}
---
name: whole-volume-azure-disk
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, azureDisk: {diskName: d, diskURI: /subscriptions/d, kind: Managed, cachingMode: None}}]}}
---
name: volumes-azure-disk-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, azureDisk: {}, emptyDir: {}}]}}
---
name: azure-disk-disk-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, azureDisk: {}}]}}
---
name: azure-disk-kind-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, azureDisk: {diskName: d, diskURI: /subscriptions/d, kind: PersistentVolumeClaim}}]}}
---
name: azure-disk-caching-mode-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, azureDisk: {diskName: d, diskURI: /subscriptions/d, kind: Managed, cachingMode: ""}}]}}
---
name: whole-volume-storageos
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, storageos: {volumeName: v, volumeNamespace: "n", secretRef: {name: s}}}]}}
---
name: volumes-storageos-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, storageos: {}, emptyDir: {}}]}}
---
name: storageos-volume-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, storageos: {}}]}}
---
name: storageos-volume-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, storageos: {volumeName: "Bad_Name!"}}]}}
---
name: storageos-volume-namespace-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, storageos: {volumeName: v, volumeNamespace: "Bad_Name!"}}]}}
---
name: whole-volume-scale-io
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, scaleIO: {gateway: g, system: s, volumeName: v, secretRef: {name: s}}}]}}
---
name: volumes-scale-io-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, scaleIO: {}, emptyDir: {}}]}}
---
name: scale-io-gateway-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, scaleIO: {}}]}}
---
name: whole-volume-csi
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, csi: {driver: d.io, nodePublishSecretRef: {name: s}}}]}}
---
name: volumes-csi-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, csi: {}, emptyDir: {}}]}}
---
name: csi-driver-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, csi: {}}]}}
---
name: csi-driver-too-long-may-not-be-more-than
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, csi: {driver: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}]}}
---
name: node-publish-secret-ref-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, csi: {driver: d.io, nodePublishSecretRef: {}}}]}}
---
name: csi-name-syntax
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, csi: {driver: d.io, nodePublishSecretRef: {name: "a=b"}}}]}}
---
name: whole-volume-projected
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {defaultMode: 256, sources: [{secret: {name: s, items: [{key: k, path: a}]}}, {configMap: {name: m, items: [{key: k, path: b}]}}, {downwardAPI: {items: [{path: c, fieldRef: {fieldPath: metadata.name}}]}}, {serviceAccountToken: {path: t, expirationSeconds: 600}}]}}]}}
---
name: sources-service-account-token-must-not-be-specified-when-service-account-name-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}]}}]}}
---
name: volumes-projected-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {}, emptyDir: {}}]}}
---
name: projected-default-mode-must-be-a-number-between-and-octal
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {defaultMode: -1}}]}}
---
name: volume-v-projected-overlapping-paths-service-account-token-with-service-account-token
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}, {serviceAccountToken: {path: t}}]}}]}}
---
name: projected-sources-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, projected: {sources: [{secret: {name: s}, configMap: {name: m}}]}}]}}
---
name: volume-projected-has-no-sources-provided
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{}]}}]}}
---
name: secret-name-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{secret: {}}]}}]}}
---
name: volumes-projected-conflicting-duplicate-paths
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: k, path: a}, {key: k, path: a}]}}]}}]}}
---
name: volume-v-projected-overlapping-paths-config-map-with-secret
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: k, path: b/c/}]}}, {configMap: {name: m, items: [{key: k, path: b}]}}]}}]}}
---
name: sources-downward-api-required-one-of-field-ref-and-resource-field-ref-is
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{downwardAPI: {items: [{}]}}]}}]}}
---
name: volume-v-projected-overlapping-paths-downward-api-with-secret
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: k, path: a}]}}, {downwardAPI: {items: [{path: a/x, fieldRef: {fieldPath: metadata.name}}]}}]}}]}}
---
name: volume-v-projected-overlapping-paths-downward-api-with-config-map
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{configMap: {name: m, items: [{key: k, path: b}]}}, {downwardAPI: {items: [{path: b/c/, fieldRef: {fieldPath: metadata.name}}]}}]}}]}}
---
name: projected-path-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{serviceAccountToken: {}}]}}]}}
---
name: projected-path-must-not-start-with
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: "..a"}}]}}]}}
---
name: projected-path-must-not-contain
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: "../a"}}]}}]}}
---
name: volume-v-projected-overlapping-paths-service-account-token-with-secret
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: k, path: a}]}}, {serviceAccountToken: {path: a/x}}]}}]}}
---
name: volume-v-projected-overlapping-paths-service-account-token-with-config-map
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{configMap: {name: m, items: [{key: k, path: b}]}}, {serviceAccountToken: {path: b/c/}}]}}]}}
---
name: projected-path-must-be-a-relative-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: /a/../b}}]}}]}}
---
name: service-account-token-expiration-seconds-may-not-specify-a-duration-larger-than
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t, expirationSeconds: 8589934592}}]}}]}}
---
name: service-account-token-expiration-seconds-may-not-specify-a-duration-less-than
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t, expirationSeconds: 0}}]}}]}}
---
name: whole-volume-projected2
versions: ["1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: whole-volume-ephemeral
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {labels: {a: b}, annotations: {a: b}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}}}]}}
---
name: volumes-ephemeral-may-not-specify-more-than-volume-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, ephemeral: {}, emptyDir: {}}]}}
---
name: ephemeral-volume-claim-template-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, ephemeral: {}}]}}
---
name: spec-access-modes-required-at-least-access-mode-is-required
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {}}}]}}
---
name: spec-access-modes-unsupported-supported-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [""], resources: {requests: {storage: "1Gi"}}}}}}]}}
---
name: spec-resources-must-be-greater-than-zero
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "0"}}}}}}]}}
---
name: whole-volume-ephemeral2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {name: "n", uid: u, namespace: "n", finalizers: [a.io/b], creationTimestamp: "2020-01-01T00:00:00Z"}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}}}]}}
---
name: whole-pod-template0
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: w}}
---
name: template-labels-syntax
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {"a b": v}}, spec: {containers: [{name: a, image: i}]}}, metadata: {name: w}}
---
name: template-annotations-syntax
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {annotations: {"a b": v}}, spec: {containers: [{name: a, image: i}]}}, metadata: {name: w}}
---
name: template-annotations-container-not-found
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/z: v}}, spec: {containers: [{name: a, image: i}]}}, metadata: {name: w}}
---
name: spec-termination-grace-period-seconds-must-be-negative-values-are-invalid-and
object: {apiVersion: v1, kind: PodTemplate, template: {spec: {terminationGracePeriodSeconds: -1, containers: [{name: a, image: i}]}}, metadata: {name: w}}
---
name: containers-restart-policy-unsupported-supported-values
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: b, image: i}], initContainers: [{name: c, image: i, restartPolicy: Never}]}}
---
name: pre-stop-sleep-must-be-greater-than-and-less-than
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {preStop: {sleep: {}}}}]}}
---
name: whole-rules-2
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never}], initContainers: [{name: s, image: i, restartPolicy: Never}]}}
---
name: env-name-a-valid-environment-variable-name-must-consist-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: "1a"}]}]}}
---
name: env-name-must-not-be
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: ".."}]}]}}
---
name: env-from-prefix-a-valid-environment-variable-name-must-consist-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, envFrom: [{prefix: "1a", configMapRef: {name: m}}]}]}}
---
name: required-label-selector-a-null-label-selector-results-in-matching-no
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z}]}}}}
---
name: topology-spread-constraints-match-label-keys-exists-in-both-match-label-keys-and-label-selector
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [e], labelSelector: {matchExpressions: [{key: e, operator: In, values: [b]}]}}]}}
---
name: whole-sidecar-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], restartPolicy: Never, initContainers: [{name: s, image: i, livenessProbe: {exec: {command: [a]}}, readinessProbe: {exec: {command: [a]}}, startupProbe: {exec: {command: [a]}}, lifecycle: {preStop: {exec: {command: [a]}}}}]}}
---
name: spec-containers-required-ephemeral-container-requires-a-name
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], ephemeralContainers: [{}]}}
---
name: metadata-annotations-deprecated-since-v-n-non-functional-in-v-n
object: {apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/}}, spec: {containers: [{name: a, image: i}]}}
---
name: spec-access-modes-unsupported-supported-values-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOncePod], resources: {requests: {storage: "1Gi"}}}}}}]}}
---
name: volume-v-projected-overlapping-paths-secret-with-secret
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{secret: {name: s, items: [{key: k, path: a}]}}, {configMap: {name: m}}]}}]}}
---
name: volume-v-projected-overlapping-paths-config-map-with-config-map
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{configMap: {name: m, items: [{key: k, path: b}]}}, {downwardAPI: {}}]}}]}}
---
name: stateful-set-spec-active-deadline-seconds-active-deadline-seconds-in-stateful-set-is-not-supported
object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: w}, spec: {selector: {matchLabels: {app: x}}, template: {metadata: {labels: {app: x}}, spec: {containers: [{name: b, image: j}], restartPolicy: Never, activeDeadlineSeconds: 50}}}}
---
name: stateful-set-containers-ports-dangerously-ambiguous-port-definition-with-spec-template
object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: w}, spec: {selector: {matchLabels: {app: x}}, template: {metadata: {labels: {app: x}}, spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: 80, hostPort: 80, hostIP: "127.0.0.1"}]}, {name: b, image: i, ports: [{containerPort: 80, hostPort: 80}]}], initContainers: [{name: c, image: i, ports: [{containerPort: 80, hostPort: 80, name: web}]}]}}}}
---
name: stateful-set-containers-ports-overlapping-port-definition-with-spec-template-spec
object: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: w}, spec: {selector: {matchLabels: {app: x}}, template: {metadata: {labels: {app: x}}, spec: {containers: [{name: a, image: i, ports: [{name: web, containerPort: 80, hostPort: 81}, {containerPort: 80}]}]}}}}
---
name: whole-replication-controller1
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: replication-controller-spec-selector-required
object: {apiVersion: v1, kind: ReplicationController, metadata: {name: w}}
---
name: replication-controller-spec-replicas-must-be-greater-than-or-equal-to
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: -1, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: replication-controller-spec-min-ready-seconds-must-be-greater-than-or-equal-to
object: {apiVersion: v1, kind: ReplicationController, spec: {minReadySeconds: -1, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: replication-controller-metadata-labels-selector-does-not-match-template-labels
object: {apiVersion: v1, kind: ReplicationController, spec: {selector: {a: ""}, template: {spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: replication-controller-spec-active-deadline-seconds-active-deadline-seconds-in-replication-controller-is-not-supported
object: {apiVersion: v1, kind: ReplicationController, spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}], activeDeadlineSeconds: 5}}}, metadata: {name: w}}
---
name: replication-controller-metadata-name-this-is-used-in-pod-names-and
object: {apiVersion: v1, kind: ReplicationController, spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: a.b}}
---
name: whole-replica-set2
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: replica-set-spec-selector-empty-selector-is-invalid-for-deployment
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {selector: {}, template: {spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: replica-set-selector-match-labels-syntax
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {selector: {matchLabels: {"a b": v}}}, metadata: {name: w}}
---
name: replica-set-spec-active-deadline-seconds-active-deadline-seconds-in-replica-set-is-not-supported
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}], activeDeadlineSeconds: 5}}}, metadata: {name: w}}
---
name: whole-deployment3
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-spec-progress-deadline-seconds-must-be-greater-than-min-ready-seconds
object: {apiVersion: apps/v1, kind: Deployment, spec: {minReadySeconds: 512, progressDeadlineSeconds: 50, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-spec-revision-history-limit-must-be-greater-than-or-equal-to
object: {apiVersion: apps/v1, kind: Deployment, spec: {revisionHistoryLimit: -1, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-spec-progress-deadline-seconds-must-be-greater-than-or-equal-to
object: {apiVersion: apps/v1, kind: Deployment, spec: {progressDeadlineSeconds: -1, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-spec-strategy-unsupported-supported-values
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {type: Rolling}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-strategy-rolling-update-may-not-be-specified-when-strategy-type
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {type: Recreate, rollingUpdate: {}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-rolling-update-max-surge-must-be-greater-than-or-equal-to
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {rollingUpdate: {maxSurge: -1}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-rolling-update-max-surge-a-valid-percent-string-must-be-a
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {rollingUpdate: {maxSurge: "5"}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-rolling-update-max-unavailable-may-not-be-when-max-surge-is
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-rolling-update-max-unavailable-must-be-greater-than-or-equal-to
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {rollingUpdate: {maxUnavailable: -1}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-rolling-update-max-unavailable-must-not-be-greater-than
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {rollingUpdate: {maxUnavailable: "101%"}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: deployment-rolling-update-max-unavailable-a-valid-percent-string-must-be-a
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {rollingUpdate: {maxUnavailable: "5"}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: whole-deployment4
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {type: Recreate}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {hostNetwork: true, containers: [{name: a, image: i, ports: [{containerPort: 80, hostPort: 80}]}]}}}, metadata: {name: w}}
---
name: deployment-spec-strategy-unsupported-null-supported-values
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {type: Localhost}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: whole-daemon-set5
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
---
name: daemon-set-spec-update-strategy-unsupported-supported-values
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w}, spec: {updateStrategy: {type: Rolling}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}}
---
name: daemon-set-rolling-update-max-surge-may-not-be-set-when-max-unavailable-is
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w}, spec: {updateStrategy: {rollingUpdate: {maxSurge: 1}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}}
---
name: daemon-set-rolling-update-max-surge-must-not-be-greater-than
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w}, spec: {updateStrategy: {rollingUpdate: {maxSurge: "101%"}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}}
---
name: daemon-set-rolling-update-max-unavailable-required-cannot-be-when-max-surge-is
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w}, spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 0}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}}
---
name: daemon-set-spec-selector-empty-selector-is-invalid-for-daemonset
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w}, spec: {selector: {}, template: {spec: {containers: [{name: a, image: i}]}}}}
---
name: daemon-set-spec-active-deadline-seconds-active-deadline-seconds-in-daemon-set-is-not-supported
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: w}, spec: {selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}], activeDeadlineSeconds: 5}}}}
---
name: whole-daemon-set6
object: {apiVersion: apps/v1, kind: DaemonSet, spec: {updateStrategy: {type: OnDelete}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: daemon-set-spec-update-strategy-unsupported-null-supported-values
object: {apiVersion: apps/v1, kind: DaemonSet, spec: {updateStrategy: {type: Localhost}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: whole-stateful-set7
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: w}}
---
name: stateful-set-spec-revision-history-limit-a-negative-retains-all-historical-revisions-a
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {revisionHistoryLimit: -1, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-spec-service-name-syntax
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {serviceName: "Bad_Name!", selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-ordinals-start-must-be-greater-than-or-equal-to
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {ordinals: {start: -1}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-spec-pod-management-policy-must-be
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {podManagementPolicy: a, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-persistent-volume-claim-retention-policy-when-deleted-unsupported-supported-values
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: a}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-persistent-volume-claim-retention-policy-when-scaled-unsupported-supported-values
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: a}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-spec-update-strategy-must-be
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {updateStrategy: {type: Localhost}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-update-strategy-rolling-update-only-allowed-for-update-strategy-rolling-update
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {updateStrategy: {type: OnDelete, rollingUpdate: {}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-rolling-update-partition-must-be-greater-than-or-equal-to
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {updateStrategy: {rollingUpdate: {partition: -1}}, selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-spec-selector-empty-selector-is-invalid-for-statefulset
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {spec: {containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-spec-selector
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {a: b, "a b": v}, matchExpressions: [{key: a, operator: In, values: [b]}]}}, metadata: {name: w}}
---
name: stateful-set-spec-selector-2
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {a: "Bad_Name!"}, matchExpressions: [{key: a, operator: In, values: [b]}]}}, metadata: {name: w}}
---
name: stateful-set-spec-selector-3
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {a: b}, matchExpressions: [{}]}}, metadata: {name: w}}
---
name: whole-job8
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: w}}
---
name: job-spec-restart-policy-required
object: {apiVersion: batch/v1, kind: Job, metadata: {name: w}}
---
name: job-spec-selector-selector-not-auto-generated
object: {apiVersion: batch/v1, kind: Job, spec: {template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}, selector: {matchLabels: {a: b}}}, metadata: {name: w}}
---
name: job-spec-parallelism-must-be-greater-than-or-equal-to
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: -1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-completions-must-be-greater-than-or-equal-to
object: {apiVersion: batch/v1, kind: Job, spec: {completions: -1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-active-deadline-seconds-must-be-greater-than-or-equal-to
object: {apiVersion: batch/v1, kind: Job, spec: {activeDeadlineSeconds: -1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-backoff-limit-must-be-greater-than-or-equal-to
object: {apiVersion: batch/v1, kind: Job, spec: {backoffLimit: -1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-ttl-seconds-after-finished-must-be-greater-than-or-equal-to
object: {apiVersion: batch/v1, kind: Job, spec: {ttlSecondsAfterFinished: -1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-completion-mode-unsupported-supported-values
object: {apiVersion: batch/v1, kind: Job, spec: {completionMode: "", template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-managed-by-syntax
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {managedBy: A/b, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-managed-by-invalid-path-regex-used-for-validation-is
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {managedBy: "a.io/b c", template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-managed-by-too-long-may-not-be-more-than
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {managedBy: a.io/xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-managed-by-must-be-a-domain-prefixed-path-such
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {managedBy: /a, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-managed-by-required
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {managedBy: "", template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-pod-replacement-policy-unsupported-supported-values
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {podReplacementPolicy: "", template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-metadata-labels-must-be
object: {apiVersion: batch/v1, kind: Job, spec: {template: {metadata: {labels: {job-name: v}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-restart-policy-unsupported-supported-values
object: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: RestartContainer, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: whole-job9
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, podReplacementPolicy: Failed, successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {containerName: a, operator: In, values: [3, 4]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-parallelism-must-be-less-than-or-equal-to
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 100001, completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-rules-succeeded-count-must-be-less-than-or-equal-to
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 3, completionMode: Indexed, backoffLimitPerIndex: 1, successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-rules-succeeded-count-must-be-less-than-or-equal-to-2
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 0, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, successPolicy: {rules: [{succeededCount: 1}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-backoff-limit-per-index-requires-indexed-completion-mode
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {backoffLimitPerIndex: 1, maxFailedIndexes: 2, successPolicy: {}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-rules-action-requires-the-backoff-limit-per-index-to-be-set
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, maxFailedIndexes: 2, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [4]}}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-backoff-limit-per-index-must-be-greater-than-or-equal-to
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: -1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-max-failed-indexes-must-be-less-than-or-equal-to
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 100001, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-max-failed-indexes-must-be-greater-than-or-equal-to
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: -1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-pod-replacement-policy-unsupported-supported-values-2
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podReplacementPolicy: TerminatingOrFailed, podFailurePolicy: {}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-success-policy-rules-required-at-least-one-rules-must-be
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, successPolicy: {}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-success-policy-rules-too-many-must-have-at-most-items
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, successPolicy: {rules: [{succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}, {succeededCount: 1}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-success-policy-rules-required-at-least-one-of-succeeded-count-or
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, successPolicy: {rules: [{}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-rules-succeeded-indexes-error-parsing-succeeded-indexes-the-fragment-violates-the
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, successPolicy: {rules: [{succeededIndexes: "1-2-3"}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-rules-succeeded-indexes-error-parsing-succeeded-indexes-non-increasing-order-previous
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, successPolicy: {rules: [{succeededIndexes: "2,1"}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-rules-succeeded-indexes-error-parsing-succeeded-indexes-cannot-convert-string-to
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, successPolicy: {rules: [{succeededIndexes: "1,,2"}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-rules-succeeded-count-must-be-greater-than-or-equal-to
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, successPolicy: {rules: [{succeededCount: -1}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-pod-failure-policy-rules-too-many-must-have-at-most-items
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-pod-failure-policy-rules-specifying-both-on-exit-codes-and-on-pod-conditions-is-not
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [4]}, onPodConditions: [{type: DisruptionTarget}]}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-pod-failure-policy-rules-specifying-one-of-on-exit-codes-and-on-pod-conditions-is
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-rules-action-unsupported-supported-values
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: RestartAllContainers, onExitCodes: {operator: In, values: [4]}}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-on-exit-codes-operator-required
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {}}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-on-exit-codes-container-name-must-be-one-of-the-container-or
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {containerName: "", operator: In, values: [4]}}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-on-exit-codes-operator-unsupported-supported-values
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: Exists, values: [4]}}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-on-exit-codes-values-duplicate
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [4, 4]}}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-on-exit-codes-values-must-be-ordered
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [4, 3]}}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-on-exit-codes-values-must-not-be-for-the-in-operator
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [0]}}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-rules-on-pod-conditions-too-many-must-have-at-most-items
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}, {type: DisruptionTarget}]}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-on-pod-conditions-type-syntax
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{}]}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-on-pod-conditions-status-unsupported-supported-values
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: a}]}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-restart-policy-only-is-supported-when-pod-failure-policy-is-specified
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, podFailurePolicy: {}, template: {spec: {restartPolicy: OnFailure, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-metadata-name-will-not-able-to-create-pod-with
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {}}
---
name: whole-job10
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completions: 200000, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-parallelism-must-be-less-than-or-equal-to-2
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 10001, completions: 200000, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-completions-required-when-completion-mode-is-indexed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completionMode: Indexed, backoffLimitPerIndex: 1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-max-failed-indexes-required-must-be-specified-when-completions-is
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 200000, completionMode: Indexed, backoffLimitPerIndex: 1, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: job-spec-max-failed-indexes-must-be-less-than-or-equal-to-2
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {completions: 200000, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 10001, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: whole-job11
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 20000, completions: 200000, completionMode: Indexed, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: whole-job12
object: {apiVersion: batch/v1, kind: Job, spec: {manualSelector: true, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: whole-cron-job13
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-required
object: {apiVersion: batch/v1, kind: CronJob, metadata: {name: w}}
---
name: cron-job-spec-schedule-unrecognized-descriptor-reb
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@reboot", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-failed-to-parse-duration-eve
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@every 5", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-unrecognized-descriptor-eve
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@every", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-end-of-range-above-maximu
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "60 * * * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-beginning-of-range-below
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "* * 0 * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-beginning-of-range-beyond
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "5-1 * * * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-step-of-range-should-be-a-pos
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "*/0 * * * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-too-many-hyphens-nnn
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1-2-3 * * * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-too-many-slashes
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1/2/3 * * * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-failed-to-parse-int-from-l-s
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "* * L * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-negative-number-not-allow
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "*/-1 * * * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-failed-to-parse-int-from-st
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "-1 * * * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-cannot-use-tz-or-cron-tz-in-s
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "CRON_TZ=Europe/Berlin 1 * * * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-provided-bad-location-mars-u
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "TZ=Mars 1 * * * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-schedule-expected-exactly-fields-fo
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: " @daily", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-time-zone-time-zone-must-be-an-explicit-time-zone
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Local, jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-time-zone-unknown-time-zone
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: local, jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-time-zone-time-zone-must-be-nil-or-non-empty
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: "", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-starting-deadline-seconds-must-be-greater-than-or-equal-to
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", startingDeadlineSeconds: -1, jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-concurrency-policy-unsupported-supported-values
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", concurrencyPolicy: a, jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-successful-jobs-history-limit-must-be-greater-than-or-equal-to
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", successfulJobsHistoryLimit: -1, jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-failed-jobs-history-limit-must-be-greater-than-or-equal-to
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", failedJobsHistoryLimit: -1, jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: cron-job-spec-selector-selector-will-be-auto-generated
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", jobTemplate: {spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}, selector: {}}}}, metadata: {name: w}}
---
name: cron-job-spec-manual-selector-unsupported-supported-values
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", jobTemplate: {spec: {manualSelector: true, completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: whole-cron-job14
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "TZ=UTC 1 2 * * *", jobTemplate: {spec: {template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: whole-persistent-volume-claim15
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: w, annotations: {volume.beta.kubernetes.io/storage-class: a}}, spec: {accessModes: [ReadWriteOnce, ReadOnlyMany], selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, storageClassName: a, volumeMode: Block, volumeName: v, volumeAttributesClassName: c, resources: {requests: {storage: "1Gi"}, limits: {storage: "2Gi"}}}}
---
name: persistent-volume-claim-spec-access-modes-may-not-use-read-write-once-pod-with-other-access
object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: w}, spec: {accessModes: [ReadWriteOncePod, ReadOnlyMany], resources: {requests: {storage: "1Gi"}}}}
---
name: persistent-volume-claim-spec-storage-class-name-syntax
object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: w}, spec: {accessModes: [ReadOnlyMany], storageClassName: "Bad_Name!", resources: {requests: {storage: "1Gi"}}}}
---
name: persistent-volume-claim-spec-volume-mode-unsupported-supported-values
object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: w}, spec: {accessModes: [ReadOnlyMany], volumeMode: "", resources: {requests: {storage: "1Gi"}}}}
---
name: persistent-volume-claim-spec-volume-attributes-class-name-syntax
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: w}, spec: {accessModes: [ReadOnlyMany], volumeAttributesClassName: "Bad_Name!", resources: {requests: {storage: "1Gi"}}}}
---
name: whole-persistent-volume-claim16
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {apiGroup: a.io, kind: K, name: "n"}, dataSourceRef: {apiGroup: a.io, kind: K, name: "n", namespace: ""}}, metadata: {name: w}}
---
name: persistent-volume-claim-data-source-kind-required
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {}, dataSourceRef: {apiGroup: a.io, kind: K, name: "n"}}, metadata: {name: w}}
---
name: persistent-volume-claim-data-source-api-group-syntax
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {apiGroup: "Bad_Name!", kind: K, name: "n"}, dataSourceRef: {apiGroup: a.io, kind: K, name: "n"}}, metadata: {name: w}}
---
name: persistent-volume-claim-data-source-ref-kind-required
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {apiGroup: a.io, kind: K, name: "n"}, dataSourceRef: {}}, metadata: {name: w}}
---
name: persistent-volume-claim-data-source-ref-api-group-syntax
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {apiGroup: a.io, kind: K, name: "n"}, dataSourceRef: {apiGroup: "Bad_Name!", kind: K, name: "n"}}, metadata: {name: w}}
---
name: cron-job-on-pod-conditions-status-required
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", jobTemplate: {spec: {completions: 2, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{}]}]}, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: w}}
---
name: replication-controller-gce-persistent-disk-read-only-must-be-true-for-replicated-pods-gce
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, template: {metadata: {labels: {a: b}}, spec: {volumes: [{name: v, gcePersistentDisk: {}}], containers: [{name: a, image: i}]}}}, metadata: {name: w}}
---
name: stateful-set-volumes-name-duplicate-name
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {volumes: [{name: w}, {name: w}]}}}, metadata: {name: w}}
---
name: update-pod-image-changed
object: {apiVersion: v1, kind: Pod, metadata: {name: u0}, spec: {containers: [{name: a, image: "i:1", imagePullPolicy: Never, terminationMessagePolicy: File}, {name: b, image: j}], initContainers: [{name: c, image: i}], restartPolicy: Never, dnsPolicy: Default, nodeSelector: {pool: gpu}, serviceAccountName: sa, nodeName: n1, activeDeadlineSeconds: 50, terminationGracePeriodSeconds: 20, hostname: h, subdomain: s, schedulerName: s, readinessGates: [{conditionType: a/b}], imagePullSecrets: [{name: s}], enableServiceLinks: false}}
update: {/spec/containers/0/image: a.b}
---
name: update-pod-termination-message-policy-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u1}, spec: {containers: [{name: a, image: "i:1", imagePullPolicy: Never, terminationMessagePolicy: File}, {name: b, image: j}], initContainers: [{name: c, image: i}], restartPolicy: Never, dnsPolicy: Default, nodeSelector: {pool: gpu}, serviceAccountName: sa, nodeName: n1, activeDeadlineSeconds: 50, terminationGracePeriodSeconds: 20, hostname: h, subdomain: s, schedulerName: s, readinessGates: [{conditionType: a/b}], imagePullSecrets: [{name: s}], enableServiceLinks: false}}
update: {/spec/containers/0/terminationMessagePolicy: null}
---
name: update-pod-image-changed-2
object: {apiVersion: v1, kind: Pod, metadata: {name: u2}, spec: {containers: [{name: a, image: "i:1", imagePullPolicy: Never, terminationMessagePolicy: File}, {name: b, image: j}], initContainers: [{name: c, image: i}], restartPolicy: Never, dnsPolicy: Default, nodeSelector: {pool: gpu}, serviceAccountName: sa, nodeName: n1, activeDeadlineSeconds: 50, terminationGracePeriodSeconds: 20, hostname: h, subdomain: s, schedulerName: s, readinessGates: [{conditionType: a/b}], imagePullSecrets: [{name: s}], enableServiceLinks: false}}
update: {/spec/initContainers/0/image: /a/../b}
---
name: update-pod-spec-service-account-name-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u3}, spec: {containers: [{name: a, image: "i:1", imagePullPolicy: Never, terminationMessagePolicy: File}, {name: b, image: j}], initContainers: [{name: c, image: i}], restartPolicy: Never, dnsPolicy: Default, nodeSelector: {pool: gpu}, serviceAccountName: sa, nodeName: n1, activeDeadlineSeconds: 50, terminationGracePeriodSeconds: 20, hostname: h, subdomain: s, schedulerName: s, readinessGates: [{conditionType: a/b}], imagePullSecrets: [{name: s}], enableServiceLinks: false}}
update: {/spec/serviceAccountName: null}
---
name: update-pod-spec-active-deadline-seconds-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u4}, spec: {containers: [{name: a, image: "i:1", imagePullPolicy: Never, terminationMessagePolicy: File}, {name: b, image: j}], initContainers: [{name: c, image: i}], restartPolicy: Never, dnsPolicy: Default, nodeSelector: {pool: gpu}, serviceAccountName: sa, nodeName: n1, activeDeadlineSeconds: 50, terminationGracePeriodSeconds: 20, hostname: h, subdomain: s, schedulerName: s, readinessGates: [{conditionType: a/b}], imagePullSecrets: [{name: s}], enableServiceLinks: false}}
update: {/spec/activeDeadlineSeconds: null}
---
name: update-pod-spec-active-deadline-seconds-changed
object: {apiVersion: v1, kind: Pod, metadata: {name: u5}, spec: {containers: [{name: a, image: "i:1", imagePullPolicy: Never, terminationMessagePolicy: File}, {name: b, image: j}], initContainers: [{name: c, image: i}], restartPolicy: Never, dnsPolicy: Default, nodeSelector: {pool: gpu}, serviceAccountName: sa, nodeName: n1, activeDeadlineSeconds: 50, terminationGracePeriodSeconds: 20, hostname: h, subdomain: s, schedulerName: s, readinessGates: [{conditionType: a/b}], imagePullSecrets: [{name: s}], enableServiceLinks: false}}
update: {/spec/activeDeadlineSeconds: 10}
---
name: update-pod-spec-active-deadline-seconds-changed-2
object: {apiVersion: v1, kind: Pod, metadata: {name: u6}, spec: {containers: [{name: a, image: "i:1", imagePullPolicy: Never, terminationMessagePolicy: File}, {name: b, image: j}], initContainers: [{name: c, image: i}], restartPolicy: Never, dnsPolicy: Default, nodeSelector: {pool: gpu}, serviceAccountName: sa, nodeName: n1, activeDeadlineSeconds: 50, terminationGracePeriodSeconds: 20, hostname: h, subdomain: s, schedulerName: s, readinessGates: [{conditionType: a/b}], imagePullSecrets: [{name: s}], enableServiceLinks: false}}
update: {/spec/activeDeadlineSeconds: 512}
---
name: update-pod-metadata-annotations-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u7, generateName: g-, labels: {a: b}, annotations: {controller.kubernetes.io/pod-deletion-cost: "5", x: "y", scheduler.alpha.kubernetes.io/critical-pod: "", kubernetes.io/config.mirror: m, scheduler.alpha.kubernetes.io/tolerations: "[{\"key\":\"a\"}]"}, finalizers: [a.io/b], ownerReferences: [{apiVersion: v1, kind: Node, name: "n", uid: u, controller: true}]}, spec: {containers: [{name: a, image: i}], nodeName: n1}}
update: {/metadata/annotations: null}
---
name: update-pod-metadata-annotations-changed
object: {apiVersion: v1, kind: Pod, metadata: {name: u8, generateName: g-, labels: {a: b}, annotations: {controller.kubernetes.io/pod-deletion-cost: "5", x: "y", scheduler.alpha.kubernetes.io/critical-pod: "", kubernetes.io/config.mirror: m, scheduler.alpha.kubernetes.io/tolerations: "[{\"key\":\"a\"}]"}, finalizers: [a.io/b], ownerReferences: [{apiVersion: v1, kind: Node, name: "n", uid: u, controller: true}]}, spec: {containers: [{name: a, image: i}], nodeName: n1}}
update: {/metadata/annotations: {controller.kubernetes.io/pod-deletion-cost: "5", x: "y", scheduler.alpha.kubernetes.io/critical-pod: "", kubernetes.io/config.mirror: m, scheduler.alpha.kubernetes.io/tolerations: "[{\"key\":\"a\"}]", container.apparmor.security.beta.kubernetes.io/z: v}}
---
name: update-pod-metadata-annotations-changed-2
object: {apiVersion: v1, kind: Pod, metadata: {name: u9, generateName: g-, labels: {a: b}, annotations: {controller.kubernetes.io/pod-deletion-cost: "5", x: "y", scheduler.alpha.kubernetes.io/critical-pod: "", kubernetes.io/config.mirror: m, scheduler.alpha.kubernetes.io/tolerations: "[{\"key\":\"a\"}]"}, finalizers: [a.io/b], ownerReferences: [{apiVersion: v1, kind: Node, name: "n", uid: u, controller: true}]}, spec: {containers: [{name: a, image: i}], nodeName: n1}}
update: {/metadata/annotations: {controller.kubernetes.io/pod-deletion-cost: "5", x: "y", scheduler.alpha.kubernetes.io/critical-pod: "", kubernetes.io/config.mirror: m, scheduler.alpha.kubernetes.io/tolerations: "[{\"key\":\"a\"}]", k8s.io/a: v}}
---
name: update-pod-annotations-controller-kubernetes-io-pod-deletion-cost-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u10, generateName: g-, labels: {a: b}, annotations: {controller.kubernetes.io/pod-deletion-cost: "5", x: "y", scheduler.alpha.kubernetes.io/critical-pod: "", kubernetes.io/config.mirror: m, scheduler.alpha.kubernetes.io/tolerations: "[{\"key\":\"a\"}]"}, finalizers: [a.io/b], ownerReferences: [{apiVersion: v1, kind: Node, name: "n", uid: u, controller: true}]}, spec: {containers: [{name: a, image: i}], nodeName: n1}}
update: {"/metadata/annotations/controller.kubernetes.io~1pod-deletion-cost": null}
---
name: update-pod-annotations-x-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u11, generateName: g-, labels: {a: b}, annotations: {controller.kubernetes.io/pod-deletion-cost: "5", x: "y", scheduler.alpha.kubernetes.io/critical-pod: "", kubernetes.io/config.mirror: m, scheduler.alpha.kubernetes.io/tolerations: "[{\"key\":\"a\"}]"}, finalizers: [a.io/b], ownerReferences: [{apiVersion: v1, kind: Node, name: "n", uid: u, controller: true}]}, spec: {containers: [{name: a, image: i}], nodeName: n1}}
update: {/metadata/annotations/x: null}
---
name: update-pod-annotations-scheduler-alpha-kubernetes-io-critical-pod-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u12, generateName: g-, labels: {a: b}, annotations: {controller.kubernetes.io/pod-deletion-cost: "5", x: "y", scheduler.alpha.kubernetes.io/critical-pod: "", kubernetes.io/config.mirror: m, scheduler.alpha.kubernetes.io/tolerations: "[{\"key\":\"a\"}]"}, finalizers: [a.io/b], ownerReferences: [{apiVersion: v1, kind: Node, name: "n", uid: u, controller: true}]}, spec: {containers: [{name: a, image: i}], nodeName: n1}}
update: {"/metadata/annotations/scheduler.alpha.kubernetes.io~1critical-pod": null}
---
name: update-pod-limits-memory-changed
object: {apiVersion: v1, kind: Pod, metadata: {name: u13}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2, memory: "1Gi", ephemeral-storage: "1Gi", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {cpu: 1, memory: "1Gi", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}}}]}}
update: {/spec/containers/0/resources/limits/memory: "1073741824"}
---
name: update-pod-requests-memory-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u14}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2, memory: "1Gi", ephemeral-storage: "1Gi", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {cpu: 1, memory: "1Gi", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}}}]}}
update: {/spec/containers/0/resources/requests/memory: null}
---
name: update-pod-resources-requests-removed
versions: ["1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u15}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2, memory: "1Gi", hugepages-2Mi: "4Mi"}, requests: {cpu: 1}}}], resources: {limits: {cpu: 4, memory: "2Gi", hugepages-2Mi: "8Mi"}, requests: {cpu: 2, memory: "1Gi"}}, initContainers: [{name: s, image: i, restartPolicy: Always, resources: {limits: {cpu: 1}}}]}}
update: {/spec/resources/requests: null}
---
name: update-pod-requests-cpu-removed
versions: ["1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u16}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2, memory: "1Gi", hugepages-2Mi: "4Mi"}, requests: {cpu: 1}}}], resources: {limits: {cpu: 4, memory: "2Gi", hugepages-2Mi: "8Mi"}, requests: {cpu: 2, memory: "1Gi"}}, initContainers: [{name: s, image: i, restartPolicy: Always, resources: {limits: {cpu: 1}}}]}}
update: {/spec/resources/requests/cpu: null}
---
name: update-pod-requests-memory-removed-2
versions: ["1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u17}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2, memory: "1Gi", hugepages-2Mi: "4Mi"}, requests: {cpu: 1}}}], resources: {limits: {cpu: 4, memory: "2Gi", hugepages-2Mi: "8Mi"}, requests: {cpu: 2, memory: "1Gi"}}, initContainers: [{name: s, image: i, restartPolicy: Always, resources: {limits: {cpu: 1}}}]}}
update: {/spec/resources/requests/memory: null}
---
name: update-pod-metadata-annotations-removed-2
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u18, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/p, container.seccomp.security.alpha.kubernetes.io/a: docker/default, container.apparmor.security.beta.kubernetes.io/a: localhost/p}}, spec: {containers: [{name: a, image: i, securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: Localhost, localhostProfile: p}}}], securityContext: {seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
update: {/metadata/annotations: null}
---
name: update-pod-annotations-seccomp-security-alpha-kubernetes-io-pod-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u19, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/p, container.seccomp.security.alpha.kubernetes.io/a: docker/default, container.apparmor.security.beta.kubernetes.io/a: localhost/p}}, spec: {containers: [{name: a, image: i, securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: Localhost, localhostProfile: p}}}], securityContext: {seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
update: {"/metadata/annotations/seccomp.security.alpha.kubernetes.io~1pod": null}
---
name: update-pod-annotations-container-seccomp-security-alpha-kubernetes-io-a-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u20, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/p, container.seccomp.security.alpha.kubernetes.io/a: docker/default, container.apparmor.security.beta.kubernetes.io/a: localhost/p}}, spec: {containers: [{name: a, image: i, securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: Localhost, localhostProfile: p}}}], securityContext: {seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
update: {"/metadata/annotations/container.seccomp.security.alpha.kubernetes.io~1a": null}
---
name: update-pod-app-armor-profile-type-changed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u21, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/p, container.seccomp.security.alpha.kubernetes.io/a: docker/default, container.apparmor.security.beta.kubernetes.io/a: localhost/p}}, spec: {containers: [{name: a, image: i, securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: Localhost, localhostProfile: p}}}], securityContext: {seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
update: {/spec/containers/0/securityContext/appArmorProfile/type: RuntimeDefault}
---
name: update-pod-seccomp-profile-type-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u22, annotations: {seccomp.security.alpha.kubernetes.io/pod: localhost/p, container.seccomp.security.alpha.kubernetes.io/a: docker/default, container.apparmor.security.beta.kubernetes.io/a: localhost/p}}, spec: {containers: [{name: a, image: i, securityContext: {seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: Localhost, localhostProfile: p}}}], securityContext: {seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
update: {/spec/securityContext/seccompProfile/type: null}
---
name: update-pod-spec-node-selector-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u23}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/nodeSelector: null}
---
name: update-pod-spec-node-selector-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u24}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/nodeSelector: {a: b, batch.kubernetes.io/job-name: v}}
---
name: update-pod-spec-scheduling-gates-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u25}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/schedulingGates: null}
---
name: update-pod-scheduling-gates-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u26}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/schedulingGates/0: {}}
---
name: update-pod-node-selector-terms-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u27}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0: {}}
---
name: update-pod-match-expressions-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u28}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchExpressions: [{key: a, operator: In, values: [b]}, {key: a, operator: In, values: [b]}]}
---
name: update-pod-match-fields-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u29}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchFields: [{key: metadata.name, operator: In, values: ["n"]}, {key: metadata.name, operator: In, values: ["n"]}]}
---
name: update-pod-values-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u30}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchFields/0/values: null}
---
name: update-pod-node-affinity-preferred-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u31}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution: null}
---
name: update-pod-preferred-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u32}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0: null}
---
name: update-pod-weight-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u33}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/weight: 2}
---
name: update-pod-preference-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u34}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/preference: null}
---
name: update-pod-preference-match-expressions-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u35}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/preference/matchExpressions: null}
---
name: update-pod-operator-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u36}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/preference/matchExpressions/0/operator: In}
---
name: update-pod-values-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u37}, spec: {containers: [{name: a, image: i}], nodeSelector: {a: b}, schedulingGates: [{name: g}, {name: h}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}], matchFields: [{key: metadata.name, operator: In, values: ["n"]}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: NotIn, values: ["1"]}]}}]}}}}
update: {/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/preference/matchExpressions/0/values: ["1", "1"]}
---
name: update-pod-labels-c-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u38, labels: {a: b, c: d, e: f}}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, namespaces: ["n"], namespaceSelector: {matchLabels: {a: b}}, labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}, matchLabelKeys: [a], mismatchLabelKeys: [c]}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: z, labelSelector: {}}}]}}}}
update: {/metadata/labels/c: null}
---
name: update-pod-labels-e-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u39, labels: {a: b, c: d, e: f}}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, namespaces: ["n"], namespaceSelector: {matchLabels: {a: b}}, labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}, matchLabelKeys: [a], mismatchLabelKeys: [c]}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: z, labelSelector: {}}}]}}}}
update: {/metadata/labels/e: null}
---
name: update-pod-label-selector-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u40, labels: {a: b, c: d, e: f}}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, namespaces: ["n"], namespaceSelector: {matchLabels: {a: b}}, labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}, matchLabelKeys: [a], mismatchLabelKeys: [c]}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: z, labelSelector: {}}}]}}}}
update: {/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/0/labelSelector: null}
---
name: update-pod-when-unsatisfiable-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u41, labels: {a: b, e: f}}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, minDomains: 2, nodeAffinityPolicy: Honor, nodeTaintsPolicy: Ignore, matchLabelKeys: [a], labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}}]}}
update: {/spec/topologySpreadConstraints/0/whenUnsatisfiable: null}
---
name: update-pod-when-unsatisfiable-changed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u42, labels: {a: b, e: f}}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, minDomains: 2, nodeAffinityPolicy: Honor, nodeTaintsPolicy: Ignore, matchLabelKeys: [a], labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}}]}}
update: {/spec/topologySpreadConstraints/0/whenUnsatisfiable: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}
---
name: update-pod-when-unsatisfiable-changed-2
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u43, labels: {a: b, e: f}}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, minDomains: 2, nodeAffinityPolicy: Honor, nodeTaintsPolicy: Ignore, matchLabelKeys: [a], labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}}]}}
update: {/spec/topologySpreadConstraints/0/whenUnsatisfiable: /a/../b}
---
name: update-pod-label-selector-removed-2
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u44, labels: {a: b, e: f}}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, minDomains: 2, nodeAffinityPolicy: Honor, nodeTaintsPolicy: Ignore, matchLabelKeys: [a], labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}}]}}
update: {/spec/topologySpreadConstraints/0/labelSelector: null}
---
name: update-pod-spec-tolerations-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u45}, spec: {containers: [{name: a, image: i}], tolerations: [{key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 5}, {operator: Exists}]}}
update: {/spec/tolerations: null}
---
name: update-pod-spec-tolerations-changed
object: {apiVersion: v1, kind: Pod, metadata: {name: u46}, spec: {containers: [{name: a, image: i}], tolerations: [{key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 5}, {operator: Exists}]}}
update: {/spec/tolerations: [{operator: Exists}, {key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 5}]}
---
name: update-pod-toleration-seconds-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u47}, spec: {containers: [{name: a, image: i}], tolerations: [{key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 5}, {operator: Exists}]}}
update: {/spec/tolerations/0/tolerationSeconds: null}
---
name: update-pod-template-template-metadata-removed
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: u48}}
update: {/template/metadata: null}
---
name: update-pod-template-metadata-labels-removed
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: u49}}
update: {/template/metadata/labels: null}
---
name: update-pod-template-labels-a-removed
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: u50}}
update: {/template/metadata/labels/a: null}
---
name: update-pod-template-metadata-annotations-removed
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: u51}}
update: {/template/metadata/annotations: null}
---
name: update-pod-template-template-spec-changed
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: u52}}
update: {/template/spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}], activeDeadlineSeconds: 5}}
---
name: update-pod-template-template-spec-changed-2
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: u53}}
update: {/template/spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}], ephemeralContainers: [{name: e, image: i}]}}
---
name: update-pod-template-spec-restart-policy-removed
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: u54}}
update: {/template/spec/restartPolicy: null}
---
name: update-pod-template-spec-hostname-removed
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: u55}}
update: {/template/spec/hostname: null}
---
name: update-pod-template-spec-termination-grace-period-seconds-removed
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: u56}}
update: {/template/spec/terminationGracePeriodSeconds: null}
---
name: update-pod-template-image-changed
object: {apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}, metadata: {name: u57}}
update: {/template/spec/containers/0/image: b}
---
name: update-replication-controller-spec-replicas-removed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u58}}
update: {/spec/replicas: null}
---
name: update-replication-controller-spec-min-ready-seconds-removed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u59}}
update: {/spec/minReadySeconds: null}
---
name: update-replication-controller-spec-selector-removed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u60}}
update: {/spec/selector: null}
---
name: update-replication-controller-selector-a-removed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u61}}
update: {/spec/selector/a: null}
---
name: update-replication-controller-metadata-labels-changed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u62}}
update: {/spec/template/metadata/labels: {a: b, controller-uid: v}}
---
name: update-replication-controller-template-spec-changed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u63}}
update: {/spec/template/spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}], activeDeadlineSeconds: 5}}
---
name: update-replication-controller-template-spec-changed-2
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u64}}
update: {/spec/template/spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}], ephemeralContainers: [{name: e, image: i}]}}
---
name: update-replication-controller-spec-restart-policy-removed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u65}}
update: {/spec/template/spec/restartPolicy: null}
---
name: update-replication-controller-spec-volumes-removed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u66}}
update: {/spec/template/spec/volumes: null}
---
name: update-replication-controller-volumes-changed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u67}}
update: {/spec/template/spec/volumes/0: {name: v, gcePersistentDisk: {pdName: d, readOnly: true}, emptyDir: {}}}
---
name: update-replication-controller-name-changed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u68}}
update: {/spec/template/spec/volumes/0/name: b}
---
name: update-replication-controller-gce-persistent-disk-removed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u69}}
update: {/spec/template/spec/volumes/0/gcePersistentDisk: null}
---
name: update-replication-controller-name-changed-2
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u70}}
update: {/spec/template/spec/containers/0/name: a--b}
---
name: update-replica-set-spec-replicas-removed
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u71}}
update: {/spec/replicas: null}
---
name: update-replica-set-spec-min-ready-seconds-removed
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u72}}
update: {/spec/minReadySeconds: null}
---
name: update-replica-set-metadata-labels-changed
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u73}}
update: {/spec/template/metadata/labels: {a: b, k8s.io/a: v}}
---
name: update-replica-set-template-spec-changed
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u74}}
update: {/spec/template/spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}], activeDeadlineSeconds: 5}}
---
name: update-replica-set-template-spec-changed-2
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u75}}
update: {/spec/template/spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}], ephemeralContainers: [{name: e, image: i}]}}
---
name: update-replica-set-spec-restart-policy-removed
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u76}}
update: {/spec/template/spec/restartPolicy: null}
---
name: update-replica-set-spec-volumes-removed
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u77}}
update: {/spec/template/spec/volumes: null}
---
name: update-replica-set-volumes-changed
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u78}}
update: {/spec/template/spec/volumes/0: {name: v, gcePersistentDisk: {pdName: d, readOnly: true}, emptyDir: {}}}
---
name: update-replica-set-name-changed
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u79}}
update: {/spec/template/spec/volumes/0/name: "1a"}
---
name: update-replica-set-gce-persistent-disk-removed
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u80}}
update: {/spec/template/spec/volumes/0/gcePersistentDisk: null}
---
name: update-replica-set-name-changed-2
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u81}}
update: {/spec/template/spec/containers/0/name: b}
---
name: update-deployment-spec-replicas-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u82}}
update: {/spec/replicas: null}
---
name: update-deployment-spec-min-ready-seconds-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u83}}
update: {/spec/minReadySeconds: null}
---
name: update-deployment-spec-revision-history-limit-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u84}}
update: {/spec/revisionHistoryLimit: null}
---
name: update-deployment-spec-progress-deadline-seconds-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u85}}
update: {/spec/progressDeadlineSeconds: null}
---
name: update-deployment-spec-strategy-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u86}}
update: {/spec/strategy: null}
---
name: update-deployment-strategy-type-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u87}}
update: {/spec/strategy/type: null}
---
name: update-deployment-strategy-rolling-update-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u88}}
update: {/spec/strategy/rollingUpdate: null}
---
name: update-deployment-rolling-update-max-surge-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u89}}
update: {/spec/strategy/rollingUpdate/maxSurge: null}
---
name: update-deployment-metadata-labels-changed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u90}}
update: {/spec/template/metadata/labels: {a: b, container.apparmor.security.beta.kubernetes.io/z: v}}
---
name: update-deployment-metadata-annotations-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u91}}
update: {/spec/template/metadata/annotations: null}
---
name: update-deployment-template-spec-changed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u92}}
update: {/spec/template/spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}], activeDeadlineSeconds: 5}}
---
name: update-deployment-template-spec-changed-2
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u93}}
update: {/spec/template/spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}], ephemeralContainers: [{name: e, image: i}]}}
---
name: update-deployment-spec-restart-policy-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u94}}
update: {/spec/template/spec/restartPolicy: null}
---
name: update-deployment-spec-hostname-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u95}}
update: {/spec/template/spec/hostname: null}
---
name: update-deployment-spec-termination-grace-period-seconds-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u96}}
update: {/spec/template/spec/terminationGracePeriodSeconds: null}
---
name: update-deployment-name-changed
object: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, progressDeadlineSeconds: 50, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u97}}
update: {/spec/template/spec/containers/0/name: a--b}
---
name: update-deployment-spec-host-network-removed
object: {apiVersion: apps/v1, kind: Deployment, spec: {strategy: {type: Recreate}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {hostNetwork: true, containers: [{name: a, image: i, ports: [{containerPort: 80, hostPort: 80}]}]}}}, metadata: {name: u98}}
update: {/spec/template/spec/hostNetwork: null}
---
name: update-daemon-set-metadata-annotations-removed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u99, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/metadata/annotations: null}
---
name: update-daemon-set-spec-min-ready-seconds-removed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u100, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/minReadySeconds: null}
---
name: update-daemon-set-spec-revision-history-limit-removed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u101, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/revisionHistoryLimit: null}
---
name: update-daemon-set-spec-update-strategy-removed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u102, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/updateStrategy: null}
---
name: update-daemon-set-update-strategy-type-removed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u103, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/updateStrategy/type: null}
---
name: update-daemon-set-update-strategy-rolling-update-removed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u104, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/updateStrategy/rollingUpdate: null}
---
name: update-daemon-set-operator-changed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u105, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/selector/matchExpressions/0/operator: DoesNotExist}
---
name: update-daemon-set-metadata-labels-changed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u106, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/template/metadata/labels: {a: b, beta.kubernetes.io/arch: v}}
---
name: update-daemon-set-template-spec-changed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u107, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/template/spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}], activeDeadlineSeconds: 5}}
---
name: update-daemon-set-template-spec-changed-2
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u108, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/template/spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}], ephemeralContainers: [{name: e, image: i}]}}
---
name: update-daemon-set-spec-restart-policy-removed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u109, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/template/spec/restartPolicy: null}
---
name: update-daemon-set-spec-volumes-removed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u110, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/template/spec/volumes: null}
---
name: update-daemon-set-volumes-changed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u111, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/template/spec/volumes/0: {name: v, gcePersistentDisk: {pdName: d, readOnly: true}, emptyDir: {}}}
---
name: update-daemon-set-gce-persistent-disk-removed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u112, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/template/spec/volumes/0/gcePersistentDisk: null}
---
name: update-daemon-set-name-changed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u113, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/template/spec/containers/0/name: c}
---
name: update-daemon-set-metadata-annotations-removed-2
object: {apiVersion: apps/v1, kind: DaemonSet, spec: {updateStrategy: {type: OnDelete}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u114}}
update: {/spec/template/metadata/annotations: null}
---
name: update-daemon-set-spec-hostname-removed
object: {apiVersion: apps/v1, kind: DaemonSet, spec: {updateStrategy: {type: OnDelete}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u115}}
update: {/spec/template/spec/hostname: null}
---
name: update-daemon-set-spec-termination-grace-period-seconds-removed
object: {apiVersion: apps/v1, kind: DaemonSet, spec: {updateStrategy: {type: OnDelete}, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, terminationGracePeriodSeconds: 5, containers: [{name: a, image: i}]}}}, metadata: {name: u116}}
update: {/spec/template/spec/terminationGracePeriodSeconds: null}
---
name: update-stateful-set-spec-replicas-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u117}}
update: {/spec/replicas: null}
---
name: update-stateful-set-spec-min-ready-seconds-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u118}}
update: {/spec/minReadySeconds: null}
---
name: update-stateful-set-spec-revision-history-limit-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u119}}
update: {/spec/revisionHistoryLimit: null}
---
name: update-stateful-set-spec-ordinals-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u120}}
update: {/spec/ordinals: null}
---
name: update-stateful-set-ordinals-start-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u121}}
update: {/spec/ordinals/start: null}
---
name: update-stateful-set-spec-persistent-volume-claim-retention-policy-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u122}}
update: {/spec/persistentVolumeClaimRetentionPolicy: null}
---
name: update-stateful-set-spec-update-strategy-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u123}}
update: {/spec/updateStrategy: null}
---
name: update-stateful-set-update-strategy-type-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u124}}
update: {/spec/updateStrategy/type: null}
---
name: update-stateful-set-update-strategy-rolling-update-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u125}}
update: {/spec/updateStrategy/rollingUpdate: null}
---
name: update-stateful-set-operator-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u126}}
update: {/spec/selector/matchExpressions/0/operator: Exists}
---
name: update-stateful-set-requests-storage-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u127}}
update: {/spec/volumeClaimTemplates/0/spec/resources/requests/storage: "1073741824"}
---
name: update-stateful-set-metadata-labels-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u128}}
update: {/spec/template/metadata/labels: {a: b, job-name: v}}
---
name: update-stateful-set-metadata-annotations-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u129}}
update: {/spec/template/metadata/annotations: null}
---
name: update-stateful-set-template-spec-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u130}}
update: {/spec/template/spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}], activeDeadlineSeconds: 5}}
---
name: update-stateful-set-template-spec-changed-2
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u131}}
update: {/spec/template/spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}], ephemeralContainers: [{name: e, image: i}]}}
---
name: update-stateful-set-spec-restart-policy-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u132}}
update: {/spec/template/spec/restartPolicy: null}
---
name: update-stateful-set-spec-hostname-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u133}}
update: {/spec/template/spec/hostname: null}
---
name: update-stateful-set-spec-volumes-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u134}}
update: {/spec/template/spec/volumes: null}
---
name: update-stateful-set-volumes-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u135}}
update: {/spec/template/spec/volumes/0: {name: w, hostPath: {path: /a}, emptyDir: {}}}
---
name: update-stateful-set-host-path-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u136}}
update: {/spec/template/spec/volumes/0/hostPath: null}
---
name: update-stateful-set-name-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u137}}
update: {/spec/template/spec/containers/0/name: c}
---
name: update-job-spec-parallelism-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u138}}
update: {/spec/parallelism: null}
---
name: update-job-spec-completions-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u139}}
update: {/spec/completions: null}
---
name: update-job-spec-active-deadline-seconds-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u140}}
update: {/spec/activeDeadlineSeconds: null}
---
name: update-job-spec-backoff-limit-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u141}}
update: {/spec/backoffLimit: null}
---
name: update-job-spec-ttl-seconds-after-finished-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u142}}
update: {/spec/ttlSecondsAfterFinished: null}
---
name: update-job-spec-completion-mode-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u143}}
update: {/spec/completionMode: null}
---
name: update-job-spec-completion-mode-changed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u144}}
update: {/spec/completionMode: b}
---
name: update-job-spec-suspend-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u145}}
update: {/spec/suspend: null}
---
name: update-job-spec-managed-by-changed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u146}}
update: {/spec/managedBy: a}
---
name: update-job-spec-pod-replacement-policy-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u147}}
update: {/spec/podReplacementPolicy: null}
---
name: update-job-labels-a-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u148}}
update: {/spec/template/metadata/labels/a: null}
---
name: update-job-metadata-annotations-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u149}}
update: {/spec/template/metadata/annotations: null}
---
name: update-job-template-spec-changed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u150}}
update: {/spec/template/spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}], ephemeralContainers: [{name: e, image: i}]}}
---
name: update-job-spec-node-selector-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u151}}
update: {/spec/template/spec/nodeSelector: null}
---
name: update-job-spec-tolerations-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u152}}
update: {/spec/template/spec/tolerations: null}
---
name: update-job-spec-affinity-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u153}}
update: {/spec/template/spec/affinity: null}
---
name: update-job-affinity-node-affinity-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u154}}
update: {/spec/template/spec/affinity/nodeAffinity: null}
---
name: update-job-node-affinity-preferred-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u155}}
update: {/spec/template/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution: null}
---
name: update-job-preferred-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u156}}
update: {/spec/template/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0: null}
---
name: update-job-weight-changed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u157}}
update: {/spec/template/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/weight: 2}
---
name: update-job-preference-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u158}}
update: {/spec/template/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/0/preference: null}
---
name: update-job-limits-memory-changed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u159}}
update: {/spec/template/spec/containers/0/resources/limits/memory: "1073741824"}
---
name: update-job-spec-completions-changed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, podReplacementPolicy: Failed, successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {containerName: a, operator: In, values: [3, 4]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: u160}}
update: {/spec/completions: 70000}
---
name: update-job-spec-backoff-limit-per-index-changed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, podReplacementPolicy: Failed, successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {containerName: a, operator: In, values: [3, 4]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: u161}}
update: {/spec/backoffLimitPerIndex: 70000}
---
name: update-job-spec-max-failed-indexes-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, podReplacementPolicy: Failed, successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {containerName: a, operator: In, values: [3, 4]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: u162}}
update: {/spec/maxFailedIndexes: null}
---
name: update-job-status-removed
versions: ["1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, podReplacementPolicy: Failed, successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {containerName: a, operator: In, values: [3, 4]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: u163}}
update: {/spec/podFailurePolicy/rules/1/onPodConditions/0/status: null}
---
name: update-job-operator-changed
object: {apiVersion: batch/v1, kind: Job, spec: {manualSelector: true, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: u164}}
update: {/spec/selector/matchExpressions/0/operator: Exists}
---
name: update-cron-job-spec-time-zone-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u165}}
update: {/spec/timeZone: null}
---
name: update-cron-job-spec-starting-deadline-seconds-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u166}}
update: {/spec/startingDeadlineSeconds: null}
---
name: update-cron-job-spec-concurrency-policy-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u167}}
update: {/spec/concurrencyPolicy: null}
---
name: update-cron-job-spec-successful-jobs-history-limit-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u168}}
update: {/spec/successfulJobsHistoryLimit: null}
---
name: update-cron-job-spec-failed-jobs-history-limit-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u169}}
update: {/spec/failedJobsHistoryLimit: null}
---
name: update-cron-job-job-template-metadata-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u170}}
update: {/spec/jobTemplate/metadata: null}
---
name: update-cron-job-metadata-labels-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u171}}
update: {/spec/jobTemplate/metadata/labels: null}
---
name: update-cron-job-spec-manual-selector-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u172}}
update: {/spec/jobTemplate/spec/manualSelector: null}
---
name: update-cron-job-spec-completions-changed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u173}}
update: {/spec/jobTemplate/spec/completions: 0}
---
name: update-cron-job-spec-pod-failure-policy-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u174}}
update: {/spec/jobTemplate/spec/podFailurePolicy: null}
---
name: update-cron-job-status-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u175}}
update: {/spec/jobTemplate/spec/podFailurePolicy/rules/0/onPodConditions/0/status: null}
---
name: update-cron-job-template-metadata-removed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u176}}
update: {/spec/jobTemplate/spec/template/metadata: null}
---
name: update-cron-job-template-spec-changed
versions: ["1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "1 2 * * *", timeZone: Etc/UTC, startingDeadlineSeconds: 5, concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 1, failedJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {manualSelector: false, completions: 2, completionMode: Indexed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u177}}
update: {/spec/jobTemplate/spec/template/spec: {restartPolicy: Never, containers: [{name: a, image: i}], ephemeralContainers: [{name: e, image: i}]}}
---
name: update-persistent-volume-claim-metadata-annotations-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: u178, annotations: {volume.beta.kubernetes.io/storage-class: a}}, spec: {accessModes: [ReadWriteOnce, ReadOnlyMany], selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, storageClassName: a, volumeMode: Block, volumeName: v, volumeAttributesClassName: c, resources: {requests: {storage: "1Gi"}, limits: {storage: "2Gi"}}}}
update: {/metadata/annotations: null}
---
name: update-persistent-volume-claim-metadata-annotations-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: u179, annotations: {volume.beta.kubernetes.io/storage-class: a}}, spec: {accessModes: [ReadWriteOnce, ReadOnlyMany], selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, storageClassName: a, volumeMode: Block, volumeName: v, volumeAttributesClassName: c, resources: {requests: {storage: "1Gi"}, limits: {storage: "2Gi"}}}}
update: {/metadata/annotations: {volume.beta.kubernetes.io/storage-class: a, beta.kubernetes.io/arch: v}}
---
name: update-persistent-volume-claim-requests-storage-changed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: u180, annotations: {volume.beta.kubernetes.io/storage-class: a}}, spec: {accessModes: [ReadWriteOnce, ReadOnlyMany], selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, storageClassName: a, volumeMode: Block, volumeName: v, volumeAttributesClassName: c, resources: {requests: {storage: "1Gi"}, limits: {storage: "2Gi"}}}}
update: {/spec/resources/requests/storage: "1073741824"}
---
name: update-persistent-volume-claim-spec-data-source-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {apiGroup: a.io, kind: K, name: "n"}, dataSourceRef: {apiGroup: a.io, kind: K, name: "n", namespace: ""}}, metadata: {name: u181}}
update: {/spec/dataSource: null}
---
name: update-pod-spec-active-deadline-seconds-removed-2
object: {apiVersion: v1, kind: Pod, metadata: {name: u182}, spec: {containers: [{name: a, image: "i:1", imagePullPolicy: Never, terminationMessagePolicy: File}, {name: b, image: j}], initContainers: [{name: c, image: i}], restartPolicy: Never, dnsPolicy: Default, nodeSelector: {pool: gpu}, serviceAccountName: sa, nodeName: n1, activeDeadlineSeconds: 50, terminationGracePeriodSeconds: 20, hostname: h, subdomain: s, schedulerName: s, readinessGates: [{conditionType: a/b}], imagePullSecrets: [{name: s}], enableServiceLinks: false}}
update: {/spec/activeDeadlineSeconds: null}
---
name: update-pod-resources-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u183}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 2, memory: "1Gi", ephemeral-storage: "1Gi", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}, requests: {cpu: 1, memory: "1Gi", nvidia.com/gpu: 1, hugepages-2Mi: "4Mi"}}}]}}
update: {/spec/containers/0/resources: null}
---
name: update-pod-match-label-keys-removed
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u184, labels: {a: b, c: d, e: f}}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, namespaces: ["n"], namespaceSelector: {matchLabels: {a: b}}, labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}, matchLabelKeys: [a], mismatchLabelKeys: [c]}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: z, labelSelector: {}}}]}}}}
update: {/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/0/matchLabelKeys: null}
---
name: update-pod-match-label-keys-removed-2
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u185, labels: {a: b, c: d, e: f}}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, namespaces: ["n"], namespaceSelector: {matchLabels: {a: b}}, labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}, matchLabelKeys: [a], mismatchLabelKeys: [c]}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: z, labelSelector: {}}}]}}}}
update: {/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/0/matchLabelKeys/0: null}
---
name: update-pod-mismatch-label-keys-removed
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u186, labels: {a: b, c: d, e: f}}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, namespaces: ["n"], namespaceSelector: {matchLabels: {a: b}}, labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}, matchLabelKeys: [a], mismatchLabelKeys: [c]}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: z, labelSelector: {}}}]}}}}
update: {/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/0/mismatchLabelKeys: null}
---
name: update-pod-mismatch-label-keys-removed-2
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: u187, labels: {a: b, c: d, e: f}}, spec: {containers: [{name: a, image: i}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, namespaces: ["n"], namespaceSelector: {matchLabels: {a: b}}, labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}, matchLabelKeys: [a], mismatchLabelKeys: [c]}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: z, labelSelector: {}}}]}}}}
update: {/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/0/mismatchLabelKeys/0: null}
---
name: update-stateful-set-template-spec-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u188}}
update: {/spec/template/spec: null}
---
name: update-stateful-set-name-removed
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: u189}}
update: {/spec/template/spec/volumes/0/name: null}
---
name: update-job-spec-managed-by-removed
versions: ["1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, activeDeadlineSeconds: 5, backoffLimit: 1, ttlSecondsAfterFinished: 1, completionMode: NonIndexed, suspend: true, managedBy: a.io/b, podReplacementPolicy: Failed, template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Never, nodeSelector: {a: b}, tolerations: [{key: a}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}, metadata: {name: u190}}
update: {/spec/managedBy: null}
---
name: update-job-spec-success-policy-removed
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, podReplacementPolicy: Failed, successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {containerName: a, operator: In, values: [3, 4]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: u191}}
update: {/spec/successPolicy: null}
---
name: update-job-success-policy-rules-removed
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, podReplacementPolicy: Failed, successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {containerName: a, operator: In, values: [3, 4]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: u192}}
update: {/spec/successPolicy/rules: null}
---
name: update-job-succeeded-indexes-removed
versions: ["1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 5, completions: 5, completionMode: Indexed, backoffLimitPerIndex: 1, maxFailedIndexes: 2, podReplacementPolicy: Failed, successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}, podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {containerName: a, operator: In, values: [3, 4]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}, metadata: {name: u193}}
update: {/spec/successPolicy/rules/0/succeededIndexes: null}
---
name: update-pod-min-domains-removed
object: {apiVersion: v1, kind: Pod, metadata: {name: u195, labels: {a: b, e: f}}, spec: {containers: [{name: a, image: i}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, minDomains: 2, labelSelector: {matchLabels: {b: b}, matchExpressions: [{key: e, operator: In, values: [b]}]}}]}}
update: {/spec/topologySpreadConstraints/0/minDomains: null}
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
---
name: update-replication-controller-gce-persistent-disk-changed
object: {apiVersion: v1, kind: ReplicationController, spec: {replicas: 2, minReadySeconds: 1, selector: {a: b}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u196}}
update: {/spec/template/spec/volumes/0/gcePersistentDisk: {}}
---
name: update-replica-set-gce-persistent-disk-changed
object: {apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}, metadata: {name: u197}}
update: {/spec/template/spec/volumes/0/gcePersistentDisk: {}}
---
name: update-daemon-set-gce-persistent-disk-changed
object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: u198, annotations: {deprecated.daemonset.template.generation: "3"}}, spec: {minReadySeconds: 1, revisionHistoryLimit: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: "10%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}], containers: [{name: a, image: i}]}}}}
update: {/spec/template/spec/volumes/0/gcePersistentDisk: {}}
---
name: update-cron-job-spec-schedule-changed
object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "TZ=UTC 1 2 * * *", jobTemplate: {spec: {template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: i}]}}}}}, metadata: {name: u199}}
update: {/spec/schedule: "TZ=UTC @daily"}
versions: ["1.24", "1.25"]
---
name: update-persistent-volume-claim-spec-data-source-ref-removed
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {apiGroup: a.io, kind: K, name: "n"}, dataSourceRef: {apiGroup: a.io, kind: K, name: "n"}}, metadata: {name: u200}}
update: {/spec/dataSourceRef: null}
---
name: update-gated-pod-gains-affinity
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: m1}, spec: {containers: [{name: a, image: i}], schedulingGates: [{name: g}]}}
update: {/spec/affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}
---
name: update-gated-pod-gains-pod-affinity
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: m2}, spec: {containers: [{name: a, image: i}], schedulingGates: [{name: g}]}}
update: {/spec/affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {}}]}}}
---
name: update-gated-pod-fills-an-empty-term
versions: ["1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
object: {apiVersion: v1, kind: Pod, metadata: {name: m3}, spec: {containers: [{name: a, image: i}], schedulingGates: [{name: g}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}}}}
update: {/spec/affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}
---
name: update-pod-amount-respelled
object: {apiVersion: v1, kind: Pod, metadata: {name: m4}, spec: {containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}
update: {/spec/containers/0/resources/limits/memory: "1073741824"}
---
name: update-job-amount-respelled
object: {apiVersion: batch/v1, kind: Job, metadata: {name: m5}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}}
update: {/spec/template/spec/containers/0/resources/limits/memory: "1073741824"}
---
name: update-indexed-job-grows-in-tandem
object: {apiVersion: batch/v1, kind: Job, metadata: {name: m6}, spec: {completionMode: Indexed, completions: 2, parallelism: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}}
update: {/spec/completions: 4, /spec/parallelism: 4}
---
name: update-suspended-job-gains-affinity
object: {apiVersion: batch/v1, kind: Job, metadata: {name: m7}, spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}}
update: {/spec/template/spec/affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}
---
name: update-suspended-job-gains-empty-affinity
object: {apiVersion: batch/v1, kind: Job, metadata: {name: m8}, spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: a, image: i, resources: {limits: {memory: "1Gi"}}}]}}}}
update: {/spec/template/spec/affinity: {}}
---
name: amount-beyond-64-bit-thousandths-decimal
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {memory: "2E"}}}]}}
---
name: amount-beyond-64-bit-thousandths-binary
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, resources: {limits: {memory: "1Ei"}}}]}}
---
name: owner-listed-twice
object: {apiVersion: v1, kind: Pod, metadata: {name: p, ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: u}, {apiVersion: v1, kind: Node, name: a, uid: u}]}, spec: {containers: [{name: a, image: i}]}}
---
name: two-controlling-owners
object: {apiVersion: v1, kind: Pod, metadata: {name: p, ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: a, controller: true}, {apiVersion: v1, kind: Node, name: b, uid: b, controller: true}]}, spec: {containers: [{name: a, image: i}]}}
