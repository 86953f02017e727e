about: The rarer rules of PodSecurityPolicy. The cases are model-written.
versions: ['1.24']
enable-admission-plugins: [PodSecurityPolicy]
