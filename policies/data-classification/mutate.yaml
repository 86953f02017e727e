# The notebook's label gives the classification label, and that gives a toleration and a required node affinity.
# A pod of the default class gets the toleration alone.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: data-classification-assign}
spec:
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  paramKind: {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: DataClassification}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
  - name: not-exempt
    expression: "!(request.namespace in params.spec.match.?excludedNamespaces.orValue([]))"
  variables:
  - name: key
    expression: string(params.spec.parameters.label)
  - name: classes
    expression: params.spec.parameters.classes.filter(c, object.metadata.?labels[?c.when].orValue('') == 'true')
  - name: isClassified
    expression: size(variables.classes) > 0
  - name: class
    expression: "string(variables.isClassified ? variables.classes[0].name : params.spec.parameters.default)"
  - name: toleration
    expression: "{'key': variables.key, 'operator': 'Equal', 'value': variables.class, 'effect': 'NoSchedule'}"
  - name: pool
    expression: "{'key': dyn(variables.key), 'operator': dyn('In'), 'values': dyn([variables.class])}"
  - name: terms
    expression: object.spec.?affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.orValue([])
  - name: required
    expression: "{'nodeSelectorTerms': [{'matchExpressions': [variables.pool]}]}"
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |
        variables.isClassified && !(variables.key in object.metadata.labels)
          ? [JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey(variables.key), value: variables.class}]
          : []
  - patchType: JSONPatch
    jsonPatch:
      expression: |
        !has(object.spec.tolerations) ? [JSONPatch{op: 'add', path: '/spec/tolerations', value: [variables.toleration]}]
          : object.spec.tolerations.exists(t, t.?key.orValue('') == variables.key && t.?value.orValue('') == variables.class) ? []
          : [JSONPatch{op: 'add', path: '/spec/tolerations/-', value: variables.toleration}]
  # A node need match only one term, so each gets the requirement.
  - patchType: JSONPatch
    jsonPatch:
      expression: |
        !variables.isClassified ? []
          : !has(object.spec.affinity) ? [JSONPatch{op: 'add', path: '/spec/affinity',
              value: {'nodeAffinity': {'requiredDuringSchedulingIgnoredDuringExecution': variables.required}}}]
          : !has(object.spec.affinity.nodeAffinity) ? [JSONPatch{op: 'add', path: '/spec/affinity/nodeAffinity',
              value: {'requiredDuringSchedulingIgnoredDuringExecution': variables.required}}]
          : size(variables.terms) == 0 ? [JSONPatch{op: 'add', value: variables.required,
              path: '/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution'}]
          : variables.terms.transformList(i, term, !(variables.pool in term.?matchExpressions.orValue([])), JSONPatch{
              op: 'add',
              path: '/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/'
                + string(i) + '/matchExpressions',
              value: term.?matchExpressions.orValue([]) + [variables.pool]})
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: data-classification-assign}
spec:
  policyName: data-classification-assign
  paramRef: {name: data-classification, parameterNotFoundAction: Deny}
