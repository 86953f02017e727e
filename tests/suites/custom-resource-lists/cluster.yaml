apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bags.example.org}
spec:
  group: example.org
  names: {kind: Bag, plural: bags}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          sets:
            type: object
            properties:
              a: &set {type: array, maxItems: 9, x-kubernetes-list-type: set, items: &word {type: string, maxLength: 9}}
              b: *set
              plain: {type: array, maxItems: 9, items: *word}
            x-kubernetes-validations:
            - {rule: self.a == self.b}
            - {rule: self.a != self.b}
            - {rule: self.a == self.plain}
            - {rule: self.plain == self.a}
            - {rule: "self.a == ['w', 'x']"}
            - {rule: "['w', 'x'] == self.a"}
            - {rule: "self.a + self.b == ['z', 'w', 'x']"}
            - {rule: size(self.a + self.b) == 2}
            - {rule: size(self.a + self.plain + self.b) == 3}
            - {rule: size(self.plain + self.a) == 4}
            - {rule: "self.a in [['w', 'x']]"}
          own:
            <<: *set
            x-kubernetes-validations:
            - {rule: "size(self + ['z']) == 3", message: first}
            - {rule: "size(self + ['z']) == 3", message: second}
            - {rule: "self == ['x', 'z']"}
          keyed:
            type: object
            properties:
              lists:
                type: array
                maxItems: 2
                items:
                  type: array
                  maxItems: 9
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name, namespace]
                  items:
                    type: object
                    required: [name, namespace]
                    properties: {name: *word, namespace: *word, size: {type: integer}}
            x-kubernetes-validations:
            - {rule: "self.lists[0] == self.lists[1]"}
            - {rule: "size(self.lists[0] + self.lists[1]) == 2"}
            - {rule: "(self.lists[0] + self.lists[1])[0].size == 1"}
            - {rule: "self.lists[0] + self.lists[1] == self.lists[1]"}
          ordered:
            <<: *set
            x-kubernetes-validations: [{rule: "self[0] == oldSelf[0]"}]
