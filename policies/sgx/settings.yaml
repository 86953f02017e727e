apiVersion: settings.podfate.io/v1
kind: ClusterSettings
metadata: {name: sgx}
# Each name for enclave memory, with its unit and the most that a container may ask for.
resources:
- {name: kubernetes.azure.com/sgx_epc_mem_in_MiB, unit: MiB, most: "524288"}
- {name: sgx.intel.com/epc, unit: bytes, most: 512Gi}
