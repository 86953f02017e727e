about: A case for each rule of the built-in kinds that are no workloads, with updates and warnings.
versions: ['1.24', '1.25', '1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
