apiVersion: v1
kind: Namespace
metadata:
  name: team
  labels: {env: prod}
---
apiVersion: v1
kind: Namespace
metadata: {name: bare}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: a
  namespace: team
  labels: {set: x}
data: {max: '1'}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: b
  namespace: team
  labels: {set: x}
data: {max: '2'}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: writer, namespace: team}
rules:
- apiGroups: ['']
  resources: [pods]
  verbs: [create, update]
- apiGroups: ['']
  resources: [secrets, pods/exec]
  resourceNames: [key]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: writer, namespace: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: writer}
subjects:
- {kind: User, name: kim, apiGroup: rbac.authorization.k8s.io}
- {kind: ServiceAccount, name: runner, namespace: team}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: limits.example.org}
spec:
  group: example.org
  scope: Cluster
  names: {kind: Limit, plural: limits}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  - name: v2
    served: true
    storage: false
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: example.org/v1
kind: Limit
metadata: {name: big}
spec:
  max: 3
  ratio: 1.5
  patterns: ['^app:', '^web:']
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: request}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['*']
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: ['*']
    objectSelector:
      matchLabels: {policy: request}
  validations:
  - {expression: 'false', message: no value 0, messageExpression: '''0 %s''.format([dyn(request.kind)])'}
  - {expression: 'false', message: no value 1, messageExpression: '''1 %s''.format([dyn(request.resource)])'}
  - {expression: 'false', message: no value 2, messageExpression: '''2 %s''.format([dyn(request.requestKind.kind)])'}
  - {expression: 'false', message: no value 3, messageExpression: '''3 %s''.format([dyn(request.name)])'}
  - {expression: 'false', message: no value 4, messageExpression: '''4 %s''.format([dyn(request.namespace)])'}
  - {expression: 'false', message: no value 5, messageExpression: '''5 %s''.format([dyn(request.operation)])'}
  - {expression: 'false', message: no value 6, messageExpression: '''6 %s''.format([dyn(request.userInfo.username)])'}
  - {expression: 'false', message: no value 7, messageExpression: '''7 %s''.format([dyn(request.userInfo.groups)])'}
  - {expression: 'false', message: no value 8, messageExpression: '''8 %s''.format([dyn(has(request.subResource))])'}
  - {expression: 'false', message: no value 9, messageExpression: '''9 %s''.format([dyn(request.subResource)])'}
  - {expression: 'false', message: no value 10, messageExpression: '''10 %s''.format([dyn(has(request.userInfo.extra))])'}
  - {expression: 'false', message: no value 11, messageExpression: '''11 %s''.format([dyn(request.options.kind)])'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: request}
spec:
  policyName: request
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: namespace}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['*']
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: ['*']
    objectSelector:
      matchLabels: {policy: namespace}
  validations:
  - {expression: 'false', message: no value 0, messageExpression: '''0 %s''.format([dyn(dyn(namespaceObject) == null)])'}
  - {expression: 'false', message: no value 1, messageExpression: '''1 %s''.format([dyn(namespaceObject.metadata.labels)])'}
  - {expression: 'false', message: no value 2, messageExpression: '''2 %s''.format([dyn(has(namespaceObject.metadata.annotations))])'}
  - {expression: 'false', message: no value 3, messageExpression: '''3 %s''.format([dyn(namespaceObject.status.phase)])'}
  - {expression: 'false', message: no value 4, messageExpression: '''4 %s''.format([dyn(namespaceObject.spec.finalizers)])'}
  - {expression: 'false', message: no value 5, messageExpression: '''5 %s''.format([dyn(has(namespaceObject.metadata.creationTimestamp))])'}
  - {expression: 'false', message: no value 6, messageExpression: '''6 %s''.format([dyn(has(namespaceObject.metadata.deletionTimestamp))])'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: namespace}
spec:
  policyName: namespace
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: object}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: object}
  validations:
  - {expression: 'false', message: no value 0, messageExpression: '''0 %s''.format([dyn(object.status)])'}
  - {expression: 'false', message: no value 1, messageExpression: '''1 %s''.format([dyn(object.apiVersion + object.kind)])'}
  - {expression: 'false', message: no value 2, messageExpression: '''2 %s''.format([dyn(has(object.metadata.uid))])'}
  - {expression: 'false', message: no value 3, messageExpression: '''3 %s''.format([dyn(has(object.metadata.creationTimestamp))])'}
  - {expression: 'false', message: no value 4, messageExpression: '''4 %s''.format([dyn(has(object.metadata.generation))])'}
  - {expression: 'false', message: no value 5, messageExpression: '''5 %s''.format([dyn(has(object.metadata.annotations))])'}
  - {expression: 'false', message: no value 6, messageExpression: '''6 %s''.format([dyn(object.spec.containers[0].resources)])'}
  - {expression: 'false', message: no value 7, messageExpression: '''7 %s''.format([dyn(object.spec.securityContext)])'}
  - {expression: 'false', message: no value 8, messageExpression: '''8 %s''.format([dyn(object.spec.tolerations)])'}
  - {expression: 'false', message: no value 9, messageExpression: '''9 %s''.format([dyn(object.spec.serviceAccount)])'}
  - {expression: 'false', message: no value 10, messageExpression: '''10 %s''.format([dyn(has(object.spec.hostNetwork))])'}
  - {expression: 'false', message: no value 11, messageExpression: '''11 %s''.format([dyn(has(object.metadata.resourceVersion))])'}
  - {expression: 'false', message: no value 12, messageExpression: '''12 %s''.format([dyn(oldObject.status.phase)])'}
  - {expression: 'false', message: no value 13, messageExpression: '''13 %s''.format([dyn(oldObject.spec == object.spec)])'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: object}
spec:
  policyName: object
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: workload}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [apps]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [deployments]
    objectSelector:
      matchLabels: {policy: workload}
  validations:
  - {expression: 'false', message: no value 0, messageExpression: '''0 %s''.format([dyn(object.status)])'}
  - {expression: 'false', message: no value 1, messageExpression: '''1 %s''.format([dyn(object.spec.template.metadata.labels)])'}
  - {expression: 'false', message: no value 2, messageExpression: '''2 %s''.format([dyn(object.spec.strategy)])'}
  - {expression: 'false', message: no value 3, messageExpression: '''3 %s''.format([dyn(object.metadata.generation)])'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: workload}
spec:
  policyName: workload
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: condition-namespace}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: condition-namespace}
  matchConditions:
  - {name: c0, expression: namespaceObject.metadata.name == 'team'}
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: condition-namespace}
spec:
  policyName: condition-namespace
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: condition-errors}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: condition-errors}
  matchConditions:
  - {name: c0, expression: object.a == 1}
  - {name: c1, expression: object.b == 1}
  - {name: c2, expression: '!(''skip'' in object.metadata.labels)'}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: condition-errors}
spec:
  policyName: condition-errors
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: condition-warns}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: condition-warns}
  matchConditions:
  - {name: c0, expression: object.a == 1}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: condition-warns}
spec:
  policyName: condition-warns
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: messages}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: messages}
  validations:
  - {expression: 'false', message: blank, messageExpression: ''' '''}
  - {expression: 'false', message: lines, messageExpression: '''a\nb'''}
  - {expression: 'false', message: error, messageExpression: '''a'' + string(object.nope)'}
  - {expression: 'false', message: ' padded ', messageExpression: ''''''}
  - {expression: 'false', message: unused, messageExpression: ''' trimmed '''}
  - expression: |2
       1 == 2
  - expression: |-
      1 ==
      3
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: messages}
spec:
  policyName: messages
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: multi-line}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: multi-line}
  validations:
  - expression: |
      1 ==
      3
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: multi-line}
spec:
  policyName: multi-line
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reason-forbidden}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: reason-forbidden}
  validations:
  - {expression: 'false', reason: Forbidden}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reason-forbidden}
spec:
  policyName: reason-forbidden
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reason-requestentitytoolarge}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: reason-requestentitytoolarge}
  validations:
  - {expression: 'false', reason: RequestEntityTooLarge}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reason-requestentitytoolarge}
spec:
  policyName: reason-requestentitytoolarge
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: error-first}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: error-first}
  validations:
  - {expression: object.a == 1, reason: Forbidden}
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: error-first}
spec:
  policyName: error-first
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: error-ignored}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: error-ignored}
  failurePolicy: Ignore
  validations:
  - {expression: object.a == 1}
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: error-ignored}
spec:
  policyName: error-ignored
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: audit-only}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: audit-only}
  validations:
  - {expression: 'false'}
  - {expression: object.a == 1}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: audit-only}
spec:
  policyName: audit-only
  validationActions: [Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: annotation-error}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: annotation-error}
  auditAnnotations:
  - {key: k, valueExpression: string(object.a)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: annotation-error}
spec:
  policyName: annotation-error
  validationActions: [Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: annotation-ignored}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: annotation-ignored}
  failurePolicy: Ignore
  auditAnnotations:
  - {key: k, valueExpression: string(object.a)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: annotation-ignored}
spec:
  policyName: annotation-ignored
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: variables}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: variables}
  variables:
  - {name: bad, expression: object.a}
  - {name: maybe, expression: 'object.?spec.?hostPID'}
  - {name: 'on', expression: variables.maybe.orValue(false)}
  - {name: q, expression: quantity('1')}
  validations:
  - {expression: '!variables.on || variables.bad == 1'}
  - {expression: variables.q.isLessThan(quantity('2'))}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: variables}
spec:
  policyName: variables
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: selected}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: selected}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - {expression: size(object.spec.containers) <= int(params.data.max), messageExpression: params.kind + ' ' + params.metadata.name}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: selected}
spec:
  policyName: selected
  validationActions: [Warn]
  paramRef:
    parameterNotFoundAction: Deny
    selector:
      matchLabels: {set: x}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: all-params}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: all-params}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - {expression: size(object.spec.containers) <= int(params.data.max), messageExpression: params.kind + ' ' + params.metadata.name}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: all-params}
spec:
  policyName: all-params
  validationActions: [Warn]
  paramRef:
    parameterNotFoundAction: Allow
    selector: {}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: missing-ignored}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: missing-ignored}
  failurePolicy: Ignore
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - {expression: size(object.spec.containers) <= int(params.data.max), messageExpression: params.kind + ' ' + params.metadata.name}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: missing-ignored}
spec:
  policyName: missing-ignored
  validationActions: [Deny]
  paramRef: {parameterNotFoundAction: Deny, name: nope}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-reference}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: no-reference}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - {expression: params != null}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-reference}
spec:
  policyName: no-reference
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-kind}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: no-kind}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-kind}
spec:
  policyName: no-kind
  validationActions: [Deny]
  paramRef: {parameterNotFoundAction: Deny, name: nope}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: unserved}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: unserved}
  paramKind: {apiVersion: example.org/v1, kind: Nope}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unserved}
spec:
  policyName: unserved
  validationActions: [Warn]
  paramRef: {parameterNotFoundAction: Allow, name: a}
  matchResources:
    namespaceSelector:
      matchLabels: {env: prod}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: custom}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: custom}
  paramKind: {apiVersion: example.org/v1, kind: Limit}
  validations:
  - {expression: params.spec.max > params.spec.ratio}
  - {expression: 'object.spec.containers.all(c, params.spec.patterns.exists(p, c.image.matches(p)))'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: custom}
spec:
  policyName: custom
  validationActions: [Deny]
  paramRef: {parameterNotFoundAction: Deny, name: big}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: needless-namespace}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: needless-namespace}
  paramKind: {apiVersion: example.org/v1, kind: Limit}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: needless-namespace}
spec:
  policyName: needless-namespace
  validationActions: [Deny]
  paramRef: {parameterNotFoundAction: Deny, name: big, namespace: team}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-namespace}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['*']
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: ['*']
    objectSelector:
      matchLabels: {policy: no-namespace}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-namespace}
spec:
  policyName: no-namespace
  validationActions: [Deny]
  paramRef: {parameterNotFoundAction: Deny, name: a}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: namespace-param}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: namespace-param}
  paramKind: {apiVersion: v1, kind: Namespace}
  validations:
  - {expression: params.metadata.name != 'default'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: namespace-param}
spec:
  policyName: namespace-param
  validationActions: [Deny]
  paramRef: {parameterNotFoundAction: Deny, name: default}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: excluded}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: ['*']
    objectSelector:
      matchLabels: {policy: excluded}
    excludeResourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
      resourceNames: [excluded-by-name]
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: excluded}
spec:
  policyName: excluded
  validationActions: [Deny]
  matchResources:
    excludeResourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [configmaps]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: subresources}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods/status]
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: ['*/exec']
    objectSelector:
      matchLabels: {policy: subresources}
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: subresources}
spec:
  policyName: subresources
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: old-label}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: old-label}
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: old-label}
spec:
  policyName: old-label
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: converted}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.org]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [widgets]
    objectSelector:
      matchLabels: {policy: converted}
  validations:
  - {expression: 'false', message: no value 0, messageExpression: '''0 %s''.format([dyn(object.apiVersion)])'}
  - {expression: 'false', message: no value 1, messageExpression: '''1 %s''.format([dyn(request.kind.version)])'}
  - {expression: 'false', message: no value 2, messageExpression: '''2 %s''.format([dyn(request.requestKind.version)])'}
  - {expression: 'false', message: no value 3, messageExpression: '''3 %s''.format([dyn(request.resource.version)])'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: converted}
spec:
  policyName: converted
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: exact}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.org]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [widgets]
    objectSelector:
      matchLabels: {policy: exact}
    matchPolicy: Exact
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: exact}
spec:
  policyName: exact
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: unauthorized}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: unauthorized}
  validations:
  - {expression: 'false', message: no value 0, messageExpression: '''0 %s''.format([dyn(variables.may)])'}
  variables:
  - {name: may, expression: authorizer.path('/healthz').check('get').allowed()}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unauthorized}
spec:
  policyName: unauthorized
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: authorizer}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: authorizer}
  validations:
  - {expression: authorizer.requestResource.check('update').allowed()}
  - {expression: authorizer.requestResource.check('delete').allowed()}
  - {expression: authorizer.group('').resource('secrets').namespace('team').name('key').check('get').allowed()}
  - {expression: authorizer.group('').resource('secrets').namespace('team').check('get').allowed()}
  - {expression: authorizer.group('').resource('pods').subresource('exec').namespace('team').name('key').check('get').allowed()}
  - {expression: authorizer.group('').resource('pods').check('create').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/metrics').check('get').allowed()}
  - {expression: 'authorizer.serviceAccount(''team'', ''runner'').group('''').resource(''pods'').namespace(''team'').check(''create'').allowed()'}
  - {expression: 'authorizer.serviceAccount(''team'', ''default'').group('''').resource(''pods'').namespace(''team'').check(''create'').allowed()'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: authorizer}
spec:
  policyName: authorizer
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: authorizer-cost}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: authorizer-cost}
  validations:
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()
      && authorizer.path('/healthz').check('get').allowed()}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: authorizer-cost}
spec:
  policyName: authorizer-cost
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: authorizer-reason}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: authorizer-reason}
  validations:
  - {expression: authorizer.requestResource.check('create').reason() == ''}
  - {expression: authorizer.requestResource.check('delete').reason() == ''}
  - {expression: authorizer.requestResource.check('create').reason().contains('RoleBinding "writer/team" of Role "writer"
      to User "kim"')}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: authorizer-reason}
spec:
  policyName: authorizer-reason
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: cost}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: cost}
  validations:
  - {expression: 'object.spec.containers[0].args.all(a, object.spec.containers[0].args.all(b, object.spec.containers[0].args.all(c,
      a == c)))'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: cost}
spec:
  policyName: cost
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: budget}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods]
    objectSelector:
      matchLabels: {policy: budget}
  validations:
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: authorizer.path('/healthz').check('get').allowed() && authorizer.path('/healthz').check('get').allowed()}
  - {expression: '!has(object.spec.hostPID) || authorizer.path(''/healthz'').check(''get'').allowed()'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: budget}
spec:
  policyName: budget
  validationActions: [Deny]
