# Attaches an AppArmor profile to containers when their pod is created. No update may change it later.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: apparmor-default}
spec:
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  paramKind: {apiVersion: settings.podfate.io/v1, kind: ClusterSettings}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
  - name: not-windows
    expression: object.spec.?os.name.orValue('') != 'windows'
  variables:
  - name: lists
    expression: |
      ['initContainers', 'containers'].map(list, object.spec[?list].orValue([]).transformList(i, c,
        size(params.containers) == 0 || c.name in params.containers,
        {
          'context': dyn('/spec/' + list + '/' + string(i) + '/securityContext'),
          'hasContext': dyn(has(c.securityContext)),
          'hasField': dyn(c.?securityContext.appArmorProfile.hasValue()),
          'annotation': dyn('container.apparmor.security.beta.kubernetes.io/' + string(c.name))
        }))
  - name: containers
    expression: variables.lists[0] + variables.lists[1]
  - name: annotations
    expression: object.metadata.?annotations.orValue({})
  - name: chosen
    expression: |
      variables.containers.filter(c, params.override
        || !(c.hasField || c.annotation in variables.annotations || object.spec.?securityContext.appArmorProfile.hasValue()))
  - name: field
    expression: "{'type': 'Localhost', 'localhostProfile': string(params.profile)}"
  # A server refuses a field and an annotation that differ, so whichever is not set is removed.
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |
        params.useAnnotation
          ? (has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}])
            + variables.chosen.map(c, JSONPatch{
                op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey(c.annotation), value: 'localhost/' + string(params.profile)})
            + variables.chosen.filter(c, c.hasField).map(c, JSONPatch{op: 'remove', path: string(c.context) + '/appArmorProfile'})
          : variables.chosen.map(c, c.hasContext
              ? JSONPatch{op: 'add', path: string(c.context) + '/appArmorProfile', value: variables.field}
              : JSONPatch{op: 'add', path: string(c.context), value: {'appArmorProfile': variables.field}})
            + variables.chosen.filter(c, c.annotation in variables.annotations).map(c, JSONPatch{
                op: 'remove', path: '/metadata/annotations/' + jsonpatch.escapeKey(c.annotation)})
