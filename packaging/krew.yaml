apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: podfate
spec:
  version: v@VERSION@
  shortDescription: Say what the cluster will do with a workload
  description: |
    Follows a manifest through its controller, admission, the scheduler and the
    node, names what stops it, and finds the smallest change that makes it run.
  platforms:
  - selector:
      matchLabels: {os: linux, arch: "@ARCH@"}
    uri: "@URI@"
    sha256: "@SHA256@"
    bin: podfate
