name: request
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: request
    namespace: team
    labels: {policy: request}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: request-user
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: request-user
    namespace: team
    labels: {policy: request}
  spec:
    containers:
    - {name: app, image: 'app:1'}
groups: [dev]
as: kim
---
name: request-account
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: request-account
    namespace: team
    labels: {policy: request}
  spec:
    containers:
    - {name: app, image: 'app:1'}
as: system:serviceaccount:team:runner
---
name: request-update
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: request-update
    namespace: team
    labels: {policy: request}
  spec:
    containers:
    - {name: app, image: 'app:1'}
update: {/metadata/labels/a: b}
---
name: request-namespace
object:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: request-namespace
    labels: {policy: request}
---
name: request-cluster-scoped
object:
  apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata:
    name: request-cluster-scoped
    labels: {policy: request}
  value: 1
---
name: request-namespace-update
object:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: request-namespace-update
    labels: {policy: request}
update: {/metadata/labels/a: b}
---
name: namespace
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: namespace
    namespace: team
    labels: {policy: namespace}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: namespace-bare
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: namespace-bare
    namespace: bare
    labels: {policy: namespace}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: namespace-itself
object:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: namespace-itself
    labels: {policy: namespace}
---
name: namespace-cluster-scoped
object:
  apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata:
    name: namespace-cluster-scoped
    labels: {policy: namespace}
  value: 1
---
name: namespace-built-in
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: namespace-built-in
    namespace: kube-system
    labels: {policy: namespace}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: object
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: object
    namespace: team
    labels: {policy: object}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: object-resources
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: object-resources
    namespace: team
    labels: {policy: object}
  spec:
    containers:
    - name: app
      image: a
      resources:
        limits: {cpu: 0.5, memory: 1024Mi}
    hostNetwork: false
---
name: object-update
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: object-update
    namespace: team
    labels: {policy: object}
  spec:
    containers:
    - {name: app, image: 'app:1'}
update: {/metadata/labels/a: b}
---
name: workload
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: workload
    namespace: team
    labels: {policy: workload}
  spec:
    selector:
      matchLabels: {a: b}
    template:
      metadata:
        labels: {a: b}
      spec:
        containers:
        - {name: app, image: a}
---
name: workload-update
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: workload-update
    namespace: team
    labels: {policy: workload}
  spec:
    selector:
      matchLabels: {a: b}
    template:
      metadata:
        labels: {a: b}
      spec:
        containers:
        - {name: app, image: a}
update: {/spec/replicas: 2}
---
name: condition-namespace
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: condition-namespace
    namespace: team
    labels: {policy: condition-namespace}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: condition-errors
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: condition-errors
    namespace: team
    labels: {policy: condition-errors}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: condition-errors-outweighed
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: condition-errors-outweighed
    namespace: team
    labels: {policy: condition-errors, skip: ''}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: condition-warns
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: condition-warns
    namespace: team
    labels: {policy: condition-warns}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: messages
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: messages
    namespace: team
    labels: {policy: messages}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: multi-line
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: multi-line
    namespace: team
    labels: {policy: multi-line}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: reason-forbidden
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: reason-forbidden
    namespace: team
    labels: {policy: reason-forbidden}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: reason-requestentitytoolarge
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: reason-requestentitytoolarge
    namespace: team
    labels: {policy: reason-requestentitytoolarge}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: error-first
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: error-first
    namespace: team
    labels: {policy: error-first}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: error-ignored
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: error-ignored
    namespace: team
    labels: {policy: error-ignored}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: audit-only
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: audit-only
    namespace: team
    labels: {policy: audit-only}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: annotation-error
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: annotation-error
    namespace: team
    labels: {policy: annotation-error}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: annotation-ignored
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: annotation-ignored
    namespace: team
    labels: {policy: annotation-ignored}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: variables
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: variables
    namespace: team
    labels: {policy: variables}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: variables-used
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: variables-used
    namespace: team
    labels: {policy: variables}
  spec:
    containers:
    - {name: app, image: 'app:1'}
    hostPID: true
---
name: selected-none
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: selected-none
    namespace: team
    labels: {policy: selected}
  spec:
    containers:
    - {name: c0, image: a}
---
name: selected-one
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: selected-one
    namespace: team
    labels: {policy: selected}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
---
name: selected-both
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: selected-both
    namespace: team
    labels: {policy: selected}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
---
name: selected-missing
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: selected-missing
    namespace: bare
    labels: {policy: selected}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: all-params
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: all-params
    namespace: team
    labels: {policy: all-params}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
---
name: all-params-missing
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: all-params-missing
    namespace: bare
    labels: {policy: all-params}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: missing-ignored
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: missing-ignored
    namespace: team
    labels: {policy: missing-ignored}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: no-reference
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: no-reference
    namespace: team
    labels: {policy: no-reference}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: no-kind
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: no-kind
    namespace: team
    labels: {policy: no-kind}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: unserved
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: unserved
    namespace: team
    labels: {policy: unserved}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: unserved-unbound
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: unserved-unbound
    namespace: bare
    labels: {policy: unserved}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: custom
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: custom
    namespace: team
    labels: {policy: custom}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: custom-other
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: custom-other
    namespace: team
    labels: {policy: custom}
  spec:
    containers:
    - {name: c0, image: a}
---
name: needless-namespace
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: needless-namespace
    namespace: team
    labels: {policy: needless-namespace}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: no-namespace
object:
  apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata:
    name: no-namespace
    labels: {policy: no-namespace}
  value: 1
---
name: no-namespace-itself
object:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: no-namespace-itself
    labels: {policy: no-namespace}
---
name: namespace-param
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: namespace-param
    namespace: team
    labels: {policy: namespace-param}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: excluded
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: excluded
    namespace: team
    labels: {policy: excluded}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: excluded-by-name
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: excluded-by-name
    namespace: team
    labels: {policy: excluded}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: excluded-by-binding
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: excluded-by-binding
    namespace: team
    labels: {policy: excluded}
---
name: subresources
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: subresources
    namespace: team
    labels: {policy: subresources}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: old-label
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: old-label
    namespace: team
    labels: {policy: old-label}
  spec:
    containers:
    - {name: app, image: 'app:1'}
update: {/metadata/labels/policy: gone}
---
name: converted
object:
  apiVersion: example.org/v2
  kind: Widget
  metadata:
    name: converted
    namespace: team
    labels: {policy: converted}
  spec: {'n': 1}
---
name: exact
object:
  apiVersion: example.org/v2
  kind: Widget
  metadata:
    name: exact
    namespace: team
    labels: {policy: exact}
  spec: {'n': 1}
---
name: unauthorized
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: unauthorized
    namespace: team
    labels: {policy: unauthorized}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: authorizer-admin
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: authorizer-admin
    namespace: team
    labels: {policy: authorizer}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: authorizer-user
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: authorizer-user
    namespace: team
    labels: {policy: authorizer}
  spec:
    containers:
    - {name: app, image: 'app:1'}
as: kim
---
name: authorizer-cost
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: authorizer-cost
    namespace: team
    labels: {policy: authorizer-cost}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: authorizer-reason-admin
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: authorizer-reason-admin
    namespace: team
    labels: {policy: authorizer-reason}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: authorizer-reason-user
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: authorizer-reason-user
    namespace: team
    labels: {policy: authorizer-reason}
  spec:
    containers:
    - {name: app, image: 'app:1'}
as: kim
---
name: cost-54
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: cost-54
    namespace: team
    labels: {policy: cost}
  spec:
    containers:
    - name: app
      image: a
      args: [x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x,
        x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x]
---
name: cost-55
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: cost-55
    namespace: team
    labels: {policy: cost}
  spec:
    containers:
    - name: app
      image: a
      args: [x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x,
        x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x]
---
name: cost-56
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: cost-56
    namespace: team
    labels: {policy: cost}
  spec:
    containers:
    - name: app
      image: a
      args: [x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x,
        x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x]
---
name: budget-within
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: budget-within
    namespace: team
    labels: {policy: budget}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: budget-spent
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: budget-spent
    namespace: team
    labels: {policy: budget}
  spec:
    containers:
    - {name: app, image: 'app:1'}
    hostPID: true
