# The first turns a notebook's label into a classification; the second turns that into a toleration.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: a-pod-defaults}
webhooks:
- name: pod-defaults.example.org
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {namespace: kubeflow, name: pod-defaults}
  rules:
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  failurePolicy: Ignore
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: b-tolerations}
webhooks:
- name: tolerations.example.org
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {namespace: kubeflow, name: tolerations}
  rules:
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
