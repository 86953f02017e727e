name: whole
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: SIGHUP}}], os: {name: linux}}}
---
name: lifecycle-stop-signal-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {}}], os: {name: linux}}}
---
name: lifecycle-stop-signal
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: SIGKILL}}], os: {name: linux}}}
---
name: lifecycle-stop-signal-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: ""}}], os: {name: linux}}}
---
name: lifecycle-stop-signal-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: "Bad_Name!"}}], os: {name: linux}}}
---
name: lifecycle-stop-signal-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: /a/../b}}], os: {name: linux}}}
---
name: spec-os-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: SIGHUP}}]}}
---
name: spec-os
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: SIGHUP}}], os: {}}}
---
name: os-name-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: SIGHUP}}], os: {}}}
---
name: os-name
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: SIGHUP}}], os: {name: ""}}}
---
name: os-name-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, lifecycle: {stopSignal: SIGHUP}}], os: {name: windows}}}
---
name: whole-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Always, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: OnFailure, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: RestartContainer, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: "", restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: "Bad_Name!", restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: /a/../b, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-rules-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-rules
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: []}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-rules-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-rules-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-rules-absent-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: []}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: containers-restart-policy-rules-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: FailJob, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Count, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: "", exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: "Bad_Name!", exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: /a/../b, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-exit-codes-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-exit-codes
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-operator-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-operator
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: NotIn, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-operator-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: Exists, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-operator-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: DoesNotExist, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-operator-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: Gt, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-operator-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: Equal, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-operator-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: Lt, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-operator-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: "", values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-operator-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: "Bad_Name!", values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-operator-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: /a/../b, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-values-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-values
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: []}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-values-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1, 1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-values-absent-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: []}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-values-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [0]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: exit-codes-values-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [-1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: init-containers-restart-policy-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: init-containers-restart-policy
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Always, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: init-containers-restart-policy-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: OnFailure, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: init-containers-restart-policy-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: RestartContainer, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: init-containers-restart-policy-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: "", restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: init-containers-restart-policy-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: "Bad_Name!", restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: init-containers-restart-policy-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: /a/../b, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: init-containers-restart-policy-rules-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never}]}}
---
name: init-containers-restart-policy-rules
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: []}]}}
---
name: init-containers-restart-policy-rules-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: init-containers-restart-policy-rules-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}, {action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: init-containers-restart-policy-rules-absent-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: []}]}}
---
name: init-containers-restart-policy-rules-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{}]}]}}
---
name: restart-policy-rules-action-absent-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: FailJob, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Count, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-10
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: "", exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-11
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: "Bad_Name!", exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-action-12
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: /a/../b, exitCodes: {operator: In, values: [1]}}]}]}}
---
name: restart-policy-rules-exit-codes-absent-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart}]}]}}
---
name: restart-policy-rules-exit-codes-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {}}]}]}}
---
name: exit-codes-operator-absent-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {values: [1]}}]}]}}
---
name: exit-codes-operator-10
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: NotIn, values: [1]}}]}]}}
---
name: exit-codes-operator-11
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: Exists, values: [1]}}]}]}}
---
name: exit-codes-operator-12
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: DoesNotExist, values: [1]}}]}]}}
---
name: exit-codes-operator-13
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: Gt, values: [1]}}]}]}}
---
name: exit-codes-operator-14
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: Equal, values: [1]}}]}]}}
---
name: exit-codes-operator-15
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: Lt, values: [1]}}]}]}}
---
name: exit-codes-operator-16
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: "", values: [1]}}]}]}}
---
name: exit-codes-operator-17
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: "Bad_Name!", values: [1]}}]}]}}
---
name: exit-codes-operator-18
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: /a/../b, values: [1]}}]}]}}
---
name: exit-codes-values-absent-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In}}]}]}}
---
name: exit-codes-values-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: []}}]}]}}
---
name: exit-codes-values-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1, 1]}}]}]}}
---
name: exit-codes-values-absent-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: []}}]}]}}
---
name: exit-codes-values-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [0]}}]}]}}
---
name: exit-codes-values-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}], initContainers: [{name: s, image: i, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [-1]}}]}]}}
---
name: whole-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: value-from-file-key-ref-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: value-from-file-key-ref
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-volume-name-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {path: p, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-volume-name
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: w, path: p, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-volume-name-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: "", path: p, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-volume-name-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: "Bad_Name!", path: p, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-volume-name-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: /a/../b, path: p, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: "..a", key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: "../a", key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: a/x, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: a/, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: ".", key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: b/c/, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: "", key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: b, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: "Bad_Name!", key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-path-10
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: /a/../b, key: K}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: ".."}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: "."}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: "..a"}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: e}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: a/b/c}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: beta.kubernetes.io/os}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: node-role.kubernetes.io/master}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: "a=b"}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: ""}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-10
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: "Bad_Name!"}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: file-key-ref-key-11
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: /a/../b}}}]}], volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /}}]}}
---
name: whole-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.01", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "::1", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "::FFFF:127.0.0.1", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "0:0::1", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1/8", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "00000::1", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "::0.0.0.1", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "Bad_Name!", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: host-aliases-ip-10
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: /a/../b, hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: spec-hostname-override-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1", hostnames: [a]}], setHostnameAsFQDN: false, hostNetwork: false}}
---
name: spec-hostname-override
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1", hostnames: [a]}], hostnameOverride: "", setHostnameAsFQDN: false, hostNetwork: false}}
---
name: spec-hostname-override-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1", hostnames: [a]}], hostnameOverride: "Bad_Name!", setHostnameAsFQDN: false, hostNetwork: false}}
---
name: spec-hostname-override-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1", hostnames: [a]}], hostnameOverride: /a/../b, setHostnameAsFQDN: false, hostNetwork: false}}
---
name: spec-set-hostname-as-fqdn-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1", hostnames: [a]}], hostnameOverride: h, hostNetwork: false}}
---
name: spec-set-hostname-as-fqdn
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: true, hostNetwork: false}}
---
name: spec-host-network-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false}}
---
name: spec-host-network
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], dnsPolicy: None, dnsConfig: {nameservers: ["127.0.0.1"], searches: [a.b], options: [{name: ndots, value: "1"}]}, hostAliases: [{ip: "127.0.0.1", hostnames: [a]}], hostnameOverride: h, setHostnameAsFQDN: false, hostNetwork: true}}
---
name: whole-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {reference: "r:1", pullPolicy: Never}}]}}
---
name: volumes-image-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a}]}}
---
name: volumes-image
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {}}]}}
---
name: image-reference-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {pullPolicy: Never}}]}}
---
name: image-reference
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {reference: "", pullPolicy: Never}}]}}
---
name: image-reference-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {reference: "Bad_Name!", pullPolicy: Never}}]}}
---
name: image-reference-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {reference: /a/../b, pullPolicy: Never}}]}}
---
name: image-pull-policy-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {reference: "r:1"}}]}}
---
name: image-pull-policy
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {reference: "r:1", pullPolicy: ""}}]}}
---
name: image-pull-policy-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {reference: "r:1", pullPolicy: "Bad_Name!"}}]}}
---
name: image-pull-policy-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, volumeMounts: [{name: a, mountPath: /a, subPath: s}]}], volumes: [{name: a, image: {reference: "r:1", pullPolicy: /a/../b}}]}}
---
name: whole-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: sources-cluster-trust-bundle-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: sources-cluster-trust-bundle
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-signer-name-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-signer-name
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-signer-name-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: A.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-signer-name-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/B, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-signer-name-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-signer-name-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: kubernetes.io/a, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-signer-name-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b/c, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-signer-name-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: "", labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-signer-name-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: "Bad_Name!", labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-signer-name-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: /a/../b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-label-selector-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-label-selector
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: "..a"}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: "../a"}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a/x}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a/}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: "."}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: b/c/}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: ""}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: b}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: "Bad_Name!"}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-10
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: /a/../b}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: sources-cluster-trust-bundle-absent-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: sources-cluster-trust-bundle-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "1a", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "a=b", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "..", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: a-, path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: a--b, path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "80", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: c, path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-10
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: a/b, path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-11
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "a.io:b:c", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-12
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-13
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "Bad_Name!", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-name-14
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: /a/../b, path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-absent-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n"}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-11
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: "..a"}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-12
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: "../a"}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-13
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: a/x}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-14
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: a/}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-15
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: "."}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-16
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b/c/}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-17
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: ""}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-18
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: "Bad_Name!"}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: cluster-trust-bundle-path-19
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: /a/../b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: sources-pod-certificate-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {}]}}]}}
---
name: sources-pod-certificate
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {}}]}}]}}
---
name: pod-certificate-signer-name-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-signer-name
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-signer-name-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: A.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-signer-name-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/B, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-signer-name-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-signer-name-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: kubernetes.io/a, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-signer-name-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b/c, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-signer-name-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: "", keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-signer-name-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: "Bad_Name!", keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-signer-name-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: /a/../b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-type-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-type
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: "", maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-type-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: "Bad_Name!", maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-type-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: /a/../b, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-max-expiration-seconds-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-max-expiration-seconds
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 100000, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-max-expiration-seconds-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 9000000, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-max-expiration-seconds-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 0, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-max-expiration-seconds-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: -1, keyPath: k, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: "..a", credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: "../a", credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: a/x, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: a/, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path-5
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: ".", credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path-6
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: b/c/, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path-7
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: c, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path-8
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: "", credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path-9
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: "Bad_Name!", credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-key-path-10
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: /a/../b, credentialBundlePath: c}}]}}]}}
---
name: pod-certificate-credential-bundle-path-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k}}]}}]}}
---
name: pod-certificate-credential-bundle-path
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: ""}}]}}]}}
---
name: pod-certificate-credential-bundle-path-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: "Bad_Name!"}}]}}]}}
---
name: pod-certificate-credential-bundle-path-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i}], serviceAccountName: sa, volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a.io/b, labelSelector: {}, path: a}}, {clusterTrustBundle: {name: "n", path: b}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, credentialBundlePath: /a/../b}}]}}]}}
---
name: rolling-update-max-unavailable-absent
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: w}}
---
name: rolling-update-max-unavailable
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 0}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: w}}
---
name: rolling-update-max-unavailable-2
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: -1}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: w}}
---
name: rolling-update-max-unavailable-3
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: "0%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: w}}
---
name: rolling-update-max-unavailable-4
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: "101%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: w}}
---
name: rolling-update-max-unavailable-5
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: "5"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: w}}
---
name: rolling-update-max-unavailable-6
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: "100%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: w}}
---
name: rolling-update-max-unavailable-7
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: x}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: w}}
---
name: rolling-update-max-unavailable-8
object: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, minReadySeconds: 1, revisionHistoryLimit: 1, serviceName: s, ordinals: {start: 1}, podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: "-1%"}}, selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}], template: {metadata: {labels: {a: b}, annotations: {x: "y"}}, spec: {restartPolicy: Always, hostname: h, volumes: [{name: w, hostPath: {path: /a}}], containers: [{name: a, image: i, volumeMounts: [{name: d, mountPath: /d}]}]}}}, metadata: {name: w}}
---
name: whole-7
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {apiGroup: a.io, kind: K, name: "n"}, dataSourceRef: {apiGroup: a.io, kind: K, name: "n", namespace: ""}}, metadata: {name: w}}
---
name: data-source-ref-namespace-absent
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {apiGroup: a.io, kind: K, name: "n"}, dataSourceRef: {apiGroup: a.io, kind: K, name: "n"}}, metadata: {name: w}}
---
name: data-source-ref-namespace
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {apiGroup: a.io, kind: K, name: "n"}, dataSourceRef: {apiGroup: a.io, kind: K, name: "n", namespace: "Bad_Name!"}}, metadata: {name: w}}
---
name: data-source-ref-namespace-2
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, dataSource: {apiGroup: a.io, kind: K, name: "n"}, dataSourceRef: {apiGroup: a.io, kind: K, name: "n", namespace: /a/../b}}, metadata: {name: w}}
---
name: security-context-se-linux-change-policy-absent
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {runAsUser: 1, runAsGroup: 1, privileged: false, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, procMount: Default, capabilities: {add: [NET_RAW]}, seLinuxOptions: {}, seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}}}], hostPID: false, hostIPC: true, hostNetwork: true, shareProcessNamespace: true, os: {name: linux}, securityContext: {runAsUser: 1, runAsGroup: 1, fsGroup: 1, supplementalGroups: [1], supplementalGroupsPolicy: Merge, fsGroupChangePolicy: Always, seLinuxOptions: {type: t}, sysctls: [{name: vm.a, value: "1"}], seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
---
name: security-context-se-linux-change-policy
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {runAsUser: 1, runAsGroup: 1, privileged: false, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, procMount: Default, capabilities: {add: [NET_RAW]}, seLinuxOptions: {}, seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}}}], hostPID: false, hostIPC: true, hostNetwork: true, shareProcessNamespace: true, os: {name: linux}, securityContext: {runAsUser: 1, runAsGroup: 1, fsGroup: 1, supplementalGroups: [1], supplementalGroupsPolicy: Merge, fsGroupChangePolicy: Always, seLinuxChangePolicy: MountOption, seLinuxOptions: {type: t}, sysctls: [{name: vm.a, value: "1"}], seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
---
name: security-context-se-linux-change-policy-2
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {runAsUser: 1, runAsGroup: 1, privileged: false, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, procMount: Default, capabilities: {add: [NET_RAW]}, seLinuxOptions: {}, seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}}}], hostPID: false, hostIPC: true, hostNetwork: true, shareProcessNamespace: true, os: {name: linux}, securityContext: {runAsUser: 1, runAsGroup: 1, fsGroup: 1, supplementalGroups: [1], supplementalGroupsPolicy: Merge, fsGroupChangePolicy: Always, seLinuxChangePolicy: "", seLinuxOptions: {type: t}, sysctls: [{name: vm.a, value: "1"}], seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
---
name: security-context-se-linux-change-policy-3
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {runAsUser: 1, runAsGroup: 1, privileged: false, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, procMount: Default, capabilities: {add: [NET_RAW]}, seLinuxOptions: {}, seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}}}], hostPID: false, hostIPC: true, hostNetwork: true, shareProcessNamespace: true, os: {name: linux}, securityContext: {runAsUser: 1, runAsGroup: 1, fsGroup: 1, supplementalGroups: [1], supplementalGroupsPolicy: Merge, fsGroupChangePolicy: Always, seLinuxChangePolicy: "Bad_Name!", seLinuxOptions: {type: t}, sysctls: [{name: vm.a, value: "1"}], seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
---
name: security-context-se-linux-change-policy-4
object: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: i, securityContext: {runAsUser: 1, runAsGroup: 1, privileged: false, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, procMount: Default, capabilities: {add: [NET_RAW]}, seLinuxOptions: {}, seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}}}], hostPID: false, hostIPC: true, hostNetwork: true, shareProcessNamespace: true, os: {name: linux}, securityContext: {runAsUser: 1, runAsGroup: 1, fsGroup: 1, supplementalGroups: [1], supplementalGroupsPolicy: Merge, fsGroupChangePolicy: Always, seLinuxChangePolicy: /a/../b, seLinuxOptions: {type: t}, sysctls: [{name: vm.a, value: "1"}], seccompProfile: {type: Localhost, localhostProfile: p}, appArmorProfile: {type: Localhost, localhostProfile: p}}}}
