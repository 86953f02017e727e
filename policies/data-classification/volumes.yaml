# A pod mounts only claims of its own class. The class comes from the notebook's label, not from the one that a
# mutation adds, so that a skipped mutation is never blamed on a volume.
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: dataclassification}
spec:
  crd:
    spec:
      names: {kind: DataClassification}
      validation:
        openAPIV3Schema:
          type: object
          required: [label, classes, default, schedulers]
          properties:
            label: {type: string}
            default: {type: string}
            schedulers: {type: array, items: {type: string}}
            classes:
              type: array
              items:
                type: object
                required: [name, when]
                properties: {name: {type: string}, when: {type: string}}
  targets:
  - target: admission.k8s.gatekeeper.sh
    operations: [CREATE]
    code:
    - engine: Rego
      source:
        version: v1
        rego: |
          package dataclassification

          pod := input.review.object

          classes := [c.name | some c in input.parameters.classes; pod.metadata.labels[c.when] == "true"]

          class := array.concat(classes, [input.parameters["default"]])[0]

          class_of(claim) := object.get(claim, ["metadata", "labels", input.parameters.label], input.parameters["default"])

          claim_named(name) := data.inventory.namespace[input.review.namespace].v1.PersistentVolumeClaim[name]

          violation contains {"msg": msg} if {
            some volume in pod.spec.volumes
            name := volume.persistentVolumeClaim.claimName
            found := class_of(claim_named(name))
            found != class
            msg := sprintf("the claim %v is %v, but the pod is %v", [name, found, class])
          }

          violation contains {"msg": msg} if {
            some volume in pod.spec.volumes
            name := volume.persistentVolumeClaim.claimName
            not claim_named(name)
            msg := sprintf("the claim %v does not exist, so its class is not known; create it first", [name])
          }

          violation contains {"msg": msg} if {
            some volume in pod.spec.volumes
            found := class_of(volume.ephemeral.volumeClaimTemplate)
            found != class
            msg := sprintf("the claim template of the volume %v is %v, but the pod is %v", [volume.name, found, class])
          }
---
apiVersion: syncset.gatekeeper.sh/v1alpha1
kind: SyncSet
metadata: {name: data-classification}
spec:
  gvks: [{group: "", version: v1, kind: PersistentVolumeClaim}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: data-classification-claims}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: constraints.gatekeeper.sh/v1beta1, kind: DataClassification}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [persistentvolumeclaims]}
  variables:
  - name: was
    expression: oldObject.metadata.?labels[?params.spec.parameters.label].orValue(params.spec.parameters.default)
  # Pods of its class may have it mounted, and would read whatever another class then wrote.
  validations:
  - expression: variables.was == object.metadata.?labels[?params.spec.parameters.label].orValue(params.spec.parameters.default)
    reason: Forbidden
    messageExpression: "'the claim holds ' + string(variables.was) + ' data, so its label ' + string(params.spec.parameters.label) + ' cannot change'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: data-classification-claims}
spec:
  policyName: data-classification-claims
  paramRef: {name: data-classification, parameterNotFoundAction: Deny}
  validationActions: [Deny]
