namePrefix: prod-
resources: [pod.yaml]
