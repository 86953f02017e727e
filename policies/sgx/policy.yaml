# Refuses a request for enclave memory that no node can serve. A container that asks for none is never looked at.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: sgx}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: settings.podfate.io/v1, kind: ClusterSettings}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  variables:
  # One list for each container that asks, since CEL has no flatten() before 1.34.
  - name: asks
    expression: |
      (object.spec.?initContainers.orValue([]) + object.spec.containers).map(c,
        ['requests', 'limits'].map(side,
          params.resources.filter(r, c.?resources[?side][?r.name].hasValue()).map(r, {
            'container': string(c.name), 'resource': string(r.name), 'amount': string(c.resources[side][r.name]),
            'unit': string(r.unit), 'most': string(r.most)
          }))).map(sides, sides[0] + sides[1]).filter(own, size(own) > 0)
  - name: unusable
    expression: |
      variables.asks.map(own, own.filter(a,
        !isQuantity(a.amount)
        || !quantity(a.amount).isGreaterThan(quantity('0'))
        || quantity(a.amount).isGreaterThan(quantity(a.most))
        || [quantity(a.amount).asApproximateFloat()].exists(n, n != double(int(n))))).filter(own, size(own) > 0)
  - name: underAnotherName
    expression: |
      variables.asks.map(own, own.filter(a, a.resource != variables.asks[0][0].resource)).filter(own, size(own) > 0)
  validations:
  - expression: size(variables.unusable) == 0
    reason: Forbidden
    messageExpression: |
      variables.unusable[0].map(a, 'container ' + a.container + ' asks for ' + a.amount + ' of ' + a.resource +
        '; ask for a whole number of ' + a.unit + ' from 1 to ' + a.most + ', or leave the resource out')[0]
  - expression: size(variables.underAnotherName) == 0
    reason: Forbidden
    messageExpression: |
      variables.underAnotherName[0].map(a,
        'container ' + a.container + ' asks for ' + a.resource + ' and container ' + variables.asks[0][0].container +
        ' for ' + variables.asks[0][0].resource + '; a node offers its enclave memory under one name')[0]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: sgx}
spec:
  policyName: sgx
  paramRef: {name: sgx, parameterNotFoundAction: Deny}
  validationActions: [Deny]
