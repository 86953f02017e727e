{{- define "podfate.selector" -}}
{app.kubernetes.io/name: podfate, app.kubernetes.io/instance: {{ .Release.Name | quote }}}
{{- end }}

{{- define "podfate.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels: {{ include "podfate.selector" . }}
{{- end }}

{{/* The name that the API server expects in the certificate. */}}
{{- define "podfate.host" -}}
{{- if .Values.webhook.url }}{{ (urlParse .Values.webhook.url).hostname }}{{ else }}{{ .Release.Name }}.{{ .Release.Namespace }}.svc{{ end }}
{{- end }}

{{/* What follows is shared by the server and the check that goes before it. */}}

{{- define "podfate.reads" -}}
- {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
{{- if dig "data-classification" "enabled" false .Values.policies }}
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch]}
{{- end }}
{{- if .Values.podDefaults }}
- {apiGroups: [kubeflow.org], resources: [poddefaults], verbs: [list, watch]}
{{- end }}
{{- range .Values.extraReads }}
- {apiGroups: {{ toJson .apiGroups }}, resources: {{ toJson .resources }}, verbs: [get, list, watch]}
{{- end }}
{{- end }}

{{- define "podfate.pod" -}}
{{- with .Values.priorityClassName -}}
priorityClassName: {{ quote . }}
{{ end -}}
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "podfate.container" -}}
image: {{ required "no image of podfate is published: build the Containerfile, push it, and pass --set image=IMAGE" .Values.image | quote }}
resources: {{ toJson .Values.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "podfate.args" -}}
- serve
- --live
- --policies=/etc/podfate/policies
- --listen={{ .Values.listenAddress }}:8443
- --mode={{ .Values.mode }}
- --drain-delay=5s
{{- with dig "limits" "memory" "" (.Values.resources | default dict) }}
- --memory-limit={{ . }}
{{- end }}
{{- if .Values.clientCaConfigMap }}
- --client-ca=/etc/podfate/clients/ca.crt
{{- end }}
{{- if .Values.podDefaults }}
- --watch=PodDefault.kubeflow.org
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}
