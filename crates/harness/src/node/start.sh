#!/bin/sh
# Starts the runtime and the kubelet in the guest. A suite's node.sh may set CONTAINERD_FLAGS.
# shellcheck disable=SC2086
containerd ${CONTAINERD_FLAGS:-} > /var/log/containerd.log 2>&1 &
until [ -S /run/containerd/containerd.sock ]; do
  kill -0 $! || { tail /var/log/containerd.log; exit 1; }
  sleep 0.3
done
ctr --namespace k8s.io images import /images.tar
kubelet --config /var/lib/kubelet/config.yaml --kubeconfig /share/kubeconfig --node-ip 10.0.2.15 > /share/kubelet.log 2>&1 &
