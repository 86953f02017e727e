# Required. No image is published: build the Containerfile, and push the result where your nodes can pull it.
image: ""
imagePullSecrets: []
replicas: 2
# "[::]" in a cluster with IPv6.
listenAddress: 0.0.0.0

# enforce; or warn, in which nothing is refused or changed, even while podfate is down. Begin with warn.
mode: enforce

# The shipped policies. `settings` replaces a policy's settings.yaml: --set-file policies.sgx.settings=FILE.
# A policy only warns if its own mode or the one above is warn.
policies:
  sgx: {enabled: true, mode: enforce, settings: ""}
  data-classification: {enabled: false, mode: enforce, settings: ""}
  apparmor-default: {enabled: false, mode: enforce, settings: ""}
# Your own, by file name: --set-file 'extraPolicies.house\.yaml=FILE'.
# One that only warns has the annotation podfate.dev/mode: warn.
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
  # The rules for the resources that the policies name are added to these. Wildcards are never added.
  mutatingRules:
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  validatingRules:
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}

# podfate sizes its queues by the memory limit.
resources:
  requests: {cpu: 100m, memory: 64Mi}
  limits: {memory: 512Mi}
priorityClassName: ""
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
