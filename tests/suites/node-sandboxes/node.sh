cat >> /etc/containerd/config.toml <<'END'
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.second]
runtime_type = "io.containerd.runc.v2"
END
echo 'allowedUnsafeSysctls: [net.*, kernel.shm*, kernel.sem, fs.mqueue.*]' >> /var/lib/kubelet/config.yaml
mkdir -p /var/lib/kubelet/seccomp/team
echo '{"defaultAction": "SCMP_ACT_ALLOW"}' > /var/lib/kubelet/seccomp/team/allow.json
echo '{"defaultAction": "SCMP_ACT_DENY"}' > /var/lib/kubelet/seccomp/typo.json
echo '{}' > /var/lib/kubelet/seccomp/blank.json
echo 'profile lenient flags=(attach_disconnected, complain) { file, capability, network, signal, }' | apparmor_parser --replace
