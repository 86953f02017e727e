# What check --live, why, snapshot, scan and doctor read. Bind it with a ClusterRoleBinding.
# Add the kinds that your policies take as params, and those that Gatekeeper replicates.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: podfate-reader}
rules:
- apiGroups: [""]
  resources:
  - configmaps
  - events
  - limitranges
  - namespaces
  - nodes
  - persistentvolumeclaims
  - persistentvolumes
  - pods
  - replicationcontrollers
  - resourcequotas
  - serviceaccounts
  - services
  verbs: [list]
# The configuration of products such as Kueue, Kyverno and Istio.
- {apiGroups: [""], resources: [configmaps], verbs: [get]}
- {apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [list]}
- {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [list]}
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list]}
- {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [list]}
- {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
- {apiGroups: [networking.k8s.io], resources: [ingressclasses, servicecidrs], verbs: [list]}
- {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list]}
- {apiGroups: [policy], resources: [poddisruptionbudgets, podsecuritypolicies], verbs: [list]}
- apiGroups: [resource.k8s.io]
  resources: [deviceclasses, devicetaintrules, resourceclaims, resourceclaimtemplates, resourceslices]
  verbs: [list]
- {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list]}
- {apiGroups: [storage.k8s.io], resources: [csidrivers, csinodes, csistoragecapacities, storageclasses], verbs: [list]}
- {apiGroups: [karpenter.k8s.aws], resources: [ec2nodeclasses], verbs: [list]}
- {apiGroups: [eks.amazonaws.com], resources: [nodeclasses], verbs: [list]}
- {apiGroups: [karpenter.azure.com], resources: [aksnodeclasses], verbs: [list]}
- {apiGroups: [karpenter.k8s.gcp], resources: [gcenodeclasses], verbs: [list]}
- {apiGroups: [karpenter.sh], resources: [nodepools], verbs: [list]}
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloadpriorityclasses, workloads]
  verbs: [list]
- {apiGroups: [kubeflow.org], resources: [poddefaults], verbs: [list]}
- {apiGroups: [kyverno.io], resources: [clusterpolicies, policies, policyexceptions], verbs: [list]}
- {apiGroups: [networking.istio.io], resources: [proxyconfigs], verbs: [list]}
- {apiGroups: [trainer.kubeflow.org], resources: [clustertrainingruntimes, trainingruntimes], verbs: [list]}
- {apiGroups: [authorization.openshift.io], resources: [rolebindingrestrictions], verbs: [list]}
- {apiGroups: [image.openshift.io], resources: [imagestreams], verbs: [list]}
- {apiGroups: [config.openshift.io], resources: [featuregates, schedulers], verbs: [list]}
- {apiGroups: [quota.openshift.io], resources: [clusterresourcequotas], verbs: [list]}
- {apiGroups: [security.openshift.io], resources: [securitycontextconstraints], verbs: [list]}
- {apiGroups: [argoproj.io], resources: [clusterworkflowtemplates, workflowtemplates], verbs: [list]}
- {apiGroups: [scheduling.run.ai, scheduling.volcano.sh], resources: [podgroups, queues], verbs: [list]}
- apiGroups: [serving.kserve.io]
  resources: [clusterservingruntimes, clusterstoragecontainers, servingruntimes]
  verbs: [list]
- {apiGroups: [tekton.dev], resources: [pipelines, tasks], verbs: [list]}
- {apiGroups: [security-profiles-operator.x-k8s.io], resources: [apparmorprofiles, seccompprofiles], verbs: [list]}
# What Argo CD permits an Application.
- {apiGroups: [argoproj.io], resources: [appprojects], verbs: [list]}
# The workloads of operators, for why and scan.
- {apiGroups: [argoproj.io], resources: [cronworkflows, rollouts, workflows], verbs: [list]}
- {apiGroups: [batch.volcano.sh], resources: [jobs], verbs: [list]}
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [list]}
- {apiGroups: [kubeflow.org], resources: [jaxjobs, mpijobs, notebooks, paddlejobs, pytorchjobs, tfjobs, xgboostjobs], verbs: [list]}
- {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [list]}
- {apiGroups: [ray.io], resources: [rayclusters, rayjobs, rayservices], verbs: [list]}
- {apiGroups: [serving.knative.dev], resources: [configurations, revisions, services], verbs: [list]}
- {apiGroups: [serving.kserve.io], resources: [inferenceservices], verbs: [list]}
- {apiGroups: [sparkoperator.k8s.io], resources: [scheduledsparkapplications, sparkapplications], verbs: [list]}
- {apiGroups: [tekton.dev], resources: [pipelineruns, taskruns], verbs: [list]}
- {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [list]}
- apiGroups:
  - admissionregistration.k8s.io
  - rbac.authorization.k8s.io
  - config.gatekeeper.sh
  - constraints.gatekeeper.sh
  - expansion.gatekeeper.sh
  - mutations.gatekeeper.sh
  - syncset.gatekeeper.sh
  - templates.gatekeeper.sh
  - policies.kyverno.io
  resources: ["*"]
  verbs: [list]
# The optional admission plugins and the feature gates show only here.
- {nonResourceURLs: [/metrics], verbs: [get]}
