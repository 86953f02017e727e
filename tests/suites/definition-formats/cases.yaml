name: known
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: disks.store.example}
  spec:
    group: store.example
    scope: Namespaced
    names: {kind: Disk, plural: disks}
    versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {a: {type: string, format: date-time}, b: {type: integer, format: int32}, c: {type: number, format: double}}}}
---
name: number-as-string
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: disks.store.example}
  spec:
    group: store.example
    scope: Namespaced
    names: {kind: Disk, plural: disks}
    versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {a: {type: string, format: int64}, b: {type: string, format: int64}}}}
---
name: other-types
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: disks.store.example}
  spec:
    group: store.example
    scope: Namespaced
    names: {kind: Disk, plural: disks}
    versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {a: {type: integer, format: uint8}, b: {type: number, format: int32}, c: {type: boolean, format: flag}, d: {type: object, format: uuid}}}}
---
name: nested
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: disks.store.example}
  spec:
    group: store.example
    scope: Namespaced
    names: {kind: Disk, plural: disks}
    versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {a: {type: array, items: {type: string, format: url}}, b: {type: object, additionalProperties: {type: string, format: path}}, c: {type: string, anyOf: [{format: ipv4}, {format: ip}], not: {format: phone}}}}}
---
name: names
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: disks.store.example}
  spec:
    group: store.example
    scope: Namespaced
    names: {kind: Disk, plural: disks}
    versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {a: {type: string, format: k8s-short-name}, format: {type: string, default: x}}}}
---
name: added-by-update
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: disks.store.example}
  spec:
    group: store.example
    scope: Namespaced
    names: {kind: Disk, plural: disks}
    versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {a: {type: string, format: url}}}}
update: {/spec/versions/0/schema/openAPIV3Schema/properties/b: {type: string, format: path}}
