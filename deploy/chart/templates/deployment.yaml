apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "podfate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {{ include "podfate.selector" . }}
  template:
    metadata:
      labels: {{ include "podfate.selector" . }}
      # A running replica keeps its last good policies, so only a new one shows that changed ones can start.
      annotations: {checksum/policies: {{ include "podfate.files" . | sha256sum | quote }}}
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      {{- include "podfate.pod" . | nindent 6 }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{ include "podfate.selector" . }}
      containers:
      - name: podfate
        {{- include "podfate.container" . | nindent 8 }}
        args:
        {{- include "podfate.args" . | nindent 8 }}
        {{- if .Values.certManager.enabled }}
        - --tls-cert=/etc/podfate/tls/tls.crt
        - --tls-key=/etc/podfate/tls/tls.key
        {{- else }}
        - --tls-secret={{ .Release.Name }}
        - --tls-name={{ include "podfate.host" . }}
        - --webhook-configuration={{ .Release.Name }}
        {{- end }}
        ports:
        - {name: https, containerPort: 8443}
        readinessProbe:
          httpGet: {path: /readyz, port: https, scheme: HTTPS}
          periodSeconds: 5
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
          timeoutSeconds: 5
          failureThreshold: 6
        volumeMounts:
        - {name: policies, mountPath: /etc/podfate/policies, readOnly: true}
        {{- if .Values.certManager.enabled }}
        - {name: tls, mountPath: /etc/podfate/tls, readOnly: true}
        {{- end }}
        {{- if .Values.clientCaConfigMap }}
        - {name: clients, mountPath: /etc/podfate/clients, readOnly: true}
        {{- end }}
      volumes:
      - {name: policies, configMap: {name: {{ .Release.Name | quote }}}}
      {{- if .Values.certManager.enabled }}
      - {name: tls, secret: {secretName: {{ .Release.Name }}-tls}}
      {{- end }}
      {{- with .Values.clientCaConfigMap }}
      - {name: clients, configMap: {name: {{ quote . }}}}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "podfate.metadata" . | nindent 2 }}
spec:
  selector: {{ include "podfate.selector" . }}
  ports:
  - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "podfate.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{ include "podfate.selector" . }}
