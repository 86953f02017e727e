apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "podfate.metadata" . | nindent 2 }}
data:
  {{- range $name, $policy := .Values.policies }}
  {{- if $policy.enabled }}
  {{- range $path, $_ := $.Files.Glob (printf "policies/%s/*.yaml" $name) }}
  {{- $own := ternary $policy.settings "" (eq (base $path) "settings.yaml") }}
  {{- $text := default ($.Files.Get $path) $own }}
  {{- if semverCompare "<1.30-0" $.Capabilities.KubeVersion.Version }}
  {{- $text = replace "useAnnotation: false" "useAnnotation: true" $text }}
  {{- end }}
  {{ $name }}.{{ base $path }}: {{ $text | quote }}
  {{- else }}
  {{- fail (printf "there is no shipped policy %s" $name) }}
  {{- end }}
  {{- end }}
  {{- end }}
  {{- range $file, $text := .Values.extraPolicies }}
  {{- if not (regexMatch "^[^.].*\\.(ya?ml|json)$" $file) }}
  {{- fail (printf "extraPolicies.%s would not be read: end its name in .yaml" $file) }}
  {{- end }}
  {{ $file | quote }}: {{ $text | quote }}
  {{- end }}
