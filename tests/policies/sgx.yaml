name: a pod with no resources
spec: {containers: [{name: main, image: i}]}
---
name: an enclave beside bare sidecars
spec:
  initContainers: [{name: prepare, image: i}]
  containers:
  - {name: main, image: i, resources: {limits: {kubernetes.azure.com/sgx_epc_mem_in_MiB: 10}}}
  - {name: logs, image: i}
---
name: Intel's resource
spec: {containers: [{name: main, image: i, resources: {limits: {sgx.intel.com/epc: 1.5Gi}}}]}
---
name: zero
spec:
  containers:
  - {name: logs, image: i}
  - {name: main, image: i, resources: {limits: {kubernetes.azure.com/sgx_epc_mem_in_MiB: 0}}}
refused: container main asks for 0 of kubernetes.azure.com/sgx_epc_mem_in_MiB
---
name: zero in an init container
spec:
  initContainers: [{name: prepare, image: i, resources: {limits: {sgx.intel.com/epc: "0"}}}]
  containers: [{name: main, image: i}]
refused: container prepare asks for 0 of sgx.intel.com/epc
---
name: a unit on what is counted in MiB
spec: {containers: [{name: main, image: i, resources: {limits: {kubernetes.azure.com/sgx_epc_mem_in_MiB: 10Mi}}}]}
refused: ask for a whole number of MiB from 1 to 524288
---
name: a fraction
spec: {containers: [{name: main, image: i, resources: {limits: {sgx.intel.com/epc: 500m}}}]}
refused: container main asks for 500m of sgx.intel.com/epc
---
name: both names
spec:
  containers:
  - {name: a, image: i, resources: {limits: {sgx.intel.com/epc: 1Mi}}}
  - {name: b, image: i, resources: {limits: {kubernetes.azure.com/sgx_epc_mem_in_MiB: 1}}}
refused: under one name
