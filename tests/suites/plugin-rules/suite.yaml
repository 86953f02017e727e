about: The rarer rules of RBAC and of the admission plugins that are on by default. The cases are model-written.
versions: ['1.24', '1.25', '1.29', '1.30', '1.31', '1.32', '1.33', '1.34']
