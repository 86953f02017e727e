about: A small case for each rule and warning of pods, workloads and claims, when created and when updated.
versions: ["1.24", "1.25", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34"]
