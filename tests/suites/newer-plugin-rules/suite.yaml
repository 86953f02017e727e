about: Plugin rules that came with or after dynamic resource allocation, some behind feature gates. The cases are model-written.
versions: ['1.34']
feature-gates: [PodTopologyLabelsAdmission=true, UserNamespacesPodSecurityStandards=true, ImageVolume=true]
enable-admission-plugins: [AlwaysPullImages]
