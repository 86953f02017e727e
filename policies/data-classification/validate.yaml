# Keeps each pod in the pool of its class. It takes nothing for granted of the mutating policy.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: data-classification-pods}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: DataClassification}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/status]}
  matchConditions:
  - name: not-exempt
    expression: "!(request.namespace in params.spec.match.?excludedNamespaces.orValue([]))"
  variables:
  - name: key
    expression: string(params.spec.parameters.label)
  - name: isNew
    expression: request.operation == 'CREATE'
  - name: classes
    expression: params.spec.parameters.classes.filter(c, object.metadata.?labels[?c.when].orValue('') == 'true')
  - name: isClassified
    expression: size(variables.classes) > 0
  - name: class
    expression: "string(variables.isClassified ? variables.classes[0].name : params.spec.parameters.default)"
  - name: terms
    expression: object.spec.?affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.orValue([])
  - name: isConfined
    expression: |
      size(variables.terms) > 0 && variables.terms.all(term, term.?matchExpressions.orValue([]).exists(e,
        e.key == variables.key && e.operator == 'In' && e.?values.orValue([]) == [variables.class]))
  - name: changedLabels
    expression: |
      ([variables.key] + params.spec.parameters.classes.map(c, c.when)).filter(key,
        object.metadata.?labels[?key].orValue('') != oldObject.metadata.?labels[?key].orValue(''))
  # An update answers only for what it changes, so that older pods stay free to be updated and deleted.
  validations:
  - expression: |
      !variables.isNew || !variables.isClassified || object.metadata.?labels[?variables.key].hasValue() && variables.isConfined
    reason: Forbidden
    messageExpression: |
      'the pod is ' + variables.class + ' but lacks the label or the node affinity for ' + variables.key + '=' +
      variables.class + ': the mutating policy data-classification-assign did not run, or its work was undone'
  - expression: "!variables.isNew || object.metadata.?labels[?variables.key].orValue(variables.class) == variables.class"
    reason: Forbidden
    messageExpression: |
      'the pod is ' + variables.class + ' by its other labels, so its label ' + variables.key + ' cannot say otherwise'
  - expression: |
      object.spec.?tolerations.orValue([]).all(t,
        !(t.?key.orValue('') in ['', variables.key])
        || t.?operator.orValue('') in ['', 'Equal'] && t.?value.orValue('') == variables.class
        || !variables.isNew && t in oldObject.spec.?tolerations.orValue([]))
    reason: Forbidden
    messageExpression: |
      'the pod is ' + variables.class + ', so it may tolerate no other value of the taint ' + variables.key +
      ', and not every taint'
  - expression: |
      !variables.isNew || object.spec.?nodeName.orValue('') == ''
      || 'system:nodes' in request.userInfo.?groups.orValue([])
    reason: Forbidden
    message: nodeName would take the pod past the scheduler, which keeps it in its pool; use a node affinity
  - expression: variables.isNew || size(variables.changedLabels) == 0
    reason: Forbidden
    messageExpression: "'the label ' + variables.changedLabels[0] + ' decides where the pod runs, so it cannot change'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: data-classification-pods}
spec:
  policyName: data-classification-pods
  paramRef: {name: data-classification, parameterNotFoundAction: Deny}
  validationActions: [Deny]
---
# A binding sets nodeName after the fact.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: data-classification-bindings}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: DataClassification}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [bindings, pods/binding]}
  validations:
  - expression: |
      request.userInfo.username in params.spec.parameters.schedulers
      || request.namespace in params.spec.match.?excludedNamespaces.orValue([])
    reason: Forbidden
    message: only a scheduler may bind a pod to a node
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: data-classification-bindings}
spec:
  policyName: data-classification-bindings
  paramRef: {name: data-classification, parameterNotFoundAction: Deny}
  validationActions: [Deny]
