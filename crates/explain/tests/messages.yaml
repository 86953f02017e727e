# Messages as the cluster words them, with made-up names. Model-written and model-labelled.
# `says` are phrases that the finding must hold. Each message is tried in every wrapper of wrappers.rs.
- id: rbac-forbidden
  message: 'pods "web-0" is forbidden: User "system:serviceaccount:ci:default" cannot create resource "pods/exec" in API group "" in the namespace "shop"'
  says: [default service account, can-i create pods --subresource exec -n shop --as system:serviceaccount:ci:default]
- id: rbac-forbidden
  message: 'leases.coordination.k8s.io "lock" is forbidden: User "ops@example.org" cannot get resource "leases" in API group "coordination.k8s.io" at the cluster scope'
  says: [ops@example.org, get leases.coordination.k8s.io -A]
- id: rbac-forbidden
  message: 'forbidden: User "system:anonymous" cannot get path "/metrics"'
  says: [no credentials, get /metrics]
- id: rbac-forbidden
  message: 'services "db" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can''t set finalizers on: , <nil>'
  says: [finalizers]
- id: rbac-forbidden
  message: 'roles.rbac.authorization.k8s.io "reader" is forbidden: user "deployer" (groups=["system:authenticated"]) is attempting to grant RBAC permissions not currently held: {APIGroups:[""], Resources:["secrets"], Verbs:["list"]}'
  says: [deployer, secrets, escalate]
- id: rbac-forbidden
  message: 'Failed to watch *v1.Pod: unknown (get pods)'
  says: [watch pods]
- id: api-removed
  message: 'unable to recognize "": no matches for kind "Ingress" in version "extensions/v1beta1"'
  says: [extensions/v1beta1 Ingress, "1.22", networking.k8s.io/v1]
- id: api-removed
  message: 'Failed to watch *v1beta1.CronJob: failed to list *v1beta1.CronJob: the server could not find the requested resource'
  says: [batch/v1beta1 CronJob, "1.25"]
- id: api-removed
  message: 'The Kubernetes API could not find version "v2beta1" of autoscaling/HorizontalPodAutoscaler for requested resource shop/web.'
  says: [autoscaling/v2beta1, use autoscaling/v2]
- id: api-removed
  message: 'no matches for kind "ValidatingAdmissionPolicy" in version "admissionregistration.k8s.io/v1"'
  says: [older than this API]
- id: crd-missing
  message: 'API did not recognize GroupVersionKind from manifest (CRD may not be installed): no matches for kind "Issuer" in group "certs.example.org"'
  says: [certs.example.org Issuer]
- id: crd-missing
  message: 'the server could not find the requested resource (post runs.ml.example.org)'
  says: [ml.example.org runs]
- id: crd-missing
  message: 'no matches for kind "Deploymnet" in version "apps/v1"'
  says: [slip for apps/v1 Deployment]
- id: unknown-field
  message: 'Pod in version "v1" cannot be handled as a Pod: strict decoding error: unknown field "spec.containers[0].imagee", unknown field "spec.hostpid"'
  says: ["spec.containers[0].imagee; spec.hostpid", /spec/containers/0/imagee]
- id: unknown-field
  message: 'failed to calculate diff: error building typed value from live resource: .status.terminatingReplicas: field not declared in schema'
  says: [status.terminatingReplicas, Argo CD]
- id: invalid-object
  message: 'Pod "api-1" is invalid: [spec.initContainers[0].readinessProbe: Forbidden: may not be set for init containers without restartPolicy=Always, spec.containers[0].image: Required value]'
  says: ["spec.initContainers[0].readinessProbe", "spec.containers[0].image: Required value", Upgrade the webhook, api-1]
- id: invalid-object
  message: 'Widget.example.org "w" is invalid: spec.mode: Unsupported value: "turbo": supported values: "fast", "slow"'
  says: ['spec.mode is "turbo"', '"fast", "slow"']
- id: invalid-object
  message: 'failed to create typed patch object (shop/web; apps/v1, Kind=Deployment): .spec.template.spec.containers[name="web"].env[name="PORT"].value: expected string, got &value.valueUnstructured{Value:80}'
  says: [PORT, Quote it]
- id: invalid-object
  message: 'error validating data: ValidationError(Deployment.spec): missing required field "selector" in io.k8s.api.apps.v1.DeploymentSpec'
  says: [missing required field "selector"]
- id: immutable-field
  message: 'Service "web" is invalid: spec.clusterIPs[0]: Invalid value: []string{"None"}: may not change once set'
  says: ["spec.clusterIPs[0]: may not change once set"]
- id: immutable-field
  message: 'Job.batch "seed" is invalid: spec.template: Invalid value: {"Spec":{"Containers":[{"Name":"seed","Command":["sh","-c","echo a: b"]}]}}: field is immutable'
  says: ["spec.template: field is immutable", Job seed]
- id: immutable-field
  message: 'Job.batch "seed" is invalid: spec.template: Invalid value: core.PodTemplateSpec{ObjectMeta:v1.ObjectMeta{Name:"seed" ...'
  says: [spec.template, Delete it first]
- id: pod-update-forbidden
  message: 'Pod "web-0" is invalid: spec.containers: Forbidden: pod updates may not add or remove containers'
  says: [add or remove containers]
- id: namespace-missing
  message: 'create: failed to create: namespaces "monitoring" not found'
  says: [kubectl create namespace monitoring]
- id: namespace-terminating
  message: 'secrets "sh.helm.release.v1.web.v1" is forbidden: unable to create new content in namespace preview because it is being terminated'
  says: [namespace preview]
- id: service-account-missing
  message: 'pods "web-" is forbidden: service account shop/runner was not found, retry after the service account is created'
  says: [runner]
- id: priority-class-missing
  message: 'pods "web-" is forbidden: no PriorityClass with name gold was found'
  says: [gold]
- id: runtime-class-missing
  message: 'Failed to create pod sandbox: runtimeclass.node.k8s.io "kata" not found'
  says: [kata]
- id: limit-range
  message: 'pods "web-" is forbidden: [maximum cpu usage per Pod is 16.  No limit is specified, memory max limit to request ratio per Container is 2, but provided ratio is 8.000000]'
  says: [maximum cpu usage per Pod is 16. No limit is specified, "memory max limit to request ratio per Container is 2, but provided ratio is 8"]
- id: quota-exceeded
  message: 'pods "web-a" is forbidden: exceeded quota: team, requested: limits.cpu=2,pods=1, used: limits.cpu=7,pods=10, limited: limits.cpu=8,pods=10'
  says: [team, "limits.cpu=2 is requested, with 7 of 8 in use", "pods=1 is requested, with 10 of 10"]
- id: quota-exceeded
  message: 'pods "web-a" is forbidden: exceeded quota: team, requested: limits.memory=1Gi, used: limits.memory=0, limited: limits.memory=256Mi'
  says: [more than the whole quota]
- id: quota-must-specify
  message: 'pods "web-a" is forbidden: failed quota: team: must specify limits.cpu for: init,proxy; requests.memory for: proxy'
  says: ["limits.cpu is missing for init,proxy", requests.memory is missing for proxy]
- id: quota-scope-missing
  message: 'insufficient quota to match these scopes: [{PriorityClass In [system-cluster-critical]}]'
  says: [system-cluster-critical]
- id: admission-plugin
  message: 'pods "web" is forbidden: pod node label selector conflicts with its namespace node label selector'
  says: [PodNodeSelector]
- id: pod-security
  message: 'pods "agent-x" is forbidden: violates PodSecurity "baseline:v1.30": host namespaces (hostNetwork=true, hostPID=true), hostPort (container "agent" uses hostPort 9100)'
  says: ["baseline:v1.30", hostPID=true, hostPort 9100, enforce=privileged]
- id: psp
  message: 'pods "agent-" is forbidden: unable to validate against any pod security policy: [spec.securityContext.hostNetwork: Invalid value: true: Host network is not allowed to be used capabilities.add: Invalid value: "NET_ADMIN": capability may not be added]'
  says: [hostNetwork, NET_ADMIN]
- id: scc
  message: 'pods "agent-" is forbidden: unable to validate against any security context constraint: [provider "anyuid": Forbidden: not usable by user or serviceaccount, spec.volumes[0]: Invalid value: "hostPath": hostPath volumes are not allowed to be used, provider "privileged": Forbidden: not usable by user or serviceaccount]'
  says: ['spec.volumes[0] is "hostPath": hostPath volumes are not allowed to be used']
- id: admission-policy
  message: 'pods "web" is forbidden: ValidatingAdmissionPolicy ''owners'' with binding ''owners-prod'' denied request: every pod needs an owner label'
  says: [owners-prod, needs an owner label]
- id: gatekeeper
  message: "admission webhook \"validation.gatekeeper.sh\" denied the request: [no-root] Container <web> runs as root\n[repos] container <web> has an invalid image repo"
  says: ["[no-root] Container <web> runs as root", "[repos] container <web> has an invalid image repo"]
- id: kyverno
  message: "admission webhook \"validate.kyverno.svc-fail\" denied the request: \n\nresource Pod/shop/web was blocked due to the following policies \n\nlabels:\n  check-team: 'validation error: A team label is required. rule check-team failed\n    at path /metadata/labels/team/'\n"
  says: ["labels/check-team: A team label is required", /metadata/labels/team]
- id: webhook-denied
  message: 'admission webhook "ingress.example.org" denied the request: host "shop.example.org" and path "/" is already defined'
  says: [ingress.example.org, already defined]
- id: webhook-denied-silently
  message: 'admission webhook "check.example.org" denied the request without explanation'
  says: [check.example.org]
- id: webhook-tls
  message: 'Internal error occurred: failed calling webhook "inject.example.org": failed to call webhook: Post "https://inject.mesh.svc:443/pods?timeout=10s": tls: failed to verify certificate: x509: certificate has expired or is not yet valid'
  says: [inject.example.org, Renew]
- id: webhook-unreachable
  message: 'Internal error occurred: failed calling webhook "inject.example.org": failed to call webhook: Post "https://inject.mesh.svc:443/pods?timeout=10s": dial tcp 192.0.2.7:443: connect: connection refused'
  says: [connection refused, describe service inject -n mesh]
- id: webhook-unreachable
  message: 'Internal error occurred: failed calling webhook "inject.example.org": Post https://inject.mesh.svc:443/pods?timeout=30s: Address is not allowed'
  says: [hostNetwork]
- id: webhook-timeout
  message: 'Internal error occurred: failed calling webhook "inject.example.org": failed to call webhook: Post "https://inject.mesh.svc:443/pods?timeout=10s": net/http: TLS handshake timeout'
  says: [firewall]
- id: webhook-bad-reply
  message: 'Internal error occurred: add operation does not apply: doc is missing path: "/spec/volumes/-": missing value'
  says: [/spec/volumes/-]
- id: unschedulable
  message: "0/7 nodes are available: 3 node(s) had taint {pool: batch}, that the pod didn't tolerate, 4 Insufficient example.org/fpga. preemption: 0/7 nodes are available: 7 Preemption is not helpful for scheduling."
  says: ["3 node(s) had taint {pool: batch}, that the pod didn't tolerate; 4 Insufficient example.org/fpga", device plugin]
- id: unschedulable
  message: '2/2 tasks in gang unschedulable: pod group is not ready, 2 Pending, 2 minAvailable'
  says: [PodGroup]
- id: unschedulable
  message: no nodes available to schedule pods
  says: [no nodes available]
- id: unschedulable
  message: 'all nodes are unavailable: 3 node(s) resource fit failed.'
  says: [resource fit failed]
- id: runtime-handler-missing
  message: 'Failed to create pod sandbox: rpc error: code = Unknown desc = unable to get OCI runtime for sandbox "5f2c": no runtime for "gvisor" is configured'
  says: [gvisor, CONTAINERD_CONFIG]
- id: apparmor-profile-missing
  message: 'unable to start container process: error during container init: unable to apply apparmor profile: apparmor failed to apply profile: write /proc/self/attr/apparmor/exec: no such file or directory: unknown'
  says: [not loaded]
- id: apparmor-disabled
  message: 'failed to generate apparmor spec opts: apparmor is not supported'
  says: [not enabled]
- id: apparmor-denied
  message: 'apparmor="DENIED" operation="mount" info="failed flags match" error=-13 profile="cri-containerd.apparmor.d" name="/mnt/data/" pid=4410 comm="fusermount" fstype="fuse"'
  says: [cri-containerd.apparmor.d, mount fuse of /mnt/data/ by fusermount]
- id: seccomp-profile-missing
  message: 'setup seccomp: unable to load local profile "/var/lib/kubelet/seccomp/audit.json": open /var/lib/kubelet/seccomp/audit.json: no such file or directory'
  says: [/var/lib/kubelet/seccomp/audit.json]
- id: sysctl-forbidden
  message: 'Pod was rejected: forbidden sysctl: "net.ipv4.tcp_syncookies" not allowed with host net enabled'
  says: [net.ipv4.tcp_syncookies, host net]
- id: run-as-non-root
  message: 'container''s runAsUser breaks non-root policy (pod: "web-0_shop(5f2c)", container: chown)'
  says: [runAsUser is 0, container chown]
- id: config-missing
  message: 'MountVolume.SetUp failed for volume "settings" : configmap references non-existent config key: app.toml'
  says: [app.toml, volume settings]
- id: config-missing
  message: 'CreateContainerConfigError: secret "db-login" not found'
  says: [Secret db-login]
- id: device-unavailable
  message: 'Pod Allocate failed due to rpc error: code = Unknown desc = failed to find gpu id, which is unexpected'
  says: [failed to find gpu id]
- id: queue-never-admits
  message: "couldn't assign flavors to pod set main: resource memory unavailable in ClusterQueue"
  says: [memory, coveredResources]
- id: queue-full
  message: "couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor general, 2 more needed"
  says: [2 more needed, hold the quota]
- id: queue-never-admits
  message: "LocalQueue trainig doesn't exist"
  says: [trainig, queue-name]
- id: queue-never-admits
  message: 'Can''t admit new workloads: references missing ResourceFlavor(s): a100.'
  says: ['a100', 'Create it']
- id: evicted
  message: 'Preempted to accommodate a workload (UID: 5f2c, JobUID: 9a1b) due to reclamation within the cohort'
  says: ['borrowed quota']
- id: evicted
  message: 'Exceeded the PodsReady timeout ml/job-train-4c1de'
  says: ['waitForPodsReady']
- id: unschedulable
  message: 'queue resource quota insufficient: insufficient nvidia.com/gpu'
  says: ['Volcano queue']
- id: unschedulable
  message: '0/3 nodes are available: 3 cannot allocate all claims. still not schedulable'
  says: ['resourceslices']
- id: unschedulable
  message: '0/3 nodes are available: request card: device class gpu.example.org does not exist.'
  says: ['DeviceClass']
- id: unschedulable
  message: 'Pod not supported on Fargate: invalid SecurityContext fields: Privileged'
  says: ['Privileged', 'node group']
- id: unschedulable
  message: 'pod didn''t trigger scale-up: 2 Insufficient nvidia.com/gpu'
  says: ['pool at zero']
- id: unschedulable
  message: 'Node scale up in zones z-1 associated with this pod failed: GCE quota exceeded.'
  says: ['cloud account']
- id: unschedulable
  message: 'Failed to schedule pod, no instance type has enough resources, requirements=karpenter.sh/capacity-type In [spot], resources={"cpu":"900"}'
  says: ['Allow larger types']
- id: unschedulable
  message: '2 nodes CardInsufficientMemory(gpu-1,gpu-2)'
  says: ['smaller share']
- id: node-not-ready
  message: 'Resource "nvidia.com/gpu" was requested but not registered'
  says: ['advertises nvidia.com/gpu']
- id: node-rejects-pod
  message: 'Pod was rejected: Failed to admit pod as the OS field doesn''t match node OS'
  says: ['kubernetes.io/os']
- id: device-unavailable
  message: 'Allocate failed due to rpc error: code = Unknown desc = request for ''nvidia.com/gpu: 2'' too large: maximum request size for shared resources is 1, which is unexpected'
  says: ['failRequestsGreaterThanOne']
- id: device-unavailable
  message: 'Failed to prepare dynamic resources: prepare dynamic resources: DRA driver gpu.example.org is not registered'
  says: ['gpu.example.org', 'kubelet plugin']
- id: device-unavailable
  message: 'Error: failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: unable to start container process: error during container init: error running hook #0: exit status 1, stdout: , stderr: nvidia-container-cli: requirement error: unsatisfied condition: cuda>=12.8'
  says: ['cuda>=12.8', 'Upgrade the driver']
- id: device-unavailable
  message: 'Failed to initialize NVML: Unknown Error'
  says: ['daemon-reload']
- id: gpu-out-of-memory
  message: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB'
  says: ['2.00 GiB']
- id: image-pull-fails
  message: 'Failed to pull image "registry.example/web:2": rpc error: code = NotFound desc = failed to pull and unpack image "registry.example/web:2": failed to resolve reference "registry.example/web:2": registry.example/web:2: not found'
  says: ['registry.example/web:2', 'no such tag']
- id: image-pull-fails
  message: 'Failed to pull image "registry.example/web:2": failed to authorize: failed to fetch anonymous token: unexpected status: 401 Unauthorized'
  says: ['imagePullSecrets']
- id: image-name-invalid
  message: 'Failed to apply default image tag "Web:1": couldn''t parse image name "Web:1": invalid reference format'
  says: ['Web:1']
- id: claim-unbound
  message: 'failed to provision volume with StorageClass "fast": rpc error: code = Internal desc = UnauthorizedOperation: no right to ec2:CreateVolume'
  says: ['ec2:CreateVolume', 'cloud identity']
- id: claim-unbound
  message: 'storageclass.storage.k8s.io "fast" not found'
  says: ['no StorageClass fast']
- id: csi-driver-missing
  message: 'MountVolume.SetUp failed for volume "data" : kubernetes.io/csi: mounter.SetUpAt failed to get CSI client: driver name files.example.org not found in the list of registered CSI drivers'
  says: ['files.example.org']
- id: multi-attach
  message: 'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) web-old'
  says: ['web-old', 'Recreate']
- id: mount-fails
  message: "MountVolume.SetUp failed for volume \"share\" : mount failed: exit status 32\nMounting command: mount\nMounting arguments: -t nfs files.example.org:/a /mnt\nOutput: mount.nfs: Connection timed out"
  says: ['Connection timed out', '2049']
- id: mount-fails
  message: 'Error: failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: unable to start container process: error during container init: error mounting "/data/file" to rootfs at "/etc/app/a.yaml": not a directory'
  says: ['/etc/app/a.yaml', 'subPath']
- id: pod-network-fails
  message: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox "5f2c": plugin type="aws-cni" failed (add): add cmd: failed to assign an IP address to container'
  says: ['no free address']
- id: pod-network-fails
  message: 'iptables validation failed; workload is not ready for Istio.'
  says: ['istio-cni-node']
- id: sandbox-fails
  message: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to create containerd task: failed to create shim task: annotation io.katacontainers.config.hypervisor.default_vcpus is not enabled: unknown'
  says: ['default_vcpus', 'enable_annotations']
- id: sandbox-fails
  message: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to create containerd task: failed to create shim task: Could not access KVM kernel module: No such file or directory: unknown'
  says: ['nested virtualization']
- id: sandbox-fails
  message: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to generate user string: user group "2000" is specified without user'
  says: ['runAsUser']
- id: program-fails
  message: 'Error: failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: unable to start container process: error during container init: exec: "sleep 1": executable file not found in $PATH'
  says: ['sleep 1', 'one word']
- id: program-fails
  message: 'exec /usr/bin/server: exec format error'
  says: ['architecture']
- id: probe-fails
  message: 'Liveness probe failed: Get "http://192.0.2.7:8080/health": dial tcp 192.0.2.7:8080: connect: connection refused'
  says: ['startupProbe']
- id: crash-loop
  message: 'Back-off restarting failed container web in pod web-0_shop(5f2c)'
  says: ['container web', 'pod web-0', '--previous']
- id: job-failed
  message: 'Job was active longer than specified deadline'
  says: ['activeDeadlineSeconds']
- id: service-link-clash
  message: 'ValueError: invalid literal for int() with base 10: ''tcp://192.0.2.7:8000'''
  says: ['enableServiceLinks']
- id: evicted
  message: 'The node was low on resource: memory. Container train was using 9Gi, which exceeds its request of 1Gi.'
  says: ['Container train', 'Raise its request']
- id: eviction-blocked
  message: 'Cannot evict pod as it would violate the pod''s disruption budget.'
  says: ['minAvailable']
- id: helm-not-owner
  message: 'Unable to continue with install: ConfigMap "web" in namespace "shop" exists and cannot be imported into the current release: invalid ownership metadata; annotation validation error: key "meta.helm.sh/release-name" must equal "web": current value is "old"'
  says: ['ConfigMap shop/web', 'is old', 'Another release']
- id: helm-release-too-large
  message: 'create: failed to create: Secret "sh.helm.release.v1.web.v1" is invalid: data: Too long: must have at most 1048576 bytes'
  says: ['.helmignore']
- id: helm-fails
  message: 'UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress'
  says: ['helm rollback']
- id: helm-fails
  message: 'template: web/templates/a.yaml:7:20: executing "web/templates/a.yaml" at <.Values.image.tag>: nil pointer evaluating interface {}.tag'
  says: ['.Values.image.tag', 'Set its parent']
- id: field-conflict
  message: 'Apply failed with 1 conflict: conflict with "kubectl-edit" using apps/v1: .spec.replicas'
  says: ['.spec.replicas', '--force-conflicts']
- id: wait-timed-out
  message: 'UPGRADE FAILED: pre-upgrade hooks failed: timed out waiting for the condition'
  says: ['hook''s Job']
- id: webhook-denied
  message: "admission webhook \"warden.example.org\" denied the request: GKE Warden rejected the request because it violates one or more constraints.\nViolations details: {\"[denied by autogke-disallow-privilege]\":[\"container agent is privileged; not allowed in Autopilot\"]}"
  says: ['[autogke-disallow-privilege] container agent', 'Standard cluster']
- id: device-unavailable
  message: No devices found. Waiting indefinitely.
  says: [runtimeClassName]
- id: crash-loop
  message: 'web-0 0/1 Init:Error 0 9m'
  says: [init container, pod web-0]
