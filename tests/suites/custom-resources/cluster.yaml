apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.org}
spec:
  group: example.org
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: false
      deprecated: true
      deprecationWarning: v1alpha1 goes away soon
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}
    - name: v2
      served: false
      storage: false
      schema: {openAPIV3Schema: {type: object}}
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            metadata: {type: object, properties: {name: {type: string, maxLength: 40}}}
            status: {type: object, properties: {ready: {type: boolean}, replicas: {type: integer}}}
            spec:
              type: object
              properties:
                title: {type: string, minLength: 1, maxLength: 8}
                letter: {type: string, maxLength: 1}
                code: {type: string, pattern: '^[a-z]+\d*$'}
                name: {type: string, not: {enum: [admin]}}
                maybe: {type: string, nullable: true}
                choice: {type: string, nullable: true, enum: [a]}
                mode: {type: string, enum: [fast, slow], default: slow}
                level: {type: integer, enum: [1, 2, 3]}
                size: {type: integer, format: int32, minimum: 1, maximum: 10}
                wide: {type: integer, format: int32}
                count: {type: integer, multipleOf: 5, maximum: 10000000}
                replicas: {type: integer}
                ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 2.5, exclusiveMaximum: true}
                amount: {type: number, multipleOf: 0.1, maximum: 25000000}
                even: {type: integer, allOf: [{multipleOf: 2}, {maximum: 100}]}
                address: {type: string, anyOf: [{format: ipv4}, {format: ipv6}]}
                port: {x-kubernetes-int-or-string: true}
                memory:
                  x-kubernetes-int-or-string: true
                  anyOf: [{type: integer}, {type: string}]
                  pattern: '^[0-9]+(Mi|Gi)?$'
                bare: {type: object}
                tls: {type: object, properties: {enabled: {type: boolean, default: true}}}
                labels: {type: object, maxProperties: 2, additionalProperties: {type: string}}
                roles:
                  type: object
                  minProperties: 1
                  additionalProperties:
                    type: object
                    default: {}
                    properties:
                      count: {type: integer, default: 1}
                      tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                tags: {type: array, maxItems: 4, x-kubernetes-list-type: set, items: {type: string}}
                single: {type: array, maxItems: 1, items: {type: string}}
                weights: {type: array, x-kubernetes-list-type: set, items: {type: integer, default: 1}}
                parts:
                  type: array
                  minItems: 1
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, size: {type: integer, default: 1}}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties: {port: {type: integer}, protocol: {type: string, default: TCP}}
                source:
                  type: object
                  properties: {git: {type: string}, oci: {type: string}, tag: {type: string}}
                  oneOf: [{required: [git]}, {required: [oci], properties: {tag: {minLength: 1}}}]
                free:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {known: {type: object, properties: {x: {type: integer}}}}
                freeList:
                  type: array
                  x-kubernetes-preserve-unknown-fields: true
                  items: {type: object, properties: {known: {type: object}}}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                formats:
                  type: object
                  properties:
                    byte: {type: string, format: byte}
                    cidr: {type: string, format: cidr}
                    date: {type: string, format: date}
                    date-time: {type: string, format: date-time}
                    duration: {type: string, format: duration}
                    email: {type: string, format: email}
                    hexcolor: {type: string, format: hexcolor}
                    hostname: {type: string, format: hostname}
                    ipv4: {type: string, format: ipv4}
                    ipv6: {type: string, format: ipv6}
                    k8s-long-name: {type: string, format: k8s-long-name}
                    k8s-short-name: {type: string, format: k8s-short-name}
                    mac: {type: string, format: mac}
                    other: {type: string, format: something-else}
                    uri: {type: string, format: uri}
                    uuid: {type: string, format: uuid}
                    uuid4: {type: string, format: uuid4}
