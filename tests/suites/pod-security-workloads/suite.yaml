about: Workloads that Pod Security lets through, and whose pods it then refuses. The cases are model-written.
versions: ['1.34']
mode: workload
