apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: workspace
  namespace: dev
  labels: {classification: protected-b}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: classifiedvolumes}
spec:
  crd:
    spec:
      names: {kind: ClassifiedVolumes}
  targets:
  - target: admission.k8s.gatekeeper.sh
    rego: |
      package classifiedvolumes

      level(thing) = object.get(thing.metadata, ["labels", "classification"], "unclassified")

      violation[{"msg": msg}] {
        pod := input.review.object
        name := pod.spec.volumes[_].persistentVolumeClaim.claimName
        claim := data.inventory.namespace[pod.metadata.namespace].v1.PersistentVolumeClaim[name]
        level(claim) != level(pod)
        msg := sprintf("volume %v is %v, but the pod is %v", [name, level(claim), level(pod)])
      }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: ClassifiedVolumes
metadata: {name: classified-volumes}
spec:
  match:
    kinds:
    - {apiGroups: [""], kinds: [Pod]}
