#!/bin/sh
# Starts the runtime and the kubelet in the guest. A suite's node.sh may set CONTAINERD_FLAGS.
# podfate runs with its image's libraries, since the guest's may be older than those that it was built with.
mkdir -p /opt/podfate
tar -xOf /share/podfate.tar layer.tar | tar -x -C /opt/podfate
cat > /usr/bin/podfate <<'END'
#!/bin/sh
exec /opt/podfate/lib64/ld-linux-x86-64.so.2 --library-path /opt/podfate/lib/x86_64-linux-gnu /opt/podfate/usr/local/bin/podfate "$@"
END
chmod +x /usr/bin/podfate
# shellcheck disable=SC2086
containerd ${CONTAINERD_FLAGS:-} > /var/log/containerd.log 2>&1 &
until [ -S /run/containerd/containerd.sock ]; do
  kill -0 $! || { tail /var/log/containerd.log; exit 1; }
  sleep 0.3
done
ctr --namespace k8s.io images import /images.tar
kubelet --config /var/lib/kubelet/config.yaml --kubeconfig /share/kubeconfig --node-ip 10.0.2.15 > /share/kubelet.log 2>&1 &
