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
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{ include "podfate.selector" . }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: podfate
        image: {{ .Values.image | quote }}
        args:
        - serve
        - --live
        - --policies=/etc/podfate/policies
        - --listen={{ .Values.listenAddress }}:8443
        - --mode={{ .Values.mode }}
        - --drain-delay=5s
        {{- if .Values.certManager.enabled }}
        - --tls-cert=/etc/podfate/tls/tls.crt
        - --tls-key=/etc/podfate/tls/tls.key
        {{- else }}
        - --tls-secret={{ .Release.Name }}
        - --tls-name={{ include "podfate.host" . }}
        - --webhook-configuration={{ .Release.Name }}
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
        ports:
        - {name: https, containerPort: 8443}
        readinessProbe:
          httpGet: {path: /readyz, port: https, scheme: HTTPS}
          periodSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
          timeoutSeconds: 5
          failureThreshold: 6
        resources: {{ toJson .Values.resources }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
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
