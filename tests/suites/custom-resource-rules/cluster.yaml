apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.org}
spec:
  group: example.org
  names: {kind: Gadget, plural: gadgets}
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations:
            - {rule: "!self.metadata.name.startsWith('root') && self.kind == 'Gadget'", message: that name is reserved}
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: "!has(self.min) || !has(self.max) || self.min <= self.max", message: min may not exceed max}
              properties:
                min: {type: integer, minimum: 0}
                max: {type: integer}
                word: {type: string, x-kubernetes-validations: [{rule: " size(self) > 1 "}]}
                limit:
                  type: integer
                  x-kubernetes-validations: [{rule: self <= 10, messageExpression: "self > 100 ? 'far too much' : ' too much '"}]
                fallback:
                  type: integer
                  x-kubernetes-validations: [{rule: self <= 10, message: at most 10, messageExpression: "self / 0 > 1 ? 'a' : 'b'"}]
                reasons:
                  type: object
                  properties: {a: {type: integer}}
                  x-kubernetes-validations:
                    - {rule: self.a > 1, message: forbidden, reason: FieldValueForbidden}
                    - {rule: self.a > 2, message: required, reason: FieldValueRequired}
                    - {rule: self.a > 3, message: duplicate, reason: FieldValueDuplicate}
                paths:
                  type: object
                  properties:
                    inner: {type: object, properties: {x: {type: integer}}}
                    map: {type: object, additionalProperties: {type: integer}}
                  x-kubernetes-validations:
                    - {rule: self.inner.x > 1, fieldPath: .inner.x}
                    - {rule: "self.map['a.b'] > 1", fieldPath: ".map['a.b']"}
                items:
                  type: array
                  maxItems: 10
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, size: {type: integer}}
                    x-kubernetes-validations:
                      - {rule: self.size <= 10}
                      - {rule: self.size >= oldSelf.size, message: may not shrink}
                sizes:
                  type: object
                  maxProperties: 10
                  additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self <= 10}]}
                unique:
                  type: array
                  maxItems: 10
                  items: {type: integer}
                  x-kubernetes-validations: [{rule: "self.all(a, self.exists_one(b, a == b))"}]
                needs:
                  type: object
                  properties: {x: {type: integer}}
                  x-kubernetes-validations: [{rule: self.x > 0, message: x must be positive}]
                escaped:
                  type: object
                  properties: {a-b: {type: integer}, namespace: {type: string}}
                  x-kubernetes-validations: [{rule: "self.a__dash__b == 1 && self.__namespace__ == 'x'"}]
                typed:
                  type: object
                  properties:
                    timeout: {type: string, format: duration, x-kubernetes-validations: [{rule: "self < duration('1h')"}]}
                    at: {type: string, format: date-time, x-kubernetes-validations: [{rule: self.getFullYear() > 2020}]}
                    day: {type: string, format: date, x-kubernetes-validations: [{rule: self.getFullYear() > 2020}]}
                    ratio: {type: number, x-kubernetes-validations: [{rule: self / 2.0 < 1.0}]}
                    data: {type: string, format: byte, x-kubernetes-validations: [{rule: size(self) == 1}]}
                share:
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations: [{rule: "type(self) == string ? self.endsWith('%') : self <= 100"}]
                optional:
                  type: object
                  properties: {maybe: {type: string, nullable: true}}
                  x-kubernetes-validations: [{rule: has(self.maybe)}]
                nothing: {type: string, nullable: true, x-kubernetes-validations: [{rule: "false"}]}
                defaulted:
                  type: object
                  properties: {x: {type: integer, default: 1}}
                  x-kubernetes-validations: [{rule: self.x != 1}]
                grows:
                  type: integer
                  x-kubernetes-validations:
                    - {rule: "oldSelf.hasValue() ? self >= oldSelf.value() : self < 10", optionalOldSelf: true}
                fixed: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]}
                zones:
                  type: array
                  maxItems: 10
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 10}
                  x-kubernetes-validations: [{rule: self == oldSelf}]
                steps:
                  type: array
                  maxItems: 10
                  items: {type: string, maxLength: 10}
                  x-kubernetes-validations: [{rule: self == oldSelf}]
