{{- /*
Before Helm changes anything, a Job runs the new image on the new policies, with the new rights.
An image that cannot be pulled, or a policy that is broken or out of reach, fails the install or the upgrade there.
*/}}
{{- $name := printf "%s-check" .Release.Name }}
{{- $annotations := dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $metadata := dict "name" $name "annotations" $annotations }}
{{- $namespaced := merge (dict "namespace" .Release.Namespace) $metadata }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ toJson $namespaced }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{ toJson $metadata }}
rules:
{{ include "podfate.reads" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name | quote }}}
subjects:
- {kind: ServiceAccount, name: {{ $name | quote }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: v1
kind: ConfigMap
metadata: {{ toJson $namespaced }}
data:
  # A hidden file is no policy.
  .webhooks.yaml: {{ include "podfate.webhooks" . | toJson }}
  {{- range $file, $text := include "podfate.files" . | fromJson }}
  {{ $file | quote }}: {{ $text | toJson }}
  {{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  annotations: {{ merge (dict "helm.sh/hook-weight" "1" "helm.sh/hook-output-log-policy" "hook-failed") $annotations | toJson }}
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 270
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      # A sidecar would keep the Job from ending.
      labels: {sidecar.istio.io/inject: "false"}
      annotations: {linkerd.io/inject: disabled}
    spec:
      restartPolicy: Never
      serviceAccountName: {{ $name | quote }}
      {{- include "podfate.pod" . | nindent 6 }}
      containers:
      - name: check
        {{- include "podfate.container" . | nindent 8 }}
        args:
        {{- include "podfate.args" . | nindent 8 }}
        - --dry-run
        - --webhooks=/etc/podfate/policies/.webhooks.yaml
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: policies, mountPath: /etc/podfate/policies, readOnly: true}
        {{- if .Values.clientCaConfigMap }}
        - {name: clients, mountPath: /etc/podfate/clients, readOnly: true}
        {{- end }}
      volumes:
      - {name: policies, configMap: {name: {{ $name | quote }}}}
      {{- with .Values.clientCaConfigMap }}
      - {name: clients, configMap: {name: {{ quote . }}}}
      {{- end }}
