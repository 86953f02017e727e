# The constraint for volumes, and the parameters of the other policies here.
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: DataClassification
metadata: {name: data-classification}
spec:
  match:
    kinds: [{apiGroups: [""], kinds: [Pod]}]
    # Whole names. Namespaces with agents that run on every node belong here.
    excludedNamespaces: [kube-system]
  parameters:
    # The label of pods, claims and nodes, and the key of the pools' taints.
    label: classification
    # A pod has the first class whose `when` label it has set to "true".
    classes:
    - {name: protected-b, when: notebook.example.org/protected-b}
    # The class of every other pod, and of a claim without the label.
    default: unclassified
    # The users who may bind a pod to a node.
    schedulers: ["system:kube-scheduler"]
