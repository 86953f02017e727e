cat >> /etc/containerd/config.toml <<'END'
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.hollow]
runtime_type = "io.containerd.runc.v2"
options = {BinaryName = "/opt/toolkit/runtime"}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.shimless]
runtime_type = "io.containerd.absent.v1"
END
cat >> /var/lib/kubelet/config.yaml <<'END'
allowedUnsafeSysctls: [net.*]
clusterDomain: cluster.local
END
mkdir -p /var/lib/kubelet/seccomp
echo '{"defaultAction":' > /var/lib/kubelet/seccomp/cut.json
echo 'profile open flags=(attach_disconnected) { file, capability, network, signal, }' | apparmor_parser --replace
