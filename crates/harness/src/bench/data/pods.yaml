# Pods of an ordinary service, no two alike. A few break Pod Security, and a few each policy.
pod:
  apiVersion: v1
  kind: Pod
  metadata:
    namespace: shop
    labels:
      app.kubernetes.io/name: cart|search|checkout|catalog|payments|mailer
      app.kubernetes.io/version: 1.4.2|1.5.0|2.0.1
      team?97: storefront|platform|billing
    annotations?60: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
  spec:
    securityContext: {runAsNonRoot: true, runAsUser: $1000..60000, fsGroup?40: 2000, seccompProfile: {type: RuntimeDefault}}
    hostPID?2: true
    terminationGracePeriodSeconds?40: $10..120
    nodeSelector?30: {pool: general|memory}
    tolerations?25: [{key: spot, operator: Exists, effect: NoSchedule}]
    volumes:
    - {name: settings, configMap: {name: settings|defaults}}
    - {name: scratch, emptyDir: {sizeLimit?98: 1Gi|500Mi}}
    containers: {$one: [[$container], [$container, $container]]}

container:
  name: {$new: app}
  image: {$one: [$image, $image, $image, $image, $image, $image, $image, $image, $image, $oddImage]}
  args?50: [--port=8080, --log-level=info|--log-level=debug]
  env: {$many: {name: OPTION_^, value: fast|safe|eu-west|us-east}}
  ports: [{name: http-^, containerPort: $1024..60000}]
  resources:
    requests: {cpu: 50m|100m|250m, memory: 64Mi|128Mi|256Mi}
    limits?98: {cpu: 500m|1, memory: 256Mi|512Mi|1Gi|2Gi}
  readinessProbe?98: {httpGet: {path: /ready, port: $1024..60000}, periodSeconds: $5..30}
  securityContext:
    allowPrivilegeEscalation?98: false
    capabilities?98: {drop: [ALL]}
    readOnlyRootFilesystem: true
  volumeMounts: [{name: settings, mountPath: /etc/app, readOnly: true}, {name: scratch, mountPath: /tmp}]

image: registry.example/shop/api:1.4.^|registry.example/shop/worker:2.0.^|registry.example/mesh/proxy:1.22
oddImage: {$one: [$image, $image, $image, docker.io/library/nginx:1.27|registry.example/shop/api:latest]}
