about: 'MutatingAdmissionPolicy: the order of merged lists, patches that do not fit, and custom resources.'
versions: ['1.34']
feature-gates: [MutatingAdmissionPolicy=true]
runtime-config: [admissionregistration.k8s.io/v1beta1=true]
update-pods: true
