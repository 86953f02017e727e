about: What real controllers get for the workloads that psp stores and whose pods cannot be made.
versions: ['1.24']
mode: workload
enable-admission-plugins: [PodSecurityPolicy]
