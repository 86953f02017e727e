# The restricted Pod Security Standard, with the baseline that it includes, as one Kyverno policy for each control.
# Each entry is a list of `validate` blocks. In a pattern, `EACH` stands for the three lists of containers.
host-namespaces:
- pattern: {spec: {=(hostPID): "false", =(hostIPC): "false", =(hostNetwork): "false"}}
host-paths:
- pattern: {spec: {=(volumes): [{X(hostPath): "null"}]}}
host-ports:
- pattern: {spec: {EACH: {=(ports): [{=(hostPort): 0}]}}}
host-process:
- pattern: {spec: {EACH: {=(securityContext): {=(windowsOptions): {=(hostProcess): "false"}}}}}
privileged:
- pattern: {spec: {EACH: {=(securityContext): {=(privileged): "false"}}}}
proc-mount:
- pattern: {spec: {EACH: {=(securityContext): {=(procMount): Default}}}}
selinux:
- pattern:
    spec:
      =(securityContext): &type {=(seLinuxOptions): {=(type): container_t | container_init_t | container_kvm_t}}
      EACH: {=(securityContext): *type}
- pattern:
    spec:
      =(securityContext): &user {=(seLinuxOptions): {X(user): "null", X(role): "null"}}
      EACH: {=(securityContext): *user}
apparmor:
- pattern:
    =(metadata): {=(annotations): {=(container.apparmor.security.beta.kubernetes.io/*): runtime/default | localhost/*}}
seccomp-not-unconfined:
- pattern:
    spec:
      =(securityContext): &confined {=(seccompProfile): {=(type): RuntimeDefault | Localhost}}
      EACH: {=(securityContext): *confined}
sysctls:
- pattern:
    spec:
      =(securityContext):
        =(sysctls):
        - =(name): kernel.shm_rmid_forced | net.ipv4.ip_local_port_range | net.ipv4.ip_unprivileged_port_start | net.ipv4.tcp_syncookies | net.ipv4.ping_group_range
default-capabilities:
- deny:
    conditions:
      all:
      - key: "{{ request.object.spec.[containers, initContainers, ephemeralContainers][].securityContext.capabilities.add[] }}"
        operator: AnyNotIn
        value: [AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, SETFCAP, SETGID, SETPCAP, SETUID, SYS_CHROOT]
no-capabilities:
- foreach:
  - list: &containers request.object.spec.[containers, initContainers, ephemeralContainers][]
    deny: {conditions: {all: [{key: ALL, operator: AnyNotIn, value: "{{ element.securityContext.capabilities.drop[] || `[]` }}"}]}}
- foreach:
  - list: *containers
    deny: {conditions: {all: [{key: "{{ element.securityContext.capabilities.add[] || `[]` }}", operator: AnyNotIn, value: [NET_BIND_SERVICE]}]}}
privilege-escalation:
- pattern: {spec: {EACH: {securityContext: {allowPrivilegeEscalation: "false"}}}}
non-root-user:
- pattern: {spec: {=(securityContext): {=(runAsUser): ">0"}, EACH: {=(securityContext): {=(runAsUser): ">0"}}}}
non-root:
- anyPattern:
  - spec: {securityContext: {runAsNonRoot: "true"}, EACH: {=(securityContext): {=(runAsNonRoot): "true"}}}
  - spec: {EACH: {securityContext: {runAsNonRoot: "true"}}}
seccomp-set:
- anyPattern:
  - spec: {securityContext: &set {seccompProfile: {type: RuntimeDefault | Localhost}}, EACH: {=(securityContext): *confined}}
  - spec: {EACH: {securityContext: *set}}
volume-types:
- deny:
    conditions:
      all:
      - key: "{{ request.object.spec.volumes[].keys(@)[] || `[]` }}"
        operator: AnyNotIn
        value: [name, configMap, csi, downwardAPI, emptyDir, ephemeral, persistentVolumeClaim, projected, secret]
