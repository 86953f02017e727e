about: What may not change in stored objects that are no workloads.
versions: ['1.24', '1.25', '1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
