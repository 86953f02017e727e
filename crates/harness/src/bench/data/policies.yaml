# Five policies of the usual sort: each a CEL expression on a pod, by name.
team-label: has(object.metadata.labels) && 'team' in object.metadata.labels
trusted-images: >-
  object.spec.containers.all(c, c.image.startsWith('registry.example/') && c.image.matches(':[0-9][0-9.]*$'))
memory-limits: >-
  object.spec.containers.all(c, has(c.resources.limits) && 'memory' in c.resources.limits
  && !quantity(c.resources.limits['memory']).isGreaterThan(quantity('4Gi')))
readiness-probes: object.spec.containers.all(c, !has(c.ports) || has(c.readinessProbe))
bounded-scratch: object.spec.?volumes.orValue([]).all(v, !has(v.emptyDir) || has(v.emptyDir.sizeLimit))
