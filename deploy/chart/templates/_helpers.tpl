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

{{- define "podfate.classifies" -}}
{{- if (index .Values.policies "data-classification").enabled }}true{{ end }}
{{- end }}
