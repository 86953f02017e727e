apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "podfate.metadata" . | nindent 2 }}
data:
  {{- range $file, $text := include "podfate.files" . | fromJson }}
  {{ $file | quote }}: {{ $text | toJson }}
  {{- end }}
