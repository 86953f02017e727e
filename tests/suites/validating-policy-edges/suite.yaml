about: 'ValidatingAdmissionPolicy: what expressions see, messages, parameters, authorizer and cost limits.'
versions: ['1.30', '1.32', '1.34']
