about: What real controllers get for the workloads that validating-policies stores and whose pods cannot be made.
versions: ['1.30', '1.34']
mode: workload
