{{- if not .Values.certManager.enabled }}
# podfate fills it. It is made here because RBAC cannot limit `create` to one name.
apiVersion: v1
kind: Secret
metadata:
  {{- include "podfate.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "podfate.metadata" . | nindent 2 }}
rules:
- {apiGroups: [""], resources: [secrets], resourceNames: [{{ .Release.Name | quote }}], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "podfate.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name | quote }}}
subjects:
- {kind: ServiceAccount, name: {{ .Release.Name | quote }}, namespace: {{ .Release.Namespace | quote }}}
{{- else }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "podfate.metadata" . | nindent 2 }}
spec:
  secretName: {{ .Release.Name }}-tls
  dnsNames: [{{ include "podfate.host" . | quote }}]
  issuerRef: {{ default (dict "name" .Release.Name) .Values.certManager.issuerRef | toJson }}
{{- if not .Values.certManager.issuerRef }}
---
# An authority that outlives the certificate, so that a renewal leaves the caBundle as it is.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "podfate.metadata" . | nindent 2 }}
spec:
  ca: {secretName: {{ .Release.Name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: {{ .Release.Name }}-ca, namespace: {{ .Release.Namespace | quote }}}
spec:
  isCA: true
  commonName: {{ .Release.Name }}-ca
  secretName: {{ .Release.Name }}-ca
  duration: 87600h
  privateKey: {rotationPolicy: Never}
  issuerRef: {name: {{ .Release.Name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: {{ .Release.Name }}-ca, namespace: {{ .Release.Namespace | quote }}}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
