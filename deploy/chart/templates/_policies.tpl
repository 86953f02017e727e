{{/* The policy files, as a JSON map from their names to their texts. */}}
{{- define "podfate.files" }}
{{- $files := dict }}
{{- range $name, $policy := .Values.policies }}
  {{- if $policy.enabled }}
    {{- range $path, $_ := $.Files.Glob (printf "policies/%s/*.yaml" $name) }}
      {{- $text := ternary $policy.settings "" (eq (base $path) "settings.yaml") | default ($.Files.Get $path) }}
      {{- if semverCompare "<1.30-0" $.Capabilities.KubeVersion.Version }}
        {{- $text = replace "useAnnotation: false" "useAnnotation: true" $text }}
      {{- end }}
      {{- $file := printf "%s.%s" $name (base $path) }}
      {{- if eq ($policy.mode | default "") "warn" }}
        {{- $text = include "podfate.warning" (list $file $text) }}
      {{- end }}
      {{- $_ := set $files $file $text }}
    {{- else }}
      {{- fail (printf "the chart was copied without policies/%s" $name) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- range $file, $text := .Values.extraPolicies }}
  {{- if not (regexMatch "^[-\\w][-.\\w]*\\.(ya?ml|json)$" $file) }}
    {{- fail (printf "extraPolicies.%s would not be read: give it a name such as house.yaml" $file) }}
  {{- else if hasKey $files $file }}
    {{- fail (printf "extraPolicies.%s would replace a file of a shipped policy: rename it" $file) }}
  {{- end }}
  {{- $_ := set $files $file $text }}
{{- end }}
{{- toJson $files }}
{{- end }}

{{/* Takes a file's name and text, and gives its objects as a JSON list. */}}
{{- define "podfate.objects" }}
{{- $file := first . }}
{{- $objects := list }}
{{- range regexSplit "(?m)^---(\\s|$)" (last .) -1 }}
  {{- $document := fromYaml . }}
  {{- if hasKey $document "Error" }}
    {{- fail (printf "the policy file %s is not YAML that holds Kubernetes objects: %s" $file $document.Error) }}
  {{- else if and (hasSuffix "List" (toString $document.kind)) (kindIs "slice" $document.items) }}
    {{- $objects = concat $objects $document.items }}
  {{- else if $document }}
    {{- $objects = append $objects $document }}
  {{- end }}
{{- end }}
{{- range $objects }}
  {{- if not (and .apiVersion .kind (dig "metadata" "name" "" .)) }}
    {{- fail (printf "the policy file %s holds something without an apiVersion, a kind or a name" $file) }}
  {{- end }}
{{- else }}
  {{- fail (printf "the policy file %s is empty" $file) }}
{{- end }}
{{- toJson $objects }}
{{- end }}

{{/* Takes a file's name and text, and gives the text with its policies in warn mode. */}}
{{- define "podfate.warning" }}
{{- range include "podfate.objects" . | fromJsonArray }}
  {{- if regexMatch "^(admissionregistration\\.k8s\\.io|(constraints|mutations)\\.gatekeeper\\.sh)/" .apiVersion }}
    {{- $_ := set .metadata "annotations" (set (.metadata.annotations | default dict) "podfate.dev/mode" "warn") }}
  {{- end }}
  {{- printf "---\n%s\n" (toYaml .) }}
{{- end }}
{{- end }}

{{/*
What the policies are for, as a JSON list of {name, phase, mode, rules, isClassification}.
`podfate serve --dry-run` works this out again before each upgrade, and refuses what the webhooks would not send.
*/}}
{{- define "podfate.policies" }}
{{- $objects := list }}
{{- $definitions := dict }}
{{- range $file, $text := include "podfate.files" . | fromJson }}
  {{- range include "podfate.objects" (list $file $text) | fromJsonArray }}
    {{- $isShipped := not (hasKey ($.Values.extraPolicies | default dict) $file) }}
    {{- $_ := set . "isClassification" (and $isShipped (hasPrefix "data-classification." $file)) }}
    {{- $_ = set . "spec" (.spec | default dict) }}
    {{- $objects = append $objects . }}
    {{- if hasSuffix "AdmissionPolicy" .kind }}
      {{- $_ = set $definitions (printf "%sBinding/%s" .kind .metadata.name) . }}
    {{- else if eq .kind "ConstraintTemplate" }}
      {{- $_ = set $definitions (dig "crd" "spec" "names" "kind" "" .spec) . }}
    {{- end }}
  {{- end }}
{{- end }}
{{- $podCreation := list (dict "apiGroups" (list "") "apiVersions" (list "v1") "operations" (list "CREATE") "resources" (list "pods")) }}
{{- $policies := list }}
{{- if .Values.podDefaults }}
  {{- $policies = append $policies (dict "name" "podDefaults" "phase" "Mutating" "mode" .Values.mode "rules" $podCreation) }}
{{- end }}
{{- range $objects }}
  {{- $group := splitList "/" .apiVersion | first }}
  {{- $definition := dict }}
  {{- $phase := "" }}
  {{- $rules := list }}
  {{- if and (eq $group "admissionregistration.k8s.io") (hasSuffix "AdmissionPolicyBinding" .kind) }}
    {{- $definition = get $definitions (printf "%s/%v" .kind .spec.policyName) | required (printf "the binding %s names no policy that is given" .metadata.name) }}
    {{- $phase = trimSuffix "AdmissionPolicyBinding" .kind }}
    {{- $rules = dig "matchConstraints" "resourceRules" list $definition.spec }}
    {{- $narrower := dig "matchResources" "resourceRules" list .spec }}
    {{- if and $narrower (include "podfate.hasWildcard" $rules) }}
      {{- $rules = ternary $rules $narrower (not (empty (include "podfate.hasWildcard" $narrower))) }}
    {{- end }}
  {{- else if eq $group "constraints.gatekeeper.sh" }}
    {{- $definition = get $definitions .kind | required (printf "no ConstraintTemplate defines the kind of the constraint %s" .metadata.name) }}
    {{- $phase = "Validating" }}
    {{- $operations := get (dig "targets" list $definition.spec | first | default dict) "operations" }}
    {{- $rules = include "podfate.kindRules" (list .spec $operations) | fromJsonArray }}
  {{- else if has $group (list "mutations.gatekeeper.sh" "expansion.gatekeeper.sh") }}
    {{- $phase = ternary "Validating" "Mutating" (eq .kind "ExpansionTemplate") }}
    {{- $rules = include "podfate.kindRules" (list .spec list) | fromJsonArray }}
  {{- else if and (eq $group "kubeflow.org") (eq .kind "PodDefault") }}
    {{- $phase = "Mutating" }}
    {{- $rules = $podCreation }}
  {{- end }}
  {{- if $phase }}
    {{- $modes := list $.Values.mode }}
    {{- range list .metadata ($definition.metadata | default dict) }}
      {{- $modes = append $modes (get (.annotations | default dict) "podfate.dev/mode") }}
    {{- end }}
    {{- $mode := ternary "warn" "enforce" (has "warn" $modes) }}
    {{- $policies = append $policies (dict "name" .metadata.name "phase" $phase "mode" $mode "rules" $rules "isClassification" .isClassification) }}
  {{- end }}
{{- end }}
{{- if not $policies }}
  {{- fail "no policy is in force: enable one under policies, or set extraPolicies or podDefaults" }}
{{- end }}
{{- toJson $policies }}
{{- end }}

{{/* Takes the spec of one of Gatekeeper's objects and its template's operations, and gives rules as a JSON list. */}}
{{- define "podfate.kindRules" }}
{{- $spec := first . }}
{{- $operations := last . | default (list "CREATE" "UPDATE") }}
{{- $rules := list }}
{{- range $spec.applyTo | default (dig "kinds" list ($spec.match | default dict)) | default (list dict) }}
  {{- $resources := list }}
  {{- range .kinds | default (list "*") }}
    {{- $name := lower . }}
    {{- if has $name (list "*" "endpoints") }}
      {{- $resources = append $resources $name }}
    {{- else if regexMatch "[^aeou]y$" $name }}
      {{- $resources = append $resources (printf "%sies" (trimSuffix "y" $name)) }}
    {{- else }}
      {{- $resources = append $resources (print $name (ternary "es" "s" (regexMatch "(s|x|ch|sh)$" $name))) }}
    {{- end }}
  {{- end }}
  {{- $rule := dict "apiGroups" (.groups | default .apiGroups | default (list "*")) "apiVersions" (.versions | default (list "*")) }}
  {{- $rules = append $rules (merge (dict "operations" (.operations | default $operations) "resources" $resources) $rule) }}
  {{- /* An ephemeral container joins a pod by this way alone. */}}
  {{- if and (has "pods" $resources) (not $spec.location) (or (has "UPDATE" $operations) (has "*" $operations)) }}
    {{- $rules = append $rules (merge (dict "operations" (list "UPDATE") "resources" (list "pods/ephemeralcontainers")) $rule) }}
  {{- end }}
{{- end }}
{{- toJson $rules }}
{{- end }}

{{/* Not empty if one of these rules is for every resource. */}}
{{- define "podfate.hasWildcard" }}
{{- range . }}{{ range .resources }}{{ if hasPrefix "*" . }}true{{ end }}{{ end }}{{ end }}
{{- end }}
