about: What real controllers get for the workloads that workload-updates stores and whose pods cannot be made.
versions: ['1.24', '1.30', '1.34']
mode: workload
