#!/bin/sh
# The guest's process 1. It runs each script that the harness puts in the shared folder.
export PATH=/usr/sbin:/usr/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mkdir -p /dev/pts /dev/shm
mount -t devpts devpts /dev/pts
mount -t tmpfs run /run
mount -t securityfs securityfs /sys/kernel/security
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 share /share
mount --make-rshared /

hostname gpu-1
echo '127.0.0.1 localhost' > /etc/hosts
echo 0123456789abcdef0123456789abcdef > /etc/machine-id
: > /etc/resolv.conf
ip link set lo up
ip link set eth0 up
# There is no default route: the control plane is on this link.
ip address add 10.0.2.15/24 dev eth0

cat > /etc/containerd/config.toml <<'END'
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "registry.example/pause:1"
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
END
cat > /etc/cni/net.d/10-pods.conflist <<'END'
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "ptp", "ipam": {"type": "host-local", "subnet": "10.88.0.0/16"}}]}
END
cat > /var/lib/kubelet/config.yaml <<'END'
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 127.0.0.1
authentication: {webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
makeIPTablesUtilChains: false
END

while true; do
  if [ -e /share/script ]; then
    mv /share/script /run/script
    sh -e /run/script > /run/output 2>&1
    echo $? > /share/ending
    cp /run/output /share/output
    mv /share/ending /share/status
  fi
  sleep 0.3
done
