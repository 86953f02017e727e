# An image built from the Containerfile.
image: localhost/podfate:0.1.0
imagePullSecrets: []
replicas: 2
# "[::]" in a cluster with IPv6.
listenAddress: 0.0.0.0

# enforce, or warn.
mode: enforce

# The shipped policies. `settings` replaces a policy's settings.yaml: --set-file policies.sgx.settings=FILE.
policies:
  sgx: {enabled: true, settings: ""}
  data-classification: {enabled: false, settings: ""}
  apparmor-default: {enabled: false, settings: ""}
# Your own, by file name: --set-file 'extraPolicies.house\.yaml=FILE'.
extraPolicies: {}
# Whether the cluster's PodDefaults are applied too.
podDefaults: false
# What your own policies look up, as {apiGroups, resources}. podfate may get, list and watch these.
extraReads: []
extraArgs: []

certManager:
  # Otherwise podfate issues and rotates its certificate itself.
  enabled: false
  # An issuer that fills ca.crt; a self-signed authority is made if this is empty.
  issuerRef: {}
# A ConfigMap whose ca.crt signed the API server's client certificate. If set, no other client is served.
clientCaConfigMap: ""

webhook:
  timeoutSeconds: 10
  # Beside the release's own and kube-system.
  exemptNamespaces: []
  # For a server that runs outside the cluster: https://HOST:PORT.
  url: ""
  # Policies see only what these let through. The rules that the shipped ones need are added.
  mutatingRules:
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  validatingRules:
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}

resources:
  requests: {cpu: 100m, memory: 64Mi}
  limits: {memory: 512Mi}
priorityClassName: ""
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
