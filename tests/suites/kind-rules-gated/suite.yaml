about: The validation of MutatingAdmissionPolicies and their bindings.
versions: ['1.34']
feature-gates: [MutatingAdmissionPolicy=true]
runtime-config: [admissionregistration.k8s.io/v1beta1=true]
