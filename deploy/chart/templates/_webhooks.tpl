{{/* Takes a phase and rules, and gives a JSON map from each "group resource operation" to its versions. */}}
{{- define "podfate.requests" }}
{{- $all := ternary (list "CREATE" "UPDATE") (list "CREATE" "UPDATE" "DELETE" "CONNECT") (eq (first .) "Mutating") }}
{{- $requests := dict }}
{{- range $rule := last . }}
  {{- range $group := $rule.apiGroups }}
    {{- range $resource := $rule.resources }}
      {{- range ternary $all $rule.operations (has "*" ($rule.operations | default list)) }}
        {{- $key := printf "%s %s %s" $group $resource . }}
        {{- $_ := set $requests $key (concat (get $requests $key | default list) ($rule.apiVersions | default list) | uniq) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- toJson $requests }}
{{- end }}

{{/* Takes requests, and those that are sent already. Gives the rules for the rest as a JSON list. */}}
{{- define "podfate.rules" }}
{{- $sent := last . }}
{{- $rules := dict }}
{{- range $key, $versions := first . }}
  {{- $parts := split " " $key }}
  {{- if not (or (hasKey $sent $key) (hasPrefix "*" $parts._1)) }}
    {{- $versions = ternary (list "*") $versions (has "*" $versions) }}
    {{- $id := print $parts._0 " " $parts._1 $versions }}
    {{- $operations := append (dig $id "operations" list $rules) $parts._2 }}
    {{- $_ := set $rules $id (dict "apiGroups" (list $parts._0) "apiVersions" $versions "operations" $operations "resources" (list $parts._1)) }}
  {{- end }}
{{- end }}
{{- $list := list }}
{{- range $rules }}{{ $list = append $list . }}{{ end }}
{{- toJson $list }}
{{- end }}

{{/* Takes the chart's context, the phase, a prefix for the name, the mode and the rules. */}}
{{- define "podfate.webhook" }}
{{- $route := ternary "mutate" "validate" (eq .phase "Mutating") }}
{{- $release := .root.Release }}
{{- $values := .root.Values.webhook }}
{{- $exempt := concat (list $release.Namespace "kube-system") ($values.exemptNamespaces | default list) | uniq }}
- name: {{ .prefix }}{{ $route }}.{{ $release.Name }}.{{ $release.Namespace }}.svc
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: {{ ternary "Ignore" "Fail" (eq .mode "warn") }}
  timeoutSeconds: {{ $values.timeoutSeconds }}
  clientConfig:
    {{- if $values.url }}
    url: {{ $values.url }}/{{ $route }}
    {{- else }}
    service: {name: {{ $release.Name | quote }}, namespace: {{ $release.Namespace | quote }}, path: /{{ $route }}}
    {{- end }}
  namespaceSelector:
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson $exempt }}}
  {{- if eq .phase "Mutating" }}
  reinvocationPolicy: IfNeeded
  {{- end }}
  rules:
  {{- range .rules }}
  - {{ toJson . }}
  {{- else }} []
  {{- end }}
{{- end }}

{{- define "podfate.webhooks" }}
{{- $policies := include "podfate.policies" . | fromJsonArray }}
{{- $mode := "warn" }}
{{- range $policies }}{{ if eq .mode "enforce" }}{{ $mode = "enforce" }}{{ end }}{{ end }}
{{- range $phase := list "Mutating" "Validating" }}
  {{- $field := printf "%sRules" (lower $phase) }}
  {{- $given := get $.Values.webhook $field | default list }}
  {{- $wanted := dict "enforce" list "warn" list }}
  {{- $statusMode := "" }}
  {{- range $policy := $policies }}
    {{- if eq .phase $phase }}
      {{- /* A webhook on everything can keep nodes, leases and access reviews from working, so it has to be asked for. */}}
      {{- if and (include "podfate.hasWildcard" .rules) (not (include "podfate.hasWildcard" $given)) }}
        {{- fail (printf "%s is for every resource: name its kinds or resources, or add a rule with a wildcard to webhook.%s" .name $field) }}
      {{- end }}
      {{- range .rules }}
        {{- if and $policy.isClassification (has "pods/status" .resources) }}
          {{- $statusMode = $policy.mode }}
        {{- else }}
          {{- $_ := set $wanted $policy.mode (append (get $wanted $policy.mode) .) }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $unscoped := list }}
  {{- range $given }}{{ if eq (.scope | default "*") "*" }}{{ $unscoped = append $unscoped . }}{{ end }}{{ end }}
  {{- $sent := include "podfate.requests" (list $phase $unscoped) | fromJson }}
  {{- $main := include "podfate.requests" (list $phase (get $wanted $mode)) | fromJson }}
  {{- $warned := include "podfate.requests" (list $phase $wanted.warn) | fromJson }}
  {{- $rules := concat $given (include "podfate.rules" (list $main $sent) | fromJsonArray) }}
  {{- $webhook := dict "root" $ "phase" $phase "prefix" "" "mode" $mode "rules" $rules }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $phase }}WebhookConfiguration
metadata:
  name: {{ $.Release.Name | quote }}
  {{- if $.Values.certManager.enabled }}
  annotations: {cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ $.Release.Name }}}
  {{- end }}
webhooks:
  {{- include "podfate.webhook" $webhook }}
  {{- with include "podfate.rules" (list $warned (merge $sent $main)) | fromJsonArray }}
# What only policies in warn mode are for.
    {{- include "podfate.webhook" (dict "root" $ "phase" $phase "prefix" "warn." "mode" "warn" "rules" .) }}
  {{- end }}
  {{- with $statusMode }}
# An update of a pod's status can change its labels, and so its class.
    {{- $rule := dict "apiGroups" (list "") "apiVersions" (list "v1") "operations" (list "UPDATE") "resources" (list "pods/status") }}
    {{- include "podfate.webhook" (dict "root" $ "phase" $phase "prefix" "status." "mode" . "rules" (list $rule)) }}
    {{- if semverCompare ">=1.28-0" $.Capabilities.KubeVersion.Version }}
  matchConditions:
  - name: changes-labels
    expression: "(has(object.metadata.labels) ? object.metadata.labels : {}) != (has(oldObject.metadata.labels) ? oldObject.metadata.labels : {})"
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
