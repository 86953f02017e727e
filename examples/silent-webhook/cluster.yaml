apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: sgx-validate-config}
webhooks:
- name: sgx-validate-config.kube-system.svc
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {namespace: kube-system, name: sgx-webhook}
  namespaceSelector:
    matchExpressions: [{key: control-plane, operator: DoesNotExist}]
  rules:
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
