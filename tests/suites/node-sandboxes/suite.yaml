about: Pods whose sandbox, sysctls, profiles or admission by the kubelet decide whether they start.
mode: node
versions: ["1.34"]
