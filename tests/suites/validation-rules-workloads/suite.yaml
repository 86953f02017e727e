about: What real controllers get for the workloads that validation-rules stores and whose pods cannot be made.
versions: ['1.24', '1.25', '1.29', '1.30', '1.31', '1.32', '1.33']
mode: workload
