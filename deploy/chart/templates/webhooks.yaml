{{- $exempt := concat (list .Release.Namespace "kube-system") .Values.webhook.exemptNamespaces | uniq }}
{{- range $kind, $route := dict "Mutating" "mutate" "Validating" "validate" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata:
  name: {{ $.Release.Name | quote }}
  {{- if $.Values.certManager.enabled }}
  annotations: {cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ $.Release.Name }}}
  {{- end }}
webhooks:
- name: {{ $route }}.{{ $.Release.Name }}.{{ $.Release.Namespace }}.svc
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
  clientConfig:
    {{- if $.Values.webhook.url }}
    url: {{ $.Values.webhook.url }}/{{ $route }}
    {{- else }}
    service: {name: {{ $.Release.Name | quote }}, namespace: {{ $.Release.Namespace | quote }}, path: /{{ $route }}}
    {{- end }}
  namespaceSelector:
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson $exempt }}}
  {{- if eq $kind "Mutating" }}
  reinvocationPolicy: IfNeeded
  rules: {{ toJson $.Values.webhook.mutatingRules }}
  {{- else }}
  rules:
  {{- range $.Values.webhook.validatingRules }}
  - {{ toJson . }}
  {{- end }}
  {{- if include "podfate.classifies" $ }}
  - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods, persistentvolumeclaims]}
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [bindings, pods/binding]}
  {{- end }}
  {{- end }}
{{- end }}
