name: order-x
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-x
    namespace: team
    labels: {policy: order}
    annotations: {order: x}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
    - {name: c3, image: a}
---
name: order-x-c0
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-x-c0
    namespace: team
    labels: {policy: order}
    annotations: {order: 'x,c0'}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
    - {name: c3, image: a}
---
name: order-c0-x
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-c0-x
    namespace: team
    labels: {policy: order}
    annotations: {order: 'c0,x'}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
    - {name: c3, image: a}
---
name: order-c1-x
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-c1-x
    namespace: team
    labels: {policy: order}
    annotations: {order: 'c1,x'}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
    - {name: c3, image: a}
---
name: order-x-c1-y
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-x-c1-y
    namespace: team
    labels: {policy: order}
    annotations: {order: 'x,c1,y'}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
    - {name: c3, image: a}
---
name: order-c2-c0
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-c2-c0
    namespace: team
    labels: {policy: order}
    annotations: {order: 'c2,c0'}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
    - {name: c3, image: a}
---
name: order-c2-x-c0-y
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-c2-x-c0-y
    namespace: team
    labels: {policy: order}
    annotations: {order: 'c2,x,c0,y'}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
    - {name: c3, image: a}
---
name: order-c3-c1-x
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-c3-c1-x
    namespace: team
    labels: {policy: order}
    annotations: {order: 'c3,c1,x'}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
    - {name: c3, image: a}
---
name: order-c1-c0-c3-c2
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-c1-c0-c3-c2
    namespace: team
    labels: {policy: order}
    annotations: {order: 'c1,c0,c3,c2'}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
    - {name: c3, image: a}
---
name: order-x-y-c3
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-x-y-c3
    namespace: team
    labels: {policy: order}
    annotations: {order: 'x,y,c3'}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
    - {name: c2, image: a}
    - {name: c3, image: a}
---
name: order-duplicate
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: order-duplicate
    namespace: team
    labels: {policy: order}
    annotations: {order: 'x,x'}
  spec:
    containers:
    - {name: c0, image: a}
    - {name: c1, image: a}
---
name: env
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: env
    namespace: team
    labels: {policy: env}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: env-other
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: env-other
    namespace: team
    labels: {policy: env}
  spec:
    containers:
    - name: app
      image: a
      env:
      - {name: B, value: '0'}
---
name: env-twice
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: env-twice
    namespace: team
    labels: {policy: env}
  spec:
    containers:
    - name: app
      image: a
      env:
      - {name: A, value: '0'}
      - {name: B, value: '1'}
      - {name: A, value: '2'}
---
name: env-other-twice
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: env-other-twice
    namespace: team
    labels: {policy: env}
  spec:
    containers:
    - name: app
      image: a
      env:
      - {name: B, value: '0'}
      - {name: A, value: '1'}
      - {name: B, value: '2'}
---
name: ports-tcp
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: ports-tcp
    namespace: team
    labels: {policy: ports}
  spec:
    containers:
    - name: app
      image: a
      ports:
      - {containerPort: 80, protocol: TCP}
---
name: ports-udp
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: ports-udp
    namespace: team
    labels: {policy: ports}
  spec:
    containers:
    - name: app
      image: a
      ports:
      - {containerPort: 80, protocol: UDP}
---
name: finalizers
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: finalizers
    namespace: team
    labels: {policy: finalizers}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: plain-maps
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: plain-maps
    namespace: team
    labels: {policy: plain-maps}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: plain-list
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: plain-list
    namespace: team
    labels: {policy: plain-list}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: nested-plain-maps
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: nested-plain-maps
    namespace: team
    labels: {policy: nested-plain-maps}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: list-in-plain-map
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: list-in-plain-map
    namespace: team
    labels: {policy: list-in-plain-map}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: pull-secret
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: pull-secret
    namespace: team
    labels: {policy: pull-secret}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: field-ref
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: field-ref
    namespace: team
    labels: {policy: field-ref}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: seccomp
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: seccomp
    namespace: team
    labels: {policy: seccomp}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: affinity
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: affinity
    namespace: team
    labels: {policy: affinity}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: spread
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: spread
    namespace: team
    labels: {policy: spread}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: atomics
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: atomics
    namespace: team
    labels: {policy: atomics}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: concatenated
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: concatenated
    namespace: team
    labels: {policy: concatenated}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: copied
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: copied
    namespace: team
    labels: {policy: copied}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: optional-field
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: optional-field
    namespace: team
    labels: {policy: optional-field}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: empty
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: empty
    namespace: team
    labels: {policy: empty}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: zero-values
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: zero-values
    namespace: team
    labels: {policy: zero-values}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: null-scalar
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: null-scalar
    namespace: team
    labels: {policy: null-scalar}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: null-map
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: null-map
    namespace: team
    labels: {policy: null-map}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: null-label
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: null-label
    namespace: team
    labels: {policy: null-label}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: numbers
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: numbers
    namespace: team
    labels: {policy: numbers}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: double
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: double
    namespace: team
    labels: {policy: double}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: unknown-field
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: unknown-field
    namespace: team
    labels: {policy: unknown-field}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: wrong-name
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: wrong-name
    namespace: team
    labels: {policy: wrong-name}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: wrong-item-name
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: wrong-item-name
    namespace: team
    labels: {policy: wrong-item-name}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: number-for-string
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: number-for-string
    namespace: team
    labels: {policy: number-for-string}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: number-for-label
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: number-for-label
    namespace: team
    labels: {policy: number-for-label}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: string-for-number
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: string-for-number
    namespace: team
    labels: {policy: string-for-number}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: string-for-bool
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: string-for-bool
    namespace: team
    labels: {policy: string-for-bool}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: string-for-list
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: string-for-list
    namespace: team
    labels: {policy: string-for-list}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: string-for-struct
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: string-for-struct
    namespace: team
    labels: {policy: string-for-struct}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: bad-quantity
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: bad-quantity
    namespace: team
    labels: {policy: bad-quantity}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: no-key
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: no-key
    namespace: team
    labels: {policy: no-key}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: defaults-between
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: defaults-between
    namespace: team
    labels: {policy: defaults-between}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: variables-again
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: variables-again
    namespace: team
    labels: {policy: variables-again}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: seen
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: seen
    namespace: team
    labels: {policy: seen}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-object
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-object
    namespace: team
    labels: {policy: patch-object}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-maps
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-maps
    namespace: team
    labels: {policy: patch-maps}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-null-field
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-null-field
    namespace: team
    labels: {policy: patch-null-field}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-map
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-map
    namespace: team
    labels: {policy: patch-map}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-nested
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-nested
    namespace: team
    labels: {policy: patch-nested}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-nested-maps
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-nested-maps
    namespace: team
    labels: {policy: patch-nested-maps}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-list-of-maps
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-list-of-maps
    namespace: team
    labels: {policy: patch-list-of-maps}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-any-name
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-any-name
    namespace: team
    labels: {policy: patch-any-name}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-wrong-name
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-wrong-name
    namespace: team
    labels: {policy: patch-wrong-name}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-copied
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-copied
    namespace: team
    labels: {policy: patch-copied}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-number
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-number
    namespace: team
    labels: {policy: patch-number}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-null
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-null
    namespace: team
    labels: {policy: patch-null}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-no-value
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-no-value
    namespace: team
    labels: {policy: patch-no-value}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-replace-absent
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-replace-absent
    namespace: team
    labels: {policy: patch-replace-absent}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-test-absent
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-test-absent
    namespace: team
    labels: {policy: patch-test-absent}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-test-null
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-test-null
    namespace: team
    labels: {policy: patch-test-null}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-unknown-op
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-unknown-op
    namespace: team
    labels: {policy: patch-unknown-op}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-unknown-field
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-unknown-field
    namespace: team
    labels: {policy: patch-unknown-field}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-wrong-type
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-wrong-type
    namespace: team
    labels: {policy: patch-wrong-type}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-nothing
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-nothing
    namespace: team
    labels: {policy: patch-nothing}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-name
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-name
    namespace: team
    labels: {policy: patch-name}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: patch-namespace
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: patch-namespace
    namespace: team
    labels: {policy: patch-namespace}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: relabel
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: relabel
    namespace: team
    labels: {policy: relabel}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: relabel-chosen
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: relabel-chosen
    namespace: team
    labels: {policy: relabel, chosen: 'yes'}
  spec:
    containers:
    - {name: app, image: 'app:1'}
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
name: each-param
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: each-param
    namespace: team
    labels: {policy: each-param}
  spec:
    containers:
    - {name: app, image: 'app:1'}
---
name: authorizer
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: authorizer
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
name: update
object:
  apiVersion: v1
  kind: Pod
  metadata:
    name: update
    namespace: team
    labels: {policy: update}
  spec:
    containers:
    - {name: app, image: 'app:1'}
update: {/metadata/labels/a: b}
---
name: deployment
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: deployment
    namespace: team
    labels: {policy: deployment}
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
name: selector
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: selector
    namespace: team
    labels: {policy: selector}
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
name: custom
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata:
    name: custom
    namespace: team
    labels: {policy: custom}
  spec:
    parts:
    - {name: a}
    - {name: b}
---
name: custom-atomic
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata:
    name: custom-atomic
    namespace: team
    labels: {policy: custom-atomic}
  spec:
    parts:
    - {name: a}
    - {name: b}
