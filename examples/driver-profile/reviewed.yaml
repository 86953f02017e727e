# The profile as it went into review, with two faults.
apiVersion: security-profiles-operator.x-k8s.io/v1alpha1
kind: AppArmorProfile
metadata:
  name: cluster-slurm-ns-hpc
  namespace: hpc
spec:
  policy: |
    profile cluster-slurm-ns-hpc flags=(attach_disconnected,mediate_deleted) {
      file,
      network,
      capability,
      signal,
      ptrace,

      # Every driver library but libnvidia-ml.
      deny /usr/lib/x86_64-linux-gnu/libnvidia-[^m]* w,
      deny /usr/lib/x86_64-linux-gnu/libcuda.so* w,
      deny /usr/bin/nvidia-{smi,debugdump,persistenced} w,
      deny /lib/firmware/nvidia/*/gsp_*.bin
    }
